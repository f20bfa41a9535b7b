/* Facts that hold together: those of every launch, then those of one path through the kernel. */
#ifndef TV_ENCODER_SEARCH_FACTS_H
#define TV_ENCODER_SEARCH_FACTS_H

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

typedef struct TvContext TvContext;
struct TvContext {
    TvLogic *logic;
    const TvContext *parent;
    TV_LIST(TvFact) facts; /* the parent's too */
    bool is_impossible;
    TvMap known;    /* this context's own facts, and what was seen to follow */
    TvMap children; /* by the formula assumed */
    TvMap unproved; /* what the solver was asked in vain */

    /* Forgotten with each new fact. */
    TvMap rows, not_obvious, simplified[2];
};

TvContext *tv_context_new(TvLogic *logic);
TvContext *tv_context_child(const TvContext *parent);
void tv_add_fact(TvContext *context, TvTerm formula, TvFactKind kind);
bool tv_is_known(const TvContext *context, TvTerm formula);
/* The formulas, and the facts that have no other symbols than theirs. */
TvTerms tv_facts_about(const TvContext *context, TvTerms formulas);
TvTerms tv_facts_of_kind(const TvContext *context, TvFactKind kind);

#endif
