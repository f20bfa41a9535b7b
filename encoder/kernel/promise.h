/* What a dump promises about values that it computes: `assume` operations and no-wrap flags. A promise holds
 * only where its operation runs. One that a proof takes on trust is listed with its line. */
#ifndef TV_ENCODER_KERNEL_PROMISE_H
#define TV_ENCODER_KERNEL_PROMISE_H

#include "encoder/kernel/encoding.h"

bool tv_makes_promise(const TvOp *op);

/* Whether some promise says more than is plain without it. */
bool tv_has_promises(TvEncoding *encoding);

/* What an `assume` says of one element; truth for a predicate that relates lanes. */
TvTerm tv_predicate_holds(const TvOp *assume, TvTerm bits);

/* All that the operation promises, at an arbitrary lane; not resolved. NULL where that cannot be put. */
TvTerm tv_whole_promise(TvEncoding *encoding, const TvOp *op);
const char *tv_promise_text(const TvEncoding *encoding, const TvOp *op);

/* The context after the operation has run and kept its promise at this lane. */
TvContext *tv_after_promise(TvEncoding *encoding, TvContext *context, const TvOp *op, TvTerms lane);

/* The same for each promise about a tile that comes before the access and that its lane's terms went through.
 */
TvContext *tv_after_lane_promises(TvEncoding *encoding, TvContext *context, const TvOp *access, TvTerms lane);

#endif
