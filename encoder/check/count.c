/* The count rule and the turn rule. An arrival is an add of one fixed step; give each a number. If every
 * arrival either waits for a count of n or has a number of its own in [0, n), and any other write waits for
 * that count too, then the first n writes are arrivals with exactly the numbers in [0, n). Whoever acquires a
 * count of n or more follows them all, and no two of them find the same value. */
#include "encoder/check/rules.h"
#include "encoder/semantics/loop.h"
#include "encoder/semantics/value.h"

enum { MAX_GUESSES = 12 };

typedef struct {
    TvEncoding *encoding;
    const TvObservation *read;
    const TvInstance *earlier;  /* for the count rule */
    const TvObservation *rival; /* for the turn rule */
    TvAccess *arrival;          /* the add that the step and the numbering were guessed from */
    TvInt step;
    TvTerm initial, total; /* the latter is n */
    TvTerm numbering;      /* of a block, the arrival's iterations and `phase` */
    TvTerm phase;
    TvTerm given;     /* holds wherever the faults matter */
    bool is_by_group; /* the numbering is that of the blocks' groups */
    bool is_inner;    /* it serves the rule on another counter */
} Count;

static TvWays ways_by_turn(TvEncoding *encoding, const TvInstance *a, const TvInstance *b, bool is_inner);

/* Holds whenever both run. Of the blocks that meet at an inner counter, only one may go on to this one. */
static TvTerm may_both_run(const Count *count, const TvInstance *a, const TvInstance *b) {
    TvEncoding *encoding = count->encoding;
    return count->is_inner || !count->is_by_group ? encoding->logic->truth
                                                  : tv_all_fail(encoding, ways_by_turn(encoding, a, b, true));
}

static TvTerm arrives(const Count *count, const TvInstance *write) {
    return tv_is_atomic_add(write->access)
               ? tv_is_zero(tv_plus(tv_operand_value(count->encoding, write), -count->step))
               : count->encoding->logic->falsehood;
}

static int direction_of(const Count *count) {
    return count->step < 0 ? -1 : 1;
}

/* How many arrivals a read knows to be done if it finds this value, its own among them. A counter that has
 * wrapped only shows too few. */
static TvTerm count_at(const Count *count, const TvObservation *read, TvTerm value) {
    TvTerm distance = tv_times(tv_subtract(value, count->initial), direction_of(count));
    TvTerm before = tv_divide(distance, tv_constant(count->encoding, tv_abs(count->step)));
    return tv_add(before, tv_indicator(arrives(count, &read->instance)));
}

static TvTerm sees_total(const Count *count, const TvObservation *read) {
    return tv_at_most(count->total, count_at(count, read, read->value));
}

/* How many adds to the arrival's counter the kernel's text has before this operation. */
static TvInt phase_of(const Count *count, size_t index) {
    TvInt phase = 0;
    TV_EACH (access, count->encoding->accesses)
        if (tv_is_atomic_add(*access) && (*access)->origin == count->arrival->origin &&
            (*access)->op->index < index) {
            tv_locate(count->encoding, *access);
            phase += (*access)->offset == count->arrival->offset;
        }
    return phase;
}

/* An instance outside the arrival's loops counts as its first iteration. */
static TvTerm number_of(const Count *count, const TvInstance *instance) {
    TvSubstitution substitution = tv_substitution(count->encoding->logic);
    tv_bind_all(&substitution, count->encoding->block, tv_block_of(instance));
    tv_bind(&substitution, count->phase,
            tv_constant(count->encoding, phase_of(count, instance->access->op->index)));
    for (size_t i = 0; i < count->arrival->iterations.count; i++) {
        TvTerm iteration = count->arrival->iterations.items[i];
        bool is_shared =
            i < instance->access->iterations.count && instance->access->iterations.items[i] == iteration;
        tv_bind(&substitution, iteration,
                is_shared ? instance->place.items[TV_GRID_AXES + i] : tv_constant(count->encoding, 0));
    }
    return tv_substitute(&substitution, count->numbering);
}

static TvTerm is_numbered(const Count *count, const TvInstance *instance) {
    return tv_below(number_of(count, instance), count->total);
}

static TvTerm is_numbered_arrival(const Count *count, const TvInstance *instance) {
    TvTerm is_arrival = arrives(count, instance);
    return tv_and(is_arrival, is_numbered(count, instance));
}

