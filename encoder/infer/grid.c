/* The formula of a grid axis. Small tests fit many, so the one wins that the kernel's own indices suggest. */
#include <string.h>

#include "encoder/infer/observe.h"

/* A formula costs the sum of its factors. */
enum {
    SUGGESTED = 2, /* this block id runs over that size, in tiles of that side */
    LIKELY = 3,    /* it runs over the size, and is multiplied by the side */
    POSSIBLE = 5,  /* only one of the two */
    FAR_FETCHED = 7,
    MOST_FOR_ONE_VALUE = 9, /* where all launches have the same grid, a dearer one is a coincidence */
};

typedef struct {
    TvObserver *observer;
    const TvSurvey *survey;
    const TvQuantity *subject;
    TvFormulas factors;
    TV_LIST(int64_t) sides; /* the constants by which the block id steps */
    bool has_pitch;         /* it also steps by a size or a scalar */
} GridAxis;

static bool is_about(const GridAxis *axis, const TvClue *clue, TvClueKind kind) {
    return clue->kind == kind && (clue->sources & axis->subject->sources);
}

static bool mentions(const char *formula, const char *name) {
    for (const char *at = strstr(formula, name); at; at = strstr(at + 1, name))
        if ((at == formula || strchr(" (", at[-1])) && strchr(" ,)", at[strlen(name)]))
            return true;
    return false;
}

/* The leader of the size that a text is about. */
static const TvQuantity *group_of(const GridAxis *axis, const char *text) {
    const TvQuantity *found = tv_find_quantity(axis->survey, text);
    TV_EACH (quantity, axis->survey->quantities)
        if ((!found || found->kind == TV_QUANTITY_DERIVED) && tv_is_size_or_scalar(quantity) &&
            mentions(text, quantity->text))
            found = quantity;
    return found ? tv_leader(axis->observer, found) : NULL;
}

static bool may_be_offsets(const GridAxis *axis, const TvQuantity *size) {
    return size && size->kind == TV_QUANTITY_SIZE && axis->survey->roles[size->param].gives_indices &&
           tv_indexed_rank(&axis->survey->problem->params.items[size->param]) == 1;
}

/* Offsets have one element more than the rows that another size counts. */
static bool is_one_too_many(const GridAxis *axis, const TvQuantity *size) {
    const TvSurvey *survey = axis->survey;
    const TvInt *rows = may_be_offsets(axis, size)
                            ? tv_values_at_launches(survey, tv_format(survey->arena, "%s - 1", size->text))
                            : NULL;
    TV_EACH (other, survey->quantities)
        if (tv_is_size_or_scalar(other) && (other->sources & axis->subject->sources) &&
            tv_same_values(survey, rows, other->values))
            return true;
    return false;
}

static void offer(GridAxis *axis, const char *size, const char *text, int cost) {
    if (!strstr(text, "grid[") && !is_one_too_many(axis, tv_find_quantity(axis->survey, size)))
        tv_offer_factor(axis->survey, axis->subject, &axis->factors,
                        (TvFormula){text, cost, .group = group_of(axis, size)});
}

static void add_side(GridAxis *axis, TvInt side) {
    TV_EACH (known, axis->sides)
        if (*known == side)
            return;
    if (side > 1 && side <= INT32_MAX)
        TV_PUSH(axis->survey->arena, axis->sides, (int64_t)side);
}

static void find_sides(GridAxis *axis) {
    TV_EACH (clue, axis->survey->clues.all) {
        int64_t step = 0;
        if (is_about(axis, clue, TV_CLUE_LIMIT))
            add_side(axis, clue->tile);
        if (!is_about(axis, clue, TV_CLUE_STEP))
            continue;
        if (!tv_is_literal(clue->text, &step) || (step & (step - 1)) != 0) {
            axis->has_pitch = true;
            continue;
        }
        add_side(axis, step);
        TV_EACH (view, axis->survey->clues.all)
            if (is_about(axis, view, TV_CLUE_LIMIT))
                add_side(axis, (TvInt)step * view->tile);
    }
}

/* Where a pitch always divides the size, that is the length of a flat array, and the grid is its height. */
static void offer_ragged_counts(GridAxis *axis, const TvQuantity *size, int cost) {
    const TvSurvey *survey = axis->survey;
    TV_EACH (clue, survey->clues.all) {
        if (!is_about(axis, clue, TV_CLUE_STEP))
            continue;
        const char *count = tv_format(survey->arena, "cdiv(%s, %s)", size->text, clue->text);
        const char *whole = tv_format(survey->arena, "(%s // (%s))", size->text, clue->text);
        if (!tv_same_values(survey, tv_values_at_launches(survey, count),
                            tv_values_at_launches(survey, whole)))
            offer(axis, size->text, count, cost + 1);
    }
}

