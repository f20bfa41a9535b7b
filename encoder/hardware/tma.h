/* Which accesses tileiras 13.5 was seen to give to TMA. It may still decide against that. */
#ifndef TV_ENCODER_HARDWARE_TMA_H
#define TV_ENCODER_HARDWARE_TMA_H

#include "model/ir.h"

bool tv_can_use_tma(const TvFunction *entry, const TvOp *access);

#endif
