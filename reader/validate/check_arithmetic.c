/* The rules of operations that compute numbers. */
#include "reader/validate/validate.h"

static bool check_elementwise(const TvValidation *check, TvClass class) {
    const TvType *result = tv_result_type(check, 0);
    TV_EACH (operand, check->op->operands)
        tv_demand_type(check, (*operand)->type, result);
    return tv_demand_class(check, result, class);
}

static bool is_directed(TvRounding rounding) {
    return rounding == TV_ROUND_ZERO || rounding == TV_ROUND_NEGATIVE_INF ||
           rounding == TV_ROUND_POSITIVE_INF;
}

static bool is_ieee(TvRounding rounding) {
    return rounding == TV_ROUND_NEAREST_EVEN || is_directed(rounding);
}

void tv_check_integers(const TvValidation *check) {
    check_elementwise(check, TV_INTEGERS);
    tv_demand(check, check->op->code != TV_OP_NEGI || check->op->attributes.overflow != TV_NO_UNSIGNED_WRAP,
              "another flag than no_unsigned_wrap, as its operand is signed");
}

static bool has_rounding(TvOpcode code, TvRounding rounding) {
    bool is_approximate = rounding == TV_ROUND_APPROX;
    switch (code) {
    case TV_OP_EXP:
    case TV_OP_TANH: return is_approximate || rounding == TV_ROUND_FULL;
    case TV_OP_DIVF: return is_ieee(rounding) || is_approximate || rounding == TV_ROUND_FULL;
    case TV_OP_SQRT: return is_ieee(rounding) || is_approximate;
    default: return is_ieee(rounding);
    }
}

void tv_check_floats(const TvValidation *check) {
    const TvAttributes *attributes = &check->op->attributes;
    const TvType *result = tv_result_type(check, 0);
    check_elementwise(check, TV_WIDE_FLOATS);
    tv_demand(check, has_rounding(check->op->code, attributes->rounding), "one of its own rounding modes");
    bool is_inexact = attributes->rounding == TV_ROUND_APPROX ||
                      (attributes->rounding == TV_ROUND_FULL && check->op->code == TV_OP_DIVF);
    tv_demand_of(check, result, result->scalar == TV_F32 || !is_inexact, "f32 for this rounding");
    tv_demand_of(check, result, result->scalar == TV_F32 || !attributes->flush_to_zero,
                 "f32 for flush_to_zero");
}

void tv_check_division(const TvValidation *check) {
    const TvAttributes *attributes = &check->op->attributes;
    check_elementwise(check, TV_INTEGERS);
    tv_demand(check, is_directed(attributes->rounding), "rounding to zero, negative_inf or positive_inf");
    tv_demand(check, !attributes->is_unsigned || attributes->rounding != TV_ROUND_NEGATIVE_INF,
              "no rounding to negative_inf when unsigned");
}

void tv_check_comparison(const TvValidation *check) {
    const TvType *left = tv_operand_type(check, 0);
    tv_demand_class(check, left, check->op->code == TV_OP_CMPI ? TV_INTEGERS : TV_WIDE_FLOATS);
    tv_demand_type(check, tv_operand_type(check, 1), left);
    tv_demand_class(check, tv_result_type(check, 0), TV_BOOLEANS);
    tv_demand_shape(check, tv_result_type(check, 0), left);
}

void tv_check_integer_power(const TvValidation *check) {
    const TvType *base = tv_operand_type(check, 0);
    tv_demand_class(check, base, TV_WIDE_FLOATS);
    tv_demand_class(check, tv_operand_type(check, 1), TV_INTEGERS);
    tv_demand_of(check, tv_operand_type(check, 1), tv_operand_type(check, 1)->scalar != TV_I64,
                 "an exponent of at most 32 bits");
    tv_demand_shape(check, tv_operand_type(check, 1), base);
    tv_demand_type(check, tv_result_type(check, 0), base);
}

static void check_classes(const TvValidation *check, TvClass from, TvClass to) {
    tv_demand_class(check, tv_operand_type(check, 0), from);
    tv_demand_class(check, tv_result_type(check, 0), to);
    tv_demand_shape(check, tv_result_type(check, 0), tv_operand_type(check, 0));
}

void tv_check_conversion(const TvValidation *check) {
    const TvType *from = tv_operand_type(check, 0);
    const TvType *to = tv_result_type(check, 0);
    TvRounding rounding = check->op->attributes.rounding;
    int growth = tv_scalar_bits(to->scalar) - tv_scalar_bits(from->scalar);
    switch (check->op->code) {
    case TV_OP_EXTI:
        check_classes(check, TV_ANY_INTEGERS, TV_ANY_INTEGERS);
        tv_demand_of(check, to, growth > 0, "a wider result");
        break;
    case TV_OP_TRUNCI:
        check_classes(check, TV_ANY_INTEGERS, TV_ANY_INTEGERS);
        tv_demand_of(check, to, growth < 0, "a narrower result");
        break;
    case TV_OP_FTOF:
    case TV_OP_ITOF:
        check_classes(check, check->op->code == TV_OP_FTOF ? TV_FLOATS : TV_INTEGERS, TV_FLOATS);
        tv_demand(check, is_ieee(rounding) || rounding == TV_ROUND_NEAREST_AWAY, "an exact rounding mode");
        tv_demand_of(check, to, to->scalar != from->scalar, "another type than the operand's");
        tv_demand(check, check->op->code == TV_OP_FTOF || to->scalar != TV_F8E8M0FNU,
                  "another result than f8E8M0FNU");
        break;
    case TV_OP_FTOI:
        check_classes(check, TV_FLOATS, TV_INTEGERS);
        tv_demand(check, rounding == TV_ROUND_NEAREST_INT_TO_ZERO || rounding == TV_ROUND_ZERO,
                  "rounding toward zero");
        break;
    case TV_OP_INT_TO_PTR:
        check_classes(check, TV_INTEGERS, TV_POINTERS);
        tv_demand_of(check, from, from->scalar == TV_I64, "a tile of i64");
        break;
    case TV_OP_PTR_TO_INT:
        check_classes(check, TV_POINTERS, TV_INTEGERS);
        tv_demand_of(check, to, to->scalar == TV_I64, "a tile of i64");
        break;
    default: check_classes(check, TV_POINTERS, TV_POINTERS);
    }
}

