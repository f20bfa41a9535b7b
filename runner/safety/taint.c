/* How taint arises, and how each operation passes it on. It may reach more lanes than a value does, never
 * fewer. */
#include "runner/safety/taint.h"

#include <math.h>
#include <string.h>

#include "model/real.h"
#include "runner/cpu/operations.h"

enum { COUNTING_PERIOD = 127 };

void tv_start_taint(TvTaint *taint) {
    taint->sources.count = taint->log.count = taint->compared = 0;
    taint->of_arithmetic = taint->own_lanes = 0;
}

static uint64_t probe_bits(TvProbe probe, TvScalar scalar, uint64_t serial) {
    const uint64_t all = tv_low_bits(tv_scalar_bits(scalar));
    const uint64_t counted = 2 + serial % COUNTING_PERIOD;
    const uint64_t integers[TV_PROBE_COUNT] = {0, all, 1, all >> 1, ~(all >> 1), counted};
    const double reals[TV_PROBE_COUNT] = {0, NAN, 1, 1000, -1000, (double)counted};
    return tv_scalar_is_integer(scalar) ? integers[probe] & all
                                        : tv_encode_real(scalar, reals[probe], TV_ROUND_NEAREST_EVEN);
}

static void remember(TvThread *thread, TvTaintSource *source, const int64_t *lanes, size_t count,
                     size_t chosen) {
    const TvOp *op = source->op;
    source->block = thread->block;
    source->iterations = tv_current_iterations(thread);
    source->lane = (uint32_t)lanes[chosen];
    source->value = tv_lanes(thread, tv_result(op, 0))[source->lane];
    source->is_unwritten = false;
    source->place = tv_op_is_access(op) ? tv_aim_of(thread, op, source->lane) : (TvStripe){0};
    for (size_t i = 0; tv_lanewise_function(op->code) && i < op->operands.count; i++)
        source->operands[i] = tv_lanes(thread, tv_operand(op, i))[source->lane];
    source->lanes.count = 0;
    for (size_t i = 0; i < count; i++)
        TV_PUSH(thread->machine->taint->arena, source->lanes, lanes[i]);
}

/* Gives the number of lanes that got more than a zero in place of the probe. */
static size_t probe_lanes(TvThread *thread, const TvOp *op, const int64_t *lanes, size_t count) {
    TvTaint *taint = thread->machine->taint;
    const TvValue *result = tv_result(op, 0);
    const TvScalar scalar = result->type->scalar;
    const bool is_own = op == taint->probed;
    const TvProbe probe = is_own ? taint->own : taint->others;
    const size_t probed = is_own ? (size_t)tv_min(count, taint->most_own_lanes - taint->own_lanes) : count;
    const uint64_t fixed = probe_bits(probe, scalar, 0), zero = probe_bits(TV_PROBE_ZERO, scalar, 0);
    for (size_t i = 0; i < count && !result->type->is_pointer; i++)
        tv_lanes(thread, result)[lanes[i]] = i >= probed ? zero
                                             : probe == TV_PROBE_COUNTING
                                                 ? probe_bits(probe, scalar, taint->own_lanes + i)
                                                 : fixed;
    taint->own_lanes += is_own ? probed : 0;
    return probed;
}

TvTaintSource *tv_taint_lanes(TvThread *thread, const TvOp *op, const int64_t *lanes, size_t count) {
    TvTaint *taint = thread->machine->taint;
    size_t number = 0;
    while (number < taint->sources.count && taint->sources.items[number].op != op)
        number++;
    if (count == 0 || number == TV_MAX_TAINT_SOURCES)
        return NULL;
    if (number == taint->sources.count)
        TV_PUSH(taint->arena, taint->sources, (TvTaintSource){.op = op});
    for (size_t i = 0; i < count; i++)
        tv_taints(thread, tv_result(op, 0))[lanes[i]] |= UINT64_C(1) << number;
    taint->of_arithmetic |= (uint64_t)!tv_op_is_access(op) << number;
    const size_t probed = taint->follows_wraps ? 1 : probe_lanes(thread, op, lanes, count);
    if (probed == 0)
        return NULL;
    remember(thread, &taint->sources.items[number], lanes, count, probed - 1);
    return &taint->sources.items[number];
}

