/* Structured control flow, reductions, calls, and what a kernel says to the host. */
#include <string.h>

#include "model/real.h"
#include "reader/triton/translator.h"

/* A region while it is being filled. */
typedef struct {
    TvTtirOp *owner;
    TvLocation location;
    TvRegion *outer;
    size_t in_scope;
} Opening;

static Opening open_region(TvTranslator *t, TvOp *op) {
    return (Opening){t->op, t->location, tv_begin_region(t->builder, op), t->frame.in_scope.count};
}

static void close_region(TvTranslator *t, Opening opening, TvOpcode terminator, TvValues values) {
    tv_emit_op(t, terminator, values);
    tv_end_region(t->builder, t->op->offset, opening.outer);
    tv_ttir_leave_scope(t, opening.in_scope);
    t->op = opening.owner;
    t->location = opening.location;
}

static TvValues add_arguments(TvTranslator *t, TvTtirTypes types) {
    TvTypes parts = tv_ttir_part_types(t, types);
    TvValues arguments = {0};
    TV_EACH (part, parts)
        TV_PUSH(t->arena, arguments, tv_add_argument(t->builder, t->op->offset, *part));
    return arguments;
}

static void add_results(TvTranslator *t, TvOp *op, TvTtirTypes types, TvValues *results) {
    TvTypes parts = tv_ttir_part_types(t, types);
    TV_EACH (part, parts)
        TV_PUSH(t->arena, *results, tv_add_result(t->builder, op, *part));
}

static TvTtirTypes types_between(const TvTtirOp *op, size_t first, size_t end) {
    return first < end ? (TvTtirTypes){op->types.items + first, end - first, 0} : (TvTtirTypes){0};
}

static bool has_regions(TvTranslator *t, size_t least, size_t most) {
    if (t->op->regions.count < least || t->op->regions.count > most)
        tv_ttir_expected(t, tv_format(t->arena, "%zu regions", least));
    TV_EACH (region, t->op->regions)
        if (region->count > 1)
            tv_ttir_give_up(t, "has a region with branches");
    return !t->builder->failed;
}

/* Gives the operands of its terminator, which may be left out where it has none. */
static TvValues translate_region(TvTranslator *t, const TvTtirRegion *region, const char *terminator) {
    const TvTtirOp *end = tv_translate_block(t, region->items);
    if (end && !tv_span_is(end->name, terminator))
        tv_ttir_expected(t, tv_format(t->arena, "%s here", terminator));
    return end ? tv_ttir_operands(t, 0, end->operands.count) : (TvValues){0};
}

/* The carried values' types come first, then the counter's. */
static void translate_for(TvTranslator *t, TvValues *results) {
    const TvTtirOp *loop = t->op;
    size_t carried = loop->bound.count - 1;
    if (!loop->bound.count || loop->types.count != loop->bound.count)
        tv_ttir_expected(t, "a counter, and a type for it and for each carried value");
    if (!has_regions(t, 1, 1) || !tv_ttir_has_operands(t, 3 + carried, 3 + carried))
        return;
    TvOp *op = tv_emit_op(t, TV_OP_FOR, tv_ttir_operands(t, 0, 3 + carried));
    op->attributes.is_unsigned = tv_ttir_has(t, "unsigned");
    tv_ttir_has(t, "to");
    tv_ttir_has(t, "step");
    tv_ttir_has(t, "iter_args");
    if (tv_ttir_has(t, "tt.num_stages") + tv_ttir_has(t, "tt.flatten"))
        tv_mark(t, op, TV_MARK_STAGED);
    t->source->specialises_warps |= tv_ttir_has(t, "tt.warp_specialize");
    TvTtirTypes types = {0};
    for (size_t i = 0; i <= carried; i++)
        TV_PUSH(t->arena, types, loop->types.items[i ? i - 1 : carried]);
    add_results(t, op, types_between(loop, 0, carried), results);
    Opening opening = open_region(t, op);
    tv_ttir_define(t, loop->bound, types, add_arguments(t, types));
    close_region(t, opening, TV_OP_CONTINUE, translate_region(t, loop->regions.items, "scf.yield"));
}

