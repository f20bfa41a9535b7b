#include "cli/capture/execute.h"

#include <string.h>

#include "runner/cpu/initial.h"
#include "runner/reference.h"

/* For one launch. The work takes about a second. */
enum { MAX_WORK = 1 << 29, MAX_BYTES = 1 << 27 };

/* Views of one buffer may lie far apart, and the pages between them are never touched. */
#define MAX_SPREAD (INT64_C(1) << 32)

struct TvExecutor {
    TvArena *arena;
    TvUnknowns *unknowns;
    TvMap too_big; /* by work_key */

    /* The last launch, if it changed nothing. Timing loops repeat those. */
    const TvCaughtKernel *idle_kernel;
    TvText idle;
};

static const char too_big[] = "it is too big for the interpreter";

TvExecutor *tv_new_executor(TvArena *arena) {
    TvExecutor executor = {arena, tv_new_unknowns(arena), {.arena = arena}, .idle.arena = arena};
    return tv_duplicate(arena, &executor, 1, sizeof executor);
}

/* What its work depends on. With other indices the same sizes may be little work. */
static TvDigest work_key(const TvLiveLaunch *live) {
    TvText text = {.arena = live->arena};
    tv_appendf(&text, "%p %s", (void *)live->kernel,
               tv_launch_text(live->arena, live->kernel->layout.problem, &live->launch));
    TV_EACH (array, live->arrays) {
        const uint8_t *bytes = tv_raw_bytes(live->raw, array->span);
        if (bytes && tv_use_of(live, array)->steers && tv_scalar_is_integer(array->scalar))
            tv_append_bytes(&text, bytes, array->span.length);
    }
    return tv_digest(text.bytes, text.length);
}

static bool is_too_big(const TvExecutor *executor, const TvLiveLaunch *live) {
    TvInt bytes = 0;
    TV_EACH (array, live->arrays)
        bytes += array->span.length;
    return bytes > MAX_BYTES || (executor->too_big.count > 0 &&
                                 tv_map_get(&executor->too_big, work_key(live).hex, TV_DIGEST_LENGTH));
}

void tv_add_execution_reads(const TvExecutor *executor, const TvLiveLaunch *live, TvSpans *reads) {
    const bool may_run = live->raw->route == TV_ROUTE_STREAM && !is_too_big(executor, live);
    TV_EACH (array, live->arrays) {
        TV_PUSH(live->arena, *reads, may_run ? array->span : tv_probe_of(array));
        tv_add_probes(live->arena, executor->unknowns, live->raw, array, reads);
    }
}

static TvImage *load_image(const TvLiveLaunch *live, TvError *error) {
    const TvStorage *storage = tv_lay_out(live->arena, live->kernel->layout.problem, &live->launch, error);
    if (!storage)
        return NULL;
    TvImage *image = TV_NEW(live->arena, TvImage);
    *image = (TvImage){storage, TV_NEW_ARRAY(live->arena, TvAllocationImage, storage->allocations.count),
                       .work = 0};
    for (size_t i = 0; i < storage->allocations.count; i++) {
        const TvAllocation *allocation = &storage->allocations.items[i];
        if (allocation->size > MAX_SPREAD) {
            tv_fail(error, "%s", too_big);
            return NULL;
        }
        image->allocations[i].bytes = tv_allocate(live->arena, (size_t)allocation->size, 1);
        if (allocation->members.items[0]->is_list)
            tv_write_initial(storage, i, 0, 8 * allocation->size, image->allocations[i].bytes);
    }
    TV_EACH (array, live->arrays) {
        const TvPlacement *placement = tv_placement(storage, array->place);
        const uint8_t *bytes = tv_raw_bytes(live->raw, array->span);
        if (bytes) {
            memcpy(image->allocations[placement->allocation].bytes + placement->offset, bytes,
                   array->span.length);
        } else if (array->span.length > 0) {
            tv_fail(error, "`%s` is not in the program's memory",
                    tv_place_name(live->arena, storage->problem, array->place));
            return NULL;
        }
    }
    return image;
}

/* The interpreter starts each launch with the globals' initial values. */
static bool needs_earlier_globals(const TvCaughtKernel *kernel) {
    TV_EACH (op, kernel->layout.problem->entry->ops)
        if ((*op)->code == TV_OP_GET_GLOBAL && !(*op)->attributes.global->is_constant)
            return kernel->runs.ran + kernel->runs.skipped > 0;
    return false;
}

static bool reads_unknown(const TvLiveLaunch *live) {
    TV_EACH (array, live->arrays) {
        const uint8_t *bytes = tv_raw_bytes(live->raw, array->span);
        if (tv_use_of(live, array)->is_read &&
            (live->is_unknown[array - live->arrays.items] ||
             (bytes && tv_scalar_is_integer(array->scalar) && tv_is_partly_uninitialised(array, bytes))))
            return true;
    }
    return needs_earlier_globals(live->kernel);
}

/* One array after a run. The pointers are to its first byte. */
typedef struct {
    const TvDeviceArray *array;
    const uint8_t *before, *after, *written;
    TvText *stores;
    bool is_filled;
} Outcome;

