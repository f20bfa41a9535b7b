/* The order of the search, and what is left to say where it fails. */
#include "encoder/filled.h"
#include "encoder/infer/search.h"
#include "model/argument.h"
#include "model/op.h"

enum { MAX_OUTER_AXIS = 65535 }; /* that the driver takes */

/* What the recorded launches themselves do. */
typedef struct {
    TvFaults findings;
    const TvLaunch *faulty;
    bool may_store;
} RecordedBehaviour;

static bool is_among(const TvFault *finding, TvFaults findings) {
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
            &(TvReplayRequest){launch, .max_work = 1 + TV_INFER_REPLAY_WORK / problem->launches.count,
                               .record_steps = !record.may_store,
                               .checks = search->survey.options->checks & TV_CHECK_BOUNDS,
                               .omit_values = true});
        TvFaults findings = tv_faults_of(scratch, problem, result.races, result.violations);
        record.faulty = record.faulty || findings.count == 0 ? record.faulty : launch;
        TV_EACH (finding, findings)
            TV_PUSH(search->arena, record.findings,
                    (TvFault){finding->kind, finding->first, finding->second, .launch = launch});
        record.may_store |= !result.finished;
        TV_EACH (step, result.steps)
            record.may_store |= tv_op_effect(step->op->code) != TV_EFFECT_READ;
        tv_arena_free(scratch);
    }
    return record;
}

