/* The guard's log, as launches for capture. Each line is an object with a kernel's `id` and a `launch`, and
 * some line of that id has the `kernel`; see cli/guard/message.h. */
#ifndef TV_CLI_GUARD_LOG_H
#define TV_CLI_GUARD_LOG_H

#include "cli/capture/catch.h"

/* What cannot be read is a fault of the catch. No launch is run. */
void tv_catch_guard_log(TvCatch *catch, const TvFile *log);

#endif
