/* Findings that a repository already has. They are keyed by function, kind, array and operations, which a
 * compiler upgrade leaves alone. */
#ifndef TV_REPORT_BASELINE_H
#define TV_REPORT_BASELINE_H

#include "report/record.h"

typedef struct TvBaseline TvBaseline;

TvBaseline *tv_baseline_new(TvArena *arena);
TvBaseline *tv_baseline_read(TvArena *arena, const char *path, const char *bytes, size_t length,
                             TvError *error);

/* Marks the record's known findings as `baselined`. With `adopt`, its new ones become known first. */
void tv_baseline_apply(TvBaseline *baseline, json_t *record, bool adopt);

/* The findings of decided functions that no record had. */
json_t *tv_baseline_fixed(const TvBaseline *baseline);

/* The file, less what is fixed. Findings of functions that were not judged are kept. */
const char *tv_baseline_text(const TvBaseline *baseline);

/* "scale: within-block race on out (load_view_tko, store_view_tko)" */
const char *tv_baseline_phrase(TvArena *arena, const json_t *finding);

/* What the baseline knows a race by, or with NULL an undecided kernel. */
const char *tv_finding_key(TvArena *arena, const json_t *record, const json_t *race);

#endif
