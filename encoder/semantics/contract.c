#include "encoder/semantics/contract.h"

#include "encoder/semantics/array.h"
#include "encoder/semantics/parameters.h"
#include "encoder/semantics/series.h"

enum { MAX_EXPANSION = 64, MAX_EXPONENT = 6, MAX_SHIFT = 32 };

typedef struct {
    TvEncoding *encoding;
    TvPremise *premise;
    TvTerm variables[TV_MAX_VARIABLES];
    TvTerms quantified; /* the axiom's variables so far */
    TvTerm condition;   /* under which the fact at hand is required */
    size_t expansion;   /* the instances that the enclosing generators were expanded to */
    bool is_in_sum;
    bool failed; /* it speaks of something that is not modelled */
} Translator;

static TvTerm number_of(Translator *translator, const TvExpr *expr);
static TvTerm truth_of(Translator *translator, const TvExpr *expr);

static TvTerm fail(Translator *translator) {
    translator->failed = true;
    return tv_constant(translator->encoding, 0);
}

static TvTerm operand(Translator *translator, const TvExpr *expr, size_t position) {
    return number_of(translator, expr->operands.items[position]);
}

/* Whether one of the facts says that something no greater than the index is not negative. */
static bool is_bounded_below(TvTerms facts, TvTerm index) {
    TV_EACH (fact, facts)
        if ((*fact)->kind == TV_TERM_NOT_NEGATIVE &&
            tv_subtract((*fact)->arguments[0], index)->range.high <= 0)
            return true;
    return false;
}

/* Python counts a negative index from the end. An axiom leaves those out, as a choice would match nothing. */
static TvTerm python_index(Translator *translator, TvTerm index, TvTerm size) {
    TvTerm is_plain = tv_not_negative(index);
    TvTerms conditions = {0};
    tv_add_conjuncts(&conditions, translator->condition);
    bool is_last = tv_is_value(tv_subtract(index, size), -1);
    if (is_last || tv_is_true(is_plain) || is_bounded_below(conditions, index) ||
        is_bounded_below(translator->encoding->launch_facts, index))
        return index;
    if (translator->is_in_sum || !(index->roles & TV_ROLE_BOUND) || index->constant < 0)
        return tv_usually(is_plain, index, tv_add(index, size));
    translator->condition = tv_and(translator->condition, is_plain);
    return index;
}

static TvArray array_of(Translator *translator, const TvExpr *expr) {
    const TvParameter *parameter = &translator->encoding->parameters[expr->param];
    if (expr->item && parameter->length)
        return tv_array_in_list(
            parameter, python_index(translator, number_of(translator, expr->item), parameter->length));
    bool is_pointer = translator->encoding->problem->params.items[expr->param].kind == TV_PARAM_POINTER;
    translator->failed |= expr->item != NULL;
    return is_pointer ? (TvArray){0} : parameter->arrays.items[0];
}

static TvTerm length_of(Translator *translator, const TvExpr *expr) {
    TvTerm entry = expr->item ? number_of(translator, expr->item) : NULL;
    const TvParameter *table = &translator->encoding->parameters[expr->param];
    if (entry && translator->encoding->problem->params.items[expr->param].kind == TV_PARAM_POINTER)
        translator->condition = tv_and(translator->condition, tv_not_negative(entry));
    else if (entry)
        entry = table->arrays.items[0].shape.count
                    ? python_index(translator, entry, table->arrays.items[0].shape.items[0])
                    : fail(translator);
    return tv_length_of(translator->encoding, expr->param, entry);
}

static TvTerm axis_of(Translator *translator, TvTerms extents, int axis) {
    return (size_t)axis < extents.count ? extents.items[axis] : fail(translator);
}

static TvTerm element_at(Translator *translator, const TvExpr *expr, TvTerms coordinates) {
    const TvSymbol *contents = translator->encoding->parameters[expr->param].contents;
    return contents && !expr->item ? tv_application(translator->encoding->logic, contents, coordinates)
                                   : fail(translator);
}

