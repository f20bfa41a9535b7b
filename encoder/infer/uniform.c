/* The kernel's own launch-wide arithmetic, in the contract's language. */
#include <stdlib.h>
#include <string.h>

#include "encoder/infer/clues.h"
#include "model/argument.h"

enum { MAX_TEXT = 160 };

static const char *slot_text(TvArena *arena, const TvProblem *problem, size_t slot) {
    TvSlot what = tv_slot(problem, slot);
    const TvParam *param = &problem->params.items[what.param];
    const TvExtentFacts *facts = what.role == TV_SLOT_SHAPE    ? &param->shape[what.axis]
                                 : what.role == TV_SLOT_STRIDE ? &param->stride[what.axis]
                                                               : NULL;
    return facts && facts->is_fixed ? tv_int_text(arena, facts->value) : tv_slot_name(arena, problem, slot);
}

static const char *view_size(TvArena *arena, const char *const *texts, const TvValue *tensor, int64_t axis) {
    const TvOp *op = tv_strip_assumes(tensor)->op;
    if (!op || op->code != TV_OP_MAKE_TENSOR_VIEW)
        return NULL;
    if (tensor->type->shape[axis] != TV_DYNAMIC)
        return tv_int_text(arena, tensor->type->shape[axis]);
    size_t operand = 1;
    for (int earlier = 0; earlier < axis; earlier++)
        operand += tensor->type->shape[earlier] == TV_DYNAMIC;
    return texts[tv_operand(op, operand)->id];
}

const char *tv_view_size_text(TvArena *arena, const char *const *texts, const TvValue *view, int axis) {
    const TvOp *op = tv_strip_assumes(view)->op;
    return op && op->code == TV_OP_MAKE_PARTITION_VIEW
               ? view_size(arena, texts, tv_operand(op, 0), view->type->dim_map[axis])
               : NULL;
}

const char *tv_view_stride_text(TvArena *arena, const char *const *texts, const TvValue *view, int axis) {
    const TvOp *partition = tv_strip_assumes(view)->op;
    if (!partition || partition->code != TV_OP_MAKE_PARTITION_VIEW)
        return NULL;
    const TvValue *tensor = tv_operand(partition, 0);
    const TvOp *op = tv_strip_assumes(tensor)->op;
    const int64_t own = view->type->dim_map[axis];
    if (tensor->type->strides[own] != TV_DYNAMIC)
        return tv_int_text(arena, tensor->type->strides[own]);
    size_t operand = 1;
    for (int other = 0; other < tensor->type->rank; other++)
        operand += (size_t)(tensor->type->shape[other] == TV_DYNAMIC) +
                   (other < own && tensor->type->strides[other] == TV_DYNAMIC);
    return op && op->code == TV_OP_MAKE_TENSOR_VIEW ? texts[tv_operand(op, operand)->id] : NULL;
}

bool tv_is_literal(const char *text, int64_t *value) {
    char *end = NULL;
    *value = strtoll(text, &end, 10);
    return end != text && *end == '\0';
}

const char *tv_size_text(TvArena *arena, const TvParam *param, int axis) {
    return param->kind == TV_PARAM_POINTER ? tv_format(arena, "len(%s)", param->name)
                                           : tv_format(arena, "%s.shape[%d]", param->name, axis);
}

const char *tv_tile_count(TvArena *arena, const char *size, int64_t tile) {
    return size && tile > 1 ? tv_format(arena, "cdiv(%s, %s)", size, tv_int_text(arena, tile)) : size;
}

static const char *binary_text(TvArena *arena, const TvOp *op, const char *left, const char *right) {
    if (!left || !right || strlen(left) + strlen(right) > MAX_TEXT)
        return NULL;
    const char *neutral = op->code == TV_OP_ADDI || op->code == TV_OP_SUBI ? "0" : "1";
    bool commutes = op->code == TV_OP_ADDI || op->code == TV_OP_MULI;
    if (strcmp(right, neutral) == 0 && (commutes || op->code == TV_OP_SUBI || op->code == TV_OP_DIVI))
        return left;
    if (strcmp(left, neutral) == 0 && commutes)
        return right;
    switch (op->code) {
    case TV_OP_ADDI: return tv_format(arena, "(%s + %s)", left, right);
    case TV_OP_SUBI: return tv_format(arena, "(%s - %s)", left, right);
    case TV_OP_MULI: return tv_format(arena, "%s * %s", left, right);
    case TV_OP_MINI: return tv_format(arena, "min(%s, %s)", left, right);
    case TV_OP_MAXI: return tv_format(arena, "max(%s, %s)", left, right);
    default:
        if (op->attributes.rounding == TV_ROUND_POSITIVE_INF)
            return tv_format(arena, "cdiv(%s, %s)", left, right);
        return tv_format(arena, strchr(right, '*') ? "(%s // (%s))" : "(%s // %s)", left, right);
    }
}

static const char *result_text(TvArena *arena, const char *const *texts, const TvOp *op, int position) {
    switch (op->code) {
    case TV_OP_CONSTANT: {
        const TvConstant *constant = &op->attributes.constant;
        TvScalar scalar = tv_result(op, 0)->type->scalar;
        return constant->count == 1
                   ? tv_int_text(arena, tv_integer_value((int64_t)constant->bits[0], scalar, false))
                   : NULL;
    }
    case TV_OP_ASSUME:
    case TV_OP_BROADCAST:
    case TV_OP_EXTI:
    case TV_OP_RESHAPE:
    case TV_OP_TRUNCI: return texts[tv_operand(op, 0)->id];
    case TV_OP_ADDI:
    case TV_OP_SUBI:
    case TV_OP_MULI:
    case TV_OP_DIVI:
    case TV_OP_MINI:
    case TV_OP_MAXI:
        return binary_text(arena, op, texts[tv_operand(op, 0)->id], texts[tv_operand(op, 1)->id]);
    case TV_OP_GET_NUM_TILE_BLOCKS: return tv_format(arena, "grid[%d]", position);
    case TV_OP_GET_TENSOR_SHAPE: return view_size(arena, texts, tv_operand(op, 0), position);
    case TV_OP_GET_INDEX_SPACE_SHAPE:
        return tv_tile_count(arena, tv_view_size_text(arena, texts, tv_operand(op, 0), position),
                             tv_operand(op, 0)->type->shape[position]);
    default: return NULL;
    }
}

const char *const *tv_uniform_texts(TvArena *arena, const TvProblem *problem) {
    const char **texts = TV_NEW_ARRAY(arena, const char *, problem->entry->value_count);
    TV_EACH (slot, problem->entry->body->arguments)
        if (tv_type_is_integer((*slot)->type))
            texts[(*slot)->id] = slot_text(arena, problem, (*slot)->position);
    TV_EACH (op, problem->entry->ops)
        TV_EACH (result, (*op)->results)
            if (tv_type_is_integer((*result)->type))
                texts[(*result)->id] = result_text(arena, texts, *op, (int)(*result)->position);
    return texts;
}
