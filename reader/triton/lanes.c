/* Which lanes of a load each lane of a write is computed from, on every path: choice 6 in docs/triton.md.
 * Sizes are powers of two, so a lane is a string of bits, and rearranging a tile only moves them. Whatever is
 * not followed orders nothing. */
#include <string.h>

#include "reader/triton/kernel.h"

enum { LANE_BITS = 24, MAX_TIES = 4, FREE = -1, MAX_STEPS = 20000000 };

/* A lane of a value depends on every lane of the source whose bit i is its own bit `to[i]`, for each i that
 * is not FREE. */
typedef struct {
    int8_t to[LANE_BITS];
} Tie;

typedef struct {
    Tie items[MAX_TIES];
    int count;
} Ties;

typedef struct {
    TvArena *arena;
    const TvTritonSource *source;
    size_t *steps;
    Ties *ties; /* by value */
    const TvValue *origin;
} LaneFlow;

static int bits_of(int64_t size) {
    return __builtin_ctzll((uint64_t)size);
}

/* The place of an axis's lowest bit; for axis -1, the number of bits. */
static int shift_of(const TvType *type, int axis) {
    int shift = 0;
    while (++axis < type->rank)
        shift += bits_of(type->shape[axis]);
    return shift;
}

static Tie identity(int bits) {
    Tie tie;
    for (int i = 0; i < LANE_BITS; i++)
        tie.to[i] = (int8_t)(i < bits ? i : FREE);
    return tie;
}

static bool implies(const Ties *ties, const Tie *tie) {
    for (int i = 0; i < ties->count; i++) {
        int bit = 0;
        while (bit < LANE_BITS && (ties->items[i].to[bit] == FREE || ties->items[i].to[bit] == tie->to[bit]))
            bit++;
        if (bit == LANE_BITS)
            return true;
    }
    return false;
}

static void add(Ties *ties, Tie tie) {
    if (implies(ties, &tie))
        return;
    Ties kept = {{tie}, 1};
    for (int i = 0; i < ties->count && kept.count < MAX_TIES; i++)
        if (!implies(&(Ties){{tie}, 1}, &ties->items[i]))
            kept.items[kept.count++] = ties->items[i];
    *ties = kept;
}

/* Keeps what both imply. Returns whether that is less than before. */
static bool meet(Ties *ties, const Ties *other) {
    Ties both = {0};
    bool is_less = false;
    for (int i = 0; i < ties->count; i++)
        if (implies(other, &ties->items[i]))
            add(&both, ties->items[i]);
        else
            is_less = true;
    for (int i = 0; i < other->count; i++)
        if (implies(ties, &other->items[i]))
            add(&both, other->items[i]);
    *ties = both;
    return is_less;
}

enum { LOST = -2 };

/* The result's axis that an operand's axis becomes. FREE where each lane of the result takes all of it. */
static int axis_after(const LaneFlow *flow, const TvOp *op, size_t position, int axis) {
    int rank = tv_operand(op, position)->type->rank;
    switch (op->code) {
    case TV_OP_BROADCAST: return axis;
    case TV_OP_REDUCE: return axis == op->attributes.dim ? FREE : axis - (axis > op->attributes.dim);
    case TV_OP_MMAF:
    case TV_OP_MMAI: return position < 2 && axis == rank - 1 - (int)position ? FREE : axis;
    case TV_OP_CAT:
    case TV_OP_EXTRACT:
        return !tv_has_mark(flow->source, op, TV_MARK_PAIRS) ? LOST : axis == rank - 1 ? FREE : axis;
    case TV_OP_PERMUTE:
        for (int to = 0; to < rank; to++)
            if (op->attributes.permutation[to] == axis)
                return to;
        return LOST;
    default: return LOST;
    }
}

/* Where each bit of an operand's lane is in the result's. False if that is not known. */
static bool find_moves(const LaneFlow *flow, const TvOp *op, size_t position, Tie *moves) {
    const TvType *from = tv_operand(op, position)->type, *to = tv_result(op, 0)->type;
    *moves = identity(LANE_BITS);
    switch (op->code) {
    case TV_OP_ARBITRARY: return false;
    case TV_OP_OPAQUE:
        return tv_has_mark(flow->source, op, TV_MARK_ELEMENTWISE) && from->rank == to->rank &&
               !memcmp(from->shape, to->shape, (size_t)to->rank * sizeof *to->shape);
    case TV_OP_BROADCAST:
    case TV_OP_REDUCE:
    case TV_OP_MMAF:
    case TV_OP_MMAI:
    case TV_OP_CAT:
    case TV_OP_EXTRACT:
    case TV_OP_PERMUTE: break;
    default: return tv_op_effect(op->code) == TV_EFFECT_PURE || op->code == TV_OP_LOAD_PTR_TKO;
    }
    for (int axis = 0; axis < from->rank; axis++) {
        int after = axis_after(flow, op, position, axis);
        if (after == LOST)
            return false;
        for (int bit = 0; bit < bits_of(from->shape[axis]); bit++)
            moves->to[shift_of(from, axis) + bit] =
                (int8_t)(after == FREE ? FREE : shift_of(to, after) + bit);
    }
    return true;
}

