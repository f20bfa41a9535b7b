/* Views, and the memory that an access touches. */
#include "model/library.h"
#include "runner/cpu/operations.h"
#include "runner/safety/safety.h"

void tv_make_view(TvThread *thread, const TvOp *op) {
    const TvType *type = tv_result(op, 0)->type;
    uint64_t *view = tv_lanes(thread, tv_result(op, 0));
    size_t operand = 0;
    view[0] = *tv_lanes(thread, tv_operand(op, operand++));
    for (int i = 0; i < 2 * type->rank; i++) {
        int64_t extent = i < type->rank ? type->shape[i] : type->strides[i - type->rank];
        view[1 + i] = extent == TV_DYNAMIC ? *tv_lanes(thread, tv_operand(op, operand++)) : (uint64_t)extent;
    }
}

static int tensor_axis(const TvType *view, int axis) {
    return view->dim_map ? (int)view->dim_map[axis] : axis;
}

/* How many elements one more in an index moves the tile. */
static int64_t index_unit(const TvType *view, int axis) {
    switch (view->kind) {
    case TV_TYPE_PARTITION_VIEW: return view->shape[axis];
    case TV_TYPE_STRIDED_VIEW: return view->strides[axis];
    default: return 1;
    }
}

void tv_query_view(TvThread *thread, const TvOp *op) {
    const TvType *type = tv_operand(op, 0)->type;
    const uint64_t *sizes = tv_lanes(thread, tv_operand(op, 0)) + 1;
    for (int axis = 0; axis < (int)op->results.count; axis++) {
        const TvValue *result = tv_result(op, (size_t)axis);
        TvInt size = tv_ceil_divide(sizes[tensor_axis(type, axis)], index_unit(type, axis));
        const bool fits = size < tv_power_of_two(tv_scalar_bits(result->type->scalar));
        *tv_lanes(thread, result) =
            fits ? (uint64_t)size : tv_open_value(&thread->machine->memory, result->type->scalar);
    }
}

static uint64_t view_size(const TvThread *thread, const TvOp *op, int axis) {
    return tv_lanes(thread, op->roles.target)[1 + tensor_axis(op->roles.target->type, axis)];
}

static TvInt exact_origin(const TvThread *thread, const TvOp *op, int axis) {
    return (TvInt)*tv_lanes(thread, op->roles.indices.items[axis]) * index_unit(op->roles.target->type, axis);
}

/* An index outside the index space is undefined in Tile IR. docs/assembler.md has what the assembler makes of
 * it; where that depends on its choices, this is one that touches memory. */
static TvIndexFate fate_of(const TvThread *thread, const TvOp *op, int axis) {
    const TvType *type = op->roles.target->type;
    const TvInt origin = exact_origin(thread, op, axis);
    const int64_t tile = type->shape[axis];
    const int64_t extent = type->tensor->shape[tensor_axis(type, axis)];
    if (op->attributes.inbounds >> axis & 1)
        return origin + tile > view_size(thread, op, axis) ? TV_INDEX_BREAKS_PROMISE : TV_INDEX_VALID;
    if (origin < view_size(thread, op, axis))
        return TV_INDEX_VALID;
    const int64_t step = index_unit(type, axis);
    const bool reduces = tv_is_view_reduction(op);
    if (extent != TV_DYNAMIC && type->kind != TV_TYPE_GATHER_VIEW && extent % step == 0)
        return extent == step && !reduces ? TV_INDEX_DROPPED : TV_INDEX_UNCHECKED;
    if (reduces && tile == 1)
        return TV_INDEX_UNCHECKED;
    return origin < tv_power_of_two(31) ? TV_INDEX_MASKED : TV_INDEX_WRAPS;
}

TvInt tv_view_origin(const TvThread *thread, const TvOp *op, int axis) {
    switch (fate_of(thread, op, axis)) {
    case TV_INDEX_DROPPED: return 0;
    case TV_INDEX_WRAPS: return exact_origin(thread, op, axis) % tv_power_of_two(32);
    default: return exact_origin(thread, op, axis);
    }
}

static void note_lost(TvThread *thread, const TvOp *op, uint32_t lane) {
    tv_note_lost_lane(thread, op, lane);
    tv_halt_outside(thread, op, NULL, 0);
}

