#include "cli/host/reach.h"

#include "encoder/unconfirmed.h"
#include "model/evaluate.h"
#include "model/host.h"
#include "report/call.h"

static bool is_reached(TvArena *arena, const TvProblem *problem, const TvLaunch *launch) {
    const TvStorage *storage = tv_lay_out(arena, problem, launch, &(TvError){0});
    bool is_in_doubt = false;
    TV_EACH (each, problem->host->cases) {
        const TvEvaluation met =
            storage ? tv_evaluate(arena, storage, each->condition, false) : (TvEvaluation){0};
        if (storage && (met.status != TV_EVALUATED || met.value != 0)) {
            if (!each->is_inexact)
                return true;
            is_in_doubt = true;
        }
    }
    return !is_in_doubt || tv_find_call(arena, problem, launch, NULL, &(TvCall){0});
}

/* Takes the unreached findings out of the verdict, and returns them. */
static TvVerdict take_unreached(TvArena *arena, const TvProblem *problem, TvVerdict *verdict) {
    TvVerdict kept = {0}, taken = {0};
    TV_EACH (race, verdict->races) {
        TvVerdict *share =
            race->accepted || race->is_recorded || is_reached(arena, problem, &race->launch) ? &kept : &taken;
        TV_PUSH(arena, share->races, *race);
    }
    TV_EACH (violation, verdict->violations) {
        TvVerdict *share =
            violation->accepted || violation->is_recorded || is_reached(arena, problem, &violation->launch)
                ? &kept
                : &taken;
        TV_PUSH(arena, share->violations, *violation);
    }
    verdict->races = kept.races;
    verdict->violations = kept.violations;
    return taken;
}

/* `so_far` may be NULL. */
static const TvExpr *connect(TvArena *arena, TvExprKind kind, const TvExpr *so_far, const TvExpr *next) {
    if (!so_far || !next)
        return so_far ? so_far : next;
    TvExpr *both = TV_NEW(arena, TvExpr);
    both->kind = kind;
    TV_PUSH(arena, both->operands, so_far);
    TV_PUSH(arena, both->operands, next);
    return both;
}

/* Of the launches that the wrapper is known to make; NULL if there are none. */
static const TvExpr *reached_launches(TvArena *arena, const TvHost *host) {
    const TvExpr *any = NULL;
    TV_EACH (each, host->cases)
        any = connect(arena, TV_EXPR_OR, any, each->is_inexact ? NULL : each->condition);
    TV_EACH (call, host->calls) {
        const TvExpr *all = NULL;
        TV_EACH (condition, call->conditions)
            all = connect(arena, TV_EXPR_AND, all, *condition);
        any = connect(arena, TV_EXPR_OR, any, call->is_of_inexact_case ? all : NULL);
    }
    return any;
}

static void search_reached(TvArena *arena, const TvProblem *problem, const TvVerifyOptions *options,
                           TvVerdict *verdict) {
    const TvExpr *reached = reached_launches(arena, problem->host);
    if (!reached)
        return;
    TvProblem *narrowed = tv_duplicate(arena, problem, 1, sizeof *problem);
    narrowed->requires.count = narrowed->requires.capacity = 0;
    TV_EACH (clause, problem->requires)
        TV_PUSH(arena, narrowed->requires, *clause);
    TV_PUSH(arena, narrowed->requires, (TvClause){"a known call makes the launch", reached, 0, TV_FROM_HOST});
    TvVerdict found = tv_verify(arena, narrowed, options);
    take_unreached(arena, problem, &found);
    if (tv_find_harm(arena, &found, &(TvWarning){0})) {
        verdict->races = found.races;
        verdict->violations = found.violations;
    }
}

void tv_doubt_unreached(TvArena *arena, const TvProblem *problem, const TvVerifyOptions *options,
                        TvVerdict *verdict) {
    if (!problem->host || verdict->outcome == TV_ERROR)
        return;
    const TvVerdict doubted = take_unreached(arena, problem, verdict);
    TvWarning harm;
    if (!tv_find_harm(arena, &doubted, &harm))
        return;
    if (!tv_find_harm(arena, verdict, &(TvWarning){0}))
        search_reached(arena, problem, options, verdict);
    verdict->reason = tv_format(arena,
                                "the wrapper has a condition that the contract could not state; at a launch "
                                "that no call is known to make, %s",
                                harm.text);
    verdict->advice = "test a call that makes that launch, or state under `requires` what rules it out";
    harm.text = "this is where it goes wrong at that launch";
    TV_PUSH(arena, verdict->warnings, harm);
    verdict->open_pairs += doubted.races.count;
    verdict->has_other_doubt |= doubted.violations.count > 0;
    verdict->rest_is_proved = verdict->is_complete = false;
    verdict->outcome = verdict->races.count ? TV_RACE : verdict->violations.count ? TV_UNSAFE : TV_UNKNOWN;
}
