#include "runner/replay.h"

#include <string.h>

#include "model/grid_limit.h"
#include "runner/ensures.h"
#include "runner/safety/inquiry.h"
#include "runner/safety/safety.h"

enum {
    WORK_FOR_VALUES = 1 << 22, /* beyond what the race itself took */
    WORK_FOR_DAMAGE = 1 << 23,
};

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

/* A run keeps one race of each such key. */
static void **like_race(TvMap *races, const TvRace *race) {
    const size_t key[] = {race->first.site.op, race->second.site.op, race->kind, race->data_dependent};
    return tv_map_place(races, key, sizeof key);
}

/* Runs the first race's schedule again, this time computing what the racing stores write, if that is cheap.
 */
static void add_values(TvRunner *runner, TvFindings *findings, uint64_t work) {
    bool has_store = false;
    TV_EACH (race, findings->races) {
        const TvEvent *events[] = {&race->first, &race->second};
        for (size_t i = 0; i < TV_COUNT_OF(events); i++)
            if (events[i]->effect == TV_EFFECT_WRITE)
                has_store = runner->lessons.is_stored[events[i]->site.op] = true;
    }
    if (!has_store)
        return;
    tv_plan_again(runner);
    runner->work_left = (uint64_t)tv_min(work, WORK_FOR_VALUES) + WORK_FOR_VALUES;
    const TvReplayRequest request = {.launch = findings->request->launch,
                                     .blocks = findings->request->blocks};
    TvFindings again = tv_no_findings(runner->arena, runner, &request);
    (void)tv_run_schedule(runner, &(TvRun){&again, findings->races.items[0].schedule, .keeps_values = true});
    TvMap by_operations = {.arena = runner->arena};
    TV_EACH (valued, again.races)
        *like_race(&by_operations, valued) = valued;
    TV_EACH (race, findings->races)
        if (*like_race(&by_operations, race))
            copy_values(findings->arena, race, *like_race(&by_operations, race));
}

static bool has_enough(const TvReplayRequest *request, const TvFindings *findings) {
    TV_EACH (race, findings->races)
        if (request->stop_at_race && !race->data_dependent)
            return true;
    return false;
}

static void check_outputs(void *state, TvMachine *machine) {
    (void)state;
    if (tv_checks(machine, TV_CHECK_VALUES))
        tv_check_outputs(machine);
}

/* Gives the most work that one schedule took. */
static uint64_t search(TvRunner *runner, TvFindings *findings, TvReplayResult *result) {
    const TvReplayRequest *request = findings->request;
    const bool explores = request->max_schedules > 1 && request->schedule.count == 0;
    TvExplorer explorer = tv_explorer(runner->arena, explores ? request->max_schedules - 1 : 0);
    TvRun run = {findings, request->schedule, explores ? &explorer : NULL,
                 request->record_steps ? &result->steps : NULL, .inspect = check_outputs};
    uint64_t most_work = 0;
    do {
        const TvFindings earlier = *findings;
        const TvEnding ending = tv_run_schedule(runner, &run);
        run.steps = NULL;
        result->schedules++;
        most_work = (uint64_t)tv_max(most_work, ending.work);
        /* A promise rules out the open values that break it, not the launch. */
        if (ending.halt == TV_HALT_PROMISE && explores && tv_fill_of(run.schedule) != TV_FILL_ZERO) {
            findings->races.count = earlier.races.count;
            findings->violations.count = findings->positions.count = earlier.violations.count;
            continue;
        }
        result->broke_promise = ending.halt == TV_HALT_PROMISE;
        if (ending.reason && (!result->stopped || result->broke_promise))
            result->stopped = tv_format(findings->arena, "%s", ending.reason);
    } while (!result->broke_promise && runner->work_left > 0 && !has_enough(request, findings) &&
             tv_next_schedule(&explorer, &run.schedule));
    return most_work;
}

static void replay(TvRunner *runner, TvFindings *findings, TvReplayResult *result) {
    const uint64_t budget = runner->work_left;
    const uint64_t work = search(runner, findings, result);
    runner->work_left = budget;
    if (!findings->request->omit_causes)
        tv_blame_wraps(runner, findings);
    if (!findings->request->omit_causes || !findings->violations.count)
        tv_follow_suspects(runner, findings);
    result->violations = findings->violations;
    result->positions = findings->positions;
    if (result->broke_promise)
        return;
    if (!findings->request->omit_values) {
        add_values(runner, findings, work);
        runner->work_left = WORK_FOR_DAMAGE;
        tv_find_damage(runner, findings);
    }
    result->races = findings->races;
    result->has_open_order = findings->has_open_order;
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
    TvArena *scratch = tv_arena_new();
    TvError error;
    const TvStorage *storage = tv_lay_out(scratch, problem, request->launch, &error);
    if (storage && request->checks == TV_CHECK_ENSURES) {
        tv_replay_for_ensures(arena, storage, request, &result);
    } else if (storage && check_blocks(scratch, request, &error)) {
        TvRunner runner = tv_runner(scratch, storage, request->max_work ? request->max_work : TV_REPLAY_WORK);
        TvFindings findings = tv_no_findings(arena, &runner, request);
        replay(&runner, &findings, &result);
        if (request->checks & TV_CHECK_VALUES && !result.broke_promise)
            tv_replay_for_globals(arena, storage, request, &result);
    } else {
        result.stopped = tv_format(arena, "%s", error.message);
    }
    const TvViolation *refused = request->checks & TV_CHECK_HARDWARE
                                     ? tv_launch_limit_violation(arena, problem, request->launch)
                                     : NULL;
    if (refused) {
        TV_PUSH(arena, result.violations, *refused);
        TV_PUSH(arena, result.positions, (TvCoordinates){0});
    }
    result.finished = !result.stopped;
    tv_arena_free(scratch);
    return result;
}
