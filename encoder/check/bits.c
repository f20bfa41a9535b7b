#include "encoder/check/bits.h"

#include "base/error.h"
#include "encoder/check/z3_state.h"
#include "encoder/semantics/rewrite.h"

enum { MAX_WIDTH = 100, WORK = 1000000 };

typedef struct {
    TvLogic *logic;
    Z3_context z3;
    Z3_solver solver;
    TvMap known;
    TvTerms variables;
    TV_LIST(Z3_ast) assertions;
} Blaster;

bool tv_mixes_bits(TvLogic *logic, TvTerms formulas) {
    TvTerms parts = tv_subterms(tv_all(logic, formulas));
    bool mixes = false;
    TV_EACH (part, parts) {
        if ((*part)->kind == TV_TERM_PRODUCT)
            return false;
        mixes = mixes || (*part)->kind == TV_TERM_BIT_AND;
    }
    return mixes;
}

/* Enough for every value of the term, with a sign. */
static unsigned width_of(TvTerm term) {
    return 1 + (unsigned)tv_bit_length(tv_max(term->range.high, -(term->range.low + 1)));
}

static bool is_bounded(TvTerm formula) {
    TvTerms parts = tv_subterms(formula);
    TV_EACH (part, parts)
        if (width_of(*part) > MAX_WIDTH)
            return false;
    return true;
}

static Z3_ast numeral(const Blaster *blaster, TvInt value, unsigned width) {
    const char *digits =
        tv_int_text(blaster->logic->arena, tv_floor_modulo(value, tv_power_of_two((int)width)));
    return Z3_mk_numeral(blaster->z3, digits, Z3_mk_bv_sort(blaster->z3, width));
}

static Z3_ast resized(const Blaster *blaster, Z3_ast value, unsigned from, unsigned to) {
    return to < from   ? Z3_mk_extract(blaster->z3, to - 1, 0, value)
           : to > from ? Z3_mk_sign_ext(blaster->z3, to - from, value)
                       : value;
}

static void assert_that(Blaster *blaster, Z3_ast formula) {
    Z3_solver_assert(blaster->z3, blaster->solver, formula);
    TV_PUSH(blaster->logic->arena, blaster->assertions, formula);
}

static Z3_ast low_bits(Blaster *blaster, TvTerm term, unsigned width);
static Z3_ast truth_of(Blaster *blaster, TvTerm formula);

static Z3_ast new_variable(Blaster *blaster, TvTerm term, unsigned width) {
    Z3_context z3 = blaster->z3;
    Z3_ast variable = Z3_mk_const(z3, tv_z3_new_name(blaster->logic->smt), Z3_mk_bv_sort(z3, width));
    assert_that(blaster, Z3_mk_bvsle(z3, numeral(blaster, term->range.low, width), variable));
    assert_that(blaster, Z3_mk_bvsle(z3, variable, numeral(blaster, term->range.high, width)));
    if (tv_is_variable(term))
        TV_PUSH(blaster->logic->arena, blaster->variables, term);
    return variable;
}

static Z3_ast division(Blaster *blaster, TvTerm term, unsigned width) {
    Z3_context z3 = blaster->z3;
    TvTerm divisor = term->arguments[1];
    unsigned wide = 2 + (unsigned)tv_max(width_of(term->arguments[0]), width_of(divisor));
    Z3_ast a = low_bits(blaster, term->arguments[0], wide), d = low_bits(blaster, divisor, wide),
           result = NULL;
    if (tv_is_number(divisor) && divisor->constant > 0 &&
        (divisor->constant & (divisor->constant - 1)) == 0) {
        result = term->kind == TV_TERM_MODULO
                     ? Z3_mk_bvand(z3, a, numeral(blaster, divisor->constant - 1, wide))
                     : Z3_mk_bvashr(z3, a, numeral(blaster, tv_bit_length(divisor->constant - 1), wide));
    } else {
        Z3_ast zero = numeral(blaster, 0, wide), remainder = Z3_mk_bvsmod(z3, a, d),
               by_zero = Z3_mk_eq(z3, d, zero);
        result = term->kind == TV_TERM_MODULO
                     ? Z3_mk_ite(z3, by_zero, a, remainder)
                     : Z3_mk_ite(z3, by_zero, zero, Z3_mk_bvsdiv(z3, Z3_mk_bvsub(z3, a, remainder), d));
    }
    return resized(blaster, result, wide, width);
}

static Z3_ast either_of(Blaster *blaster, Z3_ast condition, const TvTerm *values, unsigned width) {
    Z3_ast then = low_bits(blaster, values[0], width);
    return Z3_mk_ite(blaster->z3, condition, then, low_bits(blaster, values[1], width));
}

