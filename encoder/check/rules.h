/* The rules by which atomic accesses keep two others from racing; docs/synchronisation.md has their proofs.
 *
 * A rule is stated by what can go wrong, given that `a` and `b` run. Its formulas have variables of new sides
 * for the writes that they speak of. For some values of those, if the rule applies and no fault holds, its
 * conclusion is true. That is so for any guess. */
#ifndef TV_ENCODER_CHECK_RULES_H
#define TV_ENCODER_CHECK_RULES_H

#include "encoder/check/atomic.h"

/* The variables of the sides up to `sides` have values already. Those of a new side get theirs afterwards,
 * and no hint may mention them before, so it cannot depend on the write that it is to be checked against. */
typedef struct {
    TvEncoding *encoding;
    int sides;
} TvRuleScope;

static inline TvInstance tv_any_instance(TvRuleScope *scope, TvAccess *access) {
    return tv_instance_on_side(scope->encoding, access, ++scope->sides, (TvTerms){0});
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

/* Each conclusion will do where one above it is asked for. */
typedef enum {
    TV_RULE_LOCK, /* one of the two happens before the other */
    TV_RULE_FLAG, /* from here on: `a` happens before `b` */
    TV_RULE_FLAG_INDUCTION,
    TV_RULE_COUNT,
    TV_RULE_CLAIM, /* from here on: they do not both run */
    TV_RULE_TURN,
    TV_RULE_LAST_ITERATION,
    TV_RULE_KIND_COUNT
} TvRuleKind;

/* In a hint, one term for each field in this order; the set is where its term is positive. */
typedef struct {
    TvRuleKind kind;
    bool is_reversed;     /* `a` and `b` change places; not in a nested guess */
    size_t nesting;       /* asks for nested guesses, whose own is smaller; 0 for none */
    size_t first, second; /* observations of `a` or `b`; an access to the flags of an induction */
    TvTerm set;           /* a formula of a value x and an offset y: a lock's values, an induction's pairs */
    TvTerm value, total;  /* a lock's free value, or the step of the arrivals; their number n, or mask */
    TvTerm numbering;     /* of an arrival's block, iterations and lane, and its operation's index x */
} TvRuleGuess;

/* x is parameter 0, and y is parameter 1. Nothing is known of them. */
static inline TvTerm tv_hint_parameter(TvLogic *logic, size_t position) {
    return tv_variable(logic, TV_ROLE_BOUND, TV_ANY_INTEGER, position ? "y@hint" : "x@hint");
}

static inline TvTerm tv_apply_hint(TvTerm hint, TvTerms arguments) {
    TvSubstitution substitution = tv_substitution(hint->logic);
    for (size_t i = 0; i < arguments.count; i++)
        tv_bind(&substitution, tv_hint_parameter(hint->logic, i), arguments.items[i]);
    return tv_substitute(&substitution, hint);
}

/* A guess, and what it is about. The rules recur through `nested_fail`, which holds whenever the two run and
 * the conclusion of that kind of rule is false of them. */
typedef struct TvRuleUse TvRuleUse;
struct TvRuleUse {
    TvEncoding *encoding;
    TvRuleScope *scope;
    const TvInstance *a, *b;
    TvRuleGuess guess;
    TvTerm (*nested_fail)(const TvRuleUse *outer, const TvInstance *a, const TvInstance *b, TvRuleKind kind);
};

typedef struct {
    TvTerm applies;
    TvTerms faults;
} TvRuleInstance;

/* `applies` is NULL where the guess makes no sense. */
TvRuleInstance tv_lock_rule(const TvRuleUse *rule);
TvRuleInstance tv_flag_rule(const TvRuleUse *rule);
TvRuleInstance tv_flag_induction_rule(const TvRuleUse *rule);
TvRuleInstance tv_count_rule(const TvRuleUse *rule);
TvRuleInstance tv_exclusion_rule(const TvRuleUse *rule);

/* Any of those, with `applies` never NULL. Its new sides follow the scope's, and join them. */
TvRuleInstance tv_rule_instance(TvRuleScope *scope, const TvInstance *a, const TvInstance *b,
                                TvRuleGuess guess);

/* The next rule instance has no variable of its own in common with those that cover the rest. */
static inline TvRuleScope tv_scope_after(TvEncoding *encoding, TvTerm uncovered) {
    return (TvRuleScope){encoding, uncovered->last_side > 1 ? uncovered->last_side : 1};
}

/* Whether rule instances cover all of `race`, which implies that both run, and has only the sides 0 and 1. */
bool tv_is_synchronised(TvEncoding *encoding, const TvInstance *a, const TvInstance *b, TvRaceKind kind,
                        TvQuestion race);

/* A bound on all that is added to the add's location; NULL where the ticket rule does not hold of it. */
TvTerm tv_ticket_total(TvEncoding *encoding, TvAccess *add);

/* Adds the axioms that atomic adds to one location return disjoint ranges. Call before any pair is posed. */
void tv_state_ticket_rule(TvEncoding *encoding);

#endif
