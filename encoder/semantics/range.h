/* Intervals of integers. A bound that grows too large becomes infinite, so a range is always an enclosure. */
#ifndef TV_ENCODER_SEMANTICS_RANGE_H
#define TV_ENCODER_SEMANTICS_RANGE_H

#include "base/integer.h"

typedef struct {
    TvInt low, high;
} TvRange;

#define TV_INFINITY ((TvInt)1 << 120) /* so that the sum of two bounds fits a TvInt */
#define TV_ANY_INTEGER ((TvRange){-TV_INFINITY, TV_INFINITY})
#define TV_NATURALS ((TvRange){0, TV_INFINITY})

static inline TvRange tv_point(TvInt value) {
    return (TvRange){value, value};
}

static inline TvRange tv_signed_range(int bits) {
    return (TvRange){-tv_power_of_two(bits - 1), tv_power_of_two(bits - 1) - 1};
}

static inline TvRange tv_unsigned_range(int bits) {
    return (TvRange){0, tv_power_of_two(bits) - 1};
}

static inline bool tv_range_within(TvRange inner, TvRange outer) {
    return outer.low <= inner.low && inner.high <= outer.high;
}

static inline TvRange tv_range_hull(TvRange a, TvRange b) {
    return (TvRange){tv_min(a.low, b.low), tv_max(a.high, b.high)};
}

static inline bool tv_is_finite(TvInt bound) {
    return -TV_INFINITY < bound && bound < TV_INFINITY;
}

TvInt tv_saturating_product(TvInt a, TvInt b); /* infinite where it is too large */
TvRange tv_range_add(TvRange a, TvRange b);
TvRange tv_range_multiply(TvRange a, TvRange b);

/* Of the floor quotient and remainder, where a / 0 is 0 and a % 0 is a. */
TvRange tv_range_divide(TvRange dividend, TvRange divisor);
TvRange tv_range_modulo(TvRange dividend, TvRange divisor);

#endif
