/* The geometry of a launch's arguments, and the entry's slots that carry them. */
#ifndef TV_MODEL_ARGUMENT_H
#define TV_MODEL_ARGUMENT_H

#include "model/problem.h"

/* Both are 0 for an empty array or one that is left out, and stop at INT64_MAX. */
int64_t tv_element_count(const TvArgument *array);
int64_t tv_element_span(const TvArgument *array); /* from the first element to the last, both included */

/* For a row-major position below the element count, in an array whose span is below INT64_MAX. */
int64_t tv_element_offset(const TvArgument *array, int64_t position);

/* Row-major with no gaps. The stride of an axis of size 1 does not matter, nor does any of an empty array. */
bool tv_is_contiguous(const TvArgument *array);

/* How many elements follow the first with no gap. The axes that make them up get the size 1. */
int64_t tv_take_dense_run(TvArgument *array);

/* Whether it has `values`, `cells` or `items`. */
bool tv_gives_contents(const TvArgument *array);

/* The sizes and strides that a view has at a launch. */
TvArgument tv_view_geometry(const TvProblem *problem, const TvLaunch *launch, const TvViewArray *view);

const TvArgument *tv_argument_at(const TvLaunch *launch, TvPlace place);

/* "out" or "outs[1]". */
const char *tv_place_name(TvArena *arena, const TvProblem *problem, TvPlace place);

/* The low bits of `bits` as a contract reads them. An i1 is 0 or 1. */
TvInt tv_integer_value(int64_t bits, TvScalar scalar, bool is_unsigned);

typedef enum {
    TV_SLOT_SCALAR,
    TV_SLOT_BASE, /* the pointer of a pointer, array, partition or list */
    TV_SLOT_SHAPE,
    TV_SLOT_STRIDE,
    TV_SLOT_TILE,
    TV_SLOT_TILE_STRIDE, /* cuTile Rust passes the array's own strides again */
    TV_SLOT_LENGTH,
} TvSlotRole;

typedef struct {
    size_t param;
    TvSlotRole role;
    int axis;
} TvSlot;

size_t tv_slot_count(TvParamKind kind, int rank);
TvSlot tv_slot(const TvProblem *problem, size_t slot);

/* As a contract writes it: "n", "x.shape[0]", "len(outs)". */
const char *tv_slot_name(TvArena *arena, const TvProblem *problem, size_t slot);

/* What a launch passes in a slot that is not a TV_SLOT_BASE; for those, see model/storage.h. */
TvNumber tv_slot_value(const TvProblem *problem, const TvLaunch *launch, size_t slot);

#endif
