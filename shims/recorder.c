/* A libcuda.so.1 that stands in front of the driver. It defines the calls that load and launch code, and
 * passes each on. The dynamic loader finds all the others in the driver, on which this library depends. */
#include <stdio.h>
#include <string.h>

#include "shims/recording.h"

#define PASS_ON(name, ...)                                                                                   \
    (next_function(#name) ? ((__typeof__(&name))next_function(#name))(__VA_ARGS__) : NOT_SUPPORTED)

#define PER_THREAD_STREAM ((Handle)2)
enum { WANTS_PER_THREAD_STREAM = 2, FIRST_VERSION_WITH_V2 = 12000 };

static int loaded(int status, const Handle *module, const void *image) {
    if (status == SUCCESS)
        note_module(*module, image);
    return status;
}

static int loaded_file(int status, const Handle *module, const char *path) {
    if (status == SUCCESS)
        note_module_file(*module, path);
    return status;
}

static int found(int status, const Handle *function, Handle module, const char *name) {
    if (status == SUCCESS)
        note_function(*function, module, name);
    return status;
}

static int converted(int status, const Handle *alias, Handle original) {
    if (status == SUCCESS)
        note_alias(*alias, original);
    return status;
}

#define OPTIONS(kind) void *kind##_keys, void **kind##_values, unsigned kind##_count
#define THE_OPTIONS(kind) kind##_keys, kind##_values, kind##_count

DRIVER_API(cuModuleLoad, Handle *module, const char *path) {
    return loaded_file(PASS_ON(cuModuleLoad, module, path), module, path);
}

DRIVER_API(cuModuleLoadData, Handle *module, const void *image) {
    return loaded(PASS_ON(cuModuleLoadData, module, image), module, image);
}

DRIVER_API(cuModuleLoadDataEx, Handle *module, const void *image, unsigned count, void *keys, void **values) {
    return loaded(PASS_ON(cuModuleLoadDataEx, module, image, count, keys, values), module, image);
}

DRIVER_API(cuLibraryLoadData, Handle *module, const void *image, OPTIONS(jit), OPTIONS(library)) {
    return loaded(PASS_ON(cuLibraryLoadData, module, image, THE_OPTIONS(jit), THE_OPTIONS(library)), module,
                  image);
}

DRIVER_API(cuLibraryLoadFromFile, Handle *module, const char *path, OPTIONS(jit), OPTIONS(library)) {
    return loaded_file(PASS_ON(cuLibraryLoadFromFile, module, path, THE_OPTIONS(jit), THE_OPTIONS(library)),
                       module, path);
}

DRIVER_API(cuModuleGetFunction, Handle *function, Handle module, const char *name) {
    return found(PASS_ON(cuModuleGetFunction, function, module, name), function, module, name);
}

DRIVER_API(cuLibraryGetKernel, Handle *kernel, Handle library, const char *name) {
    return found(PASS_ON(cuLibraryGetKernel, kernel, library, name), kernel, library, name);
}

DRIVER_API(cuLibraryGetModule, Handle *module, Handle library) {
    return converted(PASS_ON(cuLibraryGetModule, module, library), module, library);
}

DRIVER_API(cuKernelGetFunction, Handle *function, Handle kernel) {
    return converted(PASS_ON(cuKernelGetFunction, function, kernel), function, kernel);
}

typedef struct {
    unsigned grid[3], block[3], shared_bytes;
    Handle stream;
} LaunchConfig;

/* Each launch call has a twin for which stream 0 is the thread's own. */
#define LAUNCH_CALLS(suffix, stream_zero)                                                                    \
    DRIVER_API(cuLaunchKernel##suffix, Handle function, unsigned x, unsigned y, unsigned z,                  \
               unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes, Handle stream,   \
               void **parameters, void **extra) {                                                            \
        note_launch(                                                                                         \
            &(Launch){function, {x, y, z}, parameters, extra, stream ? stream : stream_zero, false});        \
        return PASS_ON(cuLaunchKernel##suffix, function, x, y, z, block_x, block_y, block_z, shared_bytes,   \
                       stream, parameters, extra);                                                           \
    }                                                                                                        \
    DRIVER_API(cuLaunchKernelEx##suffix, const LaunchConfig *config, Handle function, void **parameters,     \
               void **extra) {                                                                               \
        if (config)                                                                                          \
            note_launch(&(Launch){function,                                                                  \
                                  {config->grid[0], config->grid[1], config->grid[2]},                       \
                                  parameters,                                                                \
                                  extra,                                                                     \
                                  config->stream ? config->stream : stream_zero,                             \
                                  false});                                                                   \
        return PASS_ON(cuLaunchKernelEx##suffix, config, function, parameters, extra);                       \
    }

LAUNCH_CALLS(, NULL)
LAUNCH_CALLS(_ptsz, PER_THREAD_STREAM)

typedef struct {
    Handle function;
    unsigned grid[3], block[3], shared_bytes;
    void **parameters, **extra;
    Handle kernel; /* where `function` is NULL */
} KernelNode;

/* cuTile Python's autotuner launches through graphs. */
DRIVER_API(cuGraphAddKernelNode_v2, Handle *added, Handle graph, const Handle *after, size_t count,
           const KernelNode *node) {
    if (node)
        note_launch(&(Launch){.function = node->function ? node->function : node->kernel,
                              .grid = {node->grid[0], node->grid[1], node->grid[2]},
                              .parameters = node->parameters,
                              .extra = node->extra,
                              .is_graph_node = true});
    return PASS_ON(cuGraphAddKernelNode_v2, added, graph, after, count, node);
}

static int substitute(int status, const char *name, AnyFunction *function, int version, uint64_t flags);

DRIVER_API(cuGetProcAddress, const char *name, AnyFunction *function, int version, uint64_t flags) {
    return substitute(PASS_ON(cuGetProcAddress, name, function, version, flags), name, function, version,
                      flags);
}

DRIVER_API(cuGetProcAddress_v2, const char *name, AnyFunction *function, int version, uint64_t flags,
           int *outcome) {
    return substitute(PASS_ON(cuGetProcAddress_v2, name, function, version, flags, outcome), name, function,
                      version, flags);
}

/* clang-format off */
#define OURS(name) {#name, (AnyFunction)name}
/* clang-format on */

static const struct {
    const char *name;
    AnyFunction function;
} ours[] = {OURS(cuModuleLoad),          OURS(cuModuleLoadData),        OURS(cuModuleLoadDataEx),
            OURS(cuLibraryLoadData),     OURS(cuLibraryLoadFromFile),   OURS(cuModuleGetFunction),
            OURS(cuLibraryGetKernel),    OURS(cuLibraryGetModule),      OURS(cuKernelGetFunction),
            OURS(cuLaunchKernel),        OURS(cuLaunchKernel_ptsz),     OURS(cuLaunchKernelEx),
            OURS(cuLaunchKernelEx_ptsz), OURS(cuGraphAddKernelNode_v2), OURS(cuGetProcAddress),
            OURS(cuGetProcAddress_v2)};

static void substitute_variant(const char *name, const char *suffix, AnyFunction *function) {
    char symbol[64];
    (void)snprintf(symbol, sizeof symbol, "%s%s", name, suffix);
    for (size_t i = 0; i < sizeof ours / sizeof ours[0]; i++)
        if (strcmp(ours[i].name, symbol) == 0 && next_function(symbol))
            *function = ours[i].function;
}

/* A program that asks the driver for a function by name and version gets ours, in the variant it means. */
static int substitute(int status, const char *name, AnyFunction *function, int version, uint64_t flags) {
    if (status != SUCCESS || !*function)
        return status;
    substitute_variant(name, "", function);
    if (version >= FIRST_VERSION_WITH_V2)
        substitute_variant(name, "_v2", function);
    if (flags & WANTS_PER_THREAD_STREAM)
        substitute_variant(name, "_ptsz", function);
    return status;
}
