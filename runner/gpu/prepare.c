#include "runner/gpu/prepare.h"

#include <math.h>
#include <string.h>

#include "model/grid_limit.h"
#include "model/real.h"
#include "runner/cpu/machine.h"
#include "runner/gpu/guard.h"
#include "runner/gpu/noise.h"
#include "runner/gpu/sample.h"
#include "runner/replay.h"

/* A run that takes this much longer than the first has a loop that an open choice steers. */
enum { WORK_FACTOR = 16, SPARE_WORK = 1 << 26 };

typedef struct {
    TvArena *arena;
    const TvStorage *storage;
    TvImage *initial;
    TvImage *reference;
    TvReferenceOptions options;
    TvTrialLaunch launch;
    bool is_pair;
} Preparer;

TvTrial tv_new_trial(const TvProblem *problem, const char *architecture) {
    return (TvTrial){problem->module->path, problem->function_name, problem->entry->name, architecture,
                     .cubin = NULL};
}

static void describe_members(const Preparer *preparer, const TvAllocation *allocation,
                             TvTrialBuffer *buffer) {
    TV_EACH (member, allocation->members) {
        const TvPlacement *placement = *member;
        TvTrialArray array = {tv_place_name(preparer->arena, preparer->storage->problem, placement->place),
                              placement->scalar, placement->offset, *placement->argument};
        if (placement->is_list)
            array.geometry = (TvArgument){.rank = 1, .shape = {placement->size / 8}, .stride = {1}};
        TV_PUSH(preparer->arena, buffer->arrays, array);
        for (int64_t byte = placement->offset;
             placement->argument->items.count > 0 && byte < placement->offset + placement->size; byte += 8)
            if (tv_initial_element(preparer->storage, placement->allocation, 8 * byte).pointee)
                TV_PUSH(preparer->arena, buffer->address_words, (uint64_t)byte);
    }
}

static uint8_t mark_of(TvScalar own, uint8_t written, bool is_noisy) {
    if (written == 0)
        return TV_MARK(TV_CHECK_UNTOUCHED, own);
    const TvScalar scalar = (TvScalar)((written & ~TV_WRITTEN_UNKNOWN) - 1);
    if (written & TV_WRITTEN_UNKNOWN)
        return TV_MARK(TV_CHECK_OPAQUE, scalar);
    return TV_MARK(is_noisy && !tv_scalar_is_integer(scalar) ? TV_CHECK_CLOSE : TV_CHECK_EXACT, scalar);
}

static void add_buffer(Preparer *preparer, size_t index, TvNoise noise) {
    const TvAllocation *allocation = &preparer->storage->allocations.items[index];
    const TvAllocationImage *contents = &preparer->reference->allocations[index];
    TvTrialBuffer buffer = {(size_t)allocation->size, preparer->initial->allocations[index].bytes,
                            contents->bytes,
                            .marks = tv_allocate(preparer->arena, (size_t)allocation->size, 1)};
    describe_members(preparer, allocation, &buffer);
    for (size_t byte = 0; byte < buffer.size; byte++)
        buffer.marks[byte] =
            mark_of(allocation->members.items[0]->scalar, contents->written[byte], noise.last > 0);
    TV_PUSH(preparer->arena, preparer->launch.buffers, buffer);
}

static void remark(TvTrialBuffer *buffer, int64_t bit, TvMarkedElement element, TvCheck check) {
    memset(buffer->marks + bit / 8, TV_MARK(check, element.scalar), ((size_t)element.width + 7) / 8);
}

/* The largest finite magnitude below a limit among the computed values. */
static double largest_below(const TvTrialBuffer *buffer, double limit) {
    double largest = 0;
    for (int64_t bit = 0; bit < 8 * (int64_t)buffer->size;) {
        if (TV_MARK_CHECK(buffer->marks[bit / 8]) != TV_CHECK_CLOSE) {
            bit += 8;
            continue;
        }
        const TvMarkedElement element = tv_marked_element(buffer, bit);
        if (element.check == TV_CHECK_CLOSE) {
            double size =
                fabs(tv_decode_real(element.scalar, tv_get_bits(buffer->expected, bit, element.width)));
            largest = size < limit ? fmax(largest, size) : largest;
        }
        bit += element.width;
    }
    return largest;
}

