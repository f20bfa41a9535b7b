/* docs/synchronisation.md, "Count", "Turn", "Claim" and "Last iteration". An arrival is an add of one fixed
 * step; give each a number. If every arrival is late or has a number of its own in [0, n), and any other
 * write is late, then the first n writes are arrivals with exactly the numbers in [0, n).
 *
 * With a step of 0 the arrivals set bits instead: a number is an arrival's operand, and n is a mask. */
#include "encoder/check/rules.h"

typedef struct {
    const TvRuleUse *rule;
    TvEncoding *encoding;
    const TvObservation *read;  /* of the counter */
    const TvObservation *rival; /* for the turn rule; NULL for the count rule */
} Count;

static bool sets_bits(const Count *count) {
    return tv_is_value(count->rule->guess.value, 0);
}

static int width_of(const Count *count) {
    return count->read->instance.access->footprint.element.bits;
}

static TvTerm in_mask(const Count *count, TvTerm bits) {
    return tv_bit_and(bits, count->rule->guess.total, width_of(count));
}

static bool may_arrive(const Count *count, const TvAccess *access) {
    return tv_is_atomic_update(access, sets_bits(count) ? TV_RMW_OR : TV_RMW_ADD);
}

static TvTerm number_of(const Count *count, const TvInstance *instance) {
    TvTerm index = tv_constant(count->encoding, instance->access->op->index);
    return tv_at(instance, tv_apply_hint(count->rule->guess.numbering, TV_TERMS(index)));
}

static TvTerm arrives(const Count *count, const TvInstance *write) {
    if (!may_arrive(count, write->access))
        return count->encoding->logic->falsehood;
    return tv_equal(tv_operand_value(count->encoding, write),
                    sets_bits(count) ? number_of(count, write) : count->rule->guess.value);
}

/* That a read shows every bit of the mask, none of which was set at launch. Its own count. */
static TvTerm shows_mask(const Count *count, const TvObservation *read, TvTerm initial) {
    TvTerm left = may_arrive(count, read->instance.access) ? tv_value_left(count->encoding, &read->instance)
                                                           : read->value;
    TvTerm mask = tv_wrap_unsigned(count->rule->guess.total, width_of(count));
    return tv_and(tv_is_zero(in_mask(count, initial)), tv_equal(in_mask(count, left), mask));
}

/* That a read of the counter shows n arrivals, its own among them. Wrapping only makes it show too few, and
 * if n - 1 steps do not wrap, a value behind the initial one comes after them. */
static TvTerm shows_total(const Count *count, const TvObservation *read) {
    TvTerm initial = tv_initial_value_at(count->encoding, &count->read->instance);
    if (sets_bits(count))
        return shows_mask(count, read, initial);
    const TvInt step = count->rule->guess.value->constant;
    TvTerm moved = tv_times(tv_subtract(read->value, initial), step < 0 ? -1 : 1);
    TvTerm before = tv_divide(moved, tv_constant(count->encoding, tv_abs(step)));
    TvTerm shown = tv_add(before, tv_indicator(arrives(count, &read->instance)));
    TvTerm farthest = tv_add(initial, tv_times(tv_plus(count->rule->guess.total, -1), step));
    TvTerm is_behind =
        tv_and(tv_not(tv_not_negative(moved)), tv_in_range(farthest, tv_signed_range(width_of(count))));
    return tv_or(tv_at_most(count->rule->guess.total, shown), is_behind);
}

static TvTerm is_late(const Count *count, const TvInstance *instance) {
    TvTerm late = count->encoding->logic->falsehood;
    const TvObservations reads = tv_observe(count->rule->scope, TV_HINT_READS, instance, NULL);
    TV_EACH (read, reads) {
        TvTerm is_here = tv_same_location(&read->instance, &count->read->instance);
        if (!tv_is_false(is_here))
            late = tv_or(late, tv_shows(read, tv_and(is_here, shows_total(count, read))));
    }
    return late;
}

static TvTerm is_numbered(const Count *count, const TvInstance *instance) {
    TvTerm number = number_of(count, instance);
    return sets_bits(count) ? tv_not(tv_is_zero(in_mask(count, number)))
                            : tv_below(number, count->rule->guess.total);
}

