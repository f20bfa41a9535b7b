/* What a loop carries at an arbitrary iteration: a closed form, the iterations written out, a prefix sum, or
 * else an unknown with its recurrence. */
#ifndef TV_ENCODER_CHECK_CARRIED_H
#define TV_ENCODER_CHECK_CARRIED_H

#include "encoder/semantics/encoding.h"

typedef enum {
    TV_CARRIED_BEING_WORKED_OUT,
    TV_CARRIED_CLOSED,
    TV_CARRIED_WRITTEN_OUT,
    TV_CARRIED_SUMMED,
    TV_CARRIED_OPAQUE,
} TvCarriedKind;

/* At tv_any_lane. The terms are resolved, but for `raw_next`. */
typedef struct {
    TvCarriedKind kind;
    TvTerm placeholder;
    TvTerm initial, raw_next;
    TvInt most_trips; /* kept, since resolving the trip count later could lead back to this value */

    /* The value at this iteration and at the next. Unless opaque, they are right only modulo the width. */
    TvTerm now, next;
    TvTerm unit; /* of a sum: a factor of every increment */
} TvCarried;

const TvCarried *tv_carried(TvEncoding *encoding, const TvValue *argument);

/* What an application of the placeholder stands for; the application itself where that is all there is. */
TvTerm tv_resolve_carried(TvEncoding *encoding, TvTerm application);

#endif
