/* What came of many cases, in all and for each feature. */
#ifndef TV_TESTS_RANDOM_TALLY_H
#define TV_TESTS_RANDOM_TALLY_H

#include "tests/unit/random/case.h"

typedef struct {
    size_t drawn, proved, in_bounds, harmful;
} TvFeatureTally;

typedef struct {
    size_t cases, faults, results[TV_CASE_RESULT_COUNT];
    TvFeatureTally features[TV_FEATURE_COUNT];
} TvTally;

void tv_tally_case(TvTally *tally, const TvCaseReport *report);
void tv_print_tally(const TvTally *tally);

#endif
