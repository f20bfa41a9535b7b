#include "runner/gpu/sample.h"

#include "runner/cpu/plan.h"

enum { CORNERS = 1 << TV_GRID_AXES, PROBED_BLOCKS = 16, MOST_BLOCKS = 256 };

/* Some seconds' worth, and a fraction of one. They are counts, so every machine takes the same sample. */
#define WHOLE_LAUNCH_WORK (UINT64_C(1) << 32)
#define SAMPLE_WORK (UINT64_C(1) << 28)

/* The corners, where tiles are ragged, and then seeded ones. `count` is well below the grid's size. */
static TvBlocks choose_blocks(TvArena *arena, const int64_t *grid, size_t count) {
    TvBlocks blocks = {0};
    TvMap taken = {.arena = arena};
    uint64_t noise = 1;
    for (size_t draw = 0; blocks.count < count; draw++) {
        TvBlock block;
        for (size_t axis = 0; axis < TV_GRID_AXES; axis++) {
            noise = noise * UINT64_C(6364136223846793005) + 1;
            block.id[axis] = draw < CORNERS ? (int64_t)(draw >> axis & 1) * (grid[axis] - 1)
                                            : (int64_t)(noise >> 32) % grid[axis];
        }
        tv_map_place(&taken, &block, sizeof block);
        if (taken.count > blocks.count)
            TV_PUSH(arena, blocks, block);
    }
    return blocks;
}

/* 0 if they cannot be run, which the run of the whole launch then reports. */
static uint64_t mean_work(const TvImage *initial, TvBlocks blocks) {
    TvArena *scratch = tv_arena_new();
    TvImage *image = tv_copy_image(scratch, initial);
    const TvReferenceOptions options = {.threads = 1, .marks_unknown = true, .blocks = blocks};
    const uint64_t work = tv_run_reference(scratch, image, &options, &(TvError){0}) ? image->work : 0;
    tv_arena_free(scratch);
    return work / blocks.count;
}

TvBlocks tv_sample_blocks(TvArena *arena, const TvImage *initial) {
    const TvFunction *entry = initial->storage->problem->entry;
    const int64_t *grid = initial->storage->launch->grid;
    const TvInt total = (TvInt)grid[0] * grid[1] * grid[2];
    if (total < (TvInt)4 * PROBED_BLOCKS ||
        !tv_blocks_are_independent(entry, tv_plan_run(arena, entry, NULL)))
        return (TvBlocks){0};
    const uint64_t work = mean_work(initial, choose_blocks(arena, grid, PROBED_BLOCKS));
    if (total * work <= WHOLE_LAUNCH_WORK)
        return (TvBlocks){0};
    return choose_blocks(arena, grid, (size_t)tv_min(tv_max(SAMPLE_WORK / work, PROBED_BLOCKS), MOST_BLOCKS));
}

const bool *tv_writable_allocations(TvArena *arena, const TvStorage *storage) {
    const TvProblem *problem = storage->problem;
    const TvRunPlan *plan = tv_plan_run(arena, problem->entry, NULL);
    bool *is_writable = TV_NEW_ARRAY(arena, bool, storage->allocations.count);
    TV_EACH (op, problem->entry->ops) {
        if (!tv_op_is_access(*op) || !tv_writes(*op))
            continue;
        const size_t source = plan->values[(*op)->roles.target->id].source;
        const TvPlacement *target = NULL;
        TV_EACH (param, problem->params)
            if (source == 1 + param->slot && param->kind != TV_PARAM_SCALAR && param->kind != TV_PARAM_LIST)
                target = &storage->params[param - problem->params.items];
        for (size_t i = 0; i < storage->allocations.count; i++)
            is_writable[i] |= !target || target->allocation == i;
    }
    return is_writable;
}
