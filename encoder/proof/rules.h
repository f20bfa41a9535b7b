/* The rules by which release and acquire order two accesses; docs/synchronisation.md has their proofs.
 *
 * Each function lists ways to show that `earlier` happens before `later`. A way is given as its *failure*: a
 * formula that holds, for some values of its new variables, whenever the order is not there. */
#ifndef TV_ENCODER_PROOF_RULES_H
#define TV_ENCODER_PROOF_RULES_H

#include "encoder/proof/observation.h"

typedef TvTerm (*TvRelay)(TvEncoding *encoding, const TvInstance *earlier, const TvInstance *release);

/* An acquire saw a value that only releases after `earlier` can have left. A release is after it by token
 * order, or else by `relay`, which gives a failure too and may be NULL. */
TvTerm tv_flag_rule_fails(TvEncoding *encoding, const TvInstance *earlier, const TvInstance *later,
                          TvRelay relay);

/* The same, relayed through any number of blocks, by induction on a guessed set of flags and values. */
TvTerms tv_chain_rule_failures(TvEncoding *encoding, const TvInstance *earlier, const TvInstance *later);

/* An acquire saw a count that takes in every one of some numbered arrivals, and one of them follows
 * `earlier`. */
TvTerms tv_count_rule_failures(TvEncoding *encoding, const TvInstance *earlier, const TvInstance *later);

/* Both hold one lock, so they are ordered one way or the other. */
TvTerms tv_lock_rule_failures(TvEncoding *encoding, const TvInstance *a, const TvInstance *b);

/* These two show instead that `a` and `b` do not both run, since each comes with an update that found the
 * same value: one that nothing writes again, or one that numbered arrivals pass only once. */
TvTerms tv_claim_rule_failures(TvEncoding *encoding, const TvInstance *a, const TvInstance *b);
TvTerms tv_turn_rule_failures(TvEncoding *encoding, const TvInstance *a, const TvInstance *b);

/* Tells the solver that atomic adds to one location return disjoint ranges. Call before any pair is posed. */
void tv_state_ticket_rule(TvEncoding *encoding);

#endif
