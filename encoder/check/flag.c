/* The flag rule and its closure, the chain rule. */
#include "encoder/check/rules.h"

static TvTerm follows_own_store(TvEncoding *encoding, const TvInstance *read) {
    TvTerm follows = encoding->logic->falsehood;
    TvAccesses writes = tv_writes_near(encoding, read->access);
    TV_EACH (access, writes) {
        TvInstance store;
        if (tv_op_effect((*access)->op->code) != TV_EFFECT_WRITE || !tv_is_integer_atomic(*access) ||
            !tv_instance_beside(encoding, *access, read, &store))
            continue;
        TvTerm is_earlier = tv_lane_precedes(encoding, &store, read);
        follows = tv_or(follows, tv_and(is_earlier, tv_same_location(&store, read)));
    }
    return follows;
}

/* Coherence: the initial value is out of reach after a store of the block's own, or a read that saw a change.
 */
static TvTerm may_read_initial(TvEncoding *encoding, const TvObservation *read) {
    TvTerm initial = tv_initial_value_at(encoding, &read->instance), may = tv_equal(read->value, initial);
    may = tv_and(may, tv_not(follows_own_store(encoding, &read->instance)));
    TvObservations earlier = tv_observations_before(encoding, &read->instance, NULL);
    TV_EACH (seen, earlier) {
        if (seen->instance.access == read->instance.access)
            continue;
        TvTerm is_here = tv_and(seen->happened, tv_same_location(&seen->instance, &read->instance));
        may = tv_and(may, tv_implies(is_here, tv_equal(seen->value, initial)));
    }
    return may;
}

static TvTerm may_be_unordered(TvEncoding *encoding, const TvInstance *earlier, const TvObservation *read,
                               TvRelay relay);

/* An update of any ordering hands on the releases before it, so it is as good as the write that it found. */
static TvTerm hands_on_nothing(TvEncoding *encoding, const TvInstance *earlier, const TvInstance *write) {
    if (!tv_is_integer_atomic(write->access) || !tv_returns_value(write->access))
        return encoding->logic->truth;
    return may_be_unordered(encoding, earlier,
                            &(TvObservation){*write, .value = tv_value_found(encoding, write)}, NULL);
}

/* That some write which need not follow `earlier` may have left what the read saw. */
static TvTerm may_read_stranger(TvEncoding *encoding, const TvInstance *earlier, const TvObservation *read,
                                TvRelay relay) {
    TvTerm may = encoding->logic->falsehood;
    TvAccesses writes = tv_writes_near(encoding, read->instance.access);
    TV_EACH (access, writes) {
        TvInstance write = tv_new_instance(encoding, *access);
        TvTerm touches = tv_may_touch(encoding, &write, &read->instance);
        if (tv_is_false(touches))
            continue;
        TvTerm is_unordered = tv_not(tv_publishes(encoding, &write, earlier));
        if (relay && tv_releases(*access))
            is_unordered = tv_and(is_unordered, relay(encoding, earlier, &write));
        if (relay)
            is_unordered = tv_and(is_unordered, hands_on_nothing(encoding, earlier, &write));
        TvTerm is_source = tv_and(tv_may_produce(encoding, &write, read->value), is_unordered);
        may = tv_or(may, tv_and(touches, tv_implies(tv_same_location(&read->instance, &write), is_source)));
    }
    return may;
}

static TvTerm may_be_unordered(TvEncoding *encoding, const TvInstance *earlier, const TvObservation *read,
                               TvRelay relay) {
    TvTerm may = may_read_initial(encoding, read);
    return tv_or(may, may_read_stranger(encoding, earlier, read, relay));
}

TvTerm tv_flag_rule_fails(TvEncoding *encoding, const TvInstance *earlier, const TvInstance *later,
                          TvRelay relay) {
    TvTerm fails = encoding->logic->truth;
    TvObservations reads = tv_observations_before(encoding, later, earlier);
    TV_EACH (read, reads) {
        if (!tv_acquires(read->instance.access))
            continue;
        TvTerm is_unordered = may_be_unordered(encoding, earlier, read, relay);
        TvTerm runs = tv_and(tv_may_run(&read->instance), read->sequel);
        fails = tv_and(fails, tv_implies(read->happened, tv_and(runs, is_unordered)));
    }
    return fails;
}

/* How a guessed flag or value stands to the release's own. */
typedef enum { AT_MOST = -1, EQUAL, AT_LEAST, ANY } Order;

