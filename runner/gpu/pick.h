/* Launches for a kernel whose contract records none. */
#ifndef TV_RUNNER_GPU_PICK_H
#define TV_RUNNER_GPU_PICK_H

#include "model/problem.h"

typedef TV_LIST(TvLaunch) TvLaunchList;

/* The recorded ones, if there are any. Otherwise a few small ones that the contract allows and that stay
 * inside their arrays, with several blocks and ragged edges where that is possible; none if the search finds
 * none. */
TvLaunchList tv_launches_to_run(TvArena *arena, const TvProblem *problem);

/* Gives the integer arrays that have only seeded contents such as `requires` allows. False if it finds none.
 */
bool tv_honour_requires(TvArena *arena, const TvProblem *problem, TvLaunch *launch, TvError *error);

#endif
