/* Synchronisation, and the races that only another schedule or an older value shows. */
#include <stdlib.h>

#include "runner/race/history.h"
#include "tests/unit/running.h"

enum { SCHEDULES = 200 };

/* The first race's explanation, once its schedule has shown it again; "" if there is none. */
static const char *search_problem(const TvProblem *problem) {
    const TvReplayResult result = tv_test_replay(problem, SCHEDULES);
    if (result.races.count == 0)
        return "";
    const TvRace *race = &result.races.items[0];
    const TvReplayResult again = tv_replay(
        test_arena, problem, &(TvReplayRequest){.launch = &race->launch, .schedule = race->schedule});
    ck_assert_uint_gt(again.races.count, 0);
    ck_assert_str_eq(again.races.items[0].explanation, race->explanation);
    return race->explanation;
}

static const char *search(const char *body, int blocks) {
    return search_problem(tv_test_kernel(body, blocks));
}

#define WRITE_DATA(token) STORE("w", "weak", "data", "c1", token)
#define READ_DATA(token) LOAD("d", "r", "weak", "data", token)
#define PRODUCE(how, token) WHEN("is0", WRITE_DATA("") STORE("f", how, "flag", "c1", token))
#define CONSUME(how, token) WHEN("is1", SPIN("seen", how, "flag") READ_DATA(token))
#define GOOD_PRODUCER PRODUCE("release device", AFTER("w"))
#define GOOD_CONSUMER CONSUME("acquire device", AFTER("seen"))

START_TEST(each_missing_link_of_a_message_is_named) {
    ck_assert_str_eq(search(GOOD_PRODUCER GOOD_CONSUMER, 2), "");
    TV_ASSERT_CONTAINS(search(PRODUCE("relaxed device", AFTER("w")) GOOD_CONSUMER, 2),
                       "where a release is needed");
    TV_ASSERT_CONTAINS(search(GOOD_PRODUCER CONSUME("relaxed device", AFTER("seen")), 2),
                       "where an acquire is needed");
    TV_ASSERT_CONTAINS(search(PRODUCE("release device", "") GOOD_CONSUMER, 2), "can overtake");
    TV_ASSERT_CONTAINS(search(GOOD_PRODUCER CONSUME("acquire device", ""), 2), "need not wait");
    TV_ASSERT_CONTAINS(search(PRODUCE("release tl_blk", AFTER("w")) GOOD_CONSUMER, 2), "tl_blk");
}

START_TEST(a_release_is_observed_through_updates_but_not_through_stores) {
#define RELAY(write)                                                                                         \
    GOOD_PRODUCER WHEN("is1", SPIN("first", "relaxed device", "flag") write)                                 \
        WHEN("is2", LOAD("v", "seen", "acquire device", "flag", "")                                          \
                        WHEN_EQUAL("v", "c3", READ_DATA(AFTER("seen"))))
    ck_assert_str_eq(
        search(RELAY(UPDATE("old", "u", "relaxed device", "flag", "add", "c2", AFTER("first"))), 3), "");
    ck_assert_str_ne(search(RELAY(STORE("u", "relaxed device", "flag", "c3", AFTER("first"))), 3), "");
}

START_TEST(happens_before_is_transitive_across_blocks) {
#define HAND_ON(token)                                                                                       \
    GOOD_PRODUCER WHEN("is1", SPIN("seen", "acquire device", "flag")                                         \
                                  STORE("g", "release device", "other", "c1", token))                        \
        WHEN("is2", SPIN("seen", "acquire device", "other") READ_DATA(AFTER("seen")))
    ck_assert_str_eq(search(HAND_ON(AFTER("seen")), 3), "");
    ck_assert_str_ne(search(HAND_ON(""), 3), "");
}

START_TEST(one_lane_of_a_release_says_nothing_of_another) {
#define READ_LANE(lanes, lane)                                                                               \
    WHEN("is0", SPREAD("flag", lanes) "%ones = constant <i32: 1> : tile<" lanes "xi32>\n"                    \
                                      "%f = store_ptr_tko release device %flag_all, %ones : tile<" lanes     \
                                      "xptr<i32>>, tile<" lanes "xi32> -> token\n")                          \
    WHEN("is1", SPIN("seen", "acquire device", "flag") OFFSET("p", "flag", lane)                             \
                    LOAD("v", "r", "weak", "p", AFTER("seen")))
    ck_assert_str_eq(search(READ_LANE("2", "c0"), 2), "");
    ck_assert_str_ne(search(READ_LANE("2", "c1"), 2), "");
    ck_assert_str_eq(search(READ_LANE("64", "c0"), 2), "");
    ck_assert_str_ne(search(READ_LANE("64", "c1"), 2), "");
}

START_TEST(a_failed_compare_and_swap_releases_nothing) {
#define SWAP(expected)                                                                                       \
    WHEN("is0", WRITE_DATA("") "%old, %f = atomic_cas_tko release device %flag, %" expected ", %c1 token=%w" \
                               " : tile<ptr<i32>>, tile<i32> -> tile<i32>, token\n" UPDATE(                  \
                                   "was", "g", "relaxed device", "flag", "add", "c1", AFTER("f")))           \
    GOOD_CONSUMER
    ck_assert_str_eq(search(SWAP("c0"), 2), "");
    ck_assert_str_ne(search(SWAP("c3"), 2), "");
}

