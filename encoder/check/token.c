/* Token order (`tok` in model/tileir.cat), as a formula over branch conditions and iterations.
 *
 * Each token gets the formula "the sought instance is in its history". The sought instance's iterations are
 * variables of their own side. Inside a loop, a carried token's formula is a marker until the loop is summed
 * up. Every formula errs towards false, and markers occur only unnegated, so substituting keeps that. */
#include "encoder/check/control.h"
#include "encoder/check/instance.h"
#include "encoder/check/resolve.h"

typedef struct {
    TvEncoding *encoding;
    const TvOp *sought;
    TvMap *known; /* the formulas of tokens, and the summaries of loops */
} Tracer;

/* Each list has a formula for each carried value; that of any but a token is false. */
typedef struct {
    const TvLoop *loop;
    TvTerms markers, initial, next, nothing;
    size_t *keeper; /* for each token, one that it always includes an iteration later; or their count */
} Summary;

static TvTerm history(void *state, const TvValue *token);

static TvTerm sought_iteration(TvTerm iteration) {
    return tv_copy_on_side(iteration, -1);
}

static TvTerm marker_of(const Tracer *tracer, const TvValue *argument) {
    const char *key = tv_format(tracer->encoding->arena, "marker@%zu", argument->id);
    return tv_not_negative(tv_variable(tracer->encoding->logic, TV_ROLE_BOUND, (TvRange){-1, 0}, key));
}

/* The formulas one iteration on from `iteration`, where they were `before`. */
static TvTerms advance(const Summary *summary, TvTerms before, TvTerm iteration) {
    TvSubstitution substitution = tv_substitution(iteration->logic);
    tv_bind_all(&substitution, summary->markers, before);
    tv_bind(&substitution, summary->loop->iteration, iteration);
    return tv_substitute_all(&substitution, summary->next);
}

static const Summary *summary_of(Tracer *tracer, const TvOp *op) {
    TvArena *arena = tracer->encoding->arena;
    const size_t key[] = {op->index, 0}, count = tv_carried_count(op);
    void **known = tv_map_place(tracer->known, key, sizeof key);
    if (*known)
        return *known;
    Summary summary = {tv_loop(tracer->encoding, op), .keeper = TV_NEW_ARRAY(arena, size_t, count)};
    TvTerm never = tracer->encoding->logic->falsehood;
    for (size_t i = 0; i < count; i++) {
        const bool is_token = tv_carried_argument(op, i)->type->kind == TV_TYPE_TOKEN;
        TvTerm next =
            is_token ? tv_handed_on(tracer->encoding, summary.loop->continues, i, history, tracer) : never;
        TV_PUSH(arena, summary.markers, is_token ? marker_of(tracer, tv_carried_argument(op, i)) : never);
        TV_PUSH(arena, summary.initial, is_token ? history(tracer, tv_initial_value(op, i)) : never);
        TV_PUSH(arena, summary.next, next ? next : summary.markers.items[i]);
        TV_PUSH(arena, summary.nothing, never);
        summary.keeper[i] = count;
    }
    for (size_t source = 0; source < count; source++) { /* what follows if only this token has it */
        summary.nothing.items[source] = tv_not(never);
        const TvTerms after = advance(&summary, summary.nothing, summary.loop->iteration);
        summary.nothing.items[source] = never;
        for (size_t i = 0; i < count; i++)
            if (!tv_is_false(summary.markers.items[source]) && tv_is_true(after.items[i]) &&
                summary.keeper[i] != i)
                summary.keeper[i] = source;
    }
    return *known = tv_duplicate(arena, &summary, 1, sizeof summary);
}

/* What is in a token and in all its keepers at one iteration is in it at every later iteration. */
static TvTerm stays(const Summary *summary, TvTerms formulas, size_t position) {
    TvTerm all = formulas.items[position];
    for (size_t steps = 0; steps < formulas.count && position < formulas.count; steps++) {
        position = summary->keeper[position];
        all = position < formulas.count ? tv_and(all, formulas.items[position]) : all->logic->falsehood;
    }
    return all;
}

/* That iteration `earlier` was finished before `iteration`. For the trip count, this needs no division. */
static TvTerm is_before(const TvLoop *loop, TvTerm earlier, TvTerm iteration) {
    if (iteration == loop->trips)
        return tv_less(tv_replace(loop->counter, loop->iteration, earlier), loop->upper);
    return tv_less(earlier, iteration);
}

