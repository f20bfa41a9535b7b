#include "encoder/proof/synchronise.h"

#include "encoder/proof/rules.h"

enum { MAX_RELAYS = 2 };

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

static bool by_flag(Attempt *attempt, int relays) {
    TvEncoding *encoding = attempt->encoding;
    const TvInstance *a = &attempt->pair->a, *b = &attempt->pair->b;
    TvTerm failure = tv_flag_rule_fails(encoding, a, b, relays);
    failure = tv_and(failure, tv_flag_rule_fails(encoding, b, a, relays));
    if (succeeds(attempt, failure,
                 relays ? "Flags: the later access follows an acquire of a value that only releases after "
                          "the earlier one can leave, "
                          "directly or by way of other blocks."
                        : "Flag: the later access follows an acquire of a value that only releases after the "
                          "earlier one can leave."))
        return true;
    if (!relays) {
        attempt->all_failed = failure;
        TV_PUSH(encoding->arena, attempt->pair->clues, failure);
    }
    return false;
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

/* In one block, two sections may belong to the same take. */
static bool by_lock(Attempt *attempt) {
    if (attempt->pair->kind != TV_BETWEEN_BLOCKS)
        return false;
    TvTerms failures = tv_lock_rule_failures(attempt->encoding, &attempt->pair->a, &attempt->pair->b);
    TV_EACH (failure, failures)
        if (succeeds(attempt, *failure,
                     "Lock: both accesses hold the same lock, which is only taken by an acquire and freed "
                     "once by its holder's release."))
            return true;
    return false;
}

bool tv_prove_synchronised(TvEncoding *encoding, TvPair *pair) {
    if (pair->kind == TV_WITHIN_OP || !tv_uses_release_and_acquire(encoding))
        return false;
    Attempt attempt = {encoding, pair, encoding->logic->truth};
    bool is_proved =
        by_lock(&attempt) || by_flag(&attempt, 0) ||
        by_rule(&attempt, tv_count_rule_failures,
                "Count: the later access follows an acquire of a count that takes in every arrival, one of "
                "which is a release after the earlier access.") ||
        by_rule(&attempt, tv_chain_rule_failures,
                "Chain: by induction, every flag value from the earlier access's release on is left by a "
                "release that follows it, and the later access follows an acquire of one.") ||
        by_flag(&attempt, MAX_RELAYS);
    if (is_proved) {
        tv_remark(encoding,
                  "Termination is not claimed: a block that waits for ever makes no further access.");
        tv_remark(
            encoding,
            "The proof leans on two choices where the published memory model is silent: a release is "
            "observed through "
            "any chain of atomic updates, and atomic reads of one location are coherent along token order.");
    }
    return is_proved;
}
