/* A kernel judged once for each value of a scalar that has few. */
#ifndef TV_ENCODER_CASES_H
#define TV_ENCODER_CASES_H

#include "encoder/attempt.h"

/* Judges each choice of an undecided finding's scarce value by itself. Gives the finding's own verdict unless
 * that decides the kernel. */
TvVerdict tv_judge_by_cases(const TvCase *judged, const TvFinding *whole);

#endif
