/* docs/synchronisation.md, "Lock". If every write that leaves the free value is a release that follows a take
 * of its own, then at most one take is outstanding, and each take follows the release of the one before. */
#include "encoder/check/rules.h"

/* The lock never holds a value outside the guessed set, by induction on its writes. */
static TvTerm is_possible(const TvRuleUse *rule, TvTerm value) {
    TvTerm set = rule->guess.set;
    return value ? tv_apply_hint(set, TV_TERMS(value)) : tv_boolean(set->logic, tv_is_true(set));
}

static TvTerm is_take(const TvRuleUse *rule, const TvObservation *read) {
    TvTerm left = tv_value_left(rule->encoding, &read->instance), vacant = rule->guess.value;
    if (!left || !tv_acquires(read->instance.access))
        return rule->encoding->logic->falsehood;
    TvTerm takes = tv_and(tv_equal(read->value, vacant), tv_not(tv_equal(left, vacant)));
    return tv_and(read->happened, tv_implies(is_possible(rule, read->value), takes));
}

/* Sets the one release by the access that has this take for its own, if there is one. All parts of the rule
 * agree on the operation that such a take belongs to, since the request is about the access alone. */
static bool find_release(TvEncoding *encoding, TvAccess *access, const TvInstance *take, TvInstance *found) {
    if (!tv_releases(access) || tv_type_lanes(access->op->roles.target->type) != 1)
        return false;
    const TvInstance any = tv_first_instance(encoding, access);
    const TvTerms taker = tv_ask_about((TvTopic){{encoding, 0}, &any, NULL}, TV_HINT_TAKER, (TvTerms){0});
    return taker.count && tv_is_value(taker.items[0], take->access->op->index) &&
           tv_instance_beside(encoding, access, take, found);
}

static TvTerm may_free(const TvRuleUse *rule, const TvInstance *release, const TvInstance *take) {
    TvTerm frees = tv_may_produce(rule->encoding, release, rule->guess.value);
    return tv_and(frees, tv_may_touch(rule->encoding, release, take));
}

/* Condition 2: it follows a take of its own, which no other release that frees has. */
static TvTerm is_proper_release(const TvRuleUse *rule, const TvInstance *release, TvAccesses writes) {
    const TvObservations reads = tv_observe(rule->scope, TV_HINT_READS, release, NULL);
    TV_EACH (take, reads) {
        TvInstance own, second;
        if (!find_release(rule->encoding, release->access, &take->instance, &own) ||
            !tv_is_true(tv_same_instance(&own, release)))
            continue;
        TvTerm proper = tv_and(is_take(rule, take), tv_same_location(&take->instance, release));
        TV_EACH (other, writes)
            if (*other != release->access && find_release(rule->encoding, *other, &take->instance, &second))
                proper = tv_and(proper, tv_not(may_free(rule, &second, &take->instance)));
        return proper;
    }
    return rule->encoding->logic->falsehood;
}

static TvTerm misuses(const TvRuleUse *rule, TvAccess *access, const TvInstance *lock, TvAccesses writes) {
    TvEncoding *encoding = rule->encoding;
    const TvInstance write = tv_any_instance(rule->scope, access);
    TvTerm touches = tv_may_touch(encoding, &write, lock);
    if (!tv_is_integer_atomic(access) || tv_is_false(touches))
        return touches;
    TvTerm keeps = is_possible(rule, tv_value_left(encoding, &write));
    if (tv_returns_value(access))
        keeps = tv_implies(is_possible(rule, tv_value_found(encoding, &write)), keeps);
    TvTerm frees = tv_may_produce(encoding, &write, rule->guess.value);
    TvTerm is_fine = tv_and(tv_implies(frees, is_proper_release(rule, &write, writes)), keeps);
    return tv_and(touches, tv_not(tv_and(is_fine, tv_same_location(lock, &write))));
}

/* Condition 3: the take comes before `by`, and its release, if any, after. */
static TvTerm is_held(const TvRuleUse *rule, const TvObservation *take, const TvInstance *by,
                      TvAccesses writes) {
    TvTerm held = is_take(rule, take);
    TvInstance release;
    TV_EACH (access, writes)
        if (find_release(rule->encoding, *access, &take->instance, &release))
            held = tv_and(held, tv_implies(may_free(rule, &release, &take->instance),
                                           tv_precedes(rule->encoding, by, &release)));
    return held;
}

TvRuleInstance tv_lock_rule(const TvRuleUse *rule) {
    TvEncoding *encoding = rule->encoding;
    const TvObservations firsts = tv_observe(rule->scope, TV_HINT_READS, rule->a, NULL);
    const TvObservations seconds = tv_observe(rule->scope, TV_HINT_READS, rule->b, NULL);
    if (rule->guess.first >= firsts.count)
        return (TvRuleInstance){0};
    const TvObservation *first = &firsts.items[rule->guess.first];
    const TvInstance *lock = &first->instance;
    const TvAccesses writes = tv_writes_near(encoding, lock->access);
    TvTerm has_rival = encoding->logic->falsehood;
    TV_EACH (second, seconds) {
        TvTerm is_other = tv_not(tv_same_instance(lock, &second->instance));
        TvTerm is_rival = tv_and(is_other, tv_same_location(lock, &second->instance));
        has_rival = tv_or(has_rival, tv_and(is_rival, is_held(rule, second, rule->b, writes)));
    }
    TvRuleInstance instance = {.applies = tv_and(has_rival, is_held(rule, first, rule->a, writes))};
    TV_PUSH(encoding->arena, instance.faults, tv_not(is_possible(rule, tv_initial_value_at(encoding, lock))));
    TV_EACH (access, writes)
        TV_PUSH(encoding->arena, instance.faults, misuses(rule, *access, lock, writes));
    return instance;
}
