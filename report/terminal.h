/* Records as a compiler would word them. */
#ifndef TV_REPORT_TERMINAL_H
#define TV_REPORT_TERMINAL_H

#include "report/record.h"

/* By function, the worst first. `is_quiet` leaves out those that pass. */
const char *tv_run_text(TvArena *arena, const json_t *records, bool is_quiet, bool colour);

/* One kernel in full, with its assumptions. */
const char *tv_record_text(TvArena *arena, const json_t *record, bool colour);

/* The little that --quiet shows of a kernel that passes: a line for each excuse that may hide a new finding.
 */
const char *tv_passing_record_text(TvArena *arena, const json_t *record, bool colour);

const char *tv_race_text(TvArena *arena, const json_t *race, bool colour);
const char *tv_violation_text(TvArena *arena, const json_t *violation, bool colour);

#endif
