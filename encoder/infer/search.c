/* Add guesses until the kernel is proved; then drop and weaken them for as long as it still is. Every set
 * that is kept was itself proved, so nothing rests on the prover doing better with more facts. */
#include <string.h>

#include "encoder/infer/guess.h"
#include "encoder/verify.h"
#include "model/text.h"

/* Effort is counted in proofs, so that the result does not depend on the machine. */
enum { MAX_PROOFS = 240, MAX_EXPONENT = 30, EXPLAINING_HASTE = 4 };

typedef struct {
    TvArena *arena;
    TvSurvey survey;
    TvProblem base; /* with a grid */
    TvGuesses kept;
    int proofs;
    int haste;
} Search;

static TvProblem narrowed(const Search *search, TvArena *arena, TvGuesses guesses) {
    TvProblem problem = search->base;
    problem.requires.capacity = problem.requires.count; /* so that pushing copies them */
    TV_EACH (guess, guesses)
        TV_PUSH(arena, problem.requires, (TvClause){guess->text, guess->expr, 0, TV_FROM_CONTRACT});
    return problem;
}

static TvVerdict verify(const Search *search, TvArena *arena, TvGuesses guesses, TvVerifyOptions options) {
    TvProblem problem = narrowed(search, arena, guesses);
    options.haste = search->haste;
    options.replay = search->survey.options->replay;
    return tv_verify(arena, &problem, &options);
}

/* Keeps the guesses if they prove the kernel. An `accept` entry needs its races to be found. */
static bool adopt(Search *search, TvGuesses guesses) {
    if (search->proofs++ >= MAX_PROOFS)
        return false;
    TvArena *scratch = tv_arena_new();
    TvVerdict verdict =
        verify(search, scratch, guesses, (TvVerifyOptions){.proof_only = search->base.accepted.count == 0});
    bool is_proved = tv_passes(&verdict);
    tv_arena_free(scratch);
    if (is_proved)
        search->kept = guesses;
    return is_proved;
}

static TvGuesses without(const Search *search, size_t first, size_t end) {
    TvGuesses rest = {0};
    for (size_t i = 0; i < search->kept.count; i++)
        if (i < first || i >= end)
            TV_PUSH(search->arena, rest, search->kept.items[i]);
    return rest;
}

/* Drops what it can of a range, the later half first. Returns whether all of it went. */
static bool drop(Search *search, size_t first, size_t end, bool is_needed) {
    if (!is_needed && adopt(search, without(search, first, end)))
        return true;
    size_t middle = first + (end - first) / 2;
    if (middle > first)
        drop(search, first, middle, drop(search, middle, end, false));
    return false;
}

static bool reword(const Search *search, TvGuess *guess, const char *text) {
    guess->text = text;
    guess->expr = tv_holds_at_launches(&search->survey, text);
    guess->formula = NULL;
    return guess->expr != NULL;
}

static void weaken(Search *search, size_t at) {
    TvGuess guess = search->kept.items[at];
    TV_EACH (text, guess.weaker) {
        TvGuesses trial = without(search, 0, 0);
        if (reword(search, &trial.items[at], *text) && adopt(search, trial))
            return;
    }
}

static bool raise_by(Search *search, size_t first, size_t end, int step) {
    TvGuesses trial = without(search, 0, 0);
    bool has_changed = false;
    for (TvGuess *bound = trial.items + first; bound < trial.items + end; bound++) {
        if (bound->before && bound->exponent < MAX_EXPONENT) {
            bound->exponent = (int)tv_min(bound->exponent + step, MAX_EXPONENT);
            has_changed = reword(search, bound, tv_bound_text(search->arena, bound, bound->exponent));
        }
    }
    return has_changed && adopt(search, trial);
}

