#include "cli/pair/replay.h"

#include "model/evaluate.h"
#include "model/op.h"
#include "model/overlap.h"
#include "model/usage.h"
#include "runner/replay.h"

enum { BLOCKS_AT_EACH_END = 32, SCHEDULES = 24, WORK = TV_REPLAY_WORK / 16 };

/* Where an argument starts. */
typedef struct {
    size_t allocation;
    TvInt offset;
} Start;

static void share_memory(const TvPairReplayer *replayer, const TvRecordedPair *recorded, Start *starts,
                         TvLaunch *joined) {
    TV_EACH (shared, replayer->pair->shared) {
        const size_t second = replayer->whole.own[1] + shared->params[1];
        const Start to = starts[shared->params[0]], from = starts[second];
        const TvInt shift =
            to.offset + recorded->offsets[shared - replayer->pair->shared.items] - from.offset;
        for (size_t i = 0; i < replayer->whole.grid[0]; i++)
            if (starts[i].allocation == from.allocation && from.allocation != to.allocation)
                starts[i] = (Start){to.allocation, starts[i].offset + shift};
        /* Capture saw these after the first launch had run. */
        joined->arguments[second].values.count = joined->arguments[second].cells.count = 0;
    }
}

static bool alias_arguments(const TvPairReplayer *replayer, const Start *starts, TvLaunch *joined,
                            TvError *error) {
    const TvParam *params = replayer->whole.problem->params.items;
    for (size_t i = 0; i < replayer->whole.grid[0]; i++) {
        size_t root = i;
        for (size_t other = replayer->whole.grid[0]; starts[i].allocation && other-- > 0;)
            if (starts[other].allocation == starts[i].allocation &&
                tv_scalar_storage_bits(params[other].scalar) >= tv_scalar_storage_bits(params[root].scalar))
                root = other;
        const TvInt bits = (starts[i].offset - starts[root].offset) * 8;
        const int width = tv_scalar_storage_bits(params[i].scalar);
        if (bits % width != 0)
            return tv_fail(error, "`%s` is not aligned to its elements", params[i].name);
        joined->arguments[i].is_alias = root != i;
        joined->arguments[i].same_as = (TvPlace){.param = root};
        joined->arguments[i].offset = (int64_t)(bits / width);
    }
    return true;
}

bool tv_join_launches(const TvPairReplayer *replayer, const TvRecordedPair *recorded, TvLaunch *joined,
                      TvError *error) {
    TvArena *arena = replayer->arena;
    const TvComposition *whole = &replayer->whole;
    Start *starts = TV_NEW_ARRAY(arena, Start, whole->grid[0]);
    *joined = (TvLaunch){.grid = {2, 1, 1},
                         .arguments = TV_NEW_ARRAY(arena, TvArgument, whole->problem->params.count),
                         .seed = recorded->launches[0].seed};
    for (size_t side = 0; side < TV_SIDES; side++) {
        const TvProblem *kernel = replayer->pair->kernels[side];
        const TvLaunch *launch = &recorded->launches[side];
        const TvStorage *storage = tv_lay_out(arena, kernel, launch, error);
        if (!storage)
            return false;
        for (size_t i = 0; i < kernel->params.count; i++) {
            joined->arguments[whole->own[side] + i] = launch->arguments[i];
            if (kernel->params.items[i].kind != TV_PARAM_SCALAR)
                starts[whole->own[side] + i] =
                    (Start){1 + side + TV_SIDES * storage->params[i].allocation, storage->params[i].offset};
        }
        for (size_t axis = 0; axis < TV_GRID_AXES; axis++)
            joined->arguments[whole->grid[side] + axis] = (TvArgument){true, .scalar = {launch->grid[axis]}};
    }
    share_memory(replayer, recorded, starts, joined);
    return alias_arguments(replayer, starts, joined, error);
}