/* Huge values that stand far apart from the rest are marks such as -1e30 for "masked". Taken as the array's
 * scale, they would excuse any error in the rest. */
static double ordinary_scale(const TvTrialBuffer *buffer, double largest) {
    const double huge = 0x1p16;
    const double gap = 0x1p8;
    if (largest < huge)
        return largest;
    const double rest = largest_below(buffer, largest / 4);
    return rest * gap < largest ? ordinary_scale(buffer, rest) : largest;
}

/* Rounding errors add up like a random walk, so a sum of n terms is off by about the root of n of them. */
static void set_tolerance(const Preparer *preparer, TvTrialBuffer *buffer, TvNoise noise) {
    const TvTolerance *stated = &preparer->storage->problem->tolerance;
    const int64_t *grid = preparer->launch.grid;
    double terms = (double)preparer->reference->longest_sum;
    if (preparer->reference->has_atomics)
        terms += (double)grid[0] * (double)grid[1] * (double)grid[2];
    const double error = 2 * (noise.inner + sqrt(terms) * noise.sum);
    const double largest = largest_below(buffer, INFINITY);
    const double scale = ordinary_scale(buffer, largest);
    buffer->relative = stated->has_relative ? stated->relative : noise.last + (scale < largest ? error : 0);
    buffer->absolute = stated->has_absolute ? stated->absolute : scale * error;
}

/* With any other choice for the undefined values, these elements come out differently. */
static void skip_undefined(TvTrialBuffer *buffer, const TvAllocationImage *other) {
    for (int64_t bit = 0; bit < 8 * (int64_t)buffer->size;) {
        const TvMarkedElement element = tv_marked_element(buffer, bit);
        if (tv_get_bits(buffer->expected, bit, element.width) !=
            tv_get_bits(other->bytes, bit, element.width))
            remark(buffer, bit, element, TV_CHECK_UNDEFINED);
        bit += element.width;
    }
}

static void skip_all_written(TvTrialBuffer *buffer, const TvAllocationImage *other) {
    for (size_t byte = 0; byte < buffer->size; byte++)
        if (other->written[byte] || TV_MARK_CHECK(buffer->marks[byte]) != TV_CHECK_UNTOUCHED)
            buffer->marks[byte] = TV_MARK(TV_CHECK_SCHEDULED, TV_MARK_SCALAR(buffer->marks[byte]));
}

/* A few orders may agree on an element by chance, so one difference disqualifies all that either run wrote.
 */
static void skip_scheduled(TvTrialBuffer *buffer, const TvAllocationImage *other) {
    bool differs = false;
    for (int64_t bit = 0; !differs && bit < 8 * (int64_t)buffer->size;) {
        const TvMarkedElement element = tv_marked_element(buffer, bit);
        differs = element.check == TV_CHECK_SCHEDULED ||
                  tv_deviation(buffer, element, tv_get_bits(buffer->expected, bit, element.width),
                               tv_get_bits(other->bytes, bit, element.width)) > 1;
        bit += element.width;
    }
    if (differs)
        skip_all_written(buffer, other);
}

/* Runs the launch again under other choices that a GPU may make. It has to be safe under those too. */
static bool vary(Preparer *preparer, TvReferenceOptions options,
                 void (*skip)(TvTrialBuffer *, const TvAllocationImage *), TvError *error) {
    TvArena *arena = tv_arena_new();
    TvImage *other = tv_copy_image(arena, preparer->initial);
    TvError why;
    options.marks_unknown = true;
    options.blocks = preparer->options.blocks;
    options.barrier = preparer->options.barrier;
    options.max_work = WORK_FACTOR * preparer->reference->work + SPARE_WORK;
    const bool ran =
        tv_run_reference(arena, other, &options, &why) ||
        tv_fail(error, "with %s, %s",
                options.order != TV_ORDER_RISING ? "its blocks in another order"
                                                 : "other values where the IR leaves them undefined",
                why.message);
    for (size_t i = 0; ran && i < preparer->launch.buffers.count; i++)
        if (skip)
            skip(&preparer->launch.buffers.items[i], &other->allocations[i]);
    tv_arena_free(arena);
    return ran;
}

