/* Looks for a model without the solver, by changing one symbol at a time. Most questions that have a model
 * have a plain one, and the solver, to which a product is only a name, takes many rounds to come by it. */
#ifndef TV_ENCODER_SEARCH_LOCAL_H
#define TV_ENCODER_SEARCH_LOCAL_H

#include "encoder/search/valuation.h"

typedef struct TvLocalSearch TvLocalSearch;

/* It lives in `scratch`. Symbols start with their values in `start`, or else with small ones. */
TvLocalSearch *tv_local_search(TvArena *scratch, TvLogic *logic, const TvValuation *start);
void tv_local_require(TvLocalSearch *search, TvTerm formula);

/* Whether all that is required holds after at most `*moves` moves that bring no progress, which are counted
 * off. A move that changes many terms counts for more. Arithmetic is exact. */
bool tv_local_solve(TvLocalSearch *search, int *moves);

/* Has a value for each symbol in what is required. */
TvValuation *tv_local_model(const TvLocalSearch *search);

#endif
