#include "encoder/infer/survey.h"

#include <stdlib.h>
#include <string.h>

#include "model/host.h"

enum { MAX_QUANTITIES = 128, MAX_CONSTANTS = 24, LARGEST_CONSTANT = 1 << 24 };

const TvExpr *tv_parse_guess(const TvSurvey *survey, const char *text) {
    TvSyntaxError error;
    return survey->options->parse(survey->arena, survey->problem, text, &error);
}

bool tv_holds_at_launches(const TvSurvey *survey, const TvExpr *expr) {
    TvArena *scratch = tv_arena_new();
    bool holds = true;
    for (size_t i = 0; holds && i < survey->launches.count; i++) {
        TvEvaluation result = tv_evaluate(scratch, survey->launches.items[i], expr, true);
        holds = result.status == TV_NOT_GIVEN || (result.status == TV_EVALUATED && result.value != 0);
    }
    tv_arena_free(scratch);
    return holds;
}

const TvInt *tv_values_at_launches(const TvSurvey *survey, const char *text) {
    const TvExpr *expr = tv_parse_guess(survey, text);
    TvInt *values = TV_NEW_ARRAY(survey->arena, TvInt, survey->launches.count);
    for (size_t i = 0; expr && i < survey->launches.count; i++) {
        TvEvaluation result = tv_evaluate(survey->arena, survey->launches.items[i], expr, true);
        if (result.status != TV_EVALUATED || tv_abs(result.value) >= tv_power_of_two(40))
            return NULL;
        values[i] = result.value;
    }
    return expr ? values : NULL;
}

bool tv_same_values(const TvSurvey *survey, const TvInt *a, const TvInt *b) {
    return a && b && memcmp(a, b, survey->launches.count * sizeof *a) == 0;
}

const TvQuantity *tv_find_quantity(const TvSurvey *survey, const char *text) {
    TV_EACH (quantity, survey->quantities)
        if (strcmp(quantity->text, text) == 0)
            return quantity;
    return NULL;
}

bool tv_has_packed_sequences(const TvSurvey *survey) {
    for (size_t param = 0; param < survey->problem->params.count; param++)
        if (survey->rows[param].is_offsets)
            return true;
    return false;
}

bool tv_is_pitch(const TvSurvey *survey, const TvQuantity *quantity) {
    TV_EACH (clue, survey->clues.all)
        if (clue->kind == TV_CLUE_STEP && strcmp(clue->text, quantity->text) == 0)
            return quantity->kind == TV_QUANTITY_SCALAR && !quantity->sources;
    return false;
}

const char *tv_variable_name(const TvSurvey *survey, int number) {
    const char *name = tv_format(survey->arena, "%c", 'i' + number);
    for (size_t param = 0;
         tv_find_param(survey->problem, name, &param) || tv_find_constant(survey->problem, name);)
        name = tv_format(survey->arena, "%s_", name);
    return name;
}

static void add_constant(TvSurvey *survey, TvInt value) {
    TV_EACH (known, survey->constants)
        if (*known == value)
            return;
    if (value > 1 && value <= LARGEST_CONSTANT && survey->constants.count < MAX_CONSTANTS)
        TV_PUSH(survey->arena, survey->constants, (int64_t)value);
}

/* With a single other quantity, which then stands for both. */
static bool has_equation(const TvProblem *problem, const char *text) {
    size_t length = strlen(text);
    TV_EACH (clause, problem->requires)
        if (strncmp(clause->text, text, length) == 0 && strncmp(clause->text + length, " == ", 4) == 0 &&
            !strchr(clause->text + length + 4, ' '))
            return true;
    return false;
}

