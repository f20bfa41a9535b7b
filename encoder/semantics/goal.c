#include "encoder/semantics/goal.h"

#include "encoder/semantics/operators.h"

enum { ALLOCATION_BITS = 60 }; /* no allocation has more elements */

/* Unlike a fact, a goal may not be put more weakly: each term here is exact wherever no breach holds. */
typedef struct {
    TvEncoding *encoding;
    size_t clause, variable_count;
    TvTerm variables[TV_MAX_VARIABLES];
    TvTerms breaches;
} Negation;

static TvTerm number_of(Negation *goal, TvTerm when, const TvExpr *expr);

static void demand(Negation *goal, TvTerm when, TvTerm formula) {
    TvTerm breach = tv_and(when, tv_not(formula));
    if (!tv_is_false(breach) && !tv_terms_contain(goal->breaches, breach))
        tv_push(&goal->breaches, breach);
}

static TvTerm modelled(Negation *goal, TvTerm term) {
    demand(goal, goal->encoding->logic->truth, tv_boolean(goal->encoding->logic, term));
    return term ? term : tv_constant(goal->encoding, 0);
}

static TvTerm any_integer(Negation *goal) {
    const char *key =
        tv_format(goal->encoding->arena, "i@ensures%zu.%zu", goal->clause, goal->variable_count++);
    return tv_variable(goal->encoding->logic, TV_ROLE_LANE, TV_ANY_INTEGER, key);
}

const TvSymbol *tv_final_contents(TvEncoding *encoding, size_t param) {
    const TvSymbol *initial = encoding->parameters[param].contents;
    if (!initial || initial->role != TV_ROLE_CONTENTS ||
        encoding->problem->params.items[param].scalar == TV_I1)
        return NULL;
    const char *key = tv_format(encoding->arena, "final@%zu", param);
    return tv_symbol(encoding->logic, TV_ROLE_AUXILIARY, initial->range, key);
}

static bool is_pointer(const TvEncoding *encoding, size_t param) {
    return encoding->problem->params.items[param].kind == TV_PARAM_POINTER;
}

TvTerm tv_names_element(const TvEncoding *encoding, size_t param, TvTerms at, bool in_allocation) {
    const TvParameter *own = &encoding->parameters[param];
    if (!is_pointer(encoding, param))
        return tv_is_inside(own->arrays.items, at, encoding->logic);
    TV_REQUIRE(at.items && at.count == 1);
    if (own->elements && !in_allocation)
        return tv_below(at.items[0], own->elements);
    return tv_in_range(at.items[0], in_allocation ? tv_signed_range(ALLOCATION_BITS + 1)
                                                  : tv_unsigned_range(ALLOCATION_BITS));
}

static TvTerm element_at(Negation *goal, const TvExpr *expr, TvTerms at) {
    const TvSymbol *final = tv_final_contents(goal->encoding, expr->param);
    return modelled(goal, final ? tv_application(goal->encoding->logic, final, at) : NULL);
}

/* A negative index counts as a breach. */
static TvTerm element_of(Negation *goal, TvTerm when, const TvExpr *expr) {
    TvTerms at = {0};
    TV_EACH (index, expr->operands)
        tv_push(&at, number_of(goal, when, *index));
    demand(goal, when, tv_names_element(goal->encoding, expr->param, at, false));
    return element_at(goal, expr, at);
}

static bool is_of_list(const Negation *goal, const TvExpr *expr) {
    return TV_EXPR_SCALAR <= expr->kind && expr->kind <= TV_EXPR_DISJOINT &&
           (expr->item || goal->encoding->parameters[expr->param].length);
}

/* NULL where it is not modelled. */
static TvTerm about_parameter(Negation *goal, TvTerm when, const TvExpr *expr) {
    const TvParameter *own = &goal->encoding->parameters[expr->param];
    const TvArray *array = is_pointer(goal->encoding, expr->param) ? NULL : own->arrays.items;
    switch (is_of_list(goal, expr) ? TV_EXPR_DISJOINT : expr->kind) {
    case TV_EXPR_SCALAR: return own->value;
    case TV_EXPR_SHAPE: return array ? array->shape.items[expr->axis] : NULL;
    case TV_EXPR_STRIDE: return array ? array->stride.items[expr->axis] : NULL;
    case TV_EXPR_LENGTH: return own->elements;
    case TV_EXPR_ELEMENT: return element_of(goal, when, expr);
    default: return NULL;
    }
}

static TvTerm truth_of(Negation *goal, TvTerm when, const TvExpr *expr) {
    const TvExpr *const *operands = expr->operands.items;
    if (expr->kind == TV_EXPR_NOT)
        return tv_not(truth_of(goal, when, operands[0]));
    if (expr->kind == TV_EXPR_AND || expr->kind == TV_EXPR_OR) {
        TvTerm first = truth_of(goal, when, operands[0]);
        return expr->kind == TV_EXPR_AND
                   ? tv_and(first, truth_of(goal, tv_and(when, first), operands[1]))
                   : tv_or(first, truth_of(goal, tv_and(when, tv_not(first)), operands[1]));
    }
    if (expr->kind < TV_EXPR_LESS || expr->kind > TV_EXPR_NOT_EQUAL)
        return tv_not(tv_is_zero(number_of(goal, when, expr)));
    TvTerm a = number_of(goal, when, operands[0]), b = number_of(goal, when, operands[1]);
    return tv_operator_term(expr->kind, a, b);
}

