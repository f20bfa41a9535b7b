/* Token order, as a formula over branch conditions and iterations. Program order gives nothing. */
#ifndef TV_ENCODER_CHECK_TOKEN_H
#define TV_ENCODER_CHECK_TOKEN_H

#include "encoder/semantics/encoding.h"

/* Given that `later` runs at its instance (block, then iterations), a sufficient condition for `earlier` to
 * have run at these iterations in the same block, and to be in the history of the input token of `later`. */
TvTerm tv_token_precedes(TvEncoding *encoding, const TvOp *earlier, TvTerms iterations, const TvOp *later,
                         TvTerms later_instance);

#endif
