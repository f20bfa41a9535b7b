/* Launches: where they lie in memory, and which are allowed. */
#include "model/allowed.h"
#include "model/overlap.h"
#include "tests/unit/binding.h"

static const char *kernel(void) {
    return tv_test_entry("k_Kt1_A2i32_1v2_2t1_p16_A1i32_A1i32_Si32_LiA1i32_A1i64", "IiiiiIiiIiiiLiLii",
                         "%n = assume bounded<0, 100>, %11 : tile<i32>");
}

static const char *contract(const char *keys, const char *arguments) {
    return tv_format(test_arena, "params: [m, x, y, n, l, table]\n%s\nlaunches:\n- {grid: [2], args: {%s}}",
                     keys, arguments);
}

START_TEST(recorded_launches_are_held_to_everything) {
    static const char *const cases[][3] = {
        {"grid: [n]", "n: 3",
         "c.yaml:4:3: this launch breaks the contract: grid[0] is 2, but the contract's `n` gives 3"},
        {"grid: [any, 2]", "", "grid[1] is 1"},
        {"requires: [n <= 4]", "n: 5", "`n <= 4` does not hold: 5 is above 4"},
        {"requires: [1 // n]", "n: 0", "divides by zero"},
        {"requires: [distinct(x)]", "x: {values: [1, 2, 1]}", "elements 0 and 2 are both 1"},
        {"", "n: 101", "n is 101, but the dump assumes that it is at most 100"},
        {"", "n: 2**31", "to 2147483647"},
        {"", "m: {shape: [2, 3]}", "m.stride[0] is 3, but the dump states that it is a multiple of 2"},
        {"", "m: {shape: [2, 2], stride: [4, 2]}", "m.stride[1] is 2"},
        {"", "m: {shape: [2, 4], stride: [2, 1]}", "`m` overlaps itself"},
        {"self_overlap: [m]", "m: {shape: [2, 4], stride: [2, 1]}", NULL},
        {"", "m: {shape: [1, 3]}", NULL},
        {"", "m: {shape: [65536, 32768]}", "spans 2147483648"},
        {"max_elements: 2**40", "m: {shape: [65536, 32768]}", NULL},
        {"max_elements: 2**40", "x: {shape: [2**31]}", "fits 32 bits"},
        {"", "y: {shape: [4], same_as: x, offset: 9}", NULL},
        {"", "x: {shape: [10]}, y: {shape: [4], same_as: x, offset: 9}", "share an allocation"},
        {"slices: [[x, y]]", "x: {shape: [4]}, y: {shape: [4], same_as: x}", "share an element"},
        {"in_place: [[x, y]]", "x: {shape: [4]}, y: {shape: [4], same_as: x}", NULL},
        {"in_place: [[x, y]]", "x: {shape: [4]}, y: {shape: [3], same_as: x}", "`in_place`"},
        {"in_place: [[x, y]]",
         "x: {shape: [4], stride: [2]}, y: {shape: [4], stride: [2], same_as: x, offset: 1}", NULL},
        {"may_alias: [[x, y], [x, m]]", "m: {shape: [1, 1], same_as: x}, y: {shape: [1], same_as: x}",
         "`m` and `y`"},
        {"may_alias: [[x, m]]", "x: {shape: [4], same_as: m, offset: -1}", NULL},
        {"may_alias: [[x, y]]", "x: {shape: [4], same_as: y}, y: {shape: [4], same_as: x}", "circle"},
        {"", "l: [{shape: [4]}, {shape: [4], same_as: 'l[0]'}]", NULL},
        {"", "l: [{shape: [4], same_as: 'l[1]'}]", "names no array"},
        {"requires: [disjoint(l)]", "l: [{shape: [4]}, {shape: [4], same_as: 'l[0]', offset: 3}]",
         "shares storage"},
        {"requires: [disjoint(l)]", "l: [{shape: [4]}, {shape: [4], same_as: 'l[0]', offset: 4}]", NULL},
        {"", "table: {values: [{elements: 4, same_as: x}]}", NULL},
        {"requires: [disjoint(table)]", "table: {values: [{elements: 4, same_as: x}]}",
         "`table[0]` shares storage with `x`"},
        {"", "x: {shape: [3], values: [1, 2]}", "3 elements, but 2 values"},
        {"", "x: {shape: [3, 1]}", "expected 1 number"},
        {"", "x: {shape: [3], offset: 1}", "`same_as`"},
        {"", "x: {shape: [3], cells: [[2, 1], [1, 1]]}", "expected an integer"},
        {"", "x: 3", "expected {shape: [...]} for `x`"},
        {"", "tabel: {shape: [1]}", "did you mean `table`"},
    };
    for (size_t i = 0; i < TV_COUNT_OF(cases); i++) {
        const char *text = contract(cases[i][0], cases[i][1]);
        const char *message = cases[i][2] ? tv_test_bind_error(kernel(), text) : "";
        if (cases[i][2])
            TV_ASSERT_CONTAINS(message, cases[i][2]);
        else
            ck_assert_uint_eq(tv_test_bind(kernel(), text)->launches.count, 1);
    }
}
END_TEST