static TvTerm waits_for_total(const Count *count, const TvInstance *instance) {
    TvTerm waits = count->encoding->logic->falsehood;
    TvObservations reads = tv_observations_before(count->encoding, instance, NULL);
    TV_EACH (read, reads) {
        TvTerm is_here = tv_same_location(&read->instance, &count->read->instance);
        if (!tv_is_false(is_here))
            waits = tv_or(waits, tv_shows(read, tv_and(is_here, sees_total(count, read))));
    }
    return waits;
}

static TvTerm changes_counter(const Count *count, const TvInstance *write) {
    TvTerm touches = tv_may_touch(count->encoding, write, &count->read->instance);
    if (!tv_is_atomic_add(write->access))
        return touches;
    TvTerm is_here = tv_same_location(&count->read->instance, write);
    return tv_and(touches, tv_not(tv_and(is_here, tv_is_zero(tv_operand_value(count->encoding, write)))));
}

/* The arrival with the number of `earlier` must publish it. */
static TvTerm is_fine_early_arrival(const Count *count, const TvInstance *write) {
    TvTerm is_fine = is_numbered(count, write);
    if (!count->earlier)
        return is_fine;
    TvTerm number = number_of(count, write), is_wanted = tv_equal(number, number_of(count, count->earlier));
    is_wanted = tv_and(is_wanted, may_both_run(count, write, count->earlier));
    return tv_and(is_fine, tv_implies(is_wanted, tv_publishes(count->encoding, write, count->earlier)));
}

/* Anything but an arrival, a reset say, must come after the read, which must then be among the first n
 * itself. */
static TvTerm breaks_count(const Count *count, const TvInstance *write) {
    const TvInstance *read = &count->read->instance;
    TvTerm changes = changes_counter(count, write);
    if (tv_is_false(changes))
        return changes;
    TvTerm is_arrival = tv_same_location(read, write);
    is_arrival = tv_and(is_arrival, arrives(count, write));
    TvTerm is_late = waits_for_total(count, write);
    TvTerm as_arrival = tv_or(is_late, is_fine_early_arrival(count, write));
    return tv_and(changes, tv_not(tv_either(is_arrival, as_arrival,
                                            tv_and(is_late, is_numbered_arrival(count, read)))));
}

/* A late arrival needs no number of its own, unless its number is to show that it is not late. */
static TvTerm needs_own_number(const Count *count, const TvInstance *write) {
    TvTerm needs = tv_not(waits_for_total(count, write));
    needs = tv_or(needs, tv_same_instance(write, &count->read->instance));
    if (count->rival)
        needs = tv_or(needs, tv_same_instance(write, &count->rival->instance));
    needs = tv_and(needs, arrives(count, write));
    return tv_and(needs, changes_counter(count, write));
}

static TvTerm share_a_number(const Count *count, TvAccess *first, TvAccess *second) {
    TvInstance a = tv_new_instance(count->encoding, first), b = tv_new_instance(count->encoding, second);
    TvTerm both = needs_own_number(count, &a);
    both = tv_and(both, needs_own_number(count, &b));
    both = tv_and(both, tv_not(tv_same_instance(&a, &b)));
    both = tv_and(both, may_both_run(count, &a, &b));
    TvTerm number = number_of(count, &a);
    return tv_and(both, tv_equal(number, number_of(count, &b)));
}

/* The queries about one write come first, since they are the cheaper. */
static TvTerms faults_of(const void *guess) {
    const Count *count = guess;
    TvEncoding *encoding = count->encoding;
    TvTerms faults = {0};
    TvAccesses writes = tv_writes_near(encoding, count->read->instance.access);
    TV_EACH (access, writes) {
        TvInstance write = tv_new_instance(encoding, *access);
        TV_PUSH(encoding->arena, faults, tv_and(count->given, breaks_count(count, &write)));
    }
    TV_EACH (access, writes)
        for (TvAccess **other = writes.items; other <= access; other++)
            if (tv_is_atomic_add(*access) && tv_is_atomic_add(*other))
                TV_PUSH(encoding->arena, faults,
                        tv_and(count->given, share_a_number(count, *access, *other)));
    return faults;
}

static TvWay way_of(const Count *count, TvTerm applies, TvTerm given) {
    Count *guess = tv_duplicate(count->encoding->arena, count, 1, sizeof *count);
    guess->given = given;
    return (TvWay){.applies = applies, .find_faults = faults_of, .guess = guess};
}

