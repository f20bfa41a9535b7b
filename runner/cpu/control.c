/* Takes a block through its regions, one operation at a time. */
#include <string.h>

#include "runner/cpu/operations.h"
#include "runner/cpu/unknown.h"
#include "runner/safety/taint.h"

enum {
    OPERATION_WORK = 8,
    IDLE_PASSES = 2, /* one more than it takes to see a spin, so that two of its passes can race */
    POLLS_PER_TURN = 16,
};

static TvFrame *top(const TvThread *thread) {
    return &thread->frames[thread->depth - 1];
}

static TvFrame *enter(TvThread *thread, const TvRegion *region) {
    TvFrame *frame = &thread->frames[thread->depth++];
    *frame = (TvFrame){.region = region};
    frame->changes_at_start = thread->machine->changes;
    frame->polls_at_start = thread->polls;
    return frame;
}

static void copy_values(TvThread *thread, const TvValue *const *to, const TvValue *const *from,
                        size_t count) {
    for (size_t i = 0; i < count; i++) {
        thread->histories[to[i]->id] = thread->histories[from[i]->id];
        if (!tv_is_needed(thread, to[i]))
            continue;
        const size_t bytes = tv_lane_count(thread, to[i]) * sizeof(uint64_t);
        memcpy(tv_lanes(thread, to[i]), tv_lanes(thread, from[i]), bytes);
        if (thread->taints)
            memcpy(tv_taints(thread, to[i]), tv_taints(thread, from[i]), bytes);
    }
}

static bool carry_lanes(TvThread *thread, uint64_t *file, const TvValue *const *to, TvValues from) {
    TvMachine *machine = thread->machine;
    uint64_t *staged = machine->staged_lanes;
    for (size_t i = 0; i < from.count; i++) {
        size_t lanes = tv_is_needed(thread, to[i]) ? tv_lane_count(thread, to[i]) : 0;
        memcpy(staged, tv_lanes_in(thread, file, from.items[i]), lanes * sizeof *staged);
        staged += lanes;
    }
    machine->work += (uint64_t)(staged - machine->staged_lanes) / 4;
    staged = machine->staged_lanes;
    bool is_same = true;
    for (size_t i = 0; i < from.count; i++) {
        size_t lanes = tv_is_needed(thread, to[i]) ? tv_lane_count(thread, to[i]) : 0;
        is_same = is_same && !memcmp(tv_lanes_in(thread, file, to[i]), staged, lanes * sizeof *staged);
        memcpy(tv_lanes_in(thread, file, to[i]), staged, lanes * sizeof *staged);
        staged += lanes;
    }
    return is_same;
}

/* The operands of a `continue` may be the very arguments that they replace. True if no lane changes. */
static bool carry(TvThread *thread, const TvValue *const *to, TvValues from) {
    TvHistory *staged = thread->machine->staged_histories;
    for (size_t i = 0; i < from.count; i++)
        staged[i] = thread->histories[from.items[i]->id];
    for (size_t i = 0; i < from.count; i++)
        thread->histories[to[i]->id] = staged[i];
    if (thread->taints)
        (void)carry_lanes(thread, thread->taints, to, from);
    return carry_lanes(thread, thread->registers, to, from);
}

static const TvValue *const *carried_arguments(const TvOp *loop) {
    const TvValues *arguments = &loop->regions.items[0]->arguments;
    return arguments->count > 0 ? arguments->items + tv_first_carried(loop) : NULL;
}

static void leave(TvThread *thread, const TvValue *const *values) {
    const TvOp *owner = top(thread)->region->owner;
    copy_values(thread, owner->results.items, values, owner->results.count);
    thread->depth--;
}

