#include "cli/capture/launch.h"

#include <string.h>

#include "model/overlap.h"
#include "model/real.h"
#include "report/launch.h"

/* An array, a pointer or a list's item, where it lay on the device. */
typedef struct {
    TvPlace place;
    TvArgument *argument;
    TvScalar scalar;
    uint64_t address;
    bool is_pointer;
    size_t root; /* the first of those with which it shares storage */
} Buffer;

typedef TV_LIST(Buffer) Buffers;

static const char *copied_bytes(const TvProblem *problem, const TvRawLaunch *raw, size_t slot) {
    const char *bytes = (const char *)&raw->slots[problem->entry->body->arguments.count];
    for (size_t i = 0; i < slot; i++)
        bytes += raw->slots[i].copied_bytes;
    return bytes;
}

bool tv_raw_launch_is_whole(const TvProblem *problem, const TvRawLaunch *raw, size_t length) {
    size_t slots = problem->entry->body->arguments.count;
    TvInt expected = sizeof *raw + slots * sizeof raw->slots[0];
    for (size_t i = 0; i < slots && expected <= length; i++)
        expected += raw->slots[i].copied_bytes;
    return expected == length;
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

static void read_contents(TvArena *arena, const TvParam *param, const char *bytes, uint64_t length,
                          TvArgument *array) {
    int64_t size = element_bytes(param->scalar), count = tv_element_count(array);
    if (count > TV_MAX_COPIED_ELEMENTS || (TvInt)tv_element_span(array) * size != length)
        return;
    for (int64_t position = 0; position < count; position++) {
        uint64_t bits = 0;
        memcpy(&bits, bytes + tv_element_offset(array, position) * size, (size_t)size);
        TV_PUSH(arena, array->values, number_of(param, bits));
    }
}

static bool read_list(TvArena *arena, const TvProblem *problem, const TvRawLaunch *raw, size_t number,
                      TvArgument *list, Buffers *buffers) {
    const TvParam *param = &problem->params.items[number];
    uint64_t words[1 + 2 * TV_MAX_RANK];
    size_t size = tv_slot_count(TV_PARAM_ARRAY, param->rank) * sizeof words[0];
    size_t count = raw->slots[param->slot + 1].bits;
    if ((TvInt)count * size != raw->slots[param->slot].copied_bytes)
        return false;
    list->items.items = TV_NEW_ARRAY(arena, TvArgument, count);
    list->items.count = list->items.capacity = count;
    for (size_t item = 0; item < count; item++) {
        memcpy(words, copied_bytes(problem, raw, param->slot) + item * size, size);
        read_geometry(param, words, &list->items.items[item]);
        TV_PUSH(arena, *buffers,
                (Buffer){{number, true, item}, &list->items.items[item], param->scalar, .address = words[0]});
    }
    return true;
}

static void read_memory(TvArena *arena, const TvProblem *problem, const TvRawLaunch *raw, size_t number,
                        TvArgument *array, Buffers *buffers) {
    const TvParam *param = &problem->params.items[number];
    const TvRawSlot *slots = &raw->slots[param->slot];
    bool is_pointer = param->kind == TV_PARAM_POINTER;
    uint64_t words[1 + 4 * TV_MAX_RANK] = {0};
    for (size_t i = 0; i < tv_slot_count(param->kind, param->rank); i++)
        words[i] = slots[i].bits;
    if (is_pointer) {
        TvInt bytes = tv_max((TvInt)slots->allocation_end - slots->bits, element_bytes(param->scalar));
        *array =
            (TvArgument){true, .rank = 1, .shape = {bytes_to_elements(bytes, param->scalar)}, .stride = {1}};
    } else {
        read_geometry(param, words, array);
        read_contents(arena, param, copied_bytes(problem, raw, param->slot), slots->copied_bytes, array);
    }
    TV_PUSH(arena, *buffers, (Buffer){{.param = number}, array, param->scalar, slots->bits, is_pointer, 0});
}

/* Allocators cut many buffers from one allocation, so a pointer reaches only as far as the next argument. */
static void shorten_pointers(Buffers buffers) {
    TV_EACH (pointer, buffers)
        TV_EACH (other, buffers)
            if (pointer->is_pointer && other->address > pointer->address)
                pointer->argument->shape[0] =
                    (int64_t)tv_min(pointer->argument->shape[0],
                                    bytes_to_elements(other->address - pointer->address, pointer->scalar));
}

static TvPlacement placement_of(const Buffer *buffer) {
    TvInt bits = (TvInt)tv_element_span(buffer->argument) * tv_scalar_storage_bits(buffer->scalar);
    return (TvPlacement){.argument = buffer->argument,
                         .scalar = buffer->scalar,
                         .offset = (int64_t)buffer->address,
                         .size = (int64_t)tv_min((bits + 7) / 8, TV_MAX_ALLOCATION_BYTES)};
}

static bool has_negative_extent(const TvArgument *array) {
    for (int axis = 0; axis < array->rank; axis++)
        if (array->shape[axis] < 0 || array->stride[axis] < 0)
            return true;
    return false;
}

static bool share_storage(const Buffer *a, const Buffer *b) {
    if (!a->address || !b->address || has_negative_extent(a->argument) || has_negative_extent(b->argument))
        return false;
    TvPlacement first = placement_of(a), second = placement_of(b);
    return tv_overlap(&first, &second) != TV_APART;
}

static void find_aliases(Buffers buffers) {
    for (size_t i = 0; i < buffers.count; i++) {
        Buffer *buffer = &buffers.items[i];
        buffer->root = i;
        for (const Buffer *earlier = buffers.items; earlier < buffer; earlier++) {
            if (earlier->root == buffer->root || !share_storage(earlier, buffer))
                continue;
            size_t kept = (size_t)tv_min(earlier->root, buffer->root);
            size_t merged = (size_t)tv_max(earlier->root, buffer->root);
            for (Buffer *member = buffers.items; member <= buffer; member++)
                member->root = member->root == merged ? kept : member->root;
        }
    }
    TV_EACH (buffer, buffers) {
        const Buffer *root = &buffers.items[buffer->root];
        buffer->argument->is_alias = root != buffer;
        buffer->argument->same_as = root->place;
        buffer->argument->offset = bytes_to_elements((TvInt)buffer->address - root->address, buffer->scalar);
    }
}

bool tv_read_raw_launch(TvArena *arena, const TvProblem *problem, const TvRawLaunch *raw, TvLaunch *launch,
                        TvError *error) {
    Buffers buffers = {0};
    *launch = (TvLaunch){.arguments = TV_NEW_ARRAY(arena, TvArgument, problem->params.count),
                         .seed = TV_DEFAULT_SEED};
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++)
        launch->grid[axis] = (int64_t)raw->grid[axis];
    for (size_t i = 0; i < problem->params.count; i++) {
        const TvParam *param = &problem->params.items[i];
        TvArgument *argument = &launch->arguments[i];
        argument->given = true;
        if (param->kind == TV_PARAM_SCALAR)
            argument->scalar = number_of(param, raw->slots[param->slot].bits);
        else if (param->kind != TV_PARAM_LIST)
            read_memory(arena, problem, raw, i, argument, &buffers);
        else if (!read_list(arena, problem, raw, i, argument, &buffers))
            return tv_fail(error, "the arrays of the list `%s` could not be read", param->name);
    }
    shorten_pointers(buffers);
    find_aliases(buffers);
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
