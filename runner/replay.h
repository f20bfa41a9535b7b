/* Runs a launch on the CPU under Tile IR's memory model, and reports the races that it meets. */
#ifndef TV_RUNNER_REPLAY_H
#define TV_RUNNER_REPLAY_H

#include "model/replay.h"

TvReplayResult tv_replay(TvArena *arena, const TvProblem *problem, const TvReplayRequest *request);

#endif