static TvWay way_by_count(const Count *count) {
    const TvObservation *read = count->read;
    TvTerm applies = sees_total(count, read);
    applies = tv_or(applies, waits_for_total(count, &read->instance));
    applies = tv_and(applies, is_numbered(count, count->earlier));
    TvTerm runs = tv_and(tv_may_run(&read->instance), read->sequel);
    return way_of(count, tv_and(read->happened, tv_implies(runs, applies)), runs);
}

static TvWay way_by_turn(const Count *count) {
    TvInt lap = tv_power_of_two(count->arrival->footprint.element.bits);
    TvTerm applies = tv_are_rivals(count->read, count->rival);
    applies = tv_and(
        applies, tv_at_most(tv_times(count->total, tv_abs(count->step)), tv_constant(count->encoding, lap)));
    applies = tv_and(applies, is_numbered_arrival(count, &count->read->instance));
    applies = tv_and(applies, is_numbered_arrival(count, &count->rival->instance));
    return way_of(count, applies, count->encoding->logic->truth);
}

/* From here on there are only guesses, and any guess is sound. */

static void add_guess(TvTerms *guesses, TvTerm guess) {
    if (guess && !tv_terms_contain(*guesses, guess) && guesses->count < MAX_GUESSES)
        TV_PUSH(guess->logic->arena, *guesses, guess);
}

static bool is_ticket(TvTerm term) {
    const TvValue *value =
        term->kind == TV_TERM_SYMBOL && term->symbol->role == TV_ROLE_READ ? term->symbol->owner : NULL;
    return value && value->op->code == TV_OP_ATOMIC_RMW_TKO && value->op->attributes.mode == TV_RMW_ADD;
}

static void guess_from_parts(TvTerms *guesses, TvTerm term) {
    TvTerms parts = tv_subterms(term);
    TV_EACH (each, parts) {
        TvTerm part = *each;
        if (is_ticket(part))
            add_guess(guesses, part);
        else if ((part->kind == TV_TERM_DIVIDE || part->kind == TV_TERM_MODULO) &&
                 (part->roles & TV_INSTANCE_ROLES))
            add_guess(guesses, (part->kind == TV_TERM_DIVIDE ? tv_modulo : tv_divide)(part->arguments[0],
                                                                                      part->arguments[1]));
    }
}

/* What a division in the counter's address leaves over; the block ids, iterations and phases that the address
 * leaves free, as one number; a block id that it mixes with an iteration; and a ticket, or what a division
 * leaves over, in the arrival's guard. */
static TvTerms guess_numberings(const Count *count) {
    TvEncoding *encoding = count->encoding;
    const TvAccess *arrival = count->arrival;
    TvTerm free = tv_constant(encoding, 0), size = tv_constant(encoding, 1);
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++)
        if (!tv_mentions(arrival->offset, encoding->block.items[axis])) {
            free = tv_add(free, tv_multiply(size, encoding->block.items[axis]));
            size = tv_multiply(size, encoding->grid.items[axis]);
        }
    TvTerms guesses = {0};
    guess_from_parts(&guesses, arrival->offset);
    if (!tv_is_number(free))
        add_guess(&guesses, free);
    TV_EACH (id, encoding->block)
        if ((arrival->offset->roles & TV_ROLE_ITERATION) && tv_mentions(arrival->offset, *id))
            add_guess(&guesses, *id);
    if (phase_of(count, SIZE_MAX) > 1)
        add_guess(&guesses, tv_add(free, tv_multiply(size, count->phase)));
    const TvOp *loop = tv_enclosing_loop(arrival->op);
    if (loop) {
        add_guess(&guesses,
                  tv_add(free, tv_multiply(size, arrival->iterations.items[arrival->iterations.count - 1])));
        add_guess(&guesses, tv_loop(encoding, loop)->counter);
    }
    guess_from_parts(&guesses, tv_all(encoding->logic, tv_facts_of_kind(arrival->context, TV_FACT_GIVEN)));
    add_guess(&guesses, free);
    /* A coordinate of the counter is the same for all its arrivals. */
    TvTerms telling = {0};
    TV_EACH (guess, guesses)
        if (tv_is_number(*guess) || !tv_terms_contain(arrival->coordinates, *guess))
            add_guess(&telling, *guess);
    for (size_t i = 0, found = telling.count; i < found; i++)
        if (!tv_is_number(telling.items[i]))
            add_guess(&telling, tv_plus(telling.items[i], -1));
    return telling;
}

