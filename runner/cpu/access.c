/* Loads, stores and atomics: what they do to memory. The detector is told of each. */
#include <math.h>
#include <string.h>

#include "model/real.h"
#include "runner/cpu/operations.h"
#include "runner/cpu/unknown.h"
#include "runner/safety/taint.h"

enum { LANE_WORK = 4, STEP_LANE_WORK = 128 };

static uint64_t padding_bits(TvMemory *memory, const TvType *view) {
    static const double VALUES[] = {[TV_PAD_ZERO] = 0,
                                    [TV_PAD_NEG_ZERO] = -0.0,
                                    [TV_PAD_NAN] = NAN,
                                    [TV_PAD_POS_INF] = INFINITY,
                                    [TV_PAD_NEG_INF] = -INFINITY};
    if (view->padding == TV_PAD_UNSPECIFIED)
        return tv_open_value(memory, view->scalar);
    if (tv_scalar_is_integer(view->scalar))
        return 0;
    return tv_encode_real(view->scalar, VALUES[view->padding], TV_ROUND_NEAREST_EVEN);
}

static size_t masked_lanes(const TvMachine *machine, const TvOp *op) {
    size_t masked = (size_t)tv_type_lanes(op->roles.target->type);
    TV_EACH (stripe, machine->footprint)
        masked -= stripe->count;
    return masked;
}

/* A masked compare-and-swap gives back what it expected. */
static void pad(TvThread *thread, const TvOp *op, const TvValue *result) {
    TvMachine *machine = thread->machine;
    const size_t count = tv_lane_count(thread, result);
    machine->work += count;
    if (masked_lanes(machine, op) == 0)
        return;
    const TvValue *padding = op->roles.padding ? op->roles.padding : op->roles.expected;
    if (padding)
        memcpy(tv_lanes(thread, result), tv_lanes(thread, padding), count * sizeof(uint64_t));
    else
        tv_fill_lanes(tv_lanes(thread, result), count,
                      padding_bits(&machine->memory, op->roles.target->type));
}

static uint64_t updated(TvAtomicMode mode, TvScalar scalar, uint64_t old, uint64_t argument) {
    const int bits = tv_scalar_bits(scalar);
    const bool is_less = tv_sign_extend(old, bits) < tv_sign_extend(argument, bits);
    switch (mode) {
    case TV_RMW_AND: return old & argument;
    case TV_RMW_OR: return old | argument;
    case TV_RMW_XOR: return old ^ argument;
    case TV_RMW_ADD: return (old + argument) & tv_low_bits(bits);
    case TV_RMW_ADDF:
        return tv_encode_real(scalar, tv_decode_real(scalar, old) + tv_decode_real(scalar, argument),
                              TV_ROUND_NEAREST_EVEN);
    case TV_RMW_MAX: return is_less ? argument : old;
    case TV_RMW_MIN: return is_less ? old : argument;
    case TV_RMW_UMAX: return old < argument ? argument : old;
    case TV_RMW_UMIN: return old < argument ? old : argument;
    default: return argument;
    }
}

typedef struct {
    TvThread *thread;
    const TvOp *op;
    uint64_t *loaded;       /* NULL where it is not needed */
    const uint64_t *stored; /* likewise */
    TvExecution *instance;  /* NULL where no race can involve it */
} Transfer;

static void transfer_lane(const Transfer *transfer, const TvStripe *place) {
    TvMachine *machine = transfer->thread->machine;
    const TvOp *op = transfer->op;
    const TvEffect effect = tv_op_effect(op->code);
    TvLaneAccess access = {.place = place, .writes = effect != TV_EFFECT_READ};
    if (transfer->loaded || transfer->stored)
        tv_read_stripe(&machine->memory, place, tv_access_width(op), &access.value);
    if (op->roles.expected)
        access.writes = access.value == tv_lanes(transfer->thread, op->roles.expected)[place->lane];
    if (transfer->stored && access.writes) {
        uint64_t value = transfer->stored[place->lane];
        if (effect == TV_EFFECT_UPDATE && !op->roles.expected)
            value = updated(op->attributes.mode, op->roles.target->type->scalar, access.value, value);
        tv_write_stripe(&machine->memory, place, tv_access_width(op), &value);
        access.changes = value != access.value;
        machine->changes += access.changes;
    }
    if (transfer->instance && tv_is_step(machine, op))
        tv_communicate(transfer->thread, transfer->instance, &access);
    if (transfer->loaded)
        transfer->loaded[place->lane] = access.value;
}

