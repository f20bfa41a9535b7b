/* What a block has read from atomic locations before it goes on, and how the rules ask for hints. */
#ifndef TV_ENCODER_CHECK_OBSERVATION_H
#define TV_ENCODER_CHECK_OBSERVATION_H

#include "encoder/check/atomic.h"
#include "encoder/check/context.h"

/* The variables of the sides up to `sides` have values already. Those of a new side get theirs afterwards,
 * and no hint may mention them before, so it cannot depend on the write that it is to be checked against. */
typedef struct {
    TvEncoding *encoding;
    int sides;
} TvRuleScope;

static inline TvInstance tv_any_instance(TvRuleScope *scope, TvAccess *access) {
    return tv_instance_on_side(scope->encoding, access, ++scope->sides, (TvTerms){0}, 0);
}

typedef struct {
    TvRuleScope scope;
    const TvInstance *a, *b; /* `b` may be NULL */
} TvTopic;

/* The key is `prefix`, then the instances. An answer with a formula or a later side counts as none. */
TvTerms tv_ask_about(TvTopic topic, TvHintKind kind, TvTerms prefix);

/* Any guess is sound, so an answer that is too short goes on with zeros, and a bad index is 0. */
TvTerm tv_next_term(TvEncoding *encoding, TvTerms *answer);
size_t tv_next_index(TvEncoding *encoding, TvTerms *answer, size_t count);

/* A lane of an integer atomic that returns a value. */
typedef struct {
    TvInstance instance;
    TvTerm happened; /* holds only if it did, unmasked */
    TvTerm value;
    TvTerm sequel; /* holds if it happened: the iterations around it that the block has left behind went on */
} TvObservation;

typedef TV_LIST(TvObservation) TvObservations;

/* TV_HINT_READS: reads that come before `a` in token order; `b` only gives the search ideas.
 * TV_HINT_UPDATES: updates that the block of `a` runs, in token order or not. */
TvObservations tv_observe(const TvRuleScope *scope, TvHintKind kind, const TvInstance *a,
                          const TvInstance *b);

/* That the read happened and the formula holds, which may be known only from its sequel. */
static inline TvTerm tv_shows(const TvObservation *read, TvTerm formula) {
    return tv_is_false(formula) ? formula : tv_and(read->happened, tv_implies(read->sequel, formula));
}

/* Holds if the instance runs: each iteration around it is its loop's last, or goes on to another. Leaves out
 * those that it shares with `later`, which may be NULL. */
TvTerm tv_iterations_go_on(TvEncoding *encoding, const TvInstance *instance, const TvInstance *later);

#endif
