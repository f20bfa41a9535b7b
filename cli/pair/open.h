/* A `.pair` file with the two dumps that it names, first as bytes and then as the model. */
#ifndef TV_CLI_PAIR_OPEN_H
#define TV_CLI_PAIR_OPEN_H

#include "cli/dump.h"
#include "cli/pair/replay.h"
#include "cli/settings.h"
#include "reader/pair/file.h"

/* Reads the `halves` of a dump whose `file` is a pair, each with the contract that the gate would give it. */
bool tv_read_pair_halves(TvArena *arena, const TvArguments *arguments, const TvSettings *settings,
                         TvDump *dump, TvError *error);

typedef struct {
    TvArena *arena;
    TvError *error; /* says why any of these failed */
    TvPairFile file;
    const TvDump *dumps;
    TvLaunchPair pair;
    TvPairReplayer replayer;
    size_t first_own_clause; /* of the replayer's composition: those of the file's `requires` */
    TV_LIST(TvLaunch) joined;
} TvLoadedPair;

TvLoadedPair *tv_open_pair(TvArena *arena, const TvDump *dump, TvError *error);

/* Fills in the replayer. Fails for a pair that cannot be composed. */
bool tv_compose_whole(TvLoadedPair *open);

/* After that: adds the file's `requires`, and joins each recorded pair. Fails where the file is at fault. */
bool tv_join_recorded(TvLoadedPair *open);

/* After those: the composition to prove. */
bool tv_compose_sample(TvLoadedPair *open, TvComposition *sample);

/* All but the last. NULL where a step fails. */
TvLoadedPair *tv_open_whole_pair(TvArena *arena, const TvDump *dump, TvError *error);

#endif
