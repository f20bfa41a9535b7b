/* For --no-gpu: running the program's launches on the interpreter, against a copy of its own arrays. */
#ifndef TV_CLI_CAPTURE_EXECUTE_H
#define TV_CLI_CAPTURE_EXECUTE_H

#include "cli/capture/catch.h"
#include "cli/capture/unknown.h"

/* One that the recorder is telling. */
typedef struct {
    TvArena *arena; /* for this request */
    TvCaughtKernel *kernel;
    const TvRawLaunch *raw;
    size_t length;
    TvLaunch launch; /* without contents */
    TvDeviceArrays arrays;
    bool *is_unknown; /* by array, before the launch */
} TvLiveLaunch;

static inline const TvSlotUse *tv_use_of(const TvLiveLaunch *live, const TvDeviceArray *array) {
    return &live->kernel->uses[live->kernel->layout.problem->params.items[array->place.param].slot];
}

typedef struct TvExecutor TvExecutor;

TvExecutor *tv_new_executor(TvArena *arena);

/* Adds what it needs of the program's memory. */
void tv_add_execution_reads(const TvExecutor *executor, const TvLiveLaunch *live, TvSpans *reads);

/* Fills in `is_unknown`, and appends the launch's stores, which lie within its arrays' elements. A launch
 * that does not finish stores nothing. */
void tv_execute(TvExecutor *executor, TvLiveLaunch *live, TvText *stores);

#endif
