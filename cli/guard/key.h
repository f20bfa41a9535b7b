/* What cli/guard/cover.h reads of a launch's slots. Launches that agree on that, on the grid, on their
 * tensors and on how their memory overlaps get one answer, which shims/guard/ keeps. */
#ifndef TV_CLI_GUARD_KEY_H
#define TV_CLI_GUARD_KEY_H

#include "model/problem.h"

/* Adds to each slot's mask the bits that are read under this problem. */
void tv_add_key_bits(const TvProblem *problem, uint64_t *masks);

/* Whether the shim can tell where the parameters lie: Triton's by their tensors, and others by their slots.
 */
bool tv_has_key(const TvProblem *problem);

#endif
