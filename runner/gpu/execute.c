/* Lays a launch out in the GPU's memory, runs it, and looks at all of that memory afterwards. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "runner/cpu/memory.h"
#include "runner/gpu/driver.h"

enum { GUARD_PATTERN = 0xA5 };

enum { LEAST_RUNS = 3, MOST_RUNS = 1000, REPEATING_SECONDS = 1 };

typedef struct {
    TvArena *arena; /* lasts for the launch */
    const TvGpu *gpu;
    const TvTrialLaunch *launch;
    uint64_t base;
    size_t size, *offsets;
    uint8_t *before, *after, *first;
} DeviceLayout;

static size_t round_up(size_t size) {
    return (size + TV_GUARD_BYTES - 1) / TV_GUARD_BYTES * TV_GUARD_BYTES;
}

/* A word that is no address of the interpreter's stays as it is. */
static uint64_t on_device(const DeviceLayout *layout, uint64_t address) {
    const uint64_t buffer = (address >> TV_WINDOW_BITS) - 1;
    if (buffer >= layout->launch->buffers.count)
        return address;
    return layout->base + layout->offsets[buffer] + (address - tv_allocation_address(buffer));
}

static void measure(DeviceLayout *layout) {
    const TvTrialLaunch *launch = layout->launch;
    layout->offsets = TV_NEW_ARRAY(layout->arena, size_t, launch->buffers.count);
    layout->size = TV_GUARD_BYTES;
    for (size_t i = 0; i < launch->buffers.count; i++) {
        layout->offsets[i] = layout->size;
        layout->size += round_up(launch->buffers.items[i].size) + TV_GUARD_BYTES;
    }
}

static void fill(DeviceLayout *layout) {
    layout->before = memset(tv_allocate(layout->arena, layout->size, 1), GUARD_PATTERN, layout->size);
    layout->after = tv_allocate(layout->arena, layout->size, 1);
    for (size_t i = 0; i < layout->launch->buffers.count; i++) {
        const TvTrialBuffer *buffer = &layout->launch->buffers.items[i];
        uint8_t *bytes = memcpy(layout->before + layout->offsets[i], buffer->initial, buffer->size);
        TV_EACH (word, buffer->address_words)
            tv_put_bits(bytes + *word, 0, 64, on_device(layout, tv_get_bits(bytes + *word, 0, 64)));
    }
}

/* Where a pointer was expected, and the GPU has that very pointer, puts the interpreter's in its place. */
static void restore_addresses(const DeviceLayout *layout, const TvTrialBuffer *buffer, uint8_t *found) {
    for (size_t byte = 0; byte + 8 <= buffer->size; byte += 8) {
        const uint64_t expected = tv_get_bits(buffer->expected + byte, 0, 64);
        if (tv_get_bits(found + byte, 0, 64) == on_device(layout, expected))
            tv_put_bits(found + byte, 0, 64, expected);
    }
}

static const char *place_of(const DeviceLayout *layout, size_t byte) {
    size_t i = layout->launch->buffers.count - 1;
    while (i > 0 && byte + TV_GUARD_BYTES / 2 < layout->offsets[i])
        i--;
    return tv_trial_place(layout->arena, &layout->launch->buffers.items[i],
                          8 * ((int64_t)byte - (int64_t)layout->offsets[i]));
}

static const char *check_guards(const DeviceLayout *layout) {
    const size_t count = layout->launch->buffers.count;
    for (size_t i = 0, byte = 0; count > 0 && i <= count; i++) {
        for (const size_t end = i < count ? layout->offsets[i] : layout->size; byte < end; byte++)
            if (layout->after[byte] != GUARD_PATTERN)
                return tv_format(layout->arena, "the GPU wrote into %s", place_of(layout, byte));
        byte += i < count ? layout->launch->buffers.items[i].size : 0;
    }
    return NULL;
}

