#include "encoder/semantics/term.h"

/* term == radix * quotient + remainder, where the constant leaves less than the radix over. */
static TvSplit digits_of(TvTerm term, TvInt radix) {
    const TvInt low = tv_floor_modulo(term->constant, radix);
    const TvSplit split = tv_split_by_number(tv_plus(term, -low), radix);
    return (TvSplit){split.quotient, tv_plus(split.remainder, low)};
}

/* The greatest factor g of the divisor with which the term is g*a + r for 0 <= r < g; else 1. */
static TvInt radix_of(TvTerm term, TvInt divisor) {
    TvInt best = 1;
    for (size_t i = 0; i < tv_monomial_count(term); i++) {
        const TvInt radix = tv_gcd(tv_coefficient(term, i), divisor);
        if (radix > best && tv_range_within(digits_of(term, radix).remainder->range, (TvRange){0, radix - 1}))
            best = radix;
    }
    return best;
}

/* (g*a + r) / (g*c) is a / c when 0 <= r < g. Lane numbers and bit fields have this form. */
static TvSplit divide_by_number(TvTerm dividend, TvInt divisor) {
    TV_REQUIRE(divisor > 0);
    const TvSplit whole = digits_of(dividend, divisor);
    TvTerm rest = whole.remainder;
    const TvRange laps = tv_range_divide(rest->range, tv_point(divisor));
    if (laps.low == laps.high)
        return (TvSplit){tv_plus(whole.quotient, laps.low), tv_plus(rest, -laps.low * divisor)};
    const TvInt radix = radix_of(rest, divisor);
    if (radix == 1) {
        TvTerms operands = TV_TERMS(rest, tv_number(rest->logic, divisor));
        TvTerm quotient = tv_atom(TV_TERM_DIVIDE, operands, 0),
               remainder = tv_atom(TV_TERM_MODULO, operands, 0);
        return (TvSplit){tv_add(whole.quotient, quotient), remainder};
    }
    const TvSplit low = digits_of(rest, radix), high = divide_by_number(low.quotient, divisor / radix);
    return (TvSplit){tv_add(whole.quotient, high.quotient),
                     tv_add(tv_times(high.remainder, radix), low.remainder)};
}

/* NULL unless the divisor is one positive monomial that leaves nothing over. */
static TvTerm exact_quotient(TvTerm dividend, TvTerm divisor) {
    if (divisor->range.low < 1 || divisor->constant || tv_monomial_count(divisor) != 1)
        return NULL;
    TvSplit split = tv_split(dividend, tv_coefficient(divisor, 0), tv_monomial(divisor, 0));
    return tv_is_value(split.remainder, 0) ? split.quotient : NULL;
}

TvTerm tv_divide(TvTerm dividend, TvTerm divisor) {
    if (tv_is_value(divisor, 0) || tv_is_value(dividend, 0))
        return tv_number(dividend->logic, 0);
    const TvInt sign = divisor->constant < 0 ? -1 : 1;
    if (tv_is_number(divisor))
        return divide_by_number(tv_times(dividend, sign), sign * divisor->constant).quotient;
    TvTerm exact = exact_quotient(dividend, divisor);
    return exact ? exact : tv_atom(TV_TERM_DIVIDE, TV_TERMS(dividend, divisor), 0);
}

TvTerm tv_modulo(TvTerm dividend, TvTerm divisor) {
    if (tv_is_value(divisor, 0) || tv_is_value(dividend, 0))
        return dividend;
    if (!tv_is_number(divisor))
        return exact_quotient(dividend, divisor) ? tv_number(dividend->logic, 0)
                                                 : tv_atom(TV_TERM_MODULO, TV_TERMS(dividend, divisor), 0);
    TvInt sign = divisor->constant < 0 ? -1 : 1, magnitude = tv_abs(divisor->constant);
    if (magnitude > 1 && (magnitude & (magnitude - 1)) == 0)
        dividend = tv_reduce(dividend, tv_bit_length(magnitude - 1));
    return tv_times(divide_by_number(tv_times(dividend, sign), magnitude).remainder, sign);
}

TvTerm tv_is_multiple(TvTerm term, TvInt divisor) {
    return tv_is_zero(tv_modulo(term, tv_number(term->logic, tv_max(divisor, 1))));
}

