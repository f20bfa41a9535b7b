/* What combination.c and bound_substitution.c build their proofs from. A row is a polynomial known not to be
 * negative.
 */
#ifndef TV_ENCODER_SEARCH_ROWS_H
#define TV_ENCODER_SEARCH_ROWS_H

#include "encoder/search/facts.h"

typedef struct {
    TvTerms rows;
    bool is_not_negative;
    bool has_variable_divisor; /* a quotient by a positive one */
} TvKnowledge;

const TvKnowledge *tv_knowledge_of(TvFacts *facts, TvTerm monomial);

/* By a very short combination. */
bool tv_is_at_least(TvFacts *facts, TvTerm term, TvInt bound);

/* Whether the term is shown not to be negative by putting a bound in the place of one digit after another. */
bool tv_follows_by_bounds(TvFacts *facts, TvTerm term);

/* For q = a / d, where d > 0 has been shown: a - d*q and d - 1 - (a - d*q), with their steps and one for d >=
 * 0. */
typedef struct {
    TvTerm low, high;
} TvRemainderRows;

TvRemainderRows tv_remainder_rows(TvContext *context, TvTerm a, TvTerm d, TvTerm q);

/* Leaves steps for 0 <= r < d, where r is a remainder by d > 0, and returns a - d * (a / d) - r, which is
 * zero. */
TvTerm tv_bound_remainder(TvContext *context, TvTerm remainder);

/* Leaves a step for a / d < n, where a < n * d and d > 0 have been shown. */
void tv_bound_quotient(TvContext *context, TvTerm quotient, TvTerm n);

#endif
