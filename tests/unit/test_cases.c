/* A kernel is proved by cases only if every case is. The search for a race comes first and would hide a case
 * that was left out, so here no replay shows anything. */
#include "encoder/verify.h"
#include "tests/unit/running.h"

static const struct {
    const char *widths;
    TvOutcome outcome;
} CASES[] = {
    {"width == 2 or width == 4 or width == 8", TV_RACE_FREE},
    {"width == 3 or width == 4 or width == 8", TV_UNKNOWN},
    {"width == 2 or width == 6 or width == 8", TV_UNKNOWN},
    {"width == 2 or width == 4 or width == 9", TV_UNKNOWN},
    {"width == 2 or width == 4 or 8 <= width <= 9", TV_UNKNOWN},
    {"2 <= width <= 11 and width % 4 == 0", TV_RACE_FREE},
    {"2 <= width <= 12 and width % 4 == 0", TV_UNKNOWN},
    {"3 <= width <= 4", TV_UNKNOWN},
    /* No launch has a width of 5 in the first, and some have in the second. */
    {"4 <= width <= 5 and (width == 4 or grid[0] * width == 8 * grid[0])", TV_RACE_FREE},
    {"4 <= width <= 5 and (width == 4 or grid[0] == 8 * width)", TV_UNKNOWN},
};

/* An xor permutes each row of blocks, if the width is a power of two. */
static const char BODY[] = "%id, %y, %z = get_tile_block_id : tile<i32>\n"
                           "%one = constant <i32: 1> : tile<i32>\n"
                           "%row = divi %id, %1 signed : tile<i32>\n"
                           "%mixed = xori %row, %id : tile<i32>\n"
                           "%mask = subi %1, %one : tile<i32>\n"
                           "%column = andi %mixed, %mask : tile<i32>\n"
                           "%start = muli %row, %1 : tile<i32>\n"
                           "%index = addi %start, %column : tile<i32>\n" OFFSET("own", "0", "index")
                               STORE("stored", "weak", "own", "id", "");

static TvReplayResult replay_without_races(TvArena *arena, const TvProblem *problem,
                                           const TvReplayRequest *request) {
    TvReplayResult result = tv_replay(arena, problem, request);
    result.races.count = 0;
    return result;
}

static bool lists(const TvVerdict *verdict, const char *text) {
    TV_EACH (assumption, verdict->assumptions)
        if (strstr(assumption->text, text))
            return true;
    return false;
}

START_TEST(every_value_is_judged) {
    const TvProblem *problem = tv_test_bind(
        tv_test_entry("k", "Ii", BODY),
        tv_format(test_arena, "params: [out: pointer, width: scalar]\ngrid: [any]\nrequires: ['%s']\n",
                  CASES[_i].widths));
    TvVerdict verdict = tv_verify(test_arena, problem, &(TvVerifyOptions){.replay = replay_without_races});
    ck_assert_int_eq(verdict.outcome, CASES[_i].outcome);
    ck_assert(lists(&verdict, CASES[_i].widths));
    ck_assert(!lists(&verdict, "in this case"));
}
END_TEST

int main(void) {
    TCase *tests = tv_tests_new();
    tcase_add_loop_test(tests, every_value_is_judged, 0, TV_COUNT_OF(CASES));
    return tv_run_tests(__FILE__, tests);
}
