/* Python's integer operators, for as long as values fit; see model/evaluate.h. */
#include "model/evaluate.h"

static const TvEvaluation too_large = {TV_UNDETERMINED, 0, "a value reaches 2**126"};

/* Two values that pass can be added or subtracted without overflow. */
static TvEvaluation checked(TvInt value) {
    TvInt limit = tv_power_of_two(126);
    return -limit < value && value < limit ? tv_evaluated(value) : too_large;
}

static TvEvaluation multiply(TvInt a, TvInt b) {
    TvInt product;
    return __builtin_mul_overflow(a, b, &product) ? too_large : checked(product);
}

static TvEvaluation power(TvInt base, TvInt exponent) {
    if (exponent < 0)
        return (TvEvaluation){TV_UNDEFINED, 0, "an exponent is negative"};
    if (tv_abs(base) <= 1 && exponent > 2)
        exponent = 2 - exponent % 2;
    TvEvaluation result = tv_evaluated(1);
    for (TvInt i = 0; i < exponent && result.status == TV_EVALUATED; i++)
        result = multiply(result.value, base);
    return result;
}

TvEvaluation tv_apply(TvExprKind kind, TvInt a, TvInt b) {
    if (b == 0 && (kind == TV_EXPR_DIVIDE || kind == TV_EXPR_MODULO || kind == TV_EXPR_CDIV))
        return (TvEvaluation){TV_UNDEFINED, 0, "it divides by zero"};
    switch (kind) {
    case TV_EXPR_NEGATE: return tv_evaluated(-a);
    case TV_EXPR_ABS: return tv_evaluated(tv_abs(a));
    case TV_EXPR_NOT: return tv_evaluated(a == 0);
    case TV_EXPR_ADD: return checked(a + b);
    case TV_EXPR_SUBTRACT: return checked(a - b);
    case TV_EXPR_MULTIPLY: return multiply(a, b);
    case TV_EXPR_DIVIDE: return tv_evaluated(tv_floor_divide(a, b));
    case TV_EXPR_MODULO: return tv_evaluated(tv_floor_modulo(a, b));
    case TV_EXPR_POWER: return power(a, b);
    case TV_EXPR_CDIV: return tv_evaluated(tv_ceil_divide(a, b));
    case TV_EXPR_MIN: return tv_evaluated(tv_min(a, b));
    case TV_EXPR_MAX: return tv_evaluated(tv_max(a, b));
    case TV_EXPR_LESS: return tv_evaluated(a < b);
    case TV_EXPR_LESS_EQUAL: return tv_evaluated(a <= b);
    case TV_EXPR_EQUAL: return tv_evaluated(a == b);
    case TV_EXPR_NOT_EQUAL: return tv_evaluated(a != b);
    default: TV_UNREACHABLE();
    }
}
