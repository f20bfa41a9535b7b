/* Kernels whose races depend on how arrays lie in memory. */
#include "tests/unit/random/expression.h"
#include "tests/unit/random/families.h"
#include "tests/unit/random/vector.h"

static TvOperand literal(TvKernelDraft *draft, int value) {
    return tv_named(tv_format(draft->arena, "%d", value));
}

/* The tile, a multiple of it, or that with a remainder: the assembler treats each in its own way. */
static TvOperand static_extent(TvKernelDraft *draft, int tile) {
    tv_mark_feature(draft, TV_WITH_STATIC_EXTENT);
    int tiles = TV_PICK(draft->dice, int, 1, 2, 3, 6);
    return literal(draft, tile * tiles + tv_one_in(draft->dice, 4));
}

static void choose_strides(TvKernelDraft *draft, TvMatrix *matrix) {
    int inner = !tv_one_in(draft->dice, 4);
    TvFeature kind = TV_PICK(draft->dice, TvFeature, TV_WITH_RIGHT_STRIDE, TV_WITH_RIGHT_STRIDE,
                             TV_WITH_WRONG_STRIDE, TV_WITH_PITCH);
    tv_mark_feature(draft, kind);
    matrix->stride[inner] = literal(draft, 1);
    matrix->stride[!inner] = kind == TV_WITH_PITCH          ? TV_MARGIN
                             : kind == TV_WITH_RIGHT_STRIDE ? matrix->shape[inner]
                             : tv_one_in(draft->dice, 3)    ? literal(draft, 4)
                                                            : matrix->shape[!inner];
}

static TvOperand view_index(TvKernelDraft *draft, int tile) {
    switch (tv_roll(draft->dice, 8)) {
    case 3: return tv_binary(draft, "subi", tv_with_number(draft, "addi", TV_BLOCK, 2), TV_MARGIN);
    case 4: return tv_with_number(draft, "subi", TV_BLOCK, 1);
    case 5: return tv_scrambled(draft, TV_BLOCK);
    case 6:
    case 7: {
        if (tile == 1)
            return TV_BLOCK;
        tv_mark_feature(draft, TV_WITH_FAR_INDEX);
        int64_t lap = (INT64_C(1) << 32) / tile;
        return tv_with_number(draft, "muli", TV_BLOCK, lap + TV_PICK(draft->dice, int, 0, 0, 1));
    }
    default: return TV_BLOCK;
    }
}

/* Each block has a tile of a view with static extents, or of one that is built from scalars. */
TvOperand tv_family_views(TvKernelDraft *draft, TvOperand token) {
    TvOperandType tile = {32, 2, {0}};
    bool is_array = tv_one_in(draft->dice, 3);
    TvMatrix matrix = is_array ? tv_matrix_parameter(draft, "a")
                               : (TvMatrix){.base = "%p", .shape = {tv_named("%n"), tv_named("%m")}};
    for (int axis = 0; axis < 2; axis++) {
        tile.shape[axis] = TV_PICK(draft->dice, int, 2, 1, 4);
        if (tv_one_in(draft->dice, 3))
            matrix.shape[axis] = static_extent(draft, tile.shape[axis]);
    }
    if (!is_array)
        choose_strides(draft, &matrix);
    int axis = tv_roll(draft->dice, 2);
    TvOperand index[2];
    index[axis] = view_index(draft, tile.shape[axis]);
    index[!axis] = tv_splat(draft, TV_INDEX, tv_one_in(draft->dice, 6));
    if (tv_one_in(draft->dice, 4)) {
        index[axis] = tv_with_number(draft, "divi signed", TV_BLOCK, 2);
        index[!axis] = tv_with_number(draft, "remi signed", TV_BLOCK, 2);
    }
    TvManner manner =
        tv_one_in(draft->dice, 4) ? tv_random_manner(draft, token.name) : TV_WEAK_STORE(token.name);
    return tv_access_tile(draft, manner, matrix, tile, index);
}

/* The mask of an array's end: right, missing, or too wide while the margin is small. */
static TvOperand end_mask(TvKernelDraft *draft, TvOperand positions, TvOperand size) {
    int kind = tv_roll(draft->dice, 4);
    if (kind == 3)
        return TV_NO_MASK;
    if (kind == 2)
        size = tv_binary(draft, "addi", size, tv_excess(draft));
    return tv_compare(draft, "less_than", "unsigned", positions, size);
}

