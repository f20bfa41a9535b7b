/* Types: checked, and kept once each. */
#include <string.h>

#include "reader/builder.h"

static const char *tile_fault(const TvAxes *shape, bool is_packed) {
    int64_t lanes = 1;
    for (int axis = 0; axis < shape->count; axis++) {
        int64_t size = shape->items[axis];
        if (!tv_is_power_of_two(size))
            return "a tile whose sizes are powers of two";
        if (size > TV_MAX_LANES / lanes)
            return "a tile of at most 2^24 elements";
        lanes *= size;
    }
    return is_packed && lanes == 1 ? "a tile of f4E2M1FN to fill whole bytes" : NULL;
}

static bool all_positive(const TvAxes *numbers, bool or_dynamic) {
    for (int i = 0; i < numbers->count; i++)
        if (numbers->items[i] <= 0 && !(or_dynamic && numbers->items[i] == TV_DYNAMIC))
            return false;
    return true;
}

bool tv_is_permutation(const int64_t *numbers, int count) {
    unsigned seen = 0;
    for (int i = 0; i < count; i++)
        if (numbers[i] >= 0 && numbers[i] < count)
            seen |= 1U << numbers[i];
    return seen + 1 == 1U << count;
}

static const char *tile_view_fault(const TvTypeDraft *draft) {
    const TvType *type = &draft->type;
    int rank = draft->shape.count;
    if (!type->tensor || type->tensor->kind != TV_TYPE_TENSOR_VIEW)
        return "a view of a tensor_view";
    if (rank == 0 || rank != type->tensor->rank)
        return "a view whose tile has the rank of its tensor_view, 1 or more";
    if (draft->has_dim_map &&
        (draft->dim_map.count != rank || !tv_is_permutation(draft->dim_map.items, rank)))
        return "a dim_map that names each axis once";
    if (type->kind == TV_TYPE_STRIDED_VIEW &&
        (draft->strides.count != rank || !all_positive(&draft->strides, false)))
        return "a positive traversal stride for each axis";
    for (int axis = 0; axis < draft->strides.count; axis++)
        if (draft->strides.items[axis] > INT32_MAX)
            return "traversal strides of 32 bits";
    if (type->sparse_dim < 0 || type->sparse_dim >= rank)
        return "a sparse_dim that is one of the axes";
    if (type->padding > TV_PAD_ZERO && tv_scalar_is_integer(type->tensor->scalar))
        return "no padding_value but zero on a view of integers";
    return tile_fault(&draft->shape, type->tensor->scalar == TV_F4E2M1FN);
}

/* What was expected instead, or NULL. */
static const char *type_fault(const TvTypeDraft *draft) {
    const TvType *type = &draft->type;
    if (type->scalar == TV_I4 && (type->kind != TV_TYPE_TILE || type->is_pointer))
        return "no i4 in memory";
    switch (type->kind) {
    case TV_TYPE_TOKEN: return NULL;
    case TV_TYPE_TILE: return tile_fault(&draft->shape, type->scalar == TV_F4E2M1FN && !type->is_pointer);
    case TV_TYPE_TENSOR_VIEW:
        if (draft->shape.count != draft->strides.count)
            return "a tensor_view with as many strides as sizes";
        if (!all_positive(&draft->shape, true) || !all_positive(&draft->strides, true))
            return "a tensor_view whose sizes and strides are positive";
        return NULL;
    default: return tile_view_fault(draft);
    }
}

static const int64_t *keep(TvBuilder *builder, const TvAxes *numbers) {
    return tv_duplicate(builder->arena, numbers->items, (size_t)numbers->count, sizeof(int64_t));
}

static TvType *complete(TvBuilder *builder, const TvTypeDraft *draft, const TvAxes *dim_map) {
    TvType *type = tv_duplicate(builder->arena, &draft->type, 1, sizeof *type);
    type->rank = draft->shape.count;
    type->shape = keep(builder, &draft->shape);
    if (type->kind == TV_TYPE_TENSOR_VIEW || type->kind == TV_TYPE_STRIDED_VIEW)
        type->strides = keep(builder, &draft->strides);
    type->dim_map = keep(builder, dim_map);
    if (type->tensor) {
        type->scalar = type->tensor->scalar;
        type->pointer_attribute = type->tensor->pointer_attribute;
    }
    return type;
}

const TvType *tv_intern_type(TvBuilder *builder, size_t offset, const TvTypeDraft *draft) {
    const char *fault = type_fault(draft);
    if (fault) {
        tv_reject(builder, offset, "expected %s", fault);
        return tv_token_type(builder);
    }
    const TvType *type = &draft->type;
    int64_t key[7 + 3 * TV_MAX_RANK] = {
        type->kind,       type->scalar,  type->is_pointer,      type->pointer_attribute,
        type->sparse_dim, type->padding, (intptr_t)type->tensor};
    size_t length = 7;
    TvAxes dim_map = {.count = draft->shape.count};
    for (int axis = 0; axis < draft->shape.count; axis++) {
        key[length++] = draft->shape.items[axis];
        key[length++] = axis < draft->strides.count ? draft->strides.items[axis] : 0;
        key[length++] = dim_map.items[axis] = draft->has_dim_map ? draft->dim_map.items[axis] : axis;
    }
    void **place = tv_map_place(&builder->types, key, length * sizeof *key);
    if (!*place)
        *place = complete(builder, draft, &dim_map);
    return *place;
}

const TvType *tv_token_type(TvBuilder *builder) {
    return tv_intern_type(builder, 0, &(TvTypeDraft){.type.kind = TV_TYPE_TOKEN});
}
