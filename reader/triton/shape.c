/* The operations that make tiles or rearrange them. */
#include "reader/triton/translator.h"

/* A gather or histogram is a comparison of everything with everything, up to this size. */
enum { MAX_WRITTEN_OUT_LANES = 1 << 20 };

static void translate_grid(TvTranslator *t, TvValues *results) {
    bool is_id = tv_span_is(t->op->name, "tt.get_program_id");
    tv_ttir_has_operands(t, 0, 0);
    TvOp *op = tv_emit_op(t, is_id ? TV_OP_GET_TILE_BLOCK_ID : TV_OP_GET_NUM_TILE_BLOCKS, (TvValues){0});
    for (int axis = 0; axis < TV_GRID_AXES; axis++)
        tv_add_result(t->builder, op, tv_scalar_tile(t, TV_I32));
    TV_PUSH(t->arena, *results,
            tv_result(op, (size_t)tv_ttir_word(t, (const char *const[]){"x", "y", "z", NULL})));
}

static void translate_range(TvTranslator *t, TvValues *results) {
    TvScanner first, end;
    if (!tv_ttir_has_operands(t, 0, 0) || !tv_ttir_value(t, "start", &first) ||
        !tv_ttir_value(t, "end", &end)) {
        tv_ttir_expected(t, "its start and end");
        return;
    }
    TvInt start = tv_scan_integer(&first, INT32_MIN, INT32_MAX);
    const TvValue *range =
        tv_emit_iota(t, TV_I32, (int64_t)(tv_scan_integer(&end, INT32_MIN, INT32_MAX) - start));
    if (start)
        range = tv_emit_value(t, TV_OP_ADDI, range->type,
                              TV_VALUES(range, tv_emit_bits(t, range->type, (uint64_t)start)));
    TV_PUSH(t->arena, *results, range);
}

static void translate_broadcast(TvTranslator *t, TvValues *results) {
    tv_ttir_has_operands(t, 1, 1);
    TV_PUSH(t->arena, *results,
            tv_emit_broadcast(t, tv_ttir_operand(t, 0), tv_shape_of(tv_ttir_result_type(t))));
}

static TvAxes with_axis(TvTranslator *t, TvAxes shape, int axis, int64_t size) {
    tv_add_number(&t->parser->scanner, &shape, size);
    for (int other = shape.count - 1; other > axis; other--)
        shape.items[other] = shape.items[other - 1];
    shape.items[axis < shape.count ? axis : 0] = size;
    return shape;
}

static void translate_expand(TvTranslator *t, TvValues *results) {
    tv_ttir_has_operands(t, 1, 1);
    const TvValue *value = tv_ttir_operand(t, 0);
    int axis = tv_ttir_axis(t, value->type->rank + 1);
    TV_PUSH(t->arena, *results, tv_emit_reshape(t, value, with_axis(t, tv_shape_of(value->type), axis, 1)));
}

/* With `allow_reorder` the compiler picks the order. A reduction to a scalar looks through that. */
static void translate_reshape(TvTranslator *t, TvValues *results) {
    tv_ttir_has_operands(t, 1, 1);
    const TvValue *value = tv_emit_reshape(t, tv_ttir_operand(t, 0), tv_shape_of(tv_ttir_result_type(t)));
    if (value != tv_ttir_operand(t, 0))
        tv_mark(t, value->op, TV_MARK_RESHAPE);
    if (tv_ttir_has(t, "allow_reorder")) {
        value = tv_emit_value(t, TV_OP_ARBITRARY, value->type, TV_VALUES(value));
        tv_mark(t, value->op, TV_MARK_REORDERS);
    }
    TV_PUSH(t->arena, *results, value);
}

static void translate_unsplat(TvTranslator *t, TvValues *results) {
    tv_ttir_has_operands(t, 1, 1);
    TV_PUSH(t->arena, *results, tv_emit_reshape(t, tv_ttir_operand(t, 0), (TvAxes){0}));
}

static void translate_transpose(TvTranslator *t, TvValues *results) {
    tv_ttir_has_operands(t, 1, 1);
    const TvValue *value = tv_ttir_operand(t, 0);
    TvScanner text;
    TvAxes order = {0};
    if (tv_ttir_value(t, "order", &text) && tv_accept(&text, "array") && tv_accept(&text, "<i32:"))
        while (tv_more(&text, (size_t)order.count, ">"))
            tv_add_number(&text, &order, (int64_t)tv_scan_integer(&text, 0, value->type->rank - 1));
    if (order.count != value->type->rank)
        tv_ttir_expected(t, "an order with a number for each axis");
    if (order.count > 1 && !t->builder->failed) {
        value = tv_emit_value(t, TV_OP_PERMUTE, tv_ttir_result_type(t), TV_VALUES(value));
        tv_attributes_of(value)->permutation =
            tv_duplicate(t->arena, order.items, (size_t)order.count, sizeof *order.items);
    }
    TV_PUSH(t->arena, *results, value);
}