static TvTerm element_of(Translator *translator, const TvExpr *expr) {
    TvArray array = array_of(translator, expr);
    TvTerms coordinates = {0};
    for (size_t axis = 0; axis < expr->operands.count; axis++) {
        TvTerm index = operand(translator, expr, axis);
        if (axis < array.shape.count)
            index = python_index(translator, index, array.shape.items[axis]);
        else
            translator->condition = tv_and(translator->condition, tv_not_negative(index));
        TV_PUSH(translator->encoding->arena, coordinates, index);
    }
    return element_at(translator, expr, coordinates);
}

static TvTerm product_of(Translator *translator, TvTerm a, TvTerm b) {
    TvTerm product = tv_try_multiply(a, b);
    return product ? product : fail(translator);
}

static TvTerm new_function_of_variables(Translator *translator, TvRange range, const char *name) {
    TvLogic *logic = translator->encoding->logic;
    return tv_application(
        logic, tv_symbol(logic, TV_ROLE_AUXILIARY, range, tv_launch_key(translator->encoding, name)),
        translator->quantified);
}

/* Spelt as a kernel's shift is. A larger power gets a name, which inside a sum would vary with its index. */
static TvTerm power_of_two(Translator *translator, TvTerm exponent) {
    TvEncoding *encoding = translator->encoding;
    TvTerm is_small = tv_below(exponent, tv_constant(encoding, MAX_SHIFT));
    TvTerm power = tv_two_to_the(exponent, MAX_SHIFT);
    if (!power || (translator->is_in_sum && !tv_is_true(is_small)))
        return fail(translator);
    TvTerm large =
        new_function_of_variables(translator, (TvRange){tv_power_of_two(MAX_SHIFT), TV_INFINITY}, "power");
    return tv_usually(is_small, power, large);
}

static TvTerm power_of(Translator *translator, TvTerm base, TvTerm exponent) {
    if (tv_is_value(base, 2) && (!tv_is_number(exponent) || exponent->constant > MAX_EXPONENT))
        return power_of_two(translator, exponent);
    TvTerm power = tv_constant(translator->encoding, 1);
    if (!tv_is_number(exponent) || exponent->constant < 0 || exponent->constant > MAX_EXPONENT)
        return fail(translator);
    for (TvInt i = 0; i < exponent->constant; i++)
        power = product_of(translator, power, base);
    return power;
}

static TvTerm new_variable(Translator *translator, TvRange range) {
    return tv_variable(translator->encoding->logic, TV_ROLE_BOUND, range,
                       tv_launch_key(translator->encoding, "i"));
}

/* Of the generators from `level` on. */
static TvTerm sum_of(Translator *translator, const TvExpr *expr, size_t level) {
    if (level == expr->generators.count)
        return operand(translator, expr, 0);
    const TvGenerator *generator = &expr->generators.items[level];
    TvTerm zero = tv_constant(translator->encoding, 0), start = number_of(translator, generator->start);
    TvTerm step = number_of(translator, generator->step);
    if (!tv_is_number(step) || step->constant <= 0)
        return fail(translator);
    TvTerm count =
        tv_maximum(zero, tv_divide_up(tv_subtract(number_of(translator, generator->stop), start), step));
    TvTerm index = new_variable(translator, (TvRange){0, tv_max(count->range.high, 1)});
    translator->variables[generator->variable] = tv_add(start, tv_multiply(index, step));
    TvTerm addend = sum_of(translator, expr, level + 1);
    if (generator->condition)
        addend = tv_choose(truth_of(translator, generator->condition), addend, zero);
    if (!tv_is_number(count) || count->constant > MAX_EXPANSION)
        return tv_prefix_sum(addend, index, count);
    TvTerm total = zero;
    for (TvInt i = 0; i < count->constant; i++)
        total = tv_add(total, tv_replace(addend, index, tv_constant(translator->encoding, i)));
    return total;
}

