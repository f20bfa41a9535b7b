#include "encoder/proof/synchronise.h"

#include "encoder/proof/rules.h"

bool tv_uses_release_and_acquire(const TvEncoding *encoding) {
    bool releases = false, acquires = false;
    TV_EACH (access, encoding->accesses) {
        releases |= tv_releases(*access);
        acquires |= tv_acquires(*access);
    }
    return releases && acquires;
}

typedef struct {
    TvEncoding *encoding;
    TvPair *pair;
    TvTerm all_failed; /* what has been tried so far */
} Attempt;

static bool succeeds(Attempt *attempt, TvTerm failure, const char *argument) {
    if (tv_is_true(failure))
        return false;
    if (tv_refute_with(attempt->encoding, attempt->pair, tv_and(attempt->all_failed, failure),
                       TV_EFFORT_FULL) != TV_UNSATISFIABLE)
        return false;
    attempt->pair->argument = argument;
    attempt->pair->clues = (TvTerms){0};
    TV_PUSH(attempt->encoding->arena, attempt->pair->clues, tv_and(attempt->all_failed, failure));
    return true;
}

static TvTerm flag_fails(TvEncoding *encoding, const TvInstance *earlier, const TvInstance *later) {
    return tv_flag_rule_fails(encoding, earlier, later, NULL);
}

static TvTerm two_flags_fail(TvEncoding *encoding, const TvInstance *earlier, const TvInstance *later) {
    return tv_flag_rule_fails(encoding, earlier, later, flag_fails);
}

static TvTerm counts_fail(TvEncoding *encoding, const TvInstance *earlier, const TvInstance *later) {
    return tv_all(encoding->logic, tv_count_rule_failures(encoding, earlier, later));
}

/* A release that cannot run together with `earlier` need not follow it. */
static TvTerm exclusions_fail(TvEncoding *encoding, const TvInstance *earlier, const TvInstance *release) {
    TvTerm claims = tv_all(encoding->logic, tv_claim_rule_failures(encoding, earlier, release));
    return tv_and(claims, tv_all(encoding->logic, tv_turn_rule_failures(encoding, earlier, release)));
}

static bool has_releasing_add(const TvEncoding *encoding) {
    TV_EACH (access, encoding->accesses)
        if (tv_is_atomic_add(*access) && tv_releases(*access))
            return true;
    return false;
}

static bool follows_update(const Attempt *attempt) {
    return tv_updates_on_the_way(attempt->encoding, &attempt->pair->a).count ||
           tv_updates_on_the_way(attempt->encoding, &attempt->pair->b).count;
}

static TvTerm flags_fail_both_ways(const Attempt *attempt, TvRelay relay) {
    const TvInstance *a = &attempt->pair->a, *b = &attempt->pair->b;
    TvTerm forwards = tv_flag_rule_fails(attempt->encoding, a, b, relay);
    return tv_and(forwards, tv_flag_rule_fails(attempt->encoding, b, a, relay));
}

/* The later rules need only deal with the instances that this one leaves. */
static bool by_flag(Attempt *attempt) {
    TvTerm failure = flags_fail_both_ways(attempt, NULL);
    if (succeeds(attempt, failure,
                 "Flag: the later access follows an acquire of a value that only releases after the "
                 "earlier one can leave."))
        return true;
    attempt->all_failed = tv_and(attempt->all_failed, failure);
    TV_PUSH(attempt->encoding->arena, attempt->pair->clues, failure);
    return false;
}

static bool by_relay(Attempt *attempt, TvRelay relay) {
    return succeeds(
        attempt, flags_fail_both_ways(attempt, relay),
        "Relay: the later access follows an acquire of a value that only releases after the earlier "
        "one can leave, directly or by way of other blocks.");
}

typedef TvTerms (*Rule)(TvEncoding *encoding, const TvInstance *earlier, const TvInstance *later);

/* Either access may be the earlier one, and a guess for one direction goes with the like guess for the other.
 */
static bool by_rule(Attempt *attempt, Rule rule, const char *argument) {
    TvTerms forwards = rule(attempt->encoding, &attempt->pair->a, &attempt->pair->b);
    TvTerms backwards = rule(attempt->encoding, &attempt->pair->b, &attempt->pair->a);
    for (size_t i = 0; i < forwards.count || i < backwards.count; i++) {
        TvTerm failure =
            forwards.count ? forwards.items[i % forwards.count] : attempt->encoding->logic->truth;
        if (succeeds(attempt,
                     backwards.count ? tv_and(failure, backwards.items[i % backwards.count]) : failure,
                     argument))
            return true;
    }
    return false;
}

static bool by_symmetric_rule(Attempt *attempt, Rule rule, const char *argument) {
    TvTerms failures = rule(attempt->encoding, &attempt->pair->a, &attempt->pair->b);
    TV_EACH (failure, failures)
        if (succeeds(attempt, *failure, argument))
            return true;
    return false;
}

static bool by_last_pass(Attempt *attempt) {
    if (attempt->pair->kind != TV_WITHIN_BLOCK)
        return false;
    TvTerm first = tv_passes_go_on(attempt->encoding, &attempt->pair->a);
    return succeeds(
        attempt, tv_and(first, tv_passes_go_on(attempt->encoding, &attempt->pair->b)),
        "The two are in token order within a pass, and no pass follows one that leaves the loop.");
}

static bool never_both_run(Attempt *attempt) {
    return by_symmetric_rule(
               attempt, tv_claim_rule_failures,
               "Claim: each access needs an update to have found a value that only one update can "
               "find, since nothing writes it again.") ||
           by_symmetric_rule(
               attempt, tv_turn_rule_failures,
               "Turn: each access needs an add to have found a count that only one add can find, "
               "since any reset comes after all of them.");
}

static bool are_ordered(Attempt *attempt) {
    return by_symmetric_rule(
               attempt, tv_lock_rule_failures,
               "Lock: both accesses hold the same lock, which is only taken by an acquire and freed "
               "once by its holder's release.") ||
           by_flag(attempt) ||
           by_rule(
               attempt, tv_count_rule_failures,
               "Count: the later access follows an acquire of a count that takes in every arrival, one of "
               "which is a release after the earlier access.") ||
           by_rule(attempt, tv_chain_rule_failures,
                   "Chain: by induction, every flag value from the earlier access's release on is left by a "
                   "release that follows it, and the later access follows an acquire of one.");
}

static bool are_ordered_by_relay(Attempt *attempt) {
    return by_relay(attempt, flag_fails) || (follows_update(attempt) && by_relay(attempt, exclusions_fail)) ||
           (has_releasing_add(attempt->encoding) && by_relay(attempt, counts_fail)) ||
           by_relay(attempt, two_flags_fail);
}

bool tv_prove_synchronised(TvEncoding *encoding, TvPair *pair) {
    Attempt attempt = {encoding, pair, encoding->logic->truth};
    bool may_order = pair->kind != TV_WITHIN_OP && tv_uses_release_and_acquire(encoding);
    if (by_last_pass(&attempt))
        return true;
    if (!(may_order && are_ordered(&attempt)) && !never_both_run(&attempt) &&
        !(may_order && are_ordered_by_relay(&attempt)))
        return false;
    tv_remark(encoding, "Termination is not claimed: a block that waits for ever makes no further access.");
    tv_remark(
        encoding,
        "The proof leans on two choices where the published memory model is silent: a release is observed "
        "through any chain of atomic updates, and atomic accesses to one location are coherent along "
        "token order.");
    return true;
}
