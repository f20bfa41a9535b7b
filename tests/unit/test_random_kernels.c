/* Verdicts on random kernels against brute force; see docs/soundness.md. `make soak` goes on from here. */
#include "tests/unit/harness.h"
#include "tests/unit/random/case.h"

enum { KERNELS = 320, WITH_WITNESS = 32, HASTE = 4 };

START_TEST(no_verdict_disagrees_with_brute_force) {
    TvCaseReport *report = TV_NEW(test_arena, TvCaseReport);
    int results[TV_CASE_RESULT_COUNT] = {0};
    for (int seed = 0; seed < KERNELS; seed++) {
        tv_run_case((uint64_t)seed, (TvVerifyOptions){.proof_only = seed >= WITH_WITNESS, .haste = HASTE},
                    report);
        ck_assert_msg(!tv_is_fault(report->result), "%s; `build/soak 0 %d` shows it",
                      tv_case_result_name(report->result), seed);
        results[report->result]++;
    }
    ck_assert_int_ge(results[TV_CASE_PROVED], KERNELS / 3);
    ck_assert_int_ge(results[TV_CASE_RACY] + results[TV_CASE_MISSED_RACE], KERNELS / 3);
}
END_TEST

TV_TEST_MAIN(no_verdict_disagrees_with_brute_force)
