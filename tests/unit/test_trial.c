/* What a trial compares and how closely, and its file. */
#include <math.h>

#include "model/real.h"
#include "runner/cpu/memory.h"
#include "runner/gpu/pick.h"
#include "runner/gpu/prepare.h"
#include "tests/unit/running.h"

static TvTrial trial_of(const TvProblem *problem) {
    TvTrial trial = tv_new_trial(problem, "sm_90");
    TvError error;
    ck_assert_msg(tv_add_trial_launch(test_arena, &trial, problem, problem->launches.items, "launch",
                                      &(TvPreparation){TV_RACES_NONE, .threads = 1}, &error),
                  "%s", error.message);
    return trial;
}

/* As if the GPU had done as expected, but for scaling one f32 of the first buffer. */
static TvTrialResult compare_with(const TvTrial *trial, int64_t element, double factor) {
    const TvTrialLaunch *launch = trial->launches.items;
    TV_LIST(uint8_t *) found = {0};
    TV_EACH (buffer, launch->buffers)
        TV_PUSH(test_arena, found, tv_duplicate(test_arena, buffer->expected, buffer->size, 1));
    ck_assert_ptr_nonnull(found.items);
    const double value = factor * tv_decode_real(TV_F32, tv_get_bits(found.items[0], 32 * element, 32));
    tv_put_bits(found.items[0], 32 * element, 32, tv_encode_real(TV_F32, value, TV_ROUND_NEAREST_EVEN));
    TvTrialResult result = {0};
    tv_compare_launch(test_arena, launch, found.items, &result);
    return result;
}

/* out = f(x), where the load has four lanes and x three elements. */
static const TvProblem *mapping(const char *padding, const char *operation, const char *values,
                                const char *more) {
    const char *in =
        tv_format(test_arena, "partition_view<tile=(4), %stensor_view<3xf32, strides=[1]>>", padding);
    const char *out = "partition_view<tile=(4), tensor_view<4xf32, strides=[1]>>";
    const char *dump = tv_format(
        test_arena,
        "entry @k(%%out: tile<ptr<f32>>, %%in: tile<ptr<f32>>) {\n%%z = constant <i32: 0> : tile<i32>\n"
        "%%a = make_tensor_view %%in, shape = [3], strides = [1] : tensor_view<3xf32, strides=[1]>\n%%p = "
        "make_partition_view %%a : %s\n"
        "%%b = make_tensor_view %%out, shape = [4], strides = [1] : tensor_view<4xf32, strides=[1]>\n%%q = "
        "make_partition_view %%b : %s\n"
        "%%x, %%l = load_view_tko weak %%p[%%z] : %s, tile<i32> -> tile<4xf32>, token\n%%y = %s : "
        "tile<4xf32>\n"
        "%%s = store_view_tko weak %%y, %%q[%%z] : tile<4xf32>, %s, tile<i32> -> token\nreturn\n}\n",
        in, out, in, operation, out);
    return tv_test_bind(
        dump,
        tv_format(
            test_arena,
            "%slaunches: [{grid: [1, 1, 1], args: {arg0: {elements: 4}, arg1: {elements: 3, values: [%s]}}}]",
            more, values));
}

#define ZERO_PADDING "padding_value = zero, "

START_TEST(copies_are_exact_and_computed_floats_close) {
    TvTrial trial = trial_of(mapping(ZERO_PADDING, "negf %x", "1, 2, 3", ""));
    ck_assert_int_eq(compare_with(&trial, 0, 1 + 0x1p-23).outcome, TV_TRIAL_DIFFERS);
    trial = trial_of(mapping(ZERO_PADDING, "exp %x", "1, 2, 3", ""));
    ck_assert_int_eq(compare_with(&trial, 2, 1 + 1e-6).outcome, TV_TRIAL_MATCHES);
    TV_ASSERT_CONTAINS(compare_with(&trial, 2, 1 + 1e-4).reason, "arg0[2] is 20.087");
    ck_assert_int_eq(compare_with(&trial, 2, NAN).outcome, TV_TRIAL_DIFFERS);
    trial = trial_of(mapping(ZERO_PADDING, "exp %x", "1, 2, 3", "tolerance: {relative: 0.01}\n"));
    ck_assert_int_eq(compare_with(&trial, 2, 1.005).outcome, TV_TRIAL_MATCHES);
}

