/* When two lanes touch the same memory. */
#ifndef TV_ENCODER_CHECK_OVERLAP_H
#define TV_ENCODER_CHECK_OVERLAP_H

#include "encoder/check/instance.h"

/* False where default 3 keeps the two apart. Needs neither to be located. */
bool tv_may_share_allocation(TvEncoding *encoding, TvAccess *a, TvAccess *b);

/* Holds if two lanes that run have a byte in common. */
TvTerm tv_overlap_of(TvEncoding *encoding, const TvInstance *a, const TvInstance *b);

/* Holds only if two lanes that run touch the very same bytes. */
TvTerm tv_same_location(const TvInstance *a, const TvInstance *b);

#endif
