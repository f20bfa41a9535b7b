#include "encoder/witness/candidate.h"

#include "encoder/check/contents.h"
#include "encoder/glossary.h"
#include "encoder/search/bit_vectors.h"
#include "encoder/search/budgets.h"
#include "encoder/search/simplify.h"
#include "encoder/semantics/encoding.h"
#include "encoder/witness/launch.h"

/* Bounds on block ids, iterations and lengths, and on sizes, strides, scalars and contents. */
static const struct {
    TvInt count, size;
} LADDER[] = {{2, 256}, {8, 2048}, {256, 1 << 16}, {1 << 14, TV_INFINITY}, {TV_INFINITY, TV_INFINITY}};

typedef struct {
    TvEncoding *encoding;
    const TvObjective *objective;
    TvRefinement *search;
    TvValuation *start;
    TvTerms counts, sizes;
    TvTerm wants_layout, niceness, guesses; /* wanted, but given up if need be */
    bool mixes_bits, only_guesses;
    TvCandidateTest test;
    void *state;
} CandidateFinder;

static void add_once(TvTerms *terms, TvTerm term) {
    if (term && !tv_is_number(term) && !tv_terms_contain(*terms, term))
        TV_PUSH(term->logic->arena, *terms, term);
}

/* Each stride clears the axes inside it: those after it, but an axis with a fixed unit stride first of all.
 */
static TvTerm is_nested(const TvArray *array, TvLogic *logic) {
    TvTerm nested = logic->truth, inner = tv_number(logic, 1);
    for (int units = 1; units >= 0; units--)
        for (size_t axis = array->shape.count; axis-- > 0 && inner;) {
            TvTerm size = array->shape.items[axis], stride = array->stride.items[axis];
            if (tv_is_value(stride, 1) != units || tv_is_value(size, 1))
                continue;
            nested = tv_and(nested, tv_at_most(inner, stride));
            inner = tv_try_multiply(stride, size);
        }
    return nested;
}

/* Guessing starts from strides that clear the later axes. A stride's plainest value is its alignment. */
static void start_row_major(TvValuation *start, const TvArray *array) {
    TvInt inner = 1;
    for (size_t axis = array->shape.count; axis-- > 0;) {
        TvTerm term = array->stride.items[axis];
        TvInt stride = tv_is_number(term) ? term->constant : 1,
              size = tv_max(array->shape.items[axis]->range.low, 1);
        tv_chosen_value(start, array->shape.items[axis], &size);
        if (tv_is_variable(term) && tv_chosen_value(start, term, &stride) && stride > 0 && inner > stride) {
            stride *= tv_ceil_divide(inner, stride);
            tv_choose_value(start, term, stride);
        }
        inner = tv_max(inner, tv_saturating_product(stride, size));
    }
}

static void describe_array(CandidateFinder *finder, const TvArray *array) {
    TvLogic *logic = finder->encoding->logic;
    TV_EACH (size, array->shape)
        add_once(&finder->sizes, *size);
    TV_EACH (stride, array->stride)
        add_once(&finder->sizes, *stride);
    finder->niceness = tv_and(finder->niceness, tv_has_elements(array, logic));
    if (finder->encoding->options.only_launch)
        return;
    start_row_major(finder->start, array);
    TvTerms layout = {0};
    if (array->contiguity)
        tv_add_conjuncts(&layout, tv_is_row_major(array, true, logic));
    else if (array->separation)
        tv_add_conjuncts(&layout, is_nested(array, logic));
    TV_EACH (condition, layout)
        tv_refinement_hold_back(finder->search, tv_implies(finder->wants_layout, *condition));
}

static void describe_parameters(CandidateFinder *finder) {
    TvEncoding *encoding = finder->encoding;
    TV_EACH (size, encoding->grid)
        add_once(&finder->counts, *size);
    for (size_t i = 0; i < encoding->problem->params.count; i++) {
        const TvParameter *parameter = &encoding->parameters[i];
        if (encoding->problem->params.items[i].kind == TV_PARAM_SCALAR)
            add_once(&finder->sizes, parameter->value);
        add_once(&finder->counts, parameter->length);
        add_once(&finder->sizes, parameter->elements);
        TV_EACH (array, parameter->arrays)
            describe_array(finder, array);
        for (int item = 0; parameter->length && item < TV_CANDIDATE_NAMED_ITEMS; item++) {
            TvArray array = tv_array_in_list(parameter, tv_constant(encoding, item));
            describe_array(finder, &array);
        }
    }
}

