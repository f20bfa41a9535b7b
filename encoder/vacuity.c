#include "encoder/vacuity.h"

#include "base/text.h"
#include "encoder/check/launch.h"
#include "encoder/premises.h"
#include "encoder/search/budgets.h"
#include "encoder/search/refute.h"
#include "encoder/search/valuation.h"
#include "encoder/semantics/encoding.h"
#include "encoder/witness/falsify.h"

/* The launch's sizes and scalars, at the first block, iteration and lane. */
static TvValuation *valuation_of(TvEncoding *encoding, const TvLaunch *launch) {
    TvValuation *valuation = tv_valuation_new(encoding->logic);
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++)
        if (tv_is_variable(encoding->grid.items[axis]))
            tv_choose_value(valuation, encoding->grid.items[axis], launch->grid[axis]);
    for (size_t slot = 0; slot < encoding->problem->entry->body->arguments.count; slot++) {
        TvTerm term = tv_slot_term(encoding, slot);
        if (term && tv_is_variable(term) && term->roles == TV_ROLE_LAUNCH)
            tv_choose_value(valuation, term, tv_slot_value(encoding->problem, launch, slot).integer);
    }
    for (size_t i = 0; i < encoding->problem->params.count; i++)
        if (encoding->parameters[i].elements && tv_is_variable(encoding->parameters[i].elements))
            tv_choose_value(valuation, encoding->parameters[i].elements,
                            tv_element_span(&launch->arguments[i]));
    return valuation;
}

bool tv_holds_in_launch(TvEncoding *encoding, const TvLaunch *launch, TvTerm formula) {
    return tv_value_of(valuation_of(encoding, launch), formula);
}

static bool holds_in_least_launch(TvEncoding *encoding, TvTerm formula) {
    TvValuation *least = tv_valuation_new(encoding->logic);
    return tv_value_of(least, formula) && tv_value_of(least, tv_all(encoding->logic, encoding->launch_facts));
}

static bool can_hold(TvEncoding *encoding, TvTerm formula) {
    if (holds_in_least_launch(encoding, formula))
        return true;
    TV_EACH (launch, encoding->problem->launches)
        if (!encoding->options.only_launch && tv_holds_in_launch(encoding, launch, formula))
            return true;
    return tv_refute(encoding->launch, (TvQuestion){.formulas = TV_TERMS(formula)},
                     encoding->problem->launches.count && (formula->roles & TV_ROLE_CONTENTS)
                         ? TV_EFFORT_NO_SOLVER
                         : TV_EFFORT_BRIEF) != TV_UNSATISFIABLE;
}

static void warn_of_idle_writes(TvEncoding *encoding, TvVerdict *verdict) {
    bool *can_run = TV_NEW_ARRAY(encoding->arena, bool, encoding->problem->entry->ops.count);
    TV_EACH (access, encoding->accesses)
        if (tv_writes(*access) && !can_run[(*access)->op->index]) {
            TvInstance instance = tv_first_instance(encoding, *access);
            can_run[(*access)->op->index] = can_hold(encoding, tv_may_run(&instance));
        }
    TV_EACH (op, encoding->problem->entry->ops)
        if (tv_op_is_access(*op) && tv_op_effect((*op)->code) != TV_EFFECT_READ && !can_run[(*op)->index])
            TV_PUSH(encoding->arena, verdict->warnings,
                    (TvWarning){tv_format(encoding->arena,
                                          "this %s never runs in a launch that the assumptions allow",
                                          tv_op_name((*op)->code)),
                                .has_site = true, .site = tv_site(encoding->problem, *op)});
}

/* Some specialisations of a traced wrapper, such as that for one element, have one block by their nature. */
static bool is_wholly_traced(const TvProblem *problem) {
    TV_EACH (clause, problem->requires)
        if (clause->source == TV_FROM_CONTRACT || clause->source == TV_FROM_UNCONFIRMED)
            return false;
    return problem->host && problem->grid[0].source == TV_FROM_HOST;
}

/* A contract that says `grid: [1]` means it. */
static void warn_of_single_block(TvEncoding *encoding, TvVerdict *verdict) {
    TvTerm has_two = encoding->logic->falsehood;
    bool is_stated = encoding->problem->has_grid;
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++) {
        const TvExpr *size = encoding->problem->grid[axis].expr;
        is_stated = is_stated && size && size->kind == TV_EXPR_NUMBER;
        has_two = tv_or(has_two, tv_positive(tv_plus(encoding->grid.items[axis], -1)));
    }
    if (!is_stated && !is_wholly_traced(encoding->problem) && !can_hold(encoding, has_two))
        TV_PUSH(encoding->arena, verdict->warnings,
                (TvWarning){.text = "no launch that the assumptions allow has two blocks"});
}

static bool contradiction_remains(const TvEncoding *encoding, TvEncodingOptions options) {
    tv_set_budget(encoding->logic->smt, TV_VACUITY_WORK_PER_PREMISE);
    TvEncoding *rest = tv_encode(encoding->arena, encoding->logic->smt, encoding->problem, options);
    return tv_facts_of(rest->launch)->is_impossible ||
           tv_exhibit_launch(rest, rest->logic->truth) == TV_UNSATISFIABLE;
}

/* Each premise is left out in turn, and stays out if the others still contradict each other. */
static const char *name_contradiction(const TvEncoding *encoding) {
    static const char *const sources[] = {
        [TV_FROM_DEFAULT] = "default",      [TV_FROM_DUMP] = "dump",
        [TV_FROM_CONTRACT] = "contract",    [TV_FROM_HOST] = "host",
        [TV_FROM_OBSERVATION] = "observed", [TV_FROM_UNCONFIRMED] = "unconfirmed"};
    TvEncodingOptions options = encoding->options;
    if (!contradiction_remains(encoding, options))
        return "";
    TvText names = {.arena = encoding->arena};
    size_t count = 0;
    TV_EACH (premise, encoding->premises) {
        TV_PUSH(encoding->arena, options.left_out, *premise);
        if (!(*premise)->facts.count || contradiction_remains(encoding, options))
            continue;
        options.left_out.count--;
        const TvAssumption assumption = tv_assumption_of(encoding, *premise);
        tv_appendf(&names, "%s [%s] %s", count++ ? ";" : "", sources[assumption.source], assumption.text);
    }
    return count ? tv_format(encoding->arena, "; for this kernel %s hold:%s",
                             count == 1 ? "this cannot" : "these cannot all", tv_text_string(&names))
                 : "";
}

bool tv_has_launch(TvEncoding *encoding, bool warns, TvVerdict *verdict) {
    TvAnswer exists = encoding->problem->launches.count ? TV_SATISFIABLE
                                                        : tv_exhibit_launch(encoding, encoding->logic->truth);
    if (exists == TV_UNSATISFIABLE ||
        (tv_facts_of(encoding->launch)->is_impossible && exists != TV_SATISFIABLE)) {
        verdict->outcome = TV_ERROR;
        verdict->reason = tv_format(encoding->arena, "no launch meets the assumptions%s",
                                    warns ? name_contradiction(encoding) : "");
    } else if (exists == TV_UNDECIDED ||
               (tv_facts_of(encoding->launch)->is_impossible && encoding->options.only_launch)) {
        verdict->reason =
            "no race is possible under the assumptions, but no launch was found that meets them";
        verdict->advice = "record a launch in the contract";
    } else if (warns && !encoding->options.only_launch) {
        warn_of_idle_writes(encoding, verdict);
        warn_of_single_block(encoding, verdict);
    }
    return !verdict->reason;
}
