/* Kernels that keep their bounds and promises once the margin is large enough. */
#include "tests/unit/random/expression.h"
#include "tests/unit/random/families.h"
#include "tests/unit/random/vector.h"

static TvManner harmless_manner(TvKernelDraft *draft, TvOperand token) {
    const char *mnemonic = TV_PICK_WORD(draft->dice, "load", "load", "store", "atomic_rmw");
    return (TvManner){mnemonic, *mnemonic == 'l' ? "weak" : "relaxed device", token.name};
}

static TvOperand own_positions(TvKernelDraft *draft, TvOperandType form) {
    TvOperand start = tv_with_number(draft, "muli", TV_BLOCK, tv_lanes(form));
    return tv_binary(draft, "addi", tv_lane_numbers(draft, form), start);
}

/* One of these forgets the lower end, and one adds before it compares, which may wrap. */
static TvOperand mask_below(TvKernelDraft *draft, TvOperand positions, TvOperand limit) {
    int kind = tv_roll(draft->dice, 6);
    if (kind < 2)
        return tv_compare(draft, "less_than", "unsigned", positions, limit);
    TvOperand is_below = kind == 5 ? tv_compare(draft, "less_than_or_equal", "signed",
                                                tv_with_number(draft, "addi", positions, 1), limit)
                                   : tv_compare(draft, "less_than", "signed", positions, limit);
    if (kind == 4)
        return is_below;
    TvOperand least = tv_splat(draft, positions.form, -tv_one_in(draft->dice, 8));
    return tv_binary(draft, "andi", is_below,
                     tv_compare(draft, "greater_than_or_equal", "signed", positions, least));
}

static TvOperand clamped(TvKernelDraft *draft, TvOperand positions, TvOperand limit) {
    if (tv_one_in(draft->dice, 2))
        return tv_binary(draft, TV_PICK_WORD(draft->dice, "remi unsigned", "remi unsigned", "remi signed"),
                         positions, limit);
    positions = tv_with_number(draft, "maxi signed", positions, 0);
    return tv_binary(draft, "mini signed", positions, tv_with_number(draft, "subi", limit, 1));
}

/* An access that a mask, a clamp or the contract keeps inside its array, or nearly. */
TvOperand tv_family_edges(TvKernelDraft *draft, TvOperand token) {
    tv_mark_feature(draft, TV_WITH_EDGE);
    TvManner manner = harmless_manner(draft, token);
    TvOperandType form = tv_random_form(draft, 32, TV_PICK(draft->dice, int, 1, 2, 4));
    int kind = tv_roll(draft->dice, 6);
    if (kind == 5)
        return tv_access_matrix(draft, manner, "a", (TvOperand[]){TV_BLOCK, tv_excess(draft)});
    TvHolder holder = kind == 4 ? TV_IN_X
                                : TV_PICK(draft->dice, TvHolder, TV_IN_X, TV_IN_X, TV_IN_P, TV_IN_LIST,
                                          TV_IN_TABLE, TV_IN_GLOBAL, TV_IN_ALLOCA);
    TvVector vector = tv_random_vector(draft, holder, TV_BLOCK);
    if (kind == 4) {
        tv_demand_clause(draft, tv_format(draft->arena, "x.shape[0] >= grid[0] * %d - %d", tv_lanes(form),
                                          tv_one_in(draft->dice, 6)));
        TvOperand positions = own_positions(draft, form);
        return tv_access_vector(draft, manner, vector, tv_binary(draft, "addi", positions, tv_excess(draft)),
                                TV_NO_MASK);
    }
    TvOperand positions = tv_one_in(draft->dice, 2) ? tv_random_integer(draft, form, 2)
                                                    : tv_scrambled(draft, own_positions(draft, form));
    TvOperand limit = tv_binary(draft, "addi", vector.size, tv_excess(draft));
    if (kind < 3)
        return tv_access_vector(draft, manner, vector, positions, mask_below(draft, positions, limit));
    if (holder <= TV_IN_P && !tv_one_in(draft->dice, 4))
        tv_demand_clause(draft, holder == TV_IN_X ? "x.shape[0] >= 1" : "n >= 1");
    return tv_access_vector(draft, manner, vector, clamped(draft, positions, limit), TV_NO_MASK);
}

/* 0 or 1; it breaks a promise where `fault` is 1. */
static TvOperand false_promise(TvKernelDraft *draft, TvOperand fault) {
    int kind = tv_roll(draft->dice, 4);
    if (kind == 3) {
        TvOperand divisor = tv_with_number(draft, "xori", fault, 1);
        return tv_with_number(draft, "andi", tv_binary(draft, "divi unsigned", fault, divisor), 1);
    }
    if (kind == 2)
        return tv_with_number(draft, "andi",
                              tv_with_number(draft, "addi overflow<no_signed_wrap>", fault, INT32_MAX), 1);
    tv_mark_feature(draft, TV_WITH_ASSUME);
    return tv_emit(draft, fault.form, "assume %s, %s : %s", kind ? "div_by<2>" : "bounded<0, 0>", fault.name,
                   tv_form_text(draft, fault.form));
}

/* Has a violation exactly where some value reaches the margin, so the prover must bound that value exactly.
 */
