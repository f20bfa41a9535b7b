/* Decides whether rule instances cover all that is left of a pair. */
#ifndef TV_ENCODER_CHECK_SYNCHRONISED_H
#define TV_ENCODER_CHECK_SYNCHRONISED_H

#include "encoder/check/rules.h"

/* Its new sides follow those of the scope, which then has them too. */
TvRuleInstance tv_rule_instance(TvRuleScope *scope, const TvInstance *a, const TvInstance *b, TvGuess guess);

/* `race` must imply that both run, and have no side but theirs, which are 0 and 1. */
bool tv_is_synchronised(TvEncoding *encoding, const TvInstance *a, const TvInstance *b, TvRaceKind kind,
                        TvQuestion race);

/* The scope of the next rule instance: it shares no variable with those that cover the rest. */
static inline TvRuleScope tv_scope_after(TvEncoding *encoding, TvTerm uncovered) {
    return (TvRuleScope){encoding, uncovered->last_side > 1 ? uncovered->last_side : 1};
}

#endif