/* Advances the formulas past iteration `from`. The result is that the token then has it, and keeps it. */
static TvTerm gained(const Summary *summary, TvTerms *formulas, size_t position, TvTerm from, TvTerm until) {
    *formulas = advance(summary, *formulas, from);
    return tv_and(stays(summary, *formulas, position), is_before(summary->loop, from, until));
}

/* Each loop whose first iteration is looked at by itself doubles the formula, so only the innermost few are.
 */
static bool is_deep(const TvOp *op, const TvOp *loop) {
    int depth = 0;
    for (; op != loop; op = tv_enclosing_loop(op))
        depth++;
    return depth > 4;
}

/* A carried token at the start of an iteration, by what it has kept: from the start, the first iteration, the
 * sought one or the next. One that does not keep itself is also traced back, by `depth` + 1 iterations. */
static TvTerm carried(Tracer *tracer, const Summary *summary, size_t position, TvTerm iteration, int depth) {
    const TvLoop *loop = summary->loop;
    const bool is_inside = tv_is_within(tracer->sought, loop->op);
    TvTerms from_first = summary->initial, from_own = summary->nothing, before = {0};
    TvTerm found = stays(summary, from_first, position), first = tv_constant(tracer->encoding, 0);
    if (!tv_is_true(found) &&
        (!is_inside || (tv_enclosing_loop(loop->op) && !is_deep(tracer->sought, loop->op))))
        found = tv_or(found, gained(summary, &from_first, position, first, iteration));
    TvTerm own = found->logic->falsehood;
    for (int later = 0; is_inside && later < 2 && tv_is_false(own); later++)
        own = gained(summary, &from_own, position, tv_plus(sought_iteration(loop->iteration), later),
                     iteration);
    found = tv_or(found, own);
    if (summary->keeper[position] == position)
        return found;
    TvTerm previous = tv_plus(iteration, -1);
    for (size_t i = 0; i < summary->markers.count; i++) {
        const bool matters =
            depth > 0 && tv_mentions(summary->next.items[position], summary->markers.items[i]);
        TV_PUSH(tracer->encoding->arena, before,
                matters ? carried(tracer, summary, i, previous, depth - 1) : found->logic->falsehood);
    }
    TvTerm is_later = is_before(loop, first, iteration);
    TvTerm handed_on = advance(summary, before, previous).items[position];
    return tv_or(found, tv_either(is_later, handed_on, summary->initial.items[position]));
}

/* Replaces the loop's markers, and takes the formula at an iteration. */
static TvTerm close_loop(Tracer *tracer, const TvOp *op, TvTerm formula, TvTerm iteration) {
    TvSubstitution substitution = tv_substitution(formula->logic);
    for (size_t i = 0; i < tv_carried_count(op); i++) {
        const TvValue *argument = tv_carried_argument(op, i);
        if (argument->type->kind == TV_TYPE_TOKEN && tv_mentions(formula, marker_of(tracer, argument)))
            tv_bind(&substitution, marker_of(tracer, argument),
                    carried(tracer, summary_of(tracer, op), i, iteration, 1));
    }
    tv_bind(&substitution, tv_loop(tracer->encoding, op)->iteration, iteration);
    return tv_substitute(&substitution, formula);
}

static TvTerm loop_result(Tracer *tracer, const TvValue *result) {
    const TvLoop *loop = tv_loop(tracer->encoding, result->op);
    if (loop->counter)
        return carried(tracer, summary_of(tracer, loop->op), result->position, loop->trips, 1);
    TvTerm broken = tv_handed_on(tracer->encoding, loop->breaks, result->position, history, tracer);
    return broken ? close_loop(tracer, loop->op, broken, loop->last_iteration)
                  : tracer->encoding->logic->falsehood;
}

