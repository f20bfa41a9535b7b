#include "report/page.h"

#include <string.h>

#include "report/escape.h"
#include "report/phrases.h"

static const char style[] =
    ":root{color-scheme:light dark;--paper:#fff;--ink:#1c2128;--faint:#59636e;--panel:#f4f6f8;--rule:#d5dae0;"
    "--first:#1f6fd6;--second:#b86e00;--race:#d1242f;--sync:#1a7f37;--cell:#e8ebef;--other:#b7bfc9}\n"
    "@media(prefers-color-scheme:dark){:root{--paper:#0f1318;--ink:#e6edf3;--faint:#9aa4b0;--panel:#191f27;"
    "--rule:#353d48;--first:#5aa7ff;--second:#e3b341;--race:#ff5d64;--sync:#4ac26b;--cell:#222933;--other:#"
    "4d5866}}\n"
    "body{background:var(--paper);color:var(--ink);font:15px/1.5 "
    "system-ui,sans-serif;max-width:900px;margin:0 auto;"
    "padding:20px;overflow-wrap:anywhere}\n"
    "h1{font-size:22px;margin:0}h1::first-letter,dt::first-letter{text-transform:uppercase}"
    "h2{font-size:16px;margin:22px 0 6px}p{margin:4px 0}.faint,dt,figcaption{color:var(--faint)}\n"
    "pre,code,svg text{font-family:ui-monospace,Menlo,Consolas,monospace;font-size:12px}"
    "pre{margin:4px 0;white-space:pre-wrap}\n"
    "section{background:var(--panel);border-left:4px solid var(--side);padding:6px 12px;margin:8px 0}"
    "section b{color:var(--side)}\n"
    ".first{--side:var(--first)}.second{--side:var(--second)}.both{--side:var(--race)}.other{--side:var(--"
    "other)}"
    ".untouched{--side:var(--cell)}.token{--side:var(--faint)}.sync{--side:var(--sync)}.seen{--side:var(--"
    "second)}\n"
    "dl{display:grid;grid-template-columns:max-content 1fr;gap:2px 14px;margin:10px 0}dd{margin:0}\n"
    ".key span{margin-right:16px;font-size:13px;white-space:nowrap}"
    ".key "
    "span::before{content:'';display:inline-block;width:11px;height:11px;margin-right:5px;background:var(--"
    "side)}"
    ".lines span::before{height:0;width:22px;background:none;border-top:2px solid "
    "var(--side);vertical-align:middle}"
    ".lines .seen::before,.lines .both::before{border-top-style:dashed}\n"
    "figure{display:inline-block;margin:6px 16px 0 "
    "0;max-width:100%;vertical-align:top}svg{max-width:100%;height:auto}"
    "svg text{fill:var(--ink)}svg .faint{fill:var(--faint);font-size:11px}.cells "
    "rect,marker{fill:var(--side)}\n"
    ".ring{fill:none;stroke:var(--ink);stroke-width:2}.step{fill:var(--panel);stroke:var(--side);stroke-"
    "width:1.5}"
    ".edge{fill:none;stroke:var(--side);stroke-width:1.5}.edge.seen,.edge.both{stroke-dasharray:5 4}"
    ".edge.both,.edge.sync{stroke-width:2.5}\n"
    ".outside{--side:color-mix(in srgb,var(--second) 22%,var(--paper))}\n";

bool tv_step_is_in_block(const TvStep *step, const TvEvent *event) {
    return memcmp(&step->block, &event->block, sizeof step->block) == 0;
}

bool tv_step_has_event(const TvStep *step, const TvEvent *event) {
    size_t depth = event->iterations.count;
    return step->op->index == event->site.op && tv_step_is_in_block(step, event) &&
           step->iterations.count == depth &&
           (!depth || memcmp(step->iterations.items, event->iterations.items, depth * sizeof(int64_t)) == 0);
}

static const char *escaped(const TvText *html, const char *text) {
    return tv_escape(html->arena, TV_FOR_XML, text);
}

const char *tv_html_prose(TvArena *arena, const char *text) {
    TvText out = {.arena = arena};
    const char *rest = escaped(&out, text);
    for (const char *open, *close; (open = strchr(rest, '`')) && (close = strchr(open + 1, '`'));
         rest = close + 1)
        tv_appendf(&out, "%.*s<code>%.*s</code>", (int)(open - rest), rest, (int)(close - open - 1),
                   open + 1);
    tv_append(&out, rest);
    return tv_text_string(&out);
}

static void append_source(TvText *html, const json_t *place) {
    const char *line = tv_json_text(json_object_get(place, "source"), "text");
    if (tv_json_has(place, "source"))
        tv_appendf(html, "<pre>%s</pre>\n", escaped(html, line + strspn(line, " ")));
}