static TvTerm is_numbered_arrival(const Count *count, const TvInstance *instance) {
    return tv_and(arrives(count, instance), is_numbered(count, instance));
}

/* Holds whenever both run with one number. An inner counter may let only one of them go on. */
static TvTerm may_share_number(const Count *count, const TvInstance *a, const TvInstance *b) {
    TvTerm both_run = count->rule->nested_fail(count->rule, a, b, TV_RULE_CLAIM);
    TvTerm first = number_of(count, a), second = number_of(count, b);
    return tv_and(both_run, sets_bits(count) ? tv_not(tv_is_zero(tv_bit_and(first, second, width_of(count))))
                                             : tv_equal(first, second));
}

static TvTerm changes_counter(const Count *count, const TvInstance *write) {
    TvTerm touches = tv_may_touch(count->encoding, write, &count->read->instance);
    if (!may_arrive(count, write->access))
        return touches;
    TvTerm is_here = tv_same_location(&count->read->instance, write);
    return tv_and(touches, tv_not(tv_and(is_here, tv_is_zero(tv_operand_value(count->encoding, write)))));
}

/* Conditions 1, 2 and 4, of one write. */
static TvTerm breaks_count(const Count *count, TvAccess *access) {
    const TvInstance write = tv_any_instance(count->rule->scope, access), *read = &count->read->instance;
    TvTerm changes = changes_counter(count, &write);
    if (tv_is_false(changes))
        return changes;
    TvTerm is_arrival = tv_and(tv_same_location(read, &write), arrives(count, &write));
    TvTerm late = is_late(count, &write), as_early = is_numbered(count, &write);
    if (!count->rival)
        as_early = tv_and(as_early, tv_implies(may_share_number(count, &write, count->rule->a),
                                               tv_publishes(count->encoding, &write, count->rule->a)));
    TvTerm as_other_write = tv_and(late, is_numbered_arrival(count, read));
    return tv_and(changes, tv_not(tv_either(is_arrival, tv_or(late, as_early), as_other_write)));
}

/* A late arrival needs no number of its own, unless its number is to show that it is not late. */
static TvTerm needs_own_number(const Count *count, const TvInstance *write) {
    TvTerm needs = tv_or(tv_not(is_late(count, write)), tv_same_instance(write, &count->read->instance));
    if (count->rival)
        needs = tv_or(needs, tv_same_instance(write, &count->rival->instance));
    return tv_and(tv_and(needs, arrives(count, write)), changes_counter(count, write));
}

static TvTerm share_a_number(const Count *count, TvAccess *first, TvAccess *second) {
    const TvInstance a = tv_any_instance(count->rule->scope, first);
    const TvInstance b = tv_any_instance(count->rule->scope, second);
    TvTerm both = tv_and(needs_own_number(count, &a), needs_own_number(count, &b));
    return tv_and(tv_and(both, tv_not(tv_same_instance(&a, &b))), may_share_number(count, &a, &b));
}

/* `given` holds wherever the rule is relied on. */
static TvRuleInstance with_faults(const Count *count, TvTerm applies, TvTerm given) {
    TvRuleInstance instance = {.applies = applies};
    TvArena *arena = count->encoding->arena;
    const TvAccesses writes = tv_writes_near(count->encoding, count->read->instance.access);
    TV_EACH (access, writes)
        TV_PUSH(arena, instance.faults, tv_and(given, breaks_count(count, *access)));
    TV_EACH (access, writes)
        for (TvAccess **other = writes.items; other <= access; other++)
            if (may_arrive(count, *access) && may_arrive(count, *other))
                TV_PUSH(arena, instance.faults, tv_and(given, share_a_number(count, *access, *other)));
    return instance;
}

TvRuleInstance tv_count_rule(const TvRuleUse *rule) {
    const TvObservations reads = tv_observe(rule->scope, TV_HINT_READS, rule->b, rule->a);
    const TvObservation *read = rule->guess.first < reads.count ? &reads.items[rule->guess.first] : NULL;
    if (!read || !tv_acquires(read->instance.access) || !tv_is_number(rule->guess.value))
        return (TvRuleInstance){0};
    const Count count = {rule, rule->encoding, read, NULL};
    TvTerm follows_all = tv_or(shows_total(&count, read), is_late(&count, &read->instance));
    TvTerm applies = tv_and(follows_all, is_numbered(&count, rule->a));
    TvTerm runs = tv_and(tv_may_run(&read->instance), read->sequel);
    return with_faults(&count, tv_and(read->happened, tv_implies(runs, applies)), runs);
}

