/* Ways to make terms that no proof rests on. */
#ifndef TV_ENCODER_SEARCH_TERMS_H
#define TV_ENCODER_SEARCH_TERMS_H

#include "encoder/semantics/term.h"

/* A new symbol at each call. Its key depends on what was built before it. */
TvSymbol *tv_fresh_symbol(TvLogic *logic, TvRole role, TvRange range, const char *name);
TvTerm tv_fresh_variable(TvLogic *logic, TvRole role, TvRange range, const char *name);

/* The monomials with one sign. In a difference of two indices, these tend to be one of the two. */
TvTerm tv_part_with_sign(TvTerm term, bool positive);

#endif
