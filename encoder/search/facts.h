/* The search's view of a context: formulas that hold there, each of which is assumed or has a step. */
#ifndef TV_ENCODER_SEARCH_FACTS_H
#define TV_ENCODER_SEARCH_FACTS_H

#include "encoder/search/steps.h"
#include "encoder/search/terms.h"

typedef enum {
    TV_FACT_LAUNCH,
    TV_FACT_GIVEN,
    TV_FACT_DERIVED, /* follows from those before it */
} TvFactKind;

typedef struct {
    TvTerm formula;
    TvFactKind kind;
} TvFact;

typedef struct TvFacts TvFacts;
struct TvFacts {
    TvLogic *logic;
    TvContext *context; /* where the steps go */
    const TvFacts *parent;
    TV_LIST(TvFact) list; /* the parent's too */
    bool is_impossible;
    TvMap known;    /* its own facts, and what was seen to follow */
    TvMap unproved; /* what the solver was asked in vain */
    TvMap equals;   /* a simpler term for each that was shown to have one */

    /* Forgotten with each new fact. */
    TvMap rows, not_obvious, simplified[2];
};

/* The parent, which may be NULL, is a view of this context or of one around it. */
TvFacts *tv_facts_child(const TvFacts *parent, TvContext *context);
void tv_add_fact(TvFacts *facts, TvTerm formula, TvFactKind kind);
bool tv_is_known(const TvFacts *facts, TvTerm formula);
/* The formulas, and the facts that have no other symbols than theirs. */
TvTerms tv_facts_about(const TvFacts *facts, TvTerms formulas);
TvTerms tv_facts_of_kind(const TvFacts *facts, TvFactKind kind);

#endif