static void add_quantity(TvSurvey *survey, TvQuantity quantity) {
    const TvExpr *expr =
        tv_find_quantity(survey, quantity.text) ? NULL : tv_parse_guess(survey, quantity.text);
    if (expr && expr->kind == TV_EXPR_NUMBER && quantity.kind == TV_QUANTITY_DERIVED) {
        add_constant(survey, expr->number);
        return;
    }
    quantity.values = expr ? tv_values_at_launches(survey, quantity.text) : NULL;
    if (!quantity.values || survey->quantities.count == MAX_QUANTITIES)
        return;
    quantity.least = quantity.greatest = survey->launches.count > 0 ? quantity.values[0] : 1;
    for (size_t i = 0; i < survey->launches.count; i++) {
        quantity.least = tv_min(quantity.least, quantity.values[i]);
        quantity.greatest = tv_max(quantity.greatest, quantity.values[i]);
    }
    TV_EACH (clue, survey->clues.all) {
        if (strcmp(clue->text, quantity.text) != 0)
            continue;
        quantity.sources |= clue->kind == TV_CLUE_LIMIT ? clue->sources : 0;
        quantity.undivided |= clue->kind == TV_CLUE_LIMIT && !clue->is_divided ? clue->sources : 0;
        quantity.wraps |= clue->kind == TV_CLUE_MODULUS ? clue->sources : 0;
    }
    quantity.is_determined |= has_equation(survey->problem, quantity.text);
    TV_PUSH(survey->arena, survey->quantities, quantity);
}

static void find_roles(TvSurvey *survey, TvOps accesses, const bool *matters) {
    const TvRoot *roots = tv_guess_roots(survey->arena, survey->problem->entry);
    TV_EACH (op, accesses) {
        size_t param = 0;
        if (!tv_find_owner(survey->problem, roots, *op, &param))
            continue;
        TvParamUse *role = &survey->roles[param];
        bool is_used = (*op)->results.count > 1 && matters[tv_result(*op, 0)->id];
        role->is_accessed = true;
        role->is_written |= tv_op_effect((*op)->code) != TV_EFFECT_READ;
        role->gives_indices |= tv_scalar_is_integer((*op)->roles.target->type->scalar) &&
                               (is_used || (*op)->attributes.ordering != TV_WEAK);
        role->is_callers =
            role->gives_indices && !(survey->problem->host && survey->problem->host->is_computed[param]);
    }
}

static void find_locating_roles(TvSurvey *survey) {
    TvOps ops = survey->problem->entry->ops;
    for (size_t i = 0; i < ops.count; i++)
        for (size_t param = 0; survey->clues.locators[i] && param < survey->problem->params.count; param++)
            if (survey->clues.locators[i] & tv_contents_source(param)) {
                survey->roles[param].locates = true;
                survey->roles[param].locates_write |= tv_op_effect(ops.items[i]->code) != TV_EFFECT_READ;
            }
}

static TvQuantityKind kind_of(TvSlotRole role) {
    if (role == TV_SLOT_SCALAR)
        return TV_QUANTITY_SCALAR;
    return role == TV_SLOT_STRIDE || role == TV_SLOT_TILE_STRIDE ? TV_QUANTITY_STRIDE : TV_QUANTITY_SIZE;
}

/* An array's sizes bound its accesses, even where the kernel does not read them. */
static void add_slots(TvSurvey *survey, const bool *matters, TvQuantityKind kind, bool of_written) {
    const TvProblem *problem = survey->problem;
    TV_EACH (slot, problem->entry->body->arguments) {
        TvSlot what = tv_slot(problem, (*slot)->position);
        const TvParam *param = &problem->params.items[what.param];
        const TvParamUse *role = &survey->roles[what.param];
        if (!tv_type_is_integer((*slot)->type) || kind_of(what.role) != kind ||
            role->is_written != of_written ||
            !(matters[(*slot)->id] || (kind == TV_QUANTITY_SIZE && role->is_accessed)))
            continue;
        add_quantity(survey, (TvQuantity){kind, tv_slot_name(survey->arena, problem, (*slot)->position),
                                          .param = what.param, .axis = what.axis,
                                          .is_determined = what.role == TV_SLOT_SHAPE &&
                                                           param->shape[what.axis].is_fixed});
    }
}

