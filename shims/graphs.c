#include "shims/graphs.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "shims/edges.h"
#include "shims/ordering.h"

typedef struct GraphNode GraphNode;
struct GraphNode {
    Handle graph, handle;
    bool is_copy;
    bool is_captured; /* from a stream, so it tells its own contents */
    Record record;    /* has no plan unless this is a Tile IR kernel */
    TvSpan written;   /* covers all that it may write */
    GraphNode *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static GraphNode *nodes;

static void append(GraphNode **list, GraphNode node) {
    while (*list)
        list = &(*list)->next;
    Bytes raw = node.record.raw;
    node.record.raw = (Bytes){0};
    if (raw.length > 0)
        memcpy(extend(&node.record.raw, raw.length), raw.bytes, raw.length);
    node.next = NULL;
    *list = extend(&(Bytes){0}, sizeof node);
    **list = node;
}

static void unlink_node(GraphNode **link) {
    GraphNode *node = *link;
    *link = node->next;
    free(node->record.raw.bytes);
    free(node);
}

static TvRawOrder *order_of(const GraphNode *node) {
    return node->record.plan ? &((TvRawLaunch *)node->record.raw.bytes)->order : NULL;
}

static void put(GraphNode fresh) {
    pthread_mutex_lock(&lock);
    GraphNode **link = &nodes;
    while (*link && !((*link)->handle == fresh.handle &&
                      (fresh.graph ? (*link)->graph == fresh.graph : !(*link)->is_copy)))
        link = &(*link)->next;
    if (*link) {
        fresh.graph = (*link)->graph;
        fresh.is_copy = (*link)->is_copy;
        if (order_of(&fresh) && order_of(*link))
            *order_of(&fresh) = *order_of(*link);
        unlink_node(link);
    }
    if (fresh.graph)
        append(&nodes, fresh);
    pthread_mutex_unlock(&lock);
}

void note_kernel_node(Handle graph, Handle node, const Launch *launch) {
    Record record = start_record(launch);
    if (record.plan)
        send_record(&record, TV_ROUTE_NODE, NULL, NULL, NULL);
    put((GraphNode){graph, node, .record = record, .written = ALL_MEMORY});
    free(record.raw.bytes);
}

void note_writing_node(Handle graph, Handle node, TvSpan written) {
    put((GraphNode){graph, node, .written = written});
}

void note_captured_launch(const Record *record) {
    GraphNode *node = NULL;
    append(&node, (GraphNode){.is_copy = true, .is_captured = true, *record, ALL_MEMORY});
    pthread_mutex_lock(&lock);
    node->next = nodes;
    nodes = node;
    pthread_mutex_unlock(&lock);
}

void note_captured_graph(Handle graph) {
    pthread_mutex_lock(&lock);
    for (GraphNode *node = nodes; node; node = node->next)
        node->graph = node->graph ? node->graph : graph;
    pthread_mutex_unlock(&lock);
    forget_graph(NULL); /* the capture failed */
}

static uint64_t rank_of(const GraphNode *node) {
    return order_of(node) ? (uint64_t)order_of(node)->graph << 32 | order_of(node)->number : 0;
}

static int compare_nodes(const void *a, const void *b) {
    const uint64_t left = rank_of(*(GraphNode *const *)a), right = rank_of(*(GraphNode *const *)b);
    return (left > right) - (left < right);
}

/* Sorts the nodes so that each comes after those that it waits for. The nodes that came from one child or
 * original have places among themselves, under a number that no other copy or run shares. */
static GraphNode *put_in_order(Handle graph, GraphNode *list) {
    static _Atomic uint32_t groups;
    Bytes all = {0}, own = {0};
    for (GraphNode *node = list; node; node = node->next) {
        *(GraphNode **)extend(&all, sizeof(GraphNode *)) = node;
        if (order_of(node) && !node->is_copy)
            *(PlacedNode *)extend(&own, sizeof(PlacedNode)) = (PlacedNode){node->handle, order_of(node)};
    }
    place_kernel_nodes(graph, (const PlacedNode *)own.bytes, own.length / sizeof(PlacedNode));
    GraphNode **sorted = (GraphNode **)all.bytes;
    const size_t count = all.length / sizeof(GraphNode *);
    if (count)
        qsort(sorted, count, sizeof(GraphNode *), compare_nodes);
    list = NULL;
    uint32_t old = UINT32_MAX, fresh = 0;
    for (size_t i = count; i-- > 0; list = sorted[i]) {
        TvRawOrder *order = order_of(sorted[i]);
        sorted[i]->next = list;
        if (order && order->graph != old) {
            old = order->graph;
            fresh = ++groups;
        }
        if (order)
            order->graph = fresh;
    }
    free(all.bytes);
    free(own.bytes);
    return list;
}

/* Copies, so that the lock is not held while a launch waits for the GPU. */
static GraphNode *nodes_of(Handle graph) {
    GraphNode *copies = NULL;
    pthread_mutex_lock(&lock);
    for (const GraphNode *node = nodes; node; node = node->next)
        if (node->graph == graph)
            append(&copies, *node);
    pthread_mutex_unlock(&lock);
    return put_in_order(graph, copies);
}

void copy_graph(Handle to, Handle from) {
    for (GraphNode *copies = nodes_of(from); copies; unlink_node(&copies)) {
        copies->graph = to;
        copies->is_copy = true;
        pthread_mutex_lock(&lock);
        append(&nodes, *copies);
        pthread_mutex_unlock(&lock);
    }
}

void forget_graph(Handle graph) {
    pthread_mutex_lock(&lock);
    for (GraphNode **link = &nodes; *link;)
        if ((*link)->graph == graph)
            unlink_node(link);
        else
            link = &(*link)->next;
    pthread_mutex_unlock(&lock);
}

typedef struct {
    const GraphNode *all, *reader;
} GraphReading;

static bool no_other_node_writes(const void *context, TvSpan span) {
    const GraphReading *reading = context;
    for (const GraphNode *node = reading->all; node; node = node->next)
        if (node != reading->reader && node->written.address < span.address + span.length &&
            span.address < node->written.address + node->written.length)
            return false;
    return true;
}

/* Launches of one graph run in turn, whatever their streams, so its handle serves as an event. */
void note_graph_launch(Handle graph, Handle stream) {
    order_wait(stream, graph);
    const TvRawOrder order = order_launch(stream, false, false);
    order_signal(stream, graph);
    GraphNode *all = graph ? nodes_of(graph) : NULL;
    for (const GraphNode *node = all; node; node = node->next) {
        if (node->record.plan && !node->is_captured)
            send_record(&node->record, TV_ROUTE_GRAPH, stream, no_other_node_writes,
                        &(GraphReading){all, node});
        if (node->record.plan)
            send_place(&node->record, order);
    }
    while (all)
        unlink_node(&all);
}
