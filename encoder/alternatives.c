#include "encoder/alternatives.h"

#include "encoder/cases.h"
#include "encoder/combine.h"
#include "model/allowed.h"
#include "model/host.h"

enum { MAX_ALTERNATIVES = 64 };

typedef TV_LIST(const TvExpr *) Alternatives;

static size_t count_alternatives(const TvExpr *expr) {
    return expr->kind == TV_EXPR_OR
               ? count_alternatives(expr->operands.items[0]) + count_alternatives(expr->operands.items[1])
               : 1;
}

static const TvHostCase *traced_case(const TvProblem *problem, const TvExpr *condition) {
    for (size_t i = 0; problem->host && i < problem->host->cases.count; i++)
        if (problem->host->cases.items[i].condition == condition)
            return &problem->host->cases.items[i];
    return NULL;
}

static const TvExpr *first_of(const TvProblem *problem, const TvExpr *expr) {
    return expr->kind != TV_EXPR_OR || traced_case(problem, expr)
               ? expr
               : first_of(problem, expr->operands.items[0]);
}

static void list_alternatives(TvArena *arena, const TvProblem *problem, Alternatives *list,
                              const TvExpr *expr) {
    const bool is_one = expr->kind != TV_EXPR_OR || traced_case(problem, expr);
    if (is_one)
        TV_PUSH(arena, *list, expr);
    for (size_t i = 0; !is_one && i < 2; i++)
        list_alternatives(arena, problem, list, expr->operands.items[i]);
}

const TvClause *tv_find_disjunction(const TvProblem *problem) {
    const TvClause *found = NULL;
    TV_EACH (clause, problem->requires) {
        size_t count = count_alternatives(clause->expr);
        if (clause->source == TV_FROM_HOST && problem->host && count > 1 &&
            traced_case(problem, first_of(problem, clause->expr)))
            return clause;
        if (count > (found ? count_alternatives(found->expr) : 1) && count <= MAX_ALTERNATIVES)
            found = clause;
    }
    return found;
}

static void narrow_memory(TvArena *arena, TvProblem *part, const TvHostCase *own, bool separates) {
    const size_t count = part->params.count;
    TvAliasing *aliasing = tv_duplicate(arena, part->aliasing, count * count, sizeof *aliasing);
    part->aliasing = aliasing;
    part->params.items = tv_duplicate(arena, part->params.items, count, sizeof(TvParam));
    TV_EACH (output, own->outputs)
        part->params.items[*output].is_output = true;
    for (size_t i = 0; separates && i < own->separate.count; i += 2) {
        const size_t a = own->separate.items[i], b = own->separate.items[i + 1];
        aliasing[a * count + b] = aliasing[b * count + a] = TV_ALIAS_NEVER;
    }
}

static bool admits(const TvProblem *part, const TvLaunch *recorded) {
    return tv_check_launch(part, recorded, true, &(TvError){0}) != TV_LAUNCH_REFUSED;
}

/* The clause keeps its text, since it is the whole of it that the verdict rests on. */
static const TvProblem *problem_under(TvArena *arena, const TvProblem *whole, const TvClause *disjunction,
                                      const TvExpr *alternative, bool separates) {
    TvProblem *part = tv_duplicate(arena, whole, 1, sizeof *whole);
    part->requires.items =
        tv_duplicate(arena, whole->requires.items, whole->requires.count, sizeof(TvClause));
    part->requires.capacity = 0;
    part->requires.items[disjunction - whole->requires.items].expr = alternative;
    const TvHostCase *own = traced_case(whole, alternative);
    if (own)
        narrow_memory(arena, part, own, separates);
    part->launches.count = part->launches.capacity = 0;
    TV_EACH (launch, whole->launches)
        if (admits(part, launch))
            TV_PUSH(arena, part->launches, *launch);
    return part;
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
static Parts parts_of(TvArena *arena, const TvProblem *whole, const TvClause *disjunction) {
    Alternatives alternatives = {0};
    list_alternatives(arena, whole, &alternatives, disjunction->expr);
    Parts parts = {0};
    for (int separates = 1; separates >= 0; separates--) {
        parts.count = 0;
        TV_EACH (alternative, alternatives)
            TV_PUSH(arena, parts, problem_under(arena, whole, disjunction, *alternative, separates));
        if (cover_recorded_launches(parts, whole))
            break;
    }
    return parts;
}

static TvVerdict judge_part(TvCase part, const TvProblem *problem) {
    part.problem = problem;
    TvFinding finding = tv_try_case(&part);
    return tv_judge_by_cases(&part, &finding);
}

/* Only the whole need have a launch. An alternative for which none was found waits until another has one. */
TvVerdict tv_judge_alternatives(const TvCase *judged, const TvClause *disjunction) {
    TvArena *arena = judged->arena;
    Parts parts = parts_of(arena, judged->problem, disjunction);
    const size_t count = parts.count;
    TvCase part = *judged;
    part.has_launch |= judged->problem->launches.count > 0;
    TvVerdict all = {0};
    size_t judged_count = 0;
    for (size_t i = 0; i < parts.count; i++) {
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
