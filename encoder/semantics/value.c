#include "encoder/semantics/value.h"

#include "encoder/semantics/annotation.h"
#include "encoder/semantics/footprint.h"
#include "encoder/semantics/integer.h"
#include "encoder/semantics/loop.h"
#include "encoder/semantics/parameters.h"
#include "encoder/semantics/reduction.h"
#include "encoder/semantics/shape.h"

enum { MAX_TABLE = 64 };

TvTerms tv_any_lane(TvEncoding *encoding, const TvType *type) {
    TvTerms lane = {0};
    for (int axis = 0; axis < type->rank; axis++) {
        TvSymbol *symbol =
            tv_symbol(encoding->logic, TV_ROLE_LANE, (TvRange){0, type->shape[axis] - 1},
                      tv_format(encoding->arena, "lane%d@%lld", axis, (long long)type->shape[axis]));
        symbol->meaning = tv_format(encoding->arena, "the lane's position on axis %d of the tile", axis);
        TV_PUSH(encoding->arena, lane, tv_application(encoding->logic, symbol, (TvTerms){0}));
    }
    return lane;
}

TvTerms tv_iterations_around(TvEncoding *encoding, const TvOp *op) {
    const TvOp *loop = tv_enclosing_loop(op);
    if (!loop)
        return (TvTerms){0};
    TvTerms iterations = tv_iterations_around(encoding, loop);
    TV_PUSH(encoding->arena, iterations, tv_loop(encoding, loop)->iteration);
    return iterations;
}

TvTerms tv_instance_of(TvEncoding *encoding, const TvOp *op) {
    TvTerms instance = {0};
    tv_terms_append(encoding->arena, &instance, encoding->block);
    tv_terms_append(encoding->arena, &instance, tv_iterations_around(encoding, op));
    return instance;
}

TvTerm tv_placeholder(TvEncoding *encoding, const TvValue *value, TvRole role, TvTerms instance,
                      TvTerms lane) {
    const char *stem = role == TV_ROLE_READ ? "read" : role == TV_ROLE_CARRIED ? "carried" : "value";
    int bits = tv_width(value);
    TvSymbol *symbol =
        tv_symbol(encoding->logic, role, bits == 1 ? tv_unsigned_range(1) : tv_signed_range(bits),
                  tv_format(encoding->arena, "%s%zu", stem, value->id));
    symbol->meaning = tv_format(encoding->arena, value->op ? "the result of %s" : "a value carried by %s",
                                tv_op_text(encoding, value->op ? value->op : value->region->owner));
    symbol->owner = value;
    TvTerms arguments = {0};
    tv_terms_append(encoding->arena, &arguments, instance);
    tv_terms_append(encoding->arena, &arguments, lane);
    return tv_application(encoding->logic, symbol, arguments);
}

TvTerm tv_unmodelled(TvEncoding *encoding, const TvValue *result, TvTerms lane) {
    return tv_placeholder(encoding, result, TV_ROLE_UNMODELLED, tv_instance_of(encoding, result->op), lane);
}

static bool is_progression(TvConstant constant, int bits) {
    for (size_t i = 2; i < constant.count; i++)
        if ((constant.bits[i] - constant.bits[i - 1] - (constant.bits[1] - constant.bits[0])) << (64 - bits))
            return false;
    return true;
}

static TvTerm constant_at(TvEncoding *encoding, const TvValue *result, TvTerms lane) {
    TvConstant constant = result->op->attributes.constant;
    int bits = tv_width(result);
    TvTerm first = tv_constant(encoding, constant.bits[0]);
    first = bits == 1 ? first : tv_wrap(first, bits);
    if (constant.count == 1)
        return first;
    TvTerm position = tv_row_major_position(encoding, result->type, lane);
    if (is_progression(constant, bits))
        return tv_add(
            first,
            tv_multiply(position, tv_wrap(tv_constant(encoding, constant.bits[1] - constant.bits[0]), bits)));
    if (tv_is_number(position) && position->constant >= 0 && position->constant < (TvInt)constant.count)
        return tv_wrap(tv_constant(encoding, constant.bits[position->constant]), bits);
    if (constant.count > MAX_TABLE)
        return tv_placeholder(encoding, result, TV_ROLE_UNMODELLED, (TvTerms){0}, lane);
    TvTerm table = first;
    for (size_t i = 1; i < constant.count; i++)
        table = tv_choose(tv_is_zero(tv_plus(position, -(TvInt)i)),
                          tv_wrap(tv_constant(encoding, constant.bits[i]), bits), table);
    return table;
}

