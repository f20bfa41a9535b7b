/* Launches for contracts that record none. */
#include "encoder/witness/ordinary.h"
#include "runner/gpu/pick.h"
#include "tests/unit/binding.h"

/* Block b fills tile `slots[b]` of `out`, if that is positive. */
static const char *const SCATTER =
    "%x, %y, %z = get_tile_block_id : tile<i32>\n"
    "%at = offset %3, %x : tile<ptr<i32>>, tile<i32> -> tile<ptr<i32>>\n"
    "%slot, %t = load_ptr_tko weak %at : tile<ptr<i32>> -> tile<i32>, token\n"
    "%zero = constant <i32: 0> : tile<i32>\n"
    "%wanted = cmpi greater_than %slot, %zero, signed : tile<i32> -> tile<i1>\n"
    "%v = make_tensor_view %0, shape = [%1], strides = [%2] : tile<i32> -> tensor_view<?xf32, strides=[?]>\n"
    "%p = make_partition_view %v : partition_view<tile=(64), tensor_view<?xf32, strides=[?]>>\n"
    "%one = constant <f32: 1.0> : tile<64xf32>\n"
    "if %wanted {\n"
    "%s = store_view_tko weak %one, %p[%slot] : tile<64xf32>, "
    "partition_view<tile=(64), tensor_view<?xf32, strides=[?]>>, tile<i32> -> token\n"
    "}\n";

static const TvProblem *scatter(const char *requires) {
    return tv_test_bind(tv_test_entry("k", "FiiIiii", SCATTER),
                        tv_format(test_arena,
                                  "params: [out: array(1), slots: array(1), n: scalar]\ngrid: [n]\nrequires: "
                                  "['contiguous(slots)', %s]\n",
                                  requires));
}

static TvLaunch solved(const TvProblem *problem, int variant) {
    TvLaunch launch;
    TvError error;
    ck_assert(tv_solve_for_launch(test_arena, problem, variant, tv_make_runnable, &launch));
    ck_assert_msg(tv_launch_is_allowed(problem, &launch, false, &error), "%s", error.message);
    return launch;
}

START_TEST(the_solver_meets_divisors_and_equalities_that_defeat_the_search) {
    const TvProblem *problem =
        scatter("'out.shape[0] % 4099 == 77 * n + 5', 'n % 13 == 11', 'out.shape[0] // 4099 == n - 9'");
    ck_assert_uint_eq(tv_search_for_launches(test_arena, problem).count, 0);
    const TvLaunch launch = solved(problem, 0);
    ck_assert_int_eq(launch.grid[0] % 13, 11);
    ck_assert_int_eq(launch.arguments[0].shape[0], 4099 * (launch.grid[0] - 9) + 77 * launch.grid[0] + 5);
    ck_assert_int_ge(launch.arguments[1].shape[0], launch.grid[0]);
}

START_TEST(the_solver_fills_constrained_arrays) {
    const TvProblem *problem = scatter("'slots.shape[0] == n', 'distinct(slots)', "
                                       "'all(slots[i] % 7 == 3 for i in range(n))'");
    ck_assert_uint_eq(tv_search_for_launches(test_arena, problem).count, 0);
    const TvLaunch launch = solved(problem, 0);
    ck_assert_int_ge(launch.arguments[1].values.count, 2);
    TV_EACH (slot, launch.arguments[1].values)
        ck_assert_int_eq((slot->integer % 7 + 7) % 7, 3);
}

START_TEST(the_last_block_writes_a_ragged_tile_and_variants_grow) {
    for (int variant = 0; variant < TV_WANTED_LAUNCHES; variant++) {
        const TvLaunch launch = solved(scatter("'slots.shape[0] == n', 'distinct(slots)'"), variant);
        ck_assert_int_ge(launch.grid[0], 3 + 2 * variant);
        const int64_t start = 64 * launch.arguments[1].values.items[launch.grid[0] - 1].integer;
        const int64_t size = launch.arguments[0].shape[0];
        ck_assert_msg(0 < start && start < size && size < start + 64, "%ld of %ld", (long)start, (long)size);
    }
}

START_TEST(a_launch_that_writes_nothing_or_leaves_an_array_is_never_picked) {
    const char *const hopeless[] = {"'slots.shape[0] == n', 'zeroed(slots)'", "'slots.shape[0] < n'"};
    for (size_t i = 0; i < TV_COUNT_OF(hopeless); i++) {
        const TvProblem *problem = scatter(hopeless[i]);
        ck_assert_uint_eq(tv_search_for_launches(test_arena, problem).count, 0);
        ck_assert(!tv_solve_for_launch(test_arena, problem, 0, tv_make_runnable, &(TvLaunch){0}));
    }
}

TV_TEST_MAIN(the_solver_meets_divisors_and_equalities_that_defeat_the_search,
             the_solver_fills_constrained_arrays, the_last_block_writes_a_ragged_tile_and_variants_grow,
             a_launch_that_writes_nothing_or_leaves_an_array_is_never_picked)