static void store_bytes(Outcome *outcome, int64_t start, int64_t end) {
    while (start < end) {
        int64_t stop = start;
        while (stop < end && outcome->written[stop])
            stop++;
        size_t length = (size_t)(stop - start);
        if (memcmp(outcome->before + start, outcome->after + start, length) != 0)
            tv_append_span(outcome->stores, (TvSpan){outcome->array->span.address + (uint64_t)start, length},
                           outcome->after + start);
        outcome->is_filled &= stop == end;
        start = stop + 1;
    }
}

/* What lies between its rows is not the kernel's to change. */
static void store_rows(Outcome *outcome) {
    TvArgument rows = *outcome->array->argument;
    const int bits = tv_scalar_storage_bits(outcome->array->scalar);
    const int64_t width = tv_take_dense_run(&rows);
    const int64_t count = (int64_t)tv_min(tv_element_count(&rows), MAX_BYTES);
    for (int64_t row = 0; row < count; row++) {
        const int64_t start = tv_element_offset(&rows, row);
        store_bytes(outcome, start * bits / 8, ((start + width) * bits + 7) / 8);
    }
}

static void mark_unknown(TvExecutor *executor, const TvLiveLaunch *live, const TvDeviceArray *array,
                         const uint8_t *bytes) {
    const TvParam *param = &live->kernel->layout.problem->params.items[array->place.param];
    bool is_table = param->holds_addresses && param->kind != TV_PARAM_LIST;
    if (!is_table)
        tv_mark_unknown(executor->unknowns, live->raw, array, bytes);
    /* Nobody reads what an autotuner's graphs compute. */
    if (live->raw->route == TV_ROUTE_STREAM &&
        tv_scalar_is_integer(is_table ? param->pointee : array->scalar))
        tv_doubt_integers(executor->unknowns, live->raw);
}

static void finish(TvExecutor *executor, const TvLiveLaunch *live, const TvImage *image, TvText *stores) {
    const bool is_tainted = reads_unknown(live);
    TV_EACH (array, live->arrays) {
        const TvPlacement *placement = tv_placement(image->storage, array->place);
        const TvAllocationImage *memory = &image->allocations[placement->allocation];
        if (array->span.length == 0 || !tv_use_of(live, array)->is_written)
            continue;
        Outcome outcome = {array,
                           tv_raw_bytes(live->raw, array->span),
                           memory->bytes + placement->offset,
                           memory->written + placement->offset,
                           stores,
                           true};
        store_rows(&outcome);
        if (is_tainted)
            mark_unknown(executor, live, array, outcome.after);
        else if (live->is_unknown[array - live->arrays.items] && !outcome.is_filled)
            tv_mark_unknown(executor->unknowns, live->raw, array, outcome.after);
        else
            tv_mark_known(executor->unknowns, live->raw, array, outcome.after);
    }
    live->kernel->runs.ran++;
    if (stores->length == 0) {
        executor->idle_kernel = live->kernel;
        executor->idle.length = 0;
        tv_append_bytes(&executor->idle, live->raw, live->length);
    }
}

static void skip(TvExecutor *executor, const TvLiveLaunch *live, const char *why) {
    TvRunTally *runs = &live->kernel->runs;
    TV_EACH (array, live->arrays)
        if (tv_use_of(live, array)->is_written)
            mark_unknown(executor, live, array, tv_raw_bytes(live->raw, tv_probe_of(array)));
    const int64_t *grid = live->launch.grid;
    if (why && runs->skipped++ == 0)
        runs->why = tv_format(executor->arena, "on the grid (%lld, %lld, %lld), %s", (long long)grid[0],
                              (long long)grid[1], (long long)grid[2], why);
}

static void run(TvExecutor *executor, const TvLiveLaunch *live, TvText *stores) {
    const TvReferenceOptions options = {.threads = 1, .max_work = MAX_WORK, .gives_up_early = true};
    TvError why;
    TvImage *image = load_image(live, &why);
    if (image && tv_run_reference(live->arena, image, &options, &why)) {
        finish(executor, live, image, stores);
    } else if (image && image->is_too_big) {
        *tv_map_place(&executor->too_big, work_key(live).hex, TV_DIGEST_LENGTH) = executor;
        skip(executor, live, too_big);
    } else {
        skip(executor, live, image && reads_unknown(live) ? "its input is unknown" : why.message);
    }
}

void tv_execute(TvExecutor *executor, TvLiveLaunch *live, TvText *stores) {
    TV_EACH (array, live->arrays)
        live->is_unknown[array - live->arrays.items] = tv_is_unknown(executor->unknowns, live->raw, array);
    if (live->raw->route == TV_ROUTE_TRIAL)
        return;
    if (live->raw->route != TV_ROUTE_STREAM)
        skip(executor, live, NULL);
    else if (is_too_big(executor, live))
        skip(executor, live, too_big);
    else if (executor->idle_kernel == live->kernel && executor->idle.length == live->length &&
             memcmp(executor->idle.bytes, live->raw, live->length) == 0)
        live->kernel->runs.ran++;
    else
        run(executor, live, stores);
}
