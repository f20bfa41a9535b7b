/* docs/synchronisation.md, "Claim". An update that finds a value and leaves another uses that value up: a
 * second update can find it only if some write has left it again. */
#include "encoder/check/rules.h"

static TvTerm changes_value(TvEncoding *encoding, const TvObservation *update) {
    TvTerm left = tv_value_left(encoding, &update->instance);
    return left ? tv_not(tv_equal(left, update->value)) : encoding->logic->falsehood;
}

TvRuleInstance tv_claim_rule(const TvRule *rule) {
    TvEncoding *encoding = rule->scope->encoding;
    const TvObservations firsts = tv_updates_beside(rule->scope, rule->a),
                         seconds = tv_updates_beside(rule->scope, rule->b);
    if (rule->guess.first >= firsts.count)
        return (TvRuleInstance){0};
    const TvObservation *claim = &firsts.items[rule->guess.first];
    TvTerm has_rival = encoding->logic->falsehood;
    TV_EACH (second, seconds)
        has_rival = tv_or(has_rival, tv_and(tv_are_rivals(claim, second), changes_value(encoding, second)));
    TvRuleInstance instance = {.applies = tv_and(has_rival, changes_value(encoding, claim))};
    const TvAccesses writes = tv_writes_near(encoding, claim->instance.access);
    TV_EACH (access, writes) {
        const TvInstance write = tv_any_instance(rule->scope, *access);
        TvTerm leaves = tv_implies(tv_same_location(&claim->instance, &write),
                                   tv_may_produce(encoding, &write, claim->value));
        TV_PUSH(encoding->arena, instance.faults,
                tv_and(tv_may_touch(encoding, &write, &claim->instance), leaves));
    }
    return instance;
}
