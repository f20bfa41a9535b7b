#include "tests/unit/random/vector.h"

static const TvOperandType WORD = {.bits = 64};

static TvOperand load_word(TvKernelDraft *draft, const char *base, TvOperand position) {
    TvOperand pointer = tv_emit(draft, WORD, "offset %s, %s : tile<ptr<i64>>, tile<i32> -> tile<ptr<i64>>",
                                base, position.name);
    TvOperand word = tv_lead_result(draft, WORD);
    tv_emit(draft, TV_TOKEN, "load_ptr_tko weak %s : tile<ptr<i64>> -> tile<i64>, token", pointer.name);
    return word;
}

static const char *as_pointer(TvKernelDraft *draft, TvOperand word) {
    return tv_emit(draft, TV_INDEX, "int_to_ptr %s : tile<i64> -> tile<ptr<i32>>", word.name).name;
}

static TvVector list_item(TvKernelDraft *draft, TvOperand item) {
    TvOperand words[3], start = tv_with_number(draft, "muli", item, TV_COUNT_OF(words));
    for (size_t i = 0; i < TV_COUNT_OF(words); i++) {
        words[i] = load_word(draft, "%l", tv_with_number(draft, "addi", start, (int64_t)i));
        words[i] = i ? tv_fit(draft, words[i], TV_INDEX) : words[i];
    }
    if (!tv_one_in(draft->dice, 8))
        tv_demand_clause(draft, "len(l) >= grid[0]");
    return (TvVector){as_pointer(draft, words[0]), words[1], words[2]};
}

static const char *fixed_base(TvKernelDraft *draft, TvHolder holder, TvOperand item) {
    if (holder == TV_IN_TABLE)
        return as_pointer(draft, load_word(draft, "%q", item));
    if (holder == TV_IN_GLOBAL)
        return tv_emit(draft, TV_INDEX, "get_global @g : tile<ptr<i32>>").name;
    return tv_emit(draft, TV_INDEX, "alloca num_elem = %d, alignment = 16%s : tile<ptr<i32>>",
                   TV_FIXED_VECTOR_SIZE, tv_one_in(draft->dice, 3) ? " global" : "")
        .name;
}

TvVector tv_random_vector(TvKernelDraft *draft, TvHolder holder, TvOperand item) {
    static const TvFeature features[] = {[TV_IN_P] = TV_WITH_SIZED_POINTER,
                                         [TV_IN_LIST] = TV_WITH_LIST,
                                         [TV_IN_TABLE] = TV_WITH_TABLE,
                                         [TV_IN_GLOBAL] = TV_WITH_GLOBAL,
                                         [TV_IN_ALLOCA] = TV_WITH_ALLOCA};
    if (holder == TV_IN_X)
        return (TvVector){"%x", tv_named("%x0"), tv_named("%xs")};
    tv_mark_feature(draft, features[holder]);
    if (holder == TV_IN_P) {
        tv_demand_clause(draft, "len(p) >= n");
        return (TvVector){"%p", tv_named("%n"), tv_splat(draft, TV_INDEX, 1)};
    }
    if (holder == TV_IN_TABLE && tv_one_in(draft->dice, 2)) {
        tv_demand_clause(draft, "len(q) >= grid[0]");
        tv_demand_clause(draft, tv_format(draft->arena, "all(len(q[i]) >= %d for i in range(len(q)))",
                                          TV_FIXED_VECTOR_SIZE));
    }
    if ((holder == TV_IN_LIST || holder == TV_IN_TABLE) && !tv_one_in(draft->dice, 4)) {
        tv_mark_feature(draft, TV_WITH_DISJOINT);
        tv_demand_clause(draft, holder == TV_IN_LIST ? "disjoint(l)" : "disjoint(q)");
    }
    if (holder == TV_IN_LIST)
        return list_item(draft, item);
    TvVector vector = {.base = fixed_base(draft, holder, item)};
    vector.size = tv_splat(draft, TV_INDEX, TV_FIXED_VECTOR_SIZE);
    vector.stride = tv_splat(draft, TV_INDEX, 1);
    return vector;
}

TvOperand tv_access_vector(TvKernelDraft *draft, TvManner manner, TvVector vector, TvOperand positions,
                           TvOperand mask) {
    TvOperand offsets = tv_binary(draft, "muli", positions, vector.stride);
    return tv_access_pointers(draft, manner, tv_point_at(draft, vector.base, offsets, 32), mask);
}