static void require_over(Translator translator, const TvExpr *expr, size_t level, TvTerm greatest);

/* Only that it is an upper bound. Inside a sum it would vary with an index that no axiom knows. */
static TvTerm greatest_of(Translator *translator, const TvExpr *expr) {
    TvTerm greatest = new_function_of_variables(translator, TV_ANY_INTEGER, "max");
    require_over(*translator, expr, 0, greatest);
    return greatest;
}

static TvTerm arithmetic_of(Translator *translator, const TvExpr *expr) {
    TvTerm a = operand(translator, expr, 0), b = operand(translator, expr, expr->operands.count - 1);
    switch (expr->kind) {
    case TV_EXPR_NEGATE: return tv_times(a, -1);
    case TV_EXPR_ABS: return tv_maximum(a, tv_times(a, -1));
    case TV_EXPR_ADD: return tv_add(a, b);
    case TV_EXPR_SUBTRACT: return tv_subtract(a, b);
    case TV_EXPR_MULTIPLY: return product_of(translator, a, b);
    case TV_EXPR_DIVIDE: return tv_divide(a, b);
    case TV_EXPR_MODULO: return tv_modulo(a, b);
    case TV_EXPR_POWER: return power_of(translator, a, b);
    case TV_EXPR_CDIV: return tv_divide_up(a, b);
    case TV_EXPR_MIN: return tv_minimum(a, b);
    case TV_EXPR_MAX: return tv_maximum(a, b);
    default: TV_UNREACHABLE();
    }
}

static TvTerm total_of(Translator *translator, const TvExpr *expr) {
    Translator inner = *translator;
    inner.is_in_sum = true;
    TvTerm total = sum_of(&inner, expr, 0);
    translator->failed |= inner.failed || inner.condition != translator->condition;
    return total;
}

static TvTerm number_of(Translator *translator, const TvExpr *expr) {
    TvEncoding *encoding = translator->encoding;
    switch (expr->kind) {
    case TV_EXPR_NUMBER:
        return tv_abs(expr->number) < tv_power_of_two(80) ? tv_constant(encoding, expr->number)
                                                          : fail(translator);
    case TV_EXPR_VARIABLE: return translator->variables[expr->variable];
    case TV_EXPR_GRID: return encoding->grid.items[expr->axis];
    case TV_EXPR_SCALAR:
        return encoding->parameters[expr->param].value ? encoding->parameters[expr->param].value
                                                       : fail(translator);
    case TV_EXPR_SHAPE: return axis_of(translator, array_of(translator, expr).shape, expr->axis);
    case TV_EXPR_STRIDE: return axis_of(translator, array_of(translator, expr).stride, expr->axis);
    case TV_EXPR_TILE: return axis_of(translator, encoding->parameters[expr->param].tile, expr->axis);
    case TV_EXPR_LENGTH: return length_of(translator, expr);
    case TV_EXPR_ELEMENT: return element_of(translator, expr);
    case TV_EXPR_IF: {
        TvTerm condition = truth_of(translator, expr->operands.items[0]), then = operand(translator, expr, 1);
        return tv_choose(condition, then, operand(translator, expr, 2));
    }
    case TV_EXPR_SUM: return total_of(translator, expr);
    case TV_EXPR_MAX_OVER: return translator->is_in_sum ? fail(translator) : greatest_of(translator, expr);
    default: break;
    }
    bool is_arithmetic =
        TV_EXPR_NEGATE <= expr->kind && expr->kind <= TV_EXPR_MAX && expr->kind != TV_EXPR_NOT;
    return is_arithmetic ? arithmetic_of(translator, expr) : tv_indicator(truth_of(translator, expr));
}

static void require(Translator translator, const TvExpr *expr);

/* A name for a statement with a quantifier: where it is true the statement holds; where false, nothing is
 * known. */
