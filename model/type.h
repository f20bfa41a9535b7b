/* The types of Tile IR. */
#ifndef TV_MODEL_TYPE_H
#define TV_MODEL_TYPE_H

#include <stdbool.h>
#include <stdint.h>

enum { TV_MAX_RANK = 16 };

/* A size or stride that an operand supplies. */
#define TV_DYNAMIC INT64_MIN

typedef enum {
    TV_I1,
    TV_I4,
    TV_I8,
    TV_I16,
    TV_I32,
    TV_I64,
    TV_F16,
    TV_BF16,
    TV_F32,
    TV_TF32,
    TV_F64,
    TV_F8E4M3FN,
    TV_F8E5M2,
    TV_F8E8M0FNU,
    TV_F8E5M3FNU,
    TV_F4E2M1FN,
    TV_SCALAR_COUNT
} TvScalar;

typedef enum {
    TV_TYPE_TILE,
    TV_TYPE_TOKEN,
    TV_TYPE_TENSOR_VIEW,
    TV_TYPE_PARTITION_VIEW,
    TV_TYPE_STRIDED_VIEW,
    TV_TYPE_GATHER_VIEW,
} TvTypeKind;

typedef enum {
    TV_POINTER_PLAIN,
    TV_POINTER_NONE,
    TV_POINTER_UNICAST,
    TV_POINTER_MULTICAST
} TvPointerAttribute;

typedef enum {
    TV_PAD_UNSPECIFIED,
    TV_PAD_ZERO,
    TV_PAD_NEG_ZERO,
    TV_PAD_NAN,
    TV_PAD_POS_INF,
    TV_PAD_NEG_INF,
} TvPadding;

typedef struct TvType TvType;
struct TvType {
    TvTypeKind kind;
    TvScalar scalar; /* the element of a tile or of any view; the pointee where `is_pointer` */
    bool is_pointer;
    TvPointerAttribute pointer_attribute;
    int rank;
    const int64_t *shape;   /* a tensor view's sizes; otherwise the tile's shape */
    const int64_t *strides; /* a tensor view's strides; a strided view's traversal strides */

    /* Partition, strided and gather views. */
    const TvType *tensor;
    const int64_t *dim_map; /* tile axis to tensor axis; the identity where the dump has none */
    int sparse_dim;
    TvPadding padding;
};

const char *tv_scalar_name(TvScalar scalar);
int tv_scalar_bits(TvScalar scalar);         /* of the value: 1 for i1, 32 for tf32 */
int tv_scalar_storage_bits(TvScalar scalar); /* in memory: 8 for i1, 4 for f4E2M1FN */

static inline bool tv_scalar_is_integer(TvScalar scalar) {
    return scalar <= TV_I64;
}

static inline bool tv_type_is_integer(const TvType *type) {
    return type->kind == TV_TYPE_TILE && !type->is_pointer && tv_scalar_is_integer(type->scalar);
}

/* The number of lanes of a tile, or of a partition, strided or gather view's tile. */
int64_t tv_type_lanes(const TvType *type);
bool tv_type_equal(const TvType *a, const TvType *b);

#endif