static const char *check_repeat(const DeviceLayout *layout) {
    for (size_t i = 0; i < layout->launch->buffers.count; i++) {
        const TvTrialBuffer *buffer = &layout->launch->buffers.items[i];
        for (size_t byte = 0, at = layout->offsets[i]; byte < buffer->size; byte++, at++)
            if (layout->after[at] != layout->first[at] &&
                TV_MARK_CHECK(buffer->marks[byte]) != TV_CHECK_UNDEFINED &&
                TV_MARK_CHECK(buffer->marks[byte]) != TV_CHECK_UNSAMPLED)
                return tv_format(layout->arena, "%s differs from one run on the GPU to the next",
                                 place_of(layout, at));
    }
    return NULL;
}

static void judge(DeviceLayout *layout, TvTrialResult *result) {
    const TvTrialLaunch *launch = layout->launch;
    uint8_t **found = TV_NEW_ARRAY(layout->arena, uint8_t *, launch->buffers.count);
    for (size_t i = 0; i < launch->buffers.count; i++) {
        found[i] = layout->after + layout->offsets[i];
        restore_addresses(layout, &launch->buffers.items[i], found[i]);
    }
    const char *fault = check_guards(layout);
    if (!fault && !layout->first) {
        tv_compare_launch(layout->arena, launch, found, result);
        layout->first = tv_duplicate(layout->arena, layout->after, layout->size, 1);
    } else if (!fault && launch->is_repeatable) {
        fault = check_repeat(layout);
    } else if (!fault) {
        TvTrialResult again = *result;
        tv_compare_launch(layout->arena, launch, found, &again);
        memcpy(again.elements, result->elements, sizeof again.elements);
        *result = again;
    }
    if (fault) {
        result->outcome = TV_TRIAL_DIFFERS;
        result->reason =
            tv_format(layout->arena, "%s, seed %" PRIu64 ": %s", launch->name, launch->seed, fault);
    }
}

static TvTrialOutcome run_once(DeviceLayout *layout, const TvGpuCall *call, TvError *error) {
    if (!tv_gpu_upload(layout->gpu, layout->base, layout->before, layout->size, error))
        return TV_TRIAL_FAULTS;
    const TvTrialOutcome outcome = tv_gpu_call(layout->gpu, call, error);
    if (outcome != TV_TRIAL_MATCHES)
        return outcome;
    return tv_gpu_download(layout->gpu, layout->after, layout->base, layout->size, error) ? outcome
                                                                                          : TV_TRIAL_FAULTS;
}

/* Where blocks synchronise, a fault may need a rare timing. */
static bool wants_another_run(const TvTrialLaunch *launch, int runs, double started) {
    return runs < LEAST_RUNS ||
           (!launch->is_repeatable && runs < MOST_RUNS && tv_gpu_seconds() < started + REPEATING_SECONDS);
}

