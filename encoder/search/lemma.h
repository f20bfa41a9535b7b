/* All that the solver is ever told about multiplication and the atoms. A lemma that is too large to build is
 * truth. */
#ifndef TV_ENCODER_SEARCH_LEMMA_H
#define TV_ENCODER_SEARCH_LEMMA_H

#include "encoder/search/steps.h"

/* p >= 0 and q >= 0 imply p*q >= 0. */
TvTerm tv_sign_lemma(TvTerm p, TvTerm q);

/* p == 0 implies p*q == 0. */
TvTerm tv_zero_lemma(TvTerm p, TvTerm q);

/* p, q, r, s >= 0 imply p*q + r*s >= 0. Monomials that cancel need no name. */
TvTerm tv_double_sign_lemma(TvTerm p, TvTerm q, TvTerm r, TvTerm s);

/* Fixes the atom's value from its arguments. Truth for a symbol. */
TvTerm tv_definition(TvTerm atom);

#endif
