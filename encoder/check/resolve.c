#include "encoder/check/resolve.h"

#include "encoder/check/contents.h"
#include "model/library.h"

TvContext *tv_assuming_resolved(TvEncoding *encoding, TvContext *context, TvTerm formula) {
    return tv_assuming(context, tv_resolve(encoding, formula));
}

/* Without loop invariants, which rest on what is found here. */
static TvContext *plain_context(TvEncoding *encoding, const TvOp *op) {
    return tv_assuming_resolved(encoding, encoding->launch, tv_reached(encoding, op));
}

enum { MAX_WRITTEN_OUT = 8 };

static TvTerm fitted(const TvValue *argument, TvTerm bits) {
    return tv_width(argument) == 1 ? tv_modulo(bits, tv_number(bits->logic, 2))
                                   : tv_wrap(bits, tv_width(argument));
}

/* Also inside choices, so that what their branches have in common comes out. */
static TvTerm reduce_deeply(TvTerm term, int bits) {
    term = tv_reduce(term, bits);
    TvTerm result = tv_number(term->logic, term->constant);
    for (size_t i = 0; i < tv_monomial_count(term); i++) {
        TvTerm part = tv_monomial(term, i);
        if (part->kind == TV_TERM_CHOICE && !part->is_expected && (part->roles & TV_ROLE_CARRIED)) {
            TvTerm then = reduce_deeply(part->arguments[1], bits);
            part = tv_choose(part->arguments[0], then, reduce_deeply(part->arguments[2], bits));
        }
        result = tv_add(result, tv_times(part, tv_coefficient(term, i)));
    }
    return result;
}

/* The sum of a + b*j for j below the iteration, or NULL for an increment of another form. */
static TvTerm closed_sum(TvTerm increment, TvTerm iteration) {
    TvSplit split = tv_split(increment, 1, iteration);
    if (tv_mentions(split.quotient, iteration) || tv_mentions(split.remainder, iteration))
        return NULL;
    TvTerm pairs = tv_divide(tv_multiply(iteration, tv_plus(iteration, -1)), tv_number(iteration->logic, 2));
    TvTerm linear = tv_try_multiply(split.remainder, iteration),
           quadratic = tv_try_multiply(split.quotient, pairs);
    return linear && quadratic ? tv_add(linear, quadratic) : NULL;
}

/* A factor of every increment stays outside the sum, which keeps "tile = block id modulo the grid". */
static TvTerm open_sum(TvTerm increment, TvTerm iteration, TvCarried *carried) {
    TvTerm unit = tv_number(iteration->logic, tv_gcd(tv_content(increment), increment->constant));
    increment = tv_split_by_number(increment, unit->constant).quotient;
    TvTerm first = tv_monomial(increment, 0);
    for (size_t i = 0; i < tv_degree(first); i++) {
        TvTerm factor = tv_factor(first, i);
        TvSplit split = tv_split(increment, 1, factor);
        if (!tv_mentions(factor, iteration) && tv_is_value(split.remainder, 0)) {
            unit = tv_multiply(unit, factor);
            increment = split.quotient;
        }
    }
    carried->unit = unit;
    carried->part = tv_prefix_sum(increment, iteration, iteration);
    carried->first_part = tv_number(unit->logic, 0);
    carried->next_part = tv_add(carried->part, increment);
    return tv_multiply(unit, carried->part);
}

/* A value that comes back after two iterations, like the number of a double buffer; else NULL. */
static TvTerm alternation(const TvValue *argument, const TvCarried *carried, TvTerm next, TvTerm iteration) {
    TvTerm second = fitted(argument, tv_replace(next, carried->placeholder, carried->initial));
    if (tv_mentions(second, iteration) ||
        fitted(argument, tv_replace(next, carried->placeholder, second)) != carried->initial)
        return NULL;
    return tv_choose(tv_is_zero(tv_modulo(iteration, tv_number(iteration->logic, 2))), carried->initial,
                     second);
}

/* A value that is set anew in each iteration, like the start of a segment; else NULL. */
static TvTerm delayed(TvEncoding *encoding, const TvLoop *loop, const TvCarried *carried, TvTerm next) {
    if (next->roles & (TV_ROLE_CARRIED | TV_ROLE_READ | TV_ROLE_UNMODELLED))
        return NULL;
    TvTerm previous = tv_replace(next, loop->iteration, tv_plus(loop->iteration, -1));
    TvTerm initial = tv_simplify(plain_context(encoding, loop->op), carried->initial);
    if (tv_replace(previous, loop->iteration, tv_constant(encoding, 0)) == initial)
        return previous;
    return tv_choose(tv_is_zero(loop->iteration), initial, previous);
}

