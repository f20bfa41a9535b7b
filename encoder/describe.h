/* Puts what the prover found into words, in the contract's names. */
#ifndef TV_ENCODER_DESCRIBE_H
#define TV_ENCODER_DESCRIBE_H

#include "encoder/search/pair.h"

/* Appends to a proof that may already speak of other launches. */
void tv_describe_proof(TvEncoding *encoding, const TvObligations *obligations, TvProof *proof);

/* Sets how each event's element follows from its block, iterations and lane. */
void tv_describe_race(TvEncoding *encoding, TvRace *race);

/* Sets the reason and the advice, for a pair that is neither discharged nor shown to race. */
void tv_describe_doubt(TvEncoding *encoding, const TvPair *pair, const char *obstacle, TvVerdict *verdict);

void tv_describe_violation(TvEncoding *encoding, TvViolation *violation);

const char *tv_array_name(const TvAccess *access);

#endif
