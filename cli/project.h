/* Where source files may be read. A dump can name any path, and what is quoted ends up in public logs. */
#ifndef TV_CLI_PROJECT_H
#define TV_CLI_PROJECT_H

#include "cli/files.h"

typedef struct {
    const char *path;
    bool is_whole; /* no folder of the dump's path for it was dropped */
} TvCandidate;

typedef TV_LIST(TvCandidate) TvCandidates;

/* The files that a path in a dump's debug information may stand for, the likeliest first. With all links
 * resolved, each is source code inside the project or an installed package. */
TvCandidates tv_source_candidates(TvArena *arena, const char *dump_path, const char *debug_path);

#endif
