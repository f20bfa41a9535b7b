/* Proves what a contract's `ensured` key says that earlier kernels leave for this one. */
#ifndef TV_CLI_PRODUCERS_H
#define TV_CLI_PRODUCERS_H

#include "cli/dump.h"
#include "reader/ensured.h"

/* Whether the kernel of that dump is proved with the clause as its `ensures`, under the contract beside it.
 */
bool tv_producer_ensures(TvArena *arena, const char *dump, const char *ensures);

/* The problem with each clause unconfirmed again whose producer is not proved. `lost` gets those entries. */
const TvProblem *tv_with_producers_proved(TvArena *arena, const TvDump *dump, const TvFunction *entry,
                                          const TvProblem *problem, TvEnsuredList *lost);

/* Adds the files that those proofs read. */
void tv_add_producer_files(TvArena *arena, const TvContractFile *contract, TvPaths *files);

#endif
