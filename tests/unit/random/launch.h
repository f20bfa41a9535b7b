/* Small launches of a random kernel. */
#ifndef TV_TESTS_RANDOM_LAUNCH_H
#define TV_TESTS_RANDOM_LAUNCH_H

#include "model/problem.h"
#include "tests/unit/random/kernel.h"

typedef struct {
    TvLaunch launch;
    TvBlocks blocks; /* a few of a large grid; empty for a small one */
} TvSample;

/* It often meets the contract, and with `strays` breaks some bound on a scalar. */
TvSample tv_random_launch(TvDice *dice, const TvRandomKernel *kernel, const TvProblem *problem, bool strays);

#endif
