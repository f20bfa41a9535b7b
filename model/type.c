#include "model/type.h"

#include <string.h>

static const struct {
    const char *name;
    int bits, storage_bits;
} SCALARS[TV_SCALAR_COUNT] = {
    [TV_I1] = {"i1", 1, 8},
    [TV_I4] = {"i4", 4, 4},
    [TV_I8] = {"i8", 8, 8},
    [TV_I16] = {"i16", 16, 16},
    [TV_I32] = {"i32", 32, 32},
    [TV_I64] = {"i64", 64, 64},
    [TV_F16] = {"f16", 16, 16},
    [TV_BF16] = {"bf16", 16, 16},
    [TV_F32] = {"f32", 32, 32},
    [TV_TF32] = {"tf32", 32, 32},
    [TV_F64] = {"f64", 64, 64},
    [TV_F8E4M3FN] = {"f8E4M3FN", 8, 8},
    [TV_F8E5M2] = {"f8E5M2", 8, 8},
    [TV_F8E8M0FNU] = {"f8E8M0FNU", 8, 8},
    [TV_F8E5M3FNU] = {"f8E5M3FNU", 8, 8},
    [TV_F4E2M1FN] = {"f4E2M1FN", 4, 4},
};

const char *tv_scalar_name(TvScalar scalar) {
    return SCALARS[scalar].name;
}

int tv_scalar_bits(TvScalar scalar) {
    return SCALARS[scalar].bits;
}

int tv_scalar_storage_bits(TvScalar scalar) {
    return SCALARS[scalar].storage_bits;
}

int64_t tv_type_lanes(const TvType *type) {
    int64_t lanes = 1;
    for (int axis = 0; axis < type->rank; axis++)
        lanes *= type->shape[axis];
    return lanes;
}

static bool same_numbers(const int64_t *a, const int64_t *b, int count) {
    if (a == b || count == 0)
        return true;
    return a && b && !memcmp(a, b, (size_t)count * sizeof *a);
}

bool tv_type_equal(const TvType *a, const TvType *b) {
    if (a == b)
        return true;
    return a && b && a->kind == b->kind && a->scalar == b->scalar && a->is_pointer == b->is_pointer &&
           a->pointer_attribute == b->pointer_attribute && a->rank == b->rank &&
           a->sparse_dim == b->sparse_dim && a->padding == b->padding &&
           same_numbers(a->shape, b->shape, a->rank) && same_numbers(a->strides, b->strides, a->rank) &&
           same_numbers(a->dim_map, b->dim_map, a->rank) && tv_type_equal(a->tensor, b->tensor);
}
