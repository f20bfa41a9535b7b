#include "model/shorthand.h"

#include <stdlib.h>

#include "model/overlap.h"

enum { MAX_SCANNED = 1 << 24 }; /* elements that an argument does not list itself */

static const TvEvaluation not_given = {TV_NOT_GIVEN, 0, "the contents are not known"};
static const TvEvaluation too_many = {TV_UNDETERMINED, 0, "there are too many elements to look at"};

static const TvAllocation *allocation_of(const TvContents *contents, const TvPlacement *array) {
    return &contents->storage->allocations.items[array->allocation];
}

static const char *name_of(const TvContents *contents, const TvPlacement *array) {
    return tv_place_name(contents->arena, contents->storage->problem, array->place);
}

static bool lies_within(const TvPlacement *a, const TvPlacement *b) {
    if (a->scalar != b->scalar)
        return false;
    if (b->is_contiguous)
        return b->offset <= a->offset && a->offset + a->size <= b->offset + b->size;
    return a->offset == b->offset && tv_same_geometry(a->argument, b->argument);
}

static bool is_known(const TvContents *contents, const TvPlacement *array) {
    if (!contents->recorded || contents->storage->launch->seed == 0 || tv_gives_contents(array->argument))
        return true;
    TV_EACH (member, allocation_of(contents, array)->members)
        if (tv_gives_contents((*member)->argument) && lies_within(array, *member))
            return true;
    return false;
}

static bool is_zero(const TvInitialElement *element) {
    return element->value.integer == 0 && !element->pointee;
}

/* Any numbering serves in which allocations are aligned, far apart and not at zero. */
static TvInt address_of(const TvPlacement *array) {
    return (TvInt)(array->allocation + 1) * tv_power_of_two(62) + array->offset;
}

/* Where other types share the storage, only zeros are the same in all of them. */
static TvEvaluation read_mixed(const TvContents *contents, const TvPlacement *array, int64_t start) {
    for (int bit = 0; bit < tv_scalar_storage_bits(array->scalar); bit += 4) {
        TvInitialElement part = tv_initial_element(contents->storage, array->allocation, start + bit);
        if (!is_zero(&part))
            return (TvEvaluation){TV_UNDETERMINED, 0, "arrays of different types share the storage"};
    }
    return tv_evaluated(0);
}

static bool is_mixed(const TvContents *contents, const TvPlacement *array) {
    TV_EACH (member, allocation_of(contents, array)->members)
        if ((*member)->scalar != array->scalar)
            return true;
    return false;
}

static TvEvaluation integer_of(const TvContents *contents, const TvPlacement *array, TvNumber value) {
    bool is_unsigned = contents->storage->problem->params.items[array->place.param].is_unsigned;
    return tv_evaluated(tv_integer_value(value.integer, array->scalar, is_unsigned));
}

static TvEvaluation read_known_cell(const TvContents *contents, const TvPlacement *array, int64_t position) {
    const TvCell *cell = tv_find_cell(array->argument->known.items, array->argument->known.count, position);
    return cell ? integer_of(contents, array, cell->value) : not_given;
}

TvEvaluation tv_read_element(const TvContents *contents, const TvPlacement *array, int64_t position) {
    if (!is_known(contents, array))
        return read_known_cell(contents, array, position);
    return tv_read_at_distance(
        contents, array, array->is_contiguous ? position : tv_element_offset(array->argument, position));
}

TvEvaluation tv_read_at_distance(const TvContents *contents, const TvPlacement *array, int64_t distance) {
    bool is_in_gap = contents->recorded && !array->is_contiguous && array->argument->values.count > 0 &&
                     !tv_find_cell(array->scattered.items, array->scattered.count, distance);
    if (is_in_gap || !is_known(contents, array))
        return not_given;
    int64_t bit = array->offset * 8 + distance * tv_scalar_storage_bits(array->scalar);
    TvInitialElement element = tv_initial_element(contents->storage, array->allocation, bit);
    if (element.scalar != array->scalar || (array->argument->values.count == 0 && is_mixed(contents, array)))
        return read_mixed(contents, array, bit);
    if (element.pointee)
        return tv_evaluated(address_of(element.pointee));
    if (!tv_scalar_is_integer(array->scalar))
        return tv_evaluated(!is_zero(&element));
    return integer_of(contents, array, element.value);
}

typedef struct {
    TvInt value;
    int64_t position;
} Sample;

typedef TV_LIST(Sample) Samples;

/* Whether its cells are all that is not zero in it. */
static bool is_sparse(const TvContents *contents, const TvPlacement *array) {
    const TvAllocation *allocation = allocation_of(contents, array);
    TV_EACH (member, allocation->members)
        if (*member != array && tv_gives_contents((*member)->argument))
            return false;
    const TvArgument *argument = array->argument;
    return !allocation->is_seeded && argument->values.count == 0 && argument->items.count == 0 &&
           (argument->cells.count == 0 || tv_self_overlap(argument) == TV_APART);
}

/* The elements in order. Of a run of zeros between cells two are enough: they repeat, and they do not rise.
 */
