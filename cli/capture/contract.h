/* What a capture makes of a kernel's contract. */
#ifndef TV_CLI_CAPTURE_CONTRACT_H
#define TV_CLI_CAPTURE_CONTRACT_H

#include "cli/capture/catch.h"
#include "cli/workers.h"

typedef struct {
    const char *path;
    const TvFile *saved; /* or NULL */
    TvLimits limits;
    bool dump_has_changed;
    bool is_read_only; /* only find a launch that the saved contract does not allow, or a stale `host` */
} TvContractRequest;

typedef struct {
    const char
        *misfit; /* the saved contract does not fit the kernel, or its own launches break it; or NULL */
    const char *breach; /* why it does not allow a launch, and the launch; or NULL */
    bool has_stale_host;

    TvText text;         /* to be saved, unless it is empty */
    const char *summary; /* of that */
} TvCapturedContract;

/* A contract with an `observed` or `host` key is rewritten: those keys, `unconfirmed`, and the launches that
 * a capture put there. What the user wrote is never changed. A launch that breaks it joins the contract's
 * own, which makes the gate fail until somebody has decided which of the two is wrong. */
bool tv_capture_contract(TvArena *arena, const TvCaughtKernel *kernel, const TvContractRequest *request,
                         TvCapturedContract *result, TvError *error);

/* What a contract leaves out stands for any value, but for `num_ctas`. */
bool tv_names_other_compiler(TvCompiler named, TvCompiler used);

#endif
