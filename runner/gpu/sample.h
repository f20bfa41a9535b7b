/* Some blocks of a launch that is too long to interpret whole. Where no block can see what another writes,
 * each computes alone what it computes among the others, and what it writes is final. */
#ifndef TV_RUNNER_GPU_SAMPLE_H
#define TV_RUNNER_GPU_SAMPLE_H

#include "runner/reference.h"

/* None where the whole launch is to be run. The caller knows that no two blocks race. */
TvBlocks tv_sample_blocks(TvArena *arena, const TvImage *initial);

/* By allocation: whether any store of the kernel may reach it. */
const bool *tv_writable_allocations(TvArena *arena, const TvStorage *storage);

#endif
