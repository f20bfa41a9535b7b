/* From a*d + r == 0 and -d < r < d to a == 0 and r == 0. */
#ifndef TV_ENCODER_SEARCH_DIGITS_H
#define TV_ENCODER_SEARCH_DIGITS_H

#include "encoder/search/facts.h"

typedef bool (*TvProver)(TvFacts *facts, TvTerm formula);

/* Simpler equations that follow from `term == 0` in the facts, or NULL. */
TvTerm tv_split_digits(TvFacts *facts, TvTerm term, TvProver proves);

/* The same, where radix * digit + rest == 0 and -radix < rest < radix have been shown. */
TvTerm tv_note_digits(TvContext *context, TvTerm radix, TvTerm digit, TvTerm rest);

#endif
