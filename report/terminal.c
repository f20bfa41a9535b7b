#include "report/terminal.h"

#include <ctype.h>
#include <string.h>

#include "base/map.h"
#include "report/caveats.h"
#include "report/escape.h"
#include "report/launch.h"
#include "report/names.h"
#include "report/phrases.h"

typedef enum { PLAIN = 0, BOLD = 1, FAINT = 2, RED = 31, GREEN = 32, YELLOW = 33, BLUE = 34 } TextStyle;

enum { MOST_NAMED = 3, SCREENFUL = 20 };
enum { GUTTER = 7, WIDEST_LINE = 110, CONTEXT_BEFORE = 30, FARTHEST_LABEL = 24, ASSUMPTION_COLUMN = 21 };

typedef struct {
    TvText text;
    TvArena *arena;
    bool colour;
} Screen;

/* All that is shown passes through here, and so is escaped. */
__attribute__((format(printf, 3, 4))) static void put(Screen *screen, TextStyle style, const char *format,
                                                      ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *words =
        tv_escape(screen->arena, TV_FOR_TERMINAL, tv_vformat(screen->arena, format, arguments));
    va_end(arguments);
    if (screen->colour && style != PLAIN)
        tv_appendf(&screen->text, "\033[%s%dm%s\033[0m", style >= RED ? "1;" : "", style, words);
    else
        tv_append(&screen->text, words);
}

static void end_line(Screen *screen) {
    tv_append(&screen->text, "\n");
}

static void put_note(Screen *screen, int indent, const char *label, const char *text) {
    put(screen, BOLD, "%*s%s:", indent, "", label);
    put(screen, PLAIN, " %s", text);
    end_line(screen);
}

static bool continues_character(char byte) {
    return (byte & 0xC0) == 0x80;
}

static int width_of(const char *text) {
    int width = 0;
    for (; *text; text++)
        width += !continues_character(*text);
    return width;
}

typedef struct {
    int start, length;
} Span;

/* Shows the line, cut to fit around the column, and returns where the word at that column now stands. */
static Span put_source_line(Screen *screen, const json_t *source) {
    const char *line = tv_json_text(source, "text");
    size_t length = strlen(line), from = strspn(line, " ");
    int64_t column = tv_json_integer(source, "column");
    size_t at = column > 0 && (size_t)column <= length ? (size_t)column - 1 : 0;
    at += strspn(line + at, " ");
    bool cut = at > from + WIDEST_LINE - CONTEXT_BEFORE;
    if (cut)
        from = at - CONTEXT_BEFORE;
    size_t to = length - from > WIDEST_LINE ? from + WIDEST_LINE : length;
    while (from < at && continues_character(line[from]))
        from++;
    while (continues_character(line[to]))
        to++;

    const char *before = tv_format(screen->arena, "%s%.*s", cut ? "..." : "", (int)(at - from), line + from);
    put(screen, BLUE, "%*lld | ", GUTTER, (long long)tv_json_integer(source, "line"));
    put(screen, PLAIN, "%s%.*s%s", before, (int)(to - at), line + at, to < length ? "..." : "");
    end_line(screen);
    size_t end = at + 1;
    while (end < to && (isalnum((unsigned char)line[end]) || line[end] == '_' || line[end] == '.'))
        end++;
    return (Span){width_of(tv_escape(screen->arena, TV_FOR_TERMINAL, before)), (int)(end - at)};
}

static void put_margin(Screen *screen, int indent) {
    put(screen, BLUE, "%*s | ", GUTTER, "");
    put(screen, PLAIN, "%*s", indent, "");
}

/* Returns the indentation for what is said of the line. */
static int put_marked_line(Screen *screen, const json_t *source, TextStyle style) {
    Span word = put_source_line(screen, source);
    put_margin(screen, word.start);
    char *carets = memset(tv_allocate(screen->arena, (size_t)word.length + 1, 1), '^', (size_t)word.length);
    put(screen, style, "%s", carets);
    end_line(screen);
    return word.start <= FARTHEST_LABEL ? word.start : 0;
}

