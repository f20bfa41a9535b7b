/* The value of a contract's expression at a launch, as Python would compute it. */
#ifndef TV_MODEL_EVALUATE_H
#define TV_MODEL_EVALUATE_H

#include "model/storage.h"

typedef enum {
    TV_EVALUATED,
    TV_NOT_GIVEN,    /* it depends on contents that a recorded launch does not give */
    TV_UNDETERMINED, /* too much work, or a value beyond 2^126 */
    TV_UNDEFINED,    /* Python would raise an exception */
} TvEvaluationStatus;

typedef struct {
    TvEvaluationStatus status;
    TvInt value;
    const char *note; /* why there is no value, or why a condition is false; may be NULL */
} TvEvaluation;

/* A `recorded` launch has only the contents that it gives. Any other has those of tv_initial_element. */
TvEvaluation tv_evaluate(TvArena *arena, const TvStorage *storage, const TvExpr *expr, bool recorded);

/* An operation from TV_EXPR_NEGATE to TV_EXPR_NOT_EQUAL. One with a single operand ignores `b`. */
TvEvaluation tv_apply(TvExprKind kind, TvInt a, TvInt b);

static inline TvEvaluation tv_evaluated(TvInt value) {
    return (TvEvaluation){TV_EVALUATED, value, NULL};
}

#endif
