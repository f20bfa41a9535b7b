/* What a command may replace or remove: an earlier output of the same kind, an empty file, or the file that
 * it was asked to edit. Never an input, nor any other file. See docs/commands.md. */
#ifndef TV_CLI_OUTPUT_H
#define TV_CLI_OUTPUT_H

#include "cli/files.h"

typedef enum {
    TV_OUTPUT_NEW, /* replaces nothing */
    TV_OUTPUT_SARIF,
    TV_OUTPUT_JUNIT,
    TV_OUTPUT_OVERVIEW,
    TV_OUTPUT_BASELINE,
    TV_OUTPUT_EVIDENCE, /* traces, pages, proof reports and certificates */
    TV_OUTPUT_ARRAY,
    TV_OUTPUT_TRIAL,
    TV_OUTPUT_RUNNER, /* a bundle's `run` */
    TV_OUTPUT_BYTECODE,
    TV_OUTPUT_PAIR,
    TV_OUTPUT_CACHE,
    TV_OUTPUT_SEAL,
    TV_OUTPUT_INCOMPLETE, /* see cli/incomplete.h */
    TV_OUTPUT_RECOGNISED, /* the caller has found the file there to be its own */
} TvOutputKind;

/* From now on this process, and those that it forks, take no name of this file for an output. "-" is standard
 * input. */
void tv_protect_input(const char *path);

/* Changes nothing, so that a command can refuse before it starts its work. */
bool tv_may_write_output(TvOutputKind kind, const char *path, TvError *error);

bool tv_write_output(TvOutputKind kind, const char *path, const void *bytes, size_t length, TvError *error);

bool tv_is_output(TvOutputKind kind, const char *path);

/* Returns whether there was such an output. An empty file stays, and so does a link that led to the output.
 */
bool tv_remove_output(TvOutputKind kind, const char *path);

/* `original` is what tv_read_file gave. Fails if somebody has changed the file since. */
bool tv_edit_file(const TvFile *original, const void *bytes, size_t length, TvError *error);

#endif
