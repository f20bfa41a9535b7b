/* What two dumps must share for a proof of one to speak of the other. */
#ifndef TV_CLI_CAPTURE_CODE_H
#define TV_CLI_CAPTURE_CODE_H

#include "cli/files.h"

/* A dump's text, without source locations and the hints that no verdict reads. NULL on failure. */
const char *tv_code_of(TvArena *arena, const TvFile *dump, TvError *error);

#endif
