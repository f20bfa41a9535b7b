#include "reader/pair/compose.h"

#include "model/dependent.h"
#include "model/op.h"
#include "model/usage.h"
#include "reader/copy.h"
#include "reader/pair/changes.h"

/* One kernel on its way into the composition. */
typedef struct {
    const TvProblem *kernel;
    bool stops_at_wait;
    const bool *waits_first, *is_live, *changes;
    const TvValue **values; /* the copies, by value */
    const TvOp **ops;       /* and by operation */
    TV_LIST(size_t) params; /* their numbers in the composition */
    const TvValue *grid[TV_GRID_AXES], *block[TV_GRID_AXES];
} Half;

typedef struct {
    TvBuilder builder;
    TvPurpose purpose;
    TvComposition *result;
    const TvType *integer, *truth;
    Half halves[TV_SIDES];
    const char *refusal;
} PairComposer;

static const TvValue *emit(PairComposer *composer, TvOpcode code, const TvType *type, const TvValue *left,
                           const TvValue *right) {
    TvOp *op = tv_begin_op(&composer->builder, 0, code);
    if (left)
        tv_add_operand(&composer->builder, op, left);
    if (right)
        tv_add_operand(&composer->builder, op, right);
    if (code == TV_OP_CMPI)
        op->attributes.comparison = TV_LESS;
    return tv_add_result(&composer->builder, op, type);
}

static const TvValue *emit_one(PairComposer *composer, const TvType *type) {
    static const uint64_t one = 1;
    const TvValue *value = emit(composer, TV_OP_CONSTANT, type, NULL, NULL);
    ((TvOp *)value->op)->attributes.constant = (TvConstant){&one, 1};
    return value;
}

static TvOp *begin_if(PairComposer *composer, const TvValue *condition) {
    TvOp *branch = tv_begin_op(&composer->builder, 0, TV_OP_IF);
    tv_add_operand(&composer->builder, branch, condition);
    return branch;
}

/* A `return` alone would have to end its region. */
static void emit_stop(PairComposer *composer) {
    TvBuilder *builder = &composer->builder;
    TvOp *branch = begin_if(composer, emit_one(composer, composer->truth));
    TvRegion *outer = tv_begin_region(builder, branch);
    tv_begin_op(builder, 0, TV_OP_RETURN);
    tv_end_region(builder, 0, outer);
    tv_end_region(builder, 0, tv_begin_region(builder, branch));
}

/* Atomics of block scope never race inside a block, and always between two. Only writes that tell the kernel
 * nothing may still meet, as they did. What a load returns may depend on blocks and writes that are not here.
 */
static void confine_to_block(PairComposer *composer, Half *half, const TvOp *op, TvOp *copy) {
    const TvValue *loaded = tv_loaded_value(op);
    if (tv_is_weak(op) || (loaded && half->is_live[loaded->id]) || tv_acquires(op) || !tv_writes(op))
        copy->attributes.scope = TV_SCOPE_BLOCK;
    copy->attributes.ordering = TV_RELAXED;
    if (loaded && half->changes[op->index])
        half->values[loaded->id] =
            emit(composer, TV_OP_ARBITRARY, loaded->type, half->values[loaded->id], NULL);
}

static void copy_region(PairComposer *composer, Half *half, const TvRegion *region);

static void copy_op(PairComposer *composer, Half *half, const TvOp *op) {
    TvBuilder *builder = &composer->builder;
    TvOp *copy = tv_begin_op_like(builder, op, half->values);
    half->ops[op->index] = copy;
    if (!op->source.file)
        copy->source = (TvLocation){half->kernel->module->path, op->line, op->column, NULL};
    for (size_t i = 0; composer->purpose == TV_TO_REPLAY && i < op->lane_orders.count; i++) {
        TV_PUSH(builder->arena, copy->lane_orders, op->lane_orders.items[i]);
        copy->lane_orders.items[i].load = half->ops[op->lane_orders.items[i].load->index];
    }
    TV_EACH (region, op->regions) {
        TvRegion *outer = tv_begin_region(builder, copy);
        TV_EACH (argument, (*region)->arguments)
            half->values[(*argument)->id] = tv_add_argument(builder, 0, (*argument)->type);
        copy_region(composer, half, *region);
        tv_end_region(builder, 0, outer);
    }
    TV_EACH (result, op->results)
        half->values[(*result)->id] = tv_add_result(builder, copy, (*result)->type);
    if (tv_op_is_access(op) && composer->purpose == TV_TO_PROVE)
        confine_to_block(composer, half, op, copy);
}

