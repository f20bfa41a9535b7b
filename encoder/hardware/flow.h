/* Where the value that an operation reads goes, by the text alone. */
#ifndef TV_ENCODER_HARDWARE_FLOW_H
#define TV_ENCODER_HARDWARE_FLOW_H

#include "model/ir.h"

/* By value id: whether it depends on the operation's first result. No token does. */
const bool *tv_dependent_values(TvArena *arena, const TvFunction *function, const TvOp *source);

/* Whether one of those values decides if the loop goes on. */
bool tv_decides_exit(const TvFunction *function, const bool *is_dependent, const TvOp *loop);

#endif
