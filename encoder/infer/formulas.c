#include "encoder/infer/formulas.h"

#include <string.h>

enum { MAX_OFFERED = 96, MAX_PRODUCTS = 16, MAX_STEPS = 100000 };

typedef struct {
    const TvSurvey *survey;
    TvFormulas factors, found;
    const TvFormula *chosen[TV_MAX_FACTORS];
    TvInt *rests[TV_MAX_FACTORS + 1]; /* what is left of the subject after so many factors */
    int steps;
} FormulaSearch;

/* Of two with the same cost, the earlier stays first. */
static void insert_by_cost(TvArena *arena, TvFormulas *formulas, TvFormula formula, size_t most) {
    TV_PUSH(arena, *formulas, formula);
    size_t at = formulas->count - 1;
    for (; at > 0 && formulas->items[at - 1].cost > formula.cost; at--)
        formulas->items[at] = formulas->items[at - 1];
    formulas->items[at] = formula;
    formulas->count = (size_t)tv_min(formulas->count, most);
}

static bool divides(const TvSurvey *survey, const TvInt *factor, const TvInt *subject) {
    for (size_t i = 0; i < survey->launches.count; i++)
        if (factor[i] < 1 || subject[i] % factor[i] != 0)
            return false;
    return true;
}

void tv_offer_factor(const TvSurvey *survey, const TvQuantity *subject, TvFormulas *factors,
                     TvFormula factor) {
    TV_EACH (known, *factors) {
        if (strcmp(known->text, factor.text) != 0)
            continue;
        if (known->cost <= factor.cost)
            return;
        memmove(known, known + 1, (size_t)(factors->items + --factors->count - known) * sizeof *known);
        break;
    }
    factor.values = tv_values_at_launches(survey, factor.text);
    if (factor.values && divides(survey, factor.values, subject->values))
        insert_by_cost(survey->arena, factors, factor, MAX_OFFERED);
}

static bool is_one(const TvSurvey *survey, const TvInt *values) {
    for (size_t i = 0; i < survey->launches.count; i++)
        if (values[i] != 1)
            return false;
    return true;
}

static void keep(FormulaSearch *search, size_t length) {
    TvFormula product = *search->chosen[0];
    for (size_t i = 1; i < length; i++) {
        product.text = tv_format(search->survey->arena, "%s * %s", product.text, search->chosen[i]->text);
        product.cost += search->chosen[i]->cost;
    }
    for (size_t i = 0; i < length; i++)
        product.factors[i] = search->chosen[i]->text;
    product.values = search->rests[0];
    product.length = length;
    insert_by_cost(search->survey->arena, &search->found, product, MAX_PRODUCTS);
}

static bool fits(const FormulaSearch *search, const TvFormula *factor, size_t length) {
    for (size_t i = 0; i < length; i++)
        if (factor->group && factor->group == search->chosen[i]->group)
            return false;
    return divides(search->survey, factor->values, search->rests[length]) &&
           (!is_one(search->survey, factor->values) || is_one(search->survey, search->rests[0]));
}

/* Short products first, so that running out of steps loses only long ones. */
static void extend(FormulaSearch *search, size_t first, size_t length, size_t wanted) {
    for (size_t at = first; at < search->factors.count && search->steps++ < MAX_STEPS; at++) {
        const TvFormula *factor = search->chosen[length] = &search->factors.items[at];
        if (!fits(search, factor, length))
            continue;
        for (size_t i = 0; i < search->survey->launches.count; i++)
            search->rests[length + 1][i] = search->rests[length][i] / factor->values[i];
        bool is_whole = is_one(search->survey, search->rests[length + 1]);
        if (is_whole && length + 1 == wanted)
            keep(search, wanted);
        else if (!is_whole && length + 1 < wanted)
            extend(search, at + !factor->may_repeat, length + 1, wanted);
    }
}

TvFormulas tv_find_products(const TvSurvey *survey, const TvQuantity *subject, TvFormulas factors) {
    FormulaSearch search = {.survey = survey, .factors = factors};
    for (size_t i = 0; i <= TV_MAX_FACTORS; i++)
        search.rests[i] = tv_duplicate(survey->arena, subject->values, survey->launches.count, sizeof(TvInt));
    for (size_t wanted = 1; wanted <= TV_MAX_FACTORS; wanted++)
        extend(&search, 0, 0, wanted);
    return search.found;
}
