#include "encoder/check/lemma.h"

TvTerm tv_sign_lemma(TvTerm p, TvTerm q) {
    TvTerm zero = tv_number(p->logic, 0);
    return tv_double_sign_lemma(p, q, zero, zero);
}

TvTerm tv_zero_lemma(TvTerm p, TvTerm q) {
    TvTerm product = tv_try_multiply(p, q);
    if (!product)
        return p->logic->truth;
    TvTerm premise = tv_is_zero(p);
    return tv_implies(premise, tv_is_zero(product));
}

TvTerm tv_double_sign_lemma(TvTerm p, TvTerm q, TvTerm r, TvTerm s) {
    TvSum sum;
    tv_sum_start(&sum, p->logic);
    tv_sum_add_product(&sum, 1, p, q);
    tv_sum_add_product(&sum, 1, r, s);
    if (sum.overflowed)
        return p->logic->truth;
    TvTerm premises = p->logic->truth;
    TvTerms factors = TV_TERMS(p, q, r, s);
    TV_EACH (factor, factors)
        premises = tv_and(premises, tv_not_negative(*factor));
    return tv_implies(premises, tv_not_negative(tv_sum_finish(&sum)));
}

static TvTerm define_division(TvTerm term) {
    TvTerm dividend = term->arguments[0], divisor = term->arguments[1];
    TvTerm quotient = tv_atom(TV_TERM_DIVIDE, tv_arguments(term), 0);
    TvTerm remainder = tv_atom(TV_TERM_MODULO, tv_arguments(term), 0);
    TvTerms facts = {0};
    tv_add_conjuncts(&facts, tv_equal(dividend, tv_add(tv_multiply(quotient, divisor), remainder)));
    TvTerm within = tv_below(remainder, divisor);
    tv_add_conjuncts(&facts, tv_implies(tv_positive(divisor), within));
    if (!tv_is_number(divisor)) {
        TvTerm is_natural = tv_not_negative(dividend);
        is_natural = tv_and(is_natural, tv_positive(divisor));
        tv_add_conjuncts(&facts, tv_implies(is_natural, tv_not_negative(quotient)));
    }
    if (divisor->range.low <= 0) {
        TvTerm vanishes = tv_is_zero(quotient);
        tv_add_conjuncts(&facts, tv_implies(tv_is_zero(divisor), vanishes));
    }
    if (divisor->range.low < 0) {
        TvTerm negated = tv_times(divisor, -1);
        within = tv_below(tv_times(remainder, -1), negated);
        tv_add_conjuncts(&facts, tv_implies(tv_positive(negated), within));
    }
    return tv_all(term->logic, facts);
}

/* Halves both operands bit by bit, so that each digit rests on the quotient before it. */
static TvTerm define_bit_and(TvTerm term) {
    TvTerm a = term->arguments[0], b = term->arguments[1];
    TvTerm two = tv_number(term->logic, 2), value = tv_number(term->logic, 0);
    for (int bit = 0; bit < term->bits; bit++) {
        TvTerm left = tv_divide(a, two), right = tv_divide(b, two);
        TvTerm both = tv_minimum(tv_subtract(a, tv_times(left, 2)), tv_subtract(b, tv_times(right, 2)));
        value = tv_add(value, tv_times(both, tv_power_of_two(bit)));
        a = left;
        b = right;
    }
    return tv_equal(term, value);
}

static TvTerm define_by_cases(TvTerm term, TvTerm condition, TvTerm then, TvTerm otherwise) {
    TvTerm taken = tv_implies(condition, tv_literal(TV_TERM_ZERO, tv_subtract(term, then)));
    return tv_and(taken, tv_or(condition, tv_literal(TV_TERM_ZERO, tv_subtract(term, otherwise))));
}

TvTerm tv_definition(TvTerm term) {
    const TvTerm *arguments = term->arguments;
    switch (term->kind) {
    case TV_TERM_DIVIDE:
    case TV_TERM_MODULO: return define_division(term);
    case TV_TERM_MINIMUM:
        return define_by_cases(term, tv_at_most(arguments[0], arguments[1]), arguments[0], arguments[1]);
    case TV_TERM_CHOICE: return define_by_cases(term, arguments[0], arguments[1], arguments[2]);
    case TV_TERM_WRAP: {
        TvInt half = tv_power_of_two(term->bits - 1);
        TvTerm laps = tv_divide(tv_plus(arguments[0], half), tv_number(term->logic, 2 * half));
        return tv_equal(term, tv_subtract(arguments[0], tv_times(laps, 2 * half)));
    }
    case TV_TERM_BIT_AND: return define_bit_and(term);
    default: return term->logic->truth;
    }
}
