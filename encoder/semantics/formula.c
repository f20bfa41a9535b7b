#include "encoder/semantics/formula.h"

#include <stdlib.h>

#include "base/error.h"

TvTerm tv_literal(TvTermKind kind, TvTerm term) {
    return tv_intern(term->logic, (struct TvTermNode){.kind = kind, .count = 1, .arguments = &term});
}

/* A comparison of a choice between two numbers is one of its condition. NULL for any other term. */
static TvTerm compare_branches(TvTerm term, TvTerm (*compare)(TvTerm)) {
    TvTerm choice = tv_monomial_count(term) == 1 ? tv_monomial(term, 0) : term;
    if (choice->kind != TV_TERM_CHOICE || !tv_is_number(choice->arguments[1]) ||
        !tv_is_number(choice->arguments[2]))
        return NULL;
    TvInt scale = tv_coefficient(term, 0);
    return tv_either(choice->arguments[0],
                     compare(tv_plus(tv_times(choice->arguments[1], scale), term->constant)),
                     compare(tv_plus(tv_times(choice->arguments[2], scale), term->constant)));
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
    if (tv_is_number(term))
        return tv_boolean(term->logic, term->constant == 0);
    TvInt content = tv_content(term);
    if (term->range.low > 0 || term->range.high < 0 || term->constant % content != 0)
        return term->logic->falsehood;
    TvTerm by_branch = compare_branches(term, tv_is_zero);
    if (by_branch)
        return by_branch;
    TvInt scale = tv_coefficient(term, 0) < 0 ? -content : content;
    return tv_literal(TV_TERM_ZERO, scale == 1 ? term : tv_split_by_number(term, scale).quotient);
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
    TvTerm truth = term->logic->truth;
    return tv_and(tv_is_finite(range.low) ? tv_not_negative(tv_plus(term, -range.low)) : truth,
                  tv_is_finite(range.high) ? tv_not_negative(tv_plus(tv_times(term, -1), range.high))
                                           : truth);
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
    switch (formula->kind) {
    case TV_TERM_NOT_NEGATIVE: return tv_not_negative(tv_plus(tv_times(formula->arguments[0], -1), -1));
    case TV_TERM_ZERO: return tv_literal(TV_TERM_NOT_ZERO, formula->arguments[0]);
    case TV_TERM_NOT_ZERO: return tv_literal(TV_TERM_ZERO, formula->arguments[0]);
    default: break;
    }
    TV_REQUIRE(tv_is_formula(formula));
    TvTerms parts = {0};
    TV_EACH (part, tv_arguments(formula))
        TV_PUSH(formula->logic->arena, parts, tv_not(*part));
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
    TvTerm absorbing = tv_boolean(logic, kind == TV_TERM_OR);
    TvTerm small[32];
    TvTerms parts = {small, 0, TV_COUNT_OF(small)};
    TV_EACH (formula, formulas) {
        if (*formula == absorbing)
            return absorbing;
        tv_terms_append(logic->arena, &parts,
                        (*formula)->kind == kind ? tv_arguments(*formula) : TV_TERMS(*formula));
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
        TV_PUSH(formula->logic->arena, *conjuncts, formula);
    }
}
