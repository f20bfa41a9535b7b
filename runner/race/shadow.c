/* Remembers the accesses to each cell of memory, and checks a new one against them. A cell's shadow never
 * changes, so neighbours with one past share it, and a tile's worth of them is checked once. */
#include "model/library.h"
#include "runner/cpu/operations.h"
#include "runner/race/detector.h"

/* Among so many unordered accesses of one operation, another shows nothing new. */
enum { RACES_PER_SEARCH = 8 };

/* The accesses of one operation, the latest first; the first of them also leads to the next operation's. */
struct TvShadow {
    const TvExecution *instance;
    uint32_t event;
    bool is_one_block; /* this and all the older ones */
    const TvShadow *older, *next;
};

typedef struct {
    TvThread *thread;
    const TvExecution *instance;
    uint32_t event, lane;
    TvHistory before;
    TvBuffer *buffer;
    int64_t lane_bit, cell_bit;
    bool depends_on_lane; /* the check would not come out the same for another lane */
    TvTransition transition;
} Probe;

static bool spans_device(const TvOp *op) {
    return op->attributes.scope != TV_SCOPE_BLOCK;
}

bool tv_are_morally_strong(const TvExecution *a, const TvExecution *b) {
    return !tv_is_weak(a->op) && !tv_is_weak(b->op) && tv_access_width(a->op) == tv_access_width(b->op) &&
           (a->ordinal == b->ordinal || (spans_device(a->op) && spans_device(b->op)));
}

/* A multicast address and an ordinary one are two addresses of the byte, and need a fence between them. */
static bool is_before(const Probe *probe, const TvShadow *access) {
    const TvDetector *detector = probe->thread->machine->detector;
    return tv_history_has(detector->histories, probe->before, access->event) &&
           (tv_is_multicast(access->instance->op) == tv_is_multicast(probe->instance->op) ||
            tv_history_has(detector->histories, detector->fenced, access->event));
}

static bool lane_is_at(const TvExecution *instance, uint32_t lane, const TvBuffer *buffer, int64_t bit) {
    size_t low = 0;
    size_t high = instance->stripes.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(instance->stripes.items[middle].lane <= lane ? &low : &high) = middle;
    }
    const TvStripe *stripe = &instance->stripes.items[low];
    return lane - stripe->lane < stripe->count && stripe->buffer == buffer &&
           stripe->bit + (lane - stripe->lane) * stripe->step == bit;
}

static bool stores_what_it_loaded(Probe *probe, const TvShadow *load) {
    const TvOp *store = probe->instance->op;
    const TvThread *thread = probe->thread;
    if (tv_op_effect(store->code) != TV_EFFECT_WRITE || thread->machine->problem->entry->triton ||
        tv_access_width(load->instance->op) != tv_access_width(store) ||
        !tv_history_has(thread->machine->detector->histories, thread->histories[store->roles.value->id],
                        load->event))
        return false;
    probe->depends_on_lane = true;
    return lane_is_at(load->instance, probe->lane, probe->buffer, probe->lane_bit);
}

static int first_unordered_lane(Probe *probe, const TvExecution *load) {
    if (!tv_has_lane_order(load, probe->instance))
        return 0;
    TvTransition *transition = &probe->transition;
    int skip = tv_first_unordered_lane(probe->thread->machine, load, probe->instance, probe->lane,
                                       probe->buffer, probe->cell_bit);
    if (skip == TV_ALL_ORDERED && transition->load_count < TV_COUNT_OF(transition->loads))
        transition->loads[transition->load_count++] = load;
    else
        probe->depends_on_lane = true;
    return skip;
}

static void report(Probe *probe, const TvShadow *access, int skip) {
    TvSeenConflict conflict = {access->instance,  probe->instance, probe->buffer, probe->cell_bit,
                               TV_BETWEEN_BLOCKS, false,           skip};
    if (access->instance == probe->instance) {
        conflict.kind = TV_WITHIN_OP;
    } else if (access->instance->ordinal == probe->instance->ordinal) {
        conflict.kind = TV_WITHIN_BLOCK;
        conflict.data_dependent = stores_what_it_loaded(probe, access);
    }
    tv_note_race(probe->thread, &conflict);
}

static bool may_conflict(const TvExecution *instance, const TvShadow *group) {
    if (!tv_writes(instance->op) && !tv_writes(group->instance->op))
        return false;
    return !tv_are_morally_strong(instance, group->instance) ||
           !(group->is_one_block || (spans_device(instance->op) && spans_device(group->instance->op)));
}

