/* Kernels and launches as the guard's Python half spells them, in its questions and in its log.
 * - A kernel has its `code` in hexadecimal, its `entry`, and `about`, as capture's hooks describe one.
 * - A launch has its `grid` and `slots`; `tensors`, each a slot, sizes and strides; `buffers`, each a start
 *   and a length; and `spans` of memory, each an address and bytes in hexadecimal. Integers are signed. */
#ifndef TV_CLI_GUARD_MESSAGE_H
#define TV_CLI_GUARD_MESSAGE_H

#include "cli/capture/launch.h"
#include "report/json.h"

const char *tv_to_hexadecimal(TvArena *arena, const unsigned char *bytes, size_t length);

/* Appends the bytes. */
bool tv_from_hexadecimal(TvText *bytes, const json_t *digits, TvError *error);

/* Fills an empty text with a TvRawLaunch of this kernel. */
bool tv_raw_launch_from_json(TvText *raw, const TvProblem *problem, const json_t *launch, TvRoute route,
                             TvError *error);

#endif
