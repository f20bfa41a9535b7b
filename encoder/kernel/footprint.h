/* The element that one lane of an access touches, and whether it does. */
#ifndef TV_ENCODER_KERNEL_FOOTPRINT_H
#define TV_ENCODER_KERNEL_FOOTPRINT_H

#include "encoder/kernel/array.h"

typedef struct {
    TvElement element;
    TvTerm mask;
    TvTerm index_is_valid; /* a view's index lies in its index space */
} TvFootprint;

TvFootprint tv_footprint(TvEncoding *encoding, const TvOp *access, TvTerms lane);
TvElement tv_map_element(TvElement element, TvRewriter rewrite, void *state);

/* The placeholder for what the lane finds in memory, and the result, which differs from it for a masked lane.
 */
TvTerm tv_found_in_memory(TvEncoding *encoding, const TvOp *access, TvTerms lane);
TvTerm tv_value_read(TvEncoding *encoding, const TvOp *access, TvTerms lane);

/* A result of get_tensor_shape or get_index_space_shape. */
TvTerm tv_view_size(TvEncoding *encoding, const TvValue *result);

#endif
