#include "report/accepted.h"

#include "model/acceptance.h"
#include "report/baseline.h"
#include "report/names.h"

/* Findings are numbered as in a record. */
static bool matches(const TvProblem *problem, const TvVerdict *verdict, const TvAcceptance *entry,
                    size_t finding) {
    return finding < verdict->races.count
               ? tv_matches_race(problem, entry, &verdict->races.items[finding])
               : tv_matches_violation(problem, entry,
                                      &verdict->violations.items[finding - verdict->races.count]);
}

static size_t count_matches(TvArena *arena, const TvProblem *problem, const TvVerdict *verdict,
                            const TvAcceptance *entry, const json_t *record) {
    TvMap counted = {.arena = arena};
    size_t count = 0;
    TV_EACH_FINDING (finding, record)
        count += matches(problem, verdict, entry, finding_index) && tv_is_new_finding(&counted, finding);
    return count;
}

void tv_apply_accept_counts(TvArena *arena, const TvProblem *problem, const TvVerdict *verdict,
                            json_t *record) {
    TV_EACH_FINDING (finding, record) {
        tv_json_set_flag(finding, "accepted", false);
        json_object_del(finding, "accepted_reason");
    }
    TV_EACH (entry, problem->accepted) {
        size_t count = count_matches(arena, problem, verdict, entry, record);
        TV_EACH_FINDING (finding, record) {
            if (tv_json_flag(finding, "accepted") || !matches(problem, verdict, entry, finding_index))
                continue;
            if (entry->count && count > entry->count) {
                tv_json_set_text(finding, "excess",
                                 tv_format(arena, "%s:%d accepts %zu like this, and there are now %zu",
                                           problem->contract_path, entry->line, entry->count, count));
                continue;
            }
            tv_json_set_flag(finding, "accepted", true);
            tv_json_set_text(finding, "accepted_reason", entry->reason);
            json_object_del(finding, "excess");
        }
    }
}

/* The count is each kernel's, so in one that is proved it would let a first race pass. */
static void refuse_idle_count(TvArena *arena, const TvProblem *problem, const TvAcceptance *entry,
                              json_t *record) {
    tv_json_set_text(record, "verdict", tv_outcome_word(TV_ERROR));
    tv_json_set_text(
        record, "reason",
        tv_format(arena,
                  "%s:%d: this `accept` entry has a count, but `%s` is race-free, so it would hide a new "
                  "race; remove it, or keep it in a contract for the specialisations that race",
                  problem->contract_path, entry->line, problem->entry->name));
}

void tv_review_acceptances(TvArena *arena, const TvProblem *problem, const TvVerdict *verdict,
                           unsigned checks, bool is_for_all_launches, json_t *record) {
    bool is_decided = verdict->outcome != TV_ERROR && !tv_record_is_undecided(record);
    TV_EACH (entry, problem->accepted) {
        size_t count = count_matches(arena, problem, verdict, entry, record);
        bool was_sought = is_decided && (!entry->is_violation || checks & tv_check_of(entry->violation));
        if (!entry->count && count > 1)
            tv_record_warn(
                record, TV_WARNING_UNCOUNTED,
                tv_format(arena,
                          "this `accept` entry has no count, and excuses %zu findings; if all are meant, "
                          "give it `count: %zu`, so that one more fails",
                          count, count),
                problem->contract_path, entry->line);
        else if (entry->count && !entry->is_violation && verdict->outcome == TV_RACE_FREE &&
                 is_for_all_launches)
            refuse_idle_count(arena, problem, entry, record);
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
