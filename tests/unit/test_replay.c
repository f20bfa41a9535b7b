/* The interpreter's conflicts, tokens, memory and budgets, in one schedule. */
#include "tests/unit/running.h"

static TvReplayResult replay(const char *body, int blocks) {
    return tv_test_replay(tv_test_kernel(body, blocks), 1);
}

static const TvRace *sole_race(TvReplayResult result, TvRaceKind kind) {
    ck_assert_uint_eq(result.races.count, 1);
    ck_assert_int_eq(result.races.items[0].kind, kind);
    return &result.races.items[0];
}

static void assert_clean(TvReplayResult result) {
    ck_assert_msg(result.finished, "%s", result.stopped);
    ck_assert_msg(result.races.count == 0, "%s", result.races.count ? result.races.items[0].explanation : "");
}

START_TEST(a_race_names_its_element_blocks_and_values) {
    const TvRace *race =
        sole_race(replay(OFFSET("p", "data", "c3") STORE("s", "weak", "p", "b", ""), 2), TV_BETWEEN_BLOCKS);
    ck_assert_str_eq(race->first.array, "data");
    ck_assert_int_eq(race->second.offset, 3);
    ck_assert_int_eq(race->second.element.items[0], 3);
    ck_assert_int_eq(race->second.block.id[0], 1);
    ck_assert_str_eq(race->first.value, "0");
    ck_assert_str_eq(race->second.value, "1");
    TV_ASSERT_CONTAINS(race->explanation, "nothing synchronises");
    assert_clean(replay(OFFSET("p", "data", "b") STORE("s", "weak", "p", "b", ""), 8));
}

START_TEST(only_tokens_order_a_block) {
#define STORE_THEN_LOAD(how, token) STORE("s", how, "data", "c1", "") LOAD("v", "l", how, "data", token)
    TV_ASSERT_CONTAINS(sole_race(replay(STORE_THEN_LOAD("weak", ""), 1), TV_WITHIN_BLOCK)->explanation,
                       "takes no token");
    assert_clean(replay(STORE_THEN_LOAD("weak", AFTER("s")), 1));
    assert_clean(replay(STORE_THEN_LOAD("relaxed tl_blk", ""), 1));
    assert_clean(replay(STORE("s", "weak", "data", "c1", "") LOAD("w", "relay", "weak", "other", AFTER("s"))
                            LOAD("v", "l", "weak", "data", AFTER("relay")),
                        1));
}

START_TEST(data_dependence_goes_lane_by_lane) {
#define ROW "tile<4xi32>"
#define LOAD_ROW                                                                                             \
    SPREAD("data", "4") "%v, %l = load_ptr_tko weak %data_all : tile<4xptr<i32>> -> " ROW ", token\n"
#define STORE_ROW(value)                                                                                     \
    "%s = store_ptr_tko weak %data_all, %" value " : tile<4xptr<i32>>, " ROW " -> token\n"
    ck_assert(
        sole_race(replay(LOAD_ROW "%w = addi %v, %data_lane : " ROW "\n" STORE_ROW("w"), 1), TV_WITHIN_BLOCK)
            ->data_dependent);
    ck_assert(!sole_race(replay(LOAD_ROW STORE_ROW("data_lane"), 1), TV_WITHIN_BLOCK)->data_dependent);
    const char *transposed = LOAD_ROW "%m = reshape %v : " ROW " -> tile<2x2xi32>\n"
                                      "%t = permute %m [1, 0] : tile<2x2xi32> -> tile<2x2xi32>\n"
                                      "%w = reshape %t : tile<2x2xi32> -> " ROW "\n" STORE_ROW("w");
    ck_assert(!sole_race(replay(transposed, 1), TV_WITHIN_BLOCK)->data_dependent);
    const char *shifted = LOAD_ROW OFFSET("next", "data", "c1")
        SPREAD("next", "4") "%s = store_ptr_tko weak %next_all, %v : tile<4xptr<i32>>, " ROW " -> token\n";
    ck_assert(!sole_race(replay(shifted, 1), TV_WITHIN_BLOCK)->data_dependent);
}

START_TEST(two_lanes_of_a_store_race_only_if_it_is_weak) {
#define SAME_CELL(how)                                                                                       \
    SPREAD("data", "4")                                                                                      \
    "%s = store_ptr_tko " how " %data_same, %data_lane : tile<4xptr<i32>>, " ROW " -> token\n"
    const TvRace *race = sole_race(replay(SAME_CELL("weak"), 1), TV_WITHIN_OP);
    ck_assert_int_eq(race->first.lane.items[0], 0);
    ck_assert_int_eq(race->second.lane.items[0], 1);
    assert_clean(replay(SAME_CELL("relaxed device"), 2));
}

