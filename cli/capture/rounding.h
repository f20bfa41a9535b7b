/* The observed relations of an untraced kernel whose wrapper's source rounds the grid down. */
#ifndef TV_CLI_CAPTURE_ROUNDING_H
#define TV_CLI_CAPTURE_ROUNDING_H

#include "cli/capture/catch.h"
#include "model/amendment.h"

/* Puts `//` for `cdiv` on those axes, and adds as `outputs` the arrays that every launch filled. Returns the
 * new grid, or NULL where nothing was changed. */
const char *tv_round_down(TvArena *arena, const TvCaughtKernel *kernel, TvAmendments *observed);

#endif
