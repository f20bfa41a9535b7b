/* The common part of the CUDA runtime's interface, in terms of the driver's. Their handles and error numbers
 * are the same. */
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shims/preload/preload.h"

static void *recorder_symbol(const char *name) {
    static void *_Atomic recorder;
    char path[PATH_MAX];
    if (!recorder && snprintf(path, sizeof path, "%s/lib/libcuda.so.1", capture_folder) > 0)
        recorder = dlopen(path, RTLD_NOW);
    return recorder ? dlsym(recorder, name) : NULL;
}

static AnyFunction driver_function(const char *name) {
    void *symbol = recorder_symbol(name);
    AnyFunction function;
    memcpy(&function, &symbol, sizeof function);
    return function;
}

static _Thread_local int last_error;

static int noted(int status) {
    last_error = status && status != NOT_READY ? status : last_error;
    return status;
}

#define CALL(name, Types, ...)                                                                               \
    noted(driver_function(name) ? ((int(*) Types)driver_function(name))(__VA_ARGS__) : NOT_SUPPORTED)

/* For the stub, when NVIDIA's runtime starts after all. */
DRIVER_API(tileverify_note_real_runtime, void) {
    return has_tile_kernels
               ? CALL("tileverify_report", (const char *),
                      "the program uses a function of the CUDA runtime that --no-gpu does not provide, "
                      "or it is stripped and not linked with `-cudart shared`")
               : SUCCESS;
}

/* A name, the driver's for it, and the arguments that that takes. All are integers or pointers. */
/* clang-format off */
#define FORWARDED(X) \
    X(cudaMalloc, cuMemAlloc_v2, a, b) X(cudaMallocManaged, cuMemAllocManaged, a, b, c) \
    X(cudaMallocHost, cuMemAllocHost_v2, a, b) X(cudaHostAlloc, cuMemHostAlloc, a, b, c) \
    X(cudaMallocAsync, cuMemAllocAsync, a, b, c) X(cudaFree, cuMemFree_v2, a) X(cudaFreeHost, cuMemFreeHost, a) \
    X(cudaFreeAsync, cuMemFreeAsync, a, b) X(cudaMemGetInfo, cuMemGetInfo_v2, a, b) \
    X(cudaHostGetDevicePointer, cuMemHostGetDevicePointer_v2, a, b, c) \
    X(cudaMemcpy, cuMemcpy, a, b, c) X(cudaMemcpyAsync, cuMemcpyAsync, a, b, c, e) \
    X(cudaMemset, cuMemsetD8_v2, a, b, c) X(cudaMemsetAsync, cuMemsetD8Async, a, b, c, d) \
    X(cudaDeviceSynchronize, cuCtxSynchronize, NULL) X(cudaDeviceReset, cuCtxSynchronize, NULL) \
    X(cudaGetDeviceCount, cuDeviceGetCount, a) X(cudaGetDevice, cuCtxGetDevice, a) X(cudaSetDevice, cuInit, NULL) \
    X(cudaDeviceGetAttribute, cuDeviceGetAttribute, a, b, c) X(cudaDriverGetVersion, cuDriverGetVersion, a) \
    X(cudaFuncSetAttribute, cuFuncSetAttribute, a, b, c) \
    X(cudaStreamCreate, cuStreamCreate, a, NULL) X(cudaStreamCreateWithFlags, cuStreamCreate, a, b) \
    X(cudaStreamCreateWithPriority, cuStreamCreateWithPriority, a, b, c) X(cudaStreamDestroy, cuStreamDestroy_v2, a) \
    X(cudaStreamSynchronize, cuStreamSynchronize, a) X(cudaStreamQuery, cuStreamQuery, a) \
    X(cudaStreamWaitEvent, cuStreamWaitEvent, a, b, c) X(cudaLaunchHostFunc, cuLaunchHostFunc, a, b, c) \
    X(cudaEventCreate, cuEventCreate, a, NULL) X(cudaEventCreateWithFlags, cuEventCreate, a, b) \
    X(cudaEventRecord, cuEventRecord, a, b) X(cudaEventSynchronize, cuEventSynchronize, a) \
    X(cudaEventQuery, cuEventQuery, a) X(cudaEventDestroy, cuEventDestroy_v2, a) \
    X(cudaEventElapsedTime, cuEventElapsedTime_v2, a, b, c) \
    X(cudaStreamBeginCapture, cuStreamBeginCapture_v2, a, b) X(cudaStreamEndCapture, cuStreamEndCapture, a, b) \
    X(cudaGraphInstantiate, cuGraphInstantiateWithFlags, a, b, c) X(cudaGraphLaunch, cuGraphLaunch, a, b) \
    X(cudaGraphDestroy, cuGraphDestroy, a) X(cudaGraphExecDestroy, cuGraphExecDestroy, a)
/* clang-format on */

static int forward(const char *name, Handle const *words) {
    return CALL(name, (Handle, Handle, Handle, Handle), words[0], words[1], words[2], words[3]);
}

#define DEFINE_FORWARDED(name, driver_name, ...)                                                             \
    static int our_##name(Handle a, Handle b, Handle c, Handle d, Handle e) {                                \
        (void)b, (void)c, (void)d, (void)e, (void)a;                                                         \
        return forward(#driver_name, (Handle[4]){__VA_ARGS__});                                              \
    }
FORWARDED(DEFINE_FORWARDED)

static int do_nothing(void) {
    return SUCCESS;
}

