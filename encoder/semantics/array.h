/* An array's geometry, and finding an address's coordinates in it. */
#ifndef TV_ENCODER_SEMANTICS_ARRAY_H
#define TV_ENCODER_SEMANTICS_ARRAY_H

#include "encoder/semantics/encoding.h"

TvTerm tv_has_elements(const TvArray *array, TvLogic *logic);
TvTerm tv_is_inside(const TvArray *array, TvTerms coordinates, TvLogic *logic);

/* From the first element to the last, both included, if there are any. */
TvTerm tv_span(const TvArray *array, TvLogic *logic);

/* The product of the sizes from this axis on; NULL where that is too large a term. */
TvTerm tv_size_from(const TvArray *array, size_t axis, TvLogic *logic);

/* Row-major with no gaps. Unless `strictly`, a stride that reaches no element may be anything. */
TvTerm tv_is_row_major(const TvArray *array, bool strictly, TvLogic *logic);

/* The start of one element: `address` in bytes, plus each coordinate times its stride in elements. */
typedef struct {
    TvTerm address;
    TvTerms coordinates, strides; /* a view's */
    int bits;
} TvElement;

/* In bits from the origin, modulo 2^TV_ADDRESS_BITS. */
enum { TV_ADDRESS_BITS = 64 + 3 };
TvTerm tv_bit_offset(const TvElement *element, TvTerm origin);

#endif
