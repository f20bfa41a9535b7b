/* A verdict lists each assumption without which the kernel races, even one that leaves no trace in a term. */
#include "encoder/verify.h"
#include "tests/unit/running.h"

#define COMPARE(name, relation, a, b)                                                                        \
    "%" name " = cmpi " relation " %" a ", %" b ", signed : tile<i32> -> tile<i1>\n"
#define RACE STORE("one", "weak", "0", "id", "") STORE("other", "weak", "0", "id", "")
#define ORDERED_IF(condition)                                                                                \
    OFFSET("own", "0", "id")                                                                                 \
    STORE("first", "weak", "own", "id", "")                                                                  \
    "%t = if %" condition " -> (token) {\nyield %first : token\n} else {\n%none = make_token : token\n"      \
    "yield %none : token\n}\n" STORE("second", "weak", "own", "id", AFTER("t"))
#define LAUNCH "launches: [{grid: [2, 1, 1], args: {out: {elements: 2}, x: {elements: 1}, n: 1, m: 2}}]"

static const struct {
    const char *body, *contract, *needed;
    bool is_recorded;
} CASES[] = {
    {COMPARE("c", "greater_than", "2", "nine") WHEN("c", RACE), "requires: [n < 5]", "n < 5", false},
    {COMPARE("c", "not_equal", "2", "3") WHEN("c", RACE), "requires: [n == m]", "n == m", false},
    {COMPARE("c", "greater_than", "id", "nine") WHEN("c", RACE), "grid: [any]\nrequires: ['grid[0] < 5']",
     "grid[0] < 5", false},
    {COMPARE("c", "less_than", "2", "3") ORDERED_IF("c"), "requires: [n < m]", "n < m", false},
    {LOAD("v", "loaded", "weak", "1", "") COMPARE("c", "less_than", "v", "nine") ORDERED_IF("c"),
     "requires: ['x[0] < 5']", "x[0] < 5", false},
    {OFFSET("slot", "1", "id") LOAD("v", "loaded", "weak", "slot", "")
         COMPARE("c", "greater_than", "v", "nine") WHEN("c", RACE),
     "grid: [any]\nrequires: ['all(x[i] < 5 for i in range(grid[0]))']", "x[i] < 5", false},
    {"%left = remi %2, %3 signed : tile<i32>\n" COMPARE("c", "greater_than", "left", "nine") WHEN("c", RACE),
     "requires: [n >= 0, m >= 1, n % m == 0]", "n % m == 0", false},
    {LOAD("v", "loaded", "weak", "1",
          "") "%last = for %i in (%2 to %3, step %nine) : tile<i32> iter_values(%w = %v) -> (tile<i32>) {\n"
              "%less = mini %w, %i signed : tile<i32>\ncontinue %less : tile<i32>\n}\n" COMPARE(
                  "c", "greater_than", "last", "nine") WHEN("c", RACE),
     "requires: ['x[0] < 5', 0 <= n <= m <= 1000]", "x[0] < 5", false},
    {COMPARE("c", "greater_than", "2", "3") WHEN("c", RACE), LAUNCH, "recorded launch", true},
};

static bool lists(const TvVerdict *verdict, const char *text) {
    TV_EACH (assumption, verdict->assumptions)
        if (strstr(assumption->text, text))
            return true;
    return false;
}

START_TEST(a_needed_assumption_is_listed) {
    const char *body = tv_format(
        test_arena,
        "%%id, %%y, %%z = get_tile_block_id : tile<i32>\n%%nine = constant <i32: 9> : tile<i32>\n%s",
        CASES[_i].body);
    const TvProblem *problem =
        tv_test_bind(tv_test_entry("k", "IIii", body),
                     tv_format(test_arena, "params: [out: pointer, x: pointer, n: scalar, m: scalar]\n%s\n",
                               CASES[_i].contract));
    for (int describes = 0; describes <= 1; describes++) {
        TvVerdict verdict =
            tv_verify(test_arena, problem,
                      &(TvVerifyOptions){tv_replay, .recorded_launches_only = CASES[_i].is_recorded,
                                         .describe_proof = describes});
        ck_assert_int_eq(verdict.outcome, TV_RACE_FREE);
        ck_assert_msg(lists(&verdict, CASES[_i].needed), "%s is not listed", CASES[_i].needed);
    }
}
END_TEST

int main(void) {
    TCase *tests = tv_tests_new();
    tcase_add_loop_test(tests, a_needed_assumption_is_listed, 0, TV_COUNT_OF(CASES));
    return tv_run_tests(__FILE__, tests);
}
