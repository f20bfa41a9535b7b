/* The count rule. Give each add of 1 to a location a number. If the adds have different numbers, and each
 * either has one in [0, n) or waits for a count of n, then the first n adds have exactly the numbers in
 * [0, n), and whoever acquires a count of n or more follows them all. */
#include "encoder/kernel/loop.h"
#include "encoder/kernel/value.h"
#include "encoder/proof/rules.h"

enum { MAX_NUMBERINGS = 12 };

typedef struct {
    TvEncoding *encoding;
    const TvInstance *earlier;
    const TvObservation *read;
    TvAccess *arrival;     /* the add that the numbering was guessed from */
    TvTerm initial, total; /* the latter is n */
    TvTerm numbering;      /* of a block and the arrival's passes */
} Count;

static TvTerm adds_one(TvEncoding *encoding, const TvInstance *write) {
    return tv_is_atomic_add(write->access) ? tv_is_zero(tv_plus(tv_operand_value(encoding, write), -1))
                                           : encoding->logic->falsehood;
}

/* How many adds a read knows to be done, its own among them. */
static TvTerm count_seen(const Count *count, const TvObservation *read) {
    return tv_add(tv_subtract(read->value, count->initial),
                  tv_indicator(adds_one(count->encoding, &read->instance)));
}

/* An instance outside the arrival's loops counts as its first pass. */
static TvTerm number_of(const Count *count, const TvInstance *instance) {
    TvSubstitution substitution = tv_substitution(count->encoding->logic);
    tv_bind_all(&substitution, count->encoding->block, tv_block_of(instance));
    for (size_t i = 0; i < count->arrival->passes.count; i++) {
        TvTerm pass = count->arrival->passes.items[i];
        bool is_shared = i < instance->access->passes.count && instance->access->passes.items[i] == pass;
        tv_bind(&substitution, pass,
                is_shared ? instance->place.items[TV_GRID_AXES + i] : tv_constant(count->encoding, 0));
    }
    return tv_substitute(&substitution, count->numbering);
}

static TvTerm is_numbered(const Count *count, const TvInstance *instance) {
    return tv_below(number_of(count, instance), count->total);
}

static TvTerm waits_for_total(const Count *count, const TvInstance *write) {
    TvTerm waits = count->encoding->logic->falsehood;
    TvObservations reads = tv_observations_before(count->encoding, write, NULL);
    TV_EACH (read, reads) {
        TvTerm is_here = tv_and(read->happened, tv_same_location(&read->instance, &count->read->instance));
        if (!tv_is_false(is_here))
            waits = tv_or(waits, tv_and(is_here, tv_at_most(count->total, count_seen(count, read))));
    }
    return waits;
}

static TvTerm changes_counter(const Count *count, const TvInstance *write) {
    TvEncoding *encoding = count->encoding;
    TvTerm changes = tv_may_run(write);
    changes = tv_and(changes, tv_overlap_of(encoding, &count->read->instance, write));
    if (!tv_is_atomic_add(write->access))
        return changes;
    TvTerm is_here = tv_same_location(&count->read->instance, write);
    return tv_and(changes, tv_not(tv_and(is_here, tv_is_zero(tv_operand_value(encoding, write)))));
}

/* Anything but an add, a reset say, may only come after the read, which must then be a numbered add itself.
 */
static TvTerm breaks_count(const Count *count, const TvInstance *write) {
    TvEncoding *encoding = count->encoding;
    const TvInstance *read = &count->read->instance;
    TvTerm is_add = tv_and(tv_same_location(read, write), adds_one(encoding, write));
    TvTerm is_late = waits_for_total(count, write);
    TvTerm is_wanted = tv_equal(number_of(count, write), number_of(count, count->earlier));
    TvTerm is_fine_add = tv_and(tv_or(is_numbered(count, write), is_late),
                                tv_implies(is_wanted, tv_publishes(encoding, write, count->earlier)));
    TvTerm read_is_early = tv_and(adds_one(encoding, read), is_numbered(count, read));
    return tv_and(changes_counter(count, write),
                  tv_not(tv_either(is_add, is_fine_add, tv_and(is_late, read_is_early))));
}

static TvTerm share_a_number(const Count *count, TvAccess *first, TvAccess *second) {
    TvInstance a = tv_new_instance(count->encoding, first), b = tv_new_instance(count->encoding, second);
    TvTerm both = changes_counter(count, &a);
    both = tv_and(both, changes_counter(count, &b));
    TvTerm number = number_of(count, &a);
    return tv_and(tv_and(both, tv_not(tv_same_instance(&a, &b))), tv_equal(number, number_of(count, &b)));
}

