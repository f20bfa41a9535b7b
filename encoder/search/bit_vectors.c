#include "encoder/search/bit_vectors.h"

#include "encoder/check/bits.h"
#include "encoder/search/matching.h"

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

/* An application is only a name there, whatever its arguments. */
static bool is_narrow_beside(TvMap *seen, TvTerm term) {
    if (!tv_insert(seen, term))
        return true;
    for (size_t i = 0; term->kind != TV_TERM_SYMBOL && i < term->count; i++)
        if (!is_narrow_beside(seen, term->arguments[i]))
            return false;
    return tv_width_of(term) <= TV_MAX_WIDTH;
}

static bool is_narrow(TvTerm formula) {
    return is_narrow_beside(&(TvMap){.arena = formula->logic->arena}, formula);
}

static TvSolver solver_for(TvLogic *logic, TvTerms formulas) {
    TvSolver solver = tv_solver_open(logic, true);
    TV_EACH (formula, formulas)
        if (is_narrow(*formula))
            tv_query_assert(&solver.query, *formula);
    return solver;
}

/* With what the contract says of the elements that they name, and of no others. */
static TvTerms with_instances(TvLogic *logic, TvTerms formulas) {
    const TvTerms symbols = tv_symbols_in(tv_all(logic, formulas), ~0U);
    const TvTerms elements = tv_symbols_in(tv_all(logic, formulas), TV_ROLE_CONTENTS);
    TvTerms all = tv_joined(formulas, (TvTerms){0}), instances = {0};
    for (size_t i = 0; elements.count && i < logic->axioms.count; i++)
        tv_suggest_instances(logic->axioms.items[i], elements, &instances);
    TV_EACH (instance, instances) {
        const TvTerms own = tv_symbols_in(*instance, ~(unsigned)TV_ROLE_LAUNCH);
        bool is_about = true;
        TV_EACH (symbol, own)
            is_about = is_about && tv_terms_contain(symbols, *symbol);
        if (is_about && !tv_terms_contain(all, *instance))
            TV_PUSH(logic->arena, all, *instance);
    }
    return all;
}

bool tv_prove_by_bits(TvContext *context, TvTerms formulas, TvTerm goal) {
    if (!is_narrow(goal))
        return false;
    TvSolver solver = solver_for(goal->logic, with_instances(goal->logic, formulas));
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
        if (tv_map_get(&solver.query.bits, &(*variable)->id, sizeof(size_t)) &&
            tv_solver_value(&solver, *variable, &value))
            *solution = tv_and(*solution, tv_is_zero(tv_plus(*variable, -value)));
    }
    tv_solver_close(&solver);
    return answer;
}
