/* Short proofs without the solver: a polynomial is bounded by subtracting multiples of known inequalities. */
#ifndef TV_ENCODER_SEARCH_COMBINATION_H
#define TV_ENCODER_SEARCH_COMBINATION_H

#include "encoder/search/facts.h"

/* False says only that no short proof was found. */
bool tv_is_obvious(TvContext *context, TvTerm formula);

/* Searches for about as long as one call of the solver takes. */
bool tv_has_long_chain(TvContext *context, TvTerm formula);

/* The lemmas by which chains prove the inequalities in the formula, for a certificate. */
TvTerms tv_lemmas_of_chain(TvContext *context, TvTerm formula);

TvRange tv_range_in(TvContext *context, TvTerm term);

#endif
