#include "reader/copy.h"

TvFunction *tv_begin_function_like(TvBuilder *builder, const TvFunction *function) {
    TvFunction *copy = tv_begin_function(builder, function->offset);
    const TvRegion *body = copy->body;
    *copy = *function;
    copy->body = body;
    copy->ops = (TvOps){0};
    copy->value_count = 0;
    return copy;
}

TvOp *tv_begin_op_like(TvBuilder *builder, const TvOp *op, const TvValue *const *copies) {
    TvOp *copy = tv_begin_op(builder, op->offset, op->code);
    copy->attributes = op->attributes;
    copy->spelling = op->spelling;
    copy->source = op->source;
    copy->line = op->line;
    copy->column = op->column;
    TV_EACH (operand, op->operands)
        tv_add_operand(builder, copy, copies[(*operand)->id]);
    const TvValue **roles[] = {&copy->roles.target, &copy->roles.value,   &copy->roles.expected,
                               &copy->roles.mask,   &copy->roles.padding, &copy->roles.token};
    copy->roles = op->roles;
    for (size_t i = 0; i < TV_COUNT_OF(roles); i++)
        *roles[i] = *roles[i] ? copies[(*roles[i])->id] : NULL;
    copy->roles.indices = (TvValues){0};
    TV_EACH (index, op->roles.indices)
        TV_PUSH(builder->arena, copy->roles.indices, copies[(*index)->id]);
    return copy;
}

const TvExpr *tv_copy_expression(TvArena *arena, const TvExpr *expr, const size_t *params, size_t grid) {
    if (!expr)
        return NULL;
    TvExpr copy = {expr->kind,         expr->number,
                   expr->variable,     .item = tv_copy_expression(arena, expr->item, params, grid),
                   .axis = expr->axis, .is_from_end = expr->is_from_end};
    if (expr->kind == TV_EXPR_GRID)
        copy = (TvExpr){TV_EXPR_SCALAR, .param = grid + (size_t)expr->axis};
    else if (TV_EXPR_SCALAR <= expr->kind && expr->kind <= TV_EXPR_DISJOINT)
        copy.param = params[expr->param];
    TV_EACH (operand, expr->operands)
        TV_PUSH(arena, copy.operands, tv_copy_expression(arena, *operand, params, grid));
    TV_EACH (each, expr->generators)
        TV_PUSH(arena, copy.generators,
                (TvGenerator){each->variable, tv_copy_expression(arena, each->start, params, grid),
                              tv_copy_expression(arena, each->stop, params, grid),
                              tv_copy_expression(arena, each->step, params, grid),
                              tv_copy_expression(arena, each->condition, params, grid), each->name});
    return tv_duplicate(arena, &copy, 1, sizeof copy);
}
