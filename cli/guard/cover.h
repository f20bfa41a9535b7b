/* Whether a proof speaks of a launch. This is model/allowed.h, without the allowances that it makes for a
 * recorded launch, and with what only real addresses show. cli/guard/key.h must follow all that it reads. */
#ifndef TV_CLI_GUARD_COVER_H
#define TV_CLI_GUARD_COVER_H

#include "cli/capture/launch.h"
#include "cli/files.h"
#include "model/allowed.h"

typedef struct {
    const TvProblem *whole;
    TV_LIST(const TvProblem *) parts; /* that were proved, each by itself */
} TvProved;

/* For a problem whose verdict is race-free. */
TvProved tv_what_was_proved(TvArena *arena, const TvProblem *problem);

typedef struct {
    TvLaunchCheck check;
    TvError why;            /* unless it is allowed */
    TvNames lacking;        /* the clauses about contents that the launch does not give */
    TV_LIST(TvSpan) needed; /* those contents */
} TvCover;

TvCover tv_cover_of(TvArena *arena, const TvProved *proved, const TvRawLaunch *raw);

#endif
