/* Whether a load and a store through the same pointers give each lane to one thread: choice 9 in
 * docs/triton.md. A store gives a thread as many neighbouring elements as its own pointers allow in one
 * instruction. A load gives it as many as the best of the accesses around it. */
#include <string.h>

#include "reader/triton/kernel.h"

enum { MOST_ZEROS = 30, VECTOR_BYTES = 16 };

typedef enum { UNKNOWN, CONSTANT, CONSECUTIVE, SCATTERED } AxisPattern;

/* What Triton's analysis finds along one axis: the pattern, and bounds on how many low bits it knows to be
 * zero in the first element. Pointers count in bytes. */
typedef struct {
    AxisPattern pattern;
    int least, most;
} AxisRun;

/* Each value has a run for each axis, after one that stands for any single element. */
struct TvLayouts {
    const TvTritonSource *source;
    AxisRun **runs;
};

static int smaller(int a, int b) {
    return a < b ? a : b;
}

static int zeros_of(uint64_t number) {
    return __builtin_ctzll(number | UINT64_C(1) << MOST_ZEROS);
}

static int bytes_of(const TvType *type) {
    return tv_scalar_storage_bits(type->scalar) / 8;
}

static AxisRun run_of(const TvLayouts *layouts, const TvValue *value, int axis) {
    const AxisRun *runs = layouts->runs[value->id];
    return runs ? runs[axis + 1] : (AxisRun){axis < 0 ? CONSTANT : UNKNOWN, 0, MOST_ZEROS};
}

static AxisRun sum(AxisRun a, AxisRun b) {
    AxisPattern pattern = a.pattern == CONSTANT ? b.pattern : b.pattern == CONSTANT ? a.pattern : UNKNOWN;
    return (AxisRun){pattern, smaller(a.least, b.least), smaller(a.most, b.most)};
}

static AxisRun product(AxisRun a, AxisRun b) {
    if (a.pattern != CONSTANT || b.pattern != CONSTANT)
        return (AxisRun){a.pattern == UNKNOWN || b.pattern == UNKNOWN ? UNKNOWN : SCATTERED, 0, MOST_ZEROS};
    return (AxisRun){CONSTANT, smaller(a.least + b.least, MOST_ZEROS), smaller(a.most + b.most, MOST_ZEROS)};
}

/* Only axes of size 1 come or go. */
static AxisRun reshaped(const TvLayouts *layouts, const TvOp *op, int axis) {
    const TvType *from = tv_operand(op, 0)->type, *to = tv_result(op, 0)->type;
    int source = -1;
    for (int i = 0; i <= axis && to->shape[axis] > 1; i++)
        if (to->shape[i] > 1)
            do
                source++;
            while (source < from->rank && from->shape[source] == 1);
    return run_of(layouts, tv_operand(op, 0), source < from->rank ? source : -1);
}

static AxisRun computed(const TvLayouts *layouts, const TvOp *op, int axis) {
    AxisRun unknown = {axis < 0 ? CONSTANT : UNKNOWN, 0, MOST_ZEROS}, operands[2] = {unknown, unknown};
    const TvType *type = tv_result(op, 0)->type;
    for (size_t i = 0; i < 2 && i < op->operands.count && tv_operand(op, i)->type->rank == type->rank; i++)
        operands[i] = run_of(layouts, tv_operand(op, i), axis);
    int zeros = 0;
    switch (op->code) {
    case TV_OP_GET_TILE_BLOCK_ID:
    case TV_OP_GET_NUM_TILE_BLOCKS: return (AxisRun){CONSTANT, 0, 0};
    case TV_OP_LOAD_PTR_TKO: return axis < 0 ? (AxisRun){CONSTANT, 0, 0} : unknown;
    case TV_OP_IOTA:
        return axis < 0 ? (AxisRun){CONSTANT, 0, 0} : (AxisRun){CONSECUTIVE, MOST_ZEROS, MOST_ZEROS};
    case TV_OP_CONSTANT:
        zeros = zeros_of(op->attributes.constant.bits[0]);
        return op->attributes.constant.count == 1 ? (AxisRun){CONSTANT, zeros, zeros} : unknown;
    case TV_OP_ASSUME:
        zeros = zeros_of((uint64_t)op->attributes.predicate.divisor);
        return op->attributes.predicate.kind == TV_ASSUME_DIV_BY ? (AxisRun){CONSTANT, zeros, zeros}
                                                                 : unknown;
    case TV_OP_EXTI:
    case TV_OP_BROADCAST: return operands[0];
    case TV_OP_RESHAPE:
        return tv_has_mark(layouts->source, op, TV_MARK_RESHAPE) ? unknown : reshaped(layouts, op, axis);
    case TV_OP_ADDI: return sum(operands[0], operands[1]);
    case TV_OP_MULI: return product(operands[0], operands[1]);
    case TV_OP_DIVI:
    case TV_OP_REMI: return type->rank ? unknown : (AxisRun){CONSTANT, 0, operands[0].most};
    case TV_OP_OFFSET:
        zeros = zeros_of((uint64_t)bytes_of(type));
        return sum(operands[0],
                   (AxisRun){operands[1].pattern, operands[1].least + zeros, operands[1].most + zeros});
    default: return unknown;
    }
}

