#include "runner/cpu/unknown.h"

#include "runner/cpu/operations.h"
#include "runner/race/detector.h"
#include "runner/reference.h"

typedef struct {
    TvRunPlan *plan;
    bool has_changed;
} UnknownFlow;

static const TvOp *source_of(const UnknownFlow *flow, const TvValue *value) {
    return value ? flow->plan->values[value->id].unknown : NULL;
}

static const TvOp *source_among(const UnknownFlow *flow, TvValues values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (source_of(flow, values.items[i]))
            return source_of(flow, values.items[i]);
    return NULL;
}

static void mark(UnknownFlow *flow, const TvValue *value, const TvOp *source) {
    if (!source || source_of(flow, value) || value->type->kind == TV_TYPE_TOKEN)
        return;
    flow->plan->values[value->id].unknown = source;
    flow->has_changed = true;
}

static void mark_all(UnknownFlow *flow, TvValues values, const TvOp *source) {
    TV_EACH (value, values)
        mark(flow, *value, source);
}

/* The lists end alike. */
static void hand_over(UnknownFlow *flow, TvValues from, TvValues to, size_t count) {
    for (size_t i = 1; i <= count; i++)
        mark(flow, to.items[to.count - i], source_of(flow, from.items[from.count - i]));
}

static const TvOp *steering_of(const UnknownFlow *flow, const TvOp *op) {
    if (op->code == TV_OP_IF || op->code == TV_OP_FOR)
        return source_among(flow, op->operands, op->code == TV_OP_IF ? 1 : tv_first_initial(op));
    if (!tv_op_is_access(op))
        return NULL;
    const TvRoles *roles = &op->roles;
    const TvValue *others[] = {roles->target, roles->mask, roles->expected,
                               roles->expected ? roles->value : NULL};
    const TvOp *source = source_among(flow, (TvValues){others, 0, 0}, TV_COUNT_OF(others));
    return source ? source : source_among(flow, roles->indices, roles->indices.count);
}

/* After a call of unknown effect, memory may hold what the library or any other block has written. */
static const TvOp *own_source(const UnknownFlow *flow, const TvOp *op) {
    if (op->code == TV_OP_OPAQUE || op->code == TV_OP_MULTIMEM_LOAD_REDUCE_VIEW_TKO)
        return op;
    if (tv_op_is_access(op) && flow->plan->unstated_call && op->index >= flow->plan->first_learning)
        return flow->plan->unstated_call;
    return source_among(flow, op->operands, op->operands.count);
}

static void visit(UnknownFlow *flow, const TvOp *op) {
    TvOpPlan *plan = &flow->plan->ops[op->index];
    plan->unknown_steering = steering_of(flow, op);
    plan->unknown_stored = op->code == TV_OP_MULTIMEM_REDUCE_VIEW_TKO ? op : source_of(flow, op->roles.value);
    mark_all(flow, op->results, plan->unknown_steering);
    const TvOp *owner = tv_is_loop(op) ? op : tv_exited_op(op);
    if (owner && !tv_is_fold(owner)) {
        const bool iterates = op == owner || op->code == TV_OP_CONTINUE;
        const size_t count = iterates ? tv_carried_count(owner) : op->operands.count;
        if (iterates)
            hand_over(flow, op->operands, owner->regions.items[0]->arguments, count);
        if (!iterates || owner->code == TV_OP_FOR)
            hand_over(flow, op->operands, owner->results, count);
    } else {
        mark_all(flow, op->results, own_source(flow, op));
    }
    const TvOp *source = own_source(flow, op);
    for (const TvOp *outer = tv_enclosing_op(op); source && outer; outer = tv_enclosing_op(outer))
        if (tv_is_fold(outer))
            mark_all(flow, outer->results, source);
}

static void find_unstated_calls(const TvFunction *entry, TvRunPlan *plan) {
    plan->first_learning = SIZE_MAX;
    TV_EACH (each, entry->ops) {
        const TvOp *op = *each, *outermost = op;
        const bool is_call = tv_op_effect(op->code) == TV_EFFECT_UNKNOWN;
        if (!is_call && !(tv_op_is_access(op) && (tv_acquires(op) || tv_releases(op))))
            continue;
        while (tv_enclosing_loop(outermost))
            outermost = tv_enclosing_loop(outermost);
        const TvOp *last = outermost == op ? op : tv_terminator(outermost->regions.items[0]);
        if (is_call && !plan->unstated_call)
            plan->unstated_call = op;
        if (is_call || tv_acquires(op))
            plan->first_learning = (size_t)tv_min(plan->first_learning, outermost->index);
        if (is_call || tv_releases(op))
            plan->last_publishing = (size_t)tv_max(plan->last_publishing, last->index);
    }
}

