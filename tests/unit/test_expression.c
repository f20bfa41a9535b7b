#include "base/text.h"
#include "model/evaluate.h"
#include "tests/unit/binding.h"

static const TvProblem *example(void) {
    return tv_test_bind(
        tv_test_entry("k", "iifIiiIiiiiLiIFii", ""),
        "params: [n, m, alpha, v: array(1), t: array(2), l: list(1), p: pointer, x: array(1)]\n"
        "constants: {TILE: 64}\n"
        "launches:\n"
        "- grid: [3, 2]\n"
        "  args: {n: -7, m: 2, v: {values: [5, -1, 2, 2]}, p: {values: [0, 0]}, x: {shape: [9]},\n"
        "         t: {shape: [2, 3], stride: [1, 2], values: [[1, 2, 3], [4, 5, 6]]},\n"
        "         l: [{values: [1, 2]}, {shape: [3], values: [7, 8, 9]}]}\n");
}

static TvEvaluation evaluate_at(const TvProblem *problem, const TvLaunch *launch, const char *text,
                                bool recorded) {
    TvSyntaxError syntax;
    TvError error;
    const TvExpr *expr = tv_parse_expression(test_arena, problem, text, &syntax);
    ck_assert_msg(expr, "%s: %s", text, syntax.message);
    const TvStorage *storage = tv_lay_out(test_arena, problem, launch, &error);
    ck_assert_msg(storage, "%s", error.message);
    return tv_evaluate(test_arena, storage, expr, recorded);
}

static void assert_value(const TvProblem *problem, const TvLaunch *launch, const char *text, int64_t value) {
    TvEvaluation result = evaluate_at(problem, launch, text, false);
    ck_assert_msg(result.status == TV_EVALUATED, "%s: %s", text, result.note);
    ck_assert_msg(result.value == value, "%s is %lld", text, (long long)result.value);
}

START_TEST(values_are_pythons) {
    static const struct {
        const char *text;
        int64_t value;
    } cases[] = {
        {"n // m", -4},
        {"n % m", 1},
        {"7 % -m", -1},
        {"cdiv(n, m)", -3},
        {"cdiv(-n, -m)", -3},
        {"-m ** 2", -4},
        {"m ** 3 ** m", 512},
        {"n - m - 1", -10},
        {"1 + m << 2", 12},
        {"n >> 1", -4},
        {"0x10 + 1_000 + 0b11", 1019},
        {"n < m <= 2 != 3", 1},
        {"3 > m > 2", 0},
        {"(3 > m) < 2", 1},
        {"not n == m", 1},
        {"n or 1", -7},
        {"n and m", 2},
        {"m - 2 or 0 or 5", 5},
        {"1 if n > 0 else 2 if m else 3", 2},
        {"m == 2 or 1 // 0", 1},
        {"min(n, m, -9) + max(n, m) + abs(n)", 0},
        {"TILE * grid[0] + grid[-1]", 193},
        {"m * 2**100 // 2**99", 4},
        {"(n + 6) ** (2**100 + 1)", -1},
        {"t[1, 0] * 10 + t[0, -1]", 43},
        {"v[n + 3]", 5},
        {"t.shape[-1] * t.stride[1] + len(v)", 10},
        {"len(l) + l[1].shape[0] + l[-1][2]", 14},
        {"sum(i * j for i in range(4) if i != 1 for j in range(i))", 11},
        {"sum(i for i in range(5, 0, -2))", 9},
        {"sum(sum(i for i in range(i)) for i in range(4))", 4},
        {"sum(m for m in range(m + 1)) + m", 5},
        {"max(v[i] for i in range(1, 4))", 2},
        {"min([v[i] for i in range(4)])", -1},
        {"all(0 for i in range(n))", 1},
        {"any(v[i] < 0 for i in range(4))", 1},
        {"distinct(v)", 0},
        {"distinct(t)", 1},
        {"ascending(v)", 0},
        {"ascending(l)", 1},
        {"contiguous(t)", 0},
        {"contiguous(v) and zeroed(p) and disjoint(l)", 1},
        {"zeroed(l[0])", 0},
    };
    const TvProblem *problem = example();
    for (size_t i = 0; i < TV_COUNT_OF(cases); i++)
        assert_value(problem, problem->launches.items, cases[i].text, cases[i].value);
}
END_TEST

