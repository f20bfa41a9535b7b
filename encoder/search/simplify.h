/* Finds what a context shows of a term: a wrap that cannot happen, a divisor that is positive, a mask that
 * holds. */
#ifndef TV_ENCODER_SEARCH_SIMPLIFY_H
#define TV_ENCODER_SEARCH_SIMPLIFY_H

#include "encoder/search/facts.h"

/* The launch facts, and each assumption since, simplified by those before it. */
TvFacts *tv_facts_of(TvContext *context);

/* False says only that no proof was found. What is proved joins the facts. */
bool tv_can_prove(TvFacts *facts, TvTerm formula);

/* Pairs for tv_rewrite, each with its steps. `image` is set to what they make of the term. */
TvTerms tv_find_rewrites(TvFacts *facts, TvTerm term, bool may_ask_solver, TvTerm *image);

#endif
