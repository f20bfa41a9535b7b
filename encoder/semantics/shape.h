/* Operations that only move values between lanes. */
#ifndef TV_ENCODER_SEMANTICS_SHAPE_H
#define TV_ENCODER_SEMANTICS_SHAPE_H

#include "encoder/semantics/encoding.h"

bool tv_moves_lanes(const TvOp *op);

/* Where a result lane comes from, if the condition holds. */
typedef struct {
    const TvValue *value;
    TvTerms lane;
    TvTerm condition;
} TvLaneSource;

/* The conditions exclude each other. Where none holds, the result is undefined. */
typedef struct {
    TvLaneSource items[2];
    size_t count;
} TvLaneSources;

TvLaneSources tv_lane_sources(TvEncoding *encoding, const TvOp *op, TvTerms lane);
TvTerm tv_moved_value(TvEncoding *encoding, const TvOp *op, TvTerms lane);

TvTerm tv_row_major_position(TvEncoding *encoding, const TvType *type, TvTerms lane);

#endif
