/* The floating-point formats of Tile IR as bit patterns. A double holds every value of each exactly. */
#ifndef TV_MODEL_REAL_H
#define TV_MODEL_REAL_H

#include "model/ir.h"

/* A tf32 is laid out as an f32 whose low 13 bits are zero. */
double tv_decode_real(TvScalar scalar, uint64_t bits);

/* Formats of 8 bits or fewer saturate, as the hardware's conversions do. Those without a sign take the
 * magnitude, and the one without a NaN gives its largest value for it. */
uint64_t tv_encode_real(TvScalar scalar, double value, TvRounding rounding);

void tv_decode_reals(TvScalar scalar, const uint64_t *bits, double *values, size_t count);
void tv_encode_reals(TvScalar scalar, const double *values, uint64_t *bits, size_t count,
                     TvRounding rounding);

/* The distance from 1 to the next value, and the smallest value that has full precision. */
double tv_real_epsilon(TvScalar scalar);
double tv_real_smallest_normal(TvScalar scalar);

#endif
