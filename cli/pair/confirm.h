/* A pair of launches on its way to the GPU. */
#ifndef TV_CLI_PAIR_CONFIRM_H
#define TV_CLI_PAIR_CONFIRM_H

#include "cli/confirm.h"
#include "cli/pair/open.h"

/* Of joined launches. The interpreter runs all of the first and then all of the second, and the GPU runs them
 * at once. */
json_t *tv_confirm_pair(const TvArguments *arguments, const TvLoadedPair *open, TvConfirmation confirmation);

/* For a job whose pair is proved: its recorded launches, if each kernel also passes alone. */
json_t *tv_confirm_proved_pair(TvArena *arena, const TvJob *job, const char *label);

#endif
