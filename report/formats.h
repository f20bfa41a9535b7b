/* A whole run's records, as one report. */
#ifndef TV_REPORT_FORMATS_H
#define TV_REPORT_FORMATS_H

#include "report/record.h"

/* Absolute paths under `root`, the checkout, are given relative to it. GitHub ignores `suppressions`, and
 * would open an alert for each excused finding. */
const char *tv_sarif_report(TvArena *arena, const json_t *records, const char *root, bool omits_excused);
const char *tv_github_annotations(TvArena *arena, const json_t *records, const char *root);

const char *tv_github_summary(TvArena *arena, const json_t *records, const json_t *fixed);
const char *tv_junit_report(TvArena *arena, const json_t *records);

typedef struct {
    const json_t *records, *fixed;
    TvStatus status;
    const char *folder; /* of the page; its links lead from there */
    const char *(*way_to)(TvArena *arena, const char *folder, const char *path);
} TvOverview;

const char *tv_overview_page(TvArena *arena, const TvOverview *run);

#endif
