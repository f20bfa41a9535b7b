/* The element that one lane of an access touches, and whether it does. */
#ifndef TV_ENCODER_SEMANTICS_FOOTPRINT_H
#define TV_ENCODER_SEMANTICS_FOOTPRINT_H

#include "encoder/semantics/array.h"

typedef struct {
    TvElement element;
    TvTerm mask;

    /* Of a view's indices; these are never resolved. */
    TvTerm index_is_valid; /* they lie in the index space */
    TvTerm is_regular;     /* or the assembler masks them, so that the lane touches nothing else */
    TvTerm keeps_inbounds; /* the lane is inside the view on each axis marked `inbounds` */
} TvFootprint;

TvFootprint tv_footprint(TvEncoding *encoding, const TvOp *access, TvTerms lane);

/* What a view's lane may touch instead where `is_regular` fails. */
TvFootprint tv_stray_footprint(TvEncoding *encoding, const TvOp *access, TvTerms lane);
bool tv_is_assemblers_choice(TvTerm application);

/* The element and the mask. */
TvFootprint tv_map_footprint(TvFootprint footprint, TvRewriter rewrite, void *state);
TvElement tv_map_element(TvElement element, TvRewriter rewrite, void *state);

/* The placeholder for what the lane finds in memory, and the result, which differs from it for a masked lane.
 */
TvTerm tv_found_in_memory(TvEncoding *encoding, const TvOp *access, TvTerms lane);
TvTerm tv_value_read(TvEncoding *encoding, const TvOp *access, TvTerms lane);

TvTerm tv_view_base(TvEncoding *encoding, const TvValue *view);

/* A result of get_tensor_shape or get_index_space_shape. */
TvTerm tv_view_size(TvEncoding *encoding, const TvValue *result);

#endif
