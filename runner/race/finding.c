/* Keeps the first race of each sort, and the first warning of each operation. */
#include <inttypes.h>

#include "runner/cpu/operations.h"
#include "runner/race/detector.h"

static bool is_new(TvFindings *findings, const size_t *key, size_t count) {
    void **seen = tv_map_place(&findings->seen, key, count * sizeof *key);
    bool was_seen = *seen != NULL;
    *seen = findings;
    return !was_seen;
}

void tv_copy_replay(const TvDetector *detector, TvBlocks *blocks, TvCoordinates *schedule) {
    TV_EACH (block, detector->findings->request->blocks)
        TV_PUSH(detector->findings->arena, *blocks, *block);
    TV_EACH (choice, detector->schedule)
        TV_PUSH(detector->findings->arena, *schedule, *choice);
}

void tv_note_race(TvThread *thread, const TvConflict *conflict) {
    const TvMachine *machine = thread->machine;
    TvFindings *findings = machine->detector->findings;
    const size_t a = conflict->first->op->index;
    const size_t b = conflict->second->op->index;
    const size_t key[] = {a < b ? a : b, a < b ? b : a, conflict->kind, conflict->data_dependent};
    if (machine->halt != TV_RUNNING || !is_new(findings, key, TV_COUNT_OF(key)))
        return;
    TvArena *arena = findings->arena;
    TvRace race = {.kind = conflict->kind, .data_dependent = conflict->data_dependent};
    race.first = tv_describe_event(arena, machine, conflict->first, conflict->buffer, conflict->bit, 0);
    race.second = tv_describe_event(arena, machine, conflict->second, conflict->buffer, conflict->bit,
                                    conflict->kind == TV_WITHIN_OP);
    race.explanation = tv_explain_race(arena, machine, conflict);
    race.launch = *findings->request->launch;
    tv_copy_replay(machine->detector, &race.blocks, &race.schedule);
    TV_PUSH(arena, findings->races, race);
}

static bool is_worth_telling(const TvThread *thread, const TvOp *op, TvWarningKind kind) {
    const TvDetector *detector = thread->machine->detector;
    const size_t key[] = {op->index, kind};
    return thread->machine->halt == TV_RUNNING &&
           (!detector || is_new(detector->findings, key, TV_COUNT_OF(key)));
}

/* A run for values alone stands for a launch on real hardware, where nothing would contain the damage. */
static void warn(TvThread *thread, const TvOp *op, TvWarningKind kind, const char *deed) {
    TvMachine *machine = thread->machine;
    const char *block = tv_block_text(machine->memory.arena, thread->block);
    if (!machine->detector) {
        tv_halt(machine, TV_HALT_LIMIT, op, "in %s %s", block, deed);
        return;
    }
    TvFindings *findings = machine->detector->findings;
    const TvSite site = tv_site(machine->problem, op);
    const char *text = tv_format(findings->arena, "`%s` in %s %s", site.name, block, deed);
    TV_PUSH(findings->arena, findings->warnings,
            (TvWarning){kind, text, true, true, site, *findings->request->launch});
}

void tv_note_out_of_bounds(TvThread *thread, const TvOp *op, const TvBuffer *buffer, int64_t bit) {
    if (!is_worth_telling(thread, op, TV_WARN_OUT_OF_BOUNDS))
        return;
    TvArena *arena = thread->machine->memory.arena;
    const char *verb = tv_writes(op) ? "writes" : "reads";
    if (!buffer) {
        warn(thread, op, TV_WARN_OUT_OF_BOUNDS,
             tv_format(arena, "%s an address that is far from any allocation", verb));
        return;
    }
    const TvArrayName array = tv_name_array(arena, thread->machine, op, buffer, bit);
    const int width = tv_access_width(op);
    warn(thread, op, TV_WARN_OUT_OF_BOUNDS,
         tv_format(arena, "%s `%s` at offset %s, outside its allocation of %" PRId64 " elements", verb,
                   array.name, tv_int_text(arena, tv_floor_divide(bit - array.first_bit, width)),
                   8 * buffer->size / width));
}
