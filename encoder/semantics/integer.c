#include "encoder/semantics/encoding.h"

/* Beyond this a result counts as not modelled, which leaves room for the sums that an address adds. */
enum { MAX_MONOMIALS = 48, MAX_DEGREE = 5 };

/* One lane of one operation. */
typedef struct {
    TvEncoding *encoding;
    const TvOp *op;
    TvTerms lane;
    int width; /* of the first operand */
} Operation;

static TvTerm bits(const Operation *at, size_t position) {
    return tv_bits_of(at->encoding, tv_operand(at->op, position), at->lane);
}

static TvTerm read_as(const Operation *at, size_t position, bool is_unsigned) {
    return tv_integer_of(at->encoding, tv_operand(at->op, position), at->lane, is_unsigned);
}

static TvTerm truth(const Operation *at, size_t position) {
    return tv_truth_of(at->encoding, tv_operand(at->op, position), at->lane);
}

static TvTerm undefined(const Operation *at) {
    return tv_unmodelled(at->encoding, tv_result(at->op, 0), at->lane);
}

static TvTerm if_small(TvTerm term) {
    for (size_t i = 0; term && i < tv_monomial_count(term); i++)
        if (i == MAX_MONOMIALS || tv_degree(tv_monomial(term, i)) > MAX_DEGREE)
            return NULL;
    return term;
}

static TvTerm amount_fits(const Operation *at) {
    return tv_less(read_as(at, 1, true), tv_constant(at->encoding, at->width));
}

/* `shli` and `shri`. The specification says nothing of a shift by the width or more. */
static TvTerm shifted(const Operation *at, TvTerm value) {
    const bool is_left = at->op->code == TV_OP_SHLI;
    TvTerm amount = read_as(at, 1, true), first = is_left ? tv_constant(at->encoding, 1) : value;
    TvTerm result = tv_shift(first, amount, at->width, is_left ? tv_multiply : tv_divide);
    result = result && is_left ? tv_try_multiply(value, result) : result;
    return result ? tv_usually(amount_fits(at), result, undefined(at)) : NULL;
}

/* Multiplying by a truth is a choice, and stays linear. */
static TvTerm product_of(TvTerm a, TvTerm b) {
    if (tv_is_number(a) || tv_is_number(b) || !(tv_is_choice_of_numbers(a) || tv_is_choice_of_numbers(b)))
        return tv_try_multiply(a, b);
    const TvTerm *parts = (tv_is_choice_of_numbers(a) ? a : b)->arguments,
                 other = parts == a->arguments ? b : a;
    TvTerm then = tv_try_multiply(parts[1], other), otherwise = tv_try_multiply(parts[2], other);
    return then && otherwise ? tv_choose(parts[0], then, otherwise) : NULL;
}

/* The operations that wrap unless a flag says that they do not, here over the unbounded integers; or NULL. */
static TvTerm ring_operation(const Operation *at, TvTerm a, TvTerm b) {
    switch (at->op->code) {
    case TV_OP_ADDI: return if_small(tv_add(a, b));
    case TV_OP_SUBI: return if_small(tv_subtract(a, b));
    case TV_OP_MULI: return if_small(product_of(a, b));
    case TV_OP_NEGI: return if_small(tv_times(a, -1));
    case TV_OP_TRUNCI: return if_small(a);
    case TV_OP_SHLI: return if_small(shifted(at, a));
    default: return NULL;
    }
}

static TvTerm wrapping_result(const Operation *at) {
    TvTerm a = bits(at, 0), result = ring_operation(at, a, bits(at, at->op->operands.count - 1));
    const int width = tv_width(tv_result(at->op, 0));
    return !result || tv_range_within(result->range, tv_signed_range(width)) ? result
                                                                             : tv_reduce(result, width);
}

