/* Gives a capture's kernels the contracts that python/hooks/tileverify_trace read off their wrappers. */
#ifndef TV_CLI_HOST_TRACES_H
#define TV_CLI_HOST_TRACES_H

#include "cli/capture/catch.h"

/* Sets `host` where the traces allow every recorded launch, and adds the specialisations that were explored.
 * Returns lines for the user, in order: what was not traced, not covered or never launched. */
TvNames tv_read_traces(TvCatch *catch);

#endif
