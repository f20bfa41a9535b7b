/* What the defaults take from the kernel's text. The prover believes all of it. */
#include "base/map.h"
#include "model/overlap.h"
#include "model/usage.h"
#include "reader/contract/binder.h"

enum { LARGE_SIZE = 1 << 12 };

/* A size or stride of a make_tensor_view. */
typedef struct {
    enum { CONSTANT, SLOT, COMPUTED } kind;
    int64_t value; /* the constant, or the slot */
} Extent;

typedef struct {
    const TvOp *op;
    size_t param;
    int rank;
    Extent extents[2 * TV_MAX_RANK]; /* sizes, then strides, as an array's slots are */
} View;

typedef TV_LIST(View) Views;

static Extent dynamic_extent(const TvFunction *entry, const TvValue *value) {
    size_t slot = 0;
    if (tv_is_slot(entry, value, &slot))
        return (Extent){SLOT, (int64_t)slot};
    const TvOp *op = tv_strip_assumes(value)->op;
    if (op && op->code == TV_OP_CONSTANT && op->attributes.constant.bits[0] <= INT64_MAX)
        return (Extent){CONSTANT, (int64_t)op->attributes.constant.bits[0]};
    return (Extent){COMPUTED, 0};
}

/* The views whose base is a parameter's own pointer. */
static Views find_views(const TvBinder *binder) {
    const TvFunction *entry = binder->problem->entry;
    Views views = {0};
    TV_EACH (op, entry->ops) {
        size_t slot = 0;
        if ((*op)->code != TV_OP_MAKE_TENSOR_VIEW || !tv_is_slot(entry, tv_operand(*op, 0), &slot))
            continue;
        const TvType *type = tv_result(*op, 0)->type;
        View view = {.op = *op, .param = tv_slot(binder->problem, slot).param, .rank = type->rank};
        size_t operand = 1;
        for (int i = 0; i < 2 * view.rank; i++) {
            int64_t written = i < view.rank ? type->shape[i] : type->strides[i - view.rank];
            view.extents[i] = written == TV_DYNAMIC ? dynamic_extent(entry, tv_operand(*op, operand++))
                                                    : (Extent){CONSTANT, written};
        }
        TV_PUSH(binder->arena, views, view);
    }
    return views;
}

static TvExtentFacts *facts_of(TvParam *param, int extent) {
    return extent < param->rank ? &param->shape[extent] : &param->stride[extent - param->rank];
}

/* cuTile Python writes any stride that it likes for an axis of size 1. */
static bool is_placeholder(const TvBinder *binder, const TvParam *param, int extent) {
    const TvExtentFacts *size = &param->shape[extent % param->rank];
    return binder->problem->name_states_facts && extent >= param->rank && size->is_fixed && size->value == 1;
}

/* Each size and stride is the array's own slot, or a constant that can stand for it. A slice or a transpose
 * is not the array's own view. */
static bool is_own_view(const TvBinder *binder, TvParam *param, const View *view) {
    if (view->rank != param->rank)
        return false;
    for (int i = 0; i < 2 * view->rank; i++) {
        const Extent *extent = &view->extents[i];
        const TvExtentFacts *facts = facts_of(param, i);
        size_t slot = param->slot + 1 + (size_t)i;
        bool fits = extent->kind == SLOT && (size_t)extent->value == slot;
        if (extent->kind == CONSTANT && facts->is_fixed)
            fits = extent->value == facts->value;
        else if (extent->kind == CONSTANT)
            /* An entry name gives every constant size, so one that it lacks is a slice's. */
            fits = !binder->is_live[slot] && !(binder->problem->name_states_facts && i < view->rank) &&
                   extent->value >= facts->minimum && extent->value % facts->multiple == 0;
        if (!fits && !is_placeholder(binder, param, i))
            return false;
    }
    return true;
}

/* Default 6. Where an array's own views disagree, none of them is known to be right. */
static void fix_extents(const TvBinder *binder, size_t index, Views views) {
    TvParam *param = &binder->problem->params.items[index];
    View agreed = {0};
    TV_EACH (view, views) {
        if (view->param != index || !is_own_view(binder, param, view))
            continue;
        if (!agreed.op)
            agreed = *view;
        for (int i = 0; i < 2 * param->rank; i++)
            if (agreed.extents[i].kind != view->extents[i].kind ||
                agreed.extents[i].value != view->extents[i].value)
                agreed.extents[i].kind = COMPUTED;
    }
    for (int i = 0; agreed.op && i < 2 * param->rank; i++) {
        if (agreed.extents[i].kind == CONSTANT && !is_placeholder(binder, param, i)) {
            facts_of(param, i)->is_fixed = true;
            facts_of(param, i)->value = agreed.extents[i].value;
        }
    }
}

