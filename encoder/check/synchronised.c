/* docs/synchronisation.md, "What is checked". */
#include "encoder/check/synchronised.h"

#include "base/error.h"

/* Moves past the next guess. False at the end, and at one that is ill formed. */
static bool take_guess(TvTerms *hints, TvGuess *guess) {
    if (hints->count < TV_TERMS_PER_GUESS)
        return false;
    const TvTerm *term = hints->items;
    *hints = (TvTerms){hints->items + TV_TERMS_PER_GUESS, hints->count - TV_TERMS_PER_GUESS, 0};
    *guess = (TvGuess){(TvRuleKind)tv_index_in(term[0], TV_RULE_KIND_COUNT),
                       tv_is_value(term[1], 1),
                       tv_index_in(term[2], TV_MAX_NESTING),
                       tv_index_in(term[3], SIZE_MAX),
                       tv_index_in(term[4], SIZE_MAX),
                       term[5],
                       term[6],
                       term[7],
                       term[8]};
    return guess->kind < TV_RULE_KIND_COUNT && tv_is_formula(guess->set) && !tv_is_formula(guess->value) &&
           !tv_is_formula(guess->total) && !tv_is_formula(guess->numbering);
}

static TvTerm nested_rules_fail(TvRuleScope *scope, const TvInstance *a, const TvInstance *b, size_t nesting,
                                TvRuleKind kind) {
    TvLogic *logic = scope->encoding->logic;
    TvTerm all = logic->truth;
    if (!nesting)
        return all;
    TvTerms hints =
        tv_ask_about((TvTopic){*scope, a, b}, TV_HINT_NESTED_RULES, TV_TERMS(tv_number(logic, nesting)));
    for (TvGuess guess;
         take_guess(&hints, &guess) && guess.kind >= kind && guess.nesting < nesting && !guess.is_reversed;) {
        const TvRuleInstance instance = tv_rule_instance(scope, a, b, guess);
        all = tv_and(all, tv_implies(instance.applies, tv_any(logic, instance.faults)));
    }
    return all;
}

/* No iteration follows one that leaves its loop. */
static TvRuleInstance last_iteration_rule(const TvRule *rule) {
    TvEncoding *encoding = rule->scope->encoding;
    TvTerm first = tv_iterations_go_on(encoding, rule->a, NULL);
    return (TvRuleInstance){.applies = tv_not(tv_and(first, tv_iterations_go_on(encoding, rule->b, NULL)))};
}

TvRuleInstance tv_rule_instance(TvRuleScope *scope, const TvInstance *a, const TvInstance *b, TvGuess guess) {
    static TvRuleInstance (*const rules[TV_RULE_KIND_COUNT])(const TvRule *) = {
        [TV_RULE_LOCK] = tv_lock_rule,
        [TV_RULE_FLAG] = tv_flag_rule,
        [TV_RULE_FLAG_INDUCTION] = tv_flag_induction_rule,
        [TV_RULE_COUNT] = tv_count_rule,
        [TV_RULE_CLAIM] = tv_claim_rule,
        [TV_RULE_TURN] = tv_turn_rule,
        [TV_RULE_LAST_ITERATION] = last_iteration_rule};
    const TvRule rule = {scope, guess.is_reversed ? b : a, guess.is_reversed ? a : b, guess,
                         nested_rules_fail};
    const TvRuleInstance instance = rules[guess.kind](&rule);
    if (!instance.applies)
        return (TvRuleInstance){.applies = scope->encoding->logic->falsehood};
    TV_REQUIRE(instance.applies->last_side <= scope->sides);
    return instance;
}

bool tv_is_synchronised(TvEncoding *encoding, const TvInstance *a, const TvInstance *b, TvRaceKind kind,
                        TvQuestion race) {
    TvTerm races = tv_all(encoding->logic, race.formulas), uncovered = encoding->logic->truth;
    TvRuleScope scope = tv_scope_after(encoding, uncovered);
    TV_REQUIRE(races->last_side <= scope.sides);
    TvTerms hints =
        tv_ask_about((TvTopic){scope, a, b}, TV_HINT_RULES, TV_TERMS(races, tv_constant(encoding, kind)));
    for (TvGuess guess; take_guess(&hints, &guess); scope = tv_scope_after(encoding, uncovered)) {
        const TvRuleInstance instance = tv_rule_instance(&scope, a, b, guess);
        TV_EACH (fault, instance.faults)
            if (!tv_has_refutation(encoding, race, tv_and(uncovered, tv_and(instance.applies, *fault))))
                return false;
        uncovered = tv_and(uncovered, tv_not(instance.applies));
    }
    return tv_has_refutation(encoding, race, uncovered);
}