const TvLayouts *tv_find_layouts(TvArena *arena, const TvTritonSource *source) {
    const TvFunction *function = source->function;
    TvLayouts *layouts = TV_NEW(arena, TvLayouts);
    *layouts = (TvLayouts){source, TV_NEW_ARRAY(arena, AxisRun *, function->value_count)};
    if (function->has_layout_hints)
        return layouts;
    TV_EACH (parameter, function->body->arguments)
        layouts->runs[(*parameter)->id] = tv_duplicate(arena, &(AxisRun){CONSTANT, 0, 0}, 1, sizeof(AxisRun));
    TV_EACH (at, function->ops) {
        const TvOp *op = *at;
        if (op->code == TV_OP_FOR) {
            AxisRun counter =
                sum(run_of(layouts, tv_operand(op, 0), -1), run_of(layouts, tv_operand(op, 2), -1));
            layouts->runs[op->regions.items[0]->arguments.items[0]->id] =
                tv_duplicate(arena, &counter, 1, sizeof counter);
        }
        if (!op->results.count || op->regions.count)
            continue;
        int rank = tv_result(op, 0)->type->rank;
        AxisRun *runs = TV_NEW_ARRAY(arena, AxisRun, (size_t)rank + 1);
        for (int axis = -1; axis < rank; axis++)
            runs[axis + 1] = computed(layouts, op, axis);
        TV_EACH (result, op->results)
            layouts->runs[(*result)->id] = runs;
    }
    return layouts;
}

/* A bound on the elements that one instruction can move. */
static int64_t vector_size(const TvLayouts *layouts, const TvValue *pointers, bool at_most) {
    const TvType *type = pointers->type;
    int64_t size = 1;
    int consecutive = 0;
    for (int axis = 0; axis < type->rank; axis++) {
        AxisRun run = run_of(layouts, pointers, axis);
        if (run.pattern == UNKNOWN && at_most)
            return VECTOR_BYTES / bytes_of(type);
        if (run.pattern == UNKNOWN || (run.pattern == CONSECUTIVE && consecutive++ && !at_most))
            return 1;
        int64_t bytes = (int64_t)tv_min(INT64_C(1) << (at_most ? run.most : run.least), VECTOR_BYTES);
        if (run.pattern == CONSECUTIVE)
            size = (int64_t)tv_max(size, tv_min(bytes / bytes_of(type), type->shape[axis]));
    }
    return size;
}

bool tv_keeps_layout(const TvLayouts *layouts, const TvValue *pointers, int64_t least_threads) {
    const TvType *type = pointers->type;
    int64_t own = vector_size(layouts, pointers, false);
    if (own * least_threads >= tv_type_lanes(type))
        return true;
    TV_EACH (op, layouts->source->function->ops) {
        const TvValue *other = tv_op_is_access(*op) ? (*op)->roles.target : pointers;
        if (other != pointers && other->type->rank == type->rank &&
            !memcmp(other->type->shape, type->shape, (size_t)type->rank * sizeof *type->shape) &&
            vector_size(layouts, other, true) > own)
            return false;
    }
    return true;
}

/* Triton takes the axis with the longest runs. Releases differ in how they break a tie. */
TvDirection tv_direction_of(const TvLayouts *layouts, const TvValue *pointers) {
    const TvType *type = pointers->type;
    int long_axes = 0, may_run = 0, running = -1, last = -1;
    for (int axis = 0; axis < type->rank; axis++) {
        if (type->shape[axis] == 1)
            continue;
        AxisPattern pattern = run_of(layouts, pointers, axis).pattern;
        long_axes++;
        may_run += pattern == CONSECUTIVE || pattern == UNKNOWN;
        running = pattern == CONSECUTIVE ? axis : running;
        last = axis;
    }
    if (long_axes <= 1)
        return TV_ALONG_ROWS;
    if (may_run != 1 || running < 0 || long_axes > 2)
        return TV_ALONG_EITHER;
    return running == last ? TV_ALONG_ROWS : TV_ALONG_COLUMNS;
}
