#include "encoder/witness/contents.h"

#include <stdlib.h>

#include "encoder/semantics/encoding.h"
#include "model/evaluate.h"

enum { MAX_DENSE = 1 << 18, FILL_ROUNDS = 2, MAX_VARIED = 64 };

typedef enum { FILL_ZERO, FILL_UNUSED, FILL_PREVIOUS, FILL_NEXT, FILL_MINUS_ONE, FILL_ONE, FILL_COUNT } Fill;

typedef TV_LIST(TvCell) Cells;

static int by_position(const void *a, const void *b) {
    int64_t left = ((const TvCell *)a)->position, right = ((const TvCell *)b)->position;
    return (left > right) - (left < right);
}

static Cells named_cells(TvArena *arena, TvValuation *model, const TvSymbol *contents,
                         const TvArgument *array) {
    Cells cells = {0};
    TV_EACH (element, model->applications) {
        TvInt position = (*element)->symbol == contents ? 0 : -1;
        for (int axis = 0; axis < array->rank && position >= 0; axis++) {
            TvInt coordinate = tv_value_of(model, (*element)->arguments[axis]);
            position = coordinate >= 0 && coordinate < array->shape[axis]
                           ? position * array->shape[axis] + coordinate
                           : -1;
        }
        TV_EACH (cell, cells)
            position = cell->position == position ? -1 : position;
        if (position >= 0)
            TV_PUSH(arena, cells,
                    (TvCell){(int64_t)position, {.integer = (int64_t)tv_value_of(model, *element)}});
    }
    if (cells.count)
        qsort(cells.items, cells.count, sizeof(TvCell), by_position);
    return cells;
}

static int64_t next_unused(Cells cells, int64_t candidate) {
    TV_EACH (cell, cells)
        if (cell->value.integer == candidate)
            return next_unused(cells, candidate + 1);
    return candidate;
}

static void fill(TvArgument *array, Cells cells, Fill how) {
    int64_t unused = -1, previous = 0;
    const TvCell *next = cells.items, *end = cells.count ? cells.items + cells.count : next;
    for (int64_t position = 0; position < (int64_t)array->values.count; position++) {
        int64_t *value = &array->values.items[position].integer;
        if (next != end && next->position == position)
            *value = (next++)->value.integer;
        else if (how == FILL_UNUSED)
            *value = unused = next_unused(cells, unused + 1);
        else if (how == FILL_PREVIOUS || how == FILL_NEXT)
            *value = how == FILL_NEXT && next != end ? next->value.integer : previous;
        else
            *value = how == FILL_ZERO ? 0 : how == FILL_ONE ? 1 : -1;
        previous = *value;
    }
}

/* Whether its value may change with that array's contents. NULL stands for any array. */
static bool may_read(const TvExpr *expr, const TvLaunch *launch, const TvArgument *array) {
    if (!expr || !array)
        return !array;
    bool reads =
        expr->kind == TV_EXPR_ELEMENT || (expr->kind >= TV_EXPR_DISTINCT && expr->kind <= TV_EXPR_ZEROED);
    reads = reads && (&launch->arguments[expr->param] == array || launch->arguments[expr->param].is_alias);
    reads = reads || may_read(expr->item, launch, array);
    TV_EACH (operand, expr->operands)
        reads = reads || may_read(*operand, launch, array);
    TV_EACH (generator, expr->generators)
        reads = reads || may_read(generator->start, launch, array) ||
                may_read(generator->stop, launch, array) || may_read(generator->step, launch, array) ||
                may_read(generator->condition, launch, array);
    return reads;
}

/* Of those about the array. */
static size_t broken_clauses(const TvProblem *problem, const TvLaunch *launch, const TvArgument *array) {
    TvArena *arena = tv_arena_new();
    const TvStorage *storage = tv_lay_out(arena, problem, launch, &(TvError){0});
    size_t broken = storage ? 0 : problem->requires.count;
    for (size_t i = 0; storage && i < problem->requires.count; i++) {
        if (!may_read(problem->requires.items[i].expr, launch, array))
            continue;
        TvEvaluation result = tv_evaluate(arena, storage, problem->requires.items[i].expr, false);
        broken += result.status != TV_EVALUATED || result.value == 0;
    }
    tv_arena_free(arena);
    return broken;
}

/* Tries each way to fill the array, and keeps the one that breaks the fewest clauses. Returns whether that is
 * a new one. */
