/* The steps that turn an entry and a contract's document into a problem. */
#ifndef TV_READER_CONTRACT_BINDER_H
#define TV_READER_CONTRACT_BINDER_H

#include "reader/contract.h"
#include "reader/contract/entry_name.h"
#include "reader/yaml.h"

struct TvContractFile {
    const char *path;
    TvYamlNodes documents;
    TvPaths files;
};

typedef struct {
    TvArena *arena;
    TvYamlFile file;
    const TvYaml *document; /* or NULL */
    TvProblem *problem;
    TvAliasing *aliasing;
    const bool *is_live; /* by value id */
    bool checks_launches;
} TvBinder;

/* NULL where no document serves the entry. */
const TvYaml *tv_find_document(const TvContractFile *contract, const TvFunction *entry);

/* A path that a contract gives, as one that can be opened. */
const char *tv_path_beside(TvArena *arena, const char *contract_path, const char *name);

/* An identifier, which may go on with `[0]` or `.field`. */
bool tv_is_name(const char *text);

/* The message for a name that is no parameter's, with the nearest that is. */
const char *tv_unknown_name(TvArena *arena, const TvProblem *problem, const char *name);

/* The `compiler` key, and with it the problem's own copy of a Triton entry. */
bool tv_bind_compiler(const TvBinder *binder);

/* The parameters and constants, and what the entry name says of them. */
bool tv_bind_params(TvBinder *binder);

/* What the kernel's text says: fixed extents, alignments, views that are arrays, and the use of the grid.
 * `max_elements` is the contract's, or 0. */
void tv_bind_dump_facts(TvBinder *binder, int64_t max_elements);

/* The conditions of the document and of its `host` and `observed` sections: aliasing, `self_overlap` and
 * `outputs`; `max_elements`, or 0; the grid, `requires` and `unconfirmed`. */
bool tv_bind_memory_keys(const TvBinder *binder);
bool tv_bind_max_elements(const TvBinder *binder, int64_t *max_elements);
bool tv_bind_clauses(const TvBinder *binder);

/* The `cases` of `host`: one clause for them all, and the calls. */
bool tv_bind_host_cases(const TvBinder *binder);

/* Makes the `unconfirmed` clauses that `ensured` lists the host's. */
bool tv_bind_ensured(const TvBinder *binder);

bool tv_bind_launches(TvBinder *binder);

/* Refuses a key that no argument has, and adds the files that it names. */
bool tv_check_argument(const TvYamlFile *file, const TvYaml *node, TvPaths *files);

/* The grid and seed of `node`, with these arguments, of which any may be missing. The launch is not held to
 * the contract. */
bool tv_bind_free_launch(const TvYamlFile *file, const TvProblem *problem, const TvYaml *node,
                         const TvYaml *arguments, TvLaunch *launch);

/* The same for the node's own `args`, which may leave out only what a contract's launch may. */
bool tv_bind_whole_launch(const TvYamlFile *file, const TvProblem *problem, const TvYaml *node,
                          TvLaunch *launch);

/* These read one node, and say what is wrong with it. */
bool tv_bind_param_name(const TvBinder *binder, const TvYaml *node, size_t *param);
bool tv_bind_memory_name(const TvBinder *binder, const TvYaml *node, size_t *param); /* of no scalar */
const TvExpr *tv_bind_expression(const TvBinder *binder, const TvYaml *node);
bool tv_bind_integer(const TvBinder *binder, const TvYaml *node, TvInt low, TvInt high, TvInt *value);
bool tv_bind_real(const TvBinder *binder, const TvYaml *node, double *value);

#endif