/* Where an arrival depends on what an add to another counter found: that counter's index. */
static TvTerm guess_group(const Count *count) {
    TvEncoding *encoding = count->encoding;
    TvInstance arrival = tv_first_instance(encoding, count->arrival);
    TvObservations updates = tv_updates_on_the_way(encoding, &arrival);
    TV_EACH (update, updates) {
        const TvAccess *inner = update->instance.access;
        if (tv_is_atomic_add(inner) && !inner->iterations.count &&
            tv_mentions(tv_may_run(&arrival), update->value) && (inner->offset->roles & TV_ROLE_BLOCK) &&
            inner->offset != count->arrival->offset)
            return tv_divide(inner->offset, tv_constant(encoding, inner->footprint.element.bits));
    }
    return NULL;
}

/* A bound that the block needs the counter to have reached; or else what this read saw, or an add before it.
 */
static TvTerms guess_totals(const Count *count, const TvInstance *later) {
    const TvObservation *read = count->read;
    TvTerms guesses = {0}, conditions = tv_subterms(read->sequel);
    tv_add_conjuncts(&conditions, tv_may_run(later));
    TV_EACH (condition, conditions)
        if ((*condition)->kind == TV_TERM_NOT_NEGATIVE &&
            tv_coefficient_of((*condition)->arguments[0], read->value) == direction_of(count))
            add_guess(&guesses, count_at(count, read,
                                         tv_subtract(read->value, tv_times((*condition)->arguments[0],
                                                                           direction_of(count)))));
    if (guesses.count)
        return guesses;
    add_guess(&guesses, count_at(count, read, read->value));
    TvObservations before = tv_observations_before(count->encoding, &read->instance, NULL);
    TV_EACH (add, before)
        if (add->instance.access == count->arrival && read->instance.access != count->arrival)
            add_guess(&guesses, count_at(count, add, add->value));
    return guesses;
}

static void add_ways(Count count, TvAccess *arrival, const TvInstance *later, TvWays *ways) {
    TvEncoding *encoding = count.encoding;
    TvInstance any = tv_first_instance(encoding, arrival);
    TvTerm step = tv_operand_value(encoding, &any);
    count.arrival = arrival;
    count.step = tv_is_number(step) && step->constant ? step->constant : 1;
    count.initial = tv_initial_value_at(encoding, &count.read->instance);
    count.phase = tv_fresh_variable(encoding->logic, TV_ROLE_BOUND, TV_NATURALS, "phase");
    TvTerms totals = guess_totals(&count, later), numberings = {0};
    TvTerm group = count.is_inner ? NULL : guess_group(&count);
    add_guess(&numberings, group);
    tv_terms_append(encoding->arena, &numberings, guess_numberings(&count));
    TV_EACH (numbering, numberings)
        TV_EACH (total, totals) {
            count.numbering = *numbering;
            count.total = *total;
            count.is_by_group = *numbering == group;
            TV_PUSH(encoding->arena, *ways, count.rival ? way_by_turn(&count) : way_by_count(&count));
        }
}

static bool may_arrive_at(TvEncoding *encoding, TvAccess *write, const TvObservation *read) {
    if (!tv_is_atomic_add(write) || !tv_releases(write))
        return false;
    TvInstance any = tv_new_instance(encoding, write);
    return !tv_is_false(tv_same_location(&any, &read->instance));
}

TvWays tv_ways_by_count(TvEncoding *encoding, const TvInstance *earlier, const TvInstance *later) {
    TvWays ways = {0};
    TvObservations reads = tv_observations_before(encoding, later, earlier);
    TV_EACH (read, reads)
        TV_EACH (write, encoding->accesses)
            if (tv_acquires(read->instance.access) && may_arrive_at(encoding, *write, read))
                add_ways((Count){encoding, read, .earlier = earlier}, *write, later, &ways);
    return ways;
}

static TvWays ways_by_turn(TvEncoding *encoding, const TvInstance *a, const TvInstance *b, bool is_inner) {
    TvWays ways = {0};
    TvObservations firsts = tv_updates_on_the_way(encoding, a), seconds = tv_updates_on_the_way(encoding, b);
    TV_EACH (first, firsts)
        TV_EACH (second, seconds)
            if (tv_is_atomic_add(first->instance.access) &&
                first->instance.access == second->instance.access &&
                tv_mentions(tv_may_run(a), first->value) && tv_mentions(tv_may_run(b), second->value))
                add_ways((Count){encoding, first, .rival = second, .is_inner = is_inner},
                         (TvAccess *)first->instance.access, a, &ways);
    return ways;
}

TvWays tv_ways_by_turn(TvEncoding *encoding, const TvInstance *a, const TvInstance *b) {
    return ways_by_turn(encoding, a, b, false);
}
