#include "cli/capture/concurrent.h"

#include <string.h>

#include "model/dependent.h"
#include "model/overlap.h"
#include "model/usage.h"

enum { WINDOW = 256 }; /* of each stream's latest launches */

/* What a kernel does in a chain of dependent launches. */
typedef struct {
    bool has_wait, always_waits;
    bool holds_next;    /* the next starts only after its wait */
    bool releases_next; /* the next may start before it */
} ChainRole;

typedef struct {
    TvSpan span;
    uint64_t serial;
} HeldSpan;

/* A launch that may still be running. Its buffers are used again, so a long program needs no more memory. */
typedef struct {
    const TvCaughtKernel *kernel;
    TvText raw; /* with the spans of its lists */
    TV_LIST(HeldSpan) spans;
    TV_LIST(bool) is_zeroed;
} Pending;

/* One array of work that is no launch. */
typedef struct {
    char name[TV_RAW_NAME], site[TV_RAW_NAME];
    uint32_t number, graph;
    TvRawAccess raw;
} Access;

typedef struct {
    uint32_t process, stream;
    bool is_of_nodes; /* an imagined stream of a graph that was built node by node */
    size_t count, access_count;
    uint32_t awaited; /* the host may have waited for its work up to this number */
    Pending window[WINDOW];
    Access accesses[WINDOW];
} Queue;

struct TvConcurrency {
    TV_LIST(Queue *) queues;
    TvMap roles, kinds, seen;
    TvCaughtPairs pairs;
};

static const TvRawLaunch *raw_of(const Pending *pending) {
    return (const TvRawLaunch *)pending->raw.bytes;
}

static Pending *recent(Queue *queue, size_t age) {
    return age < queue->count && age < WINDOW ? &queue->window[(queue->count - 1 - age) % WINDOW] : NULL;
}

static ChainRole find_role(TvArena *arena, const TvFunction *entry) {
    const bool *waits_first = tv_find_waiting_ops(arena, entry);
    ChainRole role = {.has_wait = tv_has_wait(entry)};
    bool has_passed_wait = false, signals_early = false;
    const TvOp *first_skippable = entry->body->ops.items[tv_unconditional_op_count(entry)];
    TV_EACH (at, entry->ops) {
        const TvOp *op = *at;
        const bool always_runs = op->parent == entry->body && op->index < first_skippable->index;
        if (op->code == TV_OP_GDC_LAUNCH_DEPENDENTS_TKO) {
            signals_early |= !waits_first[op->index];
            role.releases_next |= always_runs && !has_passed_wait;
        }
        has_passed_wait |= op->code == TV_OP_GDC_WAIT_TKO;
        role.always_waits |= op->code == TV_OP_GDC_WAIT_TKO && always_runs;
    }
    role.holds_next = role.always_waits && !signals_early;
    role.releases_next |= !role.has_wait;
    return role;
}

static const ChainRole *role_of(const TvCatch *catch, const TvCaughtKernel *kernel) {
    void **place = tv_map_place(&catch->concurrency->roles, &kernel, sizeof kernel);
    if (!*place) {
        const ChainRole role = find_role(catch->arena, kernel->layout.problem->entry);
        *place = tv_duplicate(catch->arena, &role, 1, sizeof role);
    }
    return *place;
}

/* Two serials at one address are memory that was freed and handed out again. */
static bool may_meet(HeldSpan a, const TvDeviceArray *b) {
    return a.span.length && b->span.length && tv_spans_meet(a.span, b->span) &&
           (!a.serial || !b->serial || a.serial == b->serial);
}

/* Where an extent is a guess, it may cover a neighbour's buffer. */
static bool shares_elements(const TvDeviceArray *a, const TvDeviceArray *b, bool is_guess) {
    if (!may_meet((HeldSpan){a->span, a->serial}, b))
        return false;
    if (!a->is_exact || !b->is_exact)
        return is_guess == (a->span.address != b->span.address);
    if (is_guess)
        return false;
    const TvPlacement here = {.argument = a->argument, .scalar = a->scalar, .size = (int64_t)a->span.length},
                      there = {.argument = b->argument,
                               .scalar = b->scalar,
                               .offset = (int64_t)(b->span.address - a->span.address),
                               .size = (int64_t)b->span.length};
    return tv_overlap(&here, &there) != TV_APART;
}

static size_t slot_of(const TvCaughtKernel *kernel, const TvDeviceArray *array) {
    return kernel->layout.problem->params.items[array->place.param].slot;
}

typedef TV_LIST(int64_t) Offsets;

