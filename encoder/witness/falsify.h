/* Looks for launches in which the interpreter shows something. Only what it shows is ever reported. */
#ifndef TV_ENCODER_WITNESS_FALSIFY_H
#define TV_ENCODER_WITNESS_FALSIFY_H

#include "encoder/search/pair.h"
#include "encoder/search/valuation.h"
#include "model/replay.h"

typedef struct {
    TvEncoding *encoding;
    TvReplayer replay;
    unsigned checks;
    bool follows_divisions;  /* a zero divisor that reaches no address may still be an undefined value */
    TvRaces races;           /* one for each pair of operations, kind and `data_dependent` */
    TvViolations violations; /* one for each operation and kind */
    const char *obstacle;    /* why the last candidate came to nothing, or NULL */
} TvFalsifier;

bool tv_is_event_of(const TvEvent *event, const TvAccess *access);
bool tv_has_race(const TvFalsifier *falsifier, const TvPair *pair);
bool tv_has_unaccepted_race(const TvFalsifier *falsifier, const TvPair *pair);

/* Each adds what it finds to `races`. */
void tv_falsify_pair(TvFalsifier *falsifier, const TvPair *pair);
void tv_sample_launches(TvFalsifier *falsifier, const TvPair *pair, int count);
void tv_sample_schedules(TvFalsifier *falsifier, int count);
void tv_replay_recorded_launches(TvFalsifier *falsifier);
void tv_replay_small_launches(TvFalsifier *falsifier);

/* Whether a brief search shows the race at a launch that meets the condition. */
bool tv_still_races(TvFalsifier falsifier, const TvPair *pair, TvTerm condition);

/* Makes the question linear. Its factors are 1 in attempt 0 and 2 in the last; between, those of the grid
 * are 2. */
enum { TV_FIXING_ATTEMPTS = 3 };
enum { TV_FIXING_LARGE = TV_FIXING_ATTEMPTS }; /* one more, whose products overflow 32 bits */
void tv_falsify_with_factors_fixed(TvFalsifier *falsifier, const TvPair *pair, int attempt);

/* The formulas for such an attempt; none if they have no factors. */
TvTerms tv_with_factors_fixed(TvEncoding *encoding, TvTerms formulas, int attempt);

/* The different blocks of the instances. */
TvBlocks tv_blocks_of(TvArena *arena, TvValuation *model, const TvInstance *instances, size_t count);

/* False where a replay with that budget could not get to the instances' iterations. */
bool tv_is_within_reach(TvValuation *model, const TvInstance *instances, size_t count, uint64_t work);

/* Whether the launch gives the real contents of every array that an address or a branch may depend on. */
bool tv_is_whole_record(const TvEncoding *encoding, const TvLaunch *recorded);

/* Whether some launch meets all assumptions and the formula. "Satisfiable" means that one was exhibited. */
TvAnswer tv_exhibit_launch(TvEncoding *encoding, TvTerm formula);

#endif
