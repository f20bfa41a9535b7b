/* A dump with its contract, first as bytes and then as the model. */
#ifndef TV_CLI_DUMP_H
#define TV_CLI_DUMP_H

#include "cli/inputs.h"
#include "reader/contract.h"

typedef struct TvDump TvDump;
struct TvDump {
    TvFile file;
    const TvFile *contract_file; /* or NULL */
    const TvFile *twin;          /* bytecode that may be the same program, or NULL */
    TvDump *halves;              /* where the file is a pair of launches, the two dumps that it names */

    const TvModule *module;
    const TvContractFile *contract;
    TV_LIST(const TvFunction *) entries;
};

/* Fills in the model from the bytes. A dump with no entry is an error. */
bool tv_parse_dump(TvArena *arena, TvDump *dump, TvError *error);

/* Reads and parses. `contract_path` may be NULL. */
bool tv_load_dump(TvArena *arena, const char *path, const char *contract_path, TvDump *dump, TvError *error);

/* The same, but a contract of the dump's own must serve one of its entries. */
bool tv_load_input(TvArena *arena, const TvInput *input, TvDump *dump, TvError *error);

#endif
