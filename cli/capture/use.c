#include "cli/capture/use.h"

#include "model/usage.h"
#include "runner/cpu/plan.h"

typedef struct {
    const TvRunPlan *plan;    /* of the values that steer */
    const bool *may_overflow; /* by value: it reaches an operation that promises not to wrap */
    bool *leads_there;        /* by value */
    bool is_table;            /* the slot's memory holds addresses, and the use is of what lies behind them */
    TvSlotUse use;
} Walk;

static void note_access(Walk *walk, const TvOp *op) {
    const TvValue *loaded = tv_loaded_value(op);
    walk->use.is_written |= tv_writes(op);
    walk->use.is_read |= tv_op_effect(op->code) != TV_EFFECT_WRITE;
    walk->use.steers |= loaded && (walk->plan->values[loaded->id].is_needed ||
                                   walk->may_overflow[loaded->id] || !tv_is_weak(op));
}

static bool is_address(const TvType *type) {
    return type->kind != TV_TYPE_TOKEN && (type->kind != TV_TYPE_TILE || type->is_pointer);
}

static bool mark(Walk *walk, TvValues values, bool only_addresses) {
    bool has_grown = false;
    TV_EACH (value, values)
        if (!walk->leads_there[(*value)->id] && (*value)->type->kind != TV_TYPE_TOKEN &&
            (!only_addresses || is_address((*value)->type) || (*value)->type->scalar == TV_I64))
            has_grown = walk->leads_there[(*value)->id] = true;
    return has_grown;
}

/* An address stays one through regions, and through integers of 64 bits. */
static bool follow(Walk *walk, const TvOp *op) {
    if (tv_op_is_access(op)) {
        if (!walk->leads_there[op->roles.target->id])
            return false;
        const bool has_grown = walk->is_table && mark(walk, op->results, true);
        note_access(walk, op);
        return has_grown;
    }
    bool takes_it = false, has_grown = false;
    TV_EACH (operand, op->operands)
        takes_it |= walk->leads_there[(*operand)->id];
    if (!takes_it)
        return false;
    if (tv_op_effect(op->code) == TV_EFFECT_UNKNOWN)
        walk->use = (TvSlotUse){true, true, true, false};
    const TvOp *receiver = tv_exited_op(op) ? tv_exited_op(op) : op;
    TV_EACH (region, receiver->regions)
        has_grown |= mark(walk, (*region)->arguments, true);
    return mark(walk, receiver->results, true) || has_grown;
}

TvSlotUse *tv_slot_uses(TvArena *arena, const TvProblem *problem) {
    const TvFunction *entry = problem->entry;
    TvSlotUse *uses = TV_NEW_ARRAY(arena, TvSlotUse, entry->body->arguments.count);
    TvArena *scratch = tv_arena_new();
    const TvRunPlan *plan = tv_plan_run(scratch, entry, TV_NEW_ARRAY(scratch, bool, entry->ops.count));
    TvOps promises = {0};
    TV_EACH (op, entry->ops)
        if ((*op)->attributes.overflow != TV_WRAPS)
            TV_PUSH(scratch, promises, *op);
    const bool *may_overflow = promises.count ? tv_address_values(scratch, entry, promises)
                                              : TV_NEW_ARRAY(scratch, bool, entry->value_count);
    TV_EACH (param, problem->params) {
        Walk walk = {plan, may_overflow, TV_NEW_ARRAY(scratch, bool, entry->value_count),
                     .is_table = param->kind == TV_PARAM_LIST || param->holds_addresses};
        walk.leads_there[param->slot] = true;
        for (bool has_grown = param->kind != TV_PARAM_SCALAR; has_grown;) {
            has_grown = false;
            TV_EACH (op, entry->ops)
                has_grown |= follow(&walk, *op);
        }
        uses[param->slot] = walk.use;
    }
    tv_arena_free(scratch);
    return uses;
}

void tv_mark_needed(const TvProblem *contract, TvSlotUse *uses) {
    TvArena *scratch = tv_arena_new();
    const TvExprParts parts = tv_contract_parts(scratch, contract);
    TV_EACH (part, parts) {
        const TvExprKind kind = (*part)->kind;
        if (kind == TV_EXPR_ELEMENT || (kind >= TV_EXPR_DISTINCT && kind <= TV_EXPR_ZEROED))
            uses[contract->params.items[(*part)->param].slot].is_needed = true;
    }
    tv_arena_free(scratch);
}
