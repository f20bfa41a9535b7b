#include "cli/host/rehearsal.h"

#include <stdlib.h>
#include <string.h>

#include "cli/cache.h"
#include "cli/commands.h"
#include "runner/reference.h"

/* For one launch, and for all the calls of a wrapper, which takes about half a second. */
enum { LAUNCH_WORK = 1 << 24, WRAPPER_WORK = 1 << 28 };

/* NaN or -1, and a large number of any type, since a maximum drops a NaN. */
static const uint8_t garbage[] = {0xFF, 0x7B};

static const char out_of_work[] = "the interpreter ran out of work", too_big[] = "the call has over 4 MiB";

typedef struct {
    const json_t *about, *suspect;
    size_t size;
    uint8_t *initial, *bytes;
    bool is_spoilt;
    bool *is_dubious;            /* by byte, for a suspect */
    const TvCaughtKernel *first; /* that is given it, under `name` */
    const char *name;
    TvScalar scalar;
} Buffer;

/* A launch, or else the host's read or fill of a view. */
typedef struct {
    const TvStorage *storage;
    uint8_t **allocations;
    const json_t *host;
} CallStep;

typedef struct {
    TvArena *arena;
    Buffer *buffers;
    size_t buffer_count;
    TV_LIST(CallStep) steps;
    uint64_t *work, *extra_work; /* running out of the second is no lapse */
    const char *obstacle;        /* why it shows nothing, or NULL */
} Rehearsal;

static Buffer *buffer_of(const Rehearsal *rehearsal, const json_t *view) {
    return &rehearsal->buffers[tv_json_integer(view, "buffer")];
}

static TvArgument geometry_of(const json_t *view) {
    TvArgument array = {.given = true};
    const json_t *strides = json_object_get(view, "stride");
    TV_EACH_JSON (size, json_object_get(view, "shape")) {
        TV_REQUIRE(array.rank < TV_MAX_RANK);
        array.shape[array.rank] = json_integer_value(size);
        array.stride[array.rank++] = json_integer_value(json_array_get(strides, size_index));
    }
    return array;
}

static size_t byte_of(const json_t *view, const TvArgument *array, int64_t position) {
    return (size_t)(tv_json_integer(view, "start") +
                    tv_element_offset(array, position) * tv_json_integer(view, "width"));
}

static TvNumber number_of(const char *text, TvScalar scalar) {
    return tv_scalar_is_integer(scalar) ? (TvNumber){.integer = strtoll(text, NULL, 10)}
                                        : (TvNumber){.real = strtod(text, NULL)};
}

/* Each array lies in the allocation of the one that starts first in its buffer. */
static bool place_array(const TvProblem *problem, const json_t *views, size_t number, TvArgument *array) {
    const TvParam *param = &problem->params.items[number];
    const json_t *view = json_object_get(views, param->name);
    const int64_t start = tv_json_integer(view, "start"), width = tv_json_integer(view, "width");
    if (8 * width != tv_scalar_storage_bits(param->scalar))
        return false;
    *array = geometry_of(view);
    if (param->kind == TV_PARAM_POINTER)
        *array = (TvArgument){true, .rank = 1, .shape = {tv_element_span(array)}, .stride = {1}};
    int64_t lowest = start;
    for (size_t i = 0; i < problem->params.count; i++) {
        const json_t *other = json_object_get(views, problem->params.items[i].name);
        const int64_t its = tv_json_integer(other, "start");
        if (other && tv_json_integer(other, "buffer") == tv_json_integer(view, "buffer") &&
            (its < lowest || (its == lowest && i < number && !array->is_alias))) {
            lowest = its;
            array->is_alias = true;
            array->same_as = (TvPlace){.param = i};
        }
    }
    array->offset = (start - lowest) / width;
    return (start - lowest) % width == 0;
}