/* Returns whether either launch may write what they share. */
static bool find_sharing(TvArena *arena, const TvDeviceArrays *arrays, TvCaughtPair *pair, Offsets *offsets) {
    bool is_written = false;
    TV_EACH (a, arrays[0])
        TV_EACH (b, arrays[1]) {
            const bool has_item = a->place.is_item || b->place.is_item;
            const TvSharedSlots shared = {{slot_of(pair->kernels[0], a), slot_of(pair->kernels[1], b)},
                                          !has_item && a->span.address == b->span.address &&
                                              a->scalar == b->scalar &&
                                              tv_same_geometry(a->argument, b->argument)};
            bool is_new = shares_elements(a, b, pair->is_guess);
            TV_EACH (known, pair->shared)
                is_new &= known->slots[0] != shared.slots[0] || known->slots[1] != shared.slots[1];
            if (!is_new)
                continue;
            TV_PUSH(arena, pair->shared, shared);
            TV_PUSH(arena, *offsets, has_item ? 0 : (int64_t)(b->span.address - a->span.address));
            for (size_t side = 0; side < TV_SIDES; side++)
                is_written |= pair->kernels[side]->uses[shared.slots[side]].is_written;
        }
    return is_written;
}

static TvSeenLaunch keep_launch(TvArena *arena, const Pending *pending) {
    return (TvSeenLaunch){
        tv_duplicate(arena, pending->raw.bytes, pending->raw.length, 1),
        tv_duplicate(arena, pending->is_zeroed.items, pending->is_zeroed.count, sizeof(bool))};
}

static TvCaughtPair *find_kind(const TvCatch *catch, const TvCaughtPair *pair, TvText *key) {
    tv_appendf(key, "%p %p %d %d %s", (const void *)pair->kernels[0], (const void *)pair->kernels[1],
               pair->is_dependent, pair->is_guess, pair->unseen ? pair->unseen : "");
    if (pair->other)
        tv_appendf(key, " %s %d", pair->other, pair->other_writes);
    TV_EACH (shared, pair->shared)
        tv_appendf(key, " %zu %zu %d", shared->slots[0], shared->slots[1], shared->is_same);
    void **place = tv_map_place(&catch->concurrency->kinds, key->bytes, key->length);
    if (!*place) {
        TvCaughtPair *kept = *place = tv_duplicate(catch->arena, pair, 1, sizeof *pair);
        kept->shared.items =
            tv_duplicate(catch->arena, pair->shared.items, pair->shared.count, sizeof(TvSharedSlots));
        if (pair->other) {
            kept->other = tv_format(catch->arena, "%s", pair->other);
            kept->other_site = tv_format(catch->arena, "%s", pair->other_site);
        }
        TV_PUSH(catch->arena, catch->concurrency->pairs, kept);
    }
    return *place;
}

static void keep_pair(const TvCatch *catch, const TvLiveLaunch *live, const Pending *const *launches,
                      TvCaughtPair pair) {
    TvArena *arena = live->arena;
    TvLaunch geometry[TV_SIDES] = {[1] = live->launch};
    TvDeviceArrays arrays[TV_SIDES] = {[1] = live->arrays};
    Offsets offsets = {0};
    pair.kernels[0] = launches[0]->kernel;
    pair.kernels[1] = launches[1]->kernel;
    if (!tv_read_raw_geometry(arena, pair.kernels[0]->layout.problem, raw_of(launches[0]), geometry, arrays,
                              &(TvError){0}) ||
        !find_sharing(arena, arrays, &pair, &offsets))
        return;
    TvText key = {.arena = arena};
    TvCaughtPair *kind = find_kind(catch, &pair, &key);
    if (kind->has_more)
        return;
    tv_append_bytes(&key, offsets.items, offsets.count * sizeof *offsets.items);
    for (size_t side = 0; side < TV_SIDES; side++) {
        tv_append(&key, tv_launch_text(arena, pair.kernels[side]->layout.problem, &geometry[side]));
        tv_append_bytes(&key, launches[side]->is_zeroed.items,
                        launches[side]->is_zeroed.count * sizeof(bool));
    }
    void **place =
        tv_map_place(&catch->concurrency->seen, tv_digest(key.bytes, key.length).hex, TV_DIGEST_LENGTH);
    kind->has_more = !*place && kind->seen.count == TV_MAX_CAUGHT_PAIRS;
    if (!*place && !kind->has_more)
        TV_PUSH(
            catch->arena, kind->seen,
            (TvSeenPair){{keep_launch(catch->arena, launches[0]), keep_launch(catch->arena, launches[1])},
                         tv_duplicate(catch->arena, offsets.items, offsets.count, sizeof *offsets.items)});
    *place = kind;
}

