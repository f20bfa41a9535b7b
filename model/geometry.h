/* A launch's grid, sizes, strides and scalars, apart from what its arrays hold. */
#ifndef TV_MODEL_GEOMETRY_H
#define TV_MODEL_GEOMETRY_H

#include "model/problem.h"

/* Whether the contract states the grid, or else defaults 1 and 2 take in this one. */
bool tv_grid_is_allowed(const TvProblem *problem, const TvLaunch *launch);

/* False for two launches of which one has aliases. */
bool tv_are_alike_launches(const TvProblem *problem, const TvLaunch *a, const TvLaunch *b);

#endif
