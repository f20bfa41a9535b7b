/* Two launches as one kernel, for the prover and the interpreter. docs/launches.md argues that it is sound.
 */
#ifndef TV_READER_PAIR_COMPOSE_H
#define TV_READER_PAIR_COMPOSE_H

#include "model/launch_pair.h"

typedef enum {
    /* Block 0 stands for any block of the first launch, and block 1 for any of the second. It is race-free
     * only if neither launch can disturb the other. */
    TV_TO_PROVE,
    /* The blocks of the first launch in a row, and then those of the second. Each execution is the start of
     * one of the pair. */
    TV_TO_REPLAY,
} TvPurpose;

/* Parameters are named `first.x` and `second.x`. After the kernels' own come each grid's sizes and, to prove,
 * each block's ids. */
typedef struct {
    TvProblem *problem;
    size_t own[TV_SIDES], grid[TV_SIDES], block[TV_SIDES]; /* where these parameters start */
    const TvOp **originals;                                /* by operation; NULL for one that was added */
    size_t first_link; /* the clauses from here on relate the two launches */
} TvComposition;

/* Fails, and says why, for a pair that cannot be composed exactly. */
bool tv_compose(TvArena *arena, const TvLaunchPair *pair, TvPurpose purpose, TvComposition *composition,
                TvError *error);

#endif