START_TEST(some_expressions_have_no_value) {
    static const struct {
        const char *text;
        TvEvaluationStatus status;
    } cases[] = {
        {"n // (m - 2)", TV_UNDEFINED},
        {"m ** n", TV_UNDEFINED},
        {"v[4]", TV_UNDEFINED},
        {"v[-5]", TV_UNDEFINED},
        {"l[m].shape[0]", TV_UNDEFINED},
        {"p[n]", TV_UNDEFINED},
        {"max(i for i in range(n))", TV_UNDEFINED},
        {"m ** 126", TV_UNDETERMINED},
        {"m * 2**100 * 2**100", TV_UNDETERMINED},
        {"all(i >= 0 for i in range(2**60))", TV_UNDETERMINED},
    };
    const TvProblem *problem = example();
    for (size_t i = 0; i < TV_COUNT_OF(cases); i++)
        ck_assert_msg(evaluate_at(problem, problem->launches.items, cases[i].text, false).status ==
                          cases[i].status,
                      "%s", cases[i].text);
}
END_TEST

START_TEST(a_recorded_launch_has_only_the_contents_that_it_gives) {
    const TvProblem *problem = example();
    TvLaunch *launch = problem->launches.items;
    launch->arguments[3].values.count = 0;
    ck_assert_int_eq(evaluate_at(problem, launch, "v[0] >= 0", true).status, TV_NOT_GIVEN);
    ck_assert_int_eq(evaluate_at(problem, launch, "zeroed(x)", true).status, TV_NOT_GIVEN);
    TvEvaluation partly =
        evaluate_at(problem, launch, "all(v[i] > 0 and t[0, i] < 3 for i in range(3))", true);
    ck_assert(partly.status == TV_EVALUATED && partly.value == 0);
    ck_assert_str_eq(partly.note, "it fails for i = 2");
    assert_value(problem, launch, "v[0] >= 0 and not zeroed(x)", 1);
}
END_TEST

static const struct {
    const char *term, *generators;
} pair_forms[] = {
    {"v[i] != v[j]", "for i in range(len(v)) for j in range(i)"},
    {"v[i] != v[j] or v[i] == v[j] == -1", "for i in range(len(v)) for j in range(i)"},
    {"v[i] != v[j]", "for i in range(len(v)) for j in range(len(v)) if i != j and min(v[i], v[j]) >= 0"},
    {"v[i] != v[j]", "for i in range(len(v)) for j in range(i) if v[i] >= 0 or v[j] >= 0"},
    {"v[i] != v[j]", "for i in range(len(v)) for j in range(i + 1, len(v)) if v[i] >= 0"},
    {"v[i] != v[j]", "for i in range(len(v)) if v[i] for j in range(len(v)) if i != j"},
    {"i == j or v[j] < 0 or not v[j] == v[i]", "for i in range(len(v)) for j in range(len(v))"},
    {"v[i] != v[j] if v[j] > 0 else True", "for i in range(len(v)) for j in range(i)"},
    {"v[i] // 4 != v[j] // 4 or v[i] % 4 != v[j] % 4", "for i in range(len(v)) for j in range(i)"},
    {"all(v[i] != v[j] for j in range(i))", "for i in range(len(v))"},
    {"not any(v[i] == v[j] for j in range(i))", "for i in range(len(v)) if sum(v[i] > k for k in range(2))"},
    {"v[2 * i + r] != v[2 * j + r]", "for r in range(2) for i in range(len(v) // 2) for j in range(i)"},
    {"v[2 * s + i] != v[2 * u + j]",
     "for s in range(len(v) // 2) for u in range(len(v) // 2) for i in range(2) "
     "for j in range(2) if s != u or i != j"},
    {"v[2 * s + i] != v[2 * u + j]",
     "for s in range(len(v) // 2) for i in range(2) for u in range(s) for j in range(2)"},
    {"v[i] // 2 != v[j] // 2 or v[i] < v[j]", "for i in range(len(v)) for j in range(i)"},
    /* These can raise an exception. */
    {"v[v[i]] != v[v[j]]", "for i in range(len(v)) for j in range(i) if v[i] < len(v)"},
    {"v[i] != v[j]", "for i in range(len(v)) if 4 // (v[i] - 3) for j in range(i)"},
    {"v[i] != v[j]", "for i in range(len(v)) for j in range(i) if 9 // (v[i] - v[j] + 5)"},
};

