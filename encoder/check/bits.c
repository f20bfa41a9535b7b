#include "encoder/check/bits.h"

#include "base/error.h"

static Z3_ast numeral(const TvBlaster *blaster, TvInt value, unsigned width) {
    const char *digits =
        tv_int_text(blaster->known->arena, tv_floor_modulo(value, tv_power_of_two((int)width)));
    return Z3_mk_numeral(blaster->z3, digits, Z3_mk_bv_sort(blaster->z3, width));
}

static Z3_ast resized(const TvBlaster *blaster, Z3_ast value, unsigned to) {
    const unsigned from = Z3_get_bv_sort_size(blaster->z3, Z3_get_sort(blaster->z3, value));
    return to < from ? Z3_mk_extract(blaster->z3, to - 1, 0, value)
                     : Z3_mk_sign_ext(blaster->z3, to - from, value);
}

static Z3_ast low_bits(TvBlaster *blaster, TvTerm term, unsigned width);

static Z3_ast plus_multiple(const TvBlaster *blaster, Z3_ast sum, TvInt scale, Z3_ast part, unsigned width) {
    part = Z3_mk_bvmul(blaster->z3, numeral(blaster, tv_abs(scale), width), part);
    return (scale > 0 ? Z3_mk_bvadd : Z3_mk_bvsub)(blaster->z3, sum, part);
}

/* k * (a + b - 2 * (a & b)) is k * (a ^ b), which needs no carries: in the bits that the `and` covers, and in
 * all if one operand has no others. NULL for a sum without such a part. */
static Z3_ast with_xor(TvBlaster *blaster, TvTerm sum, unsigned width) {
    for (size_t i = sum->count; i-- > 0;) {
        TvTerm both = sum->arguments[i];
        if (both->kind != TV_TERM_BIT_AND || sum->coefficients[i] % 2 != 0)
            continue;
        TvTerm a = both->arguments[0], b = both->arguments[1];
        const TvInt k = -sum->coefficients[i] / 2;
        TvTerm rest = tv_subtract(sum, tv_times(tv_subtract(tv_add(a, b), tv_times(both, 2)), k));
        if (tv_monomial_count(rest) + 1 < sum->count &&
            (width <= (unsigned)both->bits || tv_range_within(a->range, both->range) ||
             tv_range_within(b->range, both->range)))
            return plus_multiple(
                blaster, low_bits(blaster, rest, width), k,
                Z3_mk_bvxor(blaster->z3, low_bits(blaster, a, width), low_bits(blaster, b, width)), width);
    }
    return NULL;
}

/* The term modulo 2^width; from its own width on, that is its value. */
static Z3_ast low_bits(TvBlaster *blaster, TvTerm term, unsigned width) {
    Z3_ast sum = term->kind == TV_TERM_SUM ? with_xor(blaster, term, width)
                                           : resized(blaster, tv_blast(blaster, term), width);
    if (sum)
        return sum;
    sum = numeral(blaster, term->constant, width);
    for (size_t i = 0; i < term->count; i++)
        sum = plus_multiple(blaster, sum, term->coefficients[i], low_bits(blaster, term->arguments[i], width),
                            width);
    return sum;
}

static Z3_ast blast_integer(TvBlaster *blaster, TvTerm term) {
    Z3_context z3 = blaster->z3;
    const TvTerm *parts = term->arguments;
    const unsigned width = tv_width_of(term);
    if (term->kind == TV_TERM_SUM || term->kind == TV_TERM_WRAP)
        return low_bits(blaster, term->kind == TV_TERM_SUM ? term : parts[0], width);
    if (term->kind == TV_TERM_SYMBOL || term->kind == TV_TERM_PRODUCT) {
        Z3_ast name = Z3_mk_fresh_const(z3, "x", Z3_mk_bv_sort(z3, width));
        Z3_solver_assert(z3, blaster->solver,
                         Z3_mk_bvsle(z3, numeral(blaster, term->range.low, width), name));
        Z3_solver_assert(z3, blaster->solver,
                         Z3_mk_bvsle(z3, name, numeral(blaster, term->range.high, width)));
        return name;
    }
    TvTerm left = parts[term->count - 2], right = parts[term->count - 1];
    const unsigned wide = term->kind == TV_TERM_BIT_AND
                              ? (unsigned)term->bits
                              : 1 + (unsigned)tv_max(tv_width_of(left), tv_width_of(right));
    Z3_ast a = low_bits(blaster, left, wide), b = low_bits(blaster, right, wide),
           zero = numeral(blaster, 0, wide);
    if (term->kind == TV_TERM_BIT_AND)
        return Z3_mk_zero_ext(z3, 1, Z3_mk_bvand(z3, a, b));
    if (term->kind == TV_TERM_MINIMUM || term->kind == TV_TERM_CHOICE)
        return Z3_mk_ite(
            z3, term->kind == TV_TERM_CHOICE ? tv_blast(blaster, parts[0]) : Z3_mk_bvsle(z3, a, b), a, b);
    if (tv_is_number(right) && right->constant > 0 && (right->constant & (right->constant - 1)) == 0)
        return term->kind == TV_TERM_MODULO
                   ? Z3_mk_bvand(z3, a, numeral(blaster, right->constant - 1, wide))
                   : Z3_mk_bvashr(z3, a, numeral(blaster, tv_bit_length(right->constant - 1), wide));
    Z3_ast remainder = Z3_mk_ite(z3, Z3_mk_eq(z3, b, zero), a, Z3_mk_bvsmod(z3, a, b));
    return term->kind == TV_TERM_MODULO ? remainder
                                        : Z3_mk_ite(z3, Z3_mk_eq(z3, b, zero), zero,
                                                    Z3_mk_bvsdiv(z3, Z3_mk_bvsub(z3, a, remainder), b));
}

static Z3_ast blast_formula(TvBlaster *blaster, TvTerm formula) {
    Z3_context z3 = blaster->z3;
    if (tv_is_literal(formula)) {
        Z3_ast value = tv_blast(blaster, formula->arguments[0]),
               zero = numeral(blaster, 0, tv_width_of(formula->arguments[0]));
        Z3_ast holds = (formula->kind == TV_TERM_NOT_NEGATIVE ? Z3_mk_bvsge : Z3_mk_eq)(z3, value, zero);
        return formula->kind == TV_TERM_NOT_ZERO ? Z3_mk_not(z3, holds) : holds;
    }
    Z3_ast *parts = TV_NEW_ARRAY(blaster->known->arena, Z3_ast, formula->count + 1);
    parts[0] = formula->kind == TV_TERM_AND ? Z3_mk_true(z3) : Z3_mk_false(z3);
    for (size_t i = 0; i < formula->count; i++)
        parts[i + 1] = tv_blast(blaster, formula->arguments[i]);
    return (formula->kind == TV_TERM_AND ? Z3_mk_and : Z3_mk_or)(z3, (unsigned)formula->count + 1, parts);
}

Z3_ast tv_blast(TvBlaster *blaster, TvTerm term) {
    void **known = tv_map_place(blaster->known, &term->id, sizeof term->id);
    TV_REQUIRE(tv_width_of(term) <= TV_MAX_WIDTH);
    if (!*known)
        *known = tv_is_formula(term) ? blast_formula(blaster, term)
                                     : resized(blaster, blast_integer(blaster, term), tv_width_of(term));
    TV_REQUIRE(*known);
    return *known;
}
