/* The gate's part where `capture` gave up on a check of the wrapper. */
#ifndef TV_CLI_HOST_LAPSES_H
#define TV_CLI_HOST_LAPSES_H

#include "encoder/verify.h"

/* An array that was not rehearsed passes only if the launch fills it. Leaving a part may be harmless, so that
 * is a doubt and no finding, as is each of the contract's `doubts`. */
void tv_doubt_lapses(TvArena *arena, const TvProblem *problem, const TvVerifyOptions *options,
                     TvVerdict *verdict);

#endif
