/* The launch facts that hold when the contract says nothing else, numbered as in docs/assumptions.md. */
#ifndef TV_ENCODER_SEMANTICS_DEFAULTS_H
#define TV_ENCODER_SEMANTICS_DEFAULTS_H

#include "encoder/semantics/encoding.h"

/* Declares the grid, by the contract or by defaults 1 and 2. */
void tv_assume_grid(TvEncoding *encoding);

/* Default 6, as far as it is about parameters. */
void tv_assume_what_the_dump_states(TvEncoding *encoding);

/* Defaults 4 and 5. */
void tv_assume_default_arrays(TvEncoding *encoding);

/* Whether the operation is an `assume` that is among the launch facts. */
bool tv_is_launch_fact(const TvEncoding *encoding, const TvOp *op);

#endif
