#include "base/integer.h"

/* The usual cases, without the cost of 128-bit division. */
static TvInt truncated_quotient(TvInt dividend, TvInt divisor) {
    if (divisor == 1 || divisor == -1)
        return dividend * divisor;
    return dividend == (int64_t)dividend && divisor == (int64_t)divisor ? (int64_t)dividend / (int64_t)divisor
                                                                        : dividend / divisor;
}

TvInt tv_floor_divide(TvInt dividend, TvInt divisor) {
    const TvInt quotient = truncated_quotient(dividend, divisor);
    return quotient - (quotient * divisor != dividend && (dividend < 0) != (divisor < 0));
}

TvInt tv_floor_modulo(TvInt dividend, TvInt divisor) {
    const TvInt remainder = dividend - truncated_quotient(dividend, divisor) * divisor;
    return remainder != 0 && (remainder < 0) != (divisor < 0) ? remainder + divisor : remainder;
}

TvInt tv_ceil_divide(TvInt dividend, TvInt divisor) {
    const TvInt quotient = truncated_quotient(dividend, divisor);
    return quotient + (quotient * divisor != dividend && (dividend < 0) == (divisor < 0));
}

static int64_t small_gcd(int64_t a, int64_t b) {
    return b ? small_gcd(b, a % b) : a < 0 ? -a : a;
}

TvInt tv_gcd(TvInt a, TvInt b) {
    if (a == (int32_t)a && b == (int32_t)b)
        return small_gcd((int64_t)a, (int64_t)b);
    while (b != 0) {
        TvInt remainder = a % b;
        a = b;
        b = remainder;
    }
    return tv_abs(a);
}

const char *tv_int_text(TvArena *arena, TvInt value) {
    char digits[48];
    size_t start = sizeof digits;
    TvInt rest = value;
    do {
        digits[--start] = (char)('0' + tv_abs(rest % 10));
        rest /= 10;
    } while (rest != 0);
    if (value < 0)
        digits[--start] = '-';
    return tv_copy_text(arena, digits + start, sizeof digits - start);
}

int tv_bit_length(TvInt value) {
    if (value <= 0)
        return 0;
    return value >> 64 ? 128 - __builtin_clzll((uint64_t)(value >> 64))
                       : 64 - __builtin_clzll((uint64_t)value);
}
