#include "runner/npy.h"

#include <inttypes.h>

#include "model/real.h"

enum { PREAMBLE_BYTES = 10, HEADER_ALIGNMENT = 64 };

static TvScalar saved_scalar(TvScalar scalar) {
    return tv_scalar_is_integer(scalar) || scalar == TV_F16 || scalar == TV_F64 ? scalar : TV_F32;
}

static TvText describe(TvArena *arena, const TvArgument *array, TvScalar scalar, bool is_unsigned) {
    const char *kind = !tv_scalar_is_integer(scalar) ? "f" : scalar == TV_I1 ? "b" : is_unsigned ? "u" : "i";
    TvText header = {.arena = arena};
    tv_appendf(&header, "{'descr': '<%s%d', 'fortran_order': False, 'shape': (", kind,
               tv_scalar_storage_bits(scalar) / 8);
    for (int axis = 0; axis < array->rank; axis++)
        tv_appendf(&header, "%" PRId64 ", ", array->shape[axis]);
    tv_append(&header, ")}");
    while ((PREAMBLE_BYTES + header.length + 1) % HEADER_ALIGNMENT != 0)
        tv_append(&header, " ");
    tv_append(&header, "\n");
    return header;
}

TvText tv_array_as_npy(TvArena *arena, const TvImage *image, const TvPlacement *array) {
    const TvScalar scalar = saved_scalar(array->scalar);
    const TvText header = describe(arena, array->argument, scalar,
                                   image->storage->problem->params.items[array->place.param].is_unsigned);
    const uint8_t preamble[PREAMBLE_BYTES] = {
        0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, (uint8_t)header.length, (uint8_t)(header.length >> 8)};
    TvText file = {.arena = arena};
    tv_append_bytes(&file, preamble, sizeof preamble);
    tv_append_bytes(&file, header.bytes, header.length);
    for (int64_t position = 0, count = tv_element_count(array->argument); position < count; position++) {
        uint64_t bits = tv_image_element(image, array, position);
        if (scalar != array->scalar)
            bits = tv_encode_real(scalar, tv_decode_real(array->scalar, bits), TV_ROUND_NEAREST_EVEN);
        tv_append_bytes(&file, &bits, (size_t)tv_scalar_storage_bits(scalar) / 8);
    }
    return file;
}
