/* Strings, types, constants and source locations, by their numbers. */
#include <inttypes.h>
#include <limits.h>
#include <string.h>

#include "reader/bytecode/decoder.h"

typedef struct {
    size_t position; /* in the table, unless the reader has failed */
    TvCursor bytes;
} TableItem;

static TableItem take_item(const TvOffsetTable *table, TvCursor *cursor) {
    size_t offset = cursor->at;
    uint64_t position = tv_take_varint(cursor, table->what);
    return (TableItem){position, tv_table_item(table, offset, position)};
}

/* Every use counts against the limit, since a use may go over the whole string. */
const char *tv_take_string(TvDecoder *decoder, TvCursor *cursor) {
    TvBuilder *builder = decoder->builder;
    TableItem item = take_item(&decoder->strings, cursor);
    size_t length = item.bytes.end - item.bytes.start;
    tv_spend(builder, cursor->at, &decoder->string_bytes, length, TV_MAX_DUMP_BYTES, "bytes of strings");
    if (builder->failed)
        return "";
    const char **known = &decoder->known_strings[item.position];
    if (!*known)
        *known = tv_copy_text(builder->arena, (const char *)cursor->file + item.bytes.start, length);
    return *known;
}

static TvScalar tagged_scalar(TvDecoder *decoder, size_t offset, uint64_t tag) {
    for (TvScalar scalar = 0; scalar < TV_SCALAR_COUNT; scalar++)
        if (tv_scalar_tag(scalar).tag == tag && tv_scalar_tag(scalar).since <= decoder->minor)
            return scalar;
    tv_reject(decoder->builder, offset, "expected an element type of bytecode 13.%d, found type tag %" PRIu64,
              decoder->minor, tag);
    return TV_I1;
}

TvScalar tv_take_scalar(TvDecoder *decoder, TvCursor *cursor) {
    TvCursor bytes = take_item(&decoder->types, cursor).bytes;
    return tagged_scalar(decoder, bytes.start, tv_take_varint(&bytes, "a type tag"));
}

static bool take_flag(TvCursor *bytes, bool is_there) {
    return is_there && tv_take_at_most(bytes, 1, "a type's flags");
}

static void take_pointer_attribute(TvCursor *bytes, bool is_there, TvType *type) {
    if (is_there)
        type->pointer_attribute =
            TV_POINTER_NONE + tv_take_at_most(bytes, TV_POINTER_MULTICAST - TV_POINTER_NONE, "a ptr_attr");
}

static void take_tile(TvDecoder *decoder, TvCursor *bytes, TvTypeDraft *draft) {
    TvCursor element = take_item(&decoder->types, bytes).bytes;
    uint64_t tag = tv_take_varint(&element, "a type tag");
    draft->type.is_pointer = tag == TV_TAG_POINTER;
    if (draft->type.is_pointer) {
        bool has_attribute = take_flag(&element, decoder->minor >= 4);
        draft->type.scalar = tv_take_scalar(decoder, &element);
        take_pointer_attribute(&element, has_attribute, &draft->type);
    } else {
        draft->type.scalar = tagged_scalar(decoder, element.start, tag);
    }
    draft->shape = tv_take_numbers(bytes, 8, "a tile's shape");
}

static void take_tensor_view(TvDecoder *decoder, TvCursor *bytes, TvTypeDraft *draft) {
    bool has_attribute = take_flag(bytes, decoder->minor >= 4);
    draft->type.kind = TV_TYPE_TENSOR_VIEW;
    draft->type.scalar = tv_take_scalar(decoder, bytes);
    draft->shape = tv_take_numbers(bytes, 8, "a view's sizes");
    draft->strides = tv_take_numbers(bytes, 8, "a view's strides");
    take_pointer_attribute(bytes, has_attribute, &draft->type);
}

static const TvType *take_type_within(TvDecoder *decoder, TvCursor *cursor, bool is_within_view);

static void take_tile_view(TvDecoder *decoder, TvCursor *bytes, TvTypeDraft *draft, TvTypeKind kind) {
    bool flags_come_first = decoder->minor >= 3 || kind != TV_TYPE_PARTITION_VIEW;
    bool has_padding = take_flag(bytes, flags_come_first);
    draft->type.kind = kind;
    draft->shape = tv_take_numbers(bytes, 4, "a view's tile");
    if (kind == TV_TYPE_STRIDED_VIEW)
        draft->strides = tv_take_numbers(bytes, 4, "traversal strides");
    draft->type.tensor = take_type_within(decoder, bytes, true);
    draft->has_dim_map = kind != TV_TYPE_GATHER_VIEW;
    if (draft->has_dim_map)
        draft->dim_map = tv_take_numbers(bytes, 4, "a dim_map");
    else
        draft->type.sparse_dim = (int)tv_take_at_most(bytes, TV_MAX_RANK, "a sparse_dim");
    if (has_padding || take_flag(bytes, !flags_come_first))
        draft->type.padding =
            TV_PAD_ZERO + tv_take_at_most(bytes, TV_PAD_NEG_INF - TV_PAD_ZERO, "a padding_value");
}

