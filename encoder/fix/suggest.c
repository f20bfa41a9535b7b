#include "encoder/fix/suggest.h"

#include <string.h>

#include "base/text.h"
#include "encoder/fix/patch.h"
#include "encoder/search/budgets.h"
#include "encoder/semantics/encoding.h"

typedef struct {
    const TvCase *judged;
    TvArena *arena;
    TvEdits edits;
    int clauses_tried;
    uint64_t effort_limit;
} Mender;

/* Without its recorded launches, so that a launch must be exhibited. */
static bool is_proved(const Mender *mender, TvProblem problem) {
    problem.launches.count = 0;
    TvCase changed = *mender->judged;
    changed.problem = &problem;
    changed.options = &(TvVerifyOptions){
        .replay = changed.options->replay, .proof_only = true, .budget_halvings = TV_FIX_HALVINGS};
    return tv_try_case(&changed).verdict.outcome == TV_RACE_FREE;
}

static bool is_proved_with(const Mender *mender, TvEdits edits) {
    TvProblem problem = *mender->judged->problem;
    problem.entry = tv_patch(mender->arena, problem.entry, edits);
    return is_proved(mender, problem);
}

static void propose(Mender *mender, TvEdit edit) {
    TV_EACH (known, mender->edits)
        if (known->kind == edit.kind && known->op == edit.op && known->token == edit.token)
            return;
    TV_PUSH(mender->arena, mender->edits, edit);
}

/* The token of the earlier operation, or of the loop or branch around it. */
static void propose_wait(Mender *mender, const TvOp *earlier, const TvOp *later) {
    if (earlier->escapes_barriers || later->escapes_barriers)
        return;
    while (earlier && !tv_dominates(earlier, later))
        earlier = tv_enclosing_op(earlier);
    for (const TvOp *around = later; around; around = tv_enclosing_op(around))
        earlier = around == earlier ? NULL : earlier;
    for (size_t i = 0; earlier && i < earlier->results.count; i++)
        if (tv_result(earlier, i)->type->kind == TV_TYPE_TOKEN)
            propose(mender, (TvEdit){TV_EDIT_WAIT, later, .token = tv_result(earlier, i)});
}

static void propose_for_atomic(Mender *mender, const TvOp *atomic, const TvOp *racing) {
    TvEffect effect = tv_op_effect(atomic->code);
    TvOrdering strongest = effect == TV_EFFECT_READ    ? TV_ACQUIRE
                           : effect == TV_EFFECT_WRITE ? TV_RELEASE
                                                       : TV_ACQ_REL;
    if (atomic->attributes.ordering != strongest && atomic->code != TV_OP_ATOMIC_RED_VIEW_TKO)
        propose(mender, (TvEdit){TV_EDIT_ORDERING, atomic, .ordering = strongest});
    if (atomic->attributes.scope == TV_SCOPE_BLOCK)
        propose(mender, (TvEdit){TV_EDIT_SCOPE, .op = atomic});
    if (atomic->index < racing->index && effect != TV_EFFECT_WRITE)
        propose_wait(mender, atomic, racing);
    if (atomic->index > racing->index && effect != TV_EFFECT_READ)
        propose_wait(mender, racing, atomic);
}

static void propose_for_race(Mender *mender, const TvRace *race) {
    TvOps ops = mender->judged->problem->entry->ops;
    const TvOp *first = ops.items[tv_min(race->first.site.op, race->second.site.op)];
    const TvOp *second = ops.items[tv_max(race->first.site.op, race->second.site.op)];
    if (race->kind == TV_WITHIN_BLOCK)
        propose_wait(mender, first, second);
    TV_EACH (op, ops)
        if (race->kind == TV_BETWEEN_BLOCKS && tv_op_is_access(*op) &&
            (*op)->attributes.ordering != TV_WEAK) {
            propose_for_atomic(mender, *op, first);
            propose_for_atomic(mender, *op, second);
        }
}

static const char *op_text(const Mender *mender, const TvOp *op) {
    TvSite site = tv_site(mender->judged->problem, op);
    return tv_format(mender->arena, "the %s at %s", site.name, tv_site_text(mender->arena, &site));
}

static const char *edits_text(const Mender *mender) {
    static const char *const orderings[] = {"weak", "relaxed", "acquire", "release", "acq_rel"};
    TvText text = {.arena = mender->arena};
    TV_EACH (edit, mender->edits) {
        if (edit->kind == TV_EDIT_WAIT && mender->judged->problem->entry->triton) {
            tv_appendf(&text, "%sput tl.debug_barrier() between %s and %s", text.length ? "; " : "",
                       op_text(mender, edit->token->op), op_text(mender, edit->op));
            continue;
        }
        tv_appendf(&text, "%smake %s ", text.length ? "; " : "", op_text(mender, edit->op));
        if (edit->kind == TV_EDIT_WAIT)
            tv_appendf(&text, "wait for the token of %s", op_text(mender, edit->token->op));
        else
            tv_append(&text, edit->kind == TV_EDIT_SCOPE ? "device-scoped" : orderings[edit->ordering]);
    }
    return tv_text_string(&text);
}

/* Makes every change that could help, then takes back each one that the proof does not need. */
static const char *mend_kernel(Mender *mender, TvRaces races) {
    TV_EACH (race, races)
        propose_for_race(mender, race);
    if (!mender->edits.count || mender->edits.count > TV_FIX_MAX_EDITS ||
        !is_proved_with(mender, mender->edits))
        return NULL;
    for (size_t i = mender->edits.count; i-- > 0 && mender->edits.count > 1;) {
        TvEdits fewer = {0};
        TV_EACH (edit, mender->edits)
            if (edit != &mender->edits.items[i])
                TV_PUSH(mender->arena, fewer, *edit);
        if (is_proved_with(mender, fewer))
            mender->edits = fewer;
    }
    return edits_text(mender);
}