static TvTier last_tier(const TvContractSearch *search, const RecordedBehaviour *record) {
    const TvInferOptions *options = search->survey.options;
    /* An explored specialisation gets its guesses from one that was launched, if there is one. */
    if (options->is_traced)
        return search->survey.launches.count > 0 || options->is_never_launched ? TV_TIER_RARE_CONTENTS
                                                                               : TV_TIER_NONE;
    if (!record->may_store)
        return TV_TIER_RELATIONS;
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

static TvFaults findings_in(const TvContractSearch *search, const TvVerdict *verdict) {
    return tv_faults_of(search->arena, search->survey.problem, verdict->races, verdict->violations);
}

typedef enum { FAR_FETCHED, MERE_BOUND, UNRELATED, RELATED, LIKELIEST_CAUSE } Relevance;

/* A counterexample breaks many guesses by chance. One about an array in the faulty address is the likeliest
 * cause: its range for a violation, and any other for a race. Pieces leave no hole if they meet exactly. A
 * bound excludes any large one, whatever its cause. */
static Relevance relevance(const TvContractSearch *search, const TvGuess *guess, const TvFault *fault) {
    const TvIndexSources *locators = search->survey.clues.locators;
    if (guess->tier == TV_TIER_NONE)
        return LIKELIEST_CAUSE;
    if (guess->before || guess->tier > TV_TIER_RELATIONS)
        return guess->before ? MERE_BOUND : FAR_FETCHED;
    if (fault->kind == TV_RACE_KIND_COUNT + TV_UNWRITTEN && guess->arrays)
        return guess->leaves_no_hole ? LIKELIEST_CAUSE : UNRELATED;
    if (!(guess->arrays & (locators[fault->first] | locators[fault->second])))
        return UNRELATED;
    return guess->is_range == !fault->race ? LIKELIEST_CAUSE : RELATED;
}

static const TvGuess *excluding(TvContractSearch *search, const TvFault *fault) {
    TvError ignored;
    const TvStorage *storage = tv_lay_out(search->arena, search->survey.problem, fault->launch, &ignored);
    TvGuesses guesses = tv_guesses_up_to(&search->guesser, search->last_tier);
    const TvGuess *best = NULL;
    TV_EACH (guess, guesses) {
        if (!storage || (best && relevance(search, guess, fault) <= relevance(search, best, fault)))
            continue;
        TvEvaluation result = tv_evaluate(search->arena, storage, guess->expr, false);
        if (result.status != TV_UNDETERMINED && (result.status != TV_EVALUATED || result.value == 0))
            best = guess;
    }
    return best;
}

static const TvGuess *grid_limit(TvContractSearch *search, const TvLaunch *counterexample) {
    if (search->last_tier < TV_TIER_RANGES)
        return NULL;
    TvGuesser guesser = {&search->survey, .tier = TV_TIER_RANGES};
    return tv_guess(&guesser, "grid[%d] <= %d", counterexample->grid[1] > MAX_OUTER_AXIS ? 1 : 2,
                    MAX_OUTER_AXIS);
}

/* A larger budget would make no difference. */
static bool is_settled(const TvContractSearch *search, const TvVerdict *verdict) {
    return tv_passes(verdict)
               ? !verdict->bounds_assumed || !(search->survey.options->checks & TV_CHECK_BOUNDS)
               : verdict->outcome == TV_RACE;
}

static bool has_new_finding(const TvContractSearch *search, const TvVerdict *verdict, TvFaults known,
                            TvFaults recorded) {
    TvFaults findings = findings_in(search, verdict);
    TV_EACH (finding, findings)
        if (!is_among(finding, known) && !is_among(finding, recorded))
            return true;
    return false;
}

/* One that rules out the launch of a finding that no recorded launch has; or NULL. */
static const TvGuess *next_exclusion(TvContractSearch *search, const RecordedBehaviour *record,
                                     const TvVerdict *verdict) {
    TvFaults findings = findings_in(search, verdict);
    const TvGuess *guess = NULL;
    TV_EACH (finding, findings)
        if (!guess && !is_among(finding, record->findings))
            guess = finding->kind == TV_RACE_KIND_COUNT + TV_LAUNCH_LIMIT
                        ? grid_limit(search, finding->launch)
                        : excluding(search, finding);
    return guess;
}

/* By a counterexample that only it rules out. Where the fault remains all the same, an index out of its range
 * would still be the wrong way to show it. */
static bool is_known_to_be_needed(const TvContractSearch *search, size_t at, TvFaults known,
                                  TvFaults recorded) {
    const TvGuess *guess = &search->kept.items[at];
    TvGuesses fewer = tv_kept_without(search, at, at + 1);
    TV_EACH (fault, search->counterexamples) {
        bool is_new = !is_among(fault, known) && !is_among(fault, recorded);
        bool misleads = guess->is_range && relevance(search, guess, fault) == LIKELIEST_CAUSE;
        if ((is_new || misleads) && tv_meets_guesses(search, fault, fewer) &&
            !tv_meets_guesses(search, fault, search->kept))
            return true;
    }
    return false;
}

/* Drops the guesses from `first` on that change nothing. Only the last step is taken on the full budget. */
static TvVerdict prune(TvContractSearch *search, size_t first, TvFaults recorded, TvVerdict verdict) {
    TvGuesses all = search->kept;
    TvFaults known = findings_in(search, &verdict);
    TvVerdict last = verdict;
    for (size_t at = all.count; at-- > first;) {
        if (is_known_to_be_needed(search, at, known, recorded))
            continue;
        TvGuesses fewer = tv_kept_without(search, at, at + 1);
        TvVerdict other = tv_judge_guesses(search, fewer, TV_INFER_USUAL_HALVINGS);
        if (!has_new_finding(search, &other, known, recorded) &&
            (tv_passes(&other) || !tv_passes(&verdict))) {
            search->kept = fewer;
            last = other;
        }
    }
    if (search->kept.count < all.count && !is_settled(search, &last))
        last = tv_judge_guesses(search, search->kept, 0);
    if (!has_new_finding(search, &last, known, recorded))
        return last;
    search->kept = all;
    return verdict;
}

/* One clause takes the place of those about sizes, from `first` on. */
static bool pin_launches(TvContractSearch *search, size_t first) {
    const TvGuess *pin =
        search->last_tier == TV_TIER_EXACT
            ? tv_guess_recorded_launches(&(TvGuesser){&search->survey, .tier = TV_TIER_EXACT})
            : NULL;
    if (!pin)
        return false;
    for (size_t at = search->kept.count; at-- > first;)
        if (search->kept.items[at].tier > TV_TIER_RARE_CONTENTS)
            search->kept = tv_kept_without(search, at, at + 1);
    TV_PUSH(search->arena, search->kept, *pin);
    return true;
}

/* A finding at a launch that breaks a guess may be one that the program never makes. So guesses are added
 * until each finding is at a launch that meets them all, or is one that a recorded launch has.
 * Most findings show on a small budget. */
static TvVerdict exclude_spurious(TvContractSearch *search, const RecordedBehaviour *record,
                                  TvVerdict verdict) {
    size_t first = search->kept.count;
    const TvGuess *guess = next_exclusion(search, record, &verdict);
    for (int round = 1; guess; round++) {
        search->kept = tv_kept_without(search, 0, 0);
        TV_PUSH(search->arena, search->kept, *guess);
        verdict = tv_judge_guesses(search, search->kept, TV_INFER_USUAL_HALVINGS);
        guess = round < TV_INFER_MAX_EXCLUSIONS ? next_exclusion(search, record, &verdict) : NULL;
        if (!guess && !is_settled(search, &verdict)) {
            verdict = tv_judge_guesses(search, search->kept, 0);
            guess = round < TV_INFER_MAX_EXCLUSIONS ? next_exclusion(search, record, &verdict) : NULL;
        }
    }
    if (next_exclusion(search, record, &verdict) && pin_launches(search, first))
        verdict = tv_judge_guesses(search, search->kept, 0);
    return prune(search, first, record->findings, verdict);
}

static TvIndexSources routing_tables(const TvSurvey *survey) {
    TvIndexSources arrays = 0;
    TV_EACH (counted, survey->clues.counted)
        arrays |= tv_contents_source(counted->table) | tv_contents_source(counted->count);
    return arrays;
}

/* Each search is slow where many pairs stay open, and the kernel will not be proved. So it gets all the
 * likely ranges at once, and only a few guesses more. The facts about routing tables only help together. */
static TvVerdict exclude_spurious_at_once(TvContractSearch *search, const RecordedBehaviour *record,
                                          TvVerdict verdict) {
    if (!next_exclusion(search, record, &verdict))
        return verdict;
    TvGuesses likely = tv_guesses_up_to(&search->guesser, TV_TIER_CONTENTS);
    const TvIndexSources tables = routing_tables(&search->survey);
    TV_EACH (guess, likely)
        if ((guess->arrays & tables) ? search->kept.count < TV_INFER_MAX_CLAUSES
                                     : guess->is_range && search->kept.count < TV_INFER_MAX_EXCLUSIONS)
            TV_PUSH(search->arena, search->kept, *guess);
    for (int round = 1;; round++) {
        verdict = tv_judge_guesses(search, search->kept, TV_INFER_USUAL_HALVINGS);
        const TvGuess *guess =
            round < TV_INFER_MAX_SLOW_SEARCHES ? next_exclusion(search, record, &verdict) : NULL;
        if (!guess)
            return verdict;
        TV_PUSH(search->arena, search->kept, *guess);
    }
}

/* What another specialisation of the function needs, this one most likely needs too. */
static bool adopt_hints(TvContractSearch *search, TvInference *inference) {
    TvGuesser guesser = {&search->survey, .tier = TV_TIER_CONTENTS};
    const TvInferOptions *options = search->survey.options;
    TvAmendments hints = tv_adapt_clauses(search->arena, search->survey.problem, options, options->hints);
    TV_EACH (hint, hints)
        tv_guess(&guesser, "%s", hint->text);
    if (guesser.guesses.count == 0)
        return false;
    TvVerdict verdict = tv_judge_guesses(search, guesser.guesses, TV_INFER_USUAL_HALVINGS);
    if (!tv_passes(&verdict) || !is_settled(search, &verdict))
        return false;
    search->kept = guesser.guesses;
    inference->verdict = verdict;
    return true;
}

static void search_tiers(TvContractSearch *search, RecordedBehaviour record, TvInference *inference) {
    if (!record.faulty && adopt_hints(search, inference))
        return;
    if (!record.faulty && tv_find_proof(search)) {
        if (search->survey.launches.count == 0 && !allows_two_blocks(search))
            search->kept.count = 0;
        if (search->kept.count > 0)
            inference->verdict = tv_judge_guesses(search, search->kept, 0);
    }
    bool is_slow =
        search->kept.count == 0 && search->last_tier <= TV_TIER_RARE_CONTENTS &&
        (inference->verdict.open_pairs > TV_INFER_MAX_OPEN_PAIRS || routing_tables(&search->survey));
    if (search->survey.launches.count > 0 || search->survey.options->is_traced)
        inference->verdict =
            (is_slow ? exclude_spurious_at_once : exclude_spurious)(search, &record, inference->verdict);
}

/* A proof warns of each write that can never run. */
static bool has_idle_write(const TvContractSearch *search, const TvVerdict *verdict) {
    const TvOp *const *ops = search->survey.problem->entry->ops.items;
    TV_EACH (warning, verdict->warnings)
        if (warning->has_site && !warning->has_launch && tv_op_is_access(ops[warning->site.op]) &&
            tv_writes(ops[warning->site.op]))
            return true;
    return false;
}

/* Guesses about sizes can pin the launches to what they were. Where those store nothing, the proof would be
 * about a kernel that does nothing. */
static void search_clauses(TvContractSearch *search, RecordedBehaviour record, TvInference *inference) {
    TvVerdict first = inference->verdict;
    search->last_tier = last_tier(search, &record);
    search->guesser.spares_sizes = !record.may_store;
    search_tiers(search, record, inference);
    bool limits_sizes = false;
    TV_EACH (guess, search->kept)
        limits_sizes |= guess->tier > TV_TIER_RARE_CONTENTS;
    if (record.may_store || !limits_sizes || !has_idle_write(search, &inference->verdict))
        return;
    search->last_tier = TV_TIER_RARE_CONTENTS;
    search->kept.count = 0;
    search->has_fallback = false;
    inference->verdict = first;
    search_tiers(search, record, inference);
}

TvInference tv_infer_contract(TvArena *arena, const TvProblem *problem, const TvInferOptions *options) {
    TvContractSearch search = {.arena = arena, .survey = tv_survey(arena, problem, options)};
    search.guesser.survey = &search.survey;
    TvInference inference = {.verdict = tv_judge_guesses(&search, search.kept, 0)};
    bool passes = tv_passes(&inference.verdict);
    if ((passes && inference.verdict.bounds_proved) || inference.verdict.outcome == TV_ERROR)
        return inference;
    RecordedBehaviour record = replay_launches(&search);
    inference.faulty = record.faulty;
    inference.faulty_races = record.findings.count > 0 && record.findings.items[0].kind < TV_RACE_KIND_COUNT;
    TV_EACH (fact, problem->likely)
        tv_guess(&search.guesser, "%s", fact->text);
    if (!passes && (last_tier(&search, &record) > TV_TIER_NONE || problem->likely.count > 0))
        search_clauses(&search, record, &inference);
    for (size_t at = 0; at < search.kept.count;) {
        const TvGuess *guess = &search.kept.items[at];
        const char *why = tv_explain_guess(&search, at);
        TvVerdict without =
            why ? (TvVerdict){0} : tv_judge_guesses(&search, tv_kept_without(&search, at, at + 1), 0);
        if (tv_passes(&without)) {
            search.kept = tv_kept_without(&search, at, at + 1);
            inference.verdict = without;
            continue;
        }
        inference.is_exact |= guess->tier == TV_TIER_EXACT;
        TV_PUSH(arena, inference.clauses, (TvAmendment){TV_ADD_CLAUSE, "requires", guess->text, why});
        at++;
    }
    if (!record.faulty)
        tv_doubt_invented_contents(arena, problem, &inference.verdict);
    return inference;
}

TvAmendments tv_likely_facts(TvArena *arena, const TvProblem *problem, const TvInferOptions *options) {
    TvAmendments facts = {0};
    TvIndexSources given = 0;
    TV_EACH (launch, problem->launches)
        for (size_t param = 0; param < problem->params.count; param++)
            given |= tv_gives_contents(&launch->arguments[param]) ? tv_contents_source(param) : 0;
    if (!given)
        return facts;
    TvSurvey survey = tv_survey(arena, problem, options);
    TvGuesses guesses = tv_guesses_up_to(&(TvGuesser){.survey = &survey}, TV_TIER_RARE_CONTENTS);
    TvGuesser plain = {.survey = &survey};
    TV_EACH (guess, guesses)
        if ((guess->arrays & given) && (guess->tier == TV_TIER_CONTENTS || guess->leaves_no_hole))
            tv_guess(&plain, "%s",
                     guess->is_range_of_lengths && guess->weaker.count > 0 ? guess->weaker.items[0]
                                                                           : guess->text);
    guesses = tv_guesses_up_to(&plain, TV_TIER_NONE);
    TV_EACH (guess, guesses)
        TV_PUSH(arena, facts, (TvAmendment){.kind = TV_ADD_CLAUSE, .key = "likely", .text = guess->text});
    return facts;
}
