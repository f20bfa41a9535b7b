/* Looks for launches in which the interpreter shows something. Only what it shows is ever reported. */
#ifndef TV_ENCODER_WITNESS_HUNT_H
#define TV_ENCODER_WITNESS_HUNT_H

#include "encoder/proof/pair.h"
#include "model/replay.h"

typedef struct {
    TvEncoding *encoding;
    TvReplayer replay;
    TvRaces races;        /* one for each pair of operations, kind and `data_dependent` */
    const char *obstacle; /* why the last candidate came to nothing, or NULL */
} TvHunt;

bool tv_has_race(const TvHunt *hunt, const TvPair *pair);

/* Each adds what it finds to `races`. */
void tv_hunt_pair(TvHunt *hunt, const TvPair *pair);
void tv_sample_launches(TvHunt *hunt, const TvPair *pair, int count);
void tv_sample_schedules(TvHunt *hunt, int count);
void tv_replay_recorded_launches(TvHunt *hunt);
void tv_replay_small_launches(TvHunt *hunt);

/* Makes the question linear. Its factors are 1 in attempt 0 and 2 in the last; between, those of the grid
 * are 2. */
enum { TV_FIXING_ATTEMPTS = 3 };
void tv_hunt_with_factors_fixed(TvHunt *hunt, const TvPair *pair, int attempt);

/* The warnings that a few small launches happen to show. */
TvWarnings tv_sample_warnings(TvHunt *hunt);

/* The warnings of this kind from a launch in which the instance meets the formula; none if none was shown. */
TvWarnings tv_hunt_warning(TvHunt *hunt, const TvInstance *instance, TvTerm formula, TvWarningKind kind);

/* Whether some launch meets all assumptions and the formula. "Satisfiable" means that one was exhibited. */
TvAnswer tv_exhibit_launch(TvEncoding *encoding, TvTerm formula);

#endif
