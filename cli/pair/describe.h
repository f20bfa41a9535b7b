/* What was found in a composition, in the terms of its two launches. */
#ifndef TV_CLI_PAIR_DESCRIBE_H
#define TV_CLI_PAIR_DESCRIBE_H

#include "cli/pair/open.h"
#include "report/json.h"

json_t *tv_describe_own_launch(const TvLoadedPair *open, const TvLaunch *joined, size_t side);

/* Rewrites what tv_record_race made of it, and attaches the source lines. */
void tv_describe_pair_race(const TvLoadedPair *open, const TvRace *race, json_t *described);

#endif
