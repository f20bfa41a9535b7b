/* Token order, as a formula over branch conditions and passes. Program order gives nothing. */
#ifndef TV_ENCODER_KERNEL_TOKEN_H
#define TV_ENCODER_KERNEL_TOKEN_H

#include "encoder/kernel/encoding.h"

/* Given that `later` runs at its instance (block, then passes), a sufficient condition for `earlier` to have
 * run at these passes in the same block, and to be in the history of the input token of `later`. */
TvTerm tv_token_precedes(TvEncoding *encoding, const TvOp *earlier, TvTerms passes, const TvOp *later,
                         TvTerms later_instance);

#endif