static int peek_at_error(void) {
    return last_error;
}

static int take_error(void) {
    const int error = last_error;
    last_error = SUCCESS;
    return error;
}

static const char *describe_error(int error) {
    return error ? "not possible under `tileverify capture --no-gpu`" : "no error";
}

/* CUDA 13's cudaDeviceProp. What is not listed is zero. */
static int describe_device(char *properties) {
    enum { BYTES = 1008, NAME_BYTES = 256, MEMORY = 288 };
    static const struct {
        int offset, attribute;
    } fields[] = {{308, 10}, {320, 1}, {336, 5}, {340, 6}, {344, 7}, {360, 75}, {364, 76}, {384, 16}};
    memset(properties, 0, BYTES);
    (void)CALL("cuDeviceGetName", (char *, int), properties, NAME_BYTES);
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        (void)CALL("cuDeviceGetAttribute", (void *, int), properties + fields[i].offset, fields[i].attribute);
    return CALL("cuDeviceTotalMem_v2", (void *), properties + MEMORY);
}

/* A kernel's handle is the address of its function on the host. */
typedef struct Registered Registered;
struct Registered {
    const void *handle;
    Handle function;
    const Registered *next;
};

static const Registered *_Atomic registered;

static Handle register_fatbin(const void *wrapper) {
    Handle module = NULL;
    (void)CALL("cuModuleLoadFatBinary", (Handle *, const void *), &module, wrapper);
    return module;
}

static void register_function(Handle module, const void *handle, const char *symbol, const char *name) {
    Registered *kernel = malloc(sizeof *kernel);
    (void)symbol;
    if (!kernel)
        abort();
    *kernel = (Registered){handle, .next = registered};
    (void)CALL("cuModuleGetFunction", (Handle *, Handle, const char *), &kernel->function, module, name);
    registered = kernel;
}

static int get_kernel(const void **kernel, const void *handle) {
    *kernel = handle;
    return SUCCESS;
}

typedef struct {
    unsigned x, y, z;
} Dimensions;

typedef struct {
    Dimensions grid, block;
    size_t shared_bytes;
    Handle stream;
    const void *attributes;
    unsigned attribute_count;
} Configuration;

/* The driver's has the same layout, but for the width of `shared_bytes`. */
static int launch_with(const Configuration *configuration, const void *handle, void **parameters) {
    const Registered *kernel = registered;
    while (kernel && kernel->handle != handle)
        kernel = kernel->next;
    if (kernel)
        return CALL("cuLaunchKernelEx", (const void *, Handle, void **, void **), configuration,
                    kernel->function, parameters, NULL);
    (void)tileverify_note_real_runtime();
    return noted(NOT_SUPPORTED);
}

static int launch(const void *handle, Dimensions grid, Dimensions block, void **parameters,
                  size_t shared_bytes, Handle stream) {
    return launch_with(&(Configuration){grid, block, shared_bytes, .stream = stream}, handle, parameters);
}

/* The arguments of one `<<<...>>>` may make launches of their own. */
static _Thread_local Configuration pending[16];
static _Thread_local size_t pending_count;

static int push_configuration(Dimensions grid, Dimensions block, size_t shared_bytes, Handle stream) {
    if (pending_count == sizeof pending / sizeof *pending)
        return noted(OUT_OF_MEMORY);
    pending[pending_count++] = (Configuration){grid, block, shared_bytes, .stream = stream};
    return SUCCESS;
}

static int pop_configuration(Dimensions *grid, Dimensions *block, size_t *shared_bytes, Handle *stream) {
    if (pending_count == 0)
        return noted(INVALID_VALUE);
    const Configuration *last = &pending[--pending_count];
    *grid = last->grid;
    *block = last->block;
    *shared_bytes = last->shared_bytes;
    *stream = last->stream;
    return SUCCESS;
}

#define REPLACED(name, ours) {#name, (AnyFunction)(ours)},
#define LIST_FORWARDED(name, ...) REPLACED(name, our_##name)

AnyFunction replacement_for(const char *name) {
    /* clang-format off */
    static const struct {
        const char *name;
        AnyFunction function;
    } replacements[] = {
        FORWARDED(LIST_FORWARDED)
        REPLACED(__cudaRegisterFatBinary, register_fatbin) REPLACED(__cudaRegisterFunction, register_function)
        REPLACED(__cudaRegisterFatBinaryEnd, do_nothing) REPLACED(__cudaUnregisterFatBinary, do_nothing)
        REPLACED(__cudaRegisterVar, do_nothing) REPLACED(__cudaGetKernel, get_kernel)
        REPLACED(__cudaPushCallConfiguration, push_configuration) REPLACED(__cudaPopCallConfiguration, pop_configuration)
        REPLACED(__cudaLaunchKernel, launch) REPLACED(cudaLaunchKernel, launch)
        REPLACED(cudaLaunchCooperativeKernel, launch) REPLACED(cudaLaunchKernelExC, launch_with)
        REPLACED(cudaGetLastError, take_error) REPLACED(cudaPeekAtLastError, peek_at_error)
        REPLACED(cudaGetErrorString, describe_error) REPLACED(cudaGetErrorName, describe_error)
        REPLACED(cudaGetDeviceProperties, describe_device)};
    /* clang-format on */
    for (size_t i = 0; strstr(name, "cuda") && i < sizeof replacements / sizeof *replacements; i++)
        if (strcmp(name, replacements[i].name) == 0)
            return replacements[i].function;
    return NULL;
}
