#include "encoder/search/division.h"

#include "encoder/search/budgets.h"
#include "encoder/search/combination.h"
#include "encoder/search/rows.h"

static bool divides_by_variable(TvTerm term) {
    return (term->kind == TV_TERM_DIVIDE || term->kind == TV_TERM_MODULO) &&
           !tv_is_number(term->arguments[1]);
}

/* The divisor over `part`, where both are positive and nothing is left over; else NULL. */
static TvTerm other_factor(TvFacts *facts, TvTerm divisor, TvTerm part) {
    if (tv_monomial_count(part) != 1 || part->constant || part == divisor)
        return NULL;
    TvSplit split = tv_split(divisor, tv_coefficient(part, 0), tv_monomial(part, 0));
    TvTerm are_positive = tv_and(tv_positive(part), tv_positive(split.quotient));
    if (!tv_is_value(split.remainder, 0) || !tv_is_obvious(facts, are_positive))
        return NULL;
    return split.quotient;
}

/* a / (b * c) is (a / b) / c. */
static void note_nested(TvContext *context, TvTerm outer, TvTerm b, TvTerm c) {
    TvTerm a = outer->arguments[0], d = outer->arguments[1], one = tv_number(a->logic, 1);
    TvTerm inner = tv_divide(a, b), nested = tv_divide(inner, c), gap = tv_subtract(nested, outer);
    const TvRemainderRows first = tv_remainder_rows(context, a, b, inner),
                          second = tv_remainder_rows(context, inner, c, nested);
    tv_note_combination(context, tv_plus(d, -1), one, TV_TERMS(tv_plus(b, -1), c, tv_plus(c, -1), one));
    const TvRemainderRows whole = tv_remainder_rows(context, a, d, outer);
    tv_note_combination(context, gap, d, TV_TERMS(whole.low, one, first.high, one, second.high, b));
    tv_note_combination(context, tv_times(gap, -1), d,
                        TV_TERMS(whole.high, one, first.low, one, second.low, b));
    tv_note(context, tv_is_zero(gap), TV_BY_SQUEEZE, TV_TERMS(gap));
}

static bool nest_quotient(TvFacts *facts, TvTerms divisions, TvTerms *pairs) {
    TV_EACH (outer, divisions)
        TV_EACH (inner, divisions) {
            TvTerm dividend = (*outer)->arguments[0], part = (*inner)->arguments[1];
            TvTerm rest = (*outer)->kind == TV_TERM_DIVIDE && (*inner)->arguments[0] == dividend
                              ? other_factor(facts, (*outer)->arguments[1], part)
                              : NULL;
            if (rest) {
                note_nested(facts->context, *outer, part, rest);
                tv_terms_append(facts->logic->arena, pairs,
                                TV_TERMS(*outer, tv_divide(tv_divide(dividend, part), rest)));
                return true;
            }
        }
    return false;
}

/* Puts a - d * (a / d) for a % d, which holds for any d, where that cancels the quotient. */
static TvTerm recombined(TvContext *context, TvTerm sum, TvTerm remainder) {
    TvTerm dividend = remainder->arguments[0], divisor = remainder->arguments[1];
    TvTerm quotient = tv_divide(dividend, divisor);
    TvSplit low = tv_split(sum, 1, remainder), high = tv_split(low.remainder, 1, quotient);
    TvTerm whole = tv_is_value(low.quotient, 0) ? NULL : tv_try_multiply(low.quotient, dividend);
    bool fits = whole && tv_monomial_count(whole) + tv_monomial_count(high.remainder) <= TV_MAX_MONOMIALS;
    if (!fits || tv_try_multiply(low.quotient, divisor) != high.quotient)
        return sum;
    TvTerm gap = tv_subtract(tv_subtract(dividend, tv_multiply(divisor, quotient)), remainder);
    tv_note(context, tv_is_zero(gap), TV_BY_REMAINDER, TV_TERMS(dividend, divisor, quotient, remainder));
    tv_derive(context, TV_BY_EQUATIONS, TV_TERMS(gap, low.quotient));
    return tv_add(high.remainder, whole);
}

static bool recombine_sum(TvFacts *facts, TvTerms parts, TvTerms divisions, TvTerms *pairs) {
    TV_EACH (remainder, divisions)
        TV_EACH (part, parts) {
            TvTerm plain =
                (*remainder)->kind == TV_TERM_MODULO && (*part)->kind == TV_TERM_SUM && (*part)->count > 1
                    ? recombined(facts->context, *part, *remainder)
                    : *part;
            if (plain != *part) {
                tv_terms_append(facts->logic->arena, pairs, TV_TERMS(*part, plain));
                return true;
            }
        }
    return false;
}

TvTerm tv_align_divisions(TvFacts *facts, TvTerm term, TvTerms *pairs) {
    TvTerm original = term;
    *pairs = (TvTerms){0};
    for (int round = 0; round < TV_DIVISION_MAX_ROUNDS; round++) {
        TvTerms parts = tv_subterms(term), divisions = {0};
        TV_EACH (part, parts)
            if (divides_by_variable(*part) && ((*part)->roles & TV_INSTANCE_ROLES))
                TV_PUSH(term->logic->arena, divisions, *part);
        if (!nest_quotient(facts, divisions, pairs) && !recombine_sum(facts, parts, divisions, pairs))
            break;
        TvRewriting rewriting = tv_rewriting(term->logic, *pairs);
        term = tv_rewrite(&rewriting, original);
    }
    return term;
}
