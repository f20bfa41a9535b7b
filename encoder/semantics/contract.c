#include "encoder/semantics/encoding.h"

#include "encoder/semantics/operators.h"
#include "model/evaluate.h"
#include "model/summary.h"

enum { MAX_EXPANSION = 64, MAX_EXPONENT = 6, MAX_SHIFT = 32 };

/* Where an expression stands. It is passed by value to whatever must not change it. */
typedef struct {
    TvEncoding *encoding;
    TvPremise *premise;
    TvTerm condition; /* under which the fact at hand is required */
    size_t expansion; /* the instances that the enclosing generators were expanded to */
    TvTerm variables[TV_MAX_VARIABLES];
    TvTerms quantified; /* the axiom's variables so far */
    bool is_in_sum;
    bool failed; /* it speaks of something that is not modelled, so nothing is stated */
} Scope;

static TvTerm number_of(Scope *scope, const TvExpr *expr);
static TvTerm truth_of(Scope *scope, const TvExpr *expr);
static void require(Scope scope, const TvExpr *expr);
static void require_over(Scope scope, const TvExpr *expr, size_t level, TvTerm greatest);

/* Marks the scope as failed for NULL. */
static TvTerm modelled(Scope *scope, TvTerm term) {
    scope->failed |= !term;
    return term ? term : tv_constant(scope->encoding, 0);
}

static TvTerm operand(Scope *scope, const TvExpr *expr, size_t position) {
    return number_of(scope, expr->operands.items[position]);
}

static bool is_pointer(const Scope *scope, size_t param) {
    return scope->encoding->problem->params.items[param].kind == TV_PARAM_POINTER;
}

/* Python counts a negative index from the end. An axiom leaves those out, as a choice would match nothing;
 * so does a pointer, which has no size. */
static TvTerm python_index(Scope *scope, TvTerm index, TvTerm size) {
    TvTerms facts = tv_joined(scope->encoding->launch_facts, TV_TERMS(scope->condition));
    tv_add_conjuncts(&facts, scope->condition);
    TV_EACH (fact, facts)
        if ((*fact)->kind == TV_TERM_NOT_NEGATIVE &&
            tv_subtract((*fact)->arguments[0], index)->range.high <= 0)
            return index;
    if (size && tv_is_value(tv_subtract(index, size), -1))
        return index;
    if (size && (scope->is_in_sum || !(index->roles & TV_ROLE_BOUND) || index->constant < 0))
        return tv_usually(tv_not_negative(index), index, tv_add(index, size));
    scope->condition = tv_and(scope->condition, tv_not_negative(index));
    return index;
}

/* A pointer's has no axes. */
static TvArray array_of(Scope *scope, const TvExpr *expr) {
    const TvParameter *own = &scope->encoding->parameters[expr->param];
    if (expr->item && own->length)
        return tv_array_in_list(own, python_index(scope, number_of(scope, expr->item), own->length));
    scope->failed |= expr->item != NULL;
    return is_pointer(scope, expr->param) || !own->arrays.count ? (TvArray){0} : own->arrays.items[0];
}

static TvTerm on_axis(TvTerms extents, size_t axis) {
    return extents.items && axis < extents.count ? extents.items[axis] : NULL;
}

static TvTerm length_of(Scope *scope, const TvExpr *expr) {
    TvTerm entry = expr->item ? number_of(scope, expr->item) : NULL, size = NULL;
    if (entry && !is_pointer(scope, expr->param))
        size = modelled(scope, on_axis(array_of(scope, &(TvExpr){.param = expr->param}).shape, 0));
    return tv_length_of(scope->encoding, expr->param, entry ? python_index(scope, entry, size) : NULL);
}

static TvTerm element_at(Scope *scope, const TvExpr *expr, TvTerms coordinates) {
    const TvSymbol *contents = expr->item ? NULL : scope->encoding->parameters[expr->param].contents;
    return modelled(scope, contents ? tv_application(scope->encoding->logic, contents, coordinates) : NULL);
}

