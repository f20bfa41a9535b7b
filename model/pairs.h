/* An `all` that says that keys differ, such as `all(x[i] != x[j] for i in ... for j in ... if ...)`. Only
 * pairs with equal keys can break it, and sorting finds those. */
#ifndef TV_MODEL_PAIRS_H
#define TV_MODEL_PAIRS_H

#include "model/shorthand.h"

typedef struct {
    TvContents contents;
    TvInt variables[TV_MAX_VARIABLES];
    int depth; /* of reductions; notes are made only outside them */
    int64_t work, max_work;
    bool has_read; /* some element whose value is known */
} TvEvaluator;

TvEvaluation tv_evaluate_in(TvEvaluator *evaluator, const TvExpr *expr);

typedef enum { TV_PAIRS_HOLD, TV_PAIRS_HOLD_WHERE_GIVEN, TV_PAIRS_FAIL, TV_PAIRS_UNDECIDED } TvPairsOutcome;

/* Over the generators of `all` from `level` on. On failure the evaluator's variables are a pair that breaks
 * it. Undecided where it has another form, or some part of it has no value for
 * another reason than an element that is not given. */
TvPairsOutcome tv_judge_pairs(TvEvaluator *evaluator, const TvExpr *all, size_t level);

#endif
