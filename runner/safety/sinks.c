/* Where an undefined lane must not arrive: at a stored value, an address or a branch. */
#include <math.h>
#include <string.h>

#include "model/real.h"
#include "runner/cpu/operations.h"
#include "runner/element.h"
#include "runner/safety/taint.h"

enum { MAX_SINK_BLOCKS = 3, MAX_LOGGED = 1 << 20 };

typedef enum { STORED_VALUE, ADDRESS, MASK, BRANCH } SinkKind;

typedef struct {
    SinkKind kind;
    const TvOp *op;
    uint64_t taint, value;
    const TvValue *operand; /* that has the value, where that is worth quoting */
    const TvStripe *place;  /* a stored value's */
} Sink;

static const char *value_text(TvArena *arena, const TvValue *value, uint64_t bits) {
    if (!tv_scalar_is_integer(value->type->scalar) && isnan(tv_decode_real(value->type->scalar, bits)))
        return "NaN";
    return tv_element_text(arena, value->type->scalar, bits);
}

static const char *origin_text(TvArena *arena, const TvTaintSource *source, const TvEvent *event) {
    const TvOp *op = source->op;
    const char *array = event->array ? tv_format(arena, "`%s`", event->array) : "its array";
    if (source->is_unwritten)
        return tv_format(arena, "reads %s before anything is written there", tv_element_name(arena, event));
    switch (op->code) {
    case TV_OP_DIVI:
    case TV_OP_REMI: return source->operands[1] ? "divides the least integer by -1" : "divides by zero";
    case TV_OP_SHLI:
    case TV_OP_SHRI:
        return tv_format(arena, "shifts by %s bits",
                         value_text(arena, tv_operand(op, 1), source->operands[1]));
    case TV_OP_EXTRACT:
    case TV_OP_INSERT:
        return tv_format(arena, "has an `%s` whose index is out of range", tv_op_name(op->code));
    case TV_OP_LOAD_PTR_TKO:
        return tv_format(arena, "loads from %s with masked lanes and no %s", array,
                         op->spelling ? "`other`" : "padding value");
    case TV_OP_ATOMIC_RMW_TKO:
        return tv_format(arena, "uses what the masked lanes of an atomic on %s give back", array);
    default: return tv_format(arena, "loads past the edge of %s with no padding value", array);
    }
}

static const char *sink_text(TvArena *arena, const TvThread *thread, const Sink *sink) {
    const TvSite site = tv_site(thread->machine->problem, sink->op);
    const char *where = tv_site_text(arena, &site);
    if (sink->kind == BRANCH)
        return tv_format(arena, "the %s at %s", sink->op->code == TV_OP_IF ? "branch" : "bounds of the loop",
                         where);
    const TvEvent event = tv_event_in_hand(thread, sink->op, 0, sink->place);
    if (sink->kind == STORED_VALUE)
        return tv_format(arena, "what %s stores to %s", where, tv_element_name(arena, &event));
    return tv_format(arena, "the %s of the access%s at %s", sink->kind == MASK ? "mask" : "address",
                     event.array ? tv_format(arena, " to `%s`", event.array) : "", where);
}

/* Each makes those lanes defined, by the rules of the IR. */
static const char *fix_text(const TvTaintSource *source) {
    if (source->is_unwritten || !tv_op_is_access(source->op))
        return NULL;
    if (source->op->code == TV_OP_ATOMIC_RMW_TKO)
        return "select a value for the masked lanes, with the atomic's own mask";
    if (source->op->code == TV_OP_LOAD_PTR_TKO)
        return source->op->spelling ? "give the load an `other` that leaves the result unchanged"
                                    : "give the load a padding value";
    return "give the view a padding value that leaves the result unchanged, such as "
           "`padding_mode=ct.PaddingMode.ZERO` for a sum, or `NEG_INF` for a maximum or an exponential";
}