static void translate_if(TvTranslator *t, TvValues *results) {
    const TvTtirOp *branch = t->op;
    if (!has_regions(t, 1, 2) || !tv_ttir_has_operands(t, 1, 1))
        return;
    tv_ttir_has(t, "else");
    TvOp *op = tv_emit_op(t, TV_OP_IF, TV_VALUES(tv_ttir_operand(t, 0)));
    add_results(t, op, branch->types, results);
    for (size_t side = 0; side < 2; side++) {
        Opening opening = open_region(t, op);
        close_region(t, opening, TV_OP_YIELD,
                     side < branch->regions.count
                         ? translate_region(t, &branch->regions.items[side], "scf.yield")
                         : (TvValues){0});
    }
}

/* The first region ends with the condition, and the values for either the second region or the results. */
static void translate_while(TvTranslator *t, TvValues *results) {
    const TvTtirOp *loop = t->op;
    size_t carried = loop->bound.count;
    if (loop->types.count < carried)
        tv_ttir_expected(t, "a type for each carried value");
    if (!has_regions(t, 2, 2) || !tv_ttir_has_operands(t, carried, carried))
        return;
    tv_ttir_has(t, "do");
    tv_ttir_has(t, "attributes");
    TvOp *op = tv_emit_op(t, TV_OP_LOOP, tv_ttir_operands(t, 0, carried));
    add_results(t, op, types_between(loop, carried, loop->types.count), results);
    Opening opening = open_region(t, op);
    TvTtirTypes types = types_between(loop, 0, carried);
    tv_ttir_define(t, loop->bound, types, add_arguments(t, types));
    TvValues passed = translate_region(t, loop->regions.items, "scf.condition");
    if (passed.count) {
        TvOp *test = tv_emit_op(t, TV_OP_IF, TV_VALUES(passed.items[0]));
        passed = (TvValues){passed.items + 1, passed.count - 1, 0};
        close_region(t, open_region(t, test), TV_OP_YIELD, (TvValues){0});
        close_region(t, open_region(t, test), TV_OP_BREAK, passed);
    } else {
        tv_ttir_expected(t, "a condition");
    }
    tv_ttir_leave_scope(t, opening.in_scope);
    const TvTtirRegion *body = &loop->regions.items[1];
    tv_ttir_define(t, body->items->arguments, body->items->types, passed);
    close_region(t, opening, TV_OP_CONTINUE, translate_region(t, body, "scf.yield"));
}

/* Triton's reductions have no identity. Ours matters only where the body is one of these operations. */
static uint64_t identity_of(const TvRegion *body, TvScalar scalar) {
    const TvOp *op = body->ops.items[0];
    uint64_t ones = UINT64_MAX >> (64 - tv_scalar_bits(scalar));
    uint64_t sign = op->attributes.is_unsigned ? 0 : ones ^ ones >> 1;
    switch (body->ops.count == 2 && body->arguments.count == 2 ? op->code : TV_OP_ADDI) {
    case TV_OP_ANDI: return ones;
    case TV_OP_MULI: return 1;
    case TV_OP_MAXI: return sign;
    case TV_OP_MINI: return ones ^ sign;
    case TV_OP_MULF: return tv_encode_real(scalar, 1, TV_ROUND_NEAREST_EVEN);
    case TV_OP_MAXF: return tv_encode_real(scalar, -__builtin_inf(), TV_ROUND_NEAREST_EVEN);
    case TV_OP_MINF: return tv_encode_real(scalar, __builtin_inf(), TV_ROUND_NEAREST_EVEN);
    default: return 0;
    }
}

/* The order of a whole tile's lanes is nothing to a reduction to a scalar. */
static const TvValue *folded_operand(TvTranslator *t, size_t position, bool is_scan) {
    const TvValue *value = tv_ttir_operand(t, position);
    if (value->type->is_pointer)
        tv_ttir_give_up(t, "combines pointers");
    bool is_reordered = value->op && tv_has_mark(t->source, value->op, TV_MARK_REORDERS);
    return is_reordered && !is_scan && value->type->rank == 1 ? tv_operand(value->op, 0) : value;
}

