/* Running two launches together on the interpreter. */
#ifndef TV_CLI_PAIR_REPLAY_H
#define TV_CLI_PAIR_REPLAY_H

#include "model/allowed.h"
#include "model/verdict.h"
#include "reader/pair/compose.h"

typedef struct {
    TvArena *arena;
    const TvLaunchPair *pair;
    TvComposition whole; /* to replay */
} TvPairReplayer;

/* A launch of the composition, with no grid of its own yet. Fails where the two cannot lie in one memory. */
bool tv_join_launches(const TvPairReplayer *replayer, const TvRecordedPair *recorded, TvLaunch *joined,
                      TvError *error);

/* Whether it shares what the pair says, and meets the clauses that relate the two. */
bool tv_meets_links(const TvPairReplayer *replayer, const TvLaunch *joined, TvError *error);

/* That, and whether each launch meets its own contract. */
TvLaunchCheck tv_check_joined(const TvPairReplayer *replayer, const TvLaunch *joined, TvError *error);

/* One side's launch. An argument that lies in the other's memory becomes one of its own. */
TvLaunch tv_own_launch(const TvPairReplayer *replayer, const TvLaunch *joined, size_t side);

/* The prover's witness shares only what it needs. Makes it share the rest, and says whether it is allowed. */
bool tv_complete_witness(const TvPairReplayer *replayer, TvLaunch *witness);

/* Which launch made the access, and in which of its own blocks. */
size_t tv_side_of(const TvPairReplayer *replayer, const TvLaunch *joined, TvBlock *block);

/* The races between the launches, or else those inside one that it does not have alone. `blocks` has one of
 * each launch, or is NULL for all of a small grid and the ends of a large one. */
TvRaces tv_replay_pair(const TvPairReplayer *replayer, TvLaunch joined, const TvBlock *blocks);

/* An array that the launch gives no contents, although they decide whether the race happens; or NULL. */
const char *tv_invented_array(const TvPairReplayer *replayer, const TvRace *race);

#endif
