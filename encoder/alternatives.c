#include "encoder/alternatives.h"

#include "encoder/cases.h"
#include "encoder/combine.h"
#include "model/allowed.h"

enum { MAX_ALTERNATIVES = 64 };

typedef TV_LIST(const TvExpr *) Alternatives;

static size_t count_alternatives(const TvExpr *expr) {
    return expr->kind == TV_EXPR_OR
               ? count_alternatives(expr->operands.items[0]) + count_alternatives(expr->operands.items[1])
               : 1;
}

static void list_alternatives(TvArena *arena, Alternatives *list, const TvExpr *expr) {
    if (expr->kind != TV_EXPR_OR)
        TV_PUSH(arena, *list, expr);
    for (size_t i = 0; expr->kind == TV_EXPR_OR && i < 2; i++)
        list_alternatives(arena, list, expr->operands.items[i]);
}

const TvClause *tv_find_disjunction(const TvProblem *problem) {
    const TvClause *found = NULL;
    TV_EACH (clause, problem->requires) {
        size_t count = count_alternatives(clause->expr);
        if (count > (found ? count_alternatives(found->expr) : 1) && count <= MAX_ALTERNATIVES)
            found = clause;
    }
    return found;
}

/* The clause keeps its text, since it is the whole of it that the verdict rests on. */
static const TvProblem *problem_under(TvArena *arena, const TvProblem *whole, const TvClause *disjunction,
                                      const TvExpr *alternative) {
    TvProblem *part = tv_duplicate(arena, whole, 1, sizeof *whole);
    part->requires.items =
        tv_duplicate(arena, whole->requires.items, whole->requires.count, sizeof(TvClause));
    part->requires.capacity = 0;
    part->requires.items[disjunction - whole->requires.items].expr = alternative;
    part->launches.count = part->launches.capacity = 0;
    TV_EACH (launch, whole->launches)
        if (tv_check_launch(part, launch, true, &(TvError){0}) != TV_LAUNCH_REFUSED)
            TV_PUSH(arena, part->launches, *launch);
    return part;
}

static TvVerdict judge_part(TvCase part, const TvProblem *problem) {
    part.problem = problem;
    TvFinding finding = tv_try_case(&part);
    return tv_judge_by_cases(&part, &finding);
}

/* Only the whole need have a launch. An alternative for which none was found waits until another has one. */
TvVerdict tv_judge_alternatives(const TvCase *judged, const TvClause *disjunction) {
    TvArena *arena = judged->arena;
    Alternatives alternatives = {0};
    list_alternatives(arena, &alternatives, disjunction->expr);
    TV_LIST(const TvProblem *) parts = {0};
    TV_EACH (alternative, alternatives)
        TV_PUSH(arena, parts, problem_under(arena, judged->problem, disjunction, *alternative));
    TvCase part = *judged;
    part.has_launch |= judged->problem->launches.count > 0;
    TvVerdict all = {0};
    size_t judged_count = 0;
    for (size_t i = 0; i < parts.count; i++) {
        TvVerdict own = judge_part(part, parts.items[i]);
        bool lacks_launch =
            !part.has_launch && (own.outcome == TV_ERROR || (own.outcome == TV_UNKNOWN && !own.open_pairs));
        if (lacks_launch && i < alternatives.count) {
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
                          alternatives.count));
    return all;
}