void tv_check_bitcast(const TvValidation *check) {
    const TvType *to = tv_result_type(check, 0);
    check_classes(check, TV_NUMBERS, TV_NUMBERS);
    tv_demand_of(check, to, tv_dump_bits(to->scalar) == tv_dump_bits(tv_operand_type(check, 0)->scalar),
                 "a result of the operand's width");
}

void tv_check_select(const TvValidation *check) {
    const TvType *result = tv_result_type(check, 0);
    tv_demand_class(check, tv_operand_type(check, 0), TV_BOOLEANS);
    tv_demand_class(check, result, TV_ANY_TILE);
    tv_demand(check, result->is_pointer || result->scalar != TV_F4E2M1FN, "another type than f4E2M1FN");
    tv_demand_shape(check, tv_operand_type(check, 0), result);
    tv_demand_type(check, tv_operand_type(check, 1), result);
    tv_demand_type(check, tv_operand_type(check, 2), result);
}

/* [batch] x M x K times [batch] x K x N, for a result of [batch] x M x N. */
static bool check_product(const TvValidation *check, const TvType *left, const TvType *right, TvClass class) {
    const TvType *result = tv_result_type(check, 0);
    int rank = result->rank;
    if (!tv_demand_class(check, left, class) || !tv_demand_element(check, right, left) ||
        !tv_demand(check, (rank == 2 || rank == 3) && left->rank == rank && right->rank == rank,
                   "operands that all have 2 axes, or all 3"))
        return false;
    bool batches_agree =
        rank == 2 || (left->shape[0] == result->shape[0] && right->shape[0] == result->shape[0]);
    return tv_demand(check,
                     batches_agree && left->shape[rank - 2] == result->shape[rank - 2] &&
                         left->shape[rank - 1] == right->shape[rank - 2] &&
                         right->shape[rank - 1] == result->shape[rank - 1],
                     "shapes that multiply: MxK by KxN into MxN");
}

static void check_operands_and_sum(const TvValidation *check, TvClass operands, TvClass sum) {
    check_product(check, tv_operand_type(check, 0), tv_operand_type(check, 1), operands);
    tv_demand_class(check, tv_result_type(check, 0), sum);
    tv_demand_type(check, tv_operand_type(check, 2), tv_result_type(check, 0));
}

static bool can_be_summed_in(TvScalar element, TvScalar sum) {
    switch (element) {
    case TV_F16:
    case TV_F8E4M3FN:
    case TV_F8E5M2: return sum == TV_F16 || sum == TV_F32;
    case TV_BF16:
    case TV_TF32:
    case TV_F32: return sum == TV_F32;
    default: return element == TV_F64 && sum == TV_F64;
    }
}

void tv_check_matrix(const TvValidation *check) {
    TvScalar element = tv_operand_type(check, 0)->scalar;
    const TvType *result = tv_result_type(check, 0);
    if (check->op->code == TV_OP_MMAI) {
        check_operands_and_sum(check, TV_INTEGERS, TV_INTEGERS);
        tv_demand(check, element == TV_I8 && result->scalar == TV_I32, "products of i8, summed in i32");
    } else {
        check_operands_and_sum(check, TV_FLOATS, TV_WIDE_FLOATS);
        tv_demand_of(check, result, can_be_summed_in(element, result->scalar),
                     "a sum whose type goes with the operands'");
    }
}

/* `run` elements along K share a scale. */
static bool can_be_scaled_by(TvScalar element, TvScalar scale, int64_t run) {
    if (element == TV_F8E4M3FN || element == TV_F8E5M2)
        return scale == TV_F8E8M0FNU && run == 32;
    if (element == TV_F4E2M1FN && scale == TV_F8E4M3FN)
        return run == 16;
    return element == TV_F4E2M1FN && (scale == TV_F8E8M0FNU || scale == TV_F8E5M3FNU) &&
           (run == 16 || run == 32);
}

void tv_check_scaled_matrix(const TvValidation *check) {
    const TvType *left = tv_operand_type(check, 0);
    const TvType *scale = tv_operand_type(check, 3);
    const TvType *result = tv_result_type(check, 0);
    check_operands_and_sum(check, TV_FLOATS, TV_WIDE_FLOATS);
    if (!check_product(check, scale, tv_operand_type(check, 4), TV_FLOATS) || check->builder->failed)
        return;
    int64_t run = left->shape[left->rank - 1] / scale->shape[scale->rank - 1];
    tv_demand(check, run > 0, "no more scales than elements along K");
    tv_demand_of(check, scale, can_be_scaled_by(left->scalar, scale->scalar, run),
                 "scales whose type and number go with the operands");
    tv_demand_of(check, result, result->scalar == TV_F32, "a sum of f32");
}
