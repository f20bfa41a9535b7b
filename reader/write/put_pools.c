/* Numbers, and the pools of strings, types, constants and source locations. */
#include <string.h>

#include "reader/builder.h"
#include "reader/write/writer.h"

void tv_put_fixed(TvText *bytes, uint64_t value, size_t size) {
    for (size_t i = 0; i < size; i++)
        tv_append_bytes(bytes, &(uint8_t){(uint8_t)(value >> 8 * i)}, 1);
}

void tv_put_varint(TvText *bytes, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        tv_put_fixed(bytes, value | 0x80, 1);
    tv_put_fixed(bytes, value, 1);
}

void tv_put_signed(TvText *bytes, int64_t value) {
    tv_put_varint(bytes, (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0));
}

void tv_put_numbers(TvText *bytes, const int64_t *numbers, int count, size_t size) {
    tv_put_varint(bytes, (uint64_t)count);
    for (int i = 0; i < count; i++)
        tv_put_fixed(bytes, (uint64_t)numbers[i], size);
}

static uint64_t pool(TvWriter *writer, TvInternPool *items, const void *item, size_t length) {
    items->numbers.arena = items->data.arena = writer->arena;
    void **place = tv_map_place(&items->numbers, item, length);
    if (!*place) {
        *place = tv_duplicate(writer->arena, &items->offsets.count, 1, sizeof(size_t));
        TV_PUSH(writer->arena, items->offsets, items->data.length);
        tv_append_bytes(&items->data, item, length);
    }
    return *(size_t *)*place;
}

static TvText tagged(TvWriter *writer, uint64_t tag) {
    TvText item = {.arena = writer->arena};
    tv_put_varint(&item, tag);
    return item;
}

static void put_pooled_type(TvWriter *writer, TvText *bytes, TvText item) {
    tv_put_varint(bytes, pool(writer, &writer->types, item.bytes, item.length));
}

void tv_put_string(TvWriter *writer, TvText *bytes, const char *string) {
    tv_put_varint(bytes, pool(writer, &writer->strings, string, strlen(string)));
}

void tv_put_scalar(TvWriter *writer, TvText *bytes, TvScalar scalar) {
    put_pooled_type(writer, bytes, tagged(writer, tv_scalar_tag(scalar).tag));
}

/* A pointer, or a tensor_view. */
static TvText memory_type(TvWriter *writer, const TvType *type) {
    TvText item = tagged(writer, type->is_pointer ? TV_TAG_POINTER : TV_TAG_TENSOR_VIEW);
    tv_put_varint(&item, type->pointer_attribute != TV_POINTER_PLAIN);
    tv_put_scalar(writer, &item, type->scalar);
    if (!type->is_pointer) {
        tv_put_numbers(&item, type->shape, type->rank, 8);
        tv_put_numbers(&item, type->strides, type->rank, 8);
    }
    if (type->pointer_attribute)
        tv_put_varint(&item, type->pointer_attribute - TV_POINTER_NONE);
    return item;
}

static TvText tile_type(TvWriter *writer, const TvType *type) {
    TvText item = tagged(writer, TV_TAG_TILE);
    if (type->is_pointer)
        put_pooled_type(writer, &item, memory_type(writer, type));
    else
        tv_put_scalar(writer, &item, type->scalar);
    tv_put_numbers(&item, type->shape, type->rank, 8);
    return item;
}

static TvText tile_view_type(TvWriter *writer, const TvType *type, uint64_t tag) {
    TvText item = tagged(writer, tag);
    tv_put_varint(&item, type->padding != TV_PAD_UNSPECIFIED);
    tv_put_numbers(&item, type->shape, type->rank, 4);
    if (type->kind == TV_TYPE_STRIDED_VIEW)
        tv_put_numbers(&item, type->strides, type->rank, 4);
    tv_put_type(writer, &item, type->tensor);
    if (type->kind == TV_TYPE_GATHER_VIEW)
        tv_put_varint(&item, (uint64_t)type->sparse_dim);
    else
        tv_put_numbers(&item, type->dim_map, type->rank, 4);
    if (type->padding)
        tv_put_varint(&item, type->padding - TV_PAD_ZERO);
    return item;
}

static TvText type_item(TvWriter *writer, const TvType *type) {
    switch (type->kind) {
    case TV_TYPE_TOKEN: return tagged(writer, TV_TAG_TOKEN);
    case TV_TYPE_TILE: return tile_type(writer, type);
    case TV_TYPE_TENSOR_VIEW: return memory_type(writer, type);
    case TV_TYPE_PARTITION_VIEW: return tile_view_type(writer, type, TV_TAG_PARTITION_VIEW);
    case TV_TYPE_STRIDED_VIEW: return tile_view_type(writer, type, TV_TAG_STRIDED_VIEW);
    case TV_TYPE_GATHER_VIEW: return tile_view_type(writer, type, TV_TAG_GATHER_VIEW);
    }
    TV_UNREACHABLE();
}

