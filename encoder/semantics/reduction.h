/* Integer reductions and scans by addition, minimum, maximum, and or or. Any other is not modelled. */
#ifndef TV_ENCODER_SEMANTICS_REDUCTION_H
#define TV_ENCODER_SEMANTICS_REDUCTION_H

#include "encoder/semantics/encoding.h"

/* The arguments of such a body have no terms, so nothing in it may be asked about. */
bool tv_is_in_reduction(const TvOp *op);

/* A short one is written out. A long one is a placeholder. */
TvTerm tv_reduction_at(TvEncoding *encoding, const TvValue *result, TvTerms lane);

/* What that placeholder stands for, at tv_instance_of and tv_any_lane. `refine` gives a term equal to an
 * element. */
TvTerm tv_define_reduction(TvEncoding *encoding, const TvValue *result, TvRewriter refine, void *state);

#endif
