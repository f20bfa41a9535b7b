#include "encoder/kernel/path.h"

#include "encoder/kernel/invariant.h"
#include "encoder/kernel/loop.h"
#include "encoder/kernel/promise.h"
#include "encoder/kernel/resolve.h"
#include "encoder/kernel/value.h"
#include "encoder/logic/simplify.h"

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

static TvTerm passes(TvEncoding *encoding, const TvOp *op);

/* That control gets from the start of the operation's region to the operation. */
static TvTerm gets_to(TvEncoding *encoding, const TvOp *op) {
    TvTerm gets = encoding->logic->truth;
    for (const TvOp *const *earlier = op->parent->ops.items; *earlier != op; earlier++)
        if ((*earlier)->regions.count)
            gets = tv_and(gets, passes(encoding, *earlier));
    return gets;
}

static TvTerm any_is_reached(TvEncoding *encoding, TvOps exits) {
    TvTerm reached = encoding->logic->falsehood;
    TV_EACH (exit, exits)
        reached = tv_or(reached, tv_reached_in_pass(encoding, *exit));
    return reached;
}

static TvTerm yields(TvEncoding *encoding, const TvRegion *branch) {
    const TvOp *end = tv_terminator(branch);
    return end->code == TV_OP_YIELD ? gets_to(encoding, end) : encoding->logic->falsehood;
}

static TvTerm branch_condition(TvEncoding *encoding, const TvOp *op) {
    return tv_truth_of(encoding, tv_operand(op, 0), TV_SCALAR_LANE);
}

static TvTerm find_passes(TvEncoding *encoding, const TvOp *op) {
    if (op->code == TV_OP_IF) {
        TvTerm then = yields(encoding, op->regions.items[0]),
               otherwise = yields(encoding, op->regions.items[1]);
        return then == otherwise ? then : tv_either(branch_condition(encoding, op), then, otherwise);
    }
    if (op->code == TV_OP_LOOP) {
        const TvLoop *loop = tv_loop(encoding, op);
        return tv_replace(any_is_reached(encoding, loop->breaks), loop->pass, loop->last_pass);
    }
    const TvLoop *loop = op->code == TV_OP_FOR ? tv_loop(encoding, op) : NULL;
    return loop && loop->may_stop_early ? tv_at_most(loop->trips, loop->last_pass) : encoding->logic->truth;
}

/* That control, once at an operation, goes on to the next. */
static TvTerm passes(TvEncoding *encoding, const TvOp *op) {
    TvOpState *state = tv_op_state(encoding, op);
    if (!state->passes)
        state->passes = find_passes(encoding, op);
    return state->passes;
}

/* That the region is entered, given that its operation is reached. */
static TvTerm enters(TvEncoding *encoding, const TvRegion *region) {
    const TvOp *owner = region->owner;
    if (!owner)
        return tv_block_exists(encoding);
    if (tv_is_loop(owner))
        return tv_pass_begins(tv_loop(encoding, owner));
    TvTerm condition = branch_condition(encoding, owner);
    return region == owner->regions.items[0] ? condition : tv_not(condition);
}

TvTerm tv_reached_in_pass(TvEncoding *encoding, const TvOp *op) {
    const TvOp *owner = tv_enclosing_op(op);
    if (!owner || tv_is_loop(owner))
        return gets_to(encoding, op);
    TvTerm outside = tv_reached_in_pass(encoding, owner);
    outside = tv_and(outside, enters(encoding, op->parent));
    return tv_and(outside, gets_to(encoding, op));
}

TvTerm tv_reached(TvEncoding *encoding, const TvOp *op) {
    const TvOp *loop = tv_enclosing_loop(op);
    TvTerm outside = loop ? tv_reached(encoding, loop) : tv_block_exists(encoding);
    if (loop)
        outside = tv_and(outside, tv_pass_begins(tv_loop(encoding, loop)));
    return tv_and(outside, tv_reached_in_pass(encoding, op));
}

TvTerm tv_pass_continues(TvEncoding *encoding, const TvLoop *loop) {
    return any_is_reached(encoding, loop->continues);
}

static TvContext *assuming(TvEncoding *encoding, TvContext *context, TvTerm formula) {
    return tv_assuming(context, tv_resolve(encoding, formula));
}

TvContext *tv_plain_context(TvEncoding *encoding, const TvOp *op) {
    return assuming(encoding, encoding->launch, tv_reached(encoding, op));
}

static TvContext *context_inside(TvEncoding *encoding, const TvRegion *region) {
    const TvOp *owner = region->owner;
    TvContext *context = assuming(encoding, owner ? tv_context_at(encoding, owner) : encoding->launch,
                                  enters(encoding, region));
    return owner && tv_is_loop(owner) ? tv_assuming(context, tv_invariant(encoding, tv_loop(encoding, owner)))
                                      : context;
}

static TvContext *context_after(TvEncoding *encoding, TvContext *context, const TvOp *op) {
    if (encoding->options.uses_promises && tv_makes_promise(op) && tv_result(op, 0)->type->rank == 0)
        return tv_after_promise(encoding, context, op, TV_SCALAR_LANE);
    if (tv_is_loop(op) && tv_carries_integers(op)) {
        TvLoop *loop = tv_loop(encoding, op);
        TvTerm end = loop->trips ? tv_resolve(encoding, loop->trips) : loop->last_pass;
        context = tv_assuming(context, tv_replace(tv_invariant(encoding, loop), loop->pass, end));
    }
    return op->regions.count ? assuming(encoding, context, passes(encoding, op)) : context;
}

TvContext *tv_context_at(TvEncoding *encoding, const TvOp *op) {
    if (tv_op_state(encoding, op)->context)
        return tv_op_state(encoding, op)->context;
    const TvOp *const *ops = op->parent->ops.items;
    size_t at = 0;
    while (tv_op_state(encoding, ops[at])->context)
        at++;
    for (; !tv_op_state(encoding, op)->context; at++) {
        TvContext *context =
            at ? context_after(encoding, tv_op_state(encoding, ops[at - 1])->context, ops[at - 1])
               : context_inside(encoding, op->parent);
        tv_op_state(encoding, ops[at])->context = context;
    }
    return tv_op_state(encoding, op)->context;
}