static void consider(const TvCatch *catch, const TvLiveLaunch *live, const Pending *const *launches,
                     TvCaughtPair pair) {
    bool is_near = false;
    TV_EACH (held, launches[0]->spans)
        TV_EACH (array, live->arrays)
            is_near |= may_meet(*held, array);
    for (int round = 0; is_near && round < 2; round++) {
        pair.is_guess = round;
        keep_pair(catch, live, launches, pair);
    }
}

static const char *unseen_between(const Pending *const *launches, bool has_two_streams) {
    const TvRawOrder *a = &raw_of(launches[0])->order, *b = &raw_of(launches[1])->order;
    if (has_two_streams ? a->unseen_waits != b->unseen_waits : a->unseen_work != b->unseen_work)
        return "without a GPU, capture cannot tell whether an operation of PyTorch or CuPy orders them";
    if ((a->has_hidden_waits || b->has_hidden_waits) && has_two_streams)
        return "the program also uses host functions, waits on memory, or events of a graph or a context";
    return NULL;
}

/* With threads, launches may be told in another order than they were made. Those with one number are a
 * graph's, whose edges order them. */
static bool may_overlap(const TvRawOrder *earlier, const TvRawOrder *later) {
    return earlier->graph == later->graph && earlier->number != later->number &&
           earlier->number > later->done[earlier->stream] && later->number > earlier->done[later->stream];
}

/* On its own stream, only a chain of dependent launches is not done when a launch starts. In a graph it may
 * also be a dependent launch of another stream's latest. */
static void follow_chain(const TvCatch *catch, const TvLiveLaunch *live, const Pending *latest,
                         Queue *queue) {
    static const char *const unsure =
        "a dependent launch between them does not wait on every path before it signals";
    const Pending *launches[] = {NULL, latest};
    enum { DONE, MAYBE_RUNNING, RUNNING } state = RUNNING; /* when the latest starts */
    bool outlives_wait = false;
    for (size_t age = recent(queue, 0) == latest; (launches[0] = recent(queue, age)) != NULL &&
                                                  may_overlap(&raw_of(launches[0])->order, &live->raw->order);
         age++) {
        const char *unseen = unseen_between(launches, false);
        const ChainRole *own = role_of(catch, live->kernel);
        if (state != DONE)
            consider(catch, live, launches,
                     (TvCaughtPair){.is_dependent = true, .unseen = state == RUNNING ? unseen : unsure});
        if (state != DONE && outlives_wait && own->has_wait)
            consider(catch, live, launches, (TvCaughtPair){.unseen = unsure});
        const ChainRole *role = role_of(catch, launches[0]->kernel);
        if (role->holds_next || (state == DONE && role->always_waits))
            state = DONE;
        else if (state == DONE || !role->releases_next)
            state = MAYBE_RUNNING;
        outlives_wait = state != DONE && (outlives_wait || !role->always_waits);
    }
}

static void look_across(const TvCatch *catch, const TvLiveLaunch *live, const Pending *latest, Queue *queue) {
    const Pending *launches[] = {NULL, latest};
    for (size_t age = 0; (launches[0] = recent(queue, age)) != NULL; age++) {
        const TvRawOrder *order = &raw_of(launches[0])->order;
        if (queue->is_of_nodes && order->graph != live->raw->order.graph)
            return;
        if (order->number <= live->raw->order.done[order->stream])
            return;
        if (may_overlap(order, &live->raw->order))
            consider(catch, live, launches, (TvCaughtPair){.unseen = unseen_between(launches, true)});
    }
}

static bool holds_zeros(const TvLiveLaunch *live, const TvDeviceArray *array) {
    const uint8_t *bytes = array->span.length ? tv_raw_bytes(live->raw, array->span) : NULL;
    return bytes && tv_scalar_is_integer(array->scalar) && !array->place.is_item &&
           !live->is_unknown[array - live->arrays.items] && !bytes[0] &&
           memcmp(bytes, bytes + 1, array->span.length - 1) == 0;
}

