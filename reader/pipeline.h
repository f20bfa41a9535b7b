/* A pipeline: launches that run one after another on shared buffers. See docs/pipelines.md. */
#ifndef TV_READER_PIPELINE_H
#define TV_READER_PIPELINE_H

#include "model/problem.h"
#include "reader/yaml.h"

typedef struct {
    const char *name;
    const TvYaml *node;

    /* What the last stage that was given it left there, row-major. */
    bool is_used;
    TvScalar scalar;
    TV_LIST(TvNumber) values;
} TvSharedBuffer;

typedef struct {
    const TvYaml *node;
    const char *dump;   /* a path that can be opened */
    const char *kernel; /* or NULL */
} TvStage;

typedef struct {
    TvYamlFile file;
    TV_LIST(TvSharedBuffer) buffers;
    TV_LIST(TvStage) stages;
    TvYamlNodes requires;        /* relations between the stages' sizes */
    TV_LIST(const char *) files; /* the .npy files that it names */
} TvPipeline;

/* Every later failure is reported in the same `error`. */
bool tv_read_pipeline(TvArena *arena, const char *path, const void *bytes, size_t length,
                      TvPipeline *pipeline, TvError *error);

typedef struct {
    TvLaunch launch;
    TvSharedBuffer **buffers; /* by parameter; NULL for an argument that is the stage's own */
    bool is_unchecked;        /* binding failed because a check gave up */
} TvStageLaunch;

/* The stage's launch on what the buffers now hold. Fails unless that meets the kernel's contract. */
bool tv_bind_stage(const TvPipeline *pipeline, const TvStage *stage, const TvProblem *problem,
                   TvStageLaunch *bound);

#endif