/* For d > 0: `divi` in its rounding mode, or `remi`, which has the sign of a. */
static TvTerm by_positive(const TvOp *op, TvTerm a, TvTerm d) {
    const bool is_remainder = op->code == TV_OP_REMI;
    TvTerm down = is_remainder ? tv_modulo(a, d) : tv_divide(a, d);
    if (is_remainder)
        return tv_usually(tv_not_negative(a), down, tv_times(tv_modulo(tv_times(a, -1), d), -1));
    if (op->attributes.rounding == TV_ROUND_NEGATIVE_INF)
        return down;
    TvTerm up = tv_divide(tv_add(a, tv_plus(d, -1)), d);
    return op->attributes.rounding == TV_ROUND_POSITIVE_INF ? up : tv_usually(tv_not_negative(a), down, up);
}

/* A zero divisor and MIN / -1 give any value. */
static TvTerm division(const Operation *at, TvTerm a, TvTerm d) {
    const TvRounding rounding = at->op->attributes.rounding;
    const bool is_directed = rounding == TV_ROUND_NEGATIVE_INF || rounding == TV_ROUND_POSITIVE_INF;
    if (at->op->code == TV_OP_DIVI && rounding != TV_ROUND_ZERO && !is_directed)
        return NULL;
    TvTerm usual = by_positive(at->op, a, d), magnitude = tv_times(d, -1);
    if (d->range.low > 0)
        return usual;
    TvTerm by_negative = by_positive(at->op, at->op->code == TV_OP_REMI ? a : tv_times(a, -1), magnitude);
    TvTerm overflows =
        tv_and(tv_is_zero(tv_plus(d, 1)), tv_is_zero(tv_plus(a, tv_power_of_two(at->width - 1))));
    TvTerm is_defined = tv_and(tv_positive(magnitude), tv_not(overflows));
    return tv_usually(tv_positive(d), usual, tv_choose(is_defined, by_negative, undefined(at)));
}

/* The operations that read both operands as integers, with the sign that they carry. */
static TvTerm on_integers(const Operation *at) {
    const bool is_unsigned = at->op->attributes.is_unsigned || at->op->code == TV_OP_MULHII;
    TvTerm a = read_as(at, 0, is_unsigned), b = read_as(at, 1, is_unsigned);
    if (at->op->code == TV_OP_MINI || at->op->code == TV_OP_MAXI)
        return at->op->code == TV_OP_MINI ? tv_minimum(a, b) : tv_maximum(a, b);
    if (at->op->code != TV_OP_MULHII)
        return division(at, a, b);
    TvTerm product = if_small(tv_try_multiply(a, b));
    return product ? tv_divide(product, tv_constant(at->encoding, tv_power_of_two(at->width))) : NULL;
}

/* `cmpi`. Unsigned, a < b is 0 <= a < b of the signed readings wherever b is not negative. */
static TvTerm comparison(const Operation *at) {
    const TvComparison kind = at->op->attributes.comparison;
    const bool is_reversed = kind == TV_GREATER || kind == TV_LESS_EQUAL,
               is_unsigned = at->op->attributes.is_unsigned;
    TvTerm a = read_as(at, is_reversed, false), b = read_as(at, !is_reversed, false);
    if (kind == TV_EQUAL || kind == TV_NOT_EQUAL)
        return kind == TV_EQUAL ? tv_equal(a, b) : tv_not(tv_equal(a, b));
    const bool is_below = is_unsigned && b->range.low >= 0;
    a = is_below ? a : read_as(at, is_reversed, is_unsigned);
    TvTerm holds = is_below ? tv_below(a, b) : tv_less(a, read_as(at, !is_reversed, is_unsigned));
    return kind == TV_LESS || kind == TV_GREATER ? holds : tv_not(holds);
}

/* a | b is a + b - (a & b), a ^ b is a + b - 2 * (a & b), and a & m is a - (a & ~m). */
static TvTerm bitwise(const Operation *at) {
    const TvOpcode code = at->op->code;
    if (at->width == 1) {
        TvTerm a = truth(at, 0), b = truth(at, 1);
        return tv_indicator(code == TV_OP_XORI ? tv_either(a, tv_not(b), b)
                                               : (code == TV_OP_ORI ? tv_or : tv_and)(a, b));
    }
    TvTerm a = bits(at, 0), b = bits(at, 1), mask = tv_is_number(a) ? a : b, other = mask == a ? b : a;
    const TvInt cleared = tv_is_number(mask) ? ~tv_wrap(mask, at->width)->constant : -1;
    TvTerm both = cleared >= 0 ? tv_bit_and(other, tv_constant(at->encoding, cleared), at->width) : NULL;
    both = both ? tv_subtract(other, both) : tv_bit_and(a, b, at->width);
    const int times = code == TV_OP_XORI ? 2 : 1;
    return if_small(code == TV_OP_ANDI ? both : tv_subtract(tv_add(a, b), tv_times(both, times)));
}

