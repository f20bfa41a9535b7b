/* A trial as a file: a line with the format's version, the fields, and the SHA-256 of all that. Numbers are
 * LEB128. One function for each structure both writes and reads it. To keep the file small, a buffer's first
 * contents are patches on what its seed gives, and its expected contents are patches on those. */
#include <string.h>

#include "base/digest.h"
#include "base/text.h"
#include "runner/cpu/initial.h"
#include "runner/gpu/trial.h"

enum { SHORTEST_GAP = 4, MAX_ITEMS = 1 << 20 };

#define MAX_BUFFER_BYTES (UINT64_C(2) << 30)

static const char FORMAT[] = "tileverify trial ";

/* Version 2 adds each launch's sample, and is written only where there is one. */
static const char HEADER[] = "tileverify trial 1\n", SAMPLED_HEADER[] = "tileverify trial 2\n";

typedef struct {
    TvArena *arena;
    TvText output;
    const uint8_t *input; /* NULL while writing */
    size_t left;
    uint64_t room; /* for the buffers of one launch */
    bool has_samples, is_damaged;
} Codec;

/* Gives the value that was written or read. One over the limit damages the file, and reads as 0. */
static uint64_t number(Codec *codec, uint64_t value, uint64_t limit) {
    if (!codec->input) {
        uint64_t rest = value;
        do
            tv_append_bytes(&codec->output, &(uint8_t){(uint8_t)((rest & 0x7F) | (rest > 0x7F ? 0x80 : 0))},
                            1);
        while (rest >>= 7);
        return value;
    }
    value = 0;
    for (int shift = 0; shift < 64 && codec->left > 0 && !codec->is_damaged; shift += 7) {
        const uint8_t byte = *codec->input++;
        codec->left--;
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80 && value <= limit)
            return value;
        codec->is_damaged = byte < 0x80;
    }
    codec->is_damaged = true;
    return 0;
}

static void raw(Codec *codec, void *bytes, size_t size) {
    codec->is_damaged |= codec->input && size > codec->left;
    if (!codec->input) {
        tv_append_bytes(&codec->output, bytes, size);
    } else if (!codec->is_damaged) {
        memcpy(bytes, codec->input, size);
        codec->input += size;
        codec->left -= size;
    }
}

static const void *blob(Codec *codec, const void *bytes, size_t *size) {
    *size = number(codec, *size, codec->left);
    void *copy = tv_allocate(codec->arena, *size + 1, 1);
    if (!codec->input && *size)
        memcpy(copy, bytes, *size);
    raw(codec, copy, *size);
    return copy;
}

static const char *string(Codec *codec, const char *text) {
    size_t length = text ? strlen(text) : 0;
    return blob(codec, text ? text : "", &length);
}

/* Reading makes room for as many items as the file says, which cannot be more than it has bytes. */
#define CODE_COUNT(codec, list)                                                                              \
    do {                                                                                                     \
        (list).count = number(codec, (list).count, (uint64_t)tv_min((codec)->left, MAX_ITEMS));              \
        if ((codec)->input)                                                                                  \
            (list).items = tv_allocate((codec)->arena, (list).count, sizeof *(list).items);                  \
    } while (0)

static size_t patch_length(const uint8_t *base, const uint8_t *bytes, size_t size) {
    size_t length = 0;
    for (size_t i = 0; i < size && i < length + SHORTEST_GAP; i++)
        length = base[i] != bytes[i] ? i + 1 : length;
    return length;
}

static uint8_t *patches(Codec *codec, const uint8_t *base, uint8_t *bytes, size_t size) {
    if (codec->input)
        bytes = tv_duplicate(codec->arena, base, size, 1);
    for (size_t at = 0; at < size && !codec->is_damaged;) {
        size_t same = 0;
        while (!codec->input && at + same < size && base[at + same] == bytes[at + same])
            same++;
        at += number(codec, same, size - at);
        size_t length =
            number(codec, codec->input ? 0 : patch_length(base + at, bytes + at, size - at), size - at);
        raw(codec, bytes + at, length);
        at += length;
    }
    return bytes;
}

