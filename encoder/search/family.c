#include "encoder/search/family.h"

#include "encoder/check/control.h"
#include "encoder/search/budgets.h"
#include "encoder/search/state.h"
#include "encoder/search/terms.h"
#include "encoder/semantics/encoding.h"

typedef TV_LIST(TvInt) Constants;

/* Puts a numbered hole in place of the constant of each sum. */
typedef struct {
    TvTerms *holes;
    Constants constants;
    TvMap images;
} Stencil;

static TvTerm cut_holes(void *state, TvTerm term) {
    Stencil *stencil = state;
    TvArena *arena = term->logic->arena;
    TvTerm image = term->count ? tv_lookup(&stencil->images, term) : term;
    if (image)
        return image;
    image = tv_map_arguments(term, cut_holes, state);
    if (term->kind == TV_TERM_SUM) {
        if (stencil->constants.count == stencil->holes->count)
            TV_PUSH(arena, *stencil->holes,
                    tv_fresh_variable(term->logic, TV_ROLE_BOUND, TV_ANY_INTEGER, "hole"));
        image = tv_add(tv_plus(image, -term->constant), stencil->holes->items[stencil->constants.count]);
        TV_PUSH(arena, stencil->constants, term->constant);
    }
    tv_store(&stencil->images, term, image);
    return image;
}

typedef struct {
    TvFootprint stencil;
    TvAccesses members;
    TV_LIST(Constants) rows; /* one for each member */
} Family;

static Family *family_of(TvEncoding *encoding, TvMap *families, const TvAccess *access,
                         const TvFootprint *stencil, size_t holes) {
    TV_LIST(uintptr_t) key = {0};
    TvTerms terms = {0};
    tv_terms_append(encoding->arena, &terms,
                    TV_TERMS(access->origin, access->condition, stencil->mask, stencil->element.address));
    tv_terms_append(encoding->arena, &terms, stencil->element.coordinates);
    tv_terms_append(encoding->arena, &terms, stencil->element.strides);
    tv_terms_append(encoding->arena, &terms, access->lane);
    TV_EACH (term, terms)
        TV_PUSH(encoding->arena, key, (uintptr_t)*term);
    uintptr_t more[] = {(uintptr_t)access->op->parent, (uintptr_t)tv_context_at(encoding, access->op),
                        (uintptr_t)stencil->element.bits, holes};
    for (size_t i = 0; i < TV_COUNT_OF(more); i++)
        TV_PUSH(encoding->arena, key, more[i]);
    void **family = tv_map_place(families, key.items, key.count * sizeof *key.items);
    if (!*family)
        *family = tv_duplicate(encoding->arena, &(Family){.stencil = *stencil}, 1, sizeof(Family));
    return *family;
}

/* A hole's constants are first + step * t, for whole t. */
typedef struct {
    TvInt first, step;
    Constants steps;
    TvTerm variable;
} Column;

static Column column_of(TvArena *arena, const Family *family, size_t hole) {
    Column column = {.first = family->rows.items[0].items[hole]};
    column.steps = (Constants){TV_NEW_ARRAY(arena, TvInt, family->rows.count), 0, family->rows.count};
    TV_EACH (row, family->rows)
        if (column.step == 0 || row->items[hole] != column.first) {
            TvInt gap = row->items[hole] - column.first,
                  sign = (column.step ? column.step : gap) < 0 ? -1 : 1;
            column.step = sign * tv_gcd(column.step, gap);
        }
    TV_EACH (row, family->rows)
        TV_PUSH(arena, column.steps, column.step ? (row->items[hole] - column.first) / column.step : 0);
    return column;
}

static bool move_together(const Column *a, const Column *b) {
    for (size_t i = 0; i < a->steps.count; i++)
        if (a->steps.items[i] != b->steps.items[i])
            return false;
    return true;
}

static TvTerm variable_for(TvLogic *logic, const Column *column, const TvAccess *first, size_t hole) {
    TvRange range = tv_point(0);
    TV_EACH (step, column->steps)
        range = tv_range_hull(range, tv_point(*step));
    return tv_variable(logic, TV_ROLE_LANE, range,
                       tv_format(logic->arena, "member@%zu_%zu", first->number, hole));
}

