/* A run as people read it: kernels by function, and each distinct finding once. */
#ifndef TV_REPORT_GROUPS_H
#define TV_REPORT_GROUPS_H

#include "report/record.h"

typedef TV_LIST(const json_t *) TvRecords;

typedef struct {
    const char *name; /* "" for a file that could not be read */
    const char *source_file;
    TvRecords records; /* its specialisations, in the order of the run */
    const json_t *worst;
    size_t position;
} TvFunctionGroup;

typedef TV_LIST(TvFunctionGroup *) TvFunctionGroups;

/* The worst first, and otherwise in the order of the run. */
TvFunctionGroups tv_group_by_function(TvArena *arena, const json_t *records);

typedef struct {
    const json_t *finding; /* the first of its like */
    const char *key;       /* the same in each specialisation */
    size_t at_same_lines;  /* how many more it stands for */
    size_t elsewhere;
    const char *other_places; /* of those elsewhere */
    TvRecords records;        /* that have it */
} TvDistinctFinding;

typedef TV_LIST(TvDistinctFinding *) TvDistinctFindings;

/* One for each pair of source lines, those that fail first. n unordered stores are n^2 / 2 races, so where
 * many have one kind, array and operations' names, a few stand for all. */
TvDistinctFindings tv_distinct_findings(TvArena *arena, TvRecords records);
TvDistinctFindings tv_distinct_findings_of(TvArena *arena, const json_t *record);

/* "also" notes: what a distinct finding stands for, or "". */
const char *tv_phrase_alike(TvArena *arena, const TvDistinctFinding *distinct);

/* The value of `key` in all these records, with `*` for what differs: "k/scale-*.tir". "" if none has it. */
const char *tv_common_path(TvArena *arena, TvRecords records, const char *key);

/* "race-free", "race-free in 12 specialisations", "race in 2, race-free in 10 of 12 specialisations" */
const char *tv_phrase_group_verdict(TvArena *arena, const TvFunctionGroup *group);

#endif
