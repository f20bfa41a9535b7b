#include "encoder/semantics/integer.h"

#include "encoder/semantics/value.h"

/* Beyond this a result counts as not modelled, which leaves room for the sums that an address adds. */
enum { MAX_MONOMIALS = 48, MAX_DEGREE = 5 };

typedef struct {
    TvEncoding *encoding;
    const TvOp *op;
    TvTerms lane;
    int width; /* of the first operand */
} Operation;

static TvTerm bits(const Operation *operation, size_t position) {
    return tv_bits_of(operation->encoding, tv_operand(operation->op, position), operation->lane);
}

static TvTerm read_as(const Operation *operation, size_t position, bool is_unsigned) {
    return tv_integer_of(operation->encoding, tv_operand(operation->op, position), operation->lane,
                         is_unsigned);
}

static TvTerm integer(const Operation *operation, size_t position) {
    return read_as(operation, position, operation->op->attributes.is_unsigned);
}

static TvTerm truth(const Operation *operation, size_t position) {
    return tv_truth_of(operation->encoding, tv_operand(operation->op, position), operation->lane);
}

static TvTerm undefined(const Operation *operation) {
    return tv_unmodelled(operation->encoding, tv_result(operation->op, 0), operation->lane);
}

static TvTerm if_defined(const Operation *operation, TvTerm condition, TvTerm value) {
    return tv_is_true(condition) ? value : tv_usually(condition, value, undefined(operation));
}

static TvTerm if_small(TvTerm term) {
    if (!term || tv_monomial_count(term) > MAX_MONOMIALS)
        return NULL;
    for (size_t i = 0; i < tv_monomial_count(term); i++)
        if (tv_degree(tv_monomial(term, i)) > MAX_DEGREE)
            return NULL;
    return term;
}

/* A shift by the width or more is undefined. */
static TvTerm if_amount_fits(const Operation *operation, TvTerm result) {
    TvTerm fits = tv_less(read_as(operation, 1, true), tv_constant(operation->encoding, operation->width));
    return result ? if_defined(operation, fits, result) : NULL;
}

static TvTerm shifted_left(const Operation *operation, TvTerm value) {
    TvTerm power = tv_two_to_the(read_as(operation, 1, true), operation->width);
    return if_amount_fits(operation, power ? tv_try_multiply(value, power) : NULL);
}

/* A case for each amount keeps the divisors constant. */
static TvTerm shifted_right(const Operation *operation) {
    TvTerm value = integer(operation, 0), amount = read_as(operation, 1, true), result = NULL;
    for (int count = (int)tv_min(amount->range.high, operation->width - 1);
         count >= amount->range.low && count >= 0; count--) {
        TvTerm shifted = tv_divide(value, tv_constant(operation->encoding, tv_power_of_two(count)));
        result = result ? tv_choose(tv_is_zero(tv_plus(amount, -count)), shifted, result) : shifted;
    }
    return if_amount_fits(operation, result);
}

static bool is_choice_of_numbers(TvTerm term) {
    return term->kind == TV_TERM_CHOICE && tv_is_number(term->arguments[1]) &&
           tv_is_number(term->arguments[2]);
}

/* Multiplying by a truth is a choice, and stays linear. */
static TvTerm product_of(TvTerm a, TvTerm b) {
    if (tv_is_number(a) || tv_is_number(b) || !(is_choice_of_numbers(a) || is_choice_of_numbers(b)))
        return tv_try_multiply(a, b);
    TvTerm choice = is_choice_of_numbers(a) ? a : b, other = choice == a ? b : a;
    TvTerm then = tv_try_multiply(choice->arguments[1], other),
           otherwise = tv_try_multiply(choice->arguments[2], other);
    return then && otherwise ? tv_choose(choice->arguments[0], then, otherwise) : NULL;
}

static TvTerm ring_operation(const Operation *operation, TvTerm a, TvTerm b) {
    switch (operation->op->code) {
    case TV_OP_ADDI: return tv_add(a, b);
    case TV_OP_SUBI: return tv_subtract(a, b);
    case TV_OP_MULI: return product_of(a, b);
    case TV_OP_NEGI: return tv_times(a, -1);
    case TV_OP_TRUNCI: return a;
    case TV_OP_SHLI: return shifted_left(operation, a);
    default: return NULL;
    }
}

