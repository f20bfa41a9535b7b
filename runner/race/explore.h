/* The schedules that are still worth running, nearest to the first one first. */
#ifndef TV_RUNNER_RACE_EXPLORE_H
#define TV_RUNNER_RACE_EXPLORE_H

#include "runner/race/detector.h"

typedef struct {
    TvArena *arena;
    size_t limit; /* on the schedules ever queued */
    TV_LIST(TvCoordinates) queue;
    size_t taken;
    TvMap queued, signatures;
} TvExplorer;

TvExplorer tv_explorer(TvArena *arena, size_t limit);

/* Queues the neighbours of a schedule that has been run, unless an equivalent one was run before. */
void tv_explore_from(TvExplorer *explorer, const TvTrace *trace, TvFill fill, bool used_fill);

bool tv_next_schedule(TvExplorer *explorer, TvCoordinates *schedule);

#endif
