#include "shims/edges.h"

#include <stdlib.h>

enum { PROGRAMMATIC_EDGE = 1 };

/* By stream: its launches up to this number are done. */
typedef uint32_t LaunchNumbers[TV_RAW_STREAMS];

typedef struct {
    Handle node;
    TvRawOrder *order;      /* NULL unless it is a kernel that is recorded */
    LaunchNumbers before;   /* it starts */
    LaunchNumbers released; /* that, and what does not count against a dependent launch of it */
    LaunchNumbers after;    /* it ends */
    size_t waiting;         /* edges to it from nodes that are not placed yet */
    size_t dependents;      /* that are not placed yet */
    bool is_placed;
} Vertex;

typedef struct {
    size_t count, edge_count;
    Vertex *vertices; /* sorted */
    Handle *from, *to;
    EdgeData *data;
    Vertex *tails[TV_RAW_STREAMS];
    uint32_t launches;
} Dag;

static void *zeroed(size_t count, size_t size) {
    return extend(&(Bytes){0}, (count + 1) * size);
}

static int compare_vertices(const void *a, const void *b) {
    const uintptr_t left = (uintptr_t) * (const Handle *)a, right = (uintptr_t) * (const Handle *)b;
    return (left > right) - (left < right);
}

static Vertex *vertex_of(const Dag *dag, Handle node) {
    return bsearch(&node, dag->vertices, dag->count, sizeof(Vertex), compare_vertices);
}

static bool read_edges(Handle graph, Dag *dag) {
    for (int round = 0; round < 2 && (!round || dag->edge_count); round++) {
        if (round) {
            dag->from = zeroed(dag->edge_count, sizeof(Handle));
            dag->to = zeroed(dag->edge_count, sizeof(Handle));
            dag->data = zeroed(dag->edge_count, sizeof(EdgeData));
        }
        if (CALL_DRIVER("cuGraphGetEdges_v2", (Handle, Handle *, Handle *, EdgeData *, size_t *), graph,
                        dag->from, dag->to, dag->data, &dag->edge_count) != SUCCESS)
            return false;
    }
    return true;
}

/* From here on the edges name vertices. */
static void list_vertices(Dag *dag, const PlacedNode *kernels, size_t count) {
    const size_t edges = dag->edge_count, total = 2 * edges + count;
    Handle *nodes = zeroed(total, sizeof(Handle));
    for (size_t i = 0; i < total; i++)
        nodes[i] = i < count           ? kernels[i].node
                   : i < count + edges ? dag->from[i - count]
                                       : dag->to[i - count - edges];
    qsort(nodes, total, sizeof(Handle), compare_vertices);
    for (size_t i = 0; i < total; i++)
        if (!dag->count || nodes[i] != nodes[dag->count - 1])
            nodes[dag->count++] = nodes[i];
    dag->vertices = zeroed(dag->count, sizeof(Vertex));
    for (size_t i = 0; i < dag->count; i++)
        dag->vertices[i].node = nodes[i];
    free(nodes);
    for (size_t i = 0; i < count; i++)
        vertex_of(dag, kernels[i].node)->order = kernels[i].order;
    for (size_t i = 0; i < edges; i++) {
        Vertex *from = dag->from[i] = vertex_of(dag, dag->from[i]),
               *to = dag->to[i] = vertex_of(dag, dag->to[i]);
        to->waiting++;
        from->dependents += dag->data[i].type == PROGRAMMATIC_EDGE;
    }
}

static void raise_numbers(uint32_t *into, const uint32_t *from) {
    for (size_t i = 0; i < TV_RAW_STREAMS; i++)
        into[i] = into[i] > from[i] ? into[i] : from[i];
}

/* A chain of dependent launches stays on one stream, as far as it does not fork or join. */
static size_t choose_stream(const Dag *dag, const Vertex *vertex, const bool *follows) {
    size_t chosen = TV_RAW_STREAMS;
    for (size_t i = TV_RAW_STREAMS; i-- > 0;) {
        const Vertex *tail = dag->tails[i];
        if (tail && !tail->dependents && follows[i])
            return i;
        if (!tail || (!tail->dependents && tail->order->number <= vertex->before[i]))
            chosen = i;
    }
    return chosen;
}

static void take_stream(Dag *dag, Vertex *vertex, const bool *follows) {
    const size_t stream = choose_stream(dag, vertex, follows);
    if (stream == TV_RAW_STREAMS)
        return;
    TvRawOrder *order = vertex->order;
    *order = (TvRawOrder){++dag->launches, .stream = (uint32_t)stream};
    for (size_t i = 0; i < TV_RAW_STREAMS; i++) {
        order->done[i] = vertex->released[i] = vertex->before[i];
        order->follows[i] = follows[i];
        if (follows[i] && i != stream)
            vertex->released[i] = dag->tails[i]->order->number;
    }
    vertex->after[stream] = order->number;
    dag->tails[stream] = vertex;
}

/* An ordinary edge from any port but the first is met once its kernel has started. */
static void place(Dag *dag, Vertex *vertex) {
    bool follows[TV_RAW_STREAMS] = {0};
    for (size_t i = 0; i < dag->edge_count; i++) {
        Vertex *from = dag->from[i];
        if (dag->to[i] != vertex)
            continue;
        const bool is_programmatic = dag->data[i].type == PROGRAMMATIC_EDGE;
        const bool overlaps = (is_programmatic || dag->data[i].from_port) && vertex->order && from->order &&
                              from->order->number;
        raise_numbers(vertex->before, overlaps ? from->released : from->after);
        raise_numbers(vertex->after, overlaps && !is_programmatic ? from->released : from->after);
        if (overlaps && is_programmatic)
            follows[from->order->stream] = true;
        from->dependents -= is_programmatic;
    }
    if (vertex->order)
        take_stream(dag, vertex, follows);
    vertex->is_placed = true;
    for (size_t i = 0; i < dag->edge_count; i++)
        ((Vertex *)dag->to[i])->waiting -= dag->from[i] == vertex;
}

void place_kernel_nodes(Handle graph, const PlacedNode *kernels, size_t count) {
    Dag dag = {0};
    if (count > 1 && read_edges(graph, &dag))
        list_vertices(&dag, kernels, count);
    for (bool has_placed = true; has_placed;) {
        has_placed = false;
        for (size_t i = 0; i < dag.count; i++)
            if (!dag.vertices[i].is_placed && !dag.vertices[i].waiting) {
                place(&dag, &dag.vertices[i]);
                has_placed = true;
            }
    }
    free(dag.vertices);
    free(dag.from);
    free(dag.to);
    free(dag.data);
}
