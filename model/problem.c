#include "model/problem.h"

#include <string.h>

TvParam tv_plain_param(TvParamKind kind, int rank) {
    TvParam param = {.kind = kind, .scalar = TV_SCALAR_COUNT, .rank = rank, .index_bits = 32, .alignment = 1};
    for (int axis = 0; axis < TV_MAX_RANK; axis++)
        param.shape[axis].multiple = param.stride[axis].multiple = 1;
    return param;
}

bool tv_find_param(const TvProblem *problem, const char *name, size_t *param) {
    for (*param = 0; *param < problem->params.count; ++*param)
        if (strcmp(problem->params.items[*param].name, name) == 0)
            return true;
    return false;
}

const TvNamedConstant *tv_find_constant(const TvProblem *problem, const char *name) {
    TV_EACH (constant, problem->constants)
        if (strcmp(constant->name, name) == 0)
            return constant;
    return NULL;
}

TvExprParts tv_contract_parts(TvArena *arena, const TvProblem *problem) {
    TvExprParts parts = {0};
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++)
        tv_add_expr_parts(arena, problem->grid[axis].expr, &parts);
    TV_EACH (clause, problem->requires)
        tv_add_expr_parts(arena, clause->expr, &parts);
    return parts;
}

static bool has_length_of(const TvExpr *expr, size_t param) {
    if (!expr)
        return false;
    bool has =
        expr->item ? has_length_of(expr->item, param) : expr->kind == TV_EXPR_LENGTH && expr->param == param;
    TV_EACH (operand, expr->operands)
        has = has || has_length_of(*operand, param);
    TV_EACH (each, expr->generators)
        has = has || has_length_of(each->start, param) || has_length_of(each->stop, param) ||
              has_length_of(each->step, param) || has_length_of(each->condition, param);
    return has;
}

bool tv_has_flat_length(const TvProblem *problem, size_t param) {
    bool mentions = false;
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++)
        mentions = mentions || has_length_of(problem->grid[axis].expr, param);
    TV_EACH (clause, problem->requires)
        mentions = mentions || has_length_of(clause->expr, param);
    return mentions && !problem->params.items[param].is_strided;
}
