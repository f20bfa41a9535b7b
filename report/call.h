/* The call of the user's function that makes a launch, where the contract was traced. */
#ifndef TV_REPORT_CALL_H
#define TV_REPORT_CALL_H

#include "model/problem.h"

typedef struct {
    const char *summary; /* "rms_norm(x: [2128, 64], w: [64])" */
    const char *test;    /* lines of pytest, or NULL */
    const char *lacks;   /* checks that would have refused it: "`w.shape[0] == 3`"; or NULL */
} TvCall;

/* False where no call is known to make this very launch. `culprit` is the array that the call's finding is
 * about, "" for the grid, or NULL. */
bool tv_find_call(TvArena *arena, const TvProblem *problem, const TvLaunch *launch, const char *culprit,
                  TvCall *call);

#endif
