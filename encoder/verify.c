#include "encoder/verify.h"

#include <string.h>

#include "encoder/alternatives.h"
#include "encoder/cases.h"
#include "encoder/certificate/certify.h"
#include "encoder/combine.h"
#include "encoder/fix/suggest.h"
#include "encoder/premises.h"
#include "encoder/unconfirmed.h"
#include "model/geometry.h"

void tv_verify_prepare(void) {
    tv_smt_prepare();
}

const char *tv_solver_version(void) {
    return tv_smt_version();
}

/* The premises, of those that were used, which the proof can do without. */
static TvPremises needless_premises(TvCase judged, const TvFinding *finding, bool defaults_only) {
    judged.options = &(TvVerifyOptions){.replay = judged.options->replay,
                                        .checks = defaults_only ? TV_CHECK_BOUNDS : 0,
                                        .keeps_recorded_contents = judged.options->keeps_recorded_contents,
                                        .proof_only = true,
                                        .keeps_ensures = true,
                                        .budget_halvings = 4};
    judged.ledger = NULL;
    const TvPremises optional = tv_optional_premises(finding->encoding);
    TV_EACH (premise, optional) {
        if (defaults_only && tv_assumption_of(finding->encoding, *premise).source != TV_FROM_DEFAULT)
            continue;
        TV_PUSH(judged.arena, judged.left_out, *premise);
        TvVerdict verdict = tv_try_case(&judged).verdict;
        if (verdict.outcome != TV_RACE_FREE || (defaults_only && verdict.bounds_assumed))
            judged.left_out.count--;
    }
    return judged.left_out;
}

static TvVerdict judge_once(TvCase judged, TvFinding *finding) {
    const TvClause *disjunction = judged.only_launch ? NULL : tv_find_disjunction(judged.problem);
    *finding = (TvFinding){0};
    if (disjunction && disjunction->source == TV_FROM_HOST)
        return tv_judge_alternatives(&judged, disjunction);
    *finding = tv_try_case(&judged);
    const TvVerdict whole = tv_judge_by_cases(&judged, finding);
    if (!disjunction || whole.outcome != TV_UNKNOWN || !whole.open_pairs || judged.options->proof_only)
        return whole;
    const TvVerdict in_parts = tv_judge_alternatives(&judged, disjunction);
    return in_parts.reason ? whole : in_parts;
}

static bool is_same_result(const TvVerdict *a, const TvVerdict *b) {
    return tv_passes(a) && a->outcome == b->outcome && a->bounds_assumed <= b->bounds_assumed;
}

/* A report lists only what its proof needs, so each assumption is left out in turn. Where the bounds are
 * proved they rest on the contract, which then stays. Asking for a report never changes the verdict. */
static TvVerdict judge_sparingly(TvCase judged) {
    TvVerifyOptions full = *judged.options, plain = full;
    plain.describe_proof = false;
    judged.options = &plain;
    TvFinding first, again;
    const TvVerdict verdict = judge_once(judged, &first);
    if (!full.describe_proof || !tv_passes(&verdict))
        return verdict;
    TvCase spare = judged;
    if (first.verdict.outcome == TV_RACE_FREE)
        spare.left_out = needless_premises(judged, &first, !verdict.bounds_assumed);
    judged.options = spare.options = &full;
    TvVerdict described = judge_once(spare, &again);
    if (!is_same_result(&described, &verdict))
        described = judge_once(judged, &again);
    described = is_same_result(&described, &verdict) ? described : verdict;
    described.warnings = verdict.warnings;
    return described;
}

/* Fixed sizes can hide the pattern that a proof for all sizes rests on. */
static TvVerdict try_all_launches(TvCase judged, TvVerdict otherwise) {
    if (!tv_grid_is_allowed(judged.problem, judged.only_launch))
        return otherwise;
    judged.only_launch = NULL;
    TvVerdict verdict = judge_sparingly(judged);
    return verdict.outcome == TV_RACE_FREE ? verdict : otherwise;
}

