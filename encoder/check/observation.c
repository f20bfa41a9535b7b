#include "encoder/check/observation.h"

#include "encoder/check/resolve.h"
#include "encoder/search/simplify.h"
#include "encoder/semantics/loop.h"
#include "encoder/semantics/path.h"
#include "encoder/semantics/value.h"

enum { MAX_OBSERVATIONS = 24, MAX_LANES = 4 };

typedef struct {
    TvEncoding *encoding;
    const TvInstance *later, *hint;
    bool in_token_order;
    TvAccess *read;
    TvOps loops; /* around the read, outermost first */
    TvObservations found;
} ObservationFinder;

static TvTerm iteration_goes_on(TvEncoding *encoding, const TvInstance *instance, const TvOp *op) {
    const TvLoop *loop = tv_loop(encoding, op);
    TvTerm is_followed = tv_at(instance, tv_less(loop->iteration, loop->last_iteration));
    if ((loop->counter && !loop->may_stop_early) || tv_is_false(is_followed))
        return encoding->logic->truth;
    TvTerm continues = tv_resolve(encoding, tv_iteration_continues(encoding, loop));
    return tv_implies(is_followed, tv_at(instance, tv_simplify(instance->access->context, continues)));
}

static TvTerm sequel_of(const ObservationFinder *finder, const TvInstance *read) {
    TvTerm sequel = finder->encoding->logic->truth;
    for (size_t depth = 0; depth < finder->loops.count; depth++) {
        const TvOp *op = finder->loops.items[depth];
        size_t at = TV_GRID_AXES + depth;
        if (!tv_is_within(finder->later->access->op, op) ||
            finder->later->place.items[at] != read->place.items[at])
            sequel = tv_and(sequel, iteration_goes_on(finder->encoding, read, op));
    }
    return sequel;
}

static TvTerm happens(const ObservationFinder *finder, const TvInstance *read) {
    if (finder->in_token_order)
        return tv_lane_precedes(finder->encoding, read, finder->later);
    TvTerm runs = tv_does_run(finder->encoding, read);
    for (size_t i = 0; i < finder->read->iterations.count; i++)
        runs = tv_and(runs,
                      tv_in_range(tv_iterations_of(read).items[i], finder->read->iterations.items[i]->range));
    return runs;
}

static void observe_at(ObservationFinder *finder, TvTerms place, TvTerms lane) {
    TvEncoding *encoding = finder->encoding;
    TvObservation read = {.instance = tv_instance_at(encoding, finder->read, place, lane)};
    read.happened = happens(finder, &read.instance);
    if (tv_is_false(read.happened) || finder->found.count == MAX_OBSERVATIONS)
        return;
    read.value = tv_value_found(encoding, &read.instance);
    read.sequel = sequel_of(finder, &read.instance);
    TV_PUSH(encoding->arena, finder->found, read);
}

/* The first few; and where the two tiles have one shape, the later instance's own. */
static void observe_lanes(ObservationFinder *finder, TvTerms place) {
    const TvType *type = finder->read->op->roles.target->type;
    TvTerms own = finder->later->access->lane;
    if (own.count && own.count == finder->read->lane.count &&
        tv_is_true(tv_all_equal(finder->encoding->logic, own, finder->read->lane)) && tv_type_lanes(type) > 1)
        observe_at(finder, place, finder->later->lane);
    for (int64_t position = 0; position < tv_min(tv_type_lanes(type), MAX_LANES); position++) {
        TvTerms lane = {0};
        for (int64_t axis = 0, below = tv_type_lanes(type); axis < type->rank; axis++) {
            below /= type->shape[axis];
            TV_PUSH(finder->encoding->arena, lane,
                    tv_constant(finder->encoding, position / below % type->shape[axis]));
        }
        observe_at(finder, place, lane);
    }
}

static TvTerm at_place(ObservationFinder *finder, const TvOp *loop, TvTerms place, TvTerm term) {
    TvSubstitution substitution = tv_substitution(term->logic);
    tv_bind_all(&substitution, tv_instance_of(finder->encoding, loop), place);
    return tv_substitute(&substitution, tv_resolve(finder->encoding, term));
}

/* The later instance's own iteration, the one before, and the hint's if each iteration reads another place;
 * the last of a wait loop; for a `for` that is over, its last iteration, the iterations of the later
 * instance, and the one whose counter is the hint's block. */