void tv_put_type(TvWriter *writer, TvText *bytes, const TvType *type) {
    put_pooled_type(writer, bytes, type_item(writer, type));
}

void tv_put_types_of(TvWriter *writer, TvText *bytes, const TvValues *values) {
    tv_put_varint(bytes, values->count);
    TV_EACH (value, *values)
        tv_put_type(writer, bytes, (*value)->type);
}

void tv_put_function_type(TvWriter *writer, TvText *bytes, const TvFunction *function) {
    TvText item = tagged(writer, TV_TAG_FUNCTION);
    tv_put_types_of(writer, &item, &function->body->arguments);
    tv_put_types_of(writer, &item, &(TvValues){0});
    put_pooled_type(writer, bytes, item);
}

/* The inverse of tv_unpack_constant. */
void tv_put_constant(TvWriter *writer, TvText *bytes, TvScalar scalar, TvConstant constant) {
    size_t size = ((size_t)tv_dump_bits(scalar) + 7) / 8;
    size_t count = scalar == TV_I1 ? (constant.count + 7) / 8 : constant.count;
    TvText item = tagged(writer, count * size);
    for (size_t i = 0; i < count; i++) {
        uint64_t element = scalar == TV_I1 ? 0 : tv_to_dump_bits(scalar, constant.bits[i]);
        for (size_t bit = 0; scalar == TV_I1 && bit < 8; bit++)
            element |= constant.bits[(8 * i + bit) % constant.count] << bit;
        tv_put_fixed(&item, element, size);
    }
    tv_put_varint(bytes, pool(writer, &writer->constants, item.bytes, item.length));
}

/* Debug attributes count from 1. */
static uint64_t debug_attribute(TvWriter *writer, TvText item) {
    return pool(writer, &writer->debug_attributes, item.bytes, item.length) + 1;
}

static uint64_t location_number(TvWriter *writer, const TvLocation *location) {
    if (!writer->debug_scope || !location->file)
        return 0;
    TvText place = tagged(writer, TV_TAG_LOCATION);
    tv_put_varint(&place, writer->debug_scope);
    tv_put_string(writer, &place, location->file);
    tv_put_varint(&place, (uint64_t)location->line);
    tv_put_varint(&place, (uint64_t)location->column);
    if (!location->caller)
        return debug_attribute(writer, place);
    TvText site = tagged(writer, TV_TAG_CALL_SITE);
    tv_put_varint(&site, debug_attribute(writer, place));
    tv_put_varint(&site, location_number(writer, location->caller));
    return debug_attribute(writer, site);
}

void tv_add_location(TvWriter *writer, const TvLocation *location) {
    TV_PUSH(writer->arena, writer->debug_index, location_number(writer, location));
}

/* The IR keeps no scopes, so every location is put in the function's own. */
static uint64_t subprogram_number(TvWriter *writer, const char *name, const TvLocation *location) {
    TvText file = tagged(writer, TV_TAG_FILE);
    tv_put_string(writer, &file, location->file);
    tv_put_string(writer, &file, "");
    TvText unit = tagged(writer, TV_TAG_COMPILE_UNIT);
    tv_put_varint(&unit, debug_attribute(writer, file));
    TvText subprogram = tagged(writer, TV_TAG_SUBPROGRAM);
    tv_put_varint(&subprogram, debug_attribute(writer, file));
    tv_put_varint(&subprogram, (uint64_t)location->line);
    tv_put_string(writer, &subprogram, name);
    tv_put_string(writer, &subprogram, name); /* for linking */
    tv_put_varint(&subprogram, debug_attribute(writer, unit));
    tv_put_varint(&subprogram, (uint64_t)location->line);
    tv_put_varint(&subprogram, 0); /* flags */
    return debug_attribute(writer, subprogram);
}

/* Operations may have locations only in a function that has one, so it borrows the first if need be. */
void tv_begin_locations(TvWriter *writer, const TvFunction *function, bool with_locations) {
    TvLocation location = function->source;
    for (size_t i = 0; i < function->ops.count && !location.file; i++)
        location = function->ops.items[i]->source;
    location.caller = NULL;
    writer->debug_scope =
        with_locations && location.file ? subprogram_number(writer, function->name, &location) : 0;
    TV_PUSH(writer->arena, writer->debug_starts, writer->debug_index.count);
    tv_add_location(writer, &location);
}
