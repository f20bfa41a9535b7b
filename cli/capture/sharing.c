#include "cli/capture/sharing.h"

#include <stdlib.h>

static int compare_addresses(const void *a, const void *b) {
    const TvDeviceArray *left = *(TvDeviceArray *const *)a, *right = *(TvDeviceArray *const *)b;
    return (left->span.address > right->span.address) - (left->span.address < right->span.address);
}

/* Offsets count whole elements, so they start from the first of the arrays with the widest. */
static void share(TvDeviceArray *const *members, size_t count) {
    const TvDeviceArray *root = members[0];
    for (size_t i = 1; i < count; i++) {
        int wider = tv_scalar_storage_bits(members[i]->scalar) - tv_scalar_storage_bits(root->scalar);
        if (wider > 0 || (wider == 0 && members[i] < root))
            root = members[i];
    }
    for (size_t i = 0; i < count; i++) {
        TvArgument *argument = members[i]->argument;
        TvInt distance = (TvInt)members[i]->span.address - root->span.address;
        argument->is_alias = members[i] != root;
        argument->same_as = root->place;
        argument->offset = (int64_t)(distance * 8 / tv_scalar_storage_bits(members[i]->scalar));
    }
}

void tv_find_sharing(TvArena *arena, TvDeviceArrays arrays) {
    TV_LIST(TvDeviceArray *) sorted = {0};
    TV_EACH (array, arrays)
        if (array->span.address && array->span.length)
            TV_PUSH(arena, sorted, array);
    if (sorted.count == 0)
        return;
    qsort(sorted.items, sorted.count, sizeof *sorted.items, compare_addresses);
    TvInt end = 0;
    for (size_t first = 0, next = 1; first < sorted.count; next++) {
        const TvDeviceArray *last = sorted.items[next - 1];
        end = tv_max(end, (TvInt)last->span.address + last->span.length);
        if (next < sorted.count && (sorted.items[next]->span.address < end ||
                                    (last->serial && sorted.items[next]->serial == last->serial)))
            continue;
        share(sorted.items + first, next - first);
        first = next;
    }
}
