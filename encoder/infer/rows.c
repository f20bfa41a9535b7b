#include "encoder/infer/rows.h"

#include <string.h>

#include "model/argument.h"

typedef struct {
    TvArena *arena;
    const TvProblem *problem;
    const char *const *texts;
} RowFinder;

/* `p[width * row + column]` */
typedef struct {
    size_t param;
    const TvValue *row;
    int64_t width, column;
} RowCell;

static const TvValue *without_casts(const TvValue *value) {
    const TvOp *op = tv_strip_assumes(value)->op;
    bool is_cast = op && (op->code == TV_OP_EXTI || op->code == TV_OP_TRUNCI || op->code == TV_OP_RESHAPE);
    return is_cast ? without_casts(tv_operand(op, 0)) : tv_strip_assumes(value);
}

static bool is_small_constant(const RowFinder *finder, const TvValue *value, int64_t *number) {
    const char *text = finder->texts[value->id];
    return text && tv_is_literal(text, number) && *number >= 0 && *number <= INT32_MAX;
}

/* The other operand of a product with a constant; or NULL. */
static const TvValue *scaled_by(const RowFinder *finder, const TvOp *op, int64_t *scale) {
    for (size_t side = 0; op && op->code == TV_OP_MULI && side < 2; side++)
        if (is_small_constant(finder, tv_operand(op, side), scale))
            return without_casts(tv_operand(op, 1 - side));
    return NULL;
}

static bool add_term(const RowFinder *finder, const TvValue *term, RowCell *element) {
    const TvValue *value = without_casts(term);
    const TvOp *op = value->op;
    int64_t number = 0;
    size_t slot = 0;
    if (op && (op->code == TV_OP_OFFSET || op->code == TV_OP_ADDI))
        return add_term(finder, tv_operand(op, 0), element) && add_term(finder, tv_operand(op, 1), element);
    if (!tv_type_is_integer(value->type)) {
        bool is_slot = tv_is_slot(finder->problem->entry, value, &slot);
        element->param = is_slot ? tv_slot(finder->problem, slot).param : 0;
        return is_slot;
    }
    if (is_small_constant(finder, value, &number)) {
        element->column += number;
        return true;
    }
    const TvValue *row = scaled_by(finder, op, &number);
    bool is_first = !element->row;
    element->row = row ? row : value;
    element->width = row ? number : 1;
    return is_first;
}

static bool is_element(const RowFinder *finder, const TvOp *load, RowCell *element) {
    *element = (RowCell){0};
    return load && load->code == TV_OP_LOAD_PTR_TKO && tv_type_lanes(load->roles.target->type) == 1 &&
           tv_type_is_integer(tv_result(load, 0)->type) && add_term(finder, load->roles.target, element) &&
           element->row && element->width <= TV_MAX_COLUMNS && element->column < tv_max(element->width, 2) &&
           tv_has_exact_length(finder->problem, &finder->problem->params.items[element->param]);
}

static void find_blocks_per_row(const RowFinder *finder, TvRowUse *use) {
    const char *divisor = "1";
    const TvValue *value = use->row;
    for (; value->op && value->op->code == TV_OP_DIVI; value = without_casts(tv_operand(value->op, 0))) {
        const char *factor = finder->texts[tv_operand(value->op, 1)->id];
        if (!factor)
            return;
        divisor = strcmp(divisor, "1") == 0 ? factor : tv_format(finder->arena, "%s * %s", divisor, factor);
    }
    if (value->op && value->op->code == TV_OP_GET_TILE_BLOCK_ID) {
        use->blocks_per_row = divisor;
        use->axis = (int)value->position;
    }
}

static void note_load(const RowFinder *finder, RowCell element, TvRowUse *uses) {
    TvRowUse *use = &uses[element.param];
    if (!use->row) {
        use->row = element.row;
        use->width = element.width;
        find_blocks_per_row(finder, use);
    }
    use->width = use->width == element.width ? use->width : 0;
    use->columns[element.column].is_read = true;
    use->is_offsets = use->width == 1 && use->columns[0].is_read && use->columns[1].is_read;
    RowCell picker;
    if (is_element(finder, element.row->op, &picker)) {
        uses[picker.param].columns[picker.column].picks_row = true;
        uses[picker.param].columns[picker.column].target = element.param;
    }
}

const TvRowUse *tv_find_row_uses(TvArena *arena, const TvProblem *problem, const char *const *texts) {
    const RowFinder finder = {arena, problem, texts};
    TvRowUse *uses = TV_NEW_ARRAY(arena, TvRowUse, problem->params.count);
    TV_EACH (op, problem->entry->ops) {
        RowCell element;
        int64_t step = 0;
        if (is_element(&finder, *op, &element))
            note_load(&finder, element, uses);
        const TvValue *factor = scaled_by(&finder, *op, &step);
        if (factor && is_element(&finder, factor->op, &element) &&
            !uses[element.param].columns[element.column].step)
            uses[element.param].columns[element.column].step = step;
    }
    return uses;
}

bool tv_is_table(const TvRowUse *use) {
    bool picks_row = false;
    for (int column = 0; column < use->width; column++)
        picks_row |= use->columns[column].picks_row;
    return use->width > 1 && picks_row;
}

const char *tv_row_count_text(TvArena *arena, const TvParam *param, const TvRowUse *use) {
    if (use->width > 1)
        return tv_format(arena, "len(%s) // %s", param->name, tv_int_text(arena, use->width));
    return tv_format(arena, use->is_offsets ? "len(%s) - 1" : "len(%s)", param->name);
}