/* In Tile IR a wait holds back only what takes its token. That is followed up to the next branch or loop. */
static bool is_held_back(const Half *half, const TvOp *op) {
    return half->kernel->entry->triton || op->regions.count || tv_op_effect(op->code) == TV_EFFECT_CONTROL ||
           (tv_op_is_access(op) && half->waits_first[op->index]);
}

static void copy_region(PairComposer *composer, Half *half, const TvRegion *region) {
    bool is_waiting = false;
    TV_EACH (at, region->ops) {
        const TvOp *op = *at;
        if (op->code == TV_OP_GET_GLOBAL)
            composer->refusal = "it uses a global, and the dumps do not say whether the launches share that";
        if (is_waiting && is_held_back(half, op)) {
            emit_stop(composer);
            is_waiting = false;
        }
        is_waiting |=
            op->code == TV_OP_GDC_WAIT_TKO && half->stops_at_wait && composer->purpose == TV_TO_REPLAY;
        if (op->code == TV_OP_GET_TILE_BLOCK_ID || op->code == TV_OP_GET_NUM_TILE_BLOCKS) {
            for (size_t axis = 0; axis < TV_GRID_AXES; axis++)
                half->values[tv_result(op, axis)->id] =
                    (op->code == TV_OP_GET_TILE_BLOCK_ID ? half->block : half->grid)[axis];
        } else if (tv_op_is_access(op) && half->stops_at_wait && composer->purpose == TV_TO_PROVE &&
                   half->waits_first[op->index]) {
            TV_EACH (result, op->results) {
                const bool is_token = (*result)->type->kind == TV_TYPE_TOKEN;
                const TvValue *value =
                    emit(composer, is_token ? TV_OP_MAKE_TOKEN : TV_OP_OPAQUE, (*result)->type, NULL, NULL);
                ((TvOp *)value->op)->attributes.text = "a load after the wait";
                half->values[(*result)->id] = value;
            }
        } else if (!half->ops[op->index]) {
            copy_op(composer, half, op);
        }
    }
}

/* What a dump states of its parameters counts only outside any branch. */
static void copy_launch_facts(PairComposer *composer, Half *half) {
    const TvFunction *entry = half->kernel->entry;
    for (size_t i = 0, count = tv_unconditional_op_count(entry), slot = 0; i < count; i++) {
        const TvOp *op = entry->body->ops.items[i];
        if (op->code == TV_OP_ASSUME && tv_is_slot(entry, tv_operand(op, 0), &slot))
            copy_op(composer, half, op);
    }
}

static void split_position(PairComposer *composer, Half *half, const TvValue *position) {
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++) {
        half->block[axis] = emit(composer, TV_OP_REMI, composer->integer, position, half->grid[axis]);
        position = emit(composer, TV_OP_DIVI, composer->integer, position, half->grid[axis]);
    }
}

