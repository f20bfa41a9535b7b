/* What chain.c and descent.c build their proofs from. A row is a polynomial known not to be negative. */
#ifndef TV_ENCODER_SEARCH_ROWS_H
#define TV_ENCODER_SEARCH_ROWS_H

#include "encoder/search/facts.h"

typedef struct {
    TvTerms rows;
    bool is_not_negative;
    bool has_variable_divisor; /* a quotient by a positive one */
} TvKnowledge;

const TvKnowledge *tv_knowledge_of(TvContext *context, TvTerm monomial);

/* By a very short chain. */
bool tv_is_at_least(TvContext *context, TvTerm term, TvInt bound);

/* Whether the term is shown not to be negative by putting a bound in the place of one digit after another.
 * Adds the multiplications to `lemmas`, unless that is NULL. */
bool tv_descends(TvContext *context, TvTerm term, TvTerms *lemmas);

#endif
