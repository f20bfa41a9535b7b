#include "model/summary.h"

enum { MAX_SPELT_OUT = 256, MAX_READ = 1 << 22 };

static TvExpr *kept(TvArena *arena, TvExpr expr) {
    return tv_duplicate(arena, &expr, 1, sizeof expr);
}

static const TvExpr *number(TvArena *arena, TvInt value) {
    return kept(arena, (TvExpr){TV_EXPR_NUMBER, .number = value});
}

/* all(bound <= x[i, ...] for i in range(shape[0]) ...), or the like for an upper bound. */
static const TvExpr *all_compare(TvArena *arena, size_t param, int rank, const int64_t *shape, TvInt bound,
                                 bool is_lower) {
    TvExpr *element = kept(arena, (TvExpr){TV_EXPR_ELEMENT, .param = param});
    TvExpr *all = kept(arena, (TvExpr){.kind = TV_EXPR_ALL}),
           *comparison = kept(arena, (TvExpr){.kind = TV_EXPR_LESS_EQUAL});
    for (int axis = 0; axis < rank; axis++) {
        TV_PUSH(arena, element->operands, kept(arena, (TvExpr){TV_EXPR_VARIABLE, .variable = (size_t)axis}));
        TV_PUSH(arena, all->generators,
                (TvGenerator){(size_t)axis, number(arena, 0), number(arena, shape[axis]), number(arena, 1),
                              NULL, "i"});
    }
    TV_PUSH(arena, comparison->operands, is_lower ? number(arena, bound) : element);
    TV_PUSH(arena, comparison->operands, is_lower ? element : number(arena, bound));
    TV_PUSH(arena, all->operands, comparison);
    return rank ? all : comparison;
}

/* For a position in row-major order, which on the first axis may lie beyond the shape. */
static const TvExpr *element_at(TvArena *arena, size_t param, int rank, const int64_t *shape,
                                int64_t position) {
    TvExpr *element = kept(arena, (TvExpr){TV_EXPR_ELEMENT, .param = param});
    element->operands.items = TV_NEW_ARRAY(arena, const TvExpr *, (size_t)rank);
    element->operands.count = (size_t)rank;
    for (int axis = rank; axis-- > 0; position /= shape[axis])
        element->operands.items[axis] = number(arena, axis ? position % shape[axis] : position);
    return element;
}

static bool can_be_read(const TvStorage *storage, const TvPlacement *array, int64_t count) {
    TV_EACH (member, storage->allocations.items[array->allocation].members)
        if ((*member)->scalar != array->scalar || (*member)->argument->items.count)
            return false;
    return 0 < count && count <= MAX_READ;
}

/* The values are those in memory, which for arguments that share it need not be what each gives. */
TvConditions tv_describe_contents(TvArena *arena, const TvStorage *storage, size_t param) {
    const TvPlacement *array = &storage->params[param];
    const TvParam *declared = &storage->problem->params.items[param];
    const bool is_flat = declared->kind == TV_PARAM_POINTER; /* its contents go by offset */
    const int rank = is_flat ? 1 : array->argument->rank;
    const int64_t count = tv_element_count(array->argument),
                  *shape = is_flat ? &count : array->argument->shape;
    TvConditions conditions = {0};
    if (!can_be_read(storage, array, count))
        return conditions;
    TvInt least = 0, most = 0;
    for (int64_t i = 0; i < count; i++) {
        const int64_t bits = tv_initial_element_of(storage, array, i).value.integer;
        const TvInt value = tv_integer_value(bits, array->scalar, declared->is_unsigned);
        least = i ? tv_min(least, value) : value;
        most = i ? tv_max(most, value) : value;
        if (count > MAX_SPELT_OUT)
            continue;
        const TvExpr *element =
            element_at(arena, param, rank, shape, is_flat ? tv_element_offset(array->argument, i) : i);
        TV_PUSH(arena, conditions, tv_expr_with_number(arena, TV_EXPR_EQUAL, element, value));
    }
    TV_PUSH(arena, conditions, all_compare(arena, param, rank, shape, least, true));
    TV_PUSH(arena, conditions, all_compare(arena, param, rank, shape, most, false));
    TV_PUSH(arena, conditions, kept(arena, (TvExpr){TV_EXPR_DISTINCT, .param = param}));
    if (rank == 1)
        TV_PUSH(arena, conditions, kept(arena, (TvExpr){TV_EXPR_ASCENDING, .param = param}));
    return conditions;
}