static TvTerm name_for(Translator *translator, const TvExpr *expr) {
    translator->failed |= translator->is_in_sum;
    TvTerm holds = tv_positive(new_function_of_variables(translator, (TvRange){0, 1}, "holds"));
    Translator inner = *translator;
    inner.condition = tv_and(inner.condition, holds);
    require(inner, expr);
    return holds;
}

/* An `all` over one short range, written out, so that it says as much where it is false. NULL for any other.
 */
static TvTerm written_out(Translator *translator, const TvExpr *expr) {
    const TvGenerator *generator = expr->generators.items;
    if (expr->kind != TV_EXPR_ALL || expr->generators.count != 1)
        return NULL;
    TvTerm start = number_of(translator, generator->start), step = number_of(translator, generator->step);
    TvTerm count = tv_divide_up(tv_subtract(number_of(translator, generator->stop), start), step);
    const size_t expansion = translator->expansion;
    if (!tv_is_number(step) || !step->constant || !tv_is_number(count) ||
        count->constant > (TvInt)(MAX_EXPANSION / expansion))
        return NULL;
    translator->expansion *= (size_t)tv_max(count->constant, 1);
    TvTerm all = translator->encoding->logic->truth;
    for (TvInt i = 0; i < count->constant; i++) {
        translator->variables[generator->variable] = tv_add(start, tv_times(step, i));
        TvTerm is_meant =
            generator->condition ? truth_of(translator, generator->condition) : all->logic->truth;
        all = tv_and(all, tv_implies(is_meant, truth_of(translator, expr->operands.items[0])));
    }
    translator->expansion = expansion;
    return all;
}

static TvTerm truth_of(Translator *translator, const TvExpr *expr) {
    const TvExpr *const *operands = expr->operands.items;
    if (expr->kind == TV_EXPR_NOT)
        return tv_not(truth_of(translator, operands[0]));
    if (expr->kind == TV_EXPR_AND || expr->kind == TV_EXPR_OR) {
        TvTerm first = truth_of(translator, operands[0]);
        return (expr->kind == TV_EXPR_AND ? tv_and : tv_or)(first, truth_of(translator, operands[1]));
    }
    if (expr->kind == TV_EXPR_ALL || (TV_EXPR_CONTIGUOUS <= expr->kind && expr->kind <= TV_EXPR_DISJOINT)) {
        TvTerm written = written_out(translator, expr);
        return written ? written : name_for(translator, expr);
    }
    if (expr->kind < TV_EXPR_LESS || expr->kind > TV_EXPR_NOT_EQUAL)
        return tv_not(tv_is_zero(number_of(translator, expr)));
    TvTerm a = operand(translator, expr, 0), b = operand(translator, expr, 1);
    switch (expr->kind) {
    case TV_EXPR_LESS: return tv_less(a, b);
    case TV_EXPR_LESS_EQUAL: return tv_at_most(a, b);
    case TV_EXPR_EQUAL: return tv_equal(a, b);
    default: return tv_not(tv_equal(a, b));
    }
}

/* The one minimum that the fact bounds from below, or NULL. Splitting n of them would give 2^n facts. */
static TvTerm bounded_minimum(TvTerm fact) {
    TvTerm term = fact->kind == TV_TERM_NOT_NEGATIVE ? fact->arguments[0] : NULL, minimum = NULL;
    for (size_t i = 0; term && i < tv_monomial_count(term); i++)
        if (tv_monomial(term, i)->kind == TV_TERM_MINIMUM && tv_coefficient(term, i) > 0) {
            if (minimum)
                return NULL;
            minimum = tv_monomial(term, i);
        }
    return minimum;
}