static const char *refusal(const TvProblem *problem, const TvLaunch *launch) {
    TvError *error = TV_NEW(test_arena, TvError);
    return tv_launch_is_allowed(problem, launch, false, error) ? "allowed" : error->message;
}

START_TEST(a_witness_is_held_to_its_contents_and_the_default_grid) {
    const TvProblem *problem =
        tv_test_bind(kernel(), contract("requires: ['x[0] == 9']", "x: {shape: [2]}, n: 1"));
    TvLaunch witness = problem->launches.items[0];
    witness.arguments =
        tv_duplicate(test_arena, witness.arguments, problem->params.count, sizeof(TvArgument));
    witness.seed = 0;
    TV_ASSERT_CONTAINS(refusal(problem, &witness), "0 is not 9");
    TV_PUSH(test_arena, witness.arguments[1].cells, (TvCell){0, {9}});
    ck_assert_str_eq(refusal(problem, &witness), "allowed");
    witness.arguments[3].scalar.integer = 2;
    TV_ASSERT_CONTAINS(refusal(problem, &witness), "never uses that axis");

    problem = tv_test_bind(
        tv_test_entry("k", "I",
                      "%x, %y, %z = get_tile_block_id : tile<i32>\n%s = addi %x, %y : tile<i32>\n"
                      "%t = store_ptr_tko weak %0, %s : tile<ptr<i32>>, tile<i32> -> token"),
        "");
    witness = (TvLaunch){.grid = {65536, 32767, 1}, .arguments = TV_NEW(test_arena, TvArgument)};
    ck_assert_str_eq(refusal(problem, &witness), "allowed");
    witness.grid[1]++;
    TV_ASSERT_CONTAINS(refusal(problem, &witness), "2**31");
    TV_ASSERT_CONTAINS(
        tv_test_bind_error(
            tv_test_entry("k", "Ii", "%t = store_ptr_tko weak %0, %1 : tile<ptr<i32>>, tile<i32> -> token"),
            "launches: [{grid: [1], args: {arg0: {elements: 1}}}]"),
        "does not give `arg1`");
}
END_TEST

START_TEST(slices_are_apart_by_elements_and_other_arrays_by_allocations) {
    const char *columns = "x: {shape: [4], stride: [2]}, y: {shape: [4], stride: [2], same_as: x, offset: 1}";
    const TvProblem *sliced = tv_test_bind(kernel(), contract("grid: [2]", columns));
    ck_assert_int_eq(tv_aliasing(sliced, 1, 2), TV_ALIAS_SLICES);
    ck_assert_int_eq(tv_aliasing(sliced, 0, 2), TV_ALIAS_NEVER);
    TvLaunch *launch = sliced->launches.items;
    const TvProblem *in_place = tv_test_bind(kernel(), contract("grid: [2]\nin_place: [[x, y]]", ""));
    ck_assert_str_eq(refusal(sliced, launch), "allowed");
    ck_assert_str_eq(refusal(in_place, launch), "allowed");
    TV_ASSERT_CONTAINS(refusal(tv_test_bind(kernel(), contract("grid: [2]", "")), launch), "`slices` would");
    launch->arguments[2].offset = 2;
    TV_ASSERT_CONTAINS(refusal(sliced, launch), "share an element");
    TV_ASSERT_CONTAINS(refusal(in_place, launch), "`in_place`");

    const TvProblem *list = tv_test_bind(
        kernel(),
        contract("grid: [2]\nrequires: [disjoint(l)]",
                 "l: [{shape: [4], stride: [2]}, {shape: [4], stride: [2], same_as: 'l[0]', offset: 1}]"));
    ck_assert_str_eq(refusal(list, list->launches.items), "allowed");
}
END_TEST