/* Only the bounds depend on them, and what a contract says of an array's contents. */
static void add_lengths(TvSurvey *survey, bool of_written) {
    for (size_t param = 0; param < survey->problem->params.count; param++) {
        const TvParam *pointer = &survey->problem->params.items[param];
        if (tv_has_exact_length(survey->problem, pointer) && survey->roles[param].is_accessed &&
            survey->roles[param].is_written == of_written &&
            ((survey->options->checks & TV_CHECK_BOUNDS) || survey->roles[param].locates))
            add_quantity(survey, (TvQuantity){TV_QUANTITY_SIZE, tv_size_text(survey->arena, pointer, 0),
                                              .param = param});
    }
}

static void add_tiles(TvSurvey *survey, TvOps accesses) {
    TV_EACH (clue, survey->clues.all)
        if (clue->access)
            add_quantity(survey, (TvQuantity){.kind = TV_QUANTITY_DERIVED,
                                              .text = tv_tile_count(survey->arena, clue->text, clue->tile)});
    TV_EACH (access, accesses) {
        const TvType *type = (*access)->roles.target->type;
        for (int axis = 0; axis < type->rank; axis++) {
            add_constant(survey, type->shape[axis]);
            if (tv_op_effect((*access)->code) != TV_EFFECT_READ)
                survey->tile_extent = (int64_t)tv_max(survey->tile_extent, type->shape[axis]);
        }
    }
}

static void add_parameters(TvSurvey *survey, const bool *matters) {
    const TvProblem *problem = survey->problem;
    for (int axis = 0; axis < TV_GRID_AXES; axis++)
        add_quantity(survey, (TvQuantity){TV_QUANTITY_GRID, tv_format(survey->arena, "grid[%d]", axis),
                                          .axis = axis, .sources = tv_block_source(axis),
                                          .is_determined = problem->has_grid && problem->grid[axis].expr});
    add_slots(survey, matters, TV_QUANTITY_SIZE, true);
    add_slots(survey, matters, TV_QUANTITY_SIZE, false);
    add_lengths(survey, true);
    add_lengths(survey, false);
    add_slots(survey, matters, TV_QUANTITY_SCALAR, false);
    TV_EACH (constant, problem->constants)
        if (constant->has_value && constant->value > 0 && (constant->value & (constant->value - 1)) != 0)
            add_quantity(survey, (TvQuantity){TV_QUANTITY_CONSTANT, constant->name, .is_determined = true});
    add_slots(survey, matters, TV_QUANTITY_STRIDE, true);
    add_slots(survey, matters, TV_QUANTITY_STRIDE, false);
}

static int falling(const void *a, const void *b) {
    return (*(const int64_t *)a < *(const int64_t *)b) - (*(const int64_t *)a > *(const int64_t *)b);
}

TvSurvey tv_survey(TvArena *arena, const TvProblem *problem, const TvInferOptions *options) {
    const char *const *texts = tv_uniform_texts(arena, problem);
    TvSurvey survey = {arena,
                       problem,
                       options,
                       .tile_extent = 1,
                       .roles = TV_NEW_ARRAY(arena, TvParamUse, problem->params.count),
                       .rows = tv_find_row_uses(arena, problem, texts),
                       .clues = tv_find_clues(arena, problem, texts)};
    TV_EACH (launch, problem->launches) {
        TvError ignored; /* binding reports it */
        const TvStorage *storage = tv_lay_out(arena, problem, launch, &ignored);
        if (storage)
            TV_PUSH(arena, survey.launches, storage);
    }
    TvOps accesses = {0};
    TV_EACH (op, problem->entry->ops)
        if (tv_op_is_access(*op))
            TV_PUSH(arena, accesses, *op);
    const bool *matters = tv_address_values(arena, problem->entry, accesses);
    find_roles(&survey, accesses, matters);
    find_locating_roles(&survey);
    add_parameters(&survey, matters);
    add_tiles(&survey, accesses);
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
