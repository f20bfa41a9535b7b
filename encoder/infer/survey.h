/* What a contract for this kernel could usefully speak of: all that its accesses depend on. */
#ifndef TV_ENCODER_INFER_SURVEY_H
#define TV_ENCODER_INFER_SURVEY_H

#include "encoder/infer/clues.h"
#include "encoder/infer/infer.h"
#include "encoder/infer/rows.h"
#include "model/evaluate.h"

typedef enum {
    TV_QUANTITY_GRID,
    TV_QUANTITY_SIZE, /* or a list's length */
    TV_QUANTITY_SCALAR,
    TV_QUANTITY_CONSTANT, /* a named one that is no power of two, and so is no tile's side */
    TV_QUANTITY_STRIDE,
    TV_QUANTITY_DERIVED, /* the kernel computes it from the others, or it counts a view's tiles */
} TvQuantityKind;

typedef struct {
    TvQuantityKind kind;
    const char *text;         /* binds at least as tightly as a factor of a product */
    const TvInt *values;      /* by recorded launch */
    TvInt least, greatest;    /* of those; 1 where there are none */
    size_t param;             /* of a size, scalar or stride */
    int axis;                 /* of the grid, or of that parameter */
    TvIndexSources sources;   /* of the indices that run over it; 0 where none is known to */
    TvIndexSources undivided; /* those that run over it as they are, and not as a quotient or a remainder */
    TvIndexSources wraps;     /* the block ids that are taken modulo it */
    bool is_determined;       /* the contract says what it equals, or the dump does */
} TvQuantity;

typedef struct {
    bool is_accessed, is_written;
    bool gives_indices; /* its integers reach an address, a mask or a branch, or it is accessed atomically */
    bool is_callers;    /* it gives indices, and no traced wrapper is known to compute them */
    bool locates, locates_write; /* its elements are part of the address of some access, or of a write */
} TvParamUse;

typedef struct {
    TvArena *arena;
    const TvProblem *problem;
    const TvInferOptions *options;
    TV_LIST(const TvStorage *) launches;
    TV_LIST(TvQuantity) quantities; /* by kind, and those of written arrays first */
    TV_LIST(int64_t) constants;     /* above 1, falling */
    int64_t tile_extent;            /* the longest side of a tile that is written */
    TvParamUse *roles;              /* by parameter */
    const TvRowUse *rows;           /* likewise */
    TvClues clues;
} TvSurvey;

TvSurvey tv_survey(TvArena *arena, const TvProblem *problem, const TvInferOptions *options);

/* NULL on failure. */
const TvExpr *tv_parse_guess(const TvSurvey *survey, const char *text);

/* Whether every recorded launch meets it. One that does not give the contents in question counts as doing so.
 */
bool tv_holds_at_launches(const TvSurvey *survey, const TvExpr *expr);

/* By recorded launch; NULL unless it has a value of moderate size at each. */
const TvInt *tv_values_at_launches(const TvSurvey *survey, const char *text);

bool tv_same_values(const TvSurvey *survey, const TvInt *a, const TvInt *b);
const TvQuantity *tv_find_quantity(const TvSurvey *survey, const char *text); /* or NULL */

/* Whether the kernel reads where a sequence starts and ends from an array of offsets. */
bool tv_has_packed_sequences(const TvSurvey *survey);

/* A scalar that an index is multiplied by, and that none runs over. */
bool tv_is_pitch(const TvSurvey *survey, const TvQuantity *quantity);

static inline bool tv_is_size_or_scalar(const TvQuantity *quantity) {
    return quantity->kind == TV_QUANTITY_SIZE || quantity->kind == TV_QUANTITY_SCALAR;
}

static inline bool tv_varies(const TvQuantity *quantity) {
    return quantity->least != quantity->greatest;
}

/* The name for a generator's variable, which no parameter or constant has. */
const char *tv_variable_name(const TvSurvey *survey, int number);

#endif
