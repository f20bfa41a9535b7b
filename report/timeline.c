/* The accesses of the racing blocks in the order in which they ran, a column for each block, with the edges
 * that order them. A long run is cut down to the steps around the race and the nearest atomics. */
#include <string.h>

#include "report/escape.h"
#include "report/names.h"
#include "report/page.h"

enum { NEIGHBOURS = 3, FURTHER_ATOMICS = 2, LONGEST_LABEL = 44 };
enum { SIDE = 50, BOX_WIDTH = 335, BOX_HEIGHT = 34, GAP = 110, TOP = 26, ROW_HEIGHT = 48 };

typedef struct {
    TvText *html;
    const TvScene *scene;
    const TvStep *steps;
    size_t count;
    int *row;         /* of each step, from 1; 0 where it is not shown */
    size_t racing[2]; /* `count` where the step was not recorded */
} Timeline;

static int column_of(const Timeline *timeline, size_t step) {
    return tv_step_is_in_block(&timeline->steps[step], &timeline->scene->race->first) ? 0 : 1;
}

static int left_of(int column) {
    return SIDE + column * (BOX_WIDTH + GAP);
}

static int top_of(const Timeline *timeline, size_t step) {
    return TOP + (timeline->row[step] - 1) * ROW_HEIGHT;
}

static bool is_atomic(const TvStep *step) {
    return step->op->attributes.ordering != TV_WEAK;
}

/* Of a spin loop, only the last turn is worth a row. */
static bool is_repeated_spin(const Timeline *timeline, size_t at) {
    const TvStep *step = &timeline->steps[at];
    for (size_t next = at + 1; is_atomic(step) && next < timeline->count; next++)
        if (memcmp(&timeline->steps[next].block, &step->block, sizeof step->block) == 0)
            return timeline->steps[next].op == step->op;
    return false;
}

static void choose_around(Timeline *timeline, size_t centre, const TvEvent *event, bool forwards) {
    int neighbours = NEIGHBOURS, atomics = FURTHER_ATOMICS;
    for (size_t at = centre; at < timeline->count && atomics > 0; at = forwards ? at + 1 : at - 1) {
        const TvStep *step = &timeline->steps[at];
        if (at == centre) {
            timeline->row[at] = 1;
        } else if (tv_step_is_in_block(step, event) && (neighbours > 0 || is_atomic(step)) &&
                   !is_repeated_spin(timeline, at)) {
            timeline->row[at] = 1;
            atomics -= neighbours-- <= 0;
        }
    }
}

/* Returns the number of rows. */
static int choose_steps(Timeline *timeline) {
    const TvEvent *events[] = {&timeline->scene->race->first, &timeline->scene->race->second};
    for (int side = 0; side < 2; side++) {
        size_t at = 0;
        while (at < timeline->count && !tv_step_has_event(&timeline->steps[at], events[side]))
            at++;
        timeline->racing[side] = at;
        choose_around(timeline, at, events[side], false);
        choose_around(timeline, at, events[side], true);
    }
    int rows = 0;
    for (size_t at = 0; at < timeline->count; at++)
        if (timeline->row[at])
            timeline->row[at] = ++rows;
    return rows;
}

static const char *label(TvArena *arena, const char *text) {
    return tv_escape(arena, TV_FOR_XML,
                     strlen(text) > LONGEST_LABEL ? tv_format(arena, "%.*s...", LONGEST_LABEL - 3, text)
                                                  : text);
}

static void append_step(const Timeline *timeline, size_t at) {
    TvArena *arena = timeline->html->arena;
    const TvStep *step = &timeline->steps[at];
    const TvAttributes *attributes = &step->op->attributes;
    TvText what = {.arena = arena}, where = {.arena = arena};
    tv_appendf(&what, "%s %s", tv_effect_word(tv_op_effect(step->op->code)), step->array ? step->array : "");
    if (is_atomic(step))
        tv_appendf(&what, " (%s, %s)", tv_ordering_word(attributes->ordering),
                   tv_scope_word(attributes->scope));
    for (size_t i = 0; i < step->iterations.count; i++)
        tv_appendf(&what, "%s%lld", i ? ", " : ", iteration ", (long long)step->iterations.items[i]);
    TvSite site = tv_site(timeline->scene->problem, step->op);
    tv_appendf(&where, "%s, %s %zu", site.name, site.line ? "line" : "operation",
               site.line ? (size_t)site.line : site.op);

    int x = left_of(column_of(timeline, at)), y = top_of(timeline, at);
    const char *class = at == timeline->racing[0] ? "first" : at == timeline->racing[1] ? "second" : "other";
    tv_appendf(timeline->html,
               "<rect class=\"step %s\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"4\"/>"
               "<text x=\"%d\" y=\"%d\">%s</text><text class=\"faint\" x=\"%d\" y=\"%d\">%s</text>\n",
               class, x, y, BOX_WIDTH, BOX_HEIGHT, x + 8, y + 15, label(arena, tv_text_string(&what)), x + 8,
               y + 28, label(arena, tv_text_string(&where)));
}

