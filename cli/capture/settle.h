/* Bringing one kernel's dump and contract up to date, or finding that they are not. */
#ifndef TV_CLI_CAPTURE_SETTLE_H
#define TV_CLI_CAPTURE_SETTLE_H

#include "cli/capture/catch.h"
#include "cli/settings.h"
#include "cli/workers.h"

typedef struct {
    size_t written, findings, unchecked, errors;
    size_t unsaved; /* findings that left no trace in the folder, where the gate would meet them */
} TvCaptureTally;

typedef struct {
    TvArena *arena;
    const char *folder;
    TvLimits limits;
    size_t jobs;
    bool only_checks, keeps_values;
    TvSettings settings;

    TvText lines; /* for the user, and not yet shown */
    TvCaptureTally tally;
} TvCapture;

void tv_capture_say(TvCapture *capture, const char *word, const char *path, const char *detail);

/* Whether the dump at this path has the kernel's code. */
bool tv_is_dump_of(TvArena *arena, const char *path, const TvCaughtKernel *kernel);

/* The contract that the gate would use for this dump, bound to the kernel. NULL if none fits. */
const TvProblem *tv_saved_contract(const TvCapture *capture, TvArena *arena, const TvCaughtKernel *kernel,
                                   const char *dump);

void tv_settle_kernel(TvCapture *capture, const TvCaughtKernel *kernel, const char *dump);

#endif
