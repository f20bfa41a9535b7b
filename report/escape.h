/* Names and paths come from dumps, so in every output they must stay text. */
#ifndef TV_REPORT_ESCAPE_H
#define TV_REPORT_ESCAPE_H

#include "base/arena.h"

typedef enum {
    TV_FOR_JSON,     /* only repairs what is not UTF-8 */
    TV_FOR_TERMINAL, /* the others also spell out control characters, so the result is one line */
    TV_FOR_XML,      /* and HTML; content or a quoted attribute */
    TV_FOR_MARKDOWN,
    TV_FOR_LATEX,
    TV_FOR_WORKFLOW_MESSAGE, /* of a GitHub Actions command; may have several lines */
    TV_FOR_WORKFLOW_PROPERTY,
    TV_FOR_URI,
} TvMedium;

const char *tv_escape(TvArena *arena, TvMedium medium, const char *text);

/* A short name of letters, digits, `_` and `-`, which cannot leave its folder. */
const char *tv_safe_file_name(TvArena *arena, const char *text);

#endif
