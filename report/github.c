/* GitHub Actions: workflow commands that annotate lines, and a job summary in Markdown. */
#include <string.h>

#include "report/baseline.h"
#include "report/escape.h"
#include "report/findings.h"
#include "report/formats.h"
#include "report/phrases.h"

/* GitHub drops a summary of over 1 MiB. */
enum { LONGEST_SUMMARY = 900 * 1024 };

static void append_annotation(TvText *text, const TvAlert *finding, const char *root) {
    TvArena *arena = text->arena;
    tv_appendf(text, "::%s file=%s",
               finding->fails    ? "error"
               : finding->excuse ? "notice"
                                 : "warning",
               tv_escape(arena, TV_FOR_WORKFLOW_PROPERTY, tv_path_from(root, finding->at.file)));
    if (finding->at.line > 0)
        tv_appendf(text, ",line=%lld", (long long)finding->at.line);
    if (finding->at.line > 0 && finding->at.column > 0)
        tv_appendf(text, ",col=%lld", (long long)finding->at.column);
    tv_appendf(text, ",title=tileverify (%s)::%s\n", finding->rule,
               tv_escape(arena, TV_FOR_WORKFLOW_MESSAGE, finding->message));
}

const char *tv_github_annotations(TvArena *arena, const json_t *records, const char *root) {
    TvText text = {.arena = arena};
    TV_EACH_JSON (record, records) {
        TvAlerts findings = tv_distinct_alerts(arena, record);
        TV_EACH (finding, findings)
            append_annotation(&text, finding, root);
    }
    return tv_text_string(&text);
}

static void append_rows(TvText *rows, const json_t *record) {
    TvArena *arena = rows->arena;
    TvAlerts findings = tv_distinct_alerts(arena, record);
    TV_EACH (finding, findings) {
        const TvPointer *at = &finding->at;
        const char *place =
            at->line > 0 ? tv_format(arena, "%s:%lld", at->file, (long long)at->line) : at->file;
        const char *headline = tv_copy_text(arena, finding->message, strcspn(finding->message, "\n"));
        tv_appendf(rows, "| %s | %s | %s | %s |\n",
                   finding->fails    ? "**fails**"
                   : finding->excuse ? "excused"
                                     : "passes",
                   finding->rule, tv_escape(arena, TV_FOR_MARKDOWN, place),
                   tv_escape(arena, TV_FOR_MARKDOWN, headline));
    }
}

const char *tv_github_summary(TvArena *arena, const json_t *records, const json_t *fixed) {
    TvText summary = {.arena = arena}, rows = {.arena = arena};
    tv_appendf(&summary, "### tileverify\n\n%s.\n\n", tv_phrase_tally(arena, records));
    TV_EACH_JSON (record, records)
        if (rows.length < LONGEST_SUMMARY)
            append_rows(&rows, record);
    if (rows.length)
        tv_appendf(&summary, "| Gate | Kind | Where | Finding |\n|---|---|---|---|\n%s\n",
                   tv_text_string(&rows));
    if (rows.length >= LONGEST_SUMMARY)
        tv_append(&summary, "The log has the rest.\n\n");
    TV_EACH_JSON (finding, fixed)
        tv_appendf(&summary, "- Fixed since the baseline: %s\n",
                   tv_escape(arena, TV_FOR_MARKDOWN, tv_baseline_phrase(arena, finding)));
    return tv_text_string(&summary);
}
