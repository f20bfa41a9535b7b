#include "encoder/check/token.h"

#include "encoder/check/context.h"
#include "encoder/check/control.h"
#include "encoder/check/resolve.h"

/* Each token gets the formula "the sought instance is in its history". The sought instance's iterations are
 * variables of their own side. Inside a loop, a carried token's formula is a marker until the loop is summed
 * up. Every formula errs towards false, and markers occur only unnegated, so substituting keeps that. */

typedef struct {
    TvEncoding *encoding;
    const TvOp *sought;
    TvMap *known;
} Tracer;

typedef struct {
    const TvLoop *loop;
    TvTerms markers, initial, next;
    size_t *keeper; /* for each token, one that it always includes an iteration later, itself if possible; or
                       `count` */
    size_t count;
} Summary;

static TvTerm history(void *state, const TvValue *token);

static TvTerm sought_iteration(TvTerm iteration) {
    return tv_copy_on_side(iteration, -1);
}

static TvTerm marker_of(Tracer *tracer, const TvValue *argument) {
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

static TvTerms only(const Summary *summary, size_t position) {
    TvLogic *logic = summary->loop->iteration->logic;
    TvTerms formulas = tv_terms_with_room(logic->arena, summary->count);
    for (size_t i = 0; i < summary->count; i++)
        TV_PUSH(logic->arena, formulas, tv_boolean(logic, i == position));
    return formulas;
}

static void find_keepers(Summary *summary) {
    for (size_t i = 0; i < summary->count; i++)
        summary->keeper[i] = summary->count;
    for (size_t source = 0; source < summary->count; source++) {
        if (tv_is_false(summary->markers.items[source]))
            continue;
        TvTerms after = advance(summary, only(summary, source), summary->loop->iteration);
        for (size_t i = 0; i < summary->count; i++)
            if (tv_is_true(after.items[i]) && summary->keeper[i] != i)
                summary->keeper[i] = source;
    }
}

static const Summary *summary_of(Tracer *tracer, const TvOp *op) {
    TvEncoding *encoding = tracer->encoding;
    size_t key[] = {op->index, 0};
    void **known = tv_map_place(tracer->known, key, sizeof key);
    if (*known)
        return *known;
    Summary *summary = TV_NEW(encoding->arena, Summary);
    *summary = (Summary){.loop = tv_loop(encoding, op), .count = tv_carried_count(op)};
    summary->keeper = TV_NEW_ARRAY(encoding->arena, size_t, summary->count);
    summary->initial = tv_terms_with_room(encoding->arena, summary->count);
    TvTerm never = encoding->logic->falsehood;
    for (size_t i = 0; i < summary->count; i++) {
        const TvValue *argument = tv_carried_argument(op, i);
        bool is_token = argument->type->kind == TV_TYPE_TOKEN;
        TvTerm next = is_token ? tv_handed_on(encoding, summary->loop->continues, i, history, tracer) : never;
        TV_PUSH(encoding->arena, summary->markers, is_token ? marker_of(tracer, argument) : never);
        TV_PUSH(encoding->arena, summary->initial,
                is_token ? history(tracer, tv_initial_value(op, i)) : never);
        TV_PUSH(encoding->arena, summary->next, next ? next : summary->markers.items[i]);
    }
    find_keepers(summary);
    return *known = summary;
}

/* What is in a token and in all its keepers at one iteration is in it at every later iteration. */
static TvTerm stays(const Summary *summary, TvTerms formulas, size_t position) {
    TvTerm all = formulas.items[position];
    for (size_t steps = 0; steps < summary->count; steps++) {
        position = summary->keeper[position];
        if (position == summary->count)
            return all->logic->falsehood;
        all = tv_and(all, formulas.items[position]);
    }
    return all;
}

/* That iteration `earlier` was finished before iteration `iteration`. For the trip count, this needs no
 * division. */
static TvTerm is_before(const TvLoop *loop, TvTerm earlier, TvTerm iteration) {
    if (iteration == loop->trips)
        return tv_less(tv_replace(loop->counter, loop->iteration, earlier), loop->upper);
    return tv_less(earlier, iteration);
}

/* That the token took it in during iteration `from`, given the formulas at the start of that iteration, and
 * kept it. */
static TvTerm gained(const Summary *summary, TvTerms *formulas, size_t position, TvTerm from,
                     TvTerm iteration) {
    *formulas = advance(summary, *formulas, from);
    TvTerm kept = stays(summary, *formulas, position);
    return tv_and(is_before(summary->loop, from, iteration), kept);
}

/* By what was there at the start, or came in during the first iteration, the sought iteration, or the one
 * after that.
 */
static TvTerm lasting(Tracer *tracer, const Summary *summary, size_t position, TvTerm iteration) {
    const TvLoop *loop = summary->loop;
    TvTerms formulas = summary->initial;
    TvTerm found = stays(summary, formulas, position);
    bool is_inside = tv_is_within(tracer->sought, loop->op);
    if (!tv_is_true(found) && (!is_inside || tv_enclosing_loop(loop->op)))
        found =
            tv_or(found, gained(summary, &formulas, position, tv_constant(tracer->encoding, 0), iteration));
    if (!is_inside)
        return found;
    formulas = only(summary, summary->count);
    TvTerm own = gained(summary, &formulas, position, sought_iteration(loop->iteration), iteration);
    if (tv_is_false(own))
        own = gained(summary, &formulas, position, tv_plus(sought_iteration(loop->iteration), 1), iteration);
    return tv_or(found, own);
}

/* A carried token at the start of an iteration. One that does not keep itself is traced back an iteration or
 * two. */
static TvTerm carried_history(Tracer *tracer, const Summary *summary, size_t position, TvTerm iteration,
                              int depth) {
    TvTerm found = lasting(tracer, summary, position, iteration);
    if (summary->keeper[position] == position)
        return found;
    TvTerm previous = tv_plus(iteration, -1);
    TvTerms before = only(summary, summary->count);
    for (size_t i = 0; i < summary->count && depth > 0; i++)
        if (tv_mentions(summary->next.items[position], summary->markers.items[i]))
            before.items[i] = carried_history(tracer, summary, i, previous, depth - 1);
    TvTerm is_later = is_before(summary->loop, tv_constant(tracer->encoding, 0), iteration);
    return tv_or(found, tv_either(is_later, advance(summary, before, previous).items[position],
                                  summary->initial.items[position]));
}

/* Replaces the loop's markers, and takes the formula at an iteration. */
static TvTerm close_loop(Tracer *tracer, const TvOp *op, TvTerm formula, TvTerm iteration) {
    TvSubstitution substitution = tv_substitution(formula->logic);
    for (size_t i = 0; i < tv_carried_count(op); i++) {
        const TvValue *argument = tv_carried_argument(op, i);
        if (argument->type->kind == TV_TYPE_TOKEN && tv_mentions(formula, marker_of(tracer, argument)))
            tv_bind(&substitution, marker_of(tracer, argument),
                    carried_history(tracer, summary_of(tracer, op), i, iteration, 1));
    }
    tv_bind(&substitution, tv_loop(tracer->encoding, op)->iteration, iteration);
    return tv_substitute(&substitution, formula);
}

static TvTerm loop_result(Tracer *tracer, const TvValue *result) {
    const TvLoop *loop = tv_loop(tracer->encoding, result->op);
    if (loop->counter)
        return carried_history(tracer, summary_of(tracer, loop->op), result->position, loop->trips, 1);
    TvTerm broken = tv_handed_on(tracer->encoding, loop->breaks, result->position, history, tracer);
    return broken ? close_loop(tracer, loop->op, broken, loop->last_iteration)
                  : tracer->encoding->logic->falsehood;
}

static TvTerm branch_result(Tracer *tracer, const TvValue *result) {
    TvTerm found[2] = {NULL, NULL};
    for (size_t branch = 0; branch < 2; branch++) {
        const TvOp *end = tv_terminator(result->op->regions.items[branch]);
        if (end->code == TV_OP_YIELD)
            found[branch] = history(tracer, tv_operand(end, result->position));
    }
    if (!found[0] || !found[1] || found[0] == found[1])
        return found[0] ? found[0] : found[1] ? found[1] : tracer->encoding->logic->falsehood;
    TvTerm condition = tv_resolve(tracer->encoding,
                                  tv_truth_of(tracer->encoding, tv_operand(result->op, 0), TV_SCALAR_LANE));
    condition = tv_simplify(tv_context_at(tracer->encoding, result->op), condition);
    return tv_either(condition, found[0], found[1]);
}

/* An operation relays its input tokens, even when all its lanes are masked. */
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
