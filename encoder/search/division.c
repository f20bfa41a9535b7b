#include "encoder/search/division.h"

#include "encoder/search/certificate.h"
#include "encoder/search/combination.h"

enum { MAX_ROUNDS = 6 };

static bool divides_by_variable(TvTerm term) {
    return (term->kind == TV_TERM_DIVIDE || term->kind == TV_TERM_MODULO) &&
           !tv_is_number(term->arguments[1]);
}

/* The divisor over `part`, where both are positive and nothing is left over; else NULL. */
static TvTerm other_factor(TvContext *context, TvTerm divisor, TvTerm part) {
    if (tv_monomial_count(part) != 1 || part->constant || part == divisor)
        return NULL;
    TvSplit split = tv_split(divisor, tv_coefficient(part, 0), tv_monomial(part, 0));
    TvTerm are_positive = tv_and(tv_positive(part), tv_positive(split.quotient));
    if (!tv_is_value(split.remainder, 0) || !tv_is_obvious(context, are_positive))
        return NULL;
    tv_certify_step(context, are_positive);
    return split.quotient;
}

static TvTerm with_nested_quotient(TvContext *context, TvTerm term, TvTerms divisions) {
    TV_EACH (outer, divisions)
        TV_EACH (inner, divisions) {
            TvTerm dividend = (*outer)->arguments[0], part = (*inner)->arguments[1];
            TvTerm rest = (*outer)->kind == TV_TERM_DIVIDE && (*inner)->arguments[0] == dividend
                              ? other_factor(context, (*outer)->arguments[1], part)
                              : NULL;
            if (rest)
                return tv_replace(term, *outer, tv_divide(tv_divide(dividend, part), rest));
        }
    return term;
}

/* Puts a - d * (a / d) for a % d, which holds for any d, where that cancels the quotient. */
static TvTerm recombined(TvTerm sum, TvTerm remainder) {
    TvTerm dividend = remainder->arguments[0], divisor = remainder->arguments[1];
    TvTerm quotient = tv_divide(dividend, divisor);
    TvSplit low = tv_split(sum, 1, remainder), high = tv_split(low.remainder, 1, quotient);
    TvTerm whole = tv_is_value(low.quotient, 0) ? NULL : tv_try_multiply(low.quotient, dividend);
    bool fits = whole && tv_monomial_count(whole) + tv_monomial_count(high.remainder) <= TV_MAX_MONOMIALS;
    return fits && tv_try_multiply(low.quotient, divisor) == high.quotient ? tv_add(high.remainder, whole)
                                                                           : sum;
}

static TvTerm with_recombined_sum(TvTerm term, TvTerms parts, TvTerms divisions) {
    TV_EACH (remainder, divisions)
        TV_EACH (part, parts) {
            TvTerm plain =
                (*remainder)->kind == TV_TERM_MODULO && (*part)->kind == TV_TERM_SUM && (*part)->count > 1
                    ? recombined(*part, *remainder)
                    : *part;
            if (plain != *part)
                return tv_replace(term, *part, plain);
        }
    return term;
}

TvTerm tv_align_divisions(TvContext *context, TvTerm term) {
    for (int round = 0; round < MAX_ROUNDS; round++) {
        TvTerms parts = tv_subterms(term), divisions = {0};
        TV_EACH (part, parts)
            if (divides_by_variable(*part) && ((*part)->roles & TV_INSTANCE_ROLES))
                TV_PUSH(term->logic->arena, divisions, *part);
        TvTerm aligned = with_nested_quotient(context, term, divisions);
        if (aligned == term)
            aligned = with_recombined_sum(term, parts, divisions);
        if (aligned == term)
            break;
        term = aligned;
    }
    return term;
}
