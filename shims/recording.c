#define _GNU_SOURCE
#include "shims/recording.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "shims/graphs.h"
#include "shims/modules.h"
#include "shims/ordering.h"

enum { RELAXED_CAPTURE = 2, WRITES_AT_ONCE = 256 };

static _Thread_local const TvRawBuffer *buffers;
static _Thread_local uint32_t buffer_count;

/* For the Python hooks: the buffers behind the arguments of this thread's next launches. */
DRIVER_API(tileverify_note_buffers, const TvRawBuffer *items, uint32_t count) {
    buffers = items;
    buffer_count = count;
    return SUCCESS;
}

static _Thread_local const TvRawTensor *noted_tensors;
static _Thread_local uint32_t noted_tensor_count;

/* Likewise, the tensors behind their bare pointers. */
DRIVER_API(tileverify_note_tensors, const TvRawTensor *items, uint32_t count) {
    noted_tensors = items;
    noted_tensor_count = count;
    return SUCCESS;
}

/* `extra` has pairs of a key and a value. Key 1 gives all parameters in one buffer. */
static const char *packed_parameters(void *const *extra) {
    for (; extra && extra[0]; extra += 2)
        if ((uintptr_t)extra[0] == 1)
            return extra[1];
    return NULL;
}

static void find_allocations(const TvPlan *plan, TvRawSlot *slots) {
    for (size_t i = 0; i < plan->slot_count; i++) {
        size_t size = 0;
        Address base = 0;
        if (plan->slots[i].wants_allocation &&
            CALL_DRIVER("cuMemGetAddressRange_v2", (Address *, size_t *, Address), &base, &size,
                        slots[i].bits) == SUCCESS)
            slots[i].allocation_end = base + size;
    }
}

static void read_slots(const TvPlan *plan, const Launch *launch, TvRawSlot *slots) {
    const char *packed = packed_parameters(launch->extra);
    for (size_t i = 0, offset = 0; i < plan->slot_count; offset += plan->slots[i++].bytes) {
        size_t bytes = plan->slots[i].bytes;
        offset = (offset + bytes - 1) / bytes * bytes;
        memcpy(&slots[i].bits, launch->parameters ? launch->parameters[i] : packed + offset, bytes);
    }
    find_allocations(plan, slots);
}

/* Its slots and tensors are still to be filled in. */
static TvRawLaunch *start_raw(Record *record, TvRawLaunch head) {
    head.slot_count = record->plan->slot_count;
    head.buffer_count = buffer_count;
    TvRawLaunch *raw = extend(&record->raw, tv_raw_head_length(&head));
    *raw = head;
    if (buffer_count > 0)
        memcpy(&raw->slots[raw->slot_count], buffers, buffer_count * sizeof *buffers);
    return raw;
}

Record start_record(const Launch *launch) {
    Record record = {.plan = plan_of(launch->function, launch->has_threads)};
    if (record.plan && record.plan->slot_count > 0 && !launch->parameters &&
        !packed_parameters(launch->extra)) {
        report_fault("a Tile IR kernel was launched with parameters that capture could not find");
        record.plan = NULL;
    }
    if (!record.plan)
        return record;
    TvRawLaunch head = {.grid = {launch->grid[0], launch->grid[1], launch->grid[2]},
                        .tensor_count = noted_tensor_count};
    TvRawLaunch *raw = start_raw(&record, head);
    read_slots(record.plan, launch, raw->slots);
    if (noted_tensor_count > 0)
        memcpy(record.raw.bytes + tv_raw_tensors_offset(raw), noted_tensors,
               noted_tensor_count * sizeof *noted_tensors);
    return record;
}

/* pytest names the test and, after its last space, the phase. */
static uint64_t current_test(void) {
    const char *name = getenv("PYTEST_CURRENT_TEST"), *end = name ? strrchr(name, ' ') : NULL;
    uint64_t hash = 0;
    for (; end && name < end; name++)
        hash = hash * 131 + (unsigned char)*name;
    return hash;
}

static Bytes start_message(const Record *record, TvRoute route) {
    Bytes message = {0};
    TvRawLaunch *raw = memcpy(extend(&message, record->raw.length), record->raw.bytes, record->raw.length);
    raw->route = route;
    raw->process = (uint32_t)getpid();
    raw->test = current_test();
    return message;
}

static Bytes ask(TvRequestKind kind, const TvPlan *plan, Bytes message) {
    return request((TvMessageHeader){kind, plan->kernel}, message.bytes, message.length);
}

static struct iovec host_memory(TvSpan span) {
    struct iovec place = {.iov_len = span.length};
    memcpy(&place.iov_base, &span.address, sizeof place.iov_base);
    return place;
}

