/* A race or a violation as a file: all that the interpreter needs to show it again. docs/evidence.md has the
 * format. */
#ifndef TV_REPORT_TRACE_H
#define TV_REPORT_TRACE_H

#include "model/verdict.h"
#include "report/origin.h"

const char *tv_race_trace(TvArena *arena, const TvTraceOrigin *origin, const TvProblem *problem,
                          const TvRace *race);
const char *tv_violation_trace(TvArena *arena, const TvTraceOrigin *origin, const TvProblem *problem,
                               const TvViolation *violation);

typedef struct {
    TvTraceOrigin origin;
    const char *kind;
    bool is_violation;
    TvViolationKind violation;
    size_t operations[2]; /* a violation has one at most */
    const char *array;    /* a violation's, or NULL */
    const char *launch;   /* as text, to be bound to the entry's parameters */
    TvBlocks blocks;
    TvCoordinates schedule;
} TvSavedTrace;

bool tv_read_trace(TvArena *arena, const char *path, const char *bytes, size_t length, TvSavedTrace *trace,
                   TvError *error);

/* The same kind, between the same two operations. */
bool tv_trace_has_race(const TvSavedTrace *trace, const TvRace *race);

/* The same kind, of the same operation or unwritten array. */
bool tv_trace_has_violation(const TvSavedTrace *trace, const TvViolation *violation);

#endif
