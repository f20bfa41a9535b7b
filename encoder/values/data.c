#include "encoder/values/data.h"

const TvLaunch *tv_with_telling_data(TvArena *arena, const TvProblem *problem, const TvLaunch *launch,
                                     uint64_t seed) {
    TvLaunch *copy = tv_duplicate(arena, launch, 1, sizeof *launch);
    copy->arguments = tv_duplicate(arena, launch->arguments, problem->params.count, sizeof(TvArgument));
    copy->seed = seed;
    for (size_t i = 0; i < problem->params.count; i++) {
        const TvParam *param = &problem->params.items[i];
        if (param->kind == TV_PARAM_SCALAR && !tv_scalar_is_integer(param->scalar) &&
            !copy->arguments[i].given)
            copy->arguments[i] = (TvArgument){.given = true, .scalar.real = 0.5};
    }
    return tv_launch_is_allowed(problem, copy, false, &(TvError){0}) ? copy : NULL;
}