static TvTerm element_of(Scope *scope, const TvExpr *expr) {
    TvTerms shape = array_of(scope, expr).shape, coordinates = {0};
    for (size_t axis = 0; axis < expr->operands.count; axis++)
        tv_push(&coordinates, python_index(scope, operand(scope, expr, axis), on_axis(shape, axis)));
    return element_at(scope, expr, coordinates);
}

/* A name for a value. Inside a sum it would vary with an index that no axiom knows. */
static TvTerm new_name(Scope *scope, TvRange range, const char *name) {
    scope->failed |= scope->is_in_sum;
    return tv_declare(scope->encoding, TV_ROLE_AUXILIARY, range, scope->quantified, name);
}

/* A power of two is spelt as a kernel's shift is, and a large one gets a name. */
static TvTerm power_of(Scope *scope, TvTerm base, TvTerm exponent) {
    TvTerm power = tv_constant(scope->encoding, 1);
    if (tv_is_number(exponent) && 0 <= exponent->constant && exponent->constant <= MAX_EXPONENT) {
        for (TvInt i = 0; power && i < exponent->constant; i++)
            power = tv_try_multiply(power, base);
        return power;
    }
    TvTerm is_small = tv_below(exponent, tv_constant(scope->encoding, MAX_SHIFT));
    power = tv_is_value(base, 2) ? tv_shift(power, exponent, MAX_SHIFT, tv_multiply) : NULL;
    if (!power || tv_is_true(is_small))
        return power;
    return tv_usually(is_small, power,
                      new_name(scope, (TvRange){tv_power_of_two(MAX_SHIFT), TV_INFINITY}, "power"));
}

/* A generator's values: start + i * step for i below the count, which is NULL unless the step is a number. */
typedef struct {
    TvTerm start, count;
    TvInt step;
} Progression;

static Progression progression_of(Scope *scope, const TvGenerator *generator) {
    TvTerm start = number_of(scope, generator->start), step = number_of(scope, generator->step);
    TvTerm count = tv_divide_up(tv_subtract(number_of(scope, generator->stop), start), step);
    return (Progression){start, tv_is_number(step) && step->constant ? count : NULL, step->constant};
}

/* Gives the generator's variable its value at a position, and says whether the generator's `if` holds. */
static TvTerm visit(Scope *scope, const TvGenerator *generator, Progression values, TvTerm position) {
    scope->variables[generator->variable] = tv_add(values.start, tv_times(position, values.step));
    return generator->condition ? truth_of(scope, generator->condition) : position->logic->truth;
}

/* Whether the values are few enough to be written out; if so they are counted in. */
static bool expands(Scope *scope, TvTerm count) {
    if (!tv_is_number(count) || count->constant > (TvInt)(MAX_EXPANSION / scope->expansion))
        return false;
    scope->expansion *= (size_t)tv_max(count->constant, 1);
    return true;
}

/* Of the generators from `level` on. */
static TvTerm sum_of(Scope *scope, const TvExpr *expr, size_t level) {
    if (level == expr->generators.count)
        return operand(scope, expr, 0);
    const Progression values = progression_of(scope, &expr->generators.items[level]);
    if (!values.count || values.step < 0)
        return modelled(scope, NULL);
    TvTerm total = tv_constant(scope->encoding, 0), count = tv_maximum(total, values.count);
    const TvRange positions = {0, tv_max(count->range.high, 1)};
    TvTerm index = tv_declare(scope->encoding, TV_ROLE_BOUND, positions, (TvTerms){0}, "i");
    TvTerm is_meant = visit(scope, &expr->generators.items[level], values, index);
    TvTerm addend = tv_choose(is_meant, sum_of(scope, expr, level + 1), total);
    if (!tv_is_number(count) || count->constant > MAX_EXPANSION)
        return tv_prefix_sum(addend, index, count);
    for (TvInt i = 0; i < count->constant; i++)
        total = tv_add(total, tv_replace(addend, index, tv_constant(scope->encoding, i)));
    return total;
}

/* A condition on a sum's index could not be stated outside the sum. */
static TvTerm total_of(Scope scope, const TvExpr *expr) {
    scope.is_in_sum = true;
    TvTerm condition = scope.condition, total = sum_of(&scope, expr, 0);
    return scope.failed || scope.condition != condition ? NULL : total;
}

