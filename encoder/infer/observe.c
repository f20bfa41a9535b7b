/* Relations among a launch's quantities, each in its weakest spelling. A restriction on values, such as a
 * bound, a divisor or an exact size, is never observed. */
#include "encoder/infer/observe.h"

#include <string.h>

#include "base/text.h"

enum { PITCH = 1, OTHER_FACTOR = 3 };

bool tv_observe_clause(TvObserver *observer, const char *format, ...) {
    const TvSurvey *survey = observer->survey;
    va_list arguments;
    va_start(arguments, format);
    const char *text = tv_vformat(survey->arena, format, arguments);
    va_end(arguments);
    const TvExpr *expr = tv_parse_guess(survey, text);
    if (!expr || !tv_holds_at_launches(survey, expr))
        return false;
    bool is_new = true;
    TV_EACH (clause, survey->problem->requires)
        is_new &= strcmp(clause->text, text) != 0;
    TV_EACH (clause, observer->clauses)
        is_new &= strcmp(*clause, text) != 0;
    if (is_new)
        TV_PUSH(survey->arena, observer->clauses, text);
    return true;
}

static bool is_leader(const TvObserver *observer, const TvQuantity *quantity) {
    return (tv_is_size_or_scalar(quantity) || quantity->kind == TV_QUANTITY_CONSTANT) &&
           tv_leader(observer, quantity) == quantity;
}

static void observe_equalities(TvObserver *observer) {
    TV_EACH (quantity, observer->survey->quantities) {
        const TvQuantity *leader = tv_leader(observer, quantity);
        bool is_constant = quantity->kind == TV_QUANTITY_CONSTANT;
        if (leader != quantity && !(quantity->is_determined && leader->is_determined))
            tv_observe_clause(observer, "%s == %s", (is_constant ? leader : quantity)->text,
                              (is_constant ? quantity : leader)->text);
    }
}

static int rank_of(const TvObserver *observer, const TvQuantity *quantity) {
    return quantity->kind == TV_QUANTITY_SIZE
               ? tv_indexed_rank(&observer->survey->problem->params.items[quantity->param])
               : 0;
}

static bool is_last_axis(const TvObserver *observer, const TvQuantity *quantity) {
    return quantity->axis + 1 == rank_of(observer, quantity);
}

/* Whether it is no axis of a tensor that has several. */
static bool is_flat(const TvObserver *observer, const TvQuantity *leader) {
    TV_EACH (member, observer->survey->quantities)
        if (tv_leader(observer, member) == leader && rank_of(observer, member) > 1)
            return false;
    return true;
}

static bool has_clue(const TvObserver *observer, const TvQuantity *leader, TvClueKind kind) {
    const TvSurvey *survey = observer->survey;
    TV_EACH (clue, survey->clues.all) {
        bool is_telling = clue->kind == kind;
        const TvQuantity *step = is_telling ? tv_find_quantity(survey, clue->text) : NULL;
        int64_t literal = 0;
        if (step ? tv_leader(observer, step) == leader
                 : is_telling && tv_is_literal(clue->text, &literal) &&
                       leader->kind == TV_QUANTITY_CONSTANT && literal == leader->least)
            return true;
    }
    return false;
}

static bool is_pitch(const TvObserver *observer, const TvQuantity *leader) {
    return has_clue(observer, leader, TV_CLUE_STEP) || has_clue(observer, leader, TV_CLUE_DIVISOR);
}

/* Of a scalar, or of an array that the kernel only reads. */
static bool has_input(const TvObserver *observer, const TvQuantity *leader, TvQuantityKind kind) {
    TV_EACH (member, observer->survey->quantities)
        if (tv_leader(observer, member) == leader && member->kind == kind &&
            !observer->survey->roles[member->param].is_written)
            return true;
    return false;
}

/* The host may have got it by rounding up, as the number of chunks in the subject. It did not if it is an
 * input's size, or if it is passed as one side of a flat array. */
static bool may_count_chunks(const TvObserver *observer, const TvQuantity *factor,
                             const TvQuantity *subject) {
    bool is_side = has_input(observer, factor, TV_QUANTITY_SCALAR) && is_flat(observer, subject) &&
                   !has_input(observer, subject, TV_QUANTITY_SCALAR);
    return factor->kind != TV_QUANTITY_CONSTANT && !is_side && !has_input(observer, factor, TV_QUANTITY_SIZE);
}