/* The counter is not wrapped: what an increment past the type's range does is not specified. */
static void start_counted_pass(TvThread *thread, const TvOp *op) {
    const TvFrame *frame = top(thread);
    const TvValue *counter = frame->region->arguments.items[0];
    if (frame->counter >= frame->limit)
        leave(thread, carried_arguments(op));
    else if (frame->step <= 0)
        tv_halt(thread->machine, TV_HALT_LIMIT, op, "has a step that is not positive");
    else if (tv_is_needed(thread, counter))
        *tv_lanes(thread, counter) =
            (uint64_t)frame->counter & tv_low_bits(tv_scalar_bits(counter->type->scalar));
}

static TvInt bound(const TvThread *thread, const TvOp *op, size_t position) {
    const TvValue *value = tv_operand(op, position);
    uint64_t bits = *tv_lanes(thread, value);
    return op->attributes.is_unsigned ? (TvInt)bits
                                      : tv_sign_extend(bits, tv_scalar_bits(value->type->scalar));
}

static void enter_loop(TvThread *thread, const TvOp *op) {
    TvFrame *frame = enter(thread, op->regions.items[0]);
    size_t count = op->operands.count - tv_first_initial(op);
    if (count > 0)
        copy_values(thread, carried_arguments(op), op->operands.items + tv_first_initial(op), count);
    if (op->code != TV_OP_FOR)
        return;
    if (thread->taints && tv_is_needed(thread, frame->region->arguments.items[0]))
        *tv_taints(thread, frame->region->arguments.items[0]) = 0;
    frame->counter = bound(thread, op, 0);
    frame->limit = bound(thread, op, 1);
    frame->step = bound(thread, op, 2);
    start_counted_pass(thread, op);
}

static const TvOp *unwind_to_loop(TvThread *thread) {
    while (!tv_is_loop(top(thread)->region->owner))
        thread->depth--;
    return top(thread)->region->owner;
}

/* A pass that changes neither memory nor its carried values will repeat until another block acts. */
static TvPause pause_between_passes(TvThread *thread, TvFrame *frame, bool carries_the_same) {
    uint64_t changes = thread->machine->changes;
    frame->idle_passes = carries_the_same && changes == frame->changes_at_start ? frame->idle_passes + 1 : 0;
    bool has_polled = thread->polls != frame->polls_at_start;
    frame->changes_at_start = changes;
    frame->polls_at_start = thread->polls;
    if (frame->idle_passes >= IDLE_PASSES)
        return TV_PAUSE_WAITING;
    return has_polled && ++thread->polling_passes % POLLS_PER_TURN == 0 ? TV_PAUSE_YIELDED : TV_PAUSE_NONE;
}

static TvPause continue_loop(TvThread *thread, const TvOp *op) {
    const TvOp *loop = unwind_to_loop(thread);
    TvFrame *frame = top(thread);
    bool carries_the_same = carry(thread, carried_arguments(loop), op->operands);
    frame->next = 0;
    frame->pass++;
    if (loop->code == TV_OP_LOOP)
        return pause_between_passes(thread, frame, carries_the_same);
    frame->counter += frame->step;
    start_counted_pass(thread, loop);
    return TV_PAUSE_NONE;
}

static void check_assertion(TvThread *thread, const TvOp *op) {
    const TvValue *condition = tv_operand(op, 0);
    for (size_t i = 0; !thread->machine->detector && tv_is_needed(thread, condition) &&
                       i < tv_lane_count(thread, condition);
         i++)
        if (!tv_lanes(thread, condition)[i])
            tv_halt(thread->machine, TV_HALT_LIMIT, op, "fails: %s", op->attributes.text);
}

