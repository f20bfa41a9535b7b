#include "encoder/semantics/term.h"

#include <stdlib.h>

TvTerm tv_literal(TvTermKind kind, TvTerm term) {
    const bool turns = kind != TV_TERM_NOT_NEGATIVE && term->count && tv_coefficient(term, 0) < 0;
    return tv_atom(kind, TV_TERMS(turns ? tv_times(term, -1) : term), 0);
}

bool tv_is_choice_of_numbers(TvTerm term) {
    return term->kind == TV_TERM_CHOICE && tv_is_number(term->arguments[1]) &&
           tv_is_number(term->arguments[2]);
}

/* A comparison of a choice between two numbers is one of its condition. NULL for any other term. */
static TvTerm compare_branches(TvTerm term, TvTerm (*compare)(TvTerm)) {
    if (tv_monomial_count(term) != 1 || !tv_is_choice_of_numbers(tv_monomial(term, 0)))
        return NULL;
    const TvTerm *parts = tv_monomial(term, 0)->arguments;
    return tv_either(parts[0], compare(tv_plus(tv_times(parts[1], tv_coefficient(term, 0)), term->constant)),
                     compare(tv_plus(tv_times(parts[2], tv_coefficient(term, 0)), term->constant)));
}

TvTerm tv_not_negative(TvTerm term) {
    if (term->range.low >= 0 || term->range.high < 0)
        return tv_boolean(term->logic, term->range.low >= 0);
    TvTerm by_branch = compare_branches(term, tv_not_negative);
    if (by_branch)
        return by_branch;
    TvInt content = tv_content(term);
    if (content > 1)
        term = tv_split_by_number(tv_plus(term, -tv_floor_modulo(term->constant, content)), content).quotient;
    return tv_literal(TV_TERM_NOT_NEGATIVE, term);
}

TvTerm tv_is_zero(TvTerm term) {
    const TvInt content = tv_content(term);
    if (tv_is_number(term) || term->range.low > 0 || term->range.high < 0 || term->constant % content != 0)
        return tv_boolean(term->logic, tv_is_value(term, 0));
    TvTerm by_branch = compare_branches(term, tv_is_zero);
    if (by_branch)
        return by_branch;
    return tv_literal(TV_TERM_ZERO, content == 1 ? term : tv_split_by_number(term, content).quotient);
}

TvTerm tv_positive(TvTerm term) {
    return tv_not_negative(tv_plus(term, -1));
}

TvTerm tv_equal(TvTerm a, TvTerm b) {
    return tv_is_zero(tv_subtract(a, b));
}

TvTerm tv_less(TvTerm a, TvTerm b) {
    return tv_positive(tv_subtract(b, a));
}

TvTerm tv_at_most(TvTerm a, TvTerm b) {
    return tv_not_negative(tv_subtract(b, a));
}

TvTerm tv_in_range(TvTerm term, TvRange range) {
    TvTerm above = tv_is_finite(range.low) ? tv_not_negative(tv_plus(term, -range.low)) : term->logic->truth;
    return tv_is_finite(range.high) ? tv_and(above, tv_at_most(term, tv_number(term->logic, range.high)))
                                    : above;
}

TvTerm tv_below(TvTerm index, TvTerm size) {
    TvTerm not_negative = tv_not_negative(index);
    return tv_and(not_negative, tv_less(index, size));
}

TvTerm tv_all_equal(TvLogic *logic, TvTerms a, TvTerms b) {
    TV_REQUIRE(a.count == b.count);
    TvTerm equal = logic->truth;
    for (size_t i = 0; i < a.count; i++)
        equal = tv_and(equal, tv_equal(a.items[i], b.items[i]));
    return equal;
}

static TvTerm negate(TvTerm formula) {
    TV_REQUIRE(tv_is_formula(formula));
    if (formula->kind == TV_TERM_NOT_NEGATIVE)
        return tv_positive(tv_times(formula->arguments[0], -1));
    if (tv_is_literal(formula))
        return tv_literal(formula->kind == TV_TERM_ZERO ? TV_TERM_NOT_ZERO : TV_TERM_ZERO,
                          formula->arguments[0]);
    TvTerms parts = {0};
    TV_EACH (part, tv_arguments(formula))
        tv_push(&parts, tv_not(*part));
    return formula->kind == TV_TERM_AND ? tv_any(formula->logic, parts) : tv_all(formula->logic, parts);
}

TvTerm tv_not(TvTerm formula) {
    if (!formula->negation)
        ((struct TvTermNode *)formula)->negation = negate(formula);
    return formula->negation;
}

static int by_id(const void *a, const void *b) {
    size_t left = (*(const TvTerm *)a)->id, right = (*(const TvTerm *)b)->id;
    return (left > right) - (left < right);
}

static TvTerm connect(TvLogic *logic, TvTermKind kind, TvTerms formulas) {
    TvTerm absorbing = tv_boolean(logic, kind == TV_TERM_OR), small[32];
    TvTerms parts = {small, 0, TV_COUNT_OF(small)};
    TV_EACH (formula, formulas) {
        if (*formula == absorbing)
            return absorbing;
        const bool is_alike = (*formula)->kind == kind;
        tv_terms_append(logic->arena, &parts, is_alike ? tv_arguments(*formula) : TV_TERMS(*formula));
    }
    qsort(parts.items, parts.count, sizeof(TvTerm), by_id);
    size_t count = 0;
    TV_EACH (part, parts)
        if (!count || parts.items[count - 1] != *part)
            parts.items[count++] = *part;
    for (size_t i = 0; count > 1 && i < count; i++)
        if (tv_is_literal(parts.items[i]) &&
            bsearch(&(TvTerm){tv_not(parts.items[i])}, parts.items, count, sizeof(TvTerm), by_id))
            return absorbing;
    if (count == 1)
        return parts.items[0];
    return tv_intern(logic, (struct TvTermNode){.kind = kind, .count = count, .arguments = parts.items});
}

TvTerm tv_all(TvLogic *logic, TvTerms formulas) {
    return connect(logic, TV_TERM_AND, formulas);
}

TvTerm tv_any(TvLogic *logic, TvTerms formulas) {
    return connect(logic, TV_TERM_OR, formulas);
}

TvTerm tv_and(TvTerm a, TvTerm b) {
    return tv_is_true(a) ? b : tv_is_true(b) ? a : tv_all(a->logic, TV_TERMS(a, b));
}

TvTerm tv_or(TvTerm a, TvTerm b) {
    return tv_is_false(a) ? b : tv_is_false(b) ? a : tv_any(a->logic, TV_TERMS(a, b));
}

TvTerm tv_implies(TvTerm premise, TvTerm conclusion) {
    return tv_or(tv_not(premise), conclusion);
}

TvTerm tv_either(TvTerm condition, TvTerm then, TvTerm otherwise) {
    if (then == otherwise)
        return then;
    if (tv_is_true(then))
        return tv_or(condition, otherwise);
    if (tv_is_true(otherwise))
        return tv_implies(condition, then);
    TvTerm taken = tv_and(condition, then);
    return tv_or(taken, tv_and(tv_not(condition), otherwise));
}

void tv_add_conjuncts(TvTerms *conjuncts, TvTerm formula) {
    if (formula->kind == TV_TERM_AND) {
        TV_EACH (part, tv_arguments(formula))
            tv_add_conjuncts(conjuncts, *part);
    } else if (!tv_terms_contain(*conjuncts, formula)) {
        tv_push(conjuncts, formula);
    }
}