static void translate_join(TvTranslator *t, TvValues *results) {
    tv_ttir_has_operands(t, 2, 2);
    const TvType *type = tv_ttir_operand(t, 0)->type;
    TvAxes half = with_axis(t, tv_shape_of(type), type->rank, 1);
    const TvValue *left = tv_emit_reshape(t, tv_ttir_operand(t, 0), half);
    const TvValue *right = tv_emit_reshape(t, tv_ttir_operand(t, 1), half);
    const TvValue *both = tv_emit_value(t, TV_OP_CAT, tv_ttir_result_type(t), TV_VALUES(left, right));
    tv_attributes_of(both)->dim = type->rank;
    tv_mark(t, both->op, TV_MARK_PAIRS);
    TV_PUSH(t->arena, *results, both);
}

/* Triton's `cat` may always reorder. */
static void translate_cat(TvTranslator *t, TvValues *results) {
    tv_ttir_has_operands(t, 2, 2);
    const TvValue *left = tv_ttir_operand(t, 0), *right = tv_ttir_operand(t, 1);
    const TvValue *both = tv_emit_value(t, TV_OP_CAT, tv_ttir_result_type(t), TV_VALUES(left, right));
    both = tv_emit_value(t, TV_OP_ARBITRARY, both->type, TV_VALUES(both));
    tv_mark(t, both->op, TV_MARK_REORDERS);
    TV_PUSH(t->arena, *results, both);
}

static void translate_split(TvTranslator *t, TvValues *results) {
    tv_ttir_has_operands(t, 1, 1);
    const TvValue *both = tv_ttir_operand(t, 0);
    TvAxes shape = tv_shape_of(both->type);
    if (!shape.count || shape.items[--shape.count] != 2) {
        tv_ttir_expected(t, "a last axis of size 2");
        return;
    }
    const TvValue *zero = tv_emit_bits(t, tv_scalar_tile(t, TV_I32), 0);
    for (uint64_t side = 0; side < 2; side++) {
        TvValues operands = {0};
        for (int i = 0; i <= shape.count; i++)
            TV_PUSH(t->arena, operands, i ? zero : both);
        TV_PUSH(t->arena, operands, tv_emit_bits(t, zero->type, side));
        const TvValue *half = tv_emit_value(
            t, TV_OP_EXTRACT, tv_tile_of(t, both->type, with_axis(t, shape, shape.count, 1)), operands);
        tv_mark(t, half->op, TV_MARK_PAIRS);
        TV_PUSH(t->arena, *results, tv_emit_reshape(t, half, shape));
    }
}

static const TvValue *emit_sum(TvTranslator *t, const TvValue *terms, int axis, const TvType *type) {
    static const uint64_t ZERO = 0;
    const TvValue *sum = tv_emit_value(t, TV_OP_REDUCE, type, TV_VALUES(terms));
    tv_attributes_of(sum)->dim = axis;
    tv_attributes_of(sum)->constant = (TvConstant){&ZERO, 1};
    TvRegion *outer = tv_begin_region(t->builder, (TvOp *)sum->op);
    const TvType *lane = tv_scalar_tile(t, type->scalar);
    const TvValue *a = tv_add_argument(t->builder, t->op->offset, lane);
    const TvValue *b = tv_add_argument(t->builder, t->op->offset, lane);
    tv_emit_op(t, TV_OP_YIELD, TV_VALUES(tv_emit_value(t, TV_OP_ADDI, lane, TV_VALUES(a, b))));
    tv_end_region(t->builder, t->op->offset, outer);
    return sum;
}

static const TvValue *bits_of(TvTranslator *t, const TvValue *value) {
    if (tv_type_is_integer(value->type))
        return value;
    TvScalar scalar = TV_I8;
    while (tv_scalar_bits(scalar) < (value->type->is_pointer ? 64 : tv_scalar_bits(value->type->scalar)))
        scalar++;
    return tv_emit_value(t, value->type->is_pointer ? TV_OP_PTR_TO_INT : TV_OP_BITCAST,
                         tv_tile_like(t, scalar, value->type), TV_VALUES(value));
}