static void compose_body(PairComposer *composer) {
    TvBuilder *builder = &composer->builder;
    const TvType *integer = composer->integer;
    const bool replays = composer->purpose == TV_TO_REPLAY;
    for (size_t side = 0; side < TV_SIDES; side++)
        copy_launch_facts(composer, &composer->halves[side]);
    const TvValue *position = emit(composer, TV_OP_GET_TILE_BLOCK_ID, integer, NULL, NULL);
    for (size_t axis = 1; axis < TV_GRID_AXES; axis++)
        tv_add_result(builder, (TvOp *)position->op, integer);
    const TvValue *count = emit_one(composer, integer);
    for (size_t axis = 0; replays && axis < TV_GRID_AXES; axis++)
        count = emit(composer, TV_OP_MULI, integer, count, composer->halves[0].grid[axis]);
    TvOp *branch = begin_if(composer, emit(composer, TV_OP_CMPI, composer->truth, position, count));
    for (size_t side = 0; side < TV_SIDES; side++) {
        Half *half = &composer->halves[side];
        TvRegion *outer = tv_begin_region(builder, branch);
        if (replays)
            split_position(composer, half,
                           side ? emit(composer, TV_OP_SUBI, integer, position, count) : position);
        copy_region(composer, half, half->kernel->entry->body);
        tv_end_region(builder, 0, outer);
    }
    tv_begin_op(builder, 0, TV_OP_RETURN);
}

static void add_own_params(PairComposer *composer, size_t side) {
    TvBuilder *builder = &composer->builder;
    TvProblem *problem = composer->result->problem;
    Half *half = &composer->halves[side];
    composer->result->own[side] = problem->params.count;
    TV_EACH (own, half->kernel->params) {
        TvParam param = *own;
        param.name = tv_format(builder->arena, "%s.%s", tv_side_name(side), own->name);
        param.slot += builder->region->arguments.count;
        param.is_output = false;
        if (param.kind == TV_PARAM_LIST || param.holds_addresses)
            composer->refusal = "it has a list of arrays or a table of pointers";
        TV_PUSH(builder->arena, half->params, problem->params.count);
        TV_PUSH(builder->arena, problem->params, param);
    }
    TV_EACH (slot, half->kernel->entry->body->arguments)
        half->values[(*slot)->id] = tv_add_argument(builder, 0, (*slot)->type);
}

static size_t add_axes(PairComposer *composer, size_t side, const char *name, const TvValue **values) {
    TvBuilder *builder = &composer->builder;
    TvProblem *problem = composer->result->problem;
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++) {
        TvParam param = tv_plain_param(TV_PARAM_SCALAR, 0);
        param.name = tv_format(builder->arena, "%s.%s[%zu]", tv_side_name(side), name, axis);
        param.slot = builder->region->arguments.count;
        param.scalar = TV_I32;
        TV_PUSH(builder->arena, problem->params, param);
        values[axis] = tv_add_argument(builder, 0, composer->integer);
    }
    return problem->params.count - TV_GRID_AXES;
}

static const TvExpr *kept(PairComposer *composer, TvExpr expr) {
    return tv_duplicate(composer->builder.arena, &expr, 1, sizeof expr);
}

/* In the composition's parameters. */
static const TvExpr *moved(PairComposer *composer, size_t side, const TvExpr *expr) {
    TvArena *arena = composer->builder.arena;
    TvExprParts parts = {0};
    tv_add_expr_parts(arena, expr, &parts);
    TV_EACH (part, parts)
        if ((*part)->kind == TV_EXPR_DISJOINT)
            composer->refusal = "its contract has `disjoint`, which says nothing of another launch";
    return tv_copy_expression(arena, expr, composer->halves[side].params.items, composer->result->grid[side]);
}

static void relate(PairComposer *composer, TvExpr left, TvExprKind kind, TvExpr right, const char *text) {
    TvArena *arena = composer->builder.arena;
    TvExpr relation = {.kind = kind};
    TV_PUSH(arena, relation.operands, kept(composer, left));
    TV_PUSH(arena, relation.operands, kept(composer, right));
    TV_PUSH(arena, composer->result->problem->requires,
            (TvClause){text, kept(composer, relation), 0, TV_FROM_CONTRACT});
}

