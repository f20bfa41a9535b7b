/* A proof as a reader would want it, written from the obligations that were discharged. */
#ifndef TV_REPORT_PROOF_H
#define TV_REPORT_PROOF_H

#include "model/verdict.h"
#include "report/document.h"

typedef struct {
    const TvProblem *problem;
    const TvVerdict *verdict; /* race-free, or with accepted findings and the rest proved */
    bool recorded_launches_only, proves_bounds;
    const char *certificate; /* the file beside the report, or NULL */
    const char *stamp;       /* tool versions; goes on a line of its own that starts with "Stamp:" */
    bool is_of_pair;         /* the problem is the composition of two launches */
} TvProofReport;

const char *tv_proof_text(TvArena *arena, const TvProofReport *report, TvMarkup markup);

#endif
