/* One launch on the CPU, for its values. */
#ifndef TV_CLI_INTERPRET_H
#define TV_CLI_INTERPRET_H

#include "report/record.h"
#include "runner/reference.h"

typedef struct {
    TvArena *arena;
    const TvProblem *problem;
    TvLaunch launch;
    const char *folder;   /* where to save its arrays, or NULL */
    const TvImage *after; /* set once it has run */
} TvInterpretation;

/* Also holds the result against the launch's `expect` files. The note says how it went, whatever the status.
 */
TvStatus tv_interpret(TvInterpretation *run, const char *name, TvError *note);

#endif
