/* Triton's lane orders, for two executions. */
#include <stdlib.h>

#include "runner/cpu/operations.h"
#include "runner/race/detector.h"

struct TvSortedStripe {
    const TvStripe *stripe;
    int64_t low;
    int64_t reach; /* the end of this one or of an earlier one in its buffer, whichever is further */
};

static int64_t last_bit(const TvStripe *stripe) {
    return stripe->bit + (stripe->count - 1) * stripe->step;
}

static int compare_places(const TvSortedStripe *sorted, const TvBuffer *buffer, int64_t bit) {
    uintptr_t own = (uintptr_t)sorted->stripe->buffer, other = (uintptr_t)buffer;
    return own != other ? (own > other) - (own < other) : (sorted->low > bit) - (sorted->low < bit);
}

static int compare_stripes(const void *a, const void *b) {
    const TvSortedStripe *other = b;
    return compare_places(a, other->stripe->buffer, other->low);
}

static const TvSortedStripe *sort_stripes(TvMachine *machine, const TvExecution *load) {
    TvSortedStripe *sorted = tv_memory_take(&machine->memory, load->stripes.count, sizeof *sorted);
    for (size_t i = 0; i < load->stripes.count; i++) {
        const TvStripe *stripe = &load->stripes.items[i];
        sorted[i] =
            (TvSortedStripe){stripe, (int64_t)tv_min(stripe->bit, last_bit(stripe)),
                             (int64_t)tv_max(stripe->bit, last_bit(stripe)) + tv_access_width(load->op)};
    }
    qsort(sorted, load->stripes.count, sizeof *sorted, compare_stripes);
    for (size_t i = 1; i < load->stripes.count; i++)
        if (sorted[i].stripe->buffer == sorted[i - 1].stripe->buffer && sorted[i].reach < sorted[i - 1].reach)
            sorted[i].reach = sorted[i - 1].reach;
    return sorted;
}

static bool applies(const TvLaneOrder *order, const TvExecution *load, const TvExecution *write) {
    bool is_met = order->load == load->op && load->ordinal == write->ordinal;
    for (size_t i = 0; is_met && i < order->loops; i++)
        is_met = load->iterations.items[i] == write->iterations.items[i];
    return is_met;
}

bool tv_has_lane_order(const TvExecution *load, const TvExecution *write) {
    TV_EACH (order, write->op->lane_orders)
        if (applies(order, load, write))
            return true;
    return false;
}

static uint32_t from_bit(const TvOp *op, uint32_t lane, int axis, int shift) {
    const TvType *type = op->roles.target->type;
    while (++axis < type->rank)
        shift += __builtin_ctzll((uint64_t)type->shape[axis]);
    return lane >> shift;
}

static bool are_ordered(const TvExecution *load, uint32_t load_lane, const TvExecution *write,
                        uint32_t lane) {
    TV_EACH (order, write->op->lane_orders) {
        if (!applies(order, load, write))
            continue;
        uint32_t difference = 0;
        TV_EACH (field, order->fields)
            difference |= (from_bit(load->op, load_lane, field->load_axis, field->load_shift) ^
                           from_bit(write->op, lane, field->write_axis, field->write_shift)) &
                          ((UINT32_C(1) << field->bits) - 1);
        if (!difference)
            return true;
    }
    return false;
}

/* The places in the stripe, from `first` up to `end`, that may cover the bit. */
static void near_places(const TvStripe *stripe, int64_t bit, int width, int64_t *first, int64_t *end) {
    int64_t step = llabs(stripe->step);
    int64_t distance = stripe->step < 0 ? stripe->bit + width - 1 - bit : bit - stripe->bit;
    *first = step && distance >= width ? (distance - width) / step + 1 : 0;
    *end = step && distance / step < stripe->count ? distance / step + 1 : stripe->count;
}

/* Counts the lanes below `limit` that cover the bit, and lowers the limit to any that is not ordered. */
static int count_covering(TvMachine *machine, const TvExecution *load, const TvExecution *write,
                          uint32_t lane, const TvBuffer *buffer, int64_t bit, uint32_t *limit) {
    const int width = tv_access_width(load->op);
    size_t low = 0;
    for (size_t high = load->stripes.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_places(&load->sorted[middle], buffer, bit) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    int count = 0;
    while (low-- > 0 && load->sorted[low].stripe->buffer == buffer && load->sorted[low].reach > bit) {
        const TvStripe *stripe = load->sorted[low].stripe;
        int64_t place, end;
        machine->work++;
        for (near_places(stripe, bit, width, &place, &end); place < end; place++, machine->work++) {
            uint32_t own = stripe->lane + (uint32_t)place;
            if ((uint64_t)(bit - stripe->bit - place * stripe->step) >= (uint64_t)width || own >= *limit)
                continue;
            if (are_ordered(load, own, write, lane))
                count++;
            else
                *limit = own;
        }
    }
    return count;
}

int tv_first_unordered_lane(TvMachine *machine, const TvExecution *load, const TvExecution *write,
                            uint32_t lane, const TvBuffer *buffer, int64_t bit) {
    if (!load->sorted)
        ((TvExecution *)load)->sorted = sort_stripes(machine, load);
    uint32_t limit = UINT32_MAX;
    count_covering(machine, load, write, lane, buffer, bit, &limit);
    return limit == UINT32_MAX ? TV_ALL_ORDERED
                               : count_covering(machine, load, write, lane, buffer, bit, &limit);
}
