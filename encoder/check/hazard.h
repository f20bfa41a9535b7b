/* The obligations of the `bounds` checks (docs/safety.md): what each operation must keep to if it runs. */
#ifndef TV_ENCODER_CHECK_HAZARD_H
#define TV_ENCODER_CHECK_HAZARD_H

#include "encoder/check/instance.h"

typedef enum {
    TV_LEAVES_ARRAY,
    TV_STRAY_INDEX,
    TV_BREAKS_INBOUNDS,
    TV_BREAKS_ANNOTATION, /* an `assume` or a no-wrap flag */
    TV_DIVIDES_BY_ZERO,   /* only ever reported; no proof rests on it */
} TvHazardKind;

typedef struct {
    TvHazardKind kind;
    const TvOp *op;
    TvInstance instance; /* has no access where the operation is none */
    TvContext *context;  /* holds whenever it runs */
    TvTerm safe;         /* NULL where that cannot be put, as when nothing tells an allocation's size */
} TvHazard;

typedef TV_LIST(TvHazard) TvHazards;

/* These list the hazards that a short proof does not settle. */
TvHazards tv_open_annotations(TvEncoding *encoding);
void tv_add_hazards_of(TvEncoding *encoding, TvHazards *open, TvAccess *access);
void tv_add_unless_proved(TvEncoding *encoding, TvHazards *open, TvHazardKind kind, const TvOp *op,
                          TvTerm safe);

/* That masks alone keep every access in its array, which needs no arithmetic. */
bool tv_masks_keep_bounds(TvEncoding *encoding);

/* What holds if the operation runs and the formula does not hold. */
TvQuestion tv_breach_of(const TvHazard *hazard, TvTerm formula);

/* Enough for `safe`, and easier to prove than that an offset lies in an array with no gaps. */
TvTerm tv_safe_by_coordinates(const TvEncoding *encoding, const TvHazard *hazard);

/* Whether the search has left a refutation of each breach. */
bool tv_is_ruled_out(TvEncoding *encoding, const TvHazard *hazard);

#endif
