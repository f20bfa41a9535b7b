#include "encoder/semantics/encoding.h"

enum { MAX_TABLE = 64, MAX_WRITTEN_OUT = 8 };

/* `reshape` keeps the row-major order. This goes through the axes in groups of equal size, so that an axis
 * which is only renumbered needs no division. */
static void reshape(TvTerms from, const TvType *source, const TvType *result, TvTerms lane, TvTerm zero) {
    TvTerm position = zero;
    int64_t size = 1;
    for (int axis = source->rank - 1, unread = result->rank; axis >= 0; axis--) {
        if (source->shape[axis] == 1)
            continue;
        for (; size < source->shape[axis]; size *= result->shape[unread]) {
            TV_REQUIRE(unread > 0);
            unread--;
            position = tv_add(position, tv_times(lane.items[unread], result->shape[unread] == 1 ? 0 : size));
        }
        TV_REQUIRE(from.items && size % source->shape[axis] == 0);
        size /= source->shape[axis];
        TvTerm extent = tv_number(zero->logic, source->shape[axis]);
        from.items[axis] = size == 1 ? position : tv_modulo(position, extent);
        position = size == 1 ? zero : tv_divide(position, extent);
    }
}

/* The indices of `extract` and `insert` count sub-tiles, are unsigned, and must lie in the whole. */
static TvLaneSources sub_tile(TvEncoding *encoding, const TvOp *op, TvTerms lane) {
    const bool inserts = op->code == TV_OP_INSERT;
    const TvValue *part = inserts ? tv_operand(op, 0) : tv_result(op, 0), *whole = tv_operand(op, inserts);
    TvTerm is_valid = encoding->logic->truth, is_within = is_valid;
    TvTerms from = {0};
    for (size_t axis = 0; axis < lane.count; axis++) {
        const int64_t size = part->type->shape[axis];
        TvTerm index = tv_integer_of(encoding, tv_operand(op, 1 + inserts + axis), TV_SCALAR_LANE, true);
        is_valid = tv_and(is_valid, tv_below(index, tv_constant(encoding, whole->type->shape[axis] / size)));
        tv_push(&from, tv_add(lane.items[axis], tv_times(index, inserts ? -size : size)));
        if (inserts)
            is_within = tv_and(is_within, tv_below(from.items[axis], tv_constant(encoding, size)));
    }
    const TvLaneSource moved = {tv_operand(op, 0), from, tv_and(is_valid, is_within)};
    return (TvLaneSources){{moved, {whole, lane, tv_and(is_valid, tv_not(is_within))}}, 1 + inserts};
}

TvLaneSources tv_lane_sources(TvEncoding *encoding, const TvOp *op, TvTerms lane) {
    if (op->code == TV_OP_EXTRACT || op->code == TV_OP_INSERT)
        return sub_tile(encoding, op, lane);
    if (op->code == TV_OP_CAT) {
        const int axis = op->attributes.dim;
        TvTerms beyond = tv_joined(lane, TV_SCALAR_LANE);
        beyond.items[axis] = tv_plus(lane.items[axis], -tv_operand(op, 0)->type->shape[axis]);
        const TvLaneSource second = {tv_operand(op, 1), beyond, tv_not_negative(beyond.items[axis])};
        return (TvLaneSources){{{tv_operand(op, 0), lane, tv_not(second.condition)}, second}, 2};
    }
    if (op->code != TV_OP_RESHAPE && op->code != TV_OP_BROADCAST && op->code != TV_OP_PERMUTE)
        return (TvLaneSources){0};
    const TvType *source = tv_operand(op, 0)->type;
    TvTerm zero = tv_constant(encoding, 0);
    TvTerms from = {0};
    for (int axis = 0; axis < source->rank; axis++)
        tv_push(&from, op->code == TV_OP_BROADCAST && source->shape[axis] != 1 ? lane.items[axis] : zero);
    for (size_t axis = 0; op->code == TV_OP_PERMUTE && axis < from.count; axis++)
        from.items[op->attributes.permutation[axis]] = lane.items[axis];
    if (op->code == TV_OP_RESHAPE)
        reshape(from, source, tv_result(op, 0)->type, lane, zero);
    return (TvLaneSources){{{tv_operand(op, 0), from, encoding->logic->truth}}, 1};
}

