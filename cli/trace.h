/* A saved trace, bound again to its dump and its contract. */
#ifndef TV_CLI_TRACE_H
#define TV_CLI_TRACE_H

#include "cli/command.h"
#include "cli/pair/open.h"
#include "report/trace.h"

typedef struct {
    TvSavedTrace saved;
    TvDump dump;
    const TvProblem *problem;
    TvLaunch launch;
    const TvLoadedPair *pair; /* or NULL; the problem is then its composition */
} TvOpenTrace;

/* --dump and --contract, for files that have moved. */
extern const TvOption tv_trace_options[];

/* Reads and parses what the trace or certificate at `path` names, into a zeroed dump. Fails where a file no
 * longer has its digest. `arguments` may be NULL. */
bool tv_open_origin(TvArena *arena, const TvArguments *arguments, const char *path,
                    const TvTraceOrigin *origin, const char *noun, TvDump *dump, TvError *error);

/* Fails if the dump is not the one that the trace was made from. */
bool tv_open_trace(TvArena *arena, const TvArguments *arguments, const char *path, TvOpenTrace *trace,
                   TvError *error);

#endif
