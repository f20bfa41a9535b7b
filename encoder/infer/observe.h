/* Generalising the recorded launches. Nothing here asks the prover: a relation is observed whether or not it
 * helps. */
#ifndef TV_ENCODER_INFER_OBSERVE_H
#define TV_ENCODER_INFER_OBSERVE_H

#include "encoder/infer/formulas.h"

typedef struct {
    const TvSurvey *survey;
    const TvQuantity **leaders; /* by quantity: the first of those that are taken to be one and the same */
    const char *grid[TV_GRID_AXES]; /* a formula, or NULL for any size */
    TV_LIST(const char *) clauses;
} TvObserver;

static inline const TvQuantity *tv_leader(const TvObserver *observer, const TvQuantity *quantity) {
    return observer->leaders[quantity - observer->survey->quantities.items];
}

/* Fills in `leaders`. */
void tv_tie_sizes(TvObserver *observer);

/* Whether relating these two leaders would relate two axes of one tensor. */
bool tv_share_a_tensor(const TvObserver *observer, const TvQuantity *a, const TvQuantity *b);

/* Whether the axis's block id is taken modulo this quantity, or one that is tied to it. That the two were
 * equal then only shows that no test made the remainder matter. */
bool tv_wraps_axis(const TvObserver *observer, const TvQuantity *quantity, const TvQuantity *axis);

/* Fills in one axis of `grid`, and adds the other formulas that the axis equals. */
void tv_observe_grid_axis(TvObserver *observer, int number);

/* Adds it, if it is new and the launches meet it. */
__attribute__((format(printf, 2, 3))) bool tv_observe_clause(TvObserver *observer, const char *format, ...);

#endif
