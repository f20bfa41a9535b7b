/* From the slots that the recorder read to a launch in a contract's terms. */
#ifndef TV_CLI_CAPTURE_LAUNCH_H
#define TV_CLI_CAPTURE_LAUNCH_H

#include "model/problem.h"
#include "shims/protocol.h"

bool tv_raw_launch_is_whole(const TvProblem *problem, const TvRawLaunch *raw, size_t length);

/* Any layout of the entry will do. Fails where a list's arrays could not be read. */
bool tv_read_raw_launch(TvArena *arena, const TvProblem *problem, const TvRawLaunch *raw, TvLaunch *launch,
                        TvError *error);

/* One line of YAML. */
const char *tv_launch_text(TvArena *arena, const TvProblem *problem, const TvLaunch *launch);

#endif
