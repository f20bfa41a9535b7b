#include "cli/capture/launch.h"

#include <string.h>

#include "cli/capture/sharing.h"
#include "model/real.h"
#include "model/storage.h"
#include "report/launch.h"

enum { MAX_READ_ELEMENTS = 1 << 26 };

static const TvSpan *first_span(const TvRawLaunch *raw) {
    return (const TvSpan *)((const char *)raw + tv_raw_head_length(raw));
}

static const TvSpan *next_span(const TvSpan *span) {
    return (const TvSpan *)((const char *)span + tv_span_record_length(span));
}

bool tv_raw_launch_is_whole(const TvProblem *problem, const TvRawLaunch *raw, size_t length) {
    if (length < sizeof *raw || raw->slot_count != problem->entry->body->arguments.count)
        return false;
    size_t at = tv_raw_head_length(raw);
    const TvSpan *span = first_span(raw);
    for (uint64_t i = 0; i < raw->span_count; i++, span = next_span(span)) {
        if (at + sizeof *span > length || span->length > length)
            return false;
        at += tv_span_record_length(span);
    }
    return at == length;
}

const uint8_t *tv_raw_bytes(const TvRawLaunch *raw, TvSpan wanted) {
    const TvSpan *span = first_span(raw);
    for (uint64_t i = 0; i < raw->span_count; i++, span = next_span(span))
        if (wanted.address >= span->address && wanted.length <= span->length &&
            wanted.address - span->address <= span->length - wanted.length)
            return (const uint8_t *)(span + 1) + (wanted.address - span->address);
    return NULL;
}

void tv_append_span(TvText *message, TvSpan span, const void *bytes) {
    static const TvSpan padding = {0};
    tv_append_bytes(message, &span, sizeof span);
    tv_append_bytes(message, bytes, span.length);
    tv_append_bytes(message, &padding, tv_span_record_length(&span) - sizeof span - span.length);
}

static int64_t element_bytes(TvScalar scalar) {
    return (tv_scalar_storage_bits(scalar) + 7) / 8;
}

static int64_t bytes_to_elements(TvInt bytes, TvScalar scalar) {
    return (int64_t)(bytes * 8 / tv_scalar_storage_bits(scalar));
}

static TvNumber number_of(const TvParam *param, uint64_t bits) {
    if (!tv_scalar_is_integer(param->scalar))
        return (TvNumber){.real = tv_decode_real(param->scalar, bits)};
    return (TvNumber){.integer = (int64_t)tv_integer_value((int64_t)bits, param->scalar, param->is_unsigned)};
}

/* `words` starts with the array's pointer. */
static void read_geometry(const TvParam *param, const uint64_t *words, TvArgument *array) {
    int64_t *parts[] = {array->shape, array->stride, array->tile};
    array->given = true;
    array->rank = param->rank;
    for (int i = 0; i < (param->kind == TV_PARAM_PARTITION ? 3 : 2) * param->rank; i++)
        parts[i / param->rank][i % param->rank] = (int64_t)tv_integer_value(
            (int64_t)words[1 + i], param->index_bits == 32 ? TV_I32 : TV_I64, param->index_is_unsigned);
}

typedef struct {
    TvArena *arena;
    const TvProblem *problem;
    const TvRawLaunch *raw;
    TvLaunch *launch;
    TvDeviceArrays *arrays;
} LaunchReader;

static const TvRawTensor *tensor_at(const TvRawLaunch *raw, size_t slot) {
    const TvRawTensor *tensors = (const TvRawTensor *)((const char *)raw + tv_raw_tensors_offset(raw));
    for (size_t i = 0; i < raw->tensor_count; i++)
        if (tensors[i].slot == slot && tensors[i].rank <= TV_RAW_RANK)
            return &tensors[i];
    return NULL;
}

static void add_array(const LaunchReader *reader, TvPlace place, TvArgument *argument, uint64_t address) {
    const TvParam *param = &reader->problem->params.items[place.param];
    TvDeviceArray array = {place,
                           argument,
                           param->scalar,
                           {address, 0},
                           .is_exact =
                               param->kind != TV_PARAM_POINTER || tensor_at(reader->raw, param->slot)};
    const TvRawBuffer *buffers = (const TvRawBuffer *)&reader->raw->slots[reader->raw->slot_count];
    for (uint32_t i = 0; i < reader->raw->buffer_count && !array.serial; i++)
        if (address - buffers[i].start < buffers[i].length)
            array.serial = buffers[i].serial;
    TV_PUSH(reader->arena, *reader->arrays, array);
}

static size_t description_bytes(const TvParam *list) {
    return tv_slot_count(TV_PARAM_ARRAY, list->rank) * sizeof(uint64_t);
}

TvSpan tv_list_span(const TvParam *list, const TvRawLaunch *raw) {
    return (TvSpan){raw->slots[list->slot].bits,
                    (uint32_t)raw->slots[list->slot + 1].bits * description_bytes(list)};
}

