/* Bounds on quotients by unknown divisors, as in a grouped tile order. */
#ifndef TV_ENCODER_SEARCH_QUOTIENT_H
#define TV_ENCODER_SEARCH_QUOTIENT_H

#include "encoder/search/facts.h"

/* Adds to the facts what it finds about the quotients in the term. */
void tv_bound_quotients(TvFacts *facts, TvTerm term);

#endif