static void taint_new_lanes(TvThread *thread, const TvOp *op) {
    const bool divides = op->code == TV_OP_DIVI || op->code == TV_OP_REMI;
    const bool shifts = op->code == TV_OP_SHLI || op->code == TV_OP_SHRI;
    const bool can_wrap = op->code == TV_OP_ADDI || op->code == TV_OP_SUBI || op->code == TV_OP_MULI ||
                          op->code == TV_OP_SHLI || op->code == TV_OP_TRUNCI;
    const bool follows_wraps = thread->machine->taint->follows_wraps;
    if (follows_wraps ? !can_wrap : !divides && !shifts)
        return;
    const size_t count = tv_lane_count(thread, tv_result(op, 0));
    int64_t *lanes = tv_scratch(thread->machine, count * sizeof *lanes);
    const uint64_t *a = tv_lanes(thread, tv_operand(op, 0)),
                   *b = tv_lanes(thread, tv_operand(op, op->operands.count - 1));
    const uint64_t *taints = tv_taints(thread, tv_result(op, 0));
    size_t found = 0;
    for (size_t lane = 0; lane < count; lane++)
        if (!taints[lane] &&
            (follows_wraps ? tv_wraps(op, a[lane], b[lane], false) : tv_is_undefined(op, a[lane], b[lane])))
            lanes[found++] = (int64_t)lane;
    tv_taint_lanes(thread, op, lanes, found);
}

static uint64_t union_of(const uint64_t *taints, size_t count, size_t step) {
    uint64_t all = 0;
    for (size_t i = 0; i < count; i++)
        all |= taints[i * step];
    return all;
}

static void add_to_all(TvThread *thread, const TvValue *value, uint64_t taint) {
    for (size_t lane = 0; taint && lane < tv_lane_count(thread, value); lane++)
        tv_taints(thread, value)[lane] |= taint;
}

/* A clean operand can decide the result alone: `x & 0`, `x | -1`, an integer's `x * 0`. */
static void clear_absorbed(TvThread *thread, const TvOp *op) {
    const TvValue *result = tv_result(op, 0);
    const uint64_t absorbing = op->code == TV_OP_ORI ? tv_low_bits(tv_scalar_bits(result->type->scalar)) : 0;
    uint64_t *out = tv_taints(thread, result);
    TV_EACH (operand, op->operands) {
        const uint64_t *taints = tv_taints(thread, *operand), *lanes = tv_lanes(thread, *operand);
        for (size_t lane = 0, count = tv_lane_count(thread, result); lane < count; lane++)
            if (!taints[lane] && lanes[lane] == absorbing)
                out[lane] = 0;
    }
}

static void clear_unselected(TvThread *thread, const TvOp *op) {
    const uint64_t *picks = tv_lanes(thread, tv_operand(op, 0)),
                   *of_pick = tv_taints(thread, tv_operand(op, 0));
    const uint64_t *then = tv_taints(thread, tv_operand(op, 1)),
                   *otherwise = tv_taints(thread, tv_operand(op, 2));
    uint64_t *out = tv_taints(thread, tv_result(op, 0));
    for (size_t lane = 0, count = tv_lane_count(thread, tv_result(op, 0)); lane < count; lane++)
        if (!of_pick[lane])
            out[lane] = picks[lane] ? then[lane] : otherwise[lane];
}