/* The assembler does reorder such atomics, and no order of blocks shows what that may change. */
static bool has_open_order(const Preparer *preparer) {
    const TvReplayRequest request = {.launch = preparer->storage->launch, .omit_values = true};
    return preparer->reference->has_atomics &&
           tv_replay(preparer->arena, preparer->storage->problem, &request).has_open_order;
}

/* Whatever is no array's element is expected to stay as it was, though the interpreter wrote there. */
static bool poison_guards(Preparer *preparer, TvError *error) {
    tv_fill_guards(preparer->initial, UINT8_MAX);
    TV_EACH (buffer, preparer->launch.buffers)
        for (size_t byte = 0; byte < buffer->size; byte++)
            if ((buffer->expected[byte] != buffer->initial[byte] ||
                 TV_MARK_CHECK(buffer->marks[byte]) != TV_CHECK_UNTOUCHED) &&
                !tv_is_in_array(buffer, 8 * (int64_t)byte)) {
                buffer->expected[byte] = buffer->initial[byte];
                buffer->marks[byte] = TV_MARK(TV_CHECK_UNTOUCHED, TV_MARK_SCALAR(buffer->marks[byte]));
            }
    return vary(preparer, (TvReferenceOptions){.threads = 1}, NULL, error);
}

static bool mark_buffers(Preparer *preparer, TvRaceStance stance, TvError *error) {
    const TvNoise *noise = tv_estimate_noise(preparer->arena, preparer->reference);
    const unsigned threads = preparer->options.threads;
    for (size_t i = 0; i < preparer->storage->allocations.count; i++)
        add_buffer(preparer, i, noise[i]);
    if (stance == TV_VIOLATION_SOUGHT && !poison_guards(preparer, error))
        return false;
    for (TvFill fill = TV_FILL_ONE; preparer->reference->used_fill && fill < TV_FILL_COUNT; fill++)
        if (!vary(preparer, (TvReferenceOptions){fill, .threads = threads},
                  stance == TV_VIOLATION_SOUGHT ? NULL : skip_undefined, error))
            return false;
    for (size_t i = 0; i < preparer->launch.buffers.count; i++)
        set_tolerance(preparer, &preparer->launch.buffers.items[i], noise[i]);
    const bool order_may_matter = preparer->reference->has_atomics || stance != TV_RACES_NONE;
    preparer->launch.is_repeatable =
        !preparer->is_pair && !preparer->reference->has_atomics && stance != TV_RACES_ACCEPTED;
    void (*skip)(TvTrialBuffer *, const TvAllocationImage *) = NULL;
    if (stance == TV_RACES_NONE || stance == TV_RACES_ACCEPTED)
        skip = has_open_order(preparer) ? skip_all_written : skip_scheduled;
    for (TvBlockOrder order = TV_ORDER_FALLING; order_may_matter && order < TV_ORDER_COUNT; order++)
        if (!vary(preparer, (TvReferenceOptions){.order = order, .threads = threads}, skip, error))
            return false;
    return true;
}

static void skip_unsampled(const Preparer *preparer) {
    const bool *is_writable = tv_writable_allocations(preparer->arena, preparer->storage);
    TV_EACH (buffer, preparer->launch.buffers) {
        uint8_t *marks = buffer->marks;
        const size_t size = is_writable[buffer - preparer->launch.buffers.items] ? buffer->size : 0;
        for (size_t byte = 0; byte < size; byte++)
            if (TV_MARK_CHECK(marks[byte]) == TV_CHECK_UNTOUCHED)
                marks[byte] = TV_MARK(TV_CHECK_UNSAMPLED, TV_MARK_SCALAR(marks[byte]));
    }
}

