/* The picture of a violation: an access against its array, the lanes of a tile, or the holes in an output. */
#include <string.h>

#include "base/map.h"
#include "model/argument.h"
#include "report/escape.h"
#include "report/grid.h"
#include "report/page.h"

enum { MOST_PER_CELL = 8, RULER_WIDTH = 800, RULER_LEFT = 20, BAR_HEIGHT = 14, THINNEST_BAR = 3 };

/* All of low..high if that fits, else a part around the witness. */
static TvGridAxis window(TvInt low, TvInt high, int64_t witness, int64_t most_cells, int64_t most_per_cell) {
    int64_t per_cell = 1;
    while (per_cell < most_per_cell && high - low > (TvInt)most_cells * per_cell)
        per_cell *= 2;
    if (high - low > (TvInt)most_cells * per_cell) {
        const int64_t step = most_cells / 8;
        per_cell = 1;
        low = tv_max(low, tv_min(tv_floor_divide(witness, step) * step - most_cells / 2, high - most_cells));
        high = low + most_cells;
    }
    return (TvGridAxis){(int64_t)low, (int64_t)high, per_cell, (int64_t)tv_ceil_divide(high - low, per_cell)};
}

static TvGrid new_grid(TvArena *arena, int rank, TvGridAxis rows, TvGridAxis columns) {
    return (TvGrid){rank, rows, columns, TV_NEW_ARRAY(arena, TvMark, (size_t)(rows.cells * columns.cells)),
                    -1};
}

static void append_key(TvText *html, const char *heading, const char *spans) {
    tv_appendf(html, "<h2>%s</h2>\n<p class=\"key\">%s</p>\n", heading, spans);
}

/* The slice of a tile or an array that holds the witness, with the positions at fault. */
static void draw_positions(TvText *html, const char *name, const int64_t *shape, TvCoordinates witness,
                           TvCoordinates positions) {
    TvArena *arena = html->arena;
    const int rank = (int)witness.count;
    const int64_t height = rank >= 2 ? shape[rank - 2] : 1, width = shape[rank - 1];
    const int64_t row = rank >= 2 ? witness.items[rank - 2] : 0, column = witness.items[rank - 1];
    TvGrid grid =
        new_grid(arena, rank >= 2 ? 2 : 1, window(0, height, row, TV_GRID_ROWS, MOST_PER_CELL),
                 window(0, width, column, TV_GRID_COLUMNS * (rank >= 2 ? 1 : TV_GRID_LINES), MOST_PER_CELL));
    TvText leading = {.arena = arena};
    int64_t slice = 0;
    for (int axis = 0; axis < rank - 2; axis++) {
        slice = slice * shape[axis] + witness.items[axis];
        tv_appendf(&leading, "%lld, ", (long long)witness.items[axis]);
    }
    for (int64_t cell = 0; cell < grid.rows.cells * grid.columns.cells; cell++)
        grid.marks[cell] = TV_MARK_OTHER;
    TV_EACH (position, positions) {
        int64_t cell = tv_grid_cell(&grid, *position / width % height, *position % width);
        if (cell >= 0 && *position / width / height == slice)
            grid.marks[cell] = TV_MARK_FAULT;
    }
    grid.ring = tv_grid_cell(&grid, row, column);
    if (grid.ring >= 0)
        grid.marks[grid.ring] = TV_MARK_FAULT;
    tv_draw_grid(html, &grid,
                 tv_format(arena, "<code>%s%s</code>", tv_escape(arena, TV_FOR_XML, name),
                           tv_grid_range(arena, &grid, tv_text_string(&leading))));
}

static const TvType *tile_of(const TvOp *op) {
    return tv_op_is_access(op) ? op->roles.target->type : op->operands.count ? tv_operand(op, 0)->type : NULL;
}

static void draw_lanes(TvText *html, const TvFaultScene *scene) {
    const TvEvent *access = &scene->violation->access;
    const TvType *tile =
        access->lane.count ? tile_of(scene->problem->entry->ops.items[access->site.op]) : NULL;
    if (!tile || (size_t)tile->rank != access->lane.count)
        return;
    append_key(html, "The lanes of the tile",
               "<span class=\"both\">undefined; the witness is ringed</span> <span class=\"other\">other "
               "lanes</span>");
    draw_positions(html, "lanes", tile->shape, access->lane, scene->positions);
}

