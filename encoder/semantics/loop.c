#include "encoder/semantics/encoding.h"

static void find_exits(TvEncoding *encoding, TvLoop *loop) {
    TvOps ops = encoding->problem->entry->ops;
    for (size_t i = loop->op->index + 1; i < ops.count && tv_is_within(ops.items[i], loop->op); i++) {
        const TvOp *op = ops.items[i];
        loop->may_stop_early |= op->code == TV_OP_RETURN || op->code == TV_OP_LOOP;
        if (op->code == TV_OP_CONTINUE && tv_enclosing_loop(op) == loop->op)
            TV_PUSH(encoding->arena, loop->continues, op);
        if (op->code == TV_OP_BREAK && tv_enclosing_loop(op) == loop->op)
            TV_PUSH(encoding->arena, loop->breaks, op);
    }
}

/* That the step is positive and that the counter does not overflow are proved or listed with the verdict. */
static void read_bounds(TvEncoding *encoding, TvLoop *loop) {
    const bool is_unsigned = loop->op->attributes.is_unsigned;
    loop->lower = tv_integer_of(encoding, tv_operand(loop->op, 0), TV_SCALAR_LANE, is_unsigned);
    loop->upper = tv_integer_of(encoding, tv_operand(loop->op, 1), TV_SCALAR_LANE, is_unsigned);
    TvTerm step = tv_integer_of(encoding, tv_operand(loop->op, 2), TV_SCALAR_LANE, is_unsigned);
    loop->step = tv_usually(tv_positive(step), step, tv_constant(encoding, 1));
    TvTerm rounded_up = tv_add(tv_subtract(loop->upper, loop->lower), tv_plus(loop->step, -1));
    loop->trips = tv_maximum(tv_constant(encoding, 0), tv_divide(rounded_up, loop->step));
}

TvLoop *tv_loop(TvEncoding *encoding, const TvOp *op) {
    TV_REQUIRE(tv_is_loop(op));
    if (tv_op_state(encoding, op)->loop)
        return tv_op_state(encoding, op)->loop;
    TvLoop *loop = TV_NEW(encoding->arena, TvLoop);
    loop->op = op;
    find_exits(encoding, loop);
    const TvTerms outer = tv_instance_of(encoding, op);
    if (op->code == TV_OP_FOR)
        read_bounds(encoding, loop);
    const char *key = tv_format(encoding->arena, "iter%zu@%zu", outer.count - TV_GRID_AXES, op->index);
    TvRange range = loop->trips || loop->continues.count ? TV_NATURALS : tv_point(0);
    TvSymbol *last =
        tv_symbol(encoding->logic, TV_ROLE_AUXILIARY, range, tv_format(encoding->arena, "last_%s", key));
    last->owner = op;
    loop->last_iteration = tv_application(encoding->logic, last, outer);
    if (loop->trips) /* the range takes in the trip count, at which the carried values are the results */
        range.high = tv_max(loop->trips->range.high, 1);
    tv_symbol(encoding->logic, TV_ROLE_ITERATION, range, key)->defined_by = loop->trips;
    loop->iteration = tv_variable(encoding->logic, TV_ROLE_ITERATION, range, key);
    if (loop->trips)
        loop->counter = tv_add(loop->lower, tv_multiply(loop->iteration, loop->step));
    return tv_op_state(encoding, op)->loop = loop;
}

TvTerms tv_iterations_around(TvEncoding *encoding, const TvOp *op) {
    const TvOp *loop = tv_enclosing_loop(op);
    TvTerms outer = loop ? tv_iterations_around(encoding, loop) : (TvTerms){0};
    return loop ? tv_joined(outer, TV_TERMS(tv_loop(encoding, loop)->iteration)) : outer;
}

TvTerms tv_instance_of(TvEncoding *encoding, const TvOp *op) {
    return tv_joined(encoding->block, tv_iterations_around(encoding, op));
}

TvTerm tv_unmodelled(TvEncoding *encoding, const TvValue *result, TvTerms lane) {
    return tv_placeholder(encoding, result, TV_ROLE_UNMODELLED, tv_instance_of(encoding, result->op), lane);
}

TvTerm tv_block_exists(const TvEncoding *encoding) {
    TvTerm exists = encoding->logic->truth;
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++)
        exists = tv_and(exists, tv_less(encoding->block.items[axis], encoding->grid.items[axis]));
    return exists;
}

TvTerm tv_iteration_begins(const TvLoop *loop) {
    TvTerm begins = loop->counter ? tv_less(loop->counter, loop->upper) : loop->iteration->logic->truth;
    const bool may_end = !loop->counter || loop->may_stop_early;
    return may_end ? tv_and(begins, tv_at_most(loop->iteration, loop->last_iteration)) : begins;
}

TvTerm tv_enters(TvEncoding *encoding, const TvRegion *region) {
    const TvOp *owner = region->owner;
    if (!owner || tv_is_loop(owner))
        return owner ? tv_iteration_begins(tv_loop(encoding, owner)) : tv_block_exists(encoding);
    TV_REQUIRE(owner->code == TV_OP_IF);
    TvTerm condition = tv_truth_of(encoding, tv_operand(owner, 0), TV_SCALAR_LANE);
    return region == owner->regions.items[0] ? condition : tv_not(condition);
}

