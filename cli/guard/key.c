#include "cli/guard/key.h"

#include "model/argument.h"
#include "model/geometry.h"
#include "model/usage.h"

static uint64_t bits_of_remainder(int64_t divisor) {
    const uint64_t below = (uint64_t)tv_max(divisor, 1) - 1;
    return below & (below + 1) ? UINT64_MAX : below;
}

static void add_scalars(const TvProblem *problem, uint64_t *masks) {
    TvArena *scratch = tv_arena_new();
    const TvExprParts parts = tv_contract_parts(scratch, problem);
    TV_EACH (part, parts)
        if ((*part)->kind == TV_EXPR_SCALAR)
            masks[problem->params.items[(*part)->param].slot] = UINT64_MAX;
    tv_arena_free(scratch);
}

static void add_extents(const TvProblem *problem, const TvExtent *extents, int rank, uint64_t *masks) {
    for (int axis = 0; axis < rank; axis++)
        if (!extents[axis].is_constant)
            masks[problem->params.items[extents[axis].param].slot] = UINT64_MAX;
}

static void add_assumes(const TvFunction *entry, uint64_t *masks) {
    TV_EACH (op, entry->body->ops) {
        const TvPredicate *predicate = &(*op)->attributes.predicate;
        size_t slot = 0;
        if ((*op)->code == TV_OP_ASSUME && tv_is_slot(entry, tv_operand(*op, 0), &slot))
            masks[slot] |=
                predicate->kind == TV_ASSUME_DIV_BY ? bits_of_remainder(predicate->divisor) : UINT64_MAX;
    }
}

void tv_add_key_bits(const TvProblem *problem, uint64_t *masks) {
    bool has_lone_launch = false;
    TV_EACH (launch, problem->launches)
        has_lone_launch |= !tv_grid_is_allowed(problem, launch);
    for (size_t slot = 0; slot < problem->entry->body->arguments.count; slot++) {
        const TvSlot what = tv_slot(problem, slot);
        const TvParam *param = &problem->params.items[what.param];
        if (what.role == TV_SLOT_BASE)
            masks[slot] |= bits_of_remainder(param->alignment) |
                           bits_of_remainder(tv_scalar_storage_bits(param->scalar) / 8);
        else if (what.role != TV_SLOT_SCALAR || has_lone_launch)
            masks[slot] = UINT64_MAX;
    }
    TV_EACH (view, problem->view_arrays) {
        add_extents(problem, view->shape, view->rank, masks);
        add_extents(problem, view->stride, view->rank, masks);
    }
    add_scalars(problem, masks);
    add_assumes(problem->entry, masks);
}

bool tv_has_key(const TvProblem *problem) {
    const bool is_triton = problem->entry->triton != NULL;
    TV_EACH (param, problem->params)
        if (param->kind != TV_PARAM_SCALAR && param->kind != (is_triton ? TV_PARAM_POINTER : TV_PARAM_ARRAY))
            return false;
    return is_triton || problem->name_states_facts;
}
