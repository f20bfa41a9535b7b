/* What the synchronisation rules know of the accesses to a location: who can write which value there. */
#ifndef TV_ENCODER_CHECK_ATOMIC_H
#define TV_ENCODER_CHECK_ATOMIC_H

#include "encoder/check/overlap.h"

/* Strong for the whole launch, of integers, in a known allocation. */
bool tv_is_integer_atomic(const TvAccess *access);
bool tv_returns_value(const TvAccess *access);
bool tv_acquires(const TvAccess *access);
bool tv_releases(const TvAccess *access);
bool tv_is_atomic_add(const TvAccess *access);

/* These values are wrapped to the element's width. */
TvTerm tv_value_found(TvEncoding *encoding, const TvInstance *instance);
TvTerm tv_operand_value(TvEncoding *encoding, const TvInstance *instance);

/* What the location held at launch; a symbol of its own where that has no name. */
TvTerm tv_initial_value_at(TvEncoding *encoding, const TvInstance *instance);

/* Holds if the write leaves this value behind. An atomic update that leaves what it found only passes the
 * value on, along with the releases before it, and so does not count. */
TvTerm tv_may_produce(TvEncoding *encoding, const TvInstance *write, TvTerm value);

/* The value that a write leaves behind; NULL where that is not modelled. */
TvTerm tv_value_left(TvEncoding *encoding, const TvInstance *write);

/* Lane 0 of `access` in the block and iterations of `instance`; false if it is in a loop of its own. */
bool tv_instance_beside(TvEncoding *encoding, TvAccess *access, const TvInstance *instance,
                        TvInstance *beside);

/* The writes that may share its allocation. */
TvAccesses tv_writes_near(TvEncoding *encoding, TvAccess *access);

/* Holds if the write runs and has a byte in common with `place`. */
TvTerm tv_may_touch(TvEncoding *encoding, const TvInstance *write, const TvInstance *place);

/* As tv_precedes, and the lane was not masked. */
TvTerm tv_lane_precedes(TvEncoding *encoding, const TvInstance *earlier, const TvInstance *later);

/* Holds only if the write is a release that `published` precedes in token order, or is part of. */
TvTerm tv_publishes(TvEncoding *encoding, const TvInstance *write, const TvInstance *published);

#endif
