#include "model/geometry.h"

#include <string.h>

bool tv_grid_is_allowed(const TvProblem *problem, const TvLaunch *launch) {
    if (problem->has_grid)
        return true;
    TvInt lanes = problem->largest_tile;
    for (int axis = 0; axis < TV_GRID_AXES; axis++) {
        if (!problem->axis_is_used[axis] && launch->grid[axis] != 1)
            return false;
        lanes *= launch->grid[axis];
    }
    return lanes < tv_power_of_two(31);
}

static bool differ_in_contents_only(const TvArgument *a, const TvArgument *b) {
    bool alike = a->given == b->given && a->scalar.integer == b->scalar.integer && a->rank == b->rank &&
                 !memcmp(a->shape, b->shape, sizeof a->shape) &&
                 !memcmp(a->stride, b->stride, sizeof a->stride) &&
                 !memcmp(a->tile, b->tile, sizeof a->tile) && !a->is_alias && !b->is_alias &&
                 a->items.count == b->items.count;
    for (size_t i = 0; alike && i < a->items.count; i++)
        alike = differ_in_contents_only(&a->items.items[i], &b->items.items[i]);
    return alike;
}

bool tv_are_alike_launches(const TvProblem *problem, const TvLaunch *a, const TvLaunch *b) {
    bool alike = !memcmp(a->grid, b->grid, sizeof a->grid);
    for (size_t i = 0; alike && i < problem->params.count; i++)
        alike = differ_in_contents_only(&a->arguments[i], &b->arguments[i]);
    return alike || a == b;
}