static void remember(TvArena *arena, const TvLiveLaunch *live, Pending *pending) {
    pending->kernel = live->kernel;
    pending->raw.arena = arena;
    pending->raw.length = pending->spans.count = pending->is_zeroed.count = 0;
    tv_append_bytes(&pending->raw, live->raw, tv_raw_head_length(live->raw));
    uint64_t lists = 0;
    TV_EACH (param, live->kernel->layout.problem->params) {
        const TvSpan span = param->kind == TV_PARAM_LIST ? tv_list_span(param, live->raw) : (TvSpan){0};
        lists += span.length > 0;
        if (span.length > 0)
            tv_append_span(&pending->raw, span, tv_raw_bytes(live->raw, span));
    }
    ((TvRawLaunch *)pending->raw.bytes)->span_count = lists;
    while (pending->is_zeroed.count <= live->raw->slot_count)
        TV_PUSH(arena, pending->is_zeroed, false);
    TV_EACH (array, live->arrays) {
        TV_PUSH(arena, pending->spans, (HeldSpan){array->span, array->serial});
        pending->is_zeroed.items[slot_of(live->kernel, array)] = holds_zeros(live, array);
    }
}

static TvDeviceArray array_of(TvArena *arena, const TvRawAccess *access) {
    TvArgument *argument = TV_NEW(arena, TvArgument);
    *argument = (TvArgument){true, .rank = (int)tv_min(access->elements.rank, TV_RAW_RANK)};
    memcpy(argument->shape, access->elements.shape, sizeof access->elements.shape);
    memcpy(argument->stride, access->elements.stride, sizeof access->elements.stride);
    const uint32_t bytes = access->element_bytes;
    return (TvDeviceArray){.argument = argument,
                           bytes == 1   ? TV_I8
                           : bytes == 2 ? TV_I16
                           : bytes == 4 ? TV_I32
                                        : TV_I64,
                           {access->address, (uint64_t)tv_element_span(argument) * bytes},
                           access->serial,
                           true};
}

/* Of a bare pointer only the first element is sure. */
static void hold_against(const TvCatch *catch, TvArena *arena, const Pending *launch, const Access *access) {
    const TvDeviceArray other = array_of(arena, &access->raw);
    const TvCaughtKernel *kernel = launch->kernel;
    TvDeviceArrays arrays = {0};
    bool is_near = false;
    TV_EACH (held, launch->spans)
        is_near |= may_meet(*held, &other);
    if (!is_near || !tv_read_raw_geometry(arena, kernel->layout.problem, raw_of(launch), &(TvLaunch){0},
                                          &arrays, &(TvError){0}))
        return;
    TV_EACH (array, arrays) {
        TvSharedSlots shared = {{slot_of(kernel, array)}, false};
        const TvSlotUse *use = &kernel->uses[shared.slots[0]];
        const bool meets = array->is_exact
                               ? shares_elements(array, &other, false)
                               : may_meet((HeldSpan){{array->span.address, 1}, array->serial}, &other);
        if (meets && (use->is_written || (use->is_read && access->raw.is_written)))
            find_kind(catch,
                      &(TvCaughtPair){{kernel, kernel},
                                      .other = access->name,
                                      access->site,
                                      access->raw.is_written,
                                      .shared = {&shared, 1, 1}},
                      &(TvText){.arena = arena});
    }
}

static bool may_be_running(const Queue *queue, uint32_t number, const TvRawOrder *later) {
    return queue->stream != later->stream && number > later->done[queue->stream] && number > queue->awaited;
}

static void look_at_work(const TvCatch *catch, TvArena *arena, const Pending *latest, const Queue *queue) {
    const TvRawOrder *order = &raw_of(latest)->order;
    for (size_t age = 0; age < queue->access_count && age < WINDOW; age++) {
        const Access *access = &queue->accesses[(queue->access_count - 1 - age) % WINDOW];
        if (!may_be_running(queue, access->number, order))
            return;
        if (access->graph == order->graph && access->number < order->number)
            hold_against(catch, arena, latest, access);
    }
}

static void look_at_launches(const TvCatch *catch, TvArena *arena, const Access *access,
                             const TvRawOrder *order, Queue *queue) {
    const Pending *launch;
    for (size_t age = 0;
         (launch = recent(queue, age)) != NULL && may_be_running(queue, raw_of(launch)->order.number, order);
         age++)
        if (may_overlap(&raw_of(launch)->order, order))
            hold_against(catch, arena, launch, access);
}

static bool runs_beside(const Queue *queue, const Queue *other) {
    return queue->process == other->process && queue->is_of_nodes == other->is_of_nodes;
}

