/* The element that one lane of an access touches, and whether it does: tiles of pointers, and the
 * partition, strided and gather views of the specification's type system. */
#ifndef TV_ENCODER_SEMANTICS_FOOTPRINT_H
#define TV_ENCODER_SEMANTICS_FOOTPRINT_H

#include "encoder/semantics/loop.h"

/* The start of one element: `address` in bytes, plus each coordinate times its stride in elements. */
typedef struct {
    TvTerm address;
    TvTerms coordinates, strides; /* a view's */
    int bits;
} TvElement;

enum { TV_ADDRESS_BITS = 64 + 3 };
TvTerm tv_bit_offset(const TvElement *element, TvTerm origin); /* modulo 2^TV_ADDRESS_BITS */

/* The last three are about a view's indices, and are never resolved. */
typedef struct {
    TvElement element;
    TvTerm mask;
    TvTerm index_is_valid; /* they lie in the index space */
    TvTerm is_regular;     /* or the assembler masks them, so that the lane touches nothing else */
    TvTerm keeps_inbounds; /* the lane is inside the view on each axis marked `inbounds` */
} TvFootprint;

TvFootprint tv_footprint(TvEncoding *encoding, const TvOp *access, TvTerms lane);
TvFootprint tv_stray_footprint(TvEncoding *encoding, const TvOp *access, TvTerms lane); /* where irregular */
TvElement tv_map_element(TvElement element, TvRewriter rewrite, void *state);
TvFootprint tv_map_footprint(TvFootprint footprint, TvRewriter rewrite, void *state); /* and its mask */

/* The placeholder for what the lane finds in memory, and the result, which differs for a masked lane. */
TvTerm tv_found_in_memory(TvEncoding *encoding, const TvOp *access, TvTerms lane);
TvTerm tv_value_read(TvEncoding *encoding, const TvOp *access, TvTerms lane);

TvTerm tv_view_base(TvEncoding *encoding, const TvValue *view);
TvTerm tv_view_size(TvEncoding *encoding, const TvValue *result); /* of a `get_*_shape` */

#endif
