/* How a kernel reads a flat array row by row, as the offsets and chunk tables of packed sequences are read.
 * Like a clue, this only suggests guesses. */
#ifndef TV_ENCODER_INFER_ROWS_H
#define TV_ENCODER_INFER_ROWS_H

#include "encoder/infer/clues.h"

enum { TV_MAX_COLUMNS = 4 };

typedef struct {
    bool is_read;
    bool picks_row; /* of the parameter `target` */
    size_t target;
    int64_t step; /* the first constant that it is multiplied by; or 0 */
} TvColumn;

/* Of the scalar loads of `p[width * row + column]`. */
typedef struct {
    int64_t width;   /* 0 where there are none, or they disagree */
    bool is_offsets; /* the width is 1, and the next element is read too */
    TvColumn columns[TV_MAX_COLUMNS];
    const TvValue *row;

    /* Where the row is a block id over this; else NULL. */
    const char *blocks_per_row;
    int axis;
} TvRowUse;

/* By parameter. */
const TvRowUse *tv_find_row_uses(TvArena *arena, const TvProblem *problem, const char *const *texts);

/* It has several columns, and one picks rows of another array. */
bool tv_is_table(const TvRowUse *use);

/* `len(p) // 2`, or `len(p) - 1` for offsets. */
const char *tv_row_count_text(TvArena *arena, const TvParam *param, const TvRowUse *use);

#endif
