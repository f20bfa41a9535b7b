/* The grids that the CUDA driver refuses; see docs/assembler.md. */
#ifndef TV_MODEL_GRID_LIMIT_H
#define TV_MODEL_GRID_LIMIT_H

#include "model/verdict.h"

/* Of axes 1 and 2. Axis 0 may have more blocks than any launch here. */
enum { TV_DRIVER_GRID_LIMIT = 65535 };

/* NULL if the driver takes the launch's grid. */
TvViolation *tv_launch_limit_violation(TvArena *arena, const TvProblem *problem, const TvLaunch *launch);

#endif
