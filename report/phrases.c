#include "report/phrases.h"

#include <string.h>

#include "base/path.h"
#include "report/launch.h"
#include "report/names.h"

const char *tv_phrase_place(TvArena *arena, const json_t *site) {
    const char *file = tv_json_text(site, "file");
    long long line = tv_json_integer(site, "line"), column = tv_json_integer(site, "column");
    if (!line)
        return tv_json_has(site, "op_index") ? tv_format(arena, "%s, operation %lld", file,
                                                         (long long)tv_json_integer(site, "op_index"))
                                             : file;
    return column ? tv_format(arena, "%s:%lld:%lld", file, line, column)
                  : tv_format(arena, "%s:%lld", file, line);
}

const char *tv_phrase_callers(TvArena *arena, const json_t *site) {
    TvText text = {.arena = arena};
    TV_EACH_JSON (caller, json_object_get(site, "callers"))
        tv_appendf(&text, ", called from %s", tv_phrase_place(arena, caller));
    return tv_text_string(&text);
}

const char *tv_phrase_kernel(TvArena *arena, const json_t *record) {
    const char *file = tv_json_text(record, "file"), *function = tv_json_text(record, "function");
    return *function ? tv_format(arena, "%s: %s", file, function) : file;
}

const char *tv_phrase_verdict(TvArena *arena, const json_t *record) {
    const char *verdict = tv_json_text(record, "verdict");
    if (tv_record_outcome(record) == TV_RACE_FREE || tv_record_status(record) != TV_STATUS_PASS)
        return verdict;
    bool baselined = tv_json_flag(record, "baselined");
    TV_EACH_FINDING (finding, record)
        baselined |= tv_json_flag(finding, "baselined");
    return tv_format(arena, "%s (%s)", verdict, baselined ? "in the baseline" : "accepted");
}

/* "out[3, 5]" */
static const char *element_of(TvArena *arena, const json_t *event) {
    const json_t *element = json_object_get(event, "element");
    const char *array = tv_json_text(event, "array");
    if (json_array_size(element))
        return tv_format(arena, "%s[%s]", array, tv_json_joined(arena, element));
    return tv_format(arena, "%s at offset %lld", array, (long long)tv_json_integer(event, "offset"));
}

static void append_coordinates(TvText *text, const char *name, const json_t *coordinates) {
    size_t count = json_array_size(coordinates);
    if (count)
        tv_appendf(text, "%s %s%s%s", name, count > 1 ? "(" : "", tv_json_joined(text->arena, coordinates),
                   count > 1 ? ")" : "");
}

const char *tv_phrase_event(TvArena *arena, const json_t *event) {
    TvText text = {.arena = arena};
    if (tv_json_has(event, "launch"))
        tv_appendf(&text, "%s launch, ", tv_json_text(event, "launch"));
    append_coordinates(&text, "block", json_object_get(event, "block"));
    append_coordinates(&text, ", iteration", json_object_get(event, "iterations"));
    append_coordinates(&text, ", lane", json_object_get(event, "lane"));
    if (!tv_json_has(event, "array") || !tv_json_has(event, "effect"))
        return tv_text_string(&text);
    tv_appendf(&text, " %ss %s", tv_json_text(event, "effect"), element_of(arena, event));
    if (tv_json_has(event, "value") && !tv_json_is(event, "effect", "read"))
        tv_appendf(&text, " = %s", tv_json_text(event, "value"));
    if (tv_json_has(event, "scope"))
        tv_appendf(&text, " (%s, %s)", tv_json_text(event, "ordering"), tv_json_text(event, "scope"));
    return tv_text_string(&text);
}

