#include "encoder/hardware/flow.h"

#include "encoder/semantics/encoding.h"

typedef struct {
    bool *is_dependent;
    bool has_grown;
} Dependence;

static void mark(Dependence *flow, const TvValue *value) {
    if (value->type->kind != TV_TYPE_TOKEN && !flow->is_dependent[value->id])
        flow->is_dependent[value->id] = flow->has_grown = true;
}

static void carry(Dependence *flow, const TvOp *loop, size_t position) {
    mark(flow, tv_carried_argument(loop, position));
    if (loop->code == TV_OP_FOR)
        mark(flow, tv_result(loop, position));
}

/* Which exit a branch takes decides what the loop hands on, even if each exit hands on a constant. */
static void follow_exits(Dependence *flow, const TvOp *branch) {
    TV_EACH (region, branch->regions)
        TV_EACH (op, (*region)->ops) {
            const TvOp *loop = tv_enclosing_loop(*op);
            for (size_t i = 0; i < (*op)->operands.count; i++)
                if ((*op)->code == TV_OP_CONTINUE)
                    carry(flow, loop, i);
                else if ((*op)->code == TV_OP_BREAK)
                    mark(flow, tv_result(loop, i));
            if ((*op)->code == TV_OP_IF)
                follow_exits(flow, *op);
        }
}

static void follow_operand(Dependence *flow, const TvOp *op, size_t position) {
    const size_t bounds = op->code == TV_OP_FOR ? 3 : 0;
    if (op->code == TV_OP_IF)
        follow_exits(flow, op);
    if (tv_is_loop(op) && position >= bounds)
        carry(flow, op, position - bounds);
    else if (op->code == TV_OP_CONTINUE)
        carry(flow, tv_enclosing_loop(op), position);
    else if (op->code == TV_OP_BREAK)
        mark(flow, tv_result(tv_enclosing_loop(op), position));
    else if (op->code == TV_OP_YIELD)
        mark(flow, tv_result(tv_enclosing_op(op), position));
    else
        TV_EACH (result, op->results)
            mark(flow, *result);
}

const bool *tv_dependent_values(TvArena *arena, const TvFunction *function, const TvOp *source) {
    Dependence flow = {.is_dependent = TV_NEW_ARRAY(arena, bool, function->value_count)};
    mark(&flow, tv_result(source, 0));
    while (flow.has_grown) {
        flow.has_grown = false;
        TV_EACH (op, function->ops)
            for (size_t i = 0; i < (*op)->operands.count; i++)
                if (flow.is_dependent[tv_operand(*op, i)->id])
                    follow_operand(&flow, *op, i);
    }
    return flow.is_dependent;
}

bool tv_decides_exit(const TvFunction *function, const bool *is_dependent, const TvOp *loop) {
    TV_EACH (op, function->ops) {
        const TvOpcode code = (*op)->code;
        const bool is_exit = code == TV_OP_RETURN ? tv_is_within(*op, loop)
                                                  : (code == TV_OP_BREAK || code == TV_OP_CONTINUE) &&
                                                        tv_enclosing_loop(*op) == loop;
        for (const TvOp *around = tv_enclosing_op(*op); is_exit && around != loop;
             around = tv_enclosing_op(around))
            if (around->code == TV_OP_IF && is_dependent[tv_operand(around, 0)->id])
                return true;
    }
    return false;
}
