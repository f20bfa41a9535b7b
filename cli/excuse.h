/* A run against its baseline: what that excuses, what is fixed, and what --write-baseline stores. */
#ifndef TV_CLI_EXCUSE_H
#define TV_CLI_EXCUSE_H

#include "cli/command.h"

typedef struct TvExcuses TvExcuses;

/* Without a baseline, one that excuses nothing. NULL on failure. */
TvExcuses *tv_open_excuses(TvArena *arena, const TvArguments *arguments, TvError *error);

/* Marks what is known as `baselined`, and keeps the record, which must last. Returns false where that must
 * wait for tv_close_excuses: the kernel has moved or is new, and only the whole run can tell which. */
bool tv_excuse(TvExcuses *excuses, json_t *record);

/* A kernel that another shard judges. */
void tv_note_other_shard(TvExcuses *excuses, const char *file, const char *kernel, const char *function);

/* Adds to `fixed` the findings that are gone. Fails if the baseline was to be written and could not be. */
bool tv_close_excuses(TvExcuses *excuses, json_t *fixed, TvError *error);

#endif
