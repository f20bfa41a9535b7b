#include "encoder/search/synchronise.h"

#include "encoder/check/rules.h"

enum { MAX_RELAY_TERMS = 1500 };

bool tv_uses_release_and_acquire(const TvEncoding *encoding) {
    bool releases = false, acquires = false;
    TV_EACH (access, encoding->accesses) {
        releases |= tv_releases(*access);
        acquires |= tv_acquires(*access);
    }
    return releases && acquires;
}

typedef struct {
    TvWays (*list_ways)(TvEncoding *encoding, const TvInstance *a, const TvInstance *b);
    bool is_directed; /* either access may be the earlier one, so it is tried both ways round */
    const char *argument;
} Rule;

static const Rule LOCK = {
    tv_ways_by_lock, false,
    "Lock: both accesses hold the same lock, which is only taken by an acquire and freed "
    "once by its holder's release."};
static const Rule COUNT = {
    tv_ways_by_count, true,
    "Count: the later access follows an acquire of a count that takes in every arrival, one of "
    "which is a release after the earlier access."};
static const Rule CHAIN = {
    tv_ways_by_chain, true,
    "Chain: by induction, every flag value from the earlier access's release on is left by a "
    "release that follows it, and the later access follows an acquire of one."};
static const Rule CLAIM = {
    tv_ways_by_claim, false,
    "Claim: each access needs an update to have found a value that only one update can "
    "find, since nothing writes it again."};
static const Rule TURN = {tv_ways_by_turn, false,
                          "Turn: each access needs an add to have found a count that only one add can find, "
                          "since any reset comes after all of them."};

static const char FLAG[] =
    "Flag: the later access follows an acquire of a value that only releases after the "
    "earlier one can leave.";
static const char RELAY[] =
    "Relay: the later access follows an acquire of a value that only releases after the "
    "earlier one can leave, directly or by way of other blocks.";
static const char LAST_ITERATION[] =
    "The two are in token order within an iteration, and no iteration follows one that leaves the loop.";

/* A way, less the faults that have been ruled out. */
typedef struct {
    TvTerm applies;
    TvTerms faults;
    const char *argument;
} Lead;

/* Most guesses are wrong, and one hard query about a wrong guess could use up the solver's budget. So all
 * are first tried briefly, and those that stay undecided are put off. */
typedef struct {
    TvEncoding *encoding;
    TvPair *pair;
    TvTerm uncovered;     /* holds of the instances that no way has dealt with yet */
    const char *argument; /* of the last way that dealt with some */
    TvAnswer answer;      /* on whether any are left */
    TV_LIST(Lead) put_off;
    TvTerms refuted;
} RuleSearch;

static bool is_spent(const RuleSearch *search) {
    return tv_smt_is_exhausted(search->encoding->logic->smt);
}

static TvAnswer refute(RuleSearch *search, TvTerm formula, TvEffort effort) {
    if (is_spent(search))
        return TV_UNDECIDED;
    formula = tv_and(search->uncovered, formula);
    TvAnswer answer = tv_is_false(formula) ? TV_UNSATISFIABLE
                                           : tv_refute_with(search->encoding, search->pair, formula, effort);
    if (answer == TV_UNSATISFIABLE)
        TV_PUSH(search->encoding->arena, search->refuted, formula);
    return answer;
}

static bool is_covered(RuleSearch *search, TvEffort effort) {
    search->answer = refute(search, search->encoding->logic->truth, effort);
    return search->answer == TV_UNSATISFIABLE;
}

static bool cover_all_but(RuleSearch *search, TvTerm rest, const char *argument, TvEffort effort) {
    if (tv_is_true(rest))
        return false;
    search->uncovered = tv_and(search->uncovered, rest);
    search->argument = argument;
    return is_covered(search, effort);
}

static bool follow(RuleSearch *search, Lead lead, TvEffort effort) {
    for (TvTerms *faults = &lead.faults; faults->count; faults->items++, faults->count--) {
        TvAnswer answer = refute(search, tv_and(lead.applies, faults->items[0]), effort);
        if (answer == TV_UNDECIDED && effort != TV_EFFORT_FULL)
            TV_PUSH(search->encoding->arena, search->put_off, lead);
        if (answer != TV_UNSATISFIABLE)
            return false;
    }
    return cover_all_but(search, tv_not(lead.applies), lead.argument, effort);
}

static bool by_rule(RuleSearch *search, const Rule *rule) {
    if (is_spent(search))
        return false;
    const TvInstance *a = &search->pair->a, *b = &search->pair->b;
    TvWays ways[] = {rule->list_ways(search->encoding, a, b), {0}};
    if (rule->is_directed)
        ways[1] = rule->list_ways(search->encoding, b, a);
    for (size_t i = 0; i < ways[0].count || i < ways[1].count; i++)
        for (size_t side = 0; side < TV_COUNT_OF(ways) && !is_spent(search); side++) {
            const TvWay *way = i < ways[side].count ? &ways[side].items[i] : NULL;
            if (way &&
                follow(search, (Lead){way->applies, tv_faults_of(way), rule->argument}, TV_EFFORT_BRIEF))
                return true;
        }
    return false;
}