/* `n == per * grid[0]` would say that the last chunk is whole, which may be all that hides a missing mask. */
static bool observe_weakest_spelling(TvObserver *observer, const TvQuantity *subject,
                                     const TvFormula *product) {
    const TvSurvey *survey = observer->survey;
    const TvQuantity *factors[TV_MAX_FACTORS], *count = NULL;
    bool is_chunked = false;
    for (size_t i = 0; i < product->length; i++) {
        factors[i] = tv_find_quantity(survey, product->factors[i]);
        bool is_step = has_clue(observer, factors[i], TV_CLUE_STEP);
        is_chunked |= is_step || factors[i]->kind == TV_QUANTITY_GRID;
        if (may_count_chunks(observer, factors[i], subject) && (!count || !is_step))
            count = factors[i];
    }
    if (!count || !is_chunked)
        return tv_observe_clause(observer, "%s == %s", subject->text, product->text);
    TvText chunk = {.arena = survey->arena};
    for (size_t i = 0; i < product->length; i++)
        if (factors[i] != count)
            tv_appendf(&chunk, "%s%s", chunk.length > 0 ? " * " : "", factors[i]->text);
    return tv_observe_clause(observer, "%s == cdiv(%s, %s)", count->text, subject->text,
                             tv_text_string(&chunk));
}

static bool observe_element_count(TvObserver *observer, const TvQuantity *subject) {
    const TvSurvey *survey = observer->survey;
    for (size_t param = 0; param < survey->problem->params.count; param++) {
        const TvParam *array = &survey->problem->params.items[param];
        const char *product = tv_format(survey->arena, "%s.shape[0]", array->name);
        for (int axis = 1; axis < array->rank; axis++)
            product = tv_format(survey->arena, "%s * %s.shape[%d]", product, array->name, axis);
        if (array->rank > 1 && survey->roles[param].is_accessed &&
            tv_observe_clause(observer, "%s == %s", subject->text, product))
            return true;
    }
    return false;
}

/* Round sizes are products of each other by chance, so it takes launches that differ, or a factor that the
 * kernel itself uses as one. A tile's side is never a factor: that would be divisibility. */
static bool observe_product(TvObserver *observer, const TvQuantity *subject) {
    const TvSurvey *survey = observer->survey;
    TvFormulas factors = {0};
    TV_EACH (other, survey->quantities) {
        bool is_free_axis = other->kind == TV_QUANTITY_GRID && !observer->grid[other->axis] &&
                            !survey->clues.adapts_to_grid[other->axis];
        if (is_free_axis ||
            (is_leader(observer, other) && other != subject && !tv_share_a_tensor(observer, subject, other)))
            tv_offer_factor(
                survey, subject, &factors,
                (TvFormula){.text = other->text, .cost = is_pitch(observer, other) ? PITCH : OTHER_FACTOR});
    }
    TvFormulas products = tv_find_products(survey, subject, factors);
    TV_EACH (product, products)
        if (product->length > 1 &&
            (tv_varies(subject) || product->cost < OTHER_FACTOR * (int)product->length))
            return observe_weakest_spelling(observer, subject, product);
    return false;
}

/* Offsets have one element more than there are rows. Scales and packed values have one for each group, and a
 * gated row has two halves. */
static bool observe_count(TvObserver *observer, const TvQuantity *subject) {
    const TvSurvey *survey = observer->survey;
    bool may_be_offsets = rank_of(observer, subject) == 1 && survey->roles[subject->param].gives_indices;
    TV_EACH (other, survey->quantities) {
        bool is_axis = other->kind == TV_QUANTITY_GRID && survey->problem->axis_is_used[other->axis] &&
                       !observer->grid[other->axis];
        if (other == subject || !(is_axis || is_leader(observer, other)) ||
            tv_share_a_tensor(observer, subject, other))
            continue;
        if (may_be_offsets && tv_observe_clause(observer, "%s == %s + 1", subject->text, other->text))
            return true;
        if (is_axis && subject->kind == TV_QUANTITY_SIZE && !tv_wraps_axis(observer, subject, other) &&
            (tv_varies(subject) || (subject->sources & other->sources)) &&
            tv_observe_clause(observer, "%s == %s", subject->text, other->text))
            return true;
        if (is_axis || !tv_varies(subject) || subject->kind != TV_QUANTITY_SIZE)
            continue;
        if (is_last_axis(observer, subject) && is_last_axis(observer, other) &&
            tv_observe_clause(observer, "%s == cdiv(%s, 2)", subject->text, other->text))
            return true;
        TV_EACH (constant, survey->constants)
            if (tv_observe_clause(observer, "%s == %s", subject->text,
                                  tv_tile_count(survey->arena, other->text, *constant)))
                return true;
    }
    return false;
}

