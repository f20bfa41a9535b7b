#include "report/baseline.h"

#include <stdlib.h>
#include <string.h>

#include "model/map.h"
#include "report/names.h"

static const TvStoredFormat baseline_format = {"tileverify-baseline", 1};

typedef struct {
    const char *key, *function;
    const char *kind, *array, *operations[2]; /* NULL for an undecided kernel */
    bool seen;
} Finding;

typedef struct {
    bool undecided;
} Judged;

struct TvBaseline {
    TvArena *arena;
    TV_LIST(Finding *) findings;
    TvMap by_key, judged;
};

TvBaseline *tv_baseline_new(TvArena *arena) {
    TvBaseline *baseline = TV_NEW(arena, TvBaseline);
    baseline->arena = baseline->by_key.arena = baseline->judged.arena = arena;
    return baseline;
}

static const char *copy(TvArena *arena, const char *text) {
    return tv_copy_text(arena, text, strlen(text));
}

static Finding undecided_finding(TvArena *arena, const char *function) {
    return (Finding){.key = tv_format(arena, "%s\nunknown", function), .function = copy(arena, function)};
}

static Finding race_finding(TvArena *arena, const char *function, const char *kind, const char *array,
                            const char *one, const char *other) {
    bool in_order = strcmp(one, other) <= 0;
    Finding finding = {
        .function = copy(arena, function),
        .kind = copy(arena, kind),
        .array = copy(arena, array),
        .operations = {copy(arena, in_order ? one : other), copy(arena, in_order ? other : one)}};
    finding.key = tv_format(arena, "%s\n%s\n%s\n%s\n%s", function, kind, array, finding.operations[0],
                            finding.operations[1]);
    return finding;
}

/* Which of a list's arrays a witness uses is chance, so only the list is named. */
static const char *parameter_of(TvArena *arena, const json_t *event) {
    const char *array = tv_json_text(event, "array");
    return tv_copy_text(arena, array, strcspn(array, "["));
}

static Finding finding_of(TvArena *arena, const json_t *record, const json_t *race) {
    const char *function = tv_json_text(record, "function");
    if (!race)
        return undecided_finding(arena, function);
    const json_t *first = json_object_get(race, "first"), *second = json_object_get(race, "second");
    const char *one = parameter_of(arena, first), *other = parameter_of(arena, second);
    int order = strcmp(one, other);
    const char *array =
        order ? tv_format(arena, "%s, %s", order < 0 ? one : other, order < 0 ? other : one) : one;
    return race_finding(arena, function, tv_json_text(race, "kind"), array, tv_json_text(first, "op"),
                        tv_json_text(second, "op"));
}

const char *tv_finding_key(TvArena *arena, const json_t *record, const json_t *race) {
    return finding_of(arena, record, race).key;
}

static Finding *look_up(TvBaseline *baseline, Finding finding, bool add) {
    void **place = tv_map_place(&baseline->by_key, finding.key, strlen(finding.key));
    if (!*place && add) {
        *place = tv_duplicate(baseline->arena, &finding, 1, sizeof finding);
        TV_PUSH(baseline->arena, baseline->findings, *place);
    }
    return *place;
}

static bool read_finding(TvBaseline *baseline, json_t *stored) {
    const char *function, *kind, *array, *one, *other;
    if (tv_json_is(stored, "verdict", tv_outcome_word(TV_UNKNOWN)) &&
        json_unpack(stored, "{s:s}", "function", &function) == 0)
        return look_up(baseline, undecided_finding(baseline->arena, function), true);
    return tv_json_is(stored, "verdict", tv_outcome_word(TV_RACE)) &&
           json_unpack(stored, "{s:s, s:s, s:s, s:[ss!]}", "function", &function, "kind", &kind, "array",
                       &array, "operations", &one, &other) == 0 &&
           look_up(baseline, race_finding(baseline->arena, function, kind, array, one, other), true);
}

