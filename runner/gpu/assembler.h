/* NVIDIA's `tileiras`, or Triton's compiler, run as a program. */
#ifndef TV_RUNNER_GPU_ASSEMBLER_H
#define TV_RUNNER_GPU_ASSEMBLER_H

#include "model/problem.h"
#include "runner/gpu/trial.h"

/* `named`, if it is not NULL; else TILEVERIFY_TILEIRAS, PATH, CUDA_HOME, and NVIDIA's wheel beside any Python
 * on PATH or in an active environment. NULL where there is none. */
const char *tv_find_assembler(TvArena *arena, const char *named, TvError *error);

typedef struct {
    const char *assembler;
    const void *bytecode;
    size_t size;
    TV_LIST(const char *) libraries; /* the paths of .tilelib files */
} TvAssembly;

/* Fills in the trial's `cubin` and `assembler` for its `architecture`. */
bool tv_assemble(TvArena *arena, const TvAssembly *assembly, TvTrial *trial, TvError *error);

typedef struct {
    const char *python; /* a path, or a name on PATH */
    const char *script; /* the text of compile_ttir.py */
    const char *ttir;
    TvCompiler compiler; /* what the proof is for */
} TvTritonJob;

/* The same for TTIR, with what its blocks are launched with. */
bool tv_compile_triton(TvArena *arena, const TvTritonJob *triton, TvTrial *trial, TvError *error);

#endif
