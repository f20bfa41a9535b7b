/* The call of the user's function that makes a launch, where the contract was traced. */
#ifndef TV_REPORT_CALL_H
#define TV_REPORT_CALL_H

#include "model/problem.h"

typedef struct {
    const char *summary; /* "rms_norm(x: [2128, 64], w: [64])" */
    const char *test;    /* lines of pytest, or NULL */
} TvCall;

/* False where no call is known to make this very launch. */
bool tv_find_call(TvArena *arena, const TvProblem *problem, const TvLaunch *launch, TvCall *call);

#endif