const char *tv_phrase_race(TvArena *arena, const json_t *race) {
    const json_t *first = json_object_get(race, "first"), *second = json_object_get(race, "second");
    const char *one = tv_json_text(first, "effect"), *other = tv_json_text(second, "effect");
    const char *element = element_of(arena, first);
    if (!tv_json_is(second, "array", tv_json_text(first, "array")))
        element = tv_format(arena, "%s, which is also %s", element, element_of(arena, second));
    bool same_effect = strcmp(one, other) == 0;
    if (tv_json_is(race, "kind", TV_BETWEEN_LAUNCHES))
        return tv_json_is(first, "launch", tv_json_text(second, "launch"))
                   ? tv_format(arena, "beside the other launch, one makes an unordered %s and %s of %s", one,
                               other, element)
                   : tv_format(arena, "one launch %ss and the other %ss %s", one, other, element);
    if (tv_json_is(race, "kind", tv_race_kind_word(TV_WITHIN_OP)))
        return tv_format(arena, "two lanes of one operation %s %s", one, element);
    if (tv_json_is(race, "kind", tv_race_kind_word(TV_BETWEEN_BLOCKS)))
        return same_effect ? tv_format(arena, "two blocks %s %s", one, element)
                           : tv_format(arena, "one block %ss and another %ss %s", one, other, element);
    return same_effect
               ? tv_format(arena, "one block makes two unordered %ss of %s", one, element)
               : tv_format(arena, "one block makes an unordered %s and %s of %s", one, other, element);
}

static const char *verb_of(const json_t *finding) {
    static const char *const verbs[] = {[TV_OUT_OF_BOUNDS] = "goes out of bounds",
                                        [TV_BROKEN_ASSUMPTION] = "breaks a promise to the compiler",
                                        [TV_UNDEFINED_VALUE] = "uses an undefined value",
                                        [TV_UNWRITTEN] = "leaves part of its output unwritten",
                                        [TV_LAUNCH_LIMIT] = "fails to launch its kernel",
                                        [TV_BROKEN_ENSURES] = "does not leave what its contract ensures"};
    for (TvViolationKind kind = 0; kind < TV_COUNT_OF(verbs); kind++)
        if (tv_json_is(finding, "kind", tv_violation_kind_word(kind)))
            return verbs[kind];
    return "races";
}

/* " at ops.py:29": the kernel's own line rather than that of a function which it calls. */
static const char *line_in_kernel(TvArena *arena, const json_t *site) {
    const json_t *callers = json_object_get(site, "callers");
    const json_t *place = callers ? json_array_get(callers, json_array_size(callers) - 1) : site;
    if (!tv_json_has(place, "line"))
        return "";
    return tv_format(arena, " at %s:%lld", tv_base_name(tv_json_text(place, "file")),
                     (long long)tv_json_integer(place, "line"));
}

const char *tv_phrase_finding(TvArena *arena, const json_t *finding) {
    const json_t *call = json_object_get(finding, "call"), *site = json_object_get(finding, "access");
    const char *what = site ? tv_json_text(finding, "text") : tv_phrase_race(arena, finding);
    if (!call)
        return what;
    if (!site) /* a write is where to look first */
        site = json_object_get(
            finding, tv_json_is(json_object_get(finding, "first"), "effect", "read") ? "second" : "first");
    return tv_format(arena, "`%s` %s%s: %s", tv_json_text(call, "summary"), verb_of(finding),
                     line_in_kernel(arena, site), what);
}

TvLines tv_test_lines(TvArena *arena, const json_t *finding) {
    TvLines lines = {0};
    for (const char *rest = tv_json_text(json_object_get(finding, "call"), "test"); *rest;) {
        size_t length = strcspn(rest, "\n");
        TV_PUSH(arena, lines, tv_copy_text(arena, rest, length));
        rest += length + (rest[length] == '\n');
    }
    return lines;
}

static const char *compare_values(TvArena *arena, const json_t *first, const json_t *second) {
    if (!tv_json_is(first, "effect", "write") || !tv_json_is(second, "effect", "write") ||
        !tv_json_has(first, "value") || !tv_json_has(second, "value"))
        return "";
    const char *one = tv_json_text(first, "value"), *other = tv_json_text(second, "value");
    if (strcmp(one, other) == 0)
        return tv_format(
            arena, "both store %s in this launch; the memory model calls that a race all the same", one);
    return tv_format(arena, "the stored values differ (%s and %s), so the result depends on the schedule",
                     one, other);
}

