/* Views, and the memory that an access touches. */
#include "runner/cpu/operations.h"
#include "runner/race/detector.h"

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

TvInt tv_view_origin(const TvThread *thread, const TvOp *op, int axis) {
    return (TvInt)*tv_lanes(thread, op->roles.indices.items[axis]) * index_unit(op->roles.target->type, axis);
}

static void note_lost(TvThread *thread, const TvOp *op) {
    tv_note_out_of_bounds(thread, op, NULL, 0);
}

static void add_stripe(TvThread *thread, const TvOp *op, TvStripe stripe) {
    TvMachine *machine = thread->machine;
    const int64_t last = stripe.bit + (stripe.count - 1) * stripe.step;
    const int64_t low = (int64_t)tv_min(stripe.bit, last);
    const int64_t high = (int64_t)tv_max(stripe.bit, last);
    if (stripe.buffer->size >= 0 && (low < 0 || high + tv_access_width(op) > 8 * stripe.buffer->size))
        tv_note_out_of_bounds(thread, op, stripe.buffer, low < 0 ? low : high);
    else if (stripe.buffer->kind == TV_BUFFER_INTEGER && !machine->detector)
        note_lost(thread, op);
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
            note_lost(thread, op);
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

/* One axis of a view's tile. Distances are in bits, and stop at TV_FARTHEST_BIT. */
typedef struct {
    uint32_t lanes, count; /* the lanes between neighbours; the places that the shape does not mask */
    int64_t start, step;
    const uint64_t *sparse; /* a gather view's coordinates, each masked by `size` */
    uint64_t size;
} Axis;

typedef struct {
    TvThread *thread;
    const TvOp *op;
    TvBuffer *buffer;
    int rank;
    Axis axes[TV_MAX_RANK];
} Window;

static int64_t distance(TvInt count, TvInt step) {
    const int64_t far = 2 * TV_FARTHEST_BIT;
    return (int64_t)tv_min(tv_min(count, far) * tv_min(step, far), far);
}

static Axis measure_axis(TvThread *thread, const TvOp *op, int axis) {
    const TvType *type = op->roles.target->type;
    const uint64_t *sizes = tv_lanes(thread, op->roles.target) + 1;
    const uint64_t stride = sizes[type->tensor->rank + tensor_axis(type, axis)];
    const bool is_unchecked = op->attributes.inbounds >> axis & 1;
    Axis measured = {.count = (uint32_t)type->shape[axis], .size = sizes[tensor_axis(type, axis)]};
    measured.step = distance(stride, tv_access_width(op));
    if (type->kind == TV_TYPE_GATHER_VIEW && axis == type->sparse_dim) {
        measured.sparse = tv_lanes(thread, op->roles.indices.items[axis]);
        measured.size = is_unchecked ? UINT64_MAX : measured.size;
        return measured;
    }
    TvInt origin = tv_view_origin(thread, op, axis);
    TvInt room = tv_max((TvInt)measured.size - origin, 0);
    if (room == 0 || (is_unchecked && room < measured.count))
        tv_note_view_index(thread, op, axis, room == 0);
    if (!is_unchecked)
        measured.count = (uint32_t)tv_min(measured.count, room);
    measured.start = distance(origin, measured.step);
    return measured;
}

static void add_row(const Window *window, int64_t bit, int64_t step, uint32_t lane, uint32_t count) {
    uint32_t near = count;
    if (!window->buffer || bit >= TV_FARTHEST_BIT)
        near = 0;
    else if (step > 0 && bit + distance(count - 1, step) >= TV_FARTHEST_BIT)
        near = (uint32_t)((TV_FARTHEST_BIT - 1 - bit) / step + 1);
    if (near < count)
        note_lost(window->thread, window->op);
    if (near > 0)
        add_stripe(window->thread, window->op, (TvStripe){window->buffer, bit, step, lane, near});
    window->thread->machine->work += 2;
}

static void trace_axis(const Window *window, int depth, int64_t bit, uint32_t lane) {
    if (depth == window->rank) {
        add_row(window, bit, 0, lane, 1);
        return;
    }
    const Axis *axis = &window->axes[depth];
    if (depth + 1 == window->rank && !axis->sparse) {
        add_row(window, bit + axis->start, axis->step, lane, axis->count);
        return;
    }
    for (uint32_t i = 0; i < axis->count; i++)
        if (!axis->sparse || axis->sparse[i] < axis->size)
            trace_axis(window, depth + 1,
                       bit + axis->start + distance(axis->sparse ? axis->sparse[i] : i, axis->step),
                       lane + i * axis->lanes);
}

static void trace_view(TvThread *thread, const TvOp *op) {
    const TvType *type = op->roles.target->type;
    const uint64_t base = *tv_lanes(thread, op->roles.target);
    Window window = {thread, op, tv_buffer_at(&thread->machine->memory, base), .rank = type->rank};
    uint32_t lanes = 1;
    bool is_empty = false;
    for (int axis = type->rank - 1; axis >= 0; axis--) {
        window.axes[axis] = measure_axis(thread, op, axis);
        window.axes[axis].lanes = lanes;
        lanes *= (uint32_t)type->shape[axis];
        is_empty |= window.axes[axis].count == 0;
    }
    if (!is_empty)
        trace_axis(&window, 0, window.buffer ? bit_of(window.buffer, base) : 0, 0);
}

void tv_find_footprint(TvThread *thread, const TvOp *op) {
    thread->machine->footprint.count = 0;
    if (op->roles.target->type->kind == TV_TYPE_TILE)
        trace_pointers(thread, op);
    else
        trace_view(thread, op);
}
