/* The rules of operations that make tiles, rearrange them or describe them. */
#include "base/integer.h"
#include "reader/validate/validate.h"

static bool demand_rank(const TvValidation *check, const TvType *found, int rank) {
    return tv_demand_count(check, (size_t)found->rank, (size_t)rank, "axes");
}

static bool demand_alike(const TvValidation *check, const TvType *found, const TvType *like) {
    return tv_demand_element(check, found, like) && demand_rank(check, found, like->rank);
}

static bool demand_i32(const TvValidation *check, const TvType *found) {
    return tv_demand_of(check, found, tv_type_is_integer(found) && !found->rank && found->scalar == TV_I32,
                        "tile<i32>");
}

void tv_check_constant(const TvValidation *check) {
    tv_demand_class(check, tv_result_type(check, 0), TV_NUMBERS);
}

void tv_check_arbitrary(const TvValidation *check) {
    tv_demand_class(check, tv_result_type(check, 0), TV_ANY_TILE);
    tv_demand_type(check, tv_operand_type(check, 0), tv_result_type(check, 0));
}

void tv_check_opaque(const TvValidation *check) {
    TV_EACH (operand, check->op->operands)
        tv_demand_class(check, (*operand)->type, TV_NUMBERS);
    tv_demand_class(check, tv_result_type(check, 0), TV_NUMBERS);
}

void tv_check_iota(const TvValidation *check) {
    const TvType *result = tv_result_type(check, 0);
    if (tv_demand_class(check, result, TV_INTEGERS) && demand_rank(check, result, 1))
        tv_demand_of(check, result, result->shape[0] <= tv_power_of_two(tv_scalar_bits(result->scalar)),
                     "an element type that can number every lane");
}

void tv_check_grid(const TvValidation *check) {
    TV_EACH (result, check->op->results)
        demand_i32(check, (*result)->type);
}

void tv_check_broadcast(const TvValidation *check) {
    const TvType *source = tv_operand_type(check, 0);
    const TvType *result = tv_result_type(check, 0);
    if (!demand_alike(check, result, source))
        return;
    for (int axis = 0; axis < source->rank; axis++)
        tv_demand_of(check, result, source->shape[axis] == 1 || source->shape[axis] == result->shape[axis],
                     "only axes of size 1 to grow");
}

void tv_check_reshape(const TvValidation *check) {
    const TvType *source = tv_operand_type(check, 0);
    const TvType *result = tv_result_type(check, 0);
    if (tv_demand_element(check, result, source))
        tv_demand_count(check, (size_t)tv_type_lanes(result), (size_t)tv_type_lanes(source), "elements");
}

void tv_check_packing(const TvValidation *check) {
    bool packs = check->op->code == TV_OP_PACK;
    const TvType *bytes = packs ? tv_result_type(check, 0) : tv_operand_type(check, 0);
    const TvType *elements = packs ? tv_operand_type(check, 0) : tv_result_type(check, 0);
    if (tv_demand_of(check, bytes, tv_type_is_integer(bytes) && bytes->scalar == TV_I8, "a tile of i8") &&
        tv_demand_class(check, elements, TV_ANY_NUMBERS) &&
        tv_demand_of(check, elements, tv_scalar_bits(elements->scalar) != 8, "elements that are not bytes") &&
        demand_rank(check, bytes, 1) && demand_rank(check, elements, 1))
        tv_demand_count(check, (size_t)bytes->shape[0] * 8,
                        (size_t)(elements->shape[0] * tv_scalar_bits(elements->scalar)), "bits");
}

void tv_check_cat(const TvValidation *check) {
    const TvType *left = tv_operand_type(check, 0);
    const TvType *right = tv_operand_type(check, 1);
    const TvType *result = tv_result_type(check, 0);
    int dim = check->op->attributes.dim;
    if (!demand_alike(check, right, left) || !demand_alike(check, result, left) ||
        !tv_demand(check, dim < left->rank, "a dim that is one of the axes"))
        return;
    for (int axis = 0; axis < left->rank; axis++)
        if (axis == dim)
            tv_demand_of(check, result, result->shape[axis] == left->shape[axis] + right->shape[axis],
                         "the sum of the sizes along dim");
        else
            tv_demand(check,
                      right->shape[axis] == left->shape[axis] && result->shape[axis] == left->shape[axis],
                      "equal sizes on every axis but dim");
}

