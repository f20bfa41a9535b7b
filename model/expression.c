#include "model/expression.h"

void tv_add_expr_parts(TvArena *arena, const TvExpr *expr, TvExprParts *parts) {
    if (!expr)
        return;
    TV_PUSH(arena, *parts, expr);
    tv_add_expr_parts(arena, expr->item, parts);
    TV_EACH (operand, expr->operands)
        tv_add_expr_parts(arena, *operand, parts);
    TV_EACH (generator, expr->generators) {
        const TvExpr *own[] = {generator->start, generator->stop, generator->step, generator->condition};
        for (size_t i = 0; i < TV_COUNT_OF(own); i++)
            tv_add_expr_parts(arena, own[i], parts);
    }
}

const TvExpr *tv_expr_with_number(TvArena *arena, TvExprKind kind, const TvExpr *left, TvInt right) {
    TvExpr *expr = TV_NEW(arena, TvExpr);
    expr->kind = kind;
    TV_PUSH(arena, expr->operands, left);
    TV_PUSH(arena, expr->operands,
            tv_duplicate(arena, &(TvExpr){.kind = TV_EXPR_NUMBER, .number = right}, 1, sizeof(TvExpr)));
    return expr;
}