static const TvType *decode_type(TvDecoder *decoder, TvCursor bytes, bool is_within_view) {
    TvTypeDraft draft = {.type.kind = TV_TYPE_TILE};
    uint64_t tag = tv_take_varint(&bytes, "a type tag");
    if (is_within_view && tag != TV_TAG_TENSOR_VIEW)
        tv_reject(decoder->builder, bytes.start, "expected a tensor_view, found type tag %" PRIu64, tag);
    switch (tag) {
    case TV_TAG_TOKEN: draft.type.kind = TV_TYPE_TOKEN; break;
    case TV_TAG_TILE: take_tile(decoder, &bytes, &draft); break;
    case TV_TAG_TENSOR_VIEW: take_tensor_view(decoder, &bytes, &draft); break;
    case TV_TAG_PARTITION_VIEW: take_tile_view(decoder, &bytes, &draft, TV_TYPE_PARTITION_VIEW); break;
    case TV_TAG_STRIDED_VIEW: take_tile_view(decoder, &bytes, &draft, TV_TYPE_STRIDED_VIEW); break;
    case TV_TAG_GATHER_VIEW: take_tile_view(decoder, &bytes, &draft, TV_TYPE_GATHER_VIEW); break;
    default:
        tv_give_up(decoder->builder, bytes.start, "expected a tile, token or view, found type tag %" PRIu64,
                   tag);
    }
    return tv_intern_type(decoder->builder, bytes.start, &draft);
}

static const TvType *take_type_within(TvDecoder *decoder, TvCursor *cursor, bool is_within_view) {
    TableItem item = take_item(&decoder->types, cursor);
    if (decoder->builder->failed)
        return tv_token_type(decoder->builder);
    const TvType **known = &decoder->known_types[item.position];
    const TvType *type = *known ? *known : decode_type(decoder, item.bytes, is_within_view);
    if (!decoder->builder->failed)
        *known = type;
    return type;
}

const TvType *tv_take_type(TvDecoder *decoder, TvCursor *cursor) {
    return take_type_within(decoder, cursor, false);
}

TvCursor tv_take_function_type(TvDecoder *decoder, TvCursor *cursor) {
    TvCursor bytes = take_item(&decoder->types, cursor).bytes;
    if (tv_take_varint(&bytes, "a type tag") != TV_TAG_FUNCTION)
        tv_reject(decoder->builder, bytes.start, "expected the type of a function");
    return bytes;
}

TvConstant tv_take_constant(TvDecoder *decoder, TvCursor *cursor, const TvType *type) {
    size_t offset = cursor->at;
    TableItem item = take_item(&decoder->constants, cursor);
    TvCursor data = tv_take_bytes(&item.bytes, tv_take_varint(&item.bytes, "a length"), "a constant");
    if (decoder->builder->failed)
        return (TvConstant){0};
    uintptr_t key[] = {item.position, (uintptr_t)type};
    void **known = tv_map_place(&decoder->known_constants, key, sizeof key);
    if (!*known) {
        TvConstant constant =
            tv_unpack_constant(decoder->builder, offset, type, data.file + data.start, data.end - data.start);
        *known = tv_duplicate(decoder->builder->arena, &constant, 1, sizeof constant);
    }
    return *(const TvConstant *)*known;
}

/* Debug attributes count from 1; 0 is none. Scopes are passed over: a location names its own file. */
static TvLocation find_location(TvDecoder *decoder, size_t offset, uint64_t number, int depth) {
    TvLocation location = {0};
    if (number == 0)
        return location;
    TvCursor bytes = tv_table_item(&decoder->debug_attributes, offset, number - 1);
    if (decoder->builder->failed)
        return location;
    const TvLocation **known = &decoder->known_locations[number - 1];
    if (*known || depth > TV_MAX_NESTING)
        return *known ? **known : location;
    TvLocation *kept = TV_NEW(decoder->builder->arena, TvLocation);
    *known = kept; /* so that a cycle ends in no location */
    uint64_t tag = tv_take_varint(&bytes, "a debug tag");
    if (tag == TV_TAG_LOCATION) {
        tv_take_varint(&bytes, "a scope");
        location.file = tv_take_string(decoder, &bytes);
        location.line = (int)(tv_take_varint(&bytes, "a line") & INT_MAX);
        location.column = (int)(tv_take_varint(&bytes, "a column") & INT_MAX);
    } else if (tag == TV_TAG_CALL_SITE) {
        TvLocation callee =
            find_location(decoder, bytes.start, tv_take_varint(&bytes, "a callee"), depth + 1);
        TvLocation caller =
            find_location(decoder, bytes.start, tv_take_varint(&bytes, "a caller"), depth + 1);
        location = tv_inlined_location(decoder->builder, bytes.start, callee, caller);
    }
    return *kept = location;
}

TvLocation tv_next_location(TvDecoder *decoder) {
    const TvIndex *index = &decoder->debug_index;
    if (decoder->next_debug >= index->count)
        return (TvLocation){0};
    size_t offset = index->bytes.start + decoder->next_debug * index->size;
    return find_location(decoder, offset, tv_index_item(index, decoder->next_debug++), 0);
}
