/* A launch in JSON, in the form that a contract records one. */
#ifndef TV_REPORT_LAUNCH_H
#define TV_REPORT_LAUNCH_H

#include "model/problem.h"
#include "report/json.h"

json_t *tv_launch_to_json(TvArena *arena, const TvProblem *problem, const TvLaunch *launch);

/* "grid (2, 1, 1); out: shape [192]; n = 96" */
const char *tv_launch_summary(TvArena *arena, const json_t *launch);

#endif
