/* Running the user's command behind the shims. */
#ifndef TV_CLI_CAPTURE_WATCH_H
#define TV_CLI_CAPTURE_WATCH_H

#include "cli/capture/catch.h"

typedef struct {
    TvNames command;
    TvFile guard_log; /* its launches join the command's; it may be empty */
    const char *pose; /* for --no-gpu, an architecture; else NULL */

    int status; /* as a shell would give it */
    bool was_interrupted, lacks_driver;
    TvCatch catch; /* the caller sets `find_needs` and its context */
} TvWatch;

/* Fails where the command could not be started; `status` then says so as a shell would. */
bool tv_watch_command(TvArena *arena, TvWatch *watch, TvError *error);

#endif
