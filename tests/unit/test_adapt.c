/* A clause about one specialisation of a function, carried to another. */
#include "encoder/infer/infer.h"
#include "reader/contract.h"
#include "tests/unit/binding.h"
#include "tests/unit/harness.h"

#define ALIGNED(tile) "all(starts[i] % " #tile " == 0 for i in range(4))"

static const char BODY[] = "%tile = constant <i32: 256> : tile<i32>\n"
                           "%start, %t = load_ptr_tko weak %1 : tile<ptr<i32>> -> tile<i32>, token\n"
                           "%first = divi %start, %tile signed : tile<i32>\n"
                           "%at = offset %0, %first : tile<ptr<i32>>, tile<i32> -> tile<ptr<i32>>\n"
                           "%s = store_ptr_tko weak %at, %tile : tile<ptr<i32>>, tile<i32> -> token\n";

START_TEST(only_a_guessed_alignment_follows_the_tile) {
    const TvProblem *problem =
        tv_test_bind(tv_test_entry("k", "II", BODY), "params: [out: pointer, starts: pointer]\n");
    TvAmendment clauses[] = {{.kind = TV_ADD_CLAUSE, .key = "likely", .text = ALIGNED(128)},
                             {.kind = TV_ADD_CLAUSE, .key = "requires", .text = ALIGNED(128)}};
    const TvAmendments adapted = tv_adapt_clauses(
        test_arena, problem, &(TvInferOptions){.parse = tv_parse_expression}, (TvAmendments){clauses, 2, 0});
    ck_assert_str_eq(adapted.items[0].text, ALIGNED(256));
    ck_assert_str_eq(adapted.items[1].text, ALIGNED(128));
}
END_TEST

int main(void) {
    TCase *tests = tv_tests_new();
    tcase_add_test(tests, only_a_guessed_alignment_follows_the_tile);
    return tv_run_tests(__FILE__, tests);
}