static Queue *queue_of(TvCatch *catch, uint32_t process, uint32_t stream, bool is_of_nodes) {
    if (!catch->concurrency) {
        TvConcurrency *fresh = catch->concurrency = TV_NEW(catch->arena, TvConcurrency);
        fresh->roles.arena = fresh->kinds.arena = fresh->seen.arena = catch->arena;
    }
    TV_EACH (queue, catch->concurrency->queues)
        if ((*queue)->process == process && (*queue)->is_of_nodes == is_of_nodes &&
            (*queue)->stream == stream)
            return *queue;
    Queue *queue = TV_NEW(catch->arena, Queue);
    queue->process = process;
    queue->stream = stream;
    queue->is_of_nodes = is_of_nodes;
    TV_PUSH(catch->arena, catch->concurrency->queues, queue);
    return queue;
}

/* A captured launch counts when it is captured, since its graph's edges are those that the streams had then.
 */
void tv_find_concurrent(TvCatch *catch, const TvLiveLaunch *live) {
    const TvRawLaunch *raw = live->raw;
    if (!raw->order.number || raw->order.stream >= TV_RAW_STREAMS ||
        (raw->order.graph != 0) != (raw->route >= TV_ROUTE_GRAPH))
        return;
    Queue *own = queue_of(catch, raw->process, raw->order.stream, raw->route == TV_ROUTE_GRAPH);
    own->count++;
    remember(catch->arena, live, recent(own, 0));
    TV_EACH (queue, catch->concurrency->queues)
        if (runs_beside(*queue, own)) {
            (*queue == own || raw->order.follows[(*queue)->stream] ? follow_chain : look_across)(
                catch, live, recent(own, 0), *queue);
            look_at_work(catch, live->arena, recent(own, 0), *queue);
        }
}

void tv_take_work(TvCatch *catch, const TvText *body) {
    const TvRawWork *work = (const TvRawWork *)body->bytes;
    if (body->length < sizeof *work ||
        body->length != sizeof *work + work->access_count * sizeof(TvRawAccess) ||
        work->order.stream >= TV_RAW_STREAMS) {
        tv_add_fault(catch, "the recorder sent an operation that cannot be read");
        return;
    }
    Queue *own = queue_of(catch, work->process, work->order.stream, false);
    for (size_t i = 0; i < work->access_count; i++) {
        Access *access = &own->accesses[own->access_count++ % WINDOW];
        *access = (Access){.number = work->order.number, work->order.graph, work->accesses[i]};
        memcpy(access->name, work->name, TV_RAW_NAME - 1);
        memcpy(access->site, work->site, TV_RAW_NAME - 1);
        TV_EACH (queue, catch->concurrency->queues)
            if (runs_beside(*queue, own))
                look_at_launches(catch, body->arena, access, &work->order, *queue);
    }
    TV_EACH (queue, catch->concurrency->queues)
        if (work->may_wait && runs_beside(*queue, own))
            (*queue)->awaited = (uint32_t)tv_max(
                (*queue)->awaited, *queue == own ? work->order.number : work->order.done[(*queue)->stream]);
}

static const TvParam *param_named(const TvCaughtKernel *kernel, const json_t *name) {
    size_t param = 0;
    return tv_find_param(kernel->layout.problem, json_string_value(name), &param)
               ? &kernel->layout.problem->params.items[param]
               : NULL;
}

void tv_take_traced_pair(TvCatch *catch, const json_t *traced) {
    TvCaughtPair pair = {.is_dependent = tv_json_flag(traced, "is_dependent"),
                         .is_explored = true,
                         .unseen = "the wrapper launches them at once only on a path that no test took"};
    TV_EACH (kernel, catch->kernels)
        TV_EACH_JSON (identity, json_object_get(traced, "kernels"))
            if (strcmp((*kernel)->layout.identity, json_string_value(identity)) == 0)
                pair.kernels[identity_index] = *kernel;
    if (!catch->concurrency || !pair.kernels[0] || !pair.kernels[1])
        return;
    bool is_written = false;
    TV_EACH_JSON (link, json_object_get(traced, "shared")) {
        const TvParam *a = param_named(pair.kernels[0], json_array_get(link, 0)),
                      *b = param_named(pair.kernels[1], json_array_get(link, 1));
        if (!a || !b)
            continue;
        TV_PUSH(catch->arena, pair.shared,
                (TvSharedSlots){{a->slot, b->slot}, json_is_true(json_array_get(link, 2))});
        is_written |= pair.kernels[0]->uses[a->slot].is_written || pair.kernels[1]->uses[b->slot].is_written;
    }
    if (is_written)
        find_kind(catch, &pair, &(TvText){.arena = catch->arena});
}

TvCaughtPairs tv_caught_pairs(const TvCatch *catch) {
    return catch->concurrency ? catch->concurrency->pairs : (TvCaughtPairs){0};
}
