#include "runner/reference.h"

#include <pthread.h>
#include <stdatomic.h>

#include "model/globals.h"
#include "runner/cpu/initial.h"
#include "runner/cpu/scheduler.h"

enum { MAX_IMAGE_GIB = 2, MAX_REORDERED_BLOCKS = 1 << 20, BATCHES_PER_THREAD = 16, PROBING_BATCHES = 256 };

/* Some minutes' worth, so that a loop without end is an error and not a hang. */
#define MAX_WORK (UINT64_C(1) << 38)

typedef struct {
    TvMachine machine;
    TvScheduler scheduler;
    int64_t batch, blocks, barrier;
    atomic_llong *next; /* shared: the first block that no worker has taken */
    pthread_t thread;
    bool has_thread, interleaves, gives_up_early;
} Worker;

static TvImage *new_image(TvArena *arena, const TvStorage *storage) {
    TvImage *image = TV_NEW(arena, TvImage);
    image->storage = storage;
    image->allocations = TV_NEW_ARRAY(arena, TvAllocationImage, storage->allocations.count);
    return image;
}

TvImage *tv_launch_image(TvArena *arena, const TvStorage *storage, TvError *error) {
    TvInt total = 0;
    TV_EACH (allocation, storage->allocations)
        total += allocation->size;
    if (total > (TvInt)MAX_IMAGE_GIB << 30) {
        tv_fail(error, "the launch's arrays take more than %d GiB", MAX_IMAGE_GIB);
        return NULL;
    }
    TvImage *image = new_image(arena, storage);
    for (size_t i = 0; i < storage->allocations.count; i++) {
        const int64_t size = storage->allocations.items[i].size;
        image->allocations[i].bytes = tv_allocate(arena, (size_t)size, 1);
        tv_write_initial(storage, i, 0, 8 * size, image->allocations[i].bytes);
    }
    return image;
}

TvImage *tv_copy_image(TvArena *arena, const TvImage *image) {
    TvImage *copy = new_image(arena, image->storage);
    for (size_t i = 0; i < image->storage->allocations.count; i++)
        copy->allocations[i].bytes = tv_duplicate(arena, image->allocations[i].bytes,
                                                  (size_t)image->storage->allocations.items[i].size, 1);
    return copy;
}

uint64_t tv_image_element(const TvImage *image, const TvPlacement *array, int64_t position) {
    const int bits = tv_scalar_storage_bits(array->scalar);
    return tv_get_bits(image->allocations[array->allocation].bytes,
                       8 * array->offset + tv_element_offset(array->argument, position) * bits, bits);
}

static TvBlocks reorder(TvArena *arena, const TvScheduler *given, TvBlockOrder order) {
    TvBlocks blocks = {0};
    if (order == TV_ORDER_RISING || order == TV_ORDER_INTERLEAVED || given->end > MAX_REORDERED_BLOCKS)
        return given->blocks;
    uint64_t noise = 1;
    for (int64_t ordinal = given->end - 1; ordinal >= 0; ordinal--) {
        const TvBlock block = tv_block_at(given, ordinal);
        TV_PUSH(arena, blocks, block);
        noise = noise * UINT64_C(6364136223846793005) + 1;
        TvBlock *other =
            &blocks.items[order == TV_ORDER_SHUFFLED ? (noise >> 33) % blocks.count : blocks.count - 1];
        blocks.items[blocks.count - 1] = *other;
        *other = block;
    }
    return blocks;
}

static TvBlocks part_at(TvArena *arena, TvBlocks blocks, int64_t barrier) {
    TvBlocks parted = {0};
    for (int is_late = 0; is_late < 2; is_late++)
        TV_EACH (block, blocks)
            if ((block->id[0] >= barrier) == is_late)
                TV_PUSH(arena, parted, *block);
    return parted;
}

static void *work(void *argument) {
    Worker *worker = argument;
    while (worker->machine.halt == TV_RUNNING) {
        worker->scheduler.next = atomic_fetch_add(worker->next, worker->batch);
        if (worker->scheduler.next >= worker->blocks)
            return NULL;
        worker->scheduler.end = (int64_t)tv_min(worker->scheduler.next + worker->batch, worker->blocks);
        void (*run)(TvScheduler *) = worker->interleaves ? tv_interleave_blocks : tv_run_blocks;
        const int64_t end = worker->scheduler.end;
        if (worker->scheduler.next < worker->barrier && worker->barrier < end) {
            worker->scheduler.end = worker->barrier;
            run(&worker->scheduler);
            worker->scheduler.next = worker->barrier;
            worker->scheduler.end = end;
        }
        if (worker->machine.halt == TV_RUNNING)
            run(&worker->scheduler);
        const TvInt projected = (TvInt)worker->machine.work * worker->blocks / worker->scheduler.end;
        if (worker->gives_up_early && projected > (TvInt)2 * worker->machine.max_work)
            tv_charge(&worker->machine, worker->machine.max_work);
    }
    atomic_store(worker->next, worker->blocks);
    return NULL;
}

