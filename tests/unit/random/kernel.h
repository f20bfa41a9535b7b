/* Random kernels with their contracts. Their parameters are the matrices `a` and `b`, the vector of indices
 * `x`, the pointer `p`, the scalars `n`, `m` and `t`, the flags `f`, the table of pointers `q` and, where it
 * is used, the list `l`.
 *
 * `t` is the margin: most kernels race when it is small and not when it is large. The contract leaves it
 * open, so that a case can put it on either side of the very value where the races end. */
#ifndef TV_TESTS_RANDOM_KERNEL_H
#define TV_TESTS_RANDOM_KERNEL_H

#include "tests/unit/random/draft.h"

enum {
    TV_RANDOM_A,
    TV_RANDOM_B,
    TV_RANDOM_X,
    TV_RANDOM_P,
    TV_RANDOM_N,
    TV_RANDOM_M,
    TV_RANDOM_T,
    TV_RANDOM_F,
    TV_RANDOM_Q,
    TV_RANDOM_L,
    TV_RANDOM_PARAMS
};

typedef struct {
    int64_t low, high;
} TvBounds;

/* Where a kernel's faults hide, and so where brute force spends its effort. */
typedef enum { TV_AIMS_AT_ADDRESSES, TV_AIMS_AT_SCHEDULES, TV_AIMS_AT_BOUNDS } TvAim;

typedef struct {
    const char *family, *dump;
    const char *contract; /* but for `requires` */
    TvClauses requires;
    TvBounds margin;
    TvAim aim;
    TvFeatures features;

    /* What the contract implies, so that allowed launches are easy to draw. */
    TvBounds blocks, n, m;
    bool has_second_axis, may_alias;
} TvRandomKernel;

/* Counted from 0; NULL past the last. */
const char *tv_family_name(size_t family);

/* Of the family with this name, or with NULL of any. */
TvRandomKernel tv_random_kernel(TvDice *dice, const char *family);

const char *tv_random_contract(TvArena *arena, const TvRandomKernel *kernel, TvClauses requires);

#endif
