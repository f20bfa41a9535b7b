/* Data under which a fault shows in the results. */
#ifndef TV_ENCODER_VALUES_DATA_H
#define TV_ENCODER_VALUES_DATA_H

#include "model/problem.h"

/* A copy in which the contents that the launch leaves free come from the seed, and no float parameter that it
 * leaves free is zero. NULL where the assumptions do not allow that. */
const TvLaunch *tv_with_telling_data(TvArena *arena, const TvProblem *problem, const TvLaunch *launch,
                                     uint64_t seed);

#endif
