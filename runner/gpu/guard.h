/* Guard bands that the interpreter has too, so that it can show that a launch strays no further than those.
 */
#ifndef TV_RUNNER_GPU_GUARD_H
#define TV_RUNNER_GPU_GUARD_H

#include "runner/reference.h"

/* As tv_lay_out, with a band on each side of each allocation's arrays. */
const TvStorage *tv_lay_out_guarded(TvArena *arena, const TvProblem *problem, const TvLaunch *launch,
                                    TvError *error);

void tv_fill_guards(TvImage *image, uint8_t byte);

#endif
