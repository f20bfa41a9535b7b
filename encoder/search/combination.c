#include "encoder/search/combination.h"

#include <string.h>

#include "encoder/search/budgets.h"
#include "encoder/search/rows.h"
#include "encoder/search/state.h"

/* The one rule: if g > 0, k >= 0 and row >= 0, then
 * g*p >= g*p - k*row. The rest is a bounded search for rows that cancel p's monomials, latest first. */

typedef struct {
    TvFacts *facts;
    int steps_left;
    bool was_cut;
    TvTerm used[TV_COMBINATION_MAX_DEPTH + 1];
} Combination;

/* Where the result reaches the target, a step has been left for sum >= target. */
static TvInt lower_bound(Combination *combination, const TvSum *sum, TvInt target, int depth);

static TvInt search_lower_bound(TvFacts *facts, TvTerm term, TvInt target, int steps) {
    TvLogic *logic = facts->logic;
    TvSearchState *state = tv_search_state(logic);
    state->side_combinations = state->nesting ? state->side_combinations + 1 : 0;
    if (state->nesting == TV_COMBINATION_MAX_NESTING ||
        state->side_combinations > TV_COMBINATION_MAX_SIDE_SEARCHES)
        return term->range.low;
    state->nesting++;
    TvSum sum;
    tv_sum_start(&sum, logic);
    tv_sum_add(&sum, 1, term);
    Combination combination = {.facts = facts, .steps_left = steps, .was_cut = true};
    TvInt best = term->range.low;
    for (int depth = 1; depth <= TV_COMBINATION_MAX_DEPTH && best < target && combination.was_cut &&
                        combination.steps_left > 0;
         depth++) {
        combination.was_cut = false;
        memset(combination.used, 0, sizeof combination.used);
        best = tv_max(best, lower_bound(&combination, &sum, target, depth));
    }
    state->nesting--;
    return best;
}

bool tv_is_at_least(TvFacts *facts, TvTerm term, TvInt bound) {
    return term->range.low >= bound ||
           search_lower_bound(facts, term, bound, TV_COMBINATION_SIDE_STEPS) >= bound;
}

static TvInt plain_lower_bound(const TvSum *sum) {
    TvInt total = sum->constant;
    for (size_t i = 0; i < sum->count; i++) {
        TvRange range = sum->monomials[i]->range;
        TvInt part =
            tv_saturating_product(sum->coefficients[i], sum->coefficients[i] > 0 ? range.low : range.high);
        if (!tv_is_finite(part) || !tv_is_finite(total + part))
            return -TV_INFINITY;
        total += part;
    }
    return total;
}

/* scale * sum, without the monomial at `skipped`. */
static void copy_scaled(TvSum *copy, const TvSum *sum, TvInt scale, size_t skipped) {
    tv_sum_start(copy, sum->logic);
    copy->constant = tv_saturating_product(scale, sum->constant);
    copy->overflowed = !tv_is_finite(copy->constant);
    for (size_t i = 0; i < sum->count && !copy->overflowed; i++) {
        if (i == skipped)
            continue;
        const TvInt coefficient =
            scale == 1 ? sum->coefficients[i] : tv_saturating_product(scale, sum->coefficients[i]);
        copy->overflowed = !tv_is_finite(coefficient);
        copy->monomials[copy->count] = sum->monomials[i];
        copy->coefficients[copy->count++] = coefficient;
    }
}

/* The bound on p that follows from one on `scaled`, where scale * p >= scaled. */
static TvInt bound_through(Combination *combination, const TvSum *scaled, TvInt scale, TvInt target,
                           int depth) {
    if (scaled->overflowed)
        return -TV_INFINITY;
    combination->steps_left--;
    ++*scaled->logic->steps;
    TvInt bound = lower_bound(combination, scaled, tv_saturating_product(scale, target - 1) + 1, depth - 1);
    return tv_is_finite(bound) ? tv_ceil_divide(bound, scale) : -TV_INFINITY;
}

typedef struct {
    const TvSum *sum;
    size_t at; /* the monomial to be cancelled */
    TvInt target, best;
    int depth;
} Goal;

static bool is_open(const Combination *combination, const Goal *goal) {
    return goal->best < goal->target && combination->steps_left > 0;
}

static TvTerm margin(const TvSum *sum, TvInt target) {
    return tv_plus(tv_sum_finish(sum), -target);
}

