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

struct TvDriver {
#define DECLARE(name, ...) int (*name)(__VA_ARGS__);
    DRIVER_CALLS(DECLARE)
#undef DECLARE
    int (*cuFuncSetAttribute)(void *, int, int); /* only Triton's kernels need it */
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
        DRIVER_CALLS(LOCATE)
#undef LOCATE
    };
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return tv_fail(error, "no CUDA driver: %s", dlerror());
    for (size_t i = 0; i < TV_COUNT_OF(CALLS); i++) {
        void *address = dlsym(library, CALLS[i].name);
        if (!address)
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
static bool wait_for_kernel(const TvDriver *driver, double timeout_seconds, TvError *error) {
    const double deadline = tv_gpu_seconds() + timeout_seconds;
    int status = driver->cuStreamQuery(NULL);
    for (; status == CUDA_ERROR_NOT_READY; status = driver->cuStreamQuery(NULL)) {
        if (tv_gpu_seconds() > deadline)
            return tv_fail(error, "the kernel still ran after %g s", timeout_seconds);
        (void)nanosleep(&(struct timespec){.tv_nsec = POLL_NANOSECONDS}, NULL);
    }
    return succeeded(driver, status, "the kernel", error);
}

static bool launch(const TvDriver *driver, void *function, const TvGpuCall *call, TvError *error) {
    const TvTrial *trial = call->trial;
    if (trial->shared_bytes > 0 && driver->cuFuncSetAttribute &&
        !CALL(driver, error, cuFuncSetAttribute, function, MAX_DYNAMIC_SHARED_BYTES,
              (int)trial->shared_bytes))
        return false;
    void **parameters = calloc(call->slot_count + 1, sizeof *parameters);
    TV_REQUIRE(parameters);
    for (size_t i = 0; i < call->slot_count; i++)
        parameters[i] = &call->slots[i];
    bool launched =
        CALL(driver, error, cuLaunchKernel, function, (unsigned)call->grid[0], (unsigned)call->grid[1],
             (unsigned)call->grid[2], trial->threads ? trial->threads : 1, 1, 1, trial->shared_bytes, NULL,
             parameters, NULL);
    free(parameters);
    return launched;
}

TvTrialOutcome tv_gpu_call(const TvGpu *gpu, const TvGpuCall *call, TvError *error) {
    const TvDriver *driver = gpu->driver;
    void *module = NULL;
    void *function = NULL;
    TvError why;
    if (!CALL(driver, &why, cuModuleLoadData, &module, call->trial->cubin)) {
        tv_fail(error, "this %s GPU cannot load code for %s: %s", gpu->architecture,
                call->trial->architecture, why.message);
        return TV_TRIAL_UNAVAILABLE;
    }
    if (!CALL(driver, error, cuModuleGetFunction, &function, module, call->trial->entry) ||
        !launch(driver, function, call, error) || !wait_for_kernel(driver, call->timeout_seconds, error))
        return TV_TRIAL_FAULTS;
    (void)driver->cuModuleUnload(module);
    return TV_TRIAL_MATCHES;
}
