/* Judges inputs side by side, through the cache, and hands over their records in the inputs' order. */
#ifndef TV_CLI_RUN_H
#define TV_CLI_RUN_H

#include "cli/inputs.h"
#include "cli/workers.h"

typedef struct {
    const TvArguments *arguments;
    const TvSettings *settings;
    TvWork judge; /* tv_judge, or one that speaks like it */

    /* Borrows the record. The arena lasts only as long as the call. */
    void (*deliver)(void *context, TvArena *arena, json_t *record);

    /* Hears of each kernel of the other shards. May be NULL, which saves reading their dumps. */
    void (*mention)(void *context, const char *file, const char *kernel, const char *function);
    void *context;
} TvRunRequest;

typedef struct {
    size_t cached; /* kernels */
    bool lost_evidence;
} TvRunSummary;

/* --jobs, --timeout and --memory. */
extern const TvOption tv_run_options[];

TvPool *tv_pool_for(TvArena *arena, const TvArguments *arguments);

TvRunSummary tv_run(TvArena *arena, const TvRunRequest *run, TvInputs inputs);

#endif