START_TEST(a_pointer_may_have_a_shape) {
    const char *entry = tv_test_entry("k", "II", "");
    const TvProblem *problem = tv_test_bind(
        entry,
        "requires: ['arg0[5] == 4']\nlaunches: [{grid: [1], args: {arg0: {shape: [2, 2], stride: [4, 1], "
        "values: [1, 2, 3, 4]}, arg1: {shape: [2, 2], stride: [4, 1], same_as: arg0, offset: 2}}}]");
    ck_assert_int_eq(tv_aliasing(problem, 0, 1), TV_ALIAS_SLICES);
    ck_assert_str_eq(refusal(problem, problem->launches.items), "allowed");
    const char *length =
        "requires: [len(arg0) == 4]\nlaunches: [{grid: [1], args: {arg0: {shape: [2, 2], stride: ";
    ck_assert_uint_eq(tv_test_bind(entry, tv_format(test_arena, "%s[1, 2]}}}]", length))->launches.count, 1);
    TV_ASSERT_CONTAINS(tv_test_bind_error(entry, tv_format(test_arena, "%s[0, 3]}}}]", length)), "has gaps");
    TV_ASSERT_CONTAINS(
        tv_test_bind_error(entry, "launches: [{grid: [1], args: {arg0: {shape: [2], elements: 2}}}]"),
        "`elements` or `shape`");
}
END_TEST

START_TEST(a_check_that_cannot_tell_says_so) {
    TvError why;
    const TvProblem *problem =
        tv_test_bind(kernel(), contract("requires: [distinct(x), 'y[0] == 5']", "y: {shape: [2]}"));
    ck_assert_int_eq(tv_check_launch(problem, problem->launches.items, true, &why), TV_LAUNCH_LACKS_CONTENTS);
    TV_ASSERT_CONTAINS(why.message, "`y[0] == 5` was not checked");
    ck_assert_ptr_null(problem->launches.items->unchecked);
    TV_PUSH(test_arena, problem->launches.items->arguments[2].known, (TvCell){0, {5}});
    ck_assert_int_eq(tv_check_launch(problem, problem->launches.items, true, &why), TV_LAUNCH_ALLOWED);

    problem = tv_test_bind(kernel(), contract("requires: ['y[0] == 5', 'n ** 200 > 0']", "n: 2"));
    ck_assert_int_eq(tv_check_launch(problem, problem->launches.items, true, &why), TV_LAUNCH_UNCHECKED);
    TV_ASSERT_CONTAINS(problem->launches.items->unchecked, "`n ** 200 > 0` was not checked");
}
END_TEST

START_TEST(pairs_are_matched_among_the_known_elements) {
    TvError why;
    const TvProblem *problem = tv_test_bind(
        kernel(), contract("requires: ['all(y[i] != y[j] for i in range(y.shape[0]) for j in range(i))']",
                           "y: {shape: [100000]}"));
    TvArgument *y = &problem->launches.items->arguments[2];
    for (int64_t at = 0; at < 99000; at += 2)
        TV_PUSH(test_arena, y->known, (TvCell){at, {at}});
    ck_assert_int_eq(tv_check_launch(problem, problem->launches.items, true, &why), TV_LAUNCH_LACKS_CONTENTS);
    TV_PUSH(test_arena, y->known, (TvCell){99999, {98000}});
    ck_assert_int_eq(tv_check_launch(problem, problem->launches.items, true, &why), TV_LAUNCH_REFUSED);
}
END_TEST

