#include "runner/race/run.h"

#include "runner/cpu/scheduler.h"
#include "runner/safety/taint.h"

enum { WORK_PER_RUN = 1 << 10 };

void tv_plan_again(TvRunner *runner) {
    runner->plan = tv_plan_run(runner->arena, runner->storage->problem->entry, runner->lessons.is_stored);
}

TvRunner tv_runner(TvArena *arena, const TvStorage *storage, uint64_t work) {
    TvRunner runner = {arena, storage, .work_left = work};
    runner.lessons.is_written = TV_NEW_ARRAY(arena, bool, storage->problem->params.count);
    runner.lessons.is_stored = TV_NEW_ARRAY(arena, bool, storage->problem->entry->ops.count);
    tv_plan_again(&runner);
    return runner;
}

void tv_compute_all_stores(TvRunner *runner) {
    for (size_t op = 0; op < runner->storage->problem->entry->ops.count; op++)
        runner->lessons.is_stored[op] = true;
    tv_plan_again(runner);
}

TvFill tv_fill_of(TvCoordinates schedule) {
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

static TvEnding run_once(TvRunner *runner, const TvRun *run) {
    TvArena *arena = tv_arena_new();
    const TvFill fill = tv_fill_of(run->schedule);
    TvTrace trace = {.signed_parts = {.arena = arena}};
    TvDetector detector = {run->findings, tv_histories_new(arena), .schedule = run->schedule,
                           .step_counts = {.arena = arena}};
    detector.trace = run->explorer ? &trace : NULL;
    detector.keeps_values = run->keeps_values;
    detector.steps = run->steps;
    if (detector.steps)
        *detector.steps = (TvSteps){0};

    TvMachine machine;
    tv_start_machine(&machine, arena, runner->storage, runner->plan, fill);
    machine.detector = &detector;
    machine.lessons = &runner->lessons;
    machine.taint = run->taint;
    machine.stall = run->stall;
    if (run->taint)
        tv_start_taint(run->taint);
    machine.max_work = runner->work_left;
    machine.work = WORK_PER_RUN;
    TvScheduler scheduler = tv_scheduler(&machine, run->findings->request->blocks);
    follow(&scheduler, run->schedule);
    tv_run_blocks(&scheduler);

    if (run->inspect && machine.halt == TV_RUNNING)
        run->inspect(run->state, &machine);
    if (run->explorer && machine.halt != TV_HALT_LESSON)
        tv_explore_from(run->explorer, &trace, fill, machine.memory.open_values > 0);
    runner->work_left -= (uint64_t)tv_min(machine.work, runner->work_left);
    TvEnding ending = {machine.halt, NULL, machine.work};
    if (machine.halt != TV_RUNNING)
        ending.reason = tv_format(runner->arena, "%s", machine.halt_reason);
    tv_arena_free(arena);
    return ending;
}

/* Each lesson marks one more parameter or operation, so the loop ends. */
TvEnding tv_run_schedule(TvRunner *runner, const TvRun *run) {
    TvEnding ending = run_once(runner, run);
    for (; ending.halt == TV_HALT_LESSON; ending = run_once(runner, run))
        tv_plan_again(runner);
    return ending;
}