static const char *blocks_run(TvArena *arena, const json_t *race) {
    const json_t *blocks = json_object_get(race, "blocks");
    double grid = 1;
    TV_EACH_JSON (size, json_object_get(json_object_get(race, "launch"), "grid"))
        grid *= json_number_value(size);
    size_t count = json_array_size(blocks);
    if (count == 0 || (double)count >= grid || !tv_violation_has_lane(race))
        return "";
    return tv_format(arena, "%zu of %.0f blocks; the others count as scheduled later", count, grid);
}

static const char *lacking_check(TvArena *arena, const json_t *call) {
    return tv_json_has(call, "lacks")
               ? tv_format(arena, "the wrapper does not check %s, which every recorded call meets",
                           tv_json_text(call, "lacks"))
               : "";
}

static const char *launch_in_pair(TvArena *arena, const json_t *race, size_t side) {
    const json_t *launch = json_array_get(json_object_get(race, "launches"), side);
    return launch ? tv_launch_summary(arena, launch) : "";
}

TvNotes tv_race_notes(TvArena *arena, const json_t *race) {
    const TvNote candidates[] = {
        {tv_json_flag(race, "recorded") ? "recorded launch" : "launch",
         tv_json_has(race, "launch") ? tv_launch_summary(arena, json_object_get(race, "launch")) : ""},
        {"first launch", launch_in_pair(arena, race, 0)},
        {"second launch", launch_in_pair(arena, race, 1)},
        {"replayed", blocks_run(arena, race)},
        {"values", compare_values(arena, json_object_get(race, "first"), json_object_get(race, "second"))},
        {"damage", tv_json_text(race, "damage")},
        {"why", tv_json_text(race, "explanation")},
        {"note", tv_json_flag(race, "data_dependent") && !tv_json_flag(race, "accepted")
                     ? "each stored element is computed from the one loaded at its address; a contract can "
                       "`accept` this with `data_dependent: true`"
                     : ""},
        {"unchecked", lacking_check(arena, json_object_get(race, "call"))},
        {"fix", tv_json_text(race, "fix")},
        {"not excused", tv_json_text(race, "excess")},
        {"accepted", tv_json_text(race, "accepted_reason")},
        {"trace", tv_json_text(race, "trace")},
        {"picture", tv_json_text(race, "page")},
    };
    TvNotes notes = {0};
    for (size_t i = 0; i < TV_COUNT_OF(candidates); i++)
        if (*candidates[i].text)
            TV_PUSH(arena, notes, candidates[i]);
    return notes;
}

const char *tv_phrase_tally(TvArena *arena, const json_t *records) {
    static const struct {
        TvOutcome outcome;
        const char *words;
    } groups[] = {{TV_RACE_FREE, "race-free"},
                  {TV_RACE, "with a race"},
                  {TV_UNSAFE, "unsafe"},
                  {TV_UNKNOWN, "unknown"},
                  {TV_ERROR, "with an error"}};
    TvText text = {.arena = arena};
    tv_appendf(&text, "%zu kernel%s", json_array_size(records), json_array_size(records) == 1 ? "" : "s");
    char separator = ':';
    for (size_t i = 0; i < TV_COUNT_OF(groups); i++) {
        size_t count = 0, passing = 0;
        TV_EACH_JSON (record, records) {
            bool belongs = tv_record_outcome(record) == groups[i].outcome;
            count += belongs;
            passing += belongs && tv_record_status(record) == TV_STATUS_PASS;
        }
        if (count) {
            tv_appendf(&text, "%c %zu %s", separator, count, groups[i].words);
            separator = ',';
        }
        if (passing && groups[i].outcome != TV_RACE_FREE)
            tv_appendf(&text, " (%zu excused)", passing);
    }
    return tv_text_string(&text);
}
