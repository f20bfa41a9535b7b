/* The order of the search, and what is left to say where it fails. */
#include <string.h>

#include "encoder/infer/search.h"
#include "model/acceptance.h"
#include "model/argument.h"

enum { MAX_OUTER_AXIS = 65535 }; /* that the driver takes */
enum { REPLAY_WORK = 20000000, MAX_EXCLUSIONS = 10, BUDGET_HALVINGS = 3 };

/* A race or a violation, apart from its launch. */
typedef struct {
    int kind; /* a violation's come after a race's */
    size_t first, second;
    const TvLaunch *launch;
} Finding;

typedef TV_LIST(Finding) Findings;

/* What the recorded launches themselves do. */
typedef struct {
    Findings findings;
    const TvLaunch *faulty;
    bool may_store;
} RecordedBehaviour;

static Findings findings_of(TvArena *arena, const TvProblem *problem, TvRaces races,
                            TvViolations violations) {
    Findings findings = {0};
    TV_EACH (race, races) {
        bool is_accepted = false;
        TV_EACH (entry, problem->accepted)
            is_accepted |= tv_matches_race(problem, entry, race);
        if (!is_accepted)
            TV_PUSH(arena, findings,
                    (Finding){(int)race->kind, (size_t)tv_min(race->first.site.op, race->second.site.op),
                              (size_t)tv_max(race->first.site.op, race->second.site.op), &race->launch});
    }
    TV_EACH (violation, violations) {
        bool is_accepted = false;
        TV_EACH (entry, problem->accepted)
            is_accepted |= tv_matches_violation(problem, entry, violation);
        if (!is_accepted)
            TV_PUSH(arena, findings,
                    (Finding){TV_RACE_KIND_COUNT + (int)violation->kind, violation->access.site.op, 0,
                              &violation->launch});
    }
    return findings;
}

static bool is_among(const Finding *finding, Findings findings) {
    TV_EACH (other, findings)
        if (other->kind == finding->kind && other->first == finding->first &&
            other->second == finding->second)
            return true;
    return false;
}

static bool has_real_indices(const TvSurvey *survey, const TvLaunch *launch) {
    for (size_t param = 0; param < survey->problem->params.count; param++)
        if (survey->roles[param].gives_indices &&
            (launch->is_made_up || !tv_gives_contents(&launch->arguments[param])))
            return false;
    return true;
}

static RecordedBehaviour replay_launches(const TvContractSearch *search) {
    const TvProblem *problem = search->survey.problem;
    RecordedBehaviour record = {.may_store = problem->launches.count == 0};
    TV_EACH (launch, problem->launches) {
        if (!has_real_indices(&search->survey, launch)) {
            record.may_store = true;
            continue;
        }
        TvArena *scratch = tv_arena_new();
        TvReplayResult result = search->survey.options->replay(
            scratch, problem,
            &(TvReplayRequest){launch, .max_work = 1 + REPLAY_WORK / problem->launches.count,
                               .record_steps = !record.may_store,
                               .checks = search->survey.options->checks & TV_CHECK_BOUNDS,
                               .omit_values = true});
        Findings findings = findings_of(scratch, problem, result.races, result.violations);
        record.faulty = record.faulty || findings.count == 0 ? record.faulty : launch;
        TV_EACH (finding, findings)
            TV_PUSH(search->arena, record.findings,
                    (Finding){finding->kind, finding->first, finding->second, launch});
        record.may_store |= !result.finished;
        TV_EACH (step, result.steps)
            record.may_store |= tv_op_effect(step->op->code) != TV_EFFECT_READ;
        tv_arena_free(scratch);
    }
    return record;
}

/* The tiers beyond the contents can pin the launches to what they were. Where those store nothing, the proof
 * would be about a kernel that does nothing. */
static TvTier last_tier(const TvContractSearch *search, const RecordedBehaviour *record) {
    if (search->survey.options->is_traced || !record->may_store)
        return TV_TIER_CONTENTS;
    return search->survey.launches.count > 0 ? TV_TIER_EXACT : TV_TIER_PRODUCTS;
}

/* With no launch to hold them to, guesses could prove any kernel by leaving it a single block. */
static bool allows_two_blocks(const TvContractSearch *search) {
    TvGuesser guesser = {&search->survey, .guesses = tv_kept_without(search, 0, 0)};
    const TvClause *grid = search->survey.problem->grid;
    if (grid[0].expr && grid[1].expr && grid[2].expr)
        return true;
    tv_guess(&guesser, "grid[0] + grid[1] + grid[2] > 3");
    return tv_verify_under(search, search->arena, guesser.guesses, (TvVerifyOptions){.proof_only = true})
               .outcome != TV_ERROR;
}

static TvVerdict judge(const TvContractSearch *search, TvGuesses guesses) {
    return tv_verify_under(search, search->arena, guesses,
                           (TvVerifyOptions){.checks = search->survey.options->checks});
}

static TvVerdict judge_hastily(const TvContractSearch *search, TvGuesses guesses) {
    return tv_verify_under(
        search, search->arena, guesses,
        (TvVerifyOptions){.checks = search->survey.options->checks, .budget_halvings = BUDGET_HALVINGS});
}

static Findings findings_in(const TvContractSearch *search, const TvVerdict *verdict) {
    return findings_of(search->arena, search->survey.problem, verdict->races, verdict->violations);
}

