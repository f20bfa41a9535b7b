/* The rules of regions, their terminators, and operations that talk to the host. */
#include "reader/validate/validate.h"

/* Both lists from their `first` on. Views are never passed, so a view's definition is always in sight. */
static void demand_passed(const TvValidation *check, const TvValues *found, size_t found_first,
                          const TvValues *wanted, size_t wanted_first, const char *what) {
    size_t count = wanted->count - wanted_first;
    if (!tv_demand_count(check, found->count - found_first, count, what))
        return;
    for (size_t i = 0; i < count; i++) {
        const TvType *type = found->items[found_first + i]->type;
        tv_demand_class(check, type, TV_TILE_OR_TOKEN);
        tv_demand_type(check, type, wanted->items[wanted_first + i]->type);
    }
}

static void demand_passable_results(const TvValidation *check) {
    TV_EACH (result, check->op->results)
        tv_demand_class(check, (*result)->type, TV_TILE_OR_TOKEN);
}

void tv_check_for(const TvValidation *check) {
    const TvOp *op = check->op;
    const TvValues *arguments = &op->regions.items[0]->arguments;
    const TvType *counter = tv_operand_type(check, 0);
    tv_demand_scalar(check, counter, TV_INTEGERS);
    tv_demand_type(check, tv_operand_type(check, 1), counter);
    tv_demand_type(check, tv_operand_type(check, 2), counter);
    if (!tv_demand(check, arguments->count, "an induction variable"))
        return;
    tv_demand_type(check, arguments->items[0]->type, counter);
    demand_passed(check, arguments, 1, &op->operands, 3, "carried values");
    demand_passed(check, &op->results, 0, &op->operands, 3, "results");
}

void tv_check_loop(const TvValidation *check) {
    demand_passed(check, &check->op->regions.items[0]->arguments, 0, &check->op->operands, 0,
                  "carried values");
    demand_passable_results(check);
}

void tv_check_if(const TvValidation *check) {
    tv_demand_scalar(check, tv_operand_type(check, 0), TV_BOOLEANS);
    TV_EACH (region, check->op->regions)
        tv_demand_count(check, (*region)->arguments.count, 0, "arguments of a branch");
    demand_passable_results(check);
}

static bool is_reduction(const TvOp *op) {
    return op->code == TV_OP_REDUCE || op->code == TV_OP_SCAN;
}

/* A reduction within is left to its own turn. */
static void demand_pure(const TvValidation *check, const TvRegion *region) {
    TV_EACH (item, region->ops) {
        const TvOp *op = *item;
        bool has_effect = tv_op_is_access(op) || tv_op_effect(op->code) == TV_EFFECT_RELAY ||
                          op->code == TV_OP_ASSERT || op->code == TV_OP_ALLOCA;
        tv_demand(&(TvValidation){check->builder, check->function, op}, !has_effect,
                  "only pure operations in the body of a reduce or scan");
        for (size_t i = 0; i < op->regions.count && !is_reduction(op); i++)
            demand_pure(check, op->regions.items[i]);
    }
}

static void demand_lane_of(const TvValidation *check, const TvType *found, const TvType *tile) {
    if (tv_demand_element(check, found, tile))
        tv_demand_scalar(check, found, TV_ANY_NUMBERS);
}

static void check_reduced_shape(const TvValidation *check, const TvType *result, const TvType *source) {
    int64_t shape[TV_MAX_RANK];
    TvType wanted = *source;
    wanted.shape = shape;
    wanted.rank = 0;
    for (int axis = 0; axis < source->rank; axis++)
        if (check->op->code == TV_OP_SCAN || axis != check->op->attributes.dim)
            shape[wanted.rank++] = source->shape[axis];
    tv_demand_type(check, result, &wanted);
}