/* `offset` counts elements, and is signed. An odd one to 4-bit elements is undefined. */
static TvTerm offset_pointer(const Operation *at) {
    const int size = tv_scalar_storage_bits(tv_result(at->op, 0)->type->scalar);
    const bool is_wide = tv_width(tv_operand(at->op, 1)) == 64 && size >= 8;
    TvTerm address = bits(at, 0), offset = is_wide ? bits(at, 1) : read_as(at, 1, false);
    TvTerm moved = tv_add(address, tv_divide(tv_times(offset, size), tv_constant(at->encoding, 8)));
    return size < 8 ? tv_usually(tv_is_multiple(offset, 2), moved, undefined(at)) : moved;
}

static bool is_modelled(const TvType *type) {
    return type->kind == TV_TYPE_TILE && (type->is_pointer || tv_type_is_integer(type));
}

TvTerm tv_elementwise(TvEncoding *encoding, const TvOp *op, TvTerms lane) {
    if (!op->operands.count || !is_modelled(tv_operand(op, 0)->type))
        return NULL;
    const Operation *at = &(Operation){encoding, op, lane, tv_width(tv_operand(op, 0))};
    switch (op->code) {
    case TV_OP_ASSUME:
    case TV_OP_BITCAST:
    case TV_OP_PTR_TO_INT:
    case TV_OP_INT_TO_PTR:
    case TV_OP_PTR_TO_PTR: return bits(at, 0);
    case TV_OP_ADDI:
    case TV_OP_SUBI:
    case TV_OP_MULI:
    case TV_OP_NEGI:
    case TV_OP_SHLI:
    case TV_OP_TRUNCI: return wrapping_result(at);
    case TV_OP_EXTI: return read_as(at, 0, op->attributes.is_unsigned);
    case TV_OP_SHRI: return shifted(at, read_as(at, 0, op->attributes.is_unsigned));
    case TV_OP_DIVI:
    case TV_OP_REMI:
    case TV_OP_MINI:
    case TV_OP_MAXI:
    case TV_OP_MULHII: return on_integers(at);
    case TV_OP_ABSI: return tv_maximum(read_as(at, 0, false), tv_times(read_as(at, 0, false), -1));
    case TV_OP_ANDI:
    case TV_OP_ORI:
    case TV_OP_XORI: return bitwise(at);
    case TV_OP_CMPI: return tv_indicator(comparison(at));
    case TV_OP_OFFSET: return offset_pointer(at);
    case TV_OP_SELECT: {
        TvTerm condition = truth(at, 0), then = bits(at, 1);
        return tv_choose(condition, then, bits(at, 2));
    }
    default: return NULL;
    }
}

bool tv_is_annotated(const TvOp *op) {
    return op->code == TV_OP_ASSUME ? tv_result(op, 0)->type->kind == TV_TYPE_TILE
                                    : op->attributes.overflow != TV_WRAPS;
}

TvTerm tv_predicate_holds(const TvOp *assume, TvTerm value) {
    const TvPredicate *claim = &assume->attributes.predicate;
    const int width = tv_width(tv_result(assume, 0));
    const TvRange bounds = {claim->has_lower ? claim->lower : -TV_INFINITY,
                            claim->has_upper ? claim->upper : TV_INFINITY};
    if (claim->kind == TV_ASSUME_BOUNDED && width > 1)
        return tv_in_range(tv_wrap(value, width), bounds);
    const bool divides = claim->kind == TV_ASSUME_DIV_BY && claim->every <= 1;
    return divides ? tv_is_multiple(tv_wrap(value, width), claim->divisor) : value->logic->truth;
}

