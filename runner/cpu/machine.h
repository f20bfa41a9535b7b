/* One run of a launch: its memory, and its blocks as threads that can be suspended and resumed. */
#ifndef TV_RUNNER_CPU_MACHINE_H
#define TV_RUNNER_CPU_MACHINE_H

#include "model/verdict.h"
#include "runner/cpu/memory.h"
#include "runner/cpu/plan.h"
#include "runner/race/history.h"

typedef struct TvDetector TvDetector;
typedef struct TvAtomicRead TvAtomicRead;
typedef struct TvTaint TvTaint;
typedef TV_LIST(TvStripe) TvStripes;

typedef enum {
    TV_RUNNING,
    TV_HALT_LIMIT,   /* a budget, or something that cannot be interpreted */
    TV_HALT_PROMISE, /* an `assume`, an `inbounds` or a no-wrap flag failed */
    TV_HALT_LESSON,  /* see TvLessons */
} TvHalt;

/* A replay starts by watching only what it sees written, by storing no value, and by taking a large tile's
 * release as one event. Where that turns out to matter it notes so here, and starts again. */
typedef struct {
    bool *is_written; /* by parameter */
    bool *is_stored;  /* by operation */
    bool splits_releases;
} TvLessons;

/* A block that gives up so many turns just before one execution of an access. */
typedef struct {
    const TvEvent *before;
    int64_t turns;
} TvStall;

typedef struct {
    const TvProblem *problem;
    const TvRunPlan *plan;
    TvMemory memory;
    TvDetector *detector; /* NULL in a run for values alone, which halts at an access that is undefined */
    TvLessons *lessons;
    TvTaint *taint; /* or NULL */
    TvStall stall;
    bool reverses_lanes;      /* of an atomic, whose lanes may take effect in any order */
    bool marks_unknown;       /* see TvReferenceOptions */
    const TvOp *left_out_for; /* the unknown value for which a replay has left something out, or NULL */
    bool has_left_out_write;
    bool has_made_null; /* some integer that became a pointer was zero */

    uint64_t work, max_work;
    uint64_t changes;     /* counts what could make a waiting block act differently */
    uint64_t longest_sum; /* of any thread */
    TvHalt halt;
    const char *halt_reason;

    TvStripes footprint; /* of the access in hand */
    uint64_t *staged_lanes;
    TvHistory *staged_histories;
    TV_LIST(double) scratch;
} TvMachine;

/* A region that a block is in. */
typedef struct {
    const TvRegion *region;
    size_t next;
    int64_t pass; /* of a loop */
    TvInt counter, limit, step;
    uint64_t changes_at_start, polls_at_start; /* of this pass */
    int idle_passes;
} TvFrame;

typedef struct {
    TvMachine *machine;
    TvBlock block;
    int64_t ordinal; /* its place among the blocks of the run */
    TvFrame *frames;
    size_t depth;
    uint64_t *registers;
    uint64_t *taints;  /* laid out like the registers, where the machine follows any */
    uint64_t *allocas; /* by operation, where there are any */

    /* By value. A token's is what happens before it. A tile's is the loads that it is computed from, lane
     * for lane. */
    TvHistory *histories;
    const TvAtomicRead *observations;

    uint64_t summed; /* the terms of its matrix multiplies, reductions and scans */
    uint64_t polls;  /* reads whose values it has used */
    unsigned polling_passes;
    uint64_t waits_since; /* the machine's `changes` */
    bool is_waiting;
} TvThread;

typedef enum {
    TV_PAUSE_NONE,
    TV_PAUSE_FINISHED,
    TV_PAUSE_HALTED,
    TV_PAUSE_WAITING, /* it spins, and will until memory changes */
    TV_PAUSE_YIELDED, /* it has polled for long enough to give others a turn */
    TV_PAUSE_STEPPED,
} TvPause;

void tv_start_machine(TvMachine *machine, TvArena *arena, const TvStorage *storage, const TvRunPlan *plan,
                      TvFill fill);

/* The first reason stands. `op` may be NULL. */
__attribute__((format(printf, 4, 5))) void tv_halt(TvMachine *machine, TvHalt halt, const TvOp *op,
                                                   const char *format, ...);

/* Counts work, and halts the machine once it is past any of its limits. True while it runs. */
bool tv_charge(TvMachine *machine, uint64_t work);

/* What the launch passes for an argument of the entry. */
uint64_t tv_slot_bits(const TvStorage *storage, const TvValue *argument);

/* NULL, with the machine halted, where there is no room for it. */
TvThread *tv_new_thread(TvMachine *machine);
void tv_start_block(TvThread *thread, TvBlock block, int64_t ordinal);

/* With `one_step` it pauses after the first access through which blocks can communicate. */
TvPause tv_resume(TvThread *thread, bool one_step);

/* Runs the body of a reduce or scan on the arguments that its registers hold, up to its final yield. */
void tv_run_body(TvThread *thread, const TvRegion *body);

static inline bool tv_is_needed(const TvThread *thread, const TvValue *value) {
    return thread->machine->plan->values[value->id].is_needed;
}

static inline size_t tv_lane_count(const TvThread *thread, const TvValue *value) {
    return thread->machine->plan->values[value->id].lanes;
}

/* A value's place in the registers, or in the taints. */
static inline uint64_t *tv_lanes_in(const TvThread *thread, uint64_t *file, const TvValue *value) {
    return file + thread->machine->plan->values[value->id].offset;
}

/* Bit patterns, zero-extended. */
static inline uint64_t *tv_lanes(const TvThread *thread, const TvValue *value) {
    return tv_lanes_in(thread, thread->registers, value);
}

static inline bool tv_is_step(const TvMachine *machine, const TvOp *op) {
    return machine->plan->communicates && tv_op_is_access(op) && !tv_is_weak(op);
}

#endif
