#include "cli/guard/cover.h"

#include "cli/capture/use.h"
#include "encoder/alternatives.h"
#include "encoder/check/cases.h"
#include "model/evaluate.h"
#include "model/geometry.h"

static bool has_recorded_launches(const TvCaseSplit *split) {
    TV_EACH (launch, split->whole->launches) {
        bool is_admitted = false;
        TV_EACH (part, split->parts)
            is_admitted = is_admitted || tv_launch_is_allowed(*part, launch, true, &(TvError){0});
        if (!is_admitted)
            return false;
    }
    return true;
}

/* A recorded launch is taken to meet the host's conditions on contents that it lacks. Production's is not. */
static const TvProblem *without_trust(TvArena *arena, const TvProblem *problem) {
    TvProblem *copy = tv_duplicate(arena, problem, 1, sizeof *problem);
    copy->requires.items =
        tv_duplicate(arena, problem->requires.items, problem->requires.count, sizeof(TvClause));
    TV_EACH (clause, copy->requires)
        clause->source = TV_FROM_CONTRACT;
    for (int axis = 0; axis < TV_GRID_AXES; axis++)
        copy->grid[axis].source = TV_FROM_CONTRACT;
    return copy;
}

/* A verdict is race-free only without the unconfirmed clauses. As in encoder/alternatives.c, a traced case is
 * proved with its own arrays apart, unless a recorded launch overrules that. */
TvProved tv_what_was_proved(TvArena *arena, const TvProblem *problem) {
    const TvProblem *whole = tv_drop_unconfirmed(arena, problem)->parts.items[0];
    const TvClause *cases = tv_find_disjunction(whole);
    const TvCaseSplit *split =
        cases && cases->source == TV_FROM_HOST ? tv_split_disjunction(arena, whole, cases, true) : NULL;
    TvProved proved = {.whole = without_trust(arena, whole)};
    if (split && has_recorded_launches(split))
        TV_EACH (part, split->parts)
            TV_PUSH(arena, proved.parts, without_trust(arena, *part));
    return proved;
}

static bool check_address(TvArena *arena, const TvProblem *problem, const TvDeviceArray *array,
                          TvError *why) {
    const TvParam *param = &problem->params.items[array->place.param];
    const char *name = tv_place_name(arena, problem, array->place);
    const uint64_t alignment = (uint64_t)tv_max(param->alignment, tv_scalar_storage_bits(array->scalar) / 8);
    if (!array->is_exact)
        return tv_fail(why, "`%s` is a bare address, so what it reaches is not known", name);
    if (!array->span.address && array->span.length)
        return tv_fail(why, "`%s` has elements, but no memory", name);
    return array->span.address % alignment == 0 ||
           tv_fail(why, "`%s` is not aligned to %llu bytes, as the dump states", name,
                   (unsigned long long)alignment);
}

/* With `len` of the pointer, that is proved and not assumed. */
static bool check_view(const TvProblem *problem, const TvLaunch *launch, const TvViewArray *view,
                       TvError *why) {
    const TvArgument viewed = tv_view_geometry(problem, launch, view);
    const int64_t wanted = tv_element_span(&viewed), held = tv_element_span(&launch->arguments[view->param]);
    return wanted <= held || tv_has_flat_length(problem, view->param) ||
           tv_fail(why, "the view of `%s` spans %lld elements, and its tensor only %lld",
                   problem->params.items[view->param].name, (long long)wanted, (long long)held);
}

/* Defaults 1 and 2. A recorded launch that they leave out was proved by itself. */
static bool check_default_grid(const TvProblem *problem, const TvLaunch *launch, TvError *why) {
    if (tv_grid_is_allowed(problem, launch))
        return true;
    TV_EACH (recorded, problem->launches)
        if (tv_are_alike_launches(problem, recorded, launch))
            return true;
    for (int axis = 0; axis < TV_GRID_AXES; axis++)
        if (!problem->axis_is_used[axis] && launch->grid[axis] != 1)
            return tv_fail(why, "grid[%d] is not 1, though the kernel never uses that axis", axis);
    return tv_fail(why, "the number of blocks, times the largest tile, is not below 2**31");
}

static bool check_the_rest(TvArena *arena, const TvProblem *problem, const TvLaunch *launch,
                           TvDeviceArrays arrays, TvError *why) {
    TV_EACH (array, arrays)
        if (!check_address(arena, problem, array, why))
            return false;
    TV_EACH (view, problem->view_arrays)
        if (!check_view(problem, launch, view, why))
            return false;
    return check_default_grid(problem, launch, why);
}

static TvLaunchCheck check_parts(const TvProved *proved, const TvLaunch *launch, TvError *why) {
    TvLaunchCheck best = proved->parts.count > 0 ? TV_LAUNCH_REFUSED : TV_LAUNCH_ALLOWED;
    TV_EACH (part, proved->parts)
        if (best != TV_LAUNCH_ALLOWED)
            best = (TvLaunchCheck)tv_min(best, tv_check_launch(*part, launch, true, why));
    if (best == TV_LAUNCH_REFUSED)
        tv_fail(why, "its arrays share memory, which under `host` they never do at these sizes");
    return best;
}

static void note_if_lacking(TvArena *arena, const TvStorage *storage, const TvClause *clause,
                            TvCover *cover) {
    if (clause->expr && tv_evaluate(arena, storage, clause->expr, true).status == TV_NOT_GIVEN)
        TV_PUSH(arena, cover->lacking, clause->text);
}

static void find_what_lacks(TvArena *arena, const TvProblem *problem, const TvLaunch *launch,
                            TvDeviceArrays arrays, TvCover *cover) {
    const TvStorage *storage = tv_lay_out(arena, problem, launch, &(TvError){0});
    TV_REQUIRE(storage);
    for (int axis = 0; problem->has_grid && axis < TV_GRID_AXES; axis++)
        note_if_lacking(arena, storage, &problem->grid[axis], cover);
    TV_EACH (clause, problem->requires)
        note_if_lacking(arena, storage, clause, cover);
    TvSlotUse *uses = TV_NEW_ARRAY(arena, TvSlotUse, problem->entry->body->arguments.count);
    tv_mark_needed(problem, uses);
    TV_EACH (array, arrays)
        if (uses[problem->params.items[array->place.param].slot].is_needed && array->span.length > 0)
            TV_PUSH(arena, cover->needed, array->span);
}

TvCover tv_cover_of(TvArena *arena, const TvProved *proved, const TvRawLaunch *raw) {
    const TvProblem *problem = proved->whole;
    TvCover cover = {.check = TV_LAUNCH_REFUSED};
    TvLaunch bare, launch;
    TvDeviceArrays arrays;
    if (!tv_read_raw_geometry(arena, problem, raw, &bare, &arrays, &cover.why) ||
        !tv_read_raw_launch(arena, problem, raw, &launch, &cover.why))
        return cover;
    cover.check = tv_check_launch(problem, &launch, true, &cover.why);
    if (cover.check > TV_LAUNCH_LACKS_CONTENTS)
        return cover;
    TvError why;
    const TvLaunchCheck rest = check_the_rest(arena, problem, &bare, arrays, &why)
                                   ? check_parts(proved, &launch, &why)
                                   : TV_LAUNCH_REFUSED;
    if (rest > cover.check)
        cover = (TvCover){.check = rest, .why = why};
    if (cover.check == TV_LAUNCH_LACKS_CONTENTS)
        find_what_lacks(arena, problem, &launch, arrays, &cover);
    return cover;
}
