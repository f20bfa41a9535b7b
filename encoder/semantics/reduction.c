#include "encoder/semantics/reduction.h"

#include "encoder/semantics/series.h"
#include "encoder/semantics/shape.h"
#include "encoder/semantics/value.h"

enum { MAX_WRITTEN_OUT = 8 };

bool tv_is_in_reduction(const TvOp *op) {
    while (op && op->code != TV_OP_REDUCE && op->code != TV_OP_SCAN)
        op = tv_enclosing_op(op);
    return op != NULL;
}

static bool has_neutral_identity(const TvOp *op, const TvOp *combiner) {
    int width = tv_width(tv_result(op, 0));
    uint64_t ones = UINT64_MAX >> (64 - width),
             sign = combiner->attributes.is_unsigned ? 0 : UINT64_C(1) << (width - 1);
    uint64_t identity = op->attributes.constant.bits[0] & ones;
    switch (combiner->code) {
    case TV_OP_ADDI: return identity == 0;
    case TV_OP_MAXI: return identity == sign;
    case TV_OP_MINI: return identity == (ones ^ sign);
    case TV_OP_ORI: return width == 1 && identity == 0;
    case TV_OP_ANDI: return width == 1 && identity == 1;
    default: return false;
    }
}

/* The one operation of the body, if the order of combining cannot matter; else NULL. */
static const TvOp *combiner_of(const TvOp *op) {
    const TvRegion *body = op->regions.items[0];
    const TvOp *combiner = body->ops.items[0];
    if (op->operands.count != 1 || body->ops.count != 2 || combiner->operands.count != 2 ||
        !tv_type_is_integer(tv_result(op, 0)->type))
        return NULL;
    const TvValue *left = tv_operand(combiner, 0), *right = tv_operand(combiner, 1);
    bool combines_both =
        left->region == body && right->region == body && !left->op && !right->op && left != right;
    return combines_both && tv_operand(tv_terminator(body), 0)->op == combiner &&
                   has_neutral_identity(op, combiner)
               ? combiner
               : NULL;
}

static int64_t length_of(const TvOp *op) {
    return tv_operand(op, 0)->type->shape[op->attributes.dim];
}

/* The element that is combined at this step, for a result lane. */
static TvTerm element_at(TvEncoding *encoding, const TvOp *op, TvTerms lane, TvTerm step) {
    size_t axis = (size_t)op->attributes.dim;
    TvTerms source = {0};
    for (size_t i = 0; i <= lane.count; i++) {
        if (i == axis)
            TV_PUSH(encoding->arena, source,
                    op->attributes.reverse ? tv_plus(tv_times(step, -1), length_of(op) - 1) : step);
        if (i < lane.count && (i != axis || op->code == TV_OP_REDUCE))
            TV_PUSH(encoding->arena, source, lane.items[i]);
    }
    const TvOp *combiner = combiner_of(op);
    bool is_bitwise = combiner->code == TV_OP_ORI || combiner->code == TV_OP_ANDI;
    return tv_integer_of(encoding, tv_operand(op, 0), source, is_bitwise || combiner->attributes.is_unsigned);
}

/* How many elements a result lane combines. */
static TvTerm steps_for(TvEncoding *encoding, const TvOp *op, TvTerms lane) {
    if (op->code == TV_OP_REDUCE)
        return tv_constant(encoding, length_of(op));
    TvTerm position = lane.items[op->attributes.dim];
    return op->attributes.reverse ? tv_plus(tv_times(position, -1), length_of(op)) : tv_plus(position, 1);
}

static TvTerm combined(TvOpcode code, TvTerm a, TvTerm b) {
    if (code == TV_OP_ADDI)
        return tv_add(a, b);
    return code == TV_OP_MINI || code == TV_OP_ANDI ? tv_minimum(a, b) : tv_maximum(a, b);
}

static TvTerm any_step(TvEncoding *encoding, const TvOp *op) {
    return tv_variable(encoding->logic, TV_ROLE_BOUND, (TvRange){0, length_of(op) - 1},
                       tv_format(encoding->arena, "j@%zu", op->index));
}

