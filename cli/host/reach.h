/* An `inexact` case of a traced contract allows launches that the wrapper never makes. */
#ifndef TV_CLI_HOST_REACH_H
#define TV_CLI_HOST_REACH_H

#include "encoder/verify.h"

/* A finding that only such a case allows stays one if a call is known to reach it, or if one that a call does
 * reach is found in its place. Otherwise it becomes a doubt. */
void tv_doubt_unreached(TvArena *arena, const TvProblem *problem, const TvVerifyOptions *options,
                        TvVerdict *verdict);

#endif
