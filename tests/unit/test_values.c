/* Undefined lanes, unwritten outputs, wraps and damage, as a replay finds them. */
#include "tests/unit/running.h"

static TvReplayResult check_problem(const TvProblem *problem, unsigned checks) {
    return tv_replay(
        test_arena, problem,
        &(TvReplayRequest){.launch = problem->launches.items, .checks = checks, .record_steps = true});
}

static TvReplayResult check(const char *body, int blocks) {
    return check_problem(tv_test_kernel(body, blocks), TV_ALL_CHECKS);
}

#define I4 "tile<4xi32>"
#define F4 "tile<4xf32>"
#define P4 "tile<4xptr<i32>>"

/* The last of the four lanes of %v, and of the same bits %f, is undefined; %live masks it. */
#define RAGGED                                                                                               \
    SPREAD("data", "4")                                                                                      \
    SPREAD("other", "4")                                                                                     \
    "%three = constant <i32: 3> : " I4 "\n%zeros = constant <i32: 0> : " I4 "\n"                             \
    "%none = constant <f32: 0.0> : " F4 "\n"                                                                 \
    "%live = cmpi less_than %data_lane, %three, signed : " I4 " -> tile<4xi1>\n"                             \
    "%v, %l = load_ptr_tko weak %data_all, %live : " P4 ", tile<4xi1> -> " I4 ", token\n"                    \
    "%f = bitcast %v : " I4 " -> " F4 "\n"
#define STORE_ALL(value) "%s = store_ptr_tko weak %other_all, %" value " : " P4 ", " I4 " -> token\n"
#define STORE_LIVE(value)                                                                                    \
    "%s = store_ptr_tko weak %other_all, %" value ", %live : " P4 ", " I4 ", tile<4xi1> -> token\n"
#define STORE_FLOATS(value) "%bits = bitcast %" value " : " F4 " -> " I4 "\n" STORE_ALL("bits")
#define ADDING "(%a: tile<i32>, %e: tile<i32>) {\n%t = addi %a, %e : tile<i32>\nyield %t : tile<i32>\n}\n"
#define SUM(value) "%sum = reduce %" value " dim=0 identities=[0 : i32] : " I4 " -> tile<i32>\n" ADDING

static const char *undefined_text(const char *body) {
    return tv_test_sole_violation(check(body, 1), TV_UNDEFINED_VALUE)->text;
}

START_TEST(an_undefined_lane_is_reported_at_its_load) {
    const TvReplayResult result = check(RAGGED SUM("v") STORE("s", "weak", "other", "sum", ""), 1);
    const TvViolation *found = tv_test_sole_violation(result, TV_UNDEFINED_VALUE);
    ck_assert_str_eq(found->access.site.name, "load_ptr_tko");
    ck_assert_int_eq(found->access.lane.items[0], 3);
    ck_assert_int_eq(result.positions.items[0].items[0], 3);
    TV_ASSERT_CONTAINS(found->text, "stores to `other[0]`");
    TV_ASSERT_CONTAINS(found->explanation, "writes 0 if the undefined value is 0, and -1 if it is -1");
    tv_test_assert_safe(check_problem(tv_test_kernel(RAGGED STORE_ALL("v"), 1), TV_CHECK_BOUNDS));
}

START_TEST(the_lane_that_matters_is_the_one_named) {
    const char *body =
        RAGGED "%is_first = cmpi equal %data_lane, %zeros, signed : " I4 " -> tile<4xi1>\n"
               "%u, %k = load_ptr_tko weak %data_all, %is_first : " P4 ", tile<4xi1> -> " I4 ", token\n"
               "%third = extract %u[%c2] : " I4
               " -> tile<1xi32>\n%x = reshape %third : tile<1xi32> -> tile<i32>\n" STORE("s", "weak", "other",
                                                                                         "x", "");
    const TvViolation *found = tv_test_sole_violation(check(body, 1), TV_UNDEFINED_VALUE);
    ck_assert_int_eq(found->access.lane.items[0], 2);
    ck_assert_int_eq(found->access.offset, 2);
}

