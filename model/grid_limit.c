#include "model/grid_limit.h"

#include "base/text.h"
#include "model/usage.h"

/* Where the kernel reads its block id on the axis, or else its first operation. */
static const TvOp *use_of_axis(TvArena *arena, const TvFunction *entry, size_t axis) {
    const bool *is_live = tv_live_values(arena, entry);
    TV_EACH (op, entry->ops)
        if ((*op)->code == TV_OP_GET_TILE_BLOCK_ID && is_live[tv_result(*op, axis)->id])
            return *op;
    return entry->ops.items[0];
}

TvViolation *tv_launch_limit_violation(TvArena *arena, const TvProblem *problem, const TvLaunch *launch) {
    const size_t axis = launch->grid[1] > TV_DRIVER_GRID_LIMIT ? 1 : 2;
    if (launch->grid[axis] <= TV_DRIVER_GRID_LIMIT)
        return NULL;
    TvViolation *violation = TV_NEW(arena, TvViolation);
    violation->kind = TV_LAUNCH_LIMIT;
    violation->access.site = tv_site(problem, use_of_axis(arena, problem->entry, axis));
    violation->access.block.id[axis] = TV_DRIVER_GRID_LIMIT;
    violation->text =
        tv_format(arena, "the driver refuses this launch: grid[%zu] is %lld, and may be at most %d", axis,
                  (long long)launch->grid[axis], TV_DRIVER_GRID_LIMIT);
    violation->explanation = "only axis 0 may have more blocks; put this axis there, or refuse such sizes in "
                             "the caller and say so "
                             "under `requires`";
    violation->launch = *launch;
    TV_PUSH(arena, violation->blocks, violation->access.block);
    return violation;
}
