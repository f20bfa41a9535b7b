/* The ticket rule. Where only atomic adds of one direction write a location, each add finds the initial value
 * moved on by its *position*, the sum of the amounts before it. Positions leave room for the amounts. */
#include "encoder/check/pair.h"
#include "encoder/check/resolve.h"
#include "encoder/check/rules.h"
#include "encoder/search/certificate.h"
#include "encoder/search/combination.h"
#include "encoder/search/matching.h"
#include "encoder/search/simplify.h"
#include "encoder/semantics/loop.h"
#include "encoder/semantics/path.h"
#include "encoder/semantics/value.h"

enum { BITS_PER_BOUND = 2 };

static bool is_refuted(TvEncoding *encoding, TvTerm formula) {
    TvQuestion question = {.formulas = TV_TERMS(formula)};
    return tv_refute(encoding->launch, question, TV_EFFORT_FULL) == TV_UNSATISFIABLE;
}

/* An add that counts down has -1 for its direction, and its operand negated for its amount. */
static int direction_of(TvEncoding *encoding, const TvAccess *add) {
    TvTerm operand = tv_integer_of(encoding, add->op->roles.value, add->lane, false);
    return tv_is_number(operand) && operand->constant < 0 ? -1 : 1;
}

static TvTerm amount_of(TvEncoding *encoding, TvAccess *add) {
    TvInstance instance = tv_first_instance(encoding, add);
    return tv_times(tv_operand_value(encoding, &instance), direction_of(encoding, add));
}

/* The writes that can touch a location of this add, if they are all such adds; else none. */
static TvAccesses fellow_adds(TvEncoding *encoding, TvAccess *add) {
    TvAccesses fellows = {0}, writes = tv_writes_near(encoding, add);
    TvInstance here = tv_first_instance(encoding, add);
    TV_EACH (access, writes) {
        TvInstance write = tv_new_instance(encoding, *access);
        TvTerm touches = tv_may_run(&here);
        touches = tv_and(touches, tv_may_touch(encoding, &write, &here));
        if (*access != add && is_refuted(encoding, touches))
            continue;
        if (!tv_is_atomic_add(*access) || direction_of(encoding, *access) != direction_of(encoding, add) ||
            !is_refuted(encoding, tv_and(touches, tv_not(tv_same_location(&here, &write)))) ||
            !tv_entails((*access)->context, tv_not_negative(amount_of(encoding, *access))))
            return (TvAccesses){0};
        TV_PUSH(encoding->arena, fellows, *access);
    }
    return fellows;
}

/* The term itself where it is the same for all instances. */
static TvTerm upper_bound(TvContext *context, TvTerm term) {
    if (!(term->roles & ~(unsigned)TV_ROLE_LAUNCH))
        return term;
    TvInt high = tv_range_in(context, term).high;
    if (high < tv_power_of_two(64))
        tv_certify_step(context, tv_less(term, tv_number(term->logic, high + 1)));
    return tv_number(term->logic, tv_min(high, tv_power_of_two(64)));
}

/* A loaded amount has only the contract to bound it, which takes the solver. */
static TvTerm most_per_lane(TvEncoding *encoding, TvAccess *add) {
    TvTerm amount = amount_of(encoding, add), most = upper_bound(add->context, amount);
    if (!(amount->roles & TV_ROLE_CONTENTS) || !tv_is_number(most))
        return most;
    for (int bits = 0; tv_power_of_two(bits) < most->constant; bits += BITS_PER_BOUND)
        if (tv_entails(add->context, tv_at_most(amount, tv_constant(encoding, tv_power_of_two(bits)))))
            return tv_constant(encoding, tv_power_of_two(bits));
    return most;
}

/* Whether blocks that differ on this axis never add to the same location, as with a counter for each row. */
static bool axis_picks_location(TvEncoding *encoding, TvAccess *add, size_t axis) {
    TvInstance a = tv_first_instance(encoding, add), b = tv_new_instance(encoding, add);
    if (!tv_mentions(add->offset, encoding->block.items[axis]))
        return false;
    TvTerm meet = tv_may_run(&a);
    meet = tv_and(meet, tv_may_touch(encoding, &b, &a));
    return is_refuted(encoding, tv_and(meet, tv_not(tv_equal(a.place.items[axis], b.place.items[axis]))));
}

/* What one iteration of the innermost loop adds to one location at most, over all blocks. */
static TvTerm most_per_iteration(TvEncoding *encoding, TvAccess *add) {
    TvTerm most = tv_times(most_per_lane(encoding, add), tv_type_lanes(add->op->roles.target->type));
    most = tv_maximum(most, tv_constant(encoding, 0));
    for (size_t axis = 0; most && axis < TV_GRID_AXES; axis++)
        if (!axis_picks_location(encoding, add, axis))
            most = tv_try_multiply(most, encoding->grid.items[axis]);
    return most;
}

/* NULL in a `loop`. */
static TvTerm most_in_all(TvEncoding *encoding, TvAccess *add) {
    TvTerm most = most_per_iteration(encoding, add);
    for (const TvOp *op = tv_enclosing_loop(add->op); op && most; op = tv_enclosing_loop(op)) {
        TvTerm trips = tv_loop(encoding, op)->trips;
        most =
            trips ? tv_try_multiply(most, upper_bound(encoding->launch, tv_resolve(encoding, trips))) : NULL;
    }
    return most;
}

static TvTerm found_at(TvEncoding *encoding, const TvInstance *add, TvTerm position) {
    TvTerm moved = tv_times(position, direction_of(encoding, add->access));
    TvTerm expected =
        tv_wrap(tv_add(tv_initial_value_at(encoding, add), moved), add->access->footprint.element.bits);
    return tv_equal(tv_value_found(encoding, add), expected);
}

