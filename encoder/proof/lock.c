/* The lock rule. A take is an acquiring update that finds the free value and leaves another. If every write
 * that leaves the free value is a release that follows a take of its own, then at most one take is
 * outstanding, and each take follows the release of the one before. What the lock holds at launch does not
 * matter. */
#include "encoder/proof/rules.h"

typedef struct {
    TvEncoding *encoding;
    TvTerm free_value;     /* a number */
    const TvAccess *model; /* an access to the lock's allocation */
} Lock;

static bool can_take(const Lock *lock, const TvAccess *access) {
    return tv_acquires(access) && tv_op_effect(access->op->code) == TV_EFFECT_UPDATE &&
           access->origin->unknown == lock->model->origin->unknown;
}

static TvTerm is_take(const Lock *lock, const TvObservation *read) {
    TvTerm left = tv_value_left(lock->encoding, &read->instance);
    if (!left)
        return lock->encoding->logic->falsehood;
    TvTerm finds_free = tv_and(read->happened, tv_equal(read->value, lock->free_value));
    return tv_and(finds_free, tv_not(tv_equal(left, lock->free_value)));
}

/* A release's own take: of the nearest operation before it that can take, in the same passes of the release's
 * loops. Different instances of one release therefore have different takes. NULL where there is none. */
static const TvObservation *take_of(const Lock *lock, const TvInstance *release) {
    const TvObservation *own = NULL;
    if (!tv_releases(release->access) || tv_type_lanes(release->access->op->roles.target->type) != 1)
        return NULL;
    TvObservations reads = tv_observations_before(lock->encoding, release, NULL);
    TV_EACH (read, reads) {
        const TvAccess *access = read->instance.access;
        TvInstance beside;
        if (can_take(lock, access) && access->op->index < release->access->op->index &&
            (!own || access != own->instance.access) &&
            tv_instance_beside(lock->encoding, (TvAccess *)release->access, &read->instance, &beside) &&
            tv_is_true(tv_same_instance(&beside, release)))
            own = read;
    }
    return own;
}

/* That a release by this access may run whose own take is the given one. Sets the release's instance. */
static TvTerm may_free(const Lock *lock, TvAccess *access, const TvInstance *take, TvInstance *release) {
    TvEncoding *encoding = lock->encoding;
    TvInstance any = tv_first_instance(encoding, access);
    const TvObservation *own = take_of(lock, &any);
    if (!own || own->instance.access->op != take->access->op ||
        !tv_instance_beside(encoding, access, take, release))
        return encoding->logic->falsehood;
    TvTerm runs = tv_may_run(release);
    runs = tv_and(runs, tv_overlap_of(encoding, take, release));
    return tv_and(runs, tv_may_produce(encoding, release, lock->free_value));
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

static TvTerm is_misused(const Lock *lock, const TvInstance *take) {
    TvEncoding *encoding = lock->encoding;
    TvTerm misused = encoding->logic->falsehood;
    TvAccesses writes = tv_writes_near(encoding, take->access);
    TV_EACH (access, writes) {
        TvInstance write = tv_new_instance(encoding, *access);
        TvTerm is_fine = encoding->logic->falsehood;
        if (tv_is_integer_atomic(*access)) {
            TvTerm frees = tv_may_produce(encoding, &write, lock->free_value);
            is_fine = tv_implies(frees, is_proper_release(lock, &write, writes));
            is_fine = tv_and(tv_same_location(take, &write), is_fine);
        }
        TvTerm touches = tv_may_run(&write);
        touches = tv_and(touches, tv_overlap_of(encoding, take, &write));
        misused = tv_or(misused, tv_and(touches, tv_not(is_fine)));
    }
    return misused;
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

static TvTerm lock_fails(const Lock *lock, const TvInstance *a, const TvInstance *b) {
    TvTerm fails = lock->encoding->logic->truth;
    TvObservations firsts = tv_observations_before(lock->encoding, a, NULL),
                   seconds = tv_observations_before(lock->encoding, b, NULL);
    TV_EACH (first, firsts)
        TV_EACH (second, seconds) {
            if (!can_take(lock, first->instance.access) || !can_take(lock, second->instance.access))
                continue;
            TvTerm both = is_held(lock, first, a);
            both = tv_and(both, is_held(lock, second, b));
            both = tv_and(both, tv_same_location(&first->instance, &second->instance));
            fails = tv_and(fails, tv_implies(both, is_misused(lock, &first->instance)));
        }
    return fails;
}

/* The free value is what some release leaves, or else zero. */
TvTerms tv_lock_rule_failures(TvEncoding *encoding, const TvInstance *a, const TvInstance *b) {
    TvTerms failures = {0};
    TV_EACH (access, encoding->accesses) {
        if (!tv_releases(*access))
            continue;
        TvInstance release = tv_first_instance(encoding, *access);
        TvTerm left = tv_operand_value(encoding, &release);
        Lock lock = {encoding,
                     tv_is_number(left) && !tv_is_atomic_add(*access) ? left : tv_constant(encoding, 0),
                     *access};
        if (take_of(&lock, &release))
            TV_PUSH(encoding->arena, failures, lock_fails(&lock, a, b));
    }
    return failures;
}
