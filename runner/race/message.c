/* Observation and synchronisation: which write a lane reads, and what it learns from it. */
#include "runner/cpu/operations.h"
#include "runner/race/detector.h"

enum { MAX_STALE_CHOICES = 16 };

/* All that one block has released along a chain of updates, at any scope. */
struct TvRelease {
    int64_t ordinal;
    TvHistory history;
    const TvRelease *next;
};

struct TvReader {
    uint32_t event;
    const TvReader *next;
};

static uint64_t hash(uint64_t a, uint64_t b) {
    uint64_t mixed = (a ^ a >> 29) * UINT64_C(0xBF58476D1CE4E5B9) + b + 1;
    return (mixed ^ mixed >> 32) * UINT64_C(0x94D049BB133111EB);
}

/* Coherence: a read cannot go back past a write that happens before it, or that such a read has seen. */
static bool hides_older_writes(TvMachine *machine, const TvMessage *message, TvHistory before) {
    const TvHistories *histories = machine->detector->histories;
    for (const TvReader *reader = message->readers; reader; reader = reader->next, machine->work++)
        if (tv_history_has(histories, before, reader->event))
            return true;
    return tv_history_has(histories, before, message->event);
}

static int chosen_age(const TvDetector *detector, uint32_t lane) {
    TV_EACH (choice, detector->stale_choices)
        if (*choice < tv_stale_choice(lane, 0) && *choice >= tv_stale_choice(lane, TV_MAX_STALENESS))
            return (int)(tv_stale_choice(lane, 0) - *choice);
    return 0;
}

/* A spin that reads the same write once more only takes longer. */
static bool repeats_last_read(const TvThread *thread, const TvOp *op, const TvMessage *message) {
    const TvAtomicRead *last = thread->observations;
    return last && last->reader->op == op && last->message == message &&
           tv_type_lanes(op->roles.target->type) == 1;
}

static void offer_stale_reads(TvThread *thread, const TvExecution *load, uint32_t lane,
                              const TvMessage *message) {
    TvTraceStep *step = thread->machine->detector->trace_step;
    for (int age = 1; message && age <= TV_MAX_STALENESS && step->stale_choices.count < MAX_STALE_CHOICES &&
                      !hides_older_writes(thread->machine, message, load->before);
         age++) {
        message = message->previous;
        if (!repeats_last_read(thread, load->op, message))
            TV_PUSH(thread->machine->memory.arena, step->stale_choices, tv_stale_choice(lane, age));
    }
}

static TvMessage *choose_write(TvThread *thread, const TvExecution *load, TvLaneAccess *access,
                               TvMessage *message) {
    TvMachine *machine = thread->machine;
    TvDetector *detector = machine->detector;
    const uint32_t lane = access->place->lane;
    const int wanted = chosen_age(detector, lane);
    if (wanted == 0 && detector->trace_step)
        offer_stale_reads(thread, load, lane, message);
    int age = 0;
    for (; age < wanted && message && !hides_older_writes(machine, message, load->before); age++) {
        access->value = message->overwritten;
        message = message->previous;
        machine->changes++;
    }
    if (age > 0 && detector->trace_step)
        TV_PUSH(machine->memory.arena, detector->trace->choices, tv_stale_choice(lane, age));
    return message;
}

/* A release and an acquire synchronise only if each is in the other's scope. */
static TvHistory acquire(TvMachine *machine, const TvExecution *reader, const TvMessage *message) {
    TvHistory history = {0};
    if (reader->op->attributes.scope != TV_SCOPE_BLOCK)
        history = message->released_to_device;
    for (const TvRelease *release = message->releases; release; release = release->next, machine->work++)
        if (release->ordinal == reader->ordinal)
            history = tv_history_union(machine->detector->histories, history, release->history);
    return history;
}

static void release(TvMachine *machine, TvMessage *message, TvHistory before) {
    TvHistories *histories = machine->detector->histories;
    const TvExecution *writer = message->writer;
    TvHistory history = tv_history_with(histories, before, message->event);
    if (writer->op->attributes.scope != TV_SCOPE_BLOCK)
        message->released_to_device = tv_history_union(histories, message->released_to_device, history);
    if (!machine->plan->has_block_scope)
        return;
    const TvRelease *next = message->releases;
    if (next && next->ordinal == writer->ordinal) {
        history = tv_history_union(histories, history, next->history);
        next = next->next;
    }
    TvRelease *own = tv_memory_take(&machine->memory, 1, sizeof *own);
    *own = (TvRelease){writer->ordinal, history, next};
    message->releases = own;
}

