/* An entry under `calls` as loops, one for each axis, around an access to one element. */
#include <string.h>

#include "reader/library/constants.h"
#include "reader/library/lower.h"

typedef struct {
    const TvCallSite *site;
    TvBinder binder; /* whose problem has the call's names after the kernel's own */
    TvValues named;  /* the values of those */
    const TvType *integer;
    const TvValue *pointer;
    bool writes;
    TvValues shape, stride;
} StatedFootprint;

static TvOp *emit(const StatedFootprint *footprint, TvOpcode code, const TvType *type, const TvValue *first,
                  const TvValue *second) {
    const TvValue *operands[] = {first, second};
    const size_t count = (size_t) !!first + !!second;
    return tv_emit_for_call(footprint->site, code, type, (TvValues){operands, count, count});
}

static const TvType *tile_of(const StatedFootprint *footprint, TvScalar scalar, TvAxes shape) {
    const TvTypeDraft draft = {.type = {.kind = TV_TYPE_TILE, .scalar = scalar}, .shape = shape};
    return tv_intern_type(footprint->site->builder, 0, &draft);
}

static const TvValue *number(const StatedFootprint *footprint, int64_t value) {
    TvOp *op = emit(footprint, TV_OP_CONSTANT, footprint->integer, NULL, NULL);
    op->attributes.constant = (TvConstant){tv_duplicate(footprint->binder.arena, &value, 1, sizeof value), 1};
    return tv_result(op, 0);
}

static const TvValue *binary(const StatedFootprint *footprint, TvOpcode code, const TvValue *left,
                             const TvValue *right) {
    if (!left || !right)
        return NULL;
    TvOp *op = emit(footprint, code, footprint->integer, left, right);
    op->attributes.rounding = TV_ROUND_NEGATIVE_INF;
    return tv_result(op, 0);
}

static const TvValue *negated(const StatedFootprint *footprint, const TvValue *value) {
    return binary(footprint, TV_OP_SUBI, number(footprint, 0), value);
}

static const TvValue *widened(const StatedFootprint *footprint, const TvValue *value, bool is_unsigned) {
    if (value->type->scalar == TV_I64)
        return value;
    TvOp *op = emit(footprint, TV_OP_EXTI, footprint->integer, value, NULL);
    op->attributes.is_unsigned = is_unsigned || value->type->scalar == TV_I1;
    return tv_result(op, 0);
}

static const TvOp *emit_axes(const StatedFootprint *footprint, TvOpcode code) {
    TvOp *op = emit(footprint, code, NULL, NULL, NULL);
    for (int axis = 0; axis < TV_GRID_AXES; axis++)
        tv_add_result(footprint->site->builder, op, tile_of(footprint, TV_I32, (TvAxes){0}));
    return op;
}

static const TvValue *of_param(const StatedFootprint *footprint, const TvExpr *expr) {
    const TvProblem *kernel = footprint->site->binder->problem;
    if (expr->param >= kernel->params.count)
        return widened(footprint, footprint->named.items[expr->param - kernel->params.count], false);
    const TvParam *param = &kernel->params.items[expr->param];
    const TvValue *const *slots = footprint->site->builder->function->body->arguments.items + param->slot;
    if (expr->kind == TV_EXPR_SCALAR)
        return widened(footprint, slots[0], param->is_unsigned);
    const int slot = 1 + (expr->kind == TV_EXPR_STRIDE ? param->rank : 0) + expr->axis;
    return expr->item ? NULL : widened(footprint, slots[slot], true);
}

/* NULL for an expression that is not such arithmetic. */
static const TvValue *value_of(const StatedFootprint *footprint, const TvExpr *expr) {
    const TvValue *left = expr->operands.count > 0 ? value_of(footprint, expr->operands.items[0]) : NULL;
    const TvValue *right = expr->operands.count > 1 ? value_of(footprint, expr->operands.items[1]) : NULL;
    switch (expr->kind) {
    case TV_EXPR_NUMBER:
        return expr->number == (int64_t)expr->number ? number(footprint, (int64_t)expr->number) : NULL;
    case TV_EXPR_GRID:
        return widened(footprint,
                       tv_result(emit_axes(footprint, TV_OP_GET_NUM_TILE_BLOCKS), (size_t)expr->axis), false);
    case TV_EXPR_SCALAR:
    case TV_EXPR_SHAPE:
    case TV_EXPR_STRIDE: return of_param(footprint, expr);
    case TV_EXPR_NEGATE: return negated(footprint, left);
    case TV_EXPR_ADD: return binary(footprint, TV_OP_ADDI, left, right);
    case TV_EXPR_SUBTRACT: return binary(footprint, TV_OP_SUBI, left, right);
    case TV_EXPR_MULTIPLY: return binary(footprint, TV_OP_MULI, left, right);
    case TV_EXPR_MIN: return binary(footprint, TV_OP_MINI, left, right);
    case TV_EXPR_MAX: return binary(footprint, TV_OP_MAXI, left, right);
    case TV_EXPR_DIVIDE: return binary(footprint, TV_OP_DIVI, left, right);
    case TV_EXPR_CDIV:
        return negated(footprint, binary(footprint, TV_OP_DIVI, negated(footprint, left), right));
    case TV_EXPR_MODULO:
        return binary(footprint, TV_OP_SUBI, left,
                      binary(footprint, TV_OP_MULI, binary(footprint, TV_OP_DIVI, left, right), right));
    default: return NULL;
    }
}

