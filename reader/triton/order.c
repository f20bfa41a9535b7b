/* Copies a translated kernel, and threads tokens through the copy for all that Triton orders as a whole. */
#include "reader/copy.h"
#include "reader/triton/kernel.h"
#include "reader/triton/triton.h"

/* The tokens that are handed from one operation to the next. NULL is one that holds nothing. */
typedef enum {
    ISSUED,       /* every access so far, but for TMA's writes, which no barrier waits for */
    FENCED,       /* those before the latest barrier */
    ISSUED_READS, /* the same for loads alone: TMA does not see what ordinary stores wrote */
    FENCED_READS,
    FIRST_THREAD, /* the accesses that the first thread makes alone */
    SLOT_COUNT
} Slot;

typedef struct {
    const TvValue *tokens[SLOT_COUNT];
} State;

typedef struct {
    TvBuilder builder;
    const TvTritonSource *source;
    const TvOpThreads *threads;
    const TvLaneOrders *lane_orders;
    const TvValue **values; /* the copies, by value */
    const TvOp **ops;       /* and by operation */
    unsigned *changes;      /* by operation: the slots that it or anything in it changes */
    unsigned slots;         /* those that this kernel needs */
    bool has_several_ctas;
    const TvOp *in_hand;
    State state;
    const State *before_pipeline; /* in a pipelined loop */
} Orderer;

static unsigned awaiting_slots(const TvOp *load, const TvTritonSource *source) {
    return 1U << FENCED | (tv_has_mark(source, load, TV_MARK_DESCRIPTOR) ? 1U << FENCED_READS : 0);
}

static unsigned own_changes(const Orderer *orderer, const TvOp *op) {
    const TvOpThreads *threads = &orderer->threads[op->index];
    unsigned slots =
        threads->barrier_before || threads->barrier_after ? 1U << FENCED | 1U << FENCED_READS : 0;
    if (tv_op_is_access(op))
        slots |= 1U << ISSUED | (tv_writes(op) ? 0 : 1U << ISSUED_READS);
    return slots | (threads->is_first_threads ? 1U << FIRST_THREAD : 0) |
           (threads->is_awaited ? awaiting_slots(op, orderer->source) : 0);
}

static void find_changes(Orderer *orderer) {
    const TvOps *ops = &orderer->source->function->ops;
    bool has_barrier = false, has_descriptor = false;
    for (size_t i = ops->count; i-- > 0;) {
        const TvOp *op = ops->items[i];
        const TvOpThreads *threads = &orderer->threads[i];
        orderer->changes[i] |= own_changes(orderer, op);
        if (tv_enclosing_op(op))
            orderer->changes[tv_enclosing_op(op)->index] |= orderer->changes[i];
        has_barrier |= threads->barrier_before || threads->barrier_after;
        has_descriptor |= tv_has_mark(orderer->source, op, TV_MARK_DESCRIPTOR);
        orderer->slots |= (threads->is_first_threads && tv_writes(op) ? 1U << FIRST_THREAD : 0) |
                          (threads->is_awaited ? awaiting_slots(op, orderer->source) : 0);
    }
    orderer->slots |= (has_barrier ? 1U << ISSUED | 1U << FENCED : 0) |
                      (has_barrier && has_descriptor ? 1U << ISSUED_READS | 1U << FENCED_READS : 0);
    for (size_t i = 0; i < ops->count; i++)
        orderer->changes[i] &= orderer->slots;
}

static TvOp *begin_op(Orderer *orderer, TvOpcode code) {
    TvOp *op = tv_begin_op(&orderer->builder, orderer->in_hand->offset, code);
    op->source = orderer->in_hand->source;
    op->line = orderer->in_hand->line;
    op->column = orderer->in_hand->column;
    return op;
}

static const TvValue *add_token(Orderer *orderer, TvOp *op) {
    return tv_add_result(&orderer->builder, op, tv_token_type(&orderer->builder));
}

