/* The encoding of a random kernel admits each step that the interpreter takes, and claims no order that the
 * steps lack. This sees a wrong value at once, where a verdict sees it only if it hides a race. */
#include "encoder/check/contents.h"
#include "encoder/check/instance.h"
#include "encoder/check/launch.h"
#include "encoder/search/hints.h"
#include "encoder/search/refute.h"
#include "encoder/search/solver.h"
#include "encoder/semantics/encoding.h"
#include "model/argument.h"
#include "tests/unit/random/launch.h"
#include "tests/unit/running.h"

enum {
    KERNELS_AT_A_TIME = 100,
    LAUNCHES = 3,
    STEPS_TRIED = 6,
    ORDERED_STEPS = 24,
    WORK_PER_RUN = 20000,
    SOLVER_WORK = 15000
};

static const struct {
    const char *family;
    int kernels;
} BATCHES[] = {{"stretch", 2000}, {"tiles", 500}, {"indirect", 200}, {"tokens", 400}, {"views", 500}};

typedef struct {
    uint64_t seed;
    TvDice dice;
    TvEncoding *encoding;
    TvTerms pinned, values; /* the launch's variables and the elements of `x` */
    int questions_left;
    size_t *agreements;
} Run;

static void pin(Run *run, TvTerm symbol, TvInt value) {
    if (symbol->kind != TV_TERM_SYMBOL)
        return;
    TV_PUSH(run->dice.arena, run->pinned, symbol);
    TV_PUSH(run->dice.arena, run->values, tv_constant(run->encoding, value));
}

static void pin_launch(Run *run, const TvLaunch *launch) {
    TvEncoding *encoding = run->encoding;
    run->pinned = run->values = (TvTerms){0};
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++)
        pin(run, encoding->grid.items[axis], launch->grid[axis]);
    for (size_t slot = 0; slot < encoding->problem->entry->body->arguments.count; slot++)
        if (tv_slot(encoding->problem, slot).role != TV_SLOT_BASE)
            pin(run, tv_slot_term(encoding, slot), tv_slot_value(encoding->problem, launch, slot).integer);
    const TvArgument *x = &launch->arguments[TV_RANDOM_X];
    for (size_t i = 0; i < x->values.count; i++)
        pin(run,
            tv_application(encoding->logic, encoding->parameters[TV_RANDOM_X].contents,
                           TV_TERMS(tv_constant(encoding, (TvInt)i))),
            x->values.items[i].integer);
}

static TvTerms place_of(const Run *run, const TvStep *step) {
    TvTerms place = {0};
    for (size_t i = 0; i < TV_GRID_AXES + step->iterations.count; i++)
        TV_PUSH(run->dice.arena, place,
                tv_constant(run->encoding,
                            i < TV_GRID_AXES ? step->block.id[i] : step->iterations.items[i - TV_GRID_AXES]));
    return place;
}

/* An element of `x` is recognised only once its index is a number. */
static TvTerm in_launch(const Run *run, TvTerm term) {
    TvSubstitution substitution = tv_substitution(term->logic);
    tv_bind_all(&substitution, run->pinned, run->values);
    for (TvTerm before = NULL; term != before;)
        term = tv_substitute(&substitution, before = term);
    return term;
}

static bool can_hold(Run *run, TvTerm formula) {
    formula = in_launch(run, formula);
    *run->agreements += tv_is_true(formula);
    if (tv_is_true(formula) || tv_is_false(formula) || run->questions_left-- <= 0)
        return !tv_is_false(formula);
    TvTerms formulas = TV_TERMS(formula, tv_all_equal(formula->logic, run->pinned, run->values));
    tv_set_budget(formula->logic->smt, SOLVER_WORK);
    return tv_refute(run->encoding->launch, (TvQuestion){.formulas = formulas}, TV_EFFORT_BRIEF) !=
           TV_UNSATISFIABLE;
}

static TvTerms lane_at(const Run *run, const TvType *type, int64_t position) {
    TvTerms lane = {TV_NEW_ARRAY(run->dice.arena, TvTerm, (size_t)type->rank), (size_t)type->rank, 0};
    for (int axis = type->rank; axis-- > 0; position /= type->shape[axis])
        lane.items[axis] = tv_constant(run->encoding, position % type->shape[axis]);
    return lane;
}

/* A step lists the offsets of the lanes that ran, in order. One of them is looked for among the lanes it can
 * be. */
static void check_offset(Run *run, const TvStep *step) {
    const TvType *type = step->op->roles.target->type;
    const int64_t chosen = tv_roll(&run->dice, step->offsets.count),
                  masked = tv_type_lanes(type) - (int64_t)step->offsets.count;
    TvTerm touched = run->encoding->logic->falsehood;
    TV_EACH (each, run->encoding->accesses) {
        TvAccess *access = *each;
        if (access->op != step->op)
            continue;
        if (!access->origin)
            return;
        TvTerm offset =
            tv_constant(run->encoding, (TvInt)step->offsets.items[chosen] * access->footprint.element.bits);
        for (int64_t lane = chosen; lane <= chosen + masked; lane++) {
            TvInstance instance =
                tv_instance_at(run->encoding, access, place_of(run, step), lane_at(run, type, lane));
            TvTerm runs = tv_may_run(&instance);
            touched = tv_or(touched, tv_and(runs, tv_equal(tv_at(&instance, access->offset), offset)));
        }
    }
    if (!can_hold(run, touched))
        ck_abort_msg("seed %llu: line %d touches offset %lld, which its encoding rules out",
                     (unsigned long long)run->seed, step->op->line, (long long)step->offsets.items[chosen]);
}

