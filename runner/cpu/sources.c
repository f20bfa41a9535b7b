/* Which parameter each pointer and view comes from, whatever path a block takes. */
#include "runner/cpu/plan.h"

typedef struct {
    TvValuePlan *values;
    bool has_changed;
} SourceFlow;

static bool is_address(const TvValue *value) {
    return value->type->kind == TV_TYPE_TILE ? value->type->is_pointer : value->type->kind != TV_TYPE_TOKEN;
}

static void join(SourceFlow *flow, const TvValue *value, size_t source) {
    size_t *known = &flow->values[value->id].source;
    if (!is_address(value) || source == TV_NO_SOURCE || *known == source || *known == TV_ANY_SOURCE)
        return;
    *known = *known == TV_NO_SOURCE ? source : TV_ANY_SOURCE;
    flow->has_changed = true;
}

static void pass_on(SourceFlow *flow, TvValues to, size_t first_to, TvValues from, size_t first_from) {
    for (size_t i = 0; first_from + i < from.count; i++)
        join(flow, to.items[first_to + i], flow->values[from.items[first_from + i]->id].source);
}

static void carry_into(SourceFlow *flow, const TvOp *loop, TvValues from, size_t first) {
    pass_on(flow, loop->regions.items[0]->arguments, tv_first_carried(loop), from, first);
    if (loop->code == TV_OP_FOR)
        pass_on(flow, loop->results, 0, from, first);
}

static void derive(SourceFlow *flow, const TvOp *op, const TvValue *result) {
    bool is_derived = false;
    TV_EACH (operand, op->operands)
        if (is_address(*operand) && tv_op_effect(op->code) == TV_EFFECT_PURE) {
            join(flow, result, flow->values[(*operand)->id].source);
            is_derived = true;
        }
    if (!is_derived)
        join(flow, result, TV_ANY_SOURCE);
}

static void visit(SourceFlow *flow, const TvOp *op) {
    const TvOp *exited = tv_exited_op(op);
    if (op->code == TV_OP_CONTINUE)
        carry_into(flow, exited, op->operands, 0);
    else if (exited)
        pass_on(flow, exited->results, 0, op->operands, 0);
    else if (tv_is_loop(op))
        carry_into(flow, op, op->operands, tv_first_initial(op));
    else if (op->code != TV_OP_IF)
        TV_EACH (result, op->results)
            derive(flow, op, *result);
}

void tv_find_sources(const TvFunction *entry, TvValuePlan *values) {
    SourceFlow flow = {values, true};
    TV_EACH (argument, entry->body->arguments)
        join(&flow, *argument, 1 + (*argument)->position);
    while (flow.has_changed) {
        flow.has_changed = false;
        TV_EACH (op, entry->ops)
            visit(&flow, *op);
    }
}