TvBaseline *tv_baseline_read(TvArena *arena, const char *path, const char *bytes, size_t length,
                             TvError *error) {
    json_t *stored = tv_json_read_stored(baseline_format, path, bytes, length, error);
    if (!stored)
        return NULL;
    TvBaseline *baseline = tv_baseline_new(arena);
    json_t *findings = json_object_get(stored, "findings");
    bool ok = json_is_array(findings) || tv_fail(error, "%s: expected a list of `findings`", path);
    for (size_t i = 0; ok && i < json_array_size(findings); i++)
        ok = read_finding(baseline, json_array_get(findings, i)) ||
             tv_fail(error,
                     "%s: finding %zu: expected a function and a verdict, and for a race its kind, array and "
                     "two operations",
                     path, i + 1);
    json_decref(stored);
    return ok ? baseline : NULL;
}

static void mark_if_known(TvBaseline *baseline, json_t *record, json_t *race, bool adopt) {
    Finding *known = look_up(baseline, finding_of(baseline->arena, record, race), adopt);
    if (known) {
        known->seen = true;
        tv_json_set_flag(race ? race : record, "baselined", true);
    }
}

void tv_baseline_apply(TvBaseline *baseline, json_t *record, bool adopt) {
    const char *function = tv_json_text(record, "function");
    if (!*function)
        return;
    void **place = tv_map_place(&baseline->judged, function, strlen(function));
    Judged *judged = *place = *place ? *place : TV_NEW(baseline->arena, Judged);
    judged->undecided |= tv_record_is_undecided(record) || tv_record_outcome(record) == TV_ERROR;
    TV_EACH_JSON (race, json_object_get(record, "races"))
        if (!tv_json_flag(race, "accepted"))
            mark_if_known(baseline, record, race, adopt);
    if (tv_record_is_undecided(record))
        mark_if_known(baseline, record, NULL, adopt);
}

static bool is_fixed(const TvBaseline *baseline, const Finding *finding) {
    const Judged *judged = tv_map_get(&baseline->judged, finding->function, strlen(finding->function));
    return judged && !judged->undecided && !finding->seen;
}

static int compare_findings(const void *a, const void *b) {
    return strcmp((*(Finding *const *)a)->key, (*(Finding *const *)b)->key);
}

static json_t *findings_to_json(const TvBaseline *baseline, bool fixed) {
    size_t count = baseline->findings.count;
    Finding **sorted = tv_duplicate(baseline->arena, baseline->findings.items, count, sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_findings);
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        const Finding *finding = sorted[i];
        if (is_fixed(baseline, finding) != fixed)
            continue;
        json_t *object = tv_json_push_object(list);
        tv_json_set_text(object, "function", finding->function);
        tv_json_set_text(object, "verdict", tv_outcome_word(finding->kind ? TV_RACE : TV_UNKNOWN));
        tv_json_set_text(object, "kind", finding->kind);
        tv_json_set_text(object, "array", finding->array);
        if (finding->kind)
            tv_json_set(object, "operations",
                        json_pack("[s, s]", finding->operations[0], finding->operations[1]));
    }
    return list;
}

json_t *tv_baseline_fixed(const TvBaseline *baseline) {
    return findings_to_json(baseline, true);
}

const char *tv_baseline_text(const TvBaseline *baseline) {
    json_t *stored = tv_json_new_stored(baseline_format);
    tv_json_set(stored, "findings", findings_to_json(baseline, false));
    const char *text = tv_json_readable(baseline->arena, stored);
    json_decref(stored);
    return text;
}

const char *tv_baseline_phrase(TvArena *arena, const json_t *finding) {
    const char *function = tv_json_text(finding, "function");
    const json_t *operations = json_object_get(finding, "operations");
    if (!operations)
        return tv_format(arena, "%s: no longer undecided", function);
    return tv_format(arena, "%s: %s race on %s (%s, %s)", function, tv_json_text(finding, "kind"),
                     tv_json_text(finding, "array"), json_string_value(json_array_get(operations, 0)),
                     json_string_value(json_array_get(operations, 1)));
}
