#include "encoder/check/hazard.h"

#include "encoder/check/context.h"
#include "encoder/check/control.h"
#include "encoder/check/resolve.h"
#include "model/usage.h"

static void add_unless_proved(TvEncoding *encoding, TvHazards *hazards, TvHazard hazard) {
    if (hazard.safe) {
        TV_PUSH(encoding->arena, encoding->consulted, hazard.safe);
        hazard.safe = tv_simplify(hazard.context, hazard.safe);
        if (tv_proves(hazard.context,
                      hazard.kind == TV_BREAKS_ANNOTATION ? TV_HINT_MULTIPLE : TV_HINT_ENTAILMENT,
                      hazard.safe, NULL))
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

static bool is_masked_to_array(TvEncoding *encoding, const TvAccess *access) {
    if (!access->origin || tv_elements_at(encoding, access->origin))
        return false;
    TvArrays arrays = tv_arrays_at(encoding, access->origin);
    TV_EACH (array, arrays) {
        TvTerms coordinates;
        if (tv_coordinates_in(encoding, array, &access->footprint.element, access->origin, &coordinates) &&
            mask_keeps_inside(&access->footprint, array, coordinates))
            return true;
    }
    return false;
}

typedef struct {
    const TvOp *division;
    TvMap known;
    bool is_seen;
} Taint;

/* Holds where the term's value rests on the division's having none. */
static TvTerm rests_on(Taint *taint, TvTerm term) {
    const bool is_it = term->symbol && term->symbol->owner == tv_result(taint->division, 0);
    taint->is_seen |= is_it;
    if (!(term->roles & TV_ROLE_UNMODELLED) || is_it)
        return tv_boolean(term->logic, is_it);
    TvTerm rests = tv_lookup(&taint->known, term);
    if (rests)
        return rests;
    rests = term->logic->falsehood;
    for (size_t i = 0; i < term->count; i++) {
        TvTerm own = rests_on(taint, term->arguments[i]);
        if (term->kind == TV_TERM_CHOICE && i > 0)
            own = tv_and(i == 1 ? term->arguments[0] : tv_not(term->arguments[0]), own);
        rests = tv_or(rests, own);
    }
    tv_store(&taint->known, term, rests);
    return rests;
}

/* A tile's padding lanes often divide by zero, and a mask then keeps them from memory. */
static bool reaches_only_masked_lanes(TvEncoding *encoding, const TvOp *division) {
    Taint taint = {division, .known = {.arena = encoding->arena}};
    TV_EACH (access, encoding->accesses) {
        const TvElement *element = &(*access)->footprint.element;
        TvTerm steers = rests_on(&taint, tv_resolve(encoding, tv_reached(encoding, (*access)->op)));
        if (!tv_is_false(tv_or(steers, rests_on(&taint, (*access)->footprint.mask))))
            return false;
        TvTerm rests = rests_on(&taint, element->address);
        for (size_t axis = 0; axis < element->coordinates.count; axis++)
            rests = tv_or(rests, tv_or(rests_on(&taint, element->coordinates.items[axis]),
                                       rests_on(&taint, element->strides.items[axis])));
        if (tv_is_false(rests))
            continue;
        tv_locate(encoding, *access);
        if (!tv_entails((*access)->context, tv_simplify((*access)->context, tv_not(rests))))
            return false;
    }
    return taint.is_seen;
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
    if (!tv_is_true(footprint->keeps_inbounds))
        add_unless_proved(encoding, hazards,
                          hazard_at(encoding, TV_BREAKS_INBOUNDS, access->op, footprint->keeps_inbounds));
}

static void add_lane_hazards(TvEncoding *encoding, TvHazards *hazards, TvAccess *access) {
    if (is_masked_to_array(encoding, access))
        return;
    TvTerm inside = tv_stays_inside(encoding, access);
    if (inside)
        TV_PUSH(encoding->arena, encoding->consulted, inside);
    if ((!inside || !tv_is_true(inside)) && !tv_entails(access->context, encoding->logic->falsehood))
        TV_PUSH(encoding->arena, *hazards, hazard_of_lane(encoding, TV_LEAVES_ARRAY, access, inside));
}

TvHazards tv_open_annotations(TvEncoding *encoding) {
    TvHazards hazards = {0};
    TV_EACH (op, encoding->problem->entry->ops) {
        if (((*op)->code != TV_OP_ASSUME && !tv_is_annotated(*op)) || tv_is_launch_fact(encoding, *op))
            continue;
        if (tv_is_in_reduction(*op))
            TV_PUSH(encoding->arena, hazards, (TvHazard){TV_BREAKS_ANNOTATION, .op = *op});
        else
            add_unless_proved(
                encoding, &hazards,
                hazard_at(encoding, TV_BREAKS_ANNOTATION, *op, tv_whole_annotation(encoding, *op)));
    }
    return hazards;
}

static void add_divisions(TvEncoding *encoding, TvHazards *hazards) {
    const TvFunction *entry = encoding->problem->entry;
    TvOps accesses = {0};
    TV_EACH (access, encoding->accesses)
        TV_PUSH(encoding->arena, accesses, (*access)->op);
    const bool *steers = tv_address_values(encoding->arena, entry, accesses);
    TV_EACH (op, entry->ops) {
        if (((*op)->code != TV_OP_DIVI && (*op)->code != TV_OP_REMI) || !steers[tv_result(*op, 0)->id])
            continue;
        const size_t count = hazards->count;
        if (tv_is_in_reduction(*op)) {
            TV_PUSH(encoding->arena, *hazards, (TvHazard){TV_DIVIDES_BY_ZERO, .op = *op});
            continue;
        }
        TvTerm divisor = tv_integer_of(encoding, tv_operand(*op, 1),
                                       tv_any_lane(encoding, tv_result(*op, 0)->type), false);
        if (divisor->range.low <= 0)
            add_unless_proved(encoding, hazards,
                              hazard_at(encoding, TV_DIVIDES_BY_ZERO, *op, tv_not(tv_is_zero(divisor))));
        if (hazards->count > count && reaches_only_masked_lanes(encoding, *op))
            hazards->count--;
    }
}

/* A stray access runs only where its operation's index is not regular. */
TvHazards tv_open_hazards(TvEncoding *encoding) {
    TvHazards hazards = tv_open_annotations(encoding);
    add_divisions(encoding, &hazards);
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
    TvQuestion question = {tv_facts_in(hazard->context, TV_HINT_FACTS, NULL),
                           tv_facts_in(hazard->context, TV_HINT_CONSEQUENCES, formula)};
    tv_add_conjuncts(&question.formulas, tv_not(formula));
    return question;
}

static bool keeps_to(TvEncoding *encoding, const TvHazard *hazard, TvTerm formula) {
    TvTerms conditions = {0};
    tv_add_conjuncts(&conditions, formula);
    TV_EACH (condition, conditions)
        if (!tv_has_refutation(encoding, tv_breach_of(hazard, *condition), encoding->logic->truth))
            return false;
    return true;
}

TvTerm tv_safe_by_coordinates(const TvEncoding *encoding, const TvHazard *hazard) {
    const TvAccess *access = hazard->instance.access;
    const bool applies =
        hazard->kind == TV_LEAVES_ARRAY && access->array && !tv_elements_at(encoding, access->origin);
    return applies ? access->is_inside : hazard->safe;
}

bool tv_is_ruled_out(TvEncoding *encoding, const TvHazard *hazard) {
    return hazard->safe && (keeps_to(encoding, hazard, tv_safe_by_coordinates(encoding, hazard)) ||
                            keeps_to(encoding, hazard, hazard->safe));
}

bool tv_masks_keep_bounds(TvEncoding *encoding) {
    TV_EACH (access, encoding->accesses)
        if ((*access)->is_stray || !is_masked_to_array(encoding, *access))
            return false;
    return true;
}
