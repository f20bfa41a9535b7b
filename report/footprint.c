/* The array as a grid of cells, coloured by who touches them. Its last two axes are rows and columns, and
 * each value of the others is a slice with a figure of its own. A large array has several elements to a cell.
 */
#include <string.h>

#include "model/argument.h"
#include "model/map.h"
#include "report/escape.h"
#include "report/page.h"

enum { MOST_COLUMNS = 64, MOST_ROWS = 32, MOST_LINES = 8, MOST_SLICES = 6, MARGIN_TOP = 18, DIGIT_WIDTH = 7 };

/* A cell has the highest mark among its elements. */
typedef enum { UNTOUCHED, OTHER, SECOND, FIRST, BOTH } Mark;
static const char *const mark_classes[] = {"untouched", "other", "second", "first", "both"};

typedef struct {
    int64_t offset;
    Mark mark;
    int64_t slice, row, column;
} Element;

typedef struct {
    int64_t start, end, per_cell, cells;
} Axis;

typedef struct {
    TvArena *arena;
    const char *name;
    TvArgument array; /* of rank 0 where only offsets make sense */
    TvMap by_offset;
    TV_LIST(Element *) elements;
    const Element *collision;
    Axis rows, columns;
} Map;

static Element *touch(Map *map, int64_t offset, Mark mark, bool repeats_collide) {
    void **place = tv_map_place(&map->by_offset, &offset, sizeof offset);
    if (!*place) {
        *place = tv_duplicate(map->arena, &(Element){.offset = offset}, 1, sizeof(Element));
        TV_PUSH(map->arena, map->elements, *place);
    }
    Element *element = *place;
    if (mark >= SECOND && element->mark >= SECOND && (mark != element->mark || repeats_collide))
        mark = BOTH;
    element->mark = mark > element->mark ? mark : element->mark;
    return element;
}

/* Iterations are told apart only where nothing else tells the two sides apart. */
static bool is_side(const TvRace *race, const TvStep *step, const TvEvent *event) {
    if (race->kind != TV_BETWEEN_BLOCKS)
        return tv_step_has_event(step, event);
    return step->op->index == event->site.op && tv_step_is_in_block(step, event);
}

static void collect_elements(Map *map, const TvScene *scene, const TvEvent *event) {
    const TvRace *race = scene->race;
    TV_EACH (step, scene->steps) {
        if (!step->array || strcmp(step->array, map->name) != 0)
            continue;
        Mark mark = is_side(race, step, &race->first)    ? FIRST
                    : is_side(race, step, &race->second) ? SECOND
                                                         : OTHER;
        TV_EACH (offset, step->offsets)
            touch(map, *offset, mark, race->kind == TV_WITHIN_OP);
    }
    map->collision = touch(map, event->offset, BOTH, false);
}

static int64_t extent_value(const TvLaunch *launch, TvExtent extent) {
    return extent.is_constant ? extent.value : launch->arguments[extent.param].scalar.integer;
}

static TvArgument geometry_of(TvArena *arena, const TvScene *scene, const char *name) {
    const TvProblem *problem = scene->problem;
    const TvLaunch *launch = &scene->race->launch;
    TV_EACH (view, problem->view_arrays) {
        TvArgument array = {.given = true, .rank = view->rank};
        for (int axis = 0; axis < view->rank; axis++) {
            array.shape[axis] = extent_value(launch, view->shape[axis]);
            array.stride[axis] = extent_value(launch, view->stride[axis]);
        }
        if (strcmp(problem->params.items[view->param].name, name) == 0)
            return array;
    }
    for (size_t param = 0; param < problem->params.count; param++)
        for (size_t item = 0; item <= launch->arguments[param].items.count; item++) {
            TvPlace place = {param, item > 0, item > 0 ? item - 1 : 0};
            if (strcmp(tv_place_name(arena, problem, place), name) == 0)
                return *tv_argument_at(launch, place);
        }
    return (TvArgument){0};
}

/* Takes the longest stride first. Returns false for an offset in a gap or outside the array. */
static bool locate(const TvArgument *array, Element *element) {
    int64_t coordinates[TV_MAX_RANK] = {0}, left = element->offset;
    bool is_done[TV_MAX_RANK] = {false};
    for (int round = 0; round < array->rank && left > 0; round++) {
        int longest = -1;
        for (int axis = 0; axis < array->rank; axis++)
            if (!is_done[axis] && (longest < 0 || array->stride[axis] > array->stride[longest]))
                longest = axis;
        is_done[longest] = true;
        if (array->stride[longest] > 0)
            coordinates[longest] = (int64_t)tv_min(left / array->stride[longest], array->shape[longest] - 1);
        left -= coordinates[longest] * array->stride[longest];
    }
    element->slice = 0;
    for (int axis = 0; axis < array->rank - 2; axis++)
        element->slice = element->slice * array->shape[axis] + coordinates[axis];
    element->row = coordinates[array->rank - 2];
    element->column = coordinates[array->rank - 1];
    return left == 0;
}

