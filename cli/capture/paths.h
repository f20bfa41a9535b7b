/* Keeping the layout of the user's machine out of dumps. */
#ifndef TV_CLI_CAPTURE_PATHS_H
#define TV_CLI_CAPTURE_PATHS_H

#include "cli/files.h"

/* Each source path of the bytecode or TTIR becomes one from the project's root, or starts with
 * `site-packages/` or `external/`. The bytes stay where they are if nothing changes. */
bool tv_make_paths_relative(TvArena *arena, TvFile *bytecode, TvError *error);

/* The same for one absolute path. */
const char *tv_relative_source(TvArena *arena, const char *path);

#endif