/* An index outside the axis gives any value. */
static void translate_gather(TvTranslator *t, TvValues *results) {
    tv_ttir_has_operands(t, 2, 2);
    const TvValue *source = tv_ttir_operand(t, 0), *index = tv_ttir_operand(t, 1);
    const TvType *type = tv_ttir_result_type(t);
    int axis = tv_ttir_axis(t, source->type->rank);
    if (index->type->rank != source->type->rank)
        tv_ttir_expected(t, "indices with as many axes as the source");
    if (t->builder->failed)
        return;
    int64_t size = source->type->shape[axis];
    if (size * tv_type_lanes(type) > MAX_WRITTEN_OUT_LANES || tv_scalar_bits(index->type->scalar) < 32) {
        TV_PUSH(t->arena, *results, tv_emit_opaque(t, "tt.gather", type));
        return;
    }
    TvAxes wide = with_axis(t, tv_shape_of(index->type), axis + 1, size);
    const TvValue *wanted = tv_emit_broadcast(
        t, tv_emit_reshape(t, index, with_axis(t, tv_shape_of(index->type), axis + 1, 1)), wide);
    const TvValue *place = tv_emit_along(t, tv_emit_iota(t, index->type->scalar, size), axis + 1, wide);
    const TvValue *is_hit = tv_emit_comparison(t, TV_EQUAL, wanted, place);
    const TvValue *all = tv_emit_broadcast(
        t, tv_emit_reshape(t, bits_of(t, source), with_axis(t, tv_shape_of(source->type), axis, 1)), wide);
    const TvValue *hit =
        tv_emit_value(t, TV_OP_SELECT, all->type, TV_VALUES(is_hit, all, tv_emit_bits(t, all->type, 0)));
    const TvValue *found = emit_sum(t, hit, axis + 1, tv_tile_like(t, all->type->scalar, type));
    const TvValue *is_inside =
        tv_emit_comparison(t, TV_LESS, index, tv_emit_bits(t, index->type, (uint64_t)size));
    tv_attributes_of(is_inside)->is_unsigned = true;
    found = tv_emit_value(
        t, TV_OP_SELECT, found->type,
        TV_VALUES(is_inside, found, tv_emit_value(t, TV_OP_ARBITRARY, found->type, TV_VALUES(found))));
    if (found->type != type)
        found = tv_emit_value(t, type->is_pointer ? TV_OP_INT_TO_PTR : TV_OP_BITCAST, type, TV_VALUES(found));
    TV_PUSH(t->arena, *results, found);
}

/* Versions differ in what they do with a number that has no bin, so the prover is told nothing. */
static void translate_histogram(TvTranslator *t, TvValues *results) {
    tv_ttir_has_operands(t, 1, 2);
    const TvValue *numbers = tv_ttir_operand(t, 0);
    const TvType *type = tv_ttir_result_type(t);
    TvAxes wide = {{tv_type_lanes(type), tv_type_lanes(numbers->type)}, 2};
    if (wide.items[0] * wide.items[1] > MAX_WRITTEN_OUT_LANES || tv_scalar_bits(numbers->type->scalar) < 32) {
        TV_PUSH(t->arena, *results, tv_emit_opaque(t, "tt.histogram", type));
        return;
    }
    const TvValue *bins = tv_emit_along(t, tv_emit_iota(t, numbers->type->scalar, wide.items[0]), 0, wide);
    const TvValue *is_hit = tv_emit_comparison(t, TV_EQUAL, bins, tv_emit_along(t, numbers, 1, wide));
    if (t->op->operands.count == 2)
        is_hit = tv_emit_value(t, TV_OP_ANDI, is_hit->type,
                               TV_VALUES(is_hit, tv_emit_along(t, tv_ttir_operand(t, 1), 1, wide)));
    const TvValue *ones =
        tv_emit_value(t, TV_OP_EXTI, tv_tile_like(t, type->scalar, is_hit->type), TV_VALUES(is_hit));
    tv_attributes_of(ones)->is_unsigned = true;
    TV_PUSH(t->arena, *results,
            tv_emit_value(t, TV_OP_ARBITRARY, type, TV_VALUES(emit_sum(t, ones, 1, type))));
}

bool tv_translate_shape(TvTranslator *t, TvValues *results) {
    static const TvTtirRule RULES[] = {
        {"tt.broadcast", translate_broadcast},   {"tt.cat", translate_cat},
        {"tt.expand_dims", translate_expand},    {"tt.gather", translate_gather},
        {"tt.get_num_programs", translate_grid}, {"tt.get_program_id", translate_grid},
        {"tt.histogram", translate_histogram},   {"tt.join", translate_join},
        {"tt.make_range", translate_range},      {"tt.reshape", translate_reshape},
        {"tt.splat", translate_broadcast},       {"tt.split", translate_split},
        {"tt.trans", translate_transpose},       {"tt.unsplat", translate_unsplat},
    };
    return tv_apply_rule(t, RULES, TV_COUNT_OF(RULES), results);
}
