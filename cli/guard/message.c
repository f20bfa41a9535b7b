#include "cli/guard/message.h"

#include <string.h>

static const char hexadecimal[] = "0123456789abcdef";

const char *tv_to_hexadecimal(TvArena *arena, const unsigned char *bytes, size_t length) {
    char *digits = tv_allocate(arena, 2 * length + 1, 1);
    for (size_t i = 0; i < 2 * length; i++)
        digits[i] = hexadecimal[i % 2 ? bytes[i / 2] % 16 : bytes[i / 2] / 16];
    return digits;
}

static int digit_value(char digit) {
    return digit <= '9' ? digit - '0' : digit - 'a' + 10;
}

bool tv_from_hexadecimal(TvText *bytes, const json_t *digits, TvError *error) {
    const char *text = json_string_value(digits);
    const size_t length = json_string_length(digits);
    if (!text || length % 2 != 0 || strspn(text, hexadecimal) != length)
        return tv_fail(error, "expected bytes in hexadecimal");
    for (size_t i = 0; i < length; i += 2)
        tv_append_bytes(bytes, &(unsigned char){digit_value(text[i]) * 16 + digit_value(text[i + 1])}, 1);
    return true;
}

static uint64_t word_at(const json_t *array, size_t index) {
    return (uint64_t)json_integer_value(json_array_get(array, index));
}

static bool append_tensor(TvText *raw, const json_t *tensor, TvError *error) {
    const json_t *shape = json_array_get(tensor, 1), *stride = json_array_get(tensor, 2);
    TvRawTensor axes = {.slot = (uint32_t)word_at(tensor, 0), .rank = (uint32_t)json_array_size(shape)};
    if (axes.rank == 0 || axes.rank > TV_RAW_RANK || json_array_size(stride) != axes.rank)
        return tv_fail(error, "expected a tensor with 1 to %d sizes, and as many strides", TV_RAW_RANK);
    for (size_t axis = 0; axis < axes.rank; axis++) {
        axes.shape[axis] = (int64_t)word_at(shape, axis);
        axes.stride[axis] = (int64_t)word_at(stride, axis);
    }
    tv_append_bytes(raw, &axes, sizeof axes);
    return true;
}

bool tv_raw_launch_from_json(TvText *raw, const TvProblem *problem, const json_t *launch, TvRoute route,
                             TvError *error) {
    const json_t *grid = json_object_get(launch, "grid"), *slots = json_object_get(launch, "slots"),
                 *buffers = json_object_get(launch, "buffers"), *tensors = json_object_get(launch, "tensors"),
                 *spans = json_object_get(launch, "spans");
    const TvRawLaunch head = {.grid = {word_at(grid, 0), word_at(grid, 1), word_at(grid, 2)},
                              .slot_count = (uint32_t)json_array_size(slots),
                              .buffer_count = (uint32_t)json_array_size(buffers),
                              .route = route,
                              .tensor_count = json_array_size(tensors),
                              .span_count = json_array_size(spans)};
    if (json_array_size(grid) != TV_GRID_AXES || head.slot_count != problem->entry->body->arguments.count)
        return tv_fail(error, "expected a launch with a grid and %zu slots",
                       problem->entry->body->arguments.count);
    tv_append_bytes(raw, &head, sizeof head);
    for (size_t slot = 0; slot < head.slot_count; slot++)
        tv_append_bytes(raw, &(TvRawSlot){.bits = word_at(slots, slot)}, sizeof(TvRawSlot));
    /* Within one launch, where a buffer starts is as good as a serial. */
    TV_EACH_JSON (buffer, buffers)
        tv_append_bytes(raw,
                        &(TvRawBuffer){.start = word_at(buffer, 0),
                                       .length = word_at(buffer, 1),
                                       .serial = word_at(buffer, 0)},
                        sizeof(TvRawBuffer));
    TV_EACH_JSON (tensor, tensors)
        if (!append_tensor(raw, tensor, error))
            return false;
    TV_EACH_JSON (span, spans) {
        TvText bytes = {.arena = raw->arena};
        if (!tv_from_hexadecimal(&bytes, json_array_get(span, 1), error))
            return false;
        tv_append_span(raw, (TvSpan){word_at(span, 0), bytes.length}, tv_text_string(&bytes));
    }
    TV_REQUIRE(tv_raw_launch_is_whole(problem, (const TvRawLaunch *)raw->bytes, raw->length));
    return true;
}
