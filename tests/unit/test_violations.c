/* What a replay says of accesses that leave their arrays, and of broken assumptions. */
#include "tests/unit/running.h"

static TvReplayResult check_launch(const TvProblem *problem) {
    return tv_replay(test_arena, problem,
                     &(TvReplayRequest){.launch = problem->launches.items, .checks = TV_CHECK_BOUNDS});
}

static TvReplayResult check(const char *body, int blocks) {
    return check_launch(tv_test_kernel(body, blocks));
}

#define NUMBER(name, value) "%" name " = constant <i32: " value "> : tile<i32>\n"

START_TEST(a_static_size_that_the_tile_divides_masks_nothing) {
    TvReplayResult result = check(VIEW_STORE("data", "i32", "8", "4", "c2", ""), 2);
    TV_ASSERT_CONTAINS(tv_test_sole_violation(result, TV_BROKEN_ASSUMPTION)->text,
                       "that the assembler does not mask");
    ck_assert_int_eq(result.races.items[0].first.offset, 8);

    result = check(VIEW_STORE("data", "i32", "4", "4", "b", ""), 2);
    TV_ASSERT_CONTAINS(tv_test_sole_violation(result, TV_BROKEN_ASSUMPTION)->explanation, "drops the index");
    ck_assert_int_eq(result.violations.items[0].access.block.id[0], 1);
    ck_assert_int_eq(result.races.items[0].second.offset, 0);
}

START_TEST(a_reduction_into_single_elements_has_no_mask) {
#define CELLS "partition_view<tile=(1), " VIEW("i32", "?") ">"
#define INTO_CELL(operation)                                                                                 \
    "%view = make_tensor_view %data, shape = [%c2], strides = [1] : tile<i32> -> " VIEW(                     \
        "i32", "?") "\n"                                                                                     \
                    "%cells = make_partition_view %view : " CELLS                                            \
                    "\n%one = constant <i32: 1> : tile<1xi32>\n"                                             \
                    "%s = " operation " : tile<1xi32>, " CELLS ", tile<i32> -> token\n"
    tv_test_assert_safe(check(INTO_CELL("store_view_tko weak %one, %cells[%b]"), 3));
    const TvReplayResult result =
        check(INTO_CELL("atomic_red_view_tko relaxed device %cells[%b], add, %one"), 3);
    ck_assert_int_eq(tv_test_sole_violation(result, TV_BROKEN_ASSUMPTION)->access.offset, 2);
}

START_TEST(a_sparse_index_must_fit_32_bits) {
#define ROWS "gather_scatter_view<tile=(2), " VIEW("i32", "8") ", sparse_dim=0>"
#define GATHER_AT(index)                                                                                     \
    "%view = make_tensor_view %data, shape = [8], strides = [1] : " VIEW(                                    \
        "i32", "8") "\n"                                                                                     \
                    "%rows = make_gather_scatter_view %view : " ROWS "\n%at = constant <i64: [0, " index     \
                    "]> : tile<2xi64>\n"                                                                     \
                    "%v, %l = load_view_tko weak %rows[%at] : " ROWS ", tile<2xi64> -> tile<2xi32>, token\n"
    tv_test_assert_safe(check(GATHER_AT("-1"), 1));
    TV_ASSERT_CONTAINS(tv_test_sole_violation(check(GATHER_AT("4294967296"), 1), TV_BROKEN_ASSUMPTION)->text,
                       "the index 4294967296");
}

START_TEST(a_masked_axis_is_safe_below_2_to_the_31) {
#define AT(index) NUMBER("i", index) VIEW_STORE("data", "i32", "7", "4", "i", "")
    TvReplayResult result = check(AT("536870911"), 2);
    tv_test_assert_safe(result);
    ck_assert_uint_eq(result.races.count, 0);
    result = check(AT("-1"), 2);
    TV_ASSERT_CONTAINS(tv_test_sole_violation(result, TV_BROKEN_ASSUMPTION)->text, "the index -1 on axis 0");
    ck_assert_uint_eq(result.races.count, 0);
    result = check(AT("1073741825"), 2);
    tv_test_sole_violation(result, TV_BROKEN_ASSUMPTION);
    ck_assert_int_eq(result.races.items[0].first.offset, 4);
}

START_TEST(a_broken_inbounds_promise_is_no_race) {
    const char *body = VIEW_STORE("data", "i32", "7", "4", "c1", " inbounds = [true]");
    const TvReplayResult result = check(body, 2);
    TV_ASSERT_CONTAINS(tv_test_sole_violation(result, TV_BROKEN_ASSUMPTION)->text, "promises `inbounds`");
    ck_assert(result.broke_promise && result.races.count == 0);
    const TvReplayResult unchecked = tv_test_replay(tv_test_kernel(body, 2), 1);
    ck_assert(!unchecked.broke_promise && unchecked.races.count == 1 && unchecked.violations.count == 0);
    tv_test_assert_safe(check(VIEW_STORE("data", "i32", "8", "4", "b", " inbounds = [true]"), 2));
}