static Ties computed(const LaneFlow *flow, const TvOp *op) {
    Ties found = {0};
    for (size_t position = 0; position < op->operands.count; position++) {
        const Ties *ties = &flow->ties[tv_operand(op, position)->id];
        Tie moves;
        if (!ties->count || !find_moves(flow, op, position, &moves))
            continue;
        for (int i = 0; i < ties->count; i++) {
            Tie tie = ties->items[i];
            for (int bit = 0; bit < LANE_BITS; bit++)
                tie.to[bit] = (int8_t)(tie.to[bit] == FREE ? FREE : moves.to[tie.to[bit]]);
            add(&found, tie);
        }
    }
    return found;
}

static bool holds_origin(const LaneFlow *flow, const TvRegion *region) {
    const TvOp *op = flow->origin->op;
    while (op && op->parent != region)
        op = tv_enclosing_op(op);
    return op != NULL;
}

static bool is_exhausted(const LaneFlow *flow) {
    return *flow->steps > MAX_STEPS;
}

static void flow_through(LaneFlow *flow, const TvRegion *region);

static Ties *handed_on(const LaneFlow *flow, const TvOp *terminator, size_t position) {
    return &flow->ties[tv_operand(terminator, position)->id];
}

/* Where the load is in one branch, the other makes no load to wait for. */
static void flow_through_if(LaneFlow *flow, const TvOp *op) {
    bool is_first = true;
    for (size_t side = 0; side < 2; side++)
        flow_through(flow, op->regions.items[side]);
    for (size_t side = 0; side < 2; side++) {
        const TvOp *end = tv_terminator(op->regions.items[side]);
        if (end->code != TV_OP_YIELD || holds_origin(flow, op->regions.items[1 - side]))
            continue;
        for (size_t i = 0; i < op->results.count; i++)
            if (is_first)
                flow->ties[tv_result(op, i)->id] = *handed_on(flow, end, i);
            else
                meet(&flow->ties[tv_result(op, i)->id], handed_on(flow, end, i));
        is_first = false;
    }
}

static const TvValue *carried(const TvOp *loop, size_t position) {
    return loop->regions.items[0]->arguments.items[tv_first_carried(loop) + position];
}

static LaneFlow new_flow(const LaneFlow *like, const TvValue *origin, TvArena *arena) {
    size_t count = like->source->function->value_count;
    *like->steps += count;
    LaneFlow flow = {arena, like->source, like->steps, TV_NEW_ARRAY(arena, Ties, count), origin};
    add(&flow.ties[origin->id], identity(shift_of(origin->type, -1)));
    return flow;
}

/* Whether each lane of a carried value is computed from what it was an iteration before. */
static bool accumulates(const LaneFlow *flow, const TvOp *loop, size_t position) {
    const TvRegion *body = loop->regions.items[0];
    TvArena *arena = tv_arena_new();
    LaneFlow inner = new_flow(flow, carried(loop, position), arena);
    flow_through(&inner, body);
    Tie same = identity(shift_of(inner.origin->type, -1));
    bool is_kept = implies(handed_on(&inner, tv_terminator(body), position), &same);
    tv_arena_free(arena);
    return is_kept;
}

/* A result depends on a load in the loop if it does so for every iteration. */
static void flow_through_loop(LaneFlow *flow, const TvOp *loop) {
    const TvRegion *body = loop->regions.items[0];
    const TvOp *end = tv_terminator(body);
    size_t count = loop->operands.count - tv_first_initial(loop);
    bool has_origin = holds_origin(flow, body);
    for (size_t i = 0; i < count; i++)
        flow->ties[carried(loop, i)->id] = flow->ties[tv_operand(loop, tv_first_initial(loop) + i)->id];
    for (bool is_less = true; is_less && !is_exhausted(flow);) {
        flow_through(flow, body);
        is_less = false;
        for (size_t i = 0; i < count; i++)
            is_less |= meet(&flow->ties[carried(loop, i)->id], handed_on(flow, end, i));
    }
    for (size_t i = 0; i < count && loop->code == TV_OP_FOR && !is_exhausted(flow); i++) {
        const Ties *last = handed_on(flow, end, i);
        bool is_gathered = has_origin && last->count && accumulates(flow, loop, i);
        flow->ties[tv_result(loop, i)->id] = is_gathered ? *last : flow->ties[carried(loop, i)->id];
    }
}

