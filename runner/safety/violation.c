/* Keeps the first violation of each kind that an operation commits. */
#include <string.h>

#include "runner/safety/safety.h"

enum { MAX_SUSPECTS = 12 };

unsigned tv_group_of(TvViolationKind kind) {
    return kind == TV_OUT_OF_BOUNDS || kind == TV_BROKEN_ASSUMPTION ? TV_CHECK_BOUNDS : TV_CHECK_VALUES;
}

bool tv_wants_violation(const TvMachine *machine, const TvOp *op, TvViolationKind kind) {
    if (!tv_checks(machine, tv_group_of(kind)) || machine->halt != TV_RUNNING)
        return false;
    TV_EACH (known, machine->detector->findings->violations)
        if (known->kind == kind && known->access.site.op == op->index)
            return false;
    return true;
}

TvViolation *tv_note_violation(const TvMachine *machine, TvViolationKind kind, TvEvent event,
                               const char *text, const char *explanation) {
    TvFindings *findings = machine->detector->findings;
    TvArena *arena = findings->arena;
    TvViolation violation = {kind, event, tv_format(arena, "%s", text), .launch = *findings->request->launch};
    violation.explanation = explanation ? tv_format(arena, "%s", explanation) : NULL;
    tv_copy_replay(machine->detector, &violation.blocks, &violation.schedule);
    TV_PUSH(arena, findings->violations, violation);
    TV_PUSH(arena, findings->positions, (TvCoordinates){0});
    return &findings->violations.items[findings->violations.count - 1];
}

void tv_note_position(const TvMachine *machine, int64_t position) {
    TvFindings *findings = machine->detector->findings;
    if (findings->request->record_steps)
        TV_PUSH(findings->arena, findings->positions.items[findings->positions.count - 1], position);
}

void tv_add_block_once(TvArena *arena, TvBlocks *blocks, TvBlock block) {
    TV_EACH (known, *blocks)
        if (!memcmp(known, &block, sizeof block))
            return;
    TV_PUSH(arena, *blocks, block);
}

unsigned tv_groups_of_undefined(const TvOp *op) {
    return TV_CHECK_VALUES | (op->code == TV_OP_DIVI || op->code == TV_OP_REMI ? TV_CHECK_BOUNDS : 0);
}

/* Blocks in which an operation has as many undefined lanes mostly lie on the same edge. Of each sort the
 * first is kept, and the last of all. */
void tv_note_suspect(const TvThread *thread, const TvOp *op, uint64_t lanes) {
    if (!tv_checks(thread->machine, tv_groups_of_undefined(op)))
        return;
    TvFindings *findings = thread->machine->detector->findings;
    const uint64_t key[] = {op->index, lanes, TV_VIOLATION_KIND_COUNT};
    void **seen = tv_map_place(&findings->seen, key, sizeof key);
    if (!*seen && findings->suspects.count < MAX_SUSPECTS)
        tv_add_block_once(findings->seen.arena, &findings->suspects, thread->block);
    *seen = findings;
    findings->last_suspect = thread->block;
}

TvEvent tv_event_in_hand(const TvThread *thread, const TvOp *op, uint32_t lane, const TvStripe *place) {
    TvExecution instance = {op, thread->block, thread->ordinal, .iterations = tv_current_iterations(thread)};
    instance.origin = place ? tv_view_origins(thread, op) : NULL;
    return tv_event_of(thread->machine, &instance, lane, place);
}

TvEvent tv_event_of(const TvMachine *machine, const TvExecution *instance, uint32_t lane,
                    const TvStripe *place) {
    TvArena *arena = machine->detector->findings->arena;
    const TvOp *op = instance->op;
    if (place)
        return tv_describe_place(arena, machine, instance, place);
    TvEvent event = tv_describe_lane(arena, machine, instance, lane);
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