static uint8_t *marks(Codec *codec, uint8_t *bytes, size_t size) {
    if (codec->input)
        bytes = tv_allocate(codec->arena, size, 1);
    for (size_t at = 0; at < size && !codec->is_damaged;) {
        size_t more = 0;
        while (!codec->input && at + more + 1 < size && bytes[at + more + 1] == bytes[at])
            more++;
        const size_t length = 1 + number(codec, more, size - at - 1);
        const TvCheck check = (TvCheck)number(codec, TV_MARK_CHECK(bytes[at]), TV_CHECK_COUNT - 1);
        const TvScalar scalar = (TvScalar)number(codec, TV_MARK_SCALAR(bytes[at]), TV_SCALAR_COUNT - 1);
        memset(bytes + at, TV_MARK(check, scalar), length);
        at += length;
    }
    return bytes;
}

static void code_array(Codec *codec, TvTrialArray *array) {
    TvArgument *geometry = &array->geometry;
    array->name = string(codec, array->name);
    array->scalar = (TvScalar)number(codec, array->scalar, TV_SCALAR_COUNT - 1);
    array->offset = (int64_t)number(codec, (uint64_t)array->offset, MAX_BUFFER_BYTES);
    geometry->rank = (int)number(codec, (uint64_t)geometry->rank, TV_MAX_RANK);
    for (int axis = 0; axis < geometry->rank; axis++) {
        geometry->shape[axis] = (int64_t)number(codec, (uint64_t)geometry->shape[axis], INT64_MAX);
        geometry->stride[axis] = (int64_t)number(codec, (uint64_t)geometry->stride[axis], INT64_MAX);
    }
}

static const uint8_t *seeded_base(Codec *codec, const TvTrialBuffer *buffer, uint64_t seed, size_t index) {
    uint8_t *bytes = tv_allocate(codec->arena, buffer->size, 1);
    const bool is_zero = codec->input || memcmp(buffer->initial, bytes, buffer->size) == 0;
    if (number(codec, seed != 0 && !is_zero, 1))
        tv_write_seeded(seed, index, buffer->arrays.items[0].scalar, 0, 8 * (int64_t)buffer->size, bytes);
    return bytes;
}

static void code_buffer(Codec *codec, TvTrialBuffer *buffer, uint64_t seed, size_t index) {
    buffer->size = number(codec, buffer->size, codec->room);
    codec->room -= buffer->size;
    raw(codec, &buffer->relative, sizeof buffer->relative);
    raw(codec, &buffer->absolute, sizeof buffer->absolute);
    CODE_COUNT(codec, buffer->arrays);
    TV_EACH (array, buffer->arrays)
        code_array(codec, array);
    CODE_COUNT(codec, buffer->address_words);
    TV_EACH (word, buffer->address_words) {
        *word = number(codec, *word, MAX_BUFFER_BYTES);
        codec->is_damaged |= *word + 8 > buffer->size;
    }
    codec->is_damaged |= buffer->arrays.count == 0;
    if (codec->is_damaged)
        return;
    buffer->initial = patches(codec, seeded_base(codec, buffer, seed, index), buffer->initial, buffer->size);
    buffer->expected = patches(codec, buffer->initial, buffer->expected, buffer->size);
    buffer->marks = marks(codec, buffer->marks, buffer->size);
}

static void code_launch(Codec *codec, TvTrialLaunch *launch) {
    launch->name = string(codec, launch->name);
    for (int axis = 0; axis < TV_GRID_AXES; axis++)
        launch->grid[axis] = (int64_t)number(codec, (uint64_t)launch->grid[axis], TV_MAX_GRID_SIZE);
    launch->seed = number(codec, launch->seed, UINT64_MAX);
    launch->is_repeatable = number(codec, launch->is_repeatable, 1);
    if (codec->has_samples)
        launch->sampled_blocks = number(codec, launch->sampled_blocks, UINT64_MAX);
    CODE_COUNT(codec, launch->slots);
    TV_EACH (slot, launch->slots) {
        slot->bits = number(codec, slot->bits, UINT64_MAX);
        slot->is_address = number(codec, slot->is_address, 1);
    }
    codec->room = MAX_BUFFER_BYTES;
    CODE_COUNT(codec, launch->buffers);
    TV_EACH (buffer, launch->buffers)
        code_buffer(codec, buffer, launch->seed, (size_t)(buffer - launch->buffers.items));
}

