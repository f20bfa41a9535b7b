#include "model/evaluate.h"

#include "model/pairs.h"

/* In nodes evaluated. A witness is tried often and may be refused; a recorded launch is checked once. Either
 * gets more for each value that it lists, so that no array is too long to be looked through. */
enum { WITNESS_WORK = 1 << 24, RECORDED_WORK = 1 << 28, WORK_PER_VALUE = 256, NOT_GIVEN_WORK = 1 << 12 };

static const TvEvaluation too_much_work = {TV_UNDETERMINED, 0, "it takes too long to evaluate"};

static TvEvaluation undefined(const char *why) {
    return (TvEvaluation){TV_UNDEFINED, 0, why};
}

/* A negative index counts from the end. */
static TvEvaluation evaluate_index(TvEvaluator *evaluator, const TvExpr *expr, TvInt size, bool has_end) {
    TvEvaluation index = tv_evaluate_in(evaluator, expr);
    if (index.status != TV_EVALUATED)
        return index;
    if (index.value >= size || index.value < (has_end && !expr->is_from_end ? -size : 0)) {
        TvArena *arena = evaluator->contents.arena;
        return undefined(tv_format(arena, "the index %s is out of range for a size of %s",
                                   tv_int_text(arena, index.value), tv_int_text(arena, size)));
    }
    return tv_evaluated(index.value < 0 ? index.value + size : index.value);
}

/* A pointer's index is a distance in memory, whatever shape the launch gives it. */
static TvEvaluation evaluate_strided_pointer(TvEvaluator *evaluator, const TvExpr *expr,
                                             const TvPlacement *array) {
    TvEvaluation index =
        evaluate_index(evaluator, expr->operands.items[0], tv_element_span(array->argument), false);
    if (index.status != TV_EVALUATED)
        return index;
    TvEvaluation element = tv_read_at_distance(&evaluator->contents, array, (int64_t)index.value);
    evaluator->has_read |= element.status == TV_EVALUATED;
    return element;
}

static TvEvaluation evaluate_element(TvEvaluator *evaluator, const TvExpr *expr, const TvPlacement *array) {
    const TvArgument *argument = array->argument;
    bool has_end = evaluator->contents.storage->problem->params.items[expr->param].kind != TV_PARAM_POINTER;
    if (tv_element_count(argument) == INT64_MAX)
        return too_much_work;
    if (tv_element_count(argument) == 0)
        return undefined("it reads an element of an empty array");
    if (!has_end && !array->is_contiguous)
        return evaluate_strided_pointer(evaluator, expr, array);
    TvInt position = 0;
    for (size_t axis = 0; axis < expr->operands.count; axis++) {
        TvEvaluation index =
            evaluate_index(evaluator, expr->operands.items[axis],
                           has_end ? argument->shape[axis] : tv_element_count(argument), has_end);
        if (index.status != TV_EVALUATED)
            return index;
        position = position * argument->shape[axis] + index.value;
    }
    TvEvaluation element = tv_read_element(&evaluator->contents, array, (int64_t)position);
    evaluator->has_read |= element.status == TV_EVALUATED;
    return element;
}

/* The prover takes every element below it for the pointer's own. */
static TvEvaluation pointer_length(const TvParam *param, const TvPlacement *pointer) {
    int64_t span = tv_element_span(pointer->argument);
    TvArgument rest = *pointer->argument;
    return param->is_strided || tv_take_dense_run(&rest) >= span
               ? tv_evaluated(span)
               : undefined("it has gaps, so `len` does not say what its elements are");
}

static TvEvaluation evaluate_parameter(TvEvaluator *evaluator, const TvExpr *expr) {
    const TvStorage *storage = evaluator->contents.storage;
    const TvParam *param = &storage->problem->params.items[expr->param];
    const TvArgument *whole = &storage->launch->arguments[expr->param];
    if (expr->kind == TV_EXPR_SCALAR)
        return tv_evaluated(tv_integer_value(whole->scalar.integer, param->scalar, param->is_unsigned));
    TvPlace place = {.param = expr->param};
    if (expr->item) {
        TvEvaluation item = evaluate_index(evaluator, expr->item, whole->items.count, true);
        if (item.status != TV_EVALUATED)
            return item;
        place = (TvPlace){expr->param, true, (size_t)item.value};
    }
    const TvPlacement *array = tv_placement(storage, place);
    switch (expr->kind) {
    case TV_EXPR_SHAPE: return tv_evaluated(array->argument->shape[expr->axis]);
    case TV_EXPR_STRIDE: return tv_evaluated(array->argument->stride[expr->axis]);
    case TV_EXPR_TILE: return tv_evaluated(array->argument->tile[expr->axis]);
    case TV_EXPR_LENGTH:
        return param->kind == TV_PARAM_LIST ? tv_evaluated(whole->items.count) : pointer_length(param, array);
    case TV_EXPR_ELEMENT: return evaluate_element(evaluator, expr, array);
    default: return tv_evaluate_shorthand(&evaluator->contents, expr->kind, array, &evaluator->work);
    }
}

