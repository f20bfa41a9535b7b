/* NVIDIA's `tileiras`, run as a program. */
#ifndef TV_RUNNER_GPU_ASSEMBLER_H
#define TV_RUNNER_GPU_ASSEMBLER_H

#include "runner/gpu/trial.h"

/* `named`, if it is not NULL; else TILEVERIFY_TILEIRAS, PATH, CUDA_HOME, and NVIDIA's wheel beside any Python
 * on PATH or in an active environment. NULL where there is none. */
const char *tv_find_assembler(TvArena *arena, const char *named, TvError *error);

/* Fills in the trial's `cubin` and `assembler` for its `architecture`. */
bool tv_assemble(TvArena *arena, const char *assembler, const void *bytecode, size_t size, TvTrial *trial,
                 TvError *error);

#endif