/* Kernels and contracts write the first form. */
TvTerm tv_divide_up(TvTerm dividend, TvTerm divisor) {
    TvTerm usual = tv_divide(tv_add(dividend, tv_plus(divisor, -1)), divisor);
    if (divisor->range.low > 0)
        return usual;
    return tv_usually(tv_positive(divisor), usual, tv_times(tv_divide(tv_times(dividend, -1), divisor), -1));
}

TvTerm tv_minimum(TvTerm a, TvTerm b) {
    TvRange difference = tv_subtract(a, b)->range;
    if (difference.high <= 0 || difference.low >= 0)
        return difference.high <= 0 ? a : b;
    return tv_atom(TV_TERM_MINIMUM, a->digest < b->digest ? TV_TERMS(a, b) : TV_TERMS(b, a), 0);
}

TvTerm tv_maximum(TvTerm a, TvTerm b) {
    TvTerm negated = tv_times(a, -1);
    return tv_times(tv_minimum(negated, tv_times(b, -1)), -1);
}

static TvTerm choice(TvTerm condition, TvTerm then, TvTerm otherwise, bool is_expected) {
    if (then->kind == TV_TERM_CHOICE && then->arguments[0] == condition)
        then = then->arguments[1];
    if (otherwise->kind == TV_TERM_CHOICE && otherwise->arguments[0] == condition)
        otherwise = otherwise->arguments[2];
    if (tv_is_true(condition) || tv_is_false(condition) || then == otherwise)
        return tv_is_false(condition) ? otherwise : then;
    const TvTerm parts[] = {condition, then, otherwise};
    struct TvTermNode node = {
        .kind = TV_TERM_CHOICE, .count = 3, .arguments = parts, .is_expected = is_expected};
    return tv_intern(then->logic, node);
}

/* What both branches add is taken out, so that a pointer keeps its base and a counter its step. */
TvTerm tv_choose(TvTerm condition, TvTerm then, TvTerm otherwise) {
    TvSum sum;
    tv_sum_start(&sum, then->logic);
    for (size_t i = 0; i < tv_monomial_count(then); i++)
        if (tv_coefficient_of(otherwise, tv_monomial(then, i)) == tv_coefficient(then, i))
            tv_sum_add(&sum, tv_coefficient(then, i), tv_monomial(then, i));
    TvTerm common = tv_sum_finish(&sum);
    then = tv_subtract(then, common);
    return tv_add(common, choice(condition, then, tv_subtract(otherwise, common), false));
}

TvTerm tv_usually(TvTerm condition, TvTerm then, TvTerm otherwise) {
    return choice(condition, then, otherwise, true);
}

TvTerm tv_indicator(TvTerm formula) {
    TvTerm one = tv_number(formula->logic, 1);
    return choice(formula, one, tv_number(formula->logic, 0), false);
}

TvTerm tv_shift(TvTerm term, TvTerm amount, int limit, TvTerm (*apply)(TvTerm, TvTerm)) {
    TvTerm result = NULL;
    for (TvInt count = tv_min(amount->range.high, limit - 1); count >= tv_max(amount->range.low, 0);
         count--) {
        TvTerm shifted = apply(term, tv_number(term->logic, tv_power_of_two((int)count)));
        result = result ? tv_choose(tv_is_zero(tv_plus(amount, -count)), shifted, result) : shifted;
    }
    return result;
}

static TvInt wrap_number(TvInt value, int bits) {
    TvInt half = tv_power_of_two(bits - 1);
    return tv_floor_modulo(value + half, 2 * half) - half;
}

/* A coefficient is left alone while it fits either reading, so that 2**31 * x keeps its sign. */
static TvInt reduce_coefficient(TvInt value, int bits) {
    return tv_abs(value) < tv_power_of_two(bits) ? value : wrap_number(value, bits);
}

/* What a wrap or an unsigned reading was applied to, if the two agree in the low bits; else the atom. */
static TvTerm unwrapped(TvTerm factor, int bits) {
    if (factor->kind == TV_TERM_WRAP && factor->bits >= bits)
        return factor->arguments[0];
    if (factor->kind != TV_TERM_CHOICE)
        return factor;
    TvTerm gap = tv_subtract(factor->arguments[1], factor->arguments[2]);
    return tv_is_number(gap) && gap->constant % tv_power_of_two(bits) == 0 ? factor->arguments[1] : factor;
}

/* The same low bits as coefficient * monomial. An even coefficient makes high bits of the factors not matter.
 */
