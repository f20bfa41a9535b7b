#include "encoder/bounds.h"

#include "encoder/kernel/contents.h"
#include "encoder/kernel/path.h"
#include "encoder/logic/simplify.h"
#include "encoder/proof/assumptions.h"

enum { PASSING_WORK = 250000, INSISTENT_WORK = 10000000, WARNING_WORK = 150000 };

/* In bits; NULL where it is not known. A view of a bare pointer says nothing of what lies beyond it. */
static TvTerm extent_of(TvEncoding *encoding, const TvAccess *access) {
    const TvOrigin *origin = access->origin ? tv_allocation_of(access->origin) : NULL;
    if (!origin || origin->elements)
        return origin ? tv_times(origin->elements, origin->element_bits) : NULL;
    TvArrays arrays = tv_arrays_at(encoding, access->base);
    if (!arrays.count || encoding->problem->params.items[origin->param].kind == TV_PARAM_POINTER)
        return NULL;
    TvTerm span = tv_times(tv_span(arrays.items, encoding->logic), arrays.items->element_bits);
    return tv_choose(tv_has_elements(arrays.items, encoding->logic), span, tv_constant(encoding, 0));
}

/* What holds if the access breaks the default; false where it cannot, and NULL where that cannot be put. */
typedef TvTerm (*Violation)(TvEncoding *encoding, TvAccess *access);

static TvTerm unless_entailed(TvContext *context, TvTerm formula) {
    formula = tv_simplify(context, formula);
    if (tv_entails(context, formula))
        return context->logic->falsehood;
    return tv_and(tv_all(context->logic, tv_facts_of_kind(context, TV_FACT_GIVEN)), tv_not(formula));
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

/* The usual case, which needs no arithmetic. */
static bool is_masked_to_array(TvEncoding *encoding, const TvAccess *access) {
    if (!access->origin || tv_allocation_of(access->origin)->elements)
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

static TvTerm leaves_allocation(TvEncoding *encoding, TvAccess *access) {
    if (is_masked_to_array(encoding, access))
        return encoding->logic->falsehood;
    tv_locate(encoding, access);
    TvTerm extent = extent_of(encoding, access);
    if (tv_is_true(access->is_inside) && !tv_allocation_of(access->origin)->elements)
        return encoding->logic->falsehood;
    if (!extent)
        return NULL;
    TvTerm end = tv_plus(access->offset, access->footprint.element.bits);
    return unless_entailed(access->context, tv_and(tv_not_negative(access->offset), tv_at_most(end, extent)));
}

static TvTerm leaves_index_space(TvEncoding *encoding, TvAccess *access) {
    if (tv_is_true(access->footprint.index_is_valid))
        return encoding->logic->falsehood;
    return unless_entailed(tv_assuming(tv_context_at(encoding, access->op), access->condition),
                           access->footprint.index_is_valid);
}

static bool has_known_extent(const TvEncoding *encoding, const TvSite *site) {
    TV_EACH (access, encoding->accesses)
        if ((*access)->op->index == site->op) {
            const TvOrigin *origin = (*access)->origin ? tv_allocation_of((*access)->origin) : NULL;
            if (!origin || (origin->is_item && !encoding->parameters[origin->param].length) ||
                (!origin->elements &&
                 encoding->problem->params.items[origin->param].kind == TV_PARAM_POINTER))
                return false;
        }
    return true;
}

static void warn(TvHunt *hunt, TvAccess *access, TvTerm violation, TvWarningKind kind, TvVerdict *verdict) {
    TvInstance instance = tv_first_instance(hunt->encoding, access);
    tv_smt_allow_work(hunt->encoding->logic->smt, WARNING_WORK);
    TvWarnings warnings = tv_hunt_warning(hunt, &instance, violation, kind);
    TV_EACH (warning, warnings)
        if (kind == TV_WARN_VIEW_INDEX || has_known_extent(hunt->encoding, &warning->site))
            TV_PUSH(hunt->encoding->arena, verdict->warnings, *warning);
}

/* Writes go first. The first violation ends the check, and its replay shows all that go wrong in that launch.
 */
static bool is_proved(TvHunt *hunt, Violation violation_of, TvWarningKind kind, TvVerdict *verdict) {
    bool proved = true;
    for (int writes = 1; writes >= 0; writes--)
        TV_EACH (access, hunt->encoding->accesses) {
            if (tv_writes(*access) != writes)
                continue;
            TvTerm violation = violation_of(hunt->encoding, *access);
            proved = proved && violation;
            if (violation && !tv_is_false(violation)) {
                warn(hunt, *access, violation, kind, verdict);
                return false;
            }
        }
    return proved;
}

static void check(TvHunt *hunt, bool insists, Violation violation_of, TvWarningKind kind,
                  const char *assumption, TvVerdict *verdict) {
    tv_smt_allow_work(hunt->encoding->logic->smt, insists ? INSISTENT_WORK : PASSING_WORK);
    if (is_proved(hunt, violation_of, kind, verdict))
        return;
    tv_take_for_granted(hunt->encoding, TV_FROM_DEFAULT, assumption, true);
    verdict->bounds_assumed = true;
}

void tv_check_bounds(TvHunt *hunt, bool insists, TvVerdict *verdict) {
    check(hunt, insists, leaves_allocation, TV_WARN_OUT_OF_BOUNDS,
          "every access stays in the allocation that its pointer came from", verdict);
    check(hunt, insists, leaves_index_space, TV_WARN_VIEW_INDEX,
          "a view index outside the index space touches no memory", verdict);
}
