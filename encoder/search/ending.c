#include "encoder/search/ending.h"

#include "encoder/check/resolve.h"

enum { MAX_LATER_WRITES = 8 };

/* What a variable is where neither the address nor a guard decides it. */
typedef enum { AS_LAST_CHANGE, NEXT_BLOCK, FIRST, FINAL } Fallback;

/* An instance of an access, as it is worked out. */
typedef struct {
    TvEncoding *encoding;
    TvAccess *access;
    TvTerms variables, values; /* a value is NULL until it is known */
} Guess;

static Guess guess_for(TvEncoding *encoding, TvAccess *access) {
    tv_locate(encoding, access);
    const TvTerms variables = tv_joined(tv_instance_of(encoding, access->op), access->lane);
    return (Guess){encoding,
                   access,
                   variables,
                   {TV_NEW_ARRAY(encoding->arena, TvTerm, variables.count), variables.count, 0}};
}

static TvTerm filled_in(const Guess *guess, TvTerm term) {
    TvSubstitution known = tv_substitution(term->logic);
    for (size_t i = 0; i < guess->variables.count; i++)
        if (guess->values.items[i] && !tv_is_number(guess->variables.items[i]))
            tv_bind(&known, guess->variables.items[i], guess->values.items[i]);
    return tv_substitute(&known, term);
}

static const TvLoop *loop_at(const Guess *guess, size_t position) {
    const size_t depth = guess->access->iterations.count;
    if (position < TV_GRID_AXES || position >= TV_GRID_AXES + depth)
        return NULL;
    const TvOp *op = tv_enclosing_loop(guess->access->op);
    for (size_t outer = position + 1; outer < TV_GRID_AXES + depth; outer++)
        op = tv_enclosing_loop(op);
    return tv_loop(guess->encoding, op);
}

/* How many values the variable takes. */
static TvTerm extent_at(const Guess *guess, size_t position) {
    const TvLoop *loop = loop_at(guess, position);
    if (!loop)
        return position < TV_GRID_AXES
                   ? guess->encoding->grid.items[position]
                   : tv_constant(guess->encoding, guess->variables.items[position]->range.high + 1);
    TvTerm trips = loop->trips ? tv_resolve(guess->encoding, loop->trips) : tv_plus(loop->last_iteration, 1);
    return filled_in(guess, tv_simplify(guess->access->context, trips));
}

/* The value that one of the access's guards of this kind gives or bounds the variable by, or NULL. */
static TvTerm guarded(const Guess *guess, TvTerm variable, TvTermKind kind) {
    const TvTerms facts = tv_facts_in(guess->access->context, TV_HINT_FACTS, NULL);
    TvTerm bound = NULL;
    TV_EACH (fact, facts) {
        const TvInt sign = (*fact)->kind == kind ? tv_coefficient_of((*fact)->arguments[0], variable) : 0;
        TvTerm value = sign == -1 || (sign == 1 && kind == TV_TERM_ZERO)
                           ? tv_subtract(variable, tv_times((*fact)->arguments[0], sign))
                           : NULL;
        if (value && !(value->roles & ~(unsigned)TV_ROLE_LAUNCH))
            bound = value;
    }
    return bound;
}

/* A variable, or its quotient or remainder, times a scale: one digit of an index. */
typedef struct {
    TvTerm atom, scale;
    size_t position;
} Digit;

static bool is_coarser(TvTerm a, TvTerm b) {
    size_t degrees[2] = {0, 0};
    for (size_t side = 0; side < 2; side++)
        for (size_t i = 0; i < tv_monomial_count(side ? b : a); i++)
            degrees[side] = (size_t)tv_max(degrees[side], tv_degree(tv_monomial(side ? b : a, i)));
    return degrees[0] != degrees[1] ? degrees[0] > degrees[1]
                                    : tv_gcd(tv_content(a), a->constant) > tv_gcd(tv_content(b), b->constant);
}

