/* How histories pass through tokens and tiles, and which accesses are worth watching. */
#include "runner/cpu/operations.h"
#include "runner/cpu/unknown.h"
#include "runner/race/detector.h"

enum { MAX_TRACE_STEPS = 512, SMALL_TILE = 16 };

static bool moves_only_unit_axes(const TvOp *permute) {
    const TvType *source = tv_operand(permute, 0)->type;
    int64_t last = -1;
    for (int axis = 0; axis < source->rank; axis++) {
        int64_t from = permute->attributes.permutation[axis];
        if (source->shape[from] > 1 && from < last)
            return false;
        last = source->shape[from] > 1 ? from : last;
    }
    return true;
}

/* Whether each lane of the result is computed from the same lane of this operand. */
static bool follows_lanes(const TvThread *thread, const TvOp *op, size_t position, const TvValue *result) {
    const TvValue *operand = tv_operand(op, position);
    if (operand->type->kind != result->type->kind ||
        tv_lane_count(thread, operand) != tv_lane_count(thread, result))
        return false;
    switch (op->code) {
    case TV_OP_OPAQUE: return result->type->kind == TV_TYPE_TOKEN;
    case TV_OP_PERMUTE: return moves_only_unit_axes(op);
    case TV_OP_MMAF:
    case TV_OP_MMAF_SCALED:
    case TV_OP_MMAI: return position == 2;
    case TV_OP_REDUCE:
    case TV_OP_SCAN: return position == result->position;
    case TV_OP_EXTRACT:
    case TV_OP_INSERT: return position == 0;
    default: return true;
    }
}

void tv_note_fence(TvThread *thread, TvHistory before) {
    TvDetector *detector = thread->machine->detector;
    detector->fenced = tv_history_union(detector->histories, detector->fenced, before);
}

void tv_pass_histories(TvThread *thread, const TvOp *op) {
    if (op->code == TV_OP_MEMORY_FENCE_ALIAS_TKO)
        tv_note_fence(thread, thread->histories[tv_operand(op, 0)->id]);
    TV_EACH (result, op->results) {
        TvHistory history = {0};
        for (size_t i = 0; i < op->operands.count; i++) {
            TvHistory input = thread->histories[tv_operand(op, i)->id];
            if (input.bits && follows_lanes(thread, op, i, *result))
                history = tv_history_union(thread->machine->detector->histories, history, input);
        }
        thread->histories[(*result)->id] = history;
    }
}

static void learn_of_write(TvMachine *machine, TvBuffer *buffer) {
    TV_EACH (member, machine->memory.storage->allocations.items[buffer->allocation].members)
        machine->lessons->is_written[(*member)->place.param] = true;
    if (buffer->was_read_unwatched)
        tv_halt(machine, TV_HALT_LESSON, NULL, "an array that was read is also written");
    buffer->is_watched = true;
}

static void learn_of_values(TvMachine *machine, TvBuffer *buffer, const TvOp *op) {
    const TvOpPlan *plan = &machine->plan->ops[op->index];
    buffer->has_needed_read |= plan->computes;
    if (tv_writes(op) && !plan->stores)
        tv_add_op_once(machine->memory.arena, &buffer->valueless_writers, op);
    if (!buffer->has_needed_read)
        return;
    TV_EACH (writer, buffer->valueless_writers) {
        if (machine->plan->ops[(*writer)->index].unknown_stored)
            tv_halt_at_unknown(machine, machine->plan->ops[(*writer)->index].unknown_stored);
        machine->lessons->is_stored[(*writer)->index] = true;
        tv_halt(machine, TV_HALT_LESSON, NULL, "a stored value is read back");
    }
}

/* True if the footprint has a part in a buffer that is watched. */
static bool survey_buffers(TvMachine *machine, const TvOp *op) {
    const TvBuffer *previous = NULL;
    bool is_watched = false;
    TV_EACH (stripe, machine->footprint) {
        TvBuffer *buffer = stripe->buffer;
        if (buffer == previous)
            continue;
        previous = buffer;
        if (!buffer->is_watched) {
            const TvAllocation *allocation = &machine->memory.storage->allocations.items[buffer->allocation];
            if (tv_writes(op) || (!buffer->was_read_unwatched &&
                                  machine->lessons->is_written[allocation->members.items[0]->place.param]))
                learn_of_write(machine, buffer);
            else
                buffer->was_read_unwatched = true;
        }
        learn_of_values(machine, buffer, op);
        is_watched |= buffer->is_watched;
    }
    return is_watched;
}

static void trace_step(TvThread *thread) {
    TvDetector *detector = thread->machine->detector;
    TvTrace *trace = detector->trace;
    detector->trace_step = NULL;
    if (!trace || trace->steps.count == MAX_TRACE_STEPS)
        return;
    TvArena *arena = thread->machine->memory.arena;
    TV_PUSH(arena, trace->steps, (TvTraceStep){.first_choice = trace->choices.count});
    TV_PUSH(arena, trace->choices, thread->ordinal);
    detector->trace_step = &trace->steps.items[trace->steps.count - 1];
}

