#include "encoder/check/smt.h"

#include <string.h>

#include "base/error.h"
#include "encoder/check/z3_state.h"

/* The latter two stand for what Z3 does not count: building a model, and our reading of it. */
enum { WORK_PER_CHECK = 150000, WORK_TO_START = 500, WORK_PER_ASSERTION = 40 };

enum { WORK_PER_STEP = 2 };

struct TvSmt {
    TvArena *arena;
    Z3_context z3;
    Z3_sort integers;
    TV_LIST(Z3_solver) idle;
    TvMap translations, functions; /* by address, since several logics may share this */
    int name_count;
    uint64_t work, work_limit, counted;
    uint64_t steps, step_limit;
};

struct TvQuery {
    TvSmt *smt;
    Z3_solver solver;
    Z3_model model;
    TvMap switches;
    uint64_t assertion_count;
};

static Z3_context prepared_context;
static Z3_solver prepared_solver;

/* Z3 keeps every term of this kind of context until the context is deleted, so translations outlive a pop.
 * The header of 4.8 says otherwise, and is out of date (Z3's issue 7229). */
static Z3_context start_z3(void) {
    Z3_config config = Z3_mk_config();
    Z3_context z3 = Z3_mk_context(config);
    Z3_del_config(config);
    Z3_set_error_handler(z3, NULL);
    return z3;
}

/* Measured on the corpora: the older simplex solver keeps to its limit on work, and these small queries gain
 * nothing from propagating bounds or from frequent cuts. */
static const struct {
    const char *name;
    unsigned value;
} SETTINGS[] = {{"rlimit", WORK_PER_CHECK},
                {"arith.solver", 2},
                {"arith.branch_cut_ratio", 4},
                {"arith.propagation_mode", 0},
                {"relevancy", 0}};

static Z3_solver new_solver(Z3_context z3) {
    Z3_solver solver = Z3_mk_simple_solver(z3);
    Z3_solver_inc_ref(z3, solver);
    Z3_params parameters = Z3_mk_params(z3);
    Z3_params_inc_ref(z3, parameters);
    for (size_t i = 0; i < TV_COUNT_OF(SETTINGS); i++)
        Z3_params_set_uint(z3, parameters, Z3_mk_string_symbol(z3, SETTINGS[i].name), SETTINGS[i].value);
    Z3_params_set_bool(z3, parameters, Z3_mk_string_symbol(z3, "arith.propagate_eqs"), false);
    Z3_params_set_bool(z3, parameters, Z3_mk_string_symbol(z3, "ctrl_c"), false);
    Z3_solver_set_params(z3, solver, parameters);
    TV_REQUIRE(Z3_get_error_code(z3) == Z3_OK);
    Z3_params_dec_ref(z3, parameters);
    Z3_solver_push(z3, solver);
    Z3_solver_pop(z3, solver, 1);
    TV_REQUIRE(Z3_get_error_code(z3) == Z3_OK);
    return solver;
}

void tv_smt_prepare(void) {
    if (prepared_context)
        return;
    prepared_context = start_z3();
    prepared_solver = new_solver(prepared_context);
}

const char *tv_smt_version(void) {
    return Z3_get_full_version();
}

TvSmt *tv_smt_new(TvArena *arena) {
    TvSmt *smt = TV_NEW(arena, TvSmt);
    *smt = (TvSmt){.arena = arena,
                   .translations = {.arena = arena},
                   .functions = {.arena = arena},
                   .work_limit = UINT64_MAX,
                   .step_limit = UINT64_MAX};
    return smt;
}

Z3_context tv_z3_context(TvSmt *smt) {
    if (smt->z3)
        return smt->z3;
    tv_smt_prepare();
    smt->z3 = prepared_context;
    smt->integers = Z3_mk_int_sort(smt->z3);
    TV_PUSH(smt->arena, smt->idle, prepared_solver);
    prepared_context = NULL;
    return smt->z3;
}

void tv_smt_free(TvSmt *smt) {
    TV_EACH (solver, smt->idle)
        Z3_solver_dec_ref(smt->z3, *solver);
    if (smt->z3)
        Z3_del_context(smt->z3);
}

void tv_set_budget(TvSmt *smt, uint64_t work) {
    smt->work_limit = smt->work + work;
    smt->step_limit = smt->steps + work / WORK_PER_STEP;
}

uint64_t tv_smt_set_aside(TvSmt *smt, uint64_t parts) {
    const uint64_t left = tv_z3_work_left(smt), aside = left - left / parts;
    smt->work_limit -= aside;
    return aside;
}

void tv_smt_give_back(TvSmt *smt, uint64_t work) {
    smt->work_limit += work;
}

uint64_t *tv_smt_steps(TvSmt *smt) {
    return &smt->steps;
}

