/* The files of --counterexamples and --proofs. A worker composes them; only the parent writes, so a worker
 * that is killed leaves nothing half done. */
#ifndef TV_CLI_EVIDENCE_H
#define TV_CLI_EVIDENCE_H

#include "cli/judge.h"

/* Whether the command line asks for files about this verdict. */
bool tv_evidence_is_due(const TvArguments *arguments, const json_t *record);

/* A list of files, each with its `name` and `text`. The record gets their paths. */
json_t *tv_compose_evidence(TvArena *arena, const TvJob *job, const TvProblem *problem,
                            const TvVerdict *verdict, json_t *record);

/* What the names of an entry's files start with. */
const char *tv_evidence_label(TvArena *arena, const TvInput *input, size_t entry, size_t entry_count);

/* Also removes what an earlier run wrote under this label and this one did not, lest an old proof stand
 * beside a kernel that now races. */
bool tv_write_evidence(TvArena *arena, const TvArguments *arguments, const char *label, const json_t *files,
                       TvError *error);

/* Those of these inputs, for all the entries that they ever had: a run that is killed must leave no old
 * proof. */
void tv_remove_proofs(TvArena *arena, const TvArguments *arguments, TvInputs inputs);

/* Whether the record names such files; and taking the names out, for files that could not be written. */
bool tv_has_evidence(const json_t *record);
void tv_disown_evidence(json_t *record);

#endif
