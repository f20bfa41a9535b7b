/* Decides formulas with products, by linear queries: whatever a model gets wrong (a product, a fact that
 * was held back, an instance of a schema) is added, and the solver is asked again. */
#ifndef TV_ENCODER_LOGIC_SEARCH_H
#define TV_ENCODER_LOGIC_SEARCH_H

#include "encoder/logic/context.h"
#include "encoder/logic/smt.h"
#include "encoder/logic/valuation.h"

typedef struct TvSearch TvSearch;

/* The context's facts are taken to hold. */
TvSearch *tv_search_open(const TvContext *context);
void tv_search_close(TvSearch *search);

void tv_search_assert(TvSearch *search, TvTerm formula);

/* A formula that must hold, but is shown to the solver only if a model breaks it. */
void tv_search_hold_back(TvSearch *search, TvTerm formula);

/* The assumptions hold for this call only. "Satisfiable" is exact for arithmetic but for wide bitwise ands,
 * and a schema has been tried at a few instances only. */
TvAnswer tv_search_solve(TvSearch *search, TvTerms assumptions, int rounds);

/* A quick attempt that says nothing of products but their signs. */
bool tv_search_refutes_linearly(TvSearch *search, TvTerms assumptions);

/* The last model, which is a true one only after "satisfiable". NULL before any. */
TvValuation *tv_search_model(const TvSearch *search);

/* The atoms and products that the solver has been shown, and the formulas. */
TvTerms tv_search_names(const TvSearch *search);
TvTerms tv_search_assertions(const TvSearch *search);

#endif
