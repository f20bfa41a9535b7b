/* A contract's `ensured` key: its `unconfirmed` clauses that earlier launches leave true; see
 * docs/tracing.md. */
#ifndef TV_READER_ENSURED_H
#define TV_READER_ENSURED_H

#include "reader/contract.h"

typedef struct {
    const char *clause;
    const char *dump;    /* of the earlier kernel, as a path that can be opened */
    const char *ensures; /* the same clause, in that kernel's names */
} TvEnsured;

typedef TV_LIST(TvEnsured) TvEnsuredList;

/* Of the document that serves the entry, or with NULL of all. `contract` may be NULL. */
TvEnsuredList tv_ensured_clauses(TvArena *arena, const TvContractFile *contract, const TvFunction *entry);

#endif
