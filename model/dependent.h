/* What a kernel's text says of its place in a dependent launch. See docs/launches.md. */
#ifndef TV_MODEL_DEPENDENT_H
#define TV_MODEL_DEPENDENT_H

#include "model/ir.h"

bool tv_has_wait(const TvFunction *function);

/* By operation: whether on every path it is ordered after a `gdc_wait`, and so after the previous kernel. */
const bool *tv_find_waiting_ops(TvArena *arena, const TvFunction *function);

/* The accesses of which that is not so. */
TvOps tv_early_accesses(TvArena *arena, const TvFunction *function);

#endif
