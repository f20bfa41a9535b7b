/* Comparisons and connectives. */
#ifndef TV_ENCODER_SEMANTICS_FORMULA_H
#define TV_ENCODER_SEMANTICS_FORMULA_H

#include "encoder/semantics/polynomial.h"

static inline TvTerm tv_boolean(TvLogic *logic, bool value) {
    return value ? logic->truth : logic->falsehood;
}

bool tv_is_choice_of_numbers(TvTerm term);

TvTerm tv_literal(TvTermKind kind, TvTerm term); /* exactly as given */
TvTerm tv_not_negative(TvTerm term);
TvTerm tv_is_zero(TvTerm term);
TvTerm tv_positive(TvTerm term);
TvTerm tv_equal(TvTerm a, TvTerm b);
TvTerm tv_less(TvTerm a, TvTerm b);
TvTerm tv_at_most(TvTerm a, TvTerm b);
TvTerm tv_in_range(TvTerm term, TvRange range);
TvTerm tv_below(TvTerm index, TvTerm size); /* 0 <= index < size */
TvTerm tv_all_equal(TvLogic *logic, TvTerms a, TvTerms b);

TvTerm tv_not(TvTerm formula);
TvTerm tv_all(TvLogic *logic, TvTerms formulas);
TvTerm tv_any(TvLogic *logic, TvTerms formulas);
TvTerm tv_and(TvTerm a, TvTerm b);
TvTerm tv_or(TvTerm a, TvTerm b);
TvTerm tv_implies(TvTerm premise, TvTerm conclusion);
TvTerm tv_either(TvTerm condition, TvTerm then, TvTerm otherwise);
void tv_add_conjuncts(TvTerms *conjuncts, TvTerm formula); /* those that the list does not have */

#endif