START_TEST(a_masking_constant_excuses_no_other_element) {
    const TvTrial trial = trial_of(mapping(ZERO_PADDING, "addf %x, %x", "-1.0e+30, 2, 3", ""));
    ck_assert_int_eq(compare_with(&trial, 1, 1.001).outcome, TV_TRIAL_DIFFERS);
    ck_assert_int_eq(compare_with(&trial, 0, 1 + 1e-6).outcome, TV_TRIAL_MATCHES);
}

START_TEST(only_undefined_elements_are_skipped) {
    const TvTrial trial = trial_of(mapping("", "subf %x, %x", "1, 2, 3", ""));
    const TvTrialResult result = compare_with(&trial, 3, NAN);
    ck_assert_int_eq(result.outcome, TV_TRIAL_MATCHES);
    ck_assert_uint_eq(result.elements[TV_CHECK_UNDEFINED], 1);
    ck_assert_uint_eq(result.elements[TV_CHECK_CLOSE], 3);
}

START_TEST(a_count_is_compared_but_not_who_drew_which_ticket) {
    const TvTrial trial =
        trial_of(tv_test_kernel(UPDATE("ticket", "u", "relaxed device", "flag", "add", "c1", "")
                                    OFFSET("p", "data", "ticket") STORE("s", "weak", "p", "b", ""),
                                5));
    const TvTrialResult result = compare_with(&trial, 0, 1);
    ck_assert_uint_eq(result.elements[TV_CHECK_SCHEDULED], 5);
    ck_assert_uint_eq(result.elements[TV_CHECK_EXACT], 1);
    ck_assert(!trial.launches.items[0].is_repeatable);
}

/* Blocks that run whole, in any order, always find the lock free and the prefix ready. */
START_TEST(a_result_that_only_an_interleaving_changes_is_not_compared) {
    const char *const kernels[] = {"locks/lock_attempt", "flags/look_back_drawn"};
    for (size_t i = 0; i < TV_COUNT_OF(kernels); i++) {
        const TvTrial trial =
            trial_of(tv_test_load(tv_format(test_arena, "tests/corpus/protocols/%s", kernels[i])));
        ck_assert_uint_gt(compare_with(&trial, 0, 1).elements[TV_CHECK_SCHEDULED], 0);
    }
}

/* A barrier among 27 blocks, whose polls are counted or not. */
START_TEST(interleaved_blocks_may_wait_for_later_ones) {
    for (int step = 0; step <= 1; step++) {
        const char *body = tv_format(test_arena,
                                     "%%all = constant <i32: 27> : tile<i32>\n%s"
                                     "%%polls = loop iter_values(%%n = %%c0) : tile<i32> -> tile<i32> {\n%s"
                                     "%%full = cmpi equal %%seen, %%all, signed : tile<i32> -> tile<i1>\n"
                                     "if %%full {\nbreak %%n : tile<i32>\n}\n"
                                     "%%more = addi %%n, %%c%d : tile<i32>\ncontinue %%more : tile<i32>\n}\n",
                                     UPDATE("old", "u", "relaxed device", "flag", "add", "c1", ""),
                                     LOAD("seen", "l", "relaxed device", "flag", AFTER("u")), step);
        const TvTrial trial = trial_of(tv_test_kernel(body, 27));
        ck_assert_uint_eq(compare_with(&trial, 0, 1).elements[TV_CHECK_EXACT], 1);
    }
}

static uint64_t scheduled_elements(const char *body) {
    const TvTrial trial = trial_of(tv_test_kernel(body, 1));
    return compare_with(&trial, 0, 1).elements[TV_CHECK_SCHEDULED];
}

START_TEST(one_blocks_atomics_have_no_order_but_by_tokens) {
#define READ_BACK(token)                                                                                     \
    STORE("s", "relaxed tl_blk", "flag", "c1", "")                                                           \
    LOAD("v", "l", "relaxed tl_blk", "flag", token) STORE("t", "weak", "data", "v", "")
    ck_assert_uint_eq(scheduled_elements(READ_BACK("")), 2);
    ck_assert_uint_eq(scheduled_elements(READ_BACK(AFTER("s"))), 0);
    ck_assert_uint_eq(scheduled_elements(UPDATE("x", "u", "relaxed device", "flag", "add", "c1", "")
                                             UPDATE("y", "w", "relaxed device", "flag", "add", "c2", "")),
                      0);
    ck_assert_uint_eq(
        scheduled_elements(SPREAD("flag", "4") "%s = store_ptr_tko relaxed device %flag_same, %flag_lane : "
                                               "tile<4xptr<i32>>, tile<4xi32> -> token\n"),
        1);
}