START_TEST(atomics_need_one_width_and_a_common_scope) {
#define BYTE_STORE(at)                                                                                       \
    "%bytes = ptr_to_ptr %data : tile<ptr<i32>> -> tile<ptr<i8>>\n%n = constant <i32: " at "> : tile<i32>\n" \
    "%p = offset %bytes, %n : tile<ptr<i8>>, tile<i32> -> tile<ptr<i8>>\n%x = constant <i8: 1> : tile<i8>\n" \
    "%t = store_ptr_tko relaxed device %p, %x : tile<ptr<i8>>, tile<i8> -> token\n"
#define WORD_STORE(how) STORE("s", how, "data", "c1", "")
    TV_ASSERT_CONTAINS(
        sole_race(replay(WORD_STORE("relaxed device") BYTE_STORE("3"), 1), TV_WITHIN_BLOCK)->explanation,
        "32 and 8 bits");
    assert_clean(replay(WORD_STORE("relaxed device") BYTE_STORE("4"), 2));
    TV_ASSERT_CONTAINS(sole_race(replay(WORD_STORE("relaxed tl_blk"), 2), TV_BETWEEN_BLOCKS)->explanation,
                       "tl_blk");
}

START_TEST(four_bit_elements_share_bytes) {
#define NIBBLES                                                                                              \
    "%nibbles = ptr_to_ptr %data : tile<ptr<i32>> -> tile<ptr<f4E2M1FN>>\n" VIEW_STORE(                      \
        "nibbles", "f4E2M1FN", "64", "2", "b", "")
    assert_clean(replay(NIBBLES, 8));
    const TvRace *race =
        sole_race(replay(WHEN("is0", OFFSET("p", "data", "c1") LOAD("v", "l", "weak", "p", "")) NIBBLES, 5),
                  TV_BETWEEN_BLOCKS);
    ck_assert_int_eq(race->second.block.id[0], 4);
    ck_assert_int_eq(race->second.offset, 8);
}

START_TEST(an_access_out_of_bounds_stays_in_its_allocation) {
#define FAR_STORE(by)                                                                                        \
    "%n = constant <i64: " by "> : tile<i64>\n"                                                              \
    "%p = offset %data, %n : tile<ptr<i32>>, tile<i64> -> tile<ptr<i32>>\n" STORE("s", "weak", "p", "c1",    \
                                                                                  "")
    TvReplayResult result = replay(FAR_STORE("1099511627776"), 2);
    ck_assert_int_eq(sole_race(result, TV_BETWEEN_BLOCKS)->first.offset, INT64_C(1) << 40);
    ck_assert_uint_eq(result.races.items[0].first.element.count, 0);
    /* This far on lies the next buffer of the interpreter's own address space. */
    result = replay(FAR_STORE("70368744177664") STORE("t", "weak", "flag", "c1", ""), 1);
    assert_clean(result);
}

START_TEST(a_stored_value_can_come_back_as_an_address) {
#define THROUGH_MEMORY(value)                                                                                \
    OFFSET("own", "other", "b")                                                                              \
    STORE("s", "weak", "own", value, "")                                                                     \
    LOAD("v", "l", "weak", "own", AFTER("s")) OFFSET("p", "data", "v") STORE("t", "weak", "p", "c1", "")
    assert_clean(replay(THROUGH_MEMORY("b"), 4));
    ck_assert_int_eq(sole_race(replay(THROUGH_MEMORY("c3"), 2), TV_BETWEEN_BLOCKS)->first.offset, 3);
}

START_TEST(a_pointer_keeps_its_allocation_through_an_integer) {
    const char *body =
        "%n = ptr_to_int %data : tile<ptr<i32>> -> tile<i64>\n%p = int_to_ptr %n : tile<i64> -> "
        "tile<ptr<i32>>\n" STORE("s", "weak", "p", "c1", "") LOAD("v", "l", "weak", "data", "");
    ck_assert_str_eq(sole_race(replay(body, 1), TV_WITHIN_BLOCK)->first.array, "data");
}

START_TEST(an_alloca_belongs_to_its_block) {
#define ALLOCA "%p = alloca num_elem = 4, alignment = 4 : tile<ptr<i32>>\n" STORE("s", "weak", "p", "c1", "")
    assert_clean(replay(ALLOCA, 70000));
    ck_assert_str_eq(
        sole_race(replay(ALLOCA LOAD("v", "l", "weak", "p", ""), 2), TV_WITHIN_BLOCK)->first.array, "alloca");
}

START_TEST(a_broken_promise_cancels_the_races) {
    const char *promises[] = {"%a = assume bounded<0, 1>, %b : tile<i32>\n",
                              "%a = assume div_by<2>, %b : tile<i32>\n",
                              "%a = subi %c1, %b overflow<no_unsigned_wrap> : tile<i32>\n",
                              ("%m = constant <i32: 1073741824> : tile<i32>\n"
                               "%a = muli %m, %b overflow<no_signed_wrap> : tile<i32>\n")};
    for (size_t i = 0; i < TV_COUNT_OF(promises); i++) {
        const char *body = tv_format(test_arena, "%s%s", STORE("s", "weak", "data", "b", ""), promises[i]);
        assert_clean(replay(body, 1));
        const TvReplayResult result = replay(body, 3);
        ck_assert(result.broke_promise);
        ck_assert_uint_eq(result.races.count, 0);
    }
    assert_clean(replay("%q = divi %c1, %c0 signed : tile<i32>\n" OFFSET("p", "data", "q")
                            LOAD("v", "l", "weak", "p", ""),
                        1));
}

