/* Replaces placeholders by what is known of them: a load's by the contents at launch, a carried value's by a
 * closed form, its iterations written out, or a prefix sum. A placeholder that stays still means the true
 * value, so this never changes a term's meaning where the operations in it have run. */
#ifndef TV_ENCODER_CHECK_RESOLVE_H
#define TV_ENCODER_CHECK_RESOLVE_H

#include "encoder/check/context.h"
#include "encoder/semantics/encoding.h"

TvTerm tv_resolve(TvEncoding *encoding, TvTerm term);
TvTerm tv_resolver(void *encoding, TvTerm term);
TvContext *tv_assuming_resolved(TvEncoding *encoding, TvContext *context, TvTerm formula);

typedef enum {
    TV_CARRIED_BEING_WORKED_OUT,
    TV_CARRIED_CLOSED,
    TV_CARRIED_WRITTEN_OUT,
    TV_CARRIED_SUMMED,
    TV_CARRIED_OPAQUE
} TvCarriedKind;

/* What a loop carries, at tv_any_lane. */
typedef struct {
    TvCarriedKind kind;
    TvTerm placeholder, initial, raw_next;
    TvInt most_trips; /* kept, since resolving the trip count later could lead back to this value */
    TvTerm now;       /* at this iteration; unless opaque, it is right only modulo the width */
    TvTerm unit;      /* of a sum: a factor of every increment */
    TvTerm part, first_part, next_part; /* the sum or placeholder in `now`; at iteration 0; at the next one */
} TvCarried;

const TvCarried *tv_carried(TvEncoding *encoding, const TvValue *argument);

#endif