enum { PADDED_PAIR_FORMS = 4, LARGE_PAIR_FORMS = 14 };

static const char *pair_form(size_t form, bool hides_keys) {
    return tv_format(test_arena, "all((%s)%s %s)", pair_forms[form].term, hides_keys ? " * 1" : "",
                     pair_forms[form].generators);
}

START_TEST(sorting_pairs_agrees_with_trying_each) {
    const TvProblem *problem = example();
    TvLaunch *launch = problem->launches.items;
    TvArgument *v = &launch->arguments[3];
    uint64_t noise = 1;
    for (size_t form = 0; form < TV_COUNT_OF(pair_forms); form++) {
        int held = 0, rounds = 200;
        for (int round = 0; round < rounds; round++) {
            *v = (TvArgument){.given = true, .rank = 1, .shape = {round % 7}, .stride = {1}};
            for (int64_t i = 0; i < v->shape[0]; i++) {
                noise = noise * UINT64_C(6364136223846793005) + 1;
                TV_PUSH(test_arena, v->values, (TvNumber){.integer = (int64_t)(noise >> 61) - 2});
            }
            TvEvaluation sorted = evaluate_at(problem, launch, pair_form(form, false), true);
            TvEvaluation tried = evaluate_at(problem, launch, pair_form(form, true), true);
            ck_assert_msg(sorted.status == tried.status && sorted.value == tried.value, "%s, round %d",
                          pair_form(form, false), round);
            held += sorted.value != 0;
        }
        ck_assert(held > 0 && held < rounds);
    }
}
END_TEST

START_TEST(pairs_of_a_long_array_are_all_checked) {
    enum { COUNT = 20000 };
    const TvProblem *problem = example();
    TvLaunch *launch = problem->launches.items;
    TvArgument *v = &launch->arguments[3];
    *v = (TvArgument){.given = true, .rank = 1, .shape = {COUNT}, .stride = {1}};
    for (int64_t i = 0; i < COUNT; i++)
        TV_PUSH(test_arena, v->values, (TvNumber){.integer = i});
    for (int repeats = 0; repeats < 2; repeats++) {
        v->values.items[COUNT - 1].integer = repeats ? COUNT - 3 : COUNT - 1;
        for (size_t form = 0; form < LARGE_PAIR_FORMS; form++)
            assert_value(problem, launch, pair_form(form, false), !repeats);
    }
    for (int64_t i = 0; i < COUNT; i += 2)
        v->values.items[i].integer = -1;
    v->values.items[COUNT - 1].integer = -1;
    for (size_t form = 1; form <= PADDED_PAIR_FORMS; form++)
        assert_value(problem, launch, pair_form(form, false), 1);
    ck_assert_int_eq(evaluate_at(problem, launch, pair_form(1, true), false).status, TV_UNDETERMINED);
}
END_TEST

/* Every array of up to six elements from -1 to 2, against the definitions written out. */
START_TEST(shorthands_agree_on_cells) {
    const TvProblem *problem = example();
    TvLaunch launch = problem->launches.items[0];
    TvArgument *v = &launch.arguments[3];
    launch.seed = 0;
    for (unsigned code = 1; code < 1U << 13; code += 1 + code / 512) {
        *v = (TvArgument){.given = true, .rank = 1, .stride = {3}};
        for (unsigned rest = code; rest > 3; rest /= 4, v->shape[0]++)
            if (rest % 4 != 1)
                TV_PUSH(test_arena, v->cells, (TvCell){v->shape[0], {(int64_t)(rest % 4) - 1}});
        assert_value(problem, &launch,
                     "distinct(v) == all(v[i] != v[j] for i in range(len(v)) for j in range(i)) and "
                     "ascending(v) == all(v[i - 1] <= v[i] for i in range(1, len(v))) and "
                     "zeroed(v) == all(v[i] == 0 for i in range(len(v)))",
                     1);
    }
    *v = (TvArgument){.given = true, .rank = 1, .shape = {INT64_C(1) << 40}, .stride = {1}};
    TV_PUSH(test_arena, v->cells, (TvCell){v->shape[0] - 1, {4}});
    assert_value(problem, &launch, "ascending(v) and not distinct(v) and not zeroed(v)", 1);
}
END_TEST

