/* What a pass rests on beyond the usual, in a few words. None is escaped yet. */
#ifndef TV_REPORT_CAVEATS_H
#define TV_REPORT_CAVEATS_H

#include "report/groups.h"
#include "report/phrases.h"

/* Of those records that pass; each once. */
TvLines tv_caveats(TvArena *arena, TvRecords records);

/* "proofs by contract: 30 traced, 2 observed, 5 written", or "" where nothing was proved. */
const char *tv_phrase_bases(TvArena *arena, const json_t *records);

#endif
