/* docs/synchronisation.md, "Ticket". Where only atomic adds of one direction write a location, each finds the
 * initial value moved on by its *position*, the sum of the amounts before it. A compare-and-swap adds the
 * difference of its operands where it succeeds, and 0 elsewhere. */
#include "base/error.h"
#include "encoder/check/resolve.h"
#include "encoder/check/rules.h"

/* Each formula here is closed, so any two sides will do. Side 1 is left to the pairs: the search does best if
 * they are the first to make its variables. */
enum { SIDE = 2 };

static bool is_swap(const TvAccess *access) {
    return tv_is_integer_atomic(access) && access->op->code == TV_OP_ATOMIC_CAS_TKO;
}

static bool may_draw(const TvAccess *access) {
    return tv_is_atomic_add(access) || is_swap(access);
}

/* An add that counts down has -1 for its direction, and its operand negated for its amount. */
static int direction_of(TvEncoding *encoding, const TvAccess *add) {
    TvTerm operand = tv_integer_of(encoding, add->op->roles.value, add->lane, false);
    return !is_swap(add) && tv_is_number(operand) && operand->constant < 0 ? -1 : 1;
}

static TvTerm amount_of(TvEncoding *encoding, const TvInstance *add) {
    TvTerm operand = tv_operand_value(encoding, add);
    if (!is_swap(add->access))
        return tv_times(operand, direction_of(encoding, add->access));
    TvTerm expected = tv_expected_value(encoding, add);
    TvTerm step = tv_wrap(tv_subtract(operand, expected), add->access->footprint.element.bits);
    return tv_choose(tv_equal(tv_value_found(encoding, add), expected), step, tv_constant(encoding, 0));
}

static TvTerm found_at(TvEncoding *encoding, const TvInstance *add, TvTerm position) {
    TvTerm moved = tv_times(position, direction_of(encoding, add->access));
    moved = tv_wrap(tv_add(tv_initial_value_at(encoding, add), moved), add->access->footprint.element.bits);
    return tv_equal(tv_value_found(encoding, add), moved);
}

/* What one iteration of the innermost loop adds to one location at most, over all blocks. An axis does not
 * count if blocks that differ on it use different locations. NULL unless the amount is at least 0. */
static TvTerm most_per_iteration(TvEncoding *encoding, TvAccess *add) {
    const TvInstance a = tv_first_instance(encoding, add);
    const TvInstance b = tv_instance_on_side(encoding, add, SIDE, (TvTerms){0});
    TvTerm amount = amount_of(encoding, &a), most = tv_upper_bound(add->context, amount);
    if (!most || !tv_entails(add->context, tv_not_negative(amount)))
        return NULL;
    most = tv_maximum(tv_times(most, tv_type_lanes(add->op->roles.target->type)), tv_constant(encoding, 0));
    TvTerm meet = tv_and(tv_may_run(&a), tv_may_touch(encoding, &b, &a));
    for (size_t axis = 0; most && axis < TV_GRID_AXES; axis++) {
        TvTerm differ = tv_not(tv_equal(a.place.items[axis], b.place.items[axis]));
        if (!tv_mentions(add->offset, a.place.items[axis]) || !tv_is_refuted(encoding, tv_and(meet, differ)))
            most = tv_try_multiply(most, encoding->grid.items[axis]);
    }
    return most;
}

/* Whether a loop around the add has at most one more iteration after one of which the formula holds. */
static bool ends_soon(TvEncoding *encoding, const TvLoop *loop, const TvInstance *add, TvTerm formula) {
    TvTerm continues = tv_resolve(encoding, tv_iteration_continues(encoding, loop));
    TvTerm goes_on = tv_and(continues, tv_replace(continues, loop->iteration, tv_plus(loop->iteration, 1)));
    return tv_is_refuted(encoding, tv_and(tv_and(tv_may_run(add), formula), goes_on));
}

/* How many iterations of a loop around the add move the counter at most, or NULL. A `loop` has no trip count,
 * but may end once a swap has succeeded. */
static TvTerm most_iterations(TvEncoding *encoding, const TvLoop *loop, TvAccess *add) {
    if (loop->trips)
        return tv_upper_bound(encoding->launch, tv_resolve(encoding, loop->trips));
    const TvInstance draw = tv_first_instance(encoding, add);
    const bool ends =
        is_swap(add) && ends_soon(encoding, loop, &draw, tv_positive(amount_of(encoding, &draw)));
    return ends ? tv_constant(encoding, 2) : NULL;
}

static TvTerm most_in_all(TvEncoding *encoding, TvAccess *add) {
    TvTerm most = most_per_iteration(encoding, add);
    for (const TvOp *op = tv_enclosing_loop(add->op); op && most; op = tv_enclosing_loop(op)) {
        TvTerm iterations = most_iterations(encoding, tv_loop(encoding, op), add);
        most = iterations ? tv_try_multiply(most, iterations) : NULL;
    }
    return most;
}

/* A work queue, to which other adds bring `rest` at most. If a block that draws a position just below the
 * limit stops within two iterations, there are too few such draws to carry the counter past the limit. NULL
 * where that is not proved. */
