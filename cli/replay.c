#include "runner/replay.h"
#include "cli/commands.h"
#include "cli/confirm.h"
#include "cli/console.h"
#include "cli/pair/confirm.h"
#include "cli/pair/describe.h"
#include "cli/sources.h"
#include "cli/trace.h"
#include "model/allowed.h"
#include "report/escape.h"
#include "report/names.h"
#include "report/terminal.h"

static TvStatus conclude(TvArena *arena, const char *path, TvStatus status, const char *conclusion,
                         const char *reason) {
    const char *line = tv_format(arena, "%s: %s%s", path, conclusion, reason);
    tv_show(tv_format(arena, "%s\n", tv_escape(arena, TV_FOR_TERMINAL, line)));
    return status;
}

static void show_race(TvArena *arena, const TvArguments *arguments, const TvOpenTrace *trace,
                      const TvRace *race) {
    json_t *record = json_pack("{s:[o]}", "races", tv_record_race(arena, trace->problem, race));
    if (trace->pair)
        tv_describe_pair_race(trace->pair, race, json_array_get(json_object_get(record, "races"), 0));
    else
        tv_attach_sources(arena, record, &trace->dump.file);
    tv_show(
        tv_race_text(arena, json_array_get(json_object_get(record, "races"), 0), tv_wants_colour(arguments)));
    json_decref(record);
}

/* An edited trace may name blocks that its grid no longer has. */
static TvBlocks blocks_in_grid(TvArena *arena, const TvOpenTrace *trace) {
    TvBlocks blocks = {0};
    TV_EACH (block, trace->saved.blocks) {
        bool is_inside = true;
        for (int axis = 0; axis < TV_GRID_AXES; axis++)
            is_inside &= block->id[axis] >= 0 && block->id[axis] < trace->launch.grid[axis];
        if (is_inside)
            TV_PUSH(arena, blocks, *block);
    }
    return blocks;
}

static bool reproduces(TvArena *arena, const TvOpenTrace *trace, TvReplayRequest request,
                       const TvLaunch *launch) {
    TvError ignored;
    if (!tv_launch_is_allowed(trace->problem, launch, trace->saved.origin.recorded, &ignored))
        return false;
    request.launch = launch;
    const TvReplayResult result = tv_replay(arena, trace->problem, &request);
    TV_EACH (race, result.races)
        if (tv_trace_has_race(&trace->saved, race))
            return true;
    TV_EACH (violation, result.violations)
        if (tv_trace_has_violation(&trace->saved, violation))
            return true;
    return false;
}

/* A witness's memory is mostly zeros, which would hide the damage, so it is seeded if the finding survives
 * that.
 */
static void try_on_gpu(TvArena *arena, const TvArguments *arguments, const char *path,
                       const TvOpenTrace *trace, const TvReplayRequest *request) {
    TvLaunch seeded = trace->launch;
    seeded.seed += seeded.seed == 0;
    TvConfirmation confirmation = {
        trace->problem, .stance = trace->saved.is_violation ? TV_VIOLATION_SOUGHT : TV_RACES_SOUGHT,
        .label = tv_safe_file_name(arena, tv_without_extension(arena, tv_base_name(path)))};
    TV_PUSH(arena, confirmation.launches,
            reproduces(arena, trace, *request, &seeded) ? seeded : trace->launch);
    json_t *report = trace->pair ? tv_confirm_pair(arguments, trace->pair, confirmation)
                                 : tv_confirm(arena, arguments, &confirmation);
    const char *conclusion = "not tried on the GPU: ";
    if (tv_json_integer(report, "status") == TV_STATUS_MISMATCH)
        conclusion = trace->saved.is_violation
                         ? "the damage showed on the GPU, against a run that reads 0 outside its arrays: "
                         : "the damage showed on the GPU, against blocks run one by one: ";
    else if (tv_json_is(report, "result", "bundled"))
        conclusion = "";
    else if (tv_json_is(report, "result", "matches"))
        conclusion = "no damage showed on the GPU this time, which proves nothing: ";
    conclude(arena, path, TV_STATUS_RACE, conclusion, tv_json_text(report, "text"));
    json_decref(report);
}