static bool add_values(const StatedFootprint *footprint, const TvYaml *list, TvValues *values) {
    const TvYamlNodes nodes = tv_yaml_items(footprint->binder.arena, list);
    TV_EACH (node, nodes) {
        const TvExpr *expr = tv_bind_expression(&footprint->binder, *node);
        const TvValue *value = expr ? value_of(footprint, expr) : NULL;
        if (!value)
            return expr && tv_yaml_fail(&footprint->binder.file, *node,
                                        "a footprint takes only + - * // %%, `min`, `max` and `cdiv` of "
                                        "64-bit numbers, scalars, sizes and strides");
        TV_PUSH(footprint->binder.arena, *values, value);
    }
    return true;
}

static void add_name(StatedFootprint *footprint, const char *name, size_t index, const TvValue *value) {
    TvArena *arena = footprint->binder.arena;
    TvParam param = tv_plain_param(TV_PARAM_SCALAR, 0);
    param.name = tv_format(arena, "%s[%zu]", name, index);
    param.scalar = value->type->scalar;
    TV_PUSH(arena, footprint->binder.problem->params, param);
    TV_PUSH(arena, footprint->named, value);
}

static void add_names(StatedFootprint *footprint) {
    TvArena *arena = footprint->binder.arena;
    TvProblem *scope = tv_duplicate(arena, footprint->binder.problem, 1, sizeof *scope);
    scope->params.capacity = scope->constants.capacity =
        0; /* so that a push leaves the kernel's as they are */
    footprint->binder.problem = scope;
    const TvValues *operands = &footprint->site->operands;
    for (size_t i = 0; i < operands->count; i++)
        if (tv_type_is_integer(operands->items[i]->type) && operands->items[i]->type->rank == 0)
            add_name(footprint, "operand", i, operands->items[i]);
    const TvOp *block = emit_axes(footprint, TV_OP_GET_TILE_BLOCK_ID);
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++)
        add_name(footprint, "block", axis, tv_result(block, axis));
    TvConstArguments constants = {0};
    (void)tv_const_arguments(arena, footprint->site->call, &constants);
    for (size_t i = 0; i < constants.count; i++)
        if (constants.items[i].kind == TV_CONST_INTEGER)
            TV_PUSH(
                arena, scope->constants,
                (TvNamedConstant){tv_format(arena, "constant[%zu]", i), true, constants.items[i].integer});
}

/* Each pointer of a tile of them has the footprint. */
static const TvValue *emit_access(const StatedFootprint *footprint, const TvValue *offset,
                                  const TvValue *token) {
    const TvType *type = footprint->pointer->type;
    TvAxes ones = {.count = type->rank}, shape = ones;
    for (int axis = 0; axis < type->rank; axis++) {
        ones.items[axis] = 1;
        shape.items[axis] = type->shape[axis];
    }
    if (type->rank > 0) {
        offset = tv_result(emit(footprint, TV_OP_RESHAPE, tile_of(footprint, TV_I64, ones), offset, NULL), 0);
        offset =
            tv_result(emit(footprint, TV_OP_BROADCAST, tile_of(footprint, TV_I64, shape), offset, NULL), 0);
    }
    const TvType *data = tile_of(footprint, type->scalar, shape);
    TvRoles roles = {tv_result(emit(footprint, TV_OP_OFFSET, type, footprint->pointer, offset), 0),
                     .token = token};
    if (footprint->writes)
        roles.value = tv_result(
            tv_emit_for_call(footprint->site, TV_OP_OPAQUE, data, (TvValues){&roles.target, 1, 1}), 0);
    TvOp *access = emit(footprint, footprint->writes ? TV_OP_STORE_PTR_TKO : TV_OP_LOAD_PTR_TKO,
                        footprint->writes ? NULL : data, roles.target, roles.value);
    tv_add_operand(footprint->site->builder, access, token);
    access->roles = roles;
    return tv_add_result(footprint->site->builder, access, token->type);
}

