#include "encoder/semantics/shape.h"

#include "encoder/semantics/value.h"

bool tv_moves_lanes(const TvOp *op) {
    switch (op->code) {
    case TV_OP_RESHAPE:
    case TV_OP_BROADCAST:
    case TV_OP_PERMUTE:
    case TV_OP_EXTRACT:
    case TV_OP_INSERT:
    case TV_OP_CAT: return true;
    default: return false;
    }
}

TvTerm tv_row_major_position(TvEncoding *encoding, const TvType *type, TvTerms lane) {
    TvTerm position = tv_constant(encoding, 0);
    for (int axis = 0; axis < type->rank; axis++)
        position = tv_add(tv_times(position, type->shape[axis]), lane.items[axis]);
    return position;
}

static TvTerms origin_lane(TvEncoding *encoding, const TvType *type) {
    TvTerms lane = tv_terms_with_room(encoding->arena, (size_t)type->rank);
    for (int axis = 0; axis < type->rank; axis++)
        TV_PUSH(encoding->arena, lane, tv_constant(encoding, 0));
    return lane;
}

static TvTerms lane_with(TvEncoding *encoding, TvTerms lane, size_t axis, TvTerm coordinate) {
    TvTerms changed = {0};
    tv_terms_append(encoding->arena, &changed, lane);
    changed.items[axis] = coordinate;
    return changed;
}

/* Goes through the axes in groups of equal size, so that an axis which is only renumbered needs no division.
 */
static TvTerms reshaped_from(TvEncoding *encoding, const TvType *source, const TvType *result, TvTerms lane) {
    TvTerms from = origin_lane(encoding, source);
    TvTerm position = tv_constant(encoding, 0);
    int64_t size = 1;
    for (int axis = source->rank - 1, unread = result->rank; axis >= 0; axis--) {
        int64_t extent = source->shape[axis];
        if (extent == 1)
            continue;
        while (size < extent) {
            unread--;
            position = tv_add(position, tv_times(lane.items[unread], result->shape[unread] == 1 ? 0 : size));
            size *= result->shape[unread];
        }
        size /= extent;
        from.items[axis] = size == 1 ? position : tv_modulo(position, tv_constant(encoding, extent));
        position = size == 1 ? tv_constant(encoding, 0) : tv_divide(position, tv_constant(encoding, extent));
    }
    return from;
}

/* The start of the sub-tile that the operands from `first` on name, and whether it lies in the whole. */
static TvTerms sub_tile_start(TvEncoding *encoding, const TvOp *op, size_t first, const TvType *part,
                              const TvType *whole, TvTerm *is_valid) {
    TvTerms start = tv_terms_with_room(encoding->arena, (size_t)part->rank);
    *is_valid = encoding->logic->truth;
    for (int axis = 0; axis < part->rank; axis++) {
        TvTerm index = tv_integer_of(encoding, tv_operand(op, first + (size_t)axis), TV_SCALAR_LANE, true);
        *is_valid =
            tv_and(*is_valid, tv_below(index, tv_constant(encoding, whole->shape[axis] / part->shape[axis])));
        TV_PUSH(encoding->arena, start, tv_times(index, part->shape[axis]));
    }
    return start;
}

static TvLaneSources inserted_from(TvEncoding *encoding, const TvOp *op, TvTerms lane) {
    const TvValue *part = tv_operand(op, 0), *whole = tv_operand(op, 1);
    TvTerm is_valid = NULL, is_within = encoding->logic->truth;
    TvTerms from = sub_tile_start(encoding, op, 2, part->type, whole->type, &is_valid);
    for (size_t axis = 0; axis < lane.count; axis++) {
        from.items[axis] = tv_subtract(lane.items[axis], from.items[axis]);
        is_within =
            tv_and(is_within, tv_below(from.items[axis], tv_constant(encoding, part->type->shape[axis])));
    }
    return (TvLaneSources){
        {{part, from, tv_and(is_valid, is_within)}, {whole, lane, tv_and(is_valid, tv_not(is_within))}}, 2};
}

static TvLaneSources joined_from(TvEncoding *encoding, const TvOp *op, TvTerms lane) {
    size_t axis = (size_t)op->attributes.dim;
    TvTerm beyond = tv_plus(lane.items[axis], -tv_operand(op, 0)->type->shape[axis]),
           is_second = tv_not_negative(beyond);
    return (TvLaneSources){{{tv_operand(op, 0), lane, tv_not(is_second)},
                            {tv_operand(op, 1), lane_with(encoding, lane, axis, beyond), is_second}},
                           2};
}

TvLaneSources tv_lane_sources(TvEncoding *encoding, const TvOp *op, TvTerms lane) {
    const TvType *source = tv_operand(op, 0)->type, *result = tv_result(op, 0)->type;
    TvLaneSource only = {tv_operand(op, 0), origin_lane(encoding, source), encoding->logic->truth};
    switch (op->code) {
    case TV_OP_INSERT: return inserted_from(encoding, op, lane);
    case TV_OP_CAT: return joined_from(encoding, op, lane);
    case TV_OP_RESHAPE: only.lane = reshaped_from(encoding, source, result, lane); break;
    case TV_OP_BROADCAST:
        for (int axis = 0; axis < source->rank; axis++)
            if (source->shape[axis] != 1)
                only.lane.items[axis] = lane.items[axis];
        break;
    case TV_OP_PERMUTE:
        for (int axis = 0; axis < source->rank; axis++)
            only.lane.items[op->attributes.permutation[axis]] = lane.items[axis];
        break;
    default:
        only.lane = sub_tile_start(encoding, op, 1, result, source, &only.condition);
        for (int axis = 0; axis < source->rank; axis++)
            only.lane.items[axis] = tv_add(only.lane.items[axis], lane.items[axis]);
    }
    TvLaneSources sources = {.count = 1};
    sources.items[0] = only;
    return sources;
}

TvTerm tv_moved_value(TvEncoding *encoding, const TvOp *op, TvTerms lane) {
    TvLaneSources sources = tv_lane_sources(encoding, op, lane);
    TvTerm value = NULL, is_defined = encoding->logic->falsehood;
    for (size_t i = 0; i < sources.count; i++) {
        const TvLaneSource *source = &sources.items[i];
        if (tv_is_false(source->condition))
            continue;
        TvTerm moved = tv_bits_of(encoding, source->value, source->lane);
        value = value ? tv_choose(source->condition, moved, value) : moved;
        is_defined = tv_or(is_defined, source->condition);
    }
    if (value && (tv_is_true(is_defined) || op->code == TV_OP_CAT))
        return value;
    TvTerm undefined = tv_unmodelled(encoding, tv_result(op, 0), lane);
    return value ? tv_usually(is_defined, value, undefined) : undefined;
}