static void offer_size(GridAxis *axis, const TvQuantity *size) {
    TvArena *arena = axis->survey->arena;
    bool is_near = size->sources & axis->subject->sources;
    int cost = is_near ? LIKELY : POSSIBLE;
    const TvRowUse *use = size->kind == TV_QUANTITY_SIZE ? &axis->survey->rows[size->param] : NULL;
    if (use && (use->is_offsets || tv_is_table(use)) && !is_near) /* only its rows are counted */
        return;
    if (!is_near && (size->greatest == 1 || size->kind == TV_QUANTITY_DERIVED))
        return;
    offer(axis, size->text, size->text, cost);
    if (is_near && may_be_offsets(axis, size))
        offer(axis, size->text, tv_format(arena, "(%s - 1)", size->text), cost);
    TV_EACH (side, axis->sides) {
        if (is_near || size->greatest > *side)
            offer(axis, size->text, tv_tile_count(arena, size->text, *side), cost + !is_near);
        if (size->least >= *side)
            offer(axis, size->text, tv_format(arena, "(%s // %lld)", size->text, (long long)*side),
                  FAR_FETCHED + 1);
    }
    offer_ragged_counts(axis, size, cost);
    TV_EACH (constant, axis->survey->constants)
        if (tv_varies(size) && tv_varies(axis->subject) && !axis->has_pitch)
            offer(axis, size->text, tv_tile_count(arena, size->text, *constant), FAR_FETCHED);
}

static void find_factors(GridAxis *axis) {
    const TvSurvey *survey = axis->survey;
    int64_t literal = 0;
    find_sides(axis);
    TV_EACH (clue, survey->clues.all) {
        if (is_about(axis, clue, TV_CLUE_LIMIT) && clue->access && !tv_is_literal(clue->text, &literal))
            offer(axis, clue->text, tv_tile_count(survey->arena, clue->text, clue->tile), SUGGESTED);
        if (is_about(axis, clue, TV_CLUE_DIVISOR) && axis->subject->greatest > 1)
            offer(axis, clue->text, clue->text, POSSIBLE);
    }
    TV_EACH (quantity, survey->quantities)
        if (quantity->kind != TV_QUANTITY_GRID && quantity->kind != TV_QUANTITY_STRIDE)
            offer_size(axis, quantity);
    TV_EACH (constant, survey->problem->constants) {
        bool is_side = false;
        TV_EACH (side, axis->sides)
            is_side |= *side == constant->value;
        if (constant->has_value && constant->value > 1 && !is_side)
            offer(axis, constant->name, constant->name, FAR_FETCHED);
    }
}

static bool is_modulus(const GridAxis *axis, const TvFormula *formula) {
    const TvQuantity *quantity = tv_find_quantity(axis->survey, formula->text);
    return quantity && tv_wraps_axis(axis->observer, quantity, axis->subject);
}

static TvFormulas find_products(const GridAxis *axis) {
    TvFormulas all = tv_find_products(axis->survey, axis->subject, axis->factors), products = {0};
    TV_EACH (product, all)
        if (!is_modulus(axis, product))
            TV_PUSH(axis->survey->arena, products, *product);
    return products;
}

static TvFormula tiles_of(const GridAxis *axis, const TvOp *access) {
    TvArena *arena = axis->survey->arena;
    TvFormula product = {0};
    TV_EACH (clue, axis->survey->clues.all) {
        if (clue->access != access || !is_about(axis, clue, TV_CLUE_LIMIT))
            continue;
        const char *count = tv_tile_count(arena, clue->text, clue->tile);
        product.text = product.length++ > 0 ? tv_format(arena, "%s * %s", product.text, count) : count;
    }
    return product;
}

/* All the tiles that one access runs over with this block id, even on an axis that had just one. A load
 * counts only if it has more such axes than any store, which may have forgotten one. */
static const char *tiles_of_an_access(const GridAxis *axis) {
    const TvSurvey *survey = axis->survey;
    TvFormula best = {0};
    for (int loads = 0; loads <= 1; loads++) {
        TV_EACH (op, survey->problem->entry->ops) {
            if (!tv_op_is_access(*op) || (tv_op_effect((*op)->code) == TV_EFFECT_READ) != loads)
                continue;
            TvFormula product = tiles_of(axis, *op);
            if (product.length > (size_t)tv_max(best.length, loads) && !strstr(product.text, "grid[") &&
                !is_modulus(axis, &product) &&
                tv_same_values(survey, tv_values_at_launches(survey, product.text), axis->subject->values))
                best = product;
        }
    }
    return best.text;
}

