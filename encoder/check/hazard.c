#include "encoder/check/hazard.h"

#include "encoder/check/control.h"
#include "encoder/check/resolve.h"

void tv_add_unless_proved(TvEncoding *encoding, TvHazards *open, TvHazardKind kind, const TvOp *op,
                          TvTerm safe) {
    TvHazard hazard = {kind, op, {.place = tv_instance_of(encoding, op)}, tv_context_at(encoding, op), NULL};
    const TvHintKind hint = kind == TV_BREAKS_ANNOTATION ? TV_HINT_MULTIPLE : TV_HINT_ENTAILMENT;
    if (safe) {
        safe = tv_resolve(encoding, safe);
        TV_PUSH(encoding->arena, encoding->consulted, safe);
        hazard.safe = tv_simplify(hazard.context, safe);
    }
    if (!safe || !tv_proves(hazard.context, hint, hazard.safe, NULL))
        TV_PUSH(encoding->arena, *open, hazard);
}

/* Whether the mask itself says that each coordinate is inside. A view's own are never negative. */
static bool is_masked_to_array(TvEncoding *encoding, const TvAccess *access) {
    const TvElement *element = &access->footprint.element;
    const bool has_arrays = access->origin && !tv_elements_at(encoding, access->origin);
    const TvArrays arrays = has_arrays ? tv_arrays_at(encoding, access->origin) : (TvArrays){0};
    TV_EACH (array, arrays) {
        TvTerms at = {0};
        TvTerm names =
            tv_coordinates_in(encoding, (TvPlaceInArray){array, element, access->origin, false}, &at);
        TvTerm needed = access->footprint.mask;
        for (size_t axis = 0; axis < at.count; axis++) {
            const bool is_own = tv_terms_contain(element->coordinates, at.items[axis]);
            needed = tv_and(needed, (is_own ? tv_less : tv_below)(at.items[axis], array->shape.items[axis]));
        }
        if (tv_is_true(names) && needed == access->footprint.mask)
            return true;
    }
    return false;
}

/* A stray access runs only where its operation's index is not regular, which is a hazard of its own. */
void tv_add_hazards_of(TvEncoding *encoding, TvHazards *open, TvAccess *access) {
    const TvOp *op = access->op;
    const bool is_first = !access->number || encoding->accesses.items[access->number - 1]->op != op;
    if (is_first && !tv_is_true(access->footprint.is_regular))
        tv_add_unless_proved(encoding, open, TV_STRAY_INDEX, op, access->footprint.is_regular);
    if (is_first && !tv_is_true(access->footprint.keeps_inbounds))
        tv_add_unless_proved(encoding, open, TV_BREAKS_INBOUNDS, op, access->footprint.keeps_inbounds);
    if (tv_writes(access) && tv_is_constant_global(access->origin))
        tv_add_unless_proved(encoding, open, TV_BREAKS_INBOUNDS, op, encoding->logic->falsehood);
    if (access->is_stray || is_masked_to_array(encoding, access))
        return;
    TvTerm inside = tv_stays_inside(encoding, access);
    if (inside)
        TV_PUSH(encoding->arena, encoding->consulted, inside);
    const TvHazard hazard = {TV_LEAVES_ARRAY, op, tv_first_instance(encoding, access), access->context,
                             inside};
    if ((!inside || !tv_is_true(inside)) && !tv_entails(access->context, encoding->logic->falsehood))
        TV_PUSH(encoding->arena, *open, hazard);
}

TvHazards tv_open_annotations(TvEncoding *encoding) {
    TvHazards open = {0};
    TV_EACH (op, encoding->problem->entry->ops) {
        if (((*op)->code != TV_OP_ASSUME && !tv_is_annotated(*op)) || tv_is_launch_fact(encoding, *op))
            continue;
        if (tv_is_in_reduction(*op))
            TV_PUSH(encoding->arena, open, (TvHazard){TV_BREAKS_ANNOTATION, .op = *op});
        else
            tv_add_unless_proved(encoding, &open, TV_BREAKS_ANNOTATION, *op,
                                 tv_whole_annotation(encoding, *op));
    }
    return open;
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
