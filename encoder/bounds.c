#include "encoder/bounds.h"

#include "encoder/kernel/contents.h"
#include "encoder/kernel/path.h"
#include "encoder/kernel/resolve.h"
#include "encoder/logic/simplify.h"
#include "encoder/proof/assumptions.h"

enum { PASSING_WORK = 250000, INSISTENT_WORK = 4000000, WARNING_WORK = 150000 };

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

typedef struct {
    const char *assumption;
    TvWarningKind kind;
    bool (*is_plainly_kept)(TvEncoding *encoding, const TvAccess *access);

    /* What holds if the access breaks the default; false where it cannot, and NULL where that cannot be put.
     */
    TvTerm (*violation_of)(TvEncoding *encoding, TvAccess *access);
} Default;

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

    tv_locate(encoding, access);
    TvTerm extent = extent_of(encoding, access);
    if (tv_is_true(access->is_inside) && !tv_allocation_of(access->origin)->elements)
        return encoding->logic->falsehood;
    if (!extent)
        return NULL;
    TvTerm end = tv_plus(access->offset, access->footprint.element.bits);
    return unless_entailed(access->context, tv_and(tv_not_negative(access->offset), tv_at_most(end, extent)));
}

static bool has_valid_index(TvEncoding *encoding, const TvAccess *access) {

    return tv_is_true(tv_resolve(encoding, access->footprint.index_is_safe));
}

static TvTerm leaves_index_space(TvEncoding *encoding, TvAccess *access) {
    return unless_entailed(tv_assuming(tv_context_at(encoding, access->op), access->condition),
                           tv_resolve(encoding, access->footprint.index_is_safe));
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

typedef struct {
    TvHunt *hunt;
    bool insists;
    TvVerdict *verdict;
    bool has_sampled;
    TvWarnings sampled;
} Checker;

static bool keep_warnings(const Checker *checker, TvWarnings warnings, TvWarningKind kind) {
    TvEncoding *encoding = checker->hunt->encoding;
    size_t count = checker->verdict->warnings.count;
    TV_EACH (warning, warnings)
        if (warning->kind == kind &&
            (kind == TV_WARN_VIEW_INDEX || has_known_extent(encoding, &warning->site)))
            TV_PUSH(encoding->arena, checker->verdict->warnings, *warning);
    return checker->verdict->warnings.count > count;
}

/* Most contracts leave the inputs' sizes free, and then a replay is quicker than an attempt at a proof. */
static bool is_broken_in_sample(Checker *checker, TvWarningKind kind) {
    if (!checker->has_sampled)
        checker->sampled = tv_sample_warnings(checker->hunt);
    checker->has_sampled = true;
    return keep_warnings(checker, checker->sampled, kind);
}

/* Writes go first. The first violation ends the check, and its replay shows all that go wrong in that launch.
 */
static bool is_proved(Checker *checker, const Default *rule) {
    TvEncoding *encoding = checker->hunt->encoding;
    bool proved = true;
    tv_smt_allow_work(encoding->logic->smt, checker->insists ? INSISTENT_WORK : PASSING_WORK);
    for (int writes = 1; writes >= 0; writes--)
        TV_EACH (access, encoding->accesses) {
            if (tv_writes(*access) != writes || rule->is_plainly_kept(encoding, *access))
                continue;
            if (is_broken_in_sample(checker, rule->kind))
                return false;
            TvTerm violation = rule->violation_of(encoding, *access);
            proved = proved && violation;
            if (!violation || tv_is_false(violation))
                continue;
            TvInstance instance = tv_first_instance(encoding, *access);
            tv_smt_allow_work(encoding->logic->smt, WARNING_WORK);
            keep_warnings(checker, tv_hunt_warning(checker->hunt, &instance, violation, rule->kind),
                          rule->kind);
            return false;
        }
    return proved;
}

void tv_check_bounds(TvHunt *hunt, bool insists, TvVerdict *verdict) {
    static const Default defaults[] = {
        {"every access stays in the allocation that its pointer came from", TV_WARN_OUT_OF_BOUNDS,
         is_masked_to_array, leaves_allocation},
        {"a view index outside the index space touches no memory", TV_WARN_VIEW_INDEX, has_valid_index,
         leaves_index_space},
    };
    Checker checker = {.hunt = hunt, .insists = insists, .verdict = verdict};
    for (size_t i = 0; i < TV_COUNT_OF(defaults); i++)
        if (!is_proved(&checker, &defaults[i])) {
            tv_take_for_granted(hunt->encoding, TV_FROM_DEFAULT, defaults[i].assumption, true);
            verdict->bounds_assumed = true;
        }
}
