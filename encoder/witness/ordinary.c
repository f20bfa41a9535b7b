#include "encoder/witness/ordinary.h"

#include "encoder/check/contents.h"
#include "encoder/check/launch.h"
#include "encoder/search/budgets.h"
#include "encoder/search/hints.h"
#include "encoder/values/corner.h"
#include "encoder/witness/candidate.h"
#include "encoder/witness/falsify.h"

enum { LEAST_SIZE = 3 };

typedef struct {
    TvEncoding *encoding;
    int variant;
    bool has_room;      /* for masked lanes too */
    TvTerms objectives; /* the most important first */
    TvTerm granted;
    TvLaunchTest test;
    TvLaunch *launch;
} Chooser;

static void objective(Chooser *chooser, TvTerm formula) {
    if (chooser->objectives.count < TV_ORDINARY_MOST_OBJECTIVES && !tv_is_true(formula) &&
        !tv_is_false(formula) && !tv_terms_contain(chooser->objectives, formula))
        TV_PUSH(chooser->encoding->arena, chooser->objectives, formula);
}

static TvTerm at_least(TvTerm term, TvInt least) {
    return tv_not_negative(tv_plus(term, -least));
}

/* True for a bare pointer or a table's entry, which is made as long as need be. */
static TvTerm stays_inside(TvEncoding *encoding, TvAccess *access) {
    tv_locate(encoding, access);
    const TvOrigin *origin = access->origin ? tv_allocation_of(access->origin) : NULL;
    const TvArrays arrays = origin ? tv_arrays_at(encoding, access->base) : (TvArrays){0};
    if (!arrays.count || encoding->problem->params.items[origin->param].kind == TV_PARAM_POINTER)
        return encoding->logic->truth;
    if (access->array)
        return access->is_inside;
    return tv_below(access->offset,
                    tv_times(tv_span(arrays.items, encoding->logic), arrays.items->element_bits));
}

/* Indices mostly rise with block, iteration and lane, so the corners stand for the rest. A mask may hide the
 * last lane that runs, so with `has_room` masked lanes must fit too. */
static void aim_for_bounds(Chooser *chooser, bool has_room) {
    TvEncoding *encoding = chooser->encoding;
    TV_EACH (access, encoding->accesses) {
        TvTerm inside = stays_inside(encoding, *access), everywhere = encoding->logic->truth;
        for (unsigned corner = 0; corner < TV_CORNER_COUNT && !tv_is_true(inside); corner++) {
            TvInstance instance = tv_corner_instance(encoding, *access, corner);
            TvTerm runs = has_room ? encoding->logic->truth : tv_does_run(encoding, &instance);
            everywhere = tv_and(everywhere, tv_implies(runs, tv_at(&instance, inside)));
        }
        objective(chooser, everywhere);
    }
}

static void aim_for_runs(Chooser *chooser, bool of_writes, unsigned corner) {
    TV_EACH (access, chooser->encoding->accesses)
        if (tv_writes(*access) == of_writes) {
            TvInstance instance = tv_corner_instance(chooser->encoding, *access, corner);
            objective(chooser, tv_does_run(chooser->encoding, &instance));
        }
}

static void aim_for_sizes(Chooser *chooser) {
    TvEncoding *encoding = chooser->encoding;
    for (size_t i = 0; i < encoding->problem->params.count; i++) {
        const TvParameter *parameter = &encoding->parameters[i];
        if (encoding->problem->params.items[i].kind == TV_PARAM_SCALAR && parameter->value)
            objective(chooser, at_least(parameter->value, LEAST_SIZE + 2 * chooser->variant));
        TV_EACH (array, parameter->arrays)
            TV_EACH (size, array->shape)
                objective(chooser, at_least(*size, LEAST_SIZE + 2 * chooser->variant));
    }
}

static void aim_for_ragged_edges(Chooser *chooser) {
    TV_EACH (access, chooser->encoding->accesses) {
        TvInstance last =
            tv_corner_instance(chooser->encoding, *access, TV_LAST_BLOCK | TV_LAST_PASS | TV_LAST_LANE);
        objective(chooser, tv_not(tv_at(&last, (*access)->footprint.mask)));
    }
}

