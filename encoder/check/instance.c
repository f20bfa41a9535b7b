#include "encoder/check/instance.h"

#include "base/error.h"
#include "encoder/check/resolve.h"

/* A variable with one value is a number in every term, as the iteration of a loop that never continues is.
 * Any other value would give a second name to the one instance that there is. */
static TvTerms bind_variables(TvSubstitution *renaming, TvTerms variables, TvTerms values) {
    TV_REQUIRE(values.count >= variables.count);
    TvTerms bound = {0};
    for (size_t i = 0; i < variables.count; i++) {
        TvTerm variable = variables.items[i], value = tv_is_number(variable) ? variable : values.items[i];
        TV_PUSH(variable->logic->arena, bound, value);
        if (value != variable)
            tv_bind(renaming, variable, value);
    }
    return (TvTerms){bound.items, bound.count, 0};
}

TvInstance tv_instance_at(TvEncoding *encoding, TvAccess *access, TvTerms place, TvTerms lane) {
    tv_locate(encoding, access);
    TvSubstitution *renaming = TV_NEW(encoding->arena, TvSubstitution);
    *renaming = tv_substitution(encoding->logic);
    place = bind_variables(renaming, tv_instance_of(encoding, access->op), place);
    return (TvInstance){access, place, bind_variables(renaming, access->lane, lane), renaming};
}

TvInstance tv_instance_on_side(TvEncoding *encoding, TvAccess *access, int side, TvTerms shared) {
    TvTerms place = tv_instance_of(encoding, access->op), lane = {0};
    for (size_t i = 0; i < place.count; i++)
        place.items[i] = i < shared.count ? shared.items[i] : tv_copy_on_side(place.items[i], side);
    TV_EACH (coordinate, access->lane)
        TV_PUSH(encoding->arena, lane, tv_copy_on_side(*coordinate, side));
    return tv_instance_at(encoding, access, place, lane);
}

TvTerm tv_may_run(const TvInstance *instance) {
    TvContext *context = instance->access->context;
    return tv_at(instance, tv_all(context->encoding->logic, tv_facts_in(context, TV_HINT_FACTS, NULL)));
}

TvTerm tv_does_run(TvEncoding *encoding, const TvInstance *instance) {
    const TvAccess *access = instance->access;
    TvTerm reached = tv_resolve(encoding, tv_reached(encoding, access->op));
    return tv_at(instance, tv_and(reached, tv_and(access->condition, access->footprint.mask)));
}

TvTerm tv_same_instance(const TvInstance *a, const TvInstance *b) {
    TvLogic *logic = a->place.items[0]->logic;
    TvTerm same = a->access->op == b->access->op ? tv_all_equal(logic, a->place, b->place) : logic->falsehood;
    return tv_is_false(same) ? same : tv_and(same, tv_all_equal(logic, a->lane, b->lane));
}

/* What a pointer comes from. The first is a global, an alloca or a list's buffer of words. */
typedef enum { UNALIASED, BARE_POINTER, DECLARED_ARRAY, TABLE_ENTRY } Provenance;

static Provenance provenance_of(const TvEncoding *encoding, const TvOrigin *origin) {
    const bool is_list = origin->is_parameter && encoding->parameters[origin->param].length;
    if (origin->is_item)
        return is_list ? DECLARED_ARRAY : TABLE_ENTRY;
    if (!origin->is_parameter || is_list)
        return UNALIASED;
    return encoding->problem->params.items[origin->param].kind == TV_PARAM_POINTER ? BARE_POINTER
                                                                                   : DECLARED_ARRAY;
}

/* Where the only launch puts the parameter, or NULL. */
static const TvPlacement *placement_of(const TvEncoding *encoding, const TvOrigin *origin) {
    return encoding->storage && !origin->is_item ? &encoding->storage->params[origin->param] : NULL;
}

/* Default 3 of docs/assumptions.md, between two origins or two items of one list. Of a table, `disjoint`
 * speaks of whole allocations; of a list, of elements. */