static const char *explain(TvArena *arena, const TvTaintSource *source, const Sink *sink, uint64_t expected) {
    const char *held = value_text(arena, tv_result(source->op, 0), source->value);
    const char *effect = tv_format(arena, "it changes if the undefined value is %s rather than 0", held);
    if (sink->kind == STORED_VALUE)
        effect = tv_format(arena, "that store writes %s if the undefined value is 0, and %s if it is %s",
                           value_text(arena, sink->operand, expected),
                           value_text(arena, sink->operand, sink->value), held);
    if (source->op->code == TV_OP_LOAD_PTR_TKO && source->op->spelling && !source->is_unwritten)
        return tv_format(
            arena, "%s; Triton leaves such lanes undefined, though 3.4 to 3.9 happen to make them 0", effect);
    if (source->op->code != TV_OP_LOAD_VIEW_TKO || source->is_unwritten)
        return effect;
    return tv_format(
        arena,
        "%s; on an H100 such lanes were 0 with TMA, and without it whatever the registers held, such as "
        "the previous tile, so tests can pass by luck",
        effect);
}

static void report(TvThread *thread, const TvTaintSource *source, const Sink *sink, uint64_t expected) {
    TvMachine *machine = thread->machine;
    TvArena *arena = machine->memory.arena;
    const TvOp *op = source->op;
    const TvExecution instance = {op, source->block, .iterations = source->iterations};
    TvEvent event =
        tv_event_of(machine, &instance, source->lane, source->place.buffer ? &source->place : NULL);
    if (!source->is_unwritten)
        event.element.count = 0;
    const bool divides = (tv_groups_of_undefined(op) & TV_CHECK_BOUNDS) && sink->kind == ADDRESS;
    TvViolation *violation = tv_note_violation(
        machine, divides ? TV_BROKEN_ASSUMPTION : TV_UNDEFINED_VALUE, event,
        tv_format(arena, "%s %s, and the undefined value reaches %s", tv_block_text(arena, source->block),
                  origin_text(arena, source, &event), sink_text(arena, thread, sink)),
        explain(arena, source, sink, expected));
    violation->fix = fix_text(source);
    TV_EACH (lane, source->lanes)
        tv_note_position(machine, *lane);
    tv_halt(machine, TV_HALT_LIMIT, NULL, "an undefined value has shown its effect");
}

/* Neither the sign of a zero nor the bits of a NaN are damage. */
static bool differ(const Sink *sink, uint64_t expected) {
    if (sink->kind != STORED_VALUE || tv_scalar_is_integer(sink->operand->type->scalar))
        return sink->value != expected;
    const double a = tv_decode_real(sink->operand->type->scalar, sink->value);
    const double b = tv_decode_real(sink->operand->type->scalar, expected);
    return a != b && !(isnan(a) && isnan(b));
}

static void compare(TvThread *thread, const TvTaintSource *source, const Sink *sink) {
    TvTaint *taint = thread->machine->taint;
    if (!taint->expected) {
        if (taint->log.count < MAX_LOGGED)
            TV_PUSH(taint->arena, taint->log, (TvSinkValue){sink->op, sink->value});
        return;
    }
    const size_t at = taint->compared++;
    if (at >= taint->expected->count || taint->expected->items[at].op != sink->op)
        tv_halt(thread->machine, TV_HALT_LIMIT, NULL, "the two runs cannot be compared further");
    else if (differ(sink, taint->expected->items[at].value))
        report(thread, source, sink, taint->expected->items[at].value);
}

static void note_block(TvTaint *taint, TvTaintSource *source, TvBlock block) {
    if (source->sinks.count < MAX_SINK_BLOCKS)
        tv_add_block_once(taint->arena, &source->sinks, block);
}

static void reach(TvThread *thread, Sink sink) {
    TvTaint *taint = thread->machine->taint;
    for (uint64_t bits = sink.taint; bits && thread->machine->halt == TV_RUNNING; bits &= bits - 1) {
        TvTaintSource *source = &taint->sources.items[__builtin_ctzll(bits)];
        if (!taint->probed)
            note_block(taint, source, thread->block);
        else if (source->op == taint->probed)
            compare(thread, source, &sink);
    }
}