TvOperand tv_family_traps(TvKernelDraft *draft, TvOperand token) {
    tv_mark_feature(draft, TV_WITH_TRAP);
    int kind = tv_roll(draft->dice, 5);
    TvOperandType form =
        kind == 4 ? TV_INDEX : tv_random_form(draft, 32, TV_PICK(draft->dice, int, 1, 1, 2, 4));
    TvOperand value = tv_random_integer(draft, form, (int)tv_between(draft->dice, 1, 2));
    TvOperand is_reached = tv_compare(draft, "greater_than_or_equal", "signed", value, TV_MARGIN);
    TvOperand fault = tv_emit(draft, form, "exti %s unsigned : %s -> %s", is_reached.name,
                              tv_form_text(draft, is_reached.form), tv_form_text(draft, form));
    TvManner manner = harmless_manner(draft, token);
    TvVector vector =
        tv_random_vector(draft, TV_PICK(draft->dice, TvHolder, TV_IN_GLOBAL, TV_IN_ALLOCA), TV_BLOCK);
    if (kind == 4) {
        TvMatrix matrix = {vector.base, {tv_named("2"), tv_named("4")}, {tv_named("4"), tv_named("1")}};
        tv_mark_feature(draft, TV_WITH_STATIC_EXTENT);
        TvOperand index[2] = {fault, tv_with_number(draft, "addi", fault, 1)};
        index[tv_roll(draft->dice, 2)] = tv_splat(draft, TV_INDEX, 0);
        return tv_access_tile(draft, manner, matrix, (TvOperandType){32, 2, {2, 2}}, index);
    }
    if (kind == 0 && tv_one_in(draft->dice, 2)) {
        TvOperand zero = tv_splat(draft, form, 0);
        return tv_access_vector(draft, manner, vector, zero,
                                tv_compare(draft, "equal", "signed", false_promise(draft, fault), zero));
    }
    TvOperand positions =
        kind < 2 ? false_promise(draft, fault)
                 : tv_with_number(draft, "muli", fault, TV_PICK(draft->dice, int, TV_FIXED_VECTOR_SIZE, -1));
    return tv_access_vector(draft, manner, vector, positions, TV_NO_MASK);
}

/* Stores that are apart only because of an `assume`, which is true once the margin is large enough. */
TvOperand tv_family_promises(TvKernelDraft *draft, TvOperand token) {
    tv_mark_feature(draft, TV_WITH_ASSUME);
    tv_demand_clause(draft, "x.shape[0] >= 8");
    bool divides = tv_one_in(draft->dice, 2);
    TvOperand factor = tv_binary(draft, "subi", tv_splat(draft, TV_INDEX, 2),
                                 tv_with_number(draft, "mini signed", tv_excess(draft), 1));
    TvOperand value = divides ? tv_binary(draft, "muli", TV_BLOCK, factor)
                              : tv_binary(draft, "shli", TV_BLOCK, tv_excess(draft));
    if (tv_one_in(draft->dice, 4))
        value = tv_scrambled(draft, value);
    TvOperand assumed = tv_emit(draft, TV_INDEX, "assume %s, %s : tile<i32>",
                                divides ? "div_by<2>" : "bounded<0, 7>", value.name);
    value = tv_one_in(draft->dice, 4) ? value : assumed;
    TvOperand position =
        divides ? tv_with_number(draft, "divi signed", value, 2) : tv_with_number(draft, "andi", value, 7);
    return tv_access_vector(draft, TV_WEAK_STORE(token.name), tv_random_vector(draft, TV_IN_X, TV_BLOCK),
                            position, TV_NO_MASK);
}

static TvOperand or_off_by_one(TvKernelDraft *draft, TvOperand value) {
    return tv_one_in(draft->dice, 12) ? tv_with_number(draft, "addi", value, TV_PICK(draft->dice, int, 1, -1))
                                      : value;
}

/* The order in which a matrix multiply walks its n by m tiles: a few rows at a time, down each column. */
TvOperand tv_family_grouped(TvKernelDraft *draft, TvOperand token) {
    tv_mark_feature(draft, TV_WITH_GROUPED_ORDER);
    tv_demand_clause(draft, "1 <= n <= a.shape[0] <= 1000 and 1 <= m <= a.shape[1] <= 1000");
    TvOperand rows = tv_named("%n"), columns = tv_named("%m");
    TvOperand height = tv_splat(draft, TV_INDEX, TV_PICK(draft->dice, int, 2, 3, 4, 8));
    TvOperand blocks = or_off_by_one(draft, tv_binary(draft, "muli", or_off_by_one(draft, columns), height));
    TvOperand group = tv_binary(draft, "divi signed", TV_BLOCK, blocks);
    TvOperand first = tv_binary(draft, "muli", group, height);
    TvOperand left = or_off_by_one(draft, tv_binary(draft, "subi", rows, first));
    TvOperand size = tv_binary(draft, "mini signed", left, or_off_by_one(draft, height));
    TvOperand rest = tv_one_in(draft->dice, 2)
                         ? tv_binary(draft, "remi signed", TV_BLOCK, blocks)
                         : tv_binary(draft, "subi", TV_BLOCK, tv_binary(draft, "muli", group, blocks));
    TvOperand row = tv_binary(draft, "remi signed", tv_one_in(draft->dice, 2) ? rest : TV_BLOCK, size);
    row = tv_binary(draft, "addi", first, row);
    TvOperand column =
        or_off_by_one(draft, tv_binary(draft, "divi signed", or_off_by_one(draft, rest), size));
    TvMatrix matrix = tv_matrix_parameter(draft, "a");
    TvOperand start = tv_point_at(draft, matrix.base, tv_binary(draft, "muli", row, matrix.stride[0]), 32);
    TvManner manner = tv_one_in(draft->dice, 3) ? TV_WEAK_STORE(token.name) : harmless_manner(draft, token);
    return tv_access_vector(draft, manner, (TvVector){start.name, columns, matrix.stride[1]}, column,
                            TV_NO_MASK);
}