/* Triton's body takes all left values, then all right ones; ours takes them in pairs. */
static void translate_fold(TvTranslator *t, TvValues *results) {
    const TvTtirOp *fold = t->op;
    bool is_scan = tv_span_is(fold->name, "tt.scan");
    size_t count = fold->operands.count;
    if (!has_regions(t, 1, 1) || !tv_ttir_has_operands(t, 1, SIZE_MAX) || !count)
        return;
    TvValues operands = {0};
    while (operands.count < count)
        TV_PUSH(t->arena, operands, folded_operand(t, operands.count, is_scan));
    TvOp *op = tv_emit_op(t, is_scan ? TV_OP_SCAN : TV_OP_REDUCE, operands);
    op->attributes.dim = tv_ttir_axis(t, operands.items[0]->type->rank);
    op->attributes.reverse = is_scan && tv_ttir_value_is(t, "reverse", "true");
    add_results(t, op, types_between(fold, count, fold->types.count), results);
    Opening opening = open_region(t, op);
    TvValues arguments = {TV_NEW_ARRAY(t->arena, const TvValue *, 2 * count), 2 * count, 0};
    for (size_t i = 0; i < 2 * count; i++)
        arguments.items[i % 2 * count + i / 2] =
            tv_add_argument(t->builder, fold->offset, tv_scalar_tile(t, operands.items[i / 2]->type->scalar));
    const TvTtirRegion *body = fold->regions.items;
    tv_ttir_define(t, body->items->arguments, body->items->types, arguments);
    t->folds++;
    close_region(t, opening, TV_OP_YIELD,
                 translate_region(t, body, is_scan ? "tt.scan.return" : "tt.reduce.return"));
    t->folds--;
    uint64_t *identities = TV_NEW_ARRAY(t->arena, uint64_t, count);
    for (size_t i = 0; i < count && !t->builder->failed; i++)
        identities[i] = identity_of(op->regions.items[0], operands.items[i]->type->scalar);
    op->attributes.constant = (TvConstant){identities, count};
}

static void translate_call(TvTranslator *t, TvValues *results) {
    TvTtirOp *call = t->op;
    const TvTtirFunction *callee =
        call->text ? tv_map_get(&t->functions, call->text, strlen(call->text)) : NULL;
    if (!callee)
        tv_ttir_give_up(t, "calls a function that is not in the dump");
    else if (t->calls == TV_MAX_CALL_DEPTH)
        tv_ttir_give_up(t, "is recursive, or nested too deeply");
    TvValues arguments = tv_ttir_operands(t, 0, call->operands.count);
    if (!callee || t->builder->failed)
        return;
    TvCallFrame caller = t->frame;
    t->frame = (TvCallFrame){.values.arena = t->arena, .call_site = t->location};
    t->calls++;
    *results = tv_translate_body(t, callee, arguments, false);
    t->calls--;
    t->location = t->frame.call_site;
    t->frame = caller;
    t->op = call;
}

static void translate_assert(TvTranslator *t, TvValues *results) {
    (void)results;
    if (tv_ttir_has_operands(t, 1, 1) && !t->folds)
        tv_emit_op(t, TV_OP_ASSERT, TV_VALUES(tv_ttir_operand(t, 0)))->attributes.text =
            t->op->text ? t->op->text : "";
}

static void translate_assume(TvTranslator *t, TvValues *results) {
    (void)results;
    tv_ttir_has_operands(t, 1, 1);
    const TvValue *truth =
        tv_emit_value(t, TV_OP_EXTI, tv_scalar_tile(t, TV_I32), TV_VALUES(tv_ttir_operand(t, 0)));
    tv_attributes_of(truth)->is_unsigned = true;
    tv_attributes_of(tv_emit_value(t, TV_OP_ASSUME, truth->type, TV_VALUES(truth)))->predicate =
        (TvPredicate){.kind = TV_ASSUME_BOUNDED, .has_lower = true, .lower = 1};
}

static void translate_print(TvTranslator *t, TvValues *results) {
    (void)results;
    tv_ttir_has(t, "hex");
    tv_ttir_has(t, "isSigned");
    tv_ttir_operands(t, 0, t->op->operands.count);
}

bool tv_translate_control(TvTranslator *t, TvValues *results) {
    static const TvTtirRule RULES[] = {
        {"llvm.intr.assume", translate_assume}, {"scf.for", translate_for},      {"scf.if", translate_if},
        {"scf.while", translate_while},         {"tt.assert", translate_assert}, {"tt.call", translate_call},
        {"tt.print", translate_print},          {"tt.reduce", translate_fold},   {"tt.scan", translate_fold},
    };
    return tv_apply_rule(t, RULES, TV_COUNT_OF(RULES), results);
}