const TvStorage *tv_lay_out_step(TvArena *arena, const TvProblem *problem, const json_t *step) {
    const json_t *views = json_object_get(step, "arrays"), *scalars = json_object_get(step, "scalars");
    TvLaunch *launch = TV_NEW(arena, TvLaunch);
    *launch = (TvLaunch){{1, 1, 1}, .arguments = TV_NEW_ARRAY(arena, TvArgument, problem->params.count)};
    for (size_t axis = 0; axis < TV_GRID_AXES && axis < json_array_size(json_object_get(step, "grid"));
         axis++)
        launch->grid[axis] = json_integer_value(json_array_get(json_object_get(step, "grid"), axis));
    for (size_t i = 0; i < problem->params.count; i++) {
        const TvParam *param = &problem->params.items[i];
        if (param->kind == TV_PARAM_SCALAR && tv_json_has(scalars, param->name))
            launch->arguments[i] =
                (TvArgument){true, .scalar = number_of(tv_json_text(scalars, param->name), param->scalar)};
        else if (!tv_json_has(views, param->name) || !place_array(problem, views, i, &launch->arguments[i]))
            return NULL;
    }
    const TvStorage *storage = tv_lay_out(arena, problem, launch, &(TvError){0});
    for (size_t i = 0; storage && i < problem->params.count; i++) {
        const json_t *view = json_object_get(views, problem->params.items[i].name);
        if (view && tv_json_integer(view, "start") % tv_required_alignment(storage, &storage->params[i]))
            return NULL;
    }
    return storage;
}

static void initialise(const Buffer *buffer) {
    const TvScalar scalar = buffer->scalar;
    const int bits = tv_scalar_storage_bits(scalar);
    const size_t number = (size_t)tv_json_integer(buffer->about, "number");
    const json_t *view = json_object_get(buffer->about, "contents");
    const bool is_uniform = view || tv_json_has(buffer->about, "initial");
    const TvNumber uniform = number_of(tv_json_text(buffer->about, "initial"), scalar);
    for (int64_t bit = 0; bit + bits <= 8 * (int64_t)buffer->size; bit += bits) {
        const TvNumber value = is_uniform ? uniform : tv_seeded_value(TV_DEFAULT_SEED, number, bit, scalar);
        tv_put_bits(buffer->initial, bit, bits, tv_number_bits(scalar, value));
    }
    const TvArgument array = geometry_of(view);
    TV_EACH_JSON (value, json_object_get(view, "values"))
        tv_put_bits(buffer->initial, 8 * (int64_t)byte_of(view, &array, (int64_t)value_index),
                    8 * (int)tv_json_integer(view, "width"), (uint64_t)json_integer_value(value));
}

/* Any floats will do for the host's, but not any integers, nor what the wrapper puts in an array that kernels
 * then write: it may mark what they skip. Recorded integers may be from after a launch that wrote them. */
static bool can_make_up(const Buffer *buffer, TvScalar scalar, TvSlotUse use) {
    return tv_json_has(buffer->about, "initial") ||
           (tv_json_has(buffer->about, "contents") && !use.is_written) ||
           (!(use.is_read && tv_scalar_is_integer(scalar)) &&
            (!use.is_written || tv_json_flag(buffer->about, "is_callers")));
}

static bool add_launch(Rehearsal *rehearsal, const TvCaughtKernel *kernel, const TvStorage *storage,
                       const json_t *views) {
    CallStep step = {storage,
                     .allocations = TV_NEW_ARRAY(rehearsal->arena, uint8_t *, storage->allocations.count)};
    TV_EACH (allocation, storage->allocations) {
        TV_EACH (member, allocation->members) {
            const TvParam *param = &storage->problem->params.items[(*member)->place.param];
            const json_t *view = json_object_get(views, param->name);
            Buffer *buffer = buffer_of(rehearsal, view);
            const int64_t start = tv_json_integer(view, "start") - (*member)->offset;
            if (!can_make_up(buffer, param->scalar, kernel->uses[param->slot]))
                rehearsal->obstacle = "a kernel uses contents that are not known";
            if (rehearsal->obstacle || start < 0 || start + allocation->size > (int64_t)buffer->size)
                return false;
            step.allocations[(*member)->allocation] = buffer->bytes + start;
            if (!buffer->first) {
                buffer->first = kernel;
                buffer->name = param->name;
                buffer->scalar = param->scalar;
                initialise(buffer);
            }
        }
    }
    TV_PUSH(rehearsal->arena, rehearsal->steps, step);
    return true;
}