static const TvValue *joined(Orderer *orderer, const TvValue *a, const TvValue *b) {
    if (!a || !b || a == b)
        return a ? a : b;
    TvOp *op = begin_op(orderer, TV_OP_JOIN_TOKENS);
    tv_add_operand(&orderer->builder, op, a);
    tv_add_operand(&orderer->builder, op, b);
    return add_token(orderer, op);
}

static void take_in(Orderer *orderer, Slot slot, const TvValue *token) {
    if (orderer->slots >> slot & 1)
        orderer->state.tokens[slot] = joined(orderer, orderer->state.tokens[slot], token);
}

static void pass_barrier(State *state) {
    state->tokens[FENCED] = state->tokens[ISSUED];
    state->tokens[FENCED_READS] = state->tokens[ISSUED_READS];
}

/* Makes the tokens that are about to be operands. */
static void fill_slots(Orderer *orderer, unsigned slots) {
    for (Slot slot = 0; slot < SLOT_COUNT; slot++)
        if (slots >> slot & 1 && !orderer->state.tokens[slot])
            orderer->state.tokens[slot] = add_token(orderer, begin_op(orderer, TV_OP_MAKE_TOKEN));
}

/* They are numbered after the values in the operation's regions, as the other readers do it. */
static void copy_results(Orderer *orderer, const TvOp *op, TvOp *copy) {
    TV_EACH (result, op->results)
        orderer->values[(*result)->id] = tv_add_result(&orderer->builder, copy, (*result)->type);
}

static TvOp *copy_op(Orderer *orderer, const TvOp *op, unsigned passed_slots) {
    fill_slots(orderer, passed_slots);
    TvOp *copy = tv_begin_op_like(&orderer->builder, op, orderer->values);
    for (Slot slot = 0; slot < SLOT_COUNT; slot++)
        if (passed_slots >> slot & 1)
            tv_add_operand(&orderer->builder, copy, orderer->state.tokens[slot]);
    if (!op->regions.count)
        copy_results(orderer, op, copy);
    orderer->ops[op->index] = copy;
    return copy;
}

static void copy_access(Orderer *orderer, const TvOp *op) {
    const TvOpThreads *threads = &orderer->threads[op->index];
    bool is_tma = tv_has_mark(orderer->source, op, TV_MARK_DESCRIPTOR);
    const State *seen =
        orderer->before_pipeline && !tv_writes(op) ? orderer->before_pipeline : &orderer->state;
    const TvValue *input = seen->tokens[is_tma ? FENCED_READS : FENCED];
    if (threads->is_first_threads)
        input = joined(orderer, input, seen->tokens[FIRST_THREAD]);
    TvOp *copy = copy_op(orderer, op, 0);
    copy->roles.token = input;
    copy->escapes_barriers = is_tma || orderer->has_several_ctas;
    if (orderer->has_several_ctas)
        copy->remark = "with num_ctas above 1, a barrier holds only part of the program";
    else if (is_tma)
        copy->remark = "a barrier does not order a descriptor's access with a write, since TMA works apart "
                       "from the threads";
    else if (threads->has_live_copies || threads->may_use_copies)
        copy->remark =
            "each warp loads a small tile or a scalar for itself, so a slow warp can see the new value";
    else if (seen != &orderer->state)
        copy->remark = "the loop may be pipelined, which makes its loads some iterations early";
    if (input)
        tv_add_operand(&orderer->builder, copy, input);
    TV_EACH (order, orderer->lane_orders[op->index]) {
        TvLaneOrder own = {orderer->ops[order->load->index], order->loops, {0}, order->is_unsure};
        TV_EACH (field, order->fields)
            TV_PUSH(orderer->builder.arena, own.fields, *field);
        TV_PUSH(orderer->builder.arena, copy->lane_orders, own);
    }
    const TvValue *output = tv_result(copy, copy->results.count - 1);
    if (!is_tma || !tv_writes(op))
        take_in(orderer, ISSUED, output);
    if (!tv_writes(op))
        take_in(orderer, ISSUED_READS, output);
    if (threads->is_awaited)
        take_in(orderer, FENCED, output);
    if (threads->is_awaited && is_tma)
        take_in(orderer, FENCED_READS, output);
    if (threads->is_first_threads)
        take_in(orderer, FIRST_THREAD, output);
}

