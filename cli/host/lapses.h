/* The gate's part where `capture` gave up on a check of the wrapper. */
#ifndef TV_CLI_HOST_LAPSES_H
#define TV_CLI_HOST_LAPSES_H

#include "encoder/verify.h"

/* Whether it is the unconfirmed clause that a grid rounds up. No proof need use it, yet a tail may be
 * skipped. */
bool tv_is_unseen_rounding(const TvClause *clause);

/* An array that was not rehearsed passes only if the launch fills it. Leaving a part may be harmless, so that
 * is a doubt and no finding, as is each of the contract's `doubts`, and each such clause. */
void tv_doubt_lapses(TvArena *arena, const TvProblem *problem, const TvVerifyOptions *options,
                     TvVerdict *verdict);

#endif
