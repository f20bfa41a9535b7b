/* What a verdict rests on. */
#ifndef TV_ENCODER_ASSUMPTIONS_H
#define TV_ENCODER_ASSUMPTIONS_H

#include "encoder/premises.h"
#include "encoder/search/pair.h"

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

#endif
