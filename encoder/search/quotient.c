#include "encoder/search/quotient.h"

#include "encoder/search/certificate.h"
#include "encoder/search/division.h"
#include "encoder/search/simplify.h"

enum { MAX_GUESSES = 4 };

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

static void learn(TvContext *context, TvTerm consequence) {
    tv_certify_step(context, consequence);
    tv_add_fact(context, consequence, TV_FACT_DERIVED);
}

/* For m > 0, x - m * (x / m) and x % m are below m. */
static void bound_remainders(TvContext *context, TvTerm dividend) {
    TvTerms parts = tv_subterms(dividend);
    TV_EACH (part, parts) {
        bool divides = (*part)->kind == TV_TERM_MODULO || (*part)->kind == TV_TERM_DIVIDE;
        TvTerm modulus = divides && ((*part)->roles & TV_INSTANCE_ROLES) ? (*part)->arguments[1] : NULL;
        if (!modulus || tv_is_number(modulus) || !tv_entails(context, tv_positive(modulus)))
            continue;
        TvTerm whole = (*part)->kind == TV_TERM_DIVIDE ? tv_try_multiply(modulus, *part) : NULL;
        if (whole || (*part)->kind == TV_TERM_MODULO)
            learn(context, tv_less(whole ? tv_subtract((*part)->arguments[0], whole) : *part, modulus));
    }
}

/* For d > 0, a < n * d gives a / d < n. A minimum is one of its arguments. */
static bool is_below(TvContext *context, TvTerm quotient, TvTerm bound) {
    TvTerm dividend = quotient->arguments[0], divisor = quotient->arguments[1];
    TvTerms divisors = divisor->kind == TV_TERM_MINIMUM ? tv_arguments(divisor) : TV_TERMS(divisor);
    TV_EACH (each, divisors) {
        TvTerm multiple = tv_try_multiply(bound, *each);
        if (!multiple || !tv_entails(context, tv_align_divisions(context, tv_less(dividend, multiple))))
            return false;
    }
    return tv_entails(context, tv_positive(divisor));
}

void tv_bound_quotients(TvContext *context, TvTerm term) {
    TvTerms parts = tv_subterms(term);
    TV_EACH (part, parts) {
        TvTerm quotient = *part;
        if (quotient->kind != TV_TERM_DIVIDE || !(quotient->arguments[1]->roles & TV_INSTANCE_ROLES))
            continue;
        TvTerms bounds = guess_bounds(quotient->arguments[0]);
        if (bounds.count)
            bound_remainders(context, quotient->arguments[0]);
        for (size_t i = 0; i < bounds.count && i < MAX_GUESSES; i++) {
            TvTerm bounded = tv_less(quotient, bounds.items[i]);
            if (tv_is_known(context, bounded))
                break;
            if (is_below(context, quotient, bounds.items[i])) {
                learn(context, bounded);
                break;
            }
        }
    }
}