static void append_event(TvText *html, const json_t *event, const char *side, bool has_lane) {
    tv_appendf(html, "<section class=\"%s\"><p>", side);
    if (has_lane)
        tv_appendf(html, "<b>%s</b><br>", escaped(html, tv_phrase_event(html->arena, event)));
    tv_appendf(html, "<code class=\"faint\">%s at %s%s</code></p>\n",
               escaped(html, tv_json_text(event, "op")), escaped(html, tv_phrase_place(html->arena, event)),
               escaped(html, tv_phrase_callers(html->arena, event)));
    append_source(html, event);
    TV_EACH_JSON (caller, json_object_get(event, "callers"))
        append_source(html, caller);
    if (tv_json_has(event, "derivation"))
        tv_appendf(html, "<pre class=\"faint\">%s</pre>\n", escaped(html, tv_json_text(event, "derivation")));
    tv_append(html, "</section>\n");
}

void tv_append_sites(TvText *html, const json_t *finding) {
    const json_t *access = json_object_get(finding, "access");
    if (!access) {
        append_event(html, json_object_get(finding, "first"), "first", true);
        append_event(html, json_object_get(finding, "second"), "second", true);
    } else if (tv_json_has(access, "op")) {
        append_event(html, access, "both", tv_violation_has_lane(finding));
    }
}

TvText tv_start_page(TvArena *arena, const char *signature, const char *title, const char *more_style) {
    TvText html = {.arena = arena};
    tv_appendf(&html,
               "<!DOCTYPE html>\n<!-- %s -->\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
               "<meta name=\"viewport\" content=\"width=device-width\">\n"
               "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
               "'unsafe-inline'\">\n"
               "<title>%s</title>\n<style>\n%s%s</style>\n",
               signature, escaped(&html, title), style, more_style);
    return html;
}

/* `title` and `kind` are our own words, and `headline` may hold a user's. */
static TvText open_page(TvArena *arena, const TvProblem *problem, const char *title, const char *kind,
                        const char *headline) {
    TvText html = tv_start_page(arena, "Written by tileverify.",
                                tv_format(arena, "%s in %s", title, problem->function_name), "");
    const char *function = escaped(&html, problem->function_name);
    tv_appendf(&html, "<h1>%s</h1>\n<p class=\"faint\">%s in <code>%s</code>, from <code>%s</code></p>\n",
               escaped(&html, headline), kind, function, escaped(&html, problem->module->path));
    return html;
}

static void append_notes(TvText *html, const json_t *described) {
    tv_append(html, "<dl>\n");
    TvNotes notes = tv_race_notes(html->arena, described);
    TV_EACH (note, notes)
        tv_appendf(html, "<dt>%s</dt><dd>%s</dd>\n", note->label, tv_html_prose(html->arena, note->text));
    tv_append(html, "</dl>\n");
}

const char *tv_race_page(TvArena *arena, const TvScene *scene, const json_t *described) {
    TvText html = open_page(arena, scene->problem, "Race",
                            tv_format(arena, "A %s race", tv_json_text(described, "kind")),
                            tv_phrase_race(arena, described));
    tv_append_sites(&html, described);
    append_notes(&html, described);
    tv_append(&html, "<h2>Where they meet</h2>\n");
    tv_draw_footprints(&html, scene);
    tv_append(&html, "<h2>What each block did, in the order of the replay</h2>\n");
    tv_draw_timelines(&html, scene);
    tv_append(&html, "</html>\n");
    return tv_text_string(&html);
}

const char *tv_violation_page(TvArena *arena, const TvFaultScene *scene, const json_t *described) {
    static const char *const titles[TV_VIOLATION_KIND_COUNT] = {
        [TV_OUT_OF_BOUNDS] = "An access out of bounds",
        [TV_BROKEN_ASSUMPTION] = "A broken assumption",
        [TV_UNDEFINED_VALUE] = "An undefined value",
        [TV_UNWRITTEN] = "An unwritten output",
        [TV_LAUNCH_LIMIT] = "A launch that the GPU cannot run",
        [TV_BROKEN_ENSURES] = "A broken postcondition"};
    const char *title = titles[scene->violation->kind];
    TvText html =
        open_page(arena, scene->problem, title,
                  tv_format(arena, "A violation, <code>%s</code>,", tv_json_text(described, "kind")), title);
    tv_appendf(&html, "<p>%s</p>\n", tv_html_prose(arena, tv_json_text(described, "text")));
    tv_append_sites(&html, described);
    append_notes(&html, described);
    tv_draw_fault(&html, scene);
    tv_append(&html, "</html>\n");
    return tv_text_string(&html);
}
