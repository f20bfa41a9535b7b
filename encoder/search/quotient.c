#include "encoder/search/quotient.h"

#include "encoder/search/budgets.h"
#include "encoder/search/division.h"
#include "encoder/search/rows.h"
#include "encoder/search/simplify.h"

static void add_factors(TvTerm monomial, TvTerms *bounds) {
    for (size_t j = 0; j < tv_degree(monomial); j++) {
        TvTerm factor = tv_factor(monomial, j);
        if (!(factor->roles & TV_INSTANCE_ROLES) && !tv_terms_contain(*bounds, factor))
            TV_PUSH(monomial->logic->arena, *bounds, factor);
    }
}

/* The dividend is a remainder, spelt x % m or x - m * (x / m). The guesses are the factors of m. */
static TvTerms guess_bounds(TvTerm dividend) {
    TvTerms bounds = {0};
    for (size_t i = 0; i < tv_monomial_count(dividend); i++)
        for (size_t j = 0; j < tv_degree(tv_monomial(dividend, i)); j++) {
            TvTerm factor = tv_factor(tv_monomial(dividend, i), j);
            bool divides = factor->kind == TV_TERM_MODULO || factor->kind == TV_TERM_DIVIDE;
            if (divides && (factor->roles & TV_INSTANCE_ROLES) &&
                tv_monomial_count(factor->arguments[1]) == 1)
                add_factors(tv_monomial(factor->arguments[1], 0), &bounds);
        }
    return bounds;
}

/* For m > 0, x - m * (x / m) and x % m are below m. */
static void bound_remainders(TvFacts *facts, TvTerm dividend) {
    TvTerms parts = tv_subterms(dividend);
    TV_EACH (part, parts) {
        bool divides = (*part)->kind == TV_TERM_MODULO || (*part)->kind == TV_TERM_DIVIDE;
        TvTerm modulus = divides && ((*part)->roles & TV_INSTANCE_ROLES) ? (*part)->arguments[1] : NULL;
        if (!modulus || tv_is_number(modulus) || !tv_can_prove(facts, tv_positive(modulus)))
            continue;
        TvTerm dividend_of_part = (*part)->arguments[0];
        if (!tv_try_multiply(modulus, tv_divide(dividend_of_part, modulus)))
            continue;
        if ((*part)->kind == TV_TERM_MODULO)
            tv_bound_remainder(facts->context, *part);
        tv_add_fact(
            facts,
            (*part)->kind == TV_TERM_MODULO
                ? tv_less(*part, modulus)
                : tv_not_negative(tv_remainder_rows(facts->context, dividend_of_part, modulus, *part).high),
            TV_FACT_DERIVED);
    }
}

/* For d > 0, a < n * d gives a / d < n. A minimum is one of its arguments. */
static bool is_below(TvFacts *facts, TvTerm quotient, TvTerm bound) {
    TvTerm dividend = quotient->arguments[0], divisor = quotient->arguments[1];
    TvTerms divisors = divisor->kind == TV_TERM_MINIMUM ? tv_arguments(divisor) : TV_TERMS(divisor);
    TV_EACH (each, divisors) {
        TvTerm multiple = tv_try_multiply(bound, *each);
        TvTerms pairs;
        if (!multiple || !tv_can_prove(facts, tv_align_divisions(facts, tv_less(dividend, multiple), &pairs)))
            return false;
        tv_note_preimage(facts->context, tv_less(dividend, multiple), pairs);
    }
    if (!tv_try_multiply(bound, divisor) || !tv_try_multiply(quotient, divisor) ||
        !tv_can_prove(facts, tv_positive(divisor)))
        return false;
    if (divisor->kind == TV_TERM_MINIMUM)
        tv_derive(facts->context, TV_BY_BRANCHES,
                  TV_TERMS(tv_plus(tv_subtract(tv_multiply(bound, divisor), dividend), -1), divisor, bound));
    tv_bound_quotient(facts->context, quotient, bound);
    return true;
}

void tv_bound_quotients(TvFacts *facts, TvTerm term) {
    TvTerms parts = tv_subterms(term);
    TV_EACH (part, parts) {
        TvTerm quotient = *part;
        if (quotient->kind != TV_TERM_DIVIDE || !(quotient->arguments[1]->roles & TV_INSTANCE_ROLES))
            continue;
        TvTerms bounds = guess_bounds(quotient->arguments[0]);
        if (bounds.count)
            bound_remainders(facts, quotient->arguments[0]);
        for (size_t i = 0; i < bounds.count && i < TV_QUOTIENT_MAX_GUESSES; i++) {
            TvTerm bounded = tv_less(quotient, bounds.items[i]);
            if (tv_is_known(facts, bounded))
                break;
            if (is_below(facts, quotient, bounds.items[i])) {
                tv_add_fact(facts, bounded, TV_FACT_DERIVED);
                break;
            }
        }
    }
}
