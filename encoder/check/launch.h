/* The launch facts, with equations solved and ranges narrowed. */
#ifndef TV_ENCODER_CHECK_LAUNCH_H
#define TV_ENCODER_CHECK_LAUNCH_H

#include "encoder/check/context.h"

TvEncoding *tv_encode(TvArena *arena, TvSmt *smt, const TvProblem *problem, TvEncodingOptions options);

#endif
