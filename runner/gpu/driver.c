/* Names, signatures and numbers are those of cuda.h in CUDA 13, for the legacy default stream. */
#include "runner/gpu/driver.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    CUDA_SUCCESS = 0,
    CUDA_ERROR_NOT_READY = 600,
    COMPUTE_CAPABILITY_MAJOR = 75,
    COMPUTE_CAPABILITY_MINOR = 76,
    MAX_DYNAMIC_SHARED_BYTES = 8,
    PROGRAMMATIC_STREAM_SERIALIZATION = 6,
    HOLD_NANOSECONDS = 500 * 1000,
    POLL_NANOSECONDS = 200 * 1000,
};

#define DRIVER_CALLS(X)                                                                                      \
    X(cuInit, unsigned)                                                                                      \
    X(cuGetErrorName, int, const char **)                                                                    \
    X(cuDriverGetVersion, int *)                                                                             \
    X(cuDeviceGet, int *, int)                                                                               \
    X(cuDeviceGetName, char *, int, int)                                                                     \
    X(cuDeviceGetAttribute, int *, int, int)                                                                 \
    X(cuDevicePrimaryCtxRetain, void **, int)                                                                \
    X(cuCtxSetCurrent, void *)                                                                               \
    X(cuModuleLoadData, void **, const void *)                                                               \
    X(cuModuleGetFunction, void **, void *, const char *)                                                    \
    X(cuModuleUnload, void *)                                                                                \
    X(cuMemAlloc_v2, unsigned long long *, size_t)                                                           \
    X(cuMemFree_v2, unsigned long long)                                                                      \
    X(cuMemcpyHtoD_v2, unsigned long long, const void *, size_t)                                             \
    X(cuMemcpyDtoH_v2, void *, unsigned long long, size_t)                                                   \
    X(cuStreamQuery, void *)                                                                                 \
    X(cuLaunchKernel, void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *,  \
      void **, void **)

typedef struct {
    int id, padding, value[16];
} GpuAttribute;

typedef struct {
    unsigned grid[TV_GRID_AXES], block[TV_GRID_AXES], shared_bytes;
    void *stream;
    const GpuAttribute *attributes;
    unsigned attribute_count;
} GpuConfig;

/* Only a pair of launches needs these. */
#define PAIR_CALLS(X)                                                                                        \
    X(cuStreamCreate, void **, unsigned)                                                                     \
    X(cuEventCreate, void **, unsigned)                                                                      \
    X(cuEventRecord, void *, void *)                                                                         \
    X(cuEventElapsedTime, float *, void *, void *)                                                           \
    X(cuLaunchHostFunc, void *, void (*)(void *), void *)                                                    \
    X(cuLaunchKernelEx, const GpuConfig *, void *, void **, void **)

struct TvDriver {
#define DECLARE(name, ...) int (*name)(__VA_ARGS__);
    DRIVER_CALLS(DECLARE)
    PAIR_CALLS(DECLARE)
#undef DECLARE
    int (*cuFuncSetAttribute)(void *, int, int); /* only Triton's kernels need it */
    const char *lacking;                         /* of the calls for pairs */
    void *streams[TV_SIDES], *starts[TV_SIDES], *ends[TV_SIDES];
};

static bool succeeded(const TvDriver *driver, int status, const char *call, TvError *error) {
    const char *name = NULL;
    if (status == CUDA_SUCCESS)
        return true;
    (void)driver->cuGetErrorName(status, &name);
    return tv_fail(error, "%s gave %s (%d)", call, name ? name : "an unknown error", status);
}

#define CALL(driver, error, name, ...) succeeded(driver, (driver)->name(__VA_ARGS__), #name, error)

static bool load_driver(TvDriver *driver, TvError *error) {
    static const struct {
        const char *name;
        size_t offset;
    } CALLS[] = {
#define LOCATE(name, ...) {#name, offsetof(TvDriver, name)},
        DRIVER_CALLS(LOCATE) PAIR_CALLS(LOCATE)
#undef LOCATE
    };
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return tv_fail(error, "no CUDA driver: %s", dlerror());
    for (size_t i = 0; i < TV_COUNT_OF(CALLS); i++) {
        void *address = dlsym(library, CALLS[i].name);
        driver->lacking = address ? driver->lacking : CALLS[i].name;
        if (!address && CALLS[i].offset < offsetof(TvDriver, cuStreamCreate))
            return tv_fail(error, "no usable CUDA driver: it lacks %s", CALLS[i].name);
        memcpy((char *)driver + CALLS[i].offset, &address, sizeof address);
    }
    void *setter = dlsym(library, "cuFuncSetAttribute");
    memcpy(&driver->cuFuncSetAttribute, &setter, sizeof setter);
    return true;
}

