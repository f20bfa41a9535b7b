#include "tests/unit/random/access.h"

#include <string.h>

#include "tests/unit/random/expression.h"

TvManner tv_random_manner(TvKernelDraft *draft, const char *after) {
    const char *mnemonic = TV_PICK_WORD(draft->dice, "store", "store", "store", "load", "load", "atomic_rmw");
    bool is_strong = *mnemonic == 'a' || tv_one_in(draft->dice, 5);
    return (TvManner){
        mnemonic, is_strong ? TV_PICK_WORD(draft->dice, "relaxed device", "relaxed tl_blk") : "weak", after};
}

static const char *waiting(TvKernelDraft *draft, TvManner manner) {
    return manner.after ? tv_format(draft->arena, " token=%s", manner.after) : "";
}

static TvOperand stored_value(TvKernelDraft *draft, TvOperandType form) {
    return tv_splat(draft, form, tv_roll(draft->dice, 3));
}

TvOperand tv_access_pointers(TvKernelDraft *draft, TvManner manner, TvOperand pointers, TvOperand mask) {
    const char *tile = tv_form_text(draft, pointers.form);
    TvText operands = {.arena = draft->arena}, types = {.arena = draft->arena};
    tv_append(&types, tv_pointers_text(draft, pointers.form));
    if (*manner.mnemonic != 'l') {
        tv_appendf(&operands, "%s, %s", *manner.mnemonic == 'a' ? ", add" : "",
                   stored_value(draft, pointers.form).name);
        tv_appendf(&types, ", %s", tile);
    }
    if (mask.name) {
        tv_appendf(&operands, ", %s", mask.name);
        tv_appendf(&types, ", %s", tv_form_text(draft, mask.form));
    }
    tv_append(&types, " -> ");
    if (*manner.mnemonic != 's') {
        tv_lead_result(draft, TV_INDEX);
        tv_appendf(&types, "%s, ", tile);
    }
    return tv_emit(draft, TV_TOKEN, "%s%s_tko %s %s%s%s : %stoken", manner.mnemonic,
                   *manner.mnemonic == 'a' ? "" : "_ptr", manner.ordering, pointers.name,
                   tv_text_string(&operands), waiting(draft, manner), tv_text_string(&types));
}

static TvOperand slot(TvKernelDraft *draft, const char *matrix, const char *suffix) {
    return tv_named(tv_format(draft->arena, "%%%s%s", matrix, suffix));
}

TvMatrix tv_matrix_parameter(TvKernelDraft *draft, const char *name) {
    return (TvMatrix){slot(draft, name, "").name,
                      {slot(draft, name, "0"), slot(draft, name, "1")},
                      {slot(draft, name, "s0"), slot(draft, name, "s1")}};
}

/* Mostly as the parameter is; now and then turned, sliced or stretched. */
static TvMatrix matrix_named(TvKernelDraft *draft, const char *name) {
    if (*name == 'p') {
        TvOperand pitch = tv_named(TV_PICK_WORD(draft->dice, "%t", "%m"));
        return (TvMatrix){"%p", {tv_named("%n"), tv_named("%m")}, {pitch, tv_splat(draft, TV_INDEX, 1)}};
    }
    TvMatrix matrix = tv_matrix_parameter(draft, name);
    switch (tv_roll(draft->dice, 16)) {
    case 12:
        return (TvMatrix){
            matrix.base, {matrix.shape[1], matrix.shape[0]}, {matrix.stride[1], matrix.stride[0]}};
    case 13:
        matrix.base = tv_point_at(draft, matrix.base, matrix.stride[tv_roll(draft->dice, 2)], 32).name;
        break;
    case 14: matrix.shape[1] = tv_with_number(draft, "addi", matrix.shape[1], 1); break;
    case 15: matrix.stride[1] = tv_splat(draft, TV_INDEX, 1); break;
    default: break;
    }
    return matrix;
}

/* As cuTile Python's gather and scatter do it. */
static TvOperand access_by_coordinates(TvKernelDraft *draft, TvManner manner, TvMatrix matrix,
                                       TvOperandType tile, const TvOperand index[2]) {
    TvOperand offsets = {0}, mask = {0};
    int bits = TV_PICK(draft->dice, int, 64, 32);
    for (int axis = 0; axis < 2; axis++) {
        TvOperandType line = tile;
        line.shape[1 - axis] = 1;
        TvOperand start = tv_with_number(draft, "muli", index[axis], tile.shape[axis]);
        TvOperand at = tv_convert(draft, "broadcast",
                                  tv_binary(draft, "addi", tv_lane_numbers(draft, line), start), tile);
        const char *relation = tv_one_in(draft->dice, 10) ? "less_than_or_equal" : "less_than";
        TvOperand inside = tv_compare(draft, relation, tv_one_in(draft->dice, 4) ? "signed" : "unsigned", at,
                                      matrix.shape[axis]);
        TvOperand part =
            tv_binary(draft, "muli", tv_fit(draft, at, tv_with_bits(tile, bits)), matrix.stride[axis]);
        mask = axis ? tv_binary(draft, "andi", mask, inside) : inside;
        offsets = axis ? tv_binary(draft, "addi", offsets, part) : part;
    }
    return tv_access_pointers(draft, manner, tv_point_at(draft, matrix.base, offsets, 32), mask);
}

typedef enum { PARTITION, STRIDED, GATHER, POINTERS } Way;

