#include "encoder/check/conflict.h"

#include "encoder/check/alias.h"
#include "encoder/check/chain.h"
#include "encoder/check/control.h"

enum { LEAST_OUTLINED = 8 };

bool tv_kind_applies(const TvEncoding *encoding, const TvAccess *first, const TvAccess *second,
                     TvRaceKind kind) {
    if (kind == TV_WITHIN_OP)
        return first->op == second->op && tv_type_lanes(first->op->roles.target->type) > 1;
    if (kind == TV_WITHIN_BLOCK)
        return first->op != second->op || first->iterations.count > 0;
    TV_EACH (id, encoding->block)
        if (!tv_is_number(*id))
            return true;
    return false;
}

const TvConflict *tv_conflict(TvEncoding *encoding, TvAccess *first, TvAccess *second, TvRaceKind kind) {
    const uintptr_t key[] = {(uintptr_t)first, (uintptr_t)second, kind};
    void **known = tv_map_place(&encoding->conflicts, key, sizeof key);
    if (*known)
        return *known;
    TvConflict *conflict = TV_NEW(encoding->arena, TvConflict);
    const TvInstance a = tv_first_instance(encoding, first);
    const size_t shared = kind == TV_BETWEEN_BLOCKS ? 0
                          : kind == TV_WITHIN_BLOCK ? TV_GRID_AXES
                                                    : a.place.count;
    const TvInstance b = tv_instance_on_side(encoding, second, 1, (TvTerms){a.place.items, shared, 0});
    TvTerm same = kind == TV_BETWEEN_BLOCKS ? tv_same_block(&a, &b)
                  : kind == TV_WITHIN_OP    ? tv_all_equal(encoding->logic, a.lane, b.lane)
                  : first->op == second->op ? tv_all_equal(encoding->logic, a.place, b.place)
                                            : encoding->logic->falsehood;
    *conflict = (TvConflict){a, b, .overlap = tv_overlap_of(encoding, &a, &b)};
    const TvTerms parts = TV_TERMS(tv_may_run(&a), tv_may_run(&b), tv_not(same), conflict->overlap);
    TV_EACH (part, parts)
        tv_add_conjuncts(&conflict->meeting.formulas, *part);
    for (const TvInstance *instance = &conflict->a; instance;
         instance = instance == &conflict->a ? &conflict->b : NULL) {
        const TvTerms more = tv_facts_in(instance->access->context, TV_HINT_CONSEQUENCES, conflict->overlap);
        TV_EACH (fact, more)
            tv_add_conjuncts(&conflict->meeting.consequences, tv_at(instance, *fact));
    }
    conflict->meeting.formulas.capacity = 0; /* so that a push leaves this list as it is */
    return *known = conflict;
}

static TvTerm lane_field(TvTerm position, int shift, int bits) {
    return tv_modulo(tv_divide(position, tv_number(position->logic, tv_power_of_two(shift))),
                     tv_number(position->logic, tv_power_of_two(bits)));
}

/* See TvLaneOrder. */
static TvTerm lane_order(TvLogic *logic, const TvInstance *load, const TvInstance *write) {
    TvTerm any = logic->falsehood;
    TV_EACH (order, write->access->op->lane_orders) {
        if (order->load != load->access->op || order->is_unsure)
            continue;
        TvTerm all = logic->truth;
        for (size_t i = TV_GRID_AXES; i < TV_GRID_AXES + order->loops; i++)
            all = tv_and(all, tv_equal(load->place.items[i], write->place.items[i]));
        TV_EACH (field, order->fields)
            all = tv_and(
                all,
                tv_equal(lane_field(load->lane.items[field->load_axis], field->load_shift, field->bits),
                         lane_field(write->lane.items[field->write_axis], field->write_shift, field->bits)));
        any = tv_or(any, all);
    }
    return any;
}

TvTerm tv_are_ordered(TvEncoding *encoding, const TvConflict *conflict, TvRaceKind kind) {
    const TvInstance *a = &conflict->a, *b = &conflict->b;
    if (kind != TV_WITHIN_BLOCK)
        return encoding->logic->falsehood;
    if (tv_may_differ_in_address(encoding, a->access, b->access))
        return tv_or(tv_precedes_by_fence(encoding, a, b), tv_precedes_by_fence(encoding, b, a));
    TvTerm forwards = tv_or(tv_precedes(encoding, a, b), lane_order(encoding->logic, a, b));
    return tv_or(forwards, tv_or(tv_precedes(encoding, b, a), lane_order(encoding->logic, b, a)));
}

static bool is_aligned(const TvAccess *access) {
    const TvElement *element = &access->footprint.element;
    return tv_is_value(tv_split_by_number(tv_bit_offset(element, access->origin), element->bits).remainder,
                       0);
}