static bool is_part_of(TvTerm atom, TvTerm variable) {
    return (atom->kind == TV_TERM_DIVIDE || atom->kind == TV_TERM_MODULO) && atom->arguments[0] == variable &&
           !(atom->arguments[1]->roles & TV_INSTANCE_ROLES);
}

/* Takes the coarsest digit of a variable that is still open out of the index. False if there is none. */
static bool take_digit(const Guess *guess, TvTerm *index, Digit *coarsest) {
    const TvTerms atoms = tv_in_stable_order(guess->encoding->arena, tv_subterms(*index));
    *coarsest = (Digit){0};
    TV_EACH (atom, atoms)
        for (size_t i = 0; i < guess->variables.count; i++) {
            TvTerm variable = guess->variables.items[i];
            if (guess->values.items[i] || (*atom != variable && !is_part_of(*atom, variable)))
                continue;
            TvTerm scale = tv_split(*index, 1, *atom).quotient;
            if (!tv_is_value(scale, 0) && !(scale->roles & TV_INSTANCE_ROLES) &&
                (!coarsest->atom || is_coarser(scale, coarsest->scale)))
                *coarsest = (Digit){*atom, scale, i};
        }
    if (coarsest->atom)
        *index = tv_split(*index, 1, coarsest->atom).remainder;
    return coarsest->atom;
}

/* Adds to `shares` what each variable needs for the index to be the target. */
static void solve(const Guess *guess, TvTerm index, TvTerm target, TvTerms shares) {
    TV_LIST(Digit) digits = {0};
    bool falls = true;
    for (Digit digit; take_digit(guess, &index, &digit); falls &= digit.scale->range.high < 0)
        TV_PUSH(guess->encoding->arena, digits, digit);
    TvTerm rest = tv_times(tv_subtract(target, filled_in(guess, index)), falls ? -1 : 1);
    TV_EACH (digit, digits) {
        TvTerm scale = tv_times(digit->scale, falls ? -1 : 1), share = tv_divide(rest, scale);
        rest = tv_modulo(rest, scale);
        if (digit->atom->kind == TV_TERM_DIVIDE)
            share = tv_multiply(share, digit->atom->arguments[1]);
        TvTerm *sum = &shares.items[digit->position];
        *sum = *sum && digit->atom->kind != TV_TERM_SYMBOL ? tv_add(*sum, share) : share;
    }
}

/* The value of the same variable in another instance, or NULL. */
static TvTerm value_in(const Guess *guess, size_t position, const TvInstance *other) {
    const TvTerms variables =
        tv_joined(tv_instance_of(guess->encoding, other->access->op), other->access->lane);
    for (size_t i = 0; i < variables.count; i++)
        if (variables.items[i] == guess->variables.items[position])
            return tv_joined(other->place, other->lane).items[i];
    return NULL;
}

static void aim_at(Guess *guess, const TvAccess *element) {
    const TvAccess *access = guess->access;
    const TvTerms shares = guess_for(guess->encoding, guess->access).values;
    const int bits = element->footprint.element.bits;
    if (element->array && access->array == element->array)
        for (size_t axis = 0; axis < element->coordinates.count; axis++)
            solve(guess, access->coordinates.items[axis], element->coordinates.items[axis], shares);
    else
        solve(guess, tv_split_by_number(access->offset, bits).quotient,
              tv_split_by_number(element->offset, bits).quotient, shares);
    for (size_t i = 0; i < shares.count; i++)
        guess->values.items[i] = guess->values.items[i] ? guess->values.items[i] : shares.items[i];
}

