/* Runs each case in a process of its own, which may crash or hang. */
#ifndef TV_TESTS_RANDOM_APART_H
#define TV_TESTS_RANDOM_APART_H

#include "tests/unit/random/case.h"

void tv_run_case(const TvCasePlan *plan, TvCaseReport *report);

/* Replaces the plan's report by that of as plain a kernel as can be found with the same result. */
void tv_shrink_case(const TvCasePlan *plan, TvCaseReport *report);

#endif
