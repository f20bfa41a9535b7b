#include "encoder/likely.h"

#include "model/evaluate.h"

/* After so many, all the facts are taken at once. */
enum { CHOOSY_ROUNDS = 2 };

static bool breaks(const TvProblem *problem, const TvLaunch *launch, const TvClause *fact, bool is_recorded) {
    TvArena *scratch = tv_arena_new();
    const TvStorage *storage = tv_lay_out(scratch, problem, launch, &(TvError){0});
    TvEvaluation result = storage ? tv_evaluate(scratch, storage, fact->expr, is_recorded) : tv_evaluated(1);
    tv_arena_free(scratch);
    return result.status == TV_UNDEFINED || (result.status == TV_EVALUATED && result.value == 0);
}

static bool is_broken_by_finding(const TvProblem *problem, const TvVerdict *verdict, const TvClause *fact) {
    TV_EACH (race, verdict->races)
        if (!race->accepted && breaks(problem, &race->launch, fact, false))
            return true;
    TV_EACH (violation, verdict->violations)
        if (!violation->accepted && breaks(problem, &violation->launch, fact, false))
            return true;
    return false;
}

/* A pattern that stands in for sound contents need not meet all that they did. */
static bool is_telling(const TvLaunch *launch) {
    return !launch->is_made_up || launch->is_faulty;
}

/* A launch may have been added since. */
static bool is_refuted(const TvProblem *problem, const TvClause *fact) {
    TV_EACH (launch, problem->launches)
        if (is_telling(launch) && breaks(problem, launch, fact, true))
            return true;
    return false;
}

static void require_fact(TvArena *arena, TvProblem *problem, const TvClause *fact) {
    TV_PUSH(arena, problem->requires, *fact);
    TvProblem before = *problem;
    problem->launches.count = problem->launches.capacity = 0;
    TV_EACH (launch, before.launches)
        if (!breaks(&before, launch, fact, true))
            TV_PUSH(arena, problem->launches, *launch);
}

TvVerdict tv_verify_likely_launches(TvArena *arena, const TvProblem *problem,
                                    const TvVerifyOptions *options) {
    TvVerdict verdict = tv_verify(arena, problem, options);
    for (int round = 0;; round++) {
        TvProblem *narrowed = tv_duplicate(arena, problem, 1, sizeof *problem);
        narrowed->requires.capacity = narrowed->requires.count; /* so that pushing copies them */
        narrowed->likely.count = narrowed->likely.capacity = 0;
        bool has_broken = false;
        TV_EACH (fact, problem->likely) {
            bool is_broken = is_broken_by_finding(problem, &verdict, fact);
            if (!is_broken && round < CHOOSY_ROUNDS) {
                TV_PUSH(arena, narrowed->likely, *fact);
            } else if (!is_refuted(problem, fact)) {
                require_fact(arena, narrowed, fact);
                has_broken |= is_broken;
            }
        }
        if (!has_broken)
            return verdict;
        TvVerdict next = tv_verify(arena, narrowed, options);
        if (next.outcome == TV_ERROR)
            return verdict;
        problem = narrowed;
        verdict = next;
    }
}
