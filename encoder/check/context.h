/* Contexts of hypotheses, and the one way in which the search reaches the checker: it answers requests with
 * lists of terms, and nothing in an answer is believed until it has been checked. */
#ifndef TV_ENCODER_CHECK_CONTEXT_H
#define TV_ENCODER_CHECK_CONTEXT_H

#include "encoder/check/inference.h"
#include "encoder/semantics/encoding.h"

/* The launch facts, then what is assumed on one path or in one question. */
struct TvContext {
    TvEncoding *encoding;
    TvContext *parent;
    TvTerm assumption;
    bool is_impossible;
    TvMap known, tried, children;
    void *notes; /* the hinter's */
};

/* What each answer is for. */
typedef enum {
    TV_HINT_STEP,           /* a step (inference.h) that concludes the formula in this very context */
    TV_HINT_REWRITES,       /* pairs of equal terms that simplify the term */
    TV_HINT_QUICK_REWRITES, /* the same, found without the solver */
    TV_HINT_FACTS,          /* the context's assumptions, simplified */
    TV_HINT_CONSEQUENCES,   /* further formulas that hold in it */
    TV_HINT_BOUND,          /* an upper bound on the term */

    /* Whether there are steps that prove the formula. The kinds differ only in how the search goes about it.
     */
    TV_HINT_ENTAILMENT,
    TV_HINT_REGULAR_INDEX,
    TV_HINT_INSIDE,
    TV_HINT_MULTIPLE,
    TV_HINT_REFUTATION,
    TV_HINT_BRIEF_REFUTATION,

    TV_HINT_RANGE,       /* the least and the greatest value of a launch variable */
    TV_HINT_INVARIANT,   /* of the loop with this iteration variable */
    TV_HINT_ANNOTATIONS, /* the operation and lane of each that an access may rely on */
    TV_HINT_COORDINATES, /* for each axis of an array, a coordinate and the stride that it goes with */
    TV_HINT_FAMILY,      /* a footprint that takes in this access and others like it */

    /* The synchronisation rules; see rules.h. */
    TV_HINT_RULES,        /* the guesses that cover a pair */
    TV_HINT_NESTED_RULES, /* those for a relay, or for the inner one of two counters */
    TV_HINT_READS,        /* the access, iterations and lane of each read to look at before an instance */
    TV_HINT_UPDATES,      /* likewise, of each update that its block may have run */
    TV_HINT_TAKER,        /* the access that a release's own take belongs to */
    TV_HINT_TICKET,       /* any term, if the ticket rule is to be tried on an add */

    /* What an element ends with; see ensures.h. */
    TV_HINT_LATER_WRITES, /* the number and variables of each write that may follow its last change */
    TV_HINT_VALUES,       /* a term that is positive of every value x that it can hold */
    TV_HINT_ARRIVALS,     /* an add, its step, and the start, stride and count of each of its variables */
    TV_HINT_LEMMAS,       /* pairs: a term that is not negative for x from 0 up to the second */

    TV_HINT_KIND_COUNT
} TvHintKind;

/* A certificate files the answer under the first three. `subject` spares a live search from decoding the key.
 */
struct TvRequest {
    TvContext *context;
    TvHintKind kind;
    TvTerms key;
    const void *subject;
};

/* Any terms at all, or none. The same request always gets the same answer. */
TvTerms tv_ask(TvEncoding *encoding, TvRequest request);

/* The parent is NULL for the launch facts. Otherwise asking again gives the same context. */
TvContext *tv_new_context(TvEncoding *encoding, TvContext *parent, TvTerm assumption);
TvContext *tv_assuming(TvContext *parent, TvTerm formula);

/* Whether the steps that the search has left prove the formula. Every theorem comes from here. */
bool tv_holds(TvContext *context, TvTerm formula);

/* These first have the search look for steps. */
bool tv_proves(TvContext *context, TvHintKind kind, TvTerm formula, const void *subject);
static inline bool tv_entails(TvContext *context, TvTerm formula) {
    return tv_proves(context, TV_HINT_ENTAILMENT, formula, NULL);
}

/* Equal to the term wherever the context holds. Each replacement is proved first, so none justifies itself.
 */
TvTerm tv_simplify(TvContext *context, TvTerm term);
TvTerm tv_simplify_quickly(TvContext *context, TvTerm term);

/* Formulas that hold in the context: TV_HINT_FACTS, or TV_HINT_CONSEQUENCES as known on some occasion. */
TvTerms tv_facts_in(TvContext *context, TvHintKind kind, TvTerm occasion);

TvRange tv_proved_range(TvContext *context, TvTerm term);

/* A term of launch variables alone that is proved to be at least this one, or NULL. */
TvTerm tv_upper_bound(TvContext *context, TvTerm term);

/* Formulas that are to be shown inconsistent with the launch facts. */
typedef struct {
    TvTerms formulas;
    TvTerms consequences; /* they hold too, but the search may leave them aside */
} TvQuestion;

TvContext *tv_context_of_question(TvEncoding *encoding, TvQuestion question, TvTerm formula);

/* Whether the search has left a refutation of the question together with one more formula; or finds one now.
 */
bool tv_has_refutation(TvEncoding *encoding, TvQuestion question, TvTerm formula);
bool tv_finds_refutation(TvEncoding *encoding, TvQuestion question, TvHintKind kind);
static inline bool tv_is_refuted(TvEncoding *encoding, TvTerm formula) {
    return tv_finds_refutation(encoding, (TvQuestion){.formulas = TV_TERMS(formula)}, TV_HINT_REFUTATION);
}

#endif
