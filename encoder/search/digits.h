/* From a*d + r == 0 and -d < r < d to a == 0 and r == 0. */
#ifndef TV_ENCODER_SEARCH_DIGITS_H
#define TV_ENCODER_SEARCH_DIGITS_H

#include "encoder/search/facts.h"

typedef bool (*TvProver)(TvContext *context, TvTerm formula);

/* Simpler equations that follow from `term == 0` in the context, or NULL. */
TvTerm tv_split_digits(TvContext *context, TvTerm term, TvProver proves);

#endif
