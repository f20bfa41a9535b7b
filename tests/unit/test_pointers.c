/* What a contract says of the contents of a bare pointer. No replay shows anything, so only a proof decides.
 */
#include "encoder/verify.h"
#include "tests/unit/running.h"

static const struct {
    const char *contract;
    TvOutcome outcome;
} CASES[] = {
    {"grid: [n]\nrequires: [distinct(slots), n <= len(slots)]", TV_RACE_FREE},
    {"grid: [len(slots)]\nrequires: [distinct(slots)]", TV_RACE_FREE},
    {"grid: [n]\nrequires: [distinct(slots), n <= len(slots) + 1]", TV_UNKNOWN},
    {"grid: [n]\nrequires: [distinct(slots)]", TV_UNKNOWN},
    {"grid: [len(slots)]\nrequires: [distinct(slots)]\nstrided: [slots]", TV_UNKNOWN},
    {"grid: [len(slots)]\nrequires: [ascending(slots)]", TV_UNKNOWN},
};

static const char SCATTER[] = "%id, %y, %z = get_tile_block_id : tile<i32>\n" OFFSET("entry", "1", "id")
    LOAD("slot", "read", "weak", "entry", "") OFFSET("own", "0", "slot")
        STORE("stored", "weak", "own", "id", "");

static TvReplayResult replay_without_races(TvArena *arena, const TvProblem *problem,
                                           const TvReplayRequest *request) {
    TvReplayResult result = tv_replay(arena, problem, request);
    result.races.count = 0;
    return result;
}

static TvVerdict verdict_under(const char *contract) {
    const TvProblem *problem = tv_test_bind(
        tv_test_entry("k", "IIi", SCATTER),
        tv_format(test_arena, "params: [out: pointer, slots: pointer, n: scalar]\n%s\n", contract));
    return tv_verify(test_arena, problem, &(TvVerifyOptions){.replay = replay_without_races});
}

START_TEST(distinct_reaches_to_the_length) {
    ck_assert_int_eq(verdict_under(CASES[_i].contract).outcome, CASES[_i].outcome);
}
END_TEST

START_TEST(missing_the_gaps_is_listed) {
    const TvVerdict verdict = verdict_under("grid: [1]\nstrided: [out, slots]");
    bool is_listed = false;
    TV_EACH (assumption, verdict.assumptions)
        is_listed |= !strcmp(assumption->text, "accesses within the span hit no gap in out, slots");
    ck_assert(verdict.outcome == TV_RACE_FREE && is_listed);
}
END_TEST

/* Within the length, the last clause contradicts `ascending`. */
START_TEST(ascending_reaches_to_the_length) {
    const char *common = "grid: [1]\nrequires: [n > 0, ascending(slots), 'slots[0] > slots[n]', len(slots)";
    ck_assert_int_eq(verdict_under(tv_format(test_arena, "%s > n]", common)).outcome, TV_ERROR);
    ck_assert_int_ne(verdict_under(tv_format(test_arena, "%s == n]", common)).outcome, TV_ERROR);
}
END_TEST

int main(void) {
    TCase *tests = tv_tests_new();
    tcase_add_loop_test(tests, distinct_reaches_to_the_length, 0, TV_COUNT_OF(CASES));
    tcase_add_test(tests, ascending_reaches_to_the_length);
    tcase_add_test(tests, missing_the_gaps_is_listed);
    return tv_run_tests(__FILE__, tests);
}