/* All bounds rise together before each does alone, so that the first does not take all the room. */
static void raise_bounds(Search *search) {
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

static void minimise(Search *search) {
    drop(search, 0, search->kept.count, true);
    for (size_t at = search->kept.count; at-- > 0;)
        weaken(search, at);
    raise_bounds(search);
}

static const char *describe_race(TvArena *arena, const TvRace *race) {
    static const char *const kinds[] = {"two blocks", "two accesses of one block", "two lanes of one store"};
    const char *first = tv_site_text(arena, &race->first.site);
    const char *second = tv_site_text(arena, &race->second.site);
    return tv_format(arena, "else %s race on `%s` at %s", kinds[race->kind], race->first.array,
                     strcmp(first, second) == 0 ? first : tv_format(arena, "%s and %s", first, second));
}

/* A reason names the two accesses, and after a colon says what stopped the prover. */
static const char *describe_doubt(TvArena *arena, const char *reason) {
    const char *end = reason ? strstr(reason, ": ") : NULL;
    return end ? tv_format(arena, "else %.*s", (int)(end - reason), reason) : "the proof needs it";
}

/* A contract is shared between machines, so its comments name files without their folders. */
static const char *without_folders(const Search *search, const char *text) {
    char *plain = tv_format(search->arena, "%s", text);
    TV_EACH (op, search->base.entry->ops) {
        const char *path = tv_site(&search->base, *op).file;
        const char *slash = path ? strrchr(path, '/') : NULL;
        for (char *found = slash ? strstr(plain, path) : NULL; found; found = strstr(found, path)) {
            const char *rest = found + (slash + 1 - path);
            memmove(found, rest, strlen(rest) + 1);
        }
    }
    return plain;
}

static const char *explain(const Search *search, size_t at) {
    TvArena *scratch = tv_arena_new();
    TvVerdict verdict = verify(search, scratch, without(search, at, at + 1), (TvVerifyOptions){0});
    const char *why = describe_doubt(search->arena, verdict.reason);
    for (size_t i = verdict.races.count; i-- > 0;)
        if (!verdict.races.items[i].accepted)
            why = describe_race(search->arena, &verdict.races.items[i]);
    why = without_folders(search, why);
    tv_arena_free(scratch);
    if (search->survey.launches.count == 0)
        return tv_format(search->arena, "to confirm: %s", why);
    return search->kept.items[at].tier >= TV_TIER_EXACT
               ? tv_format(search->arena, "exact recorded values, as a last resort: %s", why)
               : why;
}

/* The weakest that can be proved: an axis that the kernel never uses is 1, unless a launch says otherwise. */
static void free_the_grid(TvProblem *problem) {
    static const TvExpr one = {.kind = TV_EXPR_NUMBER, .number = 1};
    problem->has_grid = true;
    for (int axis = 0; axis < TV_GRID_AXES; axis++) {
        bool is_free = problem->axis_is_used[axis];
        TV_EACH (launch, problem->launches)
            is_free |= launch->grid[axis] > 1;
        problem->grid[axis] = is_free ? (TvClause){"any", NULL, 0, TV_FROM_CONTRACT}
                                      : (TvClause){"1", &one, 0, TV_FROM_CONTRACT};
    }
}

static void describe(const Search *search, bool adds_grid, TvInference *inference) {
    TvArena *arena = search->arena;
    const char *axes[TV_GRID_AXES] = {0};
    TvText notes = {.arena = arena};
    TvAmendments clauses = {0};
    for (size_t at = 0; at < search->kept.count; at++) {
        const TvGuess *guess = &search->kept.items[at];
        inference->is_exact |= guess->tier >= TV_TIER_EXACT;
        if (adds_grid && guess->formula && !axes[guess->axis]) {
            axes[guess->axis] =
                strcmp(guess->formula, "1") == 0 ? "1" : tv_format(arena, "\"%s\"", guess->formula);
            tv_appendf(&notes, "%saxis %d: %s", notes.length > 0 ? "; " : "", guess->axis,
                       explain(search, at));
        } else {
            TV_PUSH(arena, clauses,
                    (TvAmendment){TV_ADD_CLAUSE, "requires", guess->text, explain(search, at)});
        }
    }
    for (int axis = 0; axis < TV_GRID_AXES; axis++)
        axes[axis] = axes[axis] ? axes[axis] : search->base.grid[axis].text;
    if (adds_grid)
        TV_PUSH(arena, inference->amendments,
                (TvAmendment){TV_ADD_VALUE, "grid",
                              tv_format(arena, "[%s, %s, %s]", axes[0], axes[1], axes[2]),
                              notes.length > 0 ? tv_text_string(&notes) : NULL});
    TV_EACH (clause, clauses)
        TV_PUSH(arena, inference->amendments, *clause);
    inference->is_unconfirmed = search->survey.launches.count == 0 && search->kept.count > 0;
}

/* With no launch to hold them to, guesses could prove any kernel by leaving it a single block. */
static bool allows_two_blocks(const Search *search) {
    TvGuesser guesser = {&search->survey, .guesses = without(search, 0, 0)};
    const TvClause *grid = search->base.grid;
    if (grid[0].expr && grid[1].expr && grid[2].expr)
        return true;
    tv_guess(&guesser, "grid[0] + grid[1] + grid[2] > 3");
    return verify(search, search->arena, guesser.guesses, (TvVerifyOptions){.proof_only = true}).outcome !=
           TV_ERROR;
}

/* A proof that fails uses up its whole allowance, so the first round is a hasty one. */
static const struct {
    int haste;
    TvTier end;
} rounds[] = {{6, TV_TIER_EXACT}, {3, TV_TIER_COUNT}, {0, TV_TIER_COUNT}};

static TvGuesses up_to(TvGuesses guesses, TvTier tier) {
    while (guesses.count > 0 && guesses.items[guesses.count - 1].tier > tier)
        guesses.count--;
    return guesses;
}

static bool find_proof(Search *search, TvGuesser *guesser) {
    bool has_launches = search->survey.launches.count > 0;
    for (size_t round = 0; round < TV_COUNT_OF(rounds); round++) {
        search->haste = rounds[round].haste;
        for (TvTier tier = TV_TIER_NONE; tier < (has_launches ? rounds[round].end : TV_TIER_TIGHT); tier++) {
            if (tier > guesser->tier) {
                guesser->tier = tier;
                tv_guess_tier(guesser);
            }
            TvGuesses guesses = up_to(guesser->guesses, tier);
            bool is_new =
                tier == TV_TIER_NONE || (guesses.count > 0 && guesses.items[guesses.count - 1].tier == tier);
            if (is_new && adopt(search, guesses)) {
                minimise(search);
                return has_launches || search->kept.count == 0 || allows_two_blocks(search);
            }
        }
    }
    return false;
}

TvInference tv_infer(TvArena *arena, const TvProblem *problem, const TvInferOptions *options) {
    Search search = {.arena = arena, .survey = tv_survey(arena, problem, options), .base = *problem};
    TvGuesser guesser = {.survey = &search.survey};
    TvInference inference = {0};
    if (!problem->has_grid)
        free_the_grid(&search.base);
    inference.is_proved = find_proof(&search, &guesser);
    if (inference.is_proved) {
        search.haste = (int)tv_min(search.haste, EXPLAINING_HASTE);
        describe(&search, !problem->has_grid, &inference);
        return inference;
    }
    search.base = *problem;
    search.proofs = search.haste = 0;
    inference.is_proved = !problem->has_grid && adopt(&search, (TvGuesses){0});
    bool has_launches = problem->launches.count > 0;
    if (!inference.is_proved)
        inference.verdict = verify(&search, arena, has_launches ? guesser.guesses : (TvGuesses){0},
                                   (TvVerifyOptions){.recorded_launches_only = has_launches});
    return inference;
}