/* A load of memory that the kernel writes may well see the contents at launch, and those can be chosen. */
static void guess_reads(CandidateFinder *finder, TvTerm formula) {
    TvEncoding *encoding = finder->encoding;
    TvTerms reads = tv_symbols_in(formula, TV_ROLE_READ);
    TV_EACH (read, reads) {
        const TvValue *result = (*read)->symbol->owner;
        TV_EACH (access, encoding->accesses) {
            if ((*access)->op != result->op || !tv_is_weak(*access))
                continue;
            size_t rank = (*access)->lane.count;
            TvTerms place = {tv_arguments(*read).items, (*read)->count - rank, 0},
                    lane = {place.items + place.count, rank, 0};
            TvInstance instance = tv_instance_at(encoding, *access, place, lane);
            TvElement element =
                tv_map_element((*access)->footprint.element, tv_substituter, instance.renaming);
            finder->guesses =
                tv_and(finder->guesses,
                       tv_equal(*read, tv_contents_at(encoding, element, result->type->scalar, *read)));
        }
    }
}

static void describe_objective(CandidateFinder *finder) {
    const TvObjective *objective = finder->objective;
    TvTerm all = tv_all(finder->encoding->logic, objective->formulas);
    guess_reads(finder, all);
    for (size_t i = 0; i < objective->instance_count; i++)
        TV_EACH (term, objective->instances[i].place)
            add_once(&finder->counts, *term);
    TvTerms contents = tv_symbols_in(tv_and(all, finder->guesses), TV_ROLE_CONTENTS | TV_ROLE_LAUNCH);
    TV_EACH (element, contents) {
        if (!tv_terms_contain(finder->counts, *element))
            add_once(&finder->sizes, *element);
        /* What lies beside an array cannot be set, and is zero in a replay. */
        for (size_t i = 0; i < finder->encoding->problem->params.count; i++)
            if ((*element)->symbol == finder->encoding->parameters[i].stray)
                finder->guesses = tv_and(finder->guesses, tv_is_zero(*element));
    }
    TvTerms choices = tv_symbols_in(all, TV_ROLE_UNMODELLED);
    TV_EACH (choice, choices)
        if (tv_is_assemblers_choice(*choice))
            finder->guesses = tv_and(finder->guesses, tv_is_zero(*choice));
    const TvInstance *pair = objective->instances;
    if (objective->instance_count == 2 && pair[0].access->origin && pair[1].access->origin) {
        TvTerm first = tv_at(&pair[0], pair[0].access->base);
        add_once(&finder->sizes, tv_subtract(first, tv_at(&pair[1], pair[1].access->base)));
    }
}

static TvTerm all_within(TvLogic *logic, TvTerms terms, TvInt bound) {
    TvTerms bounds = {0};
    TV_EACH (term, terms)
        TV_PUSH(logic->arena, bounds,
                tv_in_range(*term, (TvRange){tv_min(-bound, (*term)->range.high),
                                             tv_max(bound, (*term)->range.low)}));
    return tv_all(logic, bounds);
}

static bool solve(CandidateFinder *finder, TvTerms assumptions, int rounds) {
    return finder->only_guesses
               ? tv_refinement_guess(finder->search, assumptions, TV_LOCAL_SHRINK_MOVES)
               : tv_refinement_ask_solver(finder->search, assumptions, rounds) == TV_SATISFIABLE;
}

static bool passes_test(CandidateFinder *finder, TvValuation *model) {
    TvLaunch launch;
    return tv_launch_from_model(finder->encoding, model, finder->objective->instances,
                                finder->objective->instance_count, &launch) &&
           finder->test(finder->state, &launch, model);
}

static TvTerm at_most(TvTerm term, TvInt magnitude) {
    return tv_in_range(term, (TvRange){-magnitude, magnitude});
}

