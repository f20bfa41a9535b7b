#include "model/acceptance.h"

#include <string.h>

static bool is_in_array(const TvProblem *problem, const TvAcceptance *entry, const TvEvent *event) {
    if (!entry->has_array)
        return true;
    const char *name = problem->params.items[entry->array].name;
    size_t length = strlen(name);
    return event->array && strncmp(event->array, name, length) == 0 &&
           (event->array[length] == '\0' || event->array[length] == '[');
}

bool tv_matches_race(const TvProblem *problem, const TvAcceptance *entry, const TvRace *race) {
    return !entry->is_violation && (!entry->has_kind || entry->kind == race->kind) &&
           (!entry->has_data_dependent || entry->data_dependent == race->data_dependent) &&
           (is_in_array(problem, entry, &race->first) || is_in_array(problem, entry, &race->second));
}

bool tv_matches_violation(const TvProblem *problem, const TvAcceptance *entry, const TvViolation *violation) {
    return entry->is_violation && entry->violation == violation->kind &&
           is_in_array(problem, entry, &violation->access);
}

bool tv_all_are_accepted(const TvVerdict *verdict) {
    bool all = verdict->outcome == TV_RACE || verdict->outcome == TV_UNSAFE;
    TV_EACH (race, verdict->races)
        all &= race->accepted;
    TV_EACH (violation, verdict->violations)
        all &= violation->accepted;
    return all;
}

const char *tv_open_reason(const TvVerdict *verdict) {
    if (verdict->reason || !tv_all_are_accepted(verdict) || verdict->rest_is_proved || verdict->is_complete)
        return verdict->reason;
    return "the findings are accepted, but the rest of the kernel is not proved";
}