/* Only that it is an upper bound. */
static TvTerm greatest_of(Scope *scope, const TvExpr *expr) {
    TvTerm greatest = new_name(scope, TV_ANY_INTEGER, "max");
    require_over(*scope, expr, 0, greatest);
    return greatest;
}

/* A number or a formula, whichever the operator gives; NULL where it is not modelled. */
static TvTerm operator_of(Scope *scope, const TvExpr *expr) {
    TvTerm a = operand(scope, expr, 0), b = expr->operands.count > 1 ? operand(scope, expr, 1) : a;
    return expr->kind == TV_EXPR_POWER ? power_of(scope, a, b) : tv_operator_term(expr->kind, a, b);
}

/* An `all` over one short range is written out, so that it says as much where it is false. Any other
 * statement with a quantifier gets a name: where that is true it holds, and else nothing is known. */
static TvTerm statement_of(Scope *scope, const TvExpr *expr) {
    const bool is_simple = expr->kind == TV_EXPR_ALL && expr->generators.count == 1;
    const Progression values = is_simple ? progression_of(scope, expr->generators.items) : (Progression){0};
    const size_t expansion = scope->expansion;
    TvTerm holds = scope->encoding->logic->truth;
    if (values.count && expands(scope, values.count)) {
        for (TvInt i = 0; i < values.count->constant; i++) {
            TvTerm is_meant = visit(scope, expr->generators.items, values, tv_constant(scope->encoding, i));
            holds = tv_and(holds, tv_implies(is_meant, truth_of(scope, expr->operands.items[0])));
        }
        scope->expansion = expansion;
        return holds;
    }
    holds = tv_positive(new_name(scope, (TvRange){0, 1}, "holds"));
    Scope inner = *scope;
    inner.condition = tv_and(inner.condition, holds);
    require(inner, expr);
    return holds;
}

static TvTerm term_of(Scope *scope, const TvExpr *expr) {
    const TvEncoding *encoding = scope->encoding;
    const TvExpr *const *operands = expr->operands.items;
    const bool has_condition =
        expr->kind == TV_EXPR_NOT || (TV_EXPR_AND <= expr->kind && expr->kind <= TV_EXPR_IF);
    TvTerm first = has_condition ? truth_of(scope, operands[0]) : NULL;
    TvTerm then = expr->kind == TV_EXPR_IF ? operand(scope, expr, 1) : NULL;
    switch (expr->kind) {
    case TV_EXPR_NUMBER: return tv_abs(expr->number) >> 80 ? NULL : tv_constant(encoding, expr->number);
    case TV_EXPR_VARIABLE: return scope->variables[expr->variable];
    case TV_EXPR_GRID: return encoding->grid.items[expr->axis];
    case TV_EXPR_SCALAR: return encoding->parameters[expr->param].value;
    case TV_EXPR_SHAPE: return on_axis(array_of(scope, expr).shape, (size_t)expr->axis);
    case TV_EXPR_STRIDE: return on_axis(array_of(scope, expr).stride, (size_t)expr->axis);
    case TV_EXPR_TILE: return on_axis(encoding->parameters[expr->param].tile, (size_t)expr->axis);
    case TV_EXPR_LENGTH: return length_of(scope, expr);
    case TV_EXPR_ELEMENT: return element_of(scope, expr);
    case TV_EXPR_NOT: return tv_not(first);
    case TV_EXPR_AND: return tv_and(first, truth_of(scope, operands[1]));
    case TV_EXPR_OR: return tv_or(first, truth_of(scope, operands[1]));
    case TV_EXPR_IF: return tv_choose(first, then, operand(scope, expr, 2));
    case TV_EXPR_SUM: return total_of(*scope, expr);
    case TV_EXPR_MAX_OVER: return greatest_of(scope, expr);
    case TV_EXPR_ALL: return statement_of(scope, expr);
    default: return expr->operands.count ? operator_of(scope, expr) : statement_of(scope, expr);
    }
}

