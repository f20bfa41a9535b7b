/* Holding caught launches to a contract, and making a kernel's first one. */
#ifndef TV_CLI_CAPTURE_CONTRACT_H
#define TV_CLI_CAPTURE_CONTRACT_H

#include "cli/capture/catch.h"

typedef struct {
    const TvCaughtLaunch *launch; /* or NULL */
    const char *text;             /* in the contract's own names */
    TvError why;
} TvBreach;

/* The first launch that the contract does not allow. Fails where the contract does not fit the kernel, or
 * one of its own launches breaks it. */
bool tv_find_breach(TvArena *arena, const TvCaughtKernel *kernel, const char *path, const TvText *contract,
                    TvBreach *breach, TvError *error);

typedef struct {
    TvText text;
    bool is_proved;
    const char *report;     /* what `infer` said */
    const char *conditions; /* ", given ...", for the user to review, or "" */
} TvFirstContract;

/* It allows every launch, and records a few. Where none proves the kernel, it has only those. `dump` is the
 * kernel's saved bytecode, and `timeout` is in seconds. */
bool tv_make_first_contract(TvArena *arena, const TvCaughtKernel *kernel, const char *dump,
                            const char *timeout, TvFirstContract *contract, TvError *error);

#endif
