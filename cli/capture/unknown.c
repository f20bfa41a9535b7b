#include "cli/capture/unknown.h"

#include <string.h>

#include "base/digest.h"
#include "base/map.h"
#include "model/argument.h"

enum { PROBE_BYTES = 1024, LARGEST_REMEMBERED = 1 << 24 };

/* It lasts until the host's buffer is another one, or the host has written to its start. */
typedef struct {
    TvSpan span, probe;
    uint64_t serial;
    TvDigest start;
} Range;

typedef struct {
    TV_LIST(Range) ranges;
    TvMap seen; /* the digests of integer arrays that were known */
    bool is_in_doubt;
    uint64_t doubted_test;
} Process;

struct TvUnknowns {
    TvArena *arena;
    TvMap processes;
};

TvUnknowns *tv_new_unknowns(TvArena *arena) {
    return tv_duplicate(arena, &(TvUnknowns){arena, {.arena = arena}}, 1, sizeof(TvUnknowns));
}

static Process *process_of(TvUnknowns *unknowns, const TvRawLaunch *raw) {
    void **place = tv_map_place(&unknowns->processes, &raw->process, sizeof raw->process);
    if (!*place)
        *place = tv_duplicate(unknowns->arena, &(Process){.seen.arena = unknowns->arena}, 1, sizeof(Process));
    return *place;
}

TvSpan tv_probe_of(const TvDeviceArray *array) {
    return (TvSpan){array->span.address, (uint64_t)tv_min(array->span.length, PROBE_BYTES)};
}

void tv_add_probes(TvArena *arena, const TvUnknowns *unknowns, const TvRawLaunch *raw,
                   const TvDeviceArray *array, TvSpans *reads) {
    const Process *process = tv_map_get(&unknowns->processes, &raw->process, sizeof raw->process);
    if (process)
        TV_EACH (range, process->ranges)
            if (tv_spans_meet(range->span, array->span))
                TV_PUSH(arena, *reads, range->probe);
}

static bool has_lapsed(const Range *range, const TvRawLaunch *raw, const TvDeviceArray *array) {
    const uint8_t *start = tv_raw_bytes(raw, range->probe);
    return (range->serial && array->serial && range->serial != array->serial) || !start ||
           strcmp(tv_digest(start, range->probe.length).hex, range->start.hex) != 0;
}

/* NULL for what is not remembered. */
static void **place_among_seen(Process *process, const TvDeviceArray *array, const uint8_t *bytes) {
    if (!bytes || !tv_scalar_is_integer(array->scalar) || array->span.length > LARGEST_REMEMBERED)
        return NULL;
    struct {
        TvSpan span;
        uint64_t serial;
        char digest[TV_DIGEST_LENGTH];
    } key = {.span = array->span, .serial = array->serial};
    memcpy(key.digest, tv_digest(bytes, array->span.length).hex, sizeof key.digest);
    return tv_map_place(&process->seen, &key, sizeof key);
}

bool tv_is_unknown(TvUnknowns *unknowns, const TvRawLaunch *raw, const TvDeviceArray *array) {
    Process *process = process_of(unknowns, raw);
    bool is_unknown = false;
    size_t kept = 0;
    TV_EACH (range, process->ranges) {
        bool meets = tv_spans_meet(range->span, array->span);
        if (meets && has_lapsed(range, raw, array))
            continue;
        is_unknown |= meets;
        process->ranges.items[kept++] = *range;
    }
    process->ranges.count = kept;
    if (is_unknown || !tv_scalar_is_integer(array->scalar))
        return is_unknown;
    void **seen = place_among_seen(process, array, tv_raw_bytes(raw, array->span));
    if (process->is_in_doubt && process->doubted_test == raw->test)
        return !seen || !*seen;
    if (seen)
        *seen = process;
    return false;
}

static void drop_ranges_within(Process *process, TvSpan span) {
    size_t kept = 0;
    TV_EACH (range, process->ranges)
        if (range->span.address < span.address ||
            range->span.address + range->span.length > span.address + span.length)
            process->ranges.items[kept++] = *range;
    process->ranges.count = kept;
}

void tv_mark_unknown(TvUnknowns *unknowns, const TvRawLaunch *raw, const TvDeviceArray *array,
                     const uint8_t *bytes) {
    Process *process = process_of(unknowns, raw);
    const TvSpan probe = tv_probe_of(array);
    drop_ranges_within(process, array->span);
    if (bytes)
        TV_PUSH(unknowns->arena, process->ranges,
                (Range){array->span, probe, array->serial, tv_digest(bytes, probe.length)});
}

void tv_mark_known(TvUnknowns *unknowns, const TvRawLaunch *raw, const TvDeviceArray *array,
                   const uint8_t *bytes) {
    Process *process = process_of(unknowns, raw);
    void **seen = place_among_seen(process, array, bytes);
    if (seen)
        *seen = process;
    if (tv_is_contiguous(array->argument))
        drop_ranges_within(process, array->span);
}

void tv_doubt_integers(TvUnknowns *unknowns, const TvRawLaunch *raw) {
    Process *process = process_of(unknowns, raw);
    process->is_in_doubt = true;
    process->doubted_test = raw->test;
}
