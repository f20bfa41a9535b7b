/* What a contract for this kernel could usefully speak of: all that its conflicting accesses depend on. */
#ifndef TV_ENCODER_INFER_SURVEY_H
#define TV_ENCODER_INFER_SURVEY_H

#include "encoder/infer/infer.h"
#include "model/evaluate.h"

typedef enum {
    TV_QUANTITY_GRID,
    TV_QUANTITY_SCALAR,
    TV_QUANTITY_SIZE, /* or a list's length */
    TV_QUANTITY_STRIDE,
    TV_QUANTITY_DERIVED, /* the kernel computes it from the others, or it counts a view's tiles */
} TvQuantityKind;

typedef struct {
    TvQuantityKind kind;
    const char *text;      /* binds at least as tightly as a factor of a product */
    const TvInt *values;   /* by recorded launch */
    TvInt least, greatest; /* of those; 1 where there are none */
    int axis;              /* of the grid */
    bool counts_tiles;
} TvQuantity;

typedef struct {
    bool is_written;
    bool gives_indices; /* its integers reach an address, a mask or a branch, or it is accessed atomically */
} TvRole;

typedef struct {
    TvArena *arena;
    const TvProblem *problem;
    const TvInferOptions *options;
    TV_LIST(const TvStorage *) launches;
    TV_LIST(TvQuantity) quantities; /* by kind, and those of written arrays first */
    TV_LIST(int64_t) constants;     /* above 1, falling */
    int64_t tile_extent;            /* the longest side of a tile that is written */
    TvRole *roles;                  /* by parameter */
} TvSurvey;

TvSurvey tv_survey(TvArena *arena, const TvProblem *problem, const TvInferOptions *options);

/* NULL unless it parses, and every recorded launch is known to meet it. */
const TvExpr *tv_holds_at_launches(const TvSurvey *survey, const char *text);

/* By value id: an integer that is the same in every block and lane, as a contract would write it; or NULL.
 * For a view, see tv_tile_count. Wrap-around and rounding are ignored, since these are only guesses. */
const char *const *tv_uniform_texts(TvArena *arena, const TvProblem *problem);

/* The size of a partition view's index space on one axis; or NULL. */
const char *tv_tile_count(TvArena *arena, const char *const *texts, const TvValue *view, int axis);

#endif