/* Coordinates serve where the array has them for all that the two accesses touch; otherwise offsets do. */
static void place_elements(Map *map) {
    int64_t count = tv_element_count(&map->array);
    bool has_grid = map->array.rank >= 2 && count > 0 && count < INT64_MAX;
    TV_EACH (element, map->elements)
        if (has_grid && !locate(&map->array, *element)) {
            has_grid = (*element)->mark == OTHER;
            (*element)->slice = -1;
        }
    if (has_grid)
        return;
    int64_t span = tv_element_span(&map->array);
    map->array = (TvArgument){.rank = 1, .shape = {span}};
    TV_EACH (element, map->elements)
        **element = (Element){(*element)->offset, (*element)->mark, .column = (*element)->offset};
}

static int64_t position_on(const Element *element, bool is_row) {
    return is_row ? element->row : element->column;
}

/* The whole axis where it fits; else the part that the two accesses touch. */
static Axis frame(const Map *map, bool is_row, int64_t size, int64_t most_cells) {
    TvInt low = position_on(map->collision, is_row), high = low + 1;
    TV_EACH (element, map->elements)
        if ((*element)->mark >= SECOND) {
            low = tv_min(low, position_on(*element, is_row));
            high = tv_max(high, (TvInt)position_on(*element, is_row) + 1);
        }
    if (low >= 0 && low < most_cells && size <= 2 * tv_max(high, most_cells / 2)) {
        low = 0;
        high = tv_max(high, size);
    }
    TvInt per_cell = 1;
    while (tv_ceil_divide(high, per_cell) - tv_floor_divide(low, per_cell) > most_cells)
        per_cell *= 2;
    low = tv_floor_divide(low, per_cell) * per_cell;
    return (Axis){(int64_t)low, (int64_t)tv_min(high, INT64_MAX), (int64_t)per_cell,
                  (int64_t)tv_ceil_divide(high - low, per_cell)};
}

static int64_t cell_on(const Axis *axis, int64_t position) {
    return position < axis->start || position >= axis->end
               ? -1
               : (int64_t)(((TvInt)position - axis->start) / axis->per_cell);
}

/* Cells are numbered row by row. */
static int64_t cell_of(const Map *map, const Element *element) {
    int64_t row = cell_on(&map->rows, element->row), column = cell_on(&map->columns, element->column);
    return row < 0 || column < 0 ? -1 : row * map->columns.cells + column;
}

static void append_caption(TvText *html, const Map *map, int64_t slice) {
    const char *leading = "";
    for (int axis = map->array.rank - 3; axis >= 0; slice /= map->array.shape[axis--])
        leading = tv_format(map->arena, "%lld, %s", (long long)(slice % map->array.shape[axis]), leading);
    tv_appendf(html, "<figcaption><code>%s", tv_escape(map->arena, TV_FOR_XML, map->name));
    if (map->array.rank >= 2)
        tv_appendf(html, "[%s%lld:%lld, %lld:%lld]</code>", leading, (long long)map->rows.start,
                   (long long)map->rows.end, (long long)map->columns.start, (long long)map->columns.end);
    else
        tv_appendf(html, "</code>, offsets %lld to %lld", (long long)map->columns.start,
                   (long long)map->columns.end - 1);
    if (map->array.rank == 1 && map->array.shape[0] > 0 && map->array.shape[0] < map->columns.end)
        tv_appendf(html, "; it ends before %lld", (long long)map->array.shape[0]);
    if (map->rows.per_cell > 1)
        tv_appendf(html, "; a cell is %lld &times; %lld elements", (long long)map->rows.per_cell,
                   (long long)map->columns.per_cell);
    else if (map->columns.per_cell > 1)
        tv_appendf(html, "; a cell is %lld elements of a row", (long long)map->columns.per_cell);
    tv_append(html, "</figcaption>\n");
}

/* A single axis is folded into lines. */
typedef struct {
    int across, down, size, left;
} Layout;

static int64_t row_label(const Map *map, const Layout *layout, int row) {
    if (map->array.rank >= 2)
        return map->rows.start + row * map->rows.per_cell;
    return (int64_t)(map->columns.start + (TvInt)row * layout->across * map->columns.per_cell);
}

static Layout lay_out(const Map *map) {
    Layout layout = {.across = (int)tv_min(map->columns.cells, MOST_COLUMNS)};
    layout.down = (int)tv_ceil_divide(map->rows.cells * map->columns.cells, layout.across);
    layout.size = layout.across <= 32 && layout.down <= 8 && map->array.rank <= 2 ? 22 : 12;
    layout.left =
        DIGIT_WIDTH * (int)(1 + strlen(tv_int_text(map->arena, row_label(map, &layout, layout.down))));
    return layout;
}

static void append_labels(TvText *html, const Map *map, const Layout *layout) {
    for (int row = 0; row < layout->down; row += map->array.rank >= 2 && layout->down > 8 ? 4 : 1)
        tv_appendf(html, "<text class=\"faint\" x=\"%d\" y=\"%d\" text-anchor=\"end\">%lld</text>\n",
                   layout->left - 4, MARGIN_TOP + row * layout->size + layout->size / 2 + 3,
                   (long long)row_label(map, layout, row));
    for (int column = 0; column<layout->across; column += layout->size> 12 ? 4 : 8)
        tv_appendf(html, "<text class=\"faint\" x=\"%d\" y=\"12\">%s%lld</text>\n",
                   layout->left + column * layout->size, map->array.rank >= 2 ? "" : "+",
                   (long long)(map->array.rank >= 2 ? map->columns.start : 0) +
                       column * map->columns.per_cell);
}

