/* When control reaches an operation. */
#ifndef TV_ENCODER_KERNEL_PATH_H
#define TV_ENCODER_KERNEL_PATH_H

#include "encoder/kernel/encoding.h"

/* Whether `earlier` has run, in the same pass of its loops, whenever `op` runs. */
bool tv_dominates(const TvOp *earlier, const TvOp *op);

/* Exactly when the instance runs. Not resolved. */
TvTerm tv_reached(TvEncoding *encoding, const TvOp *op);

/* The same, given that the pass of the innermost loop around it begins. */
TvTerm tv_reached_in_pass(TvEncoding *encoding, const TvOp *op);

/* That a pass which begins is followed by another, or for a `for` by its test. Not resolved. */
TvTerm tv_pass_continues(TvEncoding *encoding, const TvLoop *loop);

/* What holds whenever the operation runs. The plain one has no loop invariants, and so serves to find them.
 */
TvContext *tv_context_at(TvEncoding *encoding, const TvOp *op);
TvContext *tv_plain_context(TvEncoding *encoding, const TvOp *op);

/* That the block is one of the grid. */
TvTerm tv_block_exists(const TvEncoding *encoding);

#endif