static TvTerm queue_limit(TvEncoding *encoding, TvAccesses adds, TvTerm rest) {
    TvTerm per_iteration = tv_constant(encoding, 0);
    TV_EACH (add, adds) {
        TvTerm most = (*add)->iterations.count == 1 ? most_per_iteration(encoding, *add) : NULL;
        if (!most)
            return NULL;
        per_iteration = tv_add(per_iteration, most);
    }
    const int bits = adds.items[0]->footprint.element.bits;
    TvTerm limit = tv_constant(encoding, tv_power_of_two(bits - 1) - tv_power_of_two(bits - 6));
    TvTerm position = tv_variable(encoding->logic, TV_ROLE_AUXILIARY, (TvRange){0, limit->constant},
                                  tv_format(encoding->arena, "position@queue%d", bits));
    TvTerm window = tv_add(tv_times(per_iteration, 3), rest),
           is_high = tv_less(tv_subtract(limit, window), position);
    TV_EACH (add, adds) {
        const TvInstance draw = tv_first_instance(encoding, *add);
        const TvLoop *loop = tv_loop(encoding, tv_enclosing_loop((*add)->op));
        if (!ends_soon(encoding, loop, &draw, tv_and(is_high, found_at(encoding, &draw, position))))
            return NULL;
    }
    return tv_entails(encoding->launch, tv_at_most(window, limit)) ? tv_add(limit, per_iteration) : NULL;
}

TvTerm tv_ticket_total(TvEncoding *encoding, TvAccess *add) {
    if (!may_draw(add) || !tv_returns_value(add))
        return NULL;
    const TvInstance here = tv_first_instance(encoding, add);
    const TvAccesses writes = tv_writes_near(encoding, add);
    TvTerm total = tv_constant(encoding, 0);
    TvAccesses unbounded = {0};
    TV_EACH (access, writes) {
        const TvInstance write = tv_instance_on_side(encoding, *access, SIDE, (TvTerms){0});
        TvTerm meet = tv_and(tv_may_run(&here), tv_may_touch(encoding, &write, &here));
        if (*access != add && tv_is_refuted(encoding, meet))
            continue;
        if (!may_draw(*access) || direction_of(encoding, *access) != direction_of(encoding, add) ||
            !tv_is_refuted(encoding, tv_and(meet, tv_not(tv_same_location(&here, &write)))))
            return NULL;
        TvTerm most = most_in_all(encoding, *access);
        if (most)
            total = tv_add(total, most);
        else
            TV_PUSH(encoding->arena, unbounded, *access);
    }
    return unbounded.count ? queue_limit(encoding, unbounded, total) : total;
}

typedef struct {
    TvInstance instance;
    TvTerms variables;
    TvTerm runs, found, start, end;
} Draw;

static Draw draw_on_side(TvEncoding *encoding, TvAccess *add, int side) {
    const TvInstance instance = tv_instance_on_side(encoding, add, side, (TvTerms){0});
    TvTerms variables = {instance.place.items, instance.place.count, 0};
    tv_terms_append(encoding->arena, &variables, instance.lane);
    const char *key = tv_format(encoding->arena, "position@%zu", add->number);
    const TvSymbol *position = tv_symbol(encoding->logic, TV_ROLE_AUXILIARY, TV_NATURALS, key);
    TvTerm start = tv_application(encoding->logic, position, variables);
    TvTerm end = tv_add(start, amount_of(encoding, &instance)), runs = tv_does_run(encoding, &instance);
    return (Draw){instance, variables, runs, tv_value_found(encoding, &instance), start, end};
}

static void state_disjointness(TvEncoding *encoding, Draw a, Draw b) {
    TvTerm compete = tv_and(tv_and(a.runs, b.runs), tv_same_location(&a.instance, &b.instance));
    compete = tv_and(compete, tv_not(tv_same_instance(&a.instance, &b.instance)));
    TvTerm are_apart = tv_or(tv_at_most(a.end, b.start), tv_at_most(b.end, a.start));
    tv_terms_append(encoding->arena, &a.variables, b.variables);
    tv_add_axiom(a.variables, TV_TERMS(a.found, b.found), tv_implies(compete, are_apart));
}

void tv_state_ticket_rule(TvEncoding *encoding) {
    TvAccesses stated = {0};
    TV_EACH (add, encoding->accesses) {
        const TvRequest request = {encoding->launch, TV_HINT_TICKET,
                                   TV_TERMS(tv_constant(encoding, (*add)->number)), *add};
        const bool is_wanted = may_draw(*add) && tv_ask(encoding, request).count;
        TvTerm total = is_wanted ? tv_ticket_total(encoding, *add) : NULL;
        if (!total)
            continue;
        const Draw draw = draw_on_side(encoding, *add, SIDE + 1);
        TV_REQUIRE(!(total->roles & TV_INSTANCE_ROLES) && draw.found->symbol);
        TvTerm law = tv_and(found_at(encoding, &draw.instance, draw.start), tv_at_most(draw.end, total));
        tv_add_axiom(draw.variables, TV_TERMS(draw.found), tv_implies(draw.runs, law));
        ((TvSymbol *)draw.found->symbol)->defined_by = law;
        encoding->has_tickets = true;
        TV_PUSH(encoding->arena, stated, *add);
        TV_EACH (other, stated)
            state_disjointness(encoding, draw_on_side(encoding, *other, SIDE), draw);
    }
}
