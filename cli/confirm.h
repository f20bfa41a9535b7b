/* From launches of a proved kernel to a GPU's verdict on them, or to a file of a bundle. */
#ifndef TV_CLI_CONFIRM_H
#define TV_CLI_CONFIRM_H

#include "cli/judge.h"
#include "model/launch_pair.h"
#include "runner/gpu/pick.h"
#include "runner/gpu/prepare.h"

/* --bundle, --gpu-name, the compilers, and the like. */
extern const TvOption tv_gpu_options[];

/* Checks those options, and with --bundle makes the folder and puts the program in it that runs it. */
bool tv_prepare_for_gpu(TvArena *arena, const TvArguments *arguments, TvError *error);

typedef struct {
    const TvProblem *problem;
    TvLaunchList launches;
    TvRaceStance stance;
    const char *label;   /* names its file in a bundle */
    bool is_proved_safe; /* no race between blocks and no access out of bounds, wherever the proof holds */
    const TvLaunchPair *pair; /* or NULL; the problem is then its composition */
} TvConfirmation;

/* The `gpu` of a record: see docs/confirm.md. After a fault the process can use the GPU no more. */
json_t *tv_confirm(TvArena *arena, const TvArguments *arguments, const TvConfirmation *confirmation);

/* A TvSequel that adds the `gpu` of the problem's launches to a record that passes. */
void tv_confirm_if_proved(TvArena *arena, const TvJob *job, const TvProblem *problem,
                          const TvVerdict *verdict, json_t *record);

#endif
