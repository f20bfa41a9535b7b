/* Control flow (`if`, `for`, `loop`, `break`, `continue` and `return`): a loop as one arbitrary iteration,
 * numbered from 0, and when control reaches an operation. The terms are not resolved. */
#ifndef TV_ENCODER_SEMANTICS_LOOP_H
#define TV_ENCODER_SEMANTICS_LOOP_H

#include "encoder/semantics/encoding.h"

struct TvLoop {
    const TvOp *op;
    TvTerm iteration; /* the number 0 in a `loop` that never continues, which stands for an early return */
    TvOps continues, breaks;
    bool may_stop_early; /* an iteration may return, or stall in an inner `loop` */

    /* The last iteration that begins. For a `for` that is finished, the trip count; for a `loop` that never
     * ends, a number beyond all iterations that a proof looks at. */
    TvTerm last_iteration;
    TvTerm lower, upper, step, counter, trips; /* of a `for`; the counter is its value at `iteration` */
    TvTerm invariant;                          /* the checker's */
};

TvLoop *tv_loop(TvEncoding *encoding, const TvOp *op);
TvTerms tv_iterations_around(TvEncoding *encoding, const TvOp *op); /* outermost first */
TvTerms tv_instance_of(TvEncoding *encoding, const TvOp *op);       /* the block's id, and then those */

/* Some value, which may differ for each block, iteration and lane. */
TvTerm tv_unmodelled(TvEncoding *encoding, const TvValue *result, TvTerms lane);

TvTerm tv_block_exists(const TvEncoding *encoding);
TvTerm tv_iteration_begins(const TvLoop *loop);                 /* given that the loop is reached */
TvTerm tv_enters(TvEncoding *encoding, const TvRegion *region); /* given that its operation is reached */
TvTerm tv_goes_past(TvEncoding *encoding, const TvOp *op);      /* to the next, given that it is reached */
TvTerm tv_reached(TvEncoding *encoding, const TvOp *op);        /* exactly when the instance runs */

/* That an iteration which begins is followed by another, or for a `for` by its test. */
TvTerm tv_iteration_continues(TvEncoding *encoding, const TvLoop *loop);

/* What the exit that an iteration takes hands on: `evaluate` on its operand, under the exits' conditions. */
typedef TvTerm (*TvExitEvaluator)(void *state, const TvValue *value);
TvTerm tv_handed_on(TvEncoding *encoding, TvOps exits, size_t position, TvExitEvaluator evaluate,
                    void *state);
TvTerm tv_next_value(TvEncoding *encoding, const TvLoop *loop, size_t position, TvTerms lane);
TvTerm tv_loop_argument(TvEncoding *encoding, const TvValue *argument, TvTerms lane);
TvTerm tv_loop_result(TvEncoding *encoding, const TvValue *result, TvTerms lane);

#endif