static TvAliasing aliasing_of(const TvEncoding *encoding, const TvOrigin *a, const TvOrigin *b) {
    const Provenance first = provenance_of(encoding, a), second = provenance_of(encoding, b);
    const bool a_is_disjoint = a->is_item && encoding->parameters[a->param].disjoint;
    const bool b_is_disjoint = b->is_item && encoding->parameters[b->param].disjoint;
    if ((first == TABLE_ENTRY && a_is_disjoint) || (second == TABLE_ENTRY && b_is_disjoint))
        return TV_ALIAS_NEVER;
    if (first == TABLE_ENTRY || second == TABLE_ENTRY)
        return a_is_disjoint || b_is_disjoint ? TV_ALIAS_SLICES : TV_ALIAS_ANY;
    if (first == UNALIASED || second == UNALIASED)
        return TV_ALIAS_NEVER;
    const bool items_may_alias =
        a->param == b->param && encoding->problem->params.items[a->param].items_may_alias;
    const TvAliasing declared =
        items_may_alias ? TV_ALIAS_ANY : tv_aliasing(encoding->problem, a->param, b->param);
    if ((a_is_disjoint || b_is_disjoint) && (declared != TV_ALIAS_NEVER || a->param == b->param))
        return TV_ALIAS_SLICES;
    const TvPlacement *here = placement_of(encoding, a), *there = placement_of(encoding, b);
    return !here || !there ? declared : here->allocation == there->allocation ? TV_ALIAS_ANY : TV_ALIAS_NEVER;
}

/* "Slices of one buffer" are apart only while both lanes keep to their own elements. Where nothing tells how
 * far one reaches, that it stays there is a listed assumption. */
static TvTerm leaves_slice(TvEncoding *encoding, TvAccess *access) {
    TvTerm inside = tv_stays_inside(encoding, access);
    return inside ? tv_not(inside) : encoding->logic->falsehood;
}

bool tv_may_share_allocation(TvEncoding *encoding, TvAccess *a, TvAccess *b) {
    if (!a->origin || !b->origin || a->origin->symbol == b->origin->symbol)
        return true;
    TvAliasing aliasing = aliasing_of(encoding, tv_allocation_of(a->origin), tv_allocation_of(b->origin));
    if (aliasing == TV_ALIAS_SLICES)
        return !tv_is_false(leaves_slice(encoding, a)) || !tv_is_false(leaves_slice(encoding, b));
    return aliasing != TV_ALIAS_NEVER;
}

/* Two accesses conflict if they share a byte. Their bases are `bytes` apart, or the same if that is NULL. */
static TvTerm overlap_at(const TvInstance *a, const TvInstance *b, TvTerm bytes) {
    const int first = a->access->footprint.element.bits, second = b->access->footprint.element.bits;
    TvTerm gap = tv_at(a, a->access->offset);
    gap = tv_subtract(gap, tv_at(b, b->access->offset));
    if (bytes || tv_offset_may_wrap(a->access) || tv_offset_may_wrap(b->access))
        gap = tv_wrap(bytes ? tv_add(tv_times(bytes, 8), gap) : gap, TV_ADDRESS_BITS);
    if (first == second && tv_is_value(tv_split_by_number(gap, first).remainder, 0))
        return tv_is_zero(gap);
    return tv_in_range(gap, (TvRange){1 - first, second - 1});
}

static TvTerm base_gap(const TvInstance *a, const TvInstance *b) {
    TvTerm first = tv_at(a, a->access->base);
    return tv_subtract(first, tv_at(b, b->access->base));
}

static TvTerm equal_at(const TvInstance *a, TvTerms left, const TvInstance *b, TvTerms right) {
    TvLogic *logic = a->place.items[0]->logic;
    left = tv_substitute_all(a->renaming, left);
    right = tv_substitute_all(b->renaming, right);
    return left.count == right.count ? tv_all_equal(logic, left, right) : logic->falsehood;
}

static TvTerm same_layout(const TvInstance *a, const TvArray *x, const TvInstance *b, const TvArray *y) {
    TvTerm same_shape = equal_at(a, x->shape, b, y->shape);
    return tv_and(same_shape, equal_at(a, x->stride, b, y->stride));
}

