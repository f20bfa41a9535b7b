#include "encoder/combine.h"

#include <string.h>

#include "encoder/assumptions.h"

/* The items of one list count as one array. */
static bool is_same_array(const TvEvent *a, const TvEvent *b) {
    if (!a->array || !b->array)
        return a->array == b->array;
    size_t length = strcspn(a->array, "[");
    return length == strcspn(b->array, "[") && !strncmp(a->array, b->array, length);
}

static bool is_same_access(const TvEvent *a, const TvEvent *b) {
    return a->site.op == b->site.op && is_same_array(a, b);
}

static bool is_same_race(const TvRace *a, const TvRace *b) {
    return a->kind == b->kind && a->data_dependent == b->data_dependent &&
           ((is_same_access(&a->first, &b->first) && is_same_access(&a->second, &b->second)) ||
            (is_same_access(&a->first, &b->second) && is_same_access(&a->second, &b->first)));
}

void tv_add_races(TvArena *arena, TvRaces *races, TvRaces more) {
    TV_EACH (race, more) {
        bool is_new = true;
        TV_EACH (known, *races)
            is_new = is_new && !is_same_race(known, race);
        if (is_new)
            TV_PUSH(arena, *races, *race);
    }
}

bool tv_has_violation(TvViolations violations, const TvViolation *violation) {
    TV_EACH (known, violations)
        if (known->kind == violation->kind && is_same_access(&known->access, &violation->access))
            return true;
    return false;
}

static int severity(const TvVerdict *verdict) {
    if (tv_passes(verdict))
        return verdict->outcome != TV_RACE_FREE;
    return verdict->outcome == TV_UNKNOWN ? 2 : verdict->outcome == TV_ERROR ? 3 : 4;
}

TvVerdict tv_combined(TvArena *arena, TvVerdict a, TvVerdict b) {
    TvVerdict worse = severity(&b) > severity(&a) ? b : a, other = severity(&b) > severity(&a) ? a : b;
    if (worse.outcome == TV_ERROR)
        return worse;
    worse.rest_is_proved = tv_passes(&a) && tv_passes(&b);
    worse.is_complete = a.is_complete && b.is_complete;
    tv_add_races(arena, &worse.races, other.races);
    TV_EACH (violation, other.violations)
        if (!tv_has_violation(worse.violations, violation))
            TV_PUSH(arena, worse.violations, *violation);
    worse.outcome = worse.races.count ? TV_RACE : worse.violations.count ? TV_UNSAFE : worse.outcome;
    if (!worse.reason) {
        worse.reason = other.reason;
        worse.advice = other.advice;
    }
    worse.open_pairs = (size_t)tv_max(a.open_pairs, b.open_pairs);
    TV_EACH (assumption, other.assumptions)
        tv_list_assumption(arena, &worse, *assumption);
    worse.warnings = worse.warnings.count ? worse.warnings : other.warnings;
    worse.has_other_doubt |= other.has_other_doubt;
    worse.bounds_assumed |= other.bounds_assumed;
    worse.bounds_proved &= other.bounds_proved;
    return worse;
}
