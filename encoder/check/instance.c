#include "encoder/check/instance.h"

#include "encoder/check/resolve.h"
#include "encoder/check/token.h"

/* A variable with one value is a number in every term, as the iteration of a loop that never continues is.
 * Any other value would give a second name to the one instance that there is. */
static TvTerms with_fixed_values(TvArena *arena, TvTerms values, TvTerms variables) {
    TvTerms fixed = tv_terms_with_room(arena, values.count);
    for (size_t i = 0; i < values.count; i++)
        TV_PUSH(arena, fixed, tv_is_number(variables.items[i]) ? variables.items[i] : values.items[i]);
    return fixed;
}

TvInstance tv_instance_at(TvEncoding *encoding, TvAccess *access, TvTerms place, TvTerms lane) {
    tv_locate(encoding, access);
    TvTerms variables = tv_instance_of(encoding, access->op);
    place = with_fixed_values(encoding->arena, place, variables);
    lane = with_fixed_values(encoding->arena, lane, access->lane);
    TvInstance instance = {access, place, lane, TV_NEW(encoding->arena, TvSubstitution)};
    *instance.renaming = tv_substitution(encoding->logic);
    for (size_t i = 0; i < variables.count + lane.count; i++) {
        TvTerm from = i < variables.count ? variables.items[i] : access->lane.items[i - variables.count];
        TvTerm to = i < variables.count ? place.items[i] : lane.items[i - variables.count];
        if (from != to)
            tv_bind(instance.renaming, from, to);
    }
    return instance;
}

TvInstance tv_first_instance(TvEncoding *encoding, TvAccess *access) {
    return tv_instance_at(encoding, access, tv_instance_of(encoding, access->op), access->lane);
}

TvInstance tv_instance_on_side(TvEncoding *encoding, TvAccess *access, int side, TvTerms like,
                               size_t shared) {
    TvTerms place = tv_instance_of(encoding, access->op), lane = {0};
    for (size_t i = 0; i < place.count; i++)
        place.items[i] = i < shared ? like.items[i] : tv_copy_on_side(place.items[i], side);
    TV_EACH (coordinate, access->lane)
        TV_PUSH(encoding->arena, lane, tv_copy_on_side(*coordinate, side));
    return tv_instance_at(encoding, access, place, lane);
}

