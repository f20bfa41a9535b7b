/* Add guesses until the kernel is proved; then drop and weaken them for as long as it still is. Every set
 * that is kept was itself proved, so nothing rests on the prover doing better with more facts. */
#include "encoder/infer/search.h"

#include "model/acceptance.h"

enum { MAX_EXPONENT = 30 };

TvFaults tv_faults_of(TvArena *arena, const TvProblem *problem, TvRaces races, TvViolations violations) {
    TvFaults faults = {0};
    TV_EACH (race, races) {
        bool is_accepted = false;
        TV_EACH (entry, problem->accepted)
            is_accepted |= tv_matches_race(problem, entry, race);
        if (!is_accepted)
            TV_PUSH(arena, faults,
                    (TvFault){(int)race->kind, (size_t)tv_min(race->first.site.op, race->second.site.op),
                              (size_t)tv_max(race->first.site.op, race->second.site.op), &race->launch,
                              .race = race});
    }
    TV_EACH (violation, violations) {
        bool is_accepted = false;
        TV_EACH (entry, problem->accepted)
            is_accepted |= tv_matches_violation(problem, entry, violation);
        if (!is_accepted)
            TV_PUSH(arena, faults,
                    (TvFault){TV_RACE_KIND_COUNT + (int)violation->kind, violation->access.site.op,
                              violation->access.site.op, &violation->launch, .violation = violation});
    }
    return faults;
}

TvVerdict tv_verify_under(const TvContractSearch *search, TvArena *arena, TvGuesses guesses,
                          TvVerifyOptions options) {
    TvProblem *problem = tv_duplicate(arena, search->survey.problem, 1, sizeof(TvProblem));
    problem->requires.capacity = problem->requires.count; /* so that pushing copies them */
    TV_EACH (guess, guesses)
        TV_PUSH(arena, problem->requires, (TvClause){guess->text, guess->expr, 0, TV_FROM_CONTRACT});
    if (search->survey.options->proved_launches > 0)
        problem->launches.count = search->survey.options->proved_launches;
    options.replay = search->survey.options->replay;
    if (options
            .proof_only) /* the checker accepts a proof only if its bounds are proved or listed as assumed */
        options.checks |= TV_CHECK_BOUNDS;
    return tv_verify(arena, problem, &options);
}

static TvVerdict judge(TvContractSearch *search, TvGuesses guesses, TvVerifyOptions options) {
    TvVerdict verdict = tv_verify_under(search, search->arena, guesses, options);
    TvFaults faults = tv_faults_of(search->arena, search->survey.problem, verdict.races, verdict.violations);
    TV_EACH (fault, faults)
        TV_PUSH(search->arena, search->counterexamples, *fault);
    return verdict;
}

TvVerdict tv_judge_guesses(TvContractSearch *search, TvGuesses guesses, int budget_halvings) {
    return judge(
        search, guesses,
        (TvVerifyOptions){.checks = search->survey.options->checks, .budget_halvings = budget_halvings});
}

void tv_search_recorded_sizes(TvContractSearch *search, TvGuesses guesses) {
    TvInferOptions options = *search->survey.options;
    options.proved_launches = 1;
    TvContractSearch first = *search;
    first.survey.options = &options;
    if (search->survey.launches.count > 0)
        judge(&first, guesses,
              (TvVerifyOptions){.checks = options.checks & TV_CHECK_BOUNDS,
                                .recorded_launches_only = true,
                                .budget_halvings = TV_INFER_COMMENT_HALVINGS});
    search->counterexamples = first.counterexamples;
}

bool tv_meets_guesses(const TvContractSearch *search, const TvFault *fault, TvGuesses guesses) {
    TvArena *scratch = tv_arena_new();
    const TvStorage *storage = tv_lay_out(scratch, search->survey.problem, fault->launch, &(TvError){0});
    bool meets = storage != NULL;
    for (size_t i = 0; meets && i < guesses.count; i++) {
        TvEvaluation result = tv_evaluate(scratch, storage, guesses.items[i].expr, false);
        meets = result.status == TV_EVALUATED && result.value != 0;
    }
    tv_arena_free(scratch);
    return meets;
}

