/* A folder for the files of other programs. Neither it nor they outlast this process, even if it is killed.
 */
#ifndef TV_RUNNER_SCRATCH_H
#define TV_RUNNER_SCRATCH_H

#include <sys/types.h>

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    const char *folder;
    pid_t group; /* the process group in which to start those programs */
    int lifeline;
} TvScratch;

bool tv_open_scratch(TvArena *arena, const char *parent, TvScratch *scratch, TvError *error);
void tv_close_scratch(const TvScratch *scratch);

/* Follows no link. */
void tv_remove_tree(const char *folder);

#endif
