/* Sums and products, kept fully expanded. */
#ifndef TV_ENCODER_SEMANTICS_POLYNOMIAL_H
#define TV_ENCODER_SEMANTICS_POLYNOMIAL_H

#include "encoder/semantics/term.h"

enum { TV_MAX_MONOMIALS = 160, TV_MAX_DEGREE = 10 };

/* Any integer term seen as constant + sum of coefficient * monomial, by rising id of the monomials. */
static inline size_t tv_monomial_count(TvTerm term) {
    return term->kind == TV_TERM_SUM ? term->count : 1;
}

static inline TvTerm tv_monomial(TvTerm term, size_t position) {
    return term->kind == TV_TERM_SUM ? term->arguments[position] : term;
}

static inline TvInt tv_coefficient(TvTerm term, size_t position) {
    return term->kind == TV_TERM_SUM ? term->coefficients[position] : 1;
}

TvInt tv_coefficient_of(TvTerm term, TvTerm monomial);
TvInt tv_content(TvTerm term); /* the greatest common divisor of the coefficients; 0 for a number */

/* A monomial's atoms, in rising order of their ids. The number 1 has none. */
static inline size_t tv_degree(TvTerm monomial) {
    return tv_is_atom(monomial) ? 1 : monomial->count;
}

static inline TvTerm tv_factor(TvTerm monomial, size_t position) {
    return tv_is_atom(monomial) ? monomial : monomial->arguments[position];
}

/* NULL where the divisor does not divide it, or the degree is too high. */
TvTerm tv_monomial_quotient(TvTerm monomial, TvTerm divisor);
TvTerm tv_monomial_product(TvTerm a, TvTerm b);

/* A polynomial being built. Start one with tv_sum_start. */
typedef struct {
    TvLogic *logic;
    size_t count;
    bool overflowed;
    TvInt constant;
    TvTerm monomials[TV_MAX_MONOMIALS];
    TvInt coefficients[TV_MAX_MONOMIALS];
} TvSum;

void tv_sum_start(TvSum *sum, TvLogic *logic);
void tv_sum_add_constant(TvSum *sum, TvInt constant);
void tv_sum_add(TvSum *sum, TvInt scale, TvTerm term);
void tv_sum_add_product(TvSum *sum, TvInt scale, TvTerm a, TvTerm b);
TvTerm tv_sum_finish(const TvSum *sum);

TvTerm tv_add(TvTerm a, TvTerm b);
TvTerm tv_subtract(TvTerm a, TvTerm b);
TvTerm tv_multiply(TvTerm a, TvTerm b);
TvTerm tv_try_multiply(TvTerm a, TvTerm b); /* NULL where it is too large, which then does no harm */
TvTerm tv_plus(TvTerm term, TvInt constant);
TvTerm tv_times(TvTerm term, TvInt scale);

/* term == quotient * scale * monomial + remainder, where the quotient takes all that divides exactly. */
typedef struct {
    TvTerm quotient, remainder;
} TvSplit;

TvSplit tv_split(TvTerm term, TvInt scale, TvTerm monomial);
TvSplit tv_split_by_number(TvTerm term, TvInt scale);

#endif