static void taint_lanewise(TvThread *thread, const TvOp *op) {
    uint64_t *out = tv_taints(thread, tv_result(op, 0));
    const size_t count = tv_lane_count(thread, tv_result(op, 0));
    uint64_t any = 0;
    TV_EACH (operand, op->operands) {
        const uint64_t *in = tv_taints(thread, *operand);
        for (size_t lane = 0; lane < count; lane++)
            any |= out[lane] |= in[lane];
    }
    if (any && (op->code == TV_OP_ANDI || op->code == TV_OP_ORI || op->code == TV_OP_MULI))
        clear_absorbed(thread, op);
    if (any && op->code == TV_OP_SELECT)
        clear_unselected(thread, op);
    taint_new_lanes(thread, op);
}

/* A row of the left side and its scales reaches a row of the result; a column of the right side, a column. */
static void taint_product(TvThread *thread, const TvOp *op) {
    const TvValue *result = tv_result(op, 0);
    const size_t count = tv_lane_count(thread, result);
    const size_t columns = (size_t)result->type->shape[result->type->rank - 1];
    const size_t rows = (size_t)result->type->shape[result->type->rank - 2];
    const size_t batches = count / rows / columns;
    uint64_t *out = tv_taints(thread, result);
    memcpy(out, tv_taints(thread, tv_operand(op, 2)), count * sizeof *out);
    for (size_t side = 0; side + 1 < op->operands.count; side += 3) {
        const TvValue *left = tv_operand(op, side);
        const TvValue *right = tv_operand(op, side + 1);
        const size_t width = tv_lane_count(thread, left) / batches / rows;
        const size_t height = tv_lane_count(thread, right) / batches / columns;
        for (size_t row = 0; row < batches * rows; row++) {
            const uint64_t taint = union_of(tv_taints(thread, left) + row * width, width, 1);
            for (size_t column = 0; taint && column < columns; column++)
                out[row * columns + column] |= taint;
        }
        for (size_t batch = 0; batch < batches; batch++)
            for (size_t column = 0; column < columns; column++) {
                const uint64_t taint =
                    union_of(tv_taints(thread, right) + batch * height * columns + column, height, columns);
                for (size_t row = 0; taint && row < rows; row++)
                    out[(batch * rows + row) * columns + column] |= taint;
            }
    }
}

static void taint_fold(TvThread *thread, const TvOp *op) {
    const TvAxisSplit split = tv_split_at(tv_operand(op, 0)->type, op->attributes.dim);
    for (size_t line = 0; line < split.outer * split.inner; line++) {
        uint64_t so_far = 0;
        for (size_t step = 0; step < split.length; step++) {
            const size_t position = op->attributes.reverse ? split.length - 1 - step : step;
            const size_t lane =
                (line / split.inner * split.length + position) * split.inner + line % split.inner;
            TV_EACH (operand, op->operands)
                so_far |= tv_taints(thread, *operand)[lane];
            TV_EACH (result, op->results)
                tv_taints(thread, *result)[op->code == TV_OP_SCAN ? lane : line] = so_far;
        }
    }
}

static void taint_repacked(TvThread *thread, const TvValue *result, const TvValue *source) {
    const size_t from = tv_lane_count(thread, source);
    const size_t to = tv_lane_count(thread, result);
    for (size_t lane = 0; lane < to; lane++)
        tv_taints(thread, result)[lane] =
            union_of(tv_taints(thread, source) + lane * from / to, (from + to - 1) / to, 1);
}

static void taint_moved(TvThread *thread, const TvOp *op) {
    const TvValue *result = tv_result(op, 0);
    const size_t count = tv_lane_count(thread, result);
    if (!tv_move_lanes(thread, op, thread->taints) && !thread->machine->taint->follows_wraps) {
        int64_t *lanes = tv_scratch(thread->machine, count * sizeof *lanes);
        for (size_t lane = 0; lane < count; lane++)
            lanes[lane] = (int64_t)lane;
        tv_taint_lanes(thread, op, lanes, count);
    }
    const size_t first_index = op->code == TV_OP_EXTRACT ? 1 : 2;
    for (size_t i = first_index; i < op->operands.count; i++)
        add_to_all(thread, result, *tv_taints(thread, tv_operand(op, i)));
}

