/* Accesses, descriptors and barriers. No access takes a token yet. */
#include "model/real.h"
#include "reader/triton/translator.h"

static TvOp *emit_access(TvTranslator *t, TvOpcode code, TvRoles roles) {
    if (t->folds)
        tv_ttir_give_up(t, "touches memory inside a reduction");
    TvOp *op =
        tv_emit_op(t, code, TV_VALUES(roles.target, roles.expected, roles.value, roles.mask, roles.padding));
    op->roles = roles;
    if (code != TV_OP_STORE_PTR_TKO)
        tv_add_result(t->builder, op, tv_tile_like(t, roles.target->type->scalar, roles.target->type));
    tv_add_result(t->builder, op, tv_token_type(t->builder));
    return op;
}

static const TvValue *optional_operand(TvTranslator *t, size_t position) {
    return position < t->op->operands.count ? tv_ttir_operand(t, position) : NULL;
}

/* Triton gives an atomic a mask even where the kernel has none. */
static const TvValue *optional_mask(TvTranslator *t, size_t position) {
    const TvValue *mask = optional_operand(t, position);
    const TvOp *op = mask ? mask->op : NULL;
    bool is_true = op && op->code == TV_OP_CONSTANT && mask->type->scalar == TV_I1 &&
                   op->attributes.constant.count == 1 && op->attributes.constant.bits[0];
    return is_true ? NULL : mask;
}

static void translate_offset(TvTranslator *t, TvValues *results) {
    tv_ttir_has_operands(t, 2, 2);
    const TvValue *pointers = tv_ttir_operand(t, 0), *distance = tv_ttir_operand(t, 1);
    TV_PUSH(t->arena, *results,
            tv_emit_value(t, TV_OP_OFFSET, tv_ttir_type(t, 0), TV_VALUES(pointers, distance)));
}

/* PTX defines a volatile access as a relaxed one of system scope. */
static void translate_load(TvTranslator *t, TvValues *results) {
    tv_ttir_has_operands(t, 1, 3);
    TvRoles roles = {.target = tv_ttir_operand(t, 0)};
    roles.mask = optional_mask(t, 1);
    roles.padding = roles.mask ? optional_operand(t, 2) : NULL;
    TvOp *op = emit_access(t, TV_OP_LOAD_PTR_TKO, roles);
    if (tv_ttir_value_is(t, "isVolatile", "true")) {
        op->attributes.ordering = TV_RELAXED;
        op->attributes.scope = TV_SCOPE_SYSTEM;
    }
    TV_PUSH(t->arena, *results, tv_result(op, 0));
}

static TvRoles write_roles(TvTranslator *t) {
    tv_ttir_has_operands(t, 2, 3);
    TvRoles roles = {.target = tv_ttir_operand(t, 0)};
    roles.value = tv_ttir_operand(t, 1);
    roles.mask = optional_mask(t, 2);
    return roles;
}

static void translate_store(TvTranslator *t, TvValues *results) {
    (void)results;
    emit_access(t, TV_OP_STORE_PTR_TKO, write_roles(t));
}

static void take_ordering(TvTranslator *t, TvOp *op) {
    static const char *const ORDERINGS[] = {"relaxed", "acquire", "release", "acq_rel", NULL};
    op->attributes.ordering = TV_RELAXED + tv_ttir_word(t, ORDERINGS);
    op->attributes.scope = tv_ttir_word(t, (const char *const[]){"cta", "gpu", "sys", NULL});
}

static TvOp *emit_update(TvTranslator *t, TvOpcode code, TvAtomicMode mode, TvRoles roles) {
    TvScalar scalar = roles.target->type->scalar;
    if (mode != TV_RMW_ADDF &&
        (tv_scalar_bits(scalar) < 32 || (mode != TV_RMW_XCHG && !tv_scalar_is_integer(scalar))))
        tv_ttir_give_up(
            t, tv_format(t->arena, "updates %s in a way that Tile IR cannot", tv_scalar_name(scalar)));
    TvOp *op = emit_access(t, code, roles);
    if (code == TV_OP_ATOMIC_RMW_TKO)
        op->attributes.mode = mode;
    return op;
}