static TvTerm count_fails(const Count *count) {
    TvEncoding *encoding = count->encoding;
    TvTerm is_reached = tv_at_most(count->total, count_seen(count, count->read));
    TvTerm broken = tv_not(tv_and(is_reached, is_numbered(count, count->earlier)));
    TvAccesses writes = tv_writes_near(encoding, count->read->instance.access);
    TV_EACH (access, writes) {
        TvInstance write = tv_new_instance(encoding, *access);
        broken = tv_or(broken, breaks_count(count, &write));
        for (TvAccess **other = writes.items; other <= access; other++)
            if (tv_is_atomic_add(*access) && tv_is_atomic_add(*other))
                broken = tv_or(broken, share_a_number(count, *access, *other));
    }
    return tv_implies(count->read->happened, tv_and(tv_may_run(&count->read->instance), broken));
}

static void add_guess(TvTerms *guesses, TvTerm guess) {
    if (guess && !tv_terms_contain(*guesses, guess) && guesses->count < MAX_NUMBERINGS)
        TV_PUSH(guess->logic->arena, *guesses, guess);
}

/* The block ids and passes that the counter's address leaves free, as one number; and what a division in that
 * address, or in the arrival's guard, leaves over. */
static TvTerms guess_numberings(TvEncoding *encoding, const TvAccess *arrival) {
    TvTerm free = tv_constant(encoding, 0), size = tv_constant(encoding, 1);
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++)
        if (!tv_mentions(arrival->offset, encoding->block.items[axis])) {
            free = tv_add(free, tv_multiply(size, encoding->block.items[axis]));
            size = tv_multiply(size, encoding->grid.items[axis]);
        }
    TvTerms guesses = {0};
    TvTerm guard = tv_all(encoding->logic, tv_facts_of_kind(arrival->context, TV_FACT_GIVEN));
    TvTerms parts = tv_subterms(tv_and(guard, tv_is_zero(arrival->offset)));
    add_guess(&guesses, free);
    const TvOp *loop = tv_enclosing_loop(arrival->op);
    if (loop) {
        add_guess(&guesses,
                  tv_add(free, tv_multiply(size, arrival->passes.items[arrival->passes.count - 1])));
        add_guess(&guesses, tv_loop(encoding, loop)->counter);
    }
    TV_EACH (part, parts)
        if (((*part)->kind == TV_TERM_DIVIDE || (*part)->kind == TV_TERM_MODULO) &&
            ((*part)->roles & TV_INSTANCE_ROLES))
            add_guess(&guesses, ((*part)->kind == TV_TERM_DIVIDE ? tv_modulo : tv_divide)(
                                    (*part)->arguments[0], (*part)->arguments[1]));
    for (size_t i = 0, count = guesses.count; i < count; i++)
        add_guess(&guesses, tv_plus(guesses.items[i], -1));
    return guesses;
}

/* What the read saw, or a bound that the later access needs it to have reached. */
static TvTerms guess_totals(const Count *count, const TvInstance *later) {
    TvTerms guesses = {0}, conditions = {0};
    TvTerm seen = count_seen(count, count->read);
    tv_add_conjuncts(&conditions, tv_may_run(later));
    TV_EACH (condition, conditions)
        if ((*condition)->kind == TV_TERM_NOT_NEGATIVE &&
            tv_coefficient_of((*condition)->arguments[0], count->read->value) == 1)
            add_guess(&guesses, tv_subtract(seen, (*condition)->arguments[0]));
    if (!guesses.count)
        add_guess(&guesses, seen);
    return guesses;
}

static void add_failures(Count *count, const TvInstance *later, TvTerms *failures) {
    TvTerms totals = guess_totals(count, later),
            numberings = guess_numberings(count->encoding, count->arrival);
    TV_EACH (numbering, numberings)
        TV_EACH (total, totals) {
            count->numbering = *numbering;
            count->total = *total;
            TV_PUSH(count->encoding->arena, *failures, count_fails(count));
        }
}

TvTerms tv_count_rule_failures(TvEncoding *encoding, const TvInstance *earlier, const TvInstance *later) {
    TvTerms failures = {0};
    TvObservations reads = tv_observations_before(encoding, later, NULL);
    TV_EACH (read, reads) {
        TvAccesses writes = tv_acquires(read->instance.access)
                                ? tv_writes_near(encoding, read->instance.access)
                                : (TvAccesses){0};
        TV_EACH (arrival, writes) {
            if (!tv_is_atomic_add(*arrival) || !tv_releases(*arrival))
                continue;
            tv_locate(encoding, *arrival);
            Count count = {encoding, earlier, read, *arrival, tv_initial_value_at(encoding, &read->instance),
                           NULL,     NULL};
            add_failures(&count, later, &failures);
        }
    }
    return failures;
}
