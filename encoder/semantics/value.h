/* A tile as a function from a lane's coordinates to a term.
 *
 * An integer of width w is any term that agrees with it modulo 2^w; an i1 likewise, and a pointer is its byte
 * address modulo 2^64. Where the bits are compared, divided or widened, the term is wrapped first.
 * What a load reads and what a loop carries are placeholders here; see resolve.h. */
#ifndef TV_ENCODER_SEMANTICS_VALUE_H
#define TV_ENCODER_SEMANTICS_VALUE_H

#include "encoder/semantics/encoding.h"

#define TV_SCALAR_LANE ((TvTerms){0})

static inline int tv_width(const TvValue *value) {
    return value->type->is_pointer ? 64 : tv_scalar_bits(value->type->scalar);
}

TvTerm tv_bits_of(TvEncoding *encoding, const TvValue *value, TvTerms lane);
TvTerm tv_integer_of(TvEncoding *encoding, const TvValue *value, TvTerms lane, bool is_unsigned);
TvTerm tv_truth_of(TvEncoding *encoding, const TvValue *value, TvTerms lane);

/* One arbitrary lane of a tile, or of a view's tile. */
TvTerms tv_any_lane(TvEncoding *encoding, const TvType *type);

/* The block id, then the iteration of each loop around the operation, outermost first. */
TvTerms tv_instance_of(TvEncoding *encoding, const TvOp *op);
TvTerms tv_iterations_around(TvEncoding *encoding, const TvOp *op);

/* A value's own function of the given role, at an instance and a lane. Its owner is the value. */
TvTerm tv_placeholder(TvEncoding *encoding, const TvValue *value, TvRole role, TvTerms instance,
                      TvTerms lane);

/* Some value, which may differ for each block, iteration and lane. */
TvTerm tv_unmodelled(TvEncoding *encoding, const TvValue *result, TvTerms lane);

#endif