/* Another lane than this one may be what was acquired. */
static void distrust_whole_release(TvMachine *machine, const TvExecution *instance) {
    if (instance->has_lane_events || !tv_releases(instance->op) || !tv_is_step(machine, instance->op))
        return;
    machine->lessons->splits_releases = true;
    tv_halt(machine, TV_HALT_LESSON, NULL, "the lanes of a release must be told apart");
}

static bool commute(const TvRunPlan *plan, const TvOp *a, const TvOp *b) {
    const TvOp *both[] = {a, b};
    for (size_t i = 0; i < TV_COUNT_OF(both); i++)
        if (tv_op_effect(both[i]->code) != TV_EFFECT_UPDATE || both[i]->roles.expected ||
            plan->ops[both[i]->index].is_read)
            return false;
    return a->attributes.mode == b->attributes.mode && a->attributes.mode != TV_RMW_XCHG;
}

static void check_open_order(const Probe *probe, const TvShadow *latest) {
    const TvMachine *machine = probe->thread->machine;
    const TvExecution *a = latest->instance;
    const TvExecution *b = probe->instance;
    if (a != b && a->ordinal == b->ordinal && tv_are_morally_strong(a, b) &&
        (tv_writes(a->op) || tv_writes(b->op)) && !commute(machine->plan, a->op, b->op) &&
        !is_before(probe, latest))
        machine->detector->findings->has_open_order = true;
}

/* True if the access races with none of one operation's. */
static bool check_group(Probe *probe, const TvShadow *group) {
    check_open_order(probe, group);
    if (!may_conflict(probe->instance, group))
        return true;
    int races = 0;
    for (const TvShadow *access = group; access && races < RACES_PER_SEARCH; access = access->older) {
        probe->thread->machine->work += 2;
        if (tv_are_morally_strong(probe->instance, access->instance))
            continue;
        if (is_before(probe, access)) {
            distrust_whole_release(probe->thread->machine, access->instance);
            continue;
        }
        int skip = first_unordered_lane(probe, access->instance);
        if (skip != TV_ALL_ORDERED) {
            report(probe, access, skip);
            races++;
        }
    }
    return races == 0;
}

static TvShadow *copy_of(const Probe *probe, TvShadow access) {
    TvShadow *copy = tv_memory_take(&probe->thread->machine->memory, 1, sizeof *copy);
    *copy = access;
    return copy;
}

/* Whether whatever races with an earlier access of the same operation also races with this one. */
static bool supersedes(const Probe *probe, const TvShadow *access) {
    return is_before(probe, access) &&
           (access->instance->ordinal == probe->instance->ordinal || tv_is_weak(probe->instance->op) ||
            !probe->thread->machine->plan->has_block_scope);
}

/* A weak write stands in for all that happens before it. The latest access of each operation is kept all the
 * same, so that every racing pair of operations is named. */
static const TvShadow *after_access(Probe *probe, const TvShadow *shadow) {
    const TvExecution *instance = probe->instance;
    const bool is_weak_write = tv_writes(instance->op) && tv_is_weak(instance->op);
    TvShadow *latest = copy_of(probe, (TvShadow){instance, probe->event, true, NULL, NULL});
    TvShadow *tail = latest;
    for (const TvShadow *group = shadow; group; group = group->next) {
        bool is_covered = check_group(probe, group) && is_weak_write;
        if (group->instance->op != instance->op) {
            TvShadow *kept = copy_of(probe, *group);
            kept->older = is_covered ? NULL : group->older;
            kept->next = NULL;
            tail->next = kept;
            tail = kept;
        } else if (!is_covered) {
            latest->older = group->event == probe->event || supersedes(probe, group) ? group->older : group;
        }
    }
    const TvShadow *older = latest->older;
    latest->is_one_block = !older || (older->is_one_block && older->instance->ordinal == instance->ordinal);
    return latest;
}

static void refine(TvMemory *memory, TvPage *page, int grain) {
    const size_t count = (size_t)TV_PAGE_BITS >> grain;
    const TvShadow **shadows = tv_memory_take(memory, count, sizeof *shadows);
    TvMessage **messages = page->messages ? tv_memory_take(memory, count, sizeof *messages) : NULL;
    for (size_t cell = 0; page->shadows && cell < count; cell++) {
        shadows[cell] = page->shadows[cell >> (page->grain - grain)];
        if (messages)
            messages[cell] = page->messages[cell >> (page->grain - grain)];
    }
    page->grain = grain;
    page->shadows = shadows;
    page->messages = messages;
}

