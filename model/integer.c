#include "model/integer.h"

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

TvInt tv_gcd(TvInt a, TvInt b) {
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
