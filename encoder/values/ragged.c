#include "encoder/values/ragged.h"

#include "encoder/check/contents.h"
#include "encoder/check/control.h"
#include "encoder/check/resolve.h"
#include "encoder/search/budgets.h"
#include "encoder/search/instances.h"
#include "encoder/search/refute.h"
#include "encoder/search/simplify.h"
#include "encoder/semantics/encoding.h"
#include "encoder/values/corner.h"
#include "encoder/witness/falsify.h"
#include "encoder/witness/sample.h"

static void add_once(TvTerms *terms, TvTerm formula) {
    if (!tv_is_true(formula) && !tv_is_false(formula) && !tv_terms_contain(*terms, formula))
        TV_PUSH(formula->logic->arena, *terms, formula);
}

static bool is_used(const TvEncoding *encoding, const TvValue *value) {
    TV_EACH (op, encoding->problem->entry->ops)
        TV_EACH (operand, (*op)->operands)
            if (*operand == value)
                return true;
    return false;
}

static TvTerm is_in_grid(const TvEncoding *encoding, const TvInstance *instance) {
    TvTerm is_inside = encoding->logic->truth;
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++)
        is_inside = tv_and(is_inside, tv_less(instance->place.items[axis], encoding->grid.items[axis]));
    return is_inside;
}

/* Some lane of one execution runs, and the condition masks another. */
static TvTerm edge_of(TvEncoding *encoding, TvAccess *access, TvTerm condition) {
    const TvInstance runs = tv_new_instance(encoding, access);
    if (!(condition->roles & TV_ROLE_LANE))
        return tv_and(is_in_grid(encoding, &runs), tv_not(tv_at(&runs, condition)));
    const TvInstance masked =
        tv_instance_at(encoding, access, runs.place, tv_new_instance(encoding, access).lane);
    return tv_and(tv_does_run(encoding, &runs), tv_not(tv_at(&masked, condition)));
}

/* A view's tile that lies wholly outside is no edge. */
TvGoals tv_ragged_edges(TvEncoding *encoding) {
    TvGoals edges = {0};
    TvTerms seen = {0};
    TV_EACH (each, encoding->accesses) {
        TvAccess *access = *each;
        const TvOp *op = access->op;
        if (access->is_stray || !tv_lacks_padding(op) || !is_used(encoding, tv_result(op, 0)))
            continue;
        TvTerms conditions = {0};
        tv_add_conjuncts(&conditions, access->footprint.mask);
        TV_EACH (condition, conditions) {
            if (tv_terms_contain(seen, *condition) || seen.count == TV_RAGGED_MAX_GOALS ||
                (!op->roles.mask && !((*condition)->roles & TV_ROLE_LANE)))
                continue;
            TvContext *context = tv_context_at(encoding, op);
            tv_set_budget(encoding->logic->smt, TV_RAGGED_OBJECTIVE_WORK);
            if (!op->roles.mask)
                context = tv_assuming(context, tv_resolve(encoding, access->footprint.index_is_valid));
            if (tv_entails(context, *condition))
                continue;
            add_once(&seen, *condition);
            add_once(&edges.anywhere, edge_of(encoding, access, *condition));
            const TvInstance last =
                tv_corner_instance(encoding, access, TV_LAST_BLOCK | TV_LAST_PASS | TV_LAST_LANE);
            TV_PUSH(encoding->arena, edges.at_end, tv_not(tv_at(&last, *condition)));
        }
    }
    return edges;
}

static bool writes_output(const TvEncoding *encoding, const TvAccess *access) {
    const TvOrigin *origin = access->origin ? tv_allocation_of(access->origin) : NULL;
    return tv_writes(access) && !access->is_stray && origin && origin->is_parameter &&
           encoding->problem->params.items[origin->param].is_output;
}

static void add_if_possible(TvEncoding *encoding, TvTerms *goals, TvTerm goal) {
    tv_set_budget(encoding->logic->smt, TV_RAGGED_OBJECTIVE_WORK);
    if (goals->count < TV_RAGGED_MAX_GOALS && !tv_terms_contain(*goals, goal) &&
        !tv_entails(encoding->launch, tv_not(goal)))
        add_once(goals, goal);
}

