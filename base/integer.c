#include "base/integer.h"

TvInt tv_floor_divide(TvInt dividend, TvInt divisor) {
    return dividend / divisor - (dividend % divisor != 0 && (dividend < 0) != (divisor < 0));
}

TvInt tv_floor_modulo(TvInt dividend, TvInt divisor) {
    TvInt remainder = dividend % divisor;
    return remainder != 0 && (remainder < 0) != (divisor < 0) ? remainder + divisor : remainder;
}

TvInt tv_ceil_divide(TvInt dividend, TvInt divisor) {
    return tv_floor_divide(dividend, divisor) + (dividend % divisor != 0);
}

/* The usual case, without the cost of 128-bit division. */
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
    int length = 0;
    for (; value > 0; value >>= 1)
        length++;
    return length;
}
