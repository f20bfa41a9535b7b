#include "report/trace.h"

#include <string.h>

#include "report/names.h"
#include "report/record.h"

static const TvStoredFormat trace_format = {"tileverify-trace", 1};
static const TvOriginFormat origin_format = {"from_trace", false};

static const char *trace_text(TvArena *arena, const TvTraceOrigin *origin, const TvProblem *problem,
                              const char *key, json_t *finding, TvCoordinates schedule) {
    json_t *trace = tv_json_new_stored(trace_format);
    tv_add_origin(trace, origin_format, origin);
    tv_json_set_text(trace, "kernel", problem->entry->name);
    tv_json_set_integer(trace, "entry", (int64_t)origin->entry);
    tv_json_set_flag(trace, "recorded_launch", origin->recorded);
    tv_json_set(trace, key, finding);
    tv_json_set(trace, "schedule", tv_json_new_integers(schedule.items, schedule.count));
    const char *text = tv_json_readable(arena, trace);
    json_decref(trace);
    return text;
}

const char *tv_race_trace(TvArena *arena, const TvTraceOrigin *origin, const TvProblem *problem,
                          const TvRace *race) {
    json_t *described = tv_record_race(arena, problem, race);
    if (origin->halves)
        tv_json_set_text(described, "kind", TV_BETWEEN_LAUNCHES);
    return trace_text(arena, origin, problem, "race", described, race->schedule);
}

const char *tv_violation_trace(TvArena *arena, const TvTraceOrigin *origin, const TvProblem *problem,
                               const TvViolation *violation) {
    return trace_text(arena, origin, problem, "violation", tv_record_violation(arena, problem, violation),
                      violation->schedule);
}

static bool read_blocks(TvArena *arena, const json_t *blocks, TvSavedTrace *trace) {
    TV_EACH_JSON (block, blocks) {
        json_int_t x, y, z;
        if (json_unpack(block, "[III!]", &x, &y, &z) != 0)
            return false;
        TV_PUSH(arena, trace->blocks, (TvBlock){{x, y, z}});
    }
    return json_is_array(blocks);
}

static bool read_schedule(TvArena *arena, const json_t *schedule, TvSavedTrace *trace) {
    TV_EACH_JSON (choice, schedule) {
        if (!json_is_integer(choice))
            return false;
        TV_PUSH(arena, trace->schedule, json_integer_value(choice));
    }
    return json_is_array(schedule);
}

static bool read_race(json_t *race, TvSavedTrace *trace) {
    json_int_t first, second;
    if (json_unpack(race, "{s:{s:I}, s:{s:I}}", "first", "op_index", &first, "second", "op_index", &second) !=
        0)
        return false;
    trace->operations[0] = (size_t)first;
    trace->operations[1] = (size_t)second;
    for (TvRaceKind kind = 0; kind < TV_RACE_KIND_COUNT; kind++)
        if (tv_json_is(race, "kind", tv_race_kind_word(kind)))
            return true;
    return trace->origin.halves && tv_json_is(race, "kind", TV_BETWEEN_LAUNCHES);
}

static bool read_violation(TvArena *arena, const json_t *violation, TvSavedTrace *trace) {
    const json_t *access = json_object_get(violation, "access");
    trace->operations[0] = (size_t)tv_json_integer(access, "op_index");
    trace->array = tv_json_copy_text(arena, access, "array");
    for (TvViolationKind kind = 0; kind < TV_VIOLATION_KIND_COUNT; kind++)
        if (tv_json_is(violation, "kind", tv_violation_kind_word(kind))) {
            trace->violation = kind;
            return kind == TV_UNWRITTEN ? trace->array != NULL : json_is_object(access);
        }
    return false;
}

/* Returns what is missing or malformed, or NULL. */
static const char *read_parts(TvArena *arena, json_t *stored, TvSavedTrace *trace) {
    trace->is_violation = tv_json_has(stored, "violation");
    json_t *finding = json_object_get(stored, trace->is_violation ? "violation" : "race");
    json_t *launch = json_object_get(finding, "launch");
    json_int_t entry;
    trace->kind = tv_json_copy_text(arena, finding, "kind");
    const char *missing = tv_read_origin(arena, stored, origin_format, &trace->origin);
    if (missing)
        return missing;
    trace->origin.recorded = tv_json_flag(stored, "recorded_launch");
    if (json_unpack(stored, "{s:I}", "entry", &entry) != 0 || entry < 0)
        return "the number of the `entry`";
    if (trace->is_violation && !(json_is_object(launch) && read_violation(arena, finding, trace)))
        return "a `violation` with its `kind`, `launch` and `access`";
    if (!trace->is_violation && !(json_is_object(launch) && read_race(finding, trace)))
        return "a `race` with its `kind`, `launch`, `first` and `second`";
    trace->origin.entry = (size_t)entry;
    trace->launch = tv_json_line(arena, launch);
    if (!read_blocks(arena, json_object_get(finding, "blocks"), trace))
        return "`blocks` of three integers each";
    return read_schedule(arena, json_object_get(stored, "schedule"), trace) ? NULL
                                                                            : "a `schedule` of integers";
}

bool tv_read_trace(TvArena *arena, const char *path, const char *bytes, size_t length, TvSavedTrace *trace,
                   TvError *error) {
    *trace = (TvSavedTrace){0};
    json_t *stored = tv_json_read_stored(trace_format, path, bytes, length, error);
    if (!stored)
        return false;
    const char *missing = read_parts(arena, stored, trace);
    json_decref(stored);
    return !missing || tv_fail(error, "%s: expected %s", path, missing);
}

bool tv_trace_has_race(const TvSavedTrace *trace, const TvRace *race) {
    size_t first = race->first.site.op, second = race->second.site.op;
    return (trace->origin.halves || strcmp(trace->kind, tv_race_kind_word(race->kind)) == 0) &&
           ((trace->operations[0] == first && trace->operations[1] == second) ||
            (trace->operations[0] == second && trace->operations[1] == first));
}

bool tv_trace_has_violation(const TvSavedTrace *trace, const TvViolation *violation) {
    const TvEvent *access = &violation->access;
    if (!trace->is_violation || trace->violation != violation->kind)
        return false;
    if (violation->kind == TV_UNWRITTEN)
        return access->array && strcmp(trace->array, access->array) == 0;
    return violation->kind == TV_LAUNCH_LIMIT || trace->operations[0] == access->site.op;
}
