/* What each operation does, by family. Those that take a thread read and write its registers. */
#ifndef TV_RUNNER_CPU_OPERATIONS_H
#define TV_RUNNER_CPU_OPERATIONS_H

#include "runner/cpu/machine.h"

enum { TV_MAX_LANE_OPERANDS = 3 };

/* An operation that works lane by lane, applied to any number of lanes. The result may replace an operand. */
typedef struct {
    TvThread *thread;
    const TvOp *op;
    const uint64_t *in[TV_MAX_LANE_OPERANDS];
    uint64_t *out;
    size_t count;
} TvLanewise;

typedef void (*TvLanewiseFunction)(const TvLanewise *call);

/* NULL for an operation of another family. */
TvLanewiseFunction tv_integer_function(TvOpcode code);
TvLanewiseFunction tv_float_function(TvOpcode code);
TvLanewiseFunction tv_lanewise_function(TvOpcode code);

/* Of one lane of an integer operation. */
bool tv_wraps(const TvOp *op, uint64_t left, uint64_t right, bool is_unsigned);
bool tv_is_undefined(const TvOp *op, uint64_t left, uint64_t right);

/* "65536 * 32768 does not fit 32 signed bits", for an operation that can wrap. */
const char *tv_wrap_text(TvArena *arena, const TvOp *op, const uint64_t operands[2], bool is_unsigned);

/* Any operation that has no effect on memory or control. */
void tv_compute(TvThread *thread, const TvOp *op);

/* A tile as [outer][length][inner], where `length` is that of one axis. */
typedef struct {
    size_t outer, length, inner;
} TvAxisSplit;

TvAxisSplit tv_split_at(const TvType *type, int dim);

/* Does a broadcast, permute, cat, extract or insert in the registers or the taints. False, with nothing done,
 * where an index is out of range. */
bool tv_move_lanes(const TvThread *thread, const TvOp *op, uint64_t *file);

void tv_rearrange(TvThread *thread, const TvOp *op);
void tv_multiply_matrices(TvThread *thread, const TvOp *op);
void tv_fold(TvThread *thread, const TvOp *op);
void tv_check_assumption(TvThread *thread, const TvOp *op);
void tv_make_view(TvThread *thread, const TvOp *op);
void tv_query_view(TvThread *thread, const TvOp *op);
void tv_perform_access(TvThread *thread, const TvOp *op);

/* Leaves in the machine's `footprint` what the lanes that run touch, by rising lane. */
void tv_find_footprint(TvThread *thread, const TvOp *op);

/* Where a lane would go if nothing masked it; with no buffer if its pointer is lost. */
TvStripe tv_aim_of(TvThread *thread, const TvOp *op, uint32_t lane);

/* For a view access, the coordinate in the tensor at which the assembler starts a tile axis. Not for a
 * sparse axis. */
TvInt tv_view_origin(const TvThread *thread, const TvOp *op, int axis);

/* Room that lasts until the next call. */
void *tv_scratch(TvMachine *machine, size_t bytes);

static inline void tv_fill_lanes(uint64_t *lanes, size_t count, uint64_t value) {
    for (size_t i = 0; i < count; i++)
        lanes[i] = value;
}

static inline void tv_count_terms(TvThread *thread, size_t terms) {
    thread->summed += terms;
    thread->machine->longest_sum = (uint64_t)tv_max(thread->machine->longest_sum, thread->summed);
}

static inline int tv_access_width(const TvOp *op) {
    return tv_scalar_storage_bits(op->roles.target->type->scalar);
}

#endif