/* At the atom's own width. */
static Z3_ast atom_value(Blaster *blaster, TvTerm atom, unsigned width) {
    const TvTerm *arguments = atom->arguments;
    unsigned bits = (unsigned)atom->bits;
    switch (atom->kind) {
    case TV_TERM_SYMBOL: return new_variable(blaster, atom, width);
    case TV_TERM_DIVIDE:
    case TV_TERM_MODULO: return division(blaster, atom, width);
    case TV_TERM_MINIMUM: {
        unsigned wide = (unsigned)tv_max(width_of(arguments[0]), width_of(arguments[1]));
        Z3_ast first = low_bits(blaster, arguments[0], wide);
        return either_of(blaster, Z3_mk_bvsle(blaster->z3, first, low_bits(blaster, arguments[1], wide)),
                         arguments, width);
    }
    case TV_TERM_CHOICE: return either_of(blaster, truth_of(blaster, arguments[0]), arguments + 1, width);
    case TV_TERM_WRAP: return low_bits(blaster, arguments[0], bits);
    case TV_TERM_BIT_AND: {
        Z3_ast first = low_bits(blaster, arguments[0], bits);
        return Z3_mk_zero_ext(blaster->z3, 1,
                              Z3_mk_bvand(blaster->z3, first, low_bits(blaster, arguments[1], bits)));
    }
    default: TV_UNREACHABLE();
    }
}

/* Finds k * (a + b - 2 * (a & b)) in a sum, and gives it back as an xor, which needs no carries. NULL if
 * there is none. The identity holds in the bits that the and covers, and in all if one operand has no others.
 */
static Z3_ast with_xor(Blaster *blaster, TvTerm sum, unsigned width) {
    for (size_t i = sum->count; i-- > 0;) {
        TvTerm both = sum->arguments[i];
        if (both->kind != TV_TERM_BIT_AND || sum->coefficients[i] % 2 != 0)
            continue;
        TvTerm a = both->arguments[0], b = both->arguments[1];
        TvInt scale = -sum->coefficients[i] / 2;
        TvTerm rest = tv_subtract(sum, tv_times(tv_subtract(tv_add(a, b), tv_times(both, 2)), scale));
        bool is_exact = width <= (unsigned)both->bits || tv_range_within(a->range, both->range) ||
                        tv_range_within(b->range, both->range);
        if (!is_exact || tv_monomial_count(rest) + 1 >= sum->count)
            continue;
        Z3_ast left = low_bits(blaster, a, width),
               mixed = Z3_mk_bvxor(blaster->z3, left, low_bits(blaster, b, width));
        mixed = Z3_mk_bvmul(blaster->z3, numeral(blaster, tv_abs(scale), width), mixed);
        return (scale > 0 ? Z3_mk_bvadd : Z3_mk_bvsub)(blaster->z3, low_bits(blaster, rest, width), mixed);
    }
    return NULL;
}

static Z3_ast compute_low_bits(Blaster *blaster, TvTerm term, unsigned width) {
    Z3_context z3 = blaster->z3;
    if (tv_is_atom(term))
        return width == width_of(term)
                   ? atom_value(blaster, term, width)
                   : resized(blaster, low_bits(blaster, term, width_of(term)), width_of(term), width);
    Z3_ast result = term->kind == TV_TERM_SUM ? with_xor(blaster, term, width) : NULL;
    if (result)
        return result;
    result = numeral(blaster, term->kind == TV_TERM_PRODUCT ? 1 : term->constant, width);
    for (size_t i = 0; i < term->count; i++) {
        Z3_ast part = low_bits(blaster, term->arguments[i], width);
        if (term->kind == TV_TERM_PRODUCT) {
            result = Z3_mk_bvmul(z3, result, part);
            continue;
        }
        part = Z3_mk_bvmul(z3, numeral(blaster, tv_abs(term->coefficients[i]), width), part);
        result = (term->coefficients[i] > 0 ? Z3_mk_bvadd : Z3_mk_bvsub)(z3, result, part);
    }
    return result;
}

/* The term modulo 2^width; from its own width on, that is its value. */
static Z3_ast low_bits(Blaster *blaster, TvTerm term, unsigned width) {
    size_t key[] = {term->id, width};
    void **known = tv_map_place(&blaster->known, key, sizeof key);
    if (!*known)
        *known = compute_low_bits(blaster, term, width);
    TV_REQUIRE(*known);
    return *known;
}