static TvTerm operator_of(Negation *goal, TvTerm when, const TvExpr *expr) {
    TvTerm a = number_of(goal, when, expr->operands.items[0]);
    TvTerm b = expr->operands.count > 1 ? number_of(goal, when, expr->operands.items[1]) : a;
    if (expr->kind == TV_EXPR_DIVIDE || expr->kind == TV_EXPR_MODULO || expr->kind == TV_EXPR_CDIV)
        demand(goal, when, tv_not(tv_is_zero(b)));
    return tv_operator_term(expr->kind, a, b);
}

static TvTerm number_of(Negation *goal, TvTerm when, const TvExpr *expr) {
    if (expr->kind == TV_EXPR_NUMBER)
        return modelled(goal, tv_abs(expr->number) >> 80 ? NULL : tv_constant(goal->encoding, expr->number));
    if (expr->kind == TV_EXPR_VARIABLE)
        return goal->variables[expr->variable];
    if (expr->kind == TV_EXPR_GRID)
        return goal->encoding->grid.items[expr->axis];
    if (expr->kind <= TV_EXPR_DISJOINT)
        return modelled(goal, about_parameter(goal, when, expr));
    if (expr->kind == TV_EXPR_NOT || (TV_EXPR_LESS <= expr->kind && expr->kind <= TV_EXPR_NOT_EQUAL))
        return tv_indicator(truth_of(goal, when, expr));
    if (expr->kind != TV_EXPR_IF)
        return modelled(goal, expr->kind < TV_EXPR_LESS ? operator_of(goal, when, expr) : NULL);
    TvTerm condition = truth_of(goal, when, expr->operands.items[0]);
    TvTerm then = number_of(goal, tv_and(when, condition), expr->operands.items[1]);
    return tv_choose(condition, then,
                     number_of(goal, tv_and(when, tv_not(condition)), expr->operands.items[2]));
}

/* Gives the generator's variable any of its values. */
static TvTerm generate(Negation *goal, TvTerm when, const TvGenerator *generator) {
    TvTerm start = number_of(goal, when, generator->start), stop = number_of(goal, when, generator->stop);
    TvTerm step = number_of(goal, when, generator->step), value = any_integer(goal);
    step = modelled(goal, tv_is_number(step) && step->constant > 0 ? step : NULL);
    when = tv_and(when, tv_and(tv_at_most(start, value), tv_less(value, stop)));
    when = tv_and(when, tv_is_multiple(tv_subtract(value, start), step->constant));
    goal->variables[generator->variable] = value;
    return generator->condition ? tv_and(when, truth_of(goal, when, generator->condition)) : when;
}

/* `zeroed`, `distinct` or `ascending`. The last two speak of a pointer's elements in order, which is that of
 * their offsets only if it is flat. */
static void ensure_contents(Negation *goal, TvTerm when, const TvExpr *expr) {
    TvEncoding *encoding = goal->encoding;
    const TvLaunch *launch = encoding->options.only_launch;
    const TvParam *param = &encoding->problem->params.items[expr->param];
    const bool is_zeroed = expr->kind == TV_EXPR_ZEROED;
    const int rank = param->kind == TV_PARAM_POINTER ? 1 : param->rank;
    TvTerms first = {0}, second = {0};
    for (int axis = 0; axis < rank; axis++) {
        tv_push(&first, any_integer(goal));
        tv_push(&second, expr->kind == TV_EXPR_ASCENDING ? tv_plus(first.items[axis], 1) : any_integer(goal));
    }
    when = tv_and(when, tv_names_element(encoding, expr->param, first, is_zeroed));
    TvTerm a = element_at(goal, expr, first);
    if (is_zeroed) {
        demand(goal, when, tv_is_zero(a));
        return;
    }
    const bool is_flat =
        launch ? launch->arguments[expr->param].given && tv_is_contiguous(&launch->arguments[expr->param])
               : tv_has_flat_length(encoding->problem, expr->param);
    demand(goal, encoding->logic->truth,
           tv_boolean(encoding->logic, param->kind != TV_PARAM_POINTER || is_flat));
    when = tv_and(when, tv_names_element(encoding, expr->param, second, false));
    TvTerm b = element_at(goal, expr, second);
    if (expr->kind == TV_EXPR_DISTINCT)
        demand(goal, tv_and(when, tv_equal(a, b)), tv_all_equal(encoding->logic, first, second));
    else
        demand(goal, when, tv_and(tv_boolean(encoding->logic, rank == 1), tv_at_most(a, b)));
}

static void ensure(Negation *goal, TvTerm when, const TvExpr *expr) {
    const TvExpr *const *operands = expr->operands.items;
    if (expr->kind == TV_EXPR_AND) {
        TV_EACH (part, expr->operands)
            ensure(goal, when, *part);
    } else if (expr->kind == TV_EXPR_OR) {
        ensure(goal, tv_and(when, tv_not(truth_of(goal, when, operands[0]))), operands[1]);
    } else if (expr->kind == TV_EXPR_ALL) {
        TV_EACH (generator, expr->generators)
            when = generate(goal, when, generator);
        ensure(goal, when, operands[0]);
    } else if (TV_EXPR_DISTINCT <= expr->kind && expr->kind <= TV_EXPR_ZEROED && !is_of_list(goal, expr)) {
        ensure_contents(goal, when, expr);
    } else {
        demand(goal, when, truth_of(goal, when, expr));
    }
}

TvTerms tv_breaches_of(TvEncoding *encoding, size_t clause) {
    Negation goal = {encoding, .clause = clause};
    ensure(&goal, encoding->logic->truth, encoding->problem->ensures.items[clause].expr);
    return goal.breaches;
}
