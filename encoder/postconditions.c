#include "encoder/postconditions.h"

#include "encoder/check/ensures.h"
#include "encoder/check/launch.h"
#include "encoder/check/smt.h"
#include "encoder/check/theorem.h"
#include "encoder/search/budgets.h"
#include "encoder/search/hints.h"
#include "encoder/semantics/goal.h"
#include "encoder/witness/candidate.h"
#include "encoder/witness/contents.h"
#include "encoder/witness/sample.h"

enum { SAMPLES = 12 };

typedef struct {
    TvFalsifier *falsifier;
    TvViolations smallest;
    uint64_t samples;
} Hunt;

static bool breaks_a_clause(void *state, const TvLaunch *launch, TvValuation *model) {
    (void)model;
    Hunt *hunt = state;
    TvEncoding *encoding = hunt->falsifier->encoding;
    if (!tv_launch_is_allowed(encoding->problem, launch, false, &(TvError){0}))
        return false;
    const TvReplayRequest request = {tv_duplicate(encoding->arena, launch, 1, sizeof *launch),
                                     .max_work = TV_VIOLATION_RECORD_WORK, .checks = TV_CHECK_ENSURES};
    const TvViolations found =
        hunt->falsifier->replay(encoding->arena, encoding->problem, &request).violations;
    hunt->smallest = found.count ? found : hunt->smallest;
    return found.count > 0;
}

static bool sample_breaks_a_clause(void *state, const TvLaunch *launch, TvValuation *model) {
    Hunt *hunt = state;
    TvLaunch varied = *launch;
    hunt->samples += !hunt->smallest.count;
    if (hunt->samples % 2 == 0)
        tv_vary_contents(hunt->falsifier->encoding, &varied, hunt->samples);
    TvLaunch seeded = varied;
    seeded.seed = hunt->samples;
    return breaks_a_clause(state, &varied, model) || breaks_a_clause(state, &seeded, model);
}

static bool finds_violation(TvFalsifier *falsifier, TvTerm doubt) {
    TvEncoding *encoding = falsifier->encoding;
    const TvLaunch *only = encoding->options.only_launch;
    Hunt hunt = {.falsifier = falsifier};
    TV_EACH (launch, encoding->problem->launches)
        if (!hunt.smallest.count && (!only || launch == only) && breaks_a_clause(&hunt, launch, NULL))
            TV_EACH (violation, hunt.smallest)
                violation->is_recorded = tv_is_whole_record(encoding, launch);
    if (!hunt.smallest.count)
        tv_try_samples(encoding, SAMPLES, sample_breaks_a_clause, &hunt);
    TvObjective objective = {.is_worth_shrinking = true};
    tv_add_conjuncts(&objective.formulas, doubt);
    tv_set_budget(encoding->logic->smt, TV_BOUNDS_WITNESS_SEARCH_WORK);
    if (!hunt.smallest.count && objective.formulas.count)
        tv_try_candidates(encoding, &objective, breaks_a_clause, &hunt);
    TV_EACH (violation, hunt.smallest)
        TV_PUSH(encoding->arena, falsifier->violations, *violation);
    return hunt.smallest.count > 0;
}

static bool may_race(TvAccesses writes, const TvObligations *obligations) {
    TV_EACH (pair, obligations->pairs)
        TV_EACH (write, writes)
            if ((*pair)->justification == TV_NOT_DISCHARGED &&
                ((*pair)->first == *write || (*pair)->second == *write))
                return true;
    return false;
}

static const char *advice_for(TvEncoding *encoding, size_t clause, bool has_race) {
    if (tv_terms_contain(tv_breaches_of(encoding, clause), encoding->logic->truth))
        return "say it of integer arrays, with `all` and the shorthands; a pointer's `len` must be in "
               "`requires`";
    return has_race ? "mend the race on the array that it speaks of, or take it out of `ensures`"
                    : "state under `requires` what it rests on, or take it out of `ensures`";
}

void tv_try_postconditions(TvFalsifier *falsifier, const TvObligations *obligations,
                           const TvVerifyOptions *options, TvVerdict *verdict) {
    TvEncoding *encoding = falsifier->encoding;
    const char *reason = NULL, *advice = NULL;
    bool is_shown = false;
    TV_EACH (clause, encoding->problem->ensures) {
        const size_t number = (size_t)(clause - encoding->problem->ensures.items);
        tv_set_budget(encoding->logic->smt, TV_PAIRS_PROOF_WORK >> options->budget_halvings);
        const TvPostcondition result = tv_check_ensures(encoding, number);
        const bool has_race = may_race(result.writes, obligations);
        is_shown =
            is_shown || (!result.holds && !options->proof_only && finds_violation(falsifier, result.doubt));
        if ((result.holds && !has_race) || reason)
            continue;
        reason =
            tv_format(encoding->arena, "`%s` is not proved to hold when the launch has ended", clause->text);
        advice = advice_for(encoding, number, has_race);
    }
    /* A baseline may excuse the finding, which says nothing of the other launches and clauses. */
    if (reason && !verdict->reason && (!is_shown || options->is_exhaustive)) {
        verdict->reason = reason;
        verdict->advice = advice;
    }
    /* Which of them a proof used is not kept. */
    TV_EACH (premise, encoding->premises)
        (*premise)->is_used |= encoding->problem->ensures.count && (*premise)->facts.count;
}

bool tv_proves_ensures(TvArena *arena, const TvProblem *problem) {
    TvSmt *smt = tv_smt_new(arena);
    tv_set_budget(smt, TV_PAIRS_PROOF_WORK);
    const bool *is_overwritten = TV_NEW_ARRAY(arena, bool, problem->entry->ops.count);
    TvEncoding *encoding = tv_encode(
        arena, smt, problem, (TvEncodingOptions){.is_overwritten = is_overwritten, .hinter = tv_find_hint});
    tv_find_accesses(encoding);
    const TvTheorem *theorem = tv_check(encoding, (TvClaim){0});
    tv_smt_free(smt);
    return theorem->is_sound && theorem->ensured == 1;
}
