#include "encoder/search/small_domain.h"

#include "encoder/search/budgets.h"
#include "encoder/semantics/term.h"

static bool makes_nonlinear(TvTerm variable, TvTerms parts) {
    TV_EACH (each, parts) {
        TvTerm part = *each;
        TvTerm within = part->kind == TV_TERM_PRODUCT || part->kind == TV_TERM_BIT_AND ? part
                        : part->kind == TV_TERM_DIVIDE || part->kind == TV_TERM_MODULO ? part->arguments[1]
                                                                                       : NULL;
        if (part->kind == TV_TERM_CHOICE && part->arguments[0]->kind == TV_TERM_ZERO)
            within = part->arguments[0];
        if (within && tv_mentions(within, variable))
            return true;
    }
    return false;
}

/* The values that a fact such as `x == 16 or x == 32` lists; none for any other fact. */
static TvTerms listed_values(TvTerm variable, TvTerm fact) {
    TvTerms values = {0};
    for (size_t i = 0; fact->kind == TV_TERM_OR && i < fact->count; i++) {
        TvTerm option = fact->arguments[i];
        TvTerm value = option->kind == TV_TERM_ZERO ? tv_subtract(variable, option->arguments[0]) : NULL;
        if (!value || !tv_is_number(value))
            return (TvTerms){0};
        TV_PUSH(variable->logic->arena, values, value);
    }
    return values;
}

/* False where there are too many. A value is left out only if it makes a launch fact false. */
static bool list_values(TvEncoding *encoding, TvTerm variable, TvSmallDomain *domain) {
    TvTerms candidates = {0};
    TvTerm own_facts = encoding->logic->truth;
    TV_EACH (fact, tv_facts_of(encoding->launch)->list) {
        if (tv_symbols_in(fact->formula, ~0U).count != 1 || !tv_mentions(fact->formula, variable))
            continue;
        candidates = candidates.count ? candidates : listed_values(variable, fact->formula);
        own_facts = tv_and(own_facts, fact->formula);
    }
    const TvRange range = variable->range;
    if (!candidates.count && range.high - range.low <= TV_DOMAIN_MAX_SPAN)
        for (TvInt value = range.low; value <= range.high; value++)
            TV_PUSH(encoding->arena, candidates, tv_constant(encoding, value));
    TV_EACH (value, candidates)
        if (!tv_is_false(tv_replace(own_facts, variable, *value)))
            TV_PUSH(encoding->arena, domain->values, (*value)->constant);
    return domain->values.count > 1 && domain->values.count <= TV_DOMAIN_MAX_VALUES &&
           !encoding->logic->overflowed;
}

typedef struct {
    TvEncoding *encoding;
    TvTerms parts;
    TvSmallDomain *best;
} Survey;

static void consider(Survey *survey, TvTerm term, TvExpr expr, const char *name) {
    TvSmallDomain domain = {.name = name, .expr = expr};
    if (term && tv_is_variable(term) && makes_nonlinear(term, survey->parts) &&
        list_values(survey->encoding, term, &domain) &&
        (!survey->best || domain.values.count < survey->best->values.count))
        survey->best = tv_duplicate(survey->encoding->arena, &domain, 1, sizeof domain);
}

TvSmallDomain *tv_find_small_domain(TvEncoding *encoding, const TvPair *pair) {
    Survey survey = {encoding, tv_subterms(tv_all(encoding->logic, pair->race.formulas)), NULL};
    TV_EACH (clue, pair->clues)
        tv_terms_append(encoding->arena, &survey.parts, tv_subterms(*clue));
    for (size_t i = 0; i < encoding->problem->params.count; i++) {
        const TvParam *param = &encoding->problem->params.items[i];
        const TvParameter *parameter = &encoding->parameters[i];
        if (param->kind == TV_PARAM_SCALAR)
            consider(&survey, parameter->value, (TvExpr){.kind = TV_EXPR_SCALAR, .param = i}, param->name);
        for (int axis = 0; param->kind == TV_PARAM_ARRAY && axis < param->rank; axis++)
            consider(&survey, parameter->arrays.items[0].shape.items[axis],
                     (TvExpr){.kind = TV_EXPR_SHAPE, .param = i, .axis = axis},
                     tv_format(encoding->arena, "%s.shape[%d]", param->name, axis));
    }
    for (int axis = 0; axis < TV_GRID_AXES; axis++)
        consider(&survey, encoding->grid.items[axis], (TvExpr){.kind = TV_EXPR_GRID, .axis = axis},
                 tv_format(encoding->arena, "grid[%d]", axis));
    return survey.best;
}
