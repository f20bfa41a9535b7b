/* Short proofs without the solver: a polynomial is bounded by subtracting multiples of known inequalities. */
#ifndef TV_ENCODER_SEARCH_COMBINATION_H
#define TV_ENCODER_SEARCH_COMBINATION_H

#include "encoder/search/facts.h"

/* False says only that no short proof was found. */
bool tv_is_obvious(TvFacts *facts, TvTerm formula);

/* The same with far less effort, for what is seldom true. */
bool tv_is_plain(TvFacts *facts, TvTerm formula);

/* Searches for about as long as one call of the solver takes. */
bool tv_has_long_combination(TvFacts *facts, TvTerm formula);

/* Leaves no steps, so a bound that a proof needs must be proved again. */
TvRange tv_range_in(TvFacts *facts, TvTerm term);

#endif