static TvPause control(TvThread *thread, const TvOp *op) {
    if (thread->taints && (op->code == TV_OP_IF || op->code == TV_OP_FOR))
        tv_check_branch(thread, op);
    switch (op->code) {
    case TV_OP_IF: enter(thread, op->regions.items[*tv_lanes(thread, tv_operand(op, 0)) ? 0 : 1]); break;
    case TV_OP_FOR:
    case TV_OP_LOOP: enter_loop(thread, op); break;
    case TV_OP_YIELD: leave(thread, op->operands.items); break;
    case TV_OP_CONTINUE: return continue_loop(thread, op);
    case TV_OP_BREAK:
        unwind_to_loop(thread);
        leave(thread, op->operands.items);
        break;
    case TV_OP_RETURN: return TV_PAUSE_FINISHED;
    case TV_OP_ASSERT: check_assertion(thread, op); break;
    default: TV_UNREACHABLE();
    }
    return TV_PAUSE_NONE;
}

static void compute(TvThread *thread, const TvOp *op) {
    const uint64_t open_values = thread->machine->memory.open_values;
    tv_compute(thread, op);
    if (thread->taints)
        tv_taint_results(thread, op);
    else if (thread->machine->memory.open_values != open_values && op->code != TV_OP_FTOI && !tv_is_fold(op))
        tv_note_suspect(thread, op, thread->machine->memory.open_values - open_values);
}

static bool stalls(const TvThread *thread, const TvOp *op) {
    TvStall *stall = &thread->machine->stall;
    if (stall->turns == 0 || stall->before->site.op != op->index ||
        memcmp(&stall->before->block, &thread->block, sizeof(TvBlock)) != 0)
        return false;
    const int64_t *pass = stall->before->iterations.items;
    for (size_t depth = 1; depth < thread->depth; depth++)
        if (tv_is_loop(thread->frames[depth].region->owner) && thread->frames[depth].pass != *pass++)
            return false;
    stall->turns--;
    return true;
}

static TvPause advance(TvThread *thread, bool one_step) {
    TvMachine *machine = thread->machine;
    TvFrame *frame = top(thread);
    const TvOp *op = frame->region->ops.items[frame->next++];
    machine->work += OPERATION_WORK;
    const TvOpPlan *plan = &machine->plan->ops[op->index];
    if (plan->unknown_steering)
        return tv_skip(thread, op) ? TV_PAUSE_NONE : TV_PAUSE_FINISHED;
    if (machine->has_left_out_write && tv_op_is_access(op) &&
        (plan->computes || tv_acquires(op) || op->roles.expected))
        return TV_PAUSE_FINISHED;
    switch (tv_op_effect(op->code)) {
    case TV_EFFECT_CONTROL: return control(thread, op);
    case TV_EFFECT_UNKNOWN: break; /* the plan allows for it */
    case TV_EFFECT_PURE:
    case TV_EFFECT_RELAY:
        if (machine->detector)
            tv_pass_histories(thread, op);
        if (plan->computes)
            compute(thread, op);
        break;
    default:
        if (stalls(thread, op)) {
            frame->next--;
            return TV_PAUSE_YIELDED;
        }
        tv_perform_access(thread, op);
        return one_step && tv_is_step(machine, op) ? TV_PAUSE_STEPPED : TV_PAUSE_NONE;
    }
    return TV_PAUSE_NONE;
}

TvPause tv_resume(TvThread *thread, bool one_step) {
    TvPause pause = TV_PAUSE_NONE;
    while (tv_charge(thread->machine, 0) && pause == TV_PAUSE_NONE)
        pause = advance(thread, one_step);
    thread->is_waiting = pause == TV_PAUSE_WAITING;
    thread->waits_since = thread->machine->changes;
    return thread->machine->halt == TV_RUNNING ? pause : TV_PAUSE_HALTED;
}

void tv_run_body(TvThread *thread, const TvRegion *body) {
    const size_t outer_depth = thread->depth;
    const TvFrame *frame = enter(thread, body);
    uint64_t *taints = thread->taints;
    thread->taints = NULL; /* a fold is tainted as a whole */
    while (tv_charge(thread->machine, 0) && (top(thread) != frame || frame->next + 1 < body->ops.count))
        (void)advance(thread, false);
    thread->depth = outer_depth;
    thread->taints = taints;
}