/* Only of iterations that run, since elsewhere what was simplified in `next_part` may be anything. */
static void state_recurrence(TvEncoding *encoding, const TvLoop *loop, const TvCarried *carried) {
    TvTerm now = carried->placeholder, before = tv_plus(loop->iteration, -1);
    TvTerm went_on =
        tv_resolve(encoding, tv_and(tv_iteration_begins(loop), tv_iteration_continues(encoding, loop)));
    TvTerm follows = tv_implies(tv_replace(went_on, loop->iteration, before),
                                tv_equal(now, tv_replace(carried->next_part, loop->iteration, before)));
    TvTerm law = tv_either(tv_is_zero(loop->iteration), tv_equal(now, carried->initial), follows);
    tv_add_axiom(tv_variables_in(now, TV_INSTANCE_ROLES), TV_TERMS(now),
                 tv_implies(tv_resolve(encoding, tv_reached(encoding, loop->op)), law));
}

/* In a body that never runs, an increment may be simplified to one of the loop's own values at a fixed
 * iteration. A closed form that named it would resolve without end. */
static TvTerm simplified_increment(TvContext *body, const TvLoop *loop, TvTerm increment) {
    TvTerm simpler = tv_simplify(body, increment);
    const TvTerms named = tv_symbols_in(simpler, TV_ROLE_CARRIED);
    TV_EACH (application, named) {
        const TvValue *value = (*application)->symbol->owner;
        if (!value->op && value->region->owner == loop->op && !tv_mentions(*application, loop->iteration))
            return increment;
    }
    return simpler;
}

static void classify(TvEncoding *encoding, const TvValue *argument, TvCarried *carried) {
    const TvLoop *loop = tv_loop(encoding, argument->region->owner);
    TvTerm next = tv_resolve(encoding, carried->raw_next), placeholder = carried->placeholder;
    TvContext *body = plain_context(encoding, loop->op->regions.items[0]->ops.items[0]);
    TvTerm increment = tv_subtract(reduce_deeply(next, tv_width(argument)), placeholder);
    bool is_additive = !tv_coefficient_of(increment, placeholder) && !(increment->roles & TV_ROLE_ORIGIN);
    increment = is_additive ? simplified_increment(body, loop, increment) : increment;
    TvTerm sum = is_additive ? closed_sum(increment, loop->iteration) : NULL;
    TvTerm closed =
        sum ? tv_add(carried->initial, sum) : alternation(argument, carried, next, loop->iteration);
    if (!closed && !tv_mentions(next, placeholder))
        closed = delayed(encoding, loop, carried, tv_simplify(body, next));
    carried->most_trips = loop->trips ? tv_resolve(encoding, loop->trips)->range.high : TV_INFINITY;
    if (closed) {
        carried->now = closed;
        carried->kind = TV_CARRIED_CLOSED;
    } else if (carried->most_trips <= MAX_WRITTEN_OUT &&
               !(is_additive && (increment->roles & TV_ROLE_AUXILIARY))) {
        carried->kind = TV_CARRIED_WRITTEN_OUT;
    } else if (is_additive && !tv_mentions(increment, placeholder)) {
        carried->now = tv_add(carried->initial, open_sum(increment, loop->iteration, carried));
        carried->kind = TV_CARRIED_SUMMED;
    } else {
        carried->now = carried->part = placeholder;
        carried->first_part = carried->initial;
        carried->next_part = fitted(argument, next);
        carried->kind = TV_CARRIED_OPAQUE;
        state_recurrence(encoding, loop, carried);
    }
}

/* An outer value's step may be an inner loop's result, which must not be met half worked out. */
static void work_out_outer_values(TvEncoding *encoding, const TvOp *op) {
    const TvOp *outer = tv_enclosing_loop(op);
    for (size_t i = 0;
         outer && !tv_is_number(tv_loop(encoding, outer)->iteration) && i < tv_carried_count(outer); i++) {
        const TvValue *argument = tv_carried_argument(outer, i);
        if (argument->type->is_pointer || tv_type_is_integer(argument->type))
            tv_carried(encoding, argument);
    }
    if (outer)
        work_out_outer_values(encoding, outer);
}

const TvCarried *tv_carried(TvEncoding *encoding, const TvValue *argument) {
    void **known = tv_map_place(&encoding->carried, &argument->id, sizeof argument->id);
    if (!*known)
        work_out_outer_values(encoding, argument->region->owner);
    if (*known)
        return *known;
    TvCarried *carried = TV_NEW(encoding->arena, TvCarried);
    *known = carried;
    const TvOp *op = argument->region->owner;
    size_t position = argument->position - (op->code == TV_OP_FOR);
    TvTerms lane = tv_any_lane(encoding, argument->type);
    carried->placeholder = tv_bits_of(encoding, argument, lane);
    carried->raw_next = tv_next_value(encoding, tv_loop(encoding, op), position, lane);
    carried->initial =
        tv_resolve(encoding, fitted(argument, tv_bits_of(encoding, tv_initial_value(op, position), lane)));
    classify(encoding, argument, carried);
    encoding->resolved = (TvMap){.arena = encoding->arena}; /* more is known now */
    return carried;
}

static TvTerm at_arguments(const TvCarried *carried, TvTerm term, TvTerms arguments) {
    TvSubstitution substitution = tv_substitution(term->logic);
    tv_bind_all(&substitution, tv_arguments(carried->placeholder), arguments);
    return tv_substitute(&substitution, term);
}