static const char *view_type(TvKernelDraft *draft, Way way, TvOperandType tile, int sparse_axis,
                             const char *tensor) {
    const char *shape = tv_join_numbers(draft, tile.shape, 2, "x");
    if (way == GATHER)
        return tv_format(draft->arena, "gather_scatter_view<tile=(%s), %s, sparse_dim=%d>", shape, tensor,
                         sparse_axis);
    const char *map = tv_one_in(draft->dice, 5) ? ", dim_map=[1, 0]" : "";
    if (way == PARTITION)
        return tv_format(draft->arena, "partition_view<tile=(%s), %s%s>", shape, tensor, map);
    for (int axis = 0; axis < 2; axis++)
        tile.shape[axis] += TV_PICK(draft->dice, int, 0, 1, 0, tile.shape[axis] > 1 ? -1 : 2);
    return tv_format(draft->arena, "strided_view<tile=(%s), traversal_strides=[%s], %s%s>", shape,
                     tv_join_numbers(draft, tile.shape, 2, ","), tensor, map);
}

static const char *view_indices(TvKernelDraft *draft, Way way, TvOperandType tile, int sparse_axis,
                                const TvOperand index[2], const char **types) {
    TvOperand at[2] = {index[0], index[1]};
    for (int axis = 0; axis < 2 && way == GATHER; axis++) {
        at[axis] = tv_with_number(draft, "muli", at[axis], tile.shape[axis] - tv_one_in(draft->dice, 10));
        if (axis != sparse_axis)
            continue;
        at[axis] = tv_binary(draft, "addi",
                             tv_lane_numbers(draft, (TvOperandType){32, 1, {tile.shape[axis]}}), at[axis]);
        at[axis] = tv_one_in(draft->dice, 3) ? tv_load_indices(draft, at[axis]) : at[axis];
    }
    *types = way == GATHER ? tv_format(draft->arena, "%s, %s", tv_form_text(draft, at[0].form),
                                       tv_form_text(draft, at[1].form))
                           : "tile<i32>";
    return tv_format(draft->arena, "[%s, %s]", at[0].name, at[1].name);
}

static const char *in_type(TvOperand extent) {
    return *extent.name == '%' ? "?" : extent.name;
}

static TvOperand access_by_view(TvKernelDraft *draft, TvManner manner, TvMatrix matrix, Way way,
                                TvOperandType tile, const TvOperand index[2]) {
    static const char *const makers[] = {"partition", "strided", "gather_scatter"};
    const char *tensor =
        tv_format(draft->arena, "tensor_view<%sx%sxi32, strides=[%s,%s]>", in_type(matrix.shape[0]),
                  in_type(matrix.shape[1]), in_type(matrix.stride[0]), in_type(matrix.stride[1]));
    const char *data = tv_form_text(draft, tile), *index_types = NULL;
    int sparse_axis = tv_roll(draft->dice, 2);
    const char *type = view_type(draft, way, tile, sparse_axis, tensor);
    TvOperand view = tv_emit(draft, tile, "make_tensor_view %s, shape = [%s, %s], strides = [%s, %s] : %s%s",
                             matrix.base, matrix.shape[0].name, matrix.shape[1].name, matrix.stride[0].name,
                             matrix.stride[1].name, strchr(tensor, '?') ? "tile<i32> -> " : "", tensor);
    view = tv_emit(draft, tile, "make_%s_view %s : %s", makers[way], view.name, type);
    if (tv_one_in(draft->dice, 6)) {
        tv_lead_result(draft, TV_INDEX);
        TV_PUSH(draft->arena, draft->scope,
                tv_emit(draft, TV_INDEX, "get_index_space_shape %s : %s -> tile<i32>", view.name, type));
    }
    const char *at = view_indices(draft, way, tile, sparse_axis, index, &index_types);
    const char *rest =
        tv_format(draft->arena, "%s%s", waiting(draft, manner),
                  tv_one_in(draft->dice, 10)
                      ? TV_PICK_WORD(draft->dice, " inbounds = [false, true]", " inbounds = [true, false]")
                      : "");
    if (*manner.mnemonic == 'l') {
        tv_lead_result(draft, TV_INDEX);
        return tv_emit(draft, TV_TOKEN, "load_view_tko %s %s%s%s : %s, %s -> %s, token", manner.ordering,
                       view.name, at, rest, type, index_types, data);
    }
    const char *value = stored_value(draft, tile).name;
    const char *head =
        *manner.mnemonic == 'a' && way != GATHER
            ? tv_format(draft->arena, "atomic_red_view_tko %s %s%s, add, %s", manner.ordering, view.name, at,
                        value)
            : tv_format(draft->arena, "store_view_tko %s %s, %s%s", manner.ordering, value, view.name, at);
    return tv_emit(draft, TV_TOKEN, "%s%s : %s, %s, %s -> token", head, rest, data, type, index_types);
}

TvOperand tv_access_tile(TvKernelDraft *draft, TvManner manner, TvMatrix matrix, TvOperandType tile,
                         const TvOperand index[2]) {
    Way way = TV_PICK(draft->dice, Way, PARTITION, PARTITION, PARTITION, STRIDED, GATHER);
    return access_by_view(draft, manner, matrix, way, tile, index);
}

TvOperand tv_access_matrix(TvKernelDraft *draft, TvManner manner, const char *name,
                           const TvOperand index[2]) {
    TvMatrix matrix = matrix_named(draft, name);
    TvOperandType tile = {32, 2, {2, 2}};
    if (tv_one_in(draft->dice, 3))
        tile = TV_PICK(draft->dice, TvOperandType, {32, 2, {1, 2}}, {32, 2, {4, 1}}, {32, 2, {2, 4}},
                       {32, 2, {1, 1}});
    Way way = TV_PICK(draft->dice, Way, PARTITION, PARTITION, STRIDED, GATHER, POINTERS);
    return way == POINTERS ? access_by_coordinates(draft, manner, matrix, tile, index)
                           : access_by_view(draft, manner, matrix, way, tile, index);
}