void tv_taint_results(TvThread *thread, const TvOp *op) {
    TV_EACH (result, op->results)
        if (tv_is_needed(thread, *result))
            tv_fill_lanes(tv_taints(thread, *result), tv_lane_count(thread, *result), 0);
    thread->machine->work += tv_lane_count(thread, tv_result(op, 0));
    switch (op->code) {
    case TV_OP_MAKE_TENSOR_VIEW:
    case TV_OP_GET_TENSOR_SHAPE:
    case TV_OP_GET_INDEX_SPACE_SHAPE:
        TV_EACH (operand, op->operands)
            TV_EACH (result, op->results)
                add_to_all(thread, *result, *tv_taints(thread, *operand));
        break;
    case TV_OP_BROADCAST:
    case TV_OP_PERMUTE:
    case TV_OP_CAT:
    case TV_OP_EXTRACT:
    case TV_OP_INSERT: taint_moved(thread, op); break;
    case TV_OP_PACK:
    case TV_OP_UNPACK: taint_repacked(thread, tv_result(op, 0), tv_operand(op, 0)); break;
    case TV_OP_MMAF:
    case TV_OP_MMAF_SCALED:
    case TV_OP_MMAI: taint_product(thread, op); break;
    case TV_OP_REDUCE:
    case TV_OP_SCAN: taint_fold(thread, op); break;
    default: taint_lanewise(thread, op);
    }
}

/* What decides where a lane reads, or whether it does, taints what it gives. */
static void taint_by_address(TvThread *thread, const TvOp *op, const TvValue *result) {
    const TvType *type = op->roles.target->type;
    uint64_t *out = tv_taints(thread, result);
    const uint64_t *mask = op->roles.mask ? tv_lanes(thread, op->roles.mask) : NULL;
    for (size_t lane = 0; type->kind == TV_TYPE_TILE && lane < tv_lane_count(thread, result); lane++) {
        const uint64_t of_mask = mask ? tv_taints(thread, op->roles.mask)[lane] : 0;
        if (of_mask || !mask || mask[lane])
            out[lane] |= of_mask | tv_taints(thread, op->roles.target)[lane];
    }
    if (type->kind != TV_TYPE_GATHER_VIEW)
        return;
    const TvAxisSplit split = tv_split_at(type, type->sparse_dim);
    const uint64_t *rows = tv_taints(thread, op->roles.indices.items[type->sparse_dim]);
    for (size_t lane = 0; lane < tv_lane_count(thread, result); lane++)
        out[lane] |= rows[lane / split.inner % split.length];
}

void tv_taint_loaded(TvThread *thread, const TvOp *op) {
    const TvValue *result = tv_loaded_value(op);
    const size_t count = tv_lane_count(thread, result);
    const TvValue *padding = op->roles.padding ? op->roles.padding : op->roles.expected;
    uint64_t *out = tv_taints(thread, result);
    int64_t *masked = tv_scratch(thread->machine, count * sizeof *masked);
    size_t masked_count = 0;
    const TvStripes *footprint = &thread->machine->footprint;
    const TvStripe *next = footprint->items;
    for (size_t lane = 0, stripes_left = footprint->count; lane < count; lane++) {
        if (stripes_left > 0 && lane >= next->lane + next->count)
            next++, stripes_left--;
        const bool is_read = stripes_left > 0 && lane >= next->lane;
        out[lane] = !is_read && padding ? tv_taints(thread, padding)[lane] : 0;
        if (!is_read)
            masked[masked_count++] = (int64_t)lane;
    }
    if (tv_lacks_padding(op) && !thread->machine->taint->follows_wraps)
        tv_taint_lanes(thread, op, masked, masked_count);
    taint_by_address(thread, op, result);
}