static void copy_region(Orderer *orderer, const TvRegion *region, unsigned carried_slots);

static void copy_owner(Orderer *orderer, const TvOp *op) {
    unsigned slots = tv_is_fold(op) ? 0 : orderer->changes[op->index], carried = tv_is_loop(op) ? slots : 0;
    fill_slots(orderer, slots);
    TvOp *copy = copy_op(orderer, op, carried);
    const State before = orderer->state, *outer_pipeline = orderer->before_pipeline;
    if (orderer->threads[op->index].is_pipelined && !outer_pipeline)
        orderer->before_pipeline = &before;
    TV_EACH (region, op->regions) {
        TvRegion *outer = tv_begin_region(&orderer->builder, copy);
        orderer->state = before;
        copy_region(orderer, *region, carried);
        tv_end_region(&orderer->builder, op->offset, outer);
    }
    orderer->before_pipeline = outer_pipeline;
    orderer->state = before;
    copy_results(orderer, op, copy);
    for (Slot slot = 0; slot < SLOT_COUNT; slot++)
        if (slots >> slot & 1)
            orderer->state.tokens[slot] = add_token(orderer, copy);
}

static void copy_region(Orderer *orderer, const TvRegion *region, unsigned carried_slots) {
    TvBuilder *builder = &orderer->builder;
    TV_EACH (argument, region->arguments)
        orderer->values[(*argument)->id] = tv_add_argument(builder, 0, (*argument)->type);
    for (Slot slot = 0; slot < SLOT_COUNT; slot++)
        if (carried_slots >> slot & 1)
            orderer->state.tokens[slot] = tv_add_argument(builder, 0, tv_token_type(builder));
    TV_EACH (at, region->ops) {
        const TvOp *op = orderer->in_hand = *at, *exited = tv_exited_op(op);
        if (orderer->threads[op->index].barrier_before)
            pass_barrier(&orderer->state);
        if (tv_op_is_access(op))
            copy_access(orderer, op);
        else if (op->regions.count)
            copy_owner(orderer, op);
        else if (op->code != TV_OP_MAKE_TOKEN)
            copy_op(orderer, op, exited && !tv_is_fold(exited) ? orderer->changes[exited->index] : 0);
        if (orderer->threads[op->index].barrier_after)
            pass_barrier(&orderer->state);
    }
}

const TvFunction *tv_order_triton(TvArena *arena, const TvFunction *entry, TvCompiler compiler) {
    const TvFunction *plain = entry->triton->function;
    if (plain->unreadable)
        return entry;
    TvArena *scratch = tv_arena_new();
    TvError error;
    Orderer orderer = {.builder = tv_new_builder(arena, "", &error),
                       .source = entry->triton,
                       .has_several_ctas = compiler.num_ctas > 1,
                       .threads = tv_assign_threads(scratch, entry->triton, compiler),
                       .values = TV_NEW_ARRAY(scratch, const TvValue *, plain->value_count),
                       .ops = TV_NEW_ARRAY(scratch, const TvOp *, plain->ops.count),
                       .changes = TV_NEW_ARRAY(scratch, unsigned, plain->ops.count)};
    orderer.lane_orders = tv_find_lane_orders(scratch, entry->triton, orderer.threads);
    find_changes(&orderer);
    const TvFunction *copy = tv_begin_function_like(&orderer.builder, plain);
    copy_region(&orderer, plain->body, 0);
    tv_arena_free(scratch);
    return orderer.builder.failed ? plain : copy; /* over a limit, so with nothing ordered */
}
