/* A quantity as a product of up to three factors: others, their counts of tiles, and a constant. */
#include <stdlib.h>
#include <string.h>

#include "encoder/infer/guess.h"

enum { MAX_FACTORS = 256, MAX_FORMULAS = 4096 };

typedef struct {
    const char *text;
    const TvInt *values;
    int cost; /* how far-fetched it is */
} Formula;

typedef TV_LIST(Formula) Formulas;

typedef struct {
    const TvSurvey *survey;
    const TvQuantity *subject;
    Formulas factors, found;
} Search;

/* A factor must divide the subject at every launch. One that is always 1 says nothing. */
static void add_factor(Search *search, Formula factor) {
    bool is_one = true;
    for (size_t i = 0; i < search->survey->launches.count; i++) {
        if (factor.values[i] < 1 || search->subject->values[i] % factor.values[i] != 0)
            return;
        is_one &= factor.values[i] == 1;
    }
    TV_EACH (known, search->factors)
        if (strcmp(known->text, factor.text) == 0)
            return;
    if (!is_one && search->factors.count < MAX_FACTORS)
        TV_PUSH(search->survey->arena, search->factors, factor);
}

static void add_tile_counts(Search *search, const TvQuantity *size) {
    const TvSurvey *survey = search->survey;
    TV_EACH (tile, survey->constants) {
        if (size->least == size->greatest && (*tile & (*tile - 1)) != 0)
            continue; /* too easy a coincidence */
        TvInt *values = TV_NEW_ARRAY(survey->arena, TvInt, survey->launches.count);
        for (size_t i = 0; i < survey->launches.count; i++)
            values[i] = tv_ceil_divide(size->values[i], *tile);
        add_factor(search, (Formula){tv_format(survey->arena, "cdiv(%s, %s)", size->text,
                                               tv_int_text(survey->arena, *tile)),
                                     values, 4});
    }
}

static void find_factors(Search *search) {
    const TvQuantity *subject = search->subject;
    TV_EACH (quantity, search->survey->quantities) {
        bool is_grid = quantity->kind == TV_QUANTITY_GRID;
        if (strstr(quantity->text, subject->text) || quantity->kind == TV_QUANTITY_STRIDE ||
            (is_grid && subject->kind == TV_QUANTITY_GRID))
            continue;
        add_factor(search, (Formula){quantity->text, quantity->values, quantity->counts_tiles ? 2 : 3});
    }
    TV_EACH (quantity, search->survey->quantities)
        if (quantity != subject &&
            (quantity->kind == TV_QUANTITY_SCALAR || quantity->kind == TV_QUANTITY_SIZE))
            add_tile_counts(search, quantity);
}

static bool is_kernel_constant(const TvSurvey *survey, TvInt value) {
    TV_EACH (constant, survey->constants)
        if (*constant == value)
            return true;
    return false;
}

/* What is left of the subject must be one constant. A stranger to the kernel needs launches that differ. */
static void try_product(Search *search, const Formula *a, const Formula *b) {
    const TvSurvey *survey = search->survey;
    const TvQuantity *subject = search->subject;
    TvInt scale = 0;
    for (size_t i = 0; i < survey->launches.count; i++) {
        TvInt product = a->values[i] * (b ? b->values[i] : 1);
        scale = i == 0 ? subject->values[0] / product : scale;
        if (scale < 1 || product * scale != subject->values[i])
            return;
    }
    bool is_familiar = scale == 1 || is_kernel_constant(survey, scale);
    bool is_mere_equality = scale == 1 && !b && subject->kind != TV_QUANTITY_GRID && !strpbrk(a->text, "*(");
    if (is_mere_equality || (!is_familiar && subject->least == subject->greatest) ||
        search->found.count == MAX_FORMULAS)
        return;
    Formula formula = *a;
    if (b)
        formula = (Formula){tv_format(survey->arena, "%s * %s", a->text, b->text), NULL, a->cost + b->cost};
    if (scale > 1)
        formula =
            (Formula){tv_format(survey->arena, "%s * %s", formula.text, tv_int_text(survey->arena, scale)),
                      NULL, formula.cost + (is_familiar ? 2 : 4)};
    TV_PUSH(survey->arena, search->found, formula);
}

static int by_cost(const void *a, const void *b) {
    const Formula *left = a;
    const Formula *right = b;
    return left->cost != right->cost ? left->cost - right->cost : strcmp(left->text, right->text);
}

void tv_guess_equation(TvGuesser *guesser, const TvQuantity *subject, const char *formula) {
    TvArena *arena = guesser->survey->arena;
    TvGuess *guess = tv_guess(guesser, "%s == %s", subject->text, formula);
    if (!guess)
        return;
    if (strcmp(formula, "1") != 0)
        TV_PUSH(arena, guess->weaker, tv_format(arena, "%s <= %s", subject->text, formula));
    if (subject->kind != TV_QUANTITY_GRID)
        TV_PUSH(arena, guess->weaker, tv_format(arena, "%s >= %s", subject->text, formula));
    guess->formula = subject->kind == TV_QUANTITY_GRID ? formula : NULL;
    guess->axis = subject->axis;
}

/* With no launch to tell which, the grid is at most each count of tiles that the kernel knows. */
static void guess_blindly(TvGuesser *guesser, const TvQuantity *subject) {
    const TvSurvey *survey = guesser->survey;
    TV_EACH (other, survey->quantities) {
        if (subject->kind != TV_QUANTITY_GRID || other->kind == TV_QUANTITY_GRID ||
            other->kind == TV_QUANTITY_STRIDE)
            continue;
        tv_guess(guesser, "%s <= %s", subject->text, other->text);
        if (other->kind != TV_QUANTITY_DERIVED && survey->tile_extent > 1)
            tv_guess(guesser, "%s <= cdiv(%s, %s)", subject->text, other->text,
                     tv_int_text(survey->arena, survey->tile_extent));
    }
}

void tv_guess_formulas(TvGuesser *guesser, const TvQuantity *subject, size_t most) {
    Search search = {.survey = guesser->survey, .subject = subject};
    if (search.survey->launches.count == 0) {
        guess_blindly(guesser, subject);
        return;
    }
    find_factors(&search);
    TV_EACH (a, search.factors) {
        try_product(&search, a, NULL);
        for (const Formula *b = search.factors.items; b < a; b++)
            try_product(&search, b, a);
    }
    if (search.found.count > 0)
        qsort(search.found.items, search.found.count, sizeof(Formula), by_cost);
    for (size_t i = 0; i < search.found.count && i < most; i++)
        tv_guess_equation(guesser, subject, search.found.items[i].text);
}
