/* The one way in which the search reaches the checker: it answers requests with lists of terms. */
#ifndef TV_ENCODER_CHECK_HINT_H
#define TV_ENCODER_CHECK_HINT_H

#include "encoder/search/facts.h"
#include "encoder/semantics/encoding.h"

typedef enum {
    TV_HINT_STEP,

    /* The synchronisation rules; see rules.h. */
    TV_HINT_RULES,        /* the guesses that cover a pair */
    TV_HINT_NESTED_RULES, /* those for a relay, or for the inner one of two counters */
    TV_HINT_READS,        /* the access, iterations and lane of each read to look at before an instance */
    TV_HINT_UPDATES,      /* likewise, of each update that its block may have run */
    TV_HINT_TAKER,        /* the access that a release's own take belongs to */
    TV_HINT_TICKET,       /* any term, if the ticket rule is to be tried on an add */

    TV_HINT_KIND_COUNT
} TvHintKind;

/* The context, kind and key must determine the request, since a certificate files the answer under them.
 * `subject` only spares a live search from decoding the key. */
typedef struct {
    TvContext *context;
    TvHintKind kind;
    TvTerms key;
    const void *subject;
} TvRequest;

/* Any terms at all, or none. The same request always gets the same answer. */
TvTerms tv_ask(TvEncoding *encoding, TvRequest request);

/* Formulas that are to be shown inconsistent with the launch facts. */
typedef struct {
    TvTerms formulas;
    TvTerms consequences; /* they hold too, but the search may leave them aside */
    const char *claim;
} TvQuestion;

/* Whether the search has left behind a refutation of the question together with one more formula. */
bool tv_has_refutation(TvEncoding *encoding, TvQuestion question, TvTerm formula);

/* Asks the search for one now. */
bool tv_is_refuted(TvEncoding *encoding, TvTerm formula);

/* A term of launch variables alone that is proved to be at least this one, or NULL. */
TvTerm tv_upper_bound(TvEncoding *encoding, TvContext *context, TvTerm term);

#endif
