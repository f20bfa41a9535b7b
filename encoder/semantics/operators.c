#include "encoder/semantics/operators.h"

TvTerm tv_operator_term(TvExprKind kind, TvTerm a, TvTerm b) {
    switch (kind) {
    case TV_EXPR_NEGATE: return tv_times(a, -1);
    case TV_EXPR_ABS: return tv_maximum(a, tv_times(a, -1));
    case TV_EXPR_ADD: return tv_add(a, b);
    case TV_EXPR_SUBTRACT: return tv_subtract(a, b);
    case TV_EXPR_MULTIPLY: return tv_try_multiply(a, b);
    case TV_EXPR_DIVIDE: return tv_divide(a, b);
    case TV_EXPR_MODULO: return tv_modulo(a, b);
    case TV_EXPR_CDIV: return tv_divide_up(a, b);
    case TV_EXPR_MIN: return tv_minimum(a, b);
    case TV_EXPR_MAX: return tv_maximum(a, b);
    case TV_EXPR_LESS: return tv_less(a, b);
    case TV_EXPR_LESS_EQUAL: return tv_at_most(a, b);
    case TV_EXPR_EQUAL: return tv_equal(a, b);
    case TV_EXPR_NOT_EQUAL: return tv_not(tv_equal(a, b));
    case TV_EXPR_POWER: return NULL;
    default: TV_UNREACHABLE();
    }
}
