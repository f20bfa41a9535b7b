/* From what the prover found to what the run makes of it. A record only describes the result. */
#ifndef TV_CLI_DECIDE_H
#define TV_CLI_DECIDE_H

#include "encoder/verify.h"

/* tv_verify, held to the counts of the contract's `accept` entries, and to --strict. */
TvVerdict tv_decide(TvArena *arena, const TvProblem *problem, TvVerifyOptions options);

#endif