/* Store buffering: under no interleaving do both blocks read 0, but each may read an older value. */
START_TEST(a_load_may_read_an_older_write) {
#define DEKKER(own, others)                                                                                  \
    STORE("s", "release device", own, "c1", "")                                                              \
    LOAD("v", "l", "acquire device", others, AFTER("s")) WHEN_EQUAL("v", "c0", WRITE_DATA(AFTER("l")))
    const TvProblem *problem =
        tv_test_kernel(WHEN("is0", DEKKER("flag", "other")) WHEN("is1", DEKKER("other", "flag")), 2);
    ck_assert_uint_eq(tv_test_replay(problem, 1).races.count, 0);
    ck_assert_str_ne(search_problem(problem), "");
}

START_TEST(ordered_loads_never_go_back) {
#define READ_TWICE(token)                                                                                    \
    WHEN("is0", WRITE_DATA("") STORE("f", "relaxed device", "flag", "c1", ""))                               \
    WHEN("is1", LOAD("x", "l", "relaxed device", "flag", "") LOAD("y", "m", "relaxed device", "flag", token) \
                    WHEN_EQUAL("x", "c1", WHEN_EQUAL("y", "c0", READ_DATA(""))))
    ck_assert_str_eq(search(READ_TWICE(AFTER("l")), 2), "");
    ck_assert_str_ne(search(READ_TWICE(""), 2), "");
}

START_TEST(independent_steps_are_not_reordered) {
#define TICKET(pointer) UPDATE("v", "u", "acq_rel device", pointer, "add", "c1", "")
    ck_assert_uint_eq(
        tv_test_replay(tv_test_kernel(WHEN("is0", TICKET("flag")) WHEN("is1", TICKET("other")), 2), SCHEDULES)
            .schedules,
        1);
    const unsigned tried = tv_test_replay(tv_test_kernel(TICKET("flag"), 3), SCHEDULES).schedules;
    ck_assert_uint_ge(tried, 6);
    ck_assert_uint_le(tried, 18);
}

START_TEST(a_global_may_hold_anything_at_launch) {
    const char *dump =
        "cuda_tile.module @m {\nglobal @g <i32: 0> : tile<1xi32>\nentry @k(%data: tile<ptr<i32>>) {\n"
        "%c1 = constant <i32: 1> : tile<i32>\n%g = get_global @g : tile<ptr<i32>>\n" LOAD(
            "v", "l", "weak", "g", "") WHEN_EQUAL("v", "c1", WRITE_DATA("")) "return\n}\n}\n";
    const TvProblem *problem =
        tv_test_bind(dump, "launches: [{grid: [2, 1, 1], args: {arg0: {elements: 1}}}]");
    ck_assert_uint_eq(tv_test_replay(problem, 1).races.count, 0);
    ck_assert_str_ne(search_problem(problem), "");
}

/* The only excuses for missing a race are no launch, and one too large for a quick test. */
START_TEST(the_labelled_kernels_race_exactly_as_labelled) {
    char *table = tv_format(test_arena, "%s", tv_test_read_file("tests/corpus/labelled/expected.tsv", NULL));
    char *rest = NULL;
    size_t judged = 0;
    (void)strtok_r(table, "\n", &rest);
    for (char *line = NULL; (line = strtok_r(NULL, "\n", &rest));) {
        const bool is_racy = strstr(line, "\trace\t");
        const char *stem = tv_copy_text(test_arena, line, strcspn(line, "\t"));
        const TvProblem *problem = tv_test_load(tv_format(test_arena, "tests/corpus/labelled/%s", stem));
        bool races = false;
        bool is_excused = problem->launches.count == 0;
        TV_EACH (launch, problem->launches) {
            const TvReplayRequest request = {
                .launch = launch, .max_schedules = SCHEDULES, .stop_at_race = true};
            is_excused |= launch->grid[0] > 1 << 15;
            races |= launch->grid[0] <= 1 << 15 && tv_replay(test_arena, problem, &request).races.count > 0;
        }
        ck_assert_msg(races == is_racy || (is_racy && is_excused), "%s", line);
        judged += races == is_racy;
    }
    ck_assert_uint_ge(judged, 180);
}

START_TEST(histories_agree_with_plain_sets) {
    enum { SETS = 8, EVENTS = 2000 };
    static bool plain[SETS][EVENTS];
    TvHistory sets[SETS] = {0};
    TvHistories *histories = tv_histories_new(test_arena);
    srand(1);
    for (uint32_t round = 0; round < EVENTS; round++) {
        const int to = rand() % SETS;
        const int from = rand() % 4 == 0 ? rand() % SETS : to;
        const uint32_t added = rand() % 8 == 0 ? (uint32_t)rand() % EVENTS : round;
        sets[to] = tv_history_with(histories, tv_history_union(histories, sets[to], sets[from]), added);
        plain[to][added] = true;
        bool agrees = true;
        for (uint32_t event = 0; event < EVENTS; event++) {
            plain[to][event] |= plain[from][event];
            agrees &= tv_history_has(histories, sets[to], event) == plain[to][event];
        }
        ck_assert(agrees);
    }
}

TV_TEST_MAIN(each_missing_link_of_a_message_is_named,
             a_release_is_observed_through_updates_but_not_through_stores,
             happens_before_is_transitive_across_blocks, one_lane_of_a_release_says_nothing_of_another,
             a_failed_compare_and_swap_releases_nothing, a_load_may_read_an_older_write,
             ordered_loads_never_go_back, independent_steps_are_not_reordered,
             a_global_may_hold_anything_at_launch, the_labelled_kernels_race_exactly_as_labelled,
             histories_agree_with_plain_sets)