/* Overlapping elements of one size are the same element, since a pointer that is not aligned is undefined. */
static bool are_morally_strong(TvEncoding *encoding, const TvAccess *first, const TvAccess *second,
                               TvRaceKind kind) {
    bool in_scope = kind == TV_BETWEEN_BLOCKS ? tv_is_device_wide(first) && tv_is_device_wide(second)
                                              : !tv_is_weak(first) && !tv_is_weak(second);
    if (!in_scope || first->footprint.element.bits != second->footprint.element.bits)
        return false;
    if (first->origin && second->origin && first->origin->symbol == second->origin->symbol &&
        is_aligned(first) && is_aligned(second))
        return true;
    TvPremise *aligned = tv_premise(encoding, TV_PREMISE_ALIGNED_ATOMICS, 0);
    if (aligned)
        aligned->is_used = true;
    return aligned != NULL;
}

static bool is_private(const TvAccess *access) {
    return access->origin && tv_allocation_of(access->origin)->is_private;
}

/* The hint is another access's number, the terms of a footprint, and variables with values that make this
 * access's own of it. The variables count as further axes of the lane, which tell members apart unless they
 * have the same values. */
static TvAccess *family_of(TvEncoding *encoding, TvAccess *access) {
    const size_t rank = access->footprint.element.coordinates.count, fixed = 3 + 2 * rank;
    TvTerms hint = tv_ask(encoding, (TvRequest){encoding->launch, TV_HINT_FAMILY,
                                                TV_TERMS(tv_constant(encoding, access->number)), access});
    if (hint.count <= fixed || !tv_has_sorts(hint, "nf", "i") || (hint.count - fixed) % 2 ||
        encoding->options.uses_annotations ||
        !tv_range_within(hint.items[0]->range, (TvRange){0, encoding->accesses.count - 1}))
        return access;
    const TvAccess *model = encoding->accesses.items[hint.items[0]->constant];
    const TvTerms variables = {hint.items + fixed, (hint.count - fixed) / 2, 0},
                  values = tv_after(hint, fixed + variables.count);
    TvAccess general = {model->op,         model->number, model->iterations, .footprint = access->footprint,
                        access->condition, access->origin};
    general.footprint.mask = hint.items[1];
    general.footprint.element = (TvElement){hint.items[2],
                                            {hint.items + 3, rank, 0},
                                            {hint.items + 3 + rank, rank, 0},
                                            model->footprint.element.bits};
    tv_terms_append(encoding->arena, &general.lane, access->lane);
    TvSubstitution member = tv_substitution(encoding->logic);
    bool fits = model->op->parent == access->op->parent &&
                tv_context_at(encoding, model->op) == tv_context_at(encoding, access->op) &&
                model->origin == access->origin && model->condition == access->condition &&
                general.footprint.element.bits == access->footprint.element.bits &&
                model->lane.count == access->lane.count &&
                tv_is_true(tv_all_equal(encoding->logic, model->lane, access->lane));
    for (size_t i = 0; fits && i < variables.count; i++) {
        TvTerm variable = variables.items[i];
        fits = tv_is_variable(variable) && variable->roles == TV_ROLE_LANE && !variable->side &&
               !tv_terms_contain(general.lane, variable) && tv_is_number(values.items[i]) &&
               tv_range_within(values.items[i]->range, variable->range);
        TV_PUSH(encoding->arena, general.lane, variable);
        tv_bind(&member, variable, values.items[i]);
    }
    const TvElement *own = &access->footprint.element;
    for (size_t i = 1; fits && i < fixed; i++)
        fits = tv_substitute(&member, hint.items[i]) == (i == 1         ? access->footprint.mask
                                                         : i == 2       ? own->address
                                                         : i < 3 + rank ? own->coordinates.items[i - 3]
                                                                        : own->strides.items[i - 3 - rank]);
    if (!fits)
        return access;
    access->member = tv_map_place(&encoding->families, hint.items, hint.count * sizeof(TvTerm));
    void **family = tv_map_place(&encoding->families, hint.items, (fixed + variables.count) * sizeof(TvTerm));
    return *family = *family ? *family : tv_duplicate(encoding->arena, &general, 1, sizeof general);
}

static bool never_meet(TvEncoding *encoding, TvAccess *first, TvAccess *second, TvRaceKind kind) {
    TvConflict *conflict = (TvConflict *)tv_conflict(encoding, first, second, kind);
    if (!conflict->is_tried)
        conflict->is_refuted = tv_finds_refutation(encoding, conflict->meeting, TV_HINT_BRIEF_REFUTATION);
    conflict->is_tried = true;
    return conflict->is_refuted;
}

/* An access's outline has its footprint, but stands at the kernel's first operation, outside all loops and
 * branches. So it touches all that the access does, provided that the footprint names no iteration. */
static TvAccess *outline_of(TvEncoding *encoding, const TvAccess *access) {
    const TvElement *element = &access->footprint.element;
    TvTerms key =
        tv_joined(TV_TERMS(tv_constant(encoding, element->bits), tv_constant(encoding, access->lane.count),
                           access->condition, access->footprint.mask, element->address),
                  access->lane);
    key = tv_joined(key, tv_joined(element->coordinates, element->strides));
    TV_EACH (term, key)
        if ((*term)->roles & TV_ROLE_ITERATION)
            return NULL;
    void **outline = tv_map_place(&encoding->outlines, key.items, key.count * sizeof(TvTerm));
    const TvAccess general = {encoding->problem->entry->ops.items[0],
                              access->number,
                              .lane = access->lane,
                              access->footprint,
                              access->condition,
                              access->origin};
    return *outline = *outline ? *outline : tv_duplicate(encoding->arena, &general, 1, sizeof general);
}

