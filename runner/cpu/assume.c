/* Checks the predicate of an `assume` against the value that it has in this run. */
#include "runner/cpu/operations.h"

static int64_t lanes_after(const TvType *type, int axis) {
    int64_t lanes = 1;
    while (++axis < type->rank)
        lanes *= type->shape[axis];
    return lanes;
}

/* How far a lane is from the first of its group of `size` along an axis. */
static int64_t place_in_group(const TvType *type, int64_t lane, int axis, int64_t size) {
    return lane / lanes_after(type, axis) % type->shape[axis] % size;
}

static bool is_divisible(const TvPredicate *predicate, const TvType *type, const uint64_t *lanes,
                         int64_t lane) {
    const bool is_address = type->is_pointer || type->kind != TV_TYPE_TILE;
    int64_t place = predicate->every ? place_in_group(type, lane, predicate->along, predicate->every) : 0;
    if (place == 0)
        return lanes[lane] % (uint64_t)predicate->divisor == 0;
    uint64_t distance = (uint64_t)(is_address ? place * tv_scalar_storage_bits(type->scalar) / 8 : place);
    uint64_t expected = lanes[lane - place * lanes_after(type, predicate->along)] + distance;
    return lanes[lane] == (is_address ? expected : expected & tv_low_bits(tv_scalar_bits(type->scalar)));
}

static bool equals_its_group(const TvPredicate *predicate, const TvType *type, const uint64_t *lanes,
                             int64_t lane) {
    int64_t first = lane;
    for (int axis = 0; axis < type->rank; axis++)
        if (predicate->groups[axis] > 1)
            first -= place_in_group(type, lane, axis, predicate->groups[axis]) * lanes_after(type, axis);
    return lanes[lane] == lanes[first];
}

static bool holds(const TvPredicate *predicate, const TvType *type, const uint64_t *lanes, int64_t lane) {
    if (predicate->kind == TV_ASSUME_DIV_BY)
        return is_divisible(predicate, type, lanes, lane);
    if (predicate->kind == TV_ASSUME_SAME_ELEMENTS)
        return equals_its_group(predicate, type, lanes, lane);
    int64_t value = tv_sign_extend(lanes[lane], tv_scalar_bits(type->scalar));
    return (!predicate->has_lower || value >= predicate->lower) &&
           (!predicate->has_upper || value <= predicate->upper);
}

void tv_check_assumption(TvThread *thread, const TvOp *op) {
    const TvValue *value = tv_result(op, 0);
    const int64_t count = value->type->kind == TV_TYPE_TILE ? tv_type_lanes(value->type) : 1;
    for (int64_t lane = 0; lane < count; lane++)
        if (!holds(&op->attributes.predicate, value->type, tv_lanes(thread, value), lane))
            tv_halt(thread->machine, TV_HALT_PROMISE, op, "does not hold");
}
