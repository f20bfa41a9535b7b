/* Every value of every narrow format, and every point at which rounding changes its mind. */
#include <math.h>

#include "model/real.h"
#include "tests/unit/harness.h"

typedef struct {
    TvScalar scalar;
    int exponent_bits, fraction_bits, bias;
    double largest;
    bool is_signed, saturates;
} FormatDefinition;

static const FormatDefinition FORMATS[] = {
    {TV_F16, 5, 10, 15, 65504, true, false},         {TV_BF16, 8, 7, 127, 0x1.FEp127, true, false},
    {TV_TF32, 8, 10, 127, 0x1.FFCp127, true, false}, {TV_F8E4M3FN, 4, 3, 7, 448, true, true},
    {TV_F8E5M2, 5, 2, 15, 57344, true, true},        {TV_F8E5M3FNU, 5, 3, 15, 114688, false, true},
    {TV_F4E2M1FN, 2, 1, 1, 6, true, true},
};

static double by_definition(const FormatDefinition *format, uint64_t code) {
    const int exponent = (int)(code >> format->fraction_bits);
    const double fraction = ldexp((double)(code % (1U << format->fraction_bits)), -format->fraction_bits);
    return exponent == 0 ? ldexp(fraction, 1 - format->bias) : ldexp(1 + fraction, exponent - format->bias);
}

static uint64_t pattern(const FormatDefinition *format, uint64_t code, bool negative) {
    const uint64_t bits = code | (uint64_t)negative << (format->exponent_bits + format->fraction_bits);
    return format->scalar == TV_TF32 ? bits << 13 : bits;
}

static bool rounds_between(const FormatDefinition *format, uint64_t code, bool negative) {
    const TvScalar scalar = format->scalar;
    const double sign = negative ? -1 : 1;
    const double near = sign * by_definition(format, code);
    const double far = sign * by_definition(format, code + 1);
    const double middle = (near + far) / 2;
    const uint64_t inner = pattern(format, code, negative);
    const uint64_t outer =
        format->saturates && fabs(near) == format->largest ? inner : pattern(format, code + 1, negative);
    const TvRounding outward = negative ? TV_ROUND_NEGATIVE_INF : TV_ROUND_POSITIVE_INF;
    const TvRounding inward = negative ? TV_ROUND_POSITIVE_INF : TV_ROUND_NEGATIVE_INF;
    const double decoded = tv_decode_real(scalar, inner);
    return decoded == near && !signbit(decoded) == !negative &&
           tv_encode_real(scalar, near, outward) == inner &&
           tv_encode_real(scalar, nextafter(middle, near), TV_ROUND_NEAREST_EVEN) == inner &&
           tv_encode_real(scalar, middle, TV_ROUND_NEAREST_EVEN) == (code % 2 ? outer : inner) &&
           tv_encode_real(scalar, middle, TV_ROUND_NEAREST_AWAY) == outer &&
           tv_encode_real(scalar, nextafter(middle, far), TV_ROUND_NEAREST_EVEN) == outer &&
           tv_encode_real(scalar, nextafter(near, far), outward) == outer &&
           tv_encode_real(scalar, nextafter(far, near), inward) == inner &&
           tv_encode_real(scalar, nextafter(far, near), TV_ROUND_ZERO) == inner;
}

START_TEST(every_code_of_every_format) {
    for (const FormatDefinition *format = FORMATS; format < FORMATS + TV_COUNT_OF(FORMATS); format++) {
        uint64_t code = 0;
        for (; by_definition(format, code) <= format->largest; code++)
            if (!rounds_between(format, code, false) ||
                (format->is_signed && !rounds_between(format, code, true)))
                ck_abort_msg("%s, code %llu", tv_scalar_name(format->scalar), (unsigned long long)code);
        for (; code < 1U << (format->exponent_bits + format->fraction_bits); code++) {
            const double value = tv_decode_real(format->scalar, pattern(format, code, false));
            ck_assert(code % (1U << format->fraction_bits) == 0 ? isinf(value) : isnan(value));
        }
        const double overflow =
            tv_decode_real(format->scalar, tv_encode_real(format->scalar, INFINITY, TV_ROUND_ZERO));
        ck_assert(overflow == (format->saturates ? format->largest : INFINITY));
        ck_assert(format->scalar == TV_F4E2M1FN ||
                  isnan(tv_decode_real(format->scalar,
                                       tv_encode_real(format->scalar, NAN, TV_ROUND_NEAREST_EVEN))));
    }
}

START_TEST(a_scale_is_a_power_of_two) {
    for (uint64_t code = 0; code < 255; code++) {
        const double value = ldexp(1, (int)code - 127);
        ck_assert(tv_decode_real(TV_F8E8M0FNU, code) == value);
        ck_assert_uint_eq(tv_encode_real(TV_F8E8M0FNU, value, TV_ROUND_POSITIVE_INF), code);
        ck_assert_uint_eq(tv_encode_real(TV_F8E8M0FNU, value * 1.99, TV_ROUND_ZERO), code);
        ck_assert_uint_eq(tv_encode_real(TV_F8E8M0FNU, value * 0.51, TV_ROUND_POSITIVE_INF), code);
    }
    ck_assert(isnan(tv_decode_real(TV_F8E8M0FNU, 255)));
    ck_assert_uint_eq(tv_encode_real(TV_F8E8M0FNU, NAN, TV_ROUND_ZERO), 255);
    ck_assert_uint_eq(tv_encode_real(TV_F8E8M0FNU, 0, TV_ROUND_ZERO), 0);
    ck_assert_uint_eq(tv_encode_real(TV_F8E8M0FNU, INFINITY, TV_ROUND_ZERO), 254);
}

TV_TEST_MAIN(every_code_of_every_format, a_scale_is_a_power_of_two)
