#include "encoder/semantics/term.h"

/* A lower bound may only be moved down, and an upper bound up. */
static TvRange clamped(TvInt low, TvInt high) {
    return (TvRange){tv_max(-TV_INFINITY, tv_min(low, TV_INFINITY - 1)),
                     tv_min(TV_INFINITY, tv_max(high, 1 - TV_INFINITY))};
}

TvRange tv_range_add(TvRange a, TvRange b) {
    return clamped(tv_is_finite(a.low) && tv_is_finite(b.low) ? a.low + b.low : -TV_INFINITY,
                   tv_is_finite(a.high) && tv_is_finite(b.high) ? a.high + b.high : TV_INFINITY);
}

TvRange tv_range_multiply(TvRange a, TvRange b) {
    TvInt corners[] = {tv_saturating_product(a.low, b.low), tv_saturating_product(a.low, b.high),
                       tv_saturating_product(a.high, b.low), tv_saturating_product(a.high, b.high)};
    return clamped(tv_min(tv_min(corners[0], corners[1]), tv_min(corners[2], corners[3])),
                   tv_max(tv_max(corners[0], corners[1]), tv_max(corners[2], corners[3])));
}

static TvInt divide_bound(TvInt bound, TvInt divisor) {
    return tv_is_finite(bound) ? tv_floor_divide(bound, divisor) : bound;
}

TvRange tv_range_divide(TvRange dividend, TvRange divisor) {
    if (divisor.low > 0)
        return (TvRange){divide_bound(dividend.low, dividend.low < 0 ? divisor.low : divisor.high),
                         divide_bound(dividend.high, dividend.high < 0 ? divisor.high : divisor.low)};
    if (divisor.low == 0)
        return tv_range_hull(dividend, tv_point(0));
    TvInt magnitude = tv_max(tv_abs(dividend.low), tv_abs(dividend.high));
    return (TvRange){-magnitude, magnitude};
}

TvRange tv_range_modulo(TvRange dividend, TvRange divisor) {
    TvRange result = tv_range_hull(tv_range_add(divisor, (TvRange){1, -1}), tv_point(0));
    if (divisor.low >= 0)
        result.low = 0;
    if (divisor.low >= 0 && dividend.low >= 0)
        result.high = tv_min(result.high, dividend.high);
    return divisor.low <= 0 && 0 <= divisor.high ? tv_range_hull(result, dividend) : result;
}
