/* docs/synchronisation.md, "Lock". A take is an acquiring update that finds the free value and leaves
 * another. If every write that leaves the free value is a release that follows a take of its own, then at
 * most one take is outstanding, and each take follows the release of the one before. */
#include "encoder/check/rules.h"

/* The lock never holds a value outside the guessed set, by induction on its writes. */
static TvTerm is_possible(const TvRule *rule, TvTerm value) {
    return value ? tv_apply_hint(rule->guess.set, TV_TERMS(value))
                 : tv_boolean(rule->guess.set->logic, tv_is_true(rule->guess.set));
}

static TvTerm is_take(const TvRule *rule, const TvObservation *read) {
    TvEncoding *encoding = rule->scope->encoding;
    const TvAccess *access = read->instance.access;
    TvTerm left = tv_acquires(access) && tv_writes(access) ? tv_value_left(encoding, &read->instance) : NULL;
    if (!left)
        return encoding->logic->falsehood;
    TvTerm takes =
        tv_and(tv_equal(read->value, rule->guess.value), tv_not(tv_equal(left, rule->guess.value)));
    return tv_and(read->happened, tv_implies(is_possible(rule, read->value), takes));
}

/* Whether the access is a release of one lane whose own takes are by this operation. All parts of the rule
 * agree on that, since the request is about the access alone. */
static bool is_taken_by(const TvRule *rule, TvAccess *access, const TvOp *taker) {
    if (!tv_releases(access) || tv_type_lanes(access->op->roles.target->type) != 1)
        return false;
    const TvRuleScope scope = {rule->scope->encoding, 0};
    const TvInstance release = tv_first_instance(scope.encoding, access);
    const TvTerms hint = tv_ask_about((TvTopic){scope, &release, NULL}, TV_HINT_TAKER, (TvTerms){0});
    return hint.count && tv_is_value(hint.items[0], taker->index);
}

/* Sets the one instance of the access that has this take for its own, if there is one. */
static bool find_release(const TvRule *rule, TvAccess *access, const TvInstance *take, TvInstance *release) {
    return is_taken_by(rule, access, take->access->op) &&
           tv_instance_beside(rule->scope->encoding, access, take, release);
}

static TvTerm may_free(const TvRule *rule, const TvInstance *release, const TvInstance *take) {
    TvEncoding *encoding = rule->scope->encoding;
    return tv_and(tv_may_touch(encoding, release, take),
                  tv_may_produce(encoding, release, rule->guess.value));
}

/* Condition 2: it follows a take of its own, which no other release that frees has. */
static TvTerm is_proper_release(const TvRule *rule, const TvInstance *release, TvAccesses writes) {
    const TvObservations reads = tv_reads_before(rule->scope, release, NULL);
    TV_EACH (take, reads) {
        TvInstance own, second;
        if (!find_release(rule, release->access, &take->instance, &own) ||
            !tv_is_true(tv_same_instance(&own, release)))
            continue;
        TvTerm proper = tv_and(is_take(rule, take), tv_same_location(&take->instance, release));
        TV_EACH (other, writes)
            if (*other != release->access && find_release(rule, *other, &take->instance, &second))
                proper = tv_and(proper, tv_not(may_free(rule, &second, &take->instance)));
        return proper;
    }
    return rule->scope->encoding->logic->falsehood;
}

static TvTerm misuses(const TvRule *rule, TvAccess *access, const TvInstance *lock, TvAccesses writes) {
    TvEncoding *encoding = rule->scope->encoding;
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

/* Condition 3: the take comes before the instance, and its release, if any, after. */
static TvTerm is_held(const TvRule *rule, const TvObservation *take, const TvInstance *instance,
                      TvAccesses writes) {
    TvTerm held = is_take(rule, take);
    TvInstance release;
    TV_EACH (access, writes)
        if (find_release(rule, *access, &take->instance, &release))
            held = tv_and(held, tv_implies(may_free(rule, &release, &take->instance),
                                           tv_precedes(rule->scope->encoding, instance, &release)));
    return held;
}

TvRuleInstance tv_lock_rule(const TvRule *rule) {
    TvEncoding *encoding = rule->scope->encoding;
    const TvObservations firsts = tv_reads_before(rule->scope, rule->a, NULL),
                         seconds = tv_reads_before(rule->scope, rule->b, NULL);
    if (rule->guess.first >= firsts.count)
        return (TvRuleInstance){0};
    const TvObservation *first = &firsts.items[rule->guess.first];
    const TvInstance *lock = &first->instance;
    const TvAccesses writes = tv_writes_near(encoding, lock->access);
    TvTerm has_rival = encoding->logic->falsehood;
    TV_EACH (second, seconds) {
        TvTerm is_rival = tv_and(tv_same_location(lock, &second->instance),
                                 tv_not(tv_same_instance(lock, &second->instance)));
        if (!tv_is_false(is_rival))
            has_rival = tv_or(has_rival, tv_and(is_rival, is_held(rule, second, rule->b, writes)));
    }
    TvRuleInstance instance = {.applies = tv_and(has_rival, is_held(rule, first, rule->a, writes))};
    TV_PUSH(encoding->arena, instance.faults, tv_not(is_possible(rule, tv_initial_value_at(encoding, lock))));
    TV_EACH (access, writes)
        TV_PUSH(encoding->arena, instance.faults, misuses(rule, *access, lock, writes));
    return instance;
}