/* Halves its way to each term's least magnitude in turn, and holds the term there. */
static TvValuation *shrink(CandidateFinder *finder, TvTerms *held, TvValuation *model) {
    TvArena *arena = finder->encoding->arena;
    TvTerms terms = {0};
    tv_terms_append(arena, &terms, finder->counts);
    tv_terms_append(arena, &terms, finder->sizes);
    int solves = 0;
    TV_EACH (term, terms) {
        TvInt low = tv_max((*term)->range.low, (*term)->roles == TV_ROLE_LAUNCH),
              high = tv_abs(tv_value_of(model, *term));
        for (int step = 0; low < high && solves++ < TV_CANDIDATE_SHRINK_SOLVES; step++) {
            TvInt goal = step == 0   ? low
                         : step == 1 ? high - 1
                                     : tv_min(low + (high - low) / 2, 8 * (low + 2));
            TV_PUSH(arena, *held, at_most(*term, goal));
            if (solve(finder, *held, TV_CANDIDATE_SHRINK_ROUNDS)) {
                model = tv_refinement_model(finder->search);
                high = tv_abs(tv_value_of(model, *term));
            } else {
                low = goal + 1;
            }
            held->count--;
        }
        TV_PUSH(arena, *held, at_most(*term, high));
    }
    return model;
}

static TvTerms coordinates_at(TvValuation *model, TvTerms shape, TvInt position) {
    TvTerms coordinates = {0};
    TV_EACH (size, shape) {
        TV_PUSH((*size)->logic->arena, coordinates,
                tv_number((*size)->logic, position % tv_value_of(model, *size)));
        position /= tv_value_of(model, *size);
    }
    return coordinates;
}

/* With the sizes fixed, names every element of the small integer arrays, so that the solver fills them. */
static TvValuation *name_all_elements(CandidateFinder *finder, TvTerms held, TvValuation *model) {
    TvEncoding *encoding = finder->encoding;
    TvTerms elements = {0}, fixed = {held.items, held.count, 0};
    for (size_t i = 0; i < encoding->problem->params.count; i++) {
        const TvParameter *parameter = &encoding->parameters[i];
        if (!parameter->contents || encoding->problem->params.items[i].kind == TV_PARAM_POINTER)
            continue;
        TvTerms shape = parameter->arrays.items[0].shape;
        TvInt count = 1;
        TV_EACH (size, shape) {
            count = tv_saturating_product(count, tv_value_of(model, *size));
            TV_PUSH(encoding->arena, fixed, tv_is_zero(tv_plus(*size, -tv_value_of(model, *size))));
        }
        for (TvInt position = 0; position < count && count <= TV_CANDIDATE_MAX_NAMED_ELEMENTS; position++)
            add_once(&elements, tv_application(encoding->logic, parameter->contents,
                                               coordinates_at(model, shape, position)));
    }
    TV_PUSH(encoding->arena, fixed, all_within(encoding->logic, elements, 1 << 30));
    return elements.count && solve(finder, fixed, TV_CANDIDATE_ROUNDS) ? tv_refinement_model(finder->search)
                                                                       : NULL;
}

static bool try_model(CandidateFinder *finder, TvTerms held) {
    TvValuation *first = tv_refinement_model(finder->search);
    if (!finder->objective->is_worth_shrinking && passes_test(finder, first))
        return true;
    TvValuation *small = shrink(finder, &held, first);
    if (passes_test(finder, small) ||
        (finder->objective->is_worth_shrinking && small != first && passes_test(finder, first)))
        return true;
    TvValuation *complete = name_all_elements(finder, held, small);
    return complete && passes_test(finder, complete);
}

/* The linear search does not know a wide bitwise and, so it only completes a solution that has been found. */
static TvAnswer solve_bits_first(CandidateFinder *finder, TvTerms *held) {
    TvEncoding *encoding = finder->encoding;
    TvFacts *bounded = tv_facts_child(tv_facts_of(encoding->launch),
                                      tv_assuming(encoding->launch, tv_all(encoding->logic, *held)));
    TV_EACH (bound, *held)
        tv_add_fact(bounded, *bound, TV_FACT_GIVEN);
    TvTerm solution = NULL;
    const TvAnswer answer =
        tv_solve_by_bits(encoding->logic, tv_facts_about(bounded, finder->objective->formulas), &solution);
    if (answer != TV_SATISFIABLE)
        return answer;
    TV_PUSH(encoding->arena, *held, solution);
    return solve(finder, *held, TV_CANDIDATE_ROUNDS) ? TV_SATISFIABLE : TV_UNDECIDED;
}

static TvTerms held_at(const CandidateFinder *finder, TvTerm preference, size_t rung) {
    TvTerms held = {0};
    tv_push(&held, preference);
    tv_push(&held, all_within(preference->logic, finder->counts, LADDER[rung].count));
    tv_push(&held, all_within(preference->logic, finder->sizes, LADDER[rung].size));
    return held;
}

