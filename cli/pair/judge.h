/* What a worker does with a `.pair` file. It sends what cli/judge.h lists, as for a dump with one entry. */
#ifndef TV_CLI_PAIR_JUDGE_H
#define TV_CLI_PAIR_JUDGE_H

#include "cli/judge.h"

void tv_judge_pair(TvArena *arena, const TvJob *job, int channel, TvSequel sequel);

#endif
