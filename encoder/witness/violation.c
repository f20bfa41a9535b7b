#include "encoder/witness/violation.h"

#include <string.h>

#include "encoder/check/contents.h"
#include "encoder/combine.h"
#include "encoder/search/budgets.h"
#include "encoder/semantics/encoding.h"
#include "encoder/witness/candidate.h"
#include "encoder/witness/contents.h"
#include "encoder/witness/sample.h"

static TvViolation *find(const TvFalsifier *falsifier, TvViolationKind kind, const TvHazard *hazard) {
    const TvAccess *access = kind == TV_OUT_OF_BOUNDS ? hazard->instance.access : NULL;
    TV_EACH (violation, falsifier->violations)
        if (violation->kind == kind && (access ? tv_is_event_of(&violation->access, access)
                                               : violation->access.site.op == hazard->op->index))
            return violation;
    return NULL;
}

/* A lane that breaks `inbounds`, or has a stray index, is reported as that, wherever it lands. */
TvViolation *tv_violation_of(const TvFalsifier *falsifier, const TvHazard *hazard) {
    const TvViolationKind kind = hazard->kind == TV_LEAVES_ARRAY ? TV_OUT_OF_BOUNDS : TV_BROKEN_ASSUMPTION;
    TvViolation *own = find(falsifier, kind, hazard);
    if (!own && hazard->kind == TV_DIVIDES_BY_ZERO)
        return find(falsifier, TV_UNDEFINED_VALUE, hazard);
    return own || hazard->kind != TV_LEAVES_ARRAY ? own : find(falsifier, TV_BROKEN_ASSUMPTION, hazard);
}

const TvViolation *tv_broken_annotation(const TvFalsifier *falsifier) {
    TV_EACH (violation, falsifier->violations)
        if (violation->kind == TV_BROKEN_ASSUMPTION &&
            tv_is_annotated(falsifier->encoding->problem->entry->ops.items[violation->access.site.op]))
            return violation;
    return NULL;
}

bool tv_has_known_extent(const TvEncoding *encoding, const TvAccess *access) {
    const TvOrigin *origin = access->origin ? tv_allocation_of(access->origin) : NULL;
    if (!origin || tv_elements_at(encoding, access->origin))
        return origin != NULL;
    return origin->is_item ? encoding->parameters[origin->param].length != NULL
                           : encoding->problem->params.items[origin->param].kind != TV_PARAM_POINTER;
}

/* An event names a list's array or a table's entry as "t[3]". */
static bool rests_on_made_up_size(const TvEncoding *encoding, const TvViolation *violation) {
    const char *array = violation->access.array;
    if (violation->kind != TV_OUT_OF_BOUNDS || encoding->options.only_launch)
        return false;
    for (size_t i = 0; array && i < encoding->problem->params.count; i++) {
        const TvParam *param = &encoding->problem->params.items[i];
        const TvParameter *parameter = &encoding->parameters[i];
        const size_t length = strlen(param->name);
        if (!strcmp(array, param->name))
            return param->kind == TV_PARAM_POINTER && !parameter->elements;
        if (!strncmp(array, param->name, length) && array[length] == '[')
            return !parameter->length && !parameter->entry_elements;
    }
    return !array || (*array != '@' && strcmp(array, "alloca") != 0);
}

static bool shows_hazard_of_bounds(const TvEncoding *encoding, const TvViolation *violation) {
    if (violation->kind != TV_UNDEFINED_VALUE)
        return violation->kind != TV_UNWRITTEN;
    const TvOpcode code = encoding->problem->entry->ops.items[violation->access.site.op]->code;
    return code == TV_OP_DIVI || code == TV_OP_REMI;
}

/* The result has only the violations that count, and that the search does not have yet. */
static TvReplayResult run(const TvFalsifier *falsifier, const TvLaunch *launch, TvBlocks blocks,
                          uint64_t work) {
    TvEncoding *encoding = falsifier->encoding;
    if (!tv_launch_is_allowed(encoding->problem, launch, false, &(TvError){0}))
        return (TvReplayResult){0};
    TvReplayRequest request = {tv_duplicate(encoding->arena, launch, 1, sizeof *launch),
                               blocks,
                               work,
                               .omit_values = true,
                               .omit_races = true,
                               .checks =
                                   TV_CHECK_BOUNDS | (falsifier->follows_divisions ? TV_CHECK_VALUES : 0)};
    TvReplayResult result = falsifier->replay(encoding->arena, encoding->problem, &request);
    size_t kept = 0;
    TV_EACH (violation, result.violations)
        if (shows_hazard_of_bounds(encoding, violation) && !rests_on_made_up_size(encoding, violation) &&
            !tv_has_violation(falsifier->violations, violation))
            result.violations.items[kept++] = *violation;
    result.violations.count = kept;
    return result;
}

