/* What a kernel's text suggests about its launches: which sizes its indices run over, and in what steps. A
 * clue only ranks guesses, so it may be wrong. */
#ifndef TV_ENCODER_INFER_CLUES_H
#define TV_ENCODER_INFER_CLUES_H

#include "model/problem.h"
#include "model/producer.h"
#include "model/usage.h"

/* What an index is computed from, a bit for each: block ids, loops, and arrays that it is loaded from. */
typedef uint64_t TvIndexSources;

static inline TvIndexSources tv_block_source(int axis) {
    return UINT64_C(1) << axis;
}

enum { TV_BLOCK_SOURCES = (1 << TV_GRID_AXES) - 1 };

TvIndexSources tv_contents_source(size_t param);

typedef enum {
    TV_CLUE_LIMIT,   /* the index runs over this size */
    TV_CLUE_TARGET,  /* it is part of an address in an array with this size */
    TV_CLUE_CLASSES, /* it is compared with each of so many numbers at once */
    TV_CLUE_STEP,    /* it is multiplied by this */
    TV_CLUE_DIVISOR, /* it is divided by this */
    TV_CLUE_UNIT,    /* a loaded element itself is divided by this */
    TV_CLUE_MODULUS, /* a block id itself is taken modulo this */
    TV_CLUE_MARKER,  /* it is tested for being this value */
    TV_CLUE_STRIDE,  /* a loop that starts at a block id goes on in steps of this */
} TvClueKind;

typedef struct {
    TvClueKind kind;
    TvIndexSources sources;
    const char *text; /* as in tv_uniform_texts */

    /* For a limit that is an axis of a view. */
    const TvOp *access;
    const TvValue *index;
    int64_t tile;

    bool is_divided; /* the index comes from a quotient or a remainder */
} TvClue;

/* In `if tile * step < count[0]`, a flat array of which each such tile reads `share` elements. Only that much
 * of it need be there, or mean anything. */
typedef struct {
    size_t table, count; /* parameters */
    int64_t step, share;
} TvCountedTable;

typedef struct {
    TV_LIST(TvClue) all;
    TV_LIST(TvCountedTable) counted;
    TvIndexSources *locators; /* by op, of an access: the arrays whose elements are part of its address */
    bool adapts_to_grid[TV_GRID_AXES]; /* the blocks share out the work, however many they are */
} TvClues;

TvClues tv_find_clues(TvArena *arena, const TvProblem *problem, const char *const *texts);

/* By value id: an integer that is the same in every block and lane, as a contract would write it; or NULL.
 * Wrap-around and rounding are ignored, since these are only guesses. */
const char *const *tv_uniform_texts(TvArena *arena, const TvProblem *problem);

/* The size of the tensor's axis that a partition view's axis runs over; or NULL. */
const char *tv_view_size_text(TvArena *arena, const char *const *texts, const TvValue *view, int axis);

/* Likewise its stride. */
const char *tv_view_stride_text(TvArena *arena, const char *const *texts, const TvValue *view, int axis);

/* Whether the text is a mere number, and which. */
bool tv_is_literal(const char *text, int64_t *value);

/* A pointer counts as an array with one axis, whose size is its `len`. */
static inline int tv_indexed_rank(const TvParam *param) {
    return param->kind == TV_PARAM_POINTER ? 1 : param->rank;
}

const char *tv_size_text(TvArena *arena, const TvParam *param, int axis);

/* Triton's launches have tensors, and C++'s have those or whole allocations. Elsewhere a pointer reaches to
 * wherever the next buffer happens to lie. */
static inline bool tv_has_exact_length(const TvProblem *problem, const TvParam *param) {
    return param->kind == TV_PARAM_POINTER &&
           (problem->module->dialect == TV_DIALECT_TRITON || tv_is_cpp(problem->entry));
}

/* `cdiv(size, tile)`, or just the size. */
const char *tv_tile_count(TvArena *arena, const char *size, int64_t tile);

#endif