/* Returns the indentation for what is said of the site. */
static int put_site(Screen *screen, const json_t *site, TextStyle style) {
    const json_t *source = json_object_get(site, "source");
    put(screen, BLUE, "%*s--> ", GUTTER - 1, "");
    put(screen, PLAIN, "%s", tv_phrase_place(screen->arena, site));
    if (tv_json_has(site, "op"))
        put(screen, FAINT, " (%s)", tv_json_text(site, "op"));
    put(screen, PLAIN, "%s", tv_phrase_callers(screen->arena, site));
    if (source && !tv_json_is(site, "file", tv_json_text(source, "file")))
        put(screen, FAINT, "; shown from %s", tv_json_text(source, "file"));
    end_line(screen);
    int indent = source ? put_marked_line(screen, source, style) : 0;
    TV_EACH_JSON (caller, json_object_get(site, "callers"))
        if (tv_json_has(caller, "source")) {
            put(screen, BLUE, "%*s--> ", GUTTER - 1, "");
            put(screen, PLAIN, "%s", tv_phrase_place(screen->arena, caller));
            put(screen, FAINT, " (the call)");
            end_line(screen);
            indent = put_marked_line(screen, json_object_get(caller, "source"), style);
        }
    return indent;
}

static void put_event(Screen *screen, const json_t *event, int indent, TextStyle style) {
    put_margin(screen, indent);
    put(screen, style, "%s", tv_phrase_event(screen->arena, event));
    end_line(screen);
    if (tv_json_has(event, "derivation")) {
        put_margin(screen, indent + 2);
        put(screen, PLAIN, "%s", tv_json_text(event, "derivation"));
        end_line(screen);
    }
}

static TextStyle put_headline(Screen *screen, const json_t *finding, const char *word) {
    TextStyle style = tv_finding_is_excused(finding) ? YELLOW : RED;
    put(screen, style, "  %s%s[%s]",
        tv_json_flag(finding, "accepted")    ? "accepted "
        : tv_json_flag(finding, "baselined") ? "known "
                                             : "",
        word, tv_json_text(finding, "kind"));
    put(screen, BOLD, ": %s", tv_phrase_finding(screen->arena, finding));
    end_line(screen);
    return style;
}

static void put_detail(Screen *screen, const char *label, const char *text) {
    if (!*text)
        return;
    put(screen, BLUE, "%*s =", GUTTER, "");
    put_note(screen, 1, label, text);
}

static void put_notes(Screen *screen, const json_t *finding) {
    TvNotes notes = tv_race_notes(screen->arena, finding);
    TV_EACH (note, notes)
        put_detail(screen, note->label, note->text);
}

static void put_violation(Screen *screen, const json_t *violation) {
    const json_t *access = json_object_get(violation, "access");
    TextStyle style = put_headline(screen, violation, "unsafe");
    int indent = put_site(screen, access, style);
    if (tv_violation_has_lane(violation))
        put_event(screen, access, indent, style);
    put_notes(screen, violation);
}

static void put_race(Screen *screen, const json_t *race) {
    const json_t *first = json_object_get(race, "first"), *second = json_object_get(race, "second");
    TextStyle style = put_headline(screen, race, "race");
    int indent = put_site(screen, first, style);
    put_event(screen, first, indent, style);
    if (tv_json_integer(first, "op_index") != tv_json_integer(second, "op_index") ||
        tv_json_has(race, "launches"))
        indent = put_site(screen, second, style);
    put_event(screen, second, indent, style);
    put_notes(screen, race);
}

/* It has no margin, so that it can be copied. */
static void put_test(Screen *screen, const json_t *finding) {
    TvLines lines = tv_test_lines(screen->arena, finding);
    if (!lines.count)
        return;
    put_detail(screen, "test", "this makes that call");
    TV_EACH (line, lines) {
        put(screen, PLAIN, "%*s%s", **line ? GUTTER + 5 : 0, "", *line);
        end_line(screen);
    }
}