/* The axes that have constant strides, at the least sizes that make them matter: 2, and for the outermost
 * one, which nothing should limit, a large size. */
static TvArgument constant_part(const TvExtent *shape, const TvExtent *stride, int rank, int64_t outer_size) {
    TvArgument part = {.given = true};
    int outermost = -1;
    for (int axis = 0; axis < rank; axis++)
        if (stride[axis].is_constant && (outermost < 0 || stride[axis].value > stride[outermost].value))
            outermost = axis;
    for (int axis = 0; axis < rank; axis++) {
        if (!stride[axis].is_constant)
            continue;
        part.shape[part.rank] = shape[axis].is_constant ? shape[axis].value
                                : axis == outermost     ? outer_size
                                                        : 2;
        part.stride[part.rank++] = stride[axis].value;
    }
    return part;
}

static bool can_exceed_one(const TvExtent *size) {
    return !size->is_constant || size->value > 1;
}

/* Whether default 4 could hold only by cutting an axis short. */
static bool constants_overlap(const TvExtent *shape, const TvExtent *stride, int rank) {
    for (int a = 0; a < rank; a++)
        for (int b = 0; b < a; b++)
            if (!stride[a].is_constant && !stride[b].is_constant && stride[a].param == stride[b].param &&
                can_exceed_one(&shape[a]) && can_exceed_one(&shape[b]))
                return true;
    TvArgument part = constant_part(shape, stride, rank, LARGE_SIZE);
    return tv_self_overlap(&part) != TV_APART;
}

/* Default 5, unless it too could hold only by cutting an axis short. */
static int64_t element_limit(const TvExtent *shape, const TvExtent *stride, int rank, int index_bits) {
    const int64_t limit = INT64_C(1) << 31;
    TvArgument part = constant_part(shape, stride, rank, 2);
    for (int axis = 0; axis < rank; axis++)
        if (shape[axis].is_constant && shape[axis].value >= limit)
            return 0;
    return index_bits == 32 && tv_element_span(&part) < limit ? limit : 0;
}

/* Launchers specialise on unit strides, and a column of shape (n, 1) has two. Where a launcher vouches for
 * the array, all but one of those axes have size 1. */
static void keep_one_unit_stride(TvExtent *shape, const TvExtent *stride, int rank) {
    bool is_taken = false;
    for (int axis = 0; axis < rank; axis++)
        is_taken |= stride[axis].is_constant && stride[axis].value == 1 && shape[axis].is_constant &&
                    shape[axis].value > 1;
    for (int axis = 0; axis < rank; axis++) {
        if (!stride[axis].is_constant || stride[axis].value != 1 || shape[axis].is_constant)
            continue;
        if (is_taken)
            shape[axis] = (TvExtent){.is_constant = true, .value = 1};
        is_taken = true;
    }
}

static void bind_array(const TvBinder *binder, TvParam *param, int64_t max_elements) {
    TvExtent shape[TV_MAX_RANK] = {0};
    TvExtent stride[TV_MAX_RANK] = {0};
    for (int axis = 0; axis < param->rank; axis++) {
        shape[axis] = (TvExtent){param->shape[axis].is_fixed, param->shape[axis].value, 0};
        stride[axis] = (TvExtent){param->stride[axis].is_fixed, param->stride[axis].value, (size_t)axis};
    }
    param->max_elements =
        max_elements ? max_elements : element_limit(shape, stride, param->rank, param->index_bits);
    if (binder->problem->name_states_facts || param->kind == TV_PARAM_PARTITION)
        keep_one_unit_stride(shape, stride, param->rank);
    param->may_overlap_self |= constants_overlap(shape, stride, param->rank);
}

/* False for a view that the kernel computes. */
static bool describe_view(const TvBinder *binder, const View *view, TvViewArray *array, int *index_bits) {
    const TvProblem *problem = binder->problem;
    *index_bits = 0;
    for (int i = 0; i < 2 * view->rank; i++) {
        const Extent *extent = &view->extents[i];
        TvExtent *described = i < view->rank ? &array->shape[i] : &array->stride[i - view->rank];
        *described = (TvExtent){.is_constant = true, .value = extent->value};
        if (extent->kind == CONSTANT)
            continue;
        if (extent->kind == COMPUTED)
            return false;
        TvSlot slot = tv_slot(problem, (size_t)extent->value);
        if (slot.role != TV_SLOT_SCALAR)
            return false;
        *described = (TvExtent){.param = slot.param};
        *index_bits = tv_scalar_bits(problem->params.items[slot.param].scalar);
    }
    return true;
}

