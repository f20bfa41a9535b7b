/* Guesses the step, the total and the numbering of the arrivals at a counter. */
#include "encoder/search/budgets.h"
#include "encoder/search/protocol.h"
#include "encoder/semantics/encoding.h"

typedef struct {
    TvEncoding *encoding;
    const TvRuleScope *scope;
    const TvObservation *read;
    TvAccess *arrival; /* the add that the step and the numbering are guessed from */
    bool is_inner;     /* it serves the rule on another counter */
    TvInt step;
} Counter;

static int direction_of(const Counter *count) {
    return count->step < 0 ? -1 : 1;
}

/* How many arrivals a read shows if it finds this value. */
static TvTerm count_at(const Counter *count, const TvObservation *read, TvTerm value) {
    TvEncoding *encoding = count->encoding;
    TvTerm moved = tv_subtract(value, tv_initial_value_at(encoding, &count->read->instance));
    TvTerm before =
        tv_divide(tv_times(moved, direction_of(count)), tv_constant(encoding, tv_abs(count->step)));
    if (!tv_is_atomic_add(read->instance.access))
        return before;
    return tv_add(
        before, tv_indicator(tv_is_zero(tv_plus(tv_operand_value(encoding, &read->instance), -count->step))));
}

/* How many adds to the arrival's counter the kernel's text has before the numbered operation. */
static TvTerm phase_of(const Counter *count) {
    TvEncoding *encoding = count->encoding;
    TvTerm phase = tv_constant(encoding, 0), index = tv_hint_parameter(encoding->logic, 0);
    TV_EACH (access, encoding->accesses)
        if (tv_is_atomic_add(*access) && (*access)->origin == count->arrival->origin) {
            tv_locate(encoding, *access);
            if ((*access)->offset == count->arrival->offset)
                phase =
                    tv_add(phase, tv_indicator(tv_less(tv_constant(encoding, (*access)->op->index), index)));
        }
    return phase;
}

/* An operation outside one of the arrival's loops counts as its first iteration. */
static TvTerm for_any_operation(const Counter *count, TvTerm numbering) {
    TvEncoding *encoding = count->encoding;
    TvSubstitution substitution = tv_substitution(encoding->logic);
    for (const TvOp *loop = tv_enclosing_loop(count->arrival->op); loop; loop = tv_enclosing_loop(loop)) {
        TvRange inside = tv_point(count->arrival->op->index);
        TV_EACH (access, encoding->accesses)
            if (tv_is_within((*access)->op, loop))
                inside = tv_range_hull(inside, tv_point((*access)->op->index));
        TvTerm iteration = tv_loop(encoding, loop)->iteration;
        tv_bind(&substitution, iteration,
                tv_choose(tv_in_range(tv_hint_parameter(encoding->logic, 0), inside), iteration,
                          tv_constant(encoding, 0)));
    }
    return tv_substitute(&substitution, numbering);
}

