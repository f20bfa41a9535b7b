/* docs/synchronisation.md, "Flag", "Relay" and "Flag induction". `a` is the earlier access. */
#include "encoder/check/rules.h"

/* By coherence, the initial value is out of reach after an own store, or a read that saw another value. */
static TvTerm may_read_initial(const TvRuleUse *rule, const TvInstance *read) {
    TvEncoding *encoding = rule->encoding;
    TvTerm initial = tv_initial_value_at(encoding, read), is_past = encoding->logic->falsehood;
    const TvAccesses writes = tv_writes_near(encoding, read->access);
    TvInstance store;
    TV_EACH (access, writes)
        if (tv_op_effect((*access)->op->code) == TV_EFFECT_WRITE && tv_is_integer_atomic(*access) &&
            tv_instance_beside(encoding, *access, read, &store))
            is_past = tv_or(is_past,
                            tv_and(tv_lane_precedes(encoding, &store, read), tv_same_location(&store, read)));
    const TvObservations earlier = tv_observe(rule->scope, TV_HINT_READS, read, NULL);
    TV_EACH (seen, earlier) {
        TvTerm is_here = tv_and(seen->happened, tv_same_location(&seen->instance, read));
        if (seen->instance.access != read->access)
            is_past = tv_or(is_past, tv_and(is_here, tv_not(tv_equal(seen->value, initial))));
    }
    return tv_and(tv_equal(tv_value_found(encoding, read), initial), tv_not(is_past));
}

/* That the read may have seen the initial value, or one left by a write that need not follow `a`. In a relay
 * a release may follow it by another rule, and any update is as good as the write that it found. */
static TvTerm may_be_unordered(const TvRuleUse *rule, const TvInstance *read, bool is_relay) {
    TvEncoding *encoding = rule->encoding;
    TvTerm may = may_read_initial(rule, read), value = tv_value_found(encoding, read);
    const TvAccesses writes = tv_writes_near(encoding, read->access);
    TV_EACH (access, writes) {
        const TvInstance write = tv_any_instance(rule->scope, *access);
        TvTerm touches = tv_may_touch(encoding, &write, read);
        if (tv_is_false(touches))
            continue;
        TvTerm is_stranger = tv_not(tv_publishes(encoding, &write, rule->a));
        if (is_relay && tv_releases(*access))
            is_stranger = tv_and(is_stranger, rule->nested_fail(rule, rule->a, &write, TV_RULE_FLAG));
        if (is_relay && tv_is_integer_atomic(*access) && tv_returns_value(*access))
            is_stranger = tv_and(is_stranger, may_be_unordered(rule, &write, false));
        TvTerm is_source = tv_and(tv_may_produce(encoding, &write, value), is_stranger);
        may = tv_or(may, tv_and(touches, tv_implies(tv_same_location(read, &write), is_source)));
    }
    return may;
}

TvRuleInstance tv_flag_rule(const TvRuleUse *rule) {
    TvTerm applies = rule->encoding->logic->falsehood;
    const TvObservations reads = tv_observe(rule->scope, TV_HINT_READS, rule->b, rule->a);
    TV_EACH (read, reads)
        if (tv_acquires(read->instance.access)) {
            TvTerm fails = may_be_unordered(rule, &read->instance, rule->guess.nesting > 0);
            applies = tv_or(applies, tv_shows(read, tv_not(tv_and(tv_may_run(&read->instance), fails))));
        }
    return (TvRuleInstance){.applies = applies};
}

/* The flags are the aligned elements of one allocation and width, so an offset names one. */
static bool is_flag(const TvRuleUse *rule, TvAccess *access) {
    const TvAccess *model = rule->encoding->accesses.items[rule->guess.first];
    const int bits = access->footprint.element.bits;
    tv_locate(rule->encoding, access);
    return access->origin && access->origin == model->origin && !access->origin->count &&
           !tv_offset_may_wrap(access) && bits == model->footprint.element.bits &&
           tv_is_value(tv_split_by_number(access->offset, bits).remainder, 0);
}

static TvTerm is_in_set(const TvRuleUse *rule, const TvInstance *flag, TvTerm value) {
    return tv_apply_hint(rule->guess.set, TV_TERMS(value, tv_at(flag, flag->access->offset)));
}

static TvTerm has_acquired_from_set(const TvRuleUse *rule, const TvInstance *instance) {
    TvTerm has = rule->encoding->logic->falsehood;
    const TvObservations reads = tv_observe(rule->scope, TV_HINT_READS, instance, rule->a);
    TV_EACH (read, reads)
        if (tv_acquires(read->instance.access) && is_flag(rule, read->instance.access)) {
            TvTerm is_member = is_in_set(rule, &read->instance, read->value);
            has = tv_or(has,
                        tv_shows(read, tv_and(is_member, tv_not(may_read_initial(rule, &read->instance)))));
        }
    return has;
}

/* The step fails: this access produces a pair of the set without following `a`. An update that finds one
 * passes on the releases before it. */
static TvTerm breaks_induction(const TvRuleUse *rule, TvAccess *access) {
    if (!is_flag(rule, access))
        return rule->encoding->logic->truth;
    const TvInstance write = tv_any_instance(rule->scope, access);
    const int bits = access->footprint.element.bits;
    TvTerm left = tv_variable(rule->encoding->logic, TV_ROLE_AUXILIARY, tv_signed_range(bits),
                              tv_format(rule->encoding->arena, "left@induction%d", bits));
    left = tv_copy_on_side(left, rule->scope->sides);
    TvTerm is_ordered = tv_publishes(rule->encoding, &write, rule->a);
    if (tv_releases(access))
        is_ordered = tv_or(is_ordered, has_acquired_from_set(rule, &write));
    if (tv_is_integer_atomic(access) && tv_op_effect(access->op->code) == TV_EFFECT_UPDATE) {
        TvTerm finds_member = is_in_set(rule, &write, tv_value_found(rule->encoding, &write));
        is_ordered = tv_or(is_ordered, tv_and(finds_member, tv_not(may_read_initial(rule, &write))));
    }
    TvTerm leaves = tv_and(tv_may_run(&write), tv_may_produce(rule->encoding, &write, left));
    return tv_and(tv_and(leaves, is_in_set(rule, &write, left)), tv_not(is_ordered));
}

TvRuleInstance tv_flag_induction_rule(const TvRuleUse *rule) {
    TvEncoding *encoding = rule->encoding;
    if (rule->guess.first >= encoding->accesses.count)
        return (TvRuleInstance){0};
    TvRuleInstance instance = {.applies = has_acquired_from_set(rule, rule->b)};
    TV_EACH (write, encoding->accesses)
        TV_EACH (read, encoding->accesses)
            if (tv_writes(*write) && tv_acquires(*read) && is_flag(rule, *read) &&
                tv_may_share_allocation(encoding, *read, *write)) {
                TV_PUSH(encoding->arena, instance.faults, breaks_induction(rule, *write));
                break;
            }
    return instance;
}