/* A work queue. If a block that draws a position just below the limit stops within two iterations, there are
 * too few such draws to carry the counter past the limit. NULL where that is not proved. */
static TvTerm queue_limit(TvEncoding *encoding, TvAccess *add) {
    TvTerm per_iteration = most_per_iteration(encoding, add);
    if (add->iterations.count != 1 || !per_iteration)
        return NULL;
    const TvLoop *loop = tv_loop(encoding, tv_enclosing_loop(add->op));
    int bits = add->footprint.element.bits;
    TvTerm limit = tv_constant(encoding, tv_power_of_two(bits - 1) - tv_power_of_two(bits - 6));
    TvInstance draw = tv_first_instance(encoding, add);
    TvTerm position =
        tv_fresh_variable(encoding->logic, TV_ROLE_AUXILIARY, (TvRange){0, limit->constant}, "position");
    TvTerm continues = tv_resolve(encoding, tv_iteration_continues(encoding, loop));
    TvTerm goes_on = tv_and(continues, tv_replace(continues, loop->iteration, tv_plus(loop->iteration, 1)));
    TvTerm window = tv_times(per_iteration, 3), is_high = tv_less(tv_subtract(limit, window), position);
    TvTerm draws_high = tv_and(tv_may_run(&draw), is_high);
    draws_high = tv_and(draws_high, found_at(encoding, &draw, position));
    bool holds = tv_entails(encoding->launch, tv_at_most(window, limit)) &&
                 is_refuted(encoding, tv_and(draws_high, goes_on));
    return holds ? tv_add(limit, per_iteration) : NULL;
}

/* A bound on every position plus its amount, or NULL. */
static TvTerm total_of(TvEncoding *encoding, TvAccess *add, TvAccesses fellows) {
    TvTerm total = tv_constant(encoding, 0);
    TV_EACH (fellow, fellows) {
        TvTerm most = most_in_all(encoding, *fellow);
        if (!most)
            return fellows.count == 1 ? queue_limit(encoding, add) : NULL;
        total = tv_add(total, most);
    }
    return total;
}

typedef struct {
    TvInstance instance;
    TvTerms variables;
    TvTerm runs, found, start, end;
} Draw;

static Draw new_draw(TvEncoding *encoding, TvAccess *add, const TvSymbol *position) {
    Draw draw = {.instance = tv_new_instance(encoding, add)};
    tv_terms_append(encoding->arena, &draw.variables, draw.instance.place);
    tv_terms_append(encoding->arena, &draw.variables, draw.instance.lane);
    draw.runs = tv_does_run(encoding, &draw.instance);
    draw.found = tv_value_found(encoding, &draw.instance);
    draw.start = tv_application(encoding->logic, position, draw.variables);
    draw.end = tv_add(draw.start, tv_at(&draw.instance, amount_of(encoding, add)));
    return draw;
}

typedef struct {
    TvAccess *add;
    const TvSymbol *position;
} Ticket;

static void state_disjointness(TvEncoding *encoding, const Ticket *first, const Ticket *second) {
    Draw a = new_draw(encoding, first->add, first->position),
         b = new_draw(encoding, second->add, second->position);
    TvTerm compete = tv_and(tv_and(a.runs, b.runs), tv_same_location(&a.instance, &b.instance));
    compete = tv_and(compete, tv_not(tv_same_instance(&a.instance, &b.instance)));
    TvTerm is_first = tv_at_most(a.end, b.start);
    tv_terms_append(encoding->arena, &a.variables, b.variables);
    tv_add_axiom(a.variables, TV_TERMS(a.found, b.found),
                 tv_implies(compete, tv_or(is_first, tv_at_most(b.end, a.start))));
}

static bool is_used(const TvEncoding *encoding, const TvValue *value) {
    TvOps ops = encoding->problem->entry->ops;
    for (size_t i = value->op->index + 1; i < ops.count; i++)
        TV_EACH (operand, ops.items[i]->operands)
            if (*operand == value)
                return true;
    return false;
}

void tv_state_ticket_rule(TvEncoding *encoding) {
    TV_LIST(Ticket) tickets = {0};
    TV_EACH (access, encoding->accesses) {
        const TvValue *result = tv_result((*access)->op, 0);
        if (!tv_is_atomic_add(*access) || result->type->kind != TV_TYPE_TILE || !is_used(encoding, result))
            continue;
        TvAccesses fellows = fellow_adds(encoding, *access);
        TvTerm total = fellows.count ? total_of(encoding, *access, fellows) : NULL;
        if (!total)
            continue;
        TvSymbol *position = tv_fresh_symbol(encoding->logic, TV_ROLE_AUXILIARY, TV_NATURALS, "position");
        Draw draw = new_draw(encoding, *access, position);
        TvTerm law = tv_and(found_at(encoding, &draw.instance, draw.start), tv_at_most(draw.end, total));
        tv_add_axiom(draw.variables, TV_TERMS(draw.found), tv_implies(draw.runs, law));
        ((TvSymbol *)draw.found->symbol)->defined_by = law;
        TV_PUSH(encoding->arena, tickets, (Ticket){*access, position});
        TV_EACH (other, tickets)
            state_disjointness(encoding, other, &tickets.items[tickets.count - 1]);
        tv_remark(
            encoding,
            tv_format(
                encoding->arena,
                "Only atomic adds write the location of the %s, so the ranges that it returns are disjoint.",
                tv_op_text(encoding, (*access)->op)));
    }
}