static TvEvaluation sample(const TvContents *contents, TvArena *arena, const TvPlacement *array,
                           Samples *samples) {
    const TvArgument *argument = array->argument;
    int64_t count = tv_element_count(argument);
    bool sparse = is_sparse(contents, array);
    if (count > 0 && !is_known(contents, array))
        return not_given;
    if (!sparse && count > MAX_SCANNED && argument->values.count == 0)
        return too_many;
    size_t cell = 0;
    int zeros = 0;
    for (int64_t position = 0; position < count; position++) {
        TvEvaluation element = tv_read_element(contents, array, position);
        if (element.status != TV_EVALUATED)
            return element;
        TV_PUSH(arena, *samples, (Sample){element.value, position});
        if (!sparse)
            continue;
        int64_t next = cell < argument->cells.count ? argument->cells.items[cell].position : count;
        if (position == next) {
            cell++;
            zeros = 0;
        } else if (++zeros == 2) {
            position = next - 1;
        }
    }
    return tv_evaluated(1);
}

static int compare_samples(const void *a, const void *b) {
    const Sample *left = a;
    const Sample *right = b;
    if (left->value != right->value)
        return left->value < right->value ? -1 : 1;
    return (left->position > right->position) - (left->position < right->position);
}

static TvEvaluation judge_samples(const TvContents *contents, TvExprKind kind, Samples samples) {
    if (kind == TV_EXPR_DISTINCT && samples.count > 0)
        qsort(samples.items, samples.count, sizeof(Sample), compare_samples);
    for (size_t i = 0; i < samples.count; i++) {
        const Sample *at = &samples.items[i];
        const char *note = NULL;
        if (kind == TV_EXPR_ZEROED && at->value != 0)
            note = tv_format(contents->arena, "element %lld is not zero", (long long)at->position);
        if (kind == TV_EXPR_DISTINCT && i > 0 && at[-1].value == at->value)
            note =
                tv_format(contents->arena, "elements %lld and %lld are both %s", (long long)at[-1].position,
                          (long long)at->position, tv_int_text(contents->arena, at->value));
        if (kind == TV_EXPR_ASCENDING && i > 0 && at[-1].value > at->value)
            note = tv_format(contents->arena, "it falls at element %lld", (long long)at->position);
        if (note)
            return (TvEvaluation){TV_EVALUATED, 0, note};
    }
    return tv_evaluated(1);
}

static TvEvaluation scan(const TvContents *contents, TvExprKind kind, const TvPlacement *array,
                         int64_t *work) {
    TvArena *scratch = tv_arena_new();
    Samples samples = {0};
    TvEvaluation result = sample(contents, scratch, array, &samples);
    if (result.status == TV_EVALUATED)
        result = judge_samples(contents, kind, samples);
    *work += (int64_t)samples.count;
    tv_arena_free(scratch);
    return result;
}

static TvEvaluation allocation_is_zeroed(const TvContents *contents, const TvPlacement *pointer,
                                         int64_t *work) {
    const TvAllocation *allocation = allocation_of(contents, pointer);
    if (allocation->is_seeded)
        return not_given;
    TV_EACH (member, allocation->members) {
        if (!is_known(contents, *member))
            return not_given;
        if (!tv_gives_contents((*member)->argument))
            continue;
        TvEvaluation zeroed =
            (*member)->is_list ? tv_evaluated(0) : scan(contents, TV_EXPR_ZEROED, *member, work);
        if (zeroed.status != TV_EVALUATED || zeroed.value == 0)
            return zeroed;
    }
    return tv_evaluated(1);
}

static TvEvaluation items_are_disjoint(const TvContents *contents, const TvPlacement *list, int64_t *work) {
    const TvArgument *argument = list->argument;
    if (!list->is_list && argument->items.count == 0 && tv_element_count(argument) > 0)
        return (TvEvaluation){TV_NOT_GIVEN, 0, "what the table points to is not known"};
    if (!list->is_list && argument->items.count > 0 && tv_self_overlap(argument) != TV_APART)
        return (TvEvaluation){TV_EVALUATED, 0, "the table overlaps itself"};
    TvEvaluation result = tv_evaluated(1);
    for (size_t i = 0; i < argument->items.count; i++) {
        const TvPlacement *item = &list->items[i];
        TV_EACH (other, allocation_of(contents, item)->members) {
            ++*work;
            /* A table names whole allocations. */
            TvOverlap overlap = list->is_list ? tv_overlap(item, *other) : TV_OVERLAPPING;
            if (*other == item || overlap == TV_APART)
                continue;
            if (overlap == TV_OVERLAPPING)
                return (TvEvaluation){TV_EVALUATED, 0,
                                      tv_format(contents->arena, "`%s` shares storage with `%s`",
                                                name_of(contents, item), name_of(contents, *other))};
            result = too_many;
        }
    }
    return result;
}

TvEvaluation tv_evaluate_shorthand(const TvContents *contents, TvExprKind kind, const TvPlacement *array,
                                   int64_t *work) {
    const TvParam *param = &contents->storage->problem->params.items[array->place.param];
    if (kind == TV_EXPR_CONTIGUOUS)
        return tv_evaluated(array->is_contiguous);
    if (kind == TV_EXPR_DISJOINT)
        return items_are_disjoint(contents, array, work);
    if (kind == TV_EXPR_ZEROED && param->kind == TV_PARAM_POINTER)
        return allocation_is_zeroed(contents, array, work);
    /* The prover takes such a pointer's elements to ascend by their offsets. */
    if (kind == TV_EXPR_ASCENDING && param->kind == TV_PARAM_POINTER && !array->is_contiguous &&
        tv_has_flat_length(contents->storage->problem, array->place.param))
        return (TvEvaluation){TV_UNDEFINED, 0,
                              "it is not contiguous, so its elements are not in the order of their offsets"};
    return scan(contents, kind, array, work);
}
