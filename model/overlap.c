#include "model/overlap.h"

#include <string.h>

enum { MAX_STEPS = 1 << 18 };

/* `stride` times any integer from `low` to `high`. */
typedef struct {
    TvInt stride, low, high;
    TvInt rest_low, rest_high, rest_gcd; /* of the sum of this term and the later ones */
} Term;

typedef struct {
    Term terms[2 * TV_MAX_RANK + 1]; /* by falling stride, and one of zeros after them */
    int count;
    int steps;
} Sum;

/* Terms of one stride merge: a sum of two ranges is a range. */
static void add_term(Sum *sum, TvInt stride, TvInt low, TvInt high) {
    if (stride == 0 || (low == 0 && high == 0))
        return;
    int at = 0;
    while (at < sum->count && sum->terms[at].stride > stride)
        at++;
    if (sum->terms[at].stride != stride) {
        for (int i = sum->count++; i > at; i--)
            sum->terms[i] = sum->terms[i - 1];
        sum->terms[at] = (Term){.stride = stride};
    }
    sum->terms[at].low += low;
    sum->terms[at].high += high;
}

static TvOverlap search(Sum *sum, int at, TvInt low, TvInt high) {
    const Term *term = &sum->terms[at];
    if (at == sum->count)
        return low <= 0 && 0 <= high ? TV_OVERLAPPING : TV_APART;
    if (tv_ceil_divide(low, term->rest_gcd) > tv_floor_divide(high, term->rest_gcd))
        return TV_APART;
    TvInt first = tv_max(term->low, tv_ceil_divide(low - term[1].rest_high, term->stride));
    TvInt last = tv_min(term->high, tv_floor_divide(high - term[1].rest_low, term->stride));
    for (TvInt factor = first; factor <= last; factor++) {
        if (++sum->steps > MAX_STEPS)
            return TV_MAYBE_OVERLAPPING;
        TvOverlap found = search(sum, at + 1, low - factor * term->stride, high - factor * term->stride);
        if (found != TV_APART)
            return found;
    }
    return TV_APART;
}

static TvOverlap can_lie_between(Sum *sum, TvInt low, TvInt high) {
    for (int i = sum->count - 1; i >= 0; i--) {
        Term *term = &sum->terms[i];
        term->rest_low = term[1].rest_low + term->stride * term->low;
        term->rest_high = term[1].rest_high + term->stride * term->high;
        term->rest_gcd = tv_gcd(term[1].rest_gcd, term->stride);
    }
    return search(sum, 0, low, high);
}

TvOverlap tv_self_overlap(const TvArgument *array) {
    int64_t span = tv_element_span(array);
    if (tv_element_count(array) > span)
        return TV_OVERLAPPING;
    if (span == INT64_MAX)
        return TV_MAYBE_OVERLAPPING;
    TvOverlap result = TV_APART;
    /* The difference of two coordinates, by the first axis on which it is not zero. */
    for (int first = 0; span > 0 && first < array->rank && result != TV_OVERLAPPING; first++) {
        if (array->shape[first] < 2)
            continue;
        Sum sum = {0};
        add_term(&sum, array->stride[first], 1, array->shape[first] - 1);
        for (int axis = first + 1; axis < array->rank; axis++)
            add_term(&sum, array->stride[axis], 1 - array->shape[axis], array->shape[axis] - 1);
        TvOverlap found = can_lie_between(&sum, 0, 0);
        result = found == TV_APART ? result : found;
    }
    return result;
}

/* Adds the position of one of its elements, in bits and with a sign. Returns the bits of an element. */
static TvInt add_array(Sum *sum, const TvPlacement *placement, int sign) {
    if (placement->is_list)
        return (TvInt)placement->size * 8;
    const TvArgument *array = placement->argument;
    TvInt bits = tv_scalar_storage_bits(placement->scalar);
    for (int axis = 0; axis < array->rank; axis++) {
        TvInt end = (TvInt)sign * (array->shape[axis] - 1);
        add_term(sum, bits * array->stride[axis], tv_min(end, 0), tv_max(end, 0));
    }
    return bits;
}

TvOverlap tv_overlap(const TvPlacement *a, const TvPlacement *b) {
    if (a->allocation != b->allocation ||
        tv_max(a->offset, b->offset) >= tv_min(a->offset + a->size, b->offset + b->size))
        return TV_APART;
    Sum sum = {0};
    TvInt a_bits = add_array(&sum, a, 1);
    TvInt b_bits = add_array(&sum, b, -1);
    TvInt distance = ((TvInt)b->offset - a->offset) * 8;
    return can_lie_between(&sum, distance - a_bits + 1, distance + b_bits - 1);
}

bool tv_same_geometry(const TvArgument *a, const TvArgument *b) {
    size_t size = (size_t)a->rank * sizeof a->shape[0];
    return a->rank == b->rank && memcmp(a->shape, b->shape, size) == 0 &&
           memcmp(a->stride, b->stride, size) == 0;
}

bool tv_is_same_array(const TvStorage *storage, const TvPlacement *a, const TvPlacement *b) {
    const TvParam *params = storage->problem->params.items;
    bool has_geometry =
        params[a->place.param].kind != TV_PARAM_POINTER && params[b->place.param].kind != TV_PARAM_POINTER;
    return a->allocation == b->allocation && a->offset == b->offset && !a->is_list && !b->is_list &&
           (!has_geometry || tv_same_geometry(a->argument, b->argument));
}