/* The right side can settle it even where the left side is undetermined. */
static TvEvaluation evaluate_logic(TvEvaluator *evaluator, const TvExpr *expr) {
    bool settling = expr->kind == TV_EXPR_OR;
    TvEvaluation left = tv_evaluate_in(evaluator, expr->operands.items[0]);
    if (left.status == TV_UNDEFINED || (left.status == TV_EVALUATED && (left.value != 0) == settling))
        return left;
    TvEvaluation right = tv_evaluate_in(evaluator, expr->operands.items[1]);
    bool is_settled = right.status == TV_EVALUATED && (right.value != 0) == settling;
    return left.status == TV_EVALUATED || is_settled || right.status == TV_UNDETERMINED ? right : left;
}

typedef struct {
    const TvExpr *expr;
    TvEvaluation total;
    bool has_terms, is_finished;
} Aggregate;

/* An `all` goes on past what it cannot tell, since a later term may be false. It soon stops where no contents
 * at all seem to be given, and then has left nothing unchecked. */
static bool has_value(TvEvaluator *evaluator, Aggregate *reduction, TvEvaluation part) {
    if (part.status == TV_EVALUATED)
        return true;
    bool is_blind = reduction->total.status == TV_NOT_GIVEN && !evaluator->has_read;
    bool is_spent = evaluator->work > evaluator->max_work;
    if (part.status > reduction->total.status && !(is_blind && is_spent))
        reduction->total = part;
    evaluator->work += is_blind ? NOT_GIVEN_WORK : 0;
    reduction->is_finished = part.status == TV_UNDEFINED || reduction->expr->kind != TV_EXPR_ALL || is_spent;
    return false;
}

static const char *describe_variables(const TvEvaluator *evaluator, const TvExpr *expr) {
    TvArena *arena = evaluator->contents.arena;
    const char *text = "it fails for";
    const char *separator = "";
    TV_EACH (generator, expr->generators) {
        text = tv_format(arena, "%s%s %s = %s", text, separator, generator->name ? generator->name : "_",
                         tv_int_text(arena, evaluator->variables[generator->variable]));
        separator = ",";
    }
    return text;
}

static void refute(const TvEvaluator *evaluator, Aggregate *reduction) {
    reduction->total = tv_evaluated(0);
    if (evaluator->depth == 1)
        reduction->total.note = describe_variables(evaluator, reduction->expr);
    reduction->is_finished = true;
}

static bool settles_pairs(TvEvaluator *evaluator, Aggregate *reduction, size_t level) {
    TvPairsOutcome outcome = tv_judge_pairs(evaluator, reduction->expr, level);
    if (outcome == TV_PAIRS_FAIL)
        refute(evaluator, reduction);
    if (outcome == TV_PAIRS_HOLD_WHERE_GIVEN)
        has_value(evaluator, reduction, (TvEvaluation){TV_NOT_GIVEN, 0, "the contents are not known"});
    return outcome != TV_PAIRS_UNDECIDED;
}

static void add_term(TvEvaluator *evaluator, Aggregate *reduction) {
    const TvExpr *expr = reduction->expr;
    TvEvaluation term = tv_evaluate_in(evaluator, expr->operands.items[0]);
    if (!has_value(evaluator, reduction, term))
        return;
    if (expr->kind == TV_EXPR_ALL && term.value == 0) {
        refute(evaluator, reduction);
    } else if (expr->kind != TV_EXPR_ALL) {
        TvExprKind combine = expr->kind == TV_EXPR_SUM ? TV_EXPR_ADD : TV_EXPR_MAX;
        TvEvaluation total =
            reduction->has_terms ? tv_apply(combine, reduction->total.value, term.value) : term;
        if (has_value(evaluator, reduction, total))
            reduction->total = total;
    }
    reduction->has_terms = true;
}