START_TEST(masks_and_selects_stop_it) {
    const char *harmless[] = {
        RAGGED STORE_LIVE("v"),
        RAGGED "%w = select %live, %v, %zeros : tile<4xi1>, " I4 "\n" STORE_ALL("w"),
        RAGGED "%w = andi %v, %zeros : " I4 "\n" STORE_ALL("w"),
        RAGGED "%w = subi %v, %v : " I4 "\n" STORE_ALL("w"),
        RAGGED "%w = scan %v dim=0 reverse=false identities=[0 : i32] : " I4 " -> " I4
               "\n" ADDING STORE_LIVE("w"),
    };
    for (size_t i = 0; i < TV_COUNT_OF(harmless); i++)
        tv_test_assert_safe(check(harmless[i], 1));
    TV_ASSERT_CONTAINS(undefined_text(RAGGED "%w = scan %v dim=0 reverse=true identities=[0 : i32] : " I4
                                             " -> " I4 "\n" ADDING STORE_LIVE("w")),
                       "`other[0]`");
}

START_TEST(zero_times_a_float_is_undefined_unless_that_is_finite) {
    TV_ASSERT_CONTAINS(undefined_text(RAGGED "%w = mulf %f, %none : " F4 "\n" STORE_FLOATS("w")),
                       "`other[3]`");
    tv_test_assert_safe(check(RAGGED "%g = itof %v signed : " I4 " -> " F4 "\n%p = mulf %g, %none : " F4 "\n"
                                     "%w = addf %p, %none : " F4 "\n" STORE_FLOATS("w"),
                              1));
}

START_TEST(a_product_spreads_it_along_a_row_or_a_column) {
#define M "tile<2x2xf32>"
#define PRODUCT(operands)                                                                                    \
    RAGGED "%m = reshape %f : " F4 " -> " M "\n%z = constant <f32: 0.0> : " M "\n"                           \
           "%p = mmaf " operands ", %z : " M ", " M ", " M "\n%w = reshape %p : " M " -> " F4                \
           "\n" STORE_FLOATS("w")
    TV_ASSERT_CONTAINS(undefined_text(PRODUCT("%m, %z")), "`other[2]`");
    TV_ASSERT_CONTAINS(undefined_text(PRODUCT("%z, %m")), "`other[1]`");
}

START_TEST(it_must_not_reach_an_address_or_a_branch) {
#define AT_V "%at = offset %other_same, %v : " P4 ", " I4 " -> " P4 "\n"
#define GATHER(comparison)                                                                                   \
    RAGGED AT_V "%fits = cmpi " comparison " %v, %three, unsigned : " I4 " -> tile<4xi1>\n"                  \
                "%g, %t = load_ptr_tko weak %at, %fits, %zeros : " P4 ", tile<4xi1>, " I4 " -> " I4          \
                ", token\n"
    TV_ASSERT_CONTAINS(
        undefined_text(RAGGED AT_V "%g, %t = load_ptr_tko weak %at : " P4 " -> " I4 ", token\n"),
        "the address of the access to `other`");
    tv_test_assert_safe(check(GATHER("less_than"), 1));
    TV_ASSERT_CONTAINS(undefined_text(GATHER("not_equal")), "the address");
    TV_ASSERT_CONTAINS(
        undefined_text(RAGGED SUM("v") "%on = cmpi equal %sum, %c2, signed : tile<i32> -> tile<i1>\n" WHEN(
            "on", STORE("s", "weak", "flag", "c1", ""))),
        "the branch");
}

START_TEST(an_alloca_starts_undefined_and_keeps_what_is_stored) {
#define LOCAL "%p = alloca num_elem = 1, alignment = 4 : tile<ptr<i32>>\n"
#define COPY_OUT(token) LOAD("x", "k", "weak", "p", token) STORE("out", "weak", "flag", "x", "")
    TV_ASSERT_CONTAINS(undefined_text(LOCAL COPY_OUT("")),
                       "reads `alloca[0]` before anything is written there");
    tv_test_assert_safe(check(LOCAL STORE("s", "weak", "p", "c1", "") COPY_OUT(AFTER("s")), 1));
    tv_test_assert_safe(check(RAGGED SUM("v") LOCAL STORE("s", "weak", "p", "sum", ""), 1));
    TV_ASSERT_CONTAINS(
        undefined_text(RAGGED SUM("v") LOCAL STORE("s", "weak", "p", "sum", "") COPY_OUT(AFTER("s"))),
        "loads from `data`");
}