static TvTerm unwrapped_monomial(TvTerm monomial, TvInt coefficient, int bits) {
    const int bits_that_matter = bits - tv_bit_length(tv_gcd(coefficient, tv_power_of_two(bits))) + 1;
    TvTerm product = tv_number(monomial->logic, coefficient);
    for (size_t i = 0; product && i < tv_degree(monomial); i++)
        product = tv_try_multiply(product, unwrapped(tv_factor(monomial, i), bits_that_matter));
    return product;
}

TvTerm tv_reduce(TvTerm term, int bits) {
    TV_REQUIRE(0 < bits && bits < 120);
    TvSum sum;
    tv_sum_start(&sum, term->logic);
    sum.constant = (tv_is_number(term) ? wrap_number : reduce_coefficient)(term->constant, bits);
    for (size_t i = 0; i < tv_monomial_count(term); i++) {
        TvTerm monomial = tv_monomial(term, i), plain = NULL;
        const TvInt coefficient = reduce_coefficient(tv_coefficient(term, i), bits);
        for (size_t j = 0; j < tv_degree(monomial) && coefficient && !plain; j++)
            if (tv_factor(monomial, j)->kind == TV_TERM_WRAP ||
                tv_factor(monomial, j)->kind == TV_TERM_CHOICE)
                plain = unwrapped_monomial(monomial, coefficient, bits);
        tv_sum_add(&sum, plain ? 1 : coefficient, plain ? plain : monomial);
    }
    TvTerm reduced = sum.overflowed ? term : tv_sum_finish(&sum);
    return reduced == term ? term : tv_reduce(reduced, bits);
}

TvTerm tv_wrap(TvTerm term, int bits) {
    TvRange fitting = tv_signed_range(bits);
    if (tv_range_within(term->range, fitting))
        return term;
    term = tv_reduce(term, bits);
    TvRange laps = tv_range_divide(tv_plus(term, -fitting.low)->range, tv_point(tv_power_of_two(bits)));
    if (laps.low == laps.high)
        return tv_plus(term, -laps.low * tv_power_of_two(bits));
    if (tv_is_choice_of_numbers(term)) {
        TvTerm then = tv_wrap(term->arguments[1], bits);
        return tv_choose(term->arguments[0], then, tv_wrap(term->arguments[2], bits));
    }
    TvInt scale = tv_gcd(tv_gcd(tv_content(term), term->constant), tv_power_of_two(bits - 1));
    if (scale > 1)
        return tv_times(tv_wrap(tv_split_by_number(term, scale).quotient, bits - tv_bit_length(scale) + 1),
                        scale);
    return tv_atom(TV_TERM_WRAP, TV_TERMS(term), bits);
}

TvTerm tv_wrap_unsigned(TvTerm term, int bits) {
    if (tv_range_within(term->range, tv_unsigned_range(bits)))
        return term;
    TvTerm value = tv_wrap(term, bits);
    TvTerm is_small = tv_not_negative(value);
    return tv_usually(is_small, value, tv_plus(value, tv_power_of_two(bits)));
}

/* Each run of ones in the mask, from bit `from` up to but not including `to`, is a quotient's remainder. */
static TvTerm apply_mask(TvTerm term, TvInt mask) {
    TvTerm masked = tv_number(term->logic, 0);
    for (int from = 0, to = 0; mask >> from; from = ++to) {
        while (mask >> to & 1)
            to++;
        if (to == from)
            continue;
        TvTerm shifted = tv_divide(tv_reduce(term, to), tv_number(term->logic, tv_power_of_two(from)));
        TvTerm field = tv_modulo(shifted, tv_number(term->logic, tv_power_of_two(to - from)));
        masked = tv_add(masked, tv_times(field, tv_power_of_two(from)));
    }
    return masked;
}

TvTerm tv_bit_and(TvTerm a, TvTerm b, int bits) {
    if (a->range.low >= 0)
        bits = (int)tv_min(bits, tv_bit_length(a->range.high));
    if (b->range.low >= 0)
        bits = (int)tv_min(bits, tv_bit_length(b->range.high));
    if (bits == 0)
        return tv_number(a->logic, 0);
    a = tv_reduce(a, bits);
    b = tv_reduce(b, bits);
    TvInt ones = tv_power_of_two(bits) - 1;
    if (tv_is_number(a) || tv_is_number(b))
        return tv_is_number(a) ? apply_mask(b, a->constant & ones) : apply_mask(a, b->constant & ones);
    if (a == b)
        return apply_mask(a, ones);
    return tv_atom(TV_TERM_BIT_AND, a->digest < b->digest ? TV_TERMS(a, b) : TV_TERMS(b, a), bits);
}
