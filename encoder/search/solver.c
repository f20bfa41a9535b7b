#include "encoder/search/solver.h"

#include "encoder/check/bits.h"
#include "encoder/search/budgets.h"

#include <string.h>

#include "base/error.h"

typedef struct TvSolvers {
    TV_LIST(Z3_solver) idle;
    uint64_t work, work_limit, counted, step_limit;
} TvSolvers;

static Z3_context prepared_context;
static Z3_solver prepared_solver;

/* Z3 is slow to free a context, so that waits for the next one. Most processes end first. */
typedef struct {
    Z3_context context;
    TvArena *arena;
    TV_LIST(Z3_solver) solvers;
} Retired;

static Retired retired;

/* Measured on the corpora: the older simplex solver keeps to its limit on work, and these small queries gain
 * nothing from propagating bounds or from frequent cuts. */
static const struct {
    const char *name;
    unsigned value;
} SETTINGS[] = {{"rlimit", TV_BUDGET_PER_CHECK},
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

static Z3_solver new_bits_solver(Z3_context z3, unsigned work) {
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

void tv_smt_prepare(void) {
    if (prepared_context)
        return;
    Z3_global_param_set("model.compact", "false");
    prepared_context = tv_start_z3();
    prepared_solver = new_solver(prepared_context);
}

const char *tv_smt_version(void) {
    return Z3_get_full_version();
}

TvSmt *tv_smt_new(TvArena *arena) {
    const TvMap empty = {.arena = arena};
    TvSmt *smt = TV_NEW(arena, TvSmt);
    *smt = (TvSmt){arena, NULL, empty, {empty, empty}, .solvers = TV_NEW(arena, TvSolvers)};
    smt->solvers->work_limit = smt->solvers->step_limit = UINT64_MAX;
    return smt;
}

void tv_smt_free(TvSmt *smt) {
    if (!smt->z3)
        return;
    TV_EACH (solver, retired.solvers)
        Z3_solver_dec_ref(retired.context, *solver);
    if (retired.context)
        Z3_del_context(retired.context);
    tv_arena_free(retired.arena);
    retired = (Retired){smt->z3, .arena = tv_arena_new()};
    TV_EACH (solver, smt->solvers->idle)
        TV_PUSH(retired.arena, retired.solvers, *solver);
}

void tv_set_budget(TvSmt *smt, uint64_t work) {
    smt->solvers->work_limit = smt->solvers->work + work;
    smt->solvers->step_limit = smt->steps + work / TV_COST_OF_STEP;
}

bool tv_smt_is_exhausted(const TvSmt *smt) {
    return smt->solvers->work >= smt->solvers->work_limit || smt->steps >= smt->solvers->step_limit;
}

uint64_t tv_smt_effort(const TvSmt *smt) {
    return smt->solvers->work + TV_COST_OF_STEP * smt->steps;
}

static uint64_t work_left(const TvSmt *smt) {
    return tv_smt_is_exhausted(smt) ? 0 : smt->solvers->work_limit - smt->solvers->work;
}

uint64_t tv_smt_set_aside(TvSmt *smt, uint64_t parts) {
    const uint64_t left = work_left(smt), aside = left - left / parts;
    smt->solvers->work_limit -= aside;
    return aside;
}

void tv_smt_give_back(TvSmt *smt, uint64_t work) {
    smt->solvers->work_limit += work;
}

TvSolver tv_solver_open(TvLogic *logic, bool is_bits) {
    TvSmt *smt = logic->smt;
    TvSolvers *solvers = smt->solvers;
    if (!smt->z3) {
        tv_smt_prepare();
        smt->z3 = prepared_context;
        TV_PUSH(smt->arena, solvers->idle, prepared_solver);
        prepared_context = NULL;
    }
    Z3_solver solver =
        is_bits ? new_bits_solver(smt->z3, (unsigned)tv_min(TV_BUDGET_BITS, tv_max(work_left(smt), 1)))
        : solvers->idle.count ? solvers->idle.items[--solvers->idle.count]
                              : new_solver(smt->z3);
    if (!is_bits)
        Z3_solver_push(smt->z3, solver);
    TV_REQUIRE(Z3_get_error_code(smt->z3) == Z3_OK);
    return (TvSolver){.query = tv_open_query(logic, solver, is_bits)};
}

static void keep_model(TvSolver *solver, Z3_model model) {
    Z3_context z3 = solver->query.logic->smt->z3;
    if (model)
        Z3_model_inc_ref(z3, model);
    if (solver->model)
        Z3_model_dec_ref(z3, solver->model);
    solver->model = model;
}

void tv_solver_close(TvSolver *solver) {
    TvSmt *smt = solver->query.logic->smt;
    keep_model(solver, NULL);
    if (solver->query.is_bits) {
        Z3_solver_dec_ref(smt->z3, solver->query.solver);
        return;
    }
    Z3_solver_pop(smt->z3, solver->query.solver, 1);
    TV_PUSH(smt->arena, smt->solvers->idle, solver->query.solver);
}

static void count_work(TvSmt *smt, Z3_solver solver) {
    Z3_stats statistics = Z3_solver_get_statistics(smt->z3, solver);
    Z3_stats_inc_ref(smt->z3, statistics);
    for (unsigned i = Z3_stats_size(smt->z3, statistics); i-- > 0;)
        if (!strcmp(Z3_stats_get_key(smt->z3, statistics, i), "rlimit count")) {
            uint64_t total = Z3_stats_is_uint(smt->z3, statistics, i)
                                 ? Z3_stats_get_uint_value(smt->z3, statistics, i)
                                 : (uint64_t)Z3_stats_get_double_value(smt->z3, statistics, i);
            smt->solvers->work += total - smt->solvers->counted;
            smt->solvers->counted = total;
            break;
        }
    Z3_stats_dec_ref(smt->z3, statistics);
    smt->solvers->work += TV_COST_OF_CHECK;
}

TvAnswer tv_solver_check(TvSolver *solver, TvTerms assumptions) {
    TvQuery *query = &solver->query;
    TvSmt *smt = query->logic->smt;
    if (tv_smt_is_exhausted(smt))
        return TV_UNDECIDED;
    const TvAnswer answer = tv_query_check(query, assumptions);
    Z3_model model = answer == TV_SATISFIABLE ? Z3_solver_get_model(smt->z3, query->solver) : NULL;
    if (model)
        keep_model(solver, model);
    count_work(smt, query->solver);
    smt->solvers->work += TV_COST_OF_ASSERTION * query->asserted.count;
    return answer == TV_SATISFIABLE && !model ? TV_UNDECIDED : answer;
}

static bool parse_numeral(const char *digits, TvInt *value) {
    TvInt sign = *digits == '-' ? -1 : 1;
    *value = 0;
    for (digits += sign < 0; *digits && tv_is_finite(*value); digits++)
        *value = 10 * *value + sign * (*digits - '0');
    return tv_is_finite(*value);
}

bool tv_solver_value(TvSolver *solver, TvTerm term, TvInt *value) {
    Z3_context z3 = term->logic->smt->z3;
    Z3_ast name = tv_translate(&solver->query, term), result = NULL;
    if (solver->query.is_bits)
        name = Z3_mk_bv2int(z3, name, true);
    else if (!term->count || term->kind != TV_TERM_SYMBOL)
        result = Z3_model_get_const_interp(z3, solver->model, Z3_get_app_decl(z3, Z3_to_app(z3, name)));
    if ((!result && !Z3_model_eval(z3, solver->model, name, true, &result)) || !Z3_is_numeral_ast(z3, result))
        return false;
    int64_t small = 0;
    if (!Z3_get_numeral_int64(z3, result, &small))
        return parse_numeral(Z3_get_numeral_string(z3, result), value);
    *value = small;
    return true;
}
