#include "encoder/check/smt.h"

#include "encoder/check/bits.h"

Z3_context tv_start_z3(void) {
    Z3_config config = Z3_mk_config();
    Z3_context z3 = Z3_mk_context(config);
    Z3_del_config(config);
    Z3_set_error_handler(z3, NULL);
    return z3;
}

static Z3_ast numeral(TvSmt *smt, TvInt value) {
    Z3_sort integers = Z3_mk_int_sort(smt->z3);
    return value == (int64_t)value ? Z3_mk_int64(smt->z3, (int64_t)value, integers)
                                   : Z3_mk_numeral(smt->z3, tv_int_text(smt->arena, value), integers);
}

static Z3_ast translate(TvSmt *smt, TvTerm term);

static Z3_ast *translate_arguments(TvSmt *smt, TvTerm term) {
    Z3_ast *parts = TV_NEW_ARRAY(smt->arena, Z3_ast, term->count + 1);
    for (size_t i = 0; i < term->count; i++) {
        parts[i] = translate(smt, term->arguments[i]);
        if (term->kind == TV_TERM_SUM && term->coefficients[i] != 1)
            parts[i] = Z3_mk_mul(smt->z3, 2, (Z3_ast[]){numeral(smt, term->coefficients[i]), parts[i]});
    }
    return parts;
}

static Z3_ast translate_sum(TvSmt *smt, TvTerm sum, TvInt constant) {
    Z3_ast *parts = translate_arguments(smt, sum);
    unsigned count = (unsigned)sum->count;
    if (constant != 0 || count == 0)
        parts[count++] = numeral(smt, constant);
    return count == 1 ? parts[0] : Z3_mk_add(smt->z3, count, parts);
}

static Z3_ast translate_name(TvSmt *smt, TvTerm term) {
    const bool is_function = term->kind == TV_TERM_SYMBOL && term->count;
    const uintptr_t key[] = {is_function ? (uintptr_t)term->symbol : (uintptr_t)term,
                             is_function ? term->count : 0};
    void **function = tv_map_place(&smt->translations, key, sizeof key);
    Z3_sort *sorts = TV_NEW_ARRAY(smt->arena, Z3_sort, key[1] + 1);
    for (size_t i = 0; i <= key[1]; i++)
        sorts[i] = Z3_mk_int_sort(smt->z3);
    if (!*function)
        *function = Z3_mk_func_decl(smt->z3, Z3_mk_int_symbol(smt->z3, ++smt->name_count), (unsigned)key[1],
                                    sorts, sorts[0]);
    return Z3_mk_app(smt->z3, *function, (unsigned)key[1],
                     is_function ? translate_arguments(smt, term) : NULL);
}

/* An equation is two inequalities, so that the arithmetic solver alone deals with it. */
static Z3_ast translate_formula(TvSmt *smt, TvTerm formula) {
    if (!formula->count)
        return tv_is_true(formula) ? Z3_mk_true(smt->z3) : Z3_mk_false(smt->z3);
    if (!tv_is_literal(formula))
        return (formula->kind == TV_TERM_AND ? Z3_mk_and : Z3_mk_or)(smt->z3, (unsigned)formula->count,
                                                                     translate_arguments(smt, formula));
    TvTerm term = formula->arguments[0];
    Z3_ast left = term->kind == TV_TERM_SUM ? translate_sum(smt, term, 0) : translate(smt, term);
    Z3_ast right = numeral(smt, -term->constant), at_least = Z3_mk_ge(smt->z3, left, right);
    if (formula->kind == TV_TERM_NOT_NEGATIVE)
        return at_least;
    Z3_ast equal = Z3_mk_and(smt->z3, 2, (Z3_ast[]){at_least, Z3_mk_le(smt->z3, left, right)});
    return formula->kind == TV_TERM_ZERO ? equal : Z3_mk_not(smt->z3, equal);
}

static Z3_ast translate(TvSmt *smt, TvTerm term) {
    void **place = tv_map_place(&smt->translations, &term, sizeof(TvTerm));
    if (!*place)
        *place = term->kind == TV_TERM_SUM ? translate_sum(smt, term, term->constant)
                 : tv_is_formula(term)     ? translate_formula(smt, term)
                                           : translate_name(smt, term);
    TV_REQUIRE(*place);
    return *place;
}

Z3_ast tv_translate(TvQuery *query, TvTerm term) {
    TvSmt *smt = query->logic->smt;
    return query->is_bits ? tv_blast(&(TvBlaster){smt->z3, query->solver, &query->bits}, term)
                          : translate(smt, term);
}

TvQuery tv_open_query(TvLogic *logic, Z3_solver solver, bool is_bits) {
    /* A solver that kept any assertion would prove this query by it. */
    TV_REQUIRE(Z3_ast_vector_size(logic->smt->z3, Z3_solver_get_assertions(logic->smt->z3, solver)) == 0);
    return (TvQuery){logic, solver, is_bits, .bits = {.arena = logic->arena}};
}

void tv_query_assert(TvQuery *query, TvTerm formula) {
    TV_PUSH(query->logic->arena, query->asserted, formula);
    Z3_solver_assert(query->logic->smt->z3, query->solver, tv_translate(query, formula));
}

/* The assumptions hold for this check only. */
TvAnswer tv_query_check(TvQuery *query, TvTerms assumptions) {
    TvSmt *smt = query->logic->smt;
    Z3_ast *assumed = TV_NEW_ARRAY(smt->arena, Z3_ast, assumptions.count);
    for (size_t i = 0; i < assumptions.count; i++)
        assumed[i] = tv_translate(query, assumptions.items[i]);
    const Z3_lbool result =
        Z3_solver_check_assumptions(smt->z3, query->solver, (unsigned)assumptions.count, assumed);
    if (Z3_get_error_code(smt->z3) != Z3_OK || result != Z3_L_FALSE)
        return result == Z3_L_TRUE ? TV_SATISFIABLE : TV_UNDECIDED;
    TvTerm all = tv_and(tv_all(query->logic, query->asserted), tv_all(query->logic, assumptions));
    *tv_map_place(&smt->refuted[query->is_bits], &all, sizeof(TvTerm)) = smt;
    return TV_UNSATISFIABLE;
}

bool tv_is_unsatisfiable(TvTerm formula, bool is_bits) {
    TvSmt *smt = formula->logic->smt;
    if (tv_is_false(formula) || tv_map_get(&smt->refuted[is_bits], &formula, sizeof(TvTerm)))
        return true;
    smt->z3 = smt->z3 ? smt->z3 : tv_start_z3();
    Z3_solver solver = is_bits ? Z3_mk_solver_for_logic(smt->z3, Z3_mk_string_symbol(smt->z3, "QF_BV"))
                               : Z3_mk_simple_solver(smt->z3);
    Z3_solver_inc_ref(smt->z3, solver);
    TvQuery query = tv_open_query(formula->logic, solver, is_bits);
    tv_query_assert(&query, formula);
    const TvAnswer answer = tv_query_check(&query, (TvTerms){0});
    Z3_solver_dec_ref(smt->z3, solver);
    return answer == TV_UNSATISFIABLE;
}