bool tv_open_gpu(TvArena *arena, TvGpu *gpu, TvError *error) {
    TvDriver *driver = TV_NEW(arena, TvDriver);
    if (!load_driver(driver, error))
        return false;
    char name[256] = "";
    int device = 0;
    int version = 0;
    int major = 0;
    int minor = 0;
    void *context = NULL;
    TvError why;
    if (!CALL(driver, &why, cuInit, 0) || !CALL(driver, &why, cuDriverGetVersion, &version) ||
        !CALL(driver, &why, cuDeviceGet, &device, 0) ||
        !CALL(driver, &why, cuDeviceGetName, name, (int)sizeof name - 1, device) ||
        !CALL(driver, &why, cuDeviceGetAttribute, &major, COMPUTE_CAPABILITY_MAJOR, device) ||
        !CALL(driver, &why, cuDeviceGetAttribute, &minor, COMPUTE_CAPABILITY_MINOR, device) ||
        !CALL(driver, &why, cuDevicePrimaryCtxRetain, &context, device) ||
        !CALL(driver, &why, cuCtxSetCurrent, context))
        return tv_fail(error, "no GPU: %s", why.message);
    *gpu = (TvGpu){driver, tv_format(arena, "%s", name), tv_format(arena, "sm_%d%d", major, minor),
                   tv_format(arena, "CUDA %d.%d", version / 1000, version % 1000 / 10)};
    return true;
}

bool tv_gpu_allocate(const TvGpu *gpu, size_t size, uint64_t *address, TvError *error) {
    unsigned long long pointer = 0;
    bool allocated = CALL(gpu->driver, error, cuMemAlloc_v2, &pointer, size);
    *address = pointer;
    return allocated;
}

void tv_gpu_free(const TvGpu *gpu, uint64_t address) {
    (void)gpu->driver->cuMemFree_v2(address);
}

bool tv_gpu_upload(const TvGpu *gpu, uint64_t address, const void *bytes, size_t size, TvError *error) {
    return CALL(gpu->driver, error, cuMemcpyHtoD_v2, address, bytes, size);
}

bool tv_gpu_download(const TvGpu *gpu, void *bytes, uint64_t address, size_t size, TvError *error) {
    return CALL(gpu->driver, error, cuMemcpyDtoH_v2, bytes, address, size);
}