/* Each condition on the store's path, in the first iteration and lane of some block, may fail by itself. */
static void add_skips(TvEncoding *encoding, TvTerms *goals, TvAccess *access) {
    const TvInstance first = tv_corner_instance(encoding, access, 0);
    const TvInstance any = tv_new_instance(encoding, access);
    TvTerms place = {0}, conditions = {0};
    tv_terms_append(encoding->arena, &place, tv_block_of(&any));
    tv_terms_append(encoding->arena, &place, tv_iterations_of(&first));
    const TvInstance skipped = tv_instance_at(encoding, access, place, first.lane);
    tv_add_conjuncts(&conditions, tv_may_run(&skipped));
    TV_EACH (condition, conditions)
        add_if_possible(encoding, goals, tv_and(is_in_grid(encoding, &skipped), tv_not(*condition)));
}

/* A bare pointer has no axes, so its last store may stop short of its length. */
static void add_short_end(TvEncoding *encoding, TvTerms *goals, TvAccess *access, const TvInstance *last) {
    TvTerm elements = encoding->parameters[tv_allocation_of(access->origin)->param].elements;
    const int bits = access->footprint.element.bits;
    if (!elements || access->array)
        return;
    tv_locate(encoding, access);
    add_if_possible(encoding, goals,
                    tv_less(tv_plus(tv_at(last, access->offset), bits), tv_times(elements, bits)));
}

TvGoals tv_short_stores(TvEncoding *encoding) {
    TvTerms goals = {0};
    TV_EACH (access, encoding->accesses) {
        if (!writes_output(encoding, *access))
            continue;
        add_skips(encoding, &goals, *access);
        const TvInstance last =
            tv_corner_instance(encoding, *access, TV_LAST_BLOCK | TV_LAST_PASS | TV_LAST_LANE);
        for (size_t axis = 0; (*access)->array && axis < (*access)->coordinates.count; axis++)
            add_if_possible(encoding, &goals,
                            tv_less(tv_plus(tv_at(&last, (*access)->coordinates.items[axis]), 1),
                                    tv_at(&last, (*access)->array->shape.items[axis])));
        add_short_end(encoding, &goals, *access, &last);
    }
    return (TvGoals){goals, goals};
}

/* The coordinates that one execution of an access covers on one axis of its array. */
typedef struct {
    TvTerm first, last, size;
} Sweep;

static TvTerm at_lane_end(const TvAccess *access, TvTerm term, bool is_last) {
    TV_EACH (lane, access->lane)
        if (!tv_is_number(*lane))
            term = tv_replace(term, *lane, tv_number(term->logic, is_last ? (*lane)->range.high : 0));
    return term;
}

static void tie_sizes(TvEncoding *encoding, TvTerms *objectives) {
    TV_LIST(Sweep) sweeps = {0};
    TV_EACH (each, encoding->accesses) {
        TvAccess *access = *each;
        if (!access->is_stray)
            tv_locate(encoding, access);
        for (size_t axis = 0; !access->is_stray && access->array && axis < access->coordinates.count;
             axis++) {
            TvTerm coordinate = access->coordinates.items[axis];
            const Sweep sweep = {at_lane_end(access, coordinate, false),
                                 at_lane_end(access, coordinate, true), access->array->shape.items[axis]};
            if (tv_is_number(coordinate) || sweep.size->roles & ~(unsigned)TV_ROLE_LAUNCH)
                continue;
            const Sweep *like = NULL;
            TV_EACH (known, sweeps)
                like = known->first == sweep.first && known->last == sweep.last ? known : like;
            if (like)
                add_once(objectives, tv_equal(like->size, sweep.size));
            else
                TV_PUSH(encoding->arena, sweeps, sweep);
        }
    }
}

static void aim_for_valid_indices(TvEncoding *encoding, TvTerms *objectives) {
    TV_EACH (access, encoding->accesses)
        if (!(*access)->is_stray && tv_lacks_padding((*access)->op)) {
            const TvInstance last = tv_corner_instance(encoding, *access, TV_LAST_BLOCK | TV_LAST_PASS);
            TvTerm is_valid = tv_simplify_quickly(tv_context_at(encoding, (*access)->op),
                                                  tv_resolve(encoding, (*access)->footprint.index_is_valid));
            add_once(objectives, tv_at(&last, is_valid));
        }
}

static void aim_for_writes(TvEncoding *encoding, TvTerms *objectives) {
    TV_EACH (access, encoding->accesses)
        if (!(*access)->is_stray && tv_writes(*access)) {
            const TvInstance first = tv_corner_instance(encoding, *access, 0);
            add_once(objectives, tv_does_run(encoding, &first));
        }
}

