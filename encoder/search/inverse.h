/* What equal results of one operation say about its arguments. */
#ifndef TV_ENCODER_SEARCH_INVERSE_H
#define TV_ENCODER_SEARCH_INVERSE_H

#include "encoder/search/facts.h"

/* A formula that follows from `term == 0` in the facts, or NULL. */
TvTerm tv_invert(TvFacts *facts, TvTerm term);

#endif