static TvTerm number_of(Scope *scope, const TvExpr *expr) {
    TvTerm term = modelled(scope, term_of(scope, expr));
    return tv_is_formula(term) ? tv_indicator(term) : term;
}

static TvTerm truth_of(Scope *scope, const TvExpr *expr) {
    TvTerm term = modelled(scope, term_of(scope, expr));
    return tv_is_formula(term) ? term : tv_not(tv_is_zero(term));
}

/* A lower bound on one minimum is a bound on each argument. Splitting n of them would give 2^n facts. */
static void state(const Scope *scope, TvTerm fact) {
    TvTerm row = fact->kind == TV_TERM_NOT_NEGATIVE ? fact->arguments[0] : NULL;
    TvTerms minima = {0};
    for (size_t i = 0; row && i < tv_monomial_count(row); i++)
        if (tv_monomial(row, i)->kind == TV_TERM_MINIMUM && tv_coefficient(row, i) > 0)
            tv_push(&minima, tv_monomial(row, i));
    if (minima.count == 1) {
        const TvInt scale = tv_coefficient_of(row, minima.items[0]);
        TV_EACH (argument, tv_arguments(minima.items[0]))
            state(scope,
                  tv_not_negative(tv_add(row, tv_times(tv_subtract(*argument, minima.items[0]), scale))));
    } else if (!scope->failed && scope->premise) {
        tv_assume(scope->encoding, scope->premise, tv_implies(scope->condition, fact));
        if (scope->quantified.count)
            tv_add_induction_on_steps(scope->quantified, scope->condition, fact);
    }
}

static TvTerm quantify(Scope *scope) {
    TvTerm variable = tv_declare(scope->encoding, TV_ROLE_BOUND, TV_ANY_INTEGER, (TvTerms){0}, "i");
    scope->quantified = tv_joined(scope->quantified, TV_TERMS(variable));
    return variable;
}

static void require_at(Scope scope, const TvExpr *expr, size_t level, TvTerm greatest, Progression values,
                       TvTerm position) {
    TvTerm is_meant = visit(&scope, &expr->generators.items[level], values, position);
    scope.condition = tv_and(scope.condition, is_meant);
    if (level + 1 < expr->generators.count)
        require_over(scope, expr, level + 1, greatest);
    else if (greatest)
        state(&scope, tv_at_most(operand(&scope, expr, 0), greatest));
    else
        require(scope, expr->operands.items[0]);
}

/* For the generators from `level` on: the operand holds, or with `greatest` is at most that. */
static void require_over(Scope scope, const TvExpr *expr, size_t level, TvTerm greatest) {
    const Progression values = progression_of(&scope, &expr->generators.items[level]);
    if (values.count && expands(&scope, values.count)) {
        for (TvInt i = 0; i < values.count->constant; i++)
            require_at(scope, expr, level, greatest, values, tv_constant(scope.encoding, i));
    } else if (values.count) {
        /* With unit steps the variable is the value itself, which an index in a query then matches. */
        TvTerm index = quantify(&scope),
               position = values.step == 1 ? tv_subtract(index, values.start) : index;
        scope.expansion = SIZE_MAX;
        scope.condition = tv_and(scope.condition, tv_below(position, values.count));
        require_at(scope, expr, level, greatest, values, position);
    }
}

/* Any element of the array. Every offset below a pointer's `len` is one, in order, unless it is `strided`:
 * the evaluator refuses any other launch. `zeroed` of a pointer speaks of its whole allocation. */
static TvTerm any_element(Scope *scope, const TvExpr *expr) {
    TvEncoding *encoding = scope->encoding;
    const TvLaunch *launch = encoding->options.only_launch;
    TvArray array = array_of(scope, expr);
    if (is_pointer(scope, expr->param) && expr->kind == TV_EXPR_ZEROED)
        return element_at(scope, expr, TV_TERMS(quantify(scope)));
    if (is_pointer(scope, expr->param)) {
        const bool is_flat =
            launch ? launch->arguments[expr->param].given && tv_is_contiguous(&launch->arguments[expr->param])
                   : tv_has_flat_length(encoding->problem, expr->param);
        tv_push(&array.shape, modelled(scope, is_flat ? tv_length_of(encoding, expr->param, NULL) : NULL));
    }
    TvTerms coordinates = {0};
    while (coordinates.count < array.shape.count)
        tv_push(&coordinates, quantify(scope));
    scope->condition = tv_and(scope->condition, tv_is_inside(&array, coordinates, encoding->logic));
    return element_at(scope, expr, coordinates);
}

