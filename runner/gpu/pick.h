/* Launches for a kernel whose contract records none. */
#ifndef TV_RUNNER_GPU_PICK_H
#define TV_RUNNER_GPU_PICK_H

#include "model/problem.h"

typedef TV_LIST(TvLaunch) TvLaunchList;

enum { TV_WANTED_LAUNCHES = 2 };

/* At most that many small ones that the contract allows and that stay inside their arrays, with several
 * blocks and ragged edges where that is possible. It uses no solver, and may find none. */
TvLaunchList tv_search_for_launches(TvArena *arena, const TvProblem *problem);

/* Gives a launch that has only its geometry a seed, floats and room behind its pointers. False unless it is
 * then one that the search would take. */
bool tv_make_runnable(TvArena *arena, const TvProblem *problem, TvLaunch *launch);

/* Gives the integer arrays that have only seeded contents such as `requires` allows. False if it finds none.
 */
bool tv_honour_requires(TvArena *arena, const TvProblem *problem, TvLaunch *launch, TvError *error);

#endif