/* The file also says what a library function's results should be. */
static void expect_array(const Preparer *preparer, TvTrialBuffer *buffer, const TvPlacement *placement) {
    TvArena *arena = preparer->arena;
    const TvArgument *array = placement->argument;
    const int width = tv_scalar_storage_bits(placement->scalar);
    buffer->expected = tv_duplicate(arena, buffer->expected, buffer->size, 1);
    buffer->marks = tv_duplicate(arena, buffer->marks, buffer->size, 1);
    const bool is_integer = tv_scalar_is_integer(placement->scalar);
    bool has_opaque = false;
    for (size_t position = 0; position < array->expected.count; position++) {
        const int64_t bit = 8 * placement->offset + tv_element_offset(array, (int64_t)position) * width;
        tv_put_bits(buffer->expected, bit, width,
                    tv_number_bits(placement->scalar, array->expected.items[position]));
        const TvMarkedElement element = tv_marked_element(buffer, bit);
        has_opaque |= element.check == TV_CHECK_OPAQUE;
        if (element.check == TV_CHECK_OPAQUE)
            remark(buffer, bit, element, is_integer ? TV_CHECK_EXACT : TV_CHECK_CLOSE);
    }
    if (has_opaque && !is_integer)
        set_tolerance(preparer, buffer, tv_noise_of_function(placement->scalar));
}

static void add_expectations(const Preparer *preparer, TvTrial *trial) {
    TvTrialLaunch launch = preparer->launch;
    launch.name = tv_format(preparer->arena, "%s against its `expect` files", launch.name);
    launch.buffers.items =
        tv_duplicate(preparer->arena, launch.buffers.items, launch.buffers.count, sizeof(TvTrialBuffer));
    bool has_any = false;
    for (size_t i = 0; i < launch.buffers.count; i++) {
        TV_EACH (member, preparer->storage->allocations.items[i].members) {
            if ((*member)->argument->expected.count > 0) {
                expect_array(preparer, &launch.buffers.items[i], *member);
                has_any = true;
            }
        }
    }
    if (has_any)
        TV_PUSH(preparer->arena, trial->launches, launch);
}

bool tv_add_trial_launch(TvArena *arena, TvTrial *trial, const TvProblem *problem, const TvLaunch *launch,
                         const char *name, const TvPreparation *preparation, TvError *error) {
    const TvViolation *refusal = tv_launch_limit_violation(arena, problem, launch);
    if (refusal)
        return tv_fail(error, "%s", refusal->text);
    const bool is_guarded = preparation->stance == TV_VIOLATION_SOUGHT;
    Preparer preparer = {arena, (is_guarded ? tv_lay_out_guarded : tv_lay_out)(arena, problem, launch, error),
                         .launch = {.name = name, .seed = launch->seed}, .is_pair = trial->halves != NULL};
    preparer.initial = preparer.storage ? tv_launch_image(arena, preparer.storage, error) : NULL;
    if (!preparer.initial)
        return false;
    if (is_guarded)
        tv_fill_guards(preparer.initial, 0);
    preparer.reference = tv_copy_image(arena, preparer.initial);
    preparer.options.marks_unknown = true;
    preparer.options.threads = preparation->stance == TV_RACES_NONE ? preparation->threads : 1;
    if (preparation->may_sample)
        preparer.options.blocks = tv_sample_blocks(arena, preparer.initial);
    preparer.launch.sampled_blocks = preparer.options.blocks.count;
    memcpy(preparer.launch.grid, launch->grid, sizeof launch->grid);
    TV_EACH (argument, problem->entry->body->arguments)
        TV_PUSH(arena, preparer.launch.slots,
                (TvTrialSlot){tv_slot_bits(preparer.storage, *argument), (*argument)->type->is_pointer});
    if (trial->is_dependent && preparation->stance != TV_RACES_SOUGHT) {
        const TvTrialSlot *grid = tv_grid_of_half(&preparer.launch, 0);
        preparer.options.barrier = (int64_t)(grid[0].bits * grid[1].bits * grid[2].bits);
    }
    if (!tv_run_reference(arena, preparer.reference, &preparer.options, error) ||
        !mark_buffers(&preparer, preparation->stance, error))
        return false;
    if (preparer.launch.sampled_blocks)
        skip_unsampled(&preparer);
    TV_PUSH(arena, trial->launches, preparer.launch);
    if (!is_guarded)
        add_expectations(&preparer, trial);
    return true;
}
