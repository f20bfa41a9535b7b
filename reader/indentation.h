/* YAML forbids tabs in indentation. A file that indents by tabs alone is read all the same, with a tab stop
 * at every second column. */
#ifndef TV_READER_INDENTATION_H
#define TV_READER_INDENTATION_H

#include "base/text.h"

/* The first line that has each in its indentation, or 0. Comments and empty lines do not count. */
typedef struct {
    int tab_line, space_line;
} TvIndentation;

TvIndentation tv_survey_indentation(const TvText *text);

/* Where spaces indent too, the width of a tab is unknown, so a line of content that a tab indents keeps it.
 */
TvText tv_expand_tabs(const TvText *text);

/* `changed`, indented by tabs alone if `original` is. */
TvText tv_indented_like(const TvText *original, const TvText *changed);

#endif