void tv_check_slice(const TvValidation *check) {
    bool inserts = check->op->code == TV_OP_INSERT;
    size_t first_index = inserts ? 2 : 1;
    const TvType *whole = tv_operand_type(check, first_index - 1);
    const TvType *part = inserts ? tv_operand_type(check, 0) : tv_result_type(check, 0);
    if (!demand_alike(check, part, whole) ||
        !tv_demand_count(check, check->op->operands.count - first_index, (size_t)whole->rank, "indices"))
        return;
    for (int axis = 0; axis < whole->rank; axis++) {
        tv_demand_of(check, part, part->shape[axis] <= whole->shape[axis], "a part no larger than the whole");
        demand_i32(check, tv_operand_type(check, first_index + (size_t)axis));
    }
    if (inserts)
        tv_demand_type(check, tv_result_type(check, 0), whole);
}

void tv_check_permute(const TvValidation *check) {
    const TvType *source = tv_operand_type(check, 0);
    const TvType *result = tv_result_type(check, 0);
    const int64_t *permutation = check->op->attributes.permutation;
    if (!demand_alike(check, result, source) ||
        !tv_demand_of(check, source, source->rank >= 2, "2 axes or more") ||
        !tv_demand(check, tv_is_permutation(permutation, source->rank), "each axis once"))
        return;
    for (int axis = 0; axis < source->rank; axis++)
        tv_demand_of(check, result, result->shape[axis] == source->shape[permutation[axis]],
                     "the operand's sizes, permuted");
}

static void check_bounds(const TvValidation *check, const TvPredicate *predicate, const TvType *type) {
    TvInt limit = tv_power_of_two(tv_scalar_bits(type->scalar) - 1);
    TvInt lower = predicate->has_lower ? predicate->lower : -limit;
    TvInt upper = predicate->has_upper ? predicate->upper : limit - 1;
    tv_demand_class(check, type, TV_INTEGERS);
    tv_demand(check, -limit <= lower && lower <= upper && upper < limit,
              "bounds in order, and within the type's signed range");
}

static void check_divisor(const TvValidation *check, const TvPredicate *predicate, const TvType *type) {
    bool is_view = type->kind == TV_TYPE_TENSOR_VIEW;
    tv_demand_of(check, type, is_view || type->is_pointer || tv_type_is_integer(type),
                 "integers, pointers or a tensor_view");
    tv_demand(check, tv_is_power_of_two(predicate->divisor), "a divisor that is a power of two");
    if (predicate->every &&
        tv_demand(check, !is_view && predicate->along < type->rank, "`along` to be an axis of a tile"))
        tv_demand(check, predicate->every > 0 && predicate->every <= type->shape[predicate->along],
                  "`every` to fit in its axis");
}

static void check_groups(const TvValidation *check, const TvPredicate *predicate, const TvType *type) {
    tv_demand_of(check, type, type->is_pointer || tv_type_is_integer(type), "integers or pointers");
    for (int axis = 0; axis < type->rank; axis++)
        tv_demand(check, predicate->groups[axis] >= 0 && predicate->groups[axis] <= type->shape[axis],
                  "groups that fit in their axes");
}

void tv_check_assume(const TvValidation *check) {
    const TvPredicate *predicate = &check->op->attributes.predicate;
    const TvType *type = tv_result_type(check, 0);
    tv_demand_type(check, tv_operand_type(check, 0), type);
    switch (predicate->kind) {
    case TV_ASSUME_BOUNDED: check_bounds(check, predicate, type); break;
    case TV_ASSUME_DIV_BY: check_divisor(check, predicate, type); break;
    case TV_ASSUME_SAME_ELEMENTS: check_groups(check, predicate, type); break;
    }
}