static void reach_all_lanes(TvThread *thread, SinkKind kind, const TvOp *op, const TvValue *operand) {
    for (size_t lane = 0; lane < tv_lane_count(thread, operand); lane++)
        reach(thread,
              (Sink){kind, op, tv_taints(thread, operand)[lane], .value = tv_lanes(thread, operand)[lane]});
}

void tv_check_branch(TvThread *thread, const TvOp *op) {
    const size_t count = op->code == TV_OP_IF ? 1 : tv_first_initial(op);
    for (size_t i = 0; i < count && !thread->machine->taint->follows_wraps; i++)
        reach_all_lanes(thread, BRANCH, op, tv_operand(op, i));
}

static bool is_allocated(TvMemory *memory, uint64_t address) {
    const TvBuffer *buffer = tv_buffer_at(memory, address);
    return buffer && address - buffer->base < (uint64_t)buffer->size;
}

/* A gather that checks its own index does no harm while it stays in its allocation: it only passes the
 * undefined value on. A division by zero is a fault of itself. */
static void check_pointers(TvThread *thread, const TvOp *op) {
    TvMachine *machine = thread->machine;
    const TvValue *mask = op->roles.mask;
    for (size_t lane = 0; lane < tv_lane_count(thread, op->roles.target); lane++) {
        const uint64_t of_mask = mask ? tv_taints(thread, mask)[lane] : 0;
        const uint64_t of_address = tv_taints(thread, op->roles.target)[lane];
        const uint64_t address = tv_lanes(thread, op->roles.target)[lane];
        const bool runs = !mask || tv_lanes(thread, mask)[lane];
        if (!of_mask && !(runs && of_address))
            continue;
        const uint64_t taint = of_mask | of_address;
        const uint64_t checked = tv_writes(op) ? 0 : of_mask & ~machine->taint->of_arithmetic;
        const SinkKind kind = of_address ? ADDRESS : MASK;
        reach(thread, (Sink){kind, op, taint & ~checked, .value = runs ? address : 0});
        reach(thread, (Sink){kind, op, checked, .value = runs && !is_allocated(&machine->memory, address)});
    }
}

static void check_view(TvThread *thread, const TvOp *op) {
    const TvType *type = op->roles.target->type;
    reach_all_lanes(thread, ADDRESS, op, op->roles.target);
    for (int axis = 0; axis < type->rank; axis++) {
        const TvValue *index = op->roles.indices.items[axis];
        const bool is_checked_gather = type->kind == TV_TYPE_GATHER_VIEW && axis == type->sparse_dim &&
                                       !tv_writes(op) && !(op->attributes.inbounds >> axis & 1);
        const uint64_t counted = is_checked_gather ? thread->machine->taint->of_arithmetic : UINT64_MAX;
        for (size_t lane = 0; lane < tv_lane_count(thread, index); lane++)
            reach(thread, (Sink){ADDRESS, op, tv_taints(thread, index)[lane] & counted,
                                 .value = tv_lanes(thread, index)[lane]});
    }
}

/* An alloca keeps the taint. What arithmetic on any data may store is the caller's affair. */
static void check_stored(TvThread *thread, const TvOp *op, const TvValue *stored) {
    const uint64_t counted = ~thread->machine->taint->of_arithmetic;
    TV_EACH (stripe, thread->machine->footprint)
        for (uint32_t i = 0; stripe->buffer->kind != TV_BUFFER_ALLOCA && i < stripe->count; i++) {
            const TvStripe place = tv_stripe_lane(stripe, i);
            const uint64_t taint = tv_taints(thread, stored)[place.lane] & counted;
            if (taint)
                reach(thread,
                      (Sink){STORED_VALUE, op, taint, tv_lanes(thread, stored)[place.lane], stored, &place});
        }
}

void tv_check_access_inputs(TvThread *thread, const TvOp *op) {
    if (thread->machine->taint->follows_wraps)
        return;
    (op->roles.target->type->kind == TV_TYPE_TILE ? check_pointers : check_view)(thread, op);
    if (thread->machine->plan->ops[op->index].stores)
        check_stored(thread, op, op->roles.value);
}
