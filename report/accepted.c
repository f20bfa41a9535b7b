#include "report/accepted.h"

#include "model/acceptance.h"
#include "report/baseline.h"
#include "report/names.h"

static bool is_new(TvMap *counted, json_t *finding) {
    bool is_first = tv_is_new_finding(counted, finding);
    json_decref(finding);
    return is_first;
}

/* Findings are told apart as a baseline does it. */
static size_t count_matches(TvArena *arena, const TvProblem *problem, const TvVerdict *verdict,
                            const TvAcceptance *entry) {
    TvMap counted = {.arena = arena};
    size_t count = 0;
    TV_EACH (race, verdict->races)
        count +=
            tv_matches_race(problem, entry, race) && is_new(&counted, tv_record_race(arena, problem, race));
    TV_EACH (violation, verdict->violations)
        count += tv_matches_violation(problem, entry, violation) &&
                 is_new(&counted, tv_record_violation(arena, problem, violation));
    return count;
}

static void apply_entry(TvArena *arena, const TvProblem *problem, const TvAcceptance *entry,
                        TvVerdict *verdict) {
    size_t count = entry->count ? count_matches(arena, problem, verdict, entry) : 0;
    const char *excess = count > entry->count
                             ? tv_format(arena, "%s:%d accepts %zu like this, and there are now %zu",
                                         problem->contract_path, entry->line, entry->count, count)
                             : NULL;
    const char *reason = excess ? NULL : entry->reason;
    TV_EACH (race, verdict->races)
        if (!race->accepted && tv_matches_race(problem, entry, race)) {
            race->accepted = !excess;
            race->accepted_reason = reason;
            race->excess = excess;
        }
    TV_EACH (violation, verdict->violations)
        if (!violation->accepted && tv_matches_violation(problem, entry, violation)) {
            violation->accepted = !excess;
            violation->accepted_reason = reason;
            violation->excess = excess;
        }
}

void tv_apply_accept_counts(TvArena *arena, const TvProblem *problem, TvVerdict *verdict) {
    TV_EACH (race, verdict->races)
        race->accepted = false;
    TV_EACH (violation, verdict->violations)
        violation->accepted = false;
    TV_EACH (entry, problem->accepted)
        apply_entry(arena, problem, entry, verdict);
    verdict->rest_is_proved &= tv_all_are_accepted(verdict);
}

void tv_review_acceptances(TvArena *arena, const TvProblem *problem, const TvVerdict *verdict,
                           unsigned checks, json_t *record) {
    bool is_decided =
        verdict->outcome != TV_ERROR && (!tv_record_is_undecided(record) || verdict->only_bounds_in_doubt);
    TV_EACH (entry, problem->accepted) {
        size_t count = count_matches(arena, problem, verdict, entry);
        bool was_sought = is_decided && (!entry->is_violation || checks & tv_check_of(entry->violation));
        if (!entry->count && count > 1)
            tv_record_warn(
                record, TV_WARNING_UNCOUNTED,
                tv_format(arena,
                          "this `accept` entry has no count, and excuses %zu findings; if all are meant, "
                          "give it `count: %zu`, so that one more fails",
                          count, count),
                problem->contract_path, entry->line);
        else if (was_sought && !count)
            tv_record_warn(record, "unused-accept",
                           tv_format(arena, "this `accept` entry matches no %s",
                                     entry->is_violation ? "violation" : "race"),
                           problem->contract_path, entry->line);
        else if (was_sought && count < entry->count)
            tv_record_warn(record, "unused-accept",
                           tv_format(arena, "this `accept` entry matches only %zu; lower its count", count),
                           problem->contract_path, entry->line);
    }
}