/* Members with the same constants, as the load and the store of one tile, count once. */
static size_t distinct_members(TvArena *arena, const Family *family) {
    TvMap seen = {.arena = arena};
    TV_EACH (row, family->rows)
        tv_map_place(&seen, row->items, row->count * sizeof *row->items);
    return seen.count;
}

static void describe_members(TvEncoding *encoding, const Family *family, TvTerms holes, TvTerms *hints) {
    TvArena *arena = encoding->arena;
    TvAccess *first = family->members.items[0];
    size_t count = family->rows.items[0].count;
    Column *columns = TV_NEW_ARRAY(arena, Column, count);
    TV_LIST(const Column *) varying = {0};
    TvSubstitution filling = tv_substitution(encoding->logic);
    for (size_t hole = 0; hole < count; hole++) {
        Column *column = &columns[hole];
        *column = column_of(arena, family, hole);
        for (size_t earlier = 0; earlier < hole && !column->variable; earlier++)
            column->variable = move_together(column, &columns[earlier]) ? columns[earlier].variable : NULL;
        if (!column->variable) {
            column->variable = variable_for(encoding->logic, column, first, hole);
            if (!tv_is_number(column->variable))
                TV_PUSH(arena, varying, column);
        }
        tv_bind(&filling, holes.items[hole],
                tv_plus(tv_times(column->variable, column->step), column->first));
    }
    const TvFootprint general = tv_map_footprint(family->stencil, tv_substituter, &filling);
    for (size_t member = 0; member < family->members.count; member++) {
        TvTerms *hint = &hints[family->members.items[member]->number];
        tv_terms_append(
            arena, hint,
            TV_TERMS(tv_constant(encoding, first->number), general.mask, general.element.address));
        tv_terms_append(arena, hint, general.element.coordinates);
        tv_terms_append(arena, hint, general.element.strides);
        TV_EACH (column, varying)
            TV_PUSH(arena, *hint, (*column)->variable);
        TV_EACH (column, varying)
            TV_PUSH(arena, *hint, tv_constant(encoding, (*column)->steps.items[member]));
    }
    tv_locate(encoding, first); /* so that the premises about its terms are listed */
}

static TvTerms *find_families(TvEncoding *encoding) {
    TvMap known = {.arena = encoding->arena};
    TV_LIST(Family *) families = {0};
    TvTerms holes = {0};
    TV_EACH (access, encoding->accesses) {
        bool is_written = false;
        TV_EACH (other, encoding->accesses)
            is_written = is_written || (tv_writes(*other) && (*other)->origin == (*access)->origin);
        if (!is_written || !(*access)->origin)
            continue;
        Stencil stencil = {.holes = &holes, .images = {.arena = encoding->arena}};
        TvFootprint footprint = tv_map_footprint((*access)->footprint, cut_holes, &stencil);
        Family *family = family_of(encoding, &known, *access, &footprint, stencil.constants.count);
        TV_PUSH(encoding->arena, family->members, *access);
        TV_PUSH(encoding->arena, family->rows, stencil.constants);
        if (family->members.count == TV_FAMILY_MIN_MEMBERS)
            TV_PUSH(encoding->arena, families, family);
    }
    TvTerms *hints = TV_NEW_ARRAY(encoding->arena, TvTerms, encoding->accesses.count);
    TV_EACH (family, families)
        if (distinct_members(encoding->arena, *family) >= TV_FAMILY_MIN_MEMBERS)
            describe_members(encoding, *family, holes, hints);
    return hints;
}

TvTerms tv_guess_family(TvEncoding *encoding, const TvAccess *access) {
    TvSearchState *state = tv_search_state(encoding->logic);
    if (encoding->accesses.count < (size_t)2 * TV_FAMILY_MIN_MEMBERS || encoding->options.uses_annotations)
        return (TvTerms){0};
    state->families = state->families ? state->families : find_families(encoding);
    return state->families[access->number];
}
