/* Asks the solver for launches that are worth running: several blocks, ragged edges, and no access outside
 * its array, as far as the contract allows each. */
#ifndef TV_ENCODER_WITNESS_ORDINARY_H
#define TV_ENCODER_WITNESS_ORDINARY_H

#include "model/problem.h"

/* Says whether the launch will do, and may complete it. The contract has not been checked on it. */
typedef bool (*TvLaunchTest)(TvArena *arena, const TvProblem *problem, TvLaunch *launch);

/* A launch that passed the test. Each `variant`, from 0, asks for a larger one. Effort is limited by
 * counting. */
bool tv_solve_for_launch(TvArena *arena, const TvProblem *problem, int variant, TvLaunchTest test,
                         TvLaunch *launch);

#endif
