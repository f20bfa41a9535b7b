#include "encoder/infer/survey.h"

#include <stdlib.h>
#include <string.h>

#include "model/usage.h"

enum { MAX_QUANTITIES = 64, MAX_CONSTANTS = 24, LARGEST_CONSTANT = 1 << 24 };

const TvExpr *tv_holds_at_launches(const TvSurvey *survey, const char *text) {
    TvSyntaxError error;
    const TvExpr *expr = survey->options->parse(survey->arena, survey->problem, text, &error);
    for (size_t i = 0; expr && i < survey->launches.count; i++) {
        TvEvaluation result = tv_evaluate(survey->arena, survey->launches.items[i], expr, true);
        if (result.status != TV_EVALUATED || result.value == 0)
            return NULL;
    }
    return expr;
}

static void add_constant(TvSurvey *survey, TvInt value) {
    TV_EACH (known, survey->constants)
        if (*known == value)
            return;
    if (value > 1 && value <= LARGEST_CONSTANT && survey->constants.count < MAX_CONSTANTS)
        TV_PUSH(survey->arena, survey->constants, (int64_t)value);
}

static void add_quantity(TvSurvey *survey, TvQuantity quantity) {
    TV_EACH (known, survey->quantities) {
        if (strcmp(known->text, quantity.text) == 0) {
            known->counts_tiles |= quantity.counts_tiles;
            return;
        }
    }
    TvSyntaxError error;
    const TvExpr *expr = survey->options->parse(survey->arena, survey->problem, quantity.text, &error);
    if (expr && expr->kind == TV_EXPR_NUMBER)
        add_constant(survey, expr->number);
    if (!expr || expr->kind == TV_EXPR_NUMBER || survey->quantities.count == MAX_QUANTITIES)
        return;
    TvInt *values = TV_NEW_ARRAY(survey->arena, TvInt, survey->launches.count);
    quantity.least = quantity.greatest = 1;
    for (size_t i = 0; i < survey->launches.count; i++) {
        TvEvaluation result = tv_evaluate(survey->arena, survey->launches.items[i], expr, true);
        if (result.status != TV_EVALUATED || tv_abs(result.value) >= tv_power_of_two(40))
            return;
        values[i] = result.value;
        quantity.least = i == 0 ? values[i] : tv_min(quantity.least, values[i]);
        quantity.greatest = i == 0 ? values[i] : tv_max(quantity.greatest, values[i]);
    }
    quantity.values = values;
    TV_PUSH(survey->arena, survey->quantities, quantity);
}

static bool find_owner(const TvSurvey *survey, const TvRoot *roots, const TvOp *access, size_t *param) {
    TvRoot root = roots[access->roles.target->id];
    size_t slot = root.base ? root.base : root.table;
    *param = slot ? tv_slot(survey->problem, slot - 1).param : 0;
    return slot > 0;
}

static bool may_be_written(const TvSurvey *survey, size_t param) {
    for (size_t other = 0; other < survey->problem->params.count; other++)
        if (survey->roles[other].is_written &&
            (other == param || tv_aliasing(survey->problem, param, other) != TV_ALIAS_NEVER))
            return true;
    return false;
}

static TvOps find_conflicting(TvSurvey *survey, const TvRoot *roots) {
    TvOps accesses = {0};
    size_t param = 0;
    TV_EACH (op, survey->problem->entry->ops)
        if (tv_op_is_access(*op) && tv_op_effect((*op)->code) != TV_EFFECT_READ &&
            find_owner(survey, roots, *op, &param))
            survey->roles[param].is_written = true;
    TV_EACH (op, survey->problem->entry->ops)
        if (tv_op_is_access(*op) &&
            (!find_owner(survey, roots, *op, &param) || may_be_written(survey, param)))
            TV_PUSH(survey->arena, accesses, *op);
    return accesses;
}