static int start_copy(void *to, TvSpan from, Handle stream) {
    return CALL_DRIVER("cuMemcpyDtoHAsync_v2", (void *, Address, size_t, Handle), to, from.address,
                       from.length, stream);
}

/* The stub's memory is this process's, where an address that is wrong must not crash the program. */
static bool read_span(void *to, TvSpan from, Handle stream) {
    struct iovec local = {to, from.length}, remote = host_memory(from);
    if (is_posing())
        return process_vm_readv(getpid(), &local, 1, &remote, 1, 0) == (ssize_t)from.length;
    return start_copy(to, from, stream) == SUCCESS &&
           CALL_DRIVER("cuStreamSynchronize", (Handle), stream) == SUCCESS;
}

static void write_spans(Bytes stores) {
    struct iovec local[WRITES_AT_ONCE], remote[WRITES_AT_ONCE];
    size_t count = 0, length = 0;
    for (size_t at = 0; at < stores.length;) {
        TvSpan *span = (TvSpan *)(stores.bytes + at);
        local[count] = (struct iovec){span + 1, span->length};
        remote[count++] = host_memory(*span);
        length += span->length;
        at += tv_span_record_length(span);
        if (count < WRITES_AT_ONCE && at < stores.length)
            continue;
        if (process_vm_writev(getpid(), local, count, remote, count, 0) != (ssize_t)length)
            report_fault("a kernel stores to memory that the program cannot write");
        count = length = 0;
    }
}

static void *add_span(Bytes *message, TvSpan span) {
    TvSpan *added = extend(message, tv_span_record_length(&span));
    *added = span;
    ((TvRawLaunch *)message->bytes)->span_count++;
    return added + 1;
}

void send_record(const Record *record, TvRoute route, Handle stream, SpanFilter *is_ready,
                 const void *context) {
    Bytes message = start_message(record, route);
    for (int round = 0; route <= TV_ROUTE_GRAPH && round <= record->plan->has_lists; round++) {
        Bytes wanted = ask(TV_ASK_READS, record->plan, message);
        for (size_t i = 0; i < wanted.length / sizeof(TvSpan); i++) {
            TvSpan span = ((const TvSpan *)wanted.bytes)[i];
            bool describes_list = record->plan->has_lists && round == 0;
            if ((describes_list || !is_ready || is_ready(context, span)) &&
                !read_span(add_span(&message, span), span, stream)) {
                message.length -= tv_span_record_length(&span);
                ((TvRawLaunch *)message.bytes)->span_count--;
            }
        }
        free(wanted.bytes);
    }
    Bytes stores = ask(TV_TELL_LAUNCH, record->plan, message);
    write_spans(stores);
    free(stores.bytes);
    free(message.bytes);
}

void send_place(const Record *record, TvRawOrder order) {
    Bytes message = start_message(record, TV_ROUTE_STREAM);
    ((TvRawLaunch *)message.bytes)->order = order;
    free(ask(TV_TELL_PLACE, record->plan, message).bytes);
    free(message.bytes);
}

/* A launch in a captured graph. It lasts as long as the process, since graphs are cloned and updated. */
typedef struct {
    Record record;
    Bytes pinned; /* the message, whose spans the graph fills in */
} Replay;

static void tell_replay(void *argument) {
    const Replay *replay = argument;
    if (is_posing())
        send_record(&replay->record, TV_ROUTE_STREAM, NULL, NULL, NULL);
    else
        free(ask(TV_TELL_LAUNCH, replay->record.plan, replay->pinned).bytes);
}

/* Only a thread in the relaxed mode may allocate during a capture. */
static bool pin(Bytes message, Bytes *pinned) {
    int mode = RELAXED_CAPTURE;
    if (CALL_DRIVER("cuThreadExchangeStreamCaptureMode", (int *), &mode) != SUCCESS)
        return false;
    bool has_room =
        CALL_DRIVER("cuMemAllocHost_v2", (char **, size_t), &pinned->bytes, message.length) == SUCCESS;
    (void)CALL_DRIVER("cuThreadExchangeStreamCaptureMode", (int *), &mode);
    if (has_room)
        memcpy(pinned->bytes, message.bytes, pinned->length = message.length);
    return has_room;
}

static bool capture_copies(Replay *replay, Bytes wanted, Handle stream) {
    Bytes message = start_message(&replay->record, TV_ROUTE_STREAM);
    size_t at = message.length;
    for (size_t i = 0; i < wanted.length / sizeof(TvSpan); i++)
        add_span(&message, ((const TvSpan *)wanted.bytes)[i]);
    bool is_captured = pin(message, &replay->pinned);
    free(message.bytes);
    while (is_captured && at < replay->pinned.length) {
        TvSpan *span = (TvSpan *)(replay->pinned.bytes + at);
        is_captured = start_copy(span + 1, *span, stream) == SUCCESS;
        at += tv_span_record_length(span);
    }
    return is_captured;
}

