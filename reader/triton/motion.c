/* Which operations Triton's later passes may move up: those that a loop does not change, and those that an
 * earlier one already computes. A reduction takes its barrier with it. */
#include "base/map.h"
#include "reader/triton/kernel.h"

typedef struct {
    uint64_t number; /* the same for values that may be merged */
    int depth;       /* of the innermost loop that it cannot be hoisted out of */
} Origin;

typedef struct {
    Origin *origins; /* by value */
    bool *stays;
    TvMap computed;
    uint64_t writes; /* so far; loads are not merged across one */
} Mover;

static uint64_t mixed(uint64_t a, uint64_t b) {
    uint64_t bits = (a ^ a >> 29) * UINT64_C(0x9E3779B97F4A7C15) + b;
    return (bits ^ bits >> 32) * UINT64_C(0xD6E8FEB86659FD93);
}

/* Leaves out the operands' order and most attributes, which can only make more of them look alike. */
static Origin origin_of(const Mover *mover, const TvOp *op, int depth) {
    bool writes = tv_op_is_access(op) && tv_writes(op);
    Origin origin = {mixed(op->code, tv_op_is_access(op) ? mover->writes : 0), writes ? depth : 0};
    uint64_t operands = 0;
    TV_EACH (operand, op->operands) {
        const Origin *from = &mover->origins[(*operand)->id];
        operands += from->number;
        origin.depth = origin.depth > from->depth ? origin.depth : from->depth;
    }
    if (op->code == TV_OP_CONSTANT)
        operands = op->attributes.constant.bits[0];
    TV_EACH (region, op->regions)
        TV_EACH (inner, (*region)->ops)
            operands = mixed(operands, (*inner)->code);
    origin.number = mixed(origin.number, operands);
    return origin;
}

static void survey_region(Mover *mover, const TvRegion *region, int depth) {
    TV_EACH (argument, region->arguments)
        mover->origins[(*argument)->id] = (Origin){mixed(TV_OP_COUNT, (*argument)->id), depth};
    TV_EACH (at, region->ops) {
        const TvOp *op = *at;
        Origin origin = origin_of(mover, op, depth);
        void **earlier = tv_map_place(&mover->computed, &origin.number, sizeof origin.number);
        mover->stays[op->index] = origin.depth == depth && !*earlier;
        *earlier = mover;
        mover->writes += tv_op_is_access(op) && tv_writes(op);
        TV_EACH (result, op->results)
            mover->origins[(*result)->id] = (Origin){mixed(origin.number, (*result)->position), origin.depth};
        for (size_t i = 0; i < op->regions.count && !tv_is_fold(op); i++)
            survey_region(mover, op->regions.items[i], depth + tv_is_loop(op));
    }
}

const bool *tv_find_fixed_ops(TvArena *arena, const TvFunction *function) {
    Mover mover = {TV_NEW_ARRAY(arena, Origin, function->value_count),
                   TV_NEW_ARRAY(arena, bool, function->ops.count),
                   {.arena = arena},
                   0};
    survey_region(&mover, function->body, 0);
    return mover.stays;
}