static void state(const Translator *translator, TvTerm fact) {
    if (translator->failed)
        return;
    TvTerm minimum = bounded_minimum(fact);
    if (minimum) {
        TvInt scale = tv_coefficient_of(fact->arguments[0], minimum);
        TV_EACH (argument, tv_arguments(minimum))
            state(translator, tv_not_negative(tv_add(fact->arguments[0],
                                                     tv_times(tv_subtract(*argument, minimum), scale))));
        return;
    }
    TvTerm guarded = tv_implies(translator->condition, fact);
    if (!translator->quantified.count) {
        tv_assume(translator->encoding, translator->premise, guarded);
        return;
    }
    tv_assume_for_all(translator->encoding, translator->premise, translator->quantified, guarded);
    if (translator->premise)
        tv_add_induction_on_steps(translator->quantified, translator->condition, fact);
}

static TvTerm quantify(Translator *translator) {
    TvTerm variable = new_variable(translator, TV_ANY_INTEGER);
    translator->quantified.capacity = 0; /* the list is shared with the enclosing translator */
    TV_PUSH(translator->encoding->arena, translator->quantified, variable);
    return variable;
}

static void require_at(Translator translator, const TvExpr *expr, size_t level, TvTerm greatest,
                       TvTerm value) {
    const TvGenerator *generator = &expr->generators.items[level];
    translator.variables[generator->variable] = value;
    if (generator->condition) {
        TvTerm condition = truth_of(&translator, generator->condition);
        translator.condition = tv_and(translator.condition, condition);
    }
    require_over(translator, expr, level + 1, greatest);
}

/* For the generators from `level` on: the operand holds, or with `greatest` is at most that. */
static void require_over(Translator translator, const TvExpr *expr, size_t level, TvTerm greatest) {
    if (level == expr->generators.count) {
        if (!greatest) {
            require(translator, expr->operands.items[0]);
            return;
        }
        TvTerm bounded = tv_at_most(operand(&translator, expr, 0), greatest);
        state(&translator, bounded);
        return;
    }
    const TvGenerator *generator = &expr->generators.items[level];
    TvTerm start = number_of(&translator, generator->start), stop = number_of(&translator, generator->stop);
    TvTerm step = number_of(&translator, generator->step);
    if (!tv_is_number(step) || step->constant == 0)
        return;
    TvTerm count = tv_divide_up(tv_subtract(stop, start), step);
    if (tv_is_number(count) && count->constant <= (TvInt)(MAX_EXPANSION / translator.expansion)) {
        translator.expansion *= (size_t)tv_max(count->constant, 1);
        for (TvInt i = 0; i < count->constant; i++)
            require_at(translator, expr, level, greatest, tv_add(start, tv_times(step, i)));
        return;
    }
    TvTerm index = quantify(&translator);
    translator.expansion = SIZE_MAX;
    /* With unit steps the variable is the value itself, which an index in a query then matches. */
    TvTerm number = step->constant == 1 ? tv_subtract(index, start) : index;
    translator.condition = tv_and(translator.condition, tv_below(number, count));
    require_at(translator, expr, level, greatest, tv_add(start, tv_multiply(number, step)));
}

/* Any coordinates inside the array. A pointer's one index has no known end. */
static TvTerms any_coordinates(Translator *translator, const TvExpr *expr) {
    TvArray array = array_of(translator, expr);
    bool is_pointer = translator->encoding->problem->params.items[expr->param].kind == TV_PARAM_POINTER;
    translator->failed |= is_pointer && expr->kind != TV_EXPR_ZEROED;
    TvTerms coordinates = {0};
    for (size_t axis = 0; axis < (is_pointer ? 1 : array.shape.count); axis++)
        TV_PUSH(translator->encoding->arena, coordinates, quantify(translator));
    if (!is_pointer)
        translator->condition =
            tv_and(translator->condition, tv_is_inside(&array, coordinates, translator->encoding->logic));
    return coordinates;
}

