/* Finding a contract that the recorded launches meet and under which the kernel is proved. The prover is a
 * black box here, and has the last word on every guess. */
#ifndef TV_ENCODER_INFER_INFER_H
#define TV_ENCODER_INFER_INFER_H

#include "model/amendment.h"
#include "model/replay.h"

typedef struct {
    TvReplayer replay;
    const TvExpr *(*parse)(TvArena *arena, const TvProblem *problem, const char *text, TvSyntaxError *error);
} TvInferOptions;

typedef struct {
    bool is_proved;
    TvAmendments amendments; /* to the problem's contract, where it is proved */
    bool is_unconfirmed;     /* they have conditions that no launch vouches for */
    bool is_exact;           /* they have recorded values, the last resort */
    TvVerdict verdict;       /* where it is not proved: why, or the race at a recorded launch */
} TvInference;

TvInference tv_infer(TvArena *arena, const TvProblem *problem, const TvInferOptions *options);

/* The aliasing, overlap and size that the recorded launches have, and their contract does not yet allow. */
TvAmendments tv_admit_launches(TvArena *arena, const TvProblem *problem);

#endif
