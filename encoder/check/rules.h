/* The rules by which atomic accesses keep two others from racing; docs/synchronisation.md has their proofs.
 *
 * A rule is stated by what can go wrong. Its formulas have new variables, for the writes that they speak of,
 * and hold for some values of those whenever the thing does go wrong. */
#ifndef TV_ENCODER_CHECK_RULES_H
#define TV_ENCODER_CHECK_RULES_H

#include "encoder/check/observation.h"

/* One guess at a rule's terms. Where it applies and has no fault, the rule's conclusion holds. */
typedef struct {
    TvTerm applies;
    TvTerms faults; /* read them through tv_faults_of */

    /* Where there are many guesses, the faults are worked out only for those that are tried. */
    TvTerms (*find_faults)(const void *guess);
    const void *guess;
} TvWay;

static inline TvTerms tv_faults_of(const TvWay *way) {
    return way->find_faults ? way->find_faults(way->guess) : way->faults;
}

typedef TV_LIST(TvWay) TvWays;

/* Holds whenever the conclusion that the ways share does not. */
static inline TvTerm tv_all_fail(TvEncoding *encoding, TvWays ways) {
    TvTerm all = encoding->logic->truth;
    TV_EACH (way, ways)
        all = tv_and(all, tv_implies(way->applies, tv_any(encoding->logic, tv_faults_of(way))));
    return all;
}

/* Holds whenever the release runs and `earlier` does not happen before it. */
typedef TvTerm (*TvRelay)(TvEncoding *encoding, const TvInstance *earlier, const TvInstance *release);

/* An acquire saw a value that only releases after `earlier` can have left. A release is after it by token
 * order, or else by `relay`, which may be NULL. The result holds whenever `earlier` does not happen before
 * `later`. */
TvTerm tv_flag_rule_fails(TvEncoding *encoding, const TvInstance *earlier, const TvInstance *later,
                          TvRelay relay);

/* The same, relayed through any number of blocks, by induction on a guessed set of flags and values. */
TvWays tv_ways_by_chain(TvEncoding *encoding, const TvInstance *earlier, const TvInstance *later);

/* An acquire saw a count that takes in every one of some numbered arrivals, and one of them follows
 * `earlier`. */
TvWays tv_ways_by_count(TvEncoding *encoding, const TvInstance *earlier, const TvInstance *later);

/* Both hold one lock by different takes, so they are ordered one way or the other. */
TvWays tv_ways_by_lock(TvEncoding *encoding, const TvInstance *a, const TvInstance *b);

/* These two show instead that `a` and `b` do not both run, since each comes with an update that found the
 * same value: one that nothing writes again, or one that numbered arrivals pass only once. */
TvWays tv_ways_by_claim(TvEncoding *encoding, const TvInstance *a, const TvInstance *b);
TvWays tv_ways_by_turn(TvEncoding *encoding, const TvInstance *a, const TvInstance *b);

/* Tells the solver that atomic adds to one location return disjoint ranges. Call before any pair is posed. */
void tv_state_ticket_rule(TvEncoding *encoding);

#endif
