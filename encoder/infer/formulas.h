/* A quantity as a product of others. */
#ifndef TV_ENCODER_INFER_FORMULAS_H
#define TV_ENCODER_INFER_FORMULAS_H

#include "encoder/infer/survey.h"

enum { TV_MAX_FACTORS = 4 };

typedef struct {
    const char *text;
    int cost;          /* how far-fetched it is */
    const void *group; /* two factors of one group are never multiplied; may be NULL */
    bool may_repeat;
    const TvInt *values;
    size_t length; /* of a product, in factors */
    const char *factors[TV_MAX_FACTORS];
} TvFormula;

typedef TV_LIST(TvFormula) TvFormulas;

/* Keeps a factor if it divides the subject at every launch, at the lowest cost that it is offered at. */
void tv_offer_factor(const TvSurvey *survey, const TvQuantity *subject, TvFormulas *factors,
                     TvFormula factor);

/* Those that give the subject's values at every launch, cheapest first. A factor that is always 1 says
 * nothing, so it can only stand alone. */
TvFormulas tv_find_products(const TvSurvey *survey, const TvQuantity *subject, TvFormulas factors);

#endif