/* Until there is a fallback, a proof of the races alone is still of use. */
static bool is_refuted(const TvContractSearch *search, TvGuesses guesses) {
    TV_EACH (fault, search->counterexamples) {
        bool is_of_bounds = fault->violation && (fault->violation->kind == TV_OUT_OF_BOUNDS ||
                                                 fault->violation->kind == TV_BROKEN_ASSUMPTION);
        if ((fault->race || (is_of_bounds && search->checks && search->has_fallback)) &&
            tv_meets_guesses(search, fault, guesses))
            return true;
    }
    return false;
}

/* Keeps the guesses if they prove the kernel. An `accept` entry needs its findings to be found. */
static bool adopt(TvContractSearch *search, TvGuesses guesses) {
    if (search->effort <= 0 || is_refuted(search, guesses))
        return false;
    TvArena *scratch = tv_arena_new();
    TvVerdict verdict =
        tv_verify_under(search, scratch, guesses,
                        (TvVerifyOptions){.checks = search->checks,
                                          .proof_only = search->survey.problem->accepted.count == 0,
                                          .budget_halvings = search->budget_halvings});
    bool is_proved = tv_passes(&verdict) && !(search->checks && verdict.bounds_assumed);
    if (tv_passes(&verdict) && !search->has_fallback) {
        search->has_fallback = true;
        search->fallback = guesses;
        search->fallback_halvings = search->budget_halvings;
    }
    tv_arena_free(scratch);
    search->effort -= 1 + (int64_t)search->survey.problem->entry->ops.count / TV_INFER_OPS_PER_UNIT +
                      (1 << (TV_INFER_QUICK_HALVINGS - search->budget_halvings)) / (is_proved ? 4 : 1);
    if (is_proved)
        search->kept = guesses;
    return is_proved;
}

TvGuesses tv_kept_without(const TvContractSearch *search, size_t first, size_t end) {
    TvGuesses rest = {0};
    for (size_t i = 0; i < search->kept.count; i++)
        if (i < first || i >= end)
            TV_PUSH(search->arena, rest, search->kept.items[i]);
    return rest;
}

/* Drops what it can of a range, the later half first. Returns whether all of it went. */
static bool drop(TvContractSearch *search, size_t first, size_t end, bool is_needed) {
    if (!is_needed && adopt(search, tv_kept_without(search, first, end)))
        return true;
    size_t middle = first + (end - first) / 2;
    if (middle > first)
        drop(search, first, middle, drop(search, middle, end, false));
    return false;
}

/* Of a few guesses about contents most are needed. A counterexample shows so sooner than a proof fails, but
 * for packed sequences, and will also be the clause's comment. */
static void drop_one_by_one(TvContractSearch *search) {
    for (size_t at = search->kept.count; at-- > 0;) {
        TvGuesses fewer = tv_kept_without(search, at, at + 1);
        if (!is_refuted(search, fewer) && !tv_has_packed_sequences(&search->survey))
            tv_search_recorded_sizes(search, fewer);
        adopt(search, fewer);
    }
}

static bool reword(const TvContractSearch *search, TvGuess *guess, const char *text) {
    guess->text = text;
    guess->expr = tv_parse_guess(&search->survey, text);
    return guess->expr && tv_holds_at_launches(&search->survey, guess->expr);
}

static void weaken(TvContractSearch *search, size_t at) {
    TvGuess guess = search->kept.items[at];
    TV_EACH (text, guess.weaker) {
        TvGuesses attempt = tv_kept_without(search, 0, 0);
        if (reword(search, &attempt.items[at], *text) && adopt(search, attempt))
            return;
    }
}

static bool raise_by(TvContractSearch *search, size_t first, size_t end, int step) {
    TvGuesses attempt = tv_kept_without(search, 0, 0);
    bool has_changed = false;
    for (TvGuess *bound = attempt.items + first; bound < attempt.items + end; bound++) {
        if (bound->before && bound->exponent < MAX_EXPONENT) {
            bound->exponent = (int)tv_min(bound->exponent + step, MAX_EXPONENT);
            has_changed = reword(search, bound, tv_bound_text(search->arena, bound, bound->exponent));
        }
    }
    return has_changed && adopt(search, attempt);
}

