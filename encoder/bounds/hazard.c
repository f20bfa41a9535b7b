#include "encoder/bounds/hazard.h"

#include "encoder/kernel/defaults.h"
#include "encoder/kernel/parameters.h"
#include "encoder/kernel/path.h"
#include "encoder/kernel/promise.h"
#include "encoder/kernel/reduction.h"
#include "encoder/kernel/resolve.h"
#include "encoder/kernel/value.h"
#include "encoder/logic/simplify.h"

static void add_unless_proved(TvEncoding *encoding, TvHazards *hazards, TvHazard hazard) {
    if (hazard.safe) {
        TV_PUSH(encoding->arena, encoding->consulted, hazard.safe);
        hazard.safe = tv_simplify(hazard.context, hazard.safe);
        if (tv_entails(hazard.context, hazard.safe))
            return;
    }
    TV_PUSH(encoding->arena, *hazards, hazard);
}

/* A view's own coordinates are never negative. */
static bool mask_keeps_inside(const TvFootprint *footprint, const TvArray *array, TvTerms coordinates) {
    TvTerm needed = footprint->mask;
    for (size_t axis = 0; axis < coordinates.count; axis++) {
        TvTerm coordinate = coordinates.items[axis];
        bool is_own = tv_terms_contain(footprint->element.coordinates, coordinate);
        needed = tv_and(needed, (is_own ? tv_less : tv_below)(coordinate, array->shape.items[axis]));
    }
    return needed == footprint->mask;
}

bool tv_is_masked_to_array(TvEncoding *encoding, const TvAccess *access) {
    if (!access->origin || tv_elements_at(encoding, access->origin))
        return false;
    TvArrays arrays = tv_arrays_at(encoding, access->origin);
    TV_EACH (array, arrays) {
        TvTerms coordinates;
        if (tv_find_coordinates(array, &access->footprint.element, access->origin, &coordinates) &&
            mask_keeps_inside(&access->footprint, array, coordinates))
            return true;
    }
    return false;
}

static bool is_quotient_of_nothing(TvTerm term) {
    const TvValue *result =
        term->unknown && term->unknown->role == TV_ROLE_UNMODELLED ? term->unknown->owner : NULL;
    return result && result->op && (result->op->code == TV_OP_DIVI || result->op->code == TV_OP_REMI);
}

/* Holds where the term's value rests on a division that has none. */
static TvTerm rests_on_bad_division(TvMap *known, TvTerm term) {
    if (!(term->roles & TV_ROLE_UNMODELLED) || is_quotient_of_nothing(term))
        return tv_boolean(term->logic, term->roles & TV_ROLE_UNMODELLED);
    TvTerm rests = tv_lookup(known, term);
    if (rests)
        return rests;
    rests = term->logic->falsehood;
    for (size_t i = 0; i < term->count; i++) {
        TvTerm own = rests_on_bad_division(known, term->arguments[i]);
        if (term->kind == TV_TERM_CHOICE && i > 0)
            own = tv_and(i == 1 ? term->arguments[0] : tv_not(term->arguments[0]), own);
        rests = tv_or(rests, own);
    }
    tv_store(known, term, rests);
    return rests;
}

static TvTerm divides_by_zero(TvEncoding *encoding, const TvFootprint *footprint) {
    TvMap known = {.arena = encoding->arena};
    TvTerm does = rests_on_bad_division(&known, footprint->element.address);
    TV_EACH (coordinate, footprint->element.coordinates)
        does = tv_or(does, rests_on_bad_division(&known, *coordinate));
    TV_EACH (stride, footprint->element.strides)
        does = tv_or(does, rests_on_bad_division(&known, *stride));
    return does;
}

/* An operation that has no access yet, since locating one takes time. */
static TvHazard hazard_at(TvEncoding *encoding, TvHazardKind kind, const TvOp *op, TvTerm safe) {
    return (TvHazard){kind,
                      op,
                      {.place = tv_instance_of(encoding, op)},
                      tv_context_at(encoding, op),
                      safe ? tv_resolve(encoding, safe) : NULL};
}

static TvHazard hazard_of_lane(TvEncoding *encoding, TvHazardKind kind, TvAccess *access, TvTerm safe) {
    TvInstance instance = tv_first_instance(encoding, access);
    return (TvHazard){kind, access->op, instance, access->context, safe};
}