static TvTerm written_out(TvEncoding *encoding, const TvValue *argument, const TvCarried *carried,
                          TvTerm application) {
    size_t at = application->count - (size_t)argument->type->rank - 1;
    TvTerm iteration = application->arguments[at];
    TvTerms arguments = {0};
    tv_terms_append(encoding->arena, &arguments, tv_arguments(application));
    if (tv_is_number(iteration) && iteration->constant > 0 && iteration->constant <= MAX_WRITTEN_OUT) {
        arguments.items[at] = tv_plus(iteration, -1);
        return fitted(argument, at_arguments(carried, carried->raw_next, arguments));
    }
    TvTerm value = at_arguments(carried, carried->initial, arguments);
    for (TvInt number = 1;
         !tv_is_number(iteration) && number <= tv_min(carried->most_trips, iteration->range.high); number++) {
        arguments.items[at] = tv_constant(encoding, number);
        value = tv_choose(tv_equal(iteration, arguments.items[at]),
                          tv_application(encoding->logic, application->symbol, arguments), value);
    }
    return value;
}

static TvTerm resolve_carried(TvEncoding *encoding, TvTerm application) {
    const TvValue *argument = application->symbol->owner;
    const TvCarried *carried = tv_carried(encoding, argument);
    switch (carried->kind) {
    case TV_CARRIED_CLOSED:
    case TV_CARRIED_SUMMED:
        return fitted(argument, at_arguments(carried, carried->now, tv_arguments(application)));
    case TV_CARRIED_WRITTEN_OUT: return written_out(encoding, argument, carried, application);
    default: return application;
    }
}

static TvSubstitution at_application(TvEncoding *encoding, TvTerm application) {
    const TvValue *result = application->symbol->owner;
    TvTerms variables = tv_instance_of(encoding, result->op);
    tv_terms_append(encoding->arena, &variables, tv_any_lane(encoding, result->type));
    TvSubstitution substitution = tv_substitution(encoding->logic);
    tv_bind_all(&substitution, variables, tv_arguments(application));
    return substitution;
}

static TvTerm resolve_read(TvEncoding *encoding, TvTerm application) {
    const TvValue *result = application->symbol->owner;
    const TvOp *load = result->op;
    if (tv_op_effect(load->code) != TV_EFFECT_READ || encoding->options.is_overwritten[load->index] ||
        tv_is_multicast(load))
        return application;
    TvSubstitution substitution = at_application(encoding, application);
    TvElement element = tv_footprint(encoding, load, tv_any_lane(encoding, result->type)).element;
    element = tv_map_element(tv_map_element(element, tv_substituter, &substitution), tv_resolver, encoding);
    TvTerm contents = tv_contents_at(encoding, element, result->type->scalar, application);
    tv_op_state(encoding, load)->reads_contents |= contents != application;
    TV_PUSH(encoding->arena, encoding->consulted, contents);
    return contents;
}

typedef struct {
    TvEncoding *encoding;
    const TvOp *op;
} Site;

static TvTerm refined(void *state, TvTerm term) {
    const Site *site = state;
    return tv_simplify(plain_context(site->encoding, site->op), tv_resolve(site->encoding, term));
}

static TvTerm resolve_reduction(TvEncoding *encoding, TvTerm application) {
    const TvValue *result = application->symbol->owner;
    void **definition = tv_map_place(&encoding->carried, &result->id, sizeof result->id);
    if (!*definition)
        *definition = (void *)tv_define_reduction(encoding, result, refined, &(Site){encoding, result->op});
    TvSubstitution substitution = at_application(encoding, application);
    TvTerm bits = tv_substitute(&substitution, *definition);
    return tv_width(result) == 1 ? tv_modulo(bits, tv_constant(encoding, 2))
                                 : tv_wrap(bits, tv_width(result));
}

static TvTerm resolve_application(TvEncoding *encoding, TvTerm application) {
    if (application->symbol->role == TV_ROLE_READ)
        return resolve_read(encoding, application);
    const TvValue *value = application->symbol->owner;
    TvTerm meaning =
        value->op ? resolve_reduction(encoding, application) : resolve_carried(encoding, application);
    return meaning == application ? application : tv_resolve(encoding, meaning);
}

TvTerm tv_resolve(TvEncoding *encoding, TvTerm term) {
    const unsigned placeholders = TV_ROLE_READ | TV_ROLE_CARRIED;
    if (!(term->roles & placeholders))
        return term;
    TvTerm result = tv_lookup(&encoding->resolved, term);
    if (result)
        return result;
    result = tv_map_arguments(term, tv_resolver, encoding);
    if (term->kind == TV_TERM_SYMBOL && (term->symbol->role & placeholders))
        result = resolve_application(encoding, result);
    tv_store(&encoding->resolved, term, result);
    return result;
}

TvTerm tv_resolver(void *encoding, TvTerm term) {
    return tv_resolve(encoding, term);
}
