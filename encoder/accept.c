#include "encoder/accept.h"

#include <string.h>

#include "encoder/check/contents.h"
#include "encoder/check/resolve.h"
#include "encoder/semantics/encoding.h"
#include "model/acceptance.h"

typedef struct {
    TvEncoding *encoding;
    const TvValue *loaded;
    TvTerms loaded_lane;
    TvMap known;
} Flow;

static TvTerm flows_into(Flow *flow, const TvValue *value, TvTerms lane);

static bool has_shape_of(const TvValue *a, const TvValue *b) {
    return a->type->kind == TV_TYPE_TILE && a->type->rank == b->type->rank &&
           (!a->type->rank ||
            !memcmp(a->type->shape, b->type->shape, (size_t)a->type->rank * sizeof *a->type->shape));
}

static TvTerm flows_through(Flow *flow, const TvValue *result, TvTerms lane) {
    const TvOp *op = result->op;
    TvTerm flows = flow->encoding->logic->falsehood;
    const TvLaneSources sources = tv_lane_sources(flow->encoding, op, lane);
    if (sources.count) {
        TV_EACH (source, sources)
            flows = tv_or(flows, tv_and(source->condition, flows_into(flow, source->value, source->lane)));
        return flows;
    }
    if (tv_op_effect(op->code) != TV_EFFECT_PURE || op->regions.count || op->code == TV_OP_OPAQUE)
        return flows;
    bool is_product = op->code == TV_OP_MMAF || op->code == TV_OP_MMAI || op->code == TV_OP_MMAF_SCALED;
    for (size_t i = 0; i < op->operands.count; i++)
        if ((!is_product || i == 2) && has_shape_of(tv_operand(op, i), result))
            flows = tv_or(flows, flows_into(flow, tv_operand(op, i), lane));
    return flows;
}

/* Holds only if this lane is computed from the loaded lane, in the same iteration. */
static TvTerm flows_into(Flow *flow, const TvValue *value, TvTerms lane) {
    if (value == flow->loaded)
        return tv_all_equal(flow->encoding->logic, lane, flow->loaded_lane);
    if (!value->op || value->op->index < flow->loaded->op->index)
        return flow->encoding->logic->falsehood;
    size_t key[1 + TV_MAX_RANK] = {value->id};
    for (size_t axis = 0; axis < lane.count; axis++)
        key[1 + axis] = lane.items[axis]->id;
    void **known = tv_map_place(&flow->known, key, (1 + lane.count) * sizeof *key);
    if (!*known)
        *known = (void *)flows_through(flow, value, lane);
    return *known;
}

static bool is_load_and_store(const TvPair *pair) {
    TvEffect first = tv_op_effect(pair->first->op->code), second = tv_op_effect(pair->second->op->code);
    return pair->kind == TV_WITHIN_BLOCK && first != second && first != TV_EFFECT_UPDATE &&
           second != TV_EFFECT_UPDATE;
}

/* The load is the pair's first access, as it comes before any store of its result. */
static TvTerm is_data_dependent(TvEncoding *encoding, const TvPair *pair) {
    const TvOp *load = pair->first->op, *store = pair->second->op, *loop = tv_enclosing_loop(load);
    if (!is_load_and_store(pair) || tv_writes(pair->first) || (loop && !tv_is_within(store, loop)))
        return encoding->logic->falsehood;
    TvTerms loaded_lane = {0};
    TV_EACH (coordinate, pair->first->lane)
        TV_PUSH(encoding->arena, loaded_lane, tv_copy_on_side(*coordinate, -1));
    Flow flow = {encoding, tv_result(load, 0), loaded_lane, {.arena = encoding->arena}};
    TvTerm flows =
        tv_at(&pair->b, tv_resolve(encoding, flows_into(&flow, store->roles.value, pair->second->lane)));
    TvSubstitution substitution = tv_substitution(encoding->logic);
    tv_bind_all(&substitution, loaded_lane, pair->a.lane);
    TvTerm same_iteration =
        tv_all_equal(encoding->logic, pair->a.place, (TvTerms){pair->b.place.items, pair->a.place.count, 0});
    return tv_and(same_iteration, tv_substitute(&substitution, flows));
}

static bool lies_in(const TvAccess *access, size_t param) {
    return access->origin && tv_allocation_of(access->origin)->is_parameter &&
           tv_allocation_of(access->origin)->param == param;
}

static bool speaks_of(const TvAcceptance *entry, const TvPair *pair) {
    return !entry->is_violation && (!entry->has_kind || entry->kind == pair->kind) &&
           (!entry->has_array || lies_in(pair->first, entry->array) || lies_in(pair->second, entry->array));
}

/* `is_void` has a flag for each entry, or is NULL. */
static bool is_excused_by(TvEncoding *encoding, const TvPair *pair, const bool *is_void) {
    bool excuses[2] = {false, false}; /* by whether the race is data-dependent */
    TV_EACH (entry, encoding->problem->accepted) {
        if (!speaks_of(entry, pair) || (is_void && is_void[entry - encoding->problem->accepted.items]))
            continue;
        excuses[false] |= !entry->has_data_dependent || !entry->data_dependent;
        excuses[true] |= !entry->has_data_dependent || entry->data_dependent;
    }
    if (excuses[false])
        return excuses[true] || !is_load_and_store(pair);
    return excuses[true] && tv_refute_with(encoding, pair, tv_not(is_data_dependent(encoding, pair)),
                                           TV_EFFORT_FULL) == TV_UNSATISFIABLE;
}

bool tv_is_excused(TvEncoding *encoding, const TvPair *pair) {
    return is_excused_by(encoding, pair, NULL);
}

/* One operation may stand for several accesses. */
static size_t count_excused(TvEncoding *encoding, const TvAcceptance *entry, TvPairs pairs) {
    TvMap counted = {.arena = encoding->arena};
    size_t count = 0;
    TV_EACH (each, pairs) {
        TvPair *pair = *each;
        if (!pair->is_excused || !speaks_of(entry, pair) ||
            (entry->data_dependent && !is_load_and_store(pair)))
            continue;
        size_t one = pair->first->op->index, other = pair->second->op->index;
        size_t key[] = {one < other ? one : other, one < other ? other : one, pair->kind};
        void **place = tv_map_place(&counted, key, sizeof key);
        count += !*place;
        *place = pair;
    }
    return count;
}

void tv_limit_excuses(TvEncoding *encoding, TvPairs pairs) {
    const TvProblem *problem = encoding->problem;
    bool *is_void = TV_NEW_ARRAY(encoding->arena, bool, problem->accepted.count), some_are_void = false;
    for (size_t i = 0; i < problem->accepted.count; i++) {
        const TvAcceptance *entry = &problem->accepted.items[i];
        is_void[i] = entry->count && count_excused(encoding, entry, pairs) > entry->count;
        some_are_void |= is_void[i];
    }
    TV_EACH (pair, pairs)
        if (some_are_void && (*pair)->is_excused)
            (*pair)->is_excused = is_excused_by(encoding, *pair, is_void);
}

void tv_mark_accepted(const TvProblem *problem, TvRace *race) {
    TV_EACH (entry, problem->accepted)
        if (!race->accepted && tv_matches_race(problem, entry, race)) {
            race->accepted = true;
            race->accepted_reason = entry->reason;
        }
}

void tv_mark_violation_accepted(const TvProblem *problem, TvViolation *violation) {
    TV_EACH (entry, problem->accepted)
        if (!violation->accepted && tv_matches_violation(problem, entry, violation)) {
            violation->accepted = true;
            violation->accepted_reason = entry->reason;
        }
}