/* What the flags say. A part that cannot be put is left out, or if it is all `needed` makes the whole NULL.
 * The operand of `negi` is always signed, so its `no_wrap` is not taken to say that the operand is 0. */
static TvTerm does_not_wrap(TvEncoding *encoding, const TvOp *op, TvTerms lane, bool needed) {
    const Operation *at = &(Operation){encoding, op, lane, tv_width(tv_operand(op, 0))};
    TvTerm holds = op->code == TV_OP_SHLI ? amount_fits(at) : encoding->logic->truth;
    for (int is_unsigned = 0; is_unsigned <= (op->code != TV_OP_NEGI); is_unsigned++) {
        if (!(op->attributes.overflow & (is_unsigned ? TV_NO_UNSIGNED_WRAP : TV_NO_SIGNED_WRAP)))
            continue;
        const TvRange fitting =
            (is_unsigned ? tv_unsigned_range : tv_signed_range)(tv_width(tv_result(op, 0)));
        TvTerm a = read_as(at, 0, is_unsigned);
        TvTerm exact = ring_operation(at, a, read_as(at, op->operands.count - 1, is_unsigned));
        if (!exact && needed)
            return NULL;
        holds = exact ? tv_and(holds, tv_in_range(exact, fitting)) : holds;
    }
    return holds;
}

TvTerm tv_annotation_at(TvEncoding *encoding, const TvOp *op, TvTerms lane) {
    if (!is_modelled(tv_result(op, 0)->type))
        return encoding->logic->truth;
    return op->code == TV_OP_ASSUME ? tv_predicate_holds(op, tv_bits_of(encoding, tv_operand(op, 0), lane))
                                    : does_not_wrap(encoding, op, lane, false);
}

/* `same_elements`, and `div_by` with `every`: each compares a lane with the first of its group. */
static TvTerm relates_lanes(TvEncoding *encoding, const TvOp *assume, TvTerms lane) {
    const TvPredicate *claim = &assume->attributes.predicate;
    const TvValue *value = tv_operand(assume, 0);
    const bool counts_up = claim->kind == TV_ASSUME_DIV_BY;
    const int step = value->type->is_pointer ? tv_scalar_storage_bits(value->type->scalar) / 8 : 1;
    TvTerms start = {0};
    TvTerm gap = tv_bits_of(encoding, value, lane);
    for (size_t axis = 0; axis < lane.count; axis++) {
        const int64_t every = axis == (size_t)claim->along ? claim->every : 1;
        const int64_t group = counts_up ? every : claim->groups[axis];
        TvTerm place = tv_modulo(lane.items[axis], tv_constant(encoding, tv_max(group, 1)));
        tv_push(&start, tv_subtract(lane.items[axis], place));
        gap = tv_subtract(gap, tv_times(place, counts_up ? step : 0));
    }
    TvTerm first = tv_bits_of(encoding, value, start),
           starts_well = tv_is_multiple(first, counts_up ? claim->divisor : 1);
    return tv_and(starts_well, tv_is_zero(tv_wrap(tv_subtract(gap, first), tv_width(value))));
}

TvTerm tv_whole_annotation(TvEncoding *encoding, const TvOp *op) {
    const TvPredicate *claim = &op->attributes.predicate;
    const TvValue *value = tv_result(op, 0);
    if (value->type->kind != TV_TYPE_TILE)
        return tv_is_multiple(tv_view_base(encoding, value), claim->divisor);
    const TvTerms lane = tv_any_lane(encoding, value->type);
    if (op->code != TV_OP_ASSUME)
        return does_not_wrap(encoding, op, lane, true);
    if (tv_width(value) == 1 || !is_modelled(value->type))
        return NULL;
    const bool is_about_lanes = claim->kind == TV_ASSUME_SAME_ELEMENTS || claim->every > 1;
    return is_about_lanes ? relates_lanes(encoding, op, lane) : tv_annotation_at(encoding, op, lane);
}
