/* Keeps the first violation of each kind that an operation commits. */
#include "runner/safety/safety.h"

bool tv_wants_violation(const TvMachine *machine, const TvOp *op, TvViolationKind kind) {
    const bool is_of_bounds = kind == TV_OUT_OF_BOUNDS || kind == TV_BROKEN_ASSUMPTION;
    if (!tv_checks(machine, is_of_bounds ? TV_CHECK_BOUNDS : TV_CHECK_VALUES) || machine->halt != TV_RUNNING)
        return false;
    TV_EACH (known, machine->detector->findings->violations)
        if (known->kind == kind && known->access.site.op == op->index)
            return false;
    return true;
}

void tv_note_violation(const TvMachine *machine, TvViolationKind kind, TvEvent event, const char *text,
                       const char *explanation) {
    TvFindings *findings = machine->detector->findings;
    TvArena *arena = findings->arena;
    TvViolation violation = {kind, event, tv_format(arena, "%s", text), .launch = *findings->request->launch};
    violation.explanation = explanation ? tv_format(arena, "%s", explanation) : NULL;
    tv_copy_replay(machine->detector, &violation.blocks, &violation.schedule);
    TV_PUSH(arena, findings->violations, violation);
}

TvEvent tv_event_in_hand(const TvThread *thread, const TvOp *op, uint32_t lane, const TvStripe *place) {
    const TvMachine *machine = thread->machine;
    TvArena *arena = machine->detector->findings->arena;
    TvInstance instance = {op, thread->block, thread->ordinal, .iterations = tv_current_iterations(thread)};
    if (place) {
        instance.origin = tv_view_origins(thread, op);
        return tv_describe_place(arena, machine, &instance, place);
    }
    TvEvent event = tv_describe_lane(arena, machine, &instance, lane);
    const TvPlacement *source = tv_op_is_access(op) ? tv_source_of(machine, op) : NULL;
    event.array = source ? tv_place_name(arena, machine->problem, source->place) : NULL;
    return event;
}

void tv_break_promise(TvThread *thread, const TvOp *op, uint32_t lane, const char *deed) {
    TvMachine *machine = thread->machine;
    TvArena *arena = machine->memory.arena;
    if (tv_wants_violation(machine, op, TV_BROKEN_ASSUMPTION))
        tv_note_violation(machine, TV_BROKEN_ASSUMPTION, tv_event_in_hand(thread, op, lane, NULL),
                          tv_format(arena, "in %s, `%s` %s", tv_block_text(arena, thread->block),
                                    tv_op_name(op->code), deed),
                          NULL);
    tv_halt(machine, TV_HALT_PROMISE, op, "%s", deed);
}