static bool is_new_form(TvMap *seen, const View *view) {
    int64_t key[2 + 4 * TV_MAX_RANK] = {(int64_t)view->param, view->rank};
    for (int i = 0; i < 2 * view->rank; i++) {
        key[2 + 2 * i] = view->extents[i].kind;
        key[3 + 2 * i] = view->extents[i].value;
    }
    void **place = tv_map_place(seen, key, (2 + 4 * (size_t)view->rank) * sizeof key[0]);
    bool is_new = *place == NULL;
    *place = seen;
    return is_new;
}

/* By operation. Views are never carried or yielded, so each comes straight from the one that it is made of.
 */
static const bool *accessed_views(TvArena *arena, const TvFunction *entry) {
    bool *is_accessed = TV_NEW_ARRAY(arena, bool, entry->ops.count);
    TV_EACH (op, entry->ops) {
        const TvValue *view = tv_op_is_access(*op) ? (*op)->roles.target : NULL;
        for (; view && view->type->kind != TV_TYPE_TILE && view->op && view->op->operands.count > 0 &&
               !is_accessed[view->op->index];
             view = tv_operand(view->op, 0))
            is_accessed[view->op->index] = true;
    }
    return is_accessed;
}

static bool has_same_form(const View *a, const View *b) {
    bool same = a->rank == b->rank;
    for (int i = 0; same && i < 2 * a->rank; i++)
        same = a->extents[i].kind == b->extents[i].kind && a->extents[i].value == b->extents[i].value;
    return same;
}

static bool makes_view_like(const TvOp *op, Views views, const View *view) {
    TV_EACH (other, views)
        if (other->op == op)
            return has_same_form(other, view);
    return false;
}

/* A scalar that is nothing but this one stride, of views of this one form, is the caller's statement of the
 * layout. With any other stride the kernel itself lays the view out, and may do so wrongly. */
static bool is_callers_stride(const TvBinder *binder, Views views, const View *view, int axis) {
    const TvFunction *entry = binder->problem->entry;
    const Extent *stride = &view->extents[view->rank + axis];
    if (stride->kind != SLOT)
        return false;
    for (int i = 0; i < 2 * view->rank; i++)
        if (&view->extents[i] != stride && view->extents[i].kind == SLOT &&
            view->extents[i].value == stride->value)
            return false;
    TV_EACH (op, entry->ops)
        TV_EACH (operand, (*op)->operands) {
            size_t slot = 0;
            if ((*op)->code != TV_OP_ASSUME && tv_is_slot(entry, *operand, &slot) &&
                slot == (size_t)stride->value && !makes_view_like(*op, views, view))
                return false;
        }
    return true;
}

/* Whether the axes that the kernel lays out cannot overlap, whatever their sizes: each stride clears the
 * product of the sizes inside it, which is a constant or one scalar. */
static bool own_axes_nest(const TvBinder *binder, Views views, const View *view) {
    bool is_placed[TV_MAX_RANK] = {false};
    int left = 0;
    for (int axis = 0; axis < view->rank; axis++) {
        const Extent *size = &view->extents[axis];
        is_placed[axis] =
            (size->kind == CONSTANT && size->value <= 1) || is_callers_stride(binder, views, view, axis);
        left += !is_placed[axis];
    }
    for (Extent inner = {CONSTANT, 1}; left > 0; left--) {
        const Extent *strides = view->extents + view->rank;
        int next = -1;
        for (int axis = 0; axis < view->rank; axis++)
            if (!is_placed[axis] && strides[axis].kind == inner.kind &&
                (inner.kind == SLOT ? strides[axis].value == inner.value
                                    : strides[axis].value >= inner.value) &&
                (next < 0 || strides[axis].value < strides[next].value))
                next = axis;
        if (next < 0)
            return false;
        is_placed[next] = true;
        const Extent size = view->extents[next], stride = strides[next];
        if (stride.kind == CONSTANT && size.kind == CONSTANT)
            inner.value = (int64_t)tv_min((TvInt)stride.value * size.value, INT64_MAX);
        else
            inner = stride.kind == CONSTANT && stride.value == 1 ? size : (Extent){COMPUTED, 0};
    }
    return true;
}

