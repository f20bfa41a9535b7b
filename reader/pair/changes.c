#include "reader/pair/changes.h"

#include "model/op.h"

/* Parameters, by their number modulo 64. */
typedef uint64_t ParamSet;

#define ANY_PARAM UINT64_MAX

typedef struct {
    ParamSet *into; /* by value: what a pointer or view may point into */
    bool has_grown;
} PointerSearch;

static ParamSet only(size_t param) {
    return (ParamSet)1 << param % 64;
}

static bool points(const TvValue *value) {
    return value->type->kind == TV_TYPE_TILE ? value->type->is_pointer : value->type->kind != TV_TYPE_TOKEN;
}

static void add_targets(PointerSearch *search, const TvValue *value, ParamSet targets) {
    search->has_grown |= (targets & ~search->into[value->id]) != 0;
    search->into[value->id] |= targets;
}

/* The lists end alike. */
static void pass_on(PointerSearch *search, TvValues from, TvValues to) {
    for (size_t i = 1; i <= from.count && i <= to.count; i++)
        add_targets(search, to.items[to.count - i], search->into[from.items[from.count - i]->id]);
}

static void follow_pointers(PointerSearch *search, const TvOp *op) {
    const TvOp *owner = op->regions.count ? op : tv_exited_op(op);
    if (owner && !tv_is_fold(owner)) {
        const bool iterates = tv_is_loop(op) || op->code == TV_OP_CONTINUE;
        if (iterates)
            pass_on(search, op->operands, owner->regions.items[0]->arguments);
        if (!iterates || owner->code == TV_OP_FOR)
            pass_on(search, op->operands, owner->results);
        return;
    }
    ParamSet targets = 0;
    bool has_source = op->code == TV_OP_ALLOCA;
    TV_EACH (operand, op->operands) {
        targets |= search->into[(*operand)->id];
        has_source |= points(*operand);
    }
    if (!has_source || owner || tv_op_is_access(op) || op->code == TV_OP_OPAQUE ||
        op->code == TV_OP_ARBITRARY)
        targets = ANY_PARAM;
    TV_EACH (result, op->results)
        add_targets(search, *result, points(*result) ? targets : 0);
}

const bool *tv_find_changing_accesses(TvArena *arena, const TvProblem *kernel) {
    const TvFunction *entry = kernel->entry;
    PointerSearch search = {TV_NEW_ARRAY(arena, ParamSet, entry->value_count), true};
    for (size_t i = 0; i < kernel->params.count; i++)
        if (kernel->params.items[i].kind != TV_PARAM_SCALAR)
            search.into[entry->body->arguments.items[kernel->params.items[i].slot]->id] = only(i);
    while (search.has_grown) {
        search.has_grown = false;
        TV_EACH (op, entry->ops)
            follow_pointers(&search, *op);
    }
    ParamSet written = 0, changed = 0;
    TV_EACH (op, entry->ops)
        if (tv_op_is_access(*op) && tv_writes(*op))
            written |= search.into[(*op)->roles.target->id];
    for (size_t a = 0; a < kernel->params.count; a++)
        for (size_t b = 0; written & only(a) && b < kernel->params.count; b++)
            if (a == b || tv_aliasing(kernel, a, b) != TV_ALIAS_NEVER) /* a write may leave its slice */
                changed |= only(b);
    bool *changes = TV_NEW_ARRAY(arena, bool, entry->ops.count);
    TV_EACH (op, entry->ops)
        changes[(*op)->index] =
            tv_op_is_access(*op) && (tv_writes(*op) || search.into[(*op)->roles.target->id] & changed);
    return changes;
}
