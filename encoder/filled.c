#include "encoder/filled.h"

#include "encoder/unconfirmed.h"
#include "model/host.h"
#include "model/usage.h"

static TvOps all_accesses(TvArena *arena, const TvFunction *entry) {
    TvOps accesses = {0};
    TV_EACH (op, entry->ops)
        if (tv_op_is_access(*op))
            TV_PUSH(arena, accesses, *op);
    return accesses;
}

/* The name of a filled array that decides where, whether or in what order these accesses happen; or NULL. */
static const char *filled_array_behind(TvArena *arena, const TvProblem *problem, TvOps accesses) {
    const bool *matters = tv_address_values(arena, problem->entry, accesses);
    const TvRoot *roots = tv_guess_roots(arena, problem->entry);
    TvOps all = all_accesses(arena, problem->entry);
    TV_EACH (op, all) {
        size_t param = 0;
        bool is_used = (*op)->results.count > 1 && matters[tv_result(*op, 0)->id];
        if ((is_used || (*op)->attributes.ordering > TV_RELAXED) &&
            tv_find_owner(problem, roots, *op, &param) && problem->host->is_filled[param])
            return problem->params.items[param].name;
    }
    return NULL;
}

static const char *behind_race(TvArena *arena, const TvProblem *problem, const TvRace *race) {
    TvOps pair = {0};
    TV_PUSH(arena, pair, problem->entry->ops.items[race->first.site.op]);
    TV_PUSH(arena, pair, problem->entry->ops.items[race->second.site.op]);
    return filled_array_behind(arena, problem, pair);
}

/* An undefined value or a hole may come from another access than the one that shows it. */
static const char *behind_violation(TvArena *arena, const TvProblem *problem, const TvViolation *violation) {
    if (violation->kind == TV_LAUNCH_LIMIT)
        return NULL;
    TvOps accesses = {0};
    if (violation->kind == TV_OUT_OF_BOUNDS &&
        tv_op_is_access(problem->entry->ops.items[violation->access.site.op]))
        TV_PUSH(arena, accesses, problem->entry->ops.items[violation->access.site.op]);
    else
        accesses = all_accesses(arena, problem->entry);
    if (violation->kind == TV_BROKEN_ASSUMPTION)
        TV_PUSH(arena, accesses, problem->entry->ops.items[violation->access.site.op]);
    return filled_array_behind(arena, problem, accesses);
}

static bool has_faulty_launch(const TvProblem *problem) {
    TV_EACH (launch, problem->launches)
        if (launch->is_faulty)
            return true;
    return false;
}

static void doubt(TvArena *arena, const char *array, const TvVerdict *doubted, TvVerdict *verdict) {
    TvWarning harm;
    TV_REQUIRE(tv_find_harm(arena, doubted, &harm));
    verdict->reason =
        tv_format(arena,
                  "an earlier launch decides what `%s` holds, and the contract does not say what "
                  "that is; with made-up contents, %s",
                  array, harm.text);
    verdict->advice = tv_format(arena, "state under `requires` what `%s` holds", array);
    harm.text = "this is where it goes wrong with those contents";
    TV_PUSH(arena, verdict->warnings, harm);
    verdict->open_pairs += doubted->races.count;
    verdict->has_other_doubt |= doubted->violations.count > 0;
    verdict->rest_is_proved = verdict->is_complete = false;
    verdict->outcome = verdict->races.count ? TV_RACE : verdict->violations.count ? TV_UNSAFE : TV_UNKNOWN;
}

void tv_doubt_invented_contents(TvArena *arena, const TvProblem *problem, TvVerdict *verdict) {
    if (!problem->host || !problem->host->is_filled || verdict->outcome == TV_ERROR ||
        has_faulty_launch(problem))
        return;
    TvVerdict kept = {0}, doubted = {0};
    const char *first = NULL;
    TV_EACH (race, verdict->races) {
        const char *array = race->accepted || race->is_recorded ? NULL : behind_race(arena, problem, race);
        TvVerdict *share = array ? &doubted : &kept;
        TV_PUSH(arena, share->races, *race);
        first = first ? first : array;
    }
    TV_EACH (violation, verdict->violations) {
        const char *array = violation->accepted || violation->is_recorded
                                ? NULL
                                : behind_violation(arena, problem, violation);
        TvVerdict *share = array ? &doubted : &kept;
        TV_PUSH(arena, share->violations, *violation);
        first = first ? first : array;
    }
    if (!first)
        return;
    verdict->races = kept.races;
    verdict->violations = kept.violations;
    doubt(arena, first, &doubted, verdict);
}