/* The one value of `step` for which the literal's two sides are equal, or NULL. */
static TvTerm step_picked_by(TvTerm literal, TvTerm step) {
    if (literal->kind != TV_TERM_ZERO && literal->kind != TV_TERM_NOT_ZERO)
        return NULL;
    TvInt coefficient = tv_coefficient_of(literal->arguments[0], step);
    TvTerm picked = tv_subtract(step, tv_times(literal->arguments[0], coefficient));
    return tv_abs(coefficient) == 1 && !tv_mentions(picked, step) ? picked : NULL;
}

/* A reduction whose elements are all alike but for the one at a computed step: how kernels index a tile. NULL
 * for any other. */
static TvTerm one_hot(const TvOp *op, TvTerm element, TvTerm step) {
    TvTerms parts = op->code == TV_OP_REDUCE && !tv_is_number(step)
                        ? tv_in_stable_order(step->logic->arena, tv_subterms(element))
                        : (TvTerms){0};
    TV_EACH (part, parts) {
        TvTerm picked = step_picked_by(*part, step);
        TvTerm usual =
            picked ? tv_replace(element, *part, tv_boolean(step->logic, (*part)->kind == TV_TERM_NOT_ZERO))
                   : NULL;
        if (!usual || tv_mentions(usual, step))
            continue;
        TvOpcode code = combiner_of(op)->code;
        TvTerm others = code == TV_OP_ADDI ? tv_times(usual, length_of(op) - 1) : usual;
        return combined(
            code, others,
            tv_usually(tv_in_range(picked, step->range), tv_replace(element, step, picked), usual));
    }
    return NULL;
}

static TvTerm written_out(TvEncoding *encoding, const TvOp *op, TvTerms lane) {
    TvOpcode code = combiner_of(op)->code;
    TvTerm steps = steps_for(encoding, op, lane),
           total = element_at(encoding, op, lane, tv_constant(encoding, 0));
    for (int64_t step = 1; step < length_of(op) && step < steps->range.high; step++) {
        TvTerm element = element_at(encoding, op, lane, tv_constant(encoding, step));
        total = tv_choose(tv_positive(tv_plus(steps, -step)), combined(code, total, element), total);
    }
    return total;
}

TvTerm tv_reduction_at(TvEncoding *encoding, const TvValue *result, TvTerms lane) {
    if (!combiner_of(result->op))
        return tv_unmodelled(encoding, result, lane);
    if (length_of(result->op) > MAX_WRITTEN_OUT)
        return tv_placeholder(encoding, result, TV_ROLE_CARRIED, tv_instance_of(encoding, result->op), lane);
    TvTerm step = any_step(encoding, result->op);
    TvTerm picked = one_hot(result->op, element_at(encoding, result->op, lane, step), step);
    return picked ? picked : written_out(encoding, result->op, lane);
}

/* A sum is a prefix sum. Each of the others is one of its elements, and the same one for equal elements. */
TvTerm tv_define_reduction(TvEncoding *encoding, const TvValue *result, TvRewriter refine, void *state) {
    const TvOp *op = result->op;
    TvLogic *logic = encoding->logic;
    TvTerms lane = tv_any_lane(encoding, result->type);
    TvTerm step = any_step(encoding, op);
    TvTerm element = refine(state, element_at(encoding, op, lane, step));
    TvTerm picked = one_hot(op, element, step), steps = steps_for(encoding, op, lane);
    if (picked)
        return picked;
    if (combiner_of(op)->code == TV_OP_ADDI)
        return tv_prefix_sum(element, step, steps);
    TvTerms arguments = tv_in_stable_order(encoding->arena, tv_variables_in(element, TV_INSTANCE_ROLES));
    TV_PUSH(encoding->arena, arguments, steps);
    TvSymbol *chosen = tv_symbol(
        logic, TV_ROLE_UNMODELLED, step->range,
        tv_format(encoding->arena, "chosen%zu@%llx", result->id, (unsigned long long)element->digest));
    chosen->meaning = tv_format(encoding->arena, "the lane that %s picks", tv_op_text(encoding, op));
    return tv_replace(element, step, tv_application(logic, chosen, arguments));
}
