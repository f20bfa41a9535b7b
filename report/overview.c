/* A whole run as one HTML page: a row for each function, which opens on its findings and specialisations. */
#include <string.h>

#include "base/version.h"
#include "report/baseline.h"
#include "report/caveats.h"
#include "report/escape.h"
#include "report/formats.h"
#include "report/page.h"

static const char style[] =
    "body{max-width:1100px}a{color:var(--first)}"
    ".fails{--side:var(--race)}.undecided{--side:var(--second)}.excused{--side:var(--first)}"
    ".proved{--side:var(--sync)}\n"
    ".bar{display:flex;gap:2px;height:10px;margin:10px 0}.bar span{background:var(--side);min-width:4px}\n"
    "body>details{border-top:1px solid var(--rule);border-left:4px solid var(--side);padding:5px 10px}"
    "summary{cursor:pointer}summary b,td b{color:var(--side)}summary>code{font-size:14px;font-weight:600}"
    "summary div{margin-left:16px;font-size:13px}\n"
    "h3{font-size:14px;margin:14px 0 4px}dl,table{font-size:13px}ul{margin:2px 0;padding-left:18px}\n"
    "table{border-collapse:collapse;width:100%;margin:10px 0}"
    "th,td{text-align:left;vertical-align:top;padding:3px 12px 3px 0;border-top:1px solid var(--rule)}"
    "th,td b,td a,td:nth-child(3){white-space:nowrap}td:first-child{width:36%}td:last-child{width:36%}\n";

typedef enum { FAILS, UNDECIDED, EXCUSED, PROVED, STANDING_COUNT } Standing;

static const struct {
    const char *class, *heading;
} standings[] = {{"fails", "Failing"},
                 {"undecided", "Undecided"},
                 {"excused", "Passing with an excuse"},
                 {"proved", "Proved"}};

typedef struct {
    TvText html;
    TvArena *arena;
    const TvOverview *run;
} Page;

static Standing standing_of(const json_t *record) {
    const TvStatus status = tv_record_status(record);
    if (status == TV_STATUS_PASS)
        return tv_record_outcome(record) == TV_RACE_FREE ? PROVED : EXCUSED;
    return status == TV_STATUS_UNKNOWN || status == TV_STATUS_NO_GPU ? UNDECIDED : FAILS;
}

static const char *escaped(const Page *page, const char *text) {
    return tv_escape(page->arena, TV_FOR_XML, text);
}

/* With a space after it, or "" where the run wrote no such file. */
static const char *link_to(const Page *page, const json_t *owner, const char *key, const char *label) {
    if (!tv_json_has(owner, key))
        return "";
    const char *path = page->run->way_to(page->arena, page->run->folder, tv_json_text(owner, key));
    return tv_format(page->arena, "<a href=\"%s\">%s</a> ", tv_escape(page->arena, TV_FOR_URI, path), label);
}

static const char *headline(const Page *page, const json_t *finding) {
    return tv_format(page->arena, "%s%s: %s", tv_finding_is_excused(finding) ? "excused " : "",
                     escaped(page, tv_json_text(finding, "kind")),
                     tv_html_prose(page->arena, tv_phrase_finding(page->arena, finding)));
}

static void append_row(Page *page, const char *label, const char *markup) {
    if (*markup)
        tv_appendf(&page->html, "<dt>%s</dt><dd>%s</dd>\n", label, markup);
}

