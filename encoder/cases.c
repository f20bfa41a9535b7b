#include "encoder/cases.h"

#include <string.h>

#include "encoder/assumptions.h"
#include "encoder/combine.h"
#include "encoder/search/budgets.h"

/* The case's own clause is no assumption of the whole. */
static TvVerdict judge_case(TvCase part, TvProblem *problem) {
    problem->launches.count = 0;
    part.problem = problem;
    TvVerdict verdict = tv_try_case(&part).verdict;
    size_t kept = 0;
    TV_EACH (assumption, verdict.assumptions)
        if (strcmp(assumption->text, TV_CASE_CLAUSE) != 0)
            verdict.assumptions.items[kept++] = *assumption;
    verdict.assumptions.count = kept;
    return verdict;
}

/* The last value goes first, as it is usually the greatest, and so the likeliest to race or to stay
 * undecided. */
TvVerdict tv_judge_by_cases(const TvCase *judged, const TvFinding *whole) {
    const TvSmallDomain *domain = whole->domain;
    if (!domain)
        return whole->verdict;
    tv_enter_split(judged, domain->split);
    TvVerifyOptions options = *judged->options;
    options.budget_halvings += TV_CASE_HALVINGS;
    TvCase part = *judged;
    part.options = &options;
    part.has_launch = judged->problem->launches.count > 0;
    part.is_part = true;
    TvVerdict all = {.outcome = TV_ERROR};
    for (size_t i = domain->values.count; i-- > 0;) {
        TvVerdict own = judge_case(part, domain->split->parts.items[i]);
        if (own.outcome == TV_ERROR) /* no launch has this value */
            continue;
        if (own.reason)
            return whole->verdict;
        if (!tv_passes(&own) && !options.is_exhaustive)
            return own;
        if (all.outcome == TV_ERROR)
            TV_PUSH(judged->arena, own.proof.remarks,
                    tv_format(judged->arena,
                              "Each of the %zu values that %s can take was proved by itself. The formulas "
                              "here are those for %s == %s.",
                              domain->values.count, domain->name, domain->name,
                              tv_int_text(judged->arena, domain->values.items[i])));
        all = all.outcome == TV_ERROR ? own : tv_combined(judged->arena, all, own);
        part.has_launch = true;
    }
    if (all.outcome == TV_ERROR)
        return whole->verdict;
    /* The list of values rests on these. */
    TV_EACH (assumption, whole->verdict.assumptions)
        tv_list_assumption(judged->arena, &all, *assumption);
    return all;
}
