#include "encoder/search/combination.h"

#include <string.h>

#include "encoder/check/lemma.h"
#include "encoder/check/smt.h"
#include "encoder/search/rows.h"

/* The one rule: if g > 0, k >= 0 and row >= 0, then
 * g*p >= g*p - k*row. The rest is a bounded search for rows that cancel p's monomials, latest first. */

enum { MAX_DEPTH = 12, STEPS = 400, SIDE_STEPS = 40, LONG_STEPS = 5000 };

/* A chain starts others to learn about the monomials that it meets, and those can meet new ones without end.
 */
enum { MAX_NESTING = 24, MAX_SIDE_CHAINS = 1000 };

typedef struct {
    TvContext *context;
    int steps_left;
    bool was_cut;
    TvTerms *lemmas; /* where to note the multiplications of a chain that succeeds, or NULL */
    TvTerm used[MAX_DEPTH + 1];
} Chain;

static TvInt lower_bound(Chain *chain, const TvSum *sum, TvInt target, int depth);

static TvInt search_lower_bound(TvContext *context, TvTerm term, TvInt target, int steps, TvTerms *lemmas) {
    TvLogic *logic = context->logic;
    logic->side_chains = logic->chain_nesting ? logic->side_chains + 1 : 0;
    if (logic->chain_nesting == MAX_NESTING || logic->side_chains > MAX_SIDE_CHAINS)
        return term->range.low;
    logic->chain_nesting++;
    TvSum sum;
    tv_sum_start(&sum, logic);
    tv_sum_add(&sum, 1, term);
    Chain chain = {.context = context, .steps_left = steps, .was_cut = true, .lemmas = lemmas};
    TvInt best = term->range.low;
    for (int depth = 1; depth <= MAX_DEPTH && best < target && chain.was_cut && chain.steps_left > 0;
         depth++) {
        chain.was_cut = false;
        memset(chain.used, 0, sizeof chain.used);
        best = tv_max(best, lower_bound(&chain, &sum, target, depth));
    }
    logic->chain_nesting--;
    return best;
}

bool tv_is_at_least(TvContext *context, TvTerm term, TvInt bound) {
    return term->range.low >= bound || search_lower_bound(context, term, bound, SIDE_STEPS, NULL) >= bound;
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
    tv_sum_add_constant(copy, tv_saturating_product(scale, sum->constant));
    for (size_t i = 0; i < sum->count; i++)
        if (i != skipped)
            tv_sum_add(copy, tv_saturating_product(scale, sum->coefficients[i]), sum->monomials[i]);
}

/* The bound on p that follows from one on `scaled`, where scale * p >= scaled. */
static TvInt bound_through(Chain *chain, const TvSum *scaled, TvInt scale, TvInt target, int depth) {
    if (scaled->overflowed)
        return -TV_INFINITY;
    chain->steps_left--;
    ++*scaled->logic->steps;
    TvInt bound = lower_bound(chain, scaled, tv_saturating_product(scale, target - 1) + 1, depth - 1);
    return tv_is_finite(bound) ? tv_ceil_divide(bound, scale) : -TV_INFINITY;
}

typedef struct {
    const TvSum *sum;
    size_t at; /* the monomial to be cancelled */
    TvInt target, best;
    int depth;
} Goal;

static bool is_open(const Chain *chain, const Goal *goal) {
    return goal->best < goal->target && chain->steps_left > 0;
}

static bool is_to_be_noted(const Chain *chain, const Goal *goal) {
    return chain->lemmas && goal->best >= goal->target;
}

/* Cancels factor * cofactor with a row that bounds `factor`. The cofactor is not negative; NULL stands for 1.
 */
static void try_row(Chain *chain, Goal *goal, TvTerm row, TvTerm factor, TvTerm cofactor) {
    TvInt wanted = goal->sum->coefficients[goal->at], offered = tv_coefficient_of(row, factor);
    if (!is_open(chain, goal) || offered == 0 || (wanted > 0) != (offered > 0))
        return;
    for (int i = goal->depth + 1; i <= MAX_DEPTH && !cofactor; i++)
        if (chain->used[i] == row)
            return;
    chain->used[goal->depth] = row;
    TvInt common = tv_gcd(wanted, offered), scale = tv_abs(offered) / common;
    TvSum next;
    copy_scaled(&next, goal->sum, scale, SIZE_MAX);
    if (cofactor)
        tv_sum_add_product(&next, -tv_abs(wanted) / common, row, cofactor);
    else
        tv_sum_add(&next, -tv_abs(wanted) / common, row);
    /* A row that brings in many monomials is rarely the one, so it is left for the deeper rounds. */
    int depth =
        goal->depth - (next.count > goal->sum->count + 1 ? (int)(next.count - goal->sum->count) - 1 : 0);
    if (depth > 0)
        goal->best = tv_max(goal->best, bound_through(chain, &next, scale, goal->target, depth));
    if (cofactor && is_to_be_noted(chain, goal))
        tv_add_conjuncts(chain->lemmas, tv_sign_lemma(row, cofactor));
    chain->was_cut |= depth <= 0;
    chain->used[goal->depth] = NULL;
}