static void append_finding(Page *page, const TvDistinctFinding *distinct, bool names_files) {
    const json_t *finding = distinct->finding;
    tv_appendf(&page->html, "<h3>%s</h3>\n", headline(page, finding));
    tv_append_sites(&page->html, finding);
    tv_append(&page->html, "<dl>\n");
    append_row(page, "evidence",
               tv_format(page->arena, "%s%s", link_to(page, finding, "page", "picture"),
                         link_to(page, finding, "trace", "trace")));
    TvNotes notes = tv_race_notes(page->arena, finding);
    TV_EACH (note, notes)
        if (strcmp(note->label, "trace") != 0 && strcmp(note->label, "picture") != 0)
            append_row(page, note->label, tv_html_prose(page->arena, note->text));
    append_row(page, "also", tv_html_prose(page->arena, tv_phrase_alike(page->arena, distinct)));
    TvText files = {.arena = page->arena};
    TV_EACH (record, distinct->records)
        tv_appendf(&files, "%s%s", files.length ? ", " : "", escaped(page, tv_json_text(*record, "file")));
    append_row(page, "in", names_files ? tv_text_string(&files) : "");
    const char *test = tv_json_text(json_object_get(finding, "call"), "test");
    TvLines lines = tv_test_lines(page->arena, finding);
    tv_append(&page->html, *test ? "<dt>test</dt><dd><pre>" : "");
    TV_EACH (line, lines)
        tv_appendf(&page->html, "%s\n", escaped(page, *line));
    tv_append(&page->html, *test ? "</pre></dd></dl>\n" : "</dl>\n");
}

static void append_item(Page *page, const char *label, const char *text) {
    if (*text)
        tv_appendf(&page->html, "<li><span class=\"faint\">%s</span> %s</li>", escaped(page, label),
                   tv_html_prose(page->arena, text));
}

static void append_conditions(Page *page, const json_t *record) {
    const json_t *assumptions = json_object_get(record, "assumptions");
    const size_t count = json_array_size(assumptions);
    tv_append(&page->html, "<ul>");
    append_item(page, "", tv_json_text(record, "reason"));
    append_item(page, "not excused", tv_json_text(record, "excess"));
    append_item(page, "try", tv_json_text(record, "advice"));
    append_item(page, "GPU", tv_json_text(json_object_get(record, "gpu"), "text"));
    TV_EACH_JSON (warning, json_object_get(record, "warnings"))
        append_item(page, tv_format(page->arena, "warning %s", tv_phrase_place(page->arena, warning)),
                    tv_json_text(warning, "text"));
    tv_append(&page->html, "</ul>");
    if (!count)
        return;
    tv_appendf(&page->html, "<details><summary>%zu assumption%s</summary><ul>", count, count == 1 ? "" : "s");
    TV_EACH_JSON (assumption, assumptions)
        append_item(page, tv_json_text(assumption, "source"), tv_json_text(assumption, "text"));
    TV_EACH_JSON (text, json_object_get(record, "uncovered"))
        append_item(page, "uncovered", json_string_value(text));
    tv_append(&page->html, "</ul></details>");
}

static void append_specialisation(Page *page, const json_t *record) {
    tv_appendf(&page->html,
               "<tr class=\"%s\"><td title=\"%s\"><code>%s</code></td><td><b>%s</b></td><td>%s</td><td>%s%s",
               standings[standing_of(record)].class, escaped(page, tv_json_text(record, "kernel")),
               escaped(page, tv_json_text(record, "file")),
               escaped(page, tv_phrase_verdict(page->arena, record)),
               escaped(page, tv_json_text(record, "basis")), link_to(page, record, "proof", "proof"),
               link_to(page, record, "certificate", "certificate"));
    TvDistinctFindings findings = tv_distinct_findings_of(page->arena, record);
    TV_EACH (distinct, findings) {
        const json_t *finding = (*distinct)->finding;
        tv_append(&page->html, link_to(page, finding, tv_json_has(finding, "page") ? "page" : "trace",
                                       escaped(page, tv_json_text(finding, "kind"))));
    }
    tv_append(&page->html, "</td><td>");
    append_conditions(page, record);
    tv_append(&page->html, "</td></tr>\n");
}