static TvTerms likely_iterations(ObservationFinder *finder, const TvOp *op, TvTerms place) {
    TvArena *arena = finder->encoding->arena;
    const TvLoop *loop = tv_loop(finder->encoding, op);
    TvTerms iterations = {0};
    if (tv_is_within(finder->later->access->op, op)) {
        TV_PUSH(arena, iterations, finder->later->place.items[place.count]);
        if (finder->in_token_order)
            TV_PUSH(arena, iterations, tv_plus(iterations.items[0], -1));
        if (finder->hint && tv_is_within(finder->hint->access->op, op) &&
            tv_mentions(finder->read->offset, loop->iteration))
            TV_PUSH(arena, iterations, finder->hint->place.items[place.count]);
    } else if (!loop->counter) {
        TV_PUSH(arena, iterations, at_place(finder, op, place, loop->last_iteration));
    } else {
        TV_PUSH(arena, iterations, tv_plus(at_place(finder, op, place, loop->trips), -1));
        for (size_t i = place.count; i < finder->later->place.count; i++)
            TV_PUSH(arena, iterations, finder->later->place.items[i]);
        for (size_t i = 0; finder->hint && i < finder->hint->place.count; i++)
            if (!tv_is_number(finder->hint->place.items[i]))
                TV_PUSH(arena, iterations,
                        tv_subtract(finder->hint->place.items[i], at_place(finder, op, place, loop->lower)));
    }
    return iterations;
}

static void observe_iterations(ObservationFinder *finder, TvTerms place) {
    size_t depth = place.count - TV_GRID_AXES;
    if (depth == finder->loops.count) {
        observe_lanes(finder, place);
        return;
    }
    TvTerms iterations = likely_iterations(finder, finder->loops.items[depth], place);
    TV_EACH (iteration, iterations) {
        TvTerms longer = {place.items, place.count, 0};
        TV_PUSH(finder->encoding->arena, longer, *iteration);
        observe_iterations(finder, longer);
    }
}

static TvOps loops_around(TvArena *arena, const TvOp *op) {
    const TvOp *loop = tv_enclosing_loop(op);
    TvOps loops = loop ? loops_around(arena, loop) : (TvOps){0};
    if (loop)
        TV_PUSH(arena, loops, loop);
    return loops;
}

static bool is_sought(const ObservationFinder *finder, const TvAccess *read) {
    return tv_is_integer_atomic(read) && tv_returns_value(read) &&
           (finder->in_token_order ||
            (tv_writes(read) && read->op->index < finder->later->access->op->index));
}

static TvObservations observe(ObservationFinder finder) {
    TV_EACH (read, finder.encoding->accesses) {
        if (!is_sought(&finder, *read))
            continue;
        finder.read = *read;
        tv_locate(finder.encoding, *read);
        finder.loops = loops_around(finder.encoding->arena, (*read)->op);
        observe_iterations(&finder, tv_block_of(finder.later));
    }
    return finder.found;
}

TvObservations tv_observations_before(TvEncoding *encoding, const TvInstance *instance,
                                      const TvInstance *hint) {
    return observe(
        (ObservationFinder){.encoding = encoding, .later = instance, .hint = hint, .in_token_order = true});
}

TvObservations tv_updates_on_the_way(TvEncoding *encoding, const TvInstance *instance) {
    return observe((ObservationFinder){.encoding = encoding, .later = instance});
}

TvTerm tv_are_rivals(const TvObservation *a, const TvObservation *b) {
    TvTerm rivals = tv_and(tv_and(a->happened, b->happened), tv_equal(a->value, b->value));
    rivals = tv_and(rivals, tv_same_location(&a->instance, &b->instance));
    return tv_and(rivals, tv_not(tv_same_instance(&a->instance, &b->instance)));
}

TvTerm tv_shows(const TvObservation *read, TvTerm formula) {
    return tv_is_false(formula) ? formula : tv_and(read->happened, tv_implies(read->sequel, formula));
}

TvTerm tv_iterations_go_on(TvEncoding *encoding, const TvInstance *instance) {
    TvTerm all = encoding->logic->truth;
    for (const TvOp *op = tv_enclosing_loop(instance->access->op); op; op = tv_enclosing_loop(op))
        all = tv_and(all, iteration_goes_on(encoding, instance, op));
    return all;
}