/* The page of a bit, with cells no larger than 2^grain bits. */
static TvPage *page_with_cells(TvMemory *memory, TvBuffer *buffer, int64_t bit, int grain) {
    TvPage *page = tv_page_at(memory, buffer, bit);
    if (!page->shadows || page->grain > grain)
        refine(memory, page, grain);
    return page;
}

static int grain_of(const TvStripe *stripe, int width) {
    return __builtin_ctzll((uint64_t)(width | stripe->bit | stripe->step));
}

static size_t cell_of(const TvPage *page, int64_t bit) {
    return (size_t)(bit & (TV_PAGE_BITS - 1)) >> page->grain;
}

static void watch(TvThread *thread, const TvExecution *instance, const TvStripe *stripe, TvHistory before) {
    TvMachine *machine = thread->machine;
    const int width = tv_access_width(instance->op);
    const int grain = grain_of(stripe, width);
    const bool ends_messages = tv_writes(instance->op) && !tv_is_step(machine, instance->op);
    TvTransition *recent = &machine->detector->recent;
    const uint32_t event = tv_lane_event(instance, stripe->lane);
    TvPage *page = NULL;
    int64_t page_start = 0;
    for (uint32_t i = 0; i < stripe->count; i++) {
        const int64_t start = stripe->bit + i * stripe->step;
        for (int64_t bit = start; bit < start + width; bit += INT64_C(1) << page->grain) {
            if (!page || (uint64_t)(bit - page_start) >= TV_PAGE_BITS) {
                if (!tv_charge(machine, 8))
                    return;
                page = page_with_cells(&machine->memory, stripe->buffer, bit, grain);
                page_start = bit & -(int64_t)TV_PAGE_BITS;
            }
            const size_t cell = cell_of(page, bit);
            bool is_known = recent->to && recent->from == page->shadows[cell] && recent->to->event == event;
            for (size_t load = 0; is_known && load < recent->load_count; load++)
                is_known = tv_first_unordered_lane(machine, recent->loads[load], instance, stripe->lane + i,
                                                   stripe->buffer, bit) == TV_ALL_ORDERED;
            if (!is_known) {
                Probe probe = {thread, instance,
                               event,  stripe->lane + i,
                               before, stripe->buffer,
                               start,  bit,
                               false,  {.from = page->shadows[cell]}};
                page->shadows[cell] = after_access(&probe, page->shadows[cell]);
                *recent = probe.transition;
                recent->to = probe.depends_on_lane ? NULL : page->shadows[cell];
            } else {
                page->shadows[cell] = recent->to;
            }
            if (ends_messages && page->messages)
                page->messages[cell] = NULL;
        }
    }
    machine->work += stripe->count;
}

void tv_watch_stripe(TvThread *thread, const TvExecution *instance, const TvStripe *stripe) {
    if (!stripe->buffer->is_watched)
        return;
    if (thread->machine->detector->findings->request->omit_races && !thread->machine->plan->communicates)
        thread->machine->work += stripe->count;
    else
        watch(thread, instance, stripe, instance->before);
}

void tv_watch_lane(TvThread *thread, const TvExecution *instance, const TvStripe *place, TvHistory before) {
    thread->machine->detector->recent.to = NULL;
    if (place->buffer->is_watched)
        watch(thread, instance, place, before);
}

TvMessage *tv_latest_message(TvMemory *memory, const TvStripe *place, int width) {
    TvMessage *message = NULL;
    const TvPage *page = NULL;
    for (int64_t bit = place->bit; bit < place->bit + width; bit += INT64_C(1) << page->grain) {
        page = page_with_cells(memory, place->buffer, bit, grain_of(place, width));
        TvMessage *here = page->messages ? page->messages[cell_of(page, bit)] : NULL;
        if (!here || (message && here != message))
            return NULL;
        message = here;
    }
    return message && message->bit == place->bit && tv_access_width(message->writer->op) == width ? message
                                                                                                  : NULL;
}

void tv_post_message(TvMemory *memory, const TvStripe *place, int width, TvMessage *message) {
    TvPage *page = NULL;
    for (int64_t bit = place->bit; bit < place->bit + width; bit += INT64_C(1) << page->grain) {
        page = page_with_cells(memory, place->buffer, bit, grain_of(place, width));
        if (!page->messages)
            page->messages =
                tv_memory_take(memory, (size_t)TV_PAGE_BITS >> page->grain, sizeof *page->messages);
        page->messages[cell_of(page, bit)] = message;
    }
}