/* A branch that does not yield gives the result no value. */
static TvTerm branch_result(Tracer *tracer, const TvValue *result) {
    TvEncoding *encoding = tracer->encoding;
    TvTerm found[2] = {NULL, NULL};
    for (size_t branch = 0; branch < 2; branch++) {
        const TvOp *end = tv_terminator(result->op->regions.items[branch]);
        found[branch] = end->code == TV_OP_YIELD ? history(tracer, tv_operand(end, result->position)) : NULL;
    }
    if (!found[0] || !found[1] || found[0] == found[1])
        return found[0] ? found[0] : found[1] ? found[1] : encoding->logic->falsehood;
    TvTerm condition = tv_resolve(encoding, tv_truth_of(encoding, tv_operand(result->op, 0), TV_SCALAR_LANE));
    condition = tv_simplify(tv_context_at(encoding, result->op), condition);
    const bool may_have_marker = condition->roles & TV_ROLE_BOUND; /* put there by a hint, and negated here */
    return may_have_marker ? tv_and(found[0], found[1]) : tv_either(condition, found[0], found[1]);
}

/* An operation relays its input tokens, even when all its lanes are masked (docs/memory-model.md). */
static TvTerm relayed(Tracer *tracer, const TvOp *op) {
    TvTerm found = tv_boolean(tracer->encoding->logic, op == tracer->sought);
    TvTerms iterations = op == tracer->sought ? tv_iterations_around(tracer->encoding, op) : (TvTerms){0};
    TV_EACH (iteration, iterations)
        found = tv_and(found, tv_equal(*iteration, sought_iteration(*iteration)));
    bool relays =
        op->code == TV_OP_JOIN_TOKENS || tv_op_is_access(op) || tv_op_effect(op->code) == TV_EFFECT_RELAY;
    TV_EACH (operand, op->operands)
        if (relays && (*operand)->type->kind == TV_TYPE_TOKEN && !tv_is_true(found))
            found = tv_or(found, history(tracer, *operand));
    return found;
}

static TvTerm history(void *state, const TvValue *token) {
    Tracer *tracer = state;
    if (!token->op)
        return token->region->owner ? marker_of(tracer, token) : tracer->encoding->logic->falsehood;
    void **known = tv_map_place(tracer->known, &token->id, sizeof token->id);
    TvOpcode code = token->op->code;
    if (!*known)
        *known = (void *)(code == TV_OP_IF                          ? branch_result(tracer, token)
                          : code == TV_OP_FOR || code == TV_OP_LOOP ? loop_result(tracer, token)
                                                                    : relayed(tracer, token->op));
    return *known;
}

TvTerm tv_token_precedes(TvEncoding *encoding, const TvOp *earlier, TvTerms iterations, const TvOp *later,
                         TvTerms later_instance) {
    if (!later->roles.token || (earlier->index >= later->index && !tv_enclosing_loop(later)))
        return encoding->logic->falsehood;
    TvOpState *state = tv_op_state(encoding, earlier);
    if (!state->history)
        state->history = tv_duplicate(encoding->arena, &(TvMap){.arena = encoding->arena}, 1, sizeof(TvMap));
    Tracer tracer = {encoding, earlier, state->history};
    TvTerm found = history(&tracer, later->roles.token);
    for (const TvOp *loop = tv_enclosing_loop(later); loop; loop = tv_enclosing_loop(loop))
        found = close_loop(&tracer, loop, found, tv_loop(encoding, loop)->iteration);
    if (tv_is_false(found) || (!found->roles && !iterations.count))
        return found;

    TvSubstitution substitution = tv_substitution(encoding->logic);
    tv_bind_all(&substitution, tv_instance_of(encoding, later), later_instance);
    TvTerms variables = tv_iterations_around(encoding, earlier);
    TvTerm in_range = encoding->logic->truth;
    for (size_t i = 0; i < variables.count; i++) {
        tv_bind(&substitution, sought_iteration(variables.items[i]), iterations.items[i]);
        in_range = tv_and(in_range, tv_in_range(iterations.items[i], variables.items[i]->range));
    }
    return tv_and(in_range, tv_substitute(&substitution, tv_resolve(encoding, found)));
}

TvTerm tv_precedes(TvEncoding *encoding, const TvInstance *earlier, const TvInstance *later) {
    const TvTerms iterations = tv_iterations_of(earlier);
    TvTerm waits =
        tv_token_precedes(encoding, earlier->access->op, iterations, later->access->op, later->place);
    return tv_is_false(waits) ? waits : tv_and(tv_same_block(earlier, later), waits);
}
