#include "encoder/search/inverse.h"

#include "encoder/search/bit_vectors.h"
#include "encoder/search/combination.h"
#include "encoder/search/digits.h"
#include "encoder/search/lemma.h"
#include "encoder/search/rows.h"

enum { MAX_HASH_BITS = 40 }; /* so that the product of two such numbers is far from overflowing */

/* The u with u * value == 1 modulo a number that has no factor in common with it. */
static TvInt inverse_modulo(TvInt value, TvInt modulus) {
    return modulus == 1 ? 0
           : value == 1 ? 1
                        : modulus - (modulus * inverse_modulo(modulus % value, value) - 1) / value;
}

/* From g*t == m*k: m / gcd(g, m) divides t. This undoes a multiplicative hash. */
static TvTerm without_multiplier(TvContext *context, TvTerm multiple, TvInt modulus, TvTerm k) {
    const TvInt multiplier = tv_gcd(tv_content(multiple), multiple->constant),
                common = tv_gcd(multiplier, modulus);
    const TvInt g = multiplier / common, m = modulus / common;
    if (multiplier <= 1 || m == 1 || m > tv_power_of_two(MAX_HASH_BITS) || g > tv_power_of_two(MAX_HASH_BITS))
        return NULL;
    TvLogic *logic = multiple->logic;
    TvTerm t = tv_split_by_number(multiple, multiplier).quotient, radix = tv_number(logic, m),
           one = tv_number(logic, 1);
    const TvInt u = inverse_modulo(g % m, m);
    TvTerm whole = tv_add(tv_times(k, u), tv_times(t, (1 - u * g) / m));
    TvTerm q = tv_divide(t, radix), r = tv_modulo(t, radix);
    const TvRemainderRows rows = tv_remainder_rows(context, t, radix, q);
    tv_note_weaker(context, tv_plus(rows.low, m - 1), rows.low);
    tv_note_digits(context, radix, tv_subtract(q, whole), rows.low);
    tv_derive(context, TV_BY_REMAINDER, TV_TERMS(t, radix, q, r));
    return tv_derive(context, TV_BY_EQUATIONS, TV_TERMS(tv_subtract(r, rows.low), one, rows.low, one));
}

/* The q for which a remainder or a wrap of x is x - q * modulus, with a step for that. */
static TvTerm laps_of(TvContext *context, TvTerm atom, TvTerm modulus) {
    TvTerm x = atom->arguments[0];
    if (atom->kind == TV_TERM_WRAP) {
        tv_definition(atom);
        return tv_divide(tv_plus(x, modulus->constant / 2), modulus);
    }
    tv_derive(context, TV_BY_REMAINDER, TV_TERMS(x, modulus, tv_divide(x, modulus), atom));
    return tv_divide(x, modulus);
}

/* The gap between the arguments is a multiple of the modulus. */
static TvTerm invert_remainders(TvFacts *facts, TvTerm a, TvTerm b, TvTerm modulus) {
    TvTerm gap = tv_subtract(a->arguments[0], b->arguments[0]), one = tv_number(a->logic, 1);
    const bool is_small = tv_is_obvious(facts, tv_less(gap, modulus)) &&
                          tv_is_obvious(facts, tv_positive(tv_add(gap, modulus)));
    if (!is_small && !tv_is_number(modulus))
        return NULL;
    TvTerm laps[2], equations[2];
    for (size_t i = 0; i < 2; i++) {
        TvTerm atom = i ? b : a;
        laps[i] = laps_of(facts->context, atom, modulus);
        TvTerm whole = tv_try_multiply(laps[i], modulus);
        if (!whole)
            return NULL;
        equations[i] = tv_subtract(tv_subtract(atom->arguments[0], whole), atom);
    }
    tv_derive(facts->context, TV_BY_EQUATIONS,
              TV_TERMS(equations[0], one, equations[1], tv_times(one, -1), tv_subtract(a, b), one));
    if (!is_small)
        return without_multiplier(facts->context, gap, modulus->constant, tv_subtract(laps[0], laps[1]));
    tv_note_digits(facts->context, modulus, tv_subtract(laps[1], laps[0]), gap);
    return tv_is_zero(gap);
}

