/* All the facts of a launch: the defaults, with the contract in its place among them. */
#ifndef TV_ENCODER_SEMANTICS_DEFAULTS_H
#define TV_ENCODER_SEMANTICS_DEFAULTS_H

#include "encoder/semantics/contract.h"

/* Declares the parameters and the grid, and states the facts. */
void tv_assume_launch(TvEncoding *encoding);

/* Whether the operation is an `assume` that is among those facts. */
bool tv_is_launch_fact(const TvEncoding *encoding, const TvOp *op);

#endif
