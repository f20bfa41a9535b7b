/* What a verdict rests on. */
#ifndef TV_ENCODER_ASSUMPTIONS_H
#define TV_ENCODER_ASSUMPTIONS_H

#include "encoder/check/obligations.h"

/* Something that a `for` needs, and that is not proved. */
typedef struct {
    const char *claim;
    unsigned roles; /* of all that it depends on */
} TvCounterDoubt;

typedef TV_LIST(TvCounterDoubt) TvCounterDoubts;

TvCounterDoubts tv_counter_doubts(TvEncoding *encoding, const TvOp *op);

/* Marks the premises that the obligations may have used, and adds those that the encoding takes for granted
 * wherever it cannot prove them. */
void tv_find_used_premises(TvEncoding *encoding, const TvObligations *obligations);

/* Adds the used premises that the verdict does not list yet. */
void tv_list_assumption(TvArena *arena, TvVerdict *verdict, TvAssumption assumption);
void tv_list_assumptions(const TvEncoding *encoding, TvVerdict *verdict);

/* A premise about the execution, listed from now on. It cannot be left out. */
void tv_take_for_granted(TvEncoding *encoding, TvSource source, const char *text, bool unchecked);

#endif
