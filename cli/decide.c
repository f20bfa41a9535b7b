#include "cli/decide.h"

#include "cli/host/lapses.h"
#include "cli/host/reach.h"
#include "encoder/filled.h"
#include "encoder/likely.h"
#include "encoder/premises.h"
#include "model/acceptance.h"
#include "model/dependent.h"
#include "model/host.h"
#include "model/usage.h"
#include "report/accepted.h"
#include "report/names.h"

/* The count is each kernel's, so in one that is proved it would let a first race pass. */
static void refuse_idle_count(TvArena *arena, const TvProblem *problem, TvVerdict *verdict) {
    TV_EACH (entry, problem->accepted) {
        if (verdict->outcome != TV_RACE_FREE || !entry->count || entry->is_violation)
            continue;
        verdict->outcome = TV_ERROR;
        verdict->reason =
            tv_format(arena,
                      "%s:%d: this `accept` entry has a count, but `%s` is race-free, so it would hide a new "
                      "race; remove it, or keep it in a contract for the specialisations that race",
                      problem->contract_path, entry->line, problem->entry->name);
    }
}

static void demand_bounds(TvVerdict *verdict) {
    if (!verdict->bounds_assumed || verdict->reason)
        return;
    if (verdict->outcome == TV_RACE_FREE)
        verdict->outcome = TV_UNKNOWN;
    verdict->rest_is_proved = false;
    verdict->only_bounds_in_doubt = true;
    verdict->reason = "the proof assumes that accesses stay in bounds, which --strict does not allow";
    verdict->advice =
        "give the contract a `grid`, and under `requires` the sizes that keep each access in its array";
}

/* The kernel may be right for every launch, and its wrapper's result unwritten all the same. */
static void add_holes(TvArena *arena, const TvHost *host, unsigned checks, TvVerdict *verdict) {
    TV_EACH (hole, host->holes) {
        if (!(checks & (hole->kind == TV_UNWRITTEN ? TV_CHECK_VALUES : TV_CHECK_BOUNDS)))
            continue;
        TvViolation violation = {.kind = hole->kind, .text = hole->text, .fix = hole->fix, .hole = hole};
        violation.access = (TvEvent){.site = {.file = hole->file, .line = hole->line}, .array = hole->array};
        TV_PUSH(arena, verdict->violations, violation);
        verdict->rest_is_proved |= verdict->outcome == TV_RACE_FREE;
        verdict->is_complete |= verdict->outcome == TV_RACE_FREE || verdict->outcome == TV_UNKNOWN;
        verdict->outcome = verdict->outcome == TV_RACE ? TV_RACE : TV_UNSAFE;
    }
}

/* A kernel with a wait is meant to start while the previous one runs. */
static void list_early_accesses(TvArena *arena, const TvProblem *problem, TvVerdict *verdict) {
    if (!verdict->assumptions.count || !tv_has_wait(problem->entry))
        return;
    const TvRoot *roots = tv_guess_roots(arena, problem->entry);
    const TvOps early = tv_early_accesses(arena, problem->entry);
    TV_EACH (op, early) {
        size_t param = 0;
        const TvSite site = tv_site(problem, *op);
        const char *text = tv_format(
            arena, "the %s of %s at %s, which is not after gdc_wait, does not meet the previous kernel",
            tv_effect_word(tv_op_effect((*op)->code)),
            tv_find_owner(problem, roots, *op, &param) ? problem->params.items[param].name : "memory",
            tv_site_text(arena, &site));
        tv_list_assumption(arena, verdict, (TvAssumption){text, TV_FROM_DEFAULT, true});
    }
}

TvVerdict tv_decide(TvArena *arena, const TvProblem *problem, TvVerifyOptions options) {
    TV_EACH (acceptance, problem->accepted)
        options.is_exhaustive |= acceptance->count > 0;
    TvVerdict verdict = tv_verify_likely_launches(arena, problem, &options);
    tv_doubt_unreached(arena, problem, &options, &verdict);
    tv_doubt_invented_contents(arena, problem, &verdict);
    list_early_accesses(arena, problem, &verdict);
    if (!options.recorded_launches_only && verdict.outcome != TV_ERROR) {
        if (problem->host)
            add_holes(arena, problem->host, options.checks, &verdict);
        tv_doubt_lapses(arena, problem, &options, &verdict);
    }
    /* Every finding may yet be excused, and then the kernel passes on the strength of the rest. */
    if (options.is_exhaustive && (verdict.races.count || verdict.violations.count) && !verdict.is_complete &&
        !verdict.rest_is_proved && !verdict.reason)
        verdict.reason = "the rest of the kernel is not proved";
    tv_apply_accept_counts(arena, problem, &verdict);
    verdict.reason = tv_open_reason(&verdict);
    if (!options.recorded_launches_only)
        refuse_idle_count(arena, problem, &verdict);
    if (options.insists_on_bounds)
        demand_bounds(&verdict);
    return verdict;
}
