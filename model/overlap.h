/* Whether arrays of known sizes and strides share an address. This is a knapsack problem, so effort is
 * limited; layouts that slicing and transposing give are settled at once. */
#ifndef TV_MODEL_OVERLAP_H
#define TV_MODEL_OVERLAP_H

#include "model/storage.h"

typedef enum { TV_APART, TV_OVERLAPPING, TV_MAYBE_OVERLAPPING } TvOverlap;

/* Two different coordinates with one address. Sizes and strides are not negative. */
TvOverlap tv_self_overlap(const TvArgument *array);

/* Elements of the two that share a byte. */
TvOverlap tv_overlap(const TvPlacement *a, const TvPlacement *b);

bool tv_same_geometry(const TvArgument *a, const TvArgument *b);

/* As `in_place` means it: one address and, unless either is a bare pointer, the same sizes and strides. */
bool tv_is_same_array(const TvStorage *storage, const TvPlacement *a, const TvPlacement *b);

#endif
