#include "runner/cpu/plan.h"

#include "base/integer.h"
#include "runner/cpu/unknown.h"

enum { SIZE_CLASSES = 64 };

typedef struct {
    TvArena *arena;
    TvRunPlan *plan;
    TvOps *exits;     /* by operation: the terminators that give it values */
    TvValues pending; /* needed, but their inputs not yet marked */

    const TvOp **last_users; /* by value: the last operation of the value's own region that holds a use */
    TvValues *dying;         /* by operation */
    TV_LIST(size_t) spare[SIZE_CLASSES];
} Planner;

void tv_add_op_once(TvArena *arena, TvOps *ops, const TvOp *op) {
    TV_EACH (known, *ops)
        if (*known == op)
            return;
    TV_PUSH(arena, *ops, op);
}

static void need(Planner *planner, const TvValue *value) {
    if (!value || value->type->kind == TV_TYPE_TOKEN || planner->plan->values[value->id].is_needed ||
        planner->plan->values[value->id].unknown)
        return;
    planner->plan->values[value->id].is_needed = true;
    TV_PUSH(planner->arena, planner->pending, value);
}

static void need_all(Planner *planner, TvValues values) {
    TV_EACH (value, values)
        need(planner, *value);
}

static void need_from_exits(Planner *planner, const TvOp *owner, TvOpcode code, size_t position) {
    TV_EACH (exit, planner->exits[owner->index])
        if ((*exit)->code == code)
            need(planner, tv_operand(*exit, position));
}

static void need_carried(Planner *planner, const TvOp *loop, size_t position) {
    need(planner, loop->regions.items[0]->arguments.items[tv_first_carried(loop) + position]);
    need(planner, tv_operand(loop, tv_first_initial(loop) + position));
    need_from_exits(planner, loop, TV_OP_CONTINUE, position);
}

static void need_whole(Planner *planner, const TvOp *op) {
    need_all(planner, op->operands);
    need_all(planner, op->results);
    TV_EACH (region, op->regions) {
        need_all(planner, (*region)->arguments);
        TV_EACH (inner, (*region)->ops)
            need_whole(planner, *inner);
    }
}

static void need_stored(Planner *planner, const TvOp *op) {
    if (planner->plan->ops[op->index].unknown_stored)
        return;
    planner->plan->ops[op->index].stores = true;
    need(planner, op->roles.value);
    need(planner, op->roles.expected);
    need(planner, tv_loaded_value(op));
}

static void need_inputs_of_result(Planner *planner, const TvOp *op, size_t position) {
    bool was_computed = planner->plan->ops[op->index].computes;
    planner->plan->ops[op->index].computes = true;
    if (op->code == TV_OP_IF)
        need_from_exits(planner, op, TV_OP_YIELD, position);
    else if (op->code == TV_OP_LOOP)
        need_from_exits(planner, op, TV_OP_BREAK, position);
    else if (op->code == TV_OP_FOR)
        need_carried(planner, op, position);
    else if (tv_op_is_access(op) && tv_writes(op))
        need_stored(planner, op);
    else if (!was_computed)
        need_whole(planner, op);
}

static void need_inputs(Planner *planner, const TvValue *value) {
    const TvOp *owner = value->op ? NULL : value->region->owner;
    if (value->op)
        need_inputs_of_result(planner, value->op, value->position);
    else if (owner && tv_is_loop(owner) && value->position >= tv_first_carried(owner))
        need_carried(planner, owner, value->position - tv_first_carried(owner));
}

static const TvOp *outermost_fold(const TvOp *op) {
    const TvOp *fold = NULL;
    for (const TvOp *outer = tv_enclosing_op(op); outer; outer = tv_enclosing_op(outer))
        if (tv_is_fold(outer))
            fold = outer;
    return fold;
}

static void need_roots(Planner *planner, const TvOp *op, const bool *stored) {
    const TvOp *fold = outermost_fold(op);
    if (op->code == TV_OP_ASSUME || op->attributes.overflow != TV_WRAPS)
        need(planner, tv_result(fold ? fold : op, 0));
    if (fold)
        return;
    if (op->code == TV_OP_IF || (op->code == TV_OP_ASSERT && !stored))
        need(planner, tv_operand(op, 0));
    for (size_t i = 0; op->code == TV_OP_FOR && i < tv_first_initial(op); i++)
        need(planner, tv_operand(op, i));
    if (!tv_op_is_access(op))
        return;
    need(planner, op->roles.target);
    need_all(planner, op->roles.indices);
    need(planner, op->roles.mask);
    if (tv_writes(op) && (!stored || stored[op->index] || op->code == TV_OP_ATOMIC_CAS_TKO))
        need_stored(planner, op);
}

