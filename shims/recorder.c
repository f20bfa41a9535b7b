/* A libcuda.so.1 that stands in front of the driver. It defines the calls that load and launch code, and
 * passes each on. The dynamic loader finds all the others in the driver, on which this library depends. */
#include <string.h>

#include "shims/graphs.h"
#include "shims/modules.h"
#include "shims/ordering.h"
#include "shims/variants.h"

#define PASS_ON(name, ...)                                                                                   \
    (next_function(#name) ? ((__typeof__(&name))next_function(#name))(__VA_ARGS__) : NOT_SUPPORTED)

enum { WANTS_PER_THREAD_STREAM = 2 };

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

DRIVER_API(cuModuleLoadFatBinary, Handle *module, const void *image) {
    return loaded(PASS_ON(cuModuleLoadFatBinary, module, image), module, image);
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

DRIVER_API(cuKernelGetLibrary, Handle *library, Handle kernel) {
    return converted(PASS_ON(cuKernelGetLibrary, library, kernel), library, kernel);
}

DRIVER_API(cuFuncGetModule, Handle *module, Handle function) {
    return converted(PASS_ON(cuFuncGetModule, module, function), module, function);
}

/* The program may have room for more than there are. */
static int enumerated(int status, const Handle *functions, unsigned room, Handle module, const char *counter,
                      const char *namer) {
    unsigned count = room;
    (void)CALL_DRIVER(counter, (unsigned *, Handle), &count, module);
    for (unsigned i = 0; status == SUCCESS && i < count && i < room; i++) {
        const char *name = NULL;
        (void)CALL_DRIVER(namer, (const char **, Handle), &name, functions[i]);
        note_function(functions[i], module, name);
    }
    return status;
}

DRIVER_API(cuModuleEnumerateFunctions, Handle *functions, unsigned room, Handle module) {
    return enumerated(PASS_ON(cuModuleEnumerateFunctions, functions, room, module), functions, room, module,
                      "cuModuleGetFunctionCount", "cuFuncGetName");
}

DRIVER_API(cuLibraryEnumerateKernels, Handle *kernels, unsigned room, Handle library) {
    return enumerated(PASS_ON(cuLibraryEnumerateKernels, kernels, room, library), kernels, room, library,
                      "cuLibraryGetKernelCount", "cuKernelGetName");
}

typedef struct {
    unsigned grid[3], block[3], shared_bytes;
} Shape;

typedef struct {
    int id, padding;
    int value[16];
} LaunchAttribute;

typedef struct {
    Shape shape;
    Handle stream;
    const LaunchAttribute *attributes;
    unsigned attribute_count;
} LaunchConfig;

enum { PROGRAMMATIC_STREAM_SERIALIZATION = 6, PROGRAMMATIC_EVENT, LAUNCH_COMPLETION_EVENT = 12 };

static void read_attributes(const LaunchConfig *config, Launch *launch) {
    for (unsigned i = 0; config->attributes && i < config->attribute_count; i++) {
        const LaunchAttribute *attribute = &config->attributes[i];
        launch->is_dependent |= attribute->id == PROGRAMMATIC_STREAM_SERIALIZATION && attribute->value[0];
        if (attribute->id == PROGRAMMATIC_EVENT || attribute->id == LAUNCH_COMPLETION_EVENT)
            doubt_order();
    }
}

static Launch launch_of(Handle function, const Shape *shape, void **parameters, void **extra) {
    return (Launch){function,
                    {shape->grid[0], shape->grid[1], shape->grid[2]},
                    shape->block[0] * shape->block[1] * shape->block[2] > 1,
                    parameters,
                    .extra = extra};
}

#define SHAPE                                                                                                \
    unsigned x, unsigned y, unsigned z, unsigned block_x, unsigned block_y, unsigned block_z,                \
        unsigned shared_bytes
#define THE_SHAPE x, y, z, block_x, block_y, block_z, shared_bytes

/* Each launch call has a twin for which stream 0 is the thread's own. */
#define LAUNCH_CALLS(suffix, stream_zero)                                                                    \
    DRIVER_API(cuLaunchKernel##suffix, Handle function, SHAPE, Handle stream, void **parameters,             \
               void **extra) {                                                                               \
        note_launch(                                                                                         \
            &(Launch){function, {x, y, z}, block_x * block_y * block_z > 1, parameters, .extra = extra},     \
            stream ? stream : stream_zero);                                                                  \
        return PASS_ON(cuLaunchKernel##suffix, function, THE_SHAPE, stream, parameters, extra);              \
    }                                                                                                        \
    DRIVER_API(cuLaunchCooperativeKernel##suffix, Handle function, SHAPE, Handle stream,                     \
               void **parameters) {                                                                          \
        note_launch(                                                                                         \
            &(Launch){function, {x, y, z}, block_x * block_y * block_z > 1, .parameters = parameters},       \
            stream ? stream : stream_zero);                                                                  \
        return PASS_ON(cuLaunchCooperativeKernel##suffix, function, THE_SHAPE, stream, parameters);          \
    }                                                                                                        \
    DRIVER_API(cuLaunchKernelEx##suffix, const LaunchConfig *config, Handle function, void **parameters,     \
               void **extra) {                                                                               \
        if (config) {                                                                                        \
            Launch launch = launch_of(function, &config->shape, parameters, extra);                          \
            read_attributes(config, &launch);                                                                \
            note_launch(&launch, config->stream ? config->stream : stream_zero);                             \
        }                                                                                                    \
        return PASS_ON(cuLaunchKernelEx##suffix, config, function, parameters, extra);                       \
    }                                                                                                        \
    DRIVER_API(cuGraphLaunch##suffix, Handle graph, Handle stream) {                                         \
        note_graph_launch(graph, stream ? stream : stream_zero);                                             \
        return PASS_ON(cuGraphLaunch##suffix, graph, stream);                                                \
    }

LAUNCH_CALLS(, NULL)
LAUNCH_CALLS(_ptsz, PER_THREAD_STREAM)

typedef struct {
    Handle function;
    Shape shape;
    Handle stream;
    void **parameters;
} DeviceLaunch;

DRIVER_API(cuLaunchCooperativeKernelMultiDevice, const DeviceLaunch *launches, unsigned count,
           unsigned flags) {
    for (unsigned i = 0; launches && i < count; i++) {
        Launch launch = launch_of(launches[i].function, &launches[i].shape, launches[i].parameters, NULL);
        note_launch(&launch, launches[i].stream);
    }
    return PASS_ON(cuLaunchCooperativeKernelMultiDevice, launches, count, flags);
}

/* The oldest calls take their parameters from cuParamSet. */
static void refuse_route(Handle function, const char *route) {
    if (plan_of(function, false))
        report_fault(
            "a Tile IR kernel was launched with %s, which capture does not record; use cuLaunchKernel",
            route);
}

DRIVER_API(cuLaunch, Handle function) {
    refuse_route(function, "cuLaunch");
    return PASS_ON(cuLaunch, function);
}

DRIVER_API(cuLaunchGrid, Handle function, int x, int y) {
    refuse_route(function, "cuLaunchGrid");
    return PASS_ON(cuLaunchGrid, function, x, y);
}

DRIVER_API(cuLaunchGridAsync, Handle function, int x, int y, Handle stream) {
    refuse_route(function, "cuLaunchGridAsync");
    return PASS_ON(cuLaunchGridAsync, function, x, y, stream);
}

typedef struct {
    Handle function;
    Shape shape;
    void **parameters, **extra;
    Handle kernel; /* where `function` is NULL, which the first version of this struct does not allow */
} KernelNode;

typedef struct {
    Address start;
    size_t pitch;
    unsigned value, element_bytes;
    size_t width, height;
} FillNode;

enum { KERNEL_NODE, FILL_NODE = 2, CHILD_NODE = 4, EMPTY_NODE, EVENT_WAIT_NODE, EVENT_RECORD_NODE };

typedef struct {
    int kind, reserved[3];
    union {
        KernelNode kernel;
        FillNode fill;
        Handle child;
    };
} AnyNode;

static int kernel_set(int status, Handle graph, const Handle *handle, const KernelNode *node) {
    if (status == SUCCESS) {
        Launch launch = launch_of(node->function ? node->function : node->kernel, &node->shape,
                                  node->parameters, node->extra);
        note_kernel_node(graph, *handle, &launch);
    }
    return status;
}

static int fill_set(int status, Handle graph, const Handle *handle, const FillNode *node) {
    if (status == SUCCESS)
        note_writing_node(
            graph, *handle,
            (TvSpan){node->start, node->height * node->pitch + node->width * node->element_bytes});
    return status;
}

static int writer_set(int status, Handle graph, const Handle *handle) {
    if (status == SUCCESS)
        note_writing_node(graph, *handle, ALL_MEMORY);
    return status;
}

static int child_set(int status, Handle graph, Handle child) {
    if (status == SUCCESS && graph)
        copy_graph(graph, child);
    return status;
}

static int node_set(int status, Handle graph, const Handle *handle, const AnyNode *node) {
    if (status != SUCCESS || (node->kind >= EMPTY_NODE && node->kind <= EVENT_RECORD_NODE))
        return status;
    switch (node->kind) {
    case KERNEL_NODE: return kernel_set(status, graph, handle, &node->kernel);
    case FILL_NODE: return fill_set(status, graph, handle, &node->fill);
    case CHILD_NODE: return child_set(status, graph, node->child);
    default: return writer_set(status, graph, handle);
    }
}

#define NEW_NODE Handle *added, Handle graph, const Handle *after
#define THE_NEW_NODE added, graph, after

#define ADDS(name, Node, set)                                                                                \
    DRIVER_API(name, NEW_NODE, size_t count, const Node *node) {                                             \
        return set(PASS_ON(name, THE_NEW_NODE, count, node), graph, added, node);                            \
    }

#define ADDS_WITH_EDGES(name)                                                                                \
    DRIVER_API(name, NEW_NODE, const void *edges, size_t count, const AnyNode *node) {                       \
        return node_set(PASS_ON(name, THE_NEW_NODE, edges, count, node), graph, added, node);                \
    }

#define CHANGES(name, Node, set)                                                                             \
    DRIVER_API(name, Handle handle, const Node *node) {                                                      \
        return set(PASS_ON(name, handle, node), NULL, &handle, node);                                        \
    }

#define CHANGES_IN_INSTANCE(name, Node, set)                                                                 \
    DRIVER_API(name, Handle graph, Handle handle, const Node *node) {                                        \
        return set(PASS_ON(name, graph, handle, node), graph, &handle, node);                                \
    }

/* cuTile Python's autotuner launches through graphs. */
ADDS(cuGraphAddKernelNode, KernelNode, kernel_set)
ADDS(cuGraphAddKernelNode_v2, KernelNode, kernel_set)
ADDS(cuGraphAddNode, AnyNode, node_set)
ADDS_WITH_EDGES(cuGraphAddNode_v2)
ADDS_WITH_EDGES(cuGraphAddNode_v3)
CHANGES(cuGraphKernelNodeSetParams, KernelNode, kernel_set)
CHANGES(cuGraphKernelNodeSetParams_v2, KernelNode, kernel_set)
CHANGES(cuGraphMemsetNodeSetParams, FillNode, fill_set)
CHANGES(cuGraphNodeSetParams, AnyNode, node_set)
CHANGES(cuGraphNodeSetParams_v2, AnyNode, node_set)
CHANGES_IN_INSTANCE(cuGraphExecKernelNodeSetParams, KernelNode, kernel_set)
CHANGES_IN_INSTANCE(cuGraphExecKernelNodeSetParams_v2, KernelNode, kernel_set)
CHANGES_IN_INSTANCE(cuGraphExecNodeSetParams, AnyNode, node_set)

DRIVER_API(cuGraphAddMemsetNode, NEW_NODE, size_t count, const FillNode *node, Handle context) {
    return fill_set(PASS_ON(cuGraphAddMemsetNode, THE_NEW_NODE, count, node, context), graph, added, node);
}

DRIVER_API(cuGraphExecMemsetNodeSetParams, Handle graph, Handle handle, const FillNode *node,
           Handle context) {
    return fill_set(PASS_ON(cuGraphExecMemsetNodeSetParams, graph, handle, node, context), graph, &handle,
                    node);
}

DRIVER_API(cuGraphAddMemcpyNode, NEW_NODE, size_t count, const void *node, Handle context) {
    return writer_set(PASS_ON(cuGraphAddMemcpyNode, THE_NEW_NODE, count, node, context), graph, added);
}

#define ADDS_WRITER(name)                                                                                    \
    DRIVER_API(name, NEW_NODE, size_t count, const void *node) {                                             \
        return writer_set(PASS_ON(name, THE_NEW_NODE, count, node), graph, added);                           \
    }

ADDS_WRITER(cuGraphAddHostNode)
ADDS_WRITER(cuGraphAddBatchMemOpNode)

DRIVER_API(cuGraphAddChildGraphNode, NEW_NODE, size_t count, Handle child) {
    return child_set(PASS_ON(cuGraphAddChildGraphNode, THE_NEW_NODE, count, child), graph, child);
}

static int copied(int status, const Handle *copy, Handle graph) {
    if (status == SUCCESS) {
        forget_graph(*copy);
        copy_graph(*copy, graph);
    }
    return status;
}

DRIVER_API(cuGraphClone, Handle *copy, Handle graph) {
    return copied(PASS_ON(cuGraphClone, copy, graph), copy, graph);
}

#define INSTANTIATES(name, Option)                                                                           \
    DRIVER_API(name, Handle *copy, Handle graph, Option option) {                                            \
        return copied(PASS_ON(name, copy, graph, option), copy, graph);                                      \
    }

#define INSTANTIATES_WITH_LOG(name)                                                                          \
    DRIVER_API(name, Handle *copy, Handle graph, Handle *culprit, char *log, size_t length) {                \
        return copied(PASS_ON(name, copy, graph, culprit, log, length), copy, graph);                        \
    }

INSTANTIATES(cuGraphInstantiateWithFlags, uint64_t)
INSTANTIATES(cuGraphInstantiateWithParams, void *)
INSTANTIATES(cuGraphInstantiateWithParams_ptsz, void *)
INSTANTIATES_WITH_LOG(cuGraphInstantiate)
INSTANTIATES_WITH_LOG(cuGraphInstantiate_v2)

DRIVER_API(cuGraphExecUpdate, Handle copy, Handle graph, Handle *culprit, int *outcome) {
    return copied(PASS_ON(cuGraphExecUpdate, copy, graph, culprit, outcome), &copy, graph);
}

DRIVER_API(cuGraphExecUpdate_v2, Handle copy, Handle graph, void *outcome) {
    return copied(PASS_ON(cuGraphExecUpdate_v2, copy, graph, outcome), &copy, graph);
}

DRIVER_API(cuGraphDestroy, Handle graph) {
    forget_graph(graph);
    return PASS_ON(cuGraphDestroy, graph);
}

DRIVER_API(cuGraphExecDestroy, Handle graph) {
    forget_event(graph);
    forget_graph(graph);
    return PASS_ON(cuGraphExecDestroy, graph);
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
#define OURS(name) {#name, #name, (AnyFunction)name, 0, false}
#define NEWER(name, suffix, since) {#name, #name #suffix, (AnyFunction)name##suffix, since, false}
#define WITH_V2(name, since) OURS(name), NEWER(name, _v2, since)
#define WITH_PTSZ(name) OURS(name), {#name, #name "_ptsz", (AnyFunction)name##_ptsz, 0, true}

/* Of one name, the last that fits is meant. */
static const Variant variants[] = {
    OURS(cuModuleLoad), OURS(cuModuleLoadData), OURS(cuModuleLoadDataEx), OURS(cuModuleLoadFatBinary),
    OURS(cuLibraryLoadData), OURS(cuLibraryLoadFromFile), OURS(cuModuleGetFunction), OURS(cuLibraryGetKernel),
    OURS(cuLibraryGetModule), OURS(cuKernelGetFunction), OURS(cuKernelGetLibrary), OURS(cuFuncGetModule),
    OURS(cuModuleEnumerateFunctions), OURS(cuLibraryEnumerateKernels),
    WITH_PTSZ(cuLaunchKernel), WITH_PTSZ(cuLaunchKernelEx), WITH_PTSZ(cuLaunchCooperativeKernel),
    OURS(cuLaunchCooperativeKernelMultiDevice), OURS(cuLaunch), OURS(cuLaunchGrid), OURS(cuLaunchGridAsync),
    WITH_V2(cuGraphAddKernelNode, 12000), WITH_V2(cuGraphAddNode, 12030), NEWER(cuGraphAddNode, _v3, 13040),
    WITH_V2(cuGraphKernelNodeSetParams, 12000), WITH_V2(cuGraphExecKernelNodeSetParams, 12000),
    WITH_V2(cuGraphNodeSetParams, 13040), OURS(cuGraphExecNodeSetParams),
    OURS(cuGraphAddMemsetNode), OURS(cuGraphMemsetNodeSetParams), OURS(cuGraphExecMemsetNodeSetParams),
    OURS(cuGraphAddMemcpyNode), OURS(cuGraphAddHostNode), OURS(cuGraphAddBatchMemOpNode),
    OURS(cuGraphAddChildGraphNode), OURS(cuGraphClone), WITH_V2(cuGraphInstantiate, 11000),
    OURS(cuGraphInstantiateWithFlags), WITH_PTSZ(cuGraphInstantiateWithParams),
    WITH_V2(cuGraphExecUpdate, 12000), WITH_PTSZ(cuGraphLaunch), OURS(cuGraphDestroy), OURS(cuGraphExecDestroy),
    WITH_V2(cuGetProcAddress, 12000), {0}};
/* clang-format on */

/* A program that asks the driver for a function by name and version gets ours, in the variant it means. */
static int substitute(int status, const char *name, AnyFunction *function, int version, uint64_t flags) {
    if (status != SUCCESS || !*function)
        return status;
    const Variant *const tables[] = {variants, stream_variants};
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
        for (const Variant *ours = tables[i]; ours->name; ours++)
            if (strcmp(ours->name, name) == 0 && version >= ours->since &&
                (!ours->is_per_thread || flags & WANTS_PER_THREAD_STREAM) && next_function(ours->symbol))
                *function = ours->function;
    return status;
}