/* Which of a function's `total` specialisations have something; "" if it has only one. */
static const char *sharers(TvArena *arena, TvRecords records, size_t total) {
    TvText text = {.arena = arena};
    for (size_t i = 0; total > 1 && i < records.count && i < MOST_NAMED; i++) {
        const char *file = tv_json_text(records.items[i], "file");
        const bool shares_file =
            records.count == 1 ? false : tv_json_is(records.items[i ? i - 1 : 1], "file", file);
        tv_appendf(&text, "%s%s%s%s", i ? ", " : "", file, shares_file ? ":" : "",
                   shares_file ? tv_json_text(records.items[i], "kernel") : "");
    }
    if (records.count > MOST_NAMED)
        tv_appendf(&text, " and %zu more", records.count - MOST_NAMED);
    return tv_text_string(&text);
}

static void put_findings(Screen *screen, TvDistinctFindings findings, size_t specialisations) {
    const json_t *shown_call = NULL;
    TV_EACH (distinct, findings) {
        const json_t *finding = (*distinct)->finding;
        (tv_is_violation(finding) ? put_violation : put_race)(screen, finding);
        put_detail(screen, "also", tv_phrase_alike(screen->arena, *distinct));
        put_detail(screen, "in", sharers(screen->arena, (*distinct)->records, specialisations));
        if (!json_equal(shown_call, json_object_get(finding, "call")))
            put_test(screen, finding);
        shown_call = json_object_get(finding, "call");
    }
}

static void put_warning(Screen *screen, const json_t *warning) {
    put(screen, YELLOW, "  warning");
    put(screen, PLAIN, ": %s", tv_json_text(warning, "text"));
    end_line(screen);
    if (tv_json_has(warning, "file"))
        put_site(screen, warning, YELLOW);
    if (tv_json_has(warning, "launch"))
        put_detail(screen, "launch", tv_launch_summary(screen->arena, json_object_get(warning, "launch")));
}

/* As many to a line as fit. */
static void put_assumptions(Screen *screen, const json_t *assumptions, const char *source) {
    const char *label = tv_format(screen->arena, "  assumes [%s] ", source);
    int width = 0, column = width_of(label) > ASSUMPTION_COLUMN ? width_of(label) : ASSUMPTION_COLUMN;
    TV_EACH_JSON (assumption, assumptions) {
        const char *text = tv_json_text(assumption, "text");
        if (!tv_json_is(assumption, "source", source))
            continue;
        if (width && width + 2 + width_of(text) <= WIDEST_LINE) {
            put(screen, FAINT, "; %s", text);
            width += 2 + width_of(text);
            continue;
        }
        if (width)
            end_line(screen);
        put(screen, FAINT, "%-*s%s", column, width ? "" : label, text);
        width = column + width_of(text);
    }
    if (width)
        end_line(screen);
}

static TextStyle verdict_style(const json_t *record) {
    TvStatus status = tv_record_status(record);
    if (status == TV_STATUS_PASS)
        return tv_record_outcome(record) == TV_RACE_FREE ? GREEN : YELLOW;
    return status == TV_STATUS_UNKNOWN ? YELLOW : RED;
}

static void put_gpu(Screen *screen, const json_t *gpu) {
    put(screen, tv_json_integer(gpu, "status") == TV_STATUS_PASS ? GREEN : RED, "  GPU: %s",
        tv_json_text(gpu, "result"));
    put(screen, PLAIN, ": %s", tv_json_text(gpu, "text"));
    if (tv_json_has(gpu, "device") && tv_json_has(gpu, "assembler"))
        put(screen, FAINT, "  [%s, %s, %s]", tv_json_text(gpu, "device"), tv_json_text(gpu, "driver"),
            tv_json_text(gpu, "assembler"));
    end_line(screen);
}

