/* Decides formulas with products, by linear queries: whatever a model gets wrong (a product, a fact that
 * was held back, an instance of an axiom) is added, and the solver is asked again. */
#ifndef TV_ENCODER_SEARCH_REFINEMENT_H
#define TV_ENCODER_SEARCH_REFINEMENT_H

#include "encoder/search/facts.h"
#include "encoder/search/solver.h"
#include "encoder/search/valuation.h"

typedef struct TvRefinement TvRefinement;

/* The facts are taken to hold. */
TvRefinement *tv_refinement_open(const TvFacts *facts);
void tv_refinement_close(TvRefinement *search);

void tv_refinement_assert(TvRefinement *search, TvTerm formula);

/* A formula that must hold, but is shown to the solver only if a model breaks it. */
void tv_refinement_hold_back(TvRefinement *search, TvTerm formula);

/* Starts from the lemmas of an earlier search, which may be closed, and from those of its facts that hold
 * here. */
void tv_refinement_follow(TvRefinement *search, const TvRefinement *earlier);

/* Whether each fact that the solver was shown is known there too. */
bool tv_refinement_holds_in(const TvRefinement *search, const TvFacts *facts);

/* The assumptions hold for this call only. "Satisfiable" is exact for arithmetic but for wide bitwise ands,
 * and an axiom has been tried at a few instances only. */
TvAnswer tv_refinement_solve(TvRefinement *search, TvTerms assumptions, int rounds);

/* The same by the solver alone, and by a local search alone. Their models tend to differ. */
TvAnswer tv_refinement_ask_solver(TvRefinement *search, TvTerms assumptions, int rounds);
bool tv_refinement_guess(TvRefinement *search, TvTerms assumptions, int moves);

/* For a caller that wants a launch, not a proof: where the next local search starts, for it to choose values
 * in. Its base is a plain launch. */
TvValuation *tv_refinement_start(TvRefinement *search);

/* A quick attempt that says nothing of products but their signs. */
bool tv_refinement_refutes_linearly(TvRefinement *search, TvTerms assumptions);

/* The last model, which is a true one only after "satisfiable". NULL before any. */
TvValuation *tv_refinement_model(const TvRefinement *search);

/* The atoms and products that the solver has been shown. */
TvTerms tv_refinement_names(const TvRefinement *search);

/* After "unsatisfiable": all that was asserted holds in the context, but for the goal's negation. */
void tv_note_solved(const TvRefinement *search, TvContext *context, TvTerm goal);

#endif
