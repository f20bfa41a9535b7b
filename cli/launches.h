/* The launches that `run` and `confirm` use. */
#ifndef TV_CLI_LAUNCHES_H
#define TV_CLI_LAUNCHES_H

#include "runner/gpu/pick.h"

/* The recorded ones, if there are any. Otherwise the search's, and the solver's where those are too few. */
TvLaunchList tv_launches_to_run(TvArena *arena, const TvProblem *problem);

#endif