/* Defaults 1 and 2, and what a traced case adds to its condition, are left out: that allows more launches. */
static void add_contract(PairComposer *composer, size_t side) {
    TvArena *arena = composer->builder.arena;
    const TvComposition *result = composer->result;
    TvProblem *problem = result->problem;
    const TvProblem *kernel = composer->halves[side].kernel;
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++) {
        const TvExpr size = {TV_EXPR_SCALAR, .param = result->grid[side] + axis}, zero = {0},
                     id = {TV_EXPR_SCALAR, .param = result->block[side] + axis};
        const char *text = tv_format(arena, "the %s launch's grid", tv_side_name(side));
        relate(composer, zero, TV_EXPR_LESS, size, text);
        relate(composer, size, TV_EXPR_LESS_EQUAL, (TvExpr){.number = TV_MAX_GRID_SIZE}, text);
        if (kernel->has_grid && kernel->grid[axis].expr)
            relate(composer, size, TV_EXPR_EQUAL, *moved(composer, side, kernel->grid[axis].expr), text);
        if (composer->purpose == TV_TO_PROVE) {
            relate(composer, zero, TV_EXPR_LESS_EQUAL, id, text);
            relate(composer, id, TV_EXPR_LESS, size, text);
        }
    }
    TV_EACH (clause, kernel->requires)
        TV_PUSH(arena, problem->requires,
                (TvClause){tv_format(arena, "%s, in the %s launch", clause->text, tv_side_name(side)),
                           moved(composer, side, clause->expr), clause->line,
                           clause->source == TV_FROM_UNCONFIRMED ? TV_FROM_UNCONFIRMED : TV_FROM_CONTRACT});
    TV_EACH (own, kernel->view_arrays) {
        TvViewArray view = *own;
        view.param += result->own[side];
        view.view = composer->halves[side].ops[own->view->index];
        for (int axis = 0; axis < view.rank; axis++) {
            view.shape[axis].param += result->own[side];
            view.stride[axis].param += result->own[side];
        }
        TV_PUSH(arena, problem->view_arrays, view);
    }
    problem->largest_tile = (int64_t)tv_max(problem->largest_tile, kernel->largest_tile);
    problem->max_elements = (int64_t)tv_max(problem->max_elements, kernel->max_elements);
}

static void equate_layouts(PairComposer *composer, const TvSharedArgument *shared, size_t a, size_t b) {
    const TvParam *params = composer->result->problem->params.items;
    const char *text = tv_format(composer->builder.arena, "%s is %s", params[a].name, params[b].name);
    if (params[a].kind != TV_PARAM_POINTER && params[b].kind != TV_PARAM_POINTER) {
        if (params[a].rank != params[b].rank ||
            tv_scalar_storage_bits(params[a].scalar) != tv_scalar_storage_bits(params[b].scalar))
            composer->refusal =
                "it calls two arrays the same that differ in rank or in the size of an element";
        for (int axis = 0; axis < params[a].rank; axis++)
            for (TvExprKind kind = TV_EXPR_SHAPE; kind <= TV_EXPR_STRIDE; kind++)
                relate(composer, (TvExpr){kind, .param = a, .axis = axis}, TV_EXPR_EQUAL,
                       (TvExpr){kind, .param = b, .axis = axis}, text);
    } else if (params[a].kind == params[b].kind && params[a].scalar == params[b].scalar &&
               tv_has_flat_length(composer->halves[0].kernel, shared->params[0]) &&
               tv_has_flat_length(composer->halves[1].kernel, shared->params[1])) {
        relate(composer, (TvExpr){TV_EXPR_LENGTH, .param = a}, TV_EXPR_EQUAL,
               (TvExpr){TV_EXPR_LENGTH, .param = b}, text);
    }
}

