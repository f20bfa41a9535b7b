/* A loop as one arbitrary iteration, numbered from 0. */
#ifndef TV_ENCODER_SEMANTICS_LOOP_H
#define TV_ENCODER_SEMANTICS_LOOP_H

#include "encoder/semantics/encoding.h"

/* The terms are not resolved. */
struct TvLoop {
    const TvOp *op;
    TvTerm iteration; /* the number 0 in a `loop` that never continues, which stands for an early return */
    TvOps continues, breaks;
    bool may_stop_early; /* an iteration may return, or stall in an inner `loop` */

    /* The last iteration that begins. For a `for` that is finished, the trip count; for a `loop` that never
     * ends, a number beyond all iterations that a proof looks at. */
    TvTerm last_iteration;

    /* A `for`. `counter` is the induction variable at `iteration`. */
    TvTerm lower, upper, step, counter, trips;

    TvTerm invariant; /* resolved; see invariant.h */
};

const TvOp *tv_enclosing_loop(const TvOp *op);
bool tv_is_within(const TvOp *op, const TvOp *outer);
TvLoop *tv_loop(TvEncoding *encoding, const TvOp *op);

/* That the iteration begins, given that the loop is reached. */
TvTerm tv_iteration_begins(const TvLoop *loop);

static inline size_t tv_carried_count(const TvOp *loop) {
    return loop->regions.items[0]->arguments.count - (loop->code == TV_OP_FOR);
}

static inline const TvValue *tv_carried_argument(const TvOp *loop, size_t position) {
    return loop->regions.items[0]->arguments.items[position + (loop->code == TV_OP_FOR)];
}

static inline const TvValue *tv_initial_value(const TvOp *loop, size_t position) {
    return tv_operand(loop, position + (loop->code == TV_OP_FOR ? 3 : 0));
}

/* What the exit that an iteration takes hands on: `evaluate` on its operand, under the exits' conditions. */
typedef TvTerm (*TvExitEvaluator)(void *state, const TvValue *value);
TvTerm tv_handed_on(TvEncoding *encoding, TvOps exits, size_t position, TvExitEvaluator evaluate,
                    void *state);
TvTerm tv_next_value(TvEncoding *encoding, const TvLoop *loop, size_t position, TvTerms lane);

TvTerm tv_loop_argument(TvEncoding *encoding, const TvValue *argument, TvTerms lane);
TvTerm tv_loop_result(TvEncoding *encoding, const TvValue *result, TvTerms lane);

#endif