static bool add_step(Rehearsal *rehearsal, const TvCatch *catch, const json_t *step) {
    if (!tv_json_has(step, "kernels")) {
        TV_PUSH(rehearsal->arena, rehearsal->steps, (CallStep){.host = step});
        return true;
    }
    TV_EACH_JSON (identity, json_object_get(step, "kernels")) {
        TV_EACH (kernel, catch->kernels) {
            const TvLayout *layout = &(*kernel)->layout;
            if (!(*kernel)->host || strcmp(layout->identity, json_string_value(identity)) != 0)
                continue;
            const TvStorage *storage = tv_lay_out_step(rehearsal->arena, layout->problem, step);
            if (storage)
                return add_launch(rehearsal, *kernel, storage, json_object_get(step, "arrays"));
        }
    }
    return false;
}

static Buffer new_buffer(TvArena *arena, const json_t *about) {
    const size_t size = (size_t)tv_json_integer(about, "bytes");
    const Buffer buffer = {about,
                           json_object_get(about, "suspect"),
                           size,
                           tv_allocate(arena, size, 1),
                           tv_allocate(arena, size, 1),
                           .is_dubious = TV_NEW_ARRAY(arena, bool, size)};
    memset(buffer.is_dubious, buffer.suspect != NULL, size);
    const json_t *view = json_object_get(buffer.suspect, "elements");
    const TvArgument elements = geometry_of(view);
    for (int64_t at = 0, count = view ? tv_element_count(&elements) : 0; at < count; at++)
        memset(buffer.is_dubious + byte_of(view, &elements, at), false,
               (size_t)tv_json_integer(view, "width"));
    return buffer;
}

typedef struct {
    TvText results; /* all that the host reads */
    bool has_finished, is_too_big;
} Performance;

static void note_result(const Rehearsal *rehearsal, const json_t *view, TvText *results) {
    const TvArgument array = geometry_of(view);
    const uint8_t *bytes = buffer_of(rehearsal, view)->bytes;
    for (int64_t at = 0, count = tv_element_count(&array); at < count; at++)
        tv_append_bytes(results, bytes + byte_of(view, &array, at), (size_t)tv_json_integer(view, "width"));
}

/* False for a view of another type than the kernels'. */
static bool fill(const Rehearsal *rehearsal, const json_t *step) {
    const json_t *view = json_object_get(step, "filled");
    const Buffer *buffer = buffer_of(rehearsal, view);
    const int bits = tv_scalar_storage_bits(buffer->scalar);
    if (!buffer->first || 8 * tv_json_integer(view, "width") != bits)
        return false;
    const TvArgument array = geometry_of(view);
    const uint64_t value =
        tv_number_bits(buffer->scalar, number_of(tv_json_text(step, "value"), buffer->scalar));
    for (int64_t at = 0, count = tv_element_count(&array); at < count; at++)
        tv_put_bits(buffer->bytes, 8 * (int64_t)byte_of(view, &array, at), bits, value);
    return true;
}

static void run_launch(const Rehearsal *rehearsal, const CallStep *step, Performance *performance) {
    TvArena *scratch = tv_arena_new();
    const size_t count = step->storage->allocations.count;
    const TvReferenceOptions options = {.threads = 1, .max_work = LAUNCH_WORK, .gives_up_early = true};
    TvImage image = {step->storage, .allocations = TV_NEW_ARRAY(scratch, TvAllocationImage, count)};
    for (size_t i = 0; i < count; i++)
        image.allocations[i].bytes = step->allocations[i];
    performance->has_finished = tv_run_reference(scratch, &image, &options, &(TvError){0});
    performance->is_too_big = image.is_too_big;
    *rehearsal->work += (uint64_t)tv_min(image.work, LAUNCH_WORK);
    tv_arena_free(scratch);
}