static size_t lanes_of(const TvType *type) {
    if (type->kind == TV_TYPE_TILE)
        return (size_t)tv_type_lanes(type);
    return type->kind == TV_TYPE_TOKEN ? 0 : 1 + 2 * (size_t)(type->tensor ? type->tensor : type)->rank;
}

static void note_use(Planner *planner, const TvValue *value, const TvOp *user) {
    if (!value->op)
        return;
    if (tv_op_is_access(value->op) && !tv_is_weak(value->op) && value->type->kind == TV_TYPE_TILE)
        planner->plan->communicates = planner->plan->ops[value->op->index].is_read = true;
    while (user->parent != value->op->parent)
        user = tv_enclosing_op(user);
    planner->last_users[value->id] = user;
}

static void survey(Planner *planner, const TvOp *op) {
    TvRunPlan *plan = planner->plan;
    const TvOp *exited = tv_exited_op(op);
    if (exited)
        TV_PUSH(planner->arena, planner->exits[exited->index], op);
    TV_EACH (operand, op->operands)
        note_use(planner, *operand, op);
    if (tv_op_is_access(op) && !tv_is_weak(op)) {
        plan->has_atomics = true;
        plan->communicates |= tv_acquires(op);
        plan->has_block_scope |= op->attributes.scope == TV_SCOPE_BLOCK;
    }
}

static int size_class(size_t lanes) {
    int size = 0;
    while ((size_t)1 << size < lanes)
        size++;
    return size;
}

static void reserve(Planner *planner, const TvValue *value) {
    TvValuePlan *place = &planner->plan->values[value->id];
    place->lanes = lanes_of(value->type);
    if (!place->is_needed)
        return;
    int size = size_class(place->lanes);
    if (planner->spare[size].count > 0) {
        place->offset = planner->spare[size].items[--planner->spare[size].count];
    } else {
        place->offset = planner->plan->register_lanes;
        planner->plan->register_lanes += (size_t)1 << size;
    }
}

static void release_all(Planner *planner, TvValues values) {
    TV_EACH (value, values) {
        const TvValuePlan *place = &planner->plan->values[(*value)->id];
        if (place->is_needed)
            TV_PUSH(planner->arena, planner->spare[size_class(place->lanes)], place->offset);
    }
}

/* Values whose lives do not overlap share registers, which keeps a block within the processor's caches. */
static void assign_registers(Planner *planner, const TvRegion *region, size_t depth) {
    TvRunPlan *plan = planner->plan;
    size_t carried_lanes = 0;
    TV_EACH (argument, region->arguments) {
        reserve(planner, *argument);
        carried_lanes += plan->values[(*argument)->id].is_needed ? plan->values[(*argument)->id].lanes : 0;
    }
    plan->depth = (size_t)tv_max(plan->depth, depth);
    plan->most_carried = (size_t)tv_max(plan->most_carried, region->arguments.count);
    plan->most_carried_lanes = (size_t)tv_max(plan->most_carried_lanes, carried_lanes);
    TV_EACH (op, region->ops) {
        TV_EACH (result, (*op)->results) {
            reserve(planner, *result);
            const TvOp *last = planner->last_users[(*result)->id];
            TV_PUSH(planner->arena, planner->dying[(last ? last : *op)->index], *result);
        }
        TV_EACH (inner, (*op)->regions)
            assign_registers(planner, *inner, depth + 1);
        release_all(planner, planner->dying[(*op)->index]);
    }
    release_all(planner, region->arguments);
}

const TvRunPlan *tv_plan_run(TvArena *arena, const TvFunction *entry, const bool *stored) {
    TvRunPlan *plan = TV_NEW(arena, TvRunPlan);
    plan->values = TV_NEW_ARRAY(arena, TvValuePlan, entry->value_count);
    plan->ops = TV_NEW_ARRAY(arena, TvOpPlan, entry->ops.count);
    Planner planner = {.arena = tv_arena_new(), .plan = plan};
    planner.exits = TV_NEW_ARRAY(planner.arena, TvOps, entry->ops.count);
    planner.dying = TV_NEW_ARRAY(planner.arena, TvValues, entry->ops.count);
    planner.last_users = TV_NEW_ARRAY(planner.arena, const TvOp *, entry->value_count);
    tv_find_unknowns(entry, plan);
    TV_EACH (op, entry->ops) {
        survey(&planner, *op);
        need_roots(&planner, *op, stored);
    }
    while (planner.pending.count > 0)
        need_inputs(&planner, planner.pending.items[--planner.pending.count]);
    assign_registers(&planner, entry->body, 1);
    tv_find_sources(entry, plan->values);
    tv_arena_free(planner.arena);
    return plan;
}
