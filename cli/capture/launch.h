/* From what the recorder read to a launch in a contract's terms. */
#ifndef TV_CLI_CAPTURE_LAUNCH_H
#define TV_CLI_CAPTURE_LAUNCH_H

#include "base/text.h"
#include "model/problem.h"
#include "shims/protocol.h"

/* An array, a pointer or a list's item, where it lay on the device. */
typedef struct {
    TvPlace place;
    TvArgument *argument;
    TvScalar scalar;
    TvSpan span;
    uint64_t serial; /* of the host's buffer that holds it, or 0 */
    bool is_exact;   /* not a pointer whose extent is a guess */
} TvDeviceArray;

typedef TV_LIST(TvDeviceArray) TvDeviceArrays;

bool tv_raw_launch_is_whole(const TvProblem *problem, const TvRawLaunch *raw, size_t length);

/* What the launch has of this memory, or NULL. */
const uint8_t *tv_raw_bytes(const TvRawLaunch *raw, TvSpan wanted);

/* Appends a span with its bytes to a launch or an answer. */
void tv_append_span(TvText *message, TvSpan span, const void *bytes);

/* Where a list's arrays are described. */
TvSpan tv_list_span(const TvParam *list, const TvRawLaunch *raw);

/* A launch without contents. Any layout of the entry will do. Fails where a list's arrays could not be read.
 */
bool tv_read_raw_geometry(TvArena *arena, const TvProblem *problem, const TvRawLaunch *raw, TvLaunch *launch,
                          TvDeviceArrays *arrays, TvError *error);

/* The same, with the contents that are known. Of floats it tells only whether all are zero. */
bool tv_read_raw_launch(TvArena *arena, const TvProblem *problem, const TvRawLaunch *raw, TvLaunch *launch,
                        TvError *error);

/* Whether some of an integer array was never written. */
bool tv_is_partly_uninitialised(const TvDeviceArray *array, const uint8_t *bytes);

/* One line of YAML. */
const char *tv_launch_text(TvArena *arena, const TvProblem *problem, const TvLaunch *launch);

static inline bool tv_spans_meet(TvSpan a, TvSpan b) {
    return a.address < b.address + b.length && b.address < a.address + a.length;
}

#endif