/* The dubious bytes of the spoilt buffers start as `byte`. */
static Performance perform(const Rehearsal *rehearsal, uint8_t byte) {
    Performance performance = {.results.arena = rehearsal->arena, .has_finished = true};
    for (size_t i = 0; i < rehearsal->buffer_count; i++) {
        const Buffer *buffer = &rehearsal->buffers[i];
        memcpy(buffer->bytes, buffer->initial, buffer->size);
        for (size_t at = 0; buffer->is_spoilt && at < buffer->size; at++)
            buffer->bytes[at] = buffer->is_dubious[at] ? byte : buffer->bytes[at];
    }
    for (size_t i = 0; i < rehearsal->steps.count && performance.has_finished; i++) {
        const CallStep *step = &rehearsal->steps.items[i];
        if (!step->host)
            run_launch(rehearsal, step, &performance);
        else if (tv_json_has(step->host, "read"))
            note_result(rehearsal, json_object_get(step->host, "read"), &performance.results);
        else
            performance.has_finished = fill(rehearsal, step->host);
    }
    return performance;
}

static bool has_written_gap(const Rehearsal *rehearsal, uint8_t byte) {
    for (size_t i = 0; i < rehearsal->buffer_count; i++) {
        const Buffer *buffer = &rehearsal->buffers[i];
        const bool has_gaps = buffer->is_spoilt && tv_json_has(buffer->suspect, "elements");
        for (size_t at = 0; has_gaps && at < buffer->size; at++)
            if (buffer->is_dubious[at] && buffer->bytes[at] != byte)
                return true;
    }
    return false;
}

/* A launch that fails only on the garbage depends on it too. */
static bool matters(Rehearsal *rehearsal, const TvText *expected) {
    for (size_t i = 0; i < TV_COUNT_OF(garbage); i++) {
        const Performance spoilt = perform(rehearsal, garbage[i]);
        rehearsal->obstacle = spoilt.is_too_big ? out_of_work : rehearsal->obstacle;
        if (!spoilt.is_too_big &&
            (!spoilt.has_finished || has_written_gap(rehearsal, garbage[i]) ||
             (expected->length > 0 && memcmp(spoilt.results.bytes, expected->bytes, expected->length) != 0)))
            return true;
    }
    return false;
}

static json_t *new_hole(const Buffer *buffer, const json_t *call) {
    json_t *hole = json_deep_copy(json_object_get(call, "call"));
    const char *input = tv_json_text(buffer->suspect, "input");
    tv_json_set_text(hole, "identity", buffer->first->layout.identity);
    tv_json_set_text(hole, "array", buffer->name);
    tv_json_set_text(hole, "file", tv_json_text(buffer->suspect, "file"));
    tv_json_set_integer(hole, "line", tv_json_integer(buffer->suspect, "line"));
    tv_json_set_text(hole, "key", *input ? "gaps" : "unwritten");
    tv_json_set(hole, "text",
                *input ? json_sprintf("a kernel uses the memory between the elements of `%s`", input)
                       : json_sprintf("the result depends on elements of `%s` that no launch has written",
                                      buffer->name));
    tv_json_set_text(hole, "fix",
                     *input ? "pass the kernel its strides, or make it contiguous, or refuse such a tensor"
                            : "write all of it that is read later, or allocate it with `zeros`");
    return hole;
}

static bool is_reported(const json_t *holes, const Buffer *buffer) {
    TV_EACH_JSON (hole, holes)
        if (tv_json_is(hole, "array", buffer->name) &&
            tv_json_is(hole, "file", tv_json_text(buffer->suspect, "file")) &&
            tv_json_integer(hole, "line") == tv_json_integer(buffer->suspect, "line"))
            return true;
    return false;
}

/* One suspect, or all for NULL. Returns how many that is. */
static size_t spoil(const Rehearsal *rehearsal, const json_t *holes, const Buffer *only) {
    size_t count = 0;
    for (size_t i = 0; i < rehearsal->buffer_count; i++) {
        Buffer *buffer = &rehearsal->buffers[i];
        buffer->is_spoilt =
            (!only || buffer == only) && buffer->suspect && buffer->first && !is_reported(holes, buffer);
        count += buffer->is_spoilt;
    }
    return count;
}

/* Garbage in one suspect may cancel or mask that in another, so each is also tried alone. One may also matter
 * only with another, and then those are blamed that the difference needs. */
