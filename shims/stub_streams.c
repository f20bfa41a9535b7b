/* The stub's streams. Work is done at once, or, while a stream is captured, whenever its graph is
 * launched. One capture at a time takes in the work of all streams but the default one. */
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "shims/driver.h"

typedef struct Work Work;
struct Work {
    void (*function)(void *); /* called with `to`; or else a copy or a fill: */
    void *to;
    const void *from;
    size_t bytes, width;
    uint32_t value;
    Work *next;
};

/* Never freed. An instantiated graph shares the work of its original. */
typedef struct {
    Work *first, *last;
} Graph;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Graph *captured;

static void perform(const Work *work) {
    if (work->function)
        work->function(work->to);
    else if (work->from)
        memmove(work->to, work->from, work->bytes);
    else
        for (size_t at = 0; at < work->bytes; at += work->width)
            memcpy((char *)work->to + at, &work->value, work->width);
}

static bool defer(Handle stream, Work work) {
    pthread_mutex_lock(&lock);
    bool is_deferred = stream && captured;
    if (is_deferred) {
        Work *added = malloc(sizeof *added);
        if (!added)
            abort();
        *added = work;
        *(captured->last ? &captured->last->next : &captured->first) = added;
        captured->last = added;
    }
    pthread_mutex_unlock(&lock);
    return is_deferred;
}

static int submit(Handle stream, Work work) {
    if (!defer(stream, work))
        perform(&work);
    return SUCCESS;
}

#define COPIES(name, queued_name)                                                                            \
    DRIVER_API(queued_name, void *to, const void *from, size_t bytes, Handle stream) {                       \
        return submit(stream, (Work){.to = to, .from = from, .bytes = bytes, .width = 1});                   \
    }                                                                                                        \
    DRIVER_API(name, void *to, const void *from, size_t bytes) {                                             \
        return queued_name(to, from, bytes, NULL);                                                           \
    }

#define FILLS(name, queued_name, Type)                                                                       \
    DRIVER_API(queued_name, void *to, Type value, size_t count, Handle stream) {                             \
        return submit(                                                                                       \
            stream, (Work){.to = to, .bytes = count * sizeof value, .width = sizeof value, .value = value}); \
    }                                                                                                        \
    DRIVER_API(name, void *to, Type value, size_t count) {                                                   \
        return queued_name(to, value, count, NULL);                                                          \
    }

COPIES(cuMemcpy, cuMemcpyAsync)
COPIES(cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2)
COPIES(cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2)
COPIES(cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2)
FILLS(cuMemsetD8_v2, cuMemsetD8Async, uint8_t)
FILLS(cuMemsetD16_v2, cuMemsetD16Async, uint16_t)
FILLS(cuMemsetD32_v2, cuMemsetD32Async, uint32_t)

static void *perform_and_free(void *work) {
    perform(work);
    free(work);
    return NULL;
}

/* On another thread, as with the real driver: the caller may hold a lock that the function takes. */
DRIVER_API(cuLaunchHostFunc, Handle stream, void (*function)(void *), void *data) {
    const Work call = {.function = function, .to = data};
    if (defer(stream, call))
        return SUCCESS;
    pthread_t thread;
    Work *work = malloc(sizeof *work);
    if (work)
        *work = call;
    if (work && pthread_create(&thread, NULL, perform_and_free, work) == 0)
        return pthread_detach(thread) == 0 ? SUCCESS : INVALID_VALUE;
    free(work);
    return OUT_OF_MEMORY;
}

DRIVER_API(cuGraphCreate, Graph **graph) {
    return (*graph = calloc(1, sizeof **graph)) ? SUCCESS : OUT_OF_MEMORY;
}

DRIVER_API(cuStreamBeginCapture_v2, Handle stream) {
    pthread_mutex_lock(&lock);
    int status = stream && !captured ? cuGraphCreate(&captured) : NOT_SUPPORTED;
    pthread_mutex_unlock(&lock);
    return status;
}

DRIVER_API(cuStreamIsCapturing, Handle stream, int *is_capturing) {
    pthread_mutex_lock(&lock);
    *is_capturing = stream && captured;
    pthread_mutex_unlock(&lock);
    return SUCCESS;
}

DRIVER_API(cuStreamEndCapture, Handle stream, Graph **graph) {
    (void)stream;
    pthread_mutex_lock(&lock);
    *graph = captured;
    captured = NULL;
    pthread_mutex_unlock(&lock);
    return *graph ? SUCCESS : INVALID_VALUE;
}

DRIVER_API(cuGraphInstantiateWithFlags, Graph **copy, const Graph *graph) {
    int status = cuGraphCreate(copy);
    if (status == SUCCESS)
        **copy = *graph;
    return status;
}

DRIVER_API(cuGraphLaunch, const Graph *graph) {
    for (const Work *work = graph->first; work; work = work->next)
        perform(work);
    return SUCCESS;
}
