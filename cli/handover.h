/* Which conditions on contents a pipeline's stages meet for all inputs; see docs/pipelines.md. */
#ifndef TV_CLI_HANDOVER_H
#define TV_CLI_HANDOVER_H

#include "reader/pipeline.h"
#include "report/json.h"

typedef struct {
    const char *dump;
    const TvProblem *problem;
    TvStageLaunch bound;
} TvFinishedStage;

typedef TV_LIST(TvFinishedStage) TvFinishedStages;
typedef struct TvHandover TvHandover;

/* NULL where the pipeline's `requires` cannot be read, or this run breaks it. */
TvHandover *tv_begin_handover(const TvPipeline *pipeline, TvFinishedStages stages);

/* One object for each condition. `records` has the kernels' verdicts; NULL if none holds for all launches. */
json_t *tv_judge_conditions(TvHandover *handover, const json_t *records);

const char *tv_conditions_text(TvArena *arena, const json_t *conditions);

#endif
