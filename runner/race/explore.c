/* Dynamic partial-order reduction: two schedules differ in something that matters only if they put two
 * conflicting steps in opposite orders, or let a load read another write. */
#include "runner/race/explore.h"

typedef struct {
    TvExplorer *explorer;
    const TvTrace *trace;
    TvArena *arena; /* for this call alone */
    TvCoordinates schedule;
    TvCoordinates delayed; /* ordinals */
} ScheduleBuilder;

TvExplorer tv_explorer(TvArena *arena, size_t limit) {
    return (TvExplorer){
        .arena = arena, .limit = limit, .queued = {.arena = arena}, .signatures = {.arena = arena}};
}

static bool is_first_sight(TvMap *map, const void *key, size_t length) {
    void **place = tv_map_place(map, key, length);
    bool is_first = *place == NULL;
    *place = map;
    return is_first;
}

static bool is_full(const TvExplorer *explorer) {
    return explorer->queue.count >= explorer->limit;
}

static void enqueue(TvExplorer *explorer, TvCoordinates schedule) {
    if (is_full(explorer) ||
        !is_first_sight(&explorer->queued, schedule.items, schedule.count * sizeof(int64_t)))
        return;
    schedule.items = tv_duplicate(explorer->arena, schedule.items, schedule.count, sizeof(int64_t));
    schedule.capacity = schedule.count;
    TV_PUSH(explorer->arena, explorer->queue, schedule);
}

static int64_t ordinal_of(const TvTrace *trace, size_t step) {
    return trace->choices.items[trace->steps.items[step].first_choice];
}

static void append_step(ScheduleBuilder *builder, size_t step) {
    const TvCoordinates *choices = &builder->trace->choices;
    size_t at = builder->trace->steps.items[step].first_choice;
    do
        TV_PUSH(builder->arena, builder->schedule, choices->items[at]);
    while (++at < choices->count && choices->items[at] < 0);
}

static bool conflict(const TvTraceStep *a, const TvTraceStep *b) {
    return (a->writes & (b->reads | b->writes)) || (a->reads & b->writes);
}

static bool is_delayed(const ScheduleBuilder *builder, int64_t ordinal) {
    TV_EACH (delayed, builder->delayed)
        if (*delayed == ordinal)
            return true;
    return false;
}

/* Holds one step back, with all that depends on it, and lets each block's first step that conflicts with it
 * go ahead. The schedule so far has the steps before it. */
static void overtake(ScheduleBuilder *builder, size_t held) {
    const TvTrace *trace = builder->trace;
    const size_t length = builder->schedule.count;
    TvTraceStep dependants = trace->steps.items[held];
    builder->delayed.count = 0;
    TV_PUSH(builder->arena, builder->delayed, ordinal_of(trace, held));
    for (size_t later = held + 1; later < trace->steps.count; later++) {
        const TvTraceStep *step = &trace->steps.items[later];
        const int64_t ordinal = ordinal_of(trace, later);
        if (!is_delayed(builder, ordinal)) {
            if (!conflict(&dependants, step)) {
                append_step(builder, later);
                continue;
            }
            TV_PUSH(builder->arena, builder->delayed, ordinal);
            if (conflict(&trace->steps.items[held], step)) {
                TV_PUSH(builder->arena, builder->schedule, ordinal);
                enqueue(builder->explorer, builder->schedule);
                builder->schedule.count--;
            }
        }
        dependants.reads |= step->reads;
        dependants.writes |= step->writes;
    }
    builder->schedule.count = length;
}

void tv_explore_from(TvExplorer *explorer, const TvTrace *trace, TvFill fill, bool used_fill) {
    const uint64_t signature[] = {trace->signature, fill};
    if (!is_first_sight(&explorer->signatures, signature, sizeof signature))
        return;
    ScheduleBuilder builder = {.explorer = explorer, .trace = trace, .arena = tv_arena_new()};
    for (int64_t other = TV_FILL_ONE; used_fill && other < TV_FILL_COUNT; other++)
        enqueue(explorer, (TvCoordinates){&other, 1, 1});
    TV_PUSH(builder.arena, builder.schedule, fill);
    for (size_t step = 0; step < trace->steps.count && !is_full(explorer); step++) {
        overtake(&builder, step);
        append_step(&builder, step);
        TV_EACH (choice, trace->steps.items[step].stale_choices) {
            TV_PUSH(builder.arena, builder.schedule, *choice);
            enqueue(explorer, builder.schedule);
            builder.schedule.count--;
        }
    }
    tv_arena_free(builder.arena);
}

bool tv_next_schedule(TvExplorer *explorer, TvCoordinates *schedule) {
    if (explorer->taken == explorer->queue.count)
        return false;
    *schedule = explorer->queue.items[explorer->taken++];
    return true;
}
