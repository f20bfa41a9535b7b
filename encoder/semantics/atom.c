#include "encoder/semantics/atom.h"

TvTerm tv_atom(TvTermKind kind, TvTerms arguments, int bits) {
    TvLogic *logic = arguments.items[0]->logic;
    return tv_intern(logic,
                     (struct TvTermNode){
                         .kind = kind, .count = arguments.count, .arguments = arguments.items, .bits = bits});
}

typedef struct {
    TvTerm quotient, remainder;
} Division;

static Division divide_by_number(TvTerm dividend, TvInt divisor);

/* (g*a + r) / (g*c) is a / c when 0 <= r < g. Lane numbers and bit fields have this form. The greatest g is
 * taken. */
static bool divide_out_low_digit(TvTerm dividend, TvInt divisor, Division *result) {
    TvInt best = 1;
    Division digits = {0};
    for (size_t i = 0; i < tv_monomial_count(dividend); i++) {
        TvInt radix = tv_gcd(tv_coefficient(dividend, i), divisor);
        if (radix <= best)
            continue;
        TvInt low = tv_floor_modulo(dividend->constant, radix);
        TvSplit split = tv_split_by_number(tv_plus(dividend, -low), radix);
        TvTerm digit = tv_plus(split.remainder, low);
        if (tv_range_within(digit->range, (TvRange){0, radix - 1})) {
            best = radix;
            digits = (Division){split.quotient, digit};
        }
    }
    if (best == 1)
        return false;
    Division high = divide_by_number(digits.quotient, divisor / best);
    *result = (Division){high.quotient, tv_add(tv_times(high.remainder, best), digits.remainder)};
    return true;
}

static Division divide_by_number(TvTerm dividend, TvInt divisor) {
    TvLogic *logic = dividend->logic;
    TvInt low = tv_floor_modulo(dividend->constant, divisor);
    TvSplit split = tv_split_by_number(tv_plus(dividend, -low), divisor);
    TvTerm rest = tv_plus(split.remainder, low);
    TvRange quotients = tv_range_divide(rest->range, tv_point(divisor));
    Division result;
    if (quotients.low == quotients.high) {
        result = (Division){tv_number(logic, quotients.low), tv_plus(rest, -quotients.low * divisor)};
    } else if (!divide_out_low_digit(rest, divisor, &result)) {
        TvTerms operands = TV_TERMS(rest, tv_number(logic, divisor));
        result = (Division){tv_atom(TV_TERM_DIVIDE, operands, 0), tv_atom(TV_TERM_MODULO, operands, 0)};
    }
    result.quotient = tv_add(split.quotient, result.quotient);
    return result;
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
    if (!tv_is_number(divisor)) {
        TvTerm exact = exact_quotient(dividend, divisor);
        return exact ? exact : tv_atom(TV_TERM_DIVIDE, TV_TERMS(dividend, divisor), 0);
    }
    return divide_by_number(tv_times(dividend, divisor->constant < 0 ? -1 : 1), tv_abs(divisor->constant))
        .quotient;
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

TvTerm tv_divide_up(TvTerm dividend, TvTerm divisor) {
    /* Kernels and contracts write the first form. */
    TvTerm usual = tv_divide(tv_add(dividend, tv_plus(divisor, -1)), divisor);
    TvTerm is_positive = tv_positive(divisor);
    if (tv_is_true(is_positive))
        return usual;
    return tv_usually(is_positive, usual, tv_times(tv_divide(tv_times(dividend, -1), divisor), -1));
}

TvTerm tv_minimum(TvTerm a, TvTerm b) {
    TvRange difference = tv_subtract(a, b)->range;
    if (difference.high <= 0 || difference.low >= 0)
        return difference.high <= 0 ? a : b;
    return tv_atom(TV_TERM_MINIMUM, a->id < b->id ? TV_TERMS(a, b) : TV_TERMS(b, a), 0);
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
    if (tv_is_true(condition) || then == otherwise)
        return then;
    if (tv_is_false(condition))
        return otherwise;
    return tv_intern(then->logic, (struct TvTermNode){.kind = TV_TERM_CHOICE,
                                                      .count = 3,
                                                      .arguments = (TvTerm[]){condition, then, otherwise},
                                                      .is_expected = is_expected});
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

TvTerm tv_two_to_the(TvTerm exponent, int limit) {
    TvTerm power = NULL;
    for (TvInt count = tv_min(exponent->range.high, limit - 1); count >= tv_max(exponent->range.low, 0);
         count--) {
        TvTerm value = tv_number(exponent->logic, tv_power_of_two((int)count));
        power = power ? tv_choose(tv_is_zero(tv_plus(exponent, -count)), value, power) : value;
    }
    return power;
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

static TvTerm unwrapped_monomial(TvTerm monomial, TvInt coefficient, int bits) {
    int bits_that_matter = bits - tv_bit_length(tv_gcd(coefficient, tv_power_of_two(bits))) + 1;
    TvTerm product = tv_number(monomial->logic, coefficient);
    for (size_t i = 0; product && i < tv_degree(monomial); i++)
        product = tv_try_multiply(product, unwrapped(tv_factor(monomial, i), bits_that_matter));
    return product;
}

static bool may_unwrap(TvTerm monomial) {
    for (size_t i = 0; i < tv_degree(monomial); i++)
        if (tv_factor(monomial, i)->kind == TV_TERM_WRAP || tv_factor(monomial, i)->kind == TV_TERM_CHOICE)
            return true;
    return false;
}

TvTerm tv_reduce(TvTerm term, int bits) {
    TvSum sum;
    tv_sum_start(&sum, term->logic);
    sum.constant =
        tv_is_number(term) ? wrap_number(term->constant, bits) : reduce_coefficient(term->constant, bits);
    for (size_t i = 0; i < tv_monomial_count(term); i++) {
        TvTerm monomial = tv_monomial(term, i);
        TvInt coefficient = reduce_coefficient(tv_coefficient(term, i), bits);
        TvTerm plain =
            coefficient && may_unwrap(monomial) ? unwrapped_monomial(monomial, coefficient, bits) : NULL;
        tv_sum_add(&sum, plain ? 1 : coefficient, plain ? plain : monomial);
    }
    if (sum.overflowed)
        return term;
    TvTerm reduced = tv_sum_finish(&sum);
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
    if (term->kind == TV_TERM_CHOICE && tv_is_number(term->arguments[1]) &&
        tv_is_number(term->arguments[2])) {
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

/* Bits `from` up to but not including `to`, moved down to the start. */
static TvTerm bit_field(TvTerm term, int from, int to) {
    TvTerm shifted = tv_divide(tv_reduce(term, to), tv_number(term->logic, tv_power_of_two(from)));
    return tv_modulo(shifted, tv_number(term->logic, tv_power_of_two(to - from)));
}

static TvTerm apply_mask(TvTerm term, TvInt mask) {
    TvTerm masked = tv_number(term->logic, 0);
    for (int from = 0; mask >> from; from++) {
        int to = from;
        while (mask >> to & 1)
            to++;
        if (to > from)
            masked = tv_add(masked, tv_times(bit_field(term, from, to), tv_power_of_two(from)));
        from = to;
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
    return tv_atom(TV_TERM_BIT_AND, a->id < b->id ? TV_TERMS(a, b) : TV_TERMS(b, a), bits);
}
