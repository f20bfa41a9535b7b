/* Constants as the bytes that bytecode and hexadecimal text hold. */
#include "reader/builder.h"

enum { TF32_BITS = 19 };

int tv_dump_bits(TvScalar scalar) {
    return scalar == TV_TF32 ? TF32_BITS : tv_scalar_bits(scalar);
}

uint64_t tv_from_dump_bits(TvScalar scalar, uint64_t bits) {
    int width = tv_dump_bits(scalar);
    return (bits & (UINT64_MAX >> (64 - width))) << (tv_scalar_bits(scalar) - width);
}

uint64_t tv_to_dump_bits(TvScalar scalar, uint64_t bits) {
    return bits >> (tv_scalar_bits(scalar) - tv_dump_bits(scalar));
}

TvConstant tv_shorten_constant(TvConstant constant) {
    for (size_t i = 1; i < constant.count; i++)
        if (constant.bits[i] != constant.bits[0])
            return constant;
    return (TvConstant){constant.bits, 1};
}

bool tv_spend_on_constant(TvBuilder *builder, size_t offset, const TvType *type, size_t count) {
    if (type->kind != TV_TYPE_TILE || type->is_pointer)
        return tv_reject(builder, offset, "expected a constant to be a tile of numbers");
    return tv_spend(builder, offset, &builder->constant_elements, count, TV_MAX_CONSTANT_ELEMENTS,
                    "constant elements");
}

uint32_t tv_numbers_as_bits(const TvAxes *numbers) {
    uint32_t bits = 0;
    for (int i = 0; i < numbers->count; i++)
        bits |= (uint32_t)(numbers->items[i] != 0) << i;
    return bits;
}

/* Elements of i1 are packed eight to a byte, and all others padded to whole bytes. One element, or the byte
 * 0xFF for i1, stands for them all. */
TvConstant tv_unpack_constant(TvBuilder *builder, size_t offset, const TvType *type, const uint8_t *bytes,
                              size_t length) {
    if (!tv_spend_on_constant(builder, offset, type, 0))
        return (TvConstant){0};
    size_t lanes = (size_t)tv_type_lanes(type);
    size_t size = ((size_t)tv_dump_bits(type->scalar) + 7) / 8;
    bool is_packed = type->scalar == TV_I1;
    size_t full_length = is_packed ? (lanes + 7) / 8 : lanes * size;
    if (length != size && length != full_length) {
        tv_reject(builder, offset, "expected a constant of %zu bytes, found %zu", full_length, length);
        return (TvConstant){0};
    }
    size_t count = length == full_length ? lanes : 1;
    if (!tv_spend_on_constant(builder, offset, type, count))
        return (TvConstant){0};
    uint64_t *bits = TV_NEW_ARRAY(builder->arena, uint64_t, count);
    for (size_t i = 0; i < count; i++) {
        uint64_t element = is_packed ? (uint64_t)bytes[i / 8] >> i % 8 : 0;
        for (size_t byte = 0; !is_packed && byte < size; byte++)
            element |= (uint64_t)bytes[i * size + byte] << 8 * byte;
        bits[i] = tv_from_dump_bits(type->scalar, element);
    }
    return tv_shorten_constant((TvConstant){bits, count});
}
