/* YAML contracts, and binding them to an entry. */
#ifndef TV_READER_CONTRACT_H
#define TV_READER_CONTRACT_H

#include "model/problem.h"

/* A file of one or more documents, not yet bound to any entry. */
typedef struct TvContractFile TvContractFile;

/* `path` is for messages, and is where the `file:` of a launch is looked for. NULL on failure. */
const TvContractFile *tv_read_contract(TvArena *arena, const char *path, const void *bytes, size_t length,
                                       TvError *error);

size_t tv_contract_document_count(const TvContractFile *contract);
const char *tv_contract_document_kernel(const TvContractFile *contract, size_t document); /* or NULL */
bool tv_contract_document_serves(const TvContractFile *contract, size_t document, const TvFunction *entry);

/* How well a `kernel` key fits an entry: its own name comes before its function's, that before "", and any
 * other name gives 0. */
int tv_name_closeness(const char *kernel, const TvFunction *entry);

/* The other files that the contract names, as paths that can be opened. */
typedef TV_LIST(const char *) TvPaths;
TvPaths tv_contract_files(TvArena *arena, const TvContractFile *contract);

/* `contract` may be NULL, or have no document for this entry. Fails where the contract does not fit the
 * entry, or a recorded launch breaks it. NULL on failure. */
const TvProblem *tv_bind_problem(TvArena *arena, const TvModule *module, const TvFunction *entry,
                                 const TvContractFile *contract, TvError *error);

/* A race's launch, in the form of a recorded one, except that it may leave out any argument. Whether the
 * launch is allowed is not checked. `path` is for messages. */
bool tv_read_witness(TvArena *arena, const TvProblem *problem, const char *path, const char *text,
                     TvLaunch *launch, TvError *error);

/* The same, but the recorded launches may break the contract. Not for judging. */
const TvProblem *tv_bind_unchecked(TvArena *arena, const TvModule *module, const TvFunction *entry,
                                   const TvContractFile *contract, TvError *error);

/* In the names of the problem's parameters and constants. NULL on failure. */
const TvExpr *tv_parse_expression(TvArena *arena, const TvProblem *problem, const char *text,
                                  TvSyntaxError *error);

#endif
