/* Rewrites terms by what a context shows: a wrap that cannot happen, a divisor that is positive, a mask that
 * holds. Each step is proved from the facts that are already there, so none can justify itself. */
#ifndef TV_ENCODER_SEARCH_SIMPLIFY_H
#define TV_ENCODER_SEARCH_SIMPLIFY_H

#include "encoder/search/facts.h"

/* False says only that no proof was found. What is proved joins the context. */
bool tv_entails(TvContext *context, TvTerm formula);

/* Equal to the term wherever the context's facts hold. The quick form never asks the solver. */
TvTerm tv_simplify(TvContext *context, TvTerm term);
TvTerm tv_simplify_quickly(TvContext *context, TvTerm term);

/* A context whose facts are equivalent to the parent's and the formula. Asking again gives the same one. */
TvContext *tv_assuming(TvContext *parent, TvTerm formula);

#endif