/* Globals live in each machine's own pages, so blocks that share one must share a machine. */
bool tv_blocks_are_independent(const TvFunction *entry, const TvRunPlan *plan) {
    TV_EACH (op, entry->ops)
        if ((*op)->code == TV_OP_GET_GLOBAL && !(*op)->attributes.global->is_constant)
            return false;
    return !plan->has_atomics;
}

static void start_worker(Worker *worker, const TvImage *image, const TvRunPlan *plan,
                         const TvReferenceOptions *options) {
    TvMachine *machine = &worker->machine;
    tv_start_machine(machine, tv_arena_new(), image->storage, plan, options->fill);
    machine->max_work = options->max_work ? options->max_work : MAX_WORK;
    machine->reverses_lanes = options->order == TV_ORDER_FALLING;
    machine->marks_unknown = options->marks_unknown;
    machine->memory.is_first_launch = true;
    for (size_t i = 0; i < image->storage->allocations.count; i++) {
        TvBuffer *buffer = machine->memory.windows.items[1 + i];
        buffer->size = image->storage->allocations.items[i].size;
        buffer->bytes = image->allocations[i].bytes;
        buffer->written = image->allocations[i].written;
    }
    worker->interleaves = options->order == TV_ORDER_INTERLEAVED;
    worker->scheduler = tv_scheduler(machine, options->blocks);
    worker->scheduler.blocks = reorder(machine->memory.arena, &worker->scheduler, options->order);
    worker->scheduler.on_start = options->on_start;
    worker->scheduler.context = options->context;
    worker->barrier = options->barrier;
    if (options->barrier)
        worker->scheduler.blocks = part_at(machine->memory.arena, worker->scheduler.blocks, options->barrier);
    worker->blocks = (int64_t)tv_min(worker->scheduler.end, INT64_MAX / 1024);
}

static bool is_zero(TvMemory *memory, TvBuffer *buffer) {
    uint64_t byte = 0;
    for (int64_t at = 0; at < buffer->size && !byte; at++)
        tv_read_stripe(memory, &(TvStripe){buffer, 8 * at, .count = 1}, 8, &byte);
    return !byte;
}

static void collect(TvArena *arena, TvImage *image, TvMachine *machine) {
    TV_EACH (window, machine->memory.windows)
        if (*window && (*window)->global &&
            tv_find_zeroing_clause(image->storage->problem, (*window)->global->name, &(size_t){0}) &&
            !is_zero(&machine->memory, *window))
            TV_PUSH(arena, image->nonzero_globals, (*window)->global);
    image->work += machine->work;
    image->is_too_big |= machine->work > machine->max_work;
    image->used_fill |= machine->memory.open_values > 0;
    image->longest_sum = (uint64_t)tv_max(image->longest_sum, machine->longest_sum);
    for (size_t i = 0; i < image->storage->allocations.count; i++)
        TV_EACH (op, machine->memory.windows.items[1 + i]->accessors)
            tv_add_op_once(arena, &image->allocations[i].accessors, *op);
}

bool tv_run_reference(TvArena *arena, TvImage *image, const TvReferenceOptions *options, TvError *error) {
    const TvFunction *entry = image->storage->problem->entry;
    const TvRunPlan *plan = tv_plan_run(arena, entry, NULL);
    const size_t count = tv_blocks_are_independent(entry, plan) && !options->barrier && options->threads > 1
                             ? options->threads
                             : 1;
    image->has_atomics = plan->has_atomics;
    for (size_t i = 0; i < image->storage->allocations.count; i++)
        image->allocations[i].written =
            tv_allocate(arena, (size_t)image->storage->allocations.items[i].size, 1);

    atomic_llong next = 0;
    Worker *workers = TV_NEW_ARRAY(arena, Worker, count);
    for (size_t i = 0; i < count; i++) {
        Worker *worker = &workers[i];
        start_worker(worker, image, plan, options);
        worker->next = &next;
        worker->gives_up_early = options->gives_up_early && !plan->communicates;
        const int64_t batches = count > 1 ? (int64_t)count * BATCHES_PER_THREAD : 1;
        worker->batch = 1 + worker->blocks / (worker->gives_up_early ? PROBING_BATCHES : batches);
        if (worker->gives_up_early)
            worker->batch = (int64_t)tv_min(worker->batch, PROBING_BATCHES);
        worker->has_thread = i > 0 && pthread_create(&worker->thread, NULL, work, worker) == 0;
    }
    work(&workers[0]);
    bool succeeded = true;
    for (size_t i = 0; i < count; i++) {
        TvMachine *machine = &workers[i].machine;
        if (workers[i].has_thread)
            TV_REQUIRE(pthread_join(workers[i].thread, NULL) == 0);
        if (succeeded && machine->halt != TV_RUNNING)
            succeeded = tv_fail(error, "%s", machine->halt_reason);
        collect(arena, image, machine);
        tv_arena_free(machine->memory.arena);
    }
    return succeeded;
}