static void draw_holes(TvText *html, const TvFaultScene *scene, const TvArgument *array) {
    const TvEvent *hole = &scene->violation->access;
    if (!hole->element.count || (size_t)array->rank != hole->element.count)
        return;
    append_key(html, "The array after the launch",
               "<span class=\"both\">never written; the witness is ringed</span> <span class=\"other\">other "
               "elements</span>");
    draw_positions(html, hole->array, array->shape, hole->element, scene->positions);
}

typedef struct {
    const char *name; /* as HTML */
    const TvArgument *array;
    int64_t span, witness;
    int64_t low, high; /* the offsets that the access reaches, both included */
    TvMap touched;
} Reach;

static void append_bar(TvText *html, const char *class, int y, double from, double to) {
    tv_appendf(html, "<rect class=\"%s\" x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\"/>\n", class,
               RULER_LEFT + from, y, to - from > THINNEST_BAR ? to - from : THINNEST_BAR, BAR_HEIGHT);
}

static void append_bar_label(TvText *html, int y, double from, double to, const char *text) {
    bool ends_there = from > RULER_WIDTH / 2.0;
    tv_appendf(html, "<text x=\"%.1f\" y=\"%d\"%s>%s</text>\n", RULER_LEFT + (ends_there ? to : from), y,
               ends_there ? " text-anchor=\"end\"" : "", text);
}

/* To scale, which shows a wrapped offset as far away as it is. */
static void draw_ruler(TvText *html, const Reach *reach) {
    const double span = (double)reach->span, low = (double)reach->low, end = (double)reach->high + 1;
    const double origin = low < 0 ? low : 0, scale = RULER_WIDTH / ((end > span ? end : span) - origin);
    const double start_x = -origin * scale, stop_x = (span - origin) * scale, low_x = (low - origin) * scale,
                 end_x = (end - origin) * scale;
    tv_appendf(
        html,
        "<svg role=\"img\" aria-label=\"extent\" width=\"%d\" viewBox=\"0 0 %d 76\"><g class=\"cells\">\n",
        RULER_WIDTH + 2 * RULER_LEFT, RULER_WIDTH + 2 * RULER_LEFT);
    append_bar(html, "other", 20, start_x, stop_x);
    if (low < span && end > 0)
        append_bar(html, "first", 38, low_x, end_x);
    if (low < 0)
        append_bar(html, "both", 38, low_x, end < 0 ? end_x : start_x);
    if (end > span)
        append_bar(html, "both", 38, low > span ? low_x : stop_x, end_x);
    tv_append(html, "</g>\n");
    append_bar_label(
        html, 14, start_x, stop_x,
        reach->span ? tv_format(html->arena, "%s: offsets 0 to %lld", reach->name, (long long)reach->span - 1)
                    : tv_format(html->arena, "%s is empty", reach->name));
    append_bar_label(html, 67, low_x, end_x,
                     tv_format(html->arena, "the access: offsets %lld to %lld", (long long)reach->low,
                               (long long)reach->high));
    tv_append(html, "</svg>\n");
}

static TvMark mark_at(const Reach *reach, int64_t offset) {
    int64_t coordinates[TV_MAX_RANK];
    bool is_element = offset >= 0 && offset < reach->span &&
                      (tv_is_contiguous(reach->array) || tv_locate_offset(reach->array, offset, coordinates));
    if (tv_map_get(&reach->touched, &offset, sizeof offset))
        return is_element ? TV_MARK_FIRST : TV_MARK_FAULT;
    return is_element ? TV_MARK_UNTOUCHED : TV_MARK_OUTSIDE;
}

/* Rows that lie one after another are drawn at their pitch, with the gaps between them and the rows beyond.
 */
