/* Results of earlier runs. Any trouble with the cache is a miss, never an error. */
#ifndef TV_CLI_CACHE_H
#define TV_CLI_CACHE_H

#include "base/digest.h"
#include "cli/command.h"
#include "cli/dump.h"

typedef struct TvCache TvCache;

/* Of this program; "" where the linker gave it none. */
const char *tv_build_id(TvArena *arena);

const char *tv_cache_folder(TvArena *arena, const TvArguments *arguments); /* or NULL */

/* NULL with --no-cache, or where there is no folder for one. */
TvCache *tv_cache_open(TvArena *arena, const TvArguments *arguments);

/* Also covers the options that bear on a verdict, this build and the solver's version. */
TvDigest tv_cache_key(TvArena *arena, const TvCache *cache, const TvDump *dump);

/* Describes further files that a result rests on. Call it before they are read for that result. */
json_t *tv_cache_dependencies(const char *const *paths, size_t count);

json_t *tv_cache_get(TvArena *arena, const TvCache *cache, const TvDigest *key);
void tv_cache_put(TvArena *arena, TvCache *cache, const TvDigest *key, json_t *dependencies, json_t *result);

#endif