/* The instance that writes the element; its first `shared` variables are those of the last change. */
static TvTerms instance_for(const TvFinalElement *ending, TvAccess *access, size_t shared,
                            Fallback fallback) {
    Guess guess = guess_for(ending->scope.encoding, access);
    for (size_t i = 0; i < guess.variables.count; i++) {
        TvTerm variable = guess.variables.items[i];
        guess.values.items[i] = tv_is_number(variable) ? variable
                                : i < shared           ? value_in(&guess, i, ending->last)
                                                       : guarded(&guess, variable, TV_TERM_ZERO);
    }
    aim_at(&guess, ending->element.access);
    for (size_t i = 0; i < guess.variables.count; i++) {
        const TvLoop *loop = loop_at(&guess, i);
        TvTerm same = ending->last && fallback < FIRST && !(loop && !loop->trips)
                          ? value_in(&guess, i, ending->last)
                          : NULL;
        if (guess.values.items[i])
            continue;
        if (same)
            guess.values.items[i] = tv_plus(same, fallback == NEXT_BLOCK && i < TV_GRID_AXES);
        else if (fallback == FINAL || (loop && !loop->trips))
            guess.values.items[i] = tv_plus(extent_at(&guess, i), -1);
        else
            guess.values.items[i] = tv_constant(guess.encoding, 0);
    }
    return guess.values;
}

typedef struct {
    const TvFinalElement *ending;
    TvTerms hint;
    TV_LIST(TvTerms) found;
} Writes;

/* One that cannot follow the last change is left out. */
static void add_write(Writes *writes, size_t number, size_t shared, Fallback fallback) {
    const TvFinalElement *ending = writes->ending;
    TvEncoding *encoding = ending->scope.encoding;
    TvAccess *access = ending->writes.items[number];
    const TvTerms values = instance_for(ending, access, shared, fallback);
    const TvTerms entry = tv_joined(TV_TERMS(tv_constant(encoding, number)), values);
    const TvInstance write =
        tv_instance_at(encoding, access, values, tv_after(values, values.count - access->lane.count));
    bool is_useful =
        writes->found.count < MAX_LATER_WRITES && !tv_is_false(tv_same_location(&ending->element, &write));
    TV_EACH (known, writes->found)
        is_useful &=
            known->items[0] != entry.items[0] || !tv_is_true(tv_all_equal(encoding->logic, *known, entry));
    if (!is_useful || (shared && tv_is_false(tv_precedes(encoding, ending->last, &write))))
        return;
    TV_PUSH(encoding->arena, writes->found, entry);
    tv_terms_append(encoding->arena, &writes->hint, entry);
}

/* Whether the write comes only once its block has read something of the element's allocation. */
static bool waits(const TvFinalElement *ending, TvAccess *access) {
    const TvInstance any = tv_first_instance(ending->scope.encoding, access);
    const TvObservations reads = tv_observe(&ending->scope, TV_HINT_READS, &any, NULL);
    bool has_wait = false;
    TV_EACH (read, reads) {
        const TvOp *loop = tv_enclosing_loop(read->instance.access->op);
        has_wait |= read->instance.access->origin == access->origin && loop && loop->code == TV_OP_LOOP;
    }
    return has_wait || (access->op->code == TV_OP_ATOMIC_CAS_TKO && access->iterations.count);
}

static bool has_idle_iteration(const TvAccess *access) {
    TV_EACH (iteration, access->iterations)
        if (!tv_mentions(access->offset, *iteration))
            return true;
    return false;
}

TvTerms tv_guess_later_writes(const TvFinalElement *ending) {
    Writes writes = {.ending = ending};
    for (size_t i = 0; i < ending->writes.count; i++) {
        const TvAccess *access = ending->writes.items[i];
        if (access->is_stray)
            continue;
        if (!ending->last) {
            add_write(&writes, i, 0, FIRST);
            add_write(&writes, i, 0, FINAL);
            continue;
        }
        const size_t found = writes.found.count;
        add_write(&writes, i, TV_GRID_AXES + access->iterations.count, AS_LAST_CHANGE);
        if (found == writes.found.count && (access != ending->last->access || has_idle_iteration(access)))
            add_write(&writes, i, TV_GRID_AXES, FINAL);
    }
    /* What follows the taking of a lock is its own block's release. */
    const TvOp *loop = ending->last ? tv_enclosing_loop(ending->last->access->op) : NULL;
    const bool may_hand_on = ending->last && !(loop && loop->code == TV_OP_LOOP);
    for (size_t i = 0; may_hand_on && i < ending->writes.count; i++)
        if (!ending->writes.items[i]->is_stray && waits(ending, ending->writes.items[i])) {
            add_write(&writes, i, 0, NEXT_BLOCK);
            add_write(&writes, i, 0, FIRST);
        }
    return writes.hint;
}

