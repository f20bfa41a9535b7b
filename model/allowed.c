/* Whether a launch is among those that a verdict speaks of. A check that cannot tell lets the others go on,
 * since one of them may refuse the launch. */
#include "model/allowed.h"

#include <string.h>

#include "model/evaluate.h"
#include "model/overlap.h"
#include "model/usage.h"

typedef struct {
    TvArena *arena;
    const TvProblem *problem;
    const TvLaunch *launch;
    const TvStorage *storage;
    bool recorded;
    TvError *error;
    TvLaunchCheck *doubt; /* the worst so far; `error` has its reason */
} Check;

static const char *number(const Check *check, TvInt value) {
    return tv_int_text(check->arena, value);
}

static const char *name_of(const Check *check, const TvPlacement *array) {
    return tv_place_name(check->arena, check->problem, array->place);
}

static bool doubt(const Check *check, TvLaunchCheck kind, const char *subject, const char *why) {
    if (kind > *check->doubt) {
        *check->doubt = kind;
        tv_fail(check->error, "%s was not checked: %s", subject, why);
    }
    return true;
}

static const char too_irregular[] = "the strides are too irregular";

static bool check_extent(const Check *check, const TvPlacement *array, const char *what, int axis,
                         int64_t value, const TvExtentFacts *facts) {
    const TvParam *param = &check->problem->params.items[array->place.param];
    const char *wanted = NULL;
    if (value >= tv_power_of_two(param->index_bits - !param->index_is_unsigned))
        wanted = tv_format(check->arena, "it fits %d bits", param->index_bits);
    else if (facts->is_fixed && value != facts->value)
        wanted = tv_format(check->arena, "it is %s", number(check, facts->value));
    else if (facts->multiple > 1 && value % facts->multiple != 0)
        wanted = tv_format(check->arena, "it is a multiple of %s", number(check, facts->multiple));
    else if (value < facts->minimum)
        wanted = tv_format(check->arena, "it is at least %s", number(check, facts->minimum));
    return !wanted || tv_fail(check->error, "%s.%s[%d] is %s, but the dump states that %s",
                              name_of(check, array), what, axis, number(check, value), wanted);
}

/* Defaults 4 and 5. */
static bool check_geometry(const Check *check, const TvArgument *array, const char *name, bool may_overlap,
                           int64_t max_elements) {
    int64_t span = tv_element_span(array);
    if (max_elements > 0 && span >= max_elements)
        return tv_fail(check->error, "%s spans %s elements, and must span fewer than %s; see `max_elements`",
                       name, number(check, span), number(check, max_elements));
    TvOverlap overlap = may_overlap ? TV_APART : tv_self_overlap(array);
    if (overlap == TV_MAYBE_OVERLAPPING)
        return doubt(check, TV_LAUNCH_UNCHECKED, tv_format(check->arena, "whether %s overlaps itself", name),
                     too_irregular);
    return overlap == TV_APART ||
           tv_fail(check->error, "%s overlaps itself; `self_overlap` would allow that", name);
}

static bool check_array(const Check *check, const TvPlacement *array) {
    static const TvExtentFacts no_facts = {0};
    const TvParam *param = &check->problem->params.items[array->place.param];
    const TvArgument *argument = array->argument;
    const char *name = tv_format(check->arena, "`%s`", name_of(check, array));
    if (argument->given && argument->rank != param->rank)
        return tv_fail(check->error, "%s has rank %d, not %d", name, param->rank, argument->rank);
    for (int axis = 0; axis < param->rank; axis++) {
        if (!check_extent(check, array, "shape", axis, argument->shape[axis], &param->shape[axis]) ||
            !check_extent(check, array, "stride", axis, argument->stride[axis], &param->stride[axis]) ||
            !check_extent(check, array, "tile", axis, argument->tile[axis], &no_facts))
            return false;
    }
    return check_geometry(check, argument, name, param->may_overlap_self, param->max_elements);
}

