/* The driver's calls that order work. Each is passed on, and then noted. All their arguments are integers or
 * pointers, six at most, so one signature passes on any of them. */
#include "shims/graphs.h"
#include "shims/ordering.h"
#include "shims/variants.h"

#define WORDS Handle a, Handle b, Handle c, Handle d, Handle e, Handle f
#define ON(stream) ((stream) ? (stream) : zero)

/* An event that is recorded or awaited with flags is a graph's node, and orders only when that runs. */
static void doubt_flags(Handle flags) {
    if ((unsigned)(uintptr_t)flags)
        doubt_order();
}

static bool is_allocated(Handle address) {
    Address base = 0;
    size_t size = 0;
    return CALL_DRIVER("cuMemGetAddressRange_v2", (Address *, size_t *, Handle), &base, &size, address) ==
           SUCCESS;
}

/* The host may wait for a copy to or from memory that the driver did not allocate. */
static void queue_copy(Handle to, Handle from, Handle bytes, Handle stream) {
    note_copy(to, from, (size_t)bytes, stream);
    if (!is_allocated(to) || !is_allocated(from))
        order_signal(stream, NULL);
}

#define COPY(stream) note_copy(a, b, (size_t)c, stream)
#define FILL(width, stream) note_copy(a, NULL, (width) * (size_t)c, stream)

/* A name, what its symbol adds and since which version, and what the call does. TWIN's also have a symbol for
 * which stream 0 is the thread's own. The last may change the `status`. */
/* clang-format off */
#define STREAM_CALLS(ONE, TWIN) \
    ONE(cuCtxSynchronize, , 0, order_everything()) \
    ONE(cuCtxSynchronize, _v2, 13000, order_everything()) \
    ONE(cuMemFree, _v2, 3020, order_everything()) \
    ONE(cuMemFreeHost, , 0, order_everything()) \
    ONE(cuEventSynchronize, , 0, order_host_wait(a)) \
    ONE(cuEventQuery, , 0, status = order_query(NULL, a)) \
    ONE(cuEventDestroy, _v2, 4000, forget_event(a)) \
    ONE(cuStreamDestroy, _v2, 4000, forget_stream(a)) \
    ONE(cuCtxRecordEvent, , 0, doubt_order()) \
    ONE(cuCtxWaitEvent, , 0, doubt_order()) \
    ONE(cuGreenCtxRecordEvent, , 0, doubt_order()) \
    ONE(cuGreenCtxWaitEvent, , 0, doubt_order()) \
    TWIN(cuStreamSynchronize, , 0, _ptsz, order_signal(ON(a), NULL)) \
    TWIN(cuStreamQuery, , 0, _ptsz, status = order_query(ON(a), NULL)) \
    TWIN(cuEventRecord, , 0, _ptsz, order_signal(ON(b), a)) \
    TWIN(cuEventRecordWithFlags, , 0, _ptsz, (order_signal(ON(b), a), doubt_flags(c))) \
    TWIN(cuStreamWaitEvent, , 0, _ptsz, (order_wait(ON(a), b), doubt_flags(c))) \
    TWIN(cuStreamEndCapture, , 0, _ptsz, (end_stream_capture(), note_captured_graph(b ? *(Handle *)b : NULL))) \
    TWIN(cuMemFreeAsync, , 0, _ptsz, order_signal(ON(b), NULL)) \
    TWIN(cuMemcpy, , 0, _ptds, (COPY(zero), order_signal(zero, NULL))) \
    TWIN(cuMemcpyHtoD, _v2, 3020, _ptds, (COPY(zero), order_signal(zero, NULL))) \
    TWIN(cuMemcpyDtoH, _v2, 3020, _ptds, (COPY(zero), order_signal(zero, NULL))) \
    TWIN(cuMemcpy2D, _v2, 3020, _ptds, order_signal(zero, NULL)) \
    TWIN(cuMemcpy2DUnaligned, _v2, 3020, _ptds, order_signal(zero, NULL)) \
    TWIN(cuMemcpy3D, _v2, 3020, _ptds, order_signal(zero, NULL)) \
    TWIN(cuMemcpyDtoD, _v2, 3020, _ptds, COPY(zero)) \
    TWIN(cuMemsetD8, _v2, 3020, _ptds, FILL(1, zero)) \
    TWIN(cuMemsetD16, _v2, 3020, _ptds, FILL(2, zero)) \
    TWIN(cuMemsetD32, _v2, 3020, _ptds, FILL(4, zero)) \
    TWIN(cuMemcpyAsync, , 0, _ptsz, queue_copy(a, b, c, ON(d))) \
    TWIN(cuMemcpyDtoHAsync, _v2, 3020, _ptsz, queue_copy(a, b, c, ON(d))) \
    TWIN(cuMemcpy2DAsync, _v2, 3020, _ptsz, order_signal(ON(b), NULL)) \
    TWIN(cuMemcpy3DAsync, _v2, 3020, _ptsz, order_signal(ON(b), NULL)) \
    TWIN(cuMemcpyHtoDAsync, _v2, 3020, _ptsz, COPY(ON(d))) \
    TWIN(cuMemcpyDtoDAsync, _v2, 3020, _ptsz, COPY(ON(d))) \
    TWIN(cuMemcpyPeerAsync, , 0, _ptsz, order_work(ON(f))) \
    TWIN(cuMemsetD8Async, , 0, _ptsz, FILL(1, ON(d))) \
    TWIN(cuMemsetD16Async, , 0, _ptsz, FILL(2, ON(d))) \
    TWIN(cuMemsetD32Async, , 0, _ptsz, FILL(4, ON(d))) \
    TWIN(cuStreamWaitValue32, _v2, 11070, _ptsz, (order_work(ON(a)), doubt_order())) \
    TWIN(cuStreamWaitValue64, _v2, 11070, _ptsz, (order_work(ON(a)), doubt_order())) \
    TWIN(cuStreamBatchMemOp, _v2, 11070, _ptsz, (order_work(ON(a)), doubt_order())) \
    TWIN(cuStreamAddCallback, , 0, _ptsz, (order_work(ON(a)), doubt_order())) \
    TWIN(cuLaunchHostFunc, , 0, _ptsz, (order_work(ON(a)), doubt_order())) \
    TWIN(cuLaunchHostFunc, _v2, 13010, _ptsz, (order_work(ON(a)), doubt_order()))

#define DEFINE(symbol, stream_zero, note) \
    DRIVER_API(symbol, WORDS) { \
        Handle zero = stream_zero; \
        int status = CALL_DRIVER(#symbol, (Handle, Handle, Handle, Handle, Handle, Handle), a, b, c, d, e, f); \
        if (status == SUCCESS) \
            (void)zero, note; \
        return status; \
    }
#define DEFINE_ONE(name, suffix, since, note) DEFINE(name##suffix, NULL, note)
#define DEFINE_TWIN(name, suffix, since, own, note) \
    DEFINE(name##suffix, NULL, note) DEFINE(name##suffix##own, PER_THREAD_STREAM, note)

STREAM_CALLS(DEFINE_ONE, DEFINE_TWIN)

#define LIST_ONE(name, suffix, since, note) {#name, #name #suffix, (AnyFunction)name##suffix, since, false},
#define LIST_TWIN(name, suffix, since, own, note) \
    LIST_ONE(name, suffix, since, note) {#name, #name #suffix #own, (AnyFunction)name##suffix##own, since, true},

const Variant stream_variants[] = {STREAM_CALLS(LIST_ONE, LIST_TWIN) {0}};
/* clang-format on */
