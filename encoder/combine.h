/* Several verdicts that make up one. */
#ifndef TV_ENCODER_COMBINE_H
#define TV_ENCODER_COMBINE_H

#include "model/verdict.h"

/* The worse outcome, with the findings and doubts of both, resting on the assumptions of both. */
TvVerdict tv_combined(TvArena *arena, TvVerdict a, TvVerdict b);

/* One entry is kept for each pair of operations, kind, array and `data_dependent`. */
void tv_add_races(TvArena *arena, TvRaces *races, TvRaces more);

/* One of that kind, by that operation, on that array. */
bool tv_has_violation(TvViolations violations, const TvViolation *violation);

#endif