static void translate_rmw(TvTranslator *t, TvValues *results) {
    static const char *const MODES[] = {"and", "or",   "xor",  "add",  "fadd", "max",
                                        "min", "umax", "umin", "exch", NULL};
    TvRoles roles = write_roles(t);
    TvOp *op = emit_update(t, TV_OP_ATOMIC_RMW_TKO, tv_ttir_word(t, MODES), roles);
    take_ordering(t, op);
    TV_PUSH(t->arena, *results, tv_result(op, 0));
}

static void translate_cas(TvTranslator *t, TvValues *results) {
    tv_ttir_has_operands(t, 3, 3);
    TvRoles roles = {.target = tv_ttir_operand(t, 0)};
    roles.expected = tv_ttir_operand(t, 1);
    roles.value = tv_ttir_operand(t, 2);
    TvOp *op = emit_update(t, TV_OP_ATOMIC_CAS_TKO, TV_RMW_XCHG, roles);
    take_ordering(t, op);
    TV_PUSH(t->arena, *results, tv_result(op, 0));
}

static TvOp *emit_atomic_load(TvTranslator *t, const TvValue *mask) {
    TvOp *op = emit_access(t, TV_OP_LOAD_PTR_TKO, (TvRoles){.target = tv_ttir_operand(t, 0), .mask = mask});
    take_ordering(t, op);
    tv_mark(t, op, TV_MARK_ATOMIC);
    return op;
}

static void translate_atomic_load(TvTranslator *t, TvValues *results) {
    tv_ttir_has_operands(t, 1, 2);
    TV_PUSH(t->arena, *results, tv_result(emit_atomic_load(t, optional_mask(t, 1)), 0));
}

static void translate_atomic_store(TvTranslator *t, TvValues *results) {
    (void)results;
    take_ordering(t, emit_access(t, TV_OP_STORE_PTR_TKO, write_roles(t)));
}

static void translate_poll(TvTranslator *t, TvValues *results) {
    if (tv_ttir_has(t, "timeout") || tv_ttir_operand(t, 0)->type->rank)
        tv_ttir_give_up(t, "has a timeout or a tile of pointers, which this release does not follow");
    if (!tv_ttir_has_operands(t, 2, 2))
        return;
    TvRegion *outside = tv_begin_region(t->builder, tv_emit_op(t, TV_OP_LOOP, (TvValues){0}));
    const TvValue *seen = tv_result(emit_atomic_load(t, NULL), 0);
    TvOp *test =
        tv_emit_op(t, TV_OP_IF, TV_VALUES(tv_emit_comparison(t, TV_EQUAL, seen, tv_ttir_operand(t, 1))));
    for (int side = 0; side < 2; side++) {
        TvRegion *body = tv_begin_region(t->builder, test);
        tv_emit_op(t, side ? TV_OP_YIELD : TV_OP_BREAK, (TvValues){0});
        tv_end_region(t->builder, t->op->offset, body);
    }
    tv_end_region(t->builder, t->op->offset, outside);
    TV_PUSH(t->arena, *results, tv_emit_bits(t, tv_scalar_tile(t, TV_I1), 1));
}

/* `ttg.barrier` names the memory that it orders. */
static void translate_barrier(TvTranslator *t, TvValues *results) {
    (void)results;
    tv_ttir_has_operands(t, 0, 0);
    if (tv_span_is(t->op->name, "gpu.barrier") || tv_ttir_has(t, "all"))
        tv_mark(t, tv_emit_value(t, TV_OP_MAKE_TOKEN, tv_token_type(t->builder), (TvValues){0})->op,
                TV_MARK_BARRIER);
    else
        tv_ttir_give_up(t, "is not for all memory");
}