/* What it starts with, and the numbers that are written: a lock's values. */
TvTerms tv_guess_values(const TvFinalElement *ending) {
    TvEncoding *encoding = ending->scope.encoding;
    TvTerm value = tv_hint_parameter(encoding->logic, 0), set = tv_equal(value, ending->initial);
    TvTerms hint = {0};
    TV_EACH (access, ending->writes) {
        const TvInstance write = tv_first_instance(encoding, *access);
        if (!tv_value_left(encoding, &write) || !tv_is_number(tv_operand_value(encoding, &write)))
            return hint;
        if ((*access)->op->code != TV_OP_ATOMIC_RMW_TKO || (*access)->op->attributes.mode != TV_RMW_AND)
            set = tv_or(set, tv_equal(value, tv_operand_value(encoding, &write)));
    }
    if (!tv_is_atomic_add(ending->last->access))
        tv_push(&hint, tv_indicator(set));
    return hint;
}

/* The start, stride and count of the values of a variable that leave the add's address as it is at `own`. */
static TvTerms progression(const Guess *own, size_t position) {
    TvTerm variable = own->variables.items[position], value = own->values.items[position];
    TvTerm one = tv_constant(own->encoding, 1), bound = guarded(own, variable, TV_TERM_NOT_NEGATIVE);
    TvTerm extent =
        bound ? tv_minimum(tv_plus(bound, 1), extent_at(own, position)) : extent_at(own, position);
    TvTerm start = value, stride = one, count = one;
    if (!tv_is_number(variable) && !tv_mentions(own->access->offset, variable) &&
        !guarded(own, variable, TV_TERM_ZERO)) {
        start = tv_constant(own->encoding, 0);
        count = extent;
    }
    const TvTerms atoms = tv_subterms(own->access->offset);
    TV_EACH (atom, atoms) {
        TvTerm divisor = is_part_of(*atom, variable) ? (*atom)->arguments[1] : NULL;
        if (!divisor || tv_mentions(tv_replace(own->access->offset, *atom, one), variable))
            continue;
        const bool is_quotient = (*atom)->kind == TV_TERM_DIVIDE;
        start = is_quotient ? tv_multiply(tv_divide(value, divisor), divisor) : tv_modulo(value, divisor);
        stride = is_quotient ? one : divisor;
        const TvSplit whole = tv_is_number(divisor) ? tv_split_by_number(extent, divisor->constant)
                              : tv_is_atom(divisor) ? tv_split(extent, 1, divisor)
                                                    : (TvSplit){one, one};
        if (tv_is_value(whole.remainder, 0))
            count = is_quotient ? divisor : whole.quotient;
        else
            count = is_quotient ? tv_minimum(divisor, tv_subtract(extent, start))
                                : tv_divide_up(tv_subtract(extent, start), divisor);
    }
    return tv_joined(TV_TERMS(start, stride), TV_TERMS(count));
}

/* The counter's add is the first to the element's allocation. */
TvTerms tv_guess_arrivals(const TvFinalElement *ending) {
    TvEncoding *encoding = ending->scope.encoding;
    TvTerms hint = {0};
    TV_EACH (add, ending->writes) {
        TvInstance own = *ending->last;
        if (!tv_is_atomic_add(*add) || (*add)->origin != ending->element.access->origin ||
            (*add != own.access && !tv_instance_beside(encoding, *add, ending->last, &own)))
            continue;
        TvTerm step = tv_operand_value(encoding, &own);
        if (!tv_is_number(step))
            continue;
        Guess guess = guess_for(encoding, *add);
        guess.values = tv_joined(own.place, own.lane);
        hint = tv_joined(TV_TERMS(tv_constant(encoding, add - ending->writes.items)), TV_TERMS(step));
        for (size_t i = 0; i < guess.variables.count; i++)
            hint = tv_joined(hint, progression(&guess, i));
        break;
    }
    return hint;
}