/* A proof about one launch holds for all memory contents. */
static bool repeats_earlier_launch(const TvProblem *problem, const TvLaunch *launch) {
    for (const TvLaunch *earlier = problem->launches.items; earlier < launch; earlier++)
        if (tv_are_alike_launches(problem, earlier, launch))
            return true;
    return false;
}

static TvVerdict judge_all(TvCase judged) {
    const TvProblem *problem = judged.problem;
    bool has_verdict = !judged.options->recorded_launches_only;
    TvVerdict verdict =
        has_verdict ? judge_sparingly(judged)
                    : (TvVerdict){TV_ERROR, .reason = "--launches needs a contract with recorded launches"};
    TV_EACH (launch, problem->launches) {
        if (!judged.options->recorded_launches_only && tv_grid_is_allowed(problem, launch))
            continue;
        bool has_findings = verdict.outcome == TV_RACE || verdict.outcome == TV_UNSAFE;
        if (has_findings && !tv_passes(&verdict) && !judged.options->is_exhaustive)
            break;
        if (verdict.outcome == TV_RACE_FREE && !judged.options->keeps_recorded_contents &&
            repeats_earlier_launch(problem, launch))
            continue;
        judged.only_launch = launch;
        TvVerdict own = judge_sparingly(judged);
        if (own.outcome == TV_UNKNOWN && judged.options->recorded_launches_only &&
            !judged.options->budget_halvings)
            own = try_all_launches(judged, own);
        verdict = has_verdict ? tv_combined(judged.arena, verdict, own) : own;
        has_verdict = true;
    }
    return verdict;
}

/* The proof holds, but nothing shows that the contract admits what the program does. */
static void doubt_unchecked_launches(const TvProblem *problem, TvVerdict *verdict) {
    TV_EACH (launch, problem->launches)
        if (launch->unchecked && !verdict->reason && (tv_passes(verdict) || verdict->is_complete)) {
            verdict->outcome = verdict->outcome == TV_RACE_FREE ? TV_UNKNOWN : verdict->outcome;
            verdict->rest_is_proved = false;
            verdict->reason = launch->unchecked;
            verdict->advice = "record a smaller launch, or spell the clause more simply";
        }
}

TvVerdict tv_verify(TvArena *arena, const TvProblem *problem, const TvVerifyOptions *options) {
    if (problem->entry->unreadable) /* with no parameters, it may be only the name of machine code */
        return (TvVerdict){
            TV_UNKNOWN, .reason = problem->entry->unreadable,
            .advice = problem->entry->body->arguments.count ? "use a newer release of tileverify" : NULL};
    if (options->proof_only && !options->keeps_ensures && problem->ensures.count) {
        TvProblem *bare = tv_duplicate(arena, problem, 1, sizeof *problem);
        bare->ensures.count = 0;
        problem = bare;
    }
    TvSmt *smt = tv_smt_new(arena);
    TvLedger ledger = {.is_of_recorded_launches = options->recorded_launches_only,
                       .keeps_contents = options->keeps_recorded_contents};
    TvCase judged = {.arena = arena,
                     .smt = smt,
                     .problem = problem,
                     .options = options,
                     .ledger = &ledger,
                     .racing = TV_NEW(arena, TvRacingPair)};
    TvVerdict verdict = tv_judge_with_unconfirmed(judged, judge_all);
    tv_seal(&ledger, problem, &verdict);
    judged.ledger = NULL;
    doubt_unchecked_launches(problem, &verdict);
    if (verdict.outcome == TV_RACE && !verdict.rest_is_proved && options->suggests_fixes)
        tv_suggest_fixes(&judged, verdict.races);
    if (options->certify && tv_passes(&verdict))
        tv_certify(arena, &ledger, problem, &verdict);
    tv_smt_free(smt);
    return verdict;
}
