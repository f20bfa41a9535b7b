/* Kernels take an index apart and put it together again, and spell one quotient in several ways. */
#ifndef TV_ENCODER_SEARCH_DIVISION_H
#define TV_ENCODER_SEARCH_DIVISION_H

#include "encoder/search/facts.h"

/* Equal to the term wherever the facts hold. It has (a / b) / c for a / (b * c) if it divides a by
 * b elsewhere, and a for d * (a / d) + a % d. It is the term rewritten by the pairs. */
TvTerm tv_align_divisions(TvFacts *facts, TvTerm term, TvTerms *pairs);

#endif