static bool is_reached(const Goal *goal) {
    return goal->best >= goal->target;
}

/* Each round of a search, and each search, multiplies the same rows again. NULL where it is too large. */
static TvTerm multiple_of(TvTerm row, TvTerm cofactor) {
    void **known = tv_map_place_number(&tv_search_state(row->logic)->multiples, row->id << 31 ^ cofactor->id);
    return *known ? *known : (*known = (void *)tv_try_multiply(row, cofactor));
}

/* Cancels factor * cofactor with a row that bounds `factor`. The cofactor is not negative; NULL stands for 1.
 */
static void try_row(Combination *combination, Goal *goal, TvTerm row, TvTerm factor, TvTerm cofactor) {
    TvInt wanted = goal->sum->coefficients[goal->at], offered = tv_coefficient_of(row, factor);
    if (!is_open(combination, goal) || offered == 0 || (wanted > 0) != (offered > 0))
        return;
    for (int i = goal->depth + 1; i <= TV_COMBINATION_MAX_DEPTH && !cofactor; i++)
        if (combination->used[i] == row)
            return;
    TvTerm multiple = cofactor ? multiple_of(row, cofactor) : row;
    if (!multiple)
        return;
    combination->used[goal->depth] = row;
    TvInt common = tv_gcd(wanted, offered), scale = tv_abs(offered) / common;
    TvSum next;
    copy_scaled(&next, goal->sum, scale, SIZE_MAX);
    tv_sum_add(&next, -tv_abs(wanted) / common, multiple);
    /* A row that brings in many monomials is rarely the one, so it is left for the deeper rounds. */
    int depth =
        goal->depth - (next.count > goal->sum->count + 1 ? (int)(next.count - goal->sum->count) - 1 : 0);
    if (depth > 0)
        goal->best = tv_max(goal->best, bound_through(combination, &next, scale, goal->target, depth));
    if (is_reached(goal)) {
        TvTerm one = tv_number(row->logic, 1),
               weight = tv_times(cofactor ? cofactor : one, tv_abs(wanted) / common);
        tv_note_combination(combination->facts->context, margin(goal->sum, goal->target),
                            tv_number(row->logic, scale),
                            TV_TERMS(margin(&next, scale * (goal->target - 1) + 1), one, row, weight));
    }
    combination->was_cut |= depth <= 0;
    combination->used[goal->depth] = NULL;
}

static void try_factors(Combination *combination, Goal *goal, TvTerm product) {
    bool needs_lower = goal->sum->coefficients[goal->at] > 0;
    for (size_t i = product->count; i-- > 0 && is_open(combination, goal);) {
        TvTerm factor = product->arguments[i], cofactor = tv_monomial_quotient(product, factor);
        if (cofactor->range.low < 0 && !tv_knowledge_of(combination->facts, cofactor)->is_not_negative)
            continue;
        const TvKnowledge *knowledge = tv_knowledge_of(combination->facts, factor);
        for (size_t j = 0; j < knowledge->rows.count; j++)
            try_row(combination, goal, knowledge->rows.items[j], factor, cofactor);
        TvInt bound = needs_lower ? factor->range.low : factor->range.high;
        if (needs_lower && bound < 0 && knowledge->is_not_negative)
            bound = 0;
        if (tv_is_finite(bound))
            try_row(combination, goal, tv_times(tv_plus(factor, -bound), needs_lower ? 1 : -1), factor,
                    cofactor);
    }
}

/* For q = a / d with d > 0: a - d + 1 <= d*q <= a. Multiplies the goal by d. */
static void try_quotient(Combination *combination, Goal *goal, TvTerm quotient) {
    TvTerm dividend = quotient->arguments[0], divisor = quotient->arguments[1];
    TvInt coefficient = goal->sum->coefficients[goal->at];
    TvTerm scaled_quotient = coefficient < 0 ? dividend : tv_plus(tv_subtract(dividend, divisor), 1);
    TvSum next;
    /* p >= target exactly when d * (p - target + 1) >= 1. */
    tv_sum_start(&next, goal->sum->logic);
    tv_sum_add(&next, goal->sum->constant - goal->target + 1, divisor);
    for (size_t i = 0; i < goal->sum->count; i++)
        if (i != goal->at)
            tv_sum_add_product(&next, goal->sum->coefficients[i], goal->sum->monomials[i], divisor);
    tv_sum_add(&next, coefficient, scaled_quotient);
    if (!tv_is_finite(goal->target) || bound_through(combination, &next, 1, 1, goal->depth) < 1)
        return;
    goal->best = goal->target;
    const TvRemainderRows rows = tv_remainder_rows(combination->facts->context, dividend, divisor, quotient);
    tv_note_combination(combination->facts->context, margin(goal->sum, goal->target), divisor,
                        TV_TERMS(margin(&next, 1), tv_number(quotient->logic, 1),
                                 coefficient < 0 ? rows.low : rows.high,
                                 tv_number(quotient->logic, tv_abs(coefficient))));
}

