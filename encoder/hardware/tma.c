#include "encoder/hardware/tma.h"

#include <string.h>

#include "model/usage.h"

enum { ALIGNMENT_BYTES = 16 };

static bool is_forbidden(const TvOp *access) {
    TV_EACH (hint, access->attributes.hints)
        if (hint->name && !strcmp(hint->name, "allow_tma") && !hint->value)
            return true;
    return false;
}

/* A kernel that only works element by element gets none for its loads and stores. */
static bool mixes_lanes(const TvFunction *entry) {
    TV_EACH (op, entry->ops) {
        const TvOpcode code = (*op)->code;
        if (code == TV_OP_REDUCE || code == TV_OP_SCAN || code == TV_OP_MMAF || code == TV_OP_MMAI ||
            code == TV_OP_MMAF_SCALED)
            return true;
    }
    return false;
}

/* Of a parameter the assembler knows only what is assumed. Of a computed value it may know more. */
static bool may_be_known_multiple(const TvFunction *entry, const TvValue *value, int64_t divisor) {
    for (; value->op && value->op->code == TV_OP_ASSUME; value = tv_operand(value->op, 0)) {
        const TvPredicate *predicate = &value->op->attributes.predicate;
        if (predicate->kind == TV_ASSUME_DIV_BY && predicate->divisor >= divisor)
            return true;
    }
    return !tv_is_slot(entry, value, &(size_t){0});
}

/* The base and the strides, and for a write the length of a row too. */
static bool is_aligned(const TvFunction *entry, const TvOp *make, bool writes, int64_t elements) {
    const TvType *tensor = tv_result(make, 0)->type;
    bool aligned = may_be_known_multiple(entry, tv_operand(make, 0), ALIGNMENT_BYTES);
    size_t operand = 1;
    for (int i = 0; i < 2 * tensor->rank; i++) {
        const int axis = i % tensor->rank;
        const bool is_stride = i >= tensor->rank, is_row = tensor->strides[axis] == 1;
        const int64_t number = (is_stride ? tensor->strides : tensor->shape)[axis];
        const TvValue *value = number == TV_DYNAMIC ? tv_operand(make, operand++) : NULL;
        if (is_stride ? !is_row : is_row && writes)
            aligned &= value ? may_be_known_multiple(entry, value, elements) : number % elements == 0;
    }
    return aligned;
}

static bool has_long_rows(const TvType *view, int64_t elements) {
    for (int axis = 0; axis < view->rank; axis++)
        if (view->tensor->strides[view->dim_map ? view->dim_map[axis] : axis] == 1 &&
            view->shape[axis] >= elements)
            return true;
    return false;
}

bool tv_can_use_tma(const TvFunction *entry, const TvOp *access) {
    const TvValue *source = access->roles.target;
    const TvType *view = source->type;
    const bool writes = tv_op_effect(access->code) != TV_EFFECT_READ;
    const int64_t elements = 8 * ALIGNMENT_BYTES / tv_scalar_storage_bits(view->scalar);
    if (view->kind == TV_TYPE_TILE || is_forbidden(access) || !has_long_rows(view, elements) ||
        (!writes && view->padding > TV_PAD_ZERO))
        return false;
    while (source->op && source->op->code != TV_OP_MAKE_TENSOR_VIEW && source->op->regions.count == 0)
        source = tv_operand(source->op, 0);
    const bool is_made_here = source->op && source->op->code == TV_OP_MAKE_TENSOR_VIEW;
    return (!is_made_here || is_aligned(entry, source->op, writes, elements)) &&
           (access->code == TV_OP_ATOMIC_RED_VIEW_TKO ||
            (access->attributes.ordering == TV_WEAK && mixes_lanes(entry)));
}