/* Holds only if two different reads of one location both happened. */
static TvTerm are_rivals(const TvObservation *a, const TvObservation *b) {
    TvTerm rivals = tv_and(tv_and(a->happened, b->happened), tv_same_location(&a->instance, &b->instance));
    return tv_and(rivals, tv_not(tv_same_instance(&a->instance, &b->instance)));
}

/* Of the first n writes, no two find one value, and only the last shows them all. */
static TvRuleInstance turn_rule(const TvRuleUse *rule, const TvObservation *a, const TvObservation *b) {
    const Count count = {rule, rule->encoding, a, b};
    TvTerm applies = tv_and(shows_total(&count, a), shows_total(&count, b));
    if (!sets_bits(&count)) {
        TvTerm lap = tv_constant(rule->encoding, tv_power_of_two(width_of(&count)));
        TvTerm fits = tv_at_most(tv_times(rule->guess.total, tv_abs(rule->guess.value->constant)), lap);
        applies = tv_or(applies, tv_and(fits, tv_equal(a->value, b->value)));
    }
    applies = tv_and(applies, is_numbered_arrival(&count, &a->instance));
    applies = tv_and(applies, is_numbered_arrival(&count, &b->instance));
    return with_faults(&count, tv_and(applies, are_rivals(a, b)), rule->encoding->logic->truth);
}

static TvTerm changes_value(TvEncoding *encoding, const TvObservation *update) {
    TvTerm left = tv_value_left(encoding, &update->instance);
    return left ? tv_not(tv_equal(left, update->value)) : encoding->logic->falsehood;
}

/* An update that finds a value and leaves another uses it up, unless some write produces it again. */
static TvRuleInstance claim_rule(const TvRuleUse *rule, const TvObservation *claim, TvObservations others) {
    TvEncoding *encoding = rule->encoding;
    TvTerm has_rival = encoding->logic->falsehood;
    TV_EACH (other, others) {
        TvTerm finds_same = tv_and(are_rivals(claim, other), tv_equal(claim->value, other->value));
        has_rival = tv_or(has_rival, tv_and(finds_same, changes_value(encoding, other)));
    }
    TvRuleInstance instance = {.applies = tv_and(has_rival, changes_value(encoding, claim))};
    const TvAccesses writes = tv_writes_near(encoding, claim->instance.access);
    TV_EACH (access, writes) {
        const TvInstance write = tv_any_instance(rule->scope, *access), *place = &claim->instance;
        TvTerm may =
            tv_implies(tv_same_location(place, &write), tv_may_produce(encoding, &write, claim->value));
        TV_PUSH(encoding->arena, instance.faults, tv_and(tv_may_touch(encoding, &write, place), may));
    }
    return instance;
}

TvRuleInstance tv_exclusion_rule(const TvRuleUse *rule) {
    const TvRuleGuess guess = rule->guess;
    if (guess.kind == TV_RULE_LAST_ITERATION) {
        TvTerm both = tv_iterations_go_on(rule->encoding, rule->a, NULL);
        both = tv_and(both, tv_iterations_go_on(rule->encoding, rule->b, NULL));
        return (TvRuleInstance){.applies = tv_not(both)};
    }
    const TvObservations firsts = tv_observe(rule->scope, TV_HINT_UPDATES, rule->a, NULL);
    const TvObservations seconds = tv_observe(rule->scope, TV_HINT_UPDATES, rule->b, NULL);
    if (guess.first >= firsts.count || guess.second >= seconds.count)
        return (TvRuleInstance){0};
    if (guess.kind == TV_RULE_CLAIM)
        return claim_rule(rule, &firsts.items[guess.first], seconds);
    return tv_is_number(guess.value)
               ? turn_rule(rule, &firsts.items[guess.first], &seconds.items[guess.second])
               : (TvRuleInstance){0};
}