START_TEST(constants_are_folded) {
    TvSyntaxError error;
    const TvExpr *expr = tv_parse_expression(test_arena, example(), "2**31 - cdiv(TILE, 5) > n", &error);
    ck_assert_int_eq(expr->kind, TV_EXPR_LESS);
    ck_assert_int_eq(expr->operands.items[0]->kind, TV_EXPR_SCALAR);
    ck_assert(expr->operands.items[1]->kind == TV_EXPR_NUMBER &&
              expr->operands.items[1]->number == 2147483635);
}
END_TEST

START_TEST(mistakes_are_placed_and_explained) {
    static const struct {
        const char *text;
        size_t offset;
        const char *message;
    } cases[] = {
        {"n / 2", 2, "`//`"},
        {"n = 2", 2, "`==`"},
        {"n > 1.5", 4, "integers only"},
        {"n > 010", 4, "start with 0"},
        {"n +", 3, "a value at the end"},
        {"(n", 2, "`)`"},
        {"n m", 2, "an operator"},
        {"", 0, "a value"},
        {"TILES", 0, "did you mean `TILE`"},
        {"cdvi(n, 2)", 0, "did you mean `cdiv`"},
        {"cdiv(n)", 6, "`,`"},
        {"t.strides[0]", 2, "did you mean `stride`"},
        {"t.tile[0]", 2, "has no `tile`"},
        {"t.shape[2]", 8, "2 axes"},
        {"t.shape[n]", 8, "constant"},
        {"t[0]", 0, "2 indices"},
        {"x[0]", 0, "f32"},
        {"alpha > 0", 0, "f32"},
        {"v > 0", 0, "not a number"},
        {"l.shape[0]", 0, "is a list"},
        {"p.shape[0]", 2, "pointer"},
        {"grid[3]", 5, "3 axes"},
        {"ascending(t)", 10, "one axis"},
        {"disjoint(v)", 9, "table"},
        {"all(n)", 4, "for i in range"},
        {"all(i for i in v)", 15, "`range`"},
        {"all(i for i in range(i))", 21, "`i`"},
        {"2**200", 3, "2**126"},
    };
    const TvProblem *problem = example();
    for (size_t i = 0; i < TV_COUNT_OF(cases); i++) {
        TvSyntaxError error;
        ck_assert_msg(!tv_parse_expression(test_arena, problem, cases[i].text, &error), "%s", cases[i].text);
        TV_ASSERT_CONTAINS(error.message, cases[i].message);
        ck_assert_msg(error.offset == cases[i].offset, "%s: %zu", cases[i].text, error.offset);
    }
}
END_TEST

START_TEST(size_is_limited) {
    static const char *const forms[][2] = {{"(", ")"}, {"-", ""}, {"", "+n"}, {"not ", ""}};
    const TvProblem *problem = example();
    TvSyntaxError error;
    for (size_t form = 0; form < TV_COUNT_OF(forms); form++) {
        TvText text = {.arena = test_arena};
        for (int i = -5000; i <= 5000; i++)
            tv_append(&text, i == 0 ? "n" : forms[form][i > 0]);
        ck_assert_ptr_null(tv_parse_expression(test_arena, problem, tv_text_string(&text), &error));
    }
    const char *doubling = "n";
    for (int i = 0; i < 40; i++)
        doubling = tv_format(test_arena, "(0 < %s < 2)", doubling);
    ck_assert_ptr_null(tv_parse_expression(test_arena, problem, doubling, &error));
    TV_ASSERT_CONTAINS(error.message, "parts");
}
END_TEST

TV_TEST_MAIN(sorting_pairs_agrees_with_trying_each, pairs_of_a_long_array_are_all_checked, values_are_pythons,
             some_expressions_have_no_value, a_recorded_launch_has_only_the_contents_that_it_gives,
             shorthands_agree_on_cells, constants_are_folded, mistakes_are_placed_and_explained,
             size_is_limited)
