#include "reader/library/lower.h"

#include "reader/copy.h"

typedef struct {
    const TvBinder *binder;
    TvBuilder builder;
    bool makes_integers_of_pointers;
    const TvValue **copies; /* by value */
} Lowering;

TvOp *tv_emit_for_call(const TvCallSite *site, TvOpcode code, const TvType *type, TvValues operands) {
    TvOp *op = tv_begin_op(site->builder, site->call->offset, code);
    op->spelling = tv_op_name(TV_OP_CALL);
    op->source = site->call->source;
    op->line = site->call->line;
    op->column = site->call->column;
    op->attributes.text = site->call->attributes.text;
    TV_EACH (operand, operands)
        tv_add_operand(site->builder, op, *operand);
    if (type)
        tv_add_result(site->builder, op, type);
    return op;
}

static const TvValue *emit(const TvCallSite *site, TvOpcode code, const TvType *type, TvValues operands) {
    return tv_result(tv_emit_for_call(site, code, type, operands), 0);
}

static const TvValue *joined(const TvCallSite *site, TvValues tokens) {
    if (tokens.count == 1)
        return tokens.items[0];
    return emit(site, tokens.count ? TV_OP_JOIN_TOKENS : TV_OP_MAKE_TOKEN, tv_token_type(site->builder),
                tokens);
}

static bool is_token(const TvValue *value) {
    return value->type->kind == TV_TYPE_TOKEN;
}

/* An address may also travel as an integer: through branches and memory, and in halves. */
static bool takes_address(const Lowering *lowering, const TvOp *call) {
    TV_EACH (operand, call->operands) {
        const TvType *type = (*operand)->type;
        if (type->kind != TV_TYPE_TILE
                ? !is_token(*operand)
                : type->is_pointer || (lowering->makes_integers_of_pointers && tv_type_is_integer(type)))
            return true;
    }
    return false;
}

/* A call that touches nothing may leave no trace in the code, so a proof takes each token to be handed on in
 * its place. A race must be one even if every result waits for every operand, and the interpreter's `opaque`
 * does. */
static void give_results(Lowering *lowering, const TvCallSite *site, TvValues tokens) {
    TvValues inputs = {0};
    size_t token_results = 0, position = 0;
    TV_EACH (operand, site->call->operands)
        if ((*operand)->type->kind == TV_TYPE_TILE || is_token(*operand))
            TV_PUSH(site->builder->arena, inputs, lowering->copies[(*operand)->id]);
    const TvValue *any = emit(site, TV_OP_OPAQUE, tv_token_type(site->builder), inputs);
    TV_EACH (result, site->call->results)
        token_results += is_token(*result);
    const TvValue *all = tokens.count == token_results ? NULL : joined(site, tokens);
    for (size_t i = 0; i < site->call->results.count && !site->builder->failed; i++) {
        const TvValue *result = tv_result(site->call, i);
        if (!is_token(result)) {
            lowering->copies[result->id] = emit(site, TV_OP_OPAQUE, result->type, inputs);
            continue;
        }
        const TvValue *both[] = {!all && position < tokens.count ? tokens.items[position++] : all, any};
        lowering->copies[result->id] = joined(site, (TvValues){both, 2, 2});
    }
}

static bool lower_call(Lowering *lowering, const TvOp *call) {
    TvArena *arena = lowering->builder.arena;
    TvCallSite site = {lowering->binder, &lowering->builder, call, {0}};
    TvValues tokens = {0};
    TV_EACH (operand, call->operands) {
        TvValues *list = is_token(*operand) ? &tokens : &site.operands;
        TV_PUSH(arena, *list, lowering->copies[(*operand)->id]);
    }
    const TvYaml *stated = tv_yaml_get(tv_yaml_get(site.binder->document, "calls"), call->attributes.text);
    const TvYamlNodes entries = tv_yaml_items(arena, stated);
    if (entries.count && tv_is_in_reduction(call))
        return tv_yaml_fail(&site.binder->file, stated, "a call inside a reduce or scan can touch no memory");
    if (!stated && takes_address(lowering, call))
        tv_emit_for_call(&site, TV_OP_CALL, NULL, site.operands);
    const TvValue *last = entries.count ? joined(&site, tokens) : NULL;
    TV_EACH (entry, entries) {
        last = tv_emit_footprint(&site, *entry, last);
        if (!last)
            return false;
    }
    give_results(lowering, &site, last ? (TvValues){&last, 1, 1} : tokens);
    return true;
}

static bool copy_region(Lowering *lowering, const TvRegion *region);

static bool copy_op(Lowering *lowering, const TvOp *op) {
    TvBuilder *builder = &lowering->builder;
    TvOp *copy = tv_begin_op_like(builder, op, lowering->copies);
    TV_EACH (region, op->regions) {
        TvRegion *outer = tv_begin_region(builder, copy);
        if (!copy_region(lowering, *region))
            return false;
        tv_end_region(builder, op->offset, outer);
    }
    TV_EACH (result, op->results)
        lowering->copies[(*result)->id] = tv_add_result(builder, copy, (*result)->type);
    return true;
}

static bool copy_region(Lowering *lowering, const TvRegion *region) {
    TV_EACH (argument, region->arguments)
        lowering->copies[(*argument)->id] = tv_add_argument(&lowering->builder, 0, (*argument)->type);
    TV_EACH (op, region->ops)
        if (!((*op)->code == TV_OP_CALL ? lower_call : copy_op)(lowering, *op) || lowering->builder.failed)
            return false;
    return true;
}

static bool has_op(const TvFunction *entry, TvOpcode code) {
    TV_EACH (op, entry->ops)
        if ((*op)->code == code)
            return true;
    return false;
}

bool tv_bind_calls(const TvBinder *binder) {
    const TvFunction *entry = binder->problem->entry;
    const TvYaml *calls = tv_yaml_get(binder->document, "calls");
    if (calls && !tv_yaml_expect(&binder->file, calls, TV_YAML_MAP, "footprints by function"))
        return false;
    if (entry->unreadable || !has_op(entry, TV_OP_CALL))
        return true;
    Lowering lowering = {
        binder, tv_new_builder(binder->arena, binder->problem->module->path, binder->file.error),
        has_op(entry, TV_OP_PTR_TO_INT), TV_NEW_ARRAY(binder->arena, const TvValue *, entry->value_count)};
    const TvFunction *copy = tv_begin_function_like(&lowering.builder, entry);
    if (!copy_region(&lowering, entry->body))
        return false;
    binder->problem->entry = copy;
    return true;
}