/* Most clauses mend nothing, and a race is shown far sooner than a proof fails. */
static bool races_at_multiples(const Mender *mender, const TvExpr *size, int64_t divisor) {
    const TvRacingPair *racing = mender->judged->racing;
    if (!racing || !racing->pair)
        return false;
    const TvParameter *parameter = &racing->falsifier.encoding->parameters[size->param];
    TvTerm term =
        size->kind == TV_EXPR_SHAPE ? parameter->arrays.items[0].shape.items[size->axis] : parameter->value;
    return term && tv_still_races(racing->falsifier, racing->pair, tv_is_multiple(term, divisor));
}

/* Where proofs are costly, fewer clauses are tried, or none. */
static bool may_try_clause(const Mender *mender) {
    return mender->clauses_tried < TV_FIX_MAX_CLAUSES &&
           tv_smt_effort(mender->judged->smt) < mender->effort_limit;
}

static bool is_proved_given(Mender *mender, const char *text, const TvExpr *clause) {
    TvProblem problem = *mender->judged->problem;
    problem.requires.capacity = 0;
    TV_PUSH(mender->arena, problem.requires, (TvClause){text, clause, 0, TV_FROM_CONTRACT});
    const bool may_try = may_try_clause(mender);
    mender->clauses_tried++;
    return may_try && is_proved(mender, problem);
}

static const char *narrow_grid(Mender *mender, const TvRace *race) {
    for (int axis = 0; axis < TV_GRID_AXES; axis++) {
        const char *text = tv_format(mender->arena, "grid[%d] == 1", axis);
        const TvExpr *size = &(TvExpr){.kind = TV_EXPR_GRID, .axis = axis};
        if (race->first.block.id[axis] != race->second.block.id[axis] && (race->ignored_axes >> axis & 1) &&
            is_proved_given(mender, text, tv_expr_with_number(mender->arena, TV_EXPR_EQUAL, size, 1)))
            return tv_format(mender->arena,
                             "the address ignores grid axis %d: use its block id, or require `%s`", axis,
                             text);
    }
    return NULL;
}

static const char *try_multiple(Mender *mender, const char *name, const TvExpr *size, int64_t value,
                                const TvType *tile) {
    for (int axis = tile->rank; axis-- > 0;) {
        const char *text = tv_format(mender->arena, "%s %% %lld == 0", name, (long long)tile->shape[axis]);
        const TvExpr *remainder = tv_expr_with_number(mender->arena, TV_EXPR_MODULO, size, tile->shape[axis]);
        if (value % tile->shape[axis] == 0 || !may_try_clause(mender))
            continue;
        if (races_at_multiples(mender, size, tile->shape[axis]))
            mender->clauses_tried++;
        else if (is_proved_given(mender, text,
                                 tv_expr_with_number(mender->arena, TV_EXPR_EQUAL, remainder, 0)))
            return tv_format(mender->arena, "mask the last tile, or require `%s`", text);
    }
    return NULL;
}

static const char *narrow_sizes(Mender *mender, const TvRace *race) {
    const TvProblem *problem = mender->judged->problem;
    const TvType *tile = problem->entry->ops.items[race->first.site.op]->roles.target->type;
    const char *fix = NULL;
    for (size_t i = problem->params.count; i-- > 0 && !fix;) {
        const TvParam *param = &problem->params.items[i];
        const TvArgument *argument = &race->launch.arguments[i];
        if (param->kind == TV_PARAM_SCALAR && tv_scalar_is_integer(param->scalar))
            fix = try_multiple(mender, param->name, &(TvExpr){.kind = TV_EXPR_SCALAR, .param = i},
                               argument->scalar.integer, tile);
        bool is_racing_array = param->kind == TV_PARAM_ARRAY && !strcmp(param->name, race->first.array);
        for (int axis = is_racing_array ? param->rank : 0; axis-- > 0 && !fix;)
            fix = try_multiple(mender, tv_format(mender->arena, "%s.shape[%d]", param->name, axis),
                               &(TvExpr){.kind = TV_EXPR_SHAPE, .param = i, .axis = axis},
                               argument->shape[axis], tile);
    }
    return fix;
}

/* Its compiler takes different array parameters never to alias, and its author cannot name a token. */
static bool is_between_python_arguments(const TvProblem *problem, const TvRace *race) {
    return problem->name_states_facts && race->kind == TV_WITHIN_BLOCK &&
           strcmp(race->first.array, race->second.array) != 0;
}

void tv_suggest_fixes(const TvCase *judged, TvRaces races) {
    Mender mender = {.judged = judged, .arena = judged->arena};
    TvRace *race = races.items;
    race->fix = mend_kernel(&mender, races);
    if (race->fix && is_between_python_arguments(judged->problem, race))
        race->fix = tv_format(mender.arena,
                              "%s. cuTile Python does so when both use one parameter, so give the in-place "
                              "call a kernel that takes the array once",
                              race->fix);
    mender.effort_limit =
        (uint64_t)tv_min(tv_smt_effort(judged->smt) + TV_FIX_CLAUSES_EFFORT, TV_FIX_COSTLY_KERNEL_EFFORT);
    if (!race->fix && race->kind == TV_BETWEEN_BLOCKS && !mender.edits.count)
        race->fix = narrow_grid(&mender, race);
    if (!race->fix)
        race->fix = narrow_sizes(&mender, race);
}
