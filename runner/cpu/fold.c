/* Reductions and scans. The IR leaves the order of the steps open; these are two of the orders it allows. */
#include <string.h>

#include "runner/cpu/operations.h"

TvAxisSplit tv_split_at(const TvType *type, int dim) {
    TvAxisSplit split = {1, (size_t)type->shape[dim], 1};
    for (int axis = 0; axis < type->rank; axis++)
        if (axis != dim)
            *(axis < dim ? &split.outer : &split.inner) *= (size_t)type->shape[axis];
    return split;
}

/* The body's one operation, if all that it does is combine its two arguments in a way that commutes. */
static const TvOp *sole_combiner(const TvRegion *body) {
    const TvOp *op = body->ops.items[0];
    switch (op->code) {
    case TV_OP_ADDF:
    case TV_OP_MULF:
    case TV_OP_MAXF:
    case TV_OP_MINF:
    case TV_OP_ADDI:
    case TV_OP_MAXI:
    case TV_OP_MINI: break;
    default: return NULL;
    }
    const TvValue *a = tv_operand(op, 0);
    const TvValue *b = tv_operand(op, 1);
    bool is_sole = body->ops.count == 2 && body->arguments.count == 2 &&
                   op->attributes.overflow == TV_WRAPS &&
                   tv_operand(tv_terminator(body), 0) == tv_result(op, 0);
    return is_sole && a != b && !a->op && !b->op && a->region == body && b->region == body ? op : NULL;
}

/* Halving keeps the rounding error of a long sum small, and works on many lanes at a time. */
static void reduce_by_halves(TvThread *thread, const TvOp *op, const TvOp *combiner, TvAxisSplit split) {
    const size_t row_lanes = split.length * split.inner;
    uint64_t *row = tv_scratch(thread->machine, row_lanes * sizeof *row);
    const TvLanewiseFunction combine = tv_lanewise_function(combiner->code);
    for (size_t outer = 0; outer < split.outer; outer++) {
        memcpy(row, tv_lanes(thread, tv_operand(op, 0)) + outer * row_lanes, row_lanes * sizeof *row);
        for (size_t half = row_lanes / 2; half >= split.inner; half /= 2)
            combine(&(TvLanewise){thread, combiner, {row, row + half}, row, half});
        memcpy(tv_lanes(thread, tv_result(op, 0)) + outer * split.inner, row, split.inner * sizeof *row);
    }
}

/* The results' lanes at `to` become the body's answer for those at `from` and the operands' lanes at `lane`.
 * The accumulator comes first, as on the hardware; the specification's prose has it second.
 */
static void combine_lane(TvThread *thread, const TvOp *op, size_t lane, size_t from, size_t to) {
    const TvRegion *body = op->regions.items[0];
    for (size_t i = 0; i < op->operands.count; i++) {
        *tv_lanes(thread, body->arguments.items[2 * i]) = tv_lanes(thread, tv_result(op, i))[from];
        *tv_lanes(thread, body->arguments.items[2 * i + 1]) = tv_lanes(thread, tv_operand(op, i))[lane];
    }
    tv_run_body(thread, body);
    for (size_t i = 0; i < op->operands.count; i++)
        tv_lanes(thread, tv_result(op, i))[to] = *tv_lanes(thread, tv_operand(tv_terminator(body), i));
}

static void fold_line(TvThread *thread, const TvOp *op, TvAxisSplit split, size_t outer, size_t inner) {
    size_t previous = 0;
    for (size_t step = 0; step < split.length && thread->machine->halt == TV_RUNNING; step++) {
        size_t position = op->attributes.reverse ? split.length - 1 - step : step;
        size_t lane = (outer * split.length + position) * split.inner + inner;
        size_t to = op->code == TV_OP_SCAN ? lane : outer * split.inner + inner;
        if (step > 0)
            combine_lane(thread, op, lane, previous, to);
        else
            for (size_t i = 0; i < op->operands.count; i++)
                tv_lanes(thread, tv_result(op, i))[to] = tv_lanes(thread, tv_operand(op, i))[lane];
        previous = to;
    }
}

void tv_fold(TvThread *thread, const TvOp *op) {
    const TvAxisSplit split = tv_split_at(tv_operand(op, 0)->type, op->attributes.dim);
    const TvOp *combiner = op->code == TV_OP_REDUCE ? sole_combiner(op->regions.items[0]) : NULL;
    thread->machine->work += tv_lane_count(thread, tv_operand(op, 0));
    tv_count_terms(thread, split.length);
    if (combiner) {
        reduce_by_halves(thread, op, combiner, split);
        return;
    }
    for (size_t outer = 0; outer < split.outer; outer++)
        for (size_t inner = 0; inner < split.inner; inner++)
            fold_line(thread, op, split, outer, inner);
}
