/* What memory holds when the launch has ended; docs/postconditions.md has the argument. */
#ifndef TV_ENCODER_CHECK_ENSURES_H
#define TV_ENCODER_CHECK_ENSURES_H

#include "encoder/check/rules.h"

/* One element in one case: which write made its last change. Every store counts as a change. The subject of
 * this file's requests. */
typedef struct {
    TvRuleScope scope;
    TvTerm case_holds;      /* with the breach, and the cases of the elements before */
    TvInstance element;     /* as an access of no operation */
    TvTerm initial, final;  /* wrapped to its width */
    TvAccesses writes;      /* that may share its allocation */
    const TvInstance *last; /* NULL where none changes it */
} TvFinalElement;

/* What is to be refuted, as the subject of TV_HINT_LEMMAS. */
typedef struct {
    TvRuleScope scope;
    TvTerm given;
    TvTerm lemma, position; /* where that is a lemma's step from this x to the next; else NULL */
    int depth;
} TvInduction;

typedef struct {
    bool holds; /* if none of `writes` has a race */
    TvAccesses writes;
    TvTerm doubt; /* otherwise the case that was not refuted */
} TvPostcondition;

TvPostcondition tv_check_ensures(TvEncoding *encoding, size_t clause);

#endif
