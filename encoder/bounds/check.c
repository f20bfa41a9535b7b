#include "encoder/bounds/check.h"

#include "encoder/accept.h"
#include "encoder/assumptions.h"
#include "encoder/bounds/hazards.h"
#include "encoder/bounds/record.h"
#include "encoder/check/contents.h"
#include "encoder/check/control.h"
#include "encoder/check/resolve.h"
#include "encoder/describe.h"
#include "encoder/fix/bounds.h"
#include "encoder/search/budgets.h"
#include "encoder/search/refute.h"
#include "encoder/search/simplify.h"
#include "encoder/semantics/encoding.h"
#include "encoder/witness/violation.h"

#define TV_STAYS_IN_BOUNDS "every access stays in the array that its pointer came from"

typedef struct {
    TvFalsifier *falsifier;
    const TvVerifyOptions *options;
    bool has_failed;
    TvHazards open;
} Checker;

static void set_budget(const Checker *checker, uint64_t work) {
    const TvInt halvings =
        tv_max(checker->options->budget_halvings, checker->has_failed ? TV_BOUNDS_HALVINGS_AFTER_RACE : 0);
    tv_set_budget(checker->falsifier->encoding->logic->smt, work >> halvings);
}

static bool is_decided(const Checker *checker) {
    TV_EACH (violation, checker->falsifier->violations) {
        tv_mark_violation_accepted(checker->falsifier->encoding->problem, violation);
        if (!violation->accepted && !checker->options->is_exhaustive)
            return true;
    }
    return false;
}

static bool is_sought(const Checker *checker, const TvHazard *hazard) {
    return !is_decided(checker) && !tv_violation_of(checker->falsifier, hazard);
}

static bool has_sought_hazard(const Checker *checker) {
    TV_EACH (hazard, checker->open)
        if ((hazard->safe || hazard->kind != TV_LEAVES_ARRAY || !hazard->instance.access->origin) &&
            is_sought(checker, hazard))
            return true;
    return false;
}

/* Each condition by itself, since one is often plain and would only slow the other down. */
static bool is_proved(const Checker *checker, const TvHazard *hazard, TvTerm formula) {
    TvTerms conditions = {0};
    tv_add_conjuncts(&conditions, formula);
    TV_EACH (condition, conditions)
        if (tv_refute(checker->falsifier->encoding->launch, tv_breach_of(hazard, *condition),
                      TV_EFFORT_FULL) != TV_UNSATISFIABLE)
            return false;
    return true;
}

static bool is_proved_either_way(const Checker *checker, const TvHazard *hazard) {
    TvEncoding *encoding = checker->falsifier->encoding;
    TvTerm by_coordinates = tv_safe_by_coordinates(encoding, hazard);
    return ((by_coordinates != hazard->safe && is_proved(checker, hazard, by_coordinates)) ||
            is_proved(checker, hazard, hazard->safe)) &&
           tv_is_ruled_out(encoding, hazard);
}

static void press(Checker *checker) {
    set_budget(checker, TV_BOUNDS_PROOF_WORK);
    size_t kept = 0;
    TV_EACH (hazard, checker->open)
        if (!hazard->safe || !is_sought(checker, hazard) || !is_proved_either_way(checker, hazard))
            checker->open.items[kept++] = *hazard;
    checker->open.count = kept;
}

static bool rests_on_bare_pointer(const TvEncoding *encoding) {
    TV_EACH (access, encoding->accesses)
        if (!tv_has_known_extent(encoding, *access))
            return true;
    return false;
}

/* What is proved for all launches needs no second proof for one. But only a record gives a pointer gaps. */
static const bool *doubted_operations(const Checker *checker) {
    const TvEncoding *encoding = checker->falsifier->encoding;
    bool *is_doubted = TV_NEW_ARRAY(encoding->arena, bool, encoding->problem->entry->ops.count);
    TV_EACH (hazard, checker->open)
        is_doubted[hazard->op->index] = true;
    TV_EACH (access, encoding->accesses)
        is_doubted[(*access)->op->index] |=
            !tv_has_known_extent(encoding, *access) || tv_elements_at(encoding, (*access)->origin);
    return is_doubted;
}

