#include "encoder/values/search.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "encoder/accept.h"
#include "encoder/describe.h"
#include "encoder/search/budgets.h"
#include "encoder/values/data.h"
#include "encoder/values/ragged.h"
#include "encoder/witness/contents.h"
#include "encoder/witness/sample.h"
#include "model/globals.h"

typedef struct {
    TvFalsifier *falsifier;
    const TvVerifyOptions *options;
    bool has_outputs; /* or globals to set back to zero */
    uint64_t samples;
} Search;

static bool is_decided(const Search *search) {
    const TvProblem *problem = search->falsifier->encoding->problem;
    bool fails = false;
    TV_EACH (violation, search->falsifier->violations) {
        tv_mark_violation_accepted(problem, violation);
        fails |= !violation->accepted;
    }
    return fails && !search->options->is_exhaustive;
}

static bool is_known(const TvFalsifier *falsifier, const TvViolation *violation) {
    TV_EACH (known, falsifier->violations)
        if (known->kind == violation->kind && known->access.site.op == violation->access.site.op &&
            (known->kind != TV_UNWRITTEN || !strcmp(known->access.array, violation->access.array)))
            return true;
    return false;
}

/* A bare pointer's size is made up, unless the launch was recorded or the contract gives its length. */
static bool counts(const TvEncoding *encoding, const TvViolation *violation, bool is_recorded) {
    const TvProblem *problem = encoding->problem;
    size_t param;
    return is_recorded || violation->kind != TV_UNWRITTEN ||
           !tv_find_param(problem, violation->access.array, &param) ||
           problem->params.items[param].kind != TV_PARAM_POINTER || encoding->parameters[param].elements;
}

static bool is_whole_in_records(const TvProblem *problem, size_t param, int64_t axis, int64_t tile) {
    TV_EACH (launch, problem->launches)
        if (launch->arguments[param].shape[axis] % tile != 0)
            return false;
    return problem->launches.count > 0;
}

/* The host may never make that edge, and the contract only fail to say so. */
static void suggest_clause(const TvEncoding *encoding, TvViolation *violation) {
    const TvProblem *problem = encoding->problem;
    const TvType *view = problem->entry->ops.items[violation->access.site.op]->roles.target->type;
    size_t param;
    if (view->kind != TV_TYPE_PARTITION_VIEW || !violation->access.array ||
        !tv_find_param(problem, violation->access.array, &param) ||
        problem->params.items[param].rank != view->rank || problem->params.items[param].kind == TV_PARAM_LIST)
        return;
    TvText clause = {.arena = encoding->arena};
    for (int axis = 0; axis < view->rank; axis++)
        if (violation->launch.arguments[param].shape[view->dim_map[axis]] % view->shape[axis] != 0 &&
            is_whole_in_records(problem, param, view->dim_map[axis], view->shape[axis]))
            tv_appendf(&clause, "%s%s.shape[%" PRId64 "] %% %" PRId64 " == 0", clause.length ? " and " : "",
                       violation->access.array, view->dim_map[axis], view->shape[axis]);
    if (clause.length > 0)
        violation->explanation = tv_format(
            encoding->arena, "%s. Every recorded launch has `%s`; if the host ensures that, require it",
            violation->explanation, tv_text_string(&clause));
}

static void run(const Search *search, TvReplayRequest request, bool is_recorded, bool wants_holes_only) {
    TvFalsifier *falsifier = search->falsifier;
    TvEncoding *encoding = falsifier->encoding;
    request.checks = TV_CHECK_VALUES;
    request.omit_values = request.omit_races = true;
    const TvReplayResult result = falsifier->replay(encoding->arena, encoding->problem, &request);
    TV_EACH (violation, result.violations) {
        if (result.broke_promise || is_known(falsifier, violation) ||
            !counts(encoding, violation, is_recorded) ||
            (wants_holes_only && violation->kind != TV_UNWRITTEN))
            continue;
        violation->is_recorded = is_recorded && tv_is_whole_record(encoding, request.launch);
        if (violation->kind != TV_UNWRITTEN)
            tv_describe_violation(encoding, violation);
        if (violation->kind == TV_UNDEFINED_VALUE && violation->access.effect == TV_EFFECT_READ &&
            violation->fix)
            suggest_clause(encoding, violation);
        TV_PUSH(encoding->arena, falsifier->violations, *violation);
    }
}

/* Edges lie mostly in the first and last blocks. */
static TvBlocks corners_of(TvArena *arena, const TvLaunch *launch) {
    TvBlocks corners = {0};
    for (unsigned corner = 0; corner < 1U << TV_GRID_AXES; corner++) {
        TvBlock block;
        bool is_new = true;
        for (int axis = 0; axis < TV_GRID_AXES; axis++) {
            block.id[axis] = corner >> axis & 1 ? launch->grid[axis] - 1 : 0;
            is_new &= block.id[axis] > 0 || !(corner >> axis & 1);
        }
        if (is_new)
            TV_PUSH(arena, corners, block);
    }
    return corners;
}

