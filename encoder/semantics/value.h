/* The term of each value, by the operation that makes it. One that is not modelled is any value. */
#ifndef TV_ENCODER_SEMANTICS_VALUE_H
#define TV_ENCODER_SEMANTICS_VALUE_H

#include "encoder/semantics/integer.h"

TvTerm tv_define_value(TvEncoding *encoding, const TvValue *value, TvTerms lane); /* for tv_bits_of */

/* Where a result lane comes from, if the condition holds. */
typedef struct {
    const TvValue *value;
    TvTerms lane;
    TvTerm condition;
} TvLaneSource;

typedef struct {
    TvLaneSource items[2];
    size_t count;
} TvLaneSources;

/* None unless the operation only moves values between lanes. The conditions exclude each other, and where
 * none holds the result is undefined. */
TvLaneSources tv_lane_sources(TvEncoding *encoding, const TvOp *op, TvTerms lane);

/* What the placeholder of a long `reduce` or `scan` stands for, at tv_instance_of and tv_any_lane. `refine`
 * gives a term equal to an element. */
TvTerm tv_define_reduction(TvEncoding *encoding, const TvValue *result, TvRewriter refine, void *state);

#endif