static void try_recorded_launches(Checker *checker) {
    TvFalsifier *falsifier = checker->falsifier;
    const TvLaunch *only = falsifier->encoding->options.only_launch;
    if (only && checker->open.count)
        tv_replay_for_violations(falsifier, only);
    if (only || (!checker->open.count && !rests_on_bare_pointer(falsifier->encoding)))
        return;
    const bool *is_doubted = doubted_operations(checker);
    TV_EACH (launch, falsifier->encoding->problem->launches)
        if (!is_decided(checker)) {
            tv_set_budget(falsifier->encoding->logic->smt,
                          TV_BOUNDS_RECORD_WORK >> (checker->has_failed ? TV_BOUNDS_HALVINGS_AFTER_RACE : 0));
            tv_try_on_record(falsifier, launch, is_doubted);
        }
}

/* For a run that wants no violations, but asks whether the bounds are proved. */
static bool is_broken_on_record(Checker checker) {
    checker.falsifier = &(TvFalsifier){checker.falsifier->encoding, .replay = checker.falsifier->replay};
    try_recorded_launches(&checker);
    return checker.falsifier->violations.count > 0;
}

/* Gives the hazards that more work might show. */
static TvHazards falsify_each(Checker *checker, TvHazards hazards, uint64_t shares) {
    TvHazards cut = {0};
    size_t failed = 0;
    TV_EACH (hazard, hazards)
        if (hazard->safe && is_sought(checker, hazard) && failed < TV_BOUNDS_MAX_FAILED_SEARCHES) {
            set_budget(checker, TV_BOUNDS_WITNESS_SEARCH_WORK / (failed + 1));
            if (tv_falsify_hazard(checker->falsifier, hazard, shares))
                TV_PUSH(checker->falsifier->encoding->arena, cut, *hazard);
            failed += !tv_violation_of(checker->falsifier, hazard);
        }
    return cut;
}

static void falsify_open_hazards(Checker *checker) {
    const TvHazards hard = falsify_each(checker, checker->open, TV_BOUNDS_FIRST_SEARCH_SHARES);
    if (has_sought_hazard(checker))
        tv_sample_violations(checker->falsifier, TV_BOUNDS_LAST_SAMPLES);
    falsify_each(checker, hard, 1);
}

static void explain(const Checker *checker) {
    TvEncoding *encoding = checker->falsifier->encoding;
    TV_EACH (violation, checker->falsifier->violations)
        tv_describe_violation(encoding, violation);
    size_t mended = 0;
    TV_EACH (hazard, checker->open) {
        TvViolation *violation = hazard->safe ? tv_violation_of(checker->falsifier, hazard) : NULL;
        if (violation && !violation->fix && checker->options->suggests_fixes &&
            mended++ < TV_BOUNDS_MAX_MENDED)
            tv_suggest_for_hazard(encoding, hazard, violation);
    }
}

static void list_hazard(TvEncoding *encoding, const TvHazard *hazard) {
    TvArena *arena = encoding->arena;
    const char *op = tv_op_text(encoding, hazard->op);
    switch (hazard->kind) {
    case TV_LEAVES_ARRAY:
        tv_take_for_granted(encoding, TV_FROM_DEFAULT,
                            hazard->safe ? tv_format(arena, "the %s stays inside %s", op,
                                                     tv_array_name(hazard->instance.access))
                                         : TV_STAYS_IN_BOUNDS,
                            true);
        break;
    case TV_STRAY_INDEX:
        tv_take_for_granted(encoding, TV_FROM_DEFAULT,
                            tv_format(arena, "the %s has no view index that the assembler does not mask", op),
                            true);
        break;
    case TV_BREAKS_INBOUNDS:
        tv_take_for_granted(encoding, TV_FROM_DUMP,
                            tv_format(arena, "the %s stays inside its view, as `inbounds` says", op), true);
        break;
    case TV_BREAKS_ANNOTATION:
        tv_take_for_granted(encoding, TV_FROM_DUMP, tv_annotation_text(encoding, hazard->op), true);
        break;
    case TV_DIVIDES_BY_ZERO:
        tv_take_for_granted(encoding, TV_FROM_DEFAULT, tv_format(arena, "the %s does not divide by zero", op),
                            true);
        break;
    }
}

