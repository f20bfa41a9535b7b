#define _GNU_SOURCE
#include "shims/ordering.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

#define LEGACY_STREAM ((Handle)1)
enum { NON_BLOCKING = 1, REFUSED_QUERIES = 3, LONGEST_STREAK = 256 };

/* By stream: its launches up to this number are done. */
typedef struct {
    uint32_t done[TV_RAW_STREAMS];
} Clock;

/* How often the host was told that the work up to this launch is not done, and how often in a row of any. */
typedef struct {
    uint32_t launch, count, streak;
} Refusals;

typedef struct {
    Handle handle;    /* NULL once it is destroyed */
    bool is_blocking; /* it and the default stream wait for each other */
    uint32_t latest;  /* launch */
    Clock clock;      /* of what is done before its latest work starts */
    Refusals refusals;
} Stream;

typedef struct {
    Handle handle;
    Clock clock;
    Refusals refusals;
} StreamEvent;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Stream streams[TV_RAW_STREAMS]; /* the default stream is the first */
static size_t stream_count = 1, streams_made;
static Clock host;
static void *events;
static uint32_t launches, captures;
static bool has_hidden_waits;

/* A fork must not catch another thread with the lock. */
static void take_lock(void) {
    pthread_mutex_lock(&lock);
}

static void drop_lock(void) {
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void guard_forks(void) {
    pthread_atfork(take_lock, drop_lock, drop_lock);
}

/* For --no-gpu, whose launchers are given no real stream. */
static _Thread_local Handle posed_stream;
static _Atomic uint32_t unseen_work, unseen_waits;

DRIVER_API(tileverify_pose_stream, Handle stream, uint32_t work, uint32_t waits) {
    posed_stream = stream;
    unseen_work = work;
    unseen_waits = waits;
    return SUCCESS;
}

static void merge(Clock *into, const Clock *from) {
    for (size_t i = 0; i < stream_count; i++)
        into->done[i] = into->done[i] > from->done[i] ? into->done[i] : from->done[i];
}

static void follow(Clock *into, const Stream *stream) {
    merge(into, &stream->clock);
    into->done[stream - streams] = stream->latest;
}

/* When all places are taken, the oldest stream counts as finished. */
static Stream *find_stream(Handle handle) {
    static _Thread_local char own_thread;
    handle = posed_stream ? posed_stream : handle;
    if (!handle || handle == LEGACY_STREAM)
        return streams;
    Handle key = handle == PER_THREAD_STREAM ? &own_thread : handle;
    for (size_t i = 1; i < stream_count; i++)
        if (streams[i].handle == key)
            return &streams[i];
    Stream *stream = &streams[1 + streams_made++ % (TV_RAW_STREAMS - 1)];
    stream_count += stream_count < TV_RAW_STREAMS;
    follow(&host, stream);
    unsigned flags = 0;
    if (key == handle)
        (void)CALL_DRIVER("cuStreamGetFlags", (Handle, unsigned *), handle, &flags);
    *stream = (Stream){key, !(flags & NON_BLOCKING), .latest = stream->latest};
    return stream;
}

static Stream *enqueue(Handle handle, bool may_overlap) {
    Stream *stream = find_stream(handle);
    merge(&stream->clock, &host);
    if (stream->is_blocking)
        follow(&stream->clock, streams);
    for (size_t i = 1; stream == streams && i < stream_count; i++)
        if (streams[i].is_blocking)
            follow(&stream->clock, &streams[i]);
    if (!may_overlap)
        follow(&stream->clock, stream);
    return stream;
}

TvRawOrder order_launch(Handle handle, bool is_dependent, bool is_captured) {
    take_lock();
    Stream *stream = enqueue(handle, is_dependent);
    stream->latest = ++launches;
    TvRawOrder order = {
        launches,    (uint32_t)(stream - streams), is_captured ? captures + 1 : 0, has_hidden_waits,
        unseen_work, .unseen_waits = unseen_waits};
    for (size_t i = 0; i < stream_count; i++)
        order.done[i] = stream->clock.done[i];
    drop_lock();
    return order;
}

void order_work(Handle stream) {
    take_lock();
    enqueue(stream, false);
    drop_lock();
}

static int compare_events(const void *a, const void *b) {
    const uintptr_t left = (uintptr_t)((const StreamEvent *)a)->handle,
                    right = (uintptr_t)((const StreamEvent *)b)->handle;
    return (left > right) - (left < right);
}

static StreamEvent *find_event(Handle handle) {
    StreamEvent **known = tfind(&(StreamEvent){.handle = handle}, &events, compare_events);
    if (known)
        return *known;
    StreamEvent *event = extend(&(Bytes){0}, sizeof *event);
    event->handle = handle;
    if (!tsearch(event, &events, compare_events))
        abort();
    return event;
}

void order_signal(Handle stream, Handle event) {
    take_lock();
    const Clock *clock = &enqueue(stream, false)->clock;
    if (event)
        find_event(event)->clock = *clock;
    else
        merge(&host, clock);
    drop_lock();
}

void order_wait(Handle stream, Handle event) {
    take_lock();
    merge(&enqueue(stream, false)->clock, &find_event(event)->clock);
    drop_lock();
}

void order_host_wait(Handle event) {
    take_lock();
    merge(&host, &find_event(event)->clock);
    drop_lock();
}

int order_query(Handle handle, Handle event) {
    take_lock();
    Stream *stream = event ? NULL : enqueue(handle, false);
    const Clock *clock = stream ? &stream->clock : &find_event(event)->clock;
    Refusals *refusals = stream ? &stream->refusals : &find_event(event)->refusals;
    uint32_t pending = 0;
    for (size_t i = 0; i < stream_count; i++)
        pending = clock->done[i] > host.done[i] && clock->done[i] > pending ? clock->done[i] : pending;
    if (pending != refusals->launch)
        *refusals = (Refusals){pending, 0, refusals->streak};
    const bool has_waited = !pending || refusals->count == REFUSED_QUERIES;
    /* A loop that launches until it is told yes must end, but it may not be listening. */
    const bool refuses = !has_waited && refusals->streak < LONGEST_STREAK;
    refusals->count += refuses;
    refusals->streak = refuses ? refusals->streak + 1 : 0;
    has_hidden_waits |= !has_waited && !refuses;
    if (has_waited)
        merge(&host, clock);
    drop_lock();
    return refuses ? NOT_READY : SUCCESS;
}

void order_everything(void) {
    take_lock();
    for (size_t i = 0; i < stream_count; i++)
        follow(&host, &streams[i]);
    drop_lock();
}

void doubt_order(void) {
    take_lock();
    has_hidden_waits = true;
    drop_lock();
}

void forget_stream(Handle stream) {
    take_lock();
    for (size_t i = 1; i < stream_count; i++)
        if (streams[i].handle == stream)
            streams[i].handle = NULL;
    drop_lock();
}

void forget_event(Handle handle) {
    take_lock();
    StreamEvent *event = find_event(handle);
    tdelete(event, &events, compare_events);
    free(event);
    drop_lock();
}

void end_stream_capture(void) {
    take_lock();
    captures++;
    drop_lock();
}
