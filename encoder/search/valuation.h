/* Values for terms: those that the solver chose, and for all else what follows from them. */
#ifndef TV_ENCODER_SEARCH_VALUATION_H
#define TV_ENCODER_SEARCH_VALUATION_H

#include "encoder/semantics/term.h"

typedef struct TvValuation TvValuation;
struct TvValuation {
    TvMap chosen, derived;
    TvTerms applications;    /* those with a chosen value */
    const TvValuation *base; /* has the variables that are not chosen here; or NULL */
};

TvValuation *tv_valuation_new(TvLogic *logic);
void tv_choose_value(TvValuation *valuation, TvTerm term, TvInt value);
bool tv_chosen_value(const TvValuation *valuation, TvTerm term, TvInt *value); /* false if there is none */

/* Of a literal, or an atom other than a symbol, whose arguments have these values. */
TvInt tv_apply_operation(TvTerm term, const TvInt *values);

/* A formula is 1 or 0. A symbol with no value gets a small one from its range. */
TvInt tv_value_of(TvValuation *valuation, TvTerm term);

/* Whether the value rests on an application that has none. */
bool tv_value_is_guessed(TvValuation *valuation, TvTerm term);

/* What a product's value should be. */
TvInt tv_product_of_factors(TvValuation *valuation, TvTerm monomial);

#endif