/* The specification calls it undefined. It harms nobody, so it is not worth the solver's time. */
static void list_masked_indices(TvEncoding *encoding) {
    TV_EACH (access, encoding->accesses) {
        TvTerm is_valid = (*access)->footprint.index_is_valid;
        if (tv_is_true(is_valid) || tv_is_true(tv_simplify_quickly(tv_context_at(encoding, (*access)->op),
                                                                   tv_resolve(encoding, is_valid))))
            continue;
        tv_take_for_granted(
            encoding, TV_FROM_DEFAULT,
            "a view index outside the index space touches no memory, on an axis that the assembler masks",
            true);
        return;
    }
}

/* Recorded launches are checked against it. */
static void list_views_of_pointers(TvEncoding *encoding) {
    TV_EACH (view, encoding->problem->view_arrays)
        if (!encoding->parameters[view->param].elements)
            tv_take_for_granted(encoding, TV_FROM_DEFAULT,
                                "the allocation of a pointer holds the views that the kernel makes of it",
                                false);
}

/* Most contracts that are too loose are shown so by any launch, and a replay is quicker than a failed proof.
 */
void tv_check_bounds(TvFalsifier *falsifier, const TvVerifyOptions *options, bool has_failed,
                     TvVerdict *verdict) {
    TvEncoding *encoding = falsifier->encoding;
    Checker checker = {falsifier, .options = options, .has_failed = has_failed};
    set_budget(&checker, TV_BOUNDS_LISTING_WORK);
    /* The ticket rule may rest on an annotation, so the checker takes no proof of bounds beside the two. */
    const bool is_circular = encoding->has_tickets && encoding->options.uses_annotations;
    list_masked_indices(encoding);
    list_views_of_pointers(encoding);
    if (!(options->checks & TV_CHECK_BOUNDS) && !options->insists_on_bounds) {
        verdict->bounds_assumed = is_circular || !tv_masks_keep_bounds(encoding);
        if (verdict->bounds_assumed)
            tv_take_for_granted(encoding, TV_FROM_DEFAULT, TV_STAYS_IN_BOUNDS, true);
        return;
    }
    checker.open = tv_open_hazards(encoding, NULL);
    TV_EACH (hazard, checker.open)
        falsifier->follows_divisions |=
            hazard->kind == TV_DIVIDES_BY_ZERO && (options->checks & TV_CHECK_VALUES);
    bool falsifies = (options->checks & TV_CHECK_BOUNDS) && !options->proof_only;
    if (falsifies)
        try_recorded_launches(&checker);
    if (falsifies && has_sought_hazard(&checker))
        tv_sample_violations(falsifier, TV_BOUNDS_FIRST_SAMPLES);
    press(&checker);
    if (falsifies) {
        falsify_open_hazards(&checker);
        explain(&checker);
    }
    verdict->bounds_assumed =
        is_circular || (!falsifies && !options->proof_only && is_broken_on_record(checker));
    if (verdict->bounds_assumed)
        tv_take_for_granted(encoding, TV_FROM_DEFAULT, TV_STAYS_IN_BOUNDS, true);
    verdict->bounds_proved = !verdict->bounds_assumed && !checker.open.count && !falsifier->violations.count;
    TV_EACH (hazard, checker.open)
        if (!tv_violation_of(falsifier, hazard)) {
            verdict->bounds_assumed = true;
            list_hazard(encoding, hazard);
        }
}