static bool has_small_outputs(const TvProblem *problem, const TvLaunch *launch) {
    TvInt elements = 0;
    for (size_t i = 0; i < problem->params.count; i++)
        elements += problem->params.items[i].is_output ? tv_element_count(&launch->arguments[i]) : 0;
    return elements > 0 && elements <= TV_VALUES_MAX_OUTPUT_ELEMENTS;
}

static void run_launch(const Search *search, const TvLaunch *launch, bool is_recorded) {
    const bool is_small =
        (TvInt)launch->grid[0] * launch->grid[1] * launch->grid[2] <= TV_VALUES_MAX_WHOLE_GRID;
    const TvBlocks blocks = is_small ? (TvBlocks){0} : corners_of(search->falsifier->encoding->arena, launch);
    run(search, (TvReplayRequest){launch, blocks, .max_work = TV_VALUES_WITNESS_WORK}, is_recorded, false);
    const TvProblem *problem = search->falsifier->encoding->problem;
    if (!is_small && (has_small_outputs(problem, launch) || tv_has_zeroed_global(problem)) &&
        !is_decided(search))
        run(search, (TvReplayRequest){launch, .max_work = TV_VALUES_WHOLE_RECORD_WORK}, is_recorded, false);
}

static void try_recorded_launches(const Search *search) {
    const TvEncoding *encoding = search->falsifier->encoding;
    const TvLaunch *only = encoding->options.only_launch;
    size_t tried = 0;
    TV_EACH (launch, encoding->problem->launches)
        if ((!only || launch == only) && !is_decided(search) && tried++ < TV_VALUES_MAX_RECORDS &&
            tv_launch_is_allowed(encoding->problem, launch, only != NULL, &(TvError){0}))
            run_launch(search, launch, true);
}

/* The launch with telling data if it may have them, else as it is; NULL if it is not allowed. */
static const TvLaunch *allowed_form(TvEncoding *encoding, const TvLaunch *launch) {
    const TvLaunch *telling =
        tv_with_telling_data(encoding->arena, encoding->problem, launch, TV_DEFAULT_SEED);
    return telling ? telling : tv_with_telling_data(encoding->arena, encoding->problem, launch, 0);
}

static bool run_candidate(void *state, const TvLaunch *launch, TvValuation *model) {
    (void)model;
    const Search *search = state;
    const TvLaunch *allowed = allowed_form(search->falsifier->encoding, launch);
    if (allowed && !is_decided(search))
        run_launch(search, allowed, false);
    return allowed != NULL;
}

/* Sizes that are drawn one by one do not match, so only holes count here. Zeros make lengths of zero. */
static bool run_sample(void *state, const TvLaunch *launch, TvValuation *model) {
    (void)model;
    Search *search = state;
    TvEncoding *encoding = search->falsifier->encoding;
    TvLaunch varied = *launch;
    varied.seed = search->samples++ % 2;
    if (varied.seed)
        tv_vary_contents(encoding, &varied, search->samples);
    if (!is_decided(search) && tv_launch_is_allowed(encoding->problem, &varied, false, &(TvError){0}))
        run(search, (TvReplayRequest){&varied, .max_work = TV_VALUES_SAMPLE_WORK}, false, true);
    return false;
}

static bool has_alloca(const TvFunction *entry) {
    TV_EACH (op, entry->ops)
        if ((*op)->code == TV_OP_ALLOCA)
            return true;
    return false;
}

static bool may_be_masked(const TvEncoding *encoding) {
    TV_EACH (access, encoding->accesses)
        if (tv_lacks_padding((*access)->op) && !tv_is_true((*access)->footprint.mask))
            return true;
    return false;
}

void tv_check_values(TvFalsifier *falsifier, const TvVerifyOptions *options) {
    TvEncoding *encoding = falsifier->encoding;
    Search search = {falsifier, .options = options, .has_outputs = tv_has_zeroed_global(encoding->problem)};
    TV_EACH (param, encoding->problem->params)
        search.has_outputs |= param->is_output;
    const bool reads_empty_memory = search.has_outputs || has_alloca(encoding->problem->entry);
    if (!(options->checks & TV_CHECK_VALUES) || (!reads_empty_memory && !may_be_masked(encoding)))
        return;
    try_recorded_launches(&search);
    if (is_decided(&search) || encoding->options.only_launch)
        return;
    const TvGoals edges = tv_ragged_edges(encoding);
    if (edges.anywhere.count > 0 || reads_empty_memory)
        tv_try_natural_launches(encoding, edges, run_candidate, &search);
    if (encoding->problem->host && !is_decided(&search))
        tv_try_exposing_launches(encoding, run_candidate, &search);
    const TvGoals short_stores =
        search.has_outputs && !is_decided(&search) ? tv_short_stores(encoding) : (TvGoals){0};
    if (short_stores.anywhere.count > 0)
        tv_try_natural_launches(encoding, short_stores, run_candidate, &search);
    if (search.has_outputs && !is_decided(&search))
        tv_try_samples(encoding, TV_VALUES_HOLE_SAMPLES, run_sample, &search);
}