/* So many blocks for each row of a table, or for each sequence that offsets mark. */
static const char *blocks_of_rows(const GridAxis *axis) {
    const TvSurvey *survey = axis->survey;
    for (size_t param = 0; param < survey->problem->params.count; param++) {
        const TvRowUse *use = &survey->rows[param];
        if (!use->blocks_per_row || use->axis != axis->subject->axis || !(use->width > 1 || use->is_offsets))
            continue;
        const char *text = tv_row_count_text(survey->arena, &survey->problem->params.items[param], use);
        if (strcmp(use->blocks_per_row, "1") != 0)
            text = tv_format(survey->arena, "%s * (%s)", use->blocks_per_row, text);
        if (!strstr(text, "grid[") &&
            tv_same_values(survey, tv_values_at_launches(survey, text), axis->subject->values))
            return text;
    }
    return NULL;
}

static bool another_axis_is_alike(const GridAxis *axis) {
    TV_EACH (other, axis->survey->quantities)
        if (other->kind == TV_QUANTITY_GRID && other != axis->subject &&
            tv_same_values(axis->survey, other->values, axis->subject->values))
            return true;
    return false;
}

/* Such as an array with a place for each block, where the formula counts the tiles of another. */
static void observe_alternatives(const GridAxis *axis, TvFormulas products, const char *formula) {
    TV_LIST(const void *) related = {0};
    TV_EACH (quantity, axis->survey->quantities)
        if (tv_is_size_or_scalar(quantity) && mentions(formula, quantity->text))
            TV_PUSH(axis->survey->arena, related, tv_leader(axis->observer, quantity));
    TV_EACH (product, products) {
        const TvQuantity *plain = tv_find_quantity(axis->survey, product->text);
        bool is_equal_size = plain && plain->kind == TV_QUANTITY_SIZE && !plain->sources &&
                             axis->subject->greatest > 1 && !another_axis_is_alike(axis);
        bool is_new = product->length == 1 && product->group &&
                      (!strchr(formula, '*') || (plain && plain->kind == TV_QUANTITY_SIZE));
        TV_EACH (group, related)
            is_new = is_new && *group != product->group &&
                     !tv_share_a_tensor(axis->observer, *group, product->group);
        if (is_new && (product->cost == SUGGESTED || is_equal_size ||
                       (product->cost == LIKELY && axis->subject->greatest > 1))) {
            tv_observe_clause(axis->observer, "%s == %s", axis->subject->text, product->text);
            TV_PUSH(axis->survey->arena, related, product->group);
        }
    }
}

/* A persistent kernel's grid follows the GPU. Its tests are small, and give each block a single tile. */
static bool is_persistent(const GridAxis *axis) {
    if (axis->survey->clues.adapts_to_grid[axis->subject->axis])
        return true;
    TV_EACH (clue, axis->survey->clues.all)
        if (is_about(axis, clue, TV_CLUE_STRIDE) && strcmp(clue->text, "1") != 0 &&
            tv_observe_clause(axis->observer, "%s <= %s", axis->subject->text, clue->text))
            return true;
    return false;
}

void tv_observe_grid_axis(TvObserver *observer, int number) {
    const TvSurvey *survey = observer->survey;
    GridAxis axis = {observer, survey, .subject = &survey->quantities.items[number]};
    if (!survey->problem->axis_is_used[number] && axis.subject->greatest == 1) {
        observer->grid[number] = "1";
        return;
    }
    if (is_persistent(&axis))
        return;
    find_factors(&axis);
    TvFormulas products = find_products(&axis);
    const char *formula = blocks_of_rows(&axis);
    formula = formula ? formula : tiles_of_an_access(&axis);
    int most = axis.subject->greatest == 1 ? LIKELY
               : tv_varies(axis.subject)   ? INT32_MAX
                                           : MOST_FOR_ONE_VALUE;
    if (!formula && products.count > 0 && products.items[0].cost <= most)
        formula = products.items[0].text;
    bool is_bracketed = formula && *formula == '(' && !strchr(formula, '*');
    observer->grid[number] =
        is_bracketed ? tv_copy_text(survey->arena, formula + 1, strlen(formula) - 2) : formula;
    if (formula)
        observe_alternatives(&axis, products, formula);
}