static void flow_through(LaneFlow *flow, const TvRegion *region) {
    TV_EACH (at, region->ops) {
        const TvOp *op = *at;
        *flow->steps += 1 + op->operands.count;
        if (is_exhausted(flow))
            return;
        if (op->code == TV_OP_IF) {
            flow_through_if(flow, op);
        } else if (tv_is_loop(op)) {
            flow_through_loop(flow, op);
        } else if (op->results.count && op != flow->origin->op) {
            Ties ties = computed(flow, op);
            TV_EACH (result, op->results)
                flow->ties[(*result)->id] = ties;
        }
    }
}

/* The axis that has a bit of the lane. The bit becomes its place in that axis. */
static int axis_of(const TvType *type, int *bit) {
    int axis = type->rank - 1;
    for (; *bit >= bits_of(type->shape[axis]); axis--)
        *bit -= bits_of(type->shape[axis]);
    return axis;
}

static size_t shared_loops(const TvOp *a, const TvOp *b) {
    size_t count = 0;
    for (a = tv_enclosing_op(a); a; a = tv_enclosing_op(a))
        for (const TvOp *outer = b; outer && tv_is_loop(a); outer = tv_enclosing_op(outer))
            count += outer == a;
    return count;
}

static TvLaneOrder order_of(TvArena *arena, const TvOp *load, const TvOp *write, const Tie *tie,
                            bool is_unsure) {
    TvLaneOrder order = {.load = load, .loops = shared_loops(load, write), .is_unsure = is_unsure};
    for (int bit = 0; bit < LANE_BITS; bit++) {
        if (tie->to[bit] == FREE)
            continue;
        TvLaneField field = {.load_shift = bit, .write_shift = tie->to[bit], .bits = 1};
        field.load_axis = axis_of(load->roles.target->type, &field.load_shift);
        field.write_axis = axis_of(write->roles.target->type, &field.write_shift);
        TvLaneField *last = order.fields.count ? &order.fields.items[order.fields.count - 1] : NULL;
        if (last && last->load_axis == field.load_axis && last->write_axis == field.write_axis &&
            last->load_shift + last->bits == field.load_shift &&
            last->write_shift + last->bits == field.write_shift)
            last->bits++;
        else
            TV_PUSH(arena, order.fields, field);
    }
    return order;
}

/* A write's pointers, mask and value have one layout, so any of them will do. */
static void add_orders(const LaneFlow *flow, const TvOpThreads *threads, TvArena *arena,
                       TvLaneOrders *orders) {
    const TvOps *ops = &flow->source->function->ops;
    for (size_t index = flow->origin->op->index + 1; index < ops->count; index++) {
        const TvOp *write = ops->items[index];
        if (!tv_op_is_access(write) || !tv_writes(write))
            continue;
        Ties ties = {0};
        if (threads->is_like_store && write->code == TV_OP_STORE_PTR_TKO &&
            write->roles.target == flow->origin->op->roles.target)
            ties = flow->ties[flow->origin->id];
        TV_EACH (operand, write->operands)
            for (int i = 0; i < flow->ties[(*operand)->id].count; i++)
                add(&ties, flow->ties[(*operand)->id].items[i]);
        *flow->steps += (size_t)ties.count * LANE_BITS;
        for (int i = 0; i < ties.count; i++)
            TV_PUSH(arena, orders[index],
                    order_of(arena, flow->origin->op, write, &ties.items[i], threads->may_use_copies));
    }
}

const TvLaneOrders *tv_find_lane_orders(TvArena *arena, const TvTritonSource *source,
                                        const TvOpThreads *threads) {
    const TvFunction *function = source->function;
    TvLaneOrders *orders = TV_NEW_ARRAY(arena, TvLaneOrders, function->ops.count);
    size_t steps = 0;
    LaneFlow all = {.source = source, .steps = &steps};
    TV_EACH (op, function->ops) {
        if (!tv_op_is_access(*op) || !tv_loaded_value(*op) || threads[(*op)->index].has_live_copies ||
            is_exhausted(&all))
            continue;
        LaneFlow flow = new_flow(&all, tv_loaded_value(*op), tv_arena_new());
        flow_through(&flow, function->body);
        if (!is_exhausted(&flow))
            add_orders(&flow, &threads[(*op)->index], arena, orders);
        tv_arena_free(flow.arena);
    }
    return orders;
}
