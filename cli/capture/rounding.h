/* How the grid of an untraced kernel rounds, which launches at whole tiles do not show. */
#ifndef TV_CLI_CAPTURE_ROUNDING_H
#define TV_CLI_CAPTURE_ROUNDING_H

#include "cli/capture/catch.h"
#include "model/amendment.h"

/* Puts `//` for `cdiv` on those axes, and adds as `outputs` the arrays that every launch filled. Returns the
 * new grid, or NULL where nothing was changed. */
const char *tv_round_down(TvArena *arena, const TvCaughtKernel *kernel, TvAmendments *observed);

/* One `cdiv` of an observed grid: that its axis is as observed, and that it divides without a remainder. */
typedef struct {
    const char *axis, *is_whole;
} TvGridDivision;

typedef TV_LIST(TvGridDivision) TvGridDivisions;

TvGridDivisions tv_roundings_of(TvArena *arena, TvAmendments observed);

#endif