static bool check_param(const Check *check, size_t index) {
    const TvParam *param = &check->problem->params.items[index];
    const TvArgument *argument = &check->launch->arguments[index];
    const TvPlacement *placement = &check->storage->params[index];
    switch (param->kind) {
    case TV_PARAM_SCALAR: {
        TvInt value = argument->scalar.integer;
        TvInt limit = tv_power_of_two(tv_scalar_bits(param->scalar));
        return !tv_scalar_is_integer(param->scalar) || (-limit / 2 <= value && value < limit) ||
               tv_fail(check->error, "`%s` is %s, which does not fit %s", param->name, number(check, value),
                       tv_scalar_name(param->scalar));
    }
    case TV_PARAM_POINTER: return true;
    case TV_PARAM_ARRAY:
    case TV_PARAM_PARTITION: return check_array(check, placement);
    case TV_PARAM_LIST:
        for (size_t item = 0; item < argument->items.count; item++)
            if (!check_array(check, &placement->items[item]))
                return false;
        return true;
    }
    TV_UNREACHABLE();
}

static bool check_view(const Check *check, const TvViewArray *view) {
    TvArgument array = tv_view_geometry(check->problem, check->launch, view);
    /* Addresses wrap, so a stride just below 2^64 runs backwards, and overlaps only if it would forwards. */
    for (int axis = 0; axis < view->rank && !view->max_elements; axis++) {
        const int64_t stride = array.stride[axis] == INT64_MAX && !view->stride[axis].is_constant
                                   ? check->launch->arguments[view->stride[axis].param].scalar.integer
                                   : 0;
        array.stride[axis] = stride < 0 && stride > INT64_MIN ? -stride : array.stride[axis];
    }
    const char *name =
        tv_format(check->arena, "the view of `%s`", check->problem->params.items[view->param].name);
    return check_geometry(check, &array, name, view->may_overlap_self, view->max_elements);
}

static bool requires_disjoint(const TvExpr *clause, size_t list) {
    if (clause->kind == TV_EXPR_AND)
        return requires_disjoint(clause->operands.items[0], list) ||
               requires_disjoint(clause->operands.items[1], list);
    return clause->kind == TV_EXPR_DISJOINT && clause->param == list;
}

TvAliasing tv_allowed_sharing(const TvProblem *problem, const TvPlacement *a, const TvPlacement *b) {
    const TvParam *first = &problem->params.items[a->place.param];
    const TvParam *second = &problem->params.items[b->place.param];
    if ((a->place.is_item && first->kind != TV_PARAM_LIST) ||
        (b->place.is_item && second->kind != TV_PARAM_LIST))
        return TV_ALIAS_ANY; /* a table's pointers may lead anywhere */
    if (first != second)
        return tv_aliasing(problem, a->place.param, b->place.param);
    if (a->is_list || b->is_list)
        return TV_ALIAS_NEVER;
    if (first->items_may_alias)
        return TV_ALIAS_ANY;
    TV_EACH (clause, problem->requires)
        if (requires_disjoint(clause->expr, a->place.param))
            return TV_ALIAS_SLICES;
    return tv_aliasing(problem, a->place.param, a->place.param);
}

/* Default 3, for two members of one allocation. */
static bool check_sharing(const Check *check, const TvPlacement *a, const TvPlacement *b) {
    TvAliasing allowed = tv_allowed_sharing(check->problem, a, b);
    if (allowed == TV_ALIAS_ANY || (allowed == TV_ALIAS_IN_PLACE && tv_is_same_array(check->storage, a, b)))
        return true;
    TvOverlap overlap = tv_overlap(a, b);
    if (allowed != TV_ALIAS_NEVER && overlap == TV_APART)
        return true;
    const char *pair = tv_format(check->arena, "`%s` and `%s`", name_of(check, a), name_of(check, b));
    if (allowed == TV_ALIAS_NEVER)
        return tv_fail(check->error, "%s share an allocation; %s would allow that", pair,
                       overlap == TV_APART ? "`slices`" : "`may_alias` or `in_place`");
    if (overlap == TV_MAYBE_OVERLAPPING)
        return doubt(check, TV_LAUNCH_UNCHECKED, tv_format(check->arena, "whether %s overlap", pair),
                     too_irregular);
    return tv_fail(check->error, "%s %s", pair,
                   allowed == TV_ALIAS_SLICES
                       ? "share an element, which slices do not; `may_alias` would allow that"
                       : "overlap without being the same array, as `in_place` requires");
}