static void draw_surroundings(TvText *html, const Reach *reach) {
    TvArena *arena = html->arena;
    const TvArgument *array = reach->array;
    const int64_t pitch = array->rank == 2 && array->stride[1] == 1 && array->stride[0] >= array->shape[1] &&
                                  array->stride[0] > 1
                              ? array->stride[0]
                              : 0;
    const TvInt low = tv_min(reach->low, 0), high = tv_max((TvInt)reach->high + 1, reach->span);
    const int64_t row = pitch ? (int64_t)tv_floor_divide(reach->witness, pitch) : 0,
                  column = reach->witness - row * pitch;
    TvGrid grid =
        pitch
            ? new_grid(arena, 2,
                       window(tv_floor_divide(low, pitch), tv_ceil_divide(high, pitch), row, TV_GRID_ROWS, 1),
                       window(0, pitch, column, TV_GRID_COLUMNS, 1))
            : new_grid(arena, 1, window(0, 1, 0, 1, 1),
                       window(low, high, column, TV_GRID_COLUMNS * TV_GRID_LINES, 1));
    for (int64_t y = grid.rows.start; y < grid.rows.end; y++)
        for (int64_t x = grid.columns.start; x < grid.columns.end; x++)
            grid.marks[tv_grid_cell(&grid, y, x)] = mark_at(reach, (int64_t)((TvInt)y * pitch + x));
    grid.ring = tv_grid_cell(&grid, row, column);
    tv_draw_grid(html, &grid,
                 pitch ? tv_format(arena, "<code>%s%s</code>, in rows of %lld", reach->name,
                                   tv_grid_range(arena, &grid, ""), (long long)pitch)
                       : tv_format(arena, "<code>%s</code>, offsets %lld to %lld", reach->name,
                                   (long long)grid.columns.start, (long long)grid.columns.end - 1));
}

/* Offsets beyond any allocation are left out, so that sums of them fit. */
static void add_offset(Reach *reach, int64_t offset) {
    if (tv_abs(offset) > INT64_MAX / 2)
        return;
    *tv_map_place(&reach->touched, &offset, sizeof offset) = reach;
    reach->low = (int64_t)tv_min(reach->low, offset);
    reach->high = (int64_t)tv_max(reach->high, offset);
}

/* A broken assumption may leave the access inside its array, where there is nothing to show. */
static void draw_access(TvText *html, const TvFaultScene *scene, const TvArgument *array) {
    const TvEvent *access = &scene->violation->access;
    Reach reach = {tv_escape(html->arena, TV_FOR_XML, access->array),
                   array,
                   tv_element_span(array),
                   access->offset,
                   access->offset,
                   access->offset,
                   {.arena = html->arena}};
    add_offset(&reach, access->offset);
    if (mark_at(&reach, access->offset) != TV_MARK_FAULT)
        return;
    TV_EACH (step, scene->steps)
        if (tv_step_has_event(step, access) && step->array && strcmp(step->array, access->array) == 0)
            TV_EACH (offset, step->offsets)
                add_offset(&reach, *offset);
    append_key(html, "The access and its array",
               "<span class=\"first\">lanes in bounds</span> <span class=\"both\">lanes out of bounds; the "
               "witness is "
               "ringed</span> <span class=\"untouched\">the array</span> <span class=\"outside\">other "
               "memory</span>");
    draw_ruler(html, &reach);
    draw_surroundings(html, &reach);
}

/* Not `given` where the size is not known. */
static TvArgument array_of(TvArena *arena, const TvFaultScene *scene, const char *name) {
    TV_EACH (global, scene->problem->module->globals)
        if (*name == '@' && strcmp(name + 1, (*global)->name) == 0 &&
            (*global)->part == scene->problem->entry->part)
            return (TvArgument){
                .given = true, .rank = 1, .shape = {tv_type_lanes((*global)->type)}, .stride = {1}};
    return tv_argument_named(arena, scene->problem, &scene->violation->launch, name);
}

void tv_draw_fault(TvText *html, const TvFaultScene *scene) {
    const TvViolation *violation = scene->violation;
    const char *name = violation->access.array;
    TvArgument array = name ? array_of(html->arena, scene, name) : (TvArgument){0};
    if (violation->kind == TV_UNDEFINED_VALUE)
        draw_lanes(html, scene);
    else if (array.given && violation->kind == TV_UNWRITTEN)
        draw_holes(html, scene, &array);
    else if (array.given)
        draw_access(html, scene, &array);
}
