/* Holds a GPU's memory against what was expected of it. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "model/real.h"
#include "runner/cpu/memory.h"
#include "runner/element.h"
#include "runner/gpu/trial.h"

typedef struct {
    const TvTrialBuffer *buffer;
    int64_t bit;
    TvMarkedElement element;
    uint64_t expected, found;
    double deviation;
    uint64_t count; /* of all that differ */
} Worst;

TvMarkedElement tv_marked_element(const TvTrialBuffer *buffer, int64_t bit) {
    const size_t byte = (size_t)bit / 8;
    const uint8_t mark = buffer->marks[byte];
    const TvMarkedElement element = {TV_MARK_CHECK(mark), TV_MARK_SCALAR(mark),
                                     tv_scalar_storage_bits(TV_MARK_SCALAR(mark))};
    bool is_whole = bit % element.width == 0;
    for (size_t i = 1; is_whole && i < (size_t)element.width / 8; i++)
        is_whole = byte + i < buffer->size && buffer->marks[byte + i] == mark;
    if (is_whole)
        return element;
    return (TvMarkedElement){element.check == TV_CHECK_CLOSE ? TV_CHECK_UNDEFINED : element.check, TV_I8, 8};
}

double tv_deviation(const TvTrialBuffer *buffer, TvMarkedElement element, uint64_t expected, uint64_t found) {
    if (expected == found || element.check > TV_CHECK_CLOSE)
        return 0;
    if (element.check == TV_CHECK_UNTOUCHED || tv_scalar_is_integer(element.scalar))
        return INFINITY;
    const double want = tv_decode_real(element.scalar, expected);
    const double got = tv_decode_real(element.scalar, found);
    if (isnan(want) && isnan(got))
        return 0;
    if (element.check == TV_CHECK_EXACT || !isfinite(want) || !isfinite(got))
        return INFINITY;
    const double size = fmax(fabs(want), tv_real_smallest_normal(element.scalar));
    return want == got ? 0 : fabs(got - want) / (buffer->relative * size + buffer->absolute);
}

static const TvTrialArray *array_at(const TvTrialBuffer *buffer, int64_t bit, int64_t *coordinates) {
    TV_EACH (array, buffer->arrays)
        if (tv_locate_element(
                &array->geometry,
                (int64_t)tv_floor_divide(bit - 8 * array->offset, tv_scalar_storage_bits(array->scalar)),
                coordinates))
            return array;
    return NULL;
}

bool tv_is_in_array(const TvTrialBuffer *buffer, int64_t bit) {
    int64_t coordinates[TV_MAX_RANK];
    return array_at(buffer, bit, coordinates) != NULL;
}

static const char *place_outside(TvArena *arena, const TvTrialBuffer *buffer, int64_t bit) {
    int64_t start = INT64_MAX, end = 0;
    TV_EACH (array, buffer->arrays) {
        start = (int64_t)tv_min(start, 8 * array->offset);
        end = (int64_t)tv_max(end, 8 * array->offset + (TvInt)tv_element_span(&array->geometry) *
                                                           tv_scalar_storage_bits(array->scalar));
    }
    const char *where = bit < start  ? "the guard band before"
                        : bit >= end ? "the guard band after"
                                     : "a gap in";
    return tv_format(arena, "%s `%s` (byte %" PRId64 ")", where, buffer->arrays.items[0].name,
                     (bit - start) / 8);
}

const char *tv_trial_place(TvArena *arena, const TvTrialBuffer *buffer, int64_t bit) {
    int64_t coordinates[TV_MAX_RANK];
    const TvTrialArray *array = array_at(buffer, bit, coordinates);
    if (!array)
        return place_outside(arena, buffer, bit);
    TvText text = {.arena = arena};
    tv_appendf(&text, "%s[", array->name);
    for (int axis = 0; axis < array->geometry.rank; axis++)
        tv_appendf(&text, "%s%" PRId64, axis > 0 ? ", " : "", coordinates[axis]);
    tv_append(&text, "]");
    return tv_text_string(&text);
}

static void compare_buffer(const TvTrialBuffer *buffer, const uint8_t *found, TvTrialResult *result,
                           Worst *worst) {
    bool has_close = false;
    for (int64_t bit = 0; bit < 8 * (int64_t)buffer->size;) {
        const TvMarkedElement element = tv_marked_element(buffer, bit);
        const uint64_t expected = tv_get_bits(buffer->expected, bit, element.width);
        const uint64_t got = tv_get_bits(found, bit, element.width);
        const double deviation = tv_deviation(buffer, element, expected, got);
        result->elements[element.check]++;
        has_close |= element.check == TV_CHECK_CLOSE;
        worst->count += deviation > 1;
        if (deviation > worst->deviation)
            *worst = (Worst){buffer, bit, element, expected, got, deviation, worst->count};
        bit += element.width;
    }
    if (has_close) {
        result->relative = fmax(result->relative, buffer->relative);
        result->absolute = fmax(result->absolute, buffer->absolute);
    }
}

