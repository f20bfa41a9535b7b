/* Paths as text. Nothing here looks at the disk. */
#ifndef TV_BASE_PATH_H
#define TV_BASE_PATH_H

#include "base/arena.h"

const char *tv_base_name(const char *path);
const char *tv_extension(const char *path);                             /* with its dot, or "" */
bool tv_has_extension(const char *path, const char *const *extensions); /* NULL ends them */
const char *tv_without_extension(TvArena *arena, const char *path);
const char *tv_folder_of(TvArena *arena, const char *path);

/* An absolute `path` is returned as it is, as is any path joined to ".". */
const char *tv_join_path(TvArena *arena, const char *folder, const char *path);

#endif
