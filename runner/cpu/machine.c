#include "runner/cpu/machine.h"

enum { MAX_BYTES = 256 << 20 };

void tv_start_machine(TvMachine *machine, TvArena *arena, const TvStorage *storage, const TvRunPlan *plan,
                      TvFill fill) {
    *machine = (TvMachine){.problem = storage->problem, .plan = plan, .max_work = UINT64_MAX};
    tv_start_memory(&machine->memory, arena, storage, fill);
    const char *unreadable = storage->problem->entry->unreadable;
    if (unreadable)
        tv_halt(machine, TV_HALT_LIMIT, NULL, "%s", unreadable);
    TV_EACH (allocation, storage->allocations)
        if (allocation->size >= TV_FARTHEST_BIT / 8)
            tv_halt(machine, TV_HALT_LIMIT, NULL, "an allocation has 2**%d bytes or more",
                    TV_WINDOW_BITS - 1);
}

void tv_halt(TvMachine *machine, TvHalt halt, const TvOp *op, const char *format, ...) {
    if (machine->halt != TV_RUNNING)
        return;
    TvArena *arena = machine->memory.arena;
    va_list arguments;
    va_start(arguments, format);
    const char *reason = tv_vformat(arena, format, arguments);
    va_end(arguments);
    if (op) {
        TvSite site = tv_site(machine->problem, op);
        reason = tv_format(arena, "`%s` at %s %s", site.name, tv_site_text(arena, &site), reason);
    }
    machine->halt = halt;
    machine->halt_reason = reason;
}

bool tv_charge(TvMachine *machine, uint64_t work) {
    machine->work += work;
    if (machine->work > machine->max_work)
        tv_halt(machine, TV_HALT_LIMIT, NULL, "the interpreter used up its budget of work");
    if (machine->memory.bytes_used > MAX_BYTES)
        tv_halt(machine, TV_HALT_LIMIT, NULL, "the interpreter needs more than %d MiB", MAX_BYTES >> 20);
    if (machine->memory.windows.count >= TV_LOST_WINDOW)
        tv_halt(machine, TV_HALT_LIMIT, NULL, "the launch has more than %d allocations", TV_LOST_WINDOW - 2);
    return machine->halt == TV_RUNNING;
}

TvThread *tv_new_thread(TvMachine *machine) {
    TvMemory *memory = &machine->memory;
    const TvRunPlan *plan = machine->plan;
    memory->bytes_used += plan->register_lanes * sizeof(uint64_t) * (machine->taint ? 2 : 1);
    if (!tv_charge(machine, 0))
        return NULL;
    if (!machine->staged_lanes) {
        machine->staged_lanes = tv_memory_take(memory, plan->most_carried_lanes, sizeof(uint64_t));
        machine->staged_histories = tv_memory_take(memory, plan->most_carried, sizeof(TvHistory));
    }
    TvThread *thread = tv_memory_take(memory, 1, sizeof *thread);
    thread->machine = machine;
    thread->registers = TV_NEW_ARRAY(memory->arena, uint64_t, plan->register_lanes);
    if (machine->taint)
        thread->taints = TV_NEW_ARRAY(memory->arena, uint64_t, plan->register_lanes);
    thread->frames = tv_memory_take(memory, plan->depth, sizeof(TvFrame));
    thread->histories = tv_memory_take(memory, machine->problem->entry->value_count, sizeof(TvHistory));
    return thread;
}

uint64_t tv_slot_bits(const TvStorage *storage, const TvValue *argument) {
    TvSlot slot = tv_slot(storage->problem, argument->position);
    if (slot.role == TV_SLOT_BASE)
        return tv_placement_address(&storage->params[slot.param]);
    return tv_number_bits(argument->type->scalar,
                          tv_slot_value(storage->problem, storage->launch, argument->position));
}

void tv_start_block(TvThread *thread, TvBlock block, int64_t ordinal) {
    const TvRegion *body = thread->machine->problem->entry->body;
    thread->block = block;
    thread->ordinal = ordinal;
    thread->frames[0] = (TvFrame){.region = body};
    thread->depth = 1;
    thread->observations = NULL;
    thread->summed = 0;
    thread->polling_passes = 0;
    thread->is_waiting = false;
    TV_EACH (argument, body->arguments)
        if (tv_is_needed(thread, *argument))
            *tv_lanes(thread, *argument) = tv_slot_bits(thread->machine->memory.storage, *argument);
}