/* `zeroed`, `distinct` or `ascending`. */
static TvTerm of_contents(Scope *scope, const TvExpr *expr) {
    TvTerm first = any_element(scope, expr);
    if (expr->kind == TV_EXPR_ZEROED)
        return tv_is_zero(first);
    TvTerm second = any_element(scope, expr);
    if (expr->kind == TV_EXPR_DISTINCT)
        return tv_implies(tv_equal(first, second),
                          tv_all_equal(first->logic, tv_arguments(first), tv_arguments(second)));
    TvTerm is_earlier =
        first->count == 1 ? tv_at_most(first->arguments[0], second->arguments[0]) : first->logic->falsehood;
    return tv_implies(is_earlier, tv_at_most(first, second));
}

static void require(Scope scope, const TvExpr *expr) {
    if (expr->kind == TV_EXPR_AND) {
        TV_EACH (part, expr->operands)
            require(scope, *part);
    } else if (expr->kind == TV_EXPR_ALL) {
        require_over(scope, expr, 0, NULL);
    } else if (expr->kind == TV_EXPR_CONTIGUOUS) {
        const TvArray array = array_of(&scope, expr);
        state(&scope, tv_is_row_major(&array, false, scope.encoding->logic));
        if (!scope.failed && !expr->item && array.shape.count && tv_is_true(scope.condition))
            scope.encoding->parameters[expr->param].arrays.items[0].contiguity = scope.premise;
    } else if (TV_EXPR_DISTINCT <= expr->kind && expr->kind <= TV_EXPR_ZEROED) {
        state(&scope, of_contents(&scope, expr));
    } else if (expr->kind != TV_EXPR_DISJOINT) {
        state(&scope, truth_of(&scope, expr));
    }
}

static Scope scope_of(TvEncoding *encoding, TvPremiseKind kind, size_t subject) {
    return (Scope){encoding, tv_premise(encoding, kind, subject), encoding->logic->truth, .expansion = 1};
}

void tv_assume_contract_grid(TvEncoding *encoding) {
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++)
        if (encoding->problem->grid[axis].expr) {
            Scope scope = scope_of(encoding, TV_PREMISE_GRID, axis);
            TvTerm size = number_of(&scope, encoding->problem->grid[axis].expr);
            state(&scope, tv_equal(encoding->grid.items[axis], size));
        }
}

void tv_assume_requirements(TvEncoding *encoding) {
    for (size_t i = 0; i < encoding->problem->requires.count; i++)
        require(scope_of(encoding, TV_PREMISE_CLAUSE, i), encoding->problem->requires.items[i].expr);
}

bool tv_keeps_contents(const TvEncoding *encoding, size_t param) {
    const TvLaunch *launch = encoding->options.only_launch;
    const TvSymbol *contents = encoding->parameters[param].contents;
    return encoding->options.keeps_contents && launch && !launch->is_made_up && contents &&
           contents->role == TV_ROLE_CONTENTS && tv_gives_contents(&launch->arguments[param]);
}

/* Nothing rests on how the conditions were found, since each is evaluated on the launch. */
void tv_assume_recorded_contents(TvEncoding *encoding, size_t param) {
    const TvConditions conditions = tv_describe_contents(encoding->arena, encoding->storage, param);
    TV_EACH (condition, conditions) {
        const TvEvaluation truth = tv_evaluate(encoding->arena, encoding->storage, *condition, false);
        Scope scope = scope_of(encoding, TV_PREMISE_RECORDED_CONTENTS, 0);
        scope.expansion = SIZE_MAX;
        if (truth.status == TV_EVALUATED && truth.value)
            require(scope, *condition);
    }
}
