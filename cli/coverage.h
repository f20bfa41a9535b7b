/* Whether every document of a contract found its entry. One with a misspelt `kernel` would otherwise be
 * passed over in silence, and with it the aliasing and the grids that it allows. */
#ifndef TV_CLI_COVERAGE_H
#define TV_CLI_COVERAGE_H

#include "cli/files.h"
#include "report/json.h"

/* A contract over a whole run. Surveys are those of cli/judge.h. */
typedef struct {
    TvFile file;
    const char *error; /* why it could not be read, or NULL */
    bool *is_matched;  /* for each document */
} TvContractUse;

void tv_note_matches(TvArena *arena, TvContractUse *contract, const json_t *survey);

/* A message about the first document that has matched nothing so far, or NULL. */
const char *tv_unmatched_document(TvArena *arena, const TvContractUse *contract, const json_t *survey);

#endif