static bool observe_stride(TvObserver *observer, const TvQuantity *scalar) {
    const TvSurvey *survey = observer->survey;
    for (size_t param = 0; scalar->kind == TV_QUANTITY_SCALAR && param < survey->problem->params.count;
         param++) {
        const TvParam *array = &survey->problem->params.items[param];
        for (int axis = 0; survey->roles[param].is_accessed && axis < array->rank; axis++)
            if (tv_observe_clause(observer, "%s == %s.stride[%d]", scalar->text, array->name, axis))
                return true;
    }
    return false;
}

static bool is_in_an_equation(const TvObserver *observer, const TvQuantity *leader) {
    TV_EACH (member, observer->survey->quantities) {
        const char *equation = tv_format(observer->survey->arena, "] == %s", member->text);
        if (tv_leader(observer, member) != leader)
            continue;
        TV_EACH (clause, observer->clauses)
            if (strncmp(*clause, "grid[", 5) == 0 && strcmp(*clause + 6, equation) == 0)
                return true;
        if (member->is_determined)
            return true;
    }
    return false;
}

static void observe_formulas(TvObserver *observer) {
    TV_EACH (subject, observer->survey->quantities) {
        if (!is_leader(observer, subject) || subject->greatest <= 1 || is_in_an_equation(observer, subject))
            continue;
        bool is_flat_length = is_flat(observer, subject);
        if (observe_stride(observer, subject) ||
            (is_flat_length && observe_element_count(observer, subject)) ||
            ((is_flat_length || tv_varies(subject)) && observe_product(observer, subject)))
            continue;
        observe_count(observer, subject);
    }
}

static void observe_items(TvObserver *observer, size_t param) {
    const TvSurvey *survey = observer->survey;
    const TvParam *list = &survey->problem->params.items[param];
    const char *i = tv_variable_name(survey, 0);
    for (int axis = 0; axis < list->rank; axis++)
        for (const TvParam *other = survey->problem->params.items; other < list; other++)
            if (other->kind == TV_PARAM_LIST && other->rank == list->rank &&
                tv_observe_clause(observer,
                                  "all(%s[%s].shape[%d] == %s[%s].shape[%d] for %s in range(len(%s)))",
                                  list->name, i, axis, other->name, i, axis, i, list->name))
                break;
    if (survey->roles[param].is_written)
        tv_observe_clause(observer, "disjoint(%s)", list->name);
}

static void observe_layouts(TvObserver *observer) {
    const TvSurvey *survey = observer->survey;
    for (size_t param = 0; param < survey->problem->params.count; param++) {
        const TvParam *array = &survey->problem->params.items[param];
        bool has_free_stride = false;
        for (int axis = 0; axis < array->rank; axis++)
            has_free_stride |= !array->stride[axis].is_fixed;
        if (survey->roles[param].is_accessed && has_free_stride)
            tv_observe_clause(observer, "contiguous(%s)", array->name);
        if (survey->roles[param].is_accessed && array->kind == TV_PARAM_LIST)
            observe_items(observer, param);
    }
}

/* Where no axis has a formula, the defaults say as much. */
static void add_grid(const TvObserver *observer, TvAmendments *section) {
    const TvSurvey *survey = observer->survey;
    const char *axes[TV_GRID_AXES];
    bool is_telling = false;
    for (int axis = 0; axis < TV_GRID_AXES; axis++) {
        const char *formula = observer->grid[axis];
        bool is_one = formula && strcmp(formula, "1") == 0;
        axes[axis] = !formula ? "any" : is_one ? formula : tv_format(survey->arena, "\"%s\"", formula);
        is_telling |= survey->problem->axis_is_used[axis] ? formula != NULL : !is_one;
    }
    if (is_telling)
        TV_PUSH(survey->arena, *section,
                (TvAmendment){.kind = TV_ADD_VALUE,
                              .key = "grid",
                              .text = tv_format(survey->arena, "[%s, %s, %s]", axes[0], axes[1], axes[2])});
}

TvAmendments tv_observe_launches(TvArena *arena, const TvProblem *problem, const TvInferOptions *options) {
    TvSurvey survey = tv_survey(arena, problem, options);
    TvObserver observer = {.survey = &survey};
    TvAmendments section = {0};
    if (survey.launches.count == 0)
        return section;
    tv_tie_sizes(&observer);
    observe_equalities(&observer);
    for (int axis = 0; axis < TV_GRID_AXES; axis++)
        if (!problem->has_grid)
            tv_observe_grid_axis(&observer, axis);
        else if (problem->grid[axis].expr)
            observer.grid[axis] = problem->grid[axis].text;
    observe_formulas(&observer);
    observe_layouts(&observer);
    if (!problem->has_grid)
        add_grid(&observer, &section);
    TV_EACH (clause, observer.clauses)
        TV_PUSH(arena, section, (TvAmendment){.kind = TV_ADD_CLAUSE, .key = "requires", .text = *clause});
    return section;
}
