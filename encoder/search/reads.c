/* Guesses which lanes and iterations of the atomic reads matter to an instance. */
#include "encoder/check/resolve.h"
#include "encoder/search/budgets.h"
#include "encoder/search/protocol.h"
#include "encoder/semantics/encoding.h"

typedef struct {
    TvEncoding *encoding;
    const TvInstance *later, *other;
    bool in_token_order;
    TvAccess *read;
    TvOps loops; /* around the read, outermost first */
    TvTerms hint;
    size_t found;
} ObservationFinder;

static bool may_happen(const ObservationFinder *finder, const TvInstance *read) {
    TvEncoding *encoding = finder->encoding;
    TvTerm happens = finder->in_token_order ? tv_lane_precedes(encoding, read, finder->later)
                                            : tv_does_run(encoding, read);
    for (size_t i = 0; i < finder->read->iterations.count; i++)
        happens = tv_and(
            happens, tv_in_range(tv_iterations_of(read).items[i], finder->read->iterations.items[i]->range));
    return !tv_is_false(happens);
}

static void observe_at(ObservationFinder *finder, TvTerms place, TvTerms lane) {
    TvEncoding *encoding = finder->encoding;
    const TvInstance read = tv_instance_at(encoding, finder->read, place, lane);
    if (finder->found == TV_SYNC_MAX_OBSERVATIONS || !may_happen(finder, &read))
        return;
    TV_PUSH(encoding->arena, finder->hint, tv_constant(encoding, finder->read->number));
    tv_terms_append(encoding->arena, &finder->hint, tv_iterations_of(&read));
    tv_terms_append(encoding->arena, &finder->hint, read.lane);
    finder->found++;
}

/* The first few; and where the two tiles have one shape, the later instance's own. */
static void observe_lanes(ObservationFinder *finder, TvTerms place) {
    const TvType *type = finder->read->op->roles.target->type;
    TvTerms own = finder->later->access->lane;
    if (own.count && own.count == finder->read->lane.count &&
        tv_is_true(tv_all_equal(finder->encoding->logic, own, finder->read->lane)) && tv_type_lanes(type) > 1)
        observe_at(finder, place, finder->later->lane);
    for (int64_t position = 0; position < tv_min(tv_type_lanes(type), TV_SYNC_MAX_LANES); position++) {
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

/* The later instance's own iteration, the one before, and the other instance's if each iteration reads
 * another place; the last of a wait loop; for a `for` that is over, its last iteration, the iterations of the
 * later instance, and the one whose counter is the other instance's block. */
static TvTerms likely_iterations(ObservationFinder *finder, const TvOp *op, TvTerms place) {
    TvArena *arena = finder->encoding->arena;
    const TvLoop *loop = tv_loop(finder->encoding, op);
    TvTerms iterations = {0};
    if (tv_is_within(finder->later->access->op, op)) {
        TV_PUSH(arena, iterations, finder->later->place.items[place.count]);
        if (finder->in_token_order)
            TV_PUSH(arena, iterations, tv_plus(iterations.items[0], -1));
        if (finder->other && tv_is_within(finder->other->access->op, op) &&
            tv_mentions(finder->read->offset, loop->iteration))
            TV_PUSH(arena, iterations, finder->other->place.items[place.count]);
    } else if (!loop->counter) {
        TV_PUSH(arena, iterations, at_place(finder, op, place, loop->last_iteration));
    } else {
        TV_PUSH(arena, iterations, tv_plus(at_place(finder, op, place, loop->trips), -1));
        for (size_t i = place.count; i < finder->later->place.count; i++)
            TV_PUSH(arena, iterations, finder->later->place.items[i]);
        for (size_t i = 0; finder->other && i < finder->other->place.count; i++)
            if (!tv_is_number(finder->other->place.items[i]))
                TV_PUSH(arena, iterations,
                        tv_subtract(finder->other->place.items[i], at_place(finder, op, place, loop->lower)));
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

TvTerms tv_guess_observations(const TvRequest *request) {
    const TvTopic *topic = request->subject;
    ObservationFinder finder = {topic->scope.encoding, topic->a, topic->b,
                                .in_token_order = request->kind == TV_HINT_READS};
    TV_EACH (read, finder.encoding->accesses) {
        if (!is_sought(&finder, *read))
            continue;
        finder.read = *read;
        tv_locate(finder.encoding, *read);
        finder.loops = loops_around(finder.encoding->arena, (*read)->op);
        observe_iterations(&finder, tv_block_of(finder.later));
    }
    return finder.hint;
}
