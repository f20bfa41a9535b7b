#include "encoder/search/bit_vectors.h"

#include "encoder/check/bits.h"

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

static bool is_narrow(TvTerm formula) {
    TvTerms parts = tv_subterms(formula);
    TV_EACH (part, parts)
        if (tv_width_of(*part) > TV_MAX_WIDTH)
            return false;
    return true;
}

static TvSolver solver_for(TvLogic *logic, TvTerms formulas) {
    TvSolver solver = tv_solver_open(logic, true);
    TV_EACH (formula, formulas)
        if (is_narrow(*formula))
            tv_query_assert(&solver.query, *formula);
    return solver;
}

bool tv_prove_by_bits(TvContext *context, TvTerms formulas, TvTerm goal) {
    if (!is_narrow(goal))
        return false;
    TvSolver solver = solver_for(goal->logic, formulas);
    TvTerms terms = {0};
    TV_PUSH(goal->logic->arena, terms, goal);
    tv_terms_append(goal->logic->arena, &terms, solver.query.asserted);
    tv_query_assert(&solver.query, tv_not(goal));
    const bool is_proved = tv_solver_check(&solver, (TvTerms){0}) == TV_UNSATISFIABLE;
    tv_solver_close(&solver);
    if (is_proved)
        tv_note(context, goal, TV_BY_BITS, terms);
    return is_proved;
}

TvAnswer tv_solve_by_bits(TvLogic *logic, TvTerms formulas, TvTerm *solution) {
    TvSolver solver = solver_for(logic, formulas);
    const TvAnswer answer = tv_solver_check(&solver, (TvTerms){0});
    TvTerms variables =
        answer == TV_SATISFIABLE ? tv_variables_in(tv_all(logic, solver.query.asserted), ~0U) : (TvTerms){0};
    *solution = logic->truth;
    TV_EACH (variable, variables) {
        TvInt value = 0;
        if (tv_lookup(&solver.query.bits, *variable) && tv_solver_value(&solver, *variable, &value))
            *solution = tv_and(*solution, tv_is_zero(tv_plus(*variable, -value)));
    }
    tv_solver_close(&solver);
    return answer;
}
