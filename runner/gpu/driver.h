/* The CUDA Driver API, loaded when it is first needed. A process that has opened it must not fork and use it.
 */
#ifndef TV_RUNNER_GPU_DRIVER_H
#define TV_RUNNER_GPU_DRIVER_H

#include "runner/gpu/trial.h"

enum { TV_GPU_TIMEOUT_SECONDS = 10 };

typedef struct TvDriver TvDriver;

typedef struct {
    TvDriver *driver;
    const char *name, *architecture; /* "NVIDIA H200", "sm_90" */
    const char *driver_version;      /* the CUDA release that it supports */
} TvGpu;

/* The first device that CUDA_VISIBLE_DEVICES leaves. The error says which of driver and GPU is missing. */
bool tv_open_gpu(TvArena *arena, TvGpu *gpu, TvError *error);

/* One run of a kernel, in a module of its own so that its globals are fresh. */
typedef struct {
    const TvTrial *trial;
    const int64_t *grid;
    uint64_t *slots;
    size_t slot_count;
    double timeout_seconds;

    /* For a pair on two streams. */
    bool second_goes_first;
    int *overlaps; /* counts the runs in which each launch started before the other had ended */
} TvGpuCall;

bool tv_gpu_allocate(const TvGpu *gpu, size_t size, uint64_t *address, TvError *error);
void tv_gpu_free(const TvGpu *gpu, uint64_t address);
bool tv_gpu_upload(const TvGpu *gpu, uint64_t address, const void *bytes, size_t size, TvError *error);
bool tv_gpu_download(const TvGpu *gpu, void *bytes, uint64_t address, size_t size, TvError *error);

double tv_gpu_seconds(void); /* of a clock that never goes back */

/* TV_TRIAL_MATCHES stands for a kernel that ran to its end. */
TvTrialOutcome tv_gpu_call(const TvGpu *gpu, const TvGpuCall *call, TvError *error);

/* Runs each launch several times between guard bands, and stops at the first that does not match. */
TvTrialResult tv_run_trial(TvArena *arena, const TvGpu *gpu, const TvTrial *trial, double timeout_seconds);

#endif
