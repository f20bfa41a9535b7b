#include "model/real.h"

#include <math.h>
#include <string.h>

#include "base/error.h"

enum { DOUBLE_FRACTION_BITS = 52, DOUBLE_BIAS = 1023, TF32_PADDING_BITS = 13 };

typedef struct {
    int fraction_bits;
    int least_exponent; /* of a normal number */
    uint64_t sign;      /* its bit, or 0 */
    uint64_t largest, infinity, nan;
    bool saturates;
} Format;

/* f8E8M0FNU has no zero, so its codes are one below those of the format in its row. */
static const Format FORMATS[TV_SCALAR_COUNT] = {
    [TV_F16] = {10, -14, 0x8000, 0x7BFF, 0x7C00, 0x7FFF, false},
    [TV_BF16] = {7, -126, 0x8000, 0x7F7F, 0x7F80, 0x7FFF, false},
    [TV_F32] = {23, -126, 0x80000000, 0x7F7FFFFF, 0x7F800000, 0x7FFFFFFF, false},
    [TV_TF32] = {10, -126, 0x40000, 0x3FBFF, 0x3FC00, 0x3FFFF, false},
    [TV_F64] = {.fraction_bits = DOUBLE_FRACTION_BITS, .least_exponent = 1 - DOUBLE_BIAS},
    [TV_F8E4M3FN] = {3, -6, 0x80, 0x7E, 0, 0x7F, true},
    [TV_F8E5M2] = {2, -14, 0x80, 0x7B, 0x7C, 0x7F, true},
    [TV_F8E8M0FNU] = {0, -127, 0, 0xFF, 0, 0x100, true},
    [TV_F8E5M3FNU] = {3, -14, 0, 0xFE, 0, 0xFF, true},
    [TV_F4E2M1FN] = {1, 0, 0x8, 0x7, 0, 0x7, true},
};

static inline double double_of(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t bits_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double power_of_two(int exponent) {
    return double_of((uint64_t)(exponent + DOUBLE_BIAS) << DOUBLE_FRACTION_BITS);
}

static inline double decode(const Format *format, uint64_t bits) {
    uint64_t code = bits & ~format->sign;
    double magnitude;
    if (code > format->largest) {
        magnitude = code == format->infinity ? INFINITY : NAN;
    } else {
        int binade = (int)(code >> format->fraction_bits);
        binade -= binade > 0;
        int64_t significand = (int64_t)code - ((int64_t)binade << format->fraction_bits);
        magnitude =
            (double)significand * power_of_two(format->least_exponent + binade - format->fraction_bits);
    }
    return double_of(bits_of(magnitude) | (uint64_t)((bits & format->sign) != 0) << 63);
}

static inline bool rounds_inward(TvRounding rounding, bool negative) {
    return rounding == TV_ROUND_ZERO || rounding == TV_ROUND_NEAREST_INT_TO_ZERO ||
           rounding == (negative ? TV_ROUND_POSITIVE_INF : TV_ROUND_NEGATIVE_INF);
}

/* What to add to a significand before its low `shift` bits are dropped. */
static inline uint64_t rounding_bias(uint64_t significand, int shift, TvRounding rounding, bool negative) {
    uint64_t half = UINT64_C(1) << (shift - 1);
    if (rounds_inward(rounding, negative))
        return 0;
    if (rounding == TV_ROUND_POSITIVE_INF || rounding == TV_ROUND_NEGATIVE_INF)
        return 2 * half - 1;
    return rounding == TV_ROUND_NEAREST_AWAY ? half : half - 1 + (significand >> shift & 1);
}

static inline uint64_t encode(const Format *format, double value, TvRounding rounding) {
    if (isnan(value))
        return format->nan;
    const uint64_t hidden_bit = UINT64_C(1) << DOUBLE_FRACTION_BITS;
    bool negative = signbit(value);
    uint64_t magnitude = bits_of(fabs(value));
    uint64_t significand = magnitude < hidden_bit ? magnitude : (magnitude & (hidden_bit - 1)) | hidden_bit;
    int binade = (int)(magnitude >> DOUBLE_FRACTION_BITS) - DOUBLE_BIAS - format->least_exponent;
    int shift = DOUBLE_FRACTION_BITS - format->fraction_bits;
    if (binade < 0) {
        shift = shift - binade < 62 ? shift - binade : 62;
        binade = 0;
    }
    uint64_t code = ((uint64_t)binade << format->fraction_bits) +
                    ((significand + rounding_bias(significand, shift, rounding, negative)) >> shift);
    if (code > format->largest) {
        bool stays_finite = format->saturates || (rounds_inward(rounding, negative) && !isinf(value));
        code = stays_finite ? format->largest : format->infinity;
    }
    return code | (negative ? format->sign : 0);
}

void tv_decode_reals(TvScalar scalar, const uint64_t *bits, double *values, size_t count) {
    TV_REQUIRE(!tv_scalar_is_integer(scalar));
    if (scalar == TV_F64) {
        memcpy(values, bits, count * sizeof *values);
    } else if (scalar == TV_F32 || scalar == TV_TF32) {
        uint32_t kept = scalar == TV_TF32 ? UINT32_MAX << TF32_PADDING_BITS : UINT32_MAX;
        for (size_t i = 0; i < count; i++) {
            uint32_t word = (uint32_t)bits[i] & kept;
            float value;
            memcpy(&value, &word, sizeof value);
            values[i] = value;
        }
    } else {
        const Format format = FORMATS[scalar];
        for (size_t i = 0; i < count; i++)
            values[i] = decode(&format, bits[i] + (scalar == TV_F8E8M0FNU));
    }
}

void tv_encode_reals(TvScalar scalar, const double *values, uint64_t *bits, size_t count,
                     TvRounding rounding) {
    TV_REQUIRE(!tv_scalar_is_integer(scalar));
    if (scalar == TV_F64) {
        memcpy(bits, values, count * sizeof *bits);
    } else if (scalar == TV_F32 && rounding == TV_ROUND_NEAREST_EVEN) {
        for (size_t i = 0; i < count; i++) {
            float value = (float)values[i];
            uint32_t word;
            memcpy(&word, &value, sizeof word);
            bits[i] = word;
        }
    } else {
        const Format format = FORMATS[scalar];
        int padding = scalar == TV_TF32 ? TF32_PADDING_BITS : 0;
        for (size_t i = 0; i < count; i++) {
            uint64_t code = encode(&format, values[i], rounding);
            bits[i] = (code - (scalar == TV_F8E8M0FNU && code > 0)) << padding;
        }
    }
}

double tv_decode_real(TvScalar scalar, uint64_t bits) {
    double value;
    tv_decode_reals(scalar, &bits, &value, 1);
    return value;
}

uint64_t tv_encode_real(TvScalar scalar, double value, TvRounding rounding) {
    uint64_t bits;
    tv_encode_reals(scalar, &value, &bits, 1, rounding);
    return bits;
}

double tv_real_epsilon(TvScalar scalar) {
    return power_of_two(-FORMATS[scalar].fraction_bits);
}

double tv_real_smallest_normal(TvScalar scalar) {
    return power_of_two(FORMATS[scalar].least_exponent);
}
