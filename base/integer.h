/* Integers wide enough for the product of two 64-bit values. */
#ifndef TV_BASE_INTEGER_H
#define TV_BASE_INTEGER_H

#include "base/arena.h"

__extension__ typedef __int128 TvInt;

static inline TvInt tv_power_of_two(int exponent) {
    return (TvInt)1 << exponent;
}

static inline TvInt tv_min(TvInt a, TvInt b) {
    return a < b ? a : b;
}

static inline TvInt tv_max(TvInt a, TvInt b) {
    return a > b ? a : b;
}

static inline TvInt tv_abs(TvInt a) {
    return a < 0 ? -a : a;
}

/* Python's `//` and `%`. The divisor is not zero. */
TvInt tv_floor_divide(TvInt dividend, TvInt divisor);
TvInt tv_floor_modulo(TvInt dividend, TvInt divisor);
TvInt tv_ceil_divide(TvInt dividend, TvInt divisor);
TvInt tv_gcd(TvInt a, TvInt b);

/* The number of binary digits of a value that is not negative. */
int tv_bit_length(TvInt value);

const char *tv_int_text(TvArena *arena, TvInt value);

#endif