static void code_trial(Codec *codec, TvTrial *trial, bool is_half) {
    const char **texts[] = {&trial->file, &trial->function, &trial->entry, &trial->architecture,
                            &trial->assembler};
    for (size_t i = 0; i < TV_COUNT_OF(texts); i++)
        *texts[i] = string(codec, *texts[i]);
    trial->cubin = blob(codec, trial->cubin, &trial->cubin_size);
    CODE_COUNT(codec, trial->launches);
    TV_EACH (launch, trial->launches)
        code_launch(codec, launch);
    if (is_half || (codec->input ? codec->left > 0 : trial->threads > 0 || trial->halves)) {
        unsigned *sizes[] = {&trial->threads, &trial->shared_bytes, &trial->scratch_bytes};
        for (size_t i = 0; i < TV_COUNT_OF(sizes); i++)
            *sizes[i] = (unsigned)number(codec, *sizes[i], MAX_ITEMS);
    }
    if (is_half || (codec->input ? codec->left == 0 : !trial->halves))
        return;
    trial->is_dependent = number(codec, trial->is_dependent, 1);
    trial->halves = codec->input ? TV_NEW_ARRAY(codec->arena, TvTrial, TV_SIDES) : trial->halves;
    size_t slots = 0;
    for (TvTrial *half = trial->halves; half < trial->halves + TV_SIDES; half++) {
        code_trial(codec, half, true);
        half->slot_count = (unsigned)number(codec, half->slot_count, MAX_ITEMS);
        slots += half->slot_count + TV_GRID_AXES;
    }
    TV_EACH (launch, trial->launches)
        codec->is_damaged |= launch->slots.count != slots;
}

const uint8_t *tv_encode_trial(TvArena *arena, const TvTrial *trial, size_t *size) {
    Codec codec = {
        .arena = arena, .output = {.arena = arena}, .has_samples = tv_trial_sampling(arena, trial) != NULL};
    TvTrial copy = *trial;
    tv_append(&codec.output, codec.has_samples ? SAMPLED_HEADER : HEADER);
    code_trial(&codec, &copy, false);
    tv_append(&codec.output, tv_digest(codec.output.bytes, codec.output.length).hex);
    *size = codec.output.length;
    return (const uint8_t *)codec.output.bytes;
}

const TvTrial *tv_decode_trial(TvArena *arena, const char *path, const void *bytes, size_t size,
                               TvError *error) {
    const size_t header = strlen(HEADER);
    const bool has_samples = size >= header && memcmp(bytes, SAMPLED_HEADER, header) == 0;
    if (size < header + TV_DIGEST_LENGTH || (!has_samples && memcmp(bytes, HEADER, header) != 0)) {
        bool is_newer = size >= header + TV_DIGEST_LENGTH && !memcmp(bytes, FORMAT, strlen(FORMAT));
        tv_fail(error, "%s: %s", path,
                is_newer ? "is in a format that this version cannot read" : "is not a trial");
        return NULL;
    }
    size -= TV_DIGEST_LENGTH;
    Codec codec = {.arena = arena,
                   .input = (const uint8_t *)bytes + header,
                   .left = size - header,
                   .has_samples = has_samples};
    codec.is_damaged = memcmp(tv_digest(bytes, size).hex, codec.input + codec.left, TV_DIGEST_LENGTH) != 0;
    TvTrial *trial = TV_NEW(arena, TvTrial);
    code_trial(&codec, trial, false);
    if (!codec.is_damaged && codec.left == 0)
        return trial;
    tv_fail(error, "%s: is damaged", path);
    return NULL;
}
