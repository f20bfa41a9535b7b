/* What the defaults take from a kernel's text. */
#include "base/text.h"
#include "tests/unit/binding.h"

#define STORE(value) "store_ptr_tko weak %0, " value " : tile<ptr<i32>>, tile<i32> -> token\n"
#define IDS                                                                                                  \
    "%x, %y, %z = get_tile_block_id : tile<i32>\n%c = cmpi less_than %y, %1, signed : tile<i32> -> "         \
    "tile<i1>\n"

START_TEST(only_live_uses_of_an_axis_count) {
    static const char *const cases[][2] = {
        {"", ""},
        {"%a = assume bounded<0, ?>, %y : tile<i32>\n%b = addi %a, %z : tile<i32>\n%t = " STORE("%x"), "x"},
        {"%u, %v, %w = get_num_tile_blocks : tile<i32>\n%t = " STORE("%w"), "z"},
        {"if %c {\n%t = " STORE("%1") "}", "y"},
        {"if %c {\n%d = addi %x, %x : tile<i32>\n}\n%t = " STORE("%1"), ""},
        {"if %c {\nreturn\n}\n%t = " STORE("%1"), "y"},
        {"%r:2 = if %c -> (tile<i32>, tile<i32>) {\nyield %x, %1 : tile<i32>, tile<i32>\n} else {\n"
         "yield %1, %z : tile<i32>, tile<i32>\n}\n%t = " STORE("%r#1"),
         "yz"},
        {"for %i in (%1 to %z, step %1) : tile<i32> {\n%t = " STORE("%1") "}", "z"},
        {"%r:2 = for %i in (%1 to %1, step %1) : tile<i32> iter_values(%a = %1, %b = %z) -> (tile<i32>, "
         "tile<i32>) {\n"
         "%t = " STORE("%a") "continue %x, %b : tile<i32>, tile<i32>\n}",
         "x"},
        {"loop {\n%t = " STORE("%1") "if %c {\nbreak\n}\n}", "y"},
        {"assert %c, \"small\" : tile<i1>", "y"},
    };
    for (size_t i = 0; i < TV_COUNT_OF(cases); i++) {
        const TvProblem *problem =
            tv_test_bind(tv_test_entry("k", "Ii", tv_format(test_arena, "%s%s", IDS, cases[i][0])), "");
        for (int axis = 0; axis < TV_GRID_AXES; axis++)
            ck_assert_msg(problem->axis_is_used[axis] == (strchr(cases[i][1], 'x' + axis) != NULL),
                          "axis %d of %s", axis, cases[i][0]);
    }
}
END_TEST

static const char *type_of(const char *extent) {
    return *extent == '%' ? "?" : extent;
}

/* A view of %0 with two sizes and two strides. */
static const char *view(char name, const char *const *extents, bool is_accessed) {
    const char *type = tv_format(test_arena, "tensor_view<%sx%sxf32, strides=[%s,%s]>", type_of(extents[0]),
                                 type_of(extents[1]), type_of(extents[2]), type_of(extents[3]));
    TvText text = {.arena = test_arena};
    tv_appendf(&text, "%%view_%c = make_tensor_view %%0, shape = [%s, %s], strides = [%s, %s] : %s%s\n", name,
               extents[0], extents[1], extents[2], extents[3], strchr(type, '?') ? "tile<i32> -> " : "",
               type);
    if (is_accessed)
        tv_appendf(&text,
                   "%%part_%c = make_partition_view %%view_%c : partition_view<tile=(4x8), %s>\n"
                   "%%at_%c = constant <i32: 0> : tile<i32>\n"
                   "%%got_%c:2 = load_view_tko weak %%part_%c[%%at_%c, %%at_%c] : partition_view<tile=(4x8), "
                   "%s>, tile<i32> -> tile<4x8xf32>, token\n",
                   name, name, type, name, name, name, name, name, type);
    return tv_text_string(&text);
}

START_TEST(a_constant_fixes_an_unused_slot_of_the_arrays_own_view) {
    static const struct {
        const char *first[4], *second[4];
        int64_t fixed[4];
    } cases[] = {
        {{"%1", "64", "%3", "1"}, {0}, {-1, 64, -1, 1}},
        {{"%2", "64", "1", "%3"}, {0}, {-1, -1, -1, -1}},                   /* transposed */
        {{"%1", "%2", "%3", "1"}, {"8", "%2", "%3", "1"}, {-1, -1, -1, 1}}, /* a slice */
        {{"4", "4", "4", "1"}, {"4", "4", "1", "4"}, {4, 4, -1, -1}},
        {{"%1", "%2", "%3", "1"}, {"%1", "%2", "%3", "%4"}, {-1, -1, -1, -1}},
    };
    for (size_t i = 0; i < TV_COUNT_OF(cases); i++) {
        const char *body = tv_format(test_arena, "%s%s", view('a', cases[i].first, true),
                                     cases[i].second[0] ? view('b', cases[i].second, true) : "");
        const TvParam *x =
            tv_test_bind(tv_test_entry("k", "Fiiii", body), "params: [x: array(2)]")->params.items;
        for (int extent = 0; extent < 4; extent++) {
            const TvExtentFacts *facts = extent < 2 ? &x->shape[extent] : &x->stride[extent - 2];
            ck_assert_msg((facts->is_fixed ? facts->value : -1) == cases[i].fixed[extent],
                          "case %zu, extent %d", i, extent);
        }
    }
}
END_TEST