static void generate(TvEvaluator *evaluator, Aggregate *reduction, size_t level) {
    if (level == reduction->expr->generators.count) {
        add_term(evaluator, reduction);
        return;
    }
    if (reduction->expr->kind == TV_EXPR_ALL && settles_pairs(evaluator, reduction, level))
        return;
    const TvGenerator *generator = &reduction->expr->generators.items[level];
    TvEvaluation start = tv_evaluate_in(evaluator, generator->start);
    TvEvaluation stop = tv_evaluate_in(evaluator, generator->stop);
    TvEvaluation step = tv_evaluate_in(evaluator, generator->step);
    if (step.status == TV_EVALUATED && step.value == 0)
        step = undefined("a range has a step of zero");
    if (!has_value(evaluator, reduction, start) || !has_value(evaluator, reduction, stop) ||
        !has_value(evaluator, reduction, step))
        return;
    for (TvInt i = start.value; step.value > 0 ? i < stop.value : i > stop.value; i += step.value) {
        evaluator->variables[generator->variable] = i;
        TvEvaluation chosen =
            generator->condition ? tv_evaluate_in(evaluator, generator->condition) : tv_evaluated(1);
        if (has_value(evaluator, reduction, chosen) && chosen.value != 0)
            generate(evaluator, reduction, level + 1);
        if (reduction->is_finished)
            return;
    }
}

static TvEvaluation evaluate_reduction(TvEvaluator *evaluator, const TvExpr *expr) {
    Aggregate reduction = {.expr = expr, .total = tv_evaluated(expr->kind == TV_EXPR_ALL)};
    evaluator->depth++;
    generate(evaluator, &reduction, 0);
    evaluator->depth--;
    if (expr->kind == TV_EXPR_MAX_OVER && !reduction.has_terms && reduction.total.status == TV_EVALUATED)
        return undefined("it takes the greatest or least of no values");
    return reduction.total;
}

static TvEvaluation evaluate_operator(TvEvaluator *evaluator, const TvExpr *expr) {
    TvEvaluation a = tv_evaluate_in(evaluator, expr->operands.items[0]);
    if (a.status != TV_EVALUATED)
        return a;
    if (expr->kind == TV_EXPR_IF)
        return tv_evaluate_in(evaluator, expr->operands.items[a.value != 0 ? 1 : 2]);
    TvEvaluation b = expr->operands.count > 1 ? tv_evaluate_in(evaluator, expr->operands.items[1]) : a;
    if (b.status != TV_EVALUATED)
        return b;
    TvEvaluation result = tv_apply(expr->kind, a.value, b.value);
    if (expr->kind >= TV_EXPR_LESS && result.value == 0 && evaluator->depth == 0) {
        static const char *const failures[] = {"is not below", "is above", "is not", "is"};
        TvArena *arena = evaluator->contents.arena;
        result.note = tv_format(arena, "%s %s %s", tv_int_text(arena, a.value),
                                failures[expr->kind - TV_EXPR_LESS], tv_int_text(arena, b.value));
    }
    return result;
}

TvEvaluation tv_evaluate_in(TvEvaluator *evaluator, const TvExpr *expr) {
    if (++evaluator->work > evaluator->max_work)
        return too_much_work;
    switch (expr->kind) {
    case TV_EXPR_NUMBER:
        return expr->global && evaluator->contents.recorded
                   ? (TvEvaluation){TV_NOT_GIVEN, 0, "a global's contents are not known"}
                   : tv_evaluated(expr->number);
    case TV_EXPR_VARIABLE: return tv_evaluated(evaluator->variables[expr->variable]);
    case TV_EXPR_GRID: return tv_evaluated(evaluator->contents.storage->launch->grid[expr->axis]);
    case TV_EXPR_AND:
    case TV_EXPR_OR: return evaluate_logic(evaluator, expr);
    case TV_EXPR_ALL:
    case TV_EXPR_SUM:
    case TV_EXPR_MAX_OVER: return evaluate_reduction(evaluator, expr);
    default:
        return expr->kind <= TV_EXPR_DISJOINT ? evaluate_parameter(evaluator, expr)
                                              : evaluate_operator(evaluator, expr);
    }
}

TvEvaluation tv_evaluate(TvArena *arena, const TvStorage *storage, const TvExpr *expr, bool recorded) {
    TvEvaluator evaluator = {{arena, storage, recorded}, .max_work = recorded ? RECORDED_WORK : WITNESS_WORK};
    TV_EACH (allocation, storage->allocations)
        TV_EACH (member, allocation->members)
            evaluator.max_work += WORK_PER_VALUE * (int64_t)(*member)->argument->values.count;
    return tv_evaluate_in(&evaluator, expr);
}