/* Many accesses to one tile, wherever they stand, need one proof that blocks keep apart. */
static bool outlines_are_disjoint(TvEncoding *encoding, TvAccess *a, TvAccess *b) {
    if (encoding->accesses.count < LEAST_OUTLINED || encoding->options.uses_annotations)
        return false;
    if (!encoding->outlines.arena) {
        encoding->outlines.arena = encoding->arena;
        TV_EACH (access, encoding->accesses)
            if (((*access)->outline = outline_of(encoding, *access)))
                (*access)->outline->outlined++;
    }
    if (!a->outline || !b->outline || tv_min(a->outline->outlined, b->outline->outlined) < LEAST_OUTLINED)
        return false;
    tv_locate(encoding, a); /* so that the premises about their terms are listed */
    tv_locate(encoding, b);
    return never_meet(encoding, a->outline, b->outline, TV_BETWEEN_BLOCKS);
}

/* Accesses that differ only in constants, as unrolling leaves them, are judged together. Two members of one
 * family differ in an iteration, or else in a lane variable of the family. */
static bool families_are_disjoint(TvEncoding *encoding, TvAccess *a, TvAccess *b, TvRaceKind kind) {
    a->family = a->family ? a->family : family_of(encoding, a);
    b->family = b->family ? b->family : family_of(encoding, b);
    if ((a->family == a && b->family == b) || (a->family != b->family && a->family->op == b->family->op) ||
        (kind != TV_BETWEEN_BLOCKS && a != b && a->member == b->member))
        return false;
    return never_meet(encoding, a->family, b->family, kind == TV_BETWEEN_BLOCKS ? kind : TV_WITHIN_BLOCK) &&
           (a->family != b->family || kind == TV_BETWEEN_BLOCKS ||
            never_meet(encoding, a->family, a->family, TV_WITHIN_OP));
}

TvJustification tv_justify_at_sight(TvEncoding *encoding, TvAccess *first, TvAccess *second,
                                    TvRaceKind kind) {
    if ((kind == TV_BETWEEN_BLOCKS && outlines_are_disjoint(encoding, first, second)) ||
        families_are_disjoint(encoding, first, second, kind))
        return TV_BY_DISJOINT_FOOTPRINTS;
    if (kind == TV_BETWEEN_BLOCKS && is_private(first) && is_private(second))
        return TV_BY_SEPARATE_ALLOCATIONS;
    if (are_morally_strong(encoding, first, second, kind))
        return TV_BY_MORAL_STRENGTH;
    if (kind != TV_WITHIN_BLOCK || tv_may_differ_in_address(encoding, first, second))
        return TV_NOT_DISCHARGED;
    if (!encoding->chains)
        encoding->chains = tv_find_chains(encoding->arena, encoding->problem->entry);
    return tv_are_chained(encoding->chains, first->op, second->op) ? TV_BY_TOKEN_ORDER : TV_NOT_DISCHARGED;
}

static bool may_reach(TvEncoding *encoding, TvAccess *load, TvAccess *write, TvRaceKind kind) {
    if (!tv_kind_applies(encoding, load, write, kind))
        return false;
    const TvConflict *conflict = tv_conflict(encoding, load, write, kind);
    TvQuestion reaches = conflict->meeting;
    if (kind == TV_WITHIN_BLOCK)
        tv_add_conjuncts(&reaches.formulas, tv_not(tv_precedes(encoding, &conflict->a, &conflict->b)));
    return !tv_finds_refutation(encoding, reaches, TV_HINT_BRIEF_REFUTATION);
}

/* Checking one load may resolve another, so this goes on until nothing is new. */
bool tv_mark_overwritten_loads(TvEncoding *encoding, bool *is_overwritten) {
    bool *is_checked = TV_NEW_ARRAY(encoding->arena, bool, encoding->accesses.count), found = false;
    for (size_t i = 0; i < encoding->accesses.count; i++) {
        TvAccess *load = encoding->accesses.items[i];
        if (is_checked[i] || !tv_op_state(encoding, load->op)->reads_contents)
            continue;
        TV_EACH (write, encoding->accesses)
            if (!is_overwritten[load->op->index] && tv_writes(*write) &&
                tv_may_share_allocation(encoding, load, *write) &&
                (!tv_is_weak(load) || may_reach(encoding, load, *write, TV_WITHIN_BLOCK) ||
                 may_reach(encoding, load, *write, TV_BETWEEN_BLOCKS)))
                found = is_overwritten[load->op->index] = true;
        is_checked[i] = true;
        i = SIZE_MAX;
    }
    return found;
}
