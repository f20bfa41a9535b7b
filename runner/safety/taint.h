/* Follows lanes through a run: those that the IR leaves undefined, or else those that wrapped. Beside each
 * lane lies its taint, with one bit for each operation that it may owe such a value to. */
#ifndef TV_RUNNER_SAFETY_TAINT_H
#define TV_RUNNER_SAFETY_TAINT_H

#include "runner/safety/safety.h"

enum { TV_MAX_TAINT_SOURCES = 64 };

/* What a run puts in undefined lanes. */
typedef enum {
    TV_PROBE_ZERO,
    TV_PROBE_NAN, /* -1 for an integer */
    TV_PROBE_ONE,
    TV_PROBE_LARGE,
    TV_PROBE_NEGATIVE,
    TV_PROBE_COUNTING,
    TV_PROBE_COUNT
} TvProbe;

typedef struct {
    const TvOp *op;
    TvBlocks sinks; /* the first few blocks in which it reached a store, an address or a branch */

    /* The latest lane that it gave such a value; of wraps, the first of its latest execution. */
    TvBlock block;
    TvCoordinates iterations;
    uint32_t lane;
    uint64_t operands[2], value;
    TvStripe place;      /* an access's */
    TvCoordinates lanes; /* all such lanes of that execution */
    bool is_unwritten;   /* it read empty memory, as against being masked */
} TvTaintSource;

typedef struct {
    const TvOp *op;
    uint64_t value;
} TvSinkValue;

typedef TV_LIST(TvSinkValue) TvSinkValues;

struct TvTaint {
    TvArena *arena;
    bool follows_wraps;
    TV_LIST(TvTaintSource) sources; /* by bit */
    uint64_t of_arithmetic;         /* the bits of sources that are no access */

    /* With `probed`, the run logs what that operation's lanes make of each sink; or, given such a log, ends
     * with a violation at the first sink that differs from it. */
    const TvOp *probed;
    TvProbe own, others;
    uint64_t own_lanes, most_own_lanes; /* later ones are given zero */
    TvSinkValues log;
    const TvSinkValues *expected;
    size_t compared;
};

static inline uint64_t *tv_taints(const TvThread *thread, const TvValue *value) {
    return tv_lanes_in(thread, thread->taints, value);
}

/* taint.c */
void tv_start_taint(TvTaint *taint);
void tv_taint_results(TvThread *thread, const TvOp *op); /* of a pure operation, once it is computed */
void tv_taint_loaded(TvThread *thread, const TvOp *op);

/* Gives these lanes of the result the operation's own bit, and their probe. NULL unless that execution
 * becomes the source's latest. */
TvTaintSource *tv_taint_lanes(TvThread *thread, const TvOp *op, const int64_t *lanes, size_t count);

/* sinks.c */
void tv_check_branch(TvThread *thread, const TvOp *op);
void tv_check_access_inputs(TvThread *thread, const TvOp *op); /* once its footprint is known */

#endif
