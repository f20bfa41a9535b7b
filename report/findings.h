/* A record as a flat list of things to point at, for the formats that CI services read. */
#ifndef TV_REPORT_FINDINGS_H
#define TV_REPORT_FINDINGS_H

#include "report/record.h"

typedef struct {
    const char *file;
    int64_t line, column; /* 0 where unknown */
    const char *label;
} TvPointer;

typedef struct {
    const char *rule;    /* a race's or a violation's kind, "unknown", "error" or "warning" */
    const char *message; /* a headline, then details a line each */
    const char *key;     /* the same across compiler versions; NULL for errors and warnings */
    bool fails;
    const char *excuse; /* why it does not fail, or NULL */
    TvPointer at;
    TvPointer other; /* a race's second access; else its file is NULL */
} TvAlert;

typedef TV_LIST(TvAlert) TvAlerts;

TvAlerts tv_findings(TvArena *arena, const json_t *record);

/* For people: only the findings that the terminal shows. */
TvAlerts tv_distinct_alerts(TvArena *arena, const json_t *record);

/* Relative to `root` where it lies under it. */
const char *tv_path_from(const char *root, const char *path);

#endif
