/* The evaluator's reading of memory: single elements, and the shorthands that speak of whole arrays. */
#ifndef TV_MODEL_SHORTHAND_H
#define TV_MODEL_SHORTHAND_H

#include "model/evaluate.h"

typedef struct {
    TvArena *arena;
    const TvStorage *storage;
    bool recorded;
} TvContents;

/* For an array of integers, and a row-major position inside it. */
TvEvaluation tv_read_element(const TvContents *contents, const TvPlacement *array, int64_t position);

/* For memory that lies this many elements after the array's first, within its span. */
TvEvaluation tv_read_at_distance(const TvContents *contents, const TvPlacement *array, int64_t distance);

/* From TV_EXPR_CONTIGUOUS to TV_EXPR_DISJOINT. Adds the number of elements that it looked at to `work`. */
TvEvaluation tv_evaluate_shorthand(const TvContents *contents, TvExprKind kind, const TvPlacement *array,
                                   int64_t *work);

#endif