/* The first size that the scalar equals in every recorded launch, or NULL. */
static TvTerm size_recorded_as(const TvEncoding *encoding, size_t scalar) {
    const TvProblem *problem = encoding->problem;
    for (size_t i = 0; i < problem->params.count; i++) {
        const TvParam *param = &problem->params.items[i];
        for (int axis = 0;
             (param->kind == TV_PARAM_ARRAY || param->kind == TV_PARAM_PARTITION) && axis < param->rank;
             axis++) {
            bool is_equal = problem->launches.count > 0;
            TV_EACH (launch, problem->launches)
                is_equal &= launch->arguments[scalar].scalar.integer == launch->arguments[i].shape[axis];
            if (is_equal)
                return encoding->parameters[i].arrays.items[0].shape.items[axis];
        }
    }
    return NULL;
}

static void tie_scalars(TvEncoding *encoding, TvTerms *objectives) {
    for (size_t i = 0; i < encoding->problem->params.count; i++) {
        TvTerm value = encoding->parameters[i].value;
        TvTerm size = value && encoding->problem->params.items[i].kind == TV_PARAM_SCALAR
                          ? size_recorded_as(encoding, i)
                          : NULL;
        if (size)
            add_once(objectives, tv_equal(value, size));
    }
}

typedef struct {
    TvEncoding *encoding;
    TvTerm granted;
    TvTerms refused;
    int questions_left;
    bool insists; /* a wish may be refused only if it cannot be had */
    bool has_given_up;
} Granter;

/* Most wishes can be had together, so they are split only where that fails. */
static void grant(Granter *granter, TvTerms objectives) {
    if (objectives.count == 0 || granter->has_given_up)
        return;
    TvTerm all = tv_and(granter->granted, tv_all(granter->encoding->logic, objectives));
    tv_set_budget(granter->encoding->logic->smt, TV_RAGGED_OBJECTIVE_WORK);
    const TvAnswer answer = tv_is_false(all) ? TV_UNSATISFIABLE : tv_exhibit_launch(granter->encoding, all);
    granter->has_given_up = --granter->questions_left == 0;
    if (answer == TV_SATISFIABLE) {
        granter->granted = all;
    } else if (objectives.count == 1) {
        TV_PUSH(granter->encoding->arena, granter->refused, objectives.items[0]);
        granter->has_given_up |= granter->insists && answer == TV_UNDECIDED;
    } else {
        const size_t half = objectives.count / 2;
        grant(granter, (TvTerms){objectives.items, half, 0});
        grant(granter, (TvTerms){objectives.items + half, objectives.count - half, 0});
    }
}

/* Products of sizes defeat the solver, and batch sizes of 1 remove most of them. */
static bool try_launch(TvEncoding *encoding, TvTerm formula, TvCandidateTest test, void *state) {
    TvObjective objective = {.formulas = TV_TERMS(formula), .is_worth_shrinking = true};
    tv_set_budget(encoding->logic->smt, TV_RAGGED_LAUNCH_WORK);
    const TvAnswer answer =
        tv_is_false(formula) ? TV_UNSATISFIABLE : tv_try_candidates(encoding, &objective, test, state);
    if (answer != TV_UNDECIDED)
        return answer == TV_SATISFIABLE;
    objective.formulas = tv_with_factors_fixed(encoding, objective.formulas, 0);
    tv_set_budget(encoding->logic->smt, TV_RAGGED_LAUNCH_WORK);
    return objective.formulas.count > 0 &&
           tv_try_candidates(encoding, &objective, test, state) == TV_SATISFIABLE;
}

typedef struct {
    const TvProblem *problem;
    TvTerm formula;
    TvLaunch smallest;
} RaggedSampling;

static bool meets_formula(void *state, const TvLaunch *launch, TvValuation *model) {
    RaggedSampling *sampling = state;
    const bool meets = tv_value_of(model, sampling->formula) &&
                       tv_launch_is_allowed(sampling->problem, launch, false, &(TvError){0});
    sampling->smallest = meets ? *launch : sampling->smallest;
    return meets;
}

/* Under a contract that ties the sizes, a launch that is drawn at random mostly will do, at far less cost. */
static bool try_sample(TvEncoding *encoding, TvTerm formula, TvCandidateTest test, void *state) {
    RaggedSampling sampling = {encoding->problem, .formula = formula};
    return !tv_is_false(formula) && tv_try_samples(encoding, TV_RAGGED_SAMPLES, meets_formula, &sampling) &&
           test(state, &sampling.smallest, NULL);
}

