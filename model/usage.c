#include "model/usage.h"

const TvValue *tv_strip_assumes(const TvValue *value) {
    while (value->op && value->op->code == TV_OP_ASSUME)
        value = tv_operand(value->op, 0);
    return value;
}

bool tv_is_slot(const TvFunction *function, const TvValue *value, size_t *slot) {
    value = tv_strip_assumes(value);
    *slot = value->position;
    return !value->op && value->region == function->body;
}

size_t tv_unconditional_op_count(const TvFunction *function) {
    const TvOp *outermost = NULL;
    size_t count = 0;
    TV_EACH (op, function->ops) {
        if ((*op)->parent == function->body) {
            count += outermost != NULL;
            outermost = *op;
        }
        if ((*op)->code == TV_OP_RETURN)
            break;
    }
    return count;
}

typedef struct {
    TvArena *arena;
    bool *values;
    bool *reached; /* by operation: it matters whether and how often this one runs */
    TvOps *exits;  /* by operation: the terminators that hand it values */
    TvValues pending;
} Liveness;

static void use(Liveness *liveness, const TvValue *value) {
    if (liveness->values[value->id])
        return;
    liveness->values[value->id] = true;
    TV_PUSH(liveness->arena, liveness->pending, value);
}

static void use_operands(Liveness *liveness, const TvOp *op, size_t count) {
    for (size_t i = 0; i < count && i < op->operands.count; i++)
        use(liveness, tv_operand(op, i));
}

static bool is_loop(const TvOp *op) {
    return op->code == TV_OP_FOR || op->code == TV_OP_LOOP;
}

static void reach(Liveness *liveness, const TvOp *op) {
    for (; op && !liveness->reached[op->index]; op = tv_enclosing_op(op)) {
        liveness->reached[op->index] = true;
        if (op->code == TV_OP_IF)
            use_operands(liveness, op, 1);
        if (op->code == TV_OP_FOR)
            use_operands(liveness, op, 3);
        if (is_loop(op))
            TV_EACH (exit, liveness->exits[op->index])
                reach(liveness, *exit);
    }
}

static void use_exits(Liveness *liveness, const TvOp *op, TvOpcode code, size_t position) {
    TV_EACH (exit, liveness->exits[op->index])
        if ((*exit)->code == code && position < (*exit)->operands.count)
            use(liveness, tv_operand(*exit, position));
}

static void use_carried(Liveness *liveness, const TvOp *loop, size_t position) {
    use(liveness, tv_operand(loop, loop->code == TV_OP_FOR ? 3 + position : position));
    use_exits(liveness, loop, TV_OP_CONTINUE, position);
}

static void use_sources(Liveness *liveness, const TvValue *value) {
    const TvOp *op = value->op ? value->op : value->region->owner;
    if (!op)
        return;
    reach(liveness, op);
    if (op->code == TV_OP_IF) {
        use_exits(liveness, op, TV_OP_YIELD, value->position);
    } else if (op->code == TV_OP_LOOP && value->op) {
        use_exits(liveness, op, TV_OP_BREAK, value->position);
    } else if (op->code == TV_OP_FOR && !value->op) {
        if (value->position > 0)
            use_carried(liveness, op, value->position - 1);
    } else if (is_loop(op)) {
        use_carried(liveness, op, value->position);
    } else {
        use_operands(liveness, op, SIZE_MAX);
        TV_EACH (exit, liveness->exits[op->index])
            use_operands(liveness, *exit, SIZE_MAX);
    }
}

static const TvOp *exit_target(const TvOp *op) {
    const TvOp *target = tv_enclosing_op(op);
    if (op->code == TV_OP_YIELD)
        return target;
    if (op->code != TV_OP_BREAK && op->code != TV_OP_CONTINUE)
        return NULL;
    while (target && !is_loop(target))
        target = tv_enclosing_op(target);
    return target;
}

static bool has_effect(const TvOp *op) {
    TvEffect effect = tv_op_effect(op->code);
    return op->code == TV_OP_ASSERT || op->code == TV_OP_RETURN ||
           (effect != TV_EFFECT_PURE && effect != TV_EFFECT_CONTROL);
}

const bool *tv_live_values(TvArena *arena, const TvFunction *function) {
    Liveness liveness = {.arena = arena};
    liveness.values = TV_NEW_ARRAY(arena, bool, function->value_count);
    liveness.reached = TV_NEW_ARRAY(arena, bool, function->ops.count);
    liveness.exits = TV_NEW_ARRAY(arena, TvOps, function->ops.count);
    TV_EACH (op, function->ops) {
        const TvOp *target = exit_target(*op);
        if (target)
            TV_PUSH(arena, liveness.exits[target->index], *op);
    }
    TV_EACH (op, function->ops) {
        if (has_effect(*op)) {
            reach(&liveness, *op);
            use_operands(&liveness, *op, SIZE_MAX);
        }
    }
    while (liveness.pending.count > 0)
        use_sources(&liveness, liveness.pending.items[--liveness.pending.count]);
    return liveness.values;
}