static void require_of_contents(Translator translator, const TvExpr *expr) {
    TvTerms here = any_coordinates(&translator, expr);
    TvTerm first = element_at(&translator, expr, here), fact = tv_is_zero(first);
    if (expr->kind != TV_EXPR_ZEROED) {
        TvTerms there = any_coordinates(&translator, expr);
        TvTerm second = element_at(&translator, expr, there);
        if (expr->kind == TV_EXPR_DISTINCT)
            fact = tv_implies(tv_equal(first, second), tv_all_equal(first->logic, here, there));
        else if (here.count == 1)
            fact = tv_implies(tv_less(here.items[0], there.items[0]), tv_at_most(first, second));
        else
            return;
    }
    state(&translator, fact);
}

static void require_contiguous(Translator translator, const TvExpr *expr) {
    TvParameter *parameter = &translator.encoding->parameters[expr->param];
    TvArray array = array_of(&translator, expr);
    state(&translator, tv_is_row_major(&array, false, translator.encoding->logic));
    if (!translator.failed && !expr->item && array.shape.count && tv_is_true(translator.condition))
        parameter->arrays.items[0].contiguity = translator.premise;
}

static void require(Translator translator, const TvExpr *expr) {
    switch (expr->kind) {
    case TV_EXPR_AND:
        TV_EACH (part, expr->operands)
            require(translator, *part);
        break;
    case TV_EXPR_ALL: require_over(translator, expr, 0, NULL); break;
    case TV_EXPR_CONTIGUOUS: require_contiguous(translator, expr); break;
    case TV_EXPR_DISTINCT:
    case TV_EXPR_ASCENDING:
    case TV_EXPR_ZEROED: require_of_contents(translator, expr); break;
    case TV_EXPR_DISJOINT: break;
    default: {
        TvTerm fact = truth_of(&translator, expr);
        state(&translator, fact);
    }
    }
}

static Translator translator_for(TvEncoding *encoding, TvSource source, const char *text) {
    return (Translator){.encoding = encoding,
                        .premise = tv_premise(encoding, source, text),
                        .condition = encoding->logic->truth,
                        .expansion = 1};
}

void tv_assume_contract_grid(TvEncoding *encoding) {
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++) {
        const TvClause *clause = &encoding->problem->grid[axis];
        if (!clause->expr)
            continue;
        Translator translator = translator_for(
            encoding, clause->source, tv_format(encoding->arena, "grid[%zu] == %s", axis, clause->text));
        TvTerm size = number_of(&translator, clause->expr);
        state(&translator, tv_equal(encoding->grid.items[axis], size));
    }
}

void tv_assume_requirements(TvEncoding *encoding) {
    TV_EACH (clause, encoding->problem->requires)
        require(translator_for(encoding, clause->source, clause->text), clause->expr);
}

static bool requires_disjoint(const TvExpr *expr, size_t param) {
    if (expr->kind == TV_EXPR_AND)
        return requires_disjoint(expr->operands.items[0], param) ||
               requires_disjoint(expr->operands.items[1], param);
    return expr->kind == TV_EXPR_DISJOINT && expr->param == param && !expr->item;
}

static bool has_alias(const TvEncoding *encoding, const TvLaunch *launch) {
    for (size_t i = 0; i < encoding->problem->params.count; i++) {
        if (launch->arguments[i].is_alias && launch->arguments[i].same_as.is_item)
            return true;
        TV_EACH (item, launch->arguments[i].items)
            if (item->is_alias)
                return true;
    }
    return false;
}

TvPremise *tv_disjointness_of(TvEncoding *encoding, size_t param) {
    TV_EACH (clause, encoding->problem->requires)
        if (requires_disjoint(clause->expr, param))
            return tv_premise(encoding, clause->source, clause->text);
    const TvLaunch *launch = encoding->options.only_launch;
    if (launch && launch->arguments[param].items.count && !has_alias(encoding, launch))
        return tv_premise(encoding, TV_FROM_CONTRACT, TV_RECORDED_LAUNCH);
    return NULL;
}
