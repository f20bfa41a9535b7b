/* How the prover asks the interpreter to reproduce a candidate. Neither includes the other. */
#ifndef TV_MODEL_REPLAY_H
#define TV_MODEL_REPLAY_H

#include "model/verdict.h"

/* The budget of a saved trace. No search for a race may have more, or its trace might not replay. */
enum { TV_REPLAY_WORK = 400000000 };

typedef struct {
    const TvLaunch *launch;
    TvBlocks blocks; /* empty for the whole grid; the others count as scheduled later */

    /* Budgets count work, not time, so that a result does not depend on the machine's load. */
    uint64_t max_work;      /* lanes computed or accessed, over all schedules; 0 for TV_REPLAY_WORK */
    unsigned max_schedules; /* 0 and 1 both mean one */
    TvCoordinates schedule; /* a race's recorded choices, to follow instead of exploring */
    bool record_steps;      /* of the first schedule, for drawing it */
    bool stop_at_race;      /* try no more schedules once one has shown a race that is not data-dependent */
    unsigned checks;        /* the groups whose violations are wanted */
    bool omit_values;       /* save the runs that find what the racing stores write, and the damage */
    bool omit_causes; /* it matters only whether there is a violation, so save the runs that explain one */
    bool omit_races;  /* only violations are wanted */
} TvReplayRequest;

/* An access whose masked lanes, if it has any, give undefined values. */
static inline bool tv_lacks_padding(const TvOp *op) {
    const TvType *type = op->roles.target->type;
    if (op->results.count < 2)
        return false;
    return type->kind == TV_TYPE_TILE ? op->roles.mask && !op->roles.padding && !op->roles.expected
                                      : type->padding == TV_PAD_UNSPECIFIED;
}

typedef TV_LIST(size_t) TvStepNumbers;

/* One execution of an access in which some lane ran. Steps are numbered by their place in the list. */
typedef struct {
    const TvOp *op;
    TvBlock block;
    TvCoordinates iterations;
    const char *array;          /* as in TvEvent, of its first lane */
    TvCoordinates offsets;      /* as in TvEvent, of the lanes in that array; may be cut short */
    TvStepNumbers waits_for;    /* the nearest steps in its input token's history */
    TvStepNumbers observes;     /* an atomic's: the steps of other blocks whose writes it read */
    TvStepNumbers synchronises; /* the steps whose releases it acquired */
} TvStep;

typedef TV_LIST(TvStep) TvSteps;

typedef TV_LIST(TvCoordinates) TvPositions;

typedef struct {
    TvRaces races;           /* one instance for each pair of operations, kind and `data_dependent` */
    TvViolations violations; /* one instance for each operation, kind and array */
    /* For each violation, what is at fault, in row-major order: the undefined lanes of its operation's tile,
     * or up to 2^18 unwritten elements of its array. Empty for the other kinds, and without `record_steps`.
     */
    TvPositions positions;
    bool finished;       /* every block of every schedule tried ran to its end */
    const char *stopped; /* otherwise why not */
    /* An `assume` or a no-wrap flag failed, or with TV_CHECK_BOUNDS an `inbounds`. The run ends there, and
     * has no races. */
    bool broke_promise;
    unsigned schedules; /* that were tried; fewer than allowed if no others differ, or work ran out */
    TvSteps steps;      /* on request, in the order in which they ran; recording may stop at a limit */
    /* Two atomics of one block, with no token between them, whose order could change a result. It is no race.
     */
    bool has_open_order;
} TvReplayResult;

typedef TvReplayResult (*TvReplayer)(TvArena *arena, const TvProblem *problem,
                                     const TvReplayRequest *request);

#endif
