/* The rules by which atomic accesses keep two others from racing; docs/synchronisation.md has their proofs.
 *
 * A rule is stated by what can go wrong, given that `a` and `b` run. Its formulas have variables of new sides
 * for the writes that they speak of. For some values of those, if the rule applies and no fault holds, its
 * conclusion is true. That is so for any guess. */
#ifndef TV_ENCODER_CHECK_RULES_H
#define TV_ENCODER_CHECK_RULES_H

#include "encoder/check/observation.h"

/* Each conclusion is as good as those before it. */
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

enum { TV_MAX_NESTING = 8, TV_TERMS_PER_GUESS = 9 };

/* In a hint, one term for each field in this order. */
typedef struct {
    TvRuleKind kind;
    bool is_reversed;     /* `a` and `b` change places; not in a nested guess */
    size_t nesting;       /* asks for nested guesses, whose own is smaller; 0 for none */
    size_t first, second; /* observations of `a` or `b`; an access to the flags of an induction */
    TvTerm set;           /* a formula of a value x and an offset y: a lock's values, an induction's pairs */
    TvTerm value;         /* a lock's free value, an arrival's step */
    TvTerm total;         /* of arrivals */
    TvTerm numbering;     /* of an arrival's block, iterations and lane, and its operation's index x */
} TvGuess;

/* x is parameter 0, and y is parameter 1. They are only ever substituted for, and nothing is known of them.
 */
static inline TvTerm tv_hint_parameter(TvLogic *logic, int position) {
    return tv_variable(logic, TV_ROLE_BOUND, TV_ANY_INTEGER, position ? "y@hint" : "x@hint");
}

static inline TvTerm tv_apply_hint(TvTerm hint, TvTerms arguments) {
    TvSubstitution substitution = tv_substitution(hint->logic);
    for (size_t i = 0; i < arguments.count; i++)
        tv_bind(&substitution, tv_hint_parameter(hint->logic, (int)i), arguments.items[i]);
    return tv_substitute(&substitution, hint);
}

typedef struct {
    TvRuleScope *scope;
    const TvInstance *a, *b;
    TvGuess guess;

    /* The rules recur through this. It holds whenever the two run and the conclusion of `kind` is false. */
    TvTerm (*nested_rules_fail)(TvRuleScope *scope, const TvInstance *a, const TvInstance *b, size_t nesting,
                                TvRuleKind kind);
} TvRule;

typedef struct {
    TvTerm applies; /* NULL where the guess makes no sense */
    TvTerms faults;
} TvRuleInstance;

TvRuleInstance tv_lock_rule(const TvRule *rule);
TvRuleInstance tv_flag_rule(const TvRule *rule);
TvRuleInstance tv_flag_induction_rule(const TvRule *rule);
TvRuleInstance tv_count_rule(const TvRule *rule);
TvRuleInstance tv_claim_rule(const TvRule *rule);
TvRuleInstance tv_turn_rule(const TvRule *rule);

/* A bound on all that is added to the add's location; NULL where the ticket rule does not hold of it. */
TvTerm tv_ticket_total(TvEncoding *encoding, TvAccess *add);

/* Adds the axioms that atomic adds to one location return disjoint ranges. Call before any pair is posed. */
void tv_state_ticket_rule(TvEncoding *encoding);

#endif
