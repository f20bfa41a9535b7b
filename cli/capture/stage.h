/* The private folder that holds the shims, and the environment that leads a program to them. */
#ifndef TV_CLI_CAPTURE_STAGE_H
#define TV_CLI_CAPTURE_STAGE_H

#include "cli/files.h"

/* The driver that a program would load here, or NULL. */
const char *tv_find_driver(TvArena *arena);

/* Short enough for a socket's address. NULL on failure. */
const char *tv_make_private_folder(TvArena *arena, TvError *error);

/* With a `pose`, the stub is behind the recorder; else `driver` is. With neither there is no recorder. */
bool tv_unpack_shims(TvArena *arena, const char *folder, const char *pose, const char *driver,
                     TvError *error);

/* NULL ends it. */
char **tv_shimmed_environment(TvArena *arena, const char *folder, const char *pose, const char *driver);

#endif
