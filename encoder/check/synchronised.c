/* docs/synchronisation.md, "What is checked". */
#include "base/error.h"
#include "encoder/check/alias.h"
#include "encoder/check/rules.h"

enum { MAX_NESTING = 8 };

static TvRuleGuess next_guess(TvEncoding *encoding, TvTerms *answer) {
    TvRuleGuess guess = {.kind = (TvRuleKind)tv_next_index(encoding, answer, TV_RULE_KIND_COUNT)};
    guess.is_reversed = tv_next_index(encoding, answer, 2);
    guess.nesting = tv_next_index(encoding, answer, MAX_NESTING);
    guess.first = tv_next_index(encoding, answer, SIZE_MAX);
    guess.second = tv_next_index(encoding, answer, SIZE_MAX);
    guess.set = tv_positive(tv_next_term(encoding, answer));
    guess.value = tv_next_term(encoding, answer);
    guess.total = tv_next_term(encoding, answer);
    guess.numbering = tv_next_term(encoding, answer);
    return guess;
}

static TvTerm nested_fail(const TvRuleUse *outer, const TvInstance *a, const TvInstance *b, TvRuleKind kind) {
    TvTerm all = outer->encoding->logic->truth, nesting = tv_constant(outer->encoding, outer->guess.nesting);
    if (!outer->guess.nesting)
        return all;
    TvTerms answer = tv_ask_about((TvTopic){*outer->scope, a, b}, TV_HINT_NESTED_RULES, TV_TERMS(nesting));
    while (answer.count) {
        const TvRuleGuess guess = next_guess(outer->encoding, &answer);
        if (guess.kind < kind || guess.is_reversed || guess.nesting >= outer->guess.nesting)
            continue;
        const TvRuleInstance instance = tv_rule_instance(outer->scope, a, b, guess);
        all = tv_and(all, tv_implies(instance.applies, tv_any(all->logic, instance.faults)));
    }
    return all;
}

TvRuleInstance tv_rule_instance(TvRuleScope *scope, const TvInstance *a, const TvInstance *b,
                                TvRuleGuess guess) {
    const TvInstance *earlier = guess.is_reversed ? b : a, *later = guess.is_reversed ? a : b;
    const TvRuleUse rule = {scope->encoding, scope, earlier, later, guess, nested_fail};
    const TvRuleInstance instance = guess.kind == TV_RULE_LOCK             ? tv_lock_rule(&rule)
                                    : guess.kind == TV_RULE_FLAG           ? tv_flag_rule(&rule)
                                    : guess.kind == TV_RULE_FLAG_INDUCTION ? tv_flag_induction_rule(&rule)
                                    : guess.kind == TV_RULE_COUNT          ? tv_count_rule(&rule)
                                                                           : tv_exclusion_rule(&rule);
    TV_REQUIRE(!instance.applies || instance.applies->last_side <= scope->sides);
    return instance.applies ? instance : (TvRuleInstance){.applies = scope->encoding->logic->falsehood};
}

bool tv_is_synchronised(TvEncoding *encoding, const TvInstance *a, const TvInstance *b, TvRaceKind kind,
                        TvQuestion race) {
    if (tv_may_differ_in_address(encoding, a->access, b->access))
        return false;
    TvTerm races = tv_all(encoding->logic, race.formulas), uncovered = encoding->logic->truth;
    const TvTopic topic = {tv_scope_after(encoding, uncovered), a, b};
    TV_REQUIRE(races->last_side <= topic.scope.sides);
    TvTerms answer = tv_ask_about(topic, TV_HINT_RULES, TV_TERMS(races, tv_constant(encoding, kind)));
    while (answer.count) {
        TvRuleScope scope = tv_scope_after(encoding, uncovered);
        const TvRuleInstance instance = tv_rule_instance(&scope, a, b, next_guess(encoding, &answer));
        TV_EACH (fault, instance.faults)
            if (!tv_has_refutation(encoding, race, tv_and(uncovered, tv_and(instance.applies, *fault))))
                return false;
        uncovered = tv_and(uncovered, tv_not(instance.applies));
    }
    return tv_has_refutation(encoding, race, uncovered);
}
