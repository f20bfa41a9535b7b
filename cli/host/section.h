/* Writes a contract's `host` key from the cases that the tracer found. */
#ifndef TV_CLI_HOST_SECTION_H
#define TV_CLI_HOST_SECTION_H

#include "report/json.h"

/* What all cases say stands once. `cases` is not empty. */
const char *tv_host_section(TvArena *arena, const json_t *cases, const json_t *uncovered, const json_t *holes,
                            const json_t *doubts);

#endif
