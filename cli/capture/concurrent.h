/* Finding the launches that nothing orders and that share memory. docs/launches.md has the rules. */
#ifndef TV_CLI_CAPTURE_CONCURRENT_H
#define TV_CLI_CAPTURE_CONCURRENT_H

#include "cli/capture/execute.h"
#include "model/launch_pair.h"

enum { TV_MAX_CAUGHT_PAIRS = 256 }; /* of launches, for one pair of kernels */

/* A launch without contents. */
typedef struct {
    const TvRawLaunch *raw;
    const bool *is_zeroed; /* by slot: an integer array that was seen to hold only zeros */
} TvSeenLaunch;

typedef struct {
    TvSeenLaunch launches[TV_SIDES];
    const int64_t *offsets; /* as in TvRecordedPair */
} TvSeenPair;

typedef struct {
    size_t slots[TV_SIDES];
    bool is_same;
} TvSharedSlots;

/* All that are alike but for their sizes. */
typedef struct {
    const TvCaughtKernel *kernels[TV_SIDES];
    bool is_dependent; /* the second may still have no access before its wait */
    bool is_explored;  /* one of the kernels was never launched, and stands in for one that was */
    bool is_guess;     /* they share memory only if bare pointers reach as far as they might */
    const char *unseen;
    const char *other, *other_site; /* work that is no launch takes the second's place; or NULL */
    bool other_writes;
    TV_LIST(TvSharedSlots) shared;
    TV_LIST(TvSeenPair) seen; /* all different */
    bool has_more;
} TvCaughtPair;

typedef TV_LIST(TvCaughtPair *) TvCaughtPairs;

/* For each launch that the recorder tells of. */
void tv_find_concurrent(TvCatch *catch, const TvLiveLaunch *live);

/* For each TvRawWork. */
void tv_take_work(TvCatch *catch, const TvText *body);

/* Adds a pair that no test ran, if either may write what they share. See the tracer's overlaps.py. */
void tv_take_traced_pair(TvCatch *catch, const json_t *traced);

/* After the last. */
TvCaughtPairs tv_caught_pairs(const TvCatch *catch);

#endif