double tv_gpu_seconds(void) {
    struct timespec time;
    (void)clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* Polls, since a call that waits would never return from a kernel that hangs. */
static bool wait_for_kernel(const TvDriver *driver, void *stream, double timeout_seconds, TvError *error) {
    const double deadline = tv_gpu_seconds() + timeout_seconds;
    int status = driver->cuStreamQuery(stream);
    for (; status == CUDA_ERROR_NOT_READY; status = driver->cuStreamQuery(stream)) {
        if (tv_gpu_seconds() > deadline)
            return tv_fail(error, "the kernel still ran after %g s", timeout_seconds);
        (void)nanosleep(&(struct timespec){.tv_nsec = POLL_NANOSECONDS}, NULL);
    }
    return succeeded(driver, status, "the kernel", error);
}

static bool launch(const TvDriver *driver, void *function, const TvGpuCall *call, void *stream,
                   bool is_dependent, TvError *error) {
    const TvTrial *trial = call->trial;
    if (trial->shared_bytes > 0 && driver->cuFuncSetAttribute &&
        !CALL(driver, error, cuFuncSetAttribute, function, MAX_DYNAMIC_SHARED_BYTES,
              (int)trial->shared_bytes))
        return false;
    void **parameters = calloc(call->slot_count + 1, sizeof *parameters);
    TV_REQUIRE(parameters);
    for (size_t i = 0; i < call->slot_count; i++)
        parameters[i] = &call->slots[i];
    const GpuAttribute dependent = {PROGRAMMATIC_STREAM_SERIALIZATION, .value = {1}};
    const GpuConfig config = {{(unsigned)call->grid[0], (unsigned)call->grid[1], (unsigned)call->grid[2]},
                              {trial->threads ? trial->threads : 1, 1, 1},
                              trial->shared_bytes,
                              stream,
                              &dependent,
                              1};
    const bool launched =
        is_dependent
            ? CALL(driver, error, cuLaunchKernelEx, &config, function, parameters, NULL)
            : CALL(driver, error, cuLaunchKernel, function, config.grid[0], config.grid[1], config.grid[2],
                   config.block[0], 1, 1, config.shared_bytes, stream, parameters, NULL);
    free(parameters);
    return launched;
}

static TvTrialOutcome load(const TvGpu *gpu, const TvTrial *trial, void **module, void **function,
                           TvError *error) {
    TvError why;
    if (!CALL(gpu->driver, &why, cuModuleLoadData, module, trial->cubin)) {
        tv_fail(error, "this %s GPU cannot load code for %s: %s", gpu->architecture, trial->architecture,
                why.message);
        return TV_TRIAL_UNAVAILABLE;
    }
    return CALL(gpu->driver, error, cuModuleGetFunction, function, *module, trial->entry) ? TV_TRIAL_MATCHES
                                                                                          : TV_TRIAL_FAULTS;
}

static bool open_streams(TvDriver *driver, TvError *error) {
    if (driver->lacking)
        return tv_fail(error, "a pair of launches needs %s, which this driver lacks", driver->lacking);
    for (size_t side = 0; side < TV_SIDES; side++)
        if (!driver->ends[side] && !(CALL(driver, error, cuStreamCreate, &driver->streams[side], 0) &&
                                     CALL(driver, error, cuEventCreate, &driver->starts[side], 0) &&
                                     CALL(driver, error, cuEventCreate, &driver->ends[side], 0)))
            return false;
    return true;
}

static void hold(void *unused) {
    (void)unused;
    (void)nanosleep(&(struct timespec){.tv_nsec = HOLD_NANOSECONDS}, NULL);
}

/* An event between a dependent launch and the one before it would order them. */
static bool launch_half(const TvDriver *driver, void *function, const TvGpuCall *pair, size_t side,
                        TvError *error) {
    const TvTrial *halves = pair->trial->halves;
    const uint64_t *sizes = pair->slots + pair->slot_count - (TV_SIDES - side) * TV_GRID_AXES;
    const int64_t grid[] = {(int64_t)sizes[0], (int64_t)sizes[1], (int64_t)sizes[2]};
    /* Triton adds two parameters, which are null here. */
    const size_t count = halves[side].slot_count;
    const TvGpuCall call = {&halves[side], grid, calloc(count + 2, sizeof(uint64_t)),
                            .slot_count = count + (halves[side].threads ? 2 : 0)};
    TV_REQUIRE(call.slots);
    memcpy(call.slots, pair->slots + (side ? halves[0].slot_count : 0), count * sizeof(uint64_t));
    void *stream = driver->streams[side];
    const bool launched = pair->trial->is_dependent
                              ? launch(driver, function, &call, driver->streams[0], side, error)
                              : CALL(driver, error, cuEventRecord, driver->starts[side], stream) &&
                                    launch(driver, function, &call, stream, false, error) &&
                                    CALL(driver, error, cuEventRecord, driver->ends[side], stream);
    free(call.slots);
    return launched;
}

static bool started_before_end(const TvDriver *driver, size_t side) {
    float milliseconds = 0;
    return driver->cuEventElapsedTime(&milliseconds, driver->starts[side], driver->ends[!side]) ==
               CUDA_SUCCESS &&
           milliseconds > 0;
}

/* A small kernel would end before the next is queued, so the default stream holds both back until then. */
static TvTrialOutcome call_pair(const TvGpu *gpu, const TvGpuCall *call, TvError *error) {
    TvDriver *driver = gpu->driver;
    void *modules[TV_SIDES], *functions[TV_SIDES];
    if (!open_streams(driver, error))
        return TV_TRIAL_UNAVAILABLE;
    for (size_t side = 0; side < TV_SIDES; side++) {
        const TvTrialOutcome outcome =
            load(gpu, &call->trial->halves[side], &modules[side], &functions[side], error);
        if (outcome != TV_TRIAL_MATCHES)
            return outcome;
    }
    const size_t leader = call->second_goes_first && !call->trial->is_dependent;
    if (!CALL(driver, error, cuLaunchHostFunc, NULL, hold, NULL) ||
        !launch_half(driver, functions[leader], call, leader, error) ||
        !launch_half(driver, functions[!leader], call, !leader, error))
        return TV_TRIAL_FAULTS;
    for (size_t side = 0; side < TV_SIDES; side++)
        if (!wait_for_kernel(driver, driver->streams[side], call->timeout_seconds, error))
            return TV_TRIAL_FAULTS;
    *call->overlaps +=
        !call->trial->is_dependent && started_before_end(driver, 0) && started_before_end(driver, 1);
    for (size_t side = 0; side < TV_SIDES; side++)
        (void)driver->cuModuleUnload(modules[side]);
    return TV_TRIAL_MATCHES;
}

TvTrialOutcome tv_gpu_call(const TvGpu *gpu, const TvGpuCall *call, TvError *error) {
    if (call->trial->halves)
        return call_pair(gpu, call, error);
    const TvDriver *driver = gpu->driver;
    void *module = NULL;
    void *function = NULL;
    const TvTrialOutcome outcome = load(gpu, call->trial, &module, &function, error);
    if (outcome != TV_TRIAL_MATCHES)
        return outcome;
    if (!launch(driver, function, call, NULL, false, error) ||
        !wait_for_kernel(driver, NULL, call->timeout_seconds, error))
        return TV_TRIAL_FAULTS;
    (void)driver->cuModuleUnload(module);
    return TV_TRIAL_MATCHES;
}
