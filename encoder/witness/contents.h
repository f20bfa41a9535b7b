/* A model names a few elements of each integer array. This fills in the rest so that `requires` may hold. */
#ifndef TV_ENCODER_WITNESS_CONTENTS_H
#define TV_ENCODER_WITNESS_CONTENTS_H

#include "encoder/search/valuation.h"
#include "encoder/semantics/encoding.h"

void tv_choose_contents(TvEncoding *encoding, TvValuation *model, TvLaunch *launch);

/* Gives short integer arrays random values, where `requires` still holds with them. The plainest values that
 * it allows are often lengths of zero, with which a kernel does nothing. */
void tv_vary_contents(TvEncoding *encoding, TvLaunch *launch, uint64_t seed);

#endif