static TvTerm moved_value(TvEncoding *encoding, const TvValue *result, TvTerms lane, TvLaneSources sources) {
    TvTerm value = NULL, is_defined = tv_boolean(encoding->logic, result->op->code == TV_OP_CAT);
    TV_EACH (source, sources)
        if (!tv_is_false(source->condition)) {
            TvTerm moved = tv_bits_of(encoding, source->value, source->lane);
            value = value ? tv_choose(source->condition, moved, value) : moved;
            is_defined = tv_or(is_defined, source->condition);
        }
    const bool is_settled = !value || tv_is_true(is_defined);
    return is_settled ? value : tv_usually(is_defined, value, tv_unmodelled(encoding, result, lane));
}

/* For a `reduce` or `scan` of integers by addition, minimum or maximum, or of truths by `and` or `or`, with
 * an identity that is neutral: the one operation of the body. The order of combining cannot matter. Else
 * NULL. */
static const TvOp *combiner_of(const TvOp *op) {
    const TvRegion *body = op->regions.items[0];
    const TvOp *combiner = body->ops.items[0];
    if (op->operands.count != 1 || body->ops.count != 2 || combiner->operands.count != 2 ||
        !tv_type_is_integer(tv_result(op, 0)->type) || tv_operand(tv_terminator(body), 0)->op != combiner)
        return NULL;
    const TvValue *left = tv_operand(combiner, 0), *right = tv_operand(combiner, 1);
    if (left->region != body || right->region != body || left->op || right->op || left == right)
        return NULL;
    const uint64_t ones = UINT64_MAX >> (64 - tv_width(left)),
                   identity = op->attributes.constant.bits[0] & ones;
    const uint64_t least = combiner->attributes.is_unsigned ? 0 : ones / 2 + 1;
    switch (combiner->code) {
    case TV_OP_ADDI: return identity == 0 ? combiner : NULL;
    case TV_OP_MAXI: return identity == least ? combiner : NULL;
    case TV_OP_MINI: return identity == (ones ^ least) ? combiner : NULL;
    case TV_OP_ORI: return ones == 1 && identity == 0 ? combiner : NULL;
    case TV_OP_ANDI: return ones == 1 && identity == 1 ? combiner : NULL;
    default: return NULL;
    }
}

/* One lane of the result of such an operation. */
typedef struct {
    TvEncoding *encoding;
    const TvOp *op, *combiner;
    TvTerms lane;
    int64_t length;
    TvTerm step, steps; /* any one along the axis, and how many this lane combines */
} Reduction;

static Reduction reduction_of(TvEncoding *encoding, const TvOp *op, TvTerms lane) {
    const int64_t length = tv_operand(op, 0)->type->shape[op->attributes.dim];
    const char *key = tv_format(encoding->arena, "j@%zu", op->index);
    TvTerm step = tv_variable(encoding->logic, TV_ROLE_BOUND, (TvRange){0, length - 1}, key);
    TvTerm steps = tv_constant(encoding, length),
           own = op->code == TV_OP_SCAN ? lane.items[op->attributes.dim] : NULL;
    if (own)
        steps = op->attributes.reverse ? tv_subtract(steps, own) : tv_plus(own, 1);
    const TvOp *combiner = combiner_of(op);
    TV_REQUIRE(combiner);
    return (Reduction){encoding, op, combiner, lane, length, step, steps};
}

static TvTerm element_at(const Reduction *at, TvTerm step) {
    const size_t axis = (size_t)at->op->attributes.dim;
    TvTerms source = {0};
    for (size_t i = 0; i <= at->lane.count; i++) {
        if (i == axis)
            tv_push(&source, at->op->attributes.reverse ? tv_plus(tv_times(step, -1), at->length - 1) : step);
        if (i < at->lane.count && (i != axis || at->op->code == TV_OP_REDUCE))
            tv_push(&source, at->lane.items[i]);
    }
    const bool is_bitwise = at->combiner->code == TV_OP_ORI || at->combiner->code == TV_OP_ANDI;
    return tv_integer_of(at->encoding, tv_operand(at->op, 0), source,
                         is_bitwise || at->combiner->attributes.is_unsigned);
}

static TvTerm combined(TvOpcode code, TvTerm a, TvTerm b) {
    if (code == TV_OP_ADDI)
        return tv_add(a, b);
    return code == TV_OP_MINI || code == TV_OP_ANDI ? tv_minimum(a, b) : tv_maximum(a, b);
}

