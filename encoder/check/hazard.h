/* The obligations of the `bounds` checks: what each operation must keep to whenever it runs. */
#ifndef TV_ENCODER_CHECK_HAZARD_H
#define TV_ENCODER_CHECK_HAZARD_H

#include "encoder/check/instance.h"

typedef enum {
    TV_LEAVES_ARRAY,
    TV_STRAY_INDEX,
    TV_BREAKS_INBOUNDS,
    TV_BREAKS_ANNOTATION, /* an `assume` or a no-wrap flag */
    TV_DIVIDES_BY_ZERO,
} TvHazardKind;

typedef struct {
    TvHazardKind kind;
    const TvOp *op;
    TvInstance instance; /* has no access where the operation is none */
    TvContext *context;  /* holds whenever it runs */
    TvTerm safe;         /* NULL where that cannot be put, as when nothing tells an allocation's size */
} TvHazard;

typedef TV_LIST(TvHazard) TvHazards;

/* Those that a short proof does not settle, writes first. */
TvHazards tv_open_hazards(TvEncoding *encoding);
TvHazards tv_open_annotations(TvEncoding *encoding);

/* That masks alone keep every access in its array, which needs no arithmetic. */
bool tv_masks_keep_bounds(TvEncoding *encoding);

/* What holds if the operation runs and the formula does not hold. */
TvQuestion tv_breach_of(const TvHazard *hazard, TvTerm formula);

/* Enough for `safe`, and easier to prove than that an offset lies in an array with no gaps. */
TvTerm tv_safe_by_coordinates(const TvEncoding *encoding, const TvHazard *hazard);

/* Whether the search has left a refutation of each breach. */
bool tv_is_ruled_out(TvEncoding *encoding, const TvHazard *hazard);

static inline TvViolationKind tv_violation_kind_of(const TvHazard *hazard) {
    return hazard->kind == TV_LEAVES_ARRAY ? TV_OUT_OF_BOUNDS : TV_BROKEN_ASSUMPTION;
}

#endif
