/* When control reaches an operation. */
#ifndef TV_ENCODER_SEMANTICS_PATH_H
#define TV_ENCODER_SEMANTICS_PATH_H

#include "encoder/semantics/encoding.h"

/* Whether `earlier` has run, in the same iteration of its loops, whenever `op` runs. */
bool tv_dominates(const TvOp *earlier, const TvOp *op);

/* Exactly when the instance runs. Not resolved. */
TvTerm tv_reached(TvEncoding *encoding, const TvOp *op);

/* The same, given that the iteration of the innermost loop around it begins. */
TvTerm tv_reached_in_iteration(TvEncoding *encoding, const TvOp *op);

/* That an iteration which begins is followed by another, or for a `for` by its test. Not resolved. */
TvTerm tv_iteration_continues(TvEncoding *encoding, const TvLoop *loop);

/* That control, once at an operation, goes on to the next; and that a region is entered. */
TvTerm tv_goes_past(TvEncoding *encoding, const TvOp *op);
TvTerm tv_enters(TvEncoding *encoding, const TvRegion *region);

/* That the block is one of the grid. */
TvTerm tv_block_exists(const TvEncoding *encoding);

#endif
