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