static void translate_descriptor(TvTranslator *t, TvValues *results) {
    const TvType *block = tv_ttir_result_type(t);
    size_t count = 1 + 2 * (size_t)block->rank;
    tv_ttir_has_operands(t, count, count);
    TvScanner padding;
    bool pads_with_nan = tv_ttir_value(t, "padding", &padding) && !tv_accept(&padding, "1") &&
                         !tv_accept(&padding, "zero") && !tv_scalar_is_integer(block->scalar);
    uint64_t bits =
        pads_with_nan ? tv_encode_real(block->scalar, __builtin_nan(""), TV_ROUND_NEAREST_EVEN) : 0;
    TV_PUSH(t->arena, *results, tv_ttir_operand(t, 0));
    TV_PUSH(t->arena, *results, tv_emit_bits(t, tv_scalar_tile(t, block->scalar), bits));
    for (size_t i = 1; i < count; i++)
        TV_PUSH(t->arena, *results, tv_ttir_operand(t, i));
}

static const TvValue *widened(TvTranslator *t, const TvValue *value) {
    return tv_emit_value(t, TV_OP_EXTI, tv_tile_like(t, TV_I64, value->type), TV_VALUES(value));
}

/* TMA writes the last 16 bytes of a row whole, even past the row's size. */
static const TvValue *written_row(TvTranslator *t, const TvValue *size, TvScalar element) {
    uint64_t count = 128 / (uint64_t)tv_scalar_storage_bits(element);
    const TvValue *unit = tv_emit_bits(t, size->type, count);
    size = tv_emit_value(t, TV_OP_ADDI, size->type, TV_VALUES(size, tv_emit_bits(t, size->type, count - 1)));
    size = tv_emit_value(t, TV_OP_DIVI, size->type, TV_VALUES(size, unit));
    return tv_emit_value(t, TV_OP_MULI, size->type, TV_VALUES(size, unit));
}

/* The block at the operands' coordinates, masked to the descriptor's sizes on both sides. A gather or
 * scatter gives a tile of coordinates for the first axis. A write's value follows the coordinates. */
static TvRoles window(TvTranslator *t, bool writes) {
    TvValues parts = tv_ttir_parts(t, 0);
    TvAxes shape = tv_shape_of(tv_ttir_type(t, 0));
    size_t rank = (size_t)shape.count;
    if (parts.count != 2 + 2 * rank || !rank)
        tv_ttir_expected(t, "a descriptor");
    if (!tv_ttir_has_operands(t, 1 + rank + writes, 1 + rank + writes))
        return (TvRoles){.target = parts.items[0], .padding = parts.items[0]};
    if (tv_ttir_operand(t, 1)->type->rank)
        shape.items[0] = tv_type_lanes(tv_ttir_operand(t, 1)->type);
    TvRoles roles = {.target = tv_emit_broadcast(t, parts.items[0], shape), .padding = parts.items[1]};
    for (size_t axis = 0; axis < rank; axis++) {
        TvAxes line = {{shape.items[axis]}, 1};
        const TvValue *at = widened(t, tv_ttir_operand(t, 1 + axis));
        if (!at->type->rank) {
            at = tv_emit_broadcast(t, at, line);
            at =
                tv_emit_value(t, TV_OP_ADDI, at->type, TV_VALUES(at, tv_emit_iota(t, TV_I64, line.items[0])));
        }
        const TvValue *size = widened(t, parts.items[2 + axis]);
        if (writes && axis + 1 == rank)
            size = written_row(t, size, roles.target->type->scalar);
        size = tv_emit_broadcast(t, size, line);
        const TvValue *above = tv_emit_comparison(t, TV_GREATER_EQUAL, at, tv_emit_bits(t, at->type, 0));
        const TvValue *below = tv_emit_comparison(t, TV_LESS, at, size);
        const TvValue *inside = tv_emit_along(
            t, tv_emit_value(t, TV_OP_ANDI, above->type, TV_VALUES(above, below)), (int)axis, shape);
        roles.mask =
            roles.mask ? tv_emit_value(t, TV_OP_ANDI, inside->type, TV_VALUES(roles.mask, inside)) : inside;
        const TvValue *stride = tv_emit_broadcast(t, parts.items[2 + rank + axis], line);
        const TvValue *step =
            tv_emit_along(t, tv_emit_value(t, TV_OP_MULI, at->type, TV_VALUES(at, stride)), (int)axis, shape);
        roles.target = tv_emit_value(t, TV_OP_OFFSET, roles.target->type, TV_VALUES(roles.target, step));
    }
    return roles;
}

