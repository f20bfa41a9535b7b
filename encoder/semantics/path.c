#include "encoder/semantics/path.h"

#include "encoder/semantics/loop.h"
#include "encoder/semantics/rewrite.h"
#include "encoder/semantics/value.h"

bool tv_dominates(const TvOp *earlier, const TvOp *op) {
    while (op && op->parent != earlier->parent)
        op = tv_enclosing_op(op);
    return op && earlier->index < op->index;
}

TvTerm tv_block_exists(const TvEncoding *encoding) {
    TvTerm exists = encoding->logic->truth;
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++)
        exists = tv_and(exists, tv_less(encoding->block.items[axis], encoding->grid.items[axis]));
    return exists;
}

/* That control gets from the start of the operation's region to the operation. */
static TvTerm gets_to(TvEncoding *encoding, const TvOp *op) {
    TvTerm gets = encoding->logic->truth;
    for (const TvOp *const *earlier = op->parent->ops.items; *earlier != op; earlier++)
        if ((*earlier)->regions.count)
            gets = tv_and(gets, tv_goes_past(encoding, *earlier));
    return gets;
}

static TvTerm any_is_reached(TvEncoding *encoding, TvOps exits) {
    TvTerm reached = encoding->logic->falsehood;
    TV_EACH (exit, exits)
        reached = tv_or(reached, tv_reached_in_iteration(encoding, *exit));
    return reached;
}

static TvTerm yields(TvEncoding *encoding, const TvRegion *branch) {
    const TvOp *end = tv_terminator(branch);
    return end->code == TV_OP_YIELD ? gets_to(encoding, end) : encoding->logic->falsehood;
}

static TvTerm branch_condition(TvEncoding *encoding, const TvOp *op) {
    return tv_truth_of(encoding, tv_operand(op, 0), TV_SCALAR_LANE);
}

static TvTerm find_goes_past(TvEncoding *encoding, const TvOp *op) {
    if (op->code == TV_OP_IF) {
        TvTerm then = yields(encoding, op->regions.items[0]),
               otherwise = yields(encoding, op->regions.items[1]);
        return then == otherwise ? then : tv_either(branch_condition(encoding, op), then, otherwise);
    }
    if (op->code == TV_OP_LOOP) {
        const TvLoop *loop = tv_loop(encoding, op);
        return tv_replace(any_is_reached(encoding, loop->breaks), loop->iteration, loop->last_iteration);
    }
    const TvLoop *loop = op->code == TV_OP_FOR ? tv_loop(encoding, op) : NULL;
    return loop && loop->may_stop_early ? tv_at_most(loop->trips, loop->last_iteration)
                                        : encoding->logic->truth;
}

/* That control, once at an operation, goes on to the next. */
TvTerm tv_goes_past(TvEncoding *encoding, const TvOp *op) {
    TvOpState *state = tv_op_state(encoding, op);
    if (!state->goes_past)
        state->goes_past = find_goes_past(encoding, op);
    return state->goes_past;
}

/* That the region is entered, given that its operation is reached. */
TvTerm tv_enters(TvEncoding *encoding, const TvRegion *region) {
    const TvOp *owner = region->owner;
    if (!owner)
        return tv_block_exists(encoding);
    if (tv_is_loop(owner))
        return tv_iteration_begins(tv_loop(encoding, owner));
    TvTerm condition = branch_condition(encoding, owner);
    return region == owner->regions.items[0] ? condition : tv_not(condition);
}

TvTerm tv_reached_in_iteration(TvEncoding *encoding, const TvOp *op) {
    const TvOp *owner = tv_enclosing_op(op);
    if (!owner || tv_is_loop(owner))
        return gets_to(encoding, op);
    TvTerm outside = tv_reached_in_iteration(encoding, owner);
    outside = tv_and(outside, tv_enters(encoding, op->parent));
    return tv_and(outside, gets_to(encoding, op));
}

TvTerm tv_reached(TvEncoding *encoding, const TvOp *op) {
    const TvOp *loop = tv_enclosing_loop(op);
    TvTerm outside = loop ? tv_reached(encoding, loop) : tv_block_exists(encoding);
    if (loop)
        outside = tv_and(outside, tv_iteration_begins(tv_loop(encoding, loop)));
    return tv_and(outside, tv_reached_in_iteration(encoding, op));
}

TvTerm tv_iteration_continues(TvEncoding *encoding, const TvLoop *loop) {
    return any_is_reached(encoding, loop->continues);
}
