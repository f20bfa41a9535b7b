/* Several verdicts that make up one. */
#ifndef TV_ENCODER_CASES_H
#define TV_ENCODER_CASES_H

#include "encoder/trial.h"

/* The worse of the two, resting on the assumptions of both. */
TvVerdict tv_combined(TvArena *arena, TvVerdict a, TvVerdict b);

/* Judges each choice of an undecided finding's scarce value by itself. Gives the finding's own verdict unless
 * that decides the kernel. */
TvVerdict tv_judge_by_cases(const TvCase *judged, const TvFinding *whole);

#endif