static void add_index_hazards(TvEncoding *encoding, TvHazards *hazards, const TvAccess *access) {
    const TvFootprint *footprint = &access->footprint;
    if (!tv_is_true(footprint->is_regular))
        add_unless_proved(encoding, hazards,
                          hazard_at(encoding, TV_STRAY_INDEX, access->op, footprint->is_regular));
    if (!tv_is_true(footprint->keeps_promise))
        add_unless_proved(encoding, hazards,
                          hazard_at(encoding, TV_BREAKS_INBOUNDS, access->op, footprint->keeps_promise));
}

static void add_lane_hazards(TvEncoding *encoding, TvHazards *hazards, TvAccess *access) {
    TvTerm divides = divides_by_zero(encoding, &access->footprint);
    if (!tv_is_false(divides))
        add_unless_proved(encoding, hazards,
                          hazard_of_lane(encoding, TV_DIVIDES_BY_ZERO, access, tv_not(divides)));
    if (tv_is_masked_to_array(encoding, access))
        return;
    TvTerm inside = tv_stays_inside(encoding, access);
    if (inside)
        TV_PUSH(encoding->arena, encoding->consulted, inside);
    if ((!inside || !tv_is_true(inside)) && !access->context->is_impossible)
        TV_PUSH(encoding->arena, *hazards, hazard_of_lane(encoding, TV_LEAVES_ARRAY, access, inside));
}

/* Puts m * (x / m) for each x that m divides, which shows the same of its products. */
static TvTerm with_multiples_shown(TvEncoding *encoding, TvTerm promise) {
    TvSubstitution shown = tv_substitution(encoding->logic);
    TV_EACH (fact, encoding->launch_facts) {
        TvTerm remainder = (*fact)->kind == TV_TERM_ZERO ? (*fact)->arguments[0] : NULL;
        if (remainder && remainder->kind == TV_TERM_MODULO && tv_is_variable(remainder->arguments[0]) &&
            tv_is_number(remainder->arguments[1]))
            tv_bind(&shown, remainder->arguments[0],
                    tv_multiply(remainder->arguments[1],
                                tv_divide(remainder->arguments[0], remainder->arguments[1])));
    }
    return tv_substitute(&shown, promise);
}

static void add_promise(TvEncoding *encoding, TvHazards *hazards, const TvOp *op) {
    TvHazard hazard = hazard_at(encoding, TV_BREAKS_PROMISE, op, tv_whole_promise(encoding, op));
    if (hazard.safe && op->code == TV_OP_ASSUME && op->attributes.predicate.kind == TV_ASSUME_DIV_BY) {
        TV_PUSH(encoding->arena, encoding->consulted, hazard.safe);
        hazard.safe = tv_simplify(hazard.context, hazard.safe);
        if (tv_is_true(with_multiples_shown(encoding, hazard.safe)))
            return;
    }
    add_unless_proved(encoding, hazards, hazard);
}

TvHazards tv_open_promises(TvEncoding *encoding) {
    TvHazards hazards = {0};
    TV_EACH (op, encoding->problem->entry->ops) {
        if (((*op)->code != TV_OP_ASSUME && !tv_makes_promise(*op)) || tv_is_launch_fact(encoding, *op))
            continue;
        if (tv_is_in_reduction(*op))
            TV_PUSH(encoding->arena, hazards, (TvHazard){TV_BREAKS_PROMISE, .op = *op});
        else
            add_promise(encoding, &hazards, *op);
    }
    return hazards;
}

/* A stray access runs only where its operation's index is not regular. */
TvHazards tv_open_hazards(TvEncoding *encoding) {
    TvHazards hazards = tv_open_promises(encoding);
    for (int writes = 1; writes >= 0; writes--)
        TV_EACH (access, encoding->accesses) {
            if (tv_writes(*access) != writes || (*access)->is_stray)
                continue;
            if (access == encoding->accesses.items || access[-1]->op != (*access)->op)
                add_index_hazards(encoding, &hazards, *access);
            add_lane_hazards(encoding, &hazards, *access);
        }
    return hazards;
}

TvQuestion tv_breach_of(const TvHazard *hazard, TvTerm formula) {
    TvQuestion question = {tv_facts_of_kind(hazard->context, TV_FACT_GIVEN),
                           .consequences = tv_facts_of_kind(hazard->context, TV_FACT_DERIVED)};
    tv_add_conjuncts(&question.formulas, tv_not(formula));
    return question;
}