START_TEST(a_loop_with_an_undefined_bound_is_not_launched) {
    const TvProblem *problem = tv_test_kernel(
        "%n = divi %c1, %c0 signed : tile<i32>\nfor %i in (%c0 to %n, step %c1) : tile<i32> {\ncontinue\n}\n",
        1);
    TvTrial trial = tv_new_trial(problem, "sm_90");
    TvError error;
    ck_assert(!tv_add_trial_launch(test_arena, &trial, problem, problem->launches.items, "launch",
                                   &(TvPreparation){TV_RACES_NONE, .threads = 1}, &error));
    TV_ASSERT_CONTAINS(error.message, "undefined");
}

START_TEST(a_trial_survives_its_file_which_leaves_seeded_inputs_out) {
    TvTrial trial = trial_of(tv_test_load("tests/corpus/rust/gemm"));
    trial.cubin = (const uint8_t *)"code";
    trial.cubin_size = 4;
    size_t size = 0;
    const uint8_t *bytes = tv_encode_trial(test_arena, &trial, &size);
    TvError error;
    const TvTrial *read = tv_decode_trial(test_arena, "t", bytes, size, &error);
    ck_assert_ptr_nonnull(read);
    ck_assert_mem_eq(read->cubin, "code", 4);
    const TvTrialLaunch *launch = trial.launches.items;
    for (size_t i = 0; i < launch->buffers.count; i++) {
        const TvTrialBuffer *old = &launch->buffers.items[i];
        const TvTrialBuffer *new = &read->launches.items[0].buffers.items[i];
        ck_assert(!memcmp(old->initial, new->initial, old->size) &&
                  !memcmp(old->expected, new->expected, old->size) &&
                  !memcmp(old->marks, new->marks, old->size) && old->absolute == new->absolute);
    }
    ck_assert_uint_lt(size, launch->buffers.items[0].size + 1000);
    uint8_t *damaged = tv_duplicate(test_arena, bytes, size, 1);
    damaged[size / 2] ^= 1;
    ck_assert_ptr_null(tv_decode_trial(test_arena, "t", damaged, size, &error));
    TV_ASSERT_CONTAINS(error.message, "damaged");
}

/* A bundle that was written by an earlier release gets its inputs from these. */
START_TEST(seeded_values_never_change) {
    ck_assert_double_eq(tv_seeded_value(1, 0, 0, TV_F32).real, 0.7890625);
    ck_assert_double_eq(tv_seeded_value(7, 2, 4096, TV_F16).real, -0.53125);
}

START_TEST(picked_launches_meet_the_contract) {
    const char *contract =
        "params: [a: array(1), slots: array(1), n: scalar]\ngrid: ['cdiv(a.shape[0], 4)']\n"
        "requires: ['n == 3 * a.shape[0]', 'slots.shape[0] == n', 'distinct(slots)']\n";
    const TvProblem *problem = tv_test_bind(tv_test_entry("k", "FiiIiii", ""), contract);
    const TvLaunchList launches = tv_search_for_launches(test_arena, problem);
    ck_assert_uint_eq(launches.count, 2);
    TV_EACH (launch, launches) {
        TvError error;
        ck_assert_msg(tv_launch_is_allowed(problem, launch, false, &error), "%s", error.message);
        ck_assert_int_gt(launch->grid[0], 1);
    }
}

TV_TEST_MAIN(copies_are_exact_and_computed_floats_close, a_masking_constant_excuses_no_other_element,
             only_undefined_elements_are_skipped, a_count_is_compared_but_not_who_drew_which_ticket,
             a_trial_survives_its_file_which_leaves_seeded_inputs_out,
             one_blocks_atomics_have_no_order_but_by_tokens, a_loop_with_an_undefined_bound_is_not_launched,
             a_result_that_only_an_interleaving_changes_is_not_compared,
             interleaved_blocks_may_wait_for_later_ones, seeded_values_never_change,
             picked_launches_meet_the_contract)
