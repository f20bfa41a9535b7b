/* Two addresses of one byte: a multicast one and an ordinary one, or any two in a kernel with an alias fence.
 * Between such accesses a token counts only by way of a fence, and no synchronisation rule applies. */
#ifndef TV_ENCODER_CHECK_ALIAS_H
#define TV_ENCODER_CHECK_ALIAS_H

#include "encoder/check/instance.h"

bool tv_may_differ_in_address(const TvEncoding *encoding, const TvAccess *a, const TvAccess *b);

/* Holds only if a fence waits for the earlier instance, and the later one for that fence. Both are of one
 * block. */
TvTerm tv_precedes_by_fence(TvEncoding *encoding, const TvInstance *earlier, const TvInstance *later);

#endif
