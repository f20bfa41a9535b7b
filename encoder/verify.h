/* The prover's front door. */
#ifndef TV_ENCODER_VERIFY_H
#define TV_ENCODER_VERIFY_H

#include "model/replay.h"

typedef struct {
    TvReplayer replay;
    unsigned checks; /* the groups besides races */
    bool recorded_launches_only;
    bool keeps_recorded_contents; /* at those launches, integer arrays hold what was recorded */
    bool is_exhaustive;           /* go on after a finding, since a baseline may excuse it */
    bool describe_proof;          /* fill in the verdict's `proof` */
    bool certify;                 /* and its certificate */
    bool suggests_fixes;
    bool insists_on_bounds; /* try to prove them even where `checks` leaves them out */
    bool proof_only;        /* answer at the first obligation that fails; look for no finding */
    bool keeps_ensures;     /* which `proof_only` otherwise leaves aside */
    int budget_halvings;    /* halves the limits on effort this many times */
} TvVerifyOptions;

/* Has no clock: effort is limited by counting, so the verdict is the same on every run. */
TvVerdict tv_verify(TvArena *arena, const TvProblem *problem, const TvVerifyOptions *options);

/* Whether the one clause of `ensures` follows from `requires`, for a kernel that does nothing. */
bool tv_proves_ensures(TvArena *arena, const TvProblem *problem);

/* Optional. Sets up the solver ahead of the first kernel, so that forked workers inherit the work. */
void tv_verify_prepare(void);

const char *tv_solver_version(void);

#endif
