#include "encoder/search/synchronise.h"

#include "encoder/check/rules.h"
#include "encoder/search/budgets.h"
#include "encoder/search/protocol.h"
#include "encoder/search/state.h"

bool tv_uses_release_and_acquire(const TvEncoding *encoding) {
    bool releases = false, acquires = false;
    TV_EACH (access, encoding->accesses) {
        releases |= tv_releases(*access);
        acquires |= tv_acquires(*access);
    }
    return releases && acquires;
}

static const char *const ARGUMENTS[TV_RULE_KIND_COUNT] = {
    [TV_RULE_LOCK] = "Lock: both accesses hold the same lock, which is only taken by an acquire and freed "
                     "once by its holder's release.",
    [TV_RULE_FLAG] = "Flag: the later access follows an acquire of a value that only releases after the "
                     "earlier one can leave.",
    [TV_RULE_FLAG_INDUCTION] =
        "Flag induction: every flag value from the earlier access's release on is left by a release that "
        "follows it, and the later access follows an acquire of one.",
    [TV_RULE_COUNT] = "Count: the later access follows an acquire of a count that takes in every arrival, "
                      "one of which is a release after the earlier access.",
    [TV_RULE_CLAIM] = "Claim: each access needs an update to have found a value that only one update can "
                      "find, since nothing writes it again.",
    [TV_RULE_TURN] = "Turn: each access needs an add to have found a count that only one add can find, since "
                     "any reset comes after all of them.",
    [TV_RULE_LAST_ITERATION] =
        "The two are in token order within an iteration, and no iteration follows one that leaves the loop."};

static const char RELAY[] =
    "Relay: the later access follows an acquire of a value that only releases after the "
    "earlier one can leave, directly or by way of other blocks.";

/* The rule instances that have no fault. */
typedef struct {
    TvRuleGuesses accepted;
    TvTerm uncovered; /* holds of the pair's instances that none of them deals with */
} Cover;

/* Most guesses are wrong, and one hard query about a wrong guess could use up the solver's budget. So all
 * are first tried briefly, and those that stay undecided are put off. */
typedef struct {
    TvEncoding *encoding;
    TvPair *pair;
    Cover cover;
    TvAnswer answer; /* on whether any instances are left */
    TvRuleGuesses put_off;
    TvTerms refuted;
    TvMap satisfiable; /* faults; different guesses often have the same */
} RuleSearch;

static bool is_spent(const RuleSearch *search) {
    return tv_smt_is_exhausted(search->encoding->logic->smt);
}

/* The checker finds a refutation only under the very formula that it builds. */
static TvAnswer refute(RuleSearch *search, TvTerm formula, TvEffort effort) {
    if (is_spent(search))
        return TV_UNDECIDED;
    const TvAnswer answer = tv_has_refutation(search->encoding, search->pair->race, formula)
                                ? TV_UNSATISFIABLE
                                : tv_refute_with(search->encoding, search->pair, formula, effort);
    if (answer == TV_UNSATISFIABLE)
        TV_PUSH(search->encoding->arena, search->refuted, formula);
    return answer;
}

static bool is_covered(RuleSearch *search, TvEffort effort) {
    search->answer = refute(search, search->cover.uncovered, effort);
    return search->answer == TV_UNSATISFIABLE;
}

static TvRuleInstance instance_after(const RuleSearch *search, Cover cover, TvRuleGuess guess) {
    TvRuleScope scope = tv_scope_after(search->encoding, cover.uncovered);
    guess.set = guess.set ? tv_positive(tv_indicator(guess.set)) : NULL; /* as it comes out of a hint */
    const TvRuleInstance instance = tv_rule_instance(&scope, &search->pair->a, &search->pair->b, guess);
    TvLogic *logic = search->encoding->logic;
    logic->side_count = scope.sides > logic->side_count ? scope.sides : logic->side_count;
    return instance;
}

static Cover extended(const RuleSearch *search, Cover cover, TvRuleGuess guess, TvTerm applies) {
    if (tv_is_false(applies))
        return cover;
    cover.accepted.capacity = 0; /* so that the shorter list is left as it is */
    TV_PUSH(search->encoding->arena, cover.accepted, guess);
    return (Cover){cover.accepted, tv_and(cover.uncovered, tv_not(applies))};
}

static bool follow(RuleSearch *search, TvRuleGuess guess, TvRuleInstance instance, TvEffort effort) {
    if (tv_is_false(instance.applies))
        return false;
    TV_EACH (fault, instance.faults) {
        TvTerm formula = tv_and(search->cover.uncovered, tv_and(instance.applies, *fault));
        const TvAnswer answer =
            tv_lookup(&search->satisfiable, formula) ? TV_SATISFIABLE : refute(search, formula, effort);
        if (answer == TV_SATISFIABLE)
            tv_insert(&search->satisfiable, formula);
        if (answer == TV_UNDECIDED && effort != TV_EFFORT_FULL)
            TV_PUSH(search->encoding->arena, search->put_off, guess);
        if (answer != TV_UNSATISFIABLE)
            return false;
    }
    search->cover = extended(search, search->cover, guess, instance.applies);
    return is_covered(search, effort);
}

/* A brief effort leaves out bit-vectors, without which arrivals that set bits get nowhere. */
static bool by_guess(RuleSearch *search, TvRuleGuess guess, TvEffort effort) {
    if (guess.numbering && tv_is_value(guess.value, 0))
        effort = TV_EFFORT_FULL;
    return !is_spent(search) && follow(search, guess, instance_after(search, search->cover, guess), effort);
}