/* For lanes with one base. By default 4, coordinates stand for addresses while both are inside one array. */
static TvTerm overlap_within(const TvInstance *a, const TvInstance *b, bool is_one_array) {
    const TvArray *x = a->access->array, *y = b->access->array;
    TvTerm flat = overlap_at(a, b, NULL);
    TvPremise *separation = !x || !y ? NULL : x->separation ? x->separation : y->separation;
    if (!separation || x->element_bits != y->element_bits || x->shape.count != y->shape.count)
        return flat;
    TvTerm applies = tv_at(a, a->access->is_inside);
    applies = tv_and(applies, tv_at(b, b->access->is_inside));
    applies = is_one_array ? applies : tv_and(applies, same_layout(a, x, b, y));
    TvTerm same_element = equal_at(a, a->access->coordinates, b, b->access->coordinates);
    separation->is_used |= same_element != flat && !tv_is_false(applies);
    return tv_is_true(applies) ? same_element : tv_and(flat, tv_implies(applies, same_element));
}

/* For lanes with different origins. Under `in_place` they are slices, or else the very same array. */
static TvTerm overlap_across(TvEncoding *encoding, const TvInstance *a, const TvInstance *b) {
    const TvOrigin *first = tv_allocation_of(a->access->origin),
                   *second = tv_allocation_of(b->access->origin);
    const TvAliasing aliasing = aliasing_of(encoding, first, second);
    if (aliasing == TV_ALIAS_NEVER)
        return encoding->logic->falsehood;
    const TvPlacement *here = placement_of(encoding, first), *there = placement_of(encoding, second);
    if (here && there)
        return here->offset == there->offset
                   ? overlap_within(a, b, false)
                   : overlap_at(a, b, tv_constant(encoding, here->offset - there->offset));
    if (aliasing == TV_ALIAS_ANY)
        return overlap_at(a, b, base_gap(a, b));
    TvTerm strays = tv_at(a, leaves_slice(encoding, a->access));
    strays = tv_or(strays, tv_at(b, leaves_slice(encoding, b->access)));
    strays = tv_is_false(strays) ? strays : tv_and(strays, overlap_at(a, b, base_gap(a, b)));
    if (aliasing != TV_ALIAS_IN_PLACE)
        return strays;
    const bool are_arrays =
        provenance_of(encoding, first) == DECLARED_ARRAY && provenance_of(encoding, second) == DECLARED_ARRAY;
    const TvArrays x = tv_arrays_at(encoding, a->access->base), y = tv_arrays_at(encoding, b->access->base);
    TvTerm same = tv_is_zero(base_gap(a, b));
    if (are_arrays && x.count && y.count)
        same = tv_and(same, same_layout(a, x.items, b, y.items));
    return tv_or(strays, tv_and(same, overlap_within(a, b, are_arrays && x.count && y.count)));
}

static TvTerm same_item(const TvInstance *a, const TvInstance *b) {
    return equal_at(a, tv_arguments(a->access->base), b, tv_arguments(b->access->base));
}

TvTerm tv_overlap_of(TvEncoding *encoding, const TvInstance *a, const TvInstance *b) {
    TvTerm first = a->access->origin, second = b->access->origin;
    if (!first || !second)
        return overlap_at(a, b, base_gap(a, b));
    if (first->symbol != second->symbol)
        return overlap_across(encoding, a, b);
    TvTerm is_same = same_item(a, b);
    TvTerm within = overlap_within(a, b, provenance_of(encoding, tv_allocation_of(first)) == DECLARED_ARRAY);
    return tv_is_true(is_same) ? within : tv_either(is_same, within, overlap_across(encoding, a, b));
}

TvTerm tv_same_location(const TvInstance *a, const TvInstance *b) {
    const TvAccess *x = a->access, *y = b->access;
    if (x->base->symbol != y->base->symbol || x->footprint.element.bits != y->footprint.element.bits)
        return x->base->logic->falsehood;
    if (x->array && x->array == y->array && tv_is_true(x->is_inside) && tv_is_true(y->is_inside))
        return tv_and(same_item(a, b), equal_at(a, x->coordinates, b, y->coordinates));
    return tv_and(same_item(a, b), equal_at(a, TV_TERMS(x->offset), b, TV_TERMS(y->offset)));
}
