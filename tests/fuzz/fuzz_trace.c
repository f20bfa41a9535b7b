/* Reads the input as a baseline, and as a trace, which is replayed on a kernel with every kind of argument.
 */
#include <string.h>

#include "reader/contract.h"
#include "reader/dump.h"
#include "report/baseline.h"
#include "report/trace.h"
#include "runner/replay.h"

enum { MOST_WORK = 1 << 16 };

static const char dump[] =
    "entry @fill(%out: tile<ptr<i32>>, %size: tile<i32>, %stride: tile<i32>, %n: tile<i32>,\n"
    "            %table: tile<ptr<i64>>, %list: tile<ptr<i64>>, %length: tile<i32>) {\n"
    "  %address = offset %out, %n : tile<ptr<i32>>, tile<i32> -> tile<ptr<i32>>\n"
    "  %old, %token = atomic_rmw_tko acq_rel tl_blk %address, add, %n\n"
    "      : tile<ptr<i32>>, tile<i32> -> tile<i32>, token\n"
    "  return\n"
    "}\n";
static const char contract[] = "params: [out: array(1), n: scalar, table: pointer, x: list(1)]\n"
                               "may_alias: [[out, table]]\n";

static const TvProblem *bind(TvArena *arena) {
    TvError error;
    const TvModule *module = tv_read_dump(arena, "dump", dump, strlen(dump), &error);
    const TvContractFile *file = tv_read_contract(arena, "contract", contract, strlen(contract), &error);
    TV_REQUIRE(module && file);
    const TvProblem *problem = tv_bind_problem(arena, module, module->functions.items[0], file, &error);
    TV_REQUIRE(problem);
    return problem;
}

static void replay(TvArena *arena, const TvSavedTrace *trace) {
    const TvProblem *problem = bind(arena);
    TvLaunch launch;
    TvError error;
    if (!tv_read_witness(arena, problem, "launch", trace->launch, &launch, &error) ||
        !tv_launch_is_allowed(problem, &launch, trace->origin.recorded, &error))
        return;
    TvReplayRequest request = {
        .launch = &launch, .blocks = trace->blocks, .schedule = trace->schedule, .max_work = MOST_WORK};
    TvReplayResult result = tv_replay(arena, problem, &request);
    TV_EACH (race, result.races)
        json_decref(tv_record_race(arena, problem, race));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    TvArena *arena = tv_arena_new();
    TvSavedTrace trace;
    TvError error;
    if (tv_read_trace(arena, "trace", (const char *)data, size, &trace, &error))
        replay(arena, &trace);
    TvBaseline baseline = {0};
    if (tv_baseline_read(arena, "baseline", (const char *)data, size, &baseline, &error))
        tv_baseline_text(arena, baseline);
    tv_arena_free(arena);
    return 0;
}
