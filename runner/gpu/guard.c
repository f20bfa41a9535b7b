#include "runner/gpu/guard.h"

#include <string.h>

#include "runner/gpu/trial.h"

const TvStorage *tv_lay_out_guarded(TvArena *arena, const TvProblem *problem, const TvLaunch *launch,
                                    TvError *error) {
    const TvStorage *storage = tv_lay_out(arena, problem, launch, error);
    for (size_t i = 0; storage && i < storage->allocations.count; i++) {
        TvAllocation *allocation = &storage->allocations.items[i];
        allocation->size += 2 * (int64_t)TV_GUARD_BYTES;
        TV_EACH (member, allocation->members)
            ((TvPlacement *)*member)->offset += TV_GUARD_BYTES;
    }
    return storage;
}

void tv_fill_guards(TvImage *image, uint8_t byte) {
    for (size_t i = 0; i < image->storage->allocations.count; i++) {
        uint8_t *bytes = image->allocations[i].bytes;
        memset(bytes, byte, TV_GUARD_BYTES);
        memset(bytes + image->storage->allocations.items[i].size - TV_GUARD_BYTES, byte, TV_GUARD_BYTES);
    }
}