TvTerm tv_exact_result(TvEncoding *encoding, const TvOp *op, TvTerms lane, bool is_unsigned) {
    Operation operation = {encoding, op, lane, tv_width(tv_operand(op, 0))};
    TvTerm a = read_as(&operation, 0, is_unsigned);
    return if_small(ring_operation(&operation, a, read_as(&operation, op->operands.count - 1, is_unsigned)));
}

static TvTerm wrapping_result(const Operation *operation) {
    TvTerm a = bits(operation, 0);
    TvTerm result =
        if_small(ring_operation(operation, a, bits(operation, operation->op->operands.count - 1)));
    int width = tv_width(tv_result(operation->op, 0));
    return !result || tv_range_within(result->range, tv_signed_range(width)) ? result
                                                                             : tv_reduce(result, width);
}

/* The quotient of a by d > 0 in a rounding mode. */
static TvTerm rounded_quotient(TvTerm a, TvTerm d, TvRounding rounding) {
    TvTerm down = tv_divide(a, d);
    if (rounding == TV_ROUND_NEGATIVE_INF)
        return down;
    TvTerm up = tv_divide(tv_add(a, tv_plus(d, -1)), d);
    return rounding == TV_ROUND_POSITIVE_INF ? up : tv_usually(tv_not_negative(a), down, up);
}

/* The remainder of a by d > 0, with the sign of a. */
static TvTerm truncated_remainder(TvTerm a, TvTerm d) {
    TvTerm plain = tv_modulo(a, d);
    return tv_usually(tv_not_negative(a), plain, tv_times(tv_modulo(tv_times(a, -1), d), -1));
}

/* A zero divisor and MIN / -1 give any value. */
static TvTerm division(const Operation *operation) {
    TvTerm a = integer(operation, 0), d = integer(operation, 1);
    bool is_remainder = operation->op->code == TV_OP_REMI;
    TvRounding rounding = operation->op->attributes.rounding;
    if (!is_remainder && rounding != TV_ROUND_ZERO && rounding != TV_ROUND_NEGATIVE_INF &&
        rounding != TV_ROUND_POSITIVE_INF)
        return NULL;
    TvTerm usual = is_remainder ? truncated_remainder(a, d) : rounded_quotient(a, d, rounding);
    TvTerm is_positive = tv_positive(d);
    if (tv_is_true(is_positive))
        return usual;
    TvTerm magnitude = tv_times(d, -1);
    TvTerm by_negative = is_remainder ? truncated_remainder(a, magnitude)
                                      : rounded_quotient(tv_times(a, -1), magnitude, rounding);
    TvTerm overflows =
        tv_and(tv_is_zero(tv_plus(d, 1)), tv_is_zero(tv_plus(a, tv_power_of_two(operation->width - 1))));
    TvTerm is_defined = tv_and(tv_positive(magnitude), tv_not(overflows));
    return tv_usually(is_positive, usual, tv_choose(is_defined, by_negative, undefined(operation)));
}

static TvTerm comparison(const Operation *operation) {
    TvComparison kind = operation->op->attributes.comparison;
    bool is_equality = kind == TV_EQUAL || kind == TV_NOT_EQUAL,
         is_reversed = kind == TV_GREATER || kind == TV_LESS_EQUAL;
    bool is_unsigned = operation->op->attributes.is_unsigned && !is_equality;
    TvTerm a = read_as(operation, is_reversed, false), b = read_as(operation, !is_reversed, false),
           holds = NULL;
    if (is_equality) {
        holds = tv_equal(a, b);
    } else if (is_unsigned && b->range.low >= 0) {
        holds = tv_below(a, b);
    } else {
        a = read_as(operation, is_reversed, is_unsigned);
        holds = tv_less(a, read_as(operation, !is_reversed, is_unsigned));
    }
    return kind == TV_EQUAL || kind == TV_LESS || kind == TV_GREATER ? holds : tv_not(holds);
}

