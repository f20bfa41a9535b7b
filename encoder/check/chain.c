/* A token *covers* an operation, at some point of a block's run, if all its executions so far are in the
 * token's history. That stays so until the operation runs again. Each token starts with all operations, as
 * covered where it is defined, and loses them until every rule holds. What is left is right by induction on
 * the run. */
#include "encoder/check/chain.h"

#include <string.h>

typedef uint64_t *OpSet;

struct TvChains {
    TvArena *arena;
    const TvFunction *function;
    size_t words;
    OpSet *covered;         /* by token */
    OpSet *awaited, *unrun; /* by access: what its token covers, and what cannot have run before it */
    OpSet result, part;     /* scratch */
    bool has_changed;
};

static OpSet fill(const TvChains *chains, OpSet set, int byte) {
    return memset(set ? set : TV_NEW_ARRAY(chains->arena, uint64_t, chains->words), byte,
                  chains->words * sizeof *set);
}

static bool has(const uint64_t *set, const TvOp *op) {
    return set[op->index / 64] >> op->index % 64 & 1;
}

static void remove_range(OpSet set, size_t from, size_t to) {
    for (size_t step = 0; from < to; from += step) {
        step = from % 64 == 0 && to - from >= 64 ? 64 : 1;
        set[from / 64] &= step == 64 ? 0 : ~(UINT64_C(1) << from % 64);
    }
}

/* The index after the operation and all that is in it. */
static size_t end_of(const TvOp *op) {
    return op->regions.count ? end_of(tv_terminator(op->regions.items[op->regions.count - 1]))
                             : op->index + 1;
}

/* Removes all that may run between passing the index `from` in the region and reaching `use`. */
static void remove_between(OpSet set, const TvRegion *region, size_t from, const TvOp *use) {
    for (; use->parent != region; use = tv_enclosing_op(use)) {
        const TvOp *owner = tv_enclosing_op(use);
        if (owner->code == TV_OP_IF)
            remove_range(set, use->parent->ops.items[0]->index, use->index);
        else
            remove_range(set, owner->index, end_of(owner));
    }
    remove_range(set, from, use->index);
}

static OpSet covered_by(const TvChains *chains, const TvValue *token) {
    const bool is_followed = token->op || (token->region->owner && tv_is_loop(token->region->owner));
    if (!chains->covered[token->id])
        chains->covered[token->id] = fill(chains, NULL, is_followed ? 0xFF : 0);
    return chains->covered[token->id];
}

/* What has not run yet, which any token covers. */
static OpSet unrun_at(const TvChains *chains, OpSet set, const TvOp *use) {
    set = fill(chains, set, 0xFF);
    remove_between(set, chains->function->body, 0, use);
    return set;
}

static OpSet add_covered(const TvChains *chains, OpSet set, const TvValue *token, const TvOp *use) {
    memcpy(chains->part, covered_by(chains, token), chains->words * sizeof *set);
    if (token->op)
        remove_between(chains->part, token->op->parent, end_of(token->op), use);
    else
        remove_between(chains->part, token->region, token->region->ops.items[0]->index, use);
    for (size_t i = 0; i < chains->words; i++)
        set[i] |= chains->part[i];
    return set;
}

static void narrow(TvChains *chains, const TvValue *token, const uint64_t *set) {
    OpSet covered = covered_by(chains, token);
    for (size_t i = 0; i < chains->words; i++) {
        chains->has_changed |= (covered[i] & ~set[i]) != 0;
        covered[i] &= set[i];
    }
}

static bool is_token(const TvValue *value) {
    return value->type->kind == TV_TYPE_TOKEN;
}

static void hand_on(TvChains *chains, const TvOp *op, const TvValue *from, const TvValue *to) {
    if (is_token(from))
        narrow(chains, to, add_covered(chains, unrun_at(chains, chains->result, op), from, op));
}

/* A `for` may end whenever an iteration may begin. */
static void carry(TvChains *chains, const TvOp *op, const TvValue *from, const TvOp *loop, size_t position) {
    hand_on(chains, op, from, tv_carried_argument(loop, position));
    if (loop->code == TV_OP_FOR)
        hand_on(chains, op, from, tv_result(loop, position));
}

/* As `relayed` in token.c. An access's own execution is in its result. */
static void relay(TvChains *chains, const TvOp *op, const TvValue *result) {
    const bool relays =
        op->code == TV_OP_JOIN_TOKENS || tv_op_is_access(op) || tv_op_effect(op->code) == TV_EFFECT_RELAY;
    unrun_at(chains, chains->result, op);
    TV_EACH (operand, op->operands)
        if (relays && is_token(*operand))
            add_covered(chains, chains->result, *operand, op);
    remove_range(chains->result, op->index + 1, end_of(op));
    narrow(chains, result, chains->result);
}

static void follow(TvChains *chains, const TvOp *op) {
    for (size_t i = 0; tv_is_loop(op) && i < tv_carried_count(op); i++)
        carry(chains, op, tv_initial_value(op, i), op, i);
    for (size_t i = 0; i < op->operands.count; i++)
        if (op->code == TV_OP_CONTINUE)
            carry(chains, op, tv_operand(op, i), tv_enclosing_loop(op), i);
        else if (op->code == TV_OP_BREAK)
            hand_on(chains, op, tv_operand(op, i), tv_result(tv_enclosing_loop(op), i));
        else if (op->code == TV_OP_YIELD && tv_enclosing_op(op)->code == TV_OP_IF)
            hand_on(chains, op, tv_operand(op, i), tv_result(tv_enclosing_op(op), i));
    TV_EACH (result, op->results)
        if (is_token(*result) && op->code != TV_OP_IF && !tv_is_loop(op))
            relay(chains, op, *result);
}

const TvChains *tv_find_chains(TvArena *arena, const TvFunction *function) {
    TvChains *chains = TV_NEW(arena, TvChains);
    *chains = (TvChains){arena, function, function->ops.count / 64 + 1, .has_changed = true};
    chains->covered = TV_NEW_ARRAY(arena, OpSet, function->value_count);
    chains->awaited = TV_NEW_ARRAY(arena, OpSet, function->ops.count);
    chains->unrun = TV_NEW_ARRAY(arena, OpSet, function->ops.count);
    chains->result = fill(chains, NULL, 0);
    chains->part = fill(chains, NULL, 0);
    while (chains->has_changed) {
        chains->has_changed = false;
        TV_EACH (op, function->ops)
            follow(chains, *op);
    }
    TV_EACH (op, function->ops) {
        if (!tv_op_is_access(*op))
            continue;
        chains->unrun[(*op)->index] = unrun_at(chains, NULL, *op);
        OpSet awaited = chains->awaited[(*op)->index] = unrun_at(chains, NULL, *op);
        if ((*op)->roles.token)
            add_covered(chains, awaited, (*op)->roles.token, *op);
    }
    return chains;
}

/* Accesses on two sides of a branch never both run, but it is not tokens that keep them apart. */
bool tv_are_chained(const TvChains *chains, const TvOp *a, const TvOp *b) {
    return has(chains->awaited[a->index], b) && has(chains->awaited[b->index], a) &&
           !(has(chains->unrun[a->index], b) && has(chains->unrun[b->index], a));
}