/* Tokens run down a column or around its outside; everything else passes through the middle. */
static void append_edge(const Timeline *timeline, size_t from, size_t to, const char *class) {
    int column = column_of(timeline, from), distance = timeline->row[to] - timeline->row[from];
    int from_y = top_of(timeline, from) + BOX_HEIGHT / 2, to_y = top_of(timeline, to) + BOX_HEIGHT / 2;
    bool is_token = strcmp(class, "token") == 0;
    bool leaves_right = (column == 0) != is_token;
    int x = left_of(column) + (leaves_right ? BOX_WIDTH : 0), outwards = leaves_right ? 1 : -1;
    tv_appendf(timeline->html, "<path class=\"edge %s\" d=\"", class);
    if (column != column_of(timeline, to)) {
        int middle = x + outwards * GAP / 2;
        tv_appendf(timeline->html, "M%d %dC%d %d %d %d %d %d", x, from_y, middle, from_y, middle, to_y,
                   x + outwards * GAP, to_y);
    } else if (is_token && distance == 1) {
        tv_appendf(timeline->html, "M%d %dV%d", left_of(column) + BOX_WIDTH / 2, from_y + BOX_HEIGHT / 2,
                   to_y - BOX_HEIGHT / 2);
    } else {
        int bulge = x + outwards * (is_token ? (int)tv_min(16 + 8 * tv_abs(distance), SIDE + 10) : SIDE);
        tv_appendf(timeline->html, "M%d %dC%d %d %d %d %d %d", x, from_y + 6, bulge, from_y + 6, bulge,
                   to_y - 6, x, to_y - 6);
    }
    tv_appendf(timeline->html, "\"%s/>\n",
               strcmp(class, "both") == 0
                   ? ""
                   : tv_format(timeline->html->arena, " marker-end=\"url(#%s)\"", class));
}

/* A chain through steps that are not shown is drawn as one edge. */
static void append_token_edges(const Timeline *timeline, size_t to) {
    bool *is_awaited = TV_NEW_ARRAY(timeline->html->arena, bool, timeline->count);
    for (size_t at = to + 1; at-- > 0;) {
        if (at != to && is_awaited[at] && timeline->row[at])
            append_edge(timeline, at, to, "token");
        else if (at == to || is_awaited[at])
            TV_EACH (earlier, timeline->steps[at].waits_for)
                if (*earlier < at)
                    is_awaited[*earlier] = true;
    }
}

static bool is_listed(TvStepNumbers steps, size_t step) {
    TV_EACH (listed, steps)
        if (*listed == step)
            return true;
    return false;
}

static void append_edges(const Timeline *timeline, size_t to) {
    append_token_edges(timeline, to);
    for (size_t from = 0; from < to; from++) {
        if (timeline->row[from] && is_listed(timeline->steps[to].synchronises, from))
            append_edge(timeline, from, to, "sync");
        else if (timeline->row[from] && is_listed(timeline->steps[to].observes, from))
            append_edge(timeline, from, to, "seen");
    }
}

static void append_frame(const Timeline *timeline, int rows) {
    static const char *const arrows[] = {"token", "sync", "seen"};
    const TvRace *race = timeline->scene->race;
    int columns = race->kind == TV_BETWEEN_BLOCKS ? 2 : 1, width = left_of(columns - 1) + BOX_WIDTH + SIDE;
    tv_appendf(timeline->html,
               "<p class=\"key lines\"><span class=\"token\">token</span> %s<span class=\"both\">the race: "
               "no path leads from one to the other</span></p>\n",
               columns == 2 ? "<span class=\"sync\">release and acquire</span> <span class=\"seen\">value "
                              "seen, with no ordering</span> "
                            : "");
    tv_appendf(timeline->html,
               "<svg role=\"img\" aria-label=\"timelines\" width=\"%d\" viewBox=\"0 0 %d %d\">\n", width,
               width, TOP + rows * ROW_HEIGHT);
    for (size_t i = 0; i < TV_COUNT_OF(arrows); i++)
        tv_appendf(timeline->html,
                   "<marker id=\"%s\" class=\"%s\" markerUnits=\"userSpaceOnUse\" markerWidth=\"8\" "
                   "markerHeight=\"8\" "
                   "refX=\"8\" refY=\"4\" orient=\"auto\"><path d=\"M0 0L8 4L0 8z\"/></marker>\n",
                   arrows[i], arrows[i]);
    for (int column = 0; column < columns; column++) {
        const json_t *own = json_object_get(timeline->scene->between, column ? "second" : "first");
        TvBlock block = (column ? race->second : race->first).block;
        for (size_t axis = 0; own && axis < TV_GRID_AXES; axis++)
            block.id[axis] = json_integer_value(json_array_get(json_object_get(own, "block"), axis));
        tv_appendf(timeline->html, "<text x=\"%d\" y=\"16\">%s%sblock (%lld, %lld, %lld)</text>\n",
                   left_of(column), tv_json_text(own, "launch"), own ? " launch, " : "",
                   (long long)block.id[0], (long long)block.id[1], (long long)block.id[2]);
    }
}

void tv_draw_timelines(TvText *html, const TvScene *scene) {
    Timeline timeline = {.html = html,
                         .scene = scene,
                         .steps = scene->steps.items,
                         .count = scene->steps.count,
                         .row = TV_NEW_ARRAY(html->arena, int, scene->steps.count)};
    int rows = choose_steps(&timeline);
    if (timeline.racing[0] == timeline.count || timeline.racing[1] == timeline.count) {
        tv_append(html,
                  "<p class=\"faint\">The race comes after the last step that the replay recorded.</p>\n");
        return;
    }
    append_frame(&timeline, rows);
    size_t left_out = 0;
    for (size_t at = 0; at < timeline.count; at++) {
        const TvStep *step = &timeline.steps[at];
        if (timeline.row[at]) {
            append_step(&timeline, at);
            append_edges(&timeline, at);
        } else {
            left_out += tv_step_is_in_block(step, &scene->race->first) ||
                        tv_step_is_in_block(step, &scene->race->second);
        }
    }
    append_edge(&timeline, timeline.racing[0], timeline.racing[1], "both");
    tv_append(html, "</svg>\n");
    if (left_out)
        tv_appendf(html, "<p class=\"faint\">Further accesses, not shown: %zu.</p>\n", left_out);
}