/* a | b is a + b - (a & b), and a ^ b is a + b - 2 * (a & b). */
static TvTerm bitwise(const Operation *operation) {
    TvOpcode code = operation->op->code;
    if (operation->width == 1) {
        TvTerm a = truth(operation, 0), b = truth(operation, 1);
        return tv_indicator(code == TV_OP_ANDI  ? tv_and(a, b)
                            : code == TV_OP_ORI ? tv_or(a, b)
                                                : tv_either(a, tv_not(b), b));
    }
    TvTerm a = bits(operation, 0), b = bits(operation, 1), both = NULL;
    if (tv_is_number(a) || tv_is_number(b)) {
        TvTerm mask = tv_wrap(tv_is_number(a) ? a : b, operation->width), other = tv_is_number(a) ? b : a;
        if (mask->constant < 0)
            both = tv_subtract(other, tv_bit_and(other, tv_constant(operation->encoding, ~mask->constant),
                                                 operation->width));
    }
    both = both ? both : tv_bit_and(a, b, operation->width);
    return if_small(
        code == TV_OP_ANDI ? both : tv_subtract(tv_add(a, b), tv_times(both, code == TV_OP_ORI ? 1 : 2)));
}

static TvTerm high_half(const Operation *operation) {
    TvTerm a = read_as(operation, 0, true),
           product = if_small(tv_try_multiply(a, read_as(operation, 1, true)));
    return product ? tv_divide(product, tv_constant(operation->encoding, tv_power_of_two(operation->width)))
                   : NULL;
}

TvTerm tv_is_even(TvTerm term) {
    return tv_is_zero(tv_modulo(term, tv_number(term->logic, 2)));
}

/* An odd offset to 4-bit elements is undefined. */
static TvTerm offset_pointer(const Operation *operation) {
    int element_bits = tv_scalar_storage_bits(tv_result(operation->op, 0)->type->scalar);
    TvTerm address = bits(operation, 0);
    bool is_wide = tv_width(tv_operand(operation->op, 1)) == 64 && element_bits >= 8;
    TvTerm offset = is_wide ? bits(operation, 1) : read_as(operation, 1, false);
    TvTerm moved =
        tv_add(address, tv_divide(tv_times(offset, element_bits), tv_constant(operation->encoding, 8)));
    return element_bits < 8 ? if_defined(operation, tv_is_even(offset), moved) : moved;
}

static TvTerm selection(const Operation *operation) {
    TvTerm condition = truth(operation, 0), then = bits(operation, 1);
    return tv_choose(condition, then, bits(operation, 2));
}

static TvTerm extremum(const Operation *operation) {
    TvTerm a = integer(operation, 0), b = integer(operation, 1);
    return operation->op->code == TV_OP_MINI ? tv_minimum(a, b) : tv_maximum(a, b);
}

TvTerm tv_elementwise(TvEncoding *encoding, const TvOp *op, TvTerms lane) {
    const TvType *type = op->operands.count ? tv_operand(op, 0)->type : NULL;
    if (!type || type->kind != TV_TYPE_TILE || !(type->is_pointer || tv_type_is_integer(type)))
        return NULL;
    Operation operation = {encoding, op, lane, tv_width(tv_operand(op, 0))};
    switch (op->code) {
    case TV_OP_ASSUME:
    case TV_OP_BITCAST:
    case TV_OP_PTR_TO_INT:
    case TV_OP_INT_TO_PTR:
    case TV_OP_PTR_TO_PTR: return bits(&operation, 0);
    case TV_OP_ADDI:
    case TV_OP_SUBI:
    case TV_OP_MULI:
    case TV_OP_NEGI:
    case TV_OP_SHLI:
    case TV_OP_TRUNCI: return wrapping_result(&operation);
    case TV_OP_EXTI: return integer(&operation, 0);
    case TV_OP_DIVI:
    case TV_OP_REMI: return division(&operation);
    case TV_OP_SHRI: return shifted_right(&operation);
    case TV_OP_MINI:
    case TV_OP_MAXI: return extremum(&operation);
    case TV_OP_ABSI:
        return tv_maximum(read_as(&operation, 0, false), tv_times(read_as(&operation, 0, false), -1));
    case TV_OP_MULHII: return high_half(&operation);
    case TV_OP_ANDI:
    case TV_OP_ORI:
    case TV_OP_XORI: return bitwise(&operation);
    case TV_OP_CMPI: return tv_indicator(comparison(&operation));
    case TV_OP_SELECT: return selection(&operation);
    case TV_OP_OFFSET: return offset_pointer(&operation);
    default: return NULL;
    }
}