/* All bounds rise together before each does alone, so that the first does not take all the room. */
static void raise_bounds(TvContractSearch *search) {
    for (int step = 16; step > 0; step /= 2)
        raise_by(search, 0, search->kept.count, step);
    size_t bounds = 0;
    TV_EACH (guess, search->kept)
        bounds += guess->before != NULL;
    for (size_t at = 0; bounds > 1 && at < search->kept.count; at++)
        if (raise_by(search, at, at + 1, 1))
            for (int step = 16; step > 0; step /= 2)
                raise_by(search, at, at + 1, step);
}

/* Most attempts to drop guesses fail, so they get the smallest budget that the proof can bear. */
static void lower_budget(TvContractSearch *search) {
    int needed = search->budget_halvings;
    search->budget_halvings = TV_INFER_QUICK_HALVINGS;
    while (search->budget_halvings > needed && !adopt(search, search->kept))
        search->budget_halvings--;
}

static void minimise(TvContractSearch *search) {
    size_t count = search->kept.count;
    bool are_few = count == 0 || (count <= TV_INFER_FEW_CLAUSES &&
                                  search->kept.items[count - 1].tier <= TV_TIER_RARE_CONTENTS);
    if (!are_few || tv_has_packed_sequences(&search->survey))
        lower_budget(search);
    if (are_few)
        drop_one_by_one(search);
    else
        drop(search, 0, count, true);
    for (size_t at = search->kept.count; at-- > 0;)
        weaken(search, at);
    raise_bounds(search);
}

static bool climb(TvContractSearch *search, int budget_halvings, TvTier first, TvTier last) {
    search->budget_halvings = budget_halvings;
    size_t tried = SIZE_MAX;
    for (TvTier tier = first; tier <= last && tier <= search->last_tier; tier++) {
        TvGuesses guesses = tv_guesses_up_to(&search->guesser, tier);
        if (guesses.count != tried && adopt(search, guesses))
            return true;
        tried = guesses.count;
    }
    return false;
}

/* The first rounds have small budgets. A doubt about the bounds fails no gate, so the last rounds are for
 * races alone. */
static bool find_any_proof(TvContractSearch *search) {
    search->checks = search->survey.options->checks & TV_CHECK_BOUNDS;
    bool has_many_tiers = search->last_tier > TV_TIER_RARE_CONTENTS;
    /* On the smallest budget, packed sequences are proved only once the guesses have pinned their sizes. */
    bool starts_quickly = has_many_tiers && !tv_has_packed_sequences(&search->survey);
    if ((starts_quickly && climb(search, TV_INFER_QUICK_HALVINGS, TV_TIER_NONE, TV_TIER_PRODUCTS)) ||
        climb(search, TV_INFER_USUAL_HALVINGS, TV_TIER_NONE, TV_TIER_TIGHT))
        return true;
    if (!has_many_tiers && !search->has_fallback &&
        climb(search, TV_INFER_PATIENT_HALVINGS, TV_TIER_CONTENTS, TV_TIER_RARE_CONTENTS))
        return true;
    search->checks = 0;
    if (!search->has_fallback)
        return has_many_tiers &&
               (climb(search, TV_INFER_PATIENT_HALVINGS, TV_TIER_CONTENTS, TV_TIER_RELATIONS) ||
                climb(search, TV_INFER_USUAL_HALVINGS, TV_TIER_EXACT, TV_TIER_EXACT));
    search->kept = search->fallback;
    search->budget_halvings = search->fallback_halvings;
    return true;
}

bool tv_find_proof(TvContractSearch *search) {
    search->effort = TV_INFER_EFFORT_TO_FIND;
    if (!find_any_proof(search))
        return false;
    search->effort = TV_INFER_EFFORT_TO_MINIMISE;
    minimise(search);
    if (search->kept.count <= TV_INFER_MAX_CLAUSES)
        return true;
    search->kept.count = 0;
    return false;
}
