/* Which arguments of a caught launch are views of one buffer. */
#ifndef TV_CLI_CAPTURE_SHARING_H
#define TV_CLI_CAPTURE_SHARING_H

#include "cli/capture/launch.h"

/* Gives `same_as` and `offset` to arrays whose spans overlap, or that the host knows to be in one buffer. A
 * driver's allocation does not tell, since allocators cut many buffers from one. */
void tv_find_sharing(TvArena *arena, TvDeviceArrays arrays);

#endif
