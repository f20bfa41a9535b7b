/* From the command line's paths to the dumps that they stand for, each with its contract. */
#ifndef TV_CLI_INPUTS_H
#define TV_CLI_INPUTS_H

#include "cli/settings.h"

typedef struct {
    const char *path;
    const char *contract;    /* or NULL */
    bool contract_is_shared; /* named by an option or a glob, so it may serve other dumps too */
    const char *error;       /* why this path stands for nothing that can be judged, or NULL */
    const char *label;       /* a file name for what is written about it; no two inputs share one */
    const char *twin;        /* for text in a folder, the bytecode of the same stem, or NULL */
    bool is_pair;            /* no dump, but a pair of launches; the gate, `confirm` and `seal` have these */
    bool in_other_shard;
} TvInput;

typedef TV_LIST(TvInput) TvInputs;

/* --contract, --no-contract and --no-settings. */
extern const TvOption tv_input_options[];

/* In a fixed order. Fails only for a fault of the whole command line. */
bool tv_find_inputs(TvArena *arena, const TvArguments *arguments, const TvSettings *settings,
                    TvInputs *inputs, TvError *error);

#endif
