/* A model names a few elements of each integer array. This fills in the rest so that `requires` may hold. */
#ifndef TV_ENCODER_WITNESS_CONTENTS_H
#define TV_ENCODER_WITNESS_CONTENTS_H

#include "encoder/kernel/encoding.h"
#include "encoder/logic/valuation.h"

void tv_choose_contents(TvEncoding *encoding, TvValuation *model, TvLaunch *launch);

#endif