static TvOperand access_row(TvKernelDraft *draft, TvManner manner, const char *name) {
    TvMatrix matrix = tv_matrix_parameter(draft, name);
    TvOperand row = tv_one_in(draft->dice, 12) ? tv_with_number(draft, "xori", TV_BLOCK, 1) : TV_BLOCK;
    TvOperandType form = {32, 1, {TV_PICK(draft->dice, int, 4, 1, 2, 8, 8)}};
    tv_demand_clause(draft, tv_format(draft->arena, "grid[0] <= %s.shape[0]", name));
    if (tv_one_in(draft->dice, 4))
        return tv_access_tile(draft, manner, matrix, (TvOperandType){32, 2, {1, form.shape[0]}},
                              (TvOperand[]){row, tv_splat(draft, TV_INDEX, 0)});
    if (!tv_one_in(draft->dice, 8))
        tv_demand_clause(draft,
                         tv_format(draft->arena, "%s.stride[1] == 1 and %s.stride[0] >= 8", name, name));
    TvOperand columns = tv_lane_numbers(draft, form);
    TvOperand start = tv_point_at(draft, matrix.base, tv_binary(draft, "muli", row, matrix.stride[0]), 32);
    return tv_access_vector(draft, manner, (TvVector){start.name, matrix.shape[1], matrix.stride[1]}, columns,
                            end_mask(draft, columns, matrix.shape[1]));
}

/* Each block has a row of `a` and one of `b`, which may be slices of one buffer. */
TvOperand tv_family_slices(TvKernelDraft *draft, TvOperand token) {
    bool is_in_place = tv_one_in(draft->dice, 2);
    tv_mark_feature(draft, is_in_place ? TV_WITH_IN_PLACE : TV_WITH_SLICES);
    draft->aliasing = is_in_place ? "in_place: [[a, b]]" : "slices: [[a, b]]";
    TvManner manner = {TV_PICK_WORD(draft->dice, "load", "store"), "weak", token.name};
    TvOperand first = access_row(draft, manner, "b");
    return access_row(
        draft, TV_WEAK_STORE(tv_one_in(draft->dice, is_in_place ? 8 : 2) ? token.name : first.name), "a");
}

static TvOperand access_holder(TvKernelDraft *draft, TvManner manner) {
    TvHolder holder = TV_PICK(draft->dice, TvHolder, TV_IN_LIST, TV_IN_LIST, TV_IN_TABLE, TV_IN_TABLE,
                              TV_IN_GLOBAL, TV_IN_ALLOCA, TV_IN_X);
    bool is_shared = holder == TV_IN_GLOBAL || holder == TV_IN_X || tv_one_in(draft->dice, 4);
    TvOperand item = is_shared ? tv_with_number(draft, "divi signed", TV_BLOCK, 2) : TV_BLOCK;
    TvVector vector = tv_random_vector(draft, holder, item);
    if (tv_one_in(draft->dice, 8)) {
        TvOperand condition = tv_random_truth(draft, TV_INDEX, 0);
        const char *other =
            tv_random_vector(draft, (TvHolder)tv_roll(draft->dice, TV_IN_ALLOCA + 1), item).base;
        vector.base = tv_emit(draft, TV_INDEX, "select %s, %s, %s : tile<i1>, tile<ptr<i32>>", condition.name,
                              vector.base, other)
                          .name;
    }
    TvOperand positions =
        tv_lane_numbers(draft, (TvOperandType){32, 1, {TV_PICK(draft->dice, int, 2, 1, 4, 32)}});
    if (is_shared != tv_one_in(draft->dice, 8))
        positions = tv_binary(draft, "addi", positions, tv_binary(draft, "muli", TV_BLOCK, TV_MARGIN));
    return tv_access_vector(draft, manner, vector, positions, end_mask(draft, positions, vector.size));
}

/* Stores to the arrays of a list or a table, to a global or to an `alloca`. */
TvOperand tv_family_holders(TvKernelDraft *draft, TvOperand token) {
    if (tv_one_in(draft->dice, 3)) {
        TvOperand first = access_holder(draft, tv_random_manner(draft, token.name));
        token = tv_one_in(draft->dice, 3) ? token : first;
    }
    return access_holder(draft, TV_WEAK_STORE(token.name));
}