static void add_guess(TvTerms *guesses, TvTerm guess) {
    if (guess && !tv_terms_contain(*guesses, guess) && guesses->count < TV_SYNC_MAX_GUESSES)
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
static TvTerms guess_numberings(const Counter *count) {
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
    TvTerm phase = phase_of(count);
    if (phase->range.high > 1)
        add_guess(&guesses, tv_add(free, tv_multiply(size, phase)));
    const TvOp *loop = tv_enclosing_loop(arrival->op);
    if (loop) {
        add_guess(&guesses,
                  tv_add(free, tv_multiply(size, arrival->iterations.items[arrival->iterations.count - 1])));
        add_guess(&guesses, tv_loop(encoding, loop)->counter);
    }
    guess_from_parts(&guesses, tv_all(encoding->logic, tv_facts_in(arrival->context, TV_HINT_FACTS, NULL)));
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
static TvTerm guess_group(const Counter *count) {
    TvEncoding *encoding = count->encoding;
    TvInstance arrival = tv_first_instance(encoding, count->arrival);
    TvObservations updates = tv_observe(count->scope, TV_HINT_UPDATES, &arrival, NULL);
    TV_EACH (update, updates) {
        const TvAccess *inner = update->instance.access;
        if (tv_is_atomic_add(inner) && !inner->iterations.count &&
            tv_mentions(tv_may_run(&arrival), update->value) && (inner->offset->roles & TV_ROLE_BLOCK) &&
            inner->offset != count->arrival->offset)
            return tv_divide(inner->offset, tv_constant(encoding, inner->footprint.element.bits));
    }
    return NULL;
}

/* A bound that the block needs the counter to have reached; or else a modulus of what this read saw, that
 * value, or what an add before it saw. */
static TvTerms guess_totals(const Counter *count, const TvInstance *later) {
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
    TvTerms parts = tv_subterms(tv_may_run(later));
    TV_EACH (part, parts)
        if ((*part)->kind == TV_TERM_MODULO && tv_mentions((*part)->arguments[0], read->value))
            add_guess(&guesses, (*part)->arguments[1]);
    add_guess(&guesses, count_at(count, read, read->value));
    TvObservations before = tv_observe(count->scope, TV_HINT_READS, &read->instance, NULL);
    TV_EACH (add, before)
        if (add->instance.access == count->arrival && read->instance.access != count->arrival)
            add_guess(&guesses, count_at(count, add, add->value));
    return guesses;
}

/* What the read's value, or that with some more bits, is compared with. */
static TvTerms guess_masks(const Counter *count, const TvInstance *later) {
    TvTerms guesses = {0}, conditions = tv_subterms(tv_and(count->read->sequel, tv_may_run(later)));
    TV_EACH (condition, conditions) {
        TvTerm gap = (*condition)->kind == TV_TERM_ZERO ? (*condition)->arguments[0] : NULL, mask = gap;
        TvInt sign = 0;
        for (size_t i = 0; gap && i < tv_monomial_count(gap); i++) {
            TvTerm part = tv_monomial(gap, i);
            if (part->roles & ~(unsigned)TV_ROLE_LAUNCH)
                mask = tv_subtract(mask, tv_times(part, tv_coefficient(gap, i)));
            if (part == count->read->value || (!sign && tv_mentions(part, count->read->value)))
                sign = tv_coefficient(gap, i);
        }
        if (sign && !tv_is_value(mask, 0))
            add_guess(&guesses, tv_times(mask, -sign));
    }
    return guesses;
}

static bool sets_bits(const TvAccess *access) {
    return tv_is_atomic_update(access, TV_RMW_OR);
}

/* `guess` has the rule and its observations. */
static void add_guesses(Counter count, TvRuleGuess guess, const TvInstance *later, TvRuleGuesses *guesses) {
    TvEncoding *encoding = count.encoding;
    const TvInstance any = tv_first_instance(encoding, count.arrival);
    TvTerm step = tv_operand_value(encoding, &any);
    if (sets_bits(count.arrival)) {
        const TvTerms masks = guess_masks(&count, later);
        guess.value = tv_constant(encoding, 0);
        guess.numbering = for_any_operation(&count, step);
        TV_EACH (mask, masks) {
            guess.total = *mask;
            TV_PUSH(encoding->arena, *guesses, guess);
        }
        return;
    }
    count.step = tv_is_number(step) && step->constant ? step->constant : 1;
    guess.value = tv_constant(encoding, count.step);
    TvTerms totals = guess_totals(&count, later), numberings = {0};
    TvTerm group = count.is_inner ? NULL : guess_group(&count);
    add_guess(&numberings, group);
    tv_terms_append(encoding->arena, &numberings, guess_numberings(&count));
    TV_EACH (numbering, numberings)
        TV_EACH (total, totals) {
            guess.numbering = for_any_operation(&count, *numbering);
            guess.total = *total;
            guess.nesting = *numbering == group ? TV_NEST_INNER_TURN : TV_NEST_NOTHING;
            TV_PUSH(encoding->arena, *guesses, guess);
        }
}

static bool may_arrive_at(TvRuleScope scope, TvAccess *write, const TvObservation *read) {
    if (!(tv_is_atomic_add(write) || sets_bits(write)) || !tv_releases(write))
        return false;
    const TvInstance any = tv_any_instance(&scope, write);
    return !tv_is_false(tv_same_location(&any, &read->instance));
}

TvRuleGuesses tv_guess_counts(TvTopic topic) {
    TvEncoding *encoding = topic.scope.encoding;
    TvRuleGuesses guesses = {0};
    const TvObservations reads = tv_observe(&topic.scope, TV_HINT_READS, topic.b, topic.a);
    TV_EACH (read, reads)
        TV_EACH (write, encoding->accesses)
            if (tv_acquires(read->instance.access) && may_arrive_at(topic.scope, *write, read))
                add_guesses((Counter){encoding, &topic.scope, read, .arrival = *write},
                            (TvRuleGuess){TV_RULE_COUNT, .first = (size_t)(read - reads.items)}, topic.b,
                            &guesses);
    return guesses;
}

static TvRuleGuesses guess_turns(TvTopic topic, bool is_inner) {
    TvRuleGuesses guesses = {0};
    const TvObservations firsts = tv_observe(&topic.scope, TV_HINT_UPDATES, topic.a, NULL),
                         seconds = tv_observe(&topic.scope, TV_HINT_UPDATES, topic.b, NULL);
    for (size_t i = 0; i < firsts.count; i++)
        for (size_t j = 0; j < seconds.count; j++) {
            const TvObservation *first = &firsts.items[i], *second = &seconds.items[j];
            TvAccess *add = first->instance.access;
            if ((tv_is_atomic_add(add) || sets_bits(add)) && add == second->instance.access &&
                tv_mentions(tv_may_run(topic.a), first->value) &&
                tv_mentions(tv_may_run(topic.b), second->value))
                add_guesses((Counter){topic.scope.encoding, &topic.scope, first, add, .is_inner = is_inner},
                            (TvRuleGuess){TV_RULE_TURN, .first = i, .second = j}, topic.a, &guesses);
        }
    return guesses;
}

TvRuleGuesses tv_guess_turns(TvTopic topic) {
    return guess_turns(topic, false);
}

TvRuleGuesses tv_guess_inner_turns(TvTopic topic) {
    return guess_turns(topic, true);
}