static TvReplayResult check_output(const char *body, int blocks) {
    const TvProblem *problem = tv_test_kernel(body, blocks);
    problem->params.items[0].is_output = true;
    return check_problem(problem, TV_CHECK_VALUES);
}

START_TEST(an_output_must_be_filled_before_it_is_read) {
#define OWN OFFSET("p", "data", "b")
    tv_test_assert_safe(check_output(OWN STORE("s", "weak", "p", "b", ""), 64));
    const TvViolation *hole =
        tv_test_sole_violation(check_output(OWN STORE("s", "weak", "p", "b", ""), 62), TV_UNWRITTEN);
    ck_assert_int_eq(hole->access.element.items[0], 62);
    TV_ASSERT_CONTAINS(hole->explanation, "2 of its 64 elements");
    tv_test_sole_violation(
        check_output(OWN LOAD("v", "l", "weak", "p", "") STORE("s", "weak", "p", "v", AFTER("l")), 64),
        TV_UNDEFINED_VALUE);
    tv_test_sole_violation(check_output(OWN "%v, %l = atomic_rmw_tko relaxed device %p, add, %c1 : "
                                            "tile<ptr<i32>>, tile<i32> -> tile<i32>, token\n",
                                        64),
                           TV_UNDEFINED_VALUE);
}

START_TEST(a_zero_divisor_counts_where_it_reaches_an_address) {
#define QUOTIENT "%q = divi %c1, %b signed : tile<i32>\n"
    const TvProblem *problem =
        tv_test_kernel(QUOTIENT OFFSET("p", "data", "q") LOAD("v", "l", "weak", "p", ""), 2);
    TV_ASSERT_CONTAINS(
        tv_test_sole_violation(check_problem(problem, TV_CHECK_BOUNDS), TV_BROKEN_ASSUMPTION)->text,
        "block (0, 0, 0) divides by zero");
    tv_test_assert_safe(check(QUOTIENT "%r = select %is0, %c0, %q : tile<i1>, tile<i32>\n" OFFSET(
                                  "p", "data", "r") LOAD("v", "l", "weak", "p", ""),
                              2));
}

START_TEST(the_product_that_wrapped_is_named) {
    const char *body =
        "%n = constant <i32: 65536> : tile<i32>\n%m = constant <i32: 32768> : tile<i32>\n"
        "%row = muli %b, %m : tile<i32>\n%at = muli %row, %n : tile<i32>\n" OFFSET("p", "data", "at")
            LOAD("v", "l", "weak", "p", "");
    TV_ASSERT_CONTAINS(tv_test_sole_violation(check(body, 2), TV_OUT_OF_BOUNDS)->explanation,
                       "which feeds its address, wraps: 32768 * 65536 does not fit 32 signed bits");
}

START_TEST(a_race_says_what_comes_out_under_two_orders) {
    ck_assert_str_eq(check(STORE("s", "weak", "data", "b", ""), 2).races.items[0].damage,
                     "`data[0]` comes out as 1 if block (0, 0, 0) runs before block (1, 0, 0), and as 0 in "
                     "the other order");
    ck_assert_ptr_null(check(STORE("s", "weak", "data", "c1", ""), 2).races.items[0].damage);
    const char *counter = LOAD("v", "l", "weak", "data", "") "%w = addi %v, %c1 : tile<i32>\n" STORE(
        "s", "weak", "data", "w", AFTER("l"));
    const TvRaces races = check(counter, 2).races;
    ck_assert_uint_eq(races.count, 2);
    TV_EACH (race, races)
        TV_ASSERT_CONTAINS(
            race->damage,
            "as 2 if the blocks run one by one, and as 1 if block (0, 0, 0) stalls before its write");
}

TV_TEST_MAIN(the_lane_that_matters_is_the_one_named, an_undefined_lane_is_reported_at_its_load,
             masks_and_selects_stop_it, zero_times_a_float_is_undefined_unless_that_is_finite,
             a_product_spreads_it_along_a_row_or_a_column, it_must_not_reach_an_address_or_a_branch,
             an_alloca_starts_undefined_and_keeps_what_is_stored, an_output_must_be_filled_before_it_is_read,
             a_zero_divisor_counts_where_it_reaches_an_address, the_product_that_wrapped_is_named,
             a_race_says_what_comes_out_under_two_orders)
