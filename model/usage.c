#include "model/usage.h"

#include "model/argument.h"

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
    TvOps returns;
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

static void reach(Liveness *liveness, const TvOp *op) {
    for (; op && !liveness->reached[op->index]; op = tv_enclosing_op(op)) {
        liveness->reached[op->index] = true;
        if (op->code == TV_OP_IF)
            use_operands(liveness, op, 1);
        if (op->code == TV_OP_FOR)
            use_operands(liveness, op, 3);
        if (tv_is_loop(op))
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
    } else if (tv_is_loop(op)) {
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
    while (target && !tv_is_loop(target))
        target = tv_enclosing_op(target);
    return target;
}

static bool has_effect(const TvOp *op) {
    TvEffect effect = tv_op_effect(op->code);
    return op->code == TV_OP_ASSERT || (effect != TV_EFFECT_PURE && effect != TV_EFFECT_CONTROL);
}

static Liveness start(TvArena *arena, const TvFunction *function) {
    Liveness liveness = {.arena = arena};
    liveness.values = TV_NEW_ARRAY(arena, bool, function->value_count);
    liveness.reached = TV_NEW_ARRAY(arena, bool, function->ops.count);
    liveness.exits = TV_NEW_ARRAY(arena, TvOps, function->ops.count);
    TV_EACH (op, function->ops) {
        const TvOp *target = exit_target(*op);
        if (target)
            TV_PUSH(arena, liveness.exits[target->index], *op);
        if ((*op)->code == TV_OP_RETURN)
            TV_PUSH(arena, liveness.returns, *op);
    }
    return liveness;
}

static const bool *finish(Liveness *liveness, bool follows_tokens) {
    TV_EACH (op, liveness->returns)
        reach(liveness, *op);
    while (liveness->pending.count > 0) {
        const TvValue *value = liveness->pending.items[--liveness->pending.count];
        if (follows_tokens || value->type->kind != TV_TYPE_TOKEN)
            use_sources(liveness, value);
    }
    return liveness->values;
}

const bool *tv_live_values(TvArena *arena, const TvFunction *function) {
    Liveness liveness = start(arena, function);
    TV_EACH (op, function->ops) {
        if (has_effect(*op)) {
            reach(&liveness, *op);
            use_operands(&liveness, *op, SIZE_MAX);
        }
    }
    return finish(&liveness, true);
}

const bool *tv_address_values(TvArena *arena, const TvFunction *function, TvOps accesses) {
    Liveness liveness = start(arena, function);
    TV_EACH (op, accesses) {
        const TvRoles *roles = &(*op)->roles;
        reach(&liveness, *op);
        if (roles->target)
            use(&liveness, roles->target);
        else
            use_operands(&liveness, *op, SIZE_MAX);
        if (roles->mask)
            use(&liveness, roles->mask);
        TV_EACH (index, roles->indices)
            use(&liveness, *index);
    }
    return finish(&liveness, false);
}

static void flow(const TvOp *op, TvRoot *roots) {
    TvRoot root = {0};
    TV_EACH (operand, op->operands)
        if (root.base == 0 && root.table == 0)
            root = roots[(*operand)->id];
    if (tv_op_is_access(op)) {
        const TvValue *target = op->roles.target;
        root = (TvRoot){.table = target->type->scalar == TV_I64 ? roots[target->id].base : 0};
    }
    const TvOp *receiver = op->code == TV_OP_YIELD ? tv_enclosing_op(op) : op;
    TV_EACH (result, receiver->results)
        if ((*result)->type->kind != TV_TYPE_TOKEN)
            roots[(*result)->id] = root;
    const TvValues *carried = tv_is_loop(op) ? &op->regions.items[0]->arguments : &(TvValues){0};
    for (size_t i = 1; i <= carried->count; i++)
        roots[carried->items[carried->count - i]->id] = roots[tv_operand(op, op->operands.count - i)->id];
}

const TvRoot *tv_guess_roots(TvArena *arena, const TvFunction *function) {
    TvRoot *roots = TV_NEW_ARRAY(arena, TvRoot, function->value_count);
    TV_EACH (slot, function->body->arguments)
        roots[(*slot)->id].base = (*slot)->type->is_pointer ? (*slot)->position + 1 : 0;
    TV_EACH (op, function->ops)
        flow(*op, roots);
    return roots;
}

bool tv_find_owner(const TvProblem *problem, const TvRoot *roots, const TvOp *access, size_t *param) {
    TvRoot root = roots[access->roles.target->id];
    size_t slot = root.base ? root.base : root.table;
    *param = slot ? tv_slot(problem, slot - 1).param : 0;
    return slot > 0;
}