static bool check_allocation(const Check *check, const TvAllocation *allocation) {
    for (size_t i = 0; i < allocation->members.count; i++) {
        const TvPlacement *member = allocation->members.items[i];
        int64_t alignment = tv_required_alignment(check->storage, member);
        if (member->offset % alignment != 0)
            return tv_fail(check->error,
                           "`%s` must be aligned to %s bytes, which its `offset` does not allow",
                           name_of(check, member), number(check, alignment));
        for (size_t j = 0; j < i; j++)
            if (!check_sharing(check, allocation->members.items[j], member))
                return false;
    }
    return true;
}

static bool check_assume(const Check *check, const TvOp *op) {
    size_t slot;
    if (op->code != TV_OP_ASSUME || !tv_is_slot(check->problem->entry, tv_operand(op, 0), &slot))
        return true;
    const TvPredicate *predicate = &op->attributes.predicate;
    const TvType *type = tv_operand(op, 0)->type;
    TvSlot what = tv_slot(check->problem, slot);
    if (!type->is_pointer && !tv_type_is_integer(type))
        return true;
    TvInt value = type->is_pointer
                      ? check->storage->params[what.param].offset
                      : tv_integer_value(tv_slot_value(check->problem, check->launch, slot).integer,
                                         type->scalar, false);
    if (!type->is_pointer && type->scalar == TV_I1)
        value = -value;
    const char *wanted = NULL;
    if (predicate->kind == TV_ASSUME_DIV_BY && predicate->divisor > 1 && value % predicate->divisor != 0)
        wanted = tv_format(check->arena, "a multiple of %s", number(check, predicate->divisor));
    if (predicate->kind == TV_ASSUME_BOUNDED && predicate->has_lower && value < predicate->lower)
        wanted = tv_format(check->arena, "at least %s", number(check, predicate->lower));
    if (predicate->kind == TV_ASSUME_BOUNDED && predicate->has_upper && value > predicate->upper)
        wanted = tv_format(check->arena, "at most %s", number(check, predicate->upper));
    return !wanted || tv_fail(check->error, "%s%s is %s, but the dump assumes that it is %s",
                              type->is_pointer ? "the byte offset of " : "",
                              tv_slot_name(check->arena, check->problem, slot), number(check, value), wanted);
}

/* One that follows an early return is the kernel's to keep, and not the launch's. */
static bool check_assumes(const Check *check) {
    const TvFunction *entry = check->problem->entry;
    size_t count = tv_unconditional_op_count(entry);
    for (size_t i = 0; i < count; i++)
        if (!check_assume(check, entry->body->ops.items[i]))
            return false;
    return true;
}

/* The host's code vouches for its own conditions, and nobody relies on an unconfirmed one. */
static bool has_no_value(const Check *check, const TvClause *clause, TvEvaluation result) {
    if (result.status == TV_UNDEFINED)
        return tv_fail(check->error, "`%s` has no value: %s", clause->text, result.note);
    if (result.status == TV_NOT_GIVEN &&
        (clause->source == TV_FROM_HOST || clause->source == TV_FROM_UNCONFIRMED))
        return true;
    return doubt(check, result.status == TV_NOT_GIVEN ? TV_LAUNCH_LACKS_CONTENTS : TV_LAUNCH_UNCHECKED,
                 tv_format(check->arena, "`%s`", clause->text), result.note);
}

static bool check_clause(const Check *check, const TvClause *clause) {
    TvEvaluation result = tv_evaluate(check->arena, check->storage, clause->expr, check->recorded);
    if (result.status != TV_EVALUATED)
        return has_no_value(check, clause, result);
    const char *note = result.note ? result.note : "";
    return result.value != 0 ||
           tv_fail(check->error, "`%s` does not hold%s%s", clause->text, *note ? ": " : "", note);
}

