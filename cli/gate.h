/* Where records end: the policy of --strict and the baseline, the reports, and the exit status. */
#ifndef TV_CLI_GATE_H
#define TV_CLI_GATE_H

#include "cli/run.h"

/* --format, --strict, the baseline, and the like. */
extern const TvOption tv_gate_options[];

bool tv_gate_shows_text(const TvArguments *arguments);

/* Finds the inputs, has `judge` judge them, and reports. Returns the exit status. */
int tv_run_gate(TvArena *arena, TvArguments *arguments, TvWork judge);

#endif
