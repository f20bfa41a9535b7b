/* How far a correct GPU's floats may lie from the interpreter's, judged by how they were computed. */
#ifndef TV_RUNNER_GPU_NOISE_H
#define TV_RUNNER_GPU_NOISE_H

#include "runner/reference.h"

/* Relative errors. All are 0 for data that is only moved, selected or converted. */
typedef struct {
    double last;  /* of the last rounding: it scales with the element itself */
    double inner; /* of the worst step before that: it scales with the array, as terms may cancel */
    double sum;   /* of one step of the least precise sum */
} TvNoise;

/* By allocation, for an image that has been run. */
const TvNoise *tv_estimate_noise(TvArena *arena, const TvImage *image);

/* Of a float that one function has computed. */
TvNoise tv_noise_of_function(TvScalar scalar);

#endif
