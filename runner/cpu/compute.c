/* Sends each pure operation to its family, and does the ones that need no more than a line. */
#include <string.h>

#include "runner/cpu/operations.h"

void *tv_scratch(TvMachine *machine, size_t bytes) {
    size_t count = bytes / sizeof(double) + 1;
    if (count > machine->scratch.capacity) {
        machine->scratch.capacity = 2 * count;
        machine->scratch.items = tv_memory_take(&machine->memory, 2 * count, sizeof(double));
    }
    return machine->scratch.items;
}

TvLanewiseFunction tv_lanewise_function(TvOpcode code) {
    TvLanewiseFunction function = tv_integer_function(code);
    return function ? function : tv_float_function(code);
}

static void apply(TvThread *thread, const TvOp *op, TvLanewiseFunction function) {
    const TvValue *result = tv_result(op, 0);
    TvLanewise call = {thread, op, .out = tv_lanes(thread, result), .count = tv_lane_count(thread, result)};
    for (size_t i = 0; i < op->operands.count; i++)
        call.in[i] = tv_lanes(thread, tv_operand(op, i));
    function(&call);
}

static void give_axes(TvThread *thread, const TvOp *op, const int64_t *axes) {
    for (size_t axis = 0; axis < op->results.count; axis++)
        *tv_lanes(thread, tv_result(op, axis)) = (uint64_t)axes[axis];
}

static uint64_t allocate(TvThread *thread, const TvOp *op) {
    TvMemory *memory = &thread->machine->memory;
    if (!thread->allocas)
        thread->allocas =
            tv_memory_take(memory, thread->machine->problem->entry->ops.count, sizeof(uint64_t));
    return thread->allocas[op->index] = tv_alloca_address(memory, op, thread->allocas[op->index]);
}

void tv_compute(TvThread *thread, const TvOp *op) {
    TvMachine *machine = thread->machine;
    const TvValue *result = tv_result(op, 0);
    uint64_t *out = tv_lanes(thread, result);
    const size_t count = tv_lane_count(thread, result);
    const TvConstant *constant = &op->attributes.constant;
    machine->work += count;
    switch (op->code) {
    case TV_OP_CONSTANT:
        if (constant->count == 1)
            tv_fill_lanes(out, count, constant->bits[0]);
        else
            memcpy(out, constant->bits, count * sizeof *out);
        break;
    case TV_OP_IOTA:
        for (uint64_t i = 0, mask = tv_low_bits(tv_scalar_bits(result->type->scalar)); i < count; i++)
            out[i] = i & mask;
        break;
    case TV_OP_ARBITRARY:
    case TV_OP_ASSUME:
    case TV_OP_BITCAST:
    case TV_OP_RESHAPE:
    case TV_OP_PTR_TO_PTR:
    case TV_OP_MAKE_PARTITION_VIEW:
    case TV_OP_MAKE_STRIDED_VIEW:
    case TV_OP_MAKE_GATHER_SCATTER_VIEW:
        memcpy(out, tv_lanes(thread, tv_operand(op, 0)), count * sizeof *out);
        if (op->code == TV_OP_ASSUME)
            tv_check_assumption(thread, op);
        break;
    case TV_OP_GET_TILE_BLOCK_ID: give_axes(thread, op, thread->block.id); break;
    case TV_OP_GET_NUM_TILE_BLOCKS: give_axes(thread, op, machine->memory.storage->launch->grid); break;
    case TV_OP_GET_GLOBAL: *out = tv_global_address(&machine->memory, op->attributes.global); break;
    case TV_OP_ALLOCA: *out = allocate(thread, op); break;
    case TV_OP_MAKE_TENSOR_VIEW: tv_make_view(thread, op); break;
    case TV_OP_GET_TENSOR_SHAPE:
    case TV_OP_GET_INDEX_SPACE_SHAPE: tv_query_view(thread, op); break;
    case TV_OP_BROADCAST:
    case TV_OP_PERMUTE:
    case TV_OP_CAT:
    case TV_OP_EXTRACT:
    case TV_OP_INSERT:
    case TV_OP_PACK:
    case TV_OP_UNPACK: tv_rearrange(thread, op); break;
    case TV_OP_MMAF:
    case TV_OP_MMAF_SCALED:
    case TV_OP_MMAI: tv_multiply_matrices(thread, op); break;
    case TV_OP_REDUCE:
    case TV_OP_SCAN: tv_fold(thread, op); break;
    default: TV_REQUIRE(tv_lanewise_function(op->code)); apply(thread, op, tv_lanewise_function(op->code));
    }
}
