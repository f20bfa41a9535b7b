/* The stub's graphs that a program builds node by node. It keeps their edges, for the recorder to ask for. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "shims/driver.h"

typedef struct {
    Handle graph, from, to;
    EdgeData data;
} Edge;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Edge *edges;
static size_t edge_count;

static void add_edge(Handle graph, Handle from, Handle to, const EdgeData *data, size_t index) {
    pthread_mutex_lock(&lock);
    Edge *more = realloc(edges, (edge_count + 1) * sizeof *edges);
    if (!more)
        abort();
    edges = more;
    edges[edge_count++] = (Edge){graph, from, to, data ? data[index] : (EdgeData){0}};
    pthread_mutex_unlock(&lock);
}

DRIVER_API(cuGraphAddNode_v2, Handle *added, Handle graph, const Handle *after, const EdgeData *data,
           size_t count) {
    static _Atomic uintptr_t latest = (uintptr_t)1 << 32;
    *added = (Handle)++latest; // NOLINT(performance-no-int-to-ptr)
    for (size_t i = 0; i < count; i++)
        add_edge(graph, after[i], *added, data, i);
    return SUCCESS;
}

#define ADDS_NODE(name)                                                                                      \
    DRIVER_API(name, Handle *added, Handle graph, const Handle *after, size_t count) {                       \
        return cuGraphAddNode_v2(added, graph, after, NULL, count);                                          \
    }

ADDS_NODE(cuGraphAddNode)
ADDS_NODE(cuGraphAddKernelNode)
ADDS_NODE(cuGraphAddKernelNode_v2)
ADDS_NODE(cuGraphAddEmptyNode)
ADDS_NODE(cuGraphAddChildGraphNode)
ADDS_NODE(cuGraphAddEventRecordNode)
ADDS_NODE(cuGraphAddMemsetNode)
ADDS_NODE(cuGraphAddMemAllocNode)
ADDS_NODE(cuGraphAddMemFreeNode)

DRIVER_API(cuGraphAddDependencies_v2, Handle graph, const Handle *from, const Handle *to,
           const EdgeData *data, size_t count) {
    for (size_t i = 0; i < count; i++)
        add_edge(graph, from[i], to[i], data, i);
    return SUCCESS;
}

DRIVER_API(cuGraphAddDependencies, Handle graph, const Handle *from, const Handle *to, size_t count) {
    return cuGraphAddDependencies_v2(graph, from, to, NULL, count);
}

DRIVER_API(cuGraphGetEdges_v2, Handle graph, Handle *from, Handle *to, EdgeData *data, size_t *count) {
    size_t found = 0;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < edge_count && (!from || found < *count); i++) {
        if (edges[i].graph == graph && from) {
            from[found] = edges[i].from;
            to[found] = edges[i].to;
            data[found] = edges[i].data;
        }
        found += edges[i].graph == graph;
    }
    pthread_mutex_unlock(&lock);
    *count = found;
    return SUCCESS;
}

DRIVER_API(cuGraphDestroy, Handle graph) {
    size_t kept = 0;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < edge_count; i++)
        if (edges[i].graph != graph)
            edges[kept++] = edges[i];
    edge_count = kept;
    pthread_mutex_unlock(&lock);
    return SUCCESS;
}
