/* What holds whenever an operation runs: branch conditions, loop bounds, invariants and annotations. */
#ifndef TV_ENCODER_CHECK_CONTROL_H
#define TV_ENCODER_CHECK_CONTROL_H

#include "encoder/check/resolve.h"

TvContext *tv_context_at(TvEncoding *encoding, const TvOp *op);

/* Those of the launch, and the access's block, iterations and lane. */
bool tv_has_only_own_variables(TvEncoding *encoding, const TvOp *access, TvTerm term);

/* Adds annotations about tiles, each at one lane, whose operations have run before the access. */
TvContext *tv_after_lane_annotations(TvEncoding *encoding, TvContext *context, const TvOp *access);

/* For the search too, which tries its invariants as they will be checked: the term at iteration 0 or at the
 * next, and what holds at the end of an iteration that began with the hypothesis and continues. */
bool tv_is_scalar_integer(const TvValue *value);
TvTerm tv_at_iteration(TvEncoding *encoding, const TvLoop *loop, TvTerm term, bool is_next);
TvContext *tv_induction_step(TvEncoding *encoding, const TvLoop *loop, TvContext *before, TvTerm hypothesis);

#endif
