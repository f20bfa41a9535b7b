/* Globs. `*`, `?` and `[..]` stay within one name, and `**` spans any number of folders. */
#ifndef TV_CLI_GLOB_H
#define TV_CLI_GLOB_H

#include "cli/files.h"

bool tv_is_glob(const char *path);

/* A glob that matches a folder matches all that is under it. */
bool tv_glob_matches(TvArena *arena, const char *glob, const char *path);

/* The files and folders on the disk that match, sorted. Like the search of a folder, it follows links and
 * leaves out only `.git`. Fails if a folder on the way cannot be listed. */
bool tv_expand_glob(TvArena *arena, const char *glob, TvNames *paths, TvError *error);

#endif