/* A reduction whose elements are all alike but for the one at which an equation holds, which is how kernels
 * index a tile. NULL for any other. */
static TvTerm one_hot(const Reduction *at, TvTerm element) {
    TvTerm step = at->step;
    const TvTerms parts = tv_in_stable_order(at->encoding->arena, tv_subterms(element));
    TV_EACH (part, parts) {
        const bool is_equation = (*part)->kind == TV_TERM_ZERO || (*part)->kind == TV_TERM_NOT_ZERO;
        const TvInt sign = is_equation ? tv_coefficient_of((*part)->arguments[0], step) : 0;
        if (at->op->code != TV_OP_REDUCE || tv_abs(sign) != 1)
            continue;
        TvTerm picked = tv_subtract(step, tv_times((*part)->arguments[0], sign));
        TvTerm usual = tv_replace(element, *part, tv_boolean(step->logic, (*part)->kind == TV_TERM_NOT_ZERO));
        if (tv_mentions(picked, step) || tv_mentions(usual, step))
            continue;
        TvTerm own = tv_usually(tv_in_range(picked, step->range), tv_replace(element, step, picked), usual);
        const TvOpcode code = at->combiner->code;
        return combined(code, code == TV_OP_ADDI ? tv_times(usual, at->length - 1) : usual, own);
    }
    return NULL;
}

/* A short one is written out, and a long one is a placeholder. */
static TvTerm reduction_at(TvEncoding *encoding, const TvValue *result, TvTerms lane) {
    const Reduction at = reduction_of(encoding, result->op, lane);
    if (at.length > MAX_WRITTEN_OUT)
        return tv_placeholder(encoding, result, TV_ROLE_CARRIED, tv_instance_of(encoding, at.op), lane);
    TvTerm total = one_hot(&at, element_at(&at, at.step));
    if (total)
        return total;
    total = element_at(&at, tv_constant(encoding, 0));
    for (int64_t step = 1; step < at.length && step < at.steps->range.high; step++) {
        TvTerm more = combined(at.combiner->code, total, element_at(&at, tv_constant(encoding, step)));
        total = tv_choose(tv_positive(tv_plus(at.steps, -step)), more, total);
    }
    return total;
}

/* A sum is a prefix sum. Each of the others is one of its elements, and the same one for equal elements. */
TvTerm tv_define_reduction(TvEncoding *encoding, const TvValue *result, TvRewriter refine, void *state) {
    const Reduction at = reduction_of(encoding, result->op, tv_any_lane(encoding, result->type));
    TvTerm element = refine(state, element_at(&at, at.step)), picked = one_hot(&at, element);
    if (picked || at.combiner->code == TV_OP_ADDI)
        return picked ? picked : tv_prefix_sum(element, at.step, at.steps);
    TvTerms arguments = tv_in_stable_order(encoding->arena, tv_variables_in(element, TV_INSTANCE_ROLES));
    tv_push(&arguments, at.steps);
    const char *key =
        tv_format(encoding->arena, "chosen%zu@%llx", result->id, (unsigned long long)element->digest);
    TvSymbol *chosen = tv_symbol(encoding->logic, TV_ROLE_UNMODELLED, at.step->range, key);
    chosen->owner = at.op;
    return tv_replace(element, at.step, tv_application(encoding->logic, chosen, arguments));
}

/* `constant`: one value, a progression, or a table in row-major order. */
static TvTerm constant_at(TvEncoding *encoding, const TvValue *result, TvTerms lane) {
    const uint64_t *bits = result->op->attributes.constant.bits;
    const size_t count = result->op->attributes.constant.count;
    const int width = tv_width(result);
    TvTerm value = tv_constant(encoding, bits[0]), position = tv_constant(encoding, 0);
    value = width == 1 ? value : tv_wrap(value, width);
    if (count == 1)
        return value;
    for (size_t axis = 0; axis < lane.count; axis++)
        position = tv_add(tv_times(position, result->type->shape[axis]), lane.items[axis]);
    size_t steady = 2;
    while (steady < count && !((bits[steady] - bits[steady - 1] - (bits[1] - bits[0])) << (64 - width)))
        steady++;
    if (steady == count)
        return tv_add(value, tv_multiply(position, tv_wrap(tv_constant(encoding, bits[1] - bits[0]), width)));
    if (tv_is_number(position) && position->constant >= 0 && position->constant < (TvInt)count)
        return tv_wrap(tv_constant(encoding, bits[position->constant]), width);
    if (count > MAX_TABLE)
        return tv_placeholder(encoding, result, TV_ROLE_UNMODELLED, (TvTerms){0}, lane);
    for (size_t i = 1; i < count; i++) {
        TvTerm entry = tv_wrap(tv_constant(encoding, bits[i]), width);
        value = tv_choose(tv_is_zero(tv_plus(position, -(TvInt)i)), entry, value);
    }
    return value;
}

