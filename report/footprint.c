/* The array as a grid of cells, coloured by who touches them. Its last two axes are rows and columns, and
 * each value of the others is a slice with a figure of its own. A large array has several elements to a cell.
 */
#include <string.h>

#include "base/map.h"
#include "model/argument.h"
#include "model/overlap.h"
#include "report/escape.h"
#include "report/grid.h"
#include "report/page.h"

enum { MOST_SLICES = 6 };

typedef struct {
    int64_t offset;
    TvMark mark;
    int64_t slice, row, column;
} Element;

typedef struct {
    TvArena *arena;
    const char *name;
    TvArgument array; /* of rank 0 where only offsets make sense */
    TvMap by_offset;
    TV_LIST(Element *) elements;
    const Element *collision;
    TvGridAxis rows, columns;
} Map;

TvArgument tv_argument_named(TvArena *arena, const TvProblem *problem, const TvLaunch *launch,
                             const char *name) {
    for (size_t param = 0; param < problem->params.count; param++)
        for (size_t item = 0; item <= launch->arguments[param].items.count; item++) {
            TvPlace place = {param, item > 0, item > 0 ? item - 1 : 0};
            if (strcmp(tv_place_name(arena, problem, place), name) == 0)
                return *tv_argument_at(launch, place);
        }
    return (TvArgument){0};
}

/* Takes the longest stride first. */
bool tv_locate_offset(const TvArgument *array, int64_t offset, int64_t coordinates[TV_MAX_RANK]) {
    int64_t left = offset;
    memset(coordinates, 0, TV_MAX_RANK * sizeof *coordinates);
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
    return left == 0;
}

static Element *touch(Map *map, int64_t offset, TvMark mark, bool repeats_collide) {
    void **place = tv_map_place(&map->by_offset, &offset, sizeof offset);
    if (!*place) {
        *place = tv_duplicate(map->arena, &(Element){.offset = offset}, 1, sizeof(Element));
        TV_PUSH(map->arena, map->elements, *place);
    }
    Element *element = *place;
    if (mark >= TV_MARK_SECOND && element->mark >= TV_MARK_SECOND &&
        (mark != element->mark || repeats_collide))
        mark = TV_MARK_FAULT;
    element->mark = mark > element->mark ? mark : element->mark;
    return element;
}

/* Iterations are told apart only where nothing else tells the two sides apart. */
static bool is_side(const TvRace *race, const TvStep *step, const TvEvent *event) {
    if (race->kind != TV_BETWEEN_BLOCKS)
        return tv_step_has_event(step, event);
    return step->op->index == event->site.op && tv_step_is_in_block(step, event);
}

static TvArgument geometry_of(TvArena *arena, const TvScene *scene, const char *name) {
    const TvProblem *problem = scene->problem;
    TV_EACH (view, problem->view_arrays)
        if (strcmp(problem->params.items[view->param].name, name) == 0)
            return tv_view_geometry(problem, &scene->race->launch, view);
    return tv_argument_named(arena, problem, &scene->race->launch, name);
}

/* Two launches have a name each for the array that they share. */
static bool is_one_array(TvArena *arena, const TvScene *scene) {
    const TvEvent *first = &scene->race->first, *second = &scene->race->second;
    if (!scene->between)
        return strcmp(first->array, second->array) == 0;
    const TvArgument one = geometry_of(arena, scene, first->array),
                     other = geometry_of(arena, scene, second->array);
    return first->offset == second->offset && tv_same_geometry(&one, &other);
}

static void collect_elements(Map *map, const TvScene *scene, const TvEvent *event) {
    const TvRace *race = scene->race;
    const char *other_name = is_one_array(map->arena, scene) ? race->second.array : map->name;
    TV_EACH (step, scene->steps) {
        if (!step->array || (strcmp(step->array, map->name) != 0 && strcmp(step->array, other_name) != 0))
            continue;
        TvMark mark = is_side(race, step, &race->first)    ? TV_MARK_FIRST
                      : is_side(race, step, &race->second) ? TV_MARK_SECOND
                                                           : TV_MARK_OTHER;
        TV_EACH (offset, step->offsets)
            touch(map, *offset, mark, race->kind == TV_WITHIN_OP);
    }
    map->collision = touch(map, event->offset, TV_MARK_FAULT, false);
}

