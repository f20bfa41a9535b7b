/* A translated kernel before anything in it is ordered, and the analyses that order it. */
#ifndef TV_READER_TRITON_KERNEL_H
#define TV_READER_TRITON_KERNEL_H

#include "model/op.h"
#include "model/problem.h"

/* What TTIR says of an operation and Tile IR cannot. */
enum {
    TV_MARK_BARRIER = 1,     /* a make_token that stands for tl.debug_barrier() */
    TV_MARK_DESCRIPTOR = 2,  /* an access that TMA makes */
    TV_MARK_STAGED = 4,      /* a loop that asks to be pipelined */
    TV_MARK_ELEMENTWISE = 8, /* an opaque operation that works lane by lane */
    TV_MARK_REORDERS = 16,   /* an `arbitrary` that only permutes its operand */
    TV_MARK_PAIRS = 32,      /* a cat or extract along a last axis of size 2, which one thread holds */
    TV_MARK_RESHAPE = 64,    /* a tl.reshape, which may hide from Triton how pointers run */
    TV_MARK_ATOMIC = 128,    /* a tl.atomic_load, which one thread makes for each lane */
};

struct TvTritonSource {
    const TvFunction *function; /* no access takes a token */
    TV_LIST(uint8_t) marks;     /* by operation */
    bool specialises_warps;
};

static inline bool tv_has_mark(const TvTritonSource *source, const TvOp *op, unsigned mark) {
    return op->index < source->marks.count && source->marks.items[op->index] & mark;
}

/* What the compiler makes of one operation. */
typedef struct {
    bool barrier_before, barrier_after;
    bool is_first_threads; /* an access of which only the first thread's part matters */
    bool is_awaited;       /* a load that is done before any thread goes on */
    bool has_live_copies;  /* a load that several warps repeat, and whose copies they use */
    bool may_use_copies;   /* the same, but it is not known whether they do */
    bool is_like_store;    /* a load whose lanes are with the threads that a store through its pointers has */
    bool is_pipelined;     /* a loop whose loads may run some iterations early */
} TvOpThreads;

/* layout.c. Whether loads and stores through these pointers give each lane to the same thread. */
typedef struct TvLayouts TvLayouts;

const TvLayouts *tv_find_layouts(TvArena *arena, const TvTritonSource *source);
bool tv_keeps_layout(const TvLayouts *layouts, const TvValue *pointers, int64_t least_threads);

/* The axis that an access through these pointers runs along. A tile that no access lays out runs along rows.
 */
typedef enum { TV_ALONG_ROWS, TV_ALONG_COLUMNS, TV_ALONG_EITHER } TvDirection;

TvDirection tv_direction_of(const TvLayouts *layouts, const TvValue *pointers);

/* motion.c. By operation: whether it stays where it is, neither hoisted nor merged with an earlier one. */
const bool *tv_find_fixed_ops(TvArena *arena, const TvFunction *function);

/* threads.c. By operation. */
const TvOpThreads *tv_assign_threads(TvArena *arena, const TvTritonSource *source, TvCompiler compiler);

/* lanes.c. By operation: the loads that each write waits for, lane by lane. */
const TvLaneOrders *tv_find_lane_orders(TvArena *arena, const TvTritonSource *source,
                                        const TvOpThreads *threads);

#endif