static void keep(TvFalsifier *falsifier, TvViolations violations, const TvLaunch *recorded) {
    TV_EACH (violation, violations) {
        violation->is_recorded = recorded && tv_is_whole_record(falsifier->encoding, recorded);
        TV_PUSH(falsifier->encoding->arena, falsifier->violations, *violation);
    }
}

bool tv_replay_for_violations(TvFalsifier *falsifier, const TvLaunch *recorded) {
    TvReplayResult result = run(falsifier, recorded, (TvBlocks){0}, TV_VIOLATION_RECORD_WORK);
    keep(falsifier, result.violations, recorded);
    return result.finished;
}

typedef struct {
    TvFalsifier *falsifier;
    const TvHazard *hazard;
    TvViolations smallest;
    uint64_t samples;
} HazardQuarry;

static bool sample_violates(void *state, const TvLaunch *launch, TvValuation *model) {
    (void)model;
    HazardQuarry *quarry = state;
    TvLaunch varied = *launch;
    quarry->samples += !quarry->smallest.count; /* a launch that shows one is shrunk with the same data */
    if (quarry->samples % 3 == 0)
        tv_vary_contents(quarry->falsifier->encoding, &varied, quarry->samples);
    TvViolations found = run(quarry->falsifier, &varied, (TvBlocks){0}, TV_VIOLATION_GLANCE_WORK).violations;
    quarry->smallest = found.count ? found : quarry->smallest;
    return found.count > 0;
}

void tv_sample_violations(TvFalsifier *falsifier, int count) {
    HazardQuarry quarry = {.falsifier = falsifier};
    if (falsifier->encoding->problem->largest_tile <
        TV_VIOLATION_GLANCE_WORK) /* or one operation outlasts a glance */
        tv_try_samples(falsifier->encoding, count, sample_violates, &quarry);
    keep(falsifier, quarry.smallest, NULL);
}

/* Other blocks may have to go first, as when an index is a ticket. */
static bool shows_hazard_in(const HazardQuarry *quarry, const TvLaunch *launch, TvBlocks block,
                            bool is_recorded) {
    TvFalsifier *falsifier = quarry->falsifier;
    keep(falsifier, run(falsifier, launch, block, TV_VIOLATION_WITNESS_WORK).violations,
         is_recorded ? launch : NULL);
    if (!tv_violation_of(falsifier, quarry->hazard) && !is_recorded)
        keep(falsifier, run(falsifier, launch, (TvBlocks){0}, TV_VIOLATION_RECORD_WORK).violations, NULL);
    return tv_violation_of(falsifier, quarry->hazard) != NULL;
}

static bool shows_hazard(void *state, const TvLaunch *launch, TvValuation *model) {
    const HazardQuarry *quarry = state;
    const TvEncoding *encoding = quarry->falsifier->encoding;
    if (!tv_is_within_reach(model, &quarry->hazard->instance, 1, TV_VIOLATION_WITNESS_WORK))
        return false;
    TvBlocks block = tv_blocks_of(encoding->arena, model, &quarry->hazard->instance, 1);
    const TvLaunch *recorded = encoding->options.only_launch;
    return (recorded && shows_hazard_in(quarry, recorded, block, true)) ||
           shows_hazard_in(quarry, launch, block, false);
}

bool tv_falsify_hazard(TvFalsifier *falsifier, const TvHazard *hazard, uint64_t shares) {
    TvObjective objective = {tv_breach_of(hazard, hazard->safe).formulas, {hazard->instance}, 1, true};
    HazardQuarry quarry = {.falsifier = falsifier, .hazard = hazard};
    TvSmt *smt = falsifier->encoding->logic->smt;
    const uint64_t aside = tv_smt_set_aside(smt, shares);
    const TvAnswer answer = tv_try_candidates(falsifier->encoding, &objective, shows_hazard, &quarry);
    const bool was_cut = tv_smt_is_exhausted(smt);
    tv_smt_give_back(smt, aside);
    if (answer != TV_UNDECIDED)
        return false;
    for (int attempt = 0; attempt <= TV_FIXING_LARGE && !tv_violation_of(falsifier, hazard); attempt++) {
        TvObjective linear = objective;
        linear.formulas = tv_with_factors_fixed(falsifier->encoding, objective.formulas, attempt);
        if (linear.formulas.count)
            tv_try_candidates(falsifier->encoding, &linear, shows_hazard, &quarry);
    }
    return was_cut;
}
