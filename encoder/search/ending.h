/* Guesses for the rules in check/ensures.c. The subject of each request is a TvFinalElement. */
#ifndef TV_ENCODER_SEARCH_ENDING_H
#define TV_ENCODER_SEARCH_ENDING_H

#include "encoder/check/ensures.h"

TvTerms tv_guess_later_writes(const TvFinalElement *ending);
TvTerms tv_guess_values(const TvFinalElement *ending);
TvTerms tv_guess_arrivals(const TvFinalElement *ending);

#endif
