/* What a worker does with one entry of a dump. It sends, as it gets to them:
 * - `error`: why the dump or its contract cannot be read; nothing follows.
 * - `passed_over`: the dump is text whose bytecode stands for it; nothing follows. A `remark` may say more.
 * - `survey`: the `entries`, each with `kernel`, `function` and the numbers of the contract's `documents`
 *   that serve it; the kernel that each of the `documents` asks for; the cache's `dependencies`.
 * - `verdict`: the record so far, where evidence or a sequel is still to come.
 * - `files`: evidence to write.
 * - `record`: the whole record.
 * Where it had to parse the dump itself and finds several entries, it stops after the survey. */
#ifndef TV_CLI_JUDGE_H
#define TV_CLI_JUDGE_H

#include "cli/dump.h"
#include "cli/inputs.h"
#include "encoder/verify.h"

typedef struct {
    const TvArguments *arguments;
    const TvInput *input;
    TvDump *dump;
    size_t entry;
} TvJob;

/* What the command line asks of the prover for a verdict; and those options for a proof report. */
TvVerifyOptions tv_verify_options(const TvArguments *arguments);
TvVerifyOptions tv_report_options(const TvArguments *arguments, TvVerifyOptions options);

/* --launches, but for a kernel that only exploration reached: nothing launched it, so its whole contract is
 * judged. */
bool tv_judges_launches_only(const TvJob *job, const TvProblem *problem);

/* A TvWork for a task that starts with a TvJob. */
void tv_judge(void *task, int channel);

/* What to do with a verdict before its record is sent. */
typedef void (*TvSequel)(TvArena *arena, const TvJob *job, const TvProblem *problem, const TvVerdict *verdict,
                         json_t *record);
void tv_judge_then(const TvJob *job, int channel, TvSequel sequel);

/* From now on the verdict stands, whatever becomes of the worker, and its evidence has a time limit of its
 * own. Returns whether the proof is to be made again, for its report. */
bool tv_secure_verdict(const TvJob *job, int channel, TvSequel sequel, const json_t *record);

#endif
