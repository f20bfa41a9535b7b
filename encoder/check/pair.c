#include "encoder/check/pair.h"

#include "encoder/check/contents.h"
#include "encoder/check/overlap.h"
#include "encoder/check/smt.h"
#include "encoder/check/token.h"
#include "encoder/search/synchronise.h"
#include "encoder/semantics/value.h"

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

static void add_instance(TvQuestion *question, const TvInstance *instance) {
    const TvContext *context = instance->access->context;
    tv_add_conjuncts(&question->formulas, tv_may_run(instance));
    TV_EACH (fact, context->facts)
        if (fact->kind == TV_FACT_DERIVED)
            tv_add_conjuncts(&question->consequences, tv_at(instance, fact->formula));
}

static TvTerm instances_differ(const TvPair *pair) {
    TvLogic *logic = pair->a.place.items[0]->logic;
    if (pair->kind == TV_BETWEEN_BLOCKS)
        return tv_not(tv_same_block(&pair->a, &pair->b));
    if (pair->kind == TV_WITHIN_OP)
        return tv_not(tv_all_equal(logic, pair->a.lane, pair->b.lane));
    return pair->first->op == pair->second->op ? tv_not(tv_all_equal(logic, pair->a.place, pair->b.place))
                                               : logic->truth;
}

void tv_pose_conflict(TvEncoding *encoding, TvPair *pair) {
    static const char *const relations[] = {"between blocks", "within a block", "within one execution"};
    pair->a = tv_first_instance(encoding, pair->first);
    size_t shared = pair->kind == TV_BETWEEN_BLOCKS ? 0
                    : pair->kind == TV_WITHIN_BLOCK ? TV_GRID_AXES
                                                    : pair->a.place.count;
    pair->b = tv_instance_on_side(encoding, pair->second, 1, pair->a.place, shared);
    add_instance(&pair->race, &pair->a);
    add_instance(&pair->race, &pair->b);
    tv_add_conjuncts(&pair->race.formulas, instances_differ(pair));
    tv_add_conjuncts(&pair->race.formulas, tv_overlap_of(encoding, &pair->a, &pair->b));
    if (encoding->logic->certifier)
        pair->race.claim =
            tv_format(encoding->arena, "A%zu (%s) and A%zu (%s) do not race %s", pair->first->number + 1,
                      tv_op_text(encoding, pair->first->op), pair->second->number + 1,
                      tv_op_text(encoding, pair->second->op), relations[pair->kind]);
}

TvAnswer tv_refute_with(TvEncoding *encoding, const TvPair *pair, TvTerm formula, TvEffort effort) {
    TvQuestion question = pair->race;
    question.formulas.capacity = 0; /* so that the pair's own list is left as it is */
    tv_add_conjuncts(&question.formulas, formula);
    return tv_refute(encoding->launch, question, effort);
}

/* Overlapping elements of one size are the same element, since a pointer that is not aligned is undefined. */
static bool are_morally_strong(TvEncoding *encoding, const TvPair *pair) {
    const TvAccess *first = pair->first, *second = pair->second;
    bool in_scope = pair->kind == TV_BETWEEN_BLOCKS ? tv_is_device_wide(first) && tv_is_device_wide(second)
                                                    : !tv_is_weak(first) && !tv_is_weak(second);
    int bits = first->footprint.element.bits;
    if (!in_scope || bits != second->footprint.element.bits)
        return false;
    if (first->origin && second->origin && first->origin->symbol == second->origin->symbol &&
        tv_is_value(
            tv_split_by_number(tv_bit_offset(&first->footprint.element, first->origin), bits).remainder, 0) &&
        tv_is_value(
            tv_split_by_number(tv_bit_offset(&second->footprint.element, second->origin), bits).remainder, 0))
        return true;
    TvPremise *aligned = tv_premise(encoding, TV_PREMISE_ALIGNED_ATOMICS, 0);
    if (aligned)
        aligned->is_used = true;
    return aligned != NULL;
}

static bool is_private(const TvAccess *access) {
    return access->origin && tv_allocation_of(access->origin)->is_private;
}

/* Two operations outside all loops, the second of which always waits for the first. */
static bool is_plainly_ordered(TvEncoding *encoding, const TvPair *pair) {
    return pair->kind == TV_WITHIN_BLOCK && !pair->first->iterations.count &&
           tv_is_true(tv_token_precedes(encoding, pair->first->op, pair->first->iterations, pair->second->op,
                                        tv_instance_of(encoding, pair->second->op)));
}

