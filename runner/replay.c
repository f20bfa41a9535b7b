#include "runner/replay.h"

#include <string.h>

#include "runner/cpu/scheduler.h"
#include "runner/race/explore.h"

enum {
    WORK_FOR_VALUES = 1 << 22, /* beyond what the race itself took */
    WORK_PER_RUN = 1 << 10,
};

typedef struct {
    TvArena *arena; /* lasts for the call */
    const TvStorage *storage;
    const TvReplayRequest *request;
    TvLessons lessons;
    const TvRunPlan *plan;
    TvExplorer explorer;
    bool explores, keeps_values;
    TvSteps *steps;
    uint64_t work_left;
} Replay;

typedef struct {
    TvHalt halt;
    const char *reason;
    uint64_t work;
} Ending;

static TvFill fill_of(TvCoordinates schedule) {
    return schedule.count > 0 ? (TvFill)tv_floor_modulo(schedule.items[0], TV_FILL_COUNT) : TV_FILL_ZERO;
}

static void follow(TvScheduler *scheduler, TvCoordinates schedule) {
    TvDetector *detector = scheduler->machine->detector;
    for (size_t at = 1; at < schedule.count && scheduler->machine->halt == TV_RUNNING;) {
        const int64_t ordinal = schedule.items[at++];
        detector->stale_choices = (TvCoordinates){.items = schedule.items + at};
        for (; at < schedule.count && schedule.items[at] < 0; at++)
            detector->stale_choices.count++;
        tv_step_block(scheduler, ordinal);
    }
    detector->stale_choices.count = 0;
}

static Ending run_once(Replay *replay, TvFindings *findings, TvCoordinates schedule) {
    TvArena *arena = tv_arena_new();
    const TvFill fill = fill_of(schedule);
    TvTrace trace = {.signed_parts = {.arena = arena}};
    TvDetector detector = {findings, tv_histories_new(arena), .schedule = schedule,
                           .step_counts = {.arena = arena}};
    detector.trace = replay->explores ? &trace : NULL;
    detector.keeps_values = replay->keeps_values;
    detector.steps = replay->steps;
    if (detector.steps)
        *detector.steps = (TvSteps){0};

    TvMachine machine;
    tv_start_machine(&machine, arena, replay->storage, replay->plan, fill);
    machine.detector = &detector;
    machine.lessons = &replay->lessons;
    machine.max_work = replay->work_left;
    machine.work = WORK_PER_RUN;
    TvScheduler scheduler = tv_scheduler(&machine, replay->request->blocks);
    follow(&scheduler, schedule);
    tv_run_blocks(&scheduler);

    if (replay->explores && machine.halt != TV_HALT_LESSON)
        tv_explore_from(&replay->explorer, &trace, fill, machine.memory.used_fill);
    replay->work_left -= (uint64_t)tv_min(machine.work, replay->work_left);
    Ending ending = {machine.halt, NULL, machine.work};
    if (machine.halt != TV_RUNNING)
        ending.reason = tv_format(replay->arena, "%s", machine.halt_reason);
    tv_arena_free(arena);
    return ending;
}

static void make_plan(Replay *replay) {
    replay->plan = tv_plan_run(replay->arena, replay->storage->problem->entry, replay->lessons.is_stored);
}

/* Each lesson marks one more parameter or operation, so the loop ends. */
static Ending run(Replay *replay, TvFindings *findings, TvCoordinates schedule) {
    Ending ending = run_once(replay, findings, schedule);
    for (; ending.halt == TV_HALT_LESSON; ending = run_once(replay, findings, schedule))
        make_plan(replay);
    return ending;
}

static bool same_coordinates(TvCoordinates a, TvCoordinates b) {
    return a.count == b.count && (a.count == 0 || !memcmp(a.items, b.items, a.count * sizeof *a.items));
}

static bool same_event(const TvEvent *a, const TvEvent *b) {
    return a->site.op == b->site.op && !memcmp(&a->block, &b->block, sizeof a->block) &&
           a->offset == b->offset && same_coordinates(a->iterations, b->iterations) &&
           same_coordinates(a->lane, b->lane);
}

static void copy_values(TvArena *arena, TvRace *to, const TvRace *from) {
    if (!same_event(&to->first, &from->first) || !same_event(&to->second, &from->second) ||
        !same_coordinates(to->schedule, from->schedule))
        return;
    to->first.value = from->first.value ? tv_format(arena, "%s", from->first.value) : NULL;
    to->second.value = from->second.value ? tv_format(arena, "%s", from->second.value) : NULL;
}