/* Gives up the least important wishes first. False if no launch was tested. */
static bool try_in_parts(Granter natural, TvTerms goals, TvTerms likes, TvCandidateTest test, void *state) {
    bool has_tested = false;
    for (int launches = 0; launches < TV_RAGGED_MAX_LAUNCHES && !natural.has_given_up; launches++) {
        Granter granter = {natural.encoding, .granted = natural.granted,
                           .questions_left = TV_RAGGED_MAX_QUESTIONS};
        grant(&granter, goals);
        if (granter.granted == natural.granted && goals.count > 0)
            break;
        goals = granter.refused;
        granter.refused = (TvTerms){0};
        grant(&granter, likes);
        has_tested |= try_launch(natural.encoding, granter.granted, test, state);
        if (goals.count == 0)
            break;
    }
    return has_tested;
}

void tv_try_natural_launches(TvEncoding *encoding, TvGoals goals, TvCandidateTest test, void *state) {
    TvLogic *logic = encoding->logic;
    TvTerms musts = {0}, likes = {0};
    tv_set_budget(logic->smt, TV_RAGGED_LAUNCH_WORK);
    tie_sizes(encoding, &musts);
    aim_for_valid_indices(encoding, &musts);
    aim_for_writes(encoding, &likes);
    tie_scalars(encoding, &likes);
    TvTerm is_small = tv_is_small_launch(encoding);
    TvTerm is_natural = tv_all(logic, TV_TERMS(is_small, tv_all(logic, musts), tv_all(logic, likes)));
    TvTerm at_every_end = tv_and(is_natural, tv_all(logic, goals.at_end));
    if ((!(at_every_end->roles & ~(unsigned)TV_ROLE_LAUNCH) &&
         try_sample(encoding, at_every_end, test, state)) ||
        try_launch(encoding, tv_and(is_natural, tv_all(logic, goals.anywhere)), test, state))
        return;
    Granter natural = {encoding, .granted = is_small, .questions_left = TV_RAGGED_MAX_QUESTIONS,
                       .insists = true};
    grant(&natural, musts);
    if (!try_in_parts(natural, goals.anywhere, likes, test, state))
        try_sample(encoding, tv_and(tv_all(logic, musts), tv_any(logic, goals.at_end)), test, state);
}

static bool has_same_tile(const TvAccess *a, const TvAccess *b) {
    return a->lane.count == b->lane.count && tv_is_true(tv_all_equal(a->condition->logic, a->lane, b->lane));
}

/* A lane that the load masks is stored, or a whole tile that it masks is while the block stores anything. */
static TvTerm exposure_of(TvEncoding *encoding, TvAccess *load, TvAccess *store) {
    const TvInstance read = tv_new_instance(encoding, load);
    TvInstance written = tv_new_instance_in_block(encoding, store, &read);
    TvTerm is_exposed = tv_and(tv_at(&read, tv_resolve(encoding, tv_reached(encoding, load->op))),
                               tv_does_run(encoding, &written));
    if (has_same_tile(load, store) && load->iterations.count == store->iterations.count)
        return tv_all(encoding->logic, TV_TERMS(is_exposed, tv_not(tv_at(&read, load->footprint.mask)),
                                                tv_all_equal(encoding->logic, read.place, written.place),
                                                tv_all_equal(encoding->logic, read.lane, written.lane)));
    return tv_and(is_exposed, tv_not(tv_at(&read, tv_resolve(encoding, load->footprint.index_is_valid))));
}

void tv_try_exposing_launches(TvEncoding *encoding, TvCandidateTest test, void *state) {
    int asked = 0;
    TV_EACH (load, encoding->accesses)
        TV_EACH (store, encoding->accesses) {
            if ((*load)->is_stray || (*store)->is_stray || !tv_lacks_padding((*load)->op) ||
                !tv_writes(*store) || (*store)->op->index < (*load)->op->index ||
                asked++ >= TV_RAGGED_MAX_GOALS)
                continue;
            tv_set_budget(encoding->logic->smt, TV_RAGGED_OBJECTIVE_WORK);
            TvTerm exposure = exposure_of(encoding, *load, *store);
            if (tv_refute(encoding->launch, (TvQuestion){.formulas = TV_TERMS(exposure)}, TV_EFFORT_BRIEF) !=
                TV_UNSATISFIABLE)
                try_launch(encoding, tv_and(exposure, tv_is_small_launch(encoding)), test, state);
        }
}
