/* An array of a launch as a NumPy file. */
#ifndef TV_RUNNER_NPY_H
#define TV_RUNNER_NPY_H

#include "base/text.h"
#include "runner/reference.h"

/* Floats that NumPy lacks are widened to float32. */
TvText tv_array_as_npy(TvArena *arena, const TvImage *image, const TvPlacement *array);

#endif