static void try_factors(Chain *chain, Goal *goal, TvTerm product) {
    bool needs_lower = goal->sum->coefficients[goal->at] > 0;
    for (size_t i = product->count; i-- > 0 && is_open(chain, goal);) {
        TvTerm factor = product->arguments[i], cofactor = tv_monomial_quotient(product, factor);
        if (cofactor->range.low < 0 && !tv_knowledge_of(chain->context, cofactor)->is_not_negative)
            continue;
        const TvKnowledge *knowledge = tv_knowledge_of(chain->context, factor);
        for (size_t j = 0; j < knowledge->rows.count; j++)
            try_row(chain, goal, knowledge->rows.items[j], factor, cofactor);
        TvInt bound = needs_lower ? factor->range.low : factor->range.high;
        if (needs_lower && bound < 0 && knowledge->is_not_negative)
            bound = 0;
        if (tv_is_finite(bound))
            try_row(chain, goal, tv_times(tv_plus(factor, -bound), needs_lower ? 1 : -1), factor, cofactor);
    }
}

/* For q = a / d with d > 0: a - d + 1 <= d*q <= a. Multiplies the goal by d. */
static void try_quotient(Chain *chain, Goal *goal, TvTerm quotient) {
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
    if (tv_is_finite(goal->target) && bound_through(chain, &next, 1, 1, goal->depth) >= 1)
        goal->best = goal->target;
    if (is_to_be_noted(chain, goal))
        tv_add_conjuncts(
            chain->lemmas,
            tv_sign_lemma(tv_plus(tv_times(tv_sum_finish(goal->sum), -1), goal->target - 1), divisor));
}

/* A minimum or a choice is one of its last two arguments. */
static void try_both(Chain *chain, Goal *goal, TvTerm atom) {
    TvTerm cofactor = tv_monomial_quotient(goal->sum->monomials[goal->at], atom);
    TvInt worst = TV_INFINITY;
    for (size_t i = atom->count - 2; i < atom->count && worst > goal->best; i++) {
        TvSum next;
        copy_scaled(&next, goal->sum, 1, goal->at);
        tv_sum_add_product(&next, goal->sum->coefficients[goal->at], atom->arguments[i], cofactor);
        worst = tv_min(worst, bound_through(chain, &next, 1, goal->target, goal->depth));
    }
    goal->best = tv_max(goal->best, worst);
    for (size_t i = atom->count - 2; i < atom->count && is_to_be_noted(chain, goal); i++)
        tv_add_conjuncts(chain->lemmas, tv_zero_lemma(tv_subtract(atom, atom->arguments[i]), cofactor));
}

