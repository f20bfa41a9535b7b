/* The lock rule. A take is an acquiring update that finds the free value and leaves another. If every write
 * that leaves the free value is a release that follows a take of its own, then at most one take is
 * outstanding, and each take follows the release of the one before. What the lock holds at launch does not
 * matter. */
#include "encoder/check/rules.h"

typedef struct {
    TvEncoding *encoding;
    TvTerm free_value;     /* a number */
    TvTerm taken_value;    /* a guess at the only other value that it ever holds, or NULL */
    const TvAccess *model; /* an access to the lock's allocation */

    /* By the number of a release. Found once, since all parts of the rule must agree on them. */
    const TvAccess **takers;
} Lock;

static bool can_take(const Lock *lock, const TvAccess *access) {
    return tv_acquires(access) && tv_op_effect(access->op->code) == TV_EFFECT_UPDATE &&
           access->origin->symbol == lock->model->origin->symbol;
}

static TvTerm is_possible(const Lock *lock, TvTerm value) {
    if (!lock->taken_value)
        return lock->encoding->logic->truth;
    TvTerm is_free = tv_equal(value, lock->free_value);
    return tv_or(is_free, tv_equal(value, lock->taken_value));
}

static TvTerm is_take(const Lock *lock, const TvObservation *read) {
    TvTerm left = tv_value_left(lock->encoding, &read->instance);
    if (!left)
        return lock->encoding->logic->falsehood;
    TvTerm finds_free = tv_equal(read->value, lock->free_value);
    TvTerm takes = tv_and(finds_free, tv_not(tv_equal(left, lock->free_value)));
    return tv_and(read->happened, tv_implies(is_possible(lock, read->value), takes));
}

/* In the same iterations of the release's loops, so that different instances of a release have different
 * takes.
 */
static bool may_be_own(const Lock *lock, const TvObservation *read, const TvInstance *release) {
    TvInstance beside;
    return can_take(lock, read->instance.access) &&
           read->instance.access->op->index < release->access->op->index &&
           tv_instance_beside(lock->encoding, (TvAccess *)release->access, &read->instance, &beside) &&
           tv_is_true(tv_same_instance(&beside, release));
}

/* The nearest access before a release that can take the same lock, or NULL. */
static const TvAccess *find_taker(const Lock *lock, const TvAccess *access) {
    if (!tv_releases(access) || tv_type_lanes(access->op->roles.target->type) != 1)
        return NULL;
    const TvAccess *taker = NULL;
    TvInstance release = tv_first_instance(lock->encoding, (TvAccess *)access);
    TvObservations reads = tv_observations_before(lock->encoding, &release, NULL);
    TV_EACH (read, reads)
        if (may_be_own(lock, read, &release) && !tv_is_false(tv_same_location(&read->instance, &release)))
            taker = read->instance.access;
    return taker;
}

static const TvAccess *taker_of(const Lock *lock, const TvAccess *release) {
    const TvAccess *taker = lock->takers[release->number];
    return taker && can_take(lock, taker) ? taker : NULL;
}

/* A release's own take, or NULL. */
static const TvObservation *take_of(const Lock *lock, const TvInstance *release) {
    const TvAccess *taker = taker_of(lock, release->access);
    TvObservations reads =
        taker ? tv_observations_before(lock->encoding, release, NULL) : (TvObservations){0};
    TV_EACH (read, reads)
        if (read->instance.access == taker && may_be_own(lock, read, release))
            return read;
    return NULL;
}

/* That a release by this access may run whose own take is the given one. Sets the release's instance. */
static TvTerm may_free(const Lock *lock, TvAccess *access, const TvInstance *take, TvInstance *release) {
    TvEncoding *encoding = lock->encoding;
    const TvAccess *taker = taker_of(lock, access);
    if (!taker || taker->op != take->access->op || !tv_instance_beside(encoding, access, take, release))
        return encoding->logic->falsehood;
    TvTerm touches = tv_may_touch(encoding, release, take);
    return tv_and(touches, tv_may_produce(encoding, release, lock->free_value));
}

static TvTerm is_proper_release(const Lock *lock, const TvInstance *release, TvAccesses writes) {
    const TvObservation *own = take_of(lock, release);
    if (!own)
        return lock->encoding->logic->falsehood;
    TvTerm proper = is_take(lock, own);
    proper = tv_and(proper, tv_same_location(&own->instance, release));
    TV_EACH (other, writes) {
        TvInstance second;
        if (*other != release->access)
            proper = tv_and(proper, tv_not(may_free(lock, *other, &own->instance, &second)));
    }
    return proper;
}

/* The step of the induction by which the lock holds only its two values. */
static TvTerm keeps_values(const Lock *lock, const TvInstance *write) {
    TvEncoding *encoding = lock->encoding;
    if (!lock->taken_value)
        return encoding->logic->truth;
    TvTerm left = tv_value_left(encoding, write);
    if (!left)
        return encoding->logic->falsehood;
    TvTerm before = tv_returns_value(write->access) ? is_possible(lock, tv_value_found(encoding, write))
                                                    : encoding->logic->truth;
    return tv_implies(before, is_possible(lock, left));
}

