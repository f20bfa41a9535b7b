/* Keeps the first race of each sort. */
#include "runner/cpu/unknown.h"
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

void tv_note_race(TvThread *thread, const TvSeenConflict *conflict) {
    const TvMachine *machine = thread->machine;
    TvFindings *findings = machine->detector->findings;
    const size_t a = conflict->first->op->index;
    const size_t b = conflict->second->op->index;
    const size_t key[] = {a < b ? a : b, a < b ? b : a, conflict->kind, conflict->data_dependent};
    if (conflict->kind == TV_BETWEEN_BLOCKS &&
        tv_call_may_order(machine->plan, conflict->first->op, conflict->second->op))
        return;
    if (machine->halt != TV_RUNNING || !is_new(findings, key, TV_COUNT_OF(key)))
        return;
    TvArena *arena = findings->arena;
    TvRace race = {.kind = conflict->kind, .data_dependent = conflict->data_dependent};
    race.first =
        tv_describe_event(arena, machine, conflict->first, conflict->buffer, conflict->bit, conflict->skip);
    race.second = tv_describe_event(arena, machine, conflict->second, conflict->buffer, conflict->bit,
                                    conflict->kind == TV_WITHIN_OP);
    race.explanation = tv_explain_race(arena, machine, conflict);
    race.launch = *findings->request->launch;
    tv_copy_replay(machine->detector, &race.blocks, &race.schedule);
    TV_PUSH(arena, findings->races, race);
}
