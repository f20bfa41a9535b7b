/* Which values of an entry a run computes, and where a block keeps each of them. */
#ifndef TV_RUNNER_CPU_PLAN_H
#define TV_RUNNER_CPU_PLAN_H

#include "model/op.h"

#define TV_NO_SOURCE ((size_t)0)
#define TV_ANY_SOURCE SIZE_MAX

typedef struct {
    bool is_needed;
    const TvOp *unknown; /* an operation whose value it rests on, and no run has; then it is never needed */
    size_t source;       /* of a pointer or view: 1 + the slot that it always comes from, or TV_ANY_SOURCE */
    size_t lanes;        /* a view keeps its base, then its tensor's sizes, then its strides; a token none */
    size_t offset;       /* in a block's registers */
} TvValuePlan;

typedef struct {
    bool computes; /* some result is needed */
    bool is_read;  /* an atomic whose result has a use */
    bool stores;   /* a write that puts its real value in memory */
    const TvOp *unknown_steering,
        *unknown_stored; /* as for a value: where or whether it acts; what it writes */
} TvOpPlan;

typedef struct {
    TvValuePlan *values; /* by id */
    TvOpPlan *ops;       /* by index */
    size_t register_lanes, depth;
    size_t most_carried, most_carried_lanes; /* by any one `continue` */

    bool has_atomics;  /* or any other access that is not weak */
    bool communicates; /* one of them acquires, or has a result that is used */
    bool has_block_scope;

    /* A library call that may do anything, or NULL. By it or an atomic, operations from one index on may have
     * learnt of other blocks, and those up to another may be made known to them. */
    const TvOp *unstated_call;
    size_t first_learning, last_publishing;
} TvRunPlan;

/* Needed are the values that can reach an address, a mask, a branch, a bound, a promise or a
 * compare-and-swap, and those that the operations marked in `stored` write. With `stored` NULL, all that can
 * be observed are. */
const TvRunPlan *tv_plan_run(TvArena *arena, const TvFunction *entry, const bool *stored);

void tv_find_sources(const TvFunction *entry, TvValuePlan *values);

void tv_add_op_once(TvArena *arena, TvOps *ops, const TvOp *op);

#endif
