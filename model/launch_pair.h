/* Two launches that may run at once, and the memory that they share. See docs/launches.md. */
#ifndef TV_MODEL_LAUNCH_PAIR_H
#define TV_MODEL_LAUNCH_PAIR_H

#include "model/problem.h"

enum { TV_SIDES = 2 };

static inline const char *tv_side_name(size_t side) {
    return side ? "second" : "first";
}

typedef struct {
    size_t params[TV_SIDES];
    bool is_same; /* the very same array; else they overlap in any way */
} TvSharedArgument;

typedef struct {
    TvLaunch launches[TV_SIDES];
    const int64_t *offsets; /* for each shared argument: the bytes from the first's base to the second's */
} TvRecordedPair;

typedef struct {
    const char *path, *name; /* its file, and "norm then gemm" */
    const TvProblem *kernels[TV_SIDES];
    bool is_dependent;  /* what follows a `gdc_wait` in the second follows all of the first */
    bool is_explored;   /* other specialisations of these functions ran at once, and these two may never */
    const char *unseen; /* what may order the two although capture could not see it, or NULL */
    TV_LIST(TvSharedArgument) shared;
    TV_LIST(TvRecordedPair) recorded;
} TvLaunchPair;

#endif