/* Where either access may be the earlier one, the two directions take turns. */
static bool by_rule(RuleSearch *search, TvRuleGuesses (*guess_at)(TvTopic), bool is_directed) {
    if (is_spent(search))
        return false;
    const TvRuleScope scope = tv_scope_after(search->encoding, search->encoding->logic->truth);
    const TvInstance *a = &search->pair->a, *b = &search->pair->b;
    TvRuleGuesses guesses[] = {guess_at((TvTopic){scope, a, b}), {0}};
    if (is_directed)
        guesses[1] = guess_at((TvTopic){scope, b, a});
    TV_EACH (guess, guesses[1])
        guess->is_reversed = true;
    for (size_t i = 0; i < guesses[0].count || i < guesses[1].count; i++)
        for (size_t direction = 0; direction < TV_COUNT_OF(guesses); direction++)
            if (i < guesses[direction].count &&
                by_guess(search, guesses[direction].items[i], TV_EFFORT_BRIEF))
                return true;
    return false;
}

static bool by_what_was_put_off(RuleSearch *search) {
    if (search->answer == TV_UNDECIDED && is_covered(search, TV_EFFORT_FULL))
        return true;
    TV_EACH (guess, search->put_off)
        if (by_guess(search, *guess, TV_EFFORT_FULL))
            return true;
    return false;
}

/* The flag rule has no faults. `failure` is how it can fail in both directions. */
static Cover with_flags(const RuleSearch *search, TvNesting nesting, TvTerm *failure) {
    Cover cover = search->cover;
    *failure = search->encoding->logic->truth;
    for (int direction = 0; direction < 2 && !is_spent(search); direction++) {
        const TvRuleGuess guess = {TV_RULE_FLAG, direction, .nesting = nesting};
        TvTerm applies = instance_after(search, cover, guess).applies;
        cover = extended(search, cover, guess, applies);
        *failure = tv_and(*failure, tv_not(applies));
    }
    return cover;
}

/* How the flags can fail is also the best clue to a race. */
static bool by_flag(RuleSearch *search) {
    TvTerm failure = NULL;
    search->cover = with_flags(search, TV_NEST_NOTHING, &failure);
    TV_PUSH(search->encoding->arena, search->pair->clues, failure);
    return !tv_is_true(failure) && is_covered(search, TV_EFFORT_BRIEF);
}

/* A relay of the same size as the last has found nothing new to go by. */
static bool by_relay(RuleSearch *search) {
    static const TvNesting relays[] = {TV_NEST_EXCLUSION, TV_NEST_FLAG, TV_NEST_COUNT, TV_NEST_TWO_FLAGS};
    TvTerm failure = NULL;
    with_flags(search, TV_NEST_NOTHING, &failure);
    size_t last_size = tv_subterms(failure).count;
    for (size_t i = 0; i < TV_COUNT_OF(relays); i++) {
        const Cover cover = with_flags(search, relays[i], &failure);
        const size_t size = tv_subterms(failure).count;
        if (size != last_size && size <= TV_SYNC_MAX_RELAY_TERMS &&
            refute(search, cover.uncovered, TV_EFFORT_FULL) == TV_UNSATISFIABLE) {
            search->cover = cover;
            return true;
        }
        last_size = size;
    }
    return false;
}

static bool is_proved(RuleSearch *search) {
    const TvRaceKind kind = search->pair->kind;
    const bool may_order = kind != TV_WITHIN_OP && tv_uses_release_and_acquire(search->encoding);
    /* Counts that order two accesses of the last arriver would be tried in vain. */
    const bool is_one_writer = search->pair->a.access == search->pair->b.access;
    return (kind == TV_WITHIN_BLOCK &&
            by_guess(search, (TvRuleGuess){.kind = TV_RULE_LAST_ITERATION}, TV_EFFORT_BRIEF)) ||
           (is_one_writer && by_rule(search, tv_guess_turns, false)) ||
           (may_order &&
            (by_rule(search, tv_guess_locks, false) || by_flag(search) ||
             by_rule(search, tv_guess_counts, true) || by_rule(search, tv_guess_inductions, true))) ||
           by_rule(search, tv_guess_claims, false) ||
           (!is_one_writer && by_rule(search, tv_guess_turns, false)) || by_what_was_put_off(search) ||
           (may_order && by_relay(search));
}

TvTerms tv_accepted_guesses(TvEncoding *encoding, const TvRequest *request) {
    const TvTerms *hint = tv_lookup(&tv_search_state(encoding->logic)->covers, request->key.items[0]);
    return hint ? *hint : (TvTerms){0};
}

bool tv_prove_synchronised(TvEncoding *encoding, TvPair *pair) {
    RuleSearch search = {encoding, pair, .cover.uncovered = encoding->logic->truth, .answer = TV_SATISFIABLE,
                         .satisfiable.arena = encoding->arena};
    if (!is_proved(&search))
        return false;
    const TvRuleGuesses accepted = search.cover.accepted;
    const TvTerms hint = tv_guesses_as_hint(encoding, accepted);
    tv_store(&tv_search_state(encoding->logic)->covers, tv_all(encoding->logic, pair->race.formulas),
             tv_duplicate(encoding->arena, &hint, 1, sizeof hint));

    const TvRuleGuess last =
        accepted.count ? accepted.items[accepted.count - 1] : (TvRuleGuess){.kind = TV_RULE_FLAG};
    pair->argument = last.kind == TV_RULE_FLAG && last.nesting ? RELAY : ARGUMENTS[last.kind];
    pair->clues = search.refuted;
    if (last.kind == TV_RULE_LAST_ITERATION)
        return true;
    tv_remark(encoding, "Termination is not claimed: a block that waits for ever makes no further access.");
    tv_remark(
        encoding,
        "The proof leans on two choices where the published memory model is silent: a release is observed "
        "through any chain of atomic updates, and atomic accesses to one location are coherent along "
        "token order.");
    return true;
}
