/* The type behind a table of pointers, which only sizes the allocations that a launch puts there. */
#include "reader/contract/binder.h"

/* Parameters, counted from 1 so that 0 is none. */
typedef struct {
    size_t base;  /* a pointer or view made from this one */
    size_t table; /* an address, pointer or view made from what was loaded through this one */
} Origin;

static void flow(const TvOp *op, Origin *origins) {
    Origin origin = {0};
    TV_EACH (operand, op->operands)
        if (origin.base == 0 && origin.table == 0)
            origin = origins[(*operand)->id];
    if (tv_op_is_access(op)) {
        const TvValue *target = op->roles.target;
        origin = (Origin){.table = target->type->scalar == TV_I64 ? origins[target->id].base : 0};
    }
    const TvOp *receiver = op->code == TV_OP_YIELD ? tv_enclosing_op(op) : op;
    TV_EACH (result, receiver->results)
        if ((*result)->type->kind != TV_TYPE_TOKEN)
            origins[(*result)->id] = origin;
}

void tv_bind_pointees(const TvBinder *binder) {
    TvProblem *problem = binder->problem;
    const TvFunction *entry = problem->entry;
    Origin *origins = TV_NEW_ARRAY(binder->arena, Origin, entry->value_count);
    for (size_t i = 0; i < problem->params.count; i++) {
        TvParam *param = &problem->params.items[i];
        param->pointee = TV_SCALAR_COUNT;
        origins[param->slot].base = param->kind == TV_PARAM_SCALAR ? 0 : i + 1;
    }
    TV_EACH (op, entry->ops) {
        const TvValue *target = tv_op_is_access(*op) ? (*op)->roles.target : NULL;
        if (target && origins[target->id].table > 0) {
            TvScalar *pointee = &problem->params.items[origins[target->id].table - 1].pointee;
            if (*pointee == TV_SCALAR_COUNT ||
                tv_scalar_storage_bits(target->type->scalar) > tv_scalar_storage_bits(*pointee))
                *pointee = target->type->scalar;
        }
        flow(*op, origins);
    }
    TV_EACH (param, problem->params) {
        param->holds_addresses = param->pointee != TV_SCALAR_COUNT;
        if (!param->holds_addresses)
            param->pointee = TV_I64;
        if (param->scalar == TV_SCALAR_COUNT)
            param->scalar = param->pointee;
    }
}