static const TvValue *emit_loops(const StatedFootprint *footprint, size_t axis, const TvValue *offset,
                                 const TvValue *token) {
    if (axis == footprint->shape.count)
        return emit_access(footprint, offset, token);
    TvBuilder *builder = footprint->site->builder;
    const TvValue *operands[] = {number(footprint, 0), footprint->shape.items[axis], number(footprint, 1),
                                 token};
    TvOp *loop = tv_emit_for_call(footprint->site, TV_OP_FOR, NULL,
                                  (TvValues){operands, TV_COUNT_OF(operands), TV_COUNT_OF(operands)});
    TvRegion *outer = tv_begin_region(builder, loop);
    const TvValue *counter = tv_add_argument(builder, 0, footprint->integer);
    token = tv_add_argument(builder, 0, token->type);
    const TvValue *distance = binary(footprint, TV_OP_MULI, counter, footprint->stride.items[axis]);
    token = emit_loops(footprint, axis + 1, binary(footprint, TV_OP_ADDI, offset, distance), token);
    emit(footprint, TV_OP_CONTINUE, NULL, token, NULL);
    tv_end_region(builder, 0, outer);
    return tv_add_result(builder, loop, token->type);
}

static bool bind_pointer(StatedFootprint *footprint, const TvYaml *entry) {
    static const char *const KEYS[] = {"operand", "effect", "offset", "shape", "stride", NULL};
    const TvYamlFile *file = &footprint->binder.file;
    const TvValues *operands = &footprint->site->operands;
    if (!tv_yaml_check_keys(file, entry, "a footprint", KEYS))
        return false;
    const TvYaml *operand = tv_yaml_get(entry, "operand"), *effect = tv_yaml_get(entry, "effect");
    if (!operand || !effect || !tv_yaml_get(entry, "shape"))
        return tv_yaml_fail(file, entry, "a footprint needs `operand`, `effect` and `shape`");
    footprint->writes = !strcmp(effect->text, "write");
    if (!footprint->writes && strcmp(effect->text, "read") != 0)
        return tv_yaml_fail(file, effect, "expected `read` or `write`");
    TvInt position = 0;
    if (!tv_bind_integer(&footprint->binder, operand, 0, INT32_MAX, &position))
        return false;
    const TvType *type = position < (TvInt)operands->count ? operands->items[position]->type : NULL;
    if (!type || type->kind != TV_TYPE_TILE || !type->is_pointer || tv_scalar_storage_bits(type->scalar) < 8)
        return tv_yaml_fail(
            file, operand,
            "this operand of `%s` is no pointer to whole bytes; they count from 0, without the tokens",
            footprint->site->call->attributes.text);
    footprint->pointer = operands->items[position];
    return true;
}

static void add_row_major_strides(StatedFootprint *footprint) {
    for (size_t axis = 0; axis < footprint->shape.count; axis++) {
        const TvValue *stride = number(footprint, 1);
        for (size_t later = axis + 1; later < footprint->shape.count; later++)
            stride = binary(footprint, TV_OP_MULI, stride, footprint->shape.items[later]);
        TV_PUSH(footprint->binder.arena, footprint->stride, stride);
    }
}

const TvValue *tv_emit_footprint(const TvCallSite *site, const TvYaml *entry, const TvValue *token) {
    StatedFootprint footprint = {site, *site->binder, .writes = false};
    footprint.integer = tile_of(&footprint, TV_I64, (TvAxes){0});
    add_names(&footprint);
    TvValues offset = {0};
    if (!bind_pointer(&footprint, entry) || !add_values(&footprint, tv_yaml_get(entry, "offset"), &offset) ||
        !add_values(&footprint, tv_yaml_get(entry, "shape"), &footprint.shape) ||
        !add_values(&footprint, tv_yaml_get(entry, "stride"), &footprint.stride))
        return NULL;
    if (!tv_yaml_get(entry, "stride") && footprint.shape.count <= TV_MAX_RANK)
        add_row_major_strides(&footprint);
    if (offset.count > 1 || footprint.shape.count > TV_MAX_RANK ||
        footprint.stride.count != footprint.shape.count) {
        tv_yaml_fail(&site->binder->file, entry,
                     "a footprint has one `offset`, up to %d axes, and a stride for each", TV_MAX_RANK);
        return NULL;
    }
    return emit_loops(&footprint, 0, offset.count ? offset.items[0] : number(&footprint, 0), token);
}
