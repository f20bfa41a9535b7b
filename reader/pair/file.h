/* A `.pair` file, which names two dumps. docs/launches.md has its keys. */
#ifndef TV_READER_PAIR_FILE_H
#define TV_READER_PAIR_FILE_H

#include "model/launch_pair.h"
#include "reader/contract.h"
#include "reader/yaml.h"

#define TV_PAIR_EXTENSION ".pair"

typedef struct {
    TvYamlFile file; /* its error says why any of these failed */
    const TvYaml *document;
    const char *dumps[TV_SIDES]; /* as paths that can be opened */

    /* Work that is no launch, and how it meets the first; or NULL. Both dumps are then the first's. */
    const char *other, *meeting;
} TvPairFile;

bool tv_read_pair_file(TvYamlFile file, const void *bytes, size_t length, TvPairFile *pair_file);

/* Fills in all but the kernels, which the caller has. A recorded launch must meet its kernel's contract. */
bool tv_bind_pair(const TvPairFile *pair_file, TvLaunchPair *pair);

/* The files that its launches name, once it is bound. */
TvPaths tv_pair_files(const TvPairFile *pair_file);

/* Adds `requires`, in the names of a composition that has no blocks' ids, to the clauses of `to`. */
bool tv_bind_pair_clauses(const TvPairFile *pair_file, const TvProblem *names, TvProblem *to);

#endif
