#include "runner/ensures.h"

#include "model/evaluate.h"
#include "model/globals.h"
#include "runner/cpu/plan.h"
#include "runner/reference.h"

enum { MAX_BYTES = 1 << 24 };

/* The launch that starts with what the image holds. NULL where that would leave out memory that a clause
 * reads. */
static const TvStorage *storage_after(TvArena *arena, const TvImage *image, const TvExpr *clause) {
    const TvProblem *problem = image->storage->problem;
    TvLaunch *launch = tv_duplicate(arena, image->storage->launch, 1, sizeof *launch);
    launch->arguments = tv_duplicate(arena, launch->arguments, problem->params.count, sizeof(TvArgument));
    TvExprParts parts = {0};
    tv_add_expr_parts(arena, clause, &parts);
    TV_EACH (part, parts) {
        if (!tv_reads_contents(*part))
            continue;
        const TvPlacement *read = &image->storage->params[(*part)->param];
        TV_EACH (member, image->storage->allocations.items[read->allocation].members) {
            const TvPlacement *array = *member;
            if (array->place.is_item || array->argument->items.count ||
                !tv_scalar_is_integer(array->scalar) || tv_element_count(array->argument) > MAX_BYTES ||
                (problem->params.items[array->place.param].kind == TV_PARAM_POINTER && !array->is_contiguous))
                return NULL;
            TvArgument *argument = &launch->arguments[array->place.param];
            argument->cells.count = argument->values.count = argument->values.capacity = 0;
            for (int64_t position = 0; position < tv_element_count(argument); position++)
                TV_PUSH(arena, argument->values,
                        (TvNumber){.integer = (int64_t)tv_image_element(image, array, position)});
        }
    }
    return tv_lay_out(arena, problem, launch, &(TvError){0});
}

/* The first array that the clause reads, and the last operation that writes it; or else the kernel's end. */
static TvEvent event_for(TvArena *arena, TvArena *scratch, const TvProblem *problem, const TvExpr *clause) {
    const TvOp *writer = tv_terminator(problem->entry->body);
    const TvRunPlan *plan = tv_plan_run(scratch, problem->entry, NULL);
    const TvParam *param = NULL;
    TvExprParts parts = {0};
    tv_add_expr_parts(scratch, clause, &parts);
    TV_EACH (part, parts)
        param = !param && tv_reads_contents(*part) ? &problem->params.items[(*part)->param] : param;
    TV_EACH (op, problem->entry->ops)
        if (param && tv_op_is_access(*op) && tv_op_effect((*op)->code) != TV_EFFECT_READ &&
            plan->values[(*op)->roles.target->id].source == 1 + param->slot)
            writer = *op;
    return (TvEvent){tv_site(problem, writer), tv_op_effect(writer->code), writer->attributes.ordering,
                     writer->attributes.scope, .array = param ? tv_format(arena, "%s", param->name) : NULL};
}

static bool add_violation(TvArena *arena, TvArena *scratch, const TvImage *image, const TvClause *clause,
                          TvReplayResult *result) {
    const TvStorage *after = storage_after(scratch, image, clause->expr);
    const TvEvaluation truth = after ? tv_evaluate(scratch, after, clause->expr, false) : tv_evaluated(1);
    if (truth.status != TV_EVALUATED || truth.value)
        return false;
    TvViolation violation = {
        TV_BROKEN_ENSURES, event_for(arena, scratch, image->storage->problem, clause->expr),
        tv_format(arena, "`%s` is false when the launch has ended", clause->text),
        truth.note ? tv_format(arena, "%s", truth.note) : NULL, .launch = *image->storage->launch};
    TV_PUSH(arena, result->violations, violation);
    TV_PUSH(arena, result->positions, (TvCoordinates){0});
    return true;
}

static bool add_broken_clause(TvArena *arena, TvArena *scratch, const TvImage *image,
                              TvReplayResult *result) {
    TV_EACH (clause, image->storage->problem->ensures)
        if (add_violation(arena, scratch, image, clause, result))
            return true;
    return false;
}

static bool add_nonzero_globals(TvArena *arena, TvArena *scratch, const TvImage *image,
                                TvReplayResult *result) {
    (void)scratch;
    const TvProblem *problem = image->storage->problem;
    TV_EACH (global, image->nonzero_globals) {
        const char *name = (*global)->name;
        const TvEvent end = {tv_site(problem, tv_terminator(problem->entry->body)), TV_EFFECT_WRITE,
                             .array = tv_format(arena, "@%s", name)};
        const TvViolation violation = {
            TV_UNWRITTEN, end,
            tv_format(arena, "the launch ends with no block having set `@%s` back to zero", name),
            tv_format(arena, "a global keeps its contents, so the next launch breaks `zeroed(globals.%s)`",
                      name),
            .launch = *image->storage->launch};
        TV_PUSH(arena, result->violations, violation);
        TV_PUSH(arena, result->positions, (TvCoordinates){0});
    }
    return image->nonzero_globals.count > 0;
}

/* Until `add` has found something. */
static void try_orders(TvArena *arena, const TvStorage *storage, const TvReplayRequest *request,
                       bool (*add)(TvArena *, TvArena *, const TvImage *, TvReplayResult *),
                       TvReplayResult *result) {
    TvInt bytes = 0;
    TV_EACH (allocation, storage->allocations)
        bytes += allocation->size;
    bool goes_on = bytes <= MAX_BYTES && !request->blocks.count;
    for (TvBlockOrder order = 0; goes_on && order < TV_ORDER_COUNT; order++) {
        TvArena *scratch = tv_arena_new();
        TvError error;
        TvImage *image = tv_launch_image(scratch, storage, &error);
        const TvReferenceOptions options = {
            .order = order, .threads = 1, .max_work = request->max_work ? request->max_work : TV_REPLAY_WORK};
        goes_on = image && tv_run_reference(scratch, image, &options, &error);
        goes_on = goes_on && !add(arena, scratch, image, result) && image->has_atomics;
        tv_arena_free(scratch);
    }
}

void tv_replay_for_ensures(TvArena *arena, const TvStorage *storage, const TvReplayRequest *request,
                           TvReplayResult *result) {
    try_orders(arena, storage, request, add_broken_clause, result);
}

void tv_replay_for_globals(TvArena *arena, const TvStorage *storage, const TvReplayRequest *request,
                           TvReplayResult *result) {
    if (tv_has_zeroed_global(storage->problem))
        try_orders(arena, storage, request, add_nonzero_globals, result);
}
