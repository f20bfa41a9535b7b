/* Nearly every grid of two axes passes the driver's limit at some size: 65,536 heads, say. That is listed as
 * an assumption. It is a violation where the axis counts the rows of the result, since those grow with the
 * batch. */
#include "encoder/assumptions.h"
#include "encoder/hardware/checks.h"
#include "encoder/search/budgets.h"
#include "encoder/semantics/encoding.h"
#include "encoder/witness/candidate.h"
#include "model/grid_limit.h"

/* So the driver refuses a launch of a million rows. */
enum { MOST_ROWS_PER_BLOCK = 16 };

static bool counts(TvEncoding *encoding, TvTerm blocks, TvTerm rows) {
    return rows &&
           !tv_may_hold(encoding, tv_and(tv_positive(rows),
                                         tv_or(tv_less(rows, blocks),
                                               tv_less(tv_times(blocks, MOST_ROWS_PER_BLOCK), rows))));
}

/* NULL where the first size is fixed, as a batch of 1 may be, for the next one is then no batch. */
static TvTerm rows_of(const TvArray *array, TvLogic *logic) {
    TvArray leading = *array;
    leading.shape.count -= leading.shape.count > 1;
    return array->shape.count && !tv_is_number(array->shape.items[0]) ? tv_size_from(&leading, 0, logic)
                                                                      : NULL;
}

/* A flat result does not show its rows, so there any vector's length stands for them. */
static TvTerms row_counts(TvEncoding *encoding) {
    TvTerms results = {0}, vectors = {0};
    TV_EACH (access, encoding->accesses) {
        TvArrays arrays = tv_writes(*access) && (*access)->origin ? tv_arrays_at(encoding, (*access)->origin)
                                                                  : (TvArrays){0};
        TV_EACH (array, arrays)
            if (array->shape.count > 1)
                TV_PUSH(encoding->arena, results, rows_of(array, encoding->logic));
    }
    for (size_t i = 0; i < encoding->problem->params.count; i++) {
        const TvParameter *parameter = &encoding->parameters[i];
        TV_EACH (array, parameter->arrays)
            TV_PUSH(encoding->arena, vectors,
                    array->shape.count == 1 ? rows_of(array, encoding->logic) : NULL);
    }
    return results.count ? results : vectors;
}

static bool counts_rows(TvEncoding *encoding, size_t axis) {
    if (!encoding->problem->has_grid || encoding->problem->axis_counts_rows[axis])
        return encoding->problem->has_grid;
    TvTerms candidates = row_counts(encoding), tried = {0};
    TV_EACH (rows, candidates)
        if (!tv_terms_contain(tried, *rows)) {
            if (counts(encoding, encoding->grid.items[axis], *rows))
                return true;
            TV_PUSH(encoding->arena, tried, *rows);
        }
    return false;
}

static TvTerm is_over(const TvEncoding *encoding, size_t axis) {
    return tv_positive(tv_plus(encoding->grid.items[axis], -TV_DRIVER_GRID_LIMIT));
}

/* To assume the limit would then leave no launch. */
static bool is_always_refused(TvEncoding *encoding) {
    return !tv_may_hold(encoding, tv_not(tv_or(is_over(encoding, 1), is_over(encoding, 2))));
}

typedef struct {
    TvEncoding *encoding;
    TvViolation *violation;
} GridSearch;

static bool is_refused(void *state, const TvLaunch *launch, TvValuation *model) {
    (void)model;
    GridSearch *search = state;
    if (tv_launch_is_allowed(search->encoding->problem, launch, false, &(TvError){0}))
        search->violation =
            tv_launch_limit_violation(search->encoding->arena, search->encoding->problem, launch);
    return search->violation != NULL;
}

static TvViolation *recorded_violation(const TvEncoding *encoding) {
    const TvLaunch *only = encoding->options.only_launch;
    if (only)
        return tv_launch_limit_violation(encoding->arena, encoding->problem, only);
    TvViolation *violation = NULL;
    TV_EACH (launch, encoding->problem->launches)
        violation =
            violation ? violation : tv_launch_limit_violation(encoding->arena, encoding->problem, launch);
    return violation;
}

void tv_check_launch_limit(TvFalsifier *falsifier) {
    TvEncoding *encoding = falsifier->encoding;
    TV_EACH (known, falsifier->violations)
        if (known->kind == TV_LAUNCH_LIMIT)
            return;
    GridSearch search = {encoding, recorded_violation(encoding)};
    if (search.violation)
        search.violation->is_recorded = true;
    for (size_t axis = 1; axis < TV_GRID_AXES && !search.violation; axis++) {
        if (!tv_may_hold(encoding, is_over(encoding, axis)))
            continue;
        if (is_always_refused(encoding) || counts_rows(encoding, axis)) {
            const TvObjective objective = {.formulas = TV_TERMS(is_over(encoding, axis)),
                                           .is_worth_shrinking = true};
            tv_set_budget(encoding->logic->smt, TV_GRID_SEARCH_BUDGET);
            tv_try_candidates(encoding, &objective, is_refused, &search);
        }
        if (!search.violation)
            tv_take_for_granted(encoding, TV_FROM_DEFAULT,
                                tv_format(encoding->arena,
                                          "grid[%zu] <= %d, or the driver refuses the launch", axis,
                                          TV_DRIVER_GRID_LIMIT),
                                false);
    }
    if (search.violation)
        TV_PUSH(encoding->arena, falsifier->violations, *search.violation);
}
