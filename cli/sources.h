/* The lines that a record points at. They are looked up afresh on each run, as sources change under the
 * cache. */
#ifndef TV_CLI_SOURCES_H
#define TV_CLI_SOURCES_H

#include "cli/files.h"
#include "report/json.h"

/* Gives each access and warning a `source`: the producer's line where a file can be shown to be its source,
 * else the dump's. */
void tv_attach_sources(TvArena *arena, json_t *record, const TvFile *dump);

#endif
