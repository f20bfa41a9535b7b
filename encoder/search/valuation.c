#include "encoder/search/valuation.h"

#include "base/error.h"

typedef struct {
    TvInt number;
    bool is_guessed;
} Value;

TvValuation *tv_valuation_new(TvLogic *logic) {
    TvValuation *valuation = TV_NEW(logic->arena, TvValuation);
    valuation->chosen = valuation->derived = (TvMap){.arena = logic->arena};
    return valuation;
}

static void keep(TvMap *map, TvTerm term, Value value) {
    tv_store(map, term, tv_duplicate(map->arena, &value, 1, sizeof value));
}

void tv_choose_value(TvValuation *valuation, TvTerm term, TvInt value) {
    keep(&valuation->chosen, term, (Value){value, false});
    if (term->kind == TV_TERM_SYMBOL && term->count)
        TV_PUSH(valuation->chosen.arena, valuation->applications, term);
}

bool tv_chosen_value(const TvValuation *valuation, TvTerm term, TvInt *value) {
    const Value *chosen = tv_lookup(&valuation->chosen, term);
    if (chosen)
        *value = chosen->number;
    return chosen || (valuation->base && tv_chosen_value(valuation->base, term, value));
}

static Value evaluate(TvValuation *valuation, TvTerm term);

static bool arguments_agree(TvValuation *valuation, TvTerm a, TvTerm b) {
    for (size_t i = 0; i < a->count; i++)
        if (tv_value_of(valuation, a->arguments[i]) != tv_value_of(valuation, b->arguments[i]))
            return false;
    return true;
}

static Value evaluate_symbol(TvValuation *valuation, TvTerm term) {
    TV_EACH (other, valuation->applications)
        if ((*other)->symbol == term->symbol && arguments_agree(valuation, term, *other))
            return evaluate(valuation, *other);
    TvInt plain = term->symbol->role == TV_ROLE_LAUNCH ? 1 : 0;
    if (valuation->base && !term->count)
        tv_chosen_value(valuation->base, term, &plain);
    return (Value){tv_max(term->range.low, tv_min(plain, term->range.high)), term->count > 0};
}

static TvInt saturated(TvInt value) {
    return tv_max(-TV_INFINITY, tv_min(value, TV_INFINITY));
}

TvInt tv_apply_operation(TvTerm term, const TvInt *values) {
    TvInt a = values[0], b = values[1];
    switch (term->kind) {
    case TV_TERM_DIVIDE: return b ? tv_floor_divide(a, b) : 0;
    case TV_TERM_MODULO: return b ? tv_floor_modulo(a, b) : a;
    case TV_TERM_MINIMUM: return tv_min(a, b);
    case TV_TERM_CHOICE: return a ? b : values[2];
    case TV_TERM_WRAP:
        return tv_floor_modulo(a - term->range.low, tv_power_of_two(term->bits)) + term->range.low;
    case TV_TERM_BIT_AND: return a & b & term->range.high;
    case TV_TERM_NOT_NEGATIVE: return a >= 0;
    case TV_TERM_ZERO: return a == 0;
    case TV_TERM_NOT_ZERO: return a != 0;
    default: TV_UNREACHABLE();
    }
}

/* One part that settles a conjunction or disjunction makes the guesses in the others harmless. */
static Value evaluate_connective(TvValuation *valuation, TvTerm term) {
    TvInt settling = term->kind == TV_TERM_OR;
    Value result = {!settling, false};
    TV_EACH (part, tv_arguments(term)) {
        Value value = evaluate(valuation, *part);
        if (value.number == settling && !value.is_guessed)
            return value;
        result = (Value){value.number == settling ? settling : result.number,
                         result.is_guessed || value.is_guessed};
    }
    return result;
}

static Value derive(TvValuation *valuation, TvTerm term) {
    if (term->kind == TV_TERM_SYMBOL)
        return evaluate_symbol(valuation, term);
    if (term->kind == TV_TERM_AND || term->kind == TV_TERM_OR)
        return evaluate_connective(valuation, term);
    Value result = {term->kind == TV_TERM_PRODUCT ? 1 : term->constant, false};
    TvInt values[3] = {0};
    for (size_t i = 0; i < term->count; i++) {
        Value value = evaluate(valuation, term->arguments[i]);
        result.is_guessed |= value.is_guessed;
        if (term->kind == TV_TERM_SUM)
            result.number =
                saturated(result.number + tv_saturating_product(term->coefficients[i], value.number));
        else if (term->kind == TV_TERM_PRODUCT)
            result.number = tv_saturating_product(result.number, value.number);
        else
            values[i] = value.number;
    }
    if (term->kind != TV_TERM_SUM && term->kind != TV_TERM_PRODUCT)
        result.number = tv_apply_operation(term, values);
    return result;
}

static Value evaluate(TvValuation *valuation, TvTerm term) {
    const Value *known =
        term->kind == TV_TERM_SUM || tv_is_formula(term) ? NULL : tv_lookup(&valuation->chosen, term);
    if (!known)
        known = tv_lookup(&valuation->derived, term);
    if (known)
        return *known;
    Value value = derive(valuation, term);
    keep(&valuation->derived, term, value);
    return value;
}

TvInt tv_value_of(TvValuation *valuation, TvTerm term) {
    return tv_is_number(term) ? term->constant : evaluate(valuation, term).number;
}

bool tv_value_is_guessed(TvValuation *valuation, TvTerm term) {
    return evaluate(valuation, term).is_guessed;
}

TvInt tv_product_of_factors(TvValuation *valuation, TvTerm monomial) {
    TvInt product = 1;
    for (size_t i = 0; i < tv_degree(monomial); i++)
        product = tv_saturating_product(product, tv_value_of(valuation, tv_factor(monomial, i)));
    return product;
}
