/* What the prover and the interpreter each say of one kernel. */
#ifndef TV_TESTS_LITMUS_OPINION_H
#define TV_TESTS_LITMUS_OPINION_H

#include "encoder/verify.h"

typedef struct {
    TvOutcome outcome; /* TV_ERROR also after a crash */
    bool is_race_seen; /* by the interpreter alone, at some recorded launch */
} TvOpinion;

/* With `proof_only`, the outcome is unknown where it would be a race. That puts the rules to the test:
 * otherwise they are never asked about a pair that races at a recorded launch. */
TvOpinion tv_opinion_of(const char *dump, const char *contract, TvVerifyOptions options);

/* The text with one weaker ordering, one narrower scope or one token less, in every way. */
typedef TV_LIST(const char *) TvDumps;
TvDumps tv_dump_weakenings(TvArena *arena, const char *dump);

#endif