static bool read_list(const LaunchReader *reader, size_t number) {
    const TvParam *param = &reader->problem->params.items[number];
    TvArgument *list = &reader->launch->arguments[number];
    TvSpan span = tv_list_span(param, reader->raw);
    const uint8_t *bytes = tv_raw_bytes(reader->raw, span);
    size_t size = description_bytes(param), count = span.length / size;
    if (count > 0 && !bytes)
        return false;
    list->items.items = TV_NEW_ARRAY(reader->arena, TvArgument, count);
    list->items.count = list->items.capacity = count;
    for (size_t item = 0; item < count; item++) {
        uint64_t words[1 + 2 * TV_MAX_RANK];
        memcpy(words, bytes + item * size, size);
        read_geometry(param, words, &list->items.items[item]);
        add_array(reader, (TvPlace){number, true, item}, &list->items.items[item], words[0]);
    }
    return true;
}

static void read_memory(const LaunchReader *reader, size_t number) {
    const TvParam *param = &reader->problem->params.items[number];
    const TvRawSlot *slots = &reader->raw->slots[param->slot];
    TvArgument *array = &reader->launch->arguments[number];
    uint64_t words[1 + 4 * TV_MAX_RANK] = {0};
    for (size_t i = 0; i < tv_slot_count(param->kind, param->rank); i++)
        words[i] = slots[i].bits;
    const TvRawTensor *tensor = tensor_at(reader->raw, param->slot);
    if (param->kind == TV_PARAM_POINTER && tensor) {
        *array = (TvArgument){true, .rank = (int)tensor->rank};
        memcpy(array->shape, tensor->shape, sizeof tensor->shape);
        memcpy(array->stride, tensor->stride, sizeof tensor->stride);
    } else if (param->kind == TV_PARAM_POINTER) {
        TvInt bytes = slots->bits
                          ? tv_max((TvInt)slots->allocation_end - slots->bits, element_bytes(param->scalar))
                          : 0;
        *array =
            (TvArgument){true, .rank = 1, .shape = {bytes_to_elements(bytes, param->scalar)}, .stride = {1}};
    } else {
        read_geometry(param, words, array);
    }
    add_array(reader, (TvPlace){.param = number}, array, slots->bits);
}

/* Allocators cut many buffers from one allocation, so a pointer reaches only as far as the next argument,
 * unless the kernel's views of it go on past that one, as those of column slices do. */
static void measure_pointer(const LaunchReader *reader, const TvDeviceArray *pointer) {
    TvArgument *argument = pointer->argument, widest = {0};
    const int64_t allocated = argument->shape[0];
    size_t views = 0;
    TV_EACH (other, *reader->arrays)
        if (other->span.address > pointer->span.address)
            argument->shape[0] = (int64_t)tv_min(
                argument->shape[0],
                bytes_to_elements(other->span.address - pointer->span.address, pointer->scalar));
    TV_EACH (view, reader->problem->view_arrays) {
        TvArgument viewed = tv_view_geometry(reader->problem, reader->launch, view);
        views += view->param == pointer->place.param;
        if (view->param == pointer->place.param && tv_element_span(&viewed) > tv_element_span(&widest))
            widest = viewed;
    }
    if (tv_element_span(&widest) <= argument->shape[0] || tv_element_span(&widest) > allocated)
        return;
    if (views == 1)
        *argument = widest;
    else
        argument->shape[0] = tv_element_span(&widest);
}

static bool has_negative_extent(const TvArgument *array) {
    for (int axis = 0; axis < array->rank; axis++)
        if (array->shape[axis] < 0 || array->stride[axis] < 0)
            return true;
    return false;
}

static void measure(const LaunchReader *reader, TvDeviceArray *array) {
    if (!array->is_exact)
        measure_pointer(reader, array);
    TvInt bits = (TvInt)tv_element_span(array->argument) * tv_scalar_storage_bits(array->scalar);
    if (!has_negative_extent(array->argument))
        array->span.length = (uint64_t)tv_min((bits + 7) / 8, TV_MAX_ALLOCATION_BYTES);
}

bool tv_read_raw_geometry(TvArena *arena, const TvProblem *problem, const TvRawLaunch *raw, TvLaunch *launch,
                          TvDeviceArrays *arrays, TvError *error) {
    const LaunchReader reader = {arena, problem, raw, launch, arrays};
    *arrays = (TvDeviceArrays){0};
    *launch = (TvLaunch){.arguments = TV_NEW_ARRAY(arena, TvArgument, problem->params.count),
                         .seed = TV_DEFAULT_SEED};
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++)
        launch->grid[axis] = (int64_t)raw->grid[axis];
    for (size_t i = 0; i < problem->params.count; i++) {
        const TvParam *param = &problem->params.items[i];
        launch->arguments[i].given = true;
        if (param->kind == TV_PARAM_SCALAR)
            launch->arguments[i].scalar = number_of(param, raw->slots[param->slot].bits);
        else if (param->kind != TV_PARAM_LIST)
            read_memory(&reader, i);
        else if (!read_list(&reader, i))
            return tv_fail(error, "the arrays of the list `%s` could not be read", param->name);
    }
    TV_EACH (array, *arrays)
        measure(&reader, array);
    tv_find_sharing(arena, *arrays);
    return true;
}