static void append_cells(TvText *html, const Layout *layout, const char *class, int first, int count) {
    tv_appendf(html, "<rect class=\"%s\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"/>\n", class,
               layout->left + first % layout->across * layout->size,
               MARGIN_TOP + first / layout->across * layout->size, count * layout->size, layout->size);
}

static void append_grid_lines(TvText *html, const Layout *layout) {
    tv_append(html, "<path style=\"stroke:var(--paper)\" d=\"");
    for (int column = 1; column < layout->across; column++)
        tv_appendf(html, "M%d %dv%d", layout->left + column * layout->size, MARGIN_TOP,
                   layout->down * layout->size);
    for (int row = 1; row < layout->down; row++)
        tv_appendf(html, "M%d %dh%d", layout->left, MARGIN_TOP + row * layout->size,
                   layout->across * layout->size);
    tv_append(html, "\"/>\n");
}

static void append_slice(TvText *html, const Map *map, int64_t slice) {
    int count = (int)(map->rows.cells * map->columns.cells);
    Mark *marks = TV_NEW_ARRAY(map->arena, Mark, (size_t)count);
    TV_EACH (element, map->elements) {
        int64_t cell = (*element)->slice == slice ? cell_of(map, *element) : -1;
        if (cell >= 0 && (*element)->mark > marks[cell])
            marks[cell] = (*element)->mark;
    }
    Layout layout = lay_out(map);
    int width = layout.left + layout.across * layout.size + 24,
        height = MARGIN_TOP + layout.down * layout.size + 2;
    tv_append(html, "<figure>");
    append_caption(html, map, slice);
    tv_appendf(html,
               "<svg role=\"img\" aria-label=\"footprints\" width=\"%d\" viewBox=\"0 0 %d %d\"><g "
               "class=\"cells\">\n",
               width, width, height);
    for (int first = 0, end = 1; first < count; first = end++) {
        while (end < count && end % layout.across && marks[end] == marks[first])
            end++;
        append_cells(html, &layout, mark_classes[marks[first]], first, end - first);
    }
    tv_append(html, "</g>\n");
    append_grid_lines(html, &layout);
    append_labels(html, map, &layout);
    if (slice == map->collision->slice)
        append_cells(html, &layout, "ring", (int)cell_of(map, map->collision), 1);
    tv_append(html, "</svg></figure>\n");
}

/* The first slice after `slice` that one of the two accesses touches, or -1. */
static int64_t next_slice(const Map *map, int64_t slice) {
    int64_t next = -1;
    TV_EACH (element, map->elements)
        if ((*element)->mark >= SECOND && (*element)->slice > slice && (next < 0 || (*element)->slice < next))
            next = (*element)->slice;
    return next;
}

static void append_array(TvText *html, const TvScene *scene, const TvEvent *event) {
    TvArena *arena = html->arena;
    Map map = {.arena = arena,
               .name = event->array,
               .array = geometry_of(arena, scene, event->array),
               .by_offset.arena = arena};
    collect_elements(&map, scene, event);
    place_elements(&map);
    int rank = map.array.rank;
    map.rows =
        frame(&map, true, rank >= 2 ? map.array.shape[rank - 2] : 1, rank > 2 ? MOST_ROWS / 2 : MOST_ROWS);
    map.columns = frame(&map, false, map.array.shape[rank - 1],
                        rank > 2    ? MOST_COLUMNS / 2
                        : rank == 2 ? MOST_COLUMNS
                                    : MOST_COLUMNS * MOST_LINES);
    append_slice(html, &map, map.collision->slice);
    int shown = 1;
    for (int64_t slice = next_slice(&map, -1); slice >= 0 && shown <= MOST_SLICES;
         slice = next_slice(&map, slice)) {
        if (slice == map.collision->slice)
            continue;
        if (shown++ < MOST_SLICES)
            append_slice(html, &map, slice);
        else
            tv_append(html, "<p class=\"faint\">They touch further slices too.</p>\n");
    }
}

void tv_draw_footprints(TvText *html, const TvScene *scene) {
    const TvRace *race = scene->race;
    tv_appendf(html,
               "<p class=\"key\">%s <span class=\"other\">other accesses of the replay</span> <span "
               "class=\"untouched\">untouched</span></p>\n",
               race->kind == TV_WITHIN_OP
                   ? "<span class=\"first\">one lane</span> <span class=\"both\">several lanes; the witness "
                     "is ringed</span>"
                   : "<span class=\"first\">first access</span> <span class=\"second\">second access</span> "
                     "<span class=\"both\">both; the witness is ringed</span>");
    append_array(html, scene, &race->first);
    if (strcmp(race->first.array, race->second.array) != 0)
        append_array(html, scene, &race->second);
}
