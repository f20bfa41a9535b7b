/* Facts about a loop's carried scalars: simple ones are guessed, and those that induction proves are kept. */
#ifndef TV_ENCODER_CHECK_INVARIANT_H
#define TV_ENCODER_CHECK_INVARIANT_H

#include "encoder/semantics/loop.h"

bool tv_carries_integers(const TvOp *loop);

/* Holds at the start of each iteration that begins, and for a `for` that finishes also at its trip count. */
TvTerm tv_invariant(TvEncoding *encoding, TvLoop *loop);

#endif