static void translate_window_load(TvTranslator *t, TvValues *results) {
    TvRoles roles = window(t, false);
    roles.padding = tv_emit_broadcast(t, roles.padding, tv_shape_of(roles.target->type));
    const TvOp *op = emit_access(t, TV_OP_LOAD_PTR_TKO, roles);
    tv_mark(t, op, TV_MARK_DESCRIPTOR);
    TV_PUSH(t->arena, *results, tv_emit_reshape(t, tv_result(op, 0), tv_shape_of(tv_ttir_result_type(t))));
}

static TvRoles written_window(TvTranslator *t) {
    TvRoles roles = window(t, true);
    roles.padding = NULL;
    if (!t->builder->failed)
        roles.value = tv_emit_reshape(t, tv_ttir_operand(t, t->op->operands.count - 1),
                                      tv_shape_of(roles.target->type));
    return roles;
}

static void translate_window_store(TvTranslator *t, TvValues *results) {
    (void)results;
    tv_mark(t, emit_access(t, TV_OP_STORE_PTR_TKO, written_window(t)), TV_MARK_DESCRIPTOR);
}

static void translate_window_reduce(TvTranslator *t, TvValues *results) {
    (void)results;
    TvRoles roles = written_window(t);
    TvAtomicMode mode =
        tv_ttir_word(t, (const char *const[]){"and", "or", "xor", "add", "fadd", "max", "min", NULL});
    if (mode == TV_RMW_ADD && !tv_scalar_is_integer(roles.target->type->scalar))
        mode = TV_RMW_ADDF;
    if (mode >= TV_RMW_MAX && !t->builder->failed && t->op->types.items[0].is_unsigned)
        mode += TV_RMW_UMAX - TV_RMW_MAX;
    TvOp *op = emit_update(t, TV_OP_ATOMIC_RMW_TKO, mode, roles);
    op->attributes.ordering = TV_RELAXED;
    op->attributes.scope = TV_SCOPE_DEVICE;
    tv_mark(t, op, TV_MARK_DESCRIPTOR);
}

bool tv_translate_memory(TvTranslator *t, TvValues *results) {
    static const TvTtirRule RULES[] = {
        {"gpu.barrier", translate_barrier},
        {"tt.addptr", translate_offset},
        {"tt.atomic_cas", translate_cas},
        {"tt.atomic_load", translate_atomic_load},
        {"tt.atomic_poll", translate_poll},
        {"tt.atomic_rmw", translate_rmw},
        {"tt.atomic_store", translate_atomic_store},
        {"tt.descriptor_gather", translate_window_load},
        {"tt.descriptor_load", translate_window_load},
        {"tt.descriptor_reduce", translate_window_reduce},
        {"tt.descriptor_scatter", translate_window_store},
        {"tt.descriptor_store", translate_window_store},
        {"tt.load", translate_load},
        {"tt.make_tensor_descriptor", translate_descriptor},
        {"tt.store", translate_store},
        {"ttg.barrier", translate_barrier},
    };
    return tv_apply_rule(t, RULES, TV_COUNT_OF(RULES), results);
}