bool tv_smt_is_exhausted(const TvSmt *smt) {
    return smt->work >= smt->work_limit || smt->steps >= smt->step_limit;
}

uint64_t tv_z3_work_left(const TvSmt *smt) {
    return tv_smt_is_exhausted(smt) ? 0 : smt->work_limit - smt->work;
}

Z3_symbol tv_z3_new_name(TvSmt *smt) {
    return Z3_mk_int_symbol(smt->z3, ++smt->name_count);
}

static Z3_ast numeral(TvSmt *smt, TvInt value) {
    if (value == (int64_t)value)
        return Z3_mk_int64(smt->z3, (int64_t)value, smt->integers);
    return Z3_mk_numeral(smt->z3, tv_int_text(smt->arena, value), smt->integers);
}

static Z3_ast translate(TvSmt *smt, TvTerm term);

static Z3_ast *translate_arguments(TvSmt *smt, TvTerm term) {
    Z3_ast *parts = TV_NEW_ARRAY(smt->arena, Z3_ast, term->count + 1);
    for (size_t i = 0; i < term->count; i++)
        parts[i] = translate(smt, term->arguments[i]);
    return parts;
}

static Z3_ast translate_sum(TvSmt *smt, TvTerm sum, TvInt constant) {
    Z3_ast *parts = translate_arguments(smt, sum);
    for (size_t i = 0; i < sum->count; i++)
        if (sum->coefficients[i] != 1)
            parts[i] = Z3_mk_mul(smt->z3, 2, (Z3_ast[]){numeral(smt, sum->coefficients[i]), parts[i]});
    unsigned count = (unsigned)sum->count;
    if (constant != 0 || count == 0)
        parts[count++] = numeral(smt, constant);
    return count == 1 ? parts[0] : Z3_mk_add(smt->z3, count, parts);
}

static Z3_ast translate_application(TvSmt *smt, TvTerm term) {
    void **function = tv_map_place(&smt->functions, &term->symbol, sizeof(const TvSymbol *));
    if (!*function) {
        Z3_sort *domain = TV_NEW_ARRAY(smt->arena, Z3_sort, term->count);
        for (size_t i = 0; i < term->count; i++)
            domain[i] = smt->integers;
        *function =
            Z3_mk_func_decl(smt->z3, tv_z3_new_name(smt), (unsigned)term->count, domain, smt->integers);
    }
    return Z3_mk_app(smt->z3, *function, (unsigned)term->count, translate_arguments(smt, term));
}

/* Two inequalities, so that the arithmetic solver alone deals with an equation. */
static Z3_ast translate_literal(TvSmt *smt, TvTerm literal) {
    TvTerm term = literal->arguments[0];
    Z3_ast left = term->kind == TV_TERM_SUM ? translate_sum(smt, term, 0) : translate(smt, term);
    Z3_ast right = numeral(smt, -term->constant);
    Z3_ast at_least = Z3_mk_ge(smt->z3, left, right);
    if (literal->kind == TV_TERM_NOT_NEGATIVE)
        return at_least;
    Z3_ast equal = Z3_mk_and(smt->z3, 2, (Z3_ast[]){at_least, Z3_mk_le(smt->z3, left, right)});
    return literal->kind == TV_TERM_ZERO ? equal : Z3_mk_not(smt->z3, equal);
}

static Z3_ast translate_afresh(TvSmt *smt, TvTerm term) {
    unsigned count = (unsigned)term->count;
    if (term->kind == TV_TERM_SUM)
        return translate_sum(smt, term, term->constant);
    if (term->kind == TV_TERM_SYMBOL && count)
        return translate_application(smt, term);
    if (term->kind == TV_TERM_AND)
        return count ? Z3_mk_and(smt->z3, count, translate_arguments(smt, term)) : Z3_mk_true(smt->z3);
    if (term->kind == TV_TERM_OR)
        return count ? Z3_mk_or(smt->z3, count, translate_arguments(smt, term)) : Z3_mk_false(smt->z3);
    return tv_is_literal(term) ? translate_literal(smt, term)
                               : Z3_mk_const(smt->z3, tv_z3_new_name(smt), smt->integers);
}

static Z3_ast translate(TvSmt *smt, TvTerm term) {
    void **place = tv_map_place(&smt->translations, &term, sizeof(TvTerm));
    if (!*place)
        *place = translate_afresh(smt, term);
    TV_REQUIRE(*place);
    return *place;
}

TvQuery *tv_query_open(TvLogic *logic) {
    TvSmt *smt = logic->smt;
    tv_z3_context(smt);
    TvQuery *query = TV_NEW(smt->arena, TvQuery);
    *query = (TvQuery){.smt = smt, .switches = {.arena = smt->arena}};
    query->solver = smt->idle.count ? smt->idle.items[--smt->idle.count] : new_solver(smt->z3);
    Z3_solver_push(smt->z3, query->solver);
    TV_REQUIRE(Z3_get_error_code(smt->z3) == Z3_OK);
    return query;
}

