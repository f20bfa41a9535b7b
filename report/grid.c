#include "report/grid.h"

#include <string.h>

#include "base/integer.h"

enum { MARGIN_TOP = 18, DIGIT_WIDTH = 7 };

static const char *const mark_classes[] = {"outside", "untouched", "other", "second", "first", "both"};

static int64_t cell_on(const TvGridAxis *axis, int64_t position) {
    return position < axis->start || position >= axis->end
               ? -1
               : (int64_t)(((TvInt)position - axis->start) / axis->per_cell);
}

int64_t tv_grid_cell(const TvGrid *grid, int64_t row, int64_t column) {
    row = cell_on(&grid->rows, row);
    column = cell_on(&grid->columns, column);
    return row < 0 || column < 0 ? -1 : row * grid->columns.cells + column;
}

const char *tv_grid_range(TvArena *arena, const TvGrid *grid, const char *leading) {
    const char *rows =
        tv_format(arena, "%lld:%lld, ", (long long)grid->rows.start, (long long)grid->rows.end);
    return tv_format(arena, "[%s%s%lld:%lld]", leading, grid->rank >= 2 ? rows : "",
                     (long long)grid->columns.start, (long long)grid->columns.end);
}

/* A single axis is folded into lines. */
typedef struct {
    int across, down, size, left;
} GridLayout;

static int64_t row_label(const TvGrid *grid, const GridLayout *layout, int row) {
    if (grid->rank >= 2)
        return grid->rows.start + row * grid->rows.per_cell;
    return (int64_t)(grid->columns.start + (TvInt)row * layout->across * grid->columns.per_cell);
}

static GridLayout lay_out(TvArena *arena, const TvGrid *grid) {
    GridLayout layout = {.across = (int)tv_min(grid->columns.cells, TV_GRID_COLUMNS)};
    layout.down = (int)tv_ceil_divide(grid->rows.cells * grid->columns.cells, layout.across);
    layout.size = layout.across <= 32 && layout.down <= 8 && grid->rank <= 2 ? 22 : 12;
    layout.left = DIGIT_WIDTH * (int)(1 + strlen(tv_int_text(arena, row_label(grid, &layout, layout.down))));
    return layout;
}

static void append_labels(TvText *html, const TvGrid *grid, const GridLayout *layout) {
    for (int row = 0; row < layout->down; row += grid->rank >= 2 && layout->down > 8 ? 4 : 1)
        tv_appendf(html, "<text class=\"faint\" x=\"%d\" y=\"%d\" text-anchor=\"end\">%lld</text>\n",
                   layout->left - 4, MARGIN_TOP + row * layout->size + layout->size / 2 + 3,
                   (long long)row_label(grid, layout, row));
    for (int column = 0; column<layout->across; column += layout->size> 12 ? 4 : 8)
        tv_appendf(html, "<text class=\"faint\" x=\"%d\" y=\"12\">%s%lld</text>\n",
                   layout->left + column * layout->size, grid->rank >= 2 ? "" : "+",
                   (long long)(grid->rank >= 2 ? grid->columns.start : 0) + column * grid->columns.per_cell);
}

static void append_cells(TvText *html, const GridLayout *layout, const char *class, int first, int count) {
    tv_appendf(html, "<rect class=\"%s\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"/>\n", class,
               layout->left + first % layout->across * layout->size,
               MARGIN_TOP + first / layout->across * layout->size, count * layout->size, layout->size);
}

static void append_grid_lines(TvText *html, const GridLayout *layout) {
    tv_append(html, "<path style=\"stroke:var(--paper)\" d=\"");
    for (int column = 1; column < layout->across; column++)
        tv_appendf(html, "M%d %dv%d", layout->left + column * layout->size, MARGIN_TOP,
                   layout->down * layout->size);
    for (int row = 1; row < layout->down; row++)
        tv_appendf(html, "M%d %dh%d", layout->left, MARGIN_TOP + row * layout->size,
                   layout->across * layout->size);
    tv_append(html, "\"/>\n");
}

void tv_draw_grid(TvText *html, const TvGrid *grid, const char *caption) {
    tv_appendf(html, "<figure><figcaption>%s", caption);
    if (grid->rows.per_cell > 1)
        tv_appendf(html, "; a cell is %lld &times; %lld elements", (long long)grid->rows.per_cell,
                   (long long)grid->columns.per_cell);
    else if (grid->columns.per_cell > 1)
        tv_appendf(html, "; a cell is %lld elements of a row", (long long)grid->columns.per_cell);
    GridLayout layout = lay_out(html->arena, grid);
    int count = (int)(grid->rows.cells * grid->columns.cells),
        width = layout.left + layout.across * layout.size + 24,
        height = MARGIN_TOP + layout.down * layout.size + 2;
    tv_appendf(
        html,
        "</figcaption>\n<svg role=\"img\" aria-label=\"footprints\" width=\"%d\" viewBox=\"0 0 %d %d\"><g "
        "class=\"cells\">\n",
        width, width, height);
    for (int first = 0, end = 1; first < count; first = end++) {
        while (end < count && end % layout.across && grid->marks[end] == grid->marks[first])
            end++;
        append_cells(html, &layout, mark_classes[grid->marks[first]], first, end - first);
    }
    tv_append(html, "</g>\n");
    append_grid_lines(html, &layout);
    append_labels(html, grid, &layout);
    if (grid->ring >= 0)
        append_cells(html, &layout, "ring", (int)grid->ring, 1);
    tv_append(html, "</svg></figure>\n");
}
