/* Decides which block runs next. */
#ifndef TV_RUNNER_CPU_SCHEDULER_H
#define TV_RUNNER_CPU_SCHEDULER_H

#include "runner/cpu/machine.h"

typedef struct {
    TvMachine *machine;
    TvBlocks blocks;   /* empty for the whole grid, x fastest */
    int64_t next, end; /* the ordinals still to start */
    TV_LIST(TvThread *) live, spare;
    size_t yields;
    TvMap started_early;                                    /* by tv_step_block */
    void (*on_start)(const void *context, int64_t ordinal); /* or NULL */
    const void *context;
} TvScheduler;

TvScheduler tv_scheduler(TvMachine *machine, TvBlocks blocks);
TvBlock tv_block_at(const TvScheduler *scheduler, int64_t ordinal);

/* Runs one block up to and through its next step, if it has one. */
void tv_step_block(TvScheduler *scheduler, int64_t ordinal);

/* Runs blocks in turn, each for as long as it makes progress, until all have ended or the machine halts. */
void tv_run_blocks(TvScheduler *scheduler);

/* The same, but a few blocks at a time take one step each. */
void tv_interleave_blocks(TvScheduler *scheduler);

#endif