static void try_suspects(Rehearsal *rehearsal, const json_t *call, const TvText *expected, json_t *holes) {
    const size_t known = json_array_size(holes);
    const bool are_several = spoil(rehearsal, holes, NULL) > 1;
    const bool all_matter = are_several && matters(rehearsal, expected);
    if (are_several && !all_matter) {
        rehearsal->work = rehearsal->extra_work;
        if (*rehearsal->work >= WRAPPER_WORK)
            return;
    }
    for (size_t i = 0; i < rehearsal->buffer_count; i++)
        if (spoil(rehearsal, holes, &rehearsal->buffers[i]) && matters(rehearsal, expected))
            tv_json_push(holes, new_hole(&rehearsal->buffers[i], call));
    if (!all_matter || json_array_size(holes) > known)
        return;
    spoil(rehearsal, holes, NULL);
    for (size_t i = 0; i < rehearsal->buffer_count; i++) {
        Buffer *buffer = &rehearsal->buffers[i];
        if (!buffer->is_spoilt)
            continue;
        buffer->is_spoilt = false;
        buffer->is_spoilt = !matters(rehearsal, expected);
        if (buffer->is_spoilt)
            tv_json_push(holes, new_hole(buffer, call));
    }
}

static void rehearse_call(Rehearsal *rehearsal, const TvCatch *catch, const json_t *call, json_t *holes) {
    if (!tv_json_has(call, "steps")) {
        rehearsal->obstacle = too_big;
        return;
    }
    rehearsal->buffer_count = json_array_size(json_object_get(call, "buffers"));
    rehearsal->buffers = TV_NEW_ARRAY(rehearsal->arena, Buffer, rehearsal->buffer_count);
    TV_EACH_JSON (about, json_object_get(call, "buffers"))
        rehearsal->buffers[about_index] = new_buffer(rehearsal->arena, about);
    TV_EACH_JSON (step, json_object_get(call, "steps"))
        if (!add_step(rehearsal, catch, step)) {
            rehearsal->obstacle =
                rehearsal->obstacle ? rehearsal->obstacle : "no dump fits one of its launches";
            return;
        }
    const Performance clean =
        *rehearsal->work < WRAPPER_WORK ? perform(rehearsal, 0) : (Performance){.is_too_big = true};
    if (clean.has_finished)
        try_suspects(rehearsal, call, &clean.results, holes);
    else
        rehearsal->obstacle = clean.is_too_big ? out_of_work : "a launch failed on the interpreter";
}

static bool has_suspect(const json_t *call, const json_t *suspect) {
    TV_EACH_JSON (buffer, json_object_get(call, "buffers")) {
        const json_t *own = json_object_get(buffer, "suspect");
        if (tv_json_is(own, "key", tv_json_text(suspect, "key")))
            return true;
    }
    return false;
}

/* NULL if some call with this suspect finished, and none was too much. `obstacles` are by call. */
static json_t *lapse_text(const json_t *calls, const char *const *obstacles, const json_t *suspect) {
    const char *why = NULL;
    bool has_finished = false, is_cut_short = false;
    TV_EACH_JSON (call, calls) {
        if (!has_suspect(call, suspect))
            continue;
        has_finished |= !obstacles[call_index];
        const bool is_too_much = obstacles[call_index] == out_of_work || obstacles[call_index] == too_big;
        why = !why || is_too_much ? obstacles[call_index] : why;
        is_cut_short |= is_too_much;
    }
    if (has_finished && !is_cut_short)
        return NULL;
    const char *extent = has_finished ? "only in part" : "at no size";
    why = why ? why : tv_json_text(suspect, "why");
    return tv_json_flag(suspect, "is_input")
               ? json_sprintf("strided inputs, which were rehearsed %s: %s", extent, why)
               : json_sprintf("`%s`, which was rehearsed %s: %s", tv_json_text(suspect, "array"), extent,
                              why);
}