/* A branch that does not yield gives the result no value. */
static TvTerm branch_result(TvEncoding *encoding, const TvValue *result, TvTerms lane) {
    TvTerm values[2] = {NULL, NULL};
    TvTerm condition = tv_truth_of(encoding, tv_operand(result->op, 0), TV_SCALAR_LANE);
    for (size_t branch = 0; branch < 2; branch++) {
        const TvOp *end = tv_terminator(result->op->regions.items[branch]);
        if (end->code == TV_OP_YIELD)
            values[branch] = tv_bits_of(encoding, tv_operand(end, result->position), lane);
    }
    if (values[0] && values[1])
        return tv_choose(condition, values[0], values[1]);
    return values[0] ? values[0] : values[1] ? values[1] : tv_unmodelled(encoding, result, lane);
}

static TvTerm allocation_made_by(TvEncoding *encoding, const TvValue *result) {
    const TvOp *op = result->op;
    const TvGlobal *global = op->attributes.global;
    TvOrigin allocation = {
        .name = global ? tv_format(encoding->arena, "@%s", global->name) : "alloca",
        .is_private = !global,
        .elements = tv_constant(encoding, global ? tv_type_lanes(global->type) : op->attributes.elements),
        .element_bits = tv_scalar_storage_bits(global ? global->type->scalar : result->type->scalar)};
    const char *key = global ? tv_format(encoding->arena, "%s@global", allocation.name)
                             : tv_format(encoding->arena, "alloca@%zu", op->index);
    return tv_application(encoding->logic, tv_new_origin(encoding, allocation, key),
                          global ? (TvTerms){0} : tv_instance_of(encoding, op));
}

static TvTerm result_at(TvEncoding *encoding, const TvValue *result, TvTerms lane) {
    const TvOp *op = result->op;
    if (tv_op_is_access(op))
        return tv_value_read(encoding, op, lane);
    if (tv_moves_lanes(op))
        return tv_moved_value(encoding, op, lane);
    switch (op->code) {
    case TV_OP_CONSTANT: return constant_at(encoding, result, lane);
    case TV_OP_IOTA: return lane.items[0];
    case TV_OP_GET_TILE_BLOCK_ID: return encoding->block.items[result->position];
    case TV_OP_GET_NUM_TILE_BLOCKS: return encoding->grid.items[result->position];
    case TV_OP_GET_TENSOR_SHAPE:
    case TV_OP_GET_INDEX_SPACE_SHAPE: return tv_view_size(encoding, result);
    case TV_OP_GET_GLOBAL:
    case TV_OP_ALLOCA: return allocation_made_by(encoding, result);
    case TV_OP_IF: return branch_result(encoding, result, lane);
    case TV_OP_FOR:
    case TV_OP_LOOP: return tv_loop_result(encoding, result, lane);
    case TV_OP_REDUCE:
    case TV_OP_SCAN: return tv_reduction_at(encoding, result, lane);
    default: break;
    }
    if (tv_is_annotated(op))
        TV_PUSH(encoding->arena, tv_op_state(encoding, op)->annotated_lanes, lane);
    TvTerm term = tv_elementwise(encoding, op, lane);
    return term ? term : tv_unmodelled(encoding, result, lane);
}

TvTerm tv_bits_of(TvEncoding *encoding, const TvValue *value, TvTerms lane) {
    size_t key[1 + TV_MAX_RANK] = {value->id};
    for (size_t axis = 0; axis < lane.count; axis++)
        key[1 + axis] = lane.items[axis]->id;
    void **known = tv_map_place(&encoding->values, key, (1 + lane.count) * sizeof *key);
    if (*known)
        return *known;
    lane = (TvTerms){tv_duplicate(encoding->arena, lane.items, lane.count, sizeof(TvTerm)), lane.count, 0};
    TvTerm term = value->op              ? result_at(encoding, value, lane)
                  : value->region->owner ? tv_loop_argument(encoding, value, lane)
                                         : tv_slot_term(encoding, value->position);
    TV_REQUIRE(term);
    if (!value->op && !value->region->owner)
        TV_PUSH(encoding->arena, encoding->consulted, term);
    *known = (void *)term;
    return term;
}

TvTerm tv_integer_of(TvEncoding *encoding, const TvValue *value, TvTerms lane, bool is_unsigned) {
    if (tv_width(value) == 1)
        return tv_times(tv_indicator(tv_truth_of(encoding, value, lane)), is_unsigned ? 1 : -1);
    return (is_unsigned ? tv_wrap_unsigned : tv_wrap)(tv_bits_of(encoding, value, lane), tv_width(value));
}

/* The low bit. Taken inside a choice, so that a choice of truths stays a formula. */
static TvTerm low_bit(TvTerm term) {
    if (term->kind != TV_TERM_CHOICE)
        return tv_positive(tv_modulo(term, tv_number(term->logic, 2)));
    TvTerm then = low_bit(term->arguments[1]);
    return tv_either(term->arguments[0], then, low_bit(term->arguments[2]));
}

TvTerm tv_truth_of(TvEncoding *encoding, const TvValue *value, TvTerms lane) {
    return low_bit(tv_bits_of(encoding, value, lane));
}
