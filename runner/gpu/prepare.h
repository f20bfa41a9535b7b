/* The interpreter's half of a trial. */
#ifndef TV_RUNNER_GPU_PREPARE_H
#define TV_RUNNER_GPU_PREPARE_H

#include "model/problem.h"
#include "runner/gpu/trial.h"

typedef enum {
    TV_RACES_NONE,     /* between blocks */
    TV_RACES_ACCEPTED, /* whatever the order of blocks decides is not compared */
    TV_RACES_SOUGHT,   /* everything is compared with one run of the blocks in rising order */
    /* The same, where that run reads 0 from undefined lanes and from beside its arrays. On the GPU all bits
       there are set, and must stay so. */
    TV_VIOLATION_SOUGHT,
} TvRaceStance;

typedef struct {
    TvRaceStance stance;
    unsigned threads;
    bool may_sample; /* it is proved that the launch has no race between blocks, and stays in bounds */
} TvPreparation;

/* One with no code and no launch yet. */
TvTrial tv_new_trial(const TvProblem *problem, const char *architecture);

/* Runs the launch on the interpreter and adds it; a second time if it has `expect` files, to be held against
 * those. Fails for a launch that is not safe to run on a GPU. */
bool tv_add_trial_launch(TvArena *arena, TvTrial *trial, const TvProblem *problem, const TvLaunch *launch,
                         const char *name, const TvPreparation *preparation, TvError *error);

#endif