void tv_check_reduction(const TvValidation *check) {
    const TvOp *op = check->op;
    const TvRegion *body = op->regions.items[0];
    size_t count = op->operands.count;
    if (!tv_demand(check, count, "an operand") ||
        !tv_demand_count(check, op->results.count, count, "results") ||
        !tv_demand_count(check, body->arguments.count, 2 * count, "arguments of its body") ||
        !tv_demand(check, op->attributes.dim < tv_operand_type(check, 0)->rank,
                   "a dim that is one of the axes"))
        return;
    for (size_t i = 0; i < count && tv_demand_class(check, tv_operand_type(check, i), TV_ANY_NUMBERS); i++) {
        const TvType *source = tv_operand_type(check, i);
        tv_demand_shape(check, source, tv_operand_type(check, 0));
        check_reduced_shape(check, tv_result_type(check, i), source);
        demand_lane_of(check, body->arguments.items[2 * i]->type, source);
        demand_lane_of(check, body->arguments.items[2 * i + 1]->type, source);
    }
    demand_pure(check, body);
}

/* Owners come before what they hold in a function's `ops`, so they have passed their own rules. */
static void check_yield(const TvValidation *check) {
    const TvValues *values = &check->op->operands;
    const TvOp *owner = tv_enclosing_op(check->op);
    if (!owner || !(owner->code == TV_OP_IF || is_reduction(owner)))
        tv_demand(check, false, "to end an `if`, a `reduce` or a `scan`");
    else if (owner->code == TV_OP_IF)
        demand_passed(check, values, 0, &owner->results, 0, "values");
    else if (tv_demand_count(check, values->count, owner->operands.count, "values"))
        for (size_t i = 0; i < values->count; i++)
            demand_lane_of(check, values->items[i]->type, tv_operand(owner, i)->type);
}

static void check_loop_exit(const TvValidation *check) {
    const TvValues *values = &check->op->operands;
    const TvOp *loop = tv_enclosing_op(check->op);
    while (loop && loop->code == TV_OP_IF)
        loop = tv_enclosing_op(loop);
    bool breaks = check->op->code == TV_OP_BREAK;
    if (loop && loop->code == TV_OP_LOOP)
        demand_passed(check, values, 0, breaks ? &loop->results : &loop->operands, 0, "values");
    else if (loop && loop->code == TV_OP_FOR && !breaks)
        demand_passed(check, values, 0, &loop->results, 0, "values");
    else
        tv_demand(check, false,
                  breaks ? "the innermost loop around it to be a `loop`"
                         : "to be within a `for` or a `loop`");
}

static void check_return(const TvValidation *check) {
    const TvOp *owner = tv_enclosing_op(check->op);
    tv_demand(check, !owner || owner->code != TV_OP_FOR, "not to end the body of a `for`");
    for (; owner; owner = tv_enclosing_op(owner))
        tv_demand(check, !is_reduction(owner), "not to be within a `reduce` or a `scan`");
    if (check->function->is_entry)
        tv_demand_count(check, check->op->operands.count, 0, "values");
}

void tv_check_terminator(const TvValidation *check) {
    tv_demand(check, tv_terminator(check->op->parent) == check->op, "to be the last operation of its region");
    if (check->op->code == TV_OP_YIELD)
        check_yield(check);
    else if (check->op->code == TV_OP_RETURN)
        check_return(check);
    else
        check_loop_exit(check);
}

void tv_check_assertion(const TvValidation *check) {
    tv_demand_class(check, tv_operand_type(check, 0), TV_BOOLEANS);
}

void tv_check_print(const TvValidation *check) {
    const TvOp *op = check->op;
    for (size_t i = 0; i < op->operands.count; i++)
        tv_demand_class(check, tv_operand_type(check, i),
                        op->roles.token && i + 1 == op->operands.count ? TV_TOKEN : TV_ANY_TILE);
    tv_demand_class(check, tv_result_type(check, 0), TV_TOKEN);
}

/* A library's signatures are not in the dump. */
void tv_check_anything(const TvValidation *check) {
    (void)check;
}
