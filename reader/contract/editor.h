/* A contract's text, with the places of its keys, for changing some lines and leaving the rest as they are.
 */
#ifndef TV_READER_CONTRACT_EDITOR_H
#define TV_READER_CONTRACT_EDITOR_H

#include "base/text.h"
#include "model/ir.h"
#include "reader/yaml.h"

/* The text has "\n" for its line ends and ends with one. Lines count from 1. */
typedef struct {
    TvYamlFile file;
    TvText text;
    const TvYaml *document; /* out of date after each change */
} TvEditor;

TvEditor tv_open_editor(const TvText *contract, const char *path, TvError *error);

/* With the contract's own line ends. UTF-16 becomes UTF-8. */
void tv_close_editor(const TvEditor *editor, TvText *contract);

/* Reads the text again, and adds a document if none serves the entry. */
bool tv_find_edited_document(TvEditor *editor, const TvFunction *entry);

bool tv_find_key(const TvEditor *editor, const char *name, size_t *key);
size_t tv_key_before_new_one(const TvEditor *editor);

/* Whether it, or its value, is written elsewhere, under an anchor. */
bool tv_key_is_borrowed(const TvEditor *editor, size_t key);

const char *tv_next_line(const char *line);
const char *tv_line_start(const TvEditor *editor, int line);
const char *tv_indentation(const TvEditor *editor, const TvYaml *node);

/* After the last line that belongs to what starts on line `first`. Comments and blank lines below it belong
 * to what starts on line `next`. */
const char *tv_end_of_lines(const TvEditor *editor, int first, int next);
const char *tv_end_of_key(const TvEditor *editor, size_t key);

void tv_replace_span(TvEditor *editor, const char *start, const char *end, const char *replacement);

static inline void tv_insert(TvEditor *editor, const char *at, const char *addition) {
    tv_replace_span(editor, at, at, addition);
}

/* Names and paths from a dump must not end the line, or the quotes. */
const char *tv_printable(TvArena *arena, const char *text, const char *unsafe, bool may_have_accents);

#endif