/* The dividends lie as far apart as the remainders. */
static TvTerm invert_quotients(TvFacts *facts, TvTerm a, TvTerm b) {
    TvTerm divisor = a->arguments[1], one = tv_number(a->logic, 1), remainders[2], equations[2];
    for (size_t i = 0; i < 2; i++) {
        TvTerm quotient = i ? b : a, x = quotient->arguments[0], whole = tv_try_multiply(quotient, divisor);
        if (!whole)
            return NULL;
        remainders[i] = tv_modulo(x, divisor);
        equations[i] = tv_subtract(tv_subtract(x, whole), remainders[i]);
        tv_note(facts->context, tv_is_zero(equations[i]), TV_BY_REMAINDER,
                TV_TERMS(x, divisor, quotient, remainders[i]));
    }
    TvTerm gap = tv_subtract(remainders[0], remainders[1]);
    TvTerms terms =
        TV_TERMS(equations[0], one, equations[1], tv_times(one, -1), tv_subtract(a, b), divisor, gap, one);
    terms.count -= tv_is_known(facts, tv_is_zero(gap)) ? 0 : 2;
    return tv_derive(facts->context, TV_BY_EQUATIONS, terms);
}

/* x ^ c is x + c - 2 * (x & c), and is one-to-one in the low bits of x. */
static TvTerm invert_xor(TvTerm term, size_t first, size_t second) {
    TvTerm a = tv_monomial(term, first), b = tv_monomial(term, second);
    TvInt coefficient = tv_coefficient(term, first);
    if (b->kind != TV_TERM_BIT_AND || a->bits != b->bits || coefficient != -tv_coefficient(term, second) ||
        tv_abs(coefficient) != 2)
        return NULL;
    TvTerm rest = tv_times(tv_subtract(term, tv_times(tv_subtract(a, b), coefficient)), -coefficient / 2);
    for (size_t i = 0; i < 4; i++) {
        TvTerm gap = tv_subtract(a->arguments[i / 2], b->arguments[i % 2]);
        if (a->arguments[1 - i / 2] == b->arguments[1 - i % 2] &&
            tv_is_value(tv_reduce(tv_subtract(rest, gap), a->bits), 0))
            return tv_and(tv_equal(a, b), tv_is_zero(rest));
    }
    return NULL;
}

static TvTerm invert_pair(TvFacts *facts, TvTerm a, TvTerm b) {
    if (a->kind != b->kind || a->bits != b->bits || !a->count || a->count != b->count ||
        (a->count == 2 && a->arguments[1] != b->arguments[1]))
        return NULL;
    if (a->kind == TV_TERM_DIVIDE)
        return invert_quotients(facts, a, b);
    if (a->kind != TV_TERM_MODULO && a->kind != TV_TERM_WRAP)
        return NULL;
    TvTerm modulus =
        a->kind == TV_TERM_WRAP ? tv_number(a->logic, tv_power_of_two(a->bits)) : a->arguments[1];
    return invert_remainders(facts, a, b, modulus);
}

TvTerm tv_invert(TvFacts *facts, TvTerm term) {
    size_t count = tv_monomial_count(term);
    if (count == 2 && term->constant == 0 && term->coefficients[0] == -term->coefficients[1])
        return invert_pair(facts, term->arguments[0], term->arguments[1]);
    for (size_t first = 0; first < count; first++)
        for (size_t second = 0; second < first && tv_monomial(term, first)->kind == TV_TERM_BIT_AND;
             second++) {
            TvTerm inverse = invert_xor(term, first, second);
            if (inverse && (tv_is_known(facts, inverse) ||
                            tv_prove_by_bits(facts->context, TV_TERMS(tv_is_zero(term)), inverse)))
                return inverse;
        }
    return NULL;
}
