/* Where records end: the baseline, the reports, and the exit status. */
#ifndef TV_CLI_GATE_H
#define TV_CLI_GATE_H

#include "cli/run.h"

/* --format, --strict, the baseline, and the like. */
extern const TvOption tv_gate_options[];

/* Removes the reports and proofs of an earlier run, which would pass for this one's if it stopped early. Call
 * it before anything can fail; it makes the most of a faulty command line or settings file. */
void tv_withdraw_reports(TvArena *arena, const TvArguments *given);

bool tv_gate_shows_text(const TvArguments *arguments);

/* Finds the inputs, has `judge` judge them, and reports. Returns the exit status. */
int tv_run_gate(TvArena *arena, TvArguments *arguments, TvWork judge);

/* Runs once all verdicts are shown, and gives more keys for the JSON report. */
typedef json_t *(*TvEpilogue)(const TvArguments *arguments, const json_t *records);
int tv_run_gate_then(TvArena *arena, TvArguments *arguments, TvWork judge, TvEpilogue epilogue);

#endif