static void add_stripe(TvThread *thread, const TvOp *op, TvStripe stripe) {
    TvMachine *machine = thread->machine;
    const int64_t last = stripe.bit + (stripe.count - 1) * stripe.step;
    const int64_t low = (int64_t)tv_min(stripe.bit, last);
    const int64_t high = (int64_t)tv_max(stripe.bit, last);
    if (stripe.buffer->size >= 0 && (low < 0 || high + tv_access_width(op) > 8 * stripe.buffer->size))
        tv_halt_outside(thread, op, stripe.buffer, low < 0 ? low : high);
    else if (stripe.buffer->kind == TV_BUFFER_INTEGER)
        tv_halt_outside(thread, op, NULL, 0);
    TV_PUSH(machine->memory.arena, machine->footprint, stripe);
}

static int64_t bit_of(const TvBuffer *buffer, uint64_t address) {
    return (int64_t)(address - buffer->base) * 8;
}

static void trace_pointers(TvThread *thread, const TvOp *op) {
    const uint64_t *addresses = tv_lanes(thread, op->roles.target);
    const uint64_t *mask = op->roles.mask ? tv_lanes(thread, op->roles.mask) : NULL;
    const uint32_t count = (uint32_t)tv_lane_count(thread, op->roles.target);
    thread->machine->work += count;
    for (uint32_t first = 0, end = 1; first < count; first = end++) {
        if (mask && !mask[first])
            continue;
        TvBuffer *buffer = tv_buffer_at(&thread->machine->memory, addresses[first]);
        if (!buffer) {
            note_lost(thread, op, first);
            continue;
        }
        const uint64_t step = end < count ? addresses[end] - addresses[first] : 0;
        while (end < count && (!mask || mask[end]) && addresses[end] - addresses[end - 1] == step &&
               (addresses[end] ^ addresses[first]) >> TV_WINDOW_BITS == 0)
            end++;
        add_stripe(thread, op,
                   (TvStripe){buffer, bit_of(buffer, addresses[first]),
                              end - first > 1 ? (int64_t)step * 8 : 0, first, end - first});
    }
}

/* One axis of a view's tile. Distances are in bits, and wrap as addresses do. */
typedef struct {
    uint32_t lanes, count; /* the lanes between neighbours; the places that the shape does not mask */
    TvInt start, step;
    const uint64_t *sparse; /* a gather view's coordinates, each masked by `size` */
    uint64_t size;
    TvIndexFault fault;
} TileAxis;

typedef struct {
    TvThread *thread;
    const TvOp *op;
    TvBuffer *buffer;
    int rank;
    TileAxis axes[TV_MAX_RANK];
} Window;

/* start + count * step, modulo 2^64 bytes and nearest to zero. */
static TvInt advanced(TvInt start, TvInt count, TvInt step) {
    const TvInt half = tv_power_of_two(64 + 3 - 1);
    TvInt product = 0;
    (void)__builtin_mul_overflow(count, step, &product); /* its low bits are right all the same */
    return ((start + (product & (2 * half - 1)) + half) & (2 * half - 1)) - half;
}

static bool is_near(TvInt bit) {
    return tv_abs(bit) < TV_FARTHEST_BIT;
}

static TileAxis measure_axis(TvThread *thread, const TvOp *op, int axis) {
    const TvType *type = op->roles.target->type;
    const uint64_t *sizes = tv_lanes(thread, op->roles.target) + 1;
    const uint64_t stride = sizes[type->tensor->rank + tensor_axis(type, axis)];
    const bool is_unchecked = op->attributes.inbounds >> axis & 1;
    TileAxis measured = {.count = (uint32_t)type->shape[axis], .size = sizes[tensor_axis(type, axis)]};
    measured.step = advanced(0, stride, tv_access_width(op));
    measured.fault = (TvIndexFault){.axis = axis, .size = measured.size};
    if (type->kind == TV_TYPE_GATHER_VIEW && axis == type->sparse_dim) {
        measured.sparse = tv_lanes(thread, op->roles.indices.items[axis]);
        const int bits = tv_scalar_bits(op->roles.indices.items[axis]->type->scalar);
        for (uint32_t i = measured.count; i-- > 0;) {
            /* TMA keeps 32 bits of an index. */
            const int64_t index = tv_sign_extend(measured.sparse[i], bits);
            if (measured.sparse[i] >= measured.size &&
                (is_unchecked || index < INT32_MIN || index > INT32_MAX))
                measured.fault = (TvIndexFault){is_unchecked ? TV_INDEX_BREAKS_PROMISE : TV_INDEX_WRAPS, axis,
                                                i, measured.size};
        }
        measured.size = is_unchecked ? UINT64_MAX : measured.size;
        return measured;
    }
    const TvInt origin = tv_view_origin(thread, op, axis);
    measured.fault.fate = fate_of(thread, op, axis);
    if (!is_unchecked && measured.fault.fate != TV_INDEX_UNCHECKED)
        measured.count = (uint32_t)tv_min(measured.count, tv_max((TvInt)measured.size - origin, 0));
    measured.start = advanced(0, origin, measured.step);
    return measured;
}