bool tv_meets_links(const TvPairReplayer *replayer, const TvLaunch *joined, TvError *error) {
    const TvProblem *problem = replayer->whole.problem;
    const TvStorage *storage = tv_lay_out(replayer->arena, problem, joined, error);
    if (!storage)
        return false;
    TV_EACH (shared, replayer->pair->shared) {
        const size_t a = shared->params[0], b = replayer->whole.own[1] + shared->params[1];
        if (shared->is_same && !tv_is_same_array(storage, &storage->params[a], &storage->params[b]))
            return tv_fail(error, "`%s` is not `%s`", problem->params.items[a].name,
                           problem->params.items[b].name);
    }
    for (size_t i = replayer->whole.first_link; i < problem->requires.count; i++) {
        const TvEvaluation truth =
            tv_evaluate(replayer->arena, storage, problem->requires.items[i].expr, true);
        if (truth.status != TV_NOT_GIVEN && (truth.status != TV_EVALUATED || !truth.value))
            return tv_fail(error, "`%s` does not hold", problem->requires.items[i].text);
    }
    return true;
}

bool tv_complete_witness(const TvPairReplayer *replayer, TvLaunch *witness) {
    const TvProblem *problem = replayer->whole.problem;
    witness->arguments =
        tv_duplicate(replayer->arena, witness->arguments, problem->params.count, sizeof(TvArgument));
    TV_EACH (shared, replayer->pair->shared) {
        const TvArgument *first = &witness->arguments[shared->params[0]];
        TvArgument *second = &witness->arguments[replayer->whole.own[1] + shared->params[1]];
        if (shared->is_same && !first->is_alias && !second->is_alias) {
            second->is_alias = true;
            second->same_as = (TvPlace){.param = shared->params[0]};
            second->values.count = second->cells.count = 0;
        }
    }
    TvError ignored;
    return tv_meets_links(replayer, witness, &ignored) &&
           tv_launch_is_allowed(problem, witness, false, &ignored);
}

static int64_t grid_size(const TvPairReplayer *replayer, const TvLaunch *joined, size_t side, size_t axis) {
    return joined->arguments[replayer->whole.grid[side] + axis].scalar.integer;
}

TvLaunch tv_own_launch(const TvPairReplayer *replayer, const TvLaunch *joined, size_t side) {
    const size_t start = replayer->whole.own[side], count = replayer->pair->kernels[side]->params.count;
    TvLaunch own = *joined;
    own.arguments = tv_duplicate(replayer->arena, joined->arguments + start, count, sizeof(TvArgument));
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++)
        own.grid[axis] = grid_size(replayer, joined, side, axis);
    for (TvArgument *argument = own.arguments; argument < own.arguments + count; argument++) {
        argument->same_as.param -= start;
        argument->is_alias &= argument->same_as.param < count;
        argument->offset *= argument->is_alias;
    }
    return own;
}

TvLaunchCheck tv_check_joined(const TvPairReplayer *replayer, const TvLaunch *joined, TvError *error) {
    for (size_t side = 0; side < TV_SIDES; side++) {
        const TvLaunch own = tv_own_launch(replayer, joined, side);
        const TvLaunchCheck check = tv_check_launch(replayer->pair->kernels[side], &own, true, error);
        if (check > TV_LAUNCH_LACKS_CONTENTS)
            return check;
    }
    return tv_meets_links(replayer, joined, error) ? TV_LAUNCH_ALLOWED : TV_LAUNCH_REFUSED;
}

static TvInt block_count(const TvPairReplayer *replayer, const TvLaunch *joined, size_t side) {
    TvInt count = 1;
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++)
        count *= grid_size(replayer, joined, side, axis);
    return count;
}

size_t tv_side_of(const TvPairReplayer *replayer, const TvLaunch *joined, TvBlock *block) {
    const int64_t first_count = (int64_t)block_count(replayer, joined, 0);
    const size_t side = block->id[0] >= first_count;
    int64_t position = block->id[0] - (side ? first_count : 0);
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++) {
        block->id[axis] = position % grid_size(replayer, joined, side, axis);
        position /= grid_size(replayer, joined, side, axis);
    }
    return side;
}

static void add_blocks(const TvPairReplayer *replayer, const TvLaunch *joined, size_t side,
                       const TvBlock *chosen, TvBlocks *blocks) {
    const int64_t start = side ? (int64_t)block_count(replayer, joined, 0) : 0;
    const int64_t count = (int64_t)block_count(replayer, joined, side);
    int64_t position = 0;
    for (size_t axis = TV_GRID_AXES; chosen && axis-- > 0;)
        position = position * grid_size(replayer, joined, side, axis) + chosen[side].id[axis];
    do {
        TV_PUSH(replayer->arena, *blocks, (TvBlock){{start + position}});
        position++;
        if (position == BLOCKS_AT_EACH_END)
            position = (int64_t)tv_max(position, count - BLOCKS_AT_EACH_END);
    } while (!chosen && position < count);
}

