#include "model/dependent.h"

#include "model/op.h"

bool tv_has_wait(const TvFunction *function) {
    TV_EACH (op, function->ops)
        if ((*op)->code == TV_OP_GDC_WAIT_TKO)
            return true;
    return false;
}

/* Every token is first taken to hold a wait, and is struck out once some path gives it none. */
typedef struct {
    bool *is_early; /* by value */
    bool has_grown;
} WaitSearch;

static bool takes_wait(const WaitSearch *search, const TvOp *op) {
    TV_EACH (operand, op->operands)
        if ((*operand)->type->kind == TV_TYPE_TOKEN && !search->is_early[(*operand)->id])
            return true;
    return false;
}

static void strike(WaitSearch *search, const TvValue *value) {
    search->has_grown |= !search->is_early[value->id];
    search->is_early[value->id] = true;
}

/* The lists end alike. */
static void hand_over(WaitSearch *search, TvValues from, TvValues to, size_t count) {
    for (size_t i = 1; i <= count; i++)
        if (search->is_early[from.items[from.count - i]->id])
            strike(search, to.items[to.count - i]);
}

static void follow_tokens(WaitSearch *search, const TvOp *op) {
    const TvOp *owner = tv_is_loop(op) ? op : tv_exited_op(op);
    if (owner && !tv_is_fold(owner)) {
        const bool iterates = op == owner || op->code == TV_OP_CONTINUE;
        const size_t count = iterates ? tv_carried_count(owner) : op->operands.count;
        if (iterates)
            hand_over(search, op->operands, owner->regions.items[0]->arguments, count);
        if (!iterates || owner->code == TV_OP_FOR)
            hand_over(search, op->operands, owner->results, count);
    } else if (op->code != TV_OP_IF && op->code != TV_OP_GDC_WAIT_TKO) {
        const bool relays =
            tv_op_is_access(op) || op->code == TV_OP_JOIN_TOKENS || tv_op_effect(op->code) == TV_EFFECT_RELAY;
        TV_EACH (result, op->results)
            if (!relays || !takes_wait(search, op))
                strike(search, *result);
    }
}

/* Every thread of a Triton program waits, in program order. But a loop's loads may be made early. */
static bool follows_wait(TvOps waits, const TvOp *op) {
    TV_EACH (wait, waits)
        if (!tv_enclosing_loop(*wait) && tv_dominates(*wait, op))
            return true;
    return false;
}

const bool *tv_find_waiting_ops(TvArena *arena, const TvFunction *function) {
    WaitSearch search = {TV_NEW_ARRAY(arena, bool, function->value_count), !function->triton};
    TV_EACH (slot, function->body->arguments)
        search.is_early[(*slot)->id] = true;
    while (search.has_grown) {
        search.has_grown = false;
        TV_EACH (op, function->ops)
            follow_tokens(&search, *op);
    }
    bool *waits_first = TV_NEW_ARRAY(arena, bool, function->ops.count);
    TvOps waits = {0};
    TV_EACH (op, function->ops) {
        waits_first[(*op)->index] = function->triton ? follows_wait(waits, *op) : takes_wait(&search, *op);
        if ((*op)->code == TV_OP_GDC_WAIT_TKO)
            TV_PUSH(arena, waits, *op);
    }
    return waits_first;
}

TvOps tv_early_accesses(TvArena *arena, const TvFunction *function) {
    const bool *waits_first = tv_find_waiting_ops(arena, function);
    TvOps early = {0};
    TV_EACH (op, function->ops)
        if (tv_op_is_access(*op) && !waits_first[(*op)->index])
            TV_PUSH(arena, early, *op);
    return early;
}