static void put_reason(Screen *screen, const json_t *record) {
    if (tv_json_has(record, "reason")) {
        put(screen, PLAIN, "  %s%s", tv_record_has_findings(record) ? "undecided: " : "",
            tv_json_text(record, "reason"));
        end_line(screen);
    }
    if (tv_json_has(record, "excess"))
        put_note(screen, 2, "not excused", tv_json_text(record, "excess"));
    if (tv_json_has(record, "advice"))
        put_note(screen, 2, "try", tv_json_text(record, "advice"));
}

const char *tv_record_text(TvArena *arena, const json_t *record, bool colour) {
    Screen screen = {{.arena = arena}, arena, colour};
    put(&screen, BOLD, "%s: ", tv_phrase_kernel(arena, record));
    put(&screen, verdict_style(record), "%s", tv_phrase_verdict(arena, record));
    end_line(&screen);
    put_findings(&screen, tv_distinct_findings_of(arena, record), 1);
    put_reason(&screen, record);
    if (tv_json_has(record, "gpu"))
        put_gpu(&screen, json_object_get(record, "gpu"));
    TV_EACH_JSON (warning, json_object_get(record, "warnings"))
        put_warning(&screen, warning);
    static const TvSource sources[] = {TV_FROM_UNCONFIRMED, TV_FROM_CONTRACT, TV_FROM_HOST,
                                       TV_FROM_OBSERVATION, TV_FROM_DUMP,     TV_FROM_DEFAULT};
    for (size_t i = 0; i < TV_COUNT_OF(sources); i++)
        put_assumptions(&screen, json_object_get(record, "assumptions"), tv_source_word(sources[i]));
    TV_EACH_JSON (clause, json_object_get(record, "ensures"))
        if (tv_json_flag(clause, "proved"))
            put_note(&screen, 2, "ensures", tv_json_text(clause, "text"));
    TV_EACH_JSON (text, json_object_get(record, "uncovered"))
        put_note(&screen, 2, "uncovered", json_string_value(text));
    if (tv_json_has(record, "proof"))
        put_note(&screen, 2, "proof", tv_json_text(record, "proof"));
    return tv_text_string(&screen.text);
}

/* Lines about a kernel, and the specialisations that have the same to say. */
typedef struct {
    const char *text;
    TvRecords records;
} Remark;

typedef struct {
    TvMap by_key;
    TV_LIST(Remark *) list;
} Remarks;

static void add_remark(Screen *screen, Remarks *remarks, const char *key, const json_t *record,
                       void (*put_part)(Screen *, const json_t *), const json_t *part) {
    void **place = tv_map_place(&remarks->by_key, key, strlen(key));
    Remark *remark = *place;
    if (!remark) {
        Screen own = {{.arena = screen->arena}, screen->arena, screen->colour};
        put_part(&own, part);
        remark = *place = TV_NEW(screen->arena, Remark);
        remark->text = tv_text_string(&own.text);
        TV_PUSH(screen->arena, remarks->list, remark);
    }
    if (!remark->records.count || remark->records.items[remark->records.count - 1] != record)
        TV_PUSH(screen->arena, remark->records, record);
}

static void put_remarks(Screen *screen, TvRecords records) {
    TvArena *arena = screen->arena;
    Remarks remarks = {.by_key.arena = arena};
    TV_EACH (record, records)
        if (tv_json_has(*record, "reason") && tv_record_status(*record) != TV_STATUS_PASS)
            add_remark(
                screen, &remarks,
                tv_format(arena, "%s\n%s", tv_json_text(*record, "reason"), tv_json_text(*record, "excess")),
                *record, put_reason, *record);
    TV_EACH (record, records) {
        const json_t *gpu = json_object_get(*record, "gpu");
        if (gpu)
            add_remark(screen, &remarks, tv_json_text(gpu, "text"), *record, put_gpu, gpu);
        if (tv_record_status(*record) == TV_STATUS_PASS) /* its warnings are among the caveats */
            continue;
        TV_EACH_JSON (warning, json_object_get(*record, "warnings"))
            add_remark(
                screen, &remarks,
                tv_format(arena, "%s\n%s", tv_phrase_place(arena, warning), tv_json_text(warning, "text")),
                *record, put_warning, warning);
    }
    TV_EACH (remark, remarks.list) {
        tv_append(&screen->text, (*remark)->text);
        if ((*remark)->records.count < records.count)
            put_note(screen, 4, "in", sharers(arena, (*remark)->records, records.count));
    }
}