static void try_monomial(Chain *chain, Goal *goal) {
    TvTerm monomial = goal->sum->monomials[goal->at], last = tv_factor(monomial, tv_degree(monomial) - 1);
    const TvKnowledge *knowledge = tv_knowledge_of(chain->context, monomial);
    for (size_t i = 0; i < knowledge->rows.count; i++)
        try_row(chain, goal, knowledge->rows.items[i], monomial, NULL);
    if (is_open(chain, goal) && monomial->kind == TV_TERM_PRODUCT)
        try_factors(chain, goal, monomial);
    if (is_open(chain, goal) && knowledge->has_variable_divisor)
        try_quotient(chain, goal, monomial);
    bool needs_lower = goal->sum->coefficients[goal->at] > 0;
    if (is_open(chain, goal) &&
        (last->kind == TV_TERM_CHOICE || (last->kind == TV_TERM_MINIMUM && needs_lower)))
        try_both(chain, goal, last);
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
static TvInt bound_without_factor(Chain *chain, const TvSum *sum, TvInt factor, TvInt target, int depth) {
    TvSum reduced;
    tv_sum_start(&reduced, sum->logic);
    for (size_t i = 0; i < sum->count; i++)
        tv_sum_add(&reduced, sum->coefficients[i] / factor, sum->monomials[i]);
    TvInt reduced_target = tv_is_finite(target) ? tv_ceil_divide(target - sum->constant, factor) : target;
    TvInt bound = tv_saturating_product(lower_bound(chain, &reduced, reduced_target, depth), factor);
    return tv_is_finite(bound) && tv_is_finite(bound + sum->constant) ? bound + sum->constant : -TV_INFINITY;
}

static TvInt lower_bound(Chain *chain, const TvSum *sum, TvInt target, int depth) {
    Goal goal = {.sum = sum, .target = target, .best = plain_lower_bound(sum), .depth = depth};
    if (!is_open(chain, &goal) || !sum->count)
        return goal.best;
    if (depth == 0) {
        chain->was_cut = true;
        return goal.best;
    }
    TvInt factor = 0;
    for (size_t i = 0; i < sum->count && factor != 1; i++)
        factor = tv_gcd(sum->coefficients[i], factor);
    if (factor > 1)
        return tv_max(goal.best, bound_without_factor(chain, sum, factor, target, depth));
    goal.at = latest_monomial(sum);
    try_monomial(chain, &goal);
    TvRange range = sum->monomials[goal.at]->range;
    TvInt coefficient = sum->coefficients[goal.at];
    TvSum rest;
    copy_scaled(&rest, sum, 1, goal.at);
    tv_sum_add_constant(&rest, tv_saturating_product(coefficient, coefficient > 0 ? range.low : range.high));
    return rest.overflowed || !is_open(chain, &goal)
               ? goal.best
               : tv_max(goal.best, lower_bound(chain, &rest, target, depth));
}

static bool has_product(TvTerm term) {
    for (size_t i = 0; i < tv_monomial_count(term); i++)
        if (tv_degree(tv_monomial(term, i)) > 1)
            return true;
    return false;
}

static bool is_not_negative(TvContext *context, TvTerm term, int steps, TvTerms *lemmas) {
    return search_lower_bound(context, term, 0, steps, lemmas) >= 0 ||
           (has_product(term) && tv_descends(context, term, lemmas));
}

static bool has_short_proof(TvContext *context, TvTerm formula) {
    TvTerms parts = tv_arguments(formula);
    switch (formula->kind) {
    case TV_TERM_NOT_NEGATIVE: return is_not_negative(context, parts.items[0], STEPS, NULL);
    case TV_TERM_ZERO:
        return tv_is_at_least(context, parts.items[0], 0) &&
               tv_is_at_least(context, tv_times(parts.items[0], -1), 0);
    case TV_TERM_NOT_ZERO:
        return tv_is_at_least(context, parts.items[0], 1) ||
               tv_is_at_least(context, tv_times(parts.items[0], -1), 1);
    default: break;
    }
    bool needs_all = formula->kind == TV_TERM_AND;
    TV_EACH (part, parts)
        if (tv_is_obvious(context, *part) != needs_all)
            return !needs_all;
    return needs_all;
}

bool tv_is_obvious(TvContext *context, TvTerm formula) {
    if (context->is_impossible || tv_is_known(context, formula))
        return true;
    if (tv_lookup(&context->not_obvious, formula))
        return false;
    bool holds = has_short_proof(context, formula);
    tv_insert(holds ? &context->known : &context->not_obvious, formula);
    return holds;
}

bool tv_has_long_chain(TvContext *context, TvTerm formula) {
    return formula->kind == TV_TERM_NOT_NEGATIVE &&
           search_lower_bound(context, formula->arguments[0], 0, LONG_STEPS, NULL) >= 0;
}

TvTerms tv_lemmas_of_chain(TvContext *context, TvTerm formula) {
    TvTerms lemmas = {0}, parts = tv_subterms(formula);
    TV_EACH (part, parts)
        if ((*part)->kind == TV_TERM_NOT_NEGATIVE)
            is_not_negative(context, (*part)->arguments[0], LONG_STEPS, &lemmas);
    return lemmas;
}

TvRange tv_range_in(TvContext *context, TvTerm term) {
    TvInt low = search_lower_bound(context, term, TV_INFINITY, STEPS / 4, NULL);
    return (TvRange){low, -search_lower_bound(context, tv_times(term, -1), TV_INFINITY, STEPS / 4, NULL)};
}