static json_t *rehearse(TvArena *arena, const TvCatch *catch, const json_t *wrapper) {
    json_t *calls = json_loads(tv_json_text(wrapper, "calls"), 0, NULL);
    const char **obstacles = TV_NEW_ARRAY(arena, const char *, json_array_size(calls));
    uint64_t work = 0, extra_work = 0;
    json_t *found = json_object(), *holes = tv_json_add_array(found, "holes"),
           *lapses = tv_json_add_array(found, "lapses");
    TV_EACH_JSON (call, calls) {
        Rehearsal rehearsal = {tv_arena_new(), .work = &work, .extra_work = &extra_work};
        rehearse_call(&rehearsal, catch, call, holes);
        obstacles[call_index] = rehearsal.obstacle;
        tv_arena_free(rehearsal.arena);
    }
    TV_EACH_JSON (suspect, json_object_get(wrapper, "suspects")) {
        json_t *text = lapse_text(calls, obstacles, suspect);
        if (text)
            tv_json_push(lapses,
                         json_pack("{s:s, s:s, s:o, s:O}", "wrapper", tv_json_text(wrapper, "wrapper"),
                                   "function", tv_json_text(suspect, "function"), "text", text, "uses",
                                   json_object_get(suspect, "uses")));
    }
    json_decref(calls);
    return found;
}

static void append_kernel(TvText *text, const TvCaughtKernel *kernel) {
    tv_appendf(text, "\n%s\n%s\n%s", kernel->layout.identity, kernel->layout.heading,
               tv_digest(kernel->code, strlen(kernel->code)).hex);
}

/* Of the calls, and of every kernel that may serve one of their launches. */
static TvDigest key_of(TvArena *arena, const TvCache *cache, const TvCatch *catch, const json_t *wrapper) {
    TvText text = {.arena = arena};
    tv_appendf(&text, "%s\n%s\n", tv_json_text(wrapper, "wrapper"),
               tv_json_line(arena, json_object_get(wrapper, "suspects")));
    tv_append(&text, tv_json_text(wrapper, "digest"));
    TV_EACH_JSON (identity, json_object_get(wrapper, "kernels"))
        TV_EACH (kernel, catch->kernels)
            if ((*kernel)->host && strcmp((*kernel)->layout.identity, json_string_value(identity)) == 0)
                append_kernel(&text, *kernel);
    return tv_cache_key(arena, cache, &(TvDump){.file = {"rehearsal", tv_text_string(&text), text.length}});
}

static json_t *remember(TvArena *arena, TvCache *cache, const TvDigest *key, json_t *found) {
    json_t *dependencies = json_array();
    if (cache)
        tv_cache_put(arena, cache, key, dependencies, found);
    json_decref(dependencies);
    return found;
}

void tv_rehearse(const TvCatch *catch, const json_t *wrapper, json_t *holes, json_t *lapses) {
    TvArena *arena = tv_arena_new();
    TvCache *cache = tv_cache_open(arena, &(TvArguments){.command = &tv_check_command});
    const TvDigest key = cache ? key_of(arena, cache, catch, wrapper) : (TvDigest){""};
    json_t *found = cache ? tv_cache_get(arena, cache, &key) : NULL;
    if (!json_is_object(found)) {
        json_decref(found);
        found = remember(arena, cache, &key, rehearse(arena, catch, wrapper));
    }
    json_array_extend(holes, json_object_get(found, "holes"));
    json_array_extend(lapses, json_object_get(found, "lapses"));
    json_decref(found);
    tv_arena_free(arena);
}

TvFilling tv_filling_at_step(const TvCaughtKernel *kernel, size_t param, const json_t *step) {
    TvArena *arena = tv_arena_new();
    TvCache *cache = tv_cache_open(arena, &(TvArguments){.command = &tv_check_command});
    TvText text = {.arena = arena};
    tv_appendf(&text, "%zu %s", param, tv_json_line(arena, step));
    append_kernel(&text, kernel);
    const TvDump subject = {.file = {"filling", tv_text_string(&text), text.length}};
    const TvDigest key = cache ? tv_cache_key(arena, cache, &subject) : (TvDigest){""};
    json_t *found = cache ? tv_cache_get(arena, cache, &key) : NULL;
    if (!tv_json_has(found, "filling")) {
        json_decref(found);
        const TvStorage *launch = tv_lay_out_step(arena, kernel->layout.problem, step);
        const int filling = launch ? (int)tv_filling_at(kernel, param, launch) : TV_NO_LAUNCH;
        found = remember(arena, cache, &key, json_pack("{s:i}", "filling", filling));
    }
    const TvFilling filling = (TvFilling)tv_json_integer(found, "filling");
    json_decref(found);
    tv_arena_free(arena);
    return filling;
}