/* A minimum or a choice is one of its last two arguments. */
static void try_both(Combination *combination, Goal *goal, TvTerm atom) {
    TvTerm cofactor = tv_monomial_quotient(goal->sum->monomials[goal->at], atom);
    TvInt worst = TV_INFINITY;
    for (size_t i = atom->count - 2; i < atom->count && worst > goal->best; i++) {
        TvSum next;
        copy_scaled(&next, goal->sum, 1, goal->at);
        tv_sum_add_product(&next, goal->sum->coefficients[goal->at], atom->arguments[i], cofactor);
        worst = tv_min(worst, bound_through(combination, &next, 1, goal->target, goal->depth));
    }
    goal->best = tv_max(goal->best, worst);
    if (is_reached(goal)) {
        TvTerm p = margin(goal->sum, goal->target);
        tv_note(combination->facts->context, tv_not_negative(p), TV_BY_BRANCHES,
                TV_TERMS(p, atom, tv_times(cofactor, goal->sum->coefficients[goal->at])));
    }
}

static void try_monomial(Combination *combination, Goal *goal) {
    TvTerm monomial = goal->sum->monomials[goal->at], last = tv_factor(monomial, tv_degree(monomial) - 1);
    const TvKnowledge *knowledge = tv_knowledge_of(combination->facts, monomial);
    for (size_t i = 0; i < knowledge->rows.count; i++)
        try_row(combination, goal, knowledge->rows.items[i], monomial, NULL);
    if (is_open(combination, goal) && monomial->kind == TV_TERM_PRODUCT)
        try_factors(combination, goal, monomial);
    if (is_open(combination, goal) && knowledge->has_variable_divisor)
        try_quotient(combination, goal, monomial);
    bool needs_lower = goal->sum->coefficients[goal->at] > 0;
    if (is_open(combination, goal) &&
        (last->kind == TV_TERM_CHOICE || (last->kind == TV_TERM_MINIMUM && needs_lower)))
        try_both(combination, goal, last);
}

/* A later atom is bounded in terms of earlier ones, as a quotient is by its dividend. A lane counts as
 * latest: what is left without it often has a common factor. */
static size_t latest_monomial(const TvSum *sum) {
    size_t latest = 0, latest_rank = 0;
    for (size_t i = 0; i < sum->count; i++) {
        size_t degree = tv_degree(sum->monomials[i]);
        size_t rank = tv_factor(sum->monomials[i], degree - 1)->id * (TV_MAX_DEGREE + 1) + degree;
        if (tv_is_variable(sum->monomials[i]) && sum->monomials[i]->roles == TV_ROLE_LANE)
            rank += SIZE_MAX / 2;
        if (rank > latest_rank) {
            latest = i;
            latest_rank = rank;
        }
    }
    return latest;
}

/* A common factor of the coefficients is divided out, which rounds the target up. */
static TvInt bound_without_factor(Combination *combination, const TvSum *sum, TvInt factor, TvInt target,
                                  int depth) {
    TvSum reduced;
    tv_sum_start(&reduced, sum->logic);
    for (size_t i = 0; i < sum->count; i++)
        tv_sum_add(&reduced, sum->coefficients[i] / factor, sum->monomials[i]);
    TvInt reduced_target = tv_is_finite(target) ? tv_ceil_divide(target - sum->constant, factor) : target;
    TvInt bound = tv_saturating_product(lower_bound(combination, &reduced, reduced_target, depth), factor);
    return tv_is_finite(bound) && tv_is_finite(bound + sum->constant) ? bound + sum->constant : -TV_INFINITY;
}