static TvStatus conclude_absent(TvArena *arena, const char *path, const TvReplayResult *result,
                                const char *other) {
    if (result->broke_promise)
        return conclude(arena, path, TV_STATUS_PASS, "does not reproduce, as its launch is not allowed: ",
                        result->stopped ? result->stopped : "");
    if (!result->finished)
        return conclude(arena, path, TV_STATUS_UNKNOWN,
                        "unknown, as the replay stopped early: ", result->stopped);
    return conclude(arena, path, TV_STATUS_PASS, "does not reproduce", other);
}

static TvStatus replay_violation(TvArena *arena, const TvArguments *arguments, const char *path,
                                 const TvOpenTrace *trace, TvReplayRequest request) {
    request.checks = tv_check_of(trace->saved.violation);
    TvReplayResult result = tv_replay(arena, trace->problem, &request);
    TV_EACH (violation, result.violations)
        if (tv_trace_has_violation(&trace->saved, violation)) {
            conclude(arena, path, TV_STATUS_RACE, "the violation reproduces in ",
                     trace->problem->function_name);
            json_t *described = tv_record_violation(arena, trace->problem, violation);
            json_t *record = json_pack("{s:[o]}", "violations", described);
            tv_attach_sources(arena, record, &trace->dump.file);
            tv_show(tv_violation_text(arena, described, tv_wants_colour(arguments)));
            json_decref(record);
            if (tv_flag(arguments, "gpu"))
                try_on_gpu(arena, arguments, path, trace, &request);
            return TV_STATUS_RACE;
        }
    return conclude_absent(arena, path, &result,
                           result.violations.count ? ", though the launch has another violation" : "");
}

static TvStatus replay_trace(TvArena *arena, const TvArguments *arguments, const char *path) {
    TvOpenTrace trace;
    TvError error;
    if (!tv_open_trace(arena, arguments, path, &trace, &error))
        return tv_complain("%s", error.message);
    const TvLaunchCheck check =
        trace.pair ? tv_check_joined(&trace.pair->replayer, &trace.launch, &error)
                   : tv_check_launch(trace.problem, &trace.launch, trace.saved.origin.recorded, &error);
    if (check == TV_LAUNCH_UNCHECKED)
        return conclude(arena, path, TV_STATUS_UNKNOWN,
                        "unknown, as its launch may not be allowed: ", error.message);
    if (check == TV_LAUNCH_REFUSED)
        return conclude(arena, path, TV_STATUS_PASS,
                        "does not reproduce, as its launch is not allowed: ", error.message);

    /* A violation was sought without the race detector, whose records may not fit in memory. */
    TvReplayRequest request = {.launch = &trace.launch,
                               .blocks = blocks_in_grid(arena, &trace),
                               .schedule = trace.saved.schedule,
                               .omit_races = trace.saved.is_violation};
    if (trace.saved.is_violation)
        return replay_violation(arena, arguments, path, &trace, request);
    TvReplayResult result = tv_replay(arena, trace.problem, &request);
    TV_EACH (race, result.races)
        if (tv_trace_has_race(&trace.saved, race)) {
            conclude(arena, path, TV_STATUS_RACE, "the race reproduces in ", trace.problem->function_name);
            show_race(arena, arguments, &trace, race);
            if (tv_flag(arguments, "gpu"))
                try_on_gpu(arena, arguments, path, &trace, &request);
            return TV_STATUS_RACE;
        }
    return conclude_absent(arena, path, &result,
                           result.races.count ? ", though the launch has another race" : "");
}

static int run_replay(TvArena *arena, TvArguments *arguments) {
    if (!arguments->operands.count)
        return tv_complain("no trace given; `tileverify check --counterexamples DIR` writes them");
    TvError error;
    if (tv_flag(arguments, "gpu") && !tv_prepare_for_gpu(arena, arguments, &error))
        return tv_complain("%s", error.message);
    TvStatus status = TV_STATUS_PASS;
    TV_EACH (path, arguments->operands)
        status = tv_worse_status(status, replay_trace(arena, arguments, *path));
    return (int)status;
}

static const TvOption replay_options[] = {
    {"gpu", 0, NULL, "also run the launch on the GPU, and say whether the damage showed"},
    {0},
};

const TvCommand tv_replay_command = {"replay",
                                     "TRACE...",
                                     "Run a saved counterexample again, without the solver",
                                     {tv_trace_options, replay_options, tv_gpu_options},
                                     run_replay};