static bool check_grid_axis(const Check *check, int axis) {
    const TvClause *clause = &check->problem->grid[axis];
    int64_t size = check->launch->grid[axis];
    if (size < 1 || size > TV_MAX_GRID_SIZE)
        return tv_fail(check->error, "grid[%d] is %s, and must be from 1 to %d", axis, number(check, size),
                       TV_MAX_GRID_SIZE);
    if (!check->problem->has_grid || !clause->expr)
        return true;
    TvEvaluation result = tv_evaluate(check->arena, check->storage, clause->expr, check->recorded);
    if (result.status != TV_EVALUATED)
        return has_no_value(check, clause, result);
    if (result.value == size)
        return true;
    return tv_fail(check->error, "grid[%d] is %s, but the contract's `%s` gives %s", axis,
                   number(check, size), clause->text, number(check, result.value));
}

/* Whether the grid and all slots but addresses and floats are those of a recorded launch. */
static bool repeats(const Check *check, const TvLaunch *recorded) {
    const TvValues *slots = &check->problem->entry->body->arguments;
    for (size_t slot = 0; slot < slots->count; slot++) {
        const TvType *type = slots->items[slot]->type;
        if (tv_type_is_integer(type) &&
            tv_integer_value(tv_slot_value(check->problem, recorded, slot).integer, type->scalar, false) !=
                tv_integer_value(tv_slot_value(check->problem, check->launch, slot).integer, type->scalar,
                                 false))
            return false;
    }
    return memcmp(recorded->grid, check->launch->grid, sizeof recorded->grid) == 0;
}

/* Defaults 1 and 2. */
static bool check_default_grid(const Check *check) {
    const TvProblem *problem = check->problem;
    if (problem->has_grid || check->recorded)
        return true;
    TV_EACH (recorded, problem->launches)
        if (repeats(check, recorded))
            return true;
    TvInt lanes = problem->largest_tile;
    for (int axis = 0; axis < TV_GRID_AXES; axis++) {
        if (!problem->axis_is_used[axis] && check->launch->grid[axis] != 1)
            return tv_fail(check->error, "grid[%d] is not 1, though the kernel never uses that axis", axis);
        lanes *= check->launch->grid[axis];
    }
    return lanes < tv_power_of_two(31) ||
           tv_fail(check->error, "the number of blocks, times the largest tile, is not below 2**31");
}

static bool check_launch(const Check *check) {
    const TvProblem *problem = check->problem;
    for (size_t param = 0; param < problem->params.count; param++)
        if (!check_param(check, param))
            return false;
    TV_EACH (view, problem->view_arrays)
        if (!check_view(check, view))
            return false;
    TV_EACH (allocation, check->storage->allocations)
        if (!check_allocation(check, allocation))
            return false;
    for (int axis = 0; axis < TV_GRID_AXES; axis++)
        if (!check_grid_axis(check, axis))
            return false;
    if (!check_default_grid(check) || !check_assumes(check))
        return false;
    TV_EACH (clause, problem->requires)
        if (!check_clause(check, clause))
            return false;
    return true;
}

TvLaunchCheck tv_check_launch(const TvProblem *problem, const TvLaunch *launch, bool recorded,
                              TvError *error) {
    TvArena *arena = tv_arena_new();
    TvLaunchCheck result = TV_LAUNCH_ALLOWED;
    Check check = {arena,    problem, launch, tv_lay_out(arena, problem, launch, error),
                   recorded, error,   &result};
    if (!check.storage || !check_launch(&check))
        result = TV_LAUNCH_REFUSED;
    tv_arena_free(arena);
    return result;
}

bool tv_launch_is_allowed(const TvProblem *problem, const TvLaunch *launch, bool recorded, TvError *error) {
    TvLaunchCheck result = tv_check_launch(problem, launch, recorded, error);
    return recorded ? result != TV_LAUNCH_REFUSED : result == TV_LAUNCH_ALLOWED;
}