static TvInt lower_bound(Combination *combination, const TvSum *sum, TvInt target, int depth) {
    Goal goal = {.sum = sum, .target = target, .best = plain_lower_bound(sum), .depth = depth};
    if (!is_open(combination, &goal) || !sum->count)
        return goal.best;
    if (depth == 0) {
        combination->was_cut = true;
        return goal.best;
    }
    TvInt factor = 0;
    for (size_t i = 0; i < sum->count && factor != 1; i++)
        factor = tv_gcd(sum->coefficients[i], factor);
    if (factor > 1)
        return tv_max(goal.best, bound_without_factor(combination, sum, factor, target, depth));
    goal.at = latest_monomial(sum);
    try_monomial(combination, &goal);
    TvRange range = sum->monomials[goal.at]->range;
    TvInt coefficient = sum->coefficients[goal.at];
    TvSum rest;
    copy_scaled(&rest, sum, 1, goal.at);
    tv_sum_add_constant(&rest, tv_saturating_product(coefficient, coefficient > 0 ? range.low : range.high));
    if (rest.overflowed || !is_open(combination, &goal))
        return goal.best;
    goal.best = tv_max(goal.best, lower_bound(combination, &rest, target, depth));
    if (is_reached(&goal))
        tv_note_weaker(combination->facts->context, margin(sum, target), margin(&rest, target));
    return goal.best;
}

static bool has_product(TvTerm term) {
    for (size_t i = 0; i < tv_monomial_count(term); i++)
        if (tv_degree(tv_monomial(term, i)) > 1)
            return true;
    return false;
}

static bool has_proof(TvFacts *facts, TvTerm formula, const int *steps);

static bool has_short_proof(TvFacts *facts, TvTerm formula, const int *steps) {
    TvTerms parts = tv_arguments(formula);
    if (formula->kind == TV_TERM_NOT_NEGATIVE)
        return search_lower_bound(facts, parts.items[0], 0, *steps) >= 0 ||
               (*steps > TV_COMBINATION_PLAIN_STEPS && has_product(parts.items[0]) &&
                tv_follows_by_bounds(facts, parts.items[0]));
    if (formula->kind == TV_TERM_ZERO)
        return tv_is_at_least(facts, parts.items[0], 0) &&
               tv_is_at_least(facts, tv_times(parts.items[0], -1), 0) &&
               tv_note(facts->context, formula, TV_BY_SQUEEZE, parts);
    if (formula->kind == TV_TERM_NOT_ZERO) {
        TvTerm positive =
            tv_is_at_least(facts, parts.items[0], 1) ? parts.items[0] : tv_times(parts.items[0], -1);
        return (positive == parts.items[0] || tv_is_at_least(facts, positive, 1)) &&
               tv_note(facts->context, formula, TV_BY_STRICTNESS, TV_TERMS(positive));
    }
    bool needs_all = formula->kind == TV_TERM_AND;
    TV_EACH (part, parts)
        if (has_proof(facts, *part, steps) != needs_all)
            return !needs_all && tv_note(facts->context, formula, TV_BY_WEAKENING, TV_TERMS(*part, formula));
    return needs_all;
}

static bool has_proof(TvFacts *facts, TvTerm formula, const int *steps) {
    if (facts->is_impossible || tv_is_known(facts, formula))
        return true;
    const int *spent = tv_lookup(&facts->not_obvious, formula);
    if (spent && *spent >= *steps)
        return false;
    if (has_short_proof(facts, formula, steps)) {
        tv_insert(&facts->known, formula);
        return true;
    }
    tv_store(&facts->not_obvious, formula, steps);
    return false;
}

bool tv_is_plain(TvFacts *facts, TvTerm formula) {
    static const int steps = TV_COMBINATION_PLAIN_STEPS;
    return has_proof(facts, formula, &steps);
}

bool tv_is_obvious(TvFacts *facts, TvTerm formula) {
    static const int steps = TV_COMBINATION_STEPS;
    return has_proof(facts, formula, &steps);
}

bool tv_has_long_combination(TvFacts *facts, TvTerm formula) {
    return formula->kind == TV_TERM_NOT_NEGATIVE &&
           search_lower_bound(facts, formula->arguments[0], 0, TV_COMBINATION_LONG_STEPS) >= 0;
}

TvRange tv_range_in(TvFacts *facts, TvTerm term) {
    TvInt low = search_lower_bound(facts, term, TV_INFINITY, TV_COMBINATION_STEPS / 4);
    return (TvRange){low,
                     -search_lower_bound(facts, tv_times(term, -1), TV_INFINITY, TV_COMBINATION_STEPS / 4)};
}