static void keep_model(TvQuery *query, Z3_model model) {
    if (model)
        Z3_model_inc_ref(query->smt->z3, model);
    if (query->model)
        Z3_model_dec_ref(query->smt->z3, query->model);
    query->model = model;
}

void tv_query_close(TvQuery *query) {
    TvSmt *smt = query->smt;
    keep_model(query, NULL);
    Z3_solver_pop(smt->z3, query->solver, 1);
    /* A solver that kept any assertion would prove the next query by it. */
    TV_REQUIRE(Z3_get_error_code(smt->z3) == Z3_OK && Z3_solver_get_num_scopes(smt->z3, query->solver) == 0);
    TV_PUSH(smt->arena, smt->idle, query->solver);
}

void tv_query_assert(TvQuery *query, TvTerm formula) {
    query->assertion_count++;
    Z3_solver_assert(query->smt->z3, query->solver, translate(query->smt, formula));
}

static Z3_ast switch_for(TvQuery *query, TvTerm formula) {
    Z3_context z3 = query->smt->z3;
    Z3_ast name = (Z3_ast)tv_lookup(&query->switches, formula);
    if (!name) {
        name = Z3_mk_const(z3, tv_z3_new_name(query->smt), Z3_mk_bool_sort(z3));
        Z3_solver_assert(z3, query->solver, Z3_mk_implies(z3, name, translate(query->smt, formula)));
        tv_store(&query->switches, formula, name);
    }
    return name;
}

void tv_z3_count_work(TvSmt *smt, Z3_solver solver) {
    Z3_stats statistics = Z3_solver_get_statistics(smt->z3, solver);
    Z3_stats_inc_ref(smt->z3, statistics);
    for (unsigned i = Z3_stats_size(smt->z3, statistics); i-- > 0;)
        if (!strcmp(Z3_stats_get_key(smt->z3, statistics, i), "rlimit count")) {
            uint64_t total = Z3_stats_is_uint(smt->z3, statistics, i)
                                 ? Z3_stats_get_uint_value(smt->z3, statistics, i)
                                 : (uint64_t)Z3_stats_get_double_value(smt->z3, statistics, i);
            smt->work += total - smt->counted;
            smt->counted = total;
            break;
        }
    Z3_stats_dec_ref(smt->z3, statistics);
    smt->work += WORK_TO_START;
}

TvAnswer tv_query_check(TvQuery *query, TvTerms assumptions) {
    TvSmt *smt = query->smt;
    if (tv_smt_is_exhausted(smt))
        return TV_UNDECIDED;
    Z3_ast *switches = TV_NEW_ARRAY(smt->arena, Z3_ast, assumptions.count);
    for (size_t i = 0; i < assumptions.count; i++)
        switches[i] = switch_for(query, assumptions.items[i]);
    Z3_lbool result =
        Z3_solver_check_assumptions(smt->z3, query->solver, (unsigned)assumptions.count, switches);
    if (Z3_get_error_code(smt->z3) != Z3_OK)
        result = Z3_L_UNDEF;
    Z3_model model = result == Z3_L_TRUE ? Z3_solver_get_model(smt->z3, query->solver) : NULL;
    if (model)
        keep_model(query, model);
    tv_z3_count_work(smt, query->solver);
    smt->work += WORK_PER_ASSERTION * query->assertion_count;
    return result == Z3_L_FALSE ? TV_UNSATISFIABLE : model ? TV_SATISFIABLE : TV_UNDECIDED;
}

static bool parse_numeral(const char *digits, TvInt *value) {
    TvInt sign = *digits == '-' ? -1 : 1;
    *value = 0;
    for (digits += sign < 0; *digits && tv_is_finite(*value); digits++)
        *value = 10 * *value + sign * (*digits - '0');
    return tv_is_finite(*value);
}

bool tv_query_value(TvQuery *query, TvTerm term, TvInt *value) {
    Z3_context z3 = query->smt->z3;
    Z3_ast name = translate(query->smt, term), result = NULL;
    if (!term->count || term->kind != TV_TERM_SYMBOL)
        result = Z3_model_get_const_interp(z3, query->model, Z3_get_app_decl(z3, Z3_to_app(z3, name)));
    if (!result && !Z3_model_eval(z3, query->model, name, true, &result))
        return false;
    int64_t small = 0;
    if (!Z3_is_numeral_ast(z3, result))
        return false;
    if (!Z3_get_numeral_int64(z3, result, &small))
        return parse_numeral(Z3_get_numeral_string(z3, result), value);
    *value = small;
    return true;
}
