/* For --no-gpu: the memory that does not hold what it would on a GPU, because a launch did not run. */
#ifndef TV_CLI_CAPTURE_UNKNOWN_H
#define TV_CLI_CAPTURE_UNKNOWN_H

#include "cli/capture/launch.h"

typedef struct TvUnknowns TvUnknowns;
typedef TV_LIST(TvSpan) TvSpans;

TvUnknowns *tv_new_unknowns(TvArena *arena);

/* The start of an array, by which it is known again later. */
TvSpan tv_probe_of(const TvDeviceArray *array);

/* Adds what must be read to tell whether the array is unknown. */
void tv_add_probes(TvArena *arena, const TvUnknowns *unknowns, const TvRawLaunch *raw,
                   const TvDeviceArray *array, TvSpans *reads);

/* Before the launch runs. */
bool tv_is_unknown(TvUnknowns *unknowns, const TvRawLaunch *raw, const TvDeviceArray *array);

/* These take the array's bytes after the launch, of which the first needs only the probe; or NULL. */
void tv_mark_unknown(TvUnknowns *unknowns, const TvRawLaunch *raw, const TvDeviceArray *array,
                     const uint8_t *bytes);
void tv_mark_known(TvUnknowns *unknowns, const TvRawLaunch *raw, const TvDeviceArray *array,
                   const uint8_t *bytes);

/* The host may copy unknown integers, or compute with them, unseen. So until this test or process ends, only
 * integers that were seen before are known. */
void tv_doubt_integers(TvUnknowns *unknowns, const TvRawLaunch *raw);

#endif
