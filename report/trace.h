/* A race as a file: all that the interpreter needs to show it again. docs/evidence.md has the format. */
#ifndef TV_REPORT_TRACE_H
#define TV_REPORT_TRACE_H

#include "model/verdict.h"
#include "report/json.h"

/* A file, as it was named and as seen from the trace's folder. */
typedef struct {
    const char *path, *from_trace;
} TvTracedFile;

typedef struct {
    TvTracedFile dump, contract; /* the contract's paths are NULL where there was none */
    const char *dump_digest;
    size_t entry;  /* counted among the dump's entries */
    bool recorded; /* the launch is one of the contract's, which the defaults on the grid do not bind */
} TvTraceOrigin;

const char *tv_trace_text(TvArena *arena, const TvTraceOrigin *origin, const TvProblem *problem,
                          const TvRace *race);

typedef struct {
    TvTraceOrigin origin;
    const char *kind;
    size_t operations[2];
    const char *launch; /* as text, to be bound to the entry's parameters */
    TvBlocks blocks;
    TvCoordinates schedule;
} TvSavedTrace;

bool tv_read_trace(TvArena *arena, const char *path, const char *bytes, size_t length, TvSavedTrace *trace,
                   TvError *error);

/* The same kind, between the same two operations. */
bool tv_trace_has_race(const TvSavedTrace *trace, const TvRace *race);

#endif
