/* Decides formulas with products, by linear queries: whatever a model gets wrong (a product, a fact that
 * was held back, an instance of an axiom) is added, and the solver is asked again. */
#ifndef TV_ENCODER_SEARCH_REFINEMENT_H
#define TV_ENCODER_SEARCH_REFINEMENT_H

#include "encoder/check/smt.h"
#include "encoder/search/facts.h"
#include "encoder/search/valuation.h"

typedef struct TvRefinement TvRefinement;

/* The context's facts are taken to hold. */
TvRefinement *tv_refinement_open(const TvContext *context);
void tv_refinement_close(TvRefinement *search);

void tv_refinement_assert(TvRefinement *search, TvTerm formula);

/* A formula that must hold, but is shown to the solver only if a model breaks it. */
void tv_refinement_hold_back(TvRefinement *search, TvTerm formula);

/* The assumptions hold for this call only. "Satisfiable" is exact for arithmetic but for wide bitwise ands,
 * and an axiom has been tried at a few instances only. */
TvAnswer tv_refinement_solve(TvRefinement *search, TvTerms assumptions, int rounds);

/* A quick attempt that says nothing of products but their signs. */
bool tv_refinement_refutes_linearly(TvRefinement *search, TvTerms assumptions);

/* The last model, which is a true one only after "satisfiable". NULL before any. */
TvValuation *tv_refinement_model(const TvRefinement *search);

/* The atoms and products that the solver has been shown, and the formulas. */
TvTerms tv_refinement_names(const TvRefinement *search);
TvTerms tv_refinement_assertions(const TvRefinement *search);

#endif
