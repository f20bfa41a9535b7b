/* A flat index is a polynomial in digits, each of which has a bound. A chain would cancel its monomials one
 * by one; this cancels all those of one digit at once, and so reaches any rank. */
#include "encoder/check/lemma.h"
#include "encoder/search/combination.h"
#include "encoder/search/rows.h"

enum { STEPS = 60 };

typedef struct {
    TvContext *context;
    int steps_left;
    TvTerms *lemmas;
} Descent;

/* What is computed comes before what it is computed from, and a lane before the block that its mask names. */
static size_t rank_of(TvTerm atom) {
    if (!(atom->roles & ~(unsigned)TV_ROLE_LAUNCH))
        return 0;
    size_t tier = !tv_is_variable(atom)         ? 3
                  : atom->roles == TV_ROLE_LANE ? 2
                                                : atom->roles == TV_ROLE_ITERATION;
    return tier * (SIZE_MAX / 4) + atom->id;
}

/* NULL where there are only sizes. */
static TvTerm first_digit(TvTerm term) {
    TvTerm first = NULL;
    for (size_t i = 0; i < tv_monomial_count(term); i++)
        for (size_t j = 0; j < tv_degree(tv_monomial(term, i)); j++) {
            TvTerm atom = tv_factor(tv_monomial(term, i), j);
            first = rank_of(atom) > (first ? rank_of(first) : 0) ? atom : first;
        }
    return first;
}

static bool descends(Descent *descent, TvTerm term);

/* The term has `weight`, which is not negative, times the digit in it with the sign that the row has. With s
 * the row's coefficient, s * term >= s * term - weight * row, and that must be above -s. */
static bool descends_by(Descent *descent, TvTerm term, TvTerm row, TvTerm digit, TvTerm weight) {
    TvInt scale = tv_abs(tv_coefficient_of(row, digit));
    TvSum next;
    tv_sum_start(&next, term->logic);
    tv_sum_add(&next, scale, term);
    tv_sum_add_product(&next, -1, row, weight);
    tv_sum_add_constant(&next, scale - 1);
    if (next.overflowed || descent->steps_left-- <= 0 || !descends(descent, tv_sum_finish(&next)))
        return false;
    if (descent->lemmas && !tv_is_number(weight))
        tv_add_conjuncts(descent->lemmas, tv_sign_lemma(row, weight));
    return true;
}

static bool descends(Descent *descent, TvTerm term) {
    TvTerm digit = first_digit(term);
    if (term->range.low >= 0 || !digit) {
        bool holds = tv_is_at_least(descent->context, term, 0);
        if (holds && descent->lemmas)
            tv_terms_append(term->logic->arena, descent->lemmas,
                            tv_lemmas_of_chain(descent->context, tv_not_negative(term)));
        return holds;
    }
    TvTerm weight = tv_split(term, 1, digit).quotient;
    TvInt leading =
        tv_is_number(weight) ? weight->constant : tv_coefficient(weight, tv_monomial_count(weight) - 1);
    TvInt sign = leading < 0 ? -1 : 1;
    weight = tv_times(weight, sign);
    if (!tv_is_at_least(descent->context, weight, 0))
        return false;
    const TvKnowledge *knowledge = tv_knowledge_of(descent->context, digit);
    for (size_t i = 0; i < knowledge->rows.count; i++) {
        TvTerm row = knowledge->rows.items[i], offered = tv_split(row, 1, digit).quotient;
        if (tv_is_number(offered) && offered->constant * sign > 0 && first_digit(row) == digit &&
            descends_by(descent, term, row, digit, weight))
            return true;
    }
    TvInt bound = sign > 0 ? digit->range.low : digit->range.high;
    return tv_is_finite(bound) &&
           descends_by(descent, term, tv_times(tv_plus(digit, -bound), sign), digit, weight);
}

bool tv_descends(TvContext *context, TvTerm term, TvTerms *lemmas) {
    return first_digit(term) && descends(&(Descent){context, STEPS, lemmas}, term);
}
