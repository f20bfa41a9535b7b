/* The file that a capture leaves in its folder unless it succeeds, so that the gate does not pass on dumps
 * that are stale, or only some of the kernels. */
#ifndef TV_CLI_INCOMPLETE_H
#define TV_CLI_INCOMPLETE_H

#include "cli/inputs.h"

/* `why` continues "the last tileverify capture". A folder that does not exist is left so. */
bool tv_mark_incomplete(TvArena *arena, const char *folder, const char *why, TvError *error);
void tv_mark_complete(TvArena *arena, const char *folder);

/* An error for each marked folder that has one of these dumps. Every shard gets it. */
void tv_add_incomplete_folders(TvArena *arena, TvInputs *inputs);

#endif
