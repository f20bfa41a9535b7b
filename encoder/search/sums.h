/* Guesses lemmas that bound a combination of prefix sums, for the induction in check/ensures.c. */
#ifndef TV_ENCODER_SEARCH_SUMS_H
#define TV_ENCODER_SEARCH_SUMS_H

#include "encoder/check/ensures.h"

TvTerms tv_guess_lemmas(const TvInduction *induction);

#endif
