/* A part of an array or a tile, drawn as coloured cells. */
#ifndef TV_REPORT_GRID_H
#define TV_REPORT_GRID_H

#include "base/text.h"

enum { TV_GRID_COLUMNS = 64, TV_GRID_ROWS = 32, TV_GRID_LINES = 8 };

/* A cell that stands for several elements has the highest of their marks. */
typedef enum {
    TV_MARK_OUTSIDE,
    TV_MARK_UNTOUCHED,
    TV_MARK_OTHER,
    TV_MARK_SECOND,
    TV_MARK_FIRST,
    TV_MARK_FAULT
} TvMark;

typedef struct {
    int64_t start, end, per_cell, cells;
} TvGridAxis;

typedef struct {
    int rank; /* of what is shown: one axis is folded into lines, and more than two make a slice */
    TvGridAxis rows, columns;
    TvMark *marks; /* row by row */
    int64_t ring;  /* the witness's cell, or -1 */
} TvGrid;

/* -1 for a place that is not shown. */
int64_t tv_grid_cell(const TvGrid *grid, int64_t row, int64_t column);

/* "[3, 0:16, 64:128]", where `leading` is "3, ". */
const char *tv_grid_range(TvArena *arena, const TvGrid *grid, const char *leading);

/* The caption is HTML. */
void tv_draw_grid(TvText *html, const TvGrid *grid, const char *caption);

#endif
