/* Guesses at how a kernel synchronises: the terms of the rules in check/rules.h. None has to be right. */
#ifndef TV_ENCODER_SEARCH_PROTOCOL_H
#define TV_ENCODER_SEARCH_PROTOCOL_H

#include "encoder/check/rules.h"

typedef TV_LIST(TvRuleGuess) TvRuleGuesses;

/* What a guess's `nesting` asks for. A nested guess must ask for something earlier in this list. */
typedef enum {
    TV_NEST_NOTHING,
    TV_NEST_INNER_TURN,
    TV_NEST_EXCLUSION,
    TV_NEST_FLAG,
    TV_NEST_COUNT,
    TV_NEST_TWO_FLAGS
} TvNesting;

/* The likeliest first. For the rules with a direction, `a` is the earlier access. */
TvRuleGuesses tv_guess_locks(TvTopic topic);
TvRuleGuesses tv_guess_inductions(TvTopic topic);
TvRuleGuesses tv_guess_claims(TvTopic topic);
TvRuleGuesses tv_guess_counts(TvTopic topic);
TvRuleGuesses tv_guess_turns(TvTopic topic);
TvRuleGuesses tv_guess_inner_turns(TvTopic topic);

TvTerms tv_guesses_as_hint(TvEncoding *encoding, TvRuleGuesses guesses);

/* The answers to requests. */
TvTerms tv_guess_observations(const TvRequest *request);
TvTerms tv_guess_nested_rules(const TvRequest *request);
TvTerms tv_guess_taker(const TvRequest *request);
TvTerms tv_guess_ticket(TvEncoding *encoding, const TvRequest *request);

#endif