START_TEST(an_entry_name_leaves_slices_and_placeholders_alone) {
    const char *slice = view('a', (const char *[]){"4", "%2", "%3", "1"}, true);
    ck_assert(
        !tv_test_bind(tv_test_entry("k_Kt1_A2f32_2t1", "Fiiii", slice), "")->params.items->shape[0].is_fixed);
    const char *row = view('a', (const char *[]){"1", "%2", "8", "1"}, true);
    ck_assert(!tv_test_bind(tv_test_entry("k_Kt2_A2f32_1s1v8_2t1", "Fiiii", row), "")
                   ->params.items->stride[0]
                   .is_fixed);
}
END_TEST

START_TEST(constants_can_contradict_defaults_4_and_5) {
    static const struct {
        const char *extents[4];
        bool may_overlap, is_limited;
    } cases[] = {
        {{"%1", "%2", "%3", "1"}, false, true}, {{"%1", "%2", "64", "1"}, true, true},
        {{"%1", "%2", "%2", "1"}, false, true}, {{"%1", "%2", "1", "%1"}, false, true},
        {{"%1", "%2", "%1", "1"}, true, true},  {{"%1", "64", "64", "1"}, false, true},
        {{"%1", "64", "32", "1"}, true, true},  {{"%1", "%2", "1", "1"}, true, true},
        {{"%1", "1", "1", "1"}, false, true},   {{"%1", "8", "3", "2"}, true, true},
        {{"%1", "%2", "%3", "%3"}, true, true}, {{"%1", "8", "4294967296", "1"}, false, false},
        {{"8", "8", "8", "1"}, false, false},
    };
    for (size_t i = 0; i < TV_COUNT_OF(cases); i++) {
        const TvProblem *problem =
            tv_test_bind(tv_test_entry("k", "Fiii", view('a', cases[i].extents, true)), "");
        ck_assert_uint_eq(problem->view_arrays.count, 1);
        ck_assert_int_eq(problem->largest_tile, 32);
        ck_assert_msg(problem->view_arrays.items->may_overlap_self == cases[i].may_overlap, "case %zu", i);
        ck_assert_msg((problem->view_arrays.items->max_elements > 0) == cases[i].is_limited, "case %zu", i);
    }
    ck_assert(tv_test_bind(tv_test_entry("k_Kt1_A1f32_1t0", "Fii", ""), "")->params.items->may_overlap_self);
    ck_assert(tv_test_bind(tv_test_entry("k_Kt2_A2f32_1t32_2s64t1", "Fiiii", ""), "")
                  ->params.items->may_overlap_self);
    ck_assert(
        !tv_test_bind(tv_test_entry("k_Kt1_A2f32_3t1", "Fiiii", ""), "")->params.items->may_overlap_self);
}
END_TEST

START_TEST(only_accessed_views_of_parameters_are_arrays) {
    const char *plain[] = {"%1", "%2", "%3", "1"};
    const char *computed[] = {"%1", "%2", "%sum", "1"};
    const char *body =
        tv_format(test_arena, "%%sum = addi %%3, %%3 : tile<i32>\n%s%s%s%s", view('a', computed, true),
                  view('b', (const char *[]){"%2", "%1", "%3", "1"}, false), view('c', plain, true),
                  view('d', plain, true));
    const char *dump = tv_test_entry("k", "Fiii", body);
    const TvProblem *problem = tv_test_bind(dump, "self_overlap: [arg0]\nmax_elements: 2**40");
    const TvViewArray *array = problem->view_arrays.items;
    ck_assert_uint_eq(problem->view_arrays.count, 1);
    ck_assert(array->shape[0].param == 1 && array->stride[0].param == 3 && array->stride[1].is_constant);
    ck_assert(array->may_overlap_self && array->max_elements == INT64_C(1) << 40);
    ck_assert(tv_test_bind(dump, "")->view_arrays.items->may_overlap_self); /* %3 is more than its stride */
    TV_ASSERT_CONTAINS(
        tv_test_bind_error(tv_test_entry("k", "Fiii", view('c', plain, true)),
                           "launches: [{grid: [1], args: {arg0: {elements: 9}, arg1: 2, arg2: 3, arg3: 2}}]"),
        "the view of `arg0` overlaps itself");
    TV_ASSERT_CONTAINS(
        tv_test_bind_error(
            dump, "launches: [{grid: [1], args: {arg0: {elements: 9}, arg1: 2, arg2: 3, arg3: -1}}]"),
        "spans 4294967298");
}
END_TEST

TV_TEST_MAIN(only_live_uses_of_an_axis_count, a_constant_fixes_an_unused_slot_of_the_arrays_own_view,
             an_entry_name_leaves_slices_and_placeholders_alone, constants_can_contradict_defaults_4_and_5,
             only_accessed_views_of_parameters_are_arrays)
