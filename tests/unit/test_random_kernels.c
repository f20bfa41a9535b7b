/* Verdicts on random kernels against brute force; see docs/soundness.md. `make soak` goes on from here. */
#include "tests/unit/harness.h"
#include "tests/unit/random/apart.h"
#include "tests/unit/random/kernel.h"
#include "tests/unit/random/tally.h"

enum { FIRST_SEEDS = 48, MOST_OF_A_FEATURE = 40, BUDGET_HALVINGS = 4 };

/* A feature tests little until a kernel with it was proved, and another did harm. */
static TvFeatures untested_features(const TvTally *tally) {
    TvFeatures untested = 0;
    for (TvFeature feature = 0; feature < TV_FEATURE_COUNT; feature++) {
        const TvFeatureTally *counts = &tally->features[feature];
        if (counts->proved && counts->harmful)
            continue;
        ck_assert_msg(counts->drawn < MOST_OF_A_FEATURE, "no %s with: %s", counts->proved ? "harm" : "proof",
                      tv_feature_name(feature));
        untested |= UINT64_C(1) << feature;
    }
    return untested;
}

static TvFeatures features_of(uint64_t seed) {
    TvDice dice = tv_dice(tv_arena_new(), seed);
    TvFeatures features = tv_random_kernel(&dice, NULL).features;
    tv_arena_free(dice.arena);
    return features;
}

START_TEST(no_verdict_disagrees_with_brute_force) {
    TvCaseReport *report = TV_NEW(test_arena, TvCaseReport);
    TvTally tally = {0};
    for (unsigned seed = 0; seed < FIRST_SEEDS || untested_features(&tally); seed++) {
        if (seed >= FIRST_SEEDS && !(features_of(seed) & untested_features(&tally)))
            continue;
        TvCasePlan plan = tv_plan_case(seed, NULL);
        plan.options.budget_halvings = BUDGET_HALVINGS;
        plan.options.proof_only |= seed >= FIRST_SEEDS;
        tv_run_case(&plan, report);
        ck_assert_msg(!tv_is_fault(report->result), "%s; `build/soak 0 %u` shows it",
                      tv_case_result_name(report->result), seed);
        tv_tally_case(&tally, report);
    }
    ck_assert_uint_ge(tally.results[TV_CASE_SAFE], FIRST_SEEDS / 8);
    ck_assert_uint_gt(tally.results[TV_CASE_RACY] + tally.results[TV_CASE_UNSAFE], 0);
}
END_TEST

TV_TEST_MAIN(no_verdict_disagrees_with_brute_force)
