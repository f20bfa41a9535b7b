/* A stand-in for libcuda.so.1, to test our side of a launch where there is no GPU. It runs no machine code
 * and shows nothing about hardware. Its one kernel does `out[64 * block + lane] = 2 * lane`, with a mishap
 * that the entry's name chooses. Its "cubin" is the name of an architecture, or any ELF file. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LANES = 64,
    NO_DEVICE = 100,
    NO_BINARY_FOR_GPU = 209,
    NOT_READY = 600,
    ILLEGAL_ADDRESS = 700,
    INVALID_VALUE = 1
};

#define API(name, ...)                                                                                       \
    int name(__VA_ARGS__);                                                                                   \
    int name(__VA_ARGS__)

static char kernel[256];
static int status; /* sticks, as a context's does */
static int launches;

static void *host(unsigned long long address) {
    void *pointer;
    memcpy(&pointer, &address, sizeof pointer);
    return pointer;
}

API(cuInit, unsigned flags) {
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    return flags != 0 ? INVALID_VALUE : visible && !*visible ? NO_DEVICE : 0;
}

API(cuGetErrorName, int error, const char **name) {
    *name = error == NO_DEVICE         ? "CUDA_ERROR_NO_DEVICE"
            : error == ILLEGAL_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS"
                                       : NULL;
    return *name ? 0 : INVALID_VALUE;
}

API(cuDriverGetVersion, int *version) {
    *version = 13000;
    return 0;
}

API(cuDeviceGet, int *device, int ordinal) {
    *device = ordinal;
    return 0;
}

API(cuDeviceGetName, char *name, int length, int device) {
    return device == 0 && snprintf(name, (size_t)length, "stand-in, not a GPU") > 0 ? 0 : INVALID_VALUE;
}

API(cuDeviceGetAttribute, int *value, int attribute, int device) {
    *value = attribute == 75 ? 9 : 0;
    return device == 0 && (attribute == 75 || attribute == 76) ? 0 : INVALID_VALUE;
}

API(cuDevicePrimaryCtxRetain, void **context, int device) {
    *context = &status;
    return device == 0 ? 0 : INVALID_VALUE;
}

API(cuCtxSetCurrent, const void *context) {
    return context == &status ? 0 : INVALID_VALUE;
}

API(cuModuleLoadData, void **module, const void *image) {
    *module = kernel;
    return strcmp(image, "sm_90") == 0 || strncmp(image, "\177ELF", 4) == 0 ? status : NO_BINARY_FOR_GPU;
}

API(cuModuleGetFunction, void **function, void *module, const char *name) {
    *function = module;
    return snprintf(kernel, sizeof kernel, "%s", name) > 0 ? status : INVALID_VALUE;
}

API(cuModuleUnload, const void *module) {
    return module == kernel ? status : INVALID_VALUE;
}

API(cuMemAlloc_v2, unsigned long long *address, size_t size) {
    static void *latest;
    free(latest);
    latest = malloc(size);
    *address = (uintptr_t)latest;
    return latest ? status : INVALID_VALUE;
}

API(cuMemFree_v2, unsigned long long address) {
    return address ? status : INVALID_VALUE;
}

API(cuMemcpyHtoD_v2, unsigned long long to, const void *from, size_t size) {
    memcpy(host(to), from, size);
    return status;
}

API(cuMemcpyDtoH_v2, void *to, unsigned long long from, size_t size) {
    memcpy(to, host(from), size);
    return status;
}

API(cuStreamQuery, const void *stream) {
    return stream && stream != &launches ? INVALID_VALUE : status;
}

static bool is(const char *name) {
    return strcmp(kernel, name) == 0;
}

API(cuLaunchKernel, const void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
    unsigned block_y, unsigned block_z, unsigned shared_bytes, const void *stream, void *const *parameters,
    void *const *extra) {
    if (function != kernel || grid_y * grid_z * block_x * block_y * block_z != 1 || shared_bytes ||
        (stream && stream != &launches) || extra)
        return INVALID_VALUE;
    int32_t *out = host(*(const unsigned long long *)parameters[0]);
    const size_t count = (size_t)grid_x * LANES;
    for (size_t i = 0; i < count; i++)
        out[i] = 2 * (int32_t)(i % LANES);
    out[LANES + 5] += is("wrong") || (is("flaky") && launches++ % 3 == 2) || (is("rare") && ++launches == 20);
    if (is("overruns"))
        out[count] = -1;
    if (is("prints") && (puts("from the kernel") < 0 || fflush(stdout) != 0))
        return INVALID_VALUE;
    if (is("crashes"))
        abort();
    status = is("faults") ? ILLEGAL_ADDRESS : is("hangs") ? NOT_READY : status;
    return 0;
}

/* For a pair of launches. Work is done at once, and every stream and event is the same. */
API(cuStreamCreate, void **stream, unsigned flags) {
    *stream = &launches;
    return flags ? INVALID_VALUE : 0;
}

API(cuEventCreate, void **event, unsigned flags) {
    return cuStreamCreate(event, flags);
}

API(cuEventRecord, const void *event, const void *stream) {
    return event == stream ? 0 : INVALID_VALUE;
}

API(cuEventElapsedTime, float *milliseconds) {
    *milliseconds = 0;
    return 0;
}

API(cuLaunchHostFunc, const void *stream) {
    return stream ? INVALID_VALUE : 0;
}

typedef struct {
    unsigned grid[3], block[3], shared_bytes;
    const void *stream;
    const int *attributes;
    unsigned attribute_count;
} DependentLaunch;

API(cuLaunchKernelEx, const DependentLaunch *launch, const void *function, void *const *parameters,
    void *const *extra) {
    const unsigned *grid = launch->grid, *block = launch->block;
    if (launch->attribute_count != 1 || launch->attributes[0] != 6 || launch->attributes[2] != 1)
        return INVALID_VALUE;
    return cuLaunchKernel(function, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                          launch->shared_bytes, launch->stream, parameters, extra);
}