/* A view that nothing is accessed through is no array, and must not narrow the launches. */
static void bind_view_arrays(const TvBinder *binder, Views views, int64_t max_elements) {
    TvProblem *problem = binder->problem;
    const bool *is_accessed = accessed_views(binder->arena, problem->entry);
    TvMap seen = {.arena = binder->arena};
    TV_EACH (view, views) {
        const TvParam *param = &problem->params.items[view->param];
        TvViewArray array = {.param = view->param, .view = view->op, .rank = view->rank};
        int index_bits = 0;
        if (param->kind != TV_PARAM_POINTER || !is_accessed[view->op->index] ||
            !describe_view(binder, view, &array, &index_bits) || !is_new_form(&seen, view))
            continue;
        array.may_overlap_self = param->may_overlap_self || !own_axes_nest(binder, views, view);
        array.max_elements =
            max_elements ? max_elements : element_limit(array.shape, array.stride, array.rank, index_bits);
        TV_PUSH(binder->arena, problem->view_arrays, array);
    }
}

static void bind_alignments(TvProblem *problem) {
    size_t count = tv_unconditional_op_count(problem->entry);
    for (size_t i = 0; i < count; i++) {
        const TvOp *op = problem->entry->body->ops.items[i];
        const TvPredicate *predicate = &op->attributes.predicate;
        size_t slot = 0;
        if (op->code != TV_OP_ASSUME || predicate->kind != TV_ASSUME_DIV_BY ||
            !tv_is_slot(problem->entry, tv_operand(op, 0), &slot) || !tv_operand(op, 0)->type->is_pointer)
            continue;
        TvParam *param = &problem->params.items[tv_slot(problem, slot).param];
        if (param->kind != TV_PARAM_LIST && predicate->divisor > 0 &&
            predicate->divisor % param->alignment == 0)
            param->alignment = predicate->divisor;
    }
}

/* Defaults 1 and 2. */
static void bind_grid_use(const TvBinder *binder) {
    TvProblem *problem = binder->problem;
    problem->largest_tile = 1;
    for (int axis = 0; axis < TV_GRID_AXES; axis++)
        problem->axis_is_used[axis] = problem->entry->unreadable != NULL;
    TV_EACH (at, problem->entry->ops) {
        const TvOp *op = *at;
        bool tells_grid = op->code == TV_OP_GET_TILE_BLOCK_ID || op->code == TV_OP_GET_NUM_TILE_BLOCKS;
        for (size_t axis = 0; axis < TV_GRID_AXES; axis++)
            problem->axis_is_used[axis] |= tells_grid && binder->is_live[tv_result(op, axis)->id];
        if (tv_op_is_access(op))
            problem->largest_tile =
                (int64_t)tv_max(problem->largest_tile, tv_type_lanes(op->roles.target->type));
    }
}

/* The type behind a table of pointers, which only sizes the allocations that a launch puts there. */
static void bind_pointees(const TvBinder *binder) {
    TvProblem *problem = binder->problem;
    const TvRoot *roots = tv_guess_roots(binder->arena, problem->entry);
    TV_EACH (param, problem->params)
        param->pointee = TV_SCALAR_COUNT;
    TV_EACH (op, problem->entry->ops) {
        const TvValue *target = tv_op_is_access(*op) ? (*op)->roles.target : NULL;
        if (!target || roots[target->id].table == 0)
            continue;
        TvScalar *pointee =
            &problem->params.items[tv_slot(problem, roots[target->id].table - 1).param].pointee;
        if (*pointee == TV_SCALAR_COUNT ||
            tv_scalar_storage_bits(target->type->scalar) > tv_scalar_storage_bits(*pointee))
            *pointee = target->type->scalar;
    }
    TV_EACH (param, problem->params) {
        param->holds_addresses = param->pointee != TV_SCALAR_COUNT;
        if (!param->holds_addresses)
            param->pointee = TV_I64;
        if (param->scalar == TV_SCALAR_COUNT)
            param->scalar = param->pointee;
    }
}

void tv_bind_dump_facts(TvBinder *binder, int64_t max_elements) {
    TvProblem *problem = binder->problem;
    Views views = find_views(binder);
    for (size_t index = 0; index < problem->params.count; index++) {
        TvParam *param = &problem->params.items[index];
        if (param->kind == TV_PARAM_ARRAY || param->kind == TV_PARAM_PARTITION)
            fix_extents(binder, index, views);
        if (param->kind >= TV_PARAM_ARRAY)
            bind_array(binder, param, max_elements);
    }
    bind_view_arrays(binder, views, max_elements);
    bind_alignments(problem);
    bind_grid_use(binder);
    bind_pointees(binder);
}
