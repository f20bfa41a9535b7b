#include "encoder/search/inverse.h"

#include "encoder/search/combination.h"

/* If m divides g*t, then m / gcd(g, m) divides t. This undoes a multiplicative hash. */
static TvTerm without_multiplier(TvTerm multiple, TvInt modulus) {
    TvInt multiplier = tv_gcd(tv_content(multiple), multiple->constant);
    if (multiplier <= 1)
        return NULL;
    TvTerm rest = tv_split_by_number(multiple, multiplier).quotient;
    return tv_is_zero(tv_modulo(rest, tv_number(rest->logic, modulus / tv_gcd(multiplier, modulus))));
}

/* The gap between the arguments is a multiple of the modulus. */
static TvTerm invert_remainders(TvContext *context, TvTerm gap, TvTerm modulus) {
    if (tv_is_obvious(context, tv_less(gap, modulus)) &&
        tv_is_obvious(context, tv_positive(tv_add(gap, modulus))))
        return tv_is_zero(gap);
    return tv_is_number(modulus) ? without_multiplier(gap, modulus->constant) : NULL;
}

/* The dividends lie as far apart as the remainders. */
static TvTerm invert_quotients(TvContext *context, TvTerm a, TvTerm b) {
    TvTerm divisor = a->arguments[1], remainder = tv_modulo(a->arguments[0], divisor);
    TvTerm gap = tv_subtract(a->arguments[0], b->arguments[0]);
    TvTerm remainder_gap = tv_subtract(remainder, tv_modulo(b->arguments[0], divisor));
    return tv_is_known(context, tv_is_zero(remainder_gap)) ? tv_is_zero(gap) : tv_equal(gap, remainder_gap);
}

/* x ^ c is x + c - 2 * (x & c), and is one-to-one in the low bits of x. */
static TvTerm invert_xor(TvTerm term, size_t first, size_t second) {
    TvTerm a = tv_monomial(term, first), b = tv_monomial(term, second);
    TvInt coefficient = tv_coefficient(term, first);
    if (b->kind != TV_TERM_BIT_AND || a->bits != b->bits || coefficient != -tv_coefficient(term, second) ||
        tv_abs(coefficient) != 2)
        return NULL;
    TvTerm rest = tv_times(tv_subtract(term, tv_times(tv_subtract(a, b), coefficient)), -coefficient / 2);
    for (size_t i = 0; i < 4; i++) {
        TvTerm gap = tv_subtract(a->arguments[i / 2], b->arguments[i % 2]);
        if (a->arguments[1 - i / 2] == b->arguments[1 - i % 2] &&
            tv_is_value(tv_reduce(tv_subtract(rest, gap), a->bits), 0))
            return tv_and(tv_equal(a, b), tv_is_zero(rest));
    }
    return NULL;
}

static TvTerm invert_pair(TvContext *context, TvTerm a, TvTerm b) {
    if (a->kind != b->kind || a->bits != b->bits || !a->count ||
        (a->count == 2 && a->arguments[1] != b->arguments[1]))
        return NULL;
    if (a->kind == TV_TERM_DIVIDE)
        return invert_quotients(context, a, b);
    if (a->kind != TV_TERM_MODULO && a->kind != TV_TERM_WRAP)
        return NULL;
    TvTerm modulus =
        a->kind == TV_TERM_WRAP ? tv_number(a->logic, tv_power_of_two(a->bits)) : a->arguments[1];
    return invert_remainders(context, tv_subtract(a->arguments[0], b->arguments[0]), modulus);
}

TvTerm tv_invert(TvContext *context, TvTerm term) {
    size_t count = tv_monomial_count(term);
    if (count == 2 && term->constant == 0 && term->coefficients[0] == -term->coefficients[1])
        return invert_pair(context, term->arguments[0], term->arguments[1]);
    for (size_t first = 0; first < count; first++)
        for (size_t second = 0; second < first && tv_monomial(term, first)->kind == TV_TERM_BIT_AND;
             second++) {
            TvTerm inverse = invert_xor(term, first, second);
            if (inverse)
                return inverse;
        }
    return NULL;
}