/* Runs the first race's schedule again, this time computing what the racing stores write, if that is cheap.
 */
static void add_values(Replay *replay, TvFindings *findings, uint64_t work) {
    bool has_store = false;
    TV_EACH (race, findings->races) {
        const TvEvent *events[] = {&race->first, &race->second};
        for (size_t i = 0; i < TV_COUNT_OF(events); i++)
            if (events[i]->effect == TV_EFFECT_WRITE)
                has_store = replay->lessons.is_stored[events[i]->site.op] = true;
    }
    if (!has_store)
        return;
    make_plan(replay);
    replay->explores = false;
    replay->keeps_values = true;
    replay->work_left = (uint64_t)tv_min(work, WORK_FOR_VALUES) + WORK_FOR_VALUES;
    TvFindings again = {.arena = replay->arena, .request = replay->request, .seen = {.arena = replay->arena}};
    (void)run(replay, &again, findings->races.items[0].schedule);
    TV_EACH (valued, again.races)
        TV_EACH (race, findings->races)
            copy_values(findings->arena, race, valued);
}

static bool has_enough(const TvReplayRequest *request, const TvFindings *findings) {
    TV_EACH (race, findings->races)
        if (request->stop_at_race && !race->data_dependent)
            return true;
    return false;
}

static void search(Replay *replay, TvFindings *findings, TvReplayResult *result) {
    const TvReplayRequest *request = replay->request;
    TvCoordinates schedule = request->schedule;
    uint64_t most_work = 0;
    do {
        const TvFindings earlier = *findings;
        const Ending ending = run(replay, findings, schedule);
        replay->steps = NULL;
        result->schedules++;
        most_work = (uint64_t)tv_max(most_work, ending.work);
        /* A promise rules out the open values that break it, not the launch. */
        if (ending.halt == TV_HALT_PROMISE && replay->explores && fill_of(schedule) != TV_FILL_ZERO) {
            findings->races.count = earlier.races.count;
            findings->warnings.count = earlier.warnings.count;
            findings->violations.count = earlier.violations.count;
            continue;
        }
        result->violations = findings->violations;
        result->broke_promise = ending.halt == TV_HALT_PROMISE;
        if (ending.reason && (!result->stopped || result->broke_promise))
            result->stopped = tv_format(findings->arena, "%s", ending.reason);
        if (result->broke_promise)
            return;
    } while (replay->work_left > 0 && !has_enough(request, findings) &&
             tv_next_schedule(&replay->explorer, &schedule));
    if (!request->omit_values)
        add_values(replay, findings, most_work);
    result->races = findings->races;
    result->has_open_order = findings->has_open_order;
    result->warnings = findings->warnings;
}

static bool check_blocks(TvArena *arena, const TvReplayRequest *request, TvError *error) {
    TvMap named = {.arena = arena};
    TV_EACH (block, request->blocks) {
        for (int axis = 0; axis < TV_GRID_AXES; axis++)
            if (block->id[axis] < 0 || block->id[axis] >= request->launch->grid[axis])
                return tv_fail(error, "%s is not in the grid", tv_block_text(arena, *block));
        void **place = tv_map_place(&named, block, sizeof *block);
        if (*place)
            return tv_fail(error, "%s is named twice", tv_block_text(arena, *block));
        *place = &named;
    }
    return true;
}

TvReplayResult tv_replay(TvArena *arena, const TvProblem *problem, const TvReplayRequest *request) {
    TvReplayResult result = {0};
    Replay replay = {.arena = tv_arena_new(), .request = request};
    TvError error;
    replay.storage = tv_lay_out(replay.arena, problem, request->launch, &error);
    if (replay.storage && check_blocks(replay.arena, request, &error)) {
        replay.lessons.is_written = TV_NEW_ARRAY(replay.arena, bool, problem->params.count);
        replay.lessons.is_stored = TV_NEW_ARRAY(replay.arena, bool, problem->entry->ops.count);
        replay.explores = request->max_schedules > 1 && request->schedule.count == 0;
        replay.explorer = tv_explorer(replay.arena, replay.explores ? request->max_schedules - 1 : 0);
        replay.steps = request->record_steps ? &result.steps : NULL;
        replay.work_left = request->max_work ? request->max_work : TV_REPLAY_WORK;
        make_plan(&replay);
        TvFindings findings = {.arena = arena, .request = request, .seen = {.arena = replay.arena}};
        search(&replay, &findings, &result);
    } else {
        result.stopped = tv_format(arena, "%s", error.message);
    }
    result.finished = !result.stopped;
    tv_arena_free(replay.arena);
    return result;
}
