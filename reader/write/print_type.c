/* Types and strings as text. */
#include <inttypes.h>

#include "reader/write/printer.h"

void tv_print_string(TvText *text, const char *string) {
    tv_append(text, "\"");
    for (const unsigned char *at = (const unsigned char *)string; *at; at++)
        if (*at == '\\')
            tv_append(text, "\\\\");
        else if (*at < ' ' || *at > '~' || *at == '"')
            tv_appendf(text, "\\%02X", *at);
        else
            tv_append_bytes(text, at, 1);
    tv_append(text, "\"");
}

void tv_print_numbers(TvText *text, const int64_t *numbers, int count, const char *separator) {
    for (int i = 0; i < count; i++) {
        tv_append(text, i ? separator : "");
        if (numbers[i] == TV_DYNAMIC)
            tv_append(text, "?");
        else
            tv_appendf(text, "%" PRId64, numbers[i]);
    }
}

const char *tv_scalar_text(TvScalar scalar) {
    return scalar == TV_F8E5M3FNU ? "fnv8E5M3FNU" : tv_scalar_name(scalar);
}

static void print_shaped(TvText *text, const TvType *type) {
    const char *attribute =
        type->pointer_attribute ? TV_POINTER_WORDS[type->pointer_attribute - TV_POINTER_NONE] : NULL;
    tv_append(text, type->kind == TV_TYPE_TILE ? "tile<" : "tensor_view<");
    tv_print_numbers(text, type->shape, type->rank, "x");
    tv_append(text, type->rank ? "x" : "");
    if (type->is_pointer && attribute)
        tv_appendf(text, "ptr<%s, <%s>>", tv_scalar_text(type->scalar), attribute);
    else if (type->is_pointer)
        tv_appendf(text, "ptr<%s>", tv_scalar_text(type->scalar));
    else
        tv_append(text, tv_scalar_text(type->scalar));
    if (type->kind == TV_TYPE_TENSOR_VIEW && type->rank) {
        tv_append(text, ", strides=[");
        tv_print_numbers(text, type->strides, type->rank, ",");
        tv_append(text, "]");
    }
    if (type->kind == TV_TYPE_TENSOR_VIEW && attribute)
        tv_appendf(text, ", #cuda_tile.ptr_attr<%s>", attribute);
    tv_append(text, ">");
}

static bool is_identity(const int64_t *map, int count) {
    for (int i = 0; i < count; i++)
        if (map[i] != i)
            return false;
    return true;
}

static void print_tile_view(TvText *text, const TvType *type, const char *name) {
    tv_appendf(text, "%s<tile=(", name);
    tv_print_numbers(text, type->shape, type->rank, "x");
    tv_append(text, "), ");
    if (type->kind == TV_TYPE_STRIDED_VIEW) {
        tv_append(text, "traversal_strides=[");
        tv_print_numbers(text, type->strides, type->rank, ",");
        tv_append(text, "], ");
    }
    if (type->padding)
        tv_appendf(text, "padding_value = %s, ", TV_PADDING_WORDS[type->padding - TV_PAD_ZERO]);
    print_shaped(text, type->tensor);
    if (type->kind == TV_TYPE_GATHER_VIEW) {
        tv_appendf(text, ", sparse_dim=%d", type->sparse_dim);
    } else if (!is_identity(type->dim_map, type->rank)) {
        tv_append(text, ", dim_map=[");
        tv_print_numbers(text, type->dim_map, type->rank, ", ");
        tv_append(text, "]");
    }
    tv_append(text, ">");
}

void tv_print_type(TvText *text, const TvType *type) {
    switch (type->kind) {
    case TV_TYPE_TOKEN: tv_append(text, "token"); break;
    case TV_TYPE_TILE:
    case TV_TYPE_TENSOR_VIEW: print_shaped(text, type); break;
    case TV_TYPE_PARTITION_VIEW: print_tile_view(text, type, "partition_view"); break;
    case TV_TYPE_STRIDED_VIEW: print_tile_view(text, type, "strided_view"); break;
    case TV_TYPE_GATHER_VIEW: print_tile_view(text, type, "gather_scatter_view"); break;
    }
}

const char *tv_type_text(TvArena *arena, const TvType *type) {
    TvText text = {.arena = arena};
    tv_print_type(&text, type);
    return tv_text_string(&text);
}