static bool grant(Chooser *chooser, TvTerm wanted) {
    TvTerm all = tv_and(chooser->granted, wanted);
    tv_set_budget(chooser->encoding->logic->smt, TV_ORDINARY_OBJECTIVE_WORK);
    const bool is_possible = tv_exhibit_launch(chooser->encoding, all) == TV_SATISFIABLE;
    chooser->granted = is_possible ? all : chooser->granted;
    return is_possible;
}

static bool passes_test(void *state, const TvLaunch *launch, TvValuation *model) {
    (void)model;
    const Chooser *chooser = state;
    *chooser->launch = *launch;
    return chooser->test(chooser->encoding->arena, chooser->encoding->problem, chooser->launch);
}

static bool choose(Chooser chooser) {
    TvEncoding *encoding = chooser.encoding;
    tv_set_budget(encoding->logic->smt, TV_ORDINARY_ENCODING_WORK);
    aim_for_bounds(&chooser, false);
    aim_for_runs(&chooser, true, 0);
    if (chooser.has_room)
        aim_for_bounds(&chooser, true);
    TV_EACH (size, encoding->grid)
        objective(&chooser, at_least(*size, 2 + chooser.variant));
    aim_for_runs(&chooser, true, TV_LAST_BLOCK);
    aim_for_runs(&chooser, false, 0);
    aim_for_sizes(&chooser);
    aim_for_ragged_edges(&chooser);
    chooser.granted = tv_is_small_launch(encoding);
    if (!grant(&chooser, tv_all(encoding->logic, chooser.objectives)))
        TV_EACH (wanted, chooser.objectives)
            grant(&chooser, *wanted);
    tv_set_budget(encoding->logic->smt, TV_ORDINARY_LAUNCH_WORK);
    return tv_try_candidates(
               encoding, &(TvObjective){.formulas = TV_TERMS(chooser.granted), .is_worth_shrinking = true},
               passes_test, &chooser) == TV_SATISFIABLE;
}

static bool solve(TvArena *arena, const TvProblem *problem, const TvLaunch *only_launch, Chooser chooser) {
    TvSmt *smt = tv_smt_new(arena);
    tv_set_budget(smt, TV_ORDINARY_ENCODING_WORK);
    bool *is_overwritten = TV_NEW_ARRAY(arena, bool, problem->entry->ops.count);
    chooser.encoding = tv_encode(arena, smt, problem,
                                 (TvEncodingOptions){only_launch, is_overwritten, .hinter = tv_find_hint});
    tv_find_accesses(chooser.encoding);
    const bool is_found = choose(chooser);
    tv_smt_free(smt);
    return is_found;
}

static const TvLaunch *without_contents(TvArena *arena, const TvProblem *problem, const TvLaunch *launch) {
    TvLaunch *bare = tv_duplicate(arena, launch, 1, sizeof *launch);
    bare->arguments = tv_duplicate(arena, launch->arguments, problem->params.count, sizeof(TvArgument));
    for (size_t i = 0; i < problem->params.count; i++)
        bare->arguments[i].values.count = bare->arguments[i].cells.count = 0;
    return bare;
}

/* Products of sizes can defeat a wish. With the sizes of a rejected launch there are none, and other contents
 * may do. */
bool tv_solve_for_launch(TvArena *arena, const TvProblem *problem, int variant, TvLaunchTest test,
                         TvLaunch *launch) {
    for (int has_room = 0; has_room <= 1 && !problem->entry->unreadable; has_room++) {
        const Chooser chooser = {.variant = variant, .has_room = has_room, .test = test, .launch = launch};
        *launch = (TvLaunch){0};
        if (solve(arena, problem, NULL, chooser) ||
            (launch->arguments && solve(arena, problem, without_contents(arena, problem, launch), chooser)))
            return true;
    }
    return false;
}
