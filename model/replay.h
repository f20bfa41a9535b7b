/* How the prover asks the interpreter to reproduce a candidate. Neither includes the other. */
#ifndef TV_MODEL_REPLAY_H
#define TV_MODEL_REPLAY_H

#include "model/verdict.h"

typedef struct {
    const TvLaunch *launch;
    TvBlocks blocks; /* empty for the whole grid; the others count as scheduled later */

    /* Budgets count work, not time, so that a result does not depend on the machine's load. */
    uint64_t max_work;      /* lanes computed or accessed, over all schedules; 0 for the default */
    unsigned max_schedules; /* 0 and 1 both mean one */
    TvCoordinates schedule; /* a race's recorded choices, to follow instead of exploring */
} TvReplayRequest;

typedef struct {
    TvRaces races;       /* one instance for each pair of operations and kind */
    TvWarnings warnings; /* one for each operation that leaves its allocation or its index space */
    bool finished;       /* every block of every schedule tried ran to its end */
    const char *stopped; /* otherwise why not */
    bool
        broke_promise; /* an `assume` or a no-wrap flag failed: the launch is not allowed, and has no races */
} TvReplayResult;

typedef TvReplayResult (*TvReplayer)(TvArena *arena, const TvProblem *problem,
                                     const TvReplayRequest *request);

#endif