/* What can be read without opening the row. */
static void append_summary(Page *page, const TvFunctionGroup *group, TvDistinctFindings findings) {
    TvArena *arena = page->arena;
    tv_appendf(&page->html, "<summary><code>%s</code> <b>%s</b> %s",
               escaped(page, *group->name ? group->name : tv_json_text(group->worst, "file")),
               escaped(page, tv_phrase_group_verdict(arena, group)),
               group->records.count == 1 ? link_to(page, group->worst, "proof", "proof") : "");
    TvLines caveats = tv_caveats(arena, group->records);
    TV_EACH (caveat, caveats)
        tv_appendf(&page->html, "<span class=\"faint\">&middot; %s</span> ", tv_html_prose(arena, *caveat));
    size_t failing = 0;
    TV_EACH (distinct, findings)
        failing += !tv_finding_is_excused((*distinct)->finding);
    if (failing)
        tv_appendf(&page->html, "<div>%s %s%s</div>", headline(page, findings.items[0]->finding),
                   link_to(page, findings.items[0]->finding, "page", "picture"),
                   failing > 1 ? tv_format(arena, "<b>and %zu more</b>", failing - 1) : "");
    if (tv_record_status(group->worst) != TV_STATUS_PASS && !tv_record_has_findings(group->worst)) {
        const json_t *gpu = json_object_get(group->worst, "gpu");
        tv_appendf(
            &page->html, "<div>%s</div>",
            tv_html_prose(arena, gpu ? tv_json_text(gpu, "text") : tv_json_text(group->worst, "reason")));
    }
    tv_append(&page->html, "</summary>\n");
}

static void append_function(Page *page, const TvFunctionGroup *group) {
    TvDistinctFindings findings = tv_distinct_findings(page->arena, group->records);
    tv_appendf(&page->html, "<details class=\"%s\">", standings[standing_of(group->worst)].class);
    append_summary(page, group, findings);
    TV_EACH (distinct, findings)
        append_finding(page, *distinct, group->records.count > 1);
    tv_append(&page->html, "<table><tr><th>Dump</th><th>Verdict</th><th>Contract</th><th>Evidence</th><th>"
                           "Rests on</th></tr>\n");
    TV_EACH (record, group->records)
        append_specialisation(page, *record);
    tv_append(&page->html, "</table></details>\n");
}

static void append_totals(Page *page, const size_t *functions) {
    const json_t *records = page->run->records;
    size_t kernels[STANDING_COUNT] = {0};
    TV_EACH_JSON (record, records)
        kernels[standing_of(record)]++;
    tv_appendf(&page->html, "<h1>%s</h1>\n<p>%s</p>\n<div class=\"bar\">",
               page->run->status == TV_STATUS_PASS ? "The gate passes" : "The gate fails",
               tv_phrase_tally(page->arena, records));
    for (Standing each = FAILS; each < STANDING_COUNT; each++)
        if (kernels[each])
            tv_appendf(&page->html, "<span class=\"%s\" style=\"flex:%zu\"></span>", standings[each].class,
                       kernels[each]);
    tv_append(&page->html, "</div>\n<p class=\"key\">");
    for (Standing each = FAILS; each < STANDING_COUNT; each++)
        if (functions[each])
            tv_appendf(&page->html, "<span class=\"%s\"><a href=\"#%s\">%s</a>: %zu function%s</span> ",
                       standings[each].class, standings[each].class, standings[each].heading, functions[each],
                       functions[each] == 1 ? "" : "s");
    tv_appendf(&page->html, "</p>\n<p class=\"faint\">%s</p>\n", tv_phrase_bases(page->arena, records));
}

const char *tv_overview_page(TvArena *arena, const TvOverview *run) {
    Page page = {tv_start_page(arena, "A run of tileverify.", "tileverify", style), arena, run};
    TvFunctionGroups groups = tv_group_by_function(arena, run->records);
    size_t functions[STANDING_COUNT] = {0};
    TV_EACH (group, groups)
        functions[standing_of((*group)->worst)]++;
    append_totals(&page, functions);
    for (Standing each = FAILS; each < STANDING_COUNT; each++) {
        if (functions[each])
            tv_appendf(&page.html, "<h2 id=\"%s\">%s</h2>\n", standings[each].class, standings[each].heading);
        TV_EACH (group, groups)
            if (standing_of((*group)->worst) == each)
                append_function(&page, *group);
    }
    tv_append(&page.html, json_array_size(run->fixed) ? "<h2>Fixed since the baseline</h2>\n" : "");
    TV_EACH_JSON (finding, run->fixed)
        tv_appendf(&page.html, "<p>%s</p>\n", escaped(&page, tv_baseline_phrase(arena, finding)));
    tv_appendf(&page.html, "<p class=\"faint\">tileverify %s</p>\n</html>\n", TV_VERSION);
    return tv_text_string(&page.html);
}
