#include "model/expression.h"

const TvExpr *tv_expr_with_number(TvArena *arena, TvExprKind kind, const TvExpr *left, TvInt right) {
    TvExpr *expr = TV_NEW(arena, TvExpr);
    expr->kind = kind;
    TV_PUSH(arena, expr->operands, left);
    TV_PUSH(arena, expr->operands,
            tv_duplicate(arena, &(TvExpr){.kind = TV_EXPR_NUMBER, .number = right}, 1, sizeof(TvExpr)));
    return expr;
}
