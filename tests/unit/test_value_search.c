/* The launches at which the prover looks for undefined values and holes, and the witness that it picks for a
 * race. */
#include "encoder/verify.h"
#include "tests/unit/running.h"

static TvVerdict judge(const char *kernel, const char *contract, unsigned checks) {
    const char *dump = tv_test_read_file(tv_format(test_arena, "counterexamples/%s.tir", kernel), NULL);
    return tv_verify(test_arena, tv_test_bind(dump, contract),
                     &(TvVerifyOptions){tv_replay, .checks = checks});
}

static const TvViolation *sole_violation(TvVerdict verdict, TvViolationKind kind) {
    ck_assert_int_eq(verdict.outcome, TV_UNSAFE);
    ck_assert_uint_eq(verdict.violations.count, 1);
    ck_assert_int_eq(verdict.violations.items[0].kind, kind);
    return verdict.violations.items;
}

#define SOFTMAX "params: [logits, out, TILE: constant]\ngrid: ['logits.shape[0]']\n"
#define ROWS_OF(width)                                                                                       \
    "launches: [{grid: [3], args: {logits: {shape: [3, " width "]}, out: {shape: [3, " width "]}}}]\n"

static TvVerdict judge_softmax(const char *contract) {
    return judge("softmax_undefined_lanes", contract, TV_ALL_CHECKS);
}

START_TEST(a_recorded_launch_comes_first) {
    const TvViolation *found = sole_violation(judge_softmax(SOFTMAX ROWS_OF("200")), TV_UNDEFINED_VALUE);
    ck_assert(found->is_recorded);
    ck_assert_int_eq(found->launch.arguments[0].shape[1], 200);
    ck_assert_int_eq(judge("softmax_undefined_lanes", SOFTMAX ROWS_OF("200"), TV_CHECK_BOUNDS).outcome,
                     TV_RACE_FREE);
}

START_TEST(round_recorded_sizes_do_not_hide_a_ragged_edge) {
    const TvViolation *found = sole_violation(judge_softmax(SOFTMAX ROWS_OF("256")), TV_UNDEFINED_VALUE);
    ck_assert(!found->is_recorded);
    ck_assert_int_ne(found->launch.arguments[0].shape[1] % 128, 0);
    TV_ASSERT_CONTAINS(found->explanation, "`logits.shape[1] % 128 == 0`");
    ck_assert_int_eq(judge_softmax(SOFTMAX "requires: ['logits.shape[1] % 128 == 0']").outcome, TV_RACE_FREE);
}

START_TEST(one_array_is_not_made_shorter_than_another) {
    const char *contract = "params: [x, y, alpha, TILE: constant]\ngrid: [4]\n";
    ck_assert_int_eq(judge("axpy_fixed_step", contract, TV_ALL_CHECKS).outcome, TV_RACE_FREE);
    sole_violation(judge("axpy_fixed_step",
                         tv_format(test_arena, "%srequires: ['x.shape[0] + 1 == y.shape[0]']", contract),
                         TV_ALL_CHECKS),
                   TV_UNDEFINED_VALUE);
}

static TvVerdict judge_segments(const char *grid, const char *order) {
    return judge(
        "segment_mean_empty_segment",
        tv_format(test_arena,
                  "params: [rows, starts, out, WIDTH: constant]\ngrid: ['%s']\noutputs: [out]\nrequires:\n"
                  "- starts.shape[0] == out.shape[0] + 1 and rows.shape[1] == out.shape[1] == WIDTH\n"
                  "- starts[0] == 0 and starts[out.shape[0]] == rows.shape[0] > 0\n"
                  "- all(0 <= starts[s] %s starts[s + 1] <= rows.shape[0] for s in range(out.shape[0]))\n",
                  grid, order),
        TV_CHECK_VALUES);
}

START_TEST(a_hole_is_found_behind_a_branch_or_a_capped_grid) {
    sole_violation(judge_segments("out.shape[0]", "<="), TV_UNWRITTEN);
    ck_assert_int_eq(judge_segments("out.shape[0]", "<").outcome, TV_RACE_FREE);
    const TvViolation *hole = sole_violation(judge_segments("min(out.shape[0], 8)", "<"), TV_UNWRITTEN);
    ck_assert_int_eq(hole->access.element.items[0], 8);
}

START_TEST(a_race_is_shown_with_its_damage_and_on_record_if_it_can_be) {
    const char *contract =
        "params: [x, y, alpha, TILE: constant]\ngrid: [any]\nrequires: ['x.shape[0] == y.shape[0]']\n";
    const TvRace *race = judge("axpy_fixed_step", contract, TV_ALL_CHECKS).races.items;
    ck_assert(!race->is_recorded && race->damage);
    const char *recorded =
        "launches: [{grid: [6], args: {x: {shape: [1000]}, y: {shape: [1000]}, alpha: 2.0}}]";
    race = judge("axpy_fixed_step", tv_format(test_arena, "%s%s", contract, recorded), TV_ALL_CHECKS)
               .races.items;
    ck_assert(race->is_recorded && race->damage);
    ck_assert_int_eq(race->launch.arguments[0].shape[0], 1000);
}

TV_TEST_MAIN(a_recorded_launch_comes_first, round_recorded_sizes_do_not_hide_a_ragged_edge,
             one_array_is_not_made_shorter_than_another, a_hole_is_found_behind_a_branch_or_a_capped_grid,
             a_race_is_shown_with_its_damage_and_on_record_if_it_can_be)