static bool improve(const TvProblem *problem, TvLaunch *launch, TvArgument *array, Cells cells, Fill *best) {
    const Fill first = *best;
    size_t broken = broken_clauses(problem, launch, array);
    for (Fill how = 0; how < FILL_COUNT && broken; how++) {
        if (how == first)
            continue;
        fill(array, cells, how);
        size_t count = broken_clauses(problem, launch, array);
        *best = count < broken ? how : *best;
        broken = count < broken ? count : broken;
    }
    fill(array, cells, *best);
    return *best != first;
}

static bool is_spoken_of(const TvEncoding *encoding, const TvSymbol *contents) {
    TV_EACH (premise, encoding->premises)
        TV_EACH (fact, (*premise)->facts) {
            TvTerms elements = tv_symbols_in(*fact, TV_ROLE_CONTENTS);
            TV_EACH (element, elements)
                if ((*element)->symbol == contents)
                    return true;
        }
    return false;
}

static void start_contents(TvEncoding *encoding, TvArgument *array, Cells cells) {
    int64_t count = tv_element_count(array);
    array->values.count = array->cells.count = array->cells.capacity = 0;
    if (count > MAX_DENSE) {
        TV_EACH (cell, cells)
            if (cell->value.integer)
                TV_PUSH(encoding->arena, array->cells, *cell);
        return;
    }
    array->values.items = TV_NEW_ARRAY(encoding->arena, TvNumber, (size_t)count);
    array->values.count = array->values.capacity = (size_t)count;
    fill(array, cells, FILL_ZERO);
}

void tv_choose_contents(TvEncoding *encoding, TvValuation *model, TvLaunch *launch) {
    const TvProblem *problem = encoding->problem;
    Cells *cells = TV_NEW_ARRAY(encoding->arena, Cells, problem->params.count);
    Fill *fills = TV_NEW_ARRAY(encoding->arena, Fill, problem->params.count);
    bool *is_filled = TV_NEW_ARRAY(encoding->arena, bool, problem->params.count), fills_any = false;
    for (size_t i = 0; i < problem->params.count; i++) {
        const TvSymbol *contents = encoding->parameters[i].contents;
        TvArgument *array = &launch->arguments[i];
        if (!contents || tv_keeps_contents(encoding, i) || array->items.count || array->is_alias ||
            tv_element_count(array) == INT64_MAX)
            continue;
        cells[i] = named_cells(encoding->arena, model, contents, array);
        bool is_required = is_spoken_of(encoding, contents);
        if (cells[i].count || is_required)
            start_contents(encoding, array, cells[i]);
        fills_any |= is_filled[i] = is_required && array->values.count;
    }
    bool has_changed = fills_any;
    for (int round = 0; round < FILL_ROUNDS && has_changed; round++) {
        has_changed = false;
        for (size_t i = 0; i < problem->params.count; i++)
            has_changed |=
                is_filled[i] && improve(problem, launch, &launch->arguments[i], cells[i], &fills[i]);
    }
}

typedef enum { ANY_ORDER, RISING, SHUFFLED, STYLE_COUNT } Style;

static int64_t random_below(uint64_t *random, int64_t bound) {
    *random = *random * 6364136223846793005U + 1442695040888963407U;
    return (int64_t)(*random >> 33) % bound;
}

static void fill_at_random(TvNumber *values, int64_t count, Style style, uint64_t *random) {
    const int64_t bound = (int64_t)2 << random_below(random, 7);
    for (int64_t i = 0; i < count; i++) {
        const int64_t drawn = random_below(random, style == SHUFFLED ? i + 1 : bound);
        if (style == SHUFFLED) {
            values[i] = values[drawn];
            values[drawn].integer = i;
        } else {
            values[i].integer = style == ANY_ORDER ? drawn : i ? values[i - 1].integer + drawn : 0;
        }
    }
}

void tv_vary_contents(TvEncoding *encoding, TvLaunch *launch, uint64_t seed) {
    const TvProblem *problem = encoding->problem;
    launch->arguments =
        tv_duplicate(encoding->arena, launch->arguments, problem->params.count, sizeof(TvArgument));
    for (size_t i = 0; i < problem->params.count; i++) {
        TvArgument *array = &launch->arguments[i];
        const size_t count = array->values.count;
        if (!count || count > MAX_VARIED || !encoding->parameters[i].contents ||
            tv_keeps_contents(encoding, i))
            continue;
        TvNumber *plain = array->values.items, *varied = TV_NEW_ARRAY(encoding->arena, TvNumber, count);
        for (Style style = 0; style < STYLE_COUNT && array->values.items == plain; style++) {
            fill_at_random(varied, (int64_t)count, style, &seed);
            array->values.items = varied;
            array->values.items = broken_clauses(problem, launch, NULL) ? plain : varied;
        }
    }
}