/* That control gets to the operation, from a start of its region that is reached as given. */
static TvTerm gets_to(TvEncoding *encoding, TvTerm reached, const TvOp *op) {
    for (const TvOp *const *earlier = op->parent->ops.items; *earlier != op; earlier++)
        if ((*earlier)->regions.count)
            reached = tv_and(reached, tv_goes_past(encoding, *earlier));
    return reached;
}

TvTerm tv_reached(TvEncoding *encoding, const TvOp *op) {
    TvTerm outside = tv_enclosing_op(op) ? tv_reached(encoding, tv_enclosing_op(op)) : encoding->logic->truth;
    return gets_to(encoding, tv_and(outside, tv_enters(encoding, op->parent)), op);
}

/* The same, given that the iteration of the innermost loop around it begins. */
static TvTerm reached_in_iteration(TvEncoding *encoding, const TvOp *op) {
    if (tv_is_loop(tv_enclosing_op(op)))
        return gets_to(encoding, encoding->logic->truth, op);
    TvTerm outside = reached_in_iteration(encoding, tv_enclosing_op(op));
    return gets_to(encoding, tv_and(outside, tv_enters(encoding, op->parent)), op);
}

static TvTerm any_is_reached(TvEncoding *encoding, TvOps exits) {
    TvTerm reached = encoding->logic->falsehood;
    TV_EACH (exit, exits)
        reached = tv_or(reached, reached_in_iteration(encoding, *exit));
    return reached;
}

TvTerm tv_iteration_continues(TvEncoding *encoding, const TvLoop *loop) {
    return any_is_reached(encoding, loop->continues);
}

static TvTerm yields(TvEncoding *encoding, const TvRegion *branch) {
    const TvOp *end = tv_terminator(branch);
    return gets_to(encoding, tv_boolean(encoding->logic, end->code == TV_OP_YIELD), end);
}

TvTerm tv_goes_past(TvEncoding *encoding, const TvOp *op) {
    TvTerm *goes = &tv_op_state(encoding, op)->goes_past;
    const TvLoop *loop = tv_is_loop(op) ? tv_loop(encoding, op) : NULL;
    if (!*goes && op->code == TV_OP_IF) {
        const TvRegion *first = op->regions.items[0];
        TvTerm then = yields(encoding, first), otherwise = yields(encoding, op->regions.items[1]);
        *goes = then == otherwise ? then : tv_either(tv_enters(encoding, first), then, otherwise);
    } else if (!*goes && loop && !loop->trips) {
        *goes = tv_replace(any_is_reached(encoding, loop->breaks), loop->iteration, loop->last_iteration);
    } else if (!*goes && loop && loop->may_stop_early) {
        *goes = tv_at_most(loop->trips, loop->last_iteration);
    }
    return *goes ? *goes : encoding->logic->truth;
}

TvTerm tv_handed_on(TvEncoding *encoding, TvOps exits, size_t position, TvExitEvaluator evaluate,
                    void *state) {
    TvTerm result = NULL;
    for (size_t i = exits.count; i-- > 0;) {
        const TvOp *exit = exits.items[i];
        TvTerm value = evaluate(state, tv_operand(exit, position));
        TvTerm is_taken = result ? reached_in_iteration(encoding, exit) : NULL;
        if (result && tv_is_formula(value)) /* the first part folds to true where both do */
            result = tv_or(tv_and(value, result), tv_either(is_taken, value, result));
        else
            result = result ? tv_choose(is_taken, value, result) : value;
    }
    return result;
}

typedef struct {
    TvEncoding *encoding;
    TvTerms lane;
} AtLane;

static TvTerm bits_at_lane(void *state, const TvValue *value) {
    const AtLane *at = state;
    return tv_bits_of(at->encoding, value, at->lane);
}

/* A loop that never continues has only its first iteration. */
TvTerm tv_next_value(TvEncoding *encoding, const TvLoop *loop, size_t position, TvTerms lane) {
    TvTerm next = tv_handed_on(encoding, loop->continues, position, bits_at_lane, &(AtLane){encoding, lane});
    return next ? next : tv_bits_of(encoding, tv_carried_argument(loop->op, position), lane);
}

static TvTerm carried_at(TvEncoding *encoding, const TvValue *argument, TvTerm iteration, TvTerms lane) {
    TvTerms instance = tv_joined(tv_instance_of(encoding, argument->region->owner), TV_TERMS(iteration));
    return tv_placeholder(encoding, argument, TV_ROLE_CARRIED, instance, lane);
}

TvTerm tv_loop_argument(TvEncoding *encoding, const TvValue *argument, TvTerms lane) {
    const TvLoop *loop = tv_loop(encoding, argument->region->owner);
    if (tv_is_number(loop->iteration))
        return tv_bits_of(encoding, tv_initial_value(loop->op, argument->position), lane);
    return loop->counter && argument->position == 0 ? loop->counter
                                                    : carried_at(encoding, argument, loop->iteration, lane);
}

TvTerm tv_loop_result(TvEncoding *encoding, const TvValue *result, TvTerms lane) {
    const TvLoop *loop = tv_loop(encoding, result->op);
    if (loop->counter)
        return carried_at(encoding, tv_carried_argument(loop->op, result->position), loop->trips, lane);
    TvTerm value =
        tv_handed_on(encoding, loop->breaks, result->position, bits_at_lane, &(AtLane){encoding, lane});
    return value ? tv_replace(value, loop->iteration, loop->last_iteration)
                 : tv_unmodelled(encoding, result, lane);
}
