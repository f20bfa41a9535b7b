#include "report/caveats.h"

#include <fnmatch.h>
#include <string.h>

#include "base/map.h"

/* An assumption that no launcher can check is shown in full, unless it is here. NULL leaves out those that
 * most kernels have, and those that "bounds not proved" stands for. */
static const struct {
    const char *pattern, *words;
} briefs[] = {
    {"a view index outside the index space touches no memory*", NULL},
    {"every atomic access is aligned*", NULL},
    {"the counter of the * does not overflow", NULL},
    {"the step of the * is positive", NULL},
    {"no operation is marked `inbounds`*", NULL},
    {"every access stays in the array*", NULL},
    {"the * stays inside *", NULL},
    {"the * has no view index that*", NULL},
    {"every view index is in its index space*", "assumes that view indices are in range"},
    {"the * does not divide by zero", "assumes no division by zero"},
    {"the assume* holds", "trusts an `assume`"},
    {"the * does not wrap, as its flag says", "trusts a no-wrap flag"},
    {"*is not after gdc_wait*", "assumes that accesses before gdc_wait do not meet the previous kernel"},
    {"the grid, sizes, scalars and aliasing are those of a recorded launch", "at the recorded launches only"},
};

typedef struct {
    TvArena *arena;
    TvMap seen;
    TvLines lines;
} Collector;

static void add(Collector *collector, const char *words) {
    void **place = words ? tv_map_place(&collector->seen, words, strlen(words)) : NULL;
    if (!place || *place)
        return;
    *place = collector;
    TV_PUSH(collector->arena, collector->lines, words);
}

static const char *brief_of(TvArena *arena, const json_t *assumption) {
    const char *text = tv_json_text(assumption, "text");
    for (size_t i = 0; i < TV_COUNT_OF(briefs); i++)
        if (fnmatch(briefs[i].pattern, text, 0) == 0)
            return briefs[i].words;
    return tv_json_flag(assumption, "unchecked") || tv_json_is(assumption, "source", "unconfirmed")
               ? tv_format(arena, "assumes that %s", text)
               : NULL;
}

static const char *excused(TvArena *arena, const json_t *finding) {
    const bool is_violation = tv_is_violation(finding);
    const char *array = tv_json_text(json_object_get(finding, is_violation ? "access" : "first"), "array");
    return tv_format(arena, "%s %s[%s]%s%s", tv_json_flag(finding, "accepted") ? "accepted" : "known",
                     is_violation ? "unsafe" : "race", tv_json_text(finding, "kind"), *array ? " on " : "",
                     array);
}

/* The first, less the code that it quotes. */
static const char *uncovered(TvArena *arena, TvLines texts) {
    if (!texts.count)
        return NULL;
    const char *first = texts.items[0], *quote = strstr(first, ", at `");
    return tv_format(arena, "uncovered: %.*s%s", (int)(quote ? (size_t)(quote - first) : strlen(first)),
                     first, texts.count > 1 ? tv_format(arena, " (and %zu more)", texts.count - 1) : "");
}

/* A warning of a few specialisations says so. */
static void add_warnings(Collector *caveats, TvRecords records) {
    TvArena *arena = caveats->arena;
    Collector warnings = {arena, .seen.arena = arena};
    TvLines all = {0};
    TV_EACH (record, records) {
        Collector own = {arena, .seen.arena = arena};
        if (tv_record_status(*record) == TV_STATUS_PASS)
            TV_EACH_JSON (warning, json_object_get(*record, "warnings"))
                add(&own, tv_format(arena, "%s%s%s", tv_phrase_place(arena, warning),
                                    tv_json_has(warning, "file") ? ": " : "", tv_json_text(warning, "text")));
        TV_EACH (text, own.lines) {
            add(&warnings, *text);
            TV_PUSH(arena, all, *text);
        }
    }
    TV_EACH (text, warnings.lines) {
        size_t count = 0;
        TV_EACH (other, all)
            count += strcmp(*other, *text) == 0;
        add(caveats, count == records.count ? tv_format(arena, "warning: %s", *text)
                                            : tv_format(arena, "warning in %zu: %s", count, *text));
    }
}

TvLines tv_caveats(TvArena *arena, TvRecords records) {
    Collector caveats = {arena, .seen.arena = arena}, gaps = caveats;
    TV_EACH (each, records) {
        const json_t *record = *each;
        if (tv_record_status(record) != TV_STATUS_PASS)
            continue;
        TV_EACH_FINDING (finding, record)
            add(&caveats, excused(arena, finding));
        if (tv_record_has_findings(record) && tv_record_is_undecided(record))
            add(&caveats, "the rest is undecided");
        if (tv_json_flag(record, "bounds_assumed"))
            add(&caveats, "bounds not proved");
        TV_EACH_JSON (assumption, json_object_get(record, "assumptions"))
            add(&caveats, brief_of(arena, assumption));
        TV_EACH_JSON (text, json_object_get(record, "uncovered"))
            add(&gaps, json_string_value(text));
    }
    add(&caveats, uncovered(arena, gaps.lines));
    add_warnings(&caveats, records);
    return caveats.lines;
}

const char *tv_phrase_bases(TvArena *arena, const json_t *records) {
    static const char *const bases[] = {"traced", "observed", "written", "none"};
    size_t counts[TV_COUNT_OF(bases)] = {0}, total = 0;
    TV_EACH_JSON (record, records) {
        if (tv_record_outcome(record) != TV_RACE_FREE)
            continue;
        total++;
        for (size_t i = 0; i < TV_COUNT_OF(bases); i++)
            counts[i] += tv_json_is(record, "basis", bases[i]);
    }
    if (!total)
        return "";
    return tv_format(arena, "proofs by contract: %zu traced, %zu observed, %zu written%s", counts[0],
                     counts[1], counts[2],
                     counts[3] ? tv_format(arena, ", %zu on the defaults alone", counts[3]) : "");
}