static const char *describe(TvArena *arena, const TvTrialLaunch *launch, const Worst *worst) {
    const char *rule = "must match exactly";
    if (worst->element.check == TV_CHECK_UNTOUCHED)
        rule = "should not have been written";
    else if (worst->element.check == TV_CHECK_CLOSE)
        rule = tv_format(arena, "the tolerance is %.3g relative + %.3g absolute", worst->buffer->relative,
                         worst->buffer->absolute);
    return tv_format(arena, "%s, seed %" PRIu64 ": %s is %s but should be %s (%s); %" PRIu64 " %s",
                     launch->name, launch->seed, tv_trial_place(arena, worst->buffer, worst->bit),
                     tv_element_text(arena, worst->element.scalar, worst->found),
                     tv_element_text(arena, worst->element.scalar, worst->expected), rule, worst->count,
                     worst->count == 1 ? "element differs" : "elements differ");
}

void tv_compare_launch(TvArena *arena, const TvTrialLaunch *launch, uint8_t *const *found,
                       TvTrialResult *result) {
    Worst worst = {0};
    for (size_t i = 0; i < launch->buffers.count; i++)
        compare_buffer(&launch->buffers.items[i], found[i], result, &worst);
    if (worst.buffer && worst.count > 0) {
        result->outcome = TV_TRIAL_DIFFERS;
        result->reason = describe(arena, launch, &worst);
    } else {
        result->worst = fmax(result->worst, worst.deviation);
    }
}

int tv_trial_status(TvTrialOutcome outcome) {
    static const int STATUSES[] = {[TV_TRIAL_MATCHES] = 0,
                                   [TV_TRIAL_DIFFERS] = 4,
                                   [TV_TRIAL_FAULTS] = 4,
                                   [TV_TRIAL_INCONCLUSIVE] = 3,
                                   [TV_TRIAL_UNAVAILABLE] = 5};
    return STATUSES[outcome];
}

const char *tv_trial_word(TvTrialOutcome outcome) {
    static const char *const WORDS[] = {"matches", "differs", "faults", "inconclusive", "unavailable"};
    return WORDS[outcome];
}

const char *tv_trial_sampling(TvArena *arena, const TvTrial *trial) {
    TvText text = {.arena = arena};
    TV_EACH (launch, trial->launches)
        if (launch->sampled_blocks)
            tv_appendf(&text, "%s%s is compared in a sample of %" PRIu64 " of its %s blocks",
                       text.length ? "; " : "", launch->name, launch->sampled_blocks,
                       tv_int_text(arena, (TvInt)launch->grid[0] * launch->grid[1] * launch->grid[2]));
    return text.length ? tv_text_string(&text) : NULL;
}

const char *tv_trial_summary(TvArena *arena, const TvTrialResult *result) {
    if (result->outcome != TV_TRIAL_MATCHES)
        return result->reason;
    const uint64_t *elements = result->elements;
    TvText text = {.arena = arena};
    if (result->sampling)
        tv_appendf(&text, "%s: ", result->sampling);
    tv_appendf(&text, "%" PRIu64 " elements exact", elements[TV_CHECK_EXACT]);
    if (elements[TV_CHECK_CLOSE] > 0)
        tv_appendf(&text,
                   ", %" PRIu64 " within %.2g relative + %.2g absolute (the worst takes %.0f%% of that)",
                   elements[TV_CHECK_CLOSE], result->relative, result->absolute, 100 * result->worst);
    if (elements[TV_CHECK_UNDEFINED] > 0)
        tv_appendf(&text, ", %" PRIu64 " skipped as undefined", elements[TV_CHECK_UNDEFINED]);
    if (elements[TV_CHECK_SCHEDULED] > 0)
        tv_appendf(&text, ", %" PRIu64 " skipped as they depend on the schedule",
                   elements[TV_CHECK_SCHEDULED]);
    if (elements[TV_CHECK_OPAQUE] > 0)
        tv_appendf(&text, ", %" PRIu64 " skipped as they come from a library function",
                   elements[TV_CHECK_OPAQUE]);
    if (elements[TV_CHECK_UNSAMPLED] > 0)
        tv_appendf(&text, ", %" PRIu64 " skipped as outside the sample", elements[TV_CHECK_UNSAMPLED]);
    tv_appendf(&text, "; all else untouched; ");
    if (result->repeats_compared)
        tv_appendf(&text, "repeats agree bit for bit");
    else
        tv_appendf(&text, "%d runs each match, but may differ in their last bits", result->runs);
    if (result->overlap)
        tv_appendf(&text, "; %s", result->overlap);
    return tv_text_string(&text);
}
