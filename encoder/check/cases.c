#include "encoder/check/cases.h"

#include "base/error.h"

static TvProblem *add_part(TvArena *arena, TvCaseSplit *split) {
    const TvProblem *whole = split->whole;
    TvProblem *part = tv_duplicate(arena, whole, 1, sizeof *whole);
    part->requires.items =
        tv_duplicate(arena, whole->requires.items, whole->requires.count, sizeof(TvClause));
    part->requires.capacity = part->launches.capacity = 0;
    TV_PUSH(arena, split->parts, part);
    return part;
}

const TvCaseSplit *tv_drop_unconfirmed(TvArena *arena, const TvProblem *whole) {
    TvCaseSplit split = {.whole = whole};
    TvProblem *part = add_part(arena, &split);
    part->requires.count = 0;
    TV_EACH (clause, whole->requires)
        if (clause->source != TV_FROM_UNCONFIRMED)
            TV_PUSH(arena, part->requires, *clause);
    return tv_duplicate(arena, &split, 1, sizeof split);
}

const TvHostCase *tv_traced_case(const TvProblem *problem, const TvExpr *condition) {
    for (size_t i = 0; problem->host && i < problem->host->cases.count; i++)
        if (problem->host->cases.items[i].condition == condition)
            return &problem->host->cases.items[i];
    return NULL;
}

static void narrow_memory(TvArena *arena, TvProblem *part, const TvHostCase *own, bool separates) {
    const size_t count = part->params.count;
    TvAliasing *aliasing = tv_duplicate(arena, part->aliasing, count * count, sizeof *aliasing);
    part->aliasing = aliasing;
    part->params.items = tv_duplicate(arena, part->params.items, count, sizeof(TvParam));
    TV_EACH (output, own->outputs)
        part->params.items[*output].is_output = true;
    for (size_t i = 0; separates && i < own->separate.count; i += 2) {
        const size_t a = own->separate.items[i], b = own->separate.items[i + 1];
        aliasing[a * count + b] = aliasing[b * count + a] = TV_ALIAS_NEVER;
    }
}

/* The clause keeps its text, since it is the whole of it that the verdict rests on. */
static void add_alternatives(TvArena *arena, TvCaseSplit *split, const TvExpr *expr) {
    const TvHostCase *own = tv_traced_case(split->whole, expr);
    if (expr->kind == TV_EXPR_OR && !own) {
        TV_EACH (operand, expr->operands)
            add_alternatives(arena, split, *operand);
        return;
    }
    TvProblem *part = add_part(arena, split);
    part->requires.items[split->disjunction - split->whole->requires.items].expr = expr;
    if (own)
        narrow_memory(arena, part, own, split->separates);
}

const TvCaseSplit *tv_split_disjunction(TvArena *arena, const TvProblem *whole, const TvClause *disjunction,
                                        bool separates) {
    TV_REQUIRE((size_t)(disjunction - whole->requires.items) < whole->requires.count);
    TvCaseSplit split = {whole, .disjunction = disjunction, .separates = separates};
    add_alternatives(arena, &split, disjunction->expr);
    return tv_duplicate(arena, &split, 1, sizeof split);
}

static TvTerm quantity_term(const TvEncoding *encoding, const TvExpr *quantity) {
    if (quantity->kind == TV_EXPR_GRID)
        return (size_t)quantity->axis < TV_GRID_AXES ? encoding->grid.items[quantity->axis] : NULL;
    const TvParam *param = quantity->param < encoding->problem->params.count
                               ? &encoding->problem->params.items[quantity->param]
                               : NULL;
    if (param && quantity->kind == TV_EXPR_SHAPE && param->kind == TV_PARAM_ARRAY &&
        (size_t)quantity->axis < (size_t)param->rank)
        return encoding->parameters[quantity->param].arrays.items[0].shape.items[quantity->axis];
    return param && quantity->kind == TV_EXPR_SCALAR && param->kind == TV_PARAM_SCALAR
               ? encoding->parameters[quantity->param].value
               : NULL;
}

const TvCaseSplit *tv_split_values(TvEncoding *encoding, const TvExpr *quantity, TvTerms values) {
    TvCaseSplit split = {encoding->problem, .encoding = encoding, .quantity = quantity, .values = values};
    TvTerm term = quantity_term(encoding, quantity), is_none = encoding->logic->truth;
    if (!term || encoding->options.only_launch || encoding->has_accesses || !tv_has_sorts(values, "", "n"))
        return NULL;
    TV_EACH (value, values) {
        TvProblem *part = add_part(encoding->arena, &split);
        const TvExpr *is_case =
            tv_expr_with_number(encoding->arena, TV_EXPR_EQUAL, quantity, (*value)->constant);
        TV_PUSH(encoding->arena, part->requires, (TvClause){TV_CASE_CLAUSE, is_case, 0, TV_FROM_CONTRACT});
        is_none = tv_and(is_none, tv_not(tv_equal(term, *value)));
    }
    return tv_is_refuted(encoding, is_none) && !encoding->logic->overflowed
               ? tv_duplicate(encoding->arena, &split, 1, sizeof split)
               : NULL;
}