/* A bound comes last, since it excludes any large witness, whatever its cause. */
static const TvGuess *excluding(TvContractSearch *search, const TvLaunch *witness) {
    TvError ignored;
    const TvStorage *storage = tv_lay_out(search->arena, search->survey.problem, witness, &ignored);
    TvGuesses guesses = tv_guesses_up_to(&search->guesser, search->last_tier);
    const TvGuess *bound = NULL;
    TV_EACH (guess, guesses) {
        TvEvaluation result =
            storage ? tv_evaluate(search->arena, storage, guess->expr, false) : tv_evaluated(1);
        if (result.status == TV_UNDETERMINED || (result.status == TV_EVALUATED && result.value != 0))
            continue;
        if (!guess->before)
            return bound && guess->tier > TV_TIER_RELATIONS ? bound : guess;
        bound = bound ? bound : guess;
    }
    return bound;
}

static const TvGuess *grid_limit(TvContractSearch *search, const TvLaunch *witness) {
    if (search->last_tier < TV_TIER_RANGES)
        return NULL;
    TvGuesser guesser = {&search->survey, .tier = TV_TIER_RANGES};
    return tv_guess(&guesser, "grid[%d] <= %d", witness->grid[1] > MAX_OUTER_AXIS ? 1 : 2, MAX_OUTER_AXIS);
}

static bool has_new_finding(const TvContractSearch *search, const TvVerdict *verdict, Findings known,
                            Findings recorded) {
    Findings findings = findings_in(search, verdict);
    TV_EACH (finding, findings)
        if (!is_among(finding, known) && !is_among(finding, recorded))
            return true;
    return false;
}

/* One that rules out the launch of a finding that no recorded launch has; or NULL. */
static const TvGuess *next_exclusion(TvContractSearch *search, const RecordedBehaviour *record,
                                     const TvVerdict *verdict) {
    Findings findings = findings_in(search, verdict);
    const TvGuess *guess = NULL;
    TV_EACH (finding, findings)
        if (!guess && !is_among(finding, record->findings))
            guess = finding->kind == TV_RACE_KIND_COUNT + TV_LAUNCH_LIMIT
                        ? grid_limit(search, finding->launch)
                        : excluding(search, finding->launch);
    return guess;
}

/* A finding at a launch that breaks a guess may be one that the program never makes. So guesses are added
 * until each finding is at a launch that meets them all, or is one that a recorded launch has. Those that
 * changed nothing go again. Most findings show in a hasty search. */
static TvVerdict exclude_phantoms(TvContractSearch *search, const RecordedBehaviour *record,
                                  TvVerdict verdict) {
    size_t first = search->kept.count;
    const TvGuess *guess = next_exclusion(search, record, &verdict);
    for (int round = 1; guess; round++) {
        search->kept = tv_kept_without(search, 0, 0);
        TV_PUSH(search->arena, search->kept, *guess);
        verdict = judge_hastily(search, search->kept);
        guess = round < MAX_EXCLUSIONS ? next_exclusion(search, record, &verdict) : NULL;
        if (!guess) {
            verdict = judge(search, search->kept);
            guess = round < MAX_EXCLUSIONS ? next_exclusion(search, record, &verdict) : NULL;
        }
    }
    for (size_t at = search->kept.count; at-- > first;) {
        TvGuesses fewer = tv_kept_without(search, at, at + 1);
        Findings findings = findings_in(search, &verdict);
        TvVerdict other = judge_hastily(search, fewer);
        if (has_new_finding(search, &other, findings, record->findings))
            continue;
        other = judge(search, fewer);
        if (!has_new_finding(search, &other, findings, record->findings) &&
            (tv_passes(&other) || !tv_passes(&verdict))) {
            search->kept = fewer;
            verdict = other;
        }
    }
    return verdict;
}

static void search_clauses(TvContractSearch *search, RecordedBehaviour record, TvInference *inference) {
    search->last_tier = last_tier(search, &record);
    if (!record.faulty && tv_find_proof(search)) {
        if (search->survey.launches.count == 0 && !allows_two_blocks(search))
            search->kept.count = 0;
        if (search->kept.count > 0)
            inference->verdict = judge(search, search->kept);
    }
    if (search->survey.launches.count > 0)
        inference->verdict = exclude_phantoms(search, &record, inference->verdict);
}

TvInference tv_infer(TvArena *arena, const TvProblem *problem, const TvInferOptions *options) {
    TvContractSearch search = {.arena = arena, .survey = tv_survey(arena, problem, options)};
    search.guesser.survey = &search.survey;
    TvInference inference = {.verdict = judge(&search, search.kept)};
    bool passes = tv_passes(&inference.verdict);
    if ((passes && inference.verdict.bounds_proved) || inference.verdict.outcome == TV_ERROR)
        return inference;
    RecordedBehaviour record = replay_launches(&search);
    inference.faulty = record.faulty;
    inference.faulty_races = record.faulty && record.findings.items[0].kind < TV_RACE_KIND_COUNT;
    /* No launch supports a guess about an explored specialisation. */
    if (!passes && !(options->is_traced && problem->launches.count == 0))
        search_clauses(&search, record, &inference);
    for (size_t at = 0; at < search.kept.count;) {
        const TvGuess *guess = &search.kept.items[at];
        const char *why = tv_explain_guess(&search, at);
        TvVerdict without = why ? (TvVerdict){0} : judge(&search, tv_kept_without(&search, at, at + 1));
        if (tv_passes(&without)) {
            search.kept = tv_kept_without(&search, at, at + 1);
            inference.verdict = without;
            continue;
        }
        inference.is_exact |= guess->tier == TV_TIER_EXACT;
        TV_PUSH(arena, inference.clauses, (TvAmendment){TV_ADD_CLAUSE, "requires", guess->text, why});
        at++;
    }
    return inference;
}