static void find_index_arrays(TvSurvey *survey, const TvRoot *roots, const bool *matters) {
    TV_EACH (op, survey->problem->entry->ops) {
        size_t param = 0;
        if (!tv_op_is_access(*op) || !find_owner(survey, roots, *op, &param))
            continue;
        bool is_used = (*op)->results.count > 1 && matters[tv_result(*op, 0)->id];
        survey->roles[param].gives_indices |= tv_scalar_is_integer((*op)->roles.target->type->scalar) &&
                                              (is_used || (*op)->attributes.ordering != TV_WEAK);
    }
}

static TvQuantityKind kind_of(TvSlotRole role) {
    if (role == TV_SLOT_SCALAR)
        return TV_QUANTITY_SCALAR;
    return role == TV_SLOT_STRIDE || role == TV_SLOT_TILE_STRIDE ? TV_QUANTITY_STRIDE : TV_QUANTITY_SIZE;
}

static void add_slots(TvSurvey *survey, const char *const *texts, const bool *matters, TvQuantityKind kind,
                      bool of_written) {
    for (size_t slot = 0; slot < survey->problem->entry->body->arguments.count; slot++) {
        TvSlot what = tv_slot(survey->problem, slot);
        if (texts[slot] && matters[slot] && kind_of(what.role) == kind &&
            survey->roles[what.param].is_written == of_written)
            add_quantity(survey, (TvQuantity){.kind = kind, .text = texts[slot]});
    }
}

static void add_tiles(TvSurvey *survey, const char *const *texts, const TvOp *access) {
    const TvValue *target = access->roles.target;
    for (int axis = 0; axis < target->type->rank; axis++) {
        const char *count = tv_tile_count(survey->arena, texts, target, axis);
        if (count)
            add_quantity(survey,
                         (TvQuantity){.kind = TV_QUANTITY_DERIVED, .text = count, .counts_tiles = true});
        add_constant(survey, target->type->shape[axis]);
        if (tv_op_effect(access->code) != TV_EFFECT_READ)
            survey->tile_extent = (int64_t)tv_max(survey->tile_extent, target->type->shape[axis]);
    }
}

static int falling(const void *a, const void *b) {
    return (*(const int64_t *)a < *(const int64_t *)b) - (*(const int64_t *)a > *(const int64_t *)b);
}

TvSurvey tv_survey(TvArena *arena, const TvProblem *problem, const TvInferOptions *options) {
    TvSurvey survey = {arena, problem, options, .tile_extent = 1,
                       .roles = TV_NEW_ARRAY(arena, TvRole, problem->params.count)};
    TV_EACH (launch, problem->launches) {
        TvError error;
        TV_PUSH(arena, survey.launches, tv_lay_out(arena, problem, launch, &error));
    }
    const TvRoot *roots = tv_guess_roots(arena, problem->entry);
    TvOps accesses = find_conflicting(&survey, roots);
    const bool *matters = tv_address_values(arena, problem->entry, accesses);
    const char *const *texts = tv_uniform_texts(arena, problem);
    find_index_arrays(&survey, roots, matters);

    for (int axis = 0; axis < TV_GRID_AXES; axis++)
        if (problem->axis_is_used[axis])
            add_quantity(&survey,
                         (TvQuantity){TV_QUANTITY_GRID, tv_format(arena, "grid[%d]", axis), .axis = axis});
    for (TvQuantityKind kind = TV_QUANTITY_SCALAR; kind <= TV_QUANTITY_STRIDE; kind++) {
        add_slots(&survey, texts, matters, kind, true);
        add_slots(&survey, texts, matters, kind, false);
    }
    TV_EACH (access, accesses)
        add_tiles(&survey, texts, *access);
    TV_EACH (op, problem->entry->ops) {
        bool is_telling =
            (*op)->code == TV_OP_MULI || (*op)->code == TV_OP_DIVI || (*op)->code == TV_OP_CONSTANT;
        size_t id = is_telling ? tv_result(*op, 0)->id : 0;
        if (is_telling && matters[id] && texts[id])
            add_quantity(&survey, (TvQuantity){.kind = TV_QUANTITY_DERIVED, .text = texts[id]});
    }
    if (survey.constants.count > 0)
        qsort(survey.constants.items, survey.constants.count, sizeof(int64_t), falling);
    return survey;
}
