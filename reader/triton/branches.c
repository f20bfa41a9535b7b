/* A function's blocks as nested `if`s. Triton makes branches only for early returns, so they have no cycle.
 * The two sides of a branch run up to the first block that both must reach; one that only some paths share is
 * written out for each. */
#include "reader/triton/translator.h"

typedef struct BlockNode BlockNode;
struct BlockNode {
    const TvTtirBlock *block; /* NULL for the function's exit */
    BlockNode *join;          /* its immediate post-dominator */
    int depth;                /* in the tree of those */
    bool is_open;
};

typedef struct {
    TvTranslator *t;
    const TvTtirFunction *function;
    bool is_entry;
    TvMap nodes; /* by label */
    BlockNode exit;
} Branching;

static const TvTtirOp *last_of(const TvTtirBlock *block) {
    return block->ops.count ? block->ops.items[block->ops.count - 1] : NULL;
}

static BlockNode *successor(Branching *graph, const TvTtirOp *branch, size_t position) {
    TvSubstring label = branch->successors.items[position].label;
    BlockNode *node = tv_map_get(&graph->nodes, label.start, label.length);
    if (!node)
        tv_reject(graph->t->builder, branch->offset, "expected a block %.*s", (int)label.length, label.start);
    return node ? node : &graph->exit;
}

/* A path that leaves the kernel need not meet the others again. */
static bool only_returns(const Branching *graph, const BlockNode *node) {
    return graph->is_entry && node->block && node->block->ops.count == 1 &&
           tv_span_is(last_of(node->block)->name, "tt.return");
}

static void find_join(Branching *graph, BlockNode *node, int nesting) {
    if (!node->block || node->join)
        return;
    const TvTtirOp *last = last_of(node->block);
    if (node->is_open || nesting > TV_MAX_NESTING) {
        tv_give_up(graph->t->builder, last ? last->offset : graph->function->offset,
                   "the branches form a cycle, or too long a chain");
        return;
    }
    node->is_open = true;
    BlockNode *join = NULL;
    for (size_t i = 0; last && i < last->successors.count; i++) {
        BlockNode *next = successor(graph, last, i);
        find_join(graph, next, nesting + 1);
        if (graph->t->builder->failed)
            return;
        if (only_returns(graph, next))
            continue;
        while (join && join != next)
            if (join->depth > next->depth)
                join = join->join;
            else
                next = next->join;
        join = next;
    }
    node->join = join ? join : &graph->exit;
    node->depth = node->join->depth + 1;
}

static TvValues passed_to(TvTranslator *t, size_t position) {
    const TvTtirOp *branch = t->op;
    bool is_last = position + 1 == branch->successors.count;
    return tv_ttir_operands(t, branch->successors.items[position].first_operand,
                            is_last ? branch->operands.count
                                    : branch->successors.items[position + 1].first_operand);
}

static bool run_until(Branching *graph, const BlockNode *node, const BlockNode *stop, TvValues *values);

static TvValues translate_choice(Branching *graph, const BlockNode *join) {
    TvTranslator *t = graph->t;
    TvTtirOp *branch = t->op;
    TvOp *op = tv_emit_op(t, TV_OP_IF, TV_VALUES(tv_ttir_operand(t, 0)));
    TvTypes types = tv_ttir_part_types(t, join->block ? join->block->types : graph->function->results);
    TV_EACH (type, types)
        tv_add_result(t->builder, op, *type);
    for (size_t side = 0; side < 2; side++) {
        TvRegion *outer = tv_begin_region(t->builder, op);
        size_t in_scope = t->frame.in_scope.count;
        TvValues values = passed_to(t, side);
        bool arrives = run_until(graph, successor(graph, branch, side), join, &values);
        tv_emit_op(t, arrives ? TV_OP_YIELD : TV_OP_RETURN, values);
        tv_end_region(t->builder, branch->offset, outer);
        tv_ttir_leave_scope(t, in_scope);
        t->op = branch;
    }
    return op->results;
}

/* `values` are the first block's arguments, and then those for `stop`. False where the kernel returns. */
static bool run_until(Branching *graph, const BlockNode *node, const BlockNode *stop, TvValues *values) {
    TvTranslator *t = graph->t;
    while (node != stop && node->block && !t->builder->failed) {
        tv_ttir_define(t, node->block->arguments, node->block->types, *values);
        const TvTtirOp *end = tv_translate_block(t, node->block);
        if (end && tv_span_is(end->name, "tt.return") && !end->successors.count) {
            *values = tv_ttir_operands(t, 0, end->operands.count);
            return !graph->is_entry;
        }
        if (end && tv_span_is(end->name, "cf.br") && end->successors.count == 1) {
            *values = passed_to(t, 0);
            node = successor(graph, end, 0);
        } else if (end && tv_span_is(end->name, "cf.cond_br") && end->successors.count == 2 &&
                   end->successors.items[0].first_operand == 1) {
            *values = translate_choice(graph, node->join);
            node = node->join;
        } else {
            tv_reject(t->builder, t->op->offset,
                      "expected the block to end with tt.return, cf.br or cf.cond_br");
        }
    }
    return node == stop;
}

TvValues tv_translate_body(TvTranslator *t, const TvTtirFunction *function, TvValues arguments,
                           bool is_entry) {
    Branching graph = {t, function, is_entry, {.arena = t->arena}, {0}};
    if (!tv_spend(t->builder, function->offset, &t->steps, function->body.count, TV_MAX_OPS, "operations"))
        return (TvValues){0};
    BlockNode *nodes = TV_NEW_ARRAY(t->arena, BlockNode, function->body.count);
    for (size_t i = 0; i < function->body.count; i++) {
        nodes[i].block = &function->body.items[i];
        TvSubstring label = nodes[i].block->label;
        void **place = label.length ? tv_map_place(&graph.nodes, label.start, label.length) : NULL;
        if (place && *place)
            tv_reject(t->builder, (size_t)(label.start - t->parser->scanner.text), "expected a new label");
        if (place)
            *place = &nodes[i];
    }
    find_join(&graph, nodes, 0);
    run_until(&graph, nodes, &graph.exit, &arguments);
    return arguments;
}