static uint64_t element_at(const TvDeviceArray *array, const uint8_t *bytes, int64_t position) {
    const int width = tv_scalar_storage_bits(array->scalar);
    const int64_t bit = tv_element_offset(array->argument, position) * width;
    uint64_t bits = 0;
    memcpy(&bits, bytes + bit / 8, (size_t)element_bytes(array->scalar));
    return width < 8 ? bits >> bit % 8 & ((1U << width) - 1) : bits;
}

static bool is_marked(const TvDeviceArray *array, uint64_t bits) {
    return bits == UINT64_MAX / 0xFF * TV_UNINITIALISED_BYTE >> (64 - tv_scalar_storage_bits(array->scalar));
}

/* Real data often has the mark in one narrow element, but not in a row of them. */
bool tv_is_partly_uninitialised(const TvDeviceArray *array, const uint8_t *bytes) {
    const int64_t count = (int64_t)tv_min(tv_element_count(array->argument), MAX_READ_ELEMENTS);
    const int64_t telling = (int64_t)tv_min(count, tv_ceil_divide(32, tv_scalar_storage_bits(array->scalar)));
    int64_t row = 0;
    for (int64_t position = 0; position < count && row < telling; position++)
        row = is_marked(array, element_at(array, bytes, position)) ? row + 1 : 0;
    return count > 0 && row == telling;
}

static void read_floats(TvArena *arena, const TvDeviceArray *array, const uint8_t *bytes) {
    const int64_t count = tv_element_count(array->argument);
    int64_t position = 0;
    while (position < count && element_at(array, bytes, position) == 0)
        position++;
    TV_PUSH(arena, array->argument->cells, position < count ? (TvCell){position, {.real = 1}} : (TvCell){0});
}

static void read_integers(TvArena *arena, const TvParam *param, const TvDeviceArray *array,
                          const uint8_t *bytes) {
    const bool is_partial = tv_is_partly_uninitialised(array, bytes);
    const int64_t count = tv_element_count(array->argument);
    for (int64_t position = 0; position < count; position++) {
        uint64_t bits = element_at(array, bytes, position);
        if (!is_partial)
            TV_PUSH(arena, array->argument->values, number_of(param, bits));
        else if (!is_marked(array, bits))
            TV_PUSH(arena, array->argument->known, (TvCell){position, number_of(param, bits)});
    }
}

bool tv_read_raw_launch(TvArena *arena, const TvProblem *problem, const TvRawLaunch *raw, TvLaunch *launch,
                        TvError *error) {
    TvDeviceArrays arrays;
    if (!tv_read_raw_geometry(arena, problem, raw, launch, &arrays, error))
        return false;
    TV_EACH (array, arrays) {
        const TvParam *param = &problem->params.items[array->place.param];
        const uint8_t *bytes = array->span.length ? tv_raw_bytes(raw, array->span) : NULL;
        if (!bytes || tv_element_count(array->argument) > MAX_READ_ELEMENTS ||
            (param->holds_addresses && param->kind != TV_PARAM_LIST))
            continue;
        if (tv_scalar_is_integer(array->scalar))
            read_integers(arena, param, array, bytes);
        else
            read_floats(arena, array, bytes);
    }
    return true;
}

static void append_word(TvText *text, const char *word) {
    tv_appendf(text, strchr(word, '[') ? "\"%s\"" : "%s", word);
}

static void append_flow(TvText *text, json_t *value) {
    const char *separator = "", *key;
    json_t *member;
    if (json_is_object(value)) {
        tv_append(text, "{");
        json_object_foreach(value, key, member) {
            tv_append(text, separator);
            append_word(text, key);
            tv_append(text, ": ");
            append_flow(text, member);
            separator = ", ";
        }
        tv_append(text, "}");
    } else if (json_is_array(value)) {
        tv_append(text, "[");
        TV_EACH_JSON (item, value) {
            tv_append(text, item_index ? ", " : "");
            append_flow(text, item);
        }
        tv_append(text, "]");
    } else if (json_is_integer(value)) {
        tv_appendf(text, "%lld", json_integer_value(value));
    } else if (json_is_boolean(value)) {
        tv_append(text, json_is_true(value) ? "true" : "false");
    } else if (json_is_real(value)) {
        tv_appendf(text, "%.7g", json_real_value(value));
    } else {
        append_word(text, json_string_value(value));
    }
}

const char *tv_launch_text(TvArena *arena, const TvProblem *problem, const TvLaunch *launch) {
    TvText text = {.arena = arena};
    json_t *object = tv_launch_to_json(arena, problem, launch);
    append_flow(&text, object);
    json_decref(object);
    return tv_text_string(&text);
}