START_TEST(a_false_assume_or_flag_gives_its_operands) {
    ck_assert_str_eq(
        tv_test_sole_violation(check("%a = assume bounded<0, 1>, %b : tile<i32>\n", 3), TV_BROKEN_ASSUMPTION)
            ->text,
        "in block (2, 0, 0), `assume` does not hold: 2 is above 1");
    const char *product = NUMBER("m", "1073741824") "%a = muli %m, %b overflow<no_signed_wrap> : tile<i32>\n";
    TV_ASSERT_CONTAINS(tv_test_sole_violation(check(product, 3), TV_BROKEN_ASSUMPTION)->text,
                       "1073741824 * 2 does not fit 32 signed bits");
}

#define FOUR_FROM(pointer, start)                                                                            \
    NUMBER("n", start)                                                                                       \
    OFFSET("p", pointer, "n")                                                                                \
    SPREAD("p", "4") "%s = store_ptr_tko weak %p_all, %p_lane : tile<4xptr<i32>>, tile<4xi32> -> token\n"

START_TEST(the_first_lane_outside_is_named) {
    tv_test_assert_safe(check(FOUR_FROM("data", "60"), 1));
    const TvViolation *past = tv_test_sole_violation(check(FOUR_FROM("data", "62"), 1), TV_OUT_OF_BOUNDS);
    ck_assert_str_eq(past->text, "block (0, 0, 0) writes `data` at offset 64, outside its 64 elements");
    ck_assert_int_eq(past->access.lane.items[0], 2);
    ck_assert_str_eq(past->explanation, "the access has no mask");
    ck_assert_int_eq(
        tv_test_sole_violation(check(FOUR_FROM("data", "-1"), 1), TV_OUT_OF_BOUNDS)->access.offset, -1);
    const char *far = "%n = constant <i64: 70368744177664> : tile<i64>\n"
                      "%p = offset %data, %n : tile<ptr<i32>>, tile<i64> -> tile<ptr<i32>>\n" STORE(
                          "s", "weak", "p", "c1", "");
    TV_ASSERT_CONTAINS(tv_test_sole_violation(check(far, 1), TV_OUT_OF_BOUNDS)->text, "or more from `data`");
    const char *local = "%a = alloca num_elem = 4, alignment = 4 : tile<ptr<i32>>\n" FOUR_FROM("a", "1");
    ck_assert_str_eq(tv_test_sole_violation(check(local, 1), TV_OUT_OF_BOUNDS)->access.array, "alloca");
}

START_TEST(an_access_that_leaves_two_arrays_is_reported_for_each) {
    const TvViolations found =
        check("%q = select %is0, %data, %flag : tile<i1>, tile<ptr<i32>>\n" FOUR_FROM("q", "62"), 3)
            .violations;
    ck_assert_uint_eq(found.count, 2);
    ck_assert_str_eq(found.items[0].access.array, "data");
    ck_assert_str_eq(found.items[1].access.array, "flag");
}

/* `data` and `flag` are the left and right halves of the rows of one buffer. */
static TvReplayResult check_slices(const char *body) {
    const TvProblem *problem = tv_test_kernel(body, 1);
    TvArgument *arguments = problem->launches.items[0].arguments;
    arguments[0] = arguments[1] = (TvArgument){.given = true, .rank = 2, .shape = {3, 8}, .stride = {16, 1}};
    arguments[1].is_alias = true;
    arguments[1].offset = 8;
    return check_launch(problem);
}

START_TEST(a_neighbouring_slice_is_outside) {
    tv_test_assert_safe(check_slices(FOUR_FROM("data", "20")));
    tv_test_assert_safe(check_slices(FOUR_FROM("flag", "36")));
    TV_ASSERT_CONTAINS(
        tv_test_sole_violation(check_slices(FOUR_FROM("data", "21")), TV_OUT_OF_BOUNDS)->text,
        "at offset 24, between the elements of its shape (3, 8) and strides (16, 1); that address "
        "belongs to `flag`");
    ck_assert_int_eq(
        tv_test_sole_violation(check_slices(FOUR_FROM("flag", "-2")), TV_OUT_OF_BOUNDS)->access.offset, -2);
}

START_TEST(a_pointer_that_a_loop_swaps_may_touch_either_slice) {
    tv_test_assert_safe(
        check_slices("%end = for %i in (%c0 to %c2, step %c1) : tile<i32> iter_values(%q = %data) -> "
                     "(tile<ptr<i32>>) {\n" FOUR_FROM("q", "4") "continue %flag : tile<ptr<i32>>\n}\n"));
}

TV_TEST_MAIN(a_sparse_index_must_fit_32_bits, an_access_that_leaves_two_arrays_is_reported_for_each,
             a_reduction_into_single_elements_has_no_mask, a_static_size_that_the_tile_divides_masks_nothing,
             a_masked_axis_is_safe_below_2_to_the_31, a_broken_inbounds_promise_is_no_race,
             a_false_assume_or_flag_gives_its_operands, the_first_lane_outside_is_named,
             a_neighbouring_slice_is_outside, a_pointer_that_a_loop_swaps_may_touch_either_slice)
