/* Index arrays that an earlier launch of the wrapper fills. No contract says what a kernel stores. */
#ifndef TV_ENCODER_FILLED_H
#define TV_ENCODER_FILLED_H

#include "model/verdict.h"

/* A finding that rests on invented contents of such an array becomes a doubt, since the program may never
 * compute them. All findings stay where a launch's real contents showed a fault. */
void tv_doubt_invented_contents(TvArena *arena, const TvProblem *problem, TvVerdict *verdict);

#endif
