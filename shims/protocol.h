/* What the recorder, inside the user's program, says to `tileverify capture`. Each request has a connection
 * of its own, so threads and forks need no care. Both ends come from one build, so the format has no version.
 */
#ifndef TV_SHIMS_PROTOCOL_H
#define TV_SHIMS_PROTOCOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* In the environment: a private folder with the socket. Each file in its folder of faults is an error. */
#define TV_CAPTURE_FOLDER "TILEVERIFY_CAPTURE"
#define TV_CAPTURE_SOCKET "socket"
#define TV_CAPTURE_FAULTS "misfits"

/* In the environment, for --no-gpu: the architecture to pose as, such as "sm_90". */
#define TV_CAPTURE_NO_GPU "TILEVERIFY_NO_GPU"

/* The recorder's name for the library behind it: the real driver, or the stub. */
#define TV_NEXT_DRIVER "libtileverify-driver.so"

#define TV_BYTECODE_MAGIC "\x7FTileIR"

/* Every byte of memory that was allocated and not yet written; also in python/hooks/. */
enum { TV_UNINITIALISED_BYTE = 0xA5 };

typedef enum {
    TV_ASK_MODULE,  /* a cubin or bytecode follows; the answer is a TvModuleAnswer, or none for other code */
    TV_ASK_PLAN,    /* about a module; an entry's name follows; the answer, if any, is a TvPlan */
    TV_ASK_READS,   /* about a plan's kernel; a TvRawLaunch follows; the answer is the TvSpans to add to it */
    TV_TELL_LAUNCH, /* likewise; the answer is what the launch stores, as TvSpans with their bytes */
    TV_TELL_PLACE,  /* likewise, for a launch in a graph that runs now; it has the order of the graph's launch
                     */
    TV_TELL_ACCESS, /* a TvRawWork follows */
} TvRequestKind;

typedef struct {
    uint32_t kind, subject;
} TvMessageHeader;

typedef struct {
    uint32_t number, entry_count;
    char names[]; /* of the entries, each with its NUL */
} TvModuleAnswer;

typedef struct {
    uint32_t bytes;
    bool wants_allocation; /* a pointer */
} TvSlotPlan;

typedef struct {
    uint32_t kernel, slot_count;
    bool has_lists; /* whose arrays are only known after a first round of reads */
    TvSlotPlan slots[];
} TvPlan;

typedef struct {
    uint64_t bits;
    uint64_t allocation_end; /* or 0 */
} TvRawSlot;

/* What the host's language knows to be one piece of memory. No two of a process have one serial. */
typedef struct {
    uint64_t start, length, serial;
} TvRawBuffer;

enum { TV_RAW_RANK = 8 };

/* The elements behind a bare pointer, where the host's language knows them. */
typedef struct {
    uint32_t slot, rank;
    int64_t shape[TV_RAW_RANK], stride[TV_RAW_RANK];
} TvRawTensor;

typedef struct {
    uint64_t address, length;
} TvSpan;

typedef enum {
    TV_ROUTE_STREAM,   /* it runs now */
    TV_ROUTE_TRIAL,    /* an autotuner might run it now, and does not */
    TV_ROUTE_GRAPH,    /* it runs now, as a node of a graph that the program built */
    TV_ROUTE_NODE,     /* it was put in such a graph; there are no contents yet */
    TV_ROUTE_CAPTURED, /* it was captured from a stream, and will be told again each time that it runs */
} TvRoute;

enum { TV_RAW_STREAMS = 128 };

/* A launch's place among those of its process. */
typedef struct {
    uint32_t number; /* from 1; 0 where its place is not known */
    uint32_t stream;
    uint32_t graph;            /* the stream capture or the run of a graph that it is part of, from 1; or 0 */
    uint32_t has_hidden_waits; /* the program orders streams in some way that the recorder does not follow */

    /* For --no-gpu: how many of an array library's operations came before it, and how many of them may wait.
     */
    uint32_t unseen_work, unseen_waits;

    uint32_t done[TV_RAW_STREAMS];   /* by stream: launches up to this number end before this one starts */
    uint8_t follows[TV_RAW_STREAMS]; /* in a graph: it is a dependent launch of that stream's latest */
} TvRawOrder;

/* An array that is used by something other than a recorded launch. */
typedef struct {
    uint64_t address, serial;
    uint32_t element_bytes, is_written;
    TvRawTensor elements;
} TvRawAccess;

enum { TV_RAW_NAME = 96 };

/* A copy, a fill, or an operation of an array library. */
typedef struct {
    char name[TV_RAW_NAME], site[TV_RAW_NAME];
    uint32_t process, access_count;
    uint32_t may_wait; /* the host may wait for it */
    TvRawOrder order;
    TvRawAccess accesses[];
} TvRawWork;

/* After the slots come the buffers, the tensors, and then the TvSpans, each with its bytes and their padding.
 */
typedef struct {
    uint64_t grid[3];
    uint32_t slot_count, buffer_count;
    uint32_t route, process;
    uint64_t tensor_count, span_count;
    uint64_t test; /* differs from one of pytest's tests to the next */
    TvRawOrder order;
    TvRawSlot slots[];
} TvRawLaunch;

static inline size_t tv_raw_tensors_offset(const TvRawLaunch *raw) {
    return sizeof *raw + raw->slot_count * sizeof(TvRawSlot) + raw->buffer_count * sizeof(TvRawBuffer);
}

static inline size_t tv_raw_head_length(const TvRawLaunch *raw) {
    return tv_raw_tensors_offset(raw) + raw->tensor_count * sizeof(TvRawTensor);
}

static inline size_t tv_span_record_length(const TvSpan *span) {
    return sizeof *span + (span->length + sizeof *span - 1) / sizeof *span * sizeof *span;
}

#endif
