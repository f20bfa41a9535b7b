/* A whole run's records, in the formats that programs read. */
#ifndef TV_REPORT_FORMATS_H
#define TV_REPORT_FORMATS_H

#include "report/record.h"

/* Absolute paths under `root`, the checkout, are given relative to it. */
const char *tv_sarif_report(TvArena *arena, const json_t *records, const char *root);
const char *tv_github_annotations(TvArena *arena, const json_t *records, const char *root);

const char *tv_github_summary(TvArena *arena, const json_t *records, const json_t *fixed);
const char *tv_junit_report(TvArena *arena, const json_t *records);

#endif