TvCoordinates tv_current_iterations(const TvThread *thread) {
    TvCoordinates iterations = {
        .items = tv_memory_take(&thread->machine->memory, thread->depth - 1, sizeof(int64_t))};
    for (size_t depth = 1; depth < thread->depth; depth++)
        if (tv_is_loop(thread->frames[depth].region->owner))
            iterations.items[iterations.count++] = thread->frames[depth].pass;
    return iterations;
}

const int64_t *tv_view_origins(const TvThread *thread, const TvOp *op) {
    const TvType *type = op->roles.target->type;
    if (type->kind != TV_TYPE_PARTITION_VIEW && type->kind != TV_TYPE_STRIDED_VIEW)
        return NULL;
    int64_t *origin = tv_memory_take(&thread->machine->memory, (size_t)type->rank, sizeof *origin);
    for (int axis = 0; axis < type->rank; axis++)
        origin[axis] = (int64_t)tv_min(tv_view_origin(thread, op, axis), INT64_MAX / 2);
    return origin;
}

static void *keep(TvMemory *memory, const void *items, size_t count, size_t size) {
    memory->bytes_used += count * size;
    return tv_duplicate(memory->arena, items, count, size);
}

static TvHistory input_token(const TvThread *thread, const TvOp *op) {
    return op->roles.token ? thread->histories[op->roles.token->id] : (TvHistory){0};
}

static TvExecution *new_instance(TvThread *thread, const TvOp *op) {
    TvMachine *machine = thread->machine;
    TvMemory *memory = &machine->memory;
    TvExecution *instance = tv_memory_take(memory, 1, sizeof *instance);
    *instance = (TvExecution){op, thread->block, thread->ordinal, tv_current_iterations(thread),
                              .first_event = machine->detector->events};
    instance->has_lane_events =
        tv_is_step(machine, op) && tv_releases(op) &&
        (machine->lessons->splits_releases || tv_type_lanes(op->roles.target->type) <= SMALL_TILE);
    instance->before = instance->after = input_token(thread, op);
    instance->observations = thread->observations;
    instance->stripes.count = machine->footprint.count;
    instance->stripes.items =
        keep(memory, machine->footprint.items, machine->footprint.count, sizeof(TvStripe));
    instance->origin = tv_view_origins(thread, op);
    if (machine->detector->keeps_values && machine->plan->ops[op->index].stores)
        instance->values = keep(memory, tv_lanes(thread, op->roles.value),
                                tv_lane_count(thread, op->roles.value), sizeof(uint64_t));
    if (instance->values)
        TV_PUSH(memory->arena, machine->detector->writes, instance);
    machine->detector->events +=
        instance->has_lane_events ? (uint32_t)tv_type_lanes(op->roles.target->type) : 1;
    return instance;
}

TvExecution *tv_begin_instance(TvThread *thread, const TvOp *op) {
    TvMachine *machine = thread->machine;
    TvDetector *detector = machine->detector;
    const bool is_step = tv_is_step(machine, op);
    if (is_step)
        trace_step(thread);
    if (detector->events > TV_MAX_EVENTS / 2)
        tv_halt(machine, TV_HALT_LIMIT, NULL, "the run has more than %d events", TV_MAX_EVENTS / 2);
    if (!survey_buffers(machine, op) && !is_step && !detector->steps)
        return NULL;
    TvExecution *instance = new_instance(thread, op);
    if (detector->steps)
        tv_record_step(thread, instance);
    if (is_step && machine->footprint.count == 0 && tv_loaded_value(op)) {
        TvAtomicRead *masked = tv_memory_take(&machine->memory, 1, sizeof *masked);
        *masked = (TvAtomicRead){instance, instance->first_event, NULL, true, thread->observations};
        thread->observations = masked;
    }
    return instance;
}

void tv_end_instance(TvThread *thread, const TvOp *op, TvExecution *instance) {
    TvDetector *detector = thread->machine->detector;
    TvHistory token = input_token(thread, op);
    TvHistory sources = {0};
    if (instance) {
        token = tv_history_with(detector->histories, instance->after, instance->first_event);
        if (!tv_writes(op))
            sources = tv_history_with(detector->histories, sources, instance->first_event);
    }
    thread->histories[tv_result(op, op->results.count - 1)->id] = token;
    if (tv_loaded_value(op))
        thread->histories[tv_loaded_value(op)->id] = sources;

    size_t bytes = tv_histories_bytes(detector->histories);
    thread->machine->memory.bytes_used += bytes - detector->history_bytes;
    detector->history_bytes = bytes;
    thread->machine->work += tv_take_history_work(detector->histories);
}
