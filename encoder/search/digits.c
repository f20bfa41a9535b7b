#include "encoder/search/digits.h"

#include "encoder/search/combination.h"

/* A difference of two digits is usually easier to bound one digit at a time. */
static bool is_smaller(TvFacts *facts, TvTerm rest, TvTerm radix, TvProver proves) {
    TvTerm first = tv_part_with_sign(rest, true), second = tv_subtract(first, rest),
           one = tv_number(rest->logic, 1);
    if (tv_monomial_count(rest) <= 2 || !tv_is_obvious(facts, tv_below(first, radix)) ||
        !tv_is_obvious(facts, tv_below(second, radix)))
        return proves(facts, tv_less(rest, radix)) && proves(facts, tv_positive(tv_add(rest, radix)));
    TvTerm most = tv_plus(radix, -1);
    tv_note_combination(facts->context, tv_subtract(most, rest), one,
                        TV_TERMS(tv_subtract(most, first), one, second, one));
    tv_note_combination(facts->context, tv_add(most, rest), one,
                        TV_TERMS(tv_subtract(most, second), one, first, one));
    return true;
}

TvTerm tv_note_digits(TvContext *context, TvTerm radix, TvTerm digit, TvTerm rest) {
    TvTerm one = tv_number(rest->logic, 1), term = tv_add(tv_multiply(radix, digit), rest),
           most = tv_plus(radix, -1);
    tv_note_combination(context, radix, tv_number(rest->logic, 2),
                        TV_TERMS(tv_subtract(most, rest), one, tv_add(most, rest), one));
    for (int sign = 1; sign >= -1; sign -= 2) {
        TvTerm whole = tv_times(term, sign);
        tv_note(context, tv_not_negative(whole), TV_BY_BOUND, TV_TERMS(whole));
        tv_note_combination(context, tv_times(digit, sign), radix,
                            TV_TERMS(whole, one, tv_subtract(most, tv_times(rest, sign)), one));
    }
    TvTerm digit_vanishes = tv_note(context, tv_is_zero(digit), TV_BY_SQUEEZE, TV_TERMS(digit));
    TvTerm rest_vanishes =
        tv_note(context, tv_is_zero(rest), TV_BY_EQUATIONS, TV_TERMS(term, one, digit, tv_times(radix, -1)));
    if (digit_vanishes == tv_not(rest_vanishes))
        tv_note_clash(context, rest_vanishes);
    return tv_and(digit_vanishes, rest_vanishes);
}

/* Sound for any radix and digit, since the rest is worked out from them. */
static TvTerm split_at(TvFacts *facts, TvTerm term, TvTerm radix, TvTerm digit, TvProver proves) {
    TvTerm high = tv_try_multiply(radix, digit);
    if (!high || tv_is_number(digit))
        return NULL;
    TvTerm rest = tv_subtract(term, high);
    return is_smaller(facts, rest, radix, proves) ? tv_note_digits(facts->context, radix, digit, rest) : NULL;
}

static TvTerm split_at_number(TvFacts *facts, TvTerm term, TvInt radix, TvProver proves) {
    TvTerm number = tv_number(term->logic, radix);
    TvTerm digit = tv_split_by_number(tv_plus(term, -term->constant), radix).quotient;
    TvTerm rest = tv_subtract(term, tv_times(digit, radix));
    if (tv_is_number(rest))
        return NULL;
    TvRange range = tv_range_in(facts, rest);
    if (tv_is_finite(range.low) && tv_is_finite(range.high)) {
        TvInt first = tv_ceil_divide(range.low, radix), last = tv_floor_divide(range.high, radix);
        if (first >= last)
            return split_at(facts, term, number, tv_plus(digit, last), proves);
    }
    return proves == tv_is_obvious ? NULL : split_at(facts, term, number, digit, proves);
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

static TvTerm split_at_cofactor(TvFacts *facts, TvTerm term, TvTerm factor, TvMap *tried, TvProver proves) {
    TvTerm cofactor = tv_split(term, 1, factor).quotient;
    if (tv_is_number(cofactor))
        return NULL;
    TvTerm radix = primitive_part(cofactor);
    radix = tv_times(radix, tv_gcd(tv_content(cofactor), cofactor->constant));
    for (int attempt = 0; attempt < 2; attempt++, radix = primitive_part(radix)) {
        TvTerm split = radix->range.high > 0 && tv_insert(tried, radix)
                           ? split_at(facts, term, radix, digit_for(term, radix), proves)
                           : NULL;
        if (split)
            return split;
    }
    return NULL;
}

TvTerm tv_split_digits(TvFacts *facts, TvTerm term, TvProver proves) {
    TvMap tried = {.arena = term->logic->arena};
    TvTerm split = NULL;
    for (size_t i = 0; i < tv_monomial_count(term) && !split; i++) {
        TvTerm monomial = tv_monomial(term, i);
        TvInt radix = tv_abs(tv_coefficient(term, i));
        if (radix > 1 && tv_insert(&tried, tv_number(term->logic, radix)))
            split = split_at_number(facts, term, radix, proves);
        for (size_t j = 0; j < tv_degree(monomial) && !split; j++)
            if (tv_factor(monomial, j)->roles & TV_INSTANCE_ROLES)
                split = split_at_cofactor(facts, term, tv_factor(monomial, j), &tried, proves);
    }
    return split;
}
