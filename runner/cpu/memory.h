/* The interpreter's address space. The top 16 bits of an address choose a buffer, which starts in the middle
 * of its window, so an access that runs off one allocation never meets another. Positions are in bits. */
#ifndef TV_RUNNER_CPU_MEMORY_H
#define TV_RUNNER_CPU_MEMORY_H

#include <string.h>

#include "base/map.h"
#include "model/storage.h"

enum { TV_WINDOW_BITS = 48, TV_LOST_WINDOW = 0xFFFF, TV_PAGE_BITS = 2048 };

/* Where a pointer goes that is null or has left its window. An access through it touches nothing. */
#define TV_LOST_ADDRESS UINT64_C(0xFFFF800000000000)
#define TV_FARTHEST_BIT (INT64_C(8) << (TV_WINDOW_BITS - 1))

/* What the run takes where the IR leaves a value open. */
typedef enum { TV_FILL_ZERO, TV_FILL_ONE, TV_FILL_ALL_BITS, TV_FILL_LARGE, TV_FILL_COUNT } TvFill;

typedef struct TvShadow TvShadow;
typedef struct TvMessage TvMessage;

typedef struct {
    uint8_t *bytes; /* NULL until its contents matter */
    /* The race detector's, one for every 2^grain bits. */
    int grain;
    const TvShadow **shadows;
    TvMessage **messages;
    /* By byte, for memory that starts empty; NULL while all would be zero. */
    bool *written;
    uint64_t *taints;
} TvPage;

typedef enum { TV_BUFFER_ARGUMENT, TV_BUFFER_GLOBAL, TV_BUFFER_ALLOCA, TV_BUFFER_INTEGER } TvBufferKind;

typedef struct {
    TvBufferKind kind;
    uint64_t base;
    int64_t size;           /* in bytes; negative where it is not known */
    size_t allocation;      /* an argument's */
    const TvGlobal *global; /* a global's */
    TvScalar scalar;        /* an alloca's */
    uint8_t *bytes;         /* all of it, or NULL where it is kept in pages */
    uint8_t *written;       /* beside `bytes`; this and `accessors` are as in TvAllocationImage */
    TvOps accessors;

    uint64_t serial;
    int64_t recent_number;
    TvPage *recent_page;

    /* What the run has left out, and whether that has come to matter; see TvLessons. */
    bool is_watched, was_read_unwatched, has_needed_read;
    TvOps valueless_writers;
} TvBuffer;

typedef struct {
    TvArena *arena;
    const TvStorage *storage;
    TvFill fill;
    uint64_t open_values; /* how often the fill was used */
    bool is_first_launch; /* so that globals have their initial values */
    size_t bytes_used;

    TV_LIST(TvBuffer *) windows; /* window 0 is left to integer addresses; the allocations come next */
    TvMap integer_buffers, global_buffers, pages;
    uint64_t serials;
} TvMemory;

void tv_start_memory(TvMemory *memory, TvArena *arena, const TvStorage *storage, TvFill fill);

/* Memory that counts towards `bytes_used`. */
void *tv_memory_take(TvMemory *memory, size_t count, size_t size);

uint64_t tv_open_value(TvMemory *memory, TvScalar scalar);
uint64_t tv_number_bits(TvScalar scalar, TvNumber number);

/* NULL for the lost window. */
TvBuffer *tv_buffer_at(TvMemory *memory, uint64_t address);
uint64_t tv_allocation_address(size_t allocation);
uint64_t tv_placement_address(const TvPlacement *placement);
uint64_t tv_global_address(TvMemory *memory, const TvGlobal *global);

/* A fresh buffer. It replaces the one at `previous`, unless that is 0. */
uint64_t tv_alloca_address(TvMemory *memory, const TvOp *op, uint64_t previous);

TvPage *tv_page_at(TvMemory *memory, TvBuffer *buffer, int64_t bit);

/* Elements of `width` bits, `step` bits apart. */
typedef struct {
    TvBuffer *buffer;
    int64_t bit, step;
    uint32_t lane, count;
} TvStripe;

static inline TvStripe tv_stripe_lane(const TvStripe *stripe, uint32_t i) {
    return (TvStripe){stripe->buffer, stripe->bit + i * stripe->step, 0, stripe->lane + i, 1};
}

void tv_read_stripe(TvMemory *memory, const TvStripe *stripe, int width, uint64_t *values);
void tv_write_stripe(TvMemory *memory, const TvStripe *stripe, int width, const uint64_t *values);

static inline uint64_t tv_low_bits(int count) {
    return UINT64_MAX >> (64 - count);
}

static inline int64_t tv_sign_extend(uint64_t bits, int count) {
    return (int64_t)(bits << (64 - count)) >> (64 - count);
}

/* For elements that start at a multiple of 4 bits, and of 8 unless they are 4 bits wide. */
static inline uint64_t tv_get_bits(const uint8_t *bytes, int64_t bit, int width) {
    const uint8_t *at = bytes + bit / 8;
    uint64_t value = 0;
    switch (width) {
    case 4: return *at >> bit % 8 & 0xF;
    case 8: return *at;
    case 16: memcpy(&value, at, 2); return value;
    case 32: memcpy(&value, at, 4); return value;
    default: memcpy(&value, at, 8); return value;
    }
}

static inline void tv_put_bits(uint8_t *bytes, int64_t bit, int width, uint64_t value) {
    uint8_t *at = bytes + bit / 8;
    switch (width) {
    case 4: *at = (uint8_t)((*at & ~(0xFU << bit % 8)) | (value & 0xF) << bit % 8); break;
    case 8: *at = (uint8_t)value; break;
    case 16: memcpy(at, &value, 2); break;
    case 32: memcpy(at, &value, 4); break;
    default: memcpy(at, &value, 8); break;
    }
}

#endif
