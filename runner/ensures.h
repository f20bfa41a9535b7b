/* Holds what a launch leaves in memory against the contract's `ensures`, and its `zeroed` globals. */
#ifndef TV_RUNNER_ENSURES_H
#define TV_RUNNER_ENSURES_H

#include "model/replay.h"
#include "model/storage.h"

/* Runs the whole launch with its blocks in a few orders, and adds a violation for the first clause that one
 * of them ends with false. A run that does not end shows nothing. */
void tv_replay_for_ensures(TvArena *arena, const TvStorage *storage, const TvReplayRequest *request,
                           TvReplayResult *result);

/* Likewise for a global that a launch finds zero, and so must leave zero for the next. */
void tv_replay_for_globals(TvArena *arena, const TvStorage *storage, const TvReplayRequest *request,
                           TvReplayResult *result);

#endif
