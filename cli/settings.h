/* tileverify.yaml, a project's settings. Its paths are relative to its own folder. */
#ifndef TV_CLI_SETTINGS_H
#define TV_CLI_SETTINGS_H

#include "cli/command.h"

typedef struct {
    const char *glob, *contract;
} TvMapping;

typedef struct {
    const char *folder; /* NULL where there is no file */
    TvNames paths;      /* judged when the command line names none */
    TvNames excluded;
    TV_LIST(TvMapping) mappings;
    bool require_contract;
} TvSettings;

/* Looks in the working directory and above. The file's options go in front of the command line's, which
 * therefore win; those that the command does not have are passed over. Even on failure, those that
 * could be read are there. */
bool tv_load_settings(TvArena *arena, TvArguments *arguments, TvSettings *settings, TvError *error);

bool tv_is_settings_file(const char *path);

/* That of the first glob that matches, or NULL. */
const char *tv_mapped_contract(TvArena *arena, const TvSettings *settings, const char *dump);

/* Whether the glob matches anything on the disk, excluded or not. */
bool tv_mapping_has_files(TvArena *arena, const TvSettings *settings, const TvMapping *mapping);

bool tv_is_excluded(TvArena *arena, const TvSettings *settings, const char *path);

#endif