static void add_sharing(PairComposer *composer, const TvLaunchPair *pair) {
    TvComposition *result = composer->result;
    const size_t count = result->problem->params.count;
    TvAliasing *aliasing = TV_NEW_ARRAY(composer->builder.arena, TvAliasing, count * count);
    for (size_t side = 0; side < TV_SIDES; side++)
        for (size_t a = 0, own = result->own[side]; a < pair->kernels[side]->params.count; a++)
            for (size_t b = 0; b < pair->kernels[side]->params.count; b++)
                aliasing[(own + a) * count + own + b] = tv_aliasing(pair->kernels[side], a, b);
    result->first_link = result->problem->requires.count;
    TV_EACH (shared, pair->shared) {
        const size_t a = shared->params[0], b = result->own[1] + shared->params[1];
        aliasing[a * count + b] = aliasing[b * count + a] =
            shared->is_same ? TV_ALIAS_IN_PLACE : TV_ALIAS_ANY;
        if (shared->is_same)
            equate_layouts(composer, shared, a, b);
    }
    result->problem->aliasing = aliasing;
}

static Half half_of(TvArena *arena, const TvProblem *kernel, bool stops_at_wait) {
    const TvFunction *entry = kernel->entry;
    return (Half){kernel,
                  stops_at_wait,
                  tv_find_waiting_ops(arena, entry),
                  tv_live_values(arena, entry),
                  tv_find_changing_accesses(arena, kernel),
                  .values = TV_NEW_ARRAY(arena, const TvValue *, entry->value_count),
                  .ops = TV_NEW_ARRAY(arena, const TvOp *, entry->ops.count)};
}

static const TvType *scalar_tile(TvBuilder *builder, TvScalar scalar) {
    return tv_intern_type(builder, 0, &(TvTypeDraft){.type = {.kind = TV_TYPE_TILE, .scalar = scalar}});
}

bool tv_compose(TvArena *arena, const TvLaunchPair *pair, TvPurpose purpose, TvComposition *composition,
                TvError *error) {
    *composition = (TvComposition){.problem = TV_NEW(arena, TvProblem)};
    PairComposer composer = {tv_new_builder(arena, pair->path, error), purpose, .result = composition};
    TvBuilder *builder = &composer.builder;
    TvFunction *entry = tv_begin_function(builder, 0);
    entry->name = pair->name;
    entry->is_entry = true;
    composer.integer = scalar_tile(builder, TV_I32);
    composer.truth = scalar_tile(builder, TV_I1);
    TvProblem *problem = composition->problem;
    *problem = (TvProblem){builder->module,
                           entry,
                           .function_name = entry->name,
                           .contract_path = pair->path,
                           .has_grid = true,
                           .axis_is_used = {true}};
    for (size_t side = 0; side < TV_SIDES; side++) {
        if (pair->kernels[side]->entry->unreadable)
            return tv_fail(error, "%s", pair->kernels[side]->entry->unreadable);
        composer.halves[side] = half_of(arena, pair->kernels[side], side && pair->is_dependent);
        add_own_params(&composer, side);
    }
    for (size_t side = 0; side < TV_SIDES; side++)
        composition->grid[side] = add_axes(&composer, side, "grid", composer.halves[side].grid);
    for (size_t side = 0; purpose == TV_TO_PROVE && side < TV_SIDES; side++)
        composition->block[side] = add_axes(&composer, side, "block", composer.halves[side].block);
    for (size_t axis = 0; purpose == TV_TO_PROVE && axis < TV_GRID_AXES; axis++)
        problem->grid[axis] = (TvClause){axis ? "1" : "2", kept(&composer, (TvExpr){.number = axis ? 1 : 2}),
                                         0, TV_FROM_CONTRACT};
    compose_body(&composer);
    tv_end_function(builder, 0);
    composition->originals = TV_NEW_ARRAY(arena, const TvOp *, entry->ops.count);
    for (size_t side = 0; side < TV_SIDES; side++) {
        add_contract(&composer, side);
        TV_EACH (op, pair->kernels[side]->entry->ops)
            if (composer.halves[side].ops[(*op)->index])
                composition->originals[composer.halves[side].ops[(*op)->index]->index] = *op;
    }
    add_sharing(&composer, pair);
    return !builder->failed && (!composer.refusal || tv_fail(error, "%s", composer.refusal));
}