START_TEST(only_the_named_blocks_run) {
    const TvProblem *problem = tv_test_load("tests/corpus/labelled/traps/wrap_under_mask_a");
    TvReplayRequest request = {.launch = problem->launches.items, .max_work = 100000};
    TV_PUSH(test_arena, request.blocks, (TvBlock){{0}});
    TV_PUSH(test_arena, request.blocks, (TvBlock){{1 << 22}});
    const TvReplayResult result = tv_replay(test_arena, problem, &request);
    ck_assert(result.finished);
    ck_assert_int_eq(sole_race(result, TV_BETWEEN_BLOCKS)->second.block.id[0], 1 << 22);
    request.blocks.items[1] = request.blocks.items[0];
    TV_ASSERT_CONTAINS(tv_replay(test_arena, problem, &request).stopped, "named twice");
}

/* The budget is what shows that the cost of a pass does not grow. */
START_TEST(long_loops_with_tokens_stay_linear) {
#define TWO_CHAINS(token)                                                                                    \
    "%n = constant <i32: 100000> : tile<i32>\n%t = make_token : token\n"                                     \
    "%end:2 = for %i in (%c0 to %n, step %c1) : tile<i32> iter_values(%x = %t, %y = %t) -> (token, token) "  \
    "{\n" OFFSET("p", "data", "i")                                                                           \
        STORE("s", "weak", "p", "i", "") "%all = join_tokens %x, %s : token\n" STORE(                        \
            "u", "weak", "flag", "i",                                                                        \
            AFTER("y")) "%both = join_tokens %all, %u : token\ncontinue %all, %u : token, token\n}\n"        \
                        "for %j in (%c0 to %n, step %c1) : tile<i32> {\n" OFFSET("q", "data", "j")           \
                            LOAD("v", "l", "weak", "q", AFTER(token)) "continue\n}\n"
    const TvProblem *problem = tv_test_kernel(TWO_CHAINS("end#0"), 1);
    assert_clean(tv_replay(test_arena, problem,
                           &(TvReplayRequest){.launch = problem->launches.items, .max_work = 100000 * 400}));
    const TvRace *race = sole_race(replay(TWO_CHAINS("end#1"), 1), TV_WITHIN_BLOCK);
    ck_assert_uint_eq(race->first.iterations.count, 1);
}

START_TEST(a_spin_lets_others_run_and_hides_no_race) {
    assert_clean(replay(WHEN("is0", SPIN("seen", "acquire device", "flag"))
                            WHEN("is2", STORE("s", "release device", "flag", "c1", "")),
                        3));
    const TvReplayResult result =
        replay(STORE("s", "weak", "data", "b", "") SPIN("seen", "acquire device", "flag"), 2);
    sole_race(result, TV_BETWEEN_BLOCKS);
    TV_ASSERT_CONTAINS(result.stopped, "spins for ever");
}

START_TEST(steps_show_tokens_and_synchronisation) {
    const TvProblem *problem =
        tv_test_kernel(WHEN("is0", STORE("s", "weak", "data", "c1", "")
                                       STORE("f", "release device", "flag", "c1", AFTER("s")))
                           WHEN("is1", SPIN("seen", "acquire device", "flag")),
                       2);
    const TvSteps steps =
        tv_replay(test_arena, problem,
                  &(TvReplayRequest){.launch = problem->launches.items, .record_steps = true})
            .steps;
    ck_assert_uint_eq(steps.count, 3);
    ck_assert_str_eq(steps.items[1].array, "flag");
    ck_assert_uint_eq(steps.items[1].waits_for.items[0], 0);
    ck_assert_uint_eq(steps.items[2].synchronises.items[0], 1);
}

TV_TEST_MAIN(a_race_names_its_element_blocks_and_values, only_tokens_order_a_block,
             data_dependence_goes_lane_by_lane, two_lanes_of_a_store_race_only_if_it_is_weak,
             atomics_need_one_width_and_a_common_scope, four_bit_elements_share_bytes,
             an_access_out_of_bounds_stays_in_its_allocation, a_stored_value_can_come_back_as_an_address,
             a_pointer_keeps_its_allocation_through_an_integer, an_alloca_belongs_to_its_block,
             a_broken_promise_cancels_the_races, only_the_named_blocks_run,
             long_loops_with_tokens_stay_linear, a_spin_lets_others_run_and_hides_no_race,
             steps_show_tokens_and_synchronisation)