/* To show that a low rung has no model can take the solver far longer than it takes to guess one on the next.
 */
static bool climbs_by_guessing(CandidateFinder finder, TvTerm preference, size_t rung, size_t end) {
    finder.only_guesses = true;
    for (; rung < end; rung++) {
        const TvTerms held = held_at(&finder, preference, rung);
        if (tv_refinement_guess(finder.search, held, TV_LOCAL_WITNESS_MOVES))
            return try_model(&finder, held);
    }
    return false;
}

static TvAnswer climb(CandidateFinder *finder, TvTerm preference) {
    TvLogic *logic = finder->encoding->logic;
    TvAnswer answer = TV_UNDECIDED;
    int tests = 0;
    const size_t low_rungs = finder->objective->is_worth_shrinking || finder->objective->instance_count
                                 ? TV_CANDIDATE_LOCAL_RUNGS
                                 : TV_COUNT_OF(LADDER);
    if (climbs_by_guessing(*finder, preference, 0, low_rungs))
        return TV_SATISFIABLE;
    for (size_t rung = 0; rung < TV_COUNT_OF(LADDER) && tests < 2 && !tv_smt_is_exhausted(logic->smt);
         rung++) {
        TvTerms held = held_at(finder, preference, rung);
        answer = finder->mixes_bits ? solve_bits_first(finder, &held)
                                    : tv_refinement_ask_solver(finder->search, held, TV_CANDIDATE_ROUNDS);
        if (answer == TV_SATISFIABLE && try_model(finder, held))
            return TV_SATISFIABLE;
        tests += answer == TV_SATISFIABLE;
    }
    if (answer == TV_UNSATISFIABLE)
        return answer;
    return climbs_by_guessing(*finder, preference, low_rungs, TV_COUNT_OF(LADDER)) ? TV_SATISFIABLE
                                                                                   : TV_UNDECIDED;
}

/* Spares the climbs where no rung has a model, whatever is preferred. */
static bool is_plainly_impossible(CandidateFinder *finder) {
    TvLogic *logic = finder->encoding->logic;
    if (!finder->mixes_bits)
        return tv_refinement_ask_solver(finder->search, (TvTerms){0}, 1) == TV_UNSATISFIABLE;
    if (tv_refinement_guess(finder->search, (TvTerms){0}, TV_LOCAL_FIRST_MOVES))
        return false;
    const uint64_t aside = tv_smt_set_aside(logic->smt, TV_HINT_SHARES);
    const TvAnswer answer = tv_solve_by_bits(
        logic, tv_facts_about(tv_facts_of(finder->encoding->launch), finder->objective->formulas),
        &(TvTerm){0});
    tv_smt_give_back(logic->smt, aside);
    return answer == TV_UNSATISFIABLE;
}

TvAnswer tv_try_candidates(TvEncoding *encoding, const TvObjective *objective, TvCandidateTest test,
                           void *state) {
    TvLogic *logic = encoding->logic;
    CandidateFinder finder = {encoding,
                              objective,
                              tv_refinement_open(tv_facts_of(encoding->launch)),
                              .niceness = logic->truth,
                              .guesses = logic->truth,
                              .test = test,
                              .state = state};
    finder.start = tv_refinement_start(finder.search);
    finder.wants_layout = tv_positive(tv_fresh_variable(logic, TV_ROLE_AUXILIARY, (TvRange){0, 1}, "nested"));
    TV_EACH (formula, objective->formulas)
        tv_refinement_assert(finder.search, *formula);
    finder.mixes_bits = tv_mixes_bits(logic, objective->formulas);
    describe_parameters(&finder);
    describe_objective(&finder);
    TvTerm plain = tv_and(finder.wants_layout, finder.guesses);
    const TvTerm preferences[] = {tv_and(plain, finder.niceness), plain, logic->truth};
    TvAnswer answer = TV_UNSATISFIABLE;
    for (size_t i = 0; i < TV_COUNT_OF(preferences) && answer == TV_UNSATISFIABLE; i++) {
        if (i == (finder.mixes_bits ? 0 : 1) && is_plainly_impossible(&finder))
            break;
        answer = climb(&finder, preferences[i]);
    }
    tv_refinement_close(finder.search);
    return answer;
}
