/* Checks the predicate of an `assume` against the value that it has in this run. */
#include <inttypes.h>

#include "runner/cpu/operations.h"
#include "runner/element.h"
#include "runner/safety/safety.h"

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

static const char *failure_text(TvArena *arena, const TvPredicate *predicate, const TvType *type,
                                uint64_t bits) {
    const bool is_address = type->is_pointer || type->kind != TV_TYPE_TILE;
    const char *value = is_address ? "the address" : tv_element_text(arena, type->scalar, bits);
    if (predicate->kind == TV_ASSUME_SAME_ELEMENTS)
        return tv_format(arena, "%s differs from the first of its group", value);
    if (predicate->kind == TV_ASSUME_DIV_BY && predicate->every)
        return tv_format(arena, "%s is not in a run of %" PRId64 " that starts at a multiple of %" PRId64,
                         value, predicate->every, predicate->divisor);
    if (predicate->kind == TV_ASSUME_DIV_BY)
        return tv_format(arena, "%s is not a multiple of %" PRId64, value, predicate->divisor);
    const bool is_low =
        predicate->has_lower && tv_sign_extend(bits, tv_scalar_bits(type->scalar)) < predicate->lower;
    return tv_format(arena, "%s is %s %" PRId64, value, is_low ? "below" : "above",
                     is_low ? predicate->lower : predicate->upper);
}

void tv_check_assumption(TvThread *thread, const TvOp *op) {
    const TvValue *value = tv_result(op, 0);
    const int64_t count = value->type->kind == TV_TYPE_TILE ? tv_type_lanes(value->type) : 1;
    const TvPredicate *predicate = &op->attributes.predicate;
    const uint64_t *lanes = tv_lanes(thread, value);
    TvArena *arena = thread->machine->memory.arena;
    for (uint32_t lane = 0; lane < count && thread->machine->halt == TV_RUNNING; lane++)
        if (!holds(predicate, value->type, lanes, lane))
            tv_break_promise(thread, op, lane,
                             tv_format(arena, "does not hold: %s",
                                       failure_text(arena, predicate, value->type, lanes[lane])));
}
