#include "encoder/search/digits.h"

#include "encoder/search/combination.h"

/* A difference of two digits is usually easier to bound one digit at a time. */
static bool is_smaller(TvContext *context, TvTerm rest, TvTerm radix, TvProver proves) {
    TvTerm first = tv_part_with_sign(rest, true), second = tv_subtract(first, rest);
    if (tv_monomial_count(rest) > 2 && tv_is_obvious(context, tv_below(first, radix)) &&
        tv_is_obvious(context, tv_below(second, radix)))
        return true;
    return proves(context, tv_less(rest, radix)) && proves(context, tv_positive(tv_add(rest, radix)));
}

/* Sound for any radix and digit, since the rest is worked out from them. */
static TvTerm split_at(TvContext *context, TvTerm term, TvTerm radix, TvTerm digit, TvProver proves) {
    TvTerm high = tv_try_multiply(radix, digit);
    if (!high || tv_is_number(digit))
        return NULL;
    TvTerm rest = tv_subtract(term, high);
    if (!is_smaller(context, rest, radix, proves))
        return NULL;
    TvTerm digit_vanishes = tv_is_zero(digit);
    return tv_and(digit_vanishes, tv_is_zero(rest));
}

static TvTerm split_at_number(TvContext *context, TvTerm term, TvInt radix, TvProver proves) {
    TvTerm number = tv_number(term->logic, radix);
    TvTerm digit = tv_split_by_number(tv_plus(term, -term->constant), radix).quotient;
    TvTerm rest = tv_subtract(term, tv_times(digit, radix));
    if (tv_is_number(rest))
        return NULL;
    TvRange range = tv_range_in(context, rest);
    if (tv_is_finite(range.low) && tv_is_finite(range.high)) {
        TvInt first = tv_ceil_divide(range.low, radix), last = tv_floor_divide(range.high, radix);
        if (first >= last)
            return first > last ? term->logic->falsehood
                                : split_at(context, term, number, tv_plus(digit, first), proves);
    }
    return proves == tv_is_obvious ? NULL : split_at(context, term, number, digit, proves);
}

static TvTerm primitive_part(TvTerm term) {
    TvInt scale = tv_gcd(tv_content(term), term->constant);
    return tv_split_by_number(term, tv_coefficient(term, tv_monomial_count(term) - 1) < 0 ? -scale : scale)
        .quotient;
}

/* Long division by the radix's monomial of highest degree; what does not divide is left behind. */
static TvTerm digit_for(TvTerm term, TvTerm radix) {
    size_t lead = 0;
    for (size_t i = 1; i < tv_monomial_count(radix); i++)
        if (tv_degree(tv_monomial(radix, i)) >= tv_degree(tv_monomial(radix, lead)))
            lead = i;
    return tv_split(term, tv_coefficient(radix, lead), tv_monomial(radix, lead)).quotient;
}

static TvTerm split_at_cofactor(TvContext *context, TvTerm term, TvTerm factor, TvMap *tried,
                                TvProver proves) {
    TvTerm cofactor = tv_split(term, 1, factor).quotient;
    if (tv_is_number(cofactor))
        return NULL;
    TvTerm radix = primitive_part(cofactor);
    radix = tv_times(radix, tv_gcd(tv_content(cofactor), cofactor->constant));
    for (int attempt = 0; attempt < 2; attempt++, radix = primitive_part(radix)) {
        TvTerm split = radix->range.high > 0 && tv_insert(tried, radix)
                           ? split_at(context, term, radix, digit_for(term, radix), proves)
                           : NULL;
        if (split)
            return split;
    }
    return NULL;
}

TvTerm tv_split_digits(TvContext *context, TvTerm term, TvProver proves) {
    TvMap tried = {.arena = term->logic->arena};
    TvTerm split = NULL;
    for (size_t i = 0; i < tv_monomial_count(term) && !split; i++) {
        TvTerm monomial = tv_monomial(term, i);
        TvInt radix = tv_abs(tv_coefficient(term, i));
        if (radix > 1 && tv_insert(&tried, tv_number(term->logic, radix)))
            split = split_at_number(context, term, radix, proves);
        for (size_t j = 0; j < tv_degree(monomial) && !split; j++)
            if (tv_factor(monomial, j)->roles & TV_INSTANCE_ROLES)
                split = split_at_cofactor(context, term, tv_factor(monomial, j), &tried, proves);
    }
    return split;
}
