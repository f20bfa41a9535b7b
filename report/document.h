/* One text, set in Markdown or in LaTeX. Format strings and what the inline functions return are markup;
 * everything else must pass through one of those functions first. */
#ifndef TV_REPORT_DOCUMENT_H
#define TV_REPORT_DOCUMENT_H

#include "base/text.h"

typedef enum { TV_MARKDOWN, TV_LATEX } TvMarkup;

typedef struct {
    TvArena *arena;
    TvMarkup markup;
    TvText text;
    bool in_list;
} TvDocument;

const char *tv_plain(const TvDocument *document, const char *text); /* `..` within it is code */
const char *tv_code(const TvDocument *document, const char *text);
const char *tv_strong(const TvDocument *document, const char *markup);

TvDocument tv_document_begin(TvArena *arena, TvMarkup markup);
void tv_title(TvDocument *document, const char *markup);
void tv_heading(TvDocument *document, const char *markup);
__attribute__((format(printf, 2, 3))) void tv_paragraph(TvDocument *document, const char *format, ...);
__attribute__((format(printf, 2, 3))) void tv_list_item(TvDocument *document, const char *format, ...);
const char *tv_document_end(TvDocument *document);

#endif