static void add_row(const Window *window, TvInt bit, TvInt step, uint32_t lane, uint32_t count) {
    window->thread->machine->work += 2;
    if (window->buffer && is_near(bit) && is_near(bit + (count - 1) * step)) {
        add_stripe(window->thread, window->op,
                   (TvStripe){window->buffer, (int64_t)bit, is_near(step) || count > 1 ? (int64_t)step : 0,
                              lane, count});
    } else if (count == 1 || !window->buffer) {
        note_lost(window->thread, window->op, lane);
    } else {
        for (uint32_t i = 0; i < count; i++)
            add_row(window, advanced(bit, i, step), 0, lane + i, 1);
    }
}

static void trace_axis(const Window *window, int depth, TvInt bit, uint32_t lane) {
    if (depth == window->rank) {
        add_row(window, bit, 0, lane, 1);
        return;
    }
    const TileAxis *axis = &window->axes[depth];
    if (depth + 1 == window->rank && !axis->sparse) {
        add_row(window, advanced(bit, 1, axis->start), axis->step, lane, axis->count);
        return;
    }
    for (uint32_t i = 0; i < axis->count; i++)
        if (!axis->sparse || axis->sparse[i] < axis->size)
            trace_axis(window, depth + 1,
                       advanced(bit + axis->start, axis->sparse ? axis->sparse[i] : i, axis->step),
                       lane + i * axis->lanes);
}

static void trace_view(TvThread *thread, const TvOp *op) {
    const TvType *type = op->roles.target->type;
    const uint64_t base = *tv_lanes(thread, op->roles.target);
    Window window = {thread, op, tv_buffer_at(&thread->machine->memory, base), .rank = type->rank};
    uint32_t lanes = 1;
    bool is_empty = false;
    TvIndexFault worst = {0};
    for (int axis = type->rank - 1; axis >= 0; axis--) {
        window.axes[axis] = measure_axis(thread, op, axis);
        window.axes[axis].lanes = lanes;
        lanes *= (uint32_t)type->shape[axis];
        is_empty |= window.axes[axis].count == 0;
        if (window.axes[axis].fault.fate >= worst.fate)
            worst = window.axes[axis].fault;
    }
    if (!is_empty)
        trace_axis(&window, 0, window.buffer ? bit_of(window.buffer, base) : 0, 0);
    if (worst.fate > TV_INDEX_MASKED)
        tv_note_index_fault(thread, op, &worst);
}

TvStripe tv_aim_of(TvThread *thread, const TvOp *op, uint32_t lane) {
    const TvType *type = op->roles.target->type;
    const bool is_view = type->kind != TV_TYPE_TILE;
    const uint64_t address = tv_lanes(thread, op->roles.target)[is_view ? 0 : lane];
    TvStripe place = {tv_buffer_at(&thread->machine->memory, address), .lane = lane, .count = 1};
    TvInt bit = place.buffer ? bit_of(place.buffer, address) : 0;
    for (int axis = type->rank - 1; is_view && axis >= 0; lane /= (uint32_t)type->shape[axis--]) {
        const TileAxis measured = measure_axis(thread, op, axis);
        const uint32_t at = lane % (uint32_t)type->shape[axis];
        bit = advanced(bit + measured.start, measured.sparse ? measured.sparse[at] : at, measured.step);
    }
    place.bit = is_near(bit) ? (int64_t)bit : TV_FARTHEST_BIT;
    return place;
}

void tv_find_footprint(TvThread *thread, const TvOp *op) {
    thread->machine->footprint.count = 0;
    if (op->roles.target->type->kind == TV_TYPE_TILE)
        trace_pointers(thread, op);
    else
        trace_view(thread, op);
    tv_check_elements(thread, op);
}
