/* Bounds on quotients by unknown divisors, as in a grouped tile order. */
#ifndef TV_ENCODER_SEARCH_QUOTIENT_H
#define TV_ENCODER_SEARCH_QUOTIENT_H

#include "encoder/search/facts.h"

/* Adds to the context what it finds about the quotients in the term. */
void tv_bound_quotients(TvContext *context, TvTerm term);

#endif