static Z3_ast compute_truth(Blaster *blaster, TvTerm formula) {
    Z3_context z3 = blaster->z3;
    if (tv_is_literal(formula)) {
        unsigned width = width_of(formula->arguments[0]);
        Z3_ast value = low_bits(blaster, formula->arguments[0], width), zero = numeral(blaster, 0, width);
        if (formula->kind == TV_TERM_NOT_NEGATIVE)
            return Z3_mk_bvsge(z3, value, zero);
        return formula->kind == TV_TERM_ZERO ? Z3_mk_eq(z3, value, zero)
                                             : Z3_mk_not(z3, Z3_mk_eq(z3, value, zero));
    }
    Z3_ast *parts = TV_NEW_ARRAY(blaster->logic->arena, Z3_ast, formula->count + 1);
    parts[0] = formula->kind == TV_TERM_AND ? Z3_mk_true(z3) : Z3_mk_false(z3);
    for (size_t i = 0; i < formula->count; i++)
        parts[i + 1] = truth_of(blaster, formula->arguments[i]);
    return (formula->kind == TV_TERM_AND ? Z3_mk_and : Z3_mk_or)(z3, (unsigned)formula->count + 1, parts);
}

static Z3_ast truth_of(Blaster *blaster, TvTerm formula) {
    void **known = tv_map_place(&blaster->known, &formula->id, sizeof formula->id);
    if (!*known)
        *known = compute_truth(blaster, formula);
    TV_REQUIRE(*known);
    return *known;
}

static TvTerm solution_of(Blaster *blaster) {
    Z3_context z3 = blaster->z3;
    Z3_model model = Z3_solver_get_model(z3, blaster->solver);
    TvTerm solution = blaster->logic->truth;
    if (!model)
        return solution;
    Z3_model_inc_ref(z3, model);
    TV_EACH (variable, blaster->variables) {
        Z3_ast bits = NULL;
        uint64_t value = 0;
        if (Z3_model_eval(z3, model, low_bits(blaster, *variable, 64), true, &bits) &&
            Z3_get_numeral_uint64(z3, bits, &value))
            solution = tv_and(solution, tv_is_zero(tv_plus(*variable, -(TvInt)(int64_t)value)));
    }
    Z3_model_dec_ref(z3, model);
    return solution;
}

static Z3_solver new_solver(Z3_context z3, unsigned work) {
    Z3_solver solver = Z3_mk_solver_for_logic(z3, Z3_mk_string_symbol(z3, "QF_BV"));
    Z3_solver_inc_ref(z3, solver);
    Z3_params parameters = Z3_mk_params(z3);
    Z3_params_inc_ref(z3, parameters);
    Z3_params_set_uint(z3, parameters, Z3_mk_string_symbol(z3, "rlimit"), work);
    Z3_params_set_bool(z3, parameters, Z3_mk_string_symbol(z3, "ctrl_c"), false);
    Z3_solver_set_params(z3, solver, parameters);
    Z3_params_dec_ref(z3, parameters);
    return solver;
}

/* From the formulas as they were given: the solver's own copy has been rewritten with operators that only Z3
 * knows. */
static const char *script_of(const Blaster *blaster) {
    Z3_context z3 = blaster->z3;
    return tv_format(blaster->logic->arena, "%s",
                     Z3_benchmark_to_smtlib_string(z3, "bit-vectors", "QF_BV", "unsat", "",
                                                   (unsigned)blaster->assertions.count,
                                                   blaster->assertions.items, Z3_mk_true(z3)));
}

TvBitsResult tv_solve_by_bits(TvLogic *logic, TvTerms formulas) {
    TvBitsResult result = {.answer = TV_UNDECIDED};
    if (tv_smt_is_exhausted(logic->smt))
        return result;
    Z3_context z3 = tv_z3_context(logic->smt);
    unsigned work = (unsigned)tv_min(WORK, tv_z3_work_left(logic->smt));
    Blaster blaster = {logic, z3, new_solver(z3, work), .known = {.arena = logic->arena}};
    TV_EACH (formula, formulas)
        if (is_bounded(*formula))
            assert_that(&blaster, truth_of(&blaster, *formula));
    Z3_lbool answer = Z3_solver_check(z3, blaster.solver);
    if (Z3_get_error_code(z3) == Z3_OK && answer != Z3_L_UNDEF)
        result.answer = answer == Z3_L_FALSE ? TV_UNSATISFIABLE : TV_SATISFIABLE;
    if (result.answer == TV_SATISFIABLE)
        result.solution = solution_of(&blaster);
    if (result.answer == TV_UNSATISFIABLE && logic->certifier)
        result.script = script_of(&blaster);
    tv_z3_count_work(logic->smt, blaster.solver);
    Z3_solver_dec_ref(z3, blaster.solver);
    return result;
}