/* Contents exist only when the graph runs. So it gets nodes, just before the kernel's, that copy them out and
 * tell the launch. */
static void capture_record(Record record, Handle stream) {
    Replay *replay = extend(&(Bytes){0}, sizeof *replay);
    replay->record = record;
    Bytes message = start_message(&record, TV_ROUTE_CAPTURED);
    Bytes wanted = ask(TV_ASK_READS, record.plan, message);
    bool needs_nodes = wanted.length > 0 || is_posing();
    bool has_nodes = needs_nodes && (is_posing() || capture_copies(replay, wanted, stream)) &&
                     CALL_DRIVER("cuLaunchHostFunc", (Handle, void (*)(void *), void *), stream, tell_replay,
                                 replay) == SUCCESS;
    send_record(&record, has_nodes ? TV_ROUTE_CAPTURED : TV_ROUTE_NODE, stream, NULL, NULL);
    free(wanted.bytes);
    free(message.bytes);
    if (!has_nodes) {
        free(record.raw.bytes);
        free(replay);
    }
}

static bool is_capturing(Handle stream) {
    int capturing = 0;
    return CALL_DRIVER("cuStreamIsCapturing", (Handle, int *), stream, &capturing) == SUCCESS && capturing;
}

/* Also for the Python hooks. Whether it ends a chain of dependent launches is the caller's to say. */
DRIVER_API(tileverify_note_work, const char *name, const char *site, const TvRawAccess *accesses,
           uint32_t count, bool may_wait, Handle stream) {
    Bytes message = {0};
    TvRawWork *work = extend(&message, sizeof *work + count * sizeof *accesses);
    *work = (TvRawWork){
        .process = (uint32_t)getpid(), count, may_wait, order_launch(stream, true, is_capturing(stream))};
    (void)snprintf(work->name, sizeof work->name, "%s", name);
    (void)snprintf(work->site, sizeof work->site, "%s", site);
    memcpy(work->accesses, accesses, count * sizeof *accesses);
    free(request((TvMessageHeader){TV_TELL_ACCESS, 0}, work, message.length).bytes);
    free(work);
    return SUCCESS;
}

void note_copy(Handle to, Handle from, size_t bytes, Handle stream) {
    const TvRawTensor elements = {.rank = 1, {(int64_t)bytes}, {1}};
    const TvRawAccess accesses[] = {{(uintptr_t)to, 0, 1, true, elements},
                                    {(uintptr_t)from, 0, 1, false, elements}};
    order_work(stream);
    (void)tileverify_note_work(from ? "memcpy" : "memset", "", accesses, from ? 2 : 1, false, stream);
}

static void finish_record(Record record, TvRoute route, Handle stream, bool is_dependent) {
    const bool is_captured = is_capturing(stream);
    if (route == TV_ROUTE_TRIAL)
        order_work(stream);
    else
        ((TvRawLaunch *)record.raw.bytes)->order = order_launch(stream, is_dependent, is_captured);
    if (is_captured) {
        note_captured_launch(&record);
        capture_record(record, stream);
        return;
    }
    send_record(&record, route, stream, NULL, NULL);
    free(record.raw.bytes);
}

void note_launch(const Launch *launch, Handle stream) {
    Record record = start_record(launch);
    if (record.plan)
        finish_record(record, TV_ROUTE_STREAM, stream, launch->is_dependent);
    else if (!triton_is_launching())
        order_work(stream);
}

/* For the Python hooks: a Triton launch. Its TTIR's parameters are not those that the driver gets. */
DRIVER_API(tileverify_record, const TvPlan *plan, const uint64_t *grid, const uint64_t *slots,
           uint32_t slot_count, const TvRawTensor *tensors, uint32_t tensor_count, bool is_trial,
           Handle stream, bool is_dependent) {
    Record record = {.plan = plan};
    if (slot_count != plan->slot_count) {
        report_fault("a Triton kernel has %u parameters, and its launch gives %u", plan->slot_count,
                     slot_count);
        return NOT_SUPPORTED;
    }
    TvRawLaunch *raw =
        start_raw(&record, (TvRawLaunch){.grid = {grid[0], grid[1], grid[2]}, .tensor_count = tensor_count});
    for (size_t i = 0; i < slot_count; i++)
        memcpy(&raw->slots[i].bits, &slots[i], plan->slots[i].bytes);
    find_allocations(plan, raw->slots);
    memcpy(record.raw.bytes + tv_raw_tensors_offset(raw), tensors, tensor_count * sizeof *tensors);
    finish_record(record, is_trial ? TV_ROUTE_TRIAL : TV_ROUTE_STREAM, stream, is_dependent);
    return SUCCESS;
}
