#include "report/findings.h"

#include <stdlib.h>
#include <string.h>

#include "report/baseline.h"
#include "report/escape.h"
#include "report/groups.h"
#include "report/phrases.h"

static const char in_baseline[] = "known to the baseline";

static TvPointer pointer_to(const json_t *place, const char *label) {
    return (TvPointer){tv_json_text(place, "file"), tv_json_integer(place, "line"),
                       tv_json_integer(place, "column"), label};
}

/* A path from debug information may name an unrelated file of the checkout. So this points at the source
 * where that was found, and otherwise at the dump. */
static TvPointer pointer_to_site(const json_t *record, const json_t *site, const char *label) {
    const json_t *source = json_object_get(site, "source");
    if (tv_json_is(site, "file", tv_json_text(record, "file")))
        return pointer_to(site, label);
    return pointer_to(source ? source : record, label);
}

static void add_line(TvText *message, const char *label, const char *text) {
    const char *line = tv_format(message->arena, "%s: %s", label, text);
    tv_appendf(message, "%s%s", message->length ? "\n" : "",
               tv_escape(message->arena, TV_FOR_TERMINAL, line));
}

static TvText start_message(TvArena *arena, const json_t *record, const char *headline) {
    TvText message = {.arena = arena};
    add_line(&message, tv_json_text(record, *tv_json_text(record, "function") ? "function" : "verdict"),
             headline);
    return message;
}

static const char *place_and_callers(TvArena *arena, const json_t *site) {
    return tv_format(arena, "%s%s", tv_phrase_place(arena, site), tv_phrase_callers(arena, site));
}

static TvAlert replayed_finding(TvArena *arena, const json_t *record, const json_t *replayed) {
    bool is_race = !tv_is_violation(replayed);
    const json_t *first = json_object_get(replayed, is_race ? "first" : "access"),
                 *second = json_object_get(replayed, "second");
    const char *label = is_race || tv_violation_has_lane(replayed) ? tv_phrase_event(arena, first) : NULL;
    TvAlert finding = {
        .rule = tv_json_text(replayed, "kind"),
        .key = tv_format(arena, "%s\n%s", tv_json_text(record, "function"), tv_finding_key(arena, replayed)),
        .fails = !tv_finding_is_excused(replayed),
        .at = pointer_to_site(record, first, label)};
    if (!finding.fails)
        finding.excuse =
            tv_json_flag(replayed, "accepted") ? tv_json_text(replayed, "accepted_reason") : in_baseline;
    TvText message = start_message(
        arena, record,
        tv_format(arena, "%s: %s", is_race ? "data race" : "unsafe", tv_phrase_finding(arena, replayed)));
    if (label)
        add_line(&message, place_and_callers(arena, first), label);
    if (is_race) {
        finding.other = pointer_to_site(record, second, tv_phrase_event(arena, second));
        add_line(&message, place_and_callers(arena, second), finding.other.label);
    }
    TvNotes notes = tv_race_notes(arena, replayed);
    TV_EACH (note, notes)
        add_line(&message, note->label, note->text);
    TvLines test = tv_test_lines(arena, replayed);
    if (test.count)
        add_line(&message, "test", "this makes that call");
    TV_EACH (line, test)
        tv_appendf(&message, "\n    %s", tv_escape(arena, TV_FOR_TERMINAL, *line));
    finding.message = tv_text_string(&message);
    return finding;
}

/* A reader's message starts with "file:line:column". */
static TvPointer place_of_reason(const json_t *record) {
    const char *reason = tv_json_text(record, "reason");
    const char *files[] = {tv_json_text(record, "file"), tv_json_text(record, "contract")};
    for (size_t i = 0; i < TV_COUNT_OF(files); i++) {
        size_t length = strlen(files[i]);
        if (length && strncmp(reason, files[i], length) == 0 && reason[length] == ':') {
            char *end;
            int64_t line = strtoll(reason + length + 1, &end, 10);
            return (TvPointer){files[i], line, line > 0 && *end == ':' ? strtoll(end + 1, NULL, 10) : 0,
                               NULL};
        }
    }
    return (TvPointer){.file = files[0]};
}

static TvAlert reason_finding(TvArena *arena, const json_t *record) {
    bool is_error = tv_record_outcome(record) == TV_ERROR, known = tv_json_flag(record, "baselined");
    TvText message = start_message(arena, record, tv_json_text(record, "reason"));
    if (tv_json_has(record, "excess"))
        add_line(&message, "not excused", tv_json_text(record, "excess"));
    if (tv_json_has(record, "advice"))
        add_line(&message, "try", tv_json_text(record, "advice"));
    return (TvAlert){.rule = is_error ? "error" : "unknown",
                     .message = tv_text_string(&message),
                     .key =
                         is_error ? NULL : tv_format(arena, "%s\nunknown", tv_json_text(record, "function")),
                     .fails = !known,
                     .excuse = known ? in_baseline : NULL,
                     .at = place_of_reason(record)};
}

static TvAlerts with_other_alerts(TvArena *arena, const json_t *record, TvAlerts findings) {
    if (tv_record_is_undecided(record) || tv_record_outcome(record) == TV_ERROR)
        TV_PUSH(arena, findings, reason_finding(arena, record));
    const json_t *gpu = json_object_get(record, "gpu");
    if (tv_json_integer(gpu, "status") != TV_STATUS_PASS) {
        TvText message = start_message(arena, record, tv_json_text(gpu, "text"));
        TV_PUSH(arena, findings,
                (TvAlert){.rule = "gpu",
                          .message = tv_text_string(&message),
                          .fails = true,
                          .at = pointer_to(record, NULL)});
    }
    TV_EACH_JSON (warning, json_object_get(record, "warnings")) {
        TvText message = start_message(arena, record, tv_json_text(warning, "text"));
        TvPointer at = tv_json_has(warning, "op") || !tv_json_has(warning, "file")
                           ? pointer_to_site(record, warning, NULL)
                           : pointer_to(warning, NULL);
        TV_PUSH(arena, findings, (TvAlert){.rule = "warning", .message = tv_text_string(&message), .at = at});
    }
    return findings;
}

TvAlerts tv_findings(TvArena *arena, const json_t *record) {
    TvAlerts findings = {0};
    TV_EACH_FINDING (replayed, record)
        TV_PUSH(arena, findings, replayed_finding(arena, record, replayed));
    return with_other_alerts(arena, record, findings);
}

TvAlerts tv_distinct_alerts(TvArena *arena, const json_t *record) {
    TvAlerts alerts = {0};
    TvDistinctFindings findings = tv_distinct_findings_of(arena, record);
    TV_EACH (distinct, findings) {
        TvAlert alert = replayed_finding(arena, record, (*distinct)->finding);
        const char *alike = tv_escape(arena, TV_FOR_TERMINAL, tv_phrase_alike(arena, *distinct));
        if (*alike)
            alert.message = tv_format(arena, "%s\nalso: %s", alert.message, alike);
        TV_PUSH(arena, alerts, alert);
    }
    return with_other_alerts(arena, record, alerts);
}

const char *tv_path_from(const char *root, const char *path) {
    size_t length = strlen(root);
    if (length && strncmp(path, root, length) == 0 && path[length] == '/')
        path += length + 1;
    while (strncmp(path, "./", 2) == 0)
        path += 1 + strspn(path + 1, "/");
    return path;
}
