/* One schedule of a replay, from the launch's memory to the end of its last block. */
#ifndef TV_RUNNER_RACE_RUN_H
#define TV_RUNNER_RACE_RUN_H

#include "runner/race/explore.h"

/* What the runs of one replay share. */
typedef struct {
    TvArena *arena; /* lasts for the replay */
    const TvStorage *storage;
    TvLessons lessons;
    const TvRunPlan *plan;
    uint64_t work_left;
} TvRunner;

typedef struct {
    TvFindings *findings; /* its request names the blocks */
    TvCoordinates schedule;
    TvExplorer *explorer; /* or NULL; it is given the neighbouring schedules */
    TvSteps *steps;       /* or NULL */
    TvTaint *taint;       /* or NULL */
    TvStall stall;
    bool keeps_values;

    /* Or NULL. It is called if every block ends, while memory can still be read. */
    void (*inspect)(void *state, TvMachine *machine);
    void *state;
} TvRun;

typedef struct {
    TvHalt halt;
    const char *reason;
    uint64_t work;
} TvEnding;

TvRunner tv_runner(TvArena *arena, const TvStorage *storage, uint64_t work);

/* After a change to `lessons.is_stored`. */
void tv_plan_again(TvRunner *runner);
void tv_compute_all_stores(TvRunner *runner);

TvEnding tv_run_schedule(TvRunner *runner, const TvRun *run);
TvFill tv_fill_of(TvCoordinates schedule);

static inline TvFindings tv_no_findings(TvArena *arena, const TvRunner *runner,
                                        const TvReplayRequest *request) {
    return (TvFindings){.arena = arena, .request = request, .seen = {.arena = runner->arena}};
}

#endif
