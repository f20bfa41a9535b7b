#include "tests/unit/running.h"

#include <unistd.h>

#include "base/text.h"

const TvProblem *tv_test_kernel(const char *body, int blocks) {
    TvText text = {.arena = test_arena};
    tv_append(&text, "entry @k(%data: tile<ptr<i32>>, %flag: tile<ptr<i32>>, %other: tile<ptr<i32>>) {\n"
                     "%b, %by, %bz = get_tile_block_id : tile<i32>\n");
    for (int i = 0; i < 4; i++)
        tv_appendf(&text, "%%c%d = constant <i32: %d> : tile<i32>\n", i, i);
    for (int i = 0; i < 3; i++)
        tv_appendf(&text, "%%is%d = cmpi equal %%b, %%c%d, signed : tile<i32> -> tile<i1>\n", i, i);
    tv_appendf(&text, "%sreturn\n}\n", body);
    return tv_test_bind(tv_text_string(&text),
                        tv_format(test_arena,
                                  "params: [data: pointer, flag: pointer, other: pointer]\n"
                                  "launches:\n- {grid: [%d, 1, 1], seed: 0, args: {data: {elements: 64}, "
                                  "flag: {elements: 64}, other: {elements: 64}}}\n",
                                  blocks));
}

TvReplayResult tv_test_replay(const TvProblem *problem, unsigned schedules) {
    return tv_replay(test_arena, problem,
                     &(TvReplayRequest){.launch = problem->launches.items, .max_schedules = schedules});
}

const TvProblem *tv_test_load(const char *stem) {
    const char *contract = tv_format(test_arena, "%s.yaml", stem);
    return tv_test_bind(tv_test_read_file(tv_format(test_arena, "%s.tir", stem), NULL),
                        access(contract, F_OK) == 0 ? tv_test_read_file(contract, NULL) : "{}");
}

const TvViolation *tv_test_sole_violation(TvReplayResult result, TvViolationKind kind) {
    ck_assert_uint_eq(result.violations.count, 1);
    ck_assert_int_eq(result.violations.items[0].kind, kind);
    return result.violations.items;
}

void tv_test_assert_safe(TvReplayResult result) {
    ck_assert_msg(result.finished, "%s", result.stopped);
    ck_assert_msg(result.violations.count == 0, "%s", result.violations.items[0].text);
}
