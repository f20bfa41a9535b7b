/* The elementwise operations on integers and pointers. */
#ifndef TV_ENCODER_SEMANTICS_INTEGER_H
#define TV_ENCODER_SEMANTICS_INTEGER_H

#include "encoder/semantics/encoding.h"

/* NULL for an operation that is not modelled. */
TvTerm tv_elementwise(TvEncoding *encoding, const TvOp *op, TvTerms lane);

/* For an operation that can carry a no-wrap flag: its result over the unbounded integers, or NULL. */
TvTerm tv_exact_result(TvEncoding *encoding, const TvOp *op, TvTerms lane, bool is_unsigned);

TvTerm tv_is_even(TvTerm term);

#endif