static TvJustification justify_at_sight(TvEncoding *encoding, const TvPair *pair) {
    if (pair->kind == TV_BETWEEN_BLOCKS && is_private(pair->first) && is_private(pair->second))
        return TV_BY_SEPARATE_ALLOCATIONS;
    if (are_morally_strong(encoding, pair))
        return TV_BY_MORAL_STRENGTH;
    return is_plainly_ordered(encoding, pair) ? TV_BY_TOKEN_ORDER : TV_NOT_DISCHARGED;
}

static TvTerm lane_field(TvTerm position, int shift, int bits) {
    return tv_modulo(tv_divide(position, tv_number(position->logic, tv_power_of_two(shift))),
                     tv_number(position->logic, tv_power_of_two(bits)));
}

/* See TvLaneOrder. */
static TvTerm lane_order(TvLogic *logic, const TvInstance *load, const TvInstance *write) {
    TvTerm any = logic->falsehood;
    TV_EACH (order, write->access->op->lane_orders) {
        if (order->load != load->access->op)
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

static TvTerm token_order(TvEncoding *encoding, const TvPair *pair) {
    if (pair->kind != TV_WITHIN_BLOCK)
        return encoding->logic->falsehood;
    TvTerm forwards = tv_precedes(encoding, &pair->a, &pair->b);
    TvTerm by_lane = tv_or(lane_order(encoding->logic, &pair->a, &pair->b),
                           lane_order(encoding->logic, &pair->b, &pair->a));
    return tv_or(tv_or(forwards, tv_precedes(encoding, &pair->b, &pair->a)), by_lane);
}

/* Without the overlap, and so without any arithmetic on addresses. */
static bool is_always_ordered(TvEncoding *encoding, const TvPair *pair, TvTerm ordered) {
    TvQuestion question = {.claim = pair->race.claim};
    add_instance(&question, &pair->a);
    add_instance(&question, &pair->b);
    tv_add_conjuncts(&question.formulas, instances_differ(pair));
    tv_add_conjuncts(&question.formulas, tv_not(ordered));
    return tv_refute(encoding->launch, question, TV_EFFORT_NO_SOLVER) == TV_UNSATISFIABLE;
}

static void discharge_afresh(TvEncoding *encoding, TvPair *pair) {
    pair->justification = justify_at_sight(encoding, pair);
    if (pair->justification != TV_NOT_DISCHARGED)
        return;
    tv_pose_conflict(encoding, pair);
    TvTerm ordered = token_order(encoding, pair);
    if (!tv_is_false(ordered) && is_always_ordered(encoding, pair, ordered)) {
        pair->justification = TV_BY_TOKEN_ORDER;
        return;
    }
    pair->leans_on_tokens = !tv_is_false(ordered);
    tv_add_conjuncts(&pair->race.formulas, tv_not(ordered));
    pair->answer = TV_UNDECIDED;
}

void tv_discharge(TvEncoding *encoding, TvPair *pair, TvEffort effort) {
    if (!pair->a.access) {
        discharge_afresh(encoding, pair);
        if (pair->justification != TV_NOT_DISCHARGED)
            return;
    }
    if (pair->answer == TV_UNDECIDED) {
        /* Where the two do meet, and synchronise, showing that they meet must not use up the budget. */
        bool may_synchronise = effort == TV_EFFORT_FULL && tv_uses_release_and_acquire(encoding);
        uint64_t aside = tv_smt_set_aside(encoding->logic->smt, may_synchronise ? 4 : 1);
        pair->answer = tv_refute(encoding->launch, pair->race, effort);
        tv_smt_give_back(encoding->logic->smt, aside);
    }
    if (pair->answer == TV_UNSATISFIABLE) {
        pair->justification = pair->leans_on_tokens ? TV_BY_TOKEN_ORDER : TV_BY_DISJOINT_FOOTPRINTS;
        pair->argument = pair->leans_on_tokens
                             ? "Wherever the two can touch one element, one waits for the other's token."
                             : NULL;
    } else if (effort == TV_EFFORT_FULL && tv_prove_synchronised(encoding, pair)) {
        pair->justification = TV_BY_SYNCHRONISATION;
    }
}
