#include "encoder/semantics/loop.h"

#include "encoder/semantics/path.h"
#include "encoder/semantics/value.h"

const TvOp *tv_enclosing_loop(const TvOp *op) {
    do
        op = tv_enclosing_op(op);
    while (op && op->code != TV_OP_FOR && op->code != TV_OP_LOOP);
    return op;
}

bool tv_is_within(const TvOp *op, const TvOp *outer) {
    do
        op = tv_enclosing_op(op);
    while (op && op != outer);
    return op != NULL;
}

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

/* That the step is positive and that the counter does not overflow are proved or listed; see
 * proof/assumptions.c. */
static void read_bounds(TvEncoding *encoding, TvLoop *loop) {
    bool is_unsigned = loop->op->attributes.is_unsigned;
    loop->lower = tv_integer_of(encoding, tv_operand(loop->op, 0), TV_SCALAR_LANE, is_unsigned);
    loop->upper = tv_integer_of(encoding, tv_operand(loop->op, 1), TV_SCALAR_LANE, is_unsigned);
    TvTerm step = tv_integer_of(encoding, tv_operand(loop->op, 2), TV_SCALAR_LANE, is_unsigned);
    loop->step = tv_usually(tv_positive(step), step, tv_constant(encoding, 1));
    TvTerm rounded_up = tv_add(tv_subtract(loop->upper, loop->lower), tv_plus(loop->step, -1));
    loop->trips = tv_maximum(tv_constant(encoding, 0), tv_divide(rounded_up, loop->step));
}

TvLoop *tv_loop(TvEncoding *encoding, const TvOp *op) {
    TvOpState *state = tv_op_state(encoding, op);
    if (state->loop)
        return state->loop;
    TvLoop *loop = TV_NEW(encoding->arena, TvLoop);
    loop->op = op;
    find_exits(encoding, loop);
    TvTerms outer = tv_instance_of(encoding, op);
    if (op->code == TV_OP_FOR)
        read_bounds(encoding, loop);
    size_t depth = outer.count - TV_GRID_AXES;
    TvSymbol *last = tv_symbol(encoding->logic, TV_ROLE_AUXILIARY,
                               loop->trips || loop->continues.count ? TV_NATURALS : tv_point(0),
                               tv_format(encoding->arena, "last_iter%zu@%zu", depth, op->index));
    last->meaning = tv_format(encoding->arena, "the last iteration of the %s", tv_op_text(encoding, op));
    loop->last_iteration = tv_application(encoding->logic, last, outer);

    /* The range takes in the trip count, at which the carried values are the results. */
    TvRange range = {0, loop->trips ? tv_max(loop->trips->range.high, 1) : last->range.high};
    TvSymbol *iteration = tv_symbol(encoding->logic, TV_ROLE_ITERATION, range,
                                    tv_format(encoding->arena, "iter%zu@%zu", depth, op->index));
    iteration->meaning =
        tv_format(encoding->arena, "the iteration, from 0, of the enclosing loop at depth %zu", depth);
    iteration->defined_by = loop->trips;
    loop->iteration = tv_application(encoding->logic, iteration, (TvTerms){0});
    if (op->code == TV_OP_FOR)
        loop->counter = tv_add(loop->lower, tv_multiply(loop->iteration, loop->step));
    return state->loop = loop;
}

TvTerm tv_iteration_begins(const TvLoop *loop) {
    TvTerm begins = loop->counter ? tv_less(loop->counter, loop->upper) : loop->iteration->logic->truth;
    return loop->counter && !loop->may_stop_early
               ? begins
               : tv_and(begins, tv_at_most(loop->iteration, loop->last_iteration));
}

TvTerm tv_handed_on(TvEncoding *encoding, TvOps exits, size_t position, TvExitEvaluator evaluate,
                    void *state) {
    TvTerm result = NULL;
    for (size_t i = exits.count; i-- > 0;) {
        const TvOp *exit = exits.items[i];
        TvTerm value = evaluate(state, tv_operand(exit, position));
        result = result ? (tv_is_formula(value) ? tv_either : tv_choose)(
                              tv_reached_in_iteration(encoding, exit), value, result)
                        : value;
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
    TvTerms instance = tv_instance_of(encoding, argument->region->owner);
    TV_PUSH(encoding->arena, instance, iteration);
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