static void run_launch(DeviceLayout *layout, TvGpuCall call, TvTrialResult *result) {
    const TvTrialLaunch *launch = layout->launch;
    TvError error;
    uint64_t address = 0;
    measure(layout);
    const size_t scratch =
        call.trial->scratch_bytes *
        (size_t)tv_min((TvInt)launch->grid[0] * launch->grid[1] * launch->grid[2], UINT32_MAX);
    if (!tv_gpu_allocate(layout->gpu, layout->size + TV_GUARD_BYTES + scratch, &address, &error)) {
        result->outcome = TV_TRIAL_UNAVAILABLE;
        result->reason = tv_format(layout->arena, "%s: %s", launch->name, error.message);
        return;
    }
    layout->base = round_up(address);
    fill(layout);
    call.slots = TV_NEW_ARRAY(layout->arena, uint64_t, launch->slots.count + 2);
    TV_EACH (slot, launch->slots)
        call.slots[call.slot_count++] = slot->is_address ? on_device(layout, slot->bits) : slot->bits;
    /* Triton adds two parameters: room for the descriptors that a kernel makes, and for a profiler. */
    if (call.trial->threads > 0) {
        call.slots[call.slot_count] = layout->base + layout->size;
        call.slot_count += 2;
    }
    const double started = tv_gpu_seconds();
    int runs = 0, wrong_runs = 0;
    const char *first_wrong = NULL;
    for (; result->outcome == TV_TRIAL_MATCHES && wants_another_run(launch, runs, started); runs++) {
        call.second_goes_first = runs % 2;
        result->outcome = run_once(layout, &call, &error);
        if (result->outcome == TV_TRIAL_MATCHES)
            judge(layout, result);
        else
            result->reason = tv_format(layout->arena, "%s: %s", launch->name, error.message);
        /* Of a pair it is worth knowing how often it goes wrong. */
        if (call.trial->halves && result->outcome == TV_TRIAL_DIFFERS) {
            first_wrong = wrong_runs++ ? first_wrong : result->reason;
            result->outcome = TV_TRIAL_MATCHES;
        }
    }
    result->runs += runs;
    if (result->outcome != TV_TRIAL_MATCHES && runs > 1)
        result->reason = tv_format(layout->arena, "%s; that was run %d", result->reason, runs);
    if (result->outcome == TV_TRIAL_MATCHES && wrong_runs) {
        result->outcome = TV_TRIAL_DIFFERS;
        result->reason =
            tv_format(layout->arena, "%s; %d of %d runs were wrong", first_wrong, wrong_runs, runs);
    }
    /* Freeing waits for the kernel, which may be one that hangs. */
    if (result->outcome != TV_TRIAL_FAULTS)
        tv_gpu_free(layout->gpu, address);
}

/* The driver writes what a kernel prints to standard output, where the report goes. Returns a copy of that
 * stream, or -1. */
static int mute_output(void) {
    (void)fflush(stdout);
    const int output = dup(STDOUT_FILENO), nowhere = open("/dev/null", O_WRONLY);
    if (output >= 0 && nowhere >= 0)
        (void)dup2(nowhere, STDOUT_FILENO);
    if (nowhere >= 0)
        (void)close(nowhere);
    return output;
}

static void restore_output(int output) {
    (void)fflush(stdout);
    if (output >= 0) {
        (void)dup2(output, STDOUT_FILENO);
        (void)close(output);
    }
}

TvTrialResult tv_run_trial(TvArena *arena, const TvGpu *gpu, const TvTrial *trial, double timeout_seconds) {
    TvTrialResult result = {.repeats_compared = true, .sampling = tv_trial_sampling(arena, trial)};
    const int output = mute_output();
    int overlaps = 0;
    for (size_t i = 0; i < trial->launches.count && result.outcome == TV_TRIAL_MATCHES; i++) {
        DeviceLayout layout = {.arena = tv_arena_new(), .gpu = gpu, .launch = &trial->launches.items[i]};
        run_launch(&layout,
                   (TvGpuCall){trial, layout.launch->grid, .timeout_seconds = timeout_seconds,
                               .overlaps = &overlaps},
                   &result);
        result.repeats_compared &= layout.launch->is_repeatable;
        result.reason = result.reason ? tv_format(arena, "%s", result.reason) : NULL;
        tv_arena_free(layout.arena);
    }
    restore_output(output);
    if (trial->halves)
        result.overlap = trial->is_dependent
                             ? "the second was a dependent launch"
                             : tv_format(arena, "the two streams overlapped in %d runs", overlaps);
    if (result.outcome == TV_TRIAL_MATCHES &&
        result.elements[TV_CHECK_EXACT] + result.elements[TV_CHECK_CLOSE] == 0) {
        result.outcome = TV_TRIAL_INCONCLUSIVE;
        result.reason = result.elements[TV_CHECK_OPAQUE] > 0
                            ? "the kernel ran and left all else untouched, but what it wrote comes from a "
                              "library function; give a launch an `expect` file to compare that with"
                        : result.sampling ? "the kernel ran, but the sampled blocks wrote nothing that has "
                                            "one right value; try --all-blocks"
                                          : "the kernel ran, but wrote nothing that has one right value";
    }
    return result;
}
