/* Sentences about the parts of a record, shared by every format. None is escaped yet. */
#ifndef TV_REPORT_PHRASES_H
#define TV_REPORT_PHRASES_H

#include "report/record.h"

/* "kernel.py:12:5", or "k.tileirbc, operation 17". A site is an event or a warning. */
const char *tv_phrase_place(TvArena *arena, const json_t *site);

/* ", called from kernel.py:30:5" for each call that an inlined site lies in, or "". */
const char *tv_phrase_callers(TvArena *arena, const json_t *site);

/* "a.tir: scale" */
const char *tv_phrase_kernel(TvArena *arena, const json_t *record);

/* "race-free", "race (accepted)", "unknown (in the baseline)" */
const char *tv_phrase_verdict(TvArena *arena, const json_t *record);

/* "block (1, 0, 0), iteration 2, lane 7 writes out[3, 5] = 1.5" */
const char *tv_phrase_event(TvArena *arena, const json_t *event);

/* "two blocks write out[3, 5]" */
const char *tv_phrase_race(TvArena *arena, const json_t *race);

/* What a race or a violation is. Where the user's call is known, that comes first:
 * "`rms_norm(x: [2128, 64])` races at ops.py:29: two blocks write out[3, 5]" */
const char *tv_phrase_finding(TvArena *arena, const json_t *finding);

typedef TV_LIST(const char *) TvLines;

/* The test that makes that call, or none. */
TvLines tv_test_lines(TvArena *arena, const json_t *finding);

typedef struct {
    const char *label, *text;
} TvNote;

typedef TV_LIST(TvNote) TvNotes;

/* What follows the two accesses: the launch, the values, the missing edge, the fix. */
TvNotes tv_race_notes(TvArena *arena, const json_t *race); /* or of a violation */

/* "5 kernels: 3 race-free, 2 with a race (1 excused)" */
const char *tv_phrase_tally(TvArena *arena, const json_t *records);

#endif