static void put_details(Screen *screen, const TvFunctionGroup *group) {
    TvDistinctFindings findings = tv_distinct_findings(screen->arena, group->records), failing = {0};
    TV_EACH (distinct, findings)
        if (!tv_finding_is_excused((*distinct)->finding))
            TV_PUSH(screen->arena, failing, *distinct);
    put_findings(screen, failing, group->records.count);
    put_remarks(screen, group->records);
}

static void put_function(Screen *screen, const TvFunctionGroup *group) {
    TvArena *arena = screen->arena;
    put(screen, BOLD, "%s: %s%s", tv_common_path(arena, group->records, "file"), group->name,
        *group->name ? ": " : "");
    put(screen, verdict_style(group->worst), "%s", tv_phrase_group_verdict(arena, group));
    TvLines caveats = tv_caveats(arena, group->records);
    TV_EACH (caveat, caveats)
        put(screen, PLAIN, "; %s", *caveat);
    const char *proof = tv_common_path(arena, group->records, "proof");
    if (*proof)
        put(screen, FAINT, "; proof: %s", proof);
    end_line(screen);
    put_details(screen, group);
}

const char *tv_run_text(TvArena *arena, const json_t *records, bool is_quiet, bool colour) {
    Screen screen = {{.arena = arena}, arena, colour};
    TvFunctionGroups groups = tv_group_by_function(arena, records);
    TvText failing = {.arena = arena};
    size_t passing = 0;
    TV_EACH (each, groups) {
        const TvFunctionGroup *group = *each;
        const bool passes = tv_record_status(group->worst) == TV_STATUS_PASS;
        passing += passes;
        if (!passes)
            tv_appendf(&failing, "%s%s", failing.length ? ", " : "",
                       *group->name ? group->name : tv_json_text(group->worst, "file"));
        if (!passes || !is_quiet)
            put_function(&screen, group);
        else
            TV_EACH (record, group->records)
                tv_append(&screen.text, tv_passing_record_text(arena, *record, colour));
    }
    if (failing.length && passing >= SCREENFUL && !is_quiet)
        put_note(&screen, 0, "failed, at the top", tv_text_string(&failing));
    return tv_text_string(&screen.text);
}

const char *tv_passing_record_text(TvArena *arena, const json_t *record, bool colour) {
    Screen screen = {{.arena = arena}, arena, colour};
    TV_EACH_JSON (warning, json_object_get(record, "warnings"))
        if (tv_json_is(warning, "kind", TV_WARNING_UNCOUNTED)) {
            put(&screen, BOLD, "%s: ", tv_phrase_kernel(arena, record));
            put(&screen, YELLOW, "warning");
            put(&screen, PLAIN, ": %s: %s", tv_phrase_place(arena, warning), tv_json_text(warning, "text"));
            end_line(&screen);
        }
    return tv_text_string(&screen.text);
}

const char *tv_violation_text(TvArena *arena, const json_t *violation, bool colour) {
    Screen screen = {{.arena = arena}, arena, colour};
    put_violation(&screen, violation);
    return tv_text_string(&screen.text);
}

const char *tv_race_text(TvArena *arena, const json_t *race, bool colour) {
    Screen screen = {{.arena = arena}, arena, colour};
    put_race(&screen, race);
    return tv_text_string(&screen.text);
}
