/* Facts about index arrays that every recorded launch met. They never help a proof, and no alarm may break
 * one. */
#ifndef TV_ENCODER_LIKELY_H
#define TV_ENCODER_LIKELY_H

#include "encoder/verify.h"

/* Where a finding breaks such facts, the kernel is judged again with those as unconfirmed clauses. */
TvVerdict tv_verify_likely_launches(TvArena *arena, const TvProblem *problem, const TvVerifyOptions *options);

#endif
