/* A folder's seal: which dumps and contracts one build of the program judged, and what came of it. The guard
 * believes nothing else. Each of its `kernels` has:
 * - `dump` and `contract`, as paths from the folder, each with a `_digest` of its bytes;
 * - `kernel`, `function`, `verdict` and `reason`, as in a record, and the dump's `fingerprint`;
 * - `unchecked`: the proof's assumptions about the execution. */
#ifndef TV_CLI_GUARD_SEAL_H
#define TV_CLI_GUARD_SEAL_H

#include "cli/dump.h"
#include "report/json.h"

#define TV_SEAL_FORMAT ((TvStoredFormat){"tileverify-seal", 1})

const char *tv_seal_path(TvArena *arena, const char *folder);

/* NULL where there is none, or another build made it. */
json_t *tv_read_seal(TvArena *arena, const char *folder, TvError *error);

/* The problem that was proved for one of the seal's `kernels`. NULL if it was not, or a file has changed. */
const TvProblem *tv_sealed_problem(TvArena *arena, const char *folder, const json_t *sealed, TvError *error);

#endif
