#include "cli/capture/filling.h"

#include "cli/capture/launch.h"
#include "model/usage.h"
#include "runner/cpu/plan.h"
#include "runner/reference.h"

/* For all the launches of a kernel; it takes about half a second. */
enum { MAX_WORK = 1 << 28, MAX_BYTES = 1 << 26 };

static TvFilling run(TvArena *arena, const TvStorage *storage, size_t param, uint64_t *work) {
    TvError ignored;
    TvInt bytes = 0;
    TV_EACH (allocation, storage->allocations)
        bytes += allocation->size;
    TvImage *image = bytes <= MAX_BYTES ? tv_launch_image(arena, storage, &ignored) : NULL;
    if (!image)
        return TV_TOO_BIG_TO_TELL;
    const TvReferenceOptions options = {.threads = 1, .max_work = MAX_WORK, .gives_up_early = true};
    const bool has_run = tv_run_reference(arena, image, &options, &ignored);
    *work += image->work + (uint64_t)bytes;
    if (!has_run)
        return image->is_too_big ? TV_TOO_BIG_TO_TELL : TV_NOT_FILLED;
    const TvPlacement *array = &storage->params[param];
    const uint8_t *written = image->allocations[array->allocation].written + array->offset;
    const int bits = tv_scalar_storage_bits(array->scalar);
    for (int64_t at = 0, count = tv_element_count(array->argument); at < count; at++)
        if (!written[tv_element_offset(array->argument, at) * bits / 8])
            return TV_NOT_FILLED;
    return TV_FILLED;
}

static bool is_steered_by_contents(const TvCaughtKernel *kernel) {
    TV_EACH (param, kernel->layout.problem->params)
        if (kernel->uses[param->slot].steers)
            return true;
    return false;
}

TvFilling tv_filling_at(const TvCaughtKernel *kernel, size_t param, const TvStorage *launch) {
    if (is_steered_by_contents(kernel))
        return TV_NOT_FILLED;
    TvArena *arena = tv_arena_new();
    const TvFilling filling = run(arena, launch, param, &(uint64_t){0});
    tv_arena_free(arena);
    return filling;
}

static TvFilling run_recorded(TvArena *arena, const TvProblem *problem, const TvRawLaunch *raw, size_t param,
                              uint64_t *work) {
    TvLaunch launch;
    TvDeviceArrays arrays;
    TvError ignored;
    if (!tv_read_raw_geometry(arena, problem, raw, &launch, &arrays, &ignored))
        return TV_NOT_FILLED;
    const TvStorage *storage = tv_lay_out(arena, problem, &launch, &ignored);
    return storage ? run(arena, storage, param, work) : TV_TOO_BIG_TO_TELL;
}

TvFilling tv_filling(const TvCaughtKernel *kernel, size_t param, const TvStorage *example) {
    const TvProblem *problem = kernel->layout.problem;
    const TvParam *array = &problem->params.items[param];
    const bool may_fill = !is_steered_by_contents(kernel) && array->kind != TV_PARAM_LIST &&
                          !array->holds_addresses && kernel->uses[array->slot].is_written &&
                          !kernel->uses[array->slot].is_read;
    TvFilling filling = may_fill ? TV_NO_LAUNCH : TV_NOT_FILLED;
    uint64_t work = 0;
    for (size_t i = 0; i < kernel->launches.count && filling != TV_NOT_FILLED && work < MAX_WORK; i++) {
        TvArena *arena = tv_arena_new();
        const TvFilling own = run_recorded(arena, problem, kernel->launches.items[i].raw, param, &work);
        filling = own > filling ? own : filling;
        tv_arena_free(arena);
    }
    return filling == TV_NO_LAUNCH && example ? tv_filling_at(kernel, param, example) : filling;
}

bool tv_steers_accesses(const TvCaughtKernel *kernel, size_t param, bool counts_reads) {
    const TvProblem *problem = kernel->layout.problem;
    const TvParam *own = &problem->params.items[param];
    if (own->kind != TV_PARAM_SCALAR && !kernel->uses[own->slot].steers)
        return false;
    TvArena *arena = tv_arena_new();
    TvOps accesses = {0};
    TV_EACH (op, problem->entry->ops)
        if (tv_op_is_access(*op) && (counts_reads || tv_writes(*op)))
            TV_PUSH(arena, accesses, *op);
    const TvValue *value = problem->entry->body->arguments.items[own->slot];
    const bool steers = tv_address_values(arena, problem->entry, accesses)[value->id];
    tv_arena_free(arena);
    return steers;
}
