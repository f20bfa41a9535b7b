/* Bringing the folder's `.pair` files up to date, or finding that they are not. */
#ifndef TV_CLI_CAPTURE_PAIRS_H
#define TV_CLI_CAPTURE_PAIRS_H

#include "cli/capture/settle.h"

/* After the kernels. `claimed` gets the files' names. */
void tv_settle_pairs(TvCapture *capture, const TvCatch *catch, TvMap *claimed);

#endif