START_TEST(shared_storage_has_one_value) {
    const TvProblem *problem =
        tv_test_bind(kernel(), contract("may_alias: [[m, x]]",
                                        "m: {shape: [2, 2], stride: [4, 1], values: [1, 2, 3, 4]}, x: "
                                        "{shape: [8], same_as: m, offset: -1}, "
                                        "l: [{shape: [3], stride: [2]}, {shape: [5]}], y: {shape: [64]}"));
    TvError error;
    const TvStorage *storage = tv_lay_out(test_arena, problem, problem->launches.items, &error);
    const TvPlacement *params = storage->params;
    ck_assert(params[0].offset == 16 && params[1].offset == 12 &&
              params[0].allocation == params[1].allocation);
    ck_assert_int_eq(storage->allocations.items[params[0].allocation].size, 44);
    static const int64_t seen[] = {0, 1, 2, 0, 0, 3, 4, 0};
    for (int i = 0; i < 8; i++)
        ck_assert_int_eq(tv_initial_element_of(storage, &params[1], i).value.integer, seen[i]);
    ck_assert_ptr_eq(tv_initial_element(storage, params[4].allocation, 3 * 64).pointee, &params[4].items[1]);
    ck_assert_int_eq(tv_initial_element(storage, params[4].allocation, 2 * 64 + 8).value.integer, 2);
    unsigned seeded = 0;
    for (int i = 0; i < 64; i++)
        seeded |= 1U << tv_initial_element_of(storage, &params[2], i).value.integer;
    ck_assert_uint_eq(seeded, 0xFF);
}
END_TEST

START_TEST(seeded_arrays_honour_shorthands) {
    const TvProblem *problem = tv_test_bind(
        kernel(), contract("requires: [zeroed(x) and distinct(y)]", "x: {shape: [99]}, y: {shape: [99]}"));
    ck_assert_str_eq(refusal(problem, problem->launches.items), "allowed");
}
END_TEST

START_TEST(slots_and_default_strides_follow_the_layout) {
    const TvProblem *problem = tv_test_bind(tv_test_entry("k", "iFiiiiiiii", ""),
                                            "params: [n, p: partition(2)]\nlaunches: {grid: 1, args: {n: "
                                            "'-3', p: {shape: [5, 7], tile: [2, 4]}}}");
    static const int64_t passed[] = {-3, 0, 5, 7, 7, 1, 2, 4, 7, 1};
    for (size_t slot = 0; slot < TV_COUNT_OF(passed); slot++)
        if (slot != 1)
            ck_assert_int_eq(tv_slot_value(problem, problem->launches.items, slot).integer, passed[slot]);
    problem = tv_test_bind(tv_test_entry("k_Kt2_A2f32_1s5t1_2s7", "Fiiii", ""),
                           "launches: [{grid: [1], args: {arg0: {}}}]");
    const TvArgument *columns = problem->launches.items->arguments;
    ck_assert(columns->shape[1] == 7 && columns->stride[0] == 1 && columns->stride[1] == 5);
}
END_TEST

static TvArgument numbered_array(unsigned code, uint64_t *footprint, bool *repeats) {
    TvArgument array = {.given = true, .rank = 3};
    for (int axis = 0; axis < 3; axis++, code /= 24) {
        array.shape[axis] = 1 + code % 3;
        array.stride[axis] = code / 3 % 8;
    }
    *footprint = 0;
    *repeats = false;
    for (int64_t i = 0; i < tv_element_count(&array); i++) {
        *repeats |= *footprint >> tv_element_offset(&array, i) & 1;
        *footprint |= UINT64_C(1) << tv_element_offset(&array, i);
    }
    return array;
}

START_TEST(overlap_agrees_with_enumeration) {
    for (unsigned code = 0; code < 24 * 24 * 24; code++) {
        uint64_t footprints[2];
        bool repeats[2];
        TvArgument a = numbered_array(code, &footprints[0], &repeats[0]);
        TvArgument b = numbered_array(code * 7919, &footprints[1], &repeats[1]);
        TvPlacement first = {.argument = &a, .scalar = TV_F32, .size = 4 * tv_element_span(&a)};
        TvPlacement second = {
            .argument = &b, .scalar = TV_F32, .size = 4 * tv_element_span(&b), .offset = 4 * (code % 13)};
        if (tv_self_overlap(&a) != (repeats[0] ? TV_OVERLAPPING : TV_APART) ||
            tv_overlap(&first, &second) !=
                (footprints[0] & footprints[1] << code % 13 ? TV_OVERLAPPING : TV_APART))
            ck_abort_msg("arrays %u", code);
    }
}
END_TEST

TV_TEST_MAIN(recorded_launches_are_held_to_everything, a_witness_is_held_to_its_contents_and_the_default_grid,
             slices_are_apart_by_elements_and_other_arrays_by_allocations, a_pointer_may_have_a_shape,
             a_check_that_cannot_tell_says_so, pairs_are_matched_among_the_known_elements,
             shared_storage_has_one_value, seeded_arrays_honour_shorthands,
             slots_and_default_strides_follow_the_layout, overlap_agrees_with_enumeration)
