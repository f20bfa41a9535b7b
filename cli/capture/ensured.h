/* Offers each `unconfirmed` clause to the kernels that wrote its arrays, and notes those that they ensure. */
#ifndef TV_CLI_CAPTURE_ENSURED_H
#define TV_CLI_CAPTURE_ENSURED_H

#include "cli/capture/settle.h"

/* Once every dump and contract is settled. Rewrites the contracts' `ensured` keys. */
void tv_settle_ensured(TvCapture *capture, const TvCatch *catch);

#endif