static void check_order(Run *run, TvSteps steps) {
    uint32_t history[ORDERED_STEPS] = {0};
    for (size_t later = 0; later < steps.count && later < ORDERED_STEPS; later++) {
        const TvStep *step = &steps.items[later];
        TV_EACH (awaited, step->waits_for)
            history[later] |= history[*awaited] | UINT32_C(1) << *awaited;
        for (size_t earlier = 0; earlier < later; earlier++) {
            const TvStep *other = &steps.items[earlier];
            if ((history[later] >> earlier & 1) ||
                memcmp(&step->block, &other->block, sizeof step->block) != 0)
                continue;
            TvTerms place = place_of(run, other),
                    iterations = {place.items + TV_GRID_AXES, other->iterations.count, 0};
            if (!can_hold(run, tv_not(tv_token_precedes(run->encoding, other->op, iterations, step->op,
                                                        place_of(run, step)))))
                ck_abort_msg("seed %llu: line %d does not wait for line %d, as its encoding says",
                             (unsigned long long)run->seed, step->op->line, other->op->line);
        }
    }
}

static void check_launch(Run *run, const TvSample *sample) {
    const TvProblem *problem = run->encoding->problem;
    TvReplayResult result = tv_replay(run->dice.arena, problem,
                                      &(TvReplayRequest){&sample->launch, sample->blocks, WORK_PER_RUN,
                                                         .record_steps = true, .omit_values = true});
    pin_launch(run, &sample->launch);
    for (size_t i = 0; i < STEPS_TRIED && i < result.steps.count; i++) {
        const TvStep *step = &result.steps.items[tv_roll(&run->dice, result.steps.count)];
        if (step->offsets.count)
            check_offset(run, step);
    }
    check_order(run, result.steps);
}

/* Loads are taken here to see the contents at launch. */
static bool writes_indices(const TvEncoding *encoding) {
    TV_EACH (access, encoding->accesses)
        if (tv_writes(*access) && (*access)->origin &&
            tv_allocation_of((*access)->origin)->param == TV_RANDOM_X)
            return true;
    return false;
}

static void check_kernel(Run *run, TvSmt *smt, const char *family) {
    TvArena *arena = run->dice.arena;
    TvRandomKernel kernel = tv_random_kernel(&run->dice, family);
    kernel.may_alias = false;
    const TvProblem *problem = tv_test_bind(kernel.dump, tv_random_contract(arena, &kernel, kernel.requires));
    tv_set_budget(smt, run->seed % 4 ? 0 : SOLVER_WORK);
    run->encoding = tv_encode(
        arena, smt, problem,
        (TvEncodingOptions){.hinter = tv_find_hint,
                            .is_overwritten = TV_NEW_ARRAY(arena, bool, problem->entry->ops.count)});
    tv_find_accesses(run->encoding);
    TV_EACH (access, run->encoding->accesses)
        tv_locate(run->encoding, *access);
    for (int draw = 0, found = 0; draw < 10 * LAUNCHES && found < LAUNCHES && !writes_indices(run->encoding);
         draw++) {
        TvSample sample = tv_random_launch(&run->dice, &kernel, problem, false);
        sample.launch.arguments[TV_RANDOM_T].scalar.integer = tv_roll(&run->dice, 5);
        if (run->encoding->logic->overflowed ||
            !tv_launch_is_allowed(problem, &sample.launch, false, &(TvError){0}))
            continue;
        found++;
        run->questions_left = 1;
        check_launch(run, &sample);
    }
}

START_TEST(the_encoding_admits_what_the_interpreter_does) {
    size_t agreements = 0;
    for (int first = 0; first < BATCHES[_i].kernels; first += KERNELS_AT_A_TIME) {
        TvArena *arena = tv_arena_new();
        TvSmt *smt = tv_smt_new(arena);
        for (int seed = first; seed < first + KERNELS_AT_A_TIME; seed++)
            check_kernel(&(Run){(uint64_t)seed, tv_dice(arena, (uint64_t)seed), .agreements = &agreements},
                         smt, BATCHES[_i].family);
        tv_smt_free(smt);
        tv_arena_free(arena);
    }
    ck_assert_uint_gt(agreements, (size_t)BATCHES[_i].kernels);
}
END_TEST

int main(void) {
    TCase *tests = tv_tests_new();
    tcase_add_loop_test(tests, the_encoding_admits_what_the_interpreter_does, 0, TV_COUNT_OF(BATCHES));
    return tv_run_tests(__FILE__, tests);
}
