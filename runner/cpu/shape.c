/* Operations that move lanes about. */
#include <string.h>

#include "runner/cpu/operations.h"

/* A copy of a box of lanes between two tiles, each with its own strides. */
typedef struct {
    int rank;
    const int64_t *shape;
    int64_t to[TV_MAX_RANK], from[TV_MAX_RANK];
} Box;

static void row_major(const TvType *type, int64_t *strides) {
    int64_t stride = 1;
    for (int axis = type->rank - 1; axis >= 0; axis--) {
        strides[axis] = stride;
        stride *= type->shape[axis];
    }
}

static Box box_between(const TvType *to, const TvType *from, const TvType *extent) {
    Box box = {.rank = extent->rank, .shape = extent->shape};
    row_major(to, box.to);
    row_major(from, box.from);
    return box;
}

static void copy_box(const Box *box, int axis, uint64_t *to, const uint64_t *from) {
    if (axis == box->rank) {
        *to = *from;
        return;
    }
    const int64_t size = box->shape[axis];
    const int64_t to_stride = box->to[axis];
    const int64_t from_stride = box->from[axis];
    if (axis + 1 < box->rank)
        for (int64_t i = 0; i < size; i++)
            copy_box(box, axis + 1, to + i * to_stride, from + i * from_stride);
    else if (to_stride == 1 && from_stride == 1)
        memcpy(to, from, (size_t)size * sizeof *to);
    else if (to_stride == 1 && from_stride == 0)
        tv_fill_lanes(to, (size_t)size, *from);
    else
        for (int64_t i = 0; i < size; i++)
            to[i * to_stride] = from[i * from_stride];
}

static void broadcast_or_permute(const TvThread *thread, const TvOp *op, uint64_t *file) {
    const TvValue *source = tv_operand(op, 0);
    const TvValue *result = tv_result(op, 0);
    const Box plain = box_between(result->type, source->type, result->type);
    Box box = plain;
    for (int axis = 0; axis < box.rank; axis++) {
        if (op->code == TV_OP_PERMUTE)
            box.from[axis] = plain.from[op->attributes.permutation[axis]];
        else if (source->type->shape[axis] == 1)
            box.from[axis] = 0;
    }
    copy_box(&box, 0, tv_lanes_in(thread, file, result), tv_lanes_in(thread, file, source));
}

static void concatenate(const TvThread *thread, const TvOp *op, uint64_t *file) {
    const TvValue *result = tv_result(op, 0);
    uint64_t *out = tv_lanes_in(thread, file, result);
    TV_EACH (part, op->operands) {
        Box box = box_between(result->type, (*part)->type, (*part)->type);
        copy_box(&box, 0, out, tv_lanes_in(thread, file, *part));
        out += box.shape[op->attributes.dim] * box.to[op->attributes.dim];
    }
}

/* Where in the whole tile the part starts that the last operands number; negative if there is no such part.
 */
static int64_t part_start(const TvThread *thread, const TvOp *op, const TvType *whole, const TvType *part) {
    int64_t start = 0;
    for (int axis = 0; axis < whole->rank; axis++) {
        uint64_t index = *tv_lanes(thread, tv_operand(op, op->operands.count - (size_t)(whole->rank - axis)));
        if (index >= (uint64_t)(whole->shape[axis] / part->shape[axis]))
            return -1;
        start = start * whole->shape[axis] + (int64_t)index * part->shape[axis];
    }
    return start;
}

static bool extract_or_insert(const TvThread *thread, const TvOp *op, uint64_t *file) {
    const TvValue *source = tv_operand(op, 0);
    const TvValue *result = tv_result(op, 0);
    uint64_t *out = tv_lanes_in(thread, file, result);
    const bool inserts = op->code == TV_OP_INSERT;
    const TvType *part = inserts ? source->type : result->type;
    int64_t start = part_start(thread, op, inserts ? result->type : source->type, part);
    if (start < 0)
        return false;
    if (inserts)
        memcpy(out, tv_lanes_in(thread, file, tv_operand(op, 1)),
               tv_lane_count(thread, result) * sizeof *out);
    Box box = box_between(result->type, source->type, part);
    copy_box(&box, 0, out + (inserts ? start : 0), tv_lanes_in(thread, file, source) + (inserts ? 0 : start));
    return true;
}

/* The first of several narrow lanes takes the low bits of a wide one. */
static void reinterpret(TvThread *thread, const TvValue *result, const TvValue *source) {
    const uint64_t *in = tv_lanes(thread, source);
    uint64_t *out = tv_lanes(thread, result);
    const size_t from = (size_t)tv_scalar_bits(source->type->scalar);
    const size_t to = (size_t)tv_scalar_bits(result->type->scalar);
    for (size_t lane = 0; lane < tv_lane_count(thread, result); lane++) {
        uint64_t bits = 0;
        for (size_t done = 0; done < to; done += from) {
            size_t position = lane * to + done;
            bits |= in[position / from] >> position % from << done;
        }
        out[lane] = bits & tv_low_bits((int)to);
    }
}

bool tv_move_lanes(const TvThread *thread, const TvOp *op, uint64_t *file) {
    if (op->code == TV_OP_EXTRACT || op->code == TV_OP_INSERT)
        return extract_or_insert(thread, op, file);
    (op->code == TV_OP_CAT ? concatenate : broadcast_or_permute)(thread, op, file);
    return true;
}

void tv_rearrange(TvThread *thread, const TvOp *op) {
    const TvValue *result = tv_result(op, 0);
    if (op->code == TV_OP_PACK || op->code == TV_OP_UNPACK)
        reinterpret(thread, result, tv_operand(op, 0));
    else if (!tv_move_lanes(thread, op, thread->registers))
        tv_fill_lanes(tv_lanes(thread, result), tv_lane_count(thread, result),
                      result->type->is_pointer
                          ? TV_LOST_ADDRESS
                          : tv_open_value(&thread->machine->memory, result->type->scalar));
}
