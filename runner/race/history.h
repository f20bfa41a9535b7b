/* Sets of events that share their structure, so that a token can hold all that happens before it at a cost
 * that does not grow with the length of a loop. */
#ifndef TV_RUNNER_RACE_HISTORY_H
#define TV_RUNNER_RACE_HISTORY_H

#include "base/arena.h"

enum { TV_MAX_EVENTS = 1 << 26 };

/* A zeroed history is empty. Events come in words of 64: the highest word is here, the others in a trie. */
typedef struct {
    uint32_t trie, word;
    uint64_t bits;
} TvHistory;

typedef struct TvHistories TvHistories;

TvHistories *tv_histories_new(TvArena *arena);
size_t tv_histories_bytes(const TvHistories *histories);
uint64_t tv_take_history_work(TvHistories *histories); /* since the last call */

bool tv_history_has(const TvHistories *histories, TvHistory history, uint32_t event);
TvHistory tv_history_union(TvHistories *histories, TvHistory a, TvHistory b);
TvHistory tv_history_with(TvHistories *histories, TvHistory history, uint32_t event);

#endif
