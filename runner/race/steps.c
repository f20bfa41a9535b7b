/* The run's accesses and the edges between them, for drawing. */
#include "runner/cpu/operations.h"
#include "runner/race/detector.h"

enum {
    MAX_STEPS = 2048,
    MAX_STEPS_PER_OP = 256,
    MAX_OFFSETS = 1 << 14,
    MAX_OFFSETS_LATER = 256,
    EARLY_STEPS = 64
};

static void add_number(TvArena *arena, TvStepNumbers *numbers, const TvExecution *instance) {
    TV_EACH (number, *numbers)
        if (*number + 1 == instance->step)
            return;
    if (instance->step > 0)
        TV_PUSH(arena, *numbers, instance->step - 1);
}

static void find_waits(TvDetector *detector, const TvExecution *instance, TvStep *step) {
    TvHistory covered = {0};
    for (size_t i = detector->stepped.count; i-- > 0;) {
        const TvExecution *earlier = detector->stepped.items[i];
        if (earlier->ordinal == instance->ordinal &&
            tv_history_has(detector->histories, instance->before, earlier->first_event) &&
            !tv_history_has(detector->histories, covered, earlier->first_event)) {
            add_number(detector->findings->arena, &step->waits_for, earlier);
            covered = tv_history_union(detector->histories, covered, earlier->before);
        }
    }
}

static void list_offsets(const TvMachine *machine, const TvExecution *instance, TvStep *step) {
    TvArena *arena = machine->detector->findings->arena;
    const TvStripe *first = &instance->stripes.items[0];
    const TvArrayName array = tv_name_array(arena, machine, instance->op, first->buffer, first->bit);
    const bool matters_most = first->buffer->is_watched && machine->detector->steps->count < EARLY_STEPS;
    const size_t most = matters_most || tv_writes(instance->op) ? MAX_OFFSETS : MAX_OFFSETS_LATER;
    step->array = array.name;
    TV_EACH (stripe, instance->stripes)
        for (uint32_t i = 0;
             stripe->buffer == first->buffer && i < stripe->count && step->offsets.count < most; i++)
            TV_PUSH(arena, step->offsets,
                    (int64_t)tv_floor_divide(stripe->bit + i * stripe->step - array.first_bit,
                                             tv_access_width(instance->op)));
}

/* A long loop must leave room for what follows it. */
static bool has_room(TvThread *thread, const TvOp *op) {
    TvDetector *detector = thread->machine->detector;
    if (detector->steps->count == MAX_STEPS)
        return false;
    const uint64_t key[] = {(uint64_t)thread->ordinal, op->index};
    void **count = tv_map_place(&detector->step_counts, key, sizeof key);
    if (!*count)
        *count = TV_NEW(thread->machine->memory.arena, size_t);
    return ++*(size_t *)*count <= MAX_STEPS_PER_OP;
}

void tv_record_step(TvThread *thread, TvExecution *instance) {
    TvDetector *detector = thread->machine->detector;
    TvArena *arena = detector->findings->arena;
    if (instance->stripes.count == 0 || !has_room(thread, instance->op))
        return;
    TvStep step = {.op = instance->op, .block = instance->block};
    TV_EACH (pass, instance->iterations)
        TV_PUSH(arena, step.iterations, *pass);
    list_offsets(thread->machine, instance, &step);
    find_waits(detector, instance, &step);
    TV_PUSH(arena, *detector->steps, step);
    TV_PUSH(thread->machine->memory.arena, detector->stepped, instance);
    instance->step = detector->steps->count;
}

static bool synchronises(const TvExecution *writer, const TvExecution *reader) {
    return tv_releases(writer->op) && tv_acquires(reader->op) && tv_are_morally_strong(writer, reader);
}

void tv_record_observation(TvDetector *detector, const TvExecution *reader, const TvMessage *message) {
    if (reader->step == 0)
        return;
    TvArena *arena = detector->findings->arena;
    TvStep *step = &detector->steps->items[reader->step - 1];
    if (message->writer->ordinal != reader->ordinal)
        add_number(arena, &step->observes, message->writer);
    for (const TvExecution *later = reader; message && tv_are_morally_strong(message->writer, later);) {
        later = message->writer;
        if (synchronises(later, reader))
            add_number(arena, &step->synchronises, later);
        message = tv_op_effect(later->op->code) == TV_EFFECT_UPDATE ? message->previous : NULL;
    }
}
