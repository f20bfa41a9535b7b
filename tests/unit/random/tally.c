#include "tests/unit/random/tally.h"

#include <stdio.h>

void tv_tally_case(TvTally *tally, const TvCaseReport *report) {
    tally->cases++;
    tally->faults += tv_is_fault(report->result);
    tally->results[report->result]++;
    for (TvFeature feature = 0; feature < TV_FEATURE_COUNT; feature++) {
        if (!tv_has_feature(report->features, feature))
            continue;
        TvFeatureTally *counts = &tally->features[feature];
        counts->drawn++;
        counts->proved += report->result == TV_CASE_SAFE || report->result == TV_CASE_PROVED;
        counts->in_bounds += report->result == TV_CASE_SAFE;
        counts->harmful += report->is_harmful;
    }
}

void tv_print_tally(const TvTally *tally) {
    for (TvCaseResult result = 0; result < TV_CASE_RESULT_COUNT; result++)
        if (tally->results[result])
            printf("%8zu %s\n", tally->results[result], tv_case_result_name(result));
    printf("\n%-32s %9s %9s %9s %9s\n", "Feature", "drawn", "race-free", "in bounds", "harmful");
    for (TvFeature feature = 0; feature < TV_FEATURE_COUNT; feature++) {
        const TvFeatureTally *counts = &tally->features[feature];
        printf("%-32s %9zu %9zu %9zu %9zu%s\n", tv_feature_name(feature), counts->drawn, counts->proved,
               counts->in_bounds, counts->harmful, counts->drawn && !counts->proved ? "  never proved" : "");
    }
}