/* A branch that does not yield gives the result no value. */
static TvTerm branch_result(TvEncoding *encoding, const TvValue *result, TvTerms lane) {
    TvTerm value = NULL, condition = tv_enters(encoding, result->op->regions.items[0]);
    TV_EACH (branch, result->op->regions)
        if (tv_terminator(*branch)->code == TV_OP_YIELD) {
            TvTerm own = tv_bits_of(encoding, tv_operand(tv_terminator(*branch), result->position), lane);
            value = value ? tv_choose(condition, value, own) : own;
        }
    return value;
}

/* A global is one allocation, and an `alloca` makes one for each instance. */
static TvTerm allocation_made_by(TvEncoding *encoding, const TvOp *op) {
    const TvGlobal *global = op->attributes.global;
    TvOrigin *allocation = TV_NEW(encoding->arena, TvOrigin);
    allocation->name = global ? tv_format(encoding->arena, "@%s", global->name) : "alloca";
    allocation->is_private = !global;
    allocation->constant = global && global->is_constant ? global : NULL;
    allocation->elements =
        tv_constant(encoding, global ? tv_type_lanes(global->type) : op->attributes.elements);
    allocation->element_bits =
        tv_scalar_storage_bits((global ? global->type : tv_result(op, 0)->type)->scalar);
    const char *key = tv_format(encoding->arena, "&%s@%zu", allocation->name, global ? 0 : op->index);
    TvSymbol *origin = tv_symbol(encoding->logic, TV_ROLE_ORIGIN, tv_signed_range(64), key);
    origin->owner = origin->owner ? origin->owner : allocation;
    return tv_application(encoding->logic, origin, global ? (TvTerms){0} : tv_instance_of(encoding, op));
}

/* NULL where it is not modelled. */
static TvTerm result_at(TvEncoding *encoding, const TvValue *result, TvTerms lane) {
    const TvOp *op = result->op;
    const TvLaneSources sources = tv_lane_sources(encoding, op, lane);
    if (sources.count)
        return moved_value(encoding, result, lane, sources);
    if (tv_is_annotated(op))
        TV_PUSH(encoding->arena, tv_op_state(encoding, op)->annotated_lanes, lane);
    switch (op->code) {
    case TV_OP_CONSTANT: return constant_at(encoding, result, lane);
    case TV_OP_IOTA: return lane.items[0];
    case TV_OP_GET_TILE_BLOCK_ID: return encoding->block.items[result->position];
    case TV_OP_GET_NUM_TILE_BLOCKS: return encoding->grid.items[result->position];
    case TV_OP_GET_TENSOR_SHAPE:
    case TV_OP_GET_INDEX_SPACE_SHAPE: return tv_view_size(encoding, result);
    case TV_OP_GET_GLOBAL:
    case TV_OP_ALLOCA: return allocation_made_by(encoding, op);
    case TV_OP_IF: return branch_result(encoding, result, lane);
    case TV_OP_FOR:
    case TV_OP_LOOP: return tv_loop_result(encoding, result, lane);
    case TV_OP_REDUCE:
    case TV_OP_SCAN: return combiner_of(op) ? reduction_at(encoding, result, lane) : NULL;
    default: return (tv_op_is_access(op) ? tv_value_read : tv_elementwise)(encoding, op, lane);
    }
}

/* The arguments of a reduction's body have no terms, so nothing in it may be asked about. */
TvTerm tv_define_value(TvEncoding *encoding, const TvValue *value, TvTerms lane) {
    if (!value->op)
        return value->region->owner ? tv_loop_argument(encoding, value, lane)
                                    : tv_slot_term(encoding, value->position);
    TvTerm term = result_at(encoding, value, lane);
    return term ? term : tv_unmodelled(encoding, value, lane);
}