static void note_read(TvThread *thread, const TvExecution *reader, uint32_t event, TvMessage *message) {
    TvMemory *memory = &thread->machine->memory;
    TvDetector *detector = thread->machine->detector;
    const TvAtomicRead *earlier = thread->observations;
    if (earlier && earlier->reader->op == reader->op && earlier->message == message)
        earlier = earlier->earlier;
    TvAtomicRead *observation = tv_memory_take(memory, 1, sizeof *observation);
    *observation = (TvAtomicRead){reader, event, message, false, earlier};
    thread->observations = observation;
    if (message && (detector->trace || detector->schedule.count > 0)) {
        TvReader *entry = tv_memory_take(memory, 1, sizeof *entry);
        *entry = (TvReader){event, message->readers};
        message->readers = entry;
    }
    if (message && detector->steps)
        tv_record_observation(detector, reader, message);
}

/* Gives a name to this access following that write, and adds it to the run's trace. */
static uint64_t sign(TvDetector *detector, const TvExecution *instance, const TvLaneAccess *access,
                     const TvMessage *followed) {
    const uint64_t location = hash(access->place->buffer->base, (uint64_t)access->place->bit / 64);
    uint64_t part = hash(hash((uint64_t)instance->ordinal, instance->op->index), access->place->lane);
    part = hash(hash(part, location), followed ? followed->identity : 0);
    if (detector->trace_step)
        *(access->writes ? &detector->trace_step->writes : &detector->trace_step->reads) |=
            UINT64_C(1) << (location >> 58);
    void **seen =
        detector->trace_step ? tv_map_place(&detector->trace->signed_parts, &part, sizeof part) : NULL;
    if (seen && !*seen) {
        *seen = detector;
        detector->trace->signature += part;
    }
    return part;
}

/* An exchange that finds the lock taken, and leaves it so, is no news to anyone. */
static bool is_idle_update(const TvThread *thread, const TvOp *op, const TvLaneAccess *access) {
    return tv_op_effect(op->code) == TV_EFFECT_UPDATE && thread->machine->plan->ops[op->index].stores &&
           !access->changes && !tv_releases(op);
}

void tv_communicate(TvThread *thread, TvExecution *instance, TvLaneAccess *access) {
    TvMachine *machine = thread->machine;
    TvHistories *histories = machine->detector->histories;
    const TvOp *op = instance->op;
    const TvEffect effect = tv_op_effect(op->code);
    const uint32_t event = tv_lane_event(instance, access->place->lane);
    TvMessage *followed = tv_latest_message(&machine->memory, access->place, tv_access_width(op));
    if (effect == TV_EFFECT_READ)
        followed = choose_write(thread, instance, access, followed);
    const bool observes =
        effect != TV_EFFECT_WRITE && followed && tv_are_morally_strong(followed->writer, instance);
    TvHistory before = instance->before;
    if (observes && tv_acquires(op) && tv_loaded_value(op))
        before = tv_history_union(histories, before, acquire(machine, instance, followed));
    instance->after = tv_history_with(histories, tv_history_union(histories, instance->after, before), event);
    if (effect != TV_EFFECT_WRITE)
        note_read(thread, instance, event, followed);
    tv_watch_lane(thread, instance, access->place, before);
    const uint64_t identity = sign(machine->detector, instance, access, followed);
    if (!access->writes)
        return;

    TvMessage *message = tv_memory_take(&machine->memory, 1, sizeof *message);
    *message =
        (TvMessage){instance, event, access->place->bit, followed, access->value, identity, .readers = NULL};
    if (followed && is_idle_update(thread, op, access))
        message->identity = followed->identity;
    if (observes) {
        message->released_to_device = followed->released_to_device;
        message->releases = followed->releases;
    }
    if (tv_releases(op))
        release(machine, message, before);
    tv_post_message(&machine->memory, access->place, tv_access_width(op), message);
}
