#include "encoder/alternatives.h"

#include "encoder/cases.h"
#include "encoder/combine.h"
#include "encoder/search/budgets.h"
#include "model/allowed.h"
#include "model/host.h"

static size_t count_alternatives(const TvExpr *expr) {
    return expr->kind == TV_EXPR_OR
               ? count_alternatives(expr->operands.items[0]) + count_alternatives(expr->operands.items[1])
               : 1;
}

static const TvExpr *first_of(const TvProblem *problem, const TvExpr *expr) {
    return expr->kind != TV_EXPR_OR || tv_traced_case(problem, expr)
               ? expr
               : first_of(problem, expr->operands.items[0]);
}

const TvClause *tv_find_disjunction(const TvProblem *problem) {
    const TvClause *found = NULL;
    TV_EACH (clause, problem->requires) {
        size_t count = count_alternatives(clause->expr);
        if (clause->source == TV_FROM_HOST && problem->host && count > 1 &&
            tv_traced_case(problem, first_of(problem, clause->expr)))
            return clause;
        if (count > (found ? count_alternatives(found->expr) : 1) && count <= TV_CASE_MAX_ALTERNATIVES)
            found = clause;
    }
    return found;
}

static bool admits(const TvProblem *part, const TvLaunch *recorded) {
    return tv_check_launch(part, recorded, true, &(TvError){0}) != TV_LAUNCH_REFUSED;
}

typedef TV_LIST(const TvProblem *) Parts;

static bool cover_recorded_launches(Parts parts, const TvProblem *whole) {
    TV_EACH (launch, whole->launches) {
        bool is_covered = false;
        TV_EACH (part, parts)
            is_covered = is_covered || admits(*part, launch);
        if (!is_covered)
            return false;
    }
    return true;
}

/* A recorded launch that aliases where its case says that none does overrules the trace. */
static Parts parts_of(const TvCase *judged, const TvClause *disjunction) {
    const TvProblem *whole = judged->problem;
    for (bool separates = true;; separates = false) {
        const TvCaseSplit *split = tv_split_disjunction(judged->arena, whole, disjunction, separates);
        Parts parts = {0};
        TV_EACH (part, split->parts) {
            (*part)->launches.count = 0;
            TV_EACH (launch, whole->launches)
                if (admits(*part, launch))
                    TV_PUSH(judged->arena, (*part)->launches, *launch);
            TV_PUSH(judged->arena, parts, *part);
        }
        if (!separates || cover_recorded_launches(parts, whole)) {
            tv_enter_split(judged, split);
            return parts;
        }
    }
}

static TvVerdict judge_part(TvCase part, const TvProblem *problem) {
    part.problem = problem;
    TvFinding finding = tv_try_case(&part);
    return tv_judge_by_cases(&part, &finding);
}

/* Only the whole need have a launch. An alternative for which none was found waits until another has one. */
TvVerdict tv_judge_alternatives(const TvCase *judged, const TvClause *disjunction) {
    TvArena *arena = judged->arena;
    Parts parts = parts_of(judged, disjunction);
    const size_t count = parts.count;
    TvCase part = *judged;
    part.has_launch |= judged->problem->launches.count > 0;
    TvVerdict all = {0};
    size_t judged_count = 0;
    for (size_t i = 0; i < parts.count; i++) {
        part.may_lack_launch = i < count;
        TvVerdict own = judge_part(part, parts.items[i]);
        bool lacks_launch =
            !part.has_launch && (own.outcome == TV_ERROR || (own.outcome == TV_UNKNOWN && !own.open_pairs));
        if (lacks_launch && i < count) {
            const TvProblem *again = parts.items[i];
            TV_PUSH(arena, parts, again);
            continue;
        }
        part.has_launch |= own.outcome != TV_UNKNOWN && own.outcome != TV_ERROR;
        all = judged_count++ ? tv_combined(arena, all, own) : own;
        bool has_findings = all.outcome == TV_RACE || all.outcome == TV_UNSAFE;
        if (!tv_passes(&all) &&
            (judged->options->proof_only || (has_findings && !all.reason && !judged->options->is_exhaustive)))
            break;
    }
    all.warnings.count = 0; /* a store that one alternative never runs may run under another */
    if (judged->options->describe_proof)
        TV_PUSH(arena, all.proof.remarks,
                tv_format(arena,
                          "Each of the %zu alternatives of the contract's disjunction was proved by itself. "
                          "The formulas here are those for one of them.",
                          count));
    return all;
}
