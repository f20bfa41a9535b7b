/* docs/synchronisation.md, "Flag", "Relay" and "Flag induction". `a` is the earlier access. */
#include "encoder/check/rules.h"

/* Coherence: the initial value is out of reach after a store of the block's own, or a read that saw another.
 */
static TvTerm may_read_initial(const TvRuleScope *scope, const TvObservation *read) {
    TvEncoding *encoding = scope->encoding;
    TvTerm initial = tv_initial_value_at(encoding, &read->instance), may = tv_equal(read->value, initial);
    const TvAccesses writes = tv_writes_near(encoding, read->instance.access);
    TV_EACH (access, writes) {
        TvInstance store;
        if (tv_op_effect((*access)->op->code) == TV_EFFECT_WRITE && tv_is_integer_atomic(*access) &&
            tv_instance_beside(encoding, *access, &read->instance, &store))
            may = tv_and(may, tv_not(tv_and(tv_lane_precedes(encoding, &store, &read->instance),
                                            tv_same_location(&store, &read->instance))));
    }
    const TvObservations earlier = tv_reads_before(scope, &read->instance, NULL);
    TV_EACH (seen, earlier)
        if (seen->instance.access != read->instance.access) {
            TvTerm is_here = tv_and(seen->happened, tv_same_location(&seen->instance, &read->instance));
            may = tv_and(may, tv_implies(is_here, tv_equal(seen->value, initial)));
        }
    return may;
}

/* That the read may have seen the initial value, or one left by a write that need not follow `a`. In a relay
 * a release may follow it by another rule, and any update is as good as the write that it found. */
static TvTerm may_be_unordered(const TvRule *rule, const TvObservation *read, size_t nesting) {
    TvEncoding *encoding = rule->scope->encoding;
    TvTerm may = may_read_initial(rule->scope, read);
    const TvAccesses writes = tv_writes_near(encoding, read->instance.access);
    TV_EACH (access, writes) {
        const TvInstance write = tv_any_instance(rule->scope, *access);
        TvTerm touches = tv_may_touch(encoding, &write, &read->instance);
        if (tv_is_false(touches))
            continue;
        TvTerm is_stranger = tv_not(tv_publishes(encoding, &write, rule->a));
        if (tv_releases(*access))
            is_stranger = tv_and(
                is_stranger, rule->nested_rules_fail(rule->scope, rule->a, &write, nesting, TV_RULE_FLAG));
        if (nesting && tv_is_integer_atomic(*access) && tv_returns_value(*access)) {
            const TvObservation update = {write, .value = tv_value_found(encoding, &write)};
            is_stranger = tv_and(is_stranger, may_be_unordered(rule, &update, 0));
        }
        TvTerm is_source = tv_and(tv_may_produce(encoding, &write, read->value), is_stranger);
        may = tv_or(may, tv_and(touches, tv_implies(tv_same_location(&read->instance, &write), is_source)));
    }
    return may;
}

TvRuleInstance tv_flag_rule(const TvRule *rule) {
    TvTerm fails = rule->scope->encoding->logic->truth;
    const TvObservations reads = tv_reads_before(rule->scope, rule->b, rule->a);
    TV_EACH (read, reads)
        if (tv_acquires(read->instance.access)) {
            TvTerm is_unordered = may_be_unordered(rule, read, rule->guess.nesting);
            TvTerm runs = tv_and(tv_may_run(&read->instance), read->sequel);
            fails = tv_and(fails, tv_implies(read->happened, tv_and(runs, is_unordered)));
        }
    return (TvRuleInstance){.applies = tv_not(fails)};
}

/* The flags are the aligned elements of one allocation and width, so an offset names one. */
static bool is_flag(const TvRule *rule, TvAccess *access) {
    const TvAccess *model = rule->scope->encoding->accesses.items[rule->guess.first];
    const int bits = model->footprint.element.bits;
    tv_locate(rule->scope->encoding, access);
    return access->origin && access->origin == model->origin && !access->origin->count &&
           access->footprint.element.bits == bits &&
           tv_is_value(tv_split_by_number(access->offset, bits).remainder, 0);
}

static TvTerm is_in_set(const TvRule *rule, const TvInstance *flag, TvTerm value) {
    return tv_apply_hint(rule->guess.set, TV_TERMS(value, tv_at(flag, flag->access->offset)));
}

static TvTerm has_acquired_from_set(const TvRule *rule, const TvInstance *instance) {
    TvTerm has = rule->scope->encoding->logic->falsehood;
    const TvObservations reads = tv_reads_before(rule->scope, instance, rule->a);
    TV_EACH (read, reads)
        if (tv_acquires(read->instance.access) && is_flag(rule, read->instance.access)) {
            TvTerm is_written = tv_not(may_read_initial(rule->scope, read));
            has =
                tv_or(has, tv_shows(read, tv_and(is_written, is_in_set(rule, &read->instance, read->value))));
        }
    return has;
}

/* The step fails: this access produces a pair of the set without following `a`. */
static TvTerm breaks_induction(const TvRule *rule, TvAccess *access) {
    TvEncoding *encoding = rule->scope->encoding;
    if (!is_flag(rule, access))
        return encoding->logic->truth;
    const TvInstance write = tv_any_instance(rule->scope, access);
    TvTerm left = tv_variable(encoding->logic, TV_ROLE_AUXILIARY, TV_ANY_INTEGER, "left@induction");
    left = tv_copy_on_side(left, rule->scope->sides);
    TvTerm is_ordered = tv_publishes(encoding, &write, rule->a);
    if (tv_releases(access))
        is_ordered = tv_or(is_ordered, has_acquired_from_set(rule, &write));
    TvTerm leaves = tv_and(tv_may_run(&write), tv_may_produce(encoding, &write, left));
    return tv_and(tv_and(leaves, is_in_set(rule, &write, left)), tv_not(is_ordered));
}

TvRuleInstance tv_flag_induction_rule(const TvRule *rule) {
    TvEncoding *encoding = rule->scope->encoding;
    if (rule->guess.first >= encoding->accesses.count)
        return (TvRuleInstance){0};
    TvRuleInstance instance = {.applies = has_acquired_from_set(rule, rule->b)};
    TV_EACH (write, encoding->accesses) {
        bool is_near = false;
        TV_EACH (read, encoding->accesses)
            is_near = is_near || (tv_writes(*write) && tv_acquires(*read) && is_flag(rule, *read) &&
                                  tv_may_share_allocation(encoding, *read, *write));
        if (is_near && !tv_is_false(instance.applies))
            TV_PUSH(encoding->arena, instance.faults, breaks_induction(rule, *write));
    }
    return instance;
}