TvInstance tv_new_instance(TvEncoding *encoding, TvAccess *access) {
    return tv_instance_on_side(encoding, access, ++encoding->logic->side_count, (TvTerms){0}, 0);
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

TvTerm tv_same_block(const TvInstance *a, const TvInstance *b) {
    return tv_all_equal(a->place.items[0]->logic, tv_block_of(a), tv_block_of(b));
}

TvTerm tv_same_instance(const TvInstance *a, const TvInstance *b) {
    TvLogic *logic = a->place.items[0]->logic;
    if (a->access->op != b->access->op)
        return logic->falsehood;
    TvTerm same_place = tv_all_equal(logic, a->place, b->place);
    return tv_and(same_place, tv_all_equal(logic, a->lane, b->lane));
}

TvTerm tv_precedes(TvEncoding *encoding, const TvInstance *earlier, const TvInstance *later) {
    TvTerm ordered = tv_token_precedes(encoding, earlier->access->op, tv_iterations_of(earlier),
                                       later->access->op, later->place);
    return tv_is_false(ordered) ? ordered : tv_and(tv_same_block(earlier, later), ordered);
}

static bool is_list_buffer(const TvEncoding *encoding, const TvOrigin *origin) {
    return origin->is_parameter && !origin->is_item && encoding->parameters[origin->param].length;
}

static bool is_table_entry(const TvEncoding *encoding, const TvOrigin *origin) {
    return origin->is_item && !encoding->parameters[origin->param].length;
}

static bool is_disjoint_item(const TvEncoding *encoding, const TvOrigin *origin) {
    return origin->is_item && encoding->parameters[origin->param].disjoint;
}

/* Of a table, `disjoint` speaks of whole allocations; of a list, of elements. */
static bool is_disjoint_entry(const TvEncoding *encoding, const TvOrigin *origin) {
    return is_table_entry(encoding, origin) && is_disjoint_item(encoding, origin);
}

/* Where the only launch puts two parameters, if neither is an item. */
static bool are_placed(const TvEncoding *encoding, const TvOrigin *a, const TvOrigin *b) {
    return encoding->storage && !a->is_item && !b->is_item;
}

static TvAliasing declared_aliasing(const TvEncoding *encoding, const TvOrigin *a, const TvOrigin *b) {
    bool may_alias = a->param == b->param && encoding->problem->params.items[a->param].items_may_alias;
    return may_alias ? TV_ALIAS_ANY : tv_aliasing(encoding->problem, a->param, b->param);
}

/* Between different allocations: two origins, or two items of one list. */
static TvAliasing aliasing_of(const TvEncoding *encoding, const TvOrigin *a, const TvOrigin *b) {
    bool is_disjoint = is_disjoint_item(encoding, a) || is_disjoint_item(encoding, b);
    if (is_table_entry(encoding, a) || is_table_entry(encoding, b))
        return !is_disjoint                                                       ? TV_ALIAS_ANY
               : is_disjoint_entry(encoding, a) || is_disjoint_entry(encoding, b) ? TV_ALIAS_NEVER
                                                                                  : TV_ALIAS_SLICES;
    if (!a->is_parameter || !b->is_parameter || is_list_buffer(encoding, a) || is_list_buffer(encoding, b))
        return TV_ALIAS_NEVER;
    TvAliasing declared = declared_aliasing(encoding, a, b);
    if (is_disjoint && (declared != TV_ALIAS_NEVER || a->param == b->param))
        return TV_ALIAS_SLICES;
    if (are_placed(encoding, a, b))
        return encoding->storage->params[a->param].allocation ==
                       encoding->storage->params[b->param].allocation
                   ? TV_ALIAS_ANY
                   : TV_ALIAS_NEVER;
    return declared;
}

/* Slices of one allocation are apart only while both lanes keep to their own elements. Where nothing tells
 * how far one reaches, that it stays there is the listed assumption of default 3. */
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

/* `gap` is the first lane's start less the second's, in bits. */
static TvTerm overlap_at(const TvInstance *a, const TvInstance *b, TvTerm gap) {
    int first = a->access->footprint.element.bits, second = b->access->footprint.element.bits;
    if (first == second && tv_is_value(tv_split_by_number(gap, first).remainder, 0))
        return tv_is_zero(gap);
    return tv_in_range(gap, (TvRange){1 - first, second - 1});
}

static TvTerm offset_gap(const TvInstance *a, const TvInstance *b) {
    TvTerm first = tv_at(a, a->access->offset);
    return tv_subtract(first, tv_at(b, b->access->offset));
}

static TvTerm base_gap(const TvInstance *a, const TvInstance *b) {
    TvTerm first = tv_at(a, a->access->base);
    return tv_subtract(first, tv_at(b, b->access->base));
}

static TvTerm overlap_anywhere(const TvInstance *a, const TvInstance *b, TvTerm bytes_apart) {
    return overlap_at(a, b, tv_wrap(tv_add(tv_times(bytes_apart, 8), offset_gap(a, b)), TV_ADDRESS_BITS));
}

static TvTerm equal_at(const TvInstance *a, TvTerms left, const TvInstance *b, TvTerms right) {
    TvLogic *logic = a->place.items[0]->logic;
    if (left.count != right.count)
        return logic->falsehood;
    TvTerms first = tv_substitute_all(a->renaming, left);
    return tv_all_equal(logic, first, tv_substitute_all(b->renaming, right));
}

static TvTerm same_layout(const TvInstance *a, const TvArray *left, const TvInstance *b,
                          const TvArray *right) {
    TvTerm same_shape = equal_at(a, left->shape, b, right->shape);
    return tv_and(same_shape, equal_at(a, left->stride, b, right->stride));
}

/* For lanes with one base. Coordinates stand for addresses only inside one array that does not overlap
 * itself. */
static TvTerm overlap_within(const TvInstance *a, const TvInstance *b, bool is_one_array) {
    const TvAccess *first = a->access, *second = b->access;
    TvTerm flat = overlap_at(a, b, offset_gap(a, b));
    if (!first->array || !second->array || first->array->element_bits != second->array->element_bits ||
        first->coordinates.count != second->coordinates.count ||
        !(first->array->separation || second->array->separation))
        return flat;
    TvPremise *separation = first->array->separation ? first->array->separation : second->array->separation;
    TvTerm applies = tv_at(a, first->is_inside);
    applies = tv_and(applies, tv_at(b, second->is_inside));
    if (!is_one_array)
        applies = tv_and(applies, same_layout(a, first->array, b, second->array));
    TvTerm same_element = equal_at(a, first->coordinates, b, second->coordinates);
    separation->is_used |= same_element != flat && !tv_is_false(applies);
    return tv_is_true(applies) ? same_element : tv_and(flat, tv_implies(applies, same_element));
}

static bool is_declared_array(const TvEncoding *encoding, const TvOrigin *origin) {
    return origin->is_parameter && !is_table_entry(encoding, origin) &&
           encoding->problem->params.items[origin->param].kind != TV_PARAM_POINTER;
}

static TvTerm overlap_in_place(TvEncoding *encoding, const TvInstance *a, const TvInstance *b) {
    TvTerm same = tv_is_zero(base_gap(a, b));
    bool are_arrays = is_declared_array(encoding, tv_allocation_of(a->access->origin)) &&
                      is_declared_array(encoding, tv_allocation_of(b->access->origin));
    TvArrays left = tv_arrays_at(encoding, a->access->base), right = tv_arrays_at(encoding, b->access->base);
    are_arrays = are_arrays && left.count && right.count;
    if (are_arrays)
        same = tv_and(same, same_layout(a, left.items, b, right.items));
    return tv_and(same, overlap_within(a, b, are_arrays));
}

static TvTerm overlap_across(TvEncoding *encoding, const TvInstance *a, const TvInstance *b) {
    const TvOrigin *first = tv_allocation_of(a->access->origin),
                   *second = tv_allocation_of(b->access->origin);
    TvAliasing aliasing = aliasing_of(encoding, first, second);
    if (aliasing == TV_ALIAS_NEVER)
        return encoding->logic->falsehood;
    if (are_placed(encoding, first, second)) {
        int64_t apart =
            encoding->storage->params[first->param].offset - encoding->storage->params[second->param].offset;
        return apart ? overlap_anywhere(a, b, tv_constant(encoding, apart)) : overlap_within(a, b, false);
    }
    if (aliasing == TV_ALIAS_ANY)
        return overlap_anywhere(a, b, base_gap(a, b));
    TvTerm one_leaves = tv_at(a, leaves_slice(encoding, a->access));
    one_leaves = tv_or(one_leaves, tv_at(b, leaves_slice(encoding, b->access)));
    TvTerm as_slices =
        tv_is_false(one_leaves) ? one_leaves : tv_and(one_leaves, overlap_anywhere(a, b, base_gap(a, b)));
    return aliasing == TV_ALIAS_IN_PLACE ? tv_or(overlap_in_place(encoding, a, b), as_slices) : as_slices;
}

static TvTerm same_item(const TvInstance *a, const TvInstance *b) {
    return equal_at(a, tv_arguments(a->access->base), b, tv_arguments(b->access->base));
}

TvTerm tv_overlap_of(TvEncoding *encoding, const TvInstance *a, const TvInstance *b) {
    TvTerm first = a->access->origin, second = b->access->origin;
    if (!first || !second)
        return overlap_anywhere(a, b, base_gap(a, b));
    if (first->symbol != second->symbol)
        return overlap_across(encoding, a, b);
    TvTerm is_same = same_item(a, b);
    TvTerm within = overlap_within(a, b, is_declared_array(encoding, tv_allocation_of(first)));
    return tv_is_true(is_same) ? within : tv_either(is_same, within, overlap_across(encoding, a, b));
}

TvTerm tv_same_location(const TvInstance *a, const TvInstance *b) {
    const TvAccess *first = a->access, *second = b->access;
    if (first->base->symbol != second->base->symbol ||
        first->footprint.element.bits != second->footprint.element.bits)
        return first->base->logic->falsehood;
    bool by_coordinates = first->array && first->array == second->array && tv_is_true(first->is_inside) &&
                          tv_is_true(second->is_inside);
    TvTerm is_same = same_item(a, b);
    return tv_and(is_same, by_coordinates ? equal_at(a, first->coordinates, b, second->coordinates)
                                          : tv_is_zero(offset_gap(a, b)));
}