static TvRaces races_of(const TvPairReplayer *replayer, const TvLaunch *joined, TvBlocks blocks) {
    const TvReplayRequest request = {joined, blocks, WORK, SCHEDULES, .omit_values = true};
    return tv_replay(replayer->arena, replayer->whole.problem, &request).races;
}

static const TvRace *find_race_like(TvRaces races, const TvRace *race) {
    const size_t one = race->first.site.op, other = race->second.site.op;
    TV_EACH (each, races)
        if ((each->first.site.op == one && each->second.site.op == other) ||
            (each->first.site.op == other && each->second.site.op == one))
            return each;
    return NULL;
}

/* Its two blocks alone make a shorter trace, if they still race. */
static TvRace shortened(const TvPairReplayer *replayer, const TvRace *race) {
    TvBlocks two = {0};
    TV_PUSH(replayer->arena, two, race->first.block);
    TV_PUSH(replayer->arena, two, race->second.block);
    const TvRaces races = races_of(replayer, &race->launch, two);
    const TvRace *again = find_race_like(races, race);
    TvRace result = again ? *again : *race;
    result.launch = race->launch;
    return result;
}

TvRaces tv_replay_pair(const TvPairReplayer *replayer, TvLaunch joined, const TvBlock *blocks) {
    TvRaces between = {0}, induced = {0};
    const TvInt count = block_count(replayer, &joined, 0) + block_count(replayer, &joined, 1);
    if (count > TV_MAX_GRID_SIZE)
        return between;
    joined.grid[0] = (int64_t)count;
    TvBlocks both = {0};
    for (size_t side = 0; side < TV_SIDES; side++)
        add_blocks(replayer, &joined, side, blocks, &both);
    const TvRaces races = races_of(replayer, &joined, both);
    TvRaces alone[TV_SIDES] = {0};
    for (size_t side = 0; races.count && side < TV_SIDES; side++) {
        TvBlocks own = {0};
        add_blocks(replayer, &joined, side, blocks, &own);
        alone[side] = races_of(replayer, &joined, own);
    }
    TV_EACH (race, races) {
        TvBlock one = race->first.block, other = race->second.block;
        const size_t side = tv_side_of(replayer, &joined, &one);
        race->launch = joined;
        if (side != tv_side_of(replayer, &joined, &other))
            TV_PUSH(replayer->arena, between, shortened(replayer, race));
        else if (!find_race_like(alone[side], race))
            TV_PUSH(replayer->arena, induced, *race);
    }
    return between.count ? between : induced;
}

static bool has_contents(const TvPairReplayer *replayer, const TvLaunch *joined, size_t param) {
    TV_EACH (shared, replayer->pair->shared)
        if (shared->is_same && replayer->whole.own[1] + shared->params[1] == param)
            return tv_gives_contents(&joined->arguments[shared->params[0]]);
    return tv_gives_contents(&joined->arguments[param]);
}

const char *tv_invented_array(const TvPairReplayer *replayer, const TvRace *race) {
    const TvProblem *problem = replayer->whole.problem;
    TvOps accesses = {0};
    TV_PUSH(replayer->arena, accesses, problem->entry->ops.items[race->first.site.op]);
    TV_PUSH(replayer->arena, accesses, problem->entry->ops.items[race->second.site.op]);
    TV_EACH (op, problem->entry->ops)
        if (tv_op_is_access(*op) && (*op)->attributes.ordering > TV_RELAXED)
            TV_PUSH(replayer->arena, accesses, *op);
    const bool *matters = tv_address_values(replayer->arena, problem->entry, accesses);
    const TvRoot *roots = tv_guess_roots(replayer->arena, problem->entry);
    TV_EACH (op, problem->entry->ops) {
        const TvValue *loaded = tv_op_is_access(*op) ? tv_loaded_value(*op) : NULL;
        size_t param = 0;
        if (!loaded || !matters[loaded->id])
            continue;
        if (!tv_find_owner(problem, roots, *op, &param))
            return "memory";
        if (!has_contents(replayer, &race->launch, param))
            return problem->params.items[param].name;
    }
    return NULL;
}
