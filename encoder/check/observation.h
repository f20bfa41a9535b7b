/* What a block has read from atomic locations before it goes on, and how the rules ask for hints. */
#ifndef TV_ENCODER_CHECK_OBSERVATION_H
#define TV_ENCODER_CHECK_OBSERVATION_H

#include "encoder/check/atomic.h"
#include "encoder/check/hint.h"

/* The variables of the sides up to `sides` have values already. Those of a new side get theirs afterwards,
 * and no hint may mention them before, so it cannot depend on the write that it is to be checked against. */
typedef struct {
    TvEncoding *encoding;
    int sides;
} TvRuleScope;

TvInstance tv_any_instance(TvRuleScope *scope, TvAccess *access);

/* The subject of a request. `b` may be NULL. */
typedef struct {
    TvRuleScope scope;
    const TvInstance *a, *b;
} TvTopic;

/* The key is `prefix`, then the instances. An answer that mentions a later side counts as none. */
TvTerms tv_ask_about(TvTopic topic, TvHintKind kind, TvTerms prefix);

/* The hint's value if it is a number in [0, count), or else `count`. */
size_t tv_index_in(TvTerm hint, size_t count);

/* A lane of an integer atomic that returns a value. */
typedef struct {
    TvInstance instance;
    TvTerm happened; /* holds only if it did, unmasked */
    TvTerm value;
    TvTerm sequel; /* holds if it happened: the iterations around it that the block has left behind went on */
} TvObservation;

typedef TV_LIST(TvObservation) TvObservations;

/* Reads that come before `later` in token order. `other` only gives the search ideas, and may be NULL. */
TvObservations tv_reads_before(const TvRuleScope *scope, const TvInstance *later, const TvInstance *other);

/* Updates that the instance's block runs, in token order or not. */
TvObservations tv_updates_beside(const TvRuleScope *scope, const TvInstance *instance);

/* Holds only if two different updates of one location both happened, and found the same value. */
TvTerm tv_are_rivals(const TvObservation *a, const TvObservation *b);

/* That the read happened and the formula holds, which may be known only from its sequel. */
TvTerm tv_shows(const TvObservation *read, TvTerm formula);

/* Holds if the instance runs: each iteration around it is its loop's last, or goes on to another. Leaves out
 * those that it shares with `later`, which may be NULL. */
TvTerm tv_iterations_go_on(TvEncoding *encoding, const TvInstance *instance, const TvInstance *later);

#endif
