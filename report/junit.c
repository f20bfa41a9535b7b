/* JUnit XML: a test case for each kernel. An undecided kernel fails the gate, so it is a failure here too. */
#include <string.h>

#include "report/escape.h"
#include "report/findings.h"
#include "report/formats.h"
#include "report/terminal.h"

static const char *first_line(TvArena *arena, const char *text) {
    return tv_escape(arena, TV_FOR_XML, tv_copy_text(arena, text, strcspn(text, "\n")));
}

static void append_lines(TvText *xml, const char *lines) {
    for (const char *end; (end = strchr(lines, '\n')); lines = end + 1)
        tv_appendf(xml, "%s\n", first_line(xml->arena, lines));
}

static void append_case(TvText *xml, const json_t *record) {
    TvArena *arena = xml->arena;
    const char *file = tv_escape(arena, TV_FOR_XML, tv_json_text(record, "file"));
    const char *kernel = tv_escape(arena, TV_FOR_XML, tv_json_text(record, "kernel"));
    tv_appendf(xml, "    <testcase classname=\"%s\" name=\"%s\" file=\"%s\" time=\"%.3f\">\n", file,
               *kernel ? kernel : file, file, json_number_value(json_object_get(record, "seconds")));
    TvAlerts findings = tv_findings(arena, record);
    const TvAlert *failure = NULL;
    TV_EACH (finding, findings)
        if (finding->fails && !failure)
            failure = finding;
    const char *element = !failure                                      ? "system-out"
                          : tv_record_status(record) == TV_STATUS_ERROR ? "error"
                                                                        : "failure";
    tv_appendf(xml, "      <%s", element);
    if (failure)
        tv_appendf(xml, " type=\"%s\" message=\"%s\"", failure->rule, first_line(arena, failure->message));
    tv_append(xml, ">");
    append_lines(xml, tv_record_text(arena, record, false));
    tv_appendf(xml, "</%s>\n    </testcase>\n", element);
}

const char *tv_junit_report(TvArena *arena, const json_t *records) {
    size_t failures = 0, errors = 0;
    double seconds = 0;
    TV_EACH_JSON (record, records) {
        TvStatus status = tv_record_status(record);
        errors += status == TV_STATUS_ERROR;
        failures += status != TV_STATUS_ERROR && status != TV_STATUS_PASS;
        seconds += json_number_value(json_object_get(record, "seconds"));
    }
    const char *totals =
        tv_format(arena, "name=\"tileverify\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" time=\"%.3f\"",
                  json_array_size(records), failures, errors, seconds);
    TvText xml = {.arena = arena};
    tv_appendf(&xml, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n  <testsuite %s>\n",
               totals, totals);
    TV_EACH_JSON (record, records)
        append_case(&xml, record);
    tv_append(&xml, "  </testsuite>\n</testsuites>\n");
    return tv_text_string(&xml);
}