static bool locate(const TvArgument *array, Element *element) {
    int64_t coordinates[TV_MAX_RANK];
    bool is_element = tv_locate_offset(array, element->offset, coordinates);
    element->slice = 0;
    for (int axis = 0; axis < array->rank - 2; axis++)
        element->slice = element->slice * array->shape[axis] + coordinates[axis];
    element->row = coordinates[array->rank - 2];
    element->column = coordinates[array->rank - 1];
    return is_element;
}

/* Coordinates serve where the array has them for all that the two accesses touch; otherwise offsets do. */
static void place_elements(Map *map) {
    int64_t count = tv_element_count(&map->array);
    bool has_grid = map->array.rank >= 2 && count > 0 && count < INT64_MAX;
    TV_EACH (element, map->elements)
        if (has_grid && !locate(&map->array, *element)) {
            has_grid = (*element)->mark == TV_MARK_OTHER;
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
static TvGridAxis frame(const Map *map, bool is_row, int64_t size, int64_t most_cells) {
    TvInt low = position_on(map->collision, is_row), high = low + 1;
    TV_EACH (element, map->elements)
        if ((*element)->mark >= TV_MARK_SECOND) {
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
    return (TvGridAxis){(int64_t)low, (int64_t)tv_min(high, INT64_MAX), (int64_t)per_cell,
                        (int64_t)tv_ceil_divide(high - low, per_cell)};
}

static const char *caption_of(const Map *map, const TvGrid *grid, int64_t slice) {
    TvArena *arena = map->arena;
    const char *leading = "", *name = tv_escape(arena, TV_FOR_XML, map->name);
    for (int axis = map->array.rank - 3; axis >= 0; slice /= map->array.shape[axis--])
        leading = tv_format(arena, "%lld, %s", (long long)(slice % map->array.shape[axis]), leading);
    if (map->array.rank >= 2)
        return tv_format(arena, "<code>%s%s</code>", name, tv_grid_range(arena, grid, leading));
    const long long size = map->array.shape[0], end = map->columns.end;
    return tv_format(arena, "<code>%s</code>, offsets %lld to %lld%s", name, (long long)map->columns.start,
                     end - 1, size > 0 && size < end ? tv_format(arena, "; it ends before %lld", size) : "");
}

static void append_slice(TvText *html, const Map *map, int64_t slice) {
    size_t count = (size_t)(map->rows.cells * map->columns.cells);
    TvGrid grid = {map->array.rank, map->rows, map->columns, TV_NEW_ARRAY(map->arena, TvMark, count), -1};
    for (size_t cell = 0; cell < count; cell++)
        grid.marks[cell] = TV_MARK_UNTOUCHED;
    TV_EACH (each, map->elements) {
        const Element *element = *each;
        int64_t cell = element->slice == slice ? tv_grid_cell(&grid, element->row, element->column) : -1;
        if (cell >= 0 && element->mark > grid.marks[cell])
            grid.marks[cell] = element->mark;
        if (cell >= 0 && element == map->collision)
            grid.ring = cell;
    }
    tv_draw_grid(html, &grid, caption_of(map, &grid, slice));
}

/* The first slice after `slice` that one of the two accesses touches, or -1. */
static int64_t next_slice(const Map *map, int64_t slice) {
    int64_t next = -1;
    TV_EACH (element, map->elements)
        if ((*element)->mark >= TV_MARK_SECOND && (*element)->slice > slice &&
            (next < 0 || (*element)->slice < next))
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
    map.rows = frame(&map, true, rank >= 2 ? map.array.shape[rank - 2] : 1,
                     rank > 2 ? TV_GRID_ROWS / 2 : TV_GRID_ROWS);
    map.columns = frame(&map, false, map.array.shape[rank - 1],
                        rank > 2    ? TV_GRID_COLUMNS / 2
                        : rank == 2 ? TV_GRID_COLUMNS
                                    : TV_GRID_COLUMNS * TV_GRID_LINES);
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
    if (!is_one_array(html->arena, scene))
        append_array(html, scene, &race->second);
}