void tv_find_unknowns(const TvFunction *entry, TvRunPlan *plan) {
    find_unstated_calls(entry, plan);
    for (UnknownFlow flow = {plan, true}; flow.has_changed;) {
        flow.has_changed = false;
        TV_EACH (op, entry->ops)
            visit(&flow, *op);
    }
}

bool tv_call_may_order(const TvRunPlan *plan, const TvOp *a, const TvOp *b) {
    return plan->unstated_call && tv_min(a->index, b->index) <= plan->last_publishing &&
           tv_max(a->index, b->index) >= plan->first_learning;
}

void tv_halt_at_unknown(TvMachine *machine, const TvOp *source) {
    if (tv_op_is_access(source))
        tv_halt(machine, TV_HALT_LIMIT, source, "has a value that depends on other GPUs");
    else
        tv_halt(machine, TV_HALT_LIMIT, source, "(%s) cannot be interpreted", source->attributes.text);
}

/* Gathers every token that the operation or its regions take. False if leaving it out could change what else
 * runs, or what other blocks are ordered with. */
static bool can_leave_out(TvThread *thread, const TvOp *whole, const TvOp *op, TvHistory *history) {
    TvMachine *machine = thread->machine;
    const TvOp *exited = tv_exited_op(op);
    if (op->code == TV_OP_RETURN || (exited && exited->index < whole->index) ||
        (tv_op_is_access(op) && op->attributes.ordering > TV_RELAXED))
        return false;
    machine->has_left_out_write |= tv_op_is_access(op) && tv_writes(op);
    machine->work++;
    TV_EACH (operand, op->operands)
        if ((*operand)->type->kind == TV_TYPE_TOKEN)
            *history =
                tv_history_union(machine->detector->histories, *history, thread->histories[(*operand)->id]);
    if (op->code == TV_OP_MEMORY_FENCE_ALIAS_TKO)
        tv_note_fence(thread, *history);
    TV_EACH (region, op->regions)
        TV_EACH (inner, (*region)->ops)
            if (!can_leave_out(thread, whole, *inner, history))
                return false;
    return true;
}

bool tv_skip(TvThread *thread, const TvOp *op) {
    TvMachine *machine = thread->machine;
    const TvOp *source = machine->plan->ops[op->index].unknown_steering;
    if (!machine->detector) {
        tv_halt_at_unknown(machine, source);
        return false;
    }
    machine->left_out_for = machine->left_out_for ? machine->left_out_for : source;
    TvHistory history = {0};
    if (!can_leave_out(thread, op, op, &history))
        return false;
    TV_EACH (result, op->results)
        thread->histories[(*result)->id] = (*result)->type->kind == TV_TYPE_TOKEN ? history : (TvHistory){0};
    return true;
}

void tv_track_unknown_memory(TvMachine *machine, const TvOp *op) {
    const TvOpPlan *plan = &machine->plan->ops[op->index];
    const bool needs_old = plan->computes || (plan->stores && tv_op_effect(op->code) == TV_EFFECT_UPDATE);
    const int width = tv_access_width(op);
    TV_EACH (stripe, machine->footprint) {
        uint8_t *written = stripe->buffer->written;
        if (plan->unknown_stored && (!written || width < 8))
            tv_halt_at_unknown(machine, plan->unknown_stored);
        for (uint32_t i = 0; written && i < stripe->count; i++)
            for (int done = 0; done < width; done += 8) {
                uint8_t *byte = &written[(stripe->bit + i * stripe->step + done) / 8];
                if (needs_old && *byte & TV_WRITTEN_UNKNOWN)
                    tv_halt(machine, TV_HALT_LIMIT, op, "reads back a value that cannot be interpreted");
                if (plan->unknown_stored)
                    *byte = (uint8_t)(TV_WRITTEN_UNKNOWN | (1 + op->roles.target->type->scalar));
            }
    }
}