/* The place of an item among `count`, in the order in which an access takes them. */
static size_t in_order(const Transfer *transfer, size_t position, size_t count) {
    return transfer->thread->machine->reverses_lanes ? count - 1 - position : position;
}

static void transfer_stripe(const Transfer *transfer, const TvStripe *stripe) {
    TvMachine *machine = transfer->thread->machine;
    const TvOp *op = transfer->op;
    const bool is_step = transfer->instance && tv_is_step(machine, op);
    if (is_step || (transfer->stored && (machine->detector || !tv_is_weak(op)))) {
        for (size_t n = 0; n < stripe->count && tv_charge(machine, is_step ? STEP_LANE_WORK : LANE_WORK);
             n++) {
            const TvStripe place = tv_stripe_lane(stripe, (uint32_t)in_order(transfer, n, stripe->count));
            transfer_lane(transfer, &place);
        }
    } else if (transfer->stored) {
        tv_write_stripe(&machine->memory, stripe, tv_access_width(op), transfer->stored + stripe->lane);
        machine->changes++;
    } else if (transfer->loaded) {
        tv_read_stripe(&machine->memory, stripe, tv_access_width(op), transfer->loaded + stripe->lane);
    }
    if (transfer->instance && !is_step)
        tv_watch_stripe(transfer->thread, transfer->instance, stripe);
}

static void mark_footprint(TvMachine *machine, const TvOp *op) {
    const int width = tv_access_width(op);
    const int mark = 1 + (int)op->roles.target->type->scalar;
    const TvBuffer *previous = NULL;
    TV_EACH (stripe, machine->footprint) {
        TvBuffer *buffer = stripe->buffer;
        if (!previous || buffer != previous)
            tv_add_op_once(machine->memory.arena, &buffer->accessors, op);
        previous = buffer;
        if (!buffer->written || !machine->plan->ops[op->index].stores)
            continue;
        const uint32_t together = stripe->step == width ? stripe->count : 1;
        for (uint32_t i = 0; i < stripe->count; i += together)
            memset(buffer->written + (stripe->bit + i * stripe->step) / 8, mark,
                   ((size_t)together * (size_t)width + 7) / 8);
    }
}

static void follow_undefined(const Transfer *transfer) {
    TvThread *thread = transfer->thread;
    const TvOp *op = transfer->op;
    const TvMachine *machine = thread->machine;
    if (thread->taints && transfer->loaded)
        tv_taint_loaded(thread, op);
    else if (tv_lacks_padding(op) && (tv_is_weak(op) || machine->plan->ops[op->index].is_read) &&
             masked_lanes(machine, op) > 0)
        tv_note_suspect(thread, op, masked_lanes(machine, op));
    if (!thread->taints || !machine->taint->follows_wraps)
        tv_track_empty_memory(thread, op);
}

void tv_perform_access(TvThread *thread, const TvOp *op) {
    TvMachine *machine = thread->machine;
    const TvValue *result = tv_loaded_value(op);
    const TvOp *unknown = machine->plan->ops[op->index].unknown_stored;
    if (unknown && !machine->detector && !machine->marks_unknown)
        tv_halt_at_unknown(machine, unknown);
    tv_find_footprint(thread, op);
    if (thread->taints)
        tv_check_access_inputs(thread, op);
    Transfer transfer = {.thread = thread, .op = op};
    if (machine->plan->ops[op->index].stores)
        transfer.stored = tv_lanes(thread, op->roles.value);
    if (result && tv_is_needed(thread, result)) {
        transfer.loaded = tv_lanes(thread, result);
        pad(thread, op, result);
        thread->polls++;
    }
    if (machine->marks_unknown && machine->halt == TV_RUNNING)
        tv_track_unknown_memory(machine, op);
    if (machine->detector)
        transfer.instance = tv_begin_instance(thread, op);
    else if (machine->halt == TV_RUNNING)
        mark_footprint(machine, op);
    if (transfer.instance || transfer.loaded || transfer.stored)
        for (size_t i = 0; i < machine->footprint.count && tv_charge(machine, 0); i++)
            transfer_stripe(&transfer,
                            &machine->footprint.items[in_order(&transfer, i, machine->footprint.count)]);
    if (machine->detector)
        tv_end_instance(thread, op, transfer.instance);
    if (transfer.loaded && result->type->scalar == TV_I1)
        for (size_t i = 0; i < tv_lane_count(thread, result); i++)
            transfer.loaded[i] = transfer.loaded[i] != 0;
    if (thread->taints || tv_checks(machine, TV_CHECK_VALUES))
        follow_undefined(&transfer);
}
