/* The file of findings that a repository already has. A finding is known by its kind, array and operations'
 * names, which moved lines and a compiler upgrade leave alone, and is counted in each kernel. */
#ifndef TV_REPORT_BASELINE_H
#define TV_REPORT_BASELINE_H

#include "base/map.h"
#include "report/record.h"

typedef struct {
    TvOutcome verdict;
    const char *kind;                  /* for an unknown, a key of the record's `doubts`, or NULL for any */
    const char *array, *operations[2]; /* each may be NULL */
    const char *key;                   /* all of the above */
    size_t count;                      /* 0 where the file does not say */
} TvKnownFinding;

typedef TV_LIST(TvKnownFinding) TvKnownFindings;

typedef struct {
    const char *function;
    const char *name, *file; /* the entry and its dump; NULL where the file names only the function */
    TvKnownFindings findings;
} TvKnownKernel;

typedef TV_LIST(TvKnownKernel *) TvBaseline;

bool tv_baseline_read(TvArena *arena, const char *path, const char *bytes, size_t length,
                      TvBaseline *baseline, TvError *error);

/* Leaves out the functions that have no finding in any kernel. */
const char *tv_baseline_text(TvArena *arena, TvBaseline baseline);

/* What a baseline knows a race or a violation by. */
const char *tv_finding_key(TvArena *arena, const json_t *finding);

/* For counting. Findings of one kind at the same operations count once, however many witnesses there are. */
bool tv_is_new_finding(TvMap *counted, json_t *finding);

/* A record's doubts, and the findings that its contract does not accept. */
TvKnownFindings tv_count_findings(TvArena *arena, const json_t *record);

TvKnownFinding *tv_find_known(TvKnownFindings findings, const char *key); /* or NULL */

/* As the file has it. */
json_t *tv_known_to_json(const TvKnownKernel *kernel, const TvKnownFinding *finding);

/* Of the above: "scale: within-block race on out (load_view_tko, store_view_tko), in k/scale.tir" */
const char *tv_baseline_phrase(TvArena *arena, const json_t *finding);

#endif