static TvTerms misuses_of(const Lock *lock, const TvInstance *take) {
    TvEncoding *encoding = lock->encoding;
    TvTerms misuses = {0};
    TV_PUSH(encoding->arena, misuses, tv_not(is_possible(lock, tv_initial_value_at(encoding, take))));
    TvAccesses writes = tv_writes_near(encoding, take->access);
    TV_EACH (access, writes) {
        TvInstance write = tv_new_instance(encoding, *access);
        TvTerm touches = tv_may_touch(encoding, &write, take), is_fine = encoding->logic->falsehood;
        if (tv_is_integer_atomic(*access) && !tv_is_false(touches)) {
            TvTerm frees = tv_may_produce(encoding, &write, lock->free_value);
            is_fine = tv_implies(frees, is_proper_release(lock, &write, writes));
            is_fine = tv_and(is_fine, tv_same_location(take, &write));
            is_fine = tv_and(is_fine, keeps_values(lock, &write));
        }
        TV_PUSH(encoding->arena, misuses, tv_and(touches, tv_not(is_fine)));
    }
    return misuses;
}

/* The take comes before the instance, and its release, if any, after. */
static TvTerm is_held(const Lock *lock, const TvObservation *take, const TvInstance *instance) {
    TvTerm held = is_take(lock, take);
    TvAccesses writes = tv_writes_near(lock->encoding, take->instance.access);
    TV_EACH (access, writes) {
        TvInstance release;
        TvTerm frees = may_free(lock, *access, &take->instance, &release);
        if (!tv_is_false(frees))
            held = tv_and(held, tv_implies(frees, tv_precedes(lock->encoding, instance, &release)));
    }
    return held;
}

static void add_ways(const Lock *lock, const TvInstance *a, const TvInstance *b, TvWays *ways) {
    TvObservations firsts = tv_observations_before(lock->encoding, a, NULL),
                   seconds = tv_observations_before(lock->encoding, b, NULL);
    TV_EACH (first, firsts) {
        if (!can_take(lock, first->instance.access))
            continue;
        TvTerm has_rival = lock->encoding->logic->falsehood;
        TV_EACH (second, seconds) {
            TvTerm is_rival = tv_same_location(&first->instance, &second->instance);
            is_rival = tv_and(is_rival, tv_not(tv_same_instance(&first->instance, &second->instance)));
            if (can_take(lock, second->instance.access) && !tv_is_false(is_rival))
                has_rival = tv_or(has_rival, tv_and(is_rival, is_held(lock, second, b)));
        }
        TvTerm both = tv_and(has_rival, is_held(lock, first, a));
        if (!tv_is_false(both))
            TV_PUSH(lock->encoding->arena, *ways,
                    (TvWay){both, .faults = misuses_of(lock, &first->instance)});
    }
}

static TvTerm operand_if_number(TvEncoding *encoding, const TvAccess *access) {
    TvInstance instance = tv_first_instance(encoding, (TvAccess *)access);
    TvTerm operand = tv_operand_value(encoding, &instance);
    return tv_is_number(operand) ? operand : NULL;
}

/* What a release stores or swaps in, or else zero. */
static TvTerm guess_free_value(TvEncoding *encoding, const TvAccess *release) {
    bool leaves_operand = tv_op_effect(release->op->code) == TV_EFFECT_WRITE ||
                          release->op->code == TV_OP_ATOMIC_CAS_TKO ||
                          release->op->attributes.mode == TV_RMW_XCHG;
    TvTerm operand = leaves_operand ? operand_if_number(encoding, release) : NULL;
    return operand ? operand : tv_constant(encoding, 0);
}

static bool is_same_guess(const Lock *a, const Lock *b) {
    return a->free_value == b->free_value && a->taken_value == b->taken_value &&
           a->model->origin->symbol == b->model->origin->symbol;
}

/* A wait that ends on "not taken" has found the free value only if there is no third. */
TvWays tv_ways_by_lock(TvEncoding *encoding, const TvInstance *a, const TvInstance *b) {
    TvWays ways = {0};
    TV_LIST(Lock) guesses = {0};
    const TvAccess **takers = TV_NEW_ARRAY(encoding->arena, const TvAccess *, encoding->accesses.count);
    TV_EACH (access, encoding->accesses)
        takers[(*access)->number] = find_taker(&(Lock){encoding, .model = *access}, *access);
    TV_EACH (access, encoding->accesses) {
        Lock lock = {encoding, .model = *access, .takers = takers};
        const TvAccess *taker = taker_of(&lock, *access);
        for (int is_binary = 0; taker && is_binary < 2; is_binary++) {
            lock.free_value = guess_free_value(encoding, *access);
            lock.taken_value = is_binary ? operand_if_number(encoding, taker) : NULL;
            bool is_new = true;
            TV_EACH (guess, guesses)
                is_new = is_new && !is_same_guess(guess, &lock);
            TV_PUSH(encoding->arena, guesses, lock);
            if (is_new)
                add_ways(&lock, a, b, &ways);
        }
    }
    return ways;
}
