#include "runner/cpu/scheduler.h"

#include <inttypes.h>
#include <string.h>

#include "runner/cpu/unknown.h"

enum { INTERLEAVED_BLOCKS = 8 };

TvScheduler tv_scheduler(TvMachine *machine, TvBlocks blocks) {
    const int64_t *grid = machine->memory.storage->launch->grid;
    TvInt count = blocks.count > 0 ? (TvInt)blocks.count : (TvInt)grid[0] * grid[1] * grid[2];
    TvScheduler scheduler = {.machine = machine, .blocks = blocks, .end = (int64_t)tv_min(count, INT64_MAX)};
    scheduler.started_early.arena = machine->memory.arena;
    return scheduler;
}

TvBlock tv_block_at(const TvScheduler *scheduler, int64_t ordinal) {
    const int64_t *grid = scheduler->machine->memory.storage->launch->grid;
    if (scheduler->blocks.count > 0)
        return scheduler->blocks.items[ordinal];
    return (TvBlock){{ordinal % grid[0], ordinal / grid[0] % grid[1], ordinal / grid[0] / grid[1]}};
}

/* It becomes the last of the live ones. */
static bool start(TvScheduler *scheduler, int64_t ordinal) {
    TvThread *thread = scheduler->spare.count > 0 ? scheduler->spare.items[--scheduler->spare.count]
                                                  : tv_new_thread(scheduler->machine);
    if (!thread)
        return false;
    if (scheduler->on_start)
        scheduler->on_start(scheduler->context, ordinal);
    tv_start_block(thread, tv_block_at(scheduler, ordinal), ordinal);
    TV_PUSH(scheduler->machine->memory.arena, scheduler->live, thread);
    return true;
}

static TvPause resume(TvScheduler *scheduler, size_t position, bool one_step) {
    TvThread **place = &scheduler->live.items[position];
    TvPause pause = tv_resume(*place, one_step);
    scheduler->yields += pause == TV_PAUSE_YIELDED;
    if (pause == TV_PAUSE_FINISHED) {
        TV_PUSH(scheduler->machine->memory.arena, scheduler->spare, *place);
        memmove(place, place + 1, (--scheduler->live.count - position) * sizeof *place);
    }
    return pause;
}

void tv_step_block(TvScheduler *scheduler, int64_t ordinal) {
    if (ordinal < 0 || ordinal >= scheduler->end)
        return;
    void **started = tv_map_place(&scheduler->started_early, &ordinal, sizeof ordinal);
    if (!*started && !start(scheduler, ordinal))
        return;
    *started = scheduler;
    size_t position = 0;
    while (position < scheduler->live.count && scheduler->live.items[position]->ordinal != ordinal)
        position++;
    /* A spinning block first pauses at the end of the pass that it is in. */
    for (int waits = 0; position < scheduler->live.count && waits < 2;) {
        TvPause pause = resume(scheduler, position, true);
        if (pause != TV_PAUSE_WAITING && pause != TV_PAUSE_YIELDED)
            return;
        waits += pause == TV_PAUSE_WAITING;
    }
}

static bool start_next(TvScheduler *scheduler) {
    while (scheduler->next < scheduler->end &&
           tv_map_get(&scheduler->started_early, &scheduler->next, sizeof scheduler->next))
        scheduler->next++;
    return scheduler->next < scheduler->end && start(scheduler, scheduler->next++);
}

static bool run_round(TvScheduler *scheduler, bool one_step) {
    TvMachine *machine = scheduler->machine;
    bool ran = false;
    for (size_t position = 0; position < scheduler->live.count && tv_charge(machine, 1);) {
        const TvThread *thread = scheduler->live.items[position];
        bool can_run = !thread->is_waiting || thread->waits_since != machine->changes;
        ran |= can_run;
        if (!can_run || resume(scheduler, position, one_step) != TV_PAUSE_FINISHED)
            position++;
    }
    return ran;
}

void tv_run_blocks(TvScheduler *scheduler) {
    TvMachine *machine = scheduler->machine;
    const TvOp *call = machine->plan->unstated_call;
    if (call && !machine->detector)
        tv_halt_at_unknown(machine, call);
    while (machine->halt == TV_RUNNING) {
        bool started = start_next(scheduler);
        if (!run_round(scheduler, false) && !started)
            break;
    }
    if (call || machine->left_out_for)
        tv_halt_at_unknown(machine, call ? call : machine->left_out_for);
    if (scheduler->live.count > 0) {
        const int64_t *id = scheduler->live.items[0]->block.id;
        tv_halt(machine, TV_HALT_LIMIT, NULL, "block (%" PRId64 ", %" PRId64 ", %" PRId64 ") spins for ever",
                id[0], id[1], id[2]);
    }
}

/* A block that yields or waits may need one that has not started. */
void tv_interleave_blocks(TvScheduler *scheduler) {
    do {
        while (scheduler->live.count < INTERLEAVED_BLOCKS + scheduler->yields && start_next(scheduler))
            continue;
    } while (scheduler->machine->halt == TV_RUNNING && run_round(scheduler, true));
    tv_run_blocks(scheduler);
}
