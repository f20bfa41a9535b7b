/* Which kernel of a baseline each kernel of a run descends from. A compiler upgrade may rename an entry and a
 * dump may move, so the kernels of one function are paired off, the most alike first. */
#ifndef TV_CLI_LINEAGE_H
#define TV_CLI_LINEAGE_H

#include "report/baseline.h"

typedef struct {
    TvKnownKernel kernel;
    bool is_elsewhere; /* its dump is still there, but this run has not read it */
    bool has_successor;
} TvAncestor;

typedef struct {
    TvKnownKernel kernel;
    json_t *record;       /* NULL in another shard */
    TvAncestor *ancestor; /* or NULL */
} TvSuccessor;

/* The kernels of one function. */
typedef struct {
    TV_LIST(TvAncestor *) ancestors;
    TV_LIST(TvSuccessor *) successors;
} TvLineage;

/* The one with the same entry name and dump, or NULL. */
TvAncestor *tv_same_kernel(const TvLineage *lineage, const TvKnownKernel *kernel);

/* Every shard of a run comes to the same pairs. */
void tv_pair_off(TvArena *arena, const TvLineage *lineage);

#endif