/* The guess: whoever acquires such a value from such a flag comes after `earlier`. */
typedef struct {
    const TvInstance *earlier;
    const TvInstance *release; /* the one beside it; the guess is about its allocation */
    TvTerm threshold;
    Order flag_order, value_order;
} Guess;

static TvTerm is_ordered_as(Order order, TvTerm value, TvTerm reference) {
    TvTerm gap = tv_subtract(value, reference);
    return order == ANY     ? gap->logic->truth
           : order == EQUAL ? tv_is_zero(gap)
                            : tv_not_negative(tv_times(gap, order));
}

static bool is_cell_like(const TvAccess *access, const TvAccess *release) {
    int bits = release->footprint.element.bits;
    return access->origin == release->origin && access->footprint.element.bits == bits &&
           tv_is_value(tv_split_by_number(access->offset, bits).remainder, 0);
}

static TvTerm is_guessed(const Guess *guess, const TvInstance *instance, TvTerm value) {
    TvTerm flag = tv_at(instance, instance->access->offset);
    TvTerm is_flag =
        is_ordered_as(guess->flag_order, flag, tv_at(guess->release, guess->release->access->offset));
    return tv_and(is_flag, is_ordered_as(guess->value_order, value, guess->threshold));
}

static TvTerm has_seen_guessed(TvEncoding *encoding, const Guess *guess, const TvInstance *instance) {
    TvTerm seen = encoding->logic->falsehood;
    TvObservations reads = tv_observations_before(encoding, instance, guess->earlier);
    TV_EACH (read, reads) {
        if (!tv_acquires(read->instance.access) ||
            !is_cell_like(read->instance.access, guess->release->access))
            continue;
        TvTerm is_written = tv_not(may_read_initial(encoding, read));
        seen =
            tv_or(seen, tv_shows(read, tv_and(is_written, is_guessed(guess, &read->instance, read->value))));
    }
    return seen;
}

/* The step of the induction fails: this access leaves a guessed value without following `earlier`. */
static TvTerm belies_guess(TvEncoding *encoding, const Guess *guess, TvAccess *access) {
    TvInstance write = tv_new_instance(encoding, access);
    if (!is_cell_like(access, guess->release->access))
        return encoding->logic->truth;
    TvTerm value = tv_fresh_variable(encoding->logic, TV_ROLE_AUXILIARY, TV_ANY_INTEGER, "left");
    TvTerm is_ordered = tv_publishes(encoding, &write, guess->earlier);
    if (tv_releases(access))
        is_ordered = tv_or(is_ordered, has_seen_guessed(encoding, guess, &write));
    TvTerm leaves = tv_may_run(&write);
    leaves = tv_and(leaves, tv_may_produce(encoding, &write, value));
    return tv_and(tv_and(leaves, is_guessed(guess, &write, value)), tv_not(is_ordered));
}

static void add_way(TvEncoding *encoding, const Guess *guess, const TvInstance *later, TvWays *ways) {
    TvWay way = {.applies = has_seen_guessed(encoding, guess, later)};
    if (tv_is_false(way.applies))
        return;
    if (guess->value_order != ANY) /* a release that resets the flag starts no chain */
        way.applies = tv_and(
            way.applies, tv_not(tv_equal(guess->threshold, tv_initial_value_at(encoding, guess->release))));
    TvAccesses writes = tv_writes_near(encoding, guess->release->access);
    TV_EACH (access, writes)
        TV_PUSH(encoding->arena, way.faults, belies_guess(encoding, guess, *access));
    TV_PUSH(encoding->arena, *ways, way);
}

TvWays tv_ways_by_chain(TvEncoding *encoding, const TvInstance *earlier, const TvInstance *later) {
    static const Order orders[][2] = {{EQUAL, AT_LEAST}, {AT_LEAST, AT_LEAST}, {AT_MOST, AT_LEAST},
                                      {EQUAL, AT_MOST},  {AT_LEAST, ANY},      {AT_MOST, ANY}};
    TvWays ways = {0};
    TV_EACH (access, encoding->accesses) {
        TvInstance release;
        if (!tv_releases(*access) || (*access)->origin->count ||
            !tv_instance_beside(encoding, *access, earlier, &release) ||
            tv_is_false(tv_publishes(encoding, &release, earlier)))
            continue;
        TvTerm threshold = tv_value_left(encoding, &release);
        for (size_t i = 0; threshold && i < TV_COUNT_OF(orders); i++)
            add_way(encoding, &(Guess){earlier, &release, threshold, orders[i][0], orders[i][1]}, later,
                    &ways);
    }
    return ways;
}
