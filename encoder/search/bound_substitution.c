/* A flat index is a polynomial in digits, each of which has a bound. A combination would cancel its monomials
 * one by one; this cancels all those of one digit at once, and so reaches any rank. */
#include "encoder/search/budgets.h"
#include "encoder/search/combination.h"
#include "encoder/search/rows.h"

typedef struct {
    TvFacts *facts;
    int steps_left;
} BoundSubstitution;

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

static bool follows_by_bounds(BoundSubstitution *substitution, TvTerm term);

/* The term has `weight`, which is not negative, times the digit in it with the sign that the row has. With s
 * the row's coefficient, s * term >= s * term - weight * row, and that must be above -s. */
static bool follows_by_bound(BoundSubstitution *substitution, TvTerm term, TvTerm row, TvTerm digit,
                             TvTerm weight) {
    TvInt scale = tv_abs(tv_coefficient_of(row, digit));
    TvSum next;
    tv_sum_start(&next, term->logic);
    tv_sum_add(&next, scale, term);
    tv_sum_add_product(&next, -1, row, weight);
    tv_sum_add_constant(&next, scale - 1);
    if (next.overflowed || substitution->steps_left-- <= 0 ||
        !follows_by_bounds(substitution, tv_sum_finish(&next)))
        return false;
    tv_note_combination(substitution->facts->context, term, tv_number(term->logic, scale),
                        TV_TERMS(tv_sum_finish(&next), tv_number(term->logic, 1), row, weight));
    return true;
}

static bool follows_by_bounds(BoundSubstitution *substitution, TvTerm term) {
    TvTerm digit = first_digit(term);
    if (term->range.low >= 0 || !digit)
        return tv_is_at_least(substitution->facts, term, 0);
    TvTerm weight = tv_split(term, 1, digit).quotient;
    TvInt leading =
        tv_is_number(weight) ? weight->constant : tv_coefficient(weight, tv_monomial_count(weight) - 1);
    TvInt sign = leading < 0 ? -1 : 1;
    weight = tv_times(weight, sign);
    if (!tv_is_at_least(substitution->facts, weight, 0))
        return false;
    const TvKnowledge *knowledge = tv_knowledge_of(substitution->facts, digit);
    for (size_t i = 0; i < knowledge->rows.count; i++) {
        TvTerm row = knowledge->rows.items[i], offered = tv_split(row, 1, digit).quotient;
        if (tv_is_number(offered) && offered->constant * sign > 0 && first_digit(row) == digit &&
            follows_by_bound(substitution, term, row, digit, weight))
            return true;
    }
    TvInt bound = sign > 0 ? digit->range.low : digit->range.high;
    return tv_is_finite(bound) &&
           follows_by_bound(substitution, term, tv_times(tv_plus(digit, -bound), sign), digit, weight);
}

bool tv_follows_by_bounds(TvFacts *facts, TvTerm term) {
    return first_digit(term) && follows_by_bounds(&(BoundSubstitution){facts, TV_SUBSTITUTION_STEPS}, term);
}