static bool by_what_was_put_off(RuleSearch *search) {
    if (search->answer == TV_UNDECIDED && is_covered(search, TV_EFFORT_FULL))
        return true;
    TV_EACH (lead, search->put_off)
        if (follow(search, *lead, TV_EFFORT_FULL))
            return true;
    return false;
}

static TvTerm flags_fail_both_ways(const RuleSearch *search, TvRelay relay) {
    if (is_spent(search))
        return search->encoding->logic->truth;
    const TvInstance *a = &search->pair->a, *b = &search->pair->b;
    TvTerm forwards = tv_flag_rule_fails(search->encoding, a, b, relay);
    return tv_and(forwards, tv_flag_rule_fails(search->encoding, b, a, relay));
}

/* How the flags can fail is also the best clue to a race. */
static bool by_flag(RuleSearch *search) {
    TvTerm failure = flags_fail_both_ways(search, NULL);
    TV_PUSH(search->encoding->arena, search->pair->clues, failure);
    return cover_all_but(search, failure, FLAG, TV_EFFORT_BRIEF);
}

static bool by_last_iteration(RuleSearch *search) {
    if (search->pair->kind != TV_WITHIN_BLOCK)
        return false;
    TvTerm first = tv_iterations_go_on(search->encoding, &search->pair->a);
    TvTerm both = tv_and(first, tv_iterations_go_on(search->encoding, &search->pair->b));
    return cover_all_but(search, both, LAST_ITERATION, TV_EFFORT_BRIEF);
}

static TvTerm relay_by_flag(TvEncoding *encoding, const TvInstance *earlier, const TvInstance *release) {
    return tv_flag_rule_fails(encoding, earlier, release, NULL);
}

static TvTerm relay_by_two_flags(TvEncoding *encoding, const TvInstance *earlier, const TvInstance *release) {
    return tv_flag_rule_fails(encoding, earlier, release, relay_by_flag);
}

static TvTerm relay_by_count(TvEncoding *encoding, const TvInstance *earlier, const TvInstance *release) {
    return tv_all_fail(encoding, tv_ways_by_count(encoding, earlier, release));
}

/* A release that cannot run together with `earlier` need not follow it. */
static TvTerm relay_by_exclusion(TvEncoding *encoding, const TvInstance *earlier, const TvInstance *release) {
    TvTerm claims = tv_all_fail(encoding, tv_ways_by_claim(encoding, earlier, release));
    return tv_and(claims, tv_all_fail(encoding, tv_ways_by_turn(encoding, earlier, release)));
}

/* A relay of the same size as the last has found nothing new to go by. */
static bool by_relay(RuleSearch *search) {
    static const TvRelay relays[] = {relay_by_exclusion, relay_by_flag, relay_by_count, relay_by_two_flags};
    size_t last_size = tv_subterms(flags_fail_both_ways(search, NULL)).count;
    for (size_t i = 0; i < TV_COUNT_OF(relays); i++) {
        TvTerm failure = flags_fail_both_ways(search, relays[i]);
        size_t size = tv_subterms(failure).count;
        if (size != last_size && size <= MAX_RELAY_TERMS &&
            refute(search, failure, TV_EFFORT_FULL) == TV_UNSATISFIABLE) {
            search->argument = RELAY;
            return true;
        }
        last_size = size;
    }
    return false;
}

static bool is_proved(RuleSearch *search) {
    bool may_order = search->pair->kind != TV_WITHIN_OP && tv_uses_release_and_acquire(search->encoding);
    return by_last_iteration(search) ||
           (may_order && (by_rule(search, &LOCK) || by_flag(search) || by_rule(search, &COUNT) ||
                          by_rule(search, &CHAIN))) ||
           by_rule(search, &CLAIM) || by_rule(search, &TURN) || by_what_was_put_off(search) ||
           (may_order && by_relay(search));
}

bool tv_prove_synchronised(TvEncoding *encoding, TvPair *pair) {
    RuleSearch search = {encoding, pair, encoding->logic->truth, .answer = TV_SATISFIABLE};
    if (!is_proved(&search))
        return false;
    pair->argument = search.argument;
    pair->clues = search.refuted;
    if (search.argument == LAST_ITERATION)
        return true;
    tv_remark(encoding, "Termination is not claimed: a block that waits for ever makes no further access.");
    tv_remark(
        encoding,
        "The proof leans on two choices where the published memory model is silent: a release is observed "
        "through any chain of atomic updates, and atomic accesses to one location are coherent along "
        "token order.");
    return true;
}
