/* What the synchronisation rules know of the accesses to a location: who can write which value there. */
#ifndef TV_ENCODER_CHECK_ATOMIC_H
#define TV_ENCODER_CHECK_ATOMIC_H

#include "encoder/check/instance.h"

/* Strong for the whole launch, of integers, in a known allocation. The next three imply that. */
bool tv_is_integer_atomic(const TvAccess *access);
bool tv_acquires(const TvAccess *access);
bool tv_releases(const TvAccess *access);
bool tv_is_atomic_update(const TvAccess *access, TvAtomicMode mode);

static inline bool tv_is_atomic_add(const TvAccess *access) {
    return tv_is_atomic_update(access, TV_RMW_ADD);
}

static inline bool tv_returns_value(const TvAccess *access) {
    return tv_result(access->op, 0)->type->kind == TV_TYPE_TILE;
}

/* These are wrapped to the element's width. What a write leaves is NULL where that is not modelled. */
TvTerm tv_value_found(TvEncoding *encoding, const TvInstance *instance);
TvTerm tv_operand_value(TvEncoding *encoding, const TvInstance *write);
TvTerm tv_expected_value(TvEncoding *encoding, const TvInstance *swap);
TvTerm tv_value_left(TvEncoding *encoding, const TvInstance *write);
TvTerm tv_initial_value_at(TvEncoding *encoding, const TvInstance *instance);

/* Holds if the write leaves this value, unless it is an atomic update that found it and only passes it on. */
TvTerm tv_may_produce(TvEncoding *encoding, const TvInstance *write, TvTerm value);

/* Lane 0 of `access` in the block and iterations of `other`; false if it is in a loop of its own. */
bool tv_instance_beside(TvEncoding *encoding, TvAccess *access, const TvInstance *other, TvInstance *beside);

/* The writes that may share its allocation. */
TvAccesses tv_writes_near(TvEncoding *encoding, TvAccess *access);

/* Holds if the write runs and has a byte in common with `place`. */
static inline TvTerm tv_may_touch(TvEncoding *encoding, const TvInstance *write, const TvInstance *place) {
    return tv_and(tv_may_run(write), tv_overlap_of(encoding, place, write));
}

/* As tv_precedes, and the lane of `a` was not masked. */
static inline TvTerm tv_lane_precedes(TvEncoding *encoding, const TvInstance *a, const TvInstance *b) {
    return tv_and(tv_precedes(encoding, a, b), tv_at(a, tv_is_unmasked(encoding, a->access)));
}

/* Holds only if the write is a release that `published` precedes in token order, or is part of. */
TvTerm tv_publishes(TvEncoding *encoding, const TvInstance *write, const TvInstance *published);

#endif
