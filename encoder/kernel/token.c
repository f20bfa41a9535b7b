#include "encoder/kernel/token.h"

#include "encoder/kernel/loop.h"
#include "encoder/kernel/path.h"
#include "encoder/kernel/resolve.h"
#include "encoder/kernel/value.h"
#include "encoder/logic/simplify.h"

/* Each token gets the formula "the sought instance is in its history". The sought instance's passes are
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
    size_t *
        keeper; /* for each token, one that it always includes a pass later, itself if possible; or `count` */
    size_t count;
} Summary;

static TvTerm history(void *state, const TvValue *token);

static TvTerm sought_pass(TvTerm pass) {
    return tv_copy_on_side(pass, -1);
}

static TvTerm marker_of(Tracer *tracer, const TvValue *argument) {
    void **known = tv_map_place(tracer->known, &argument->id, sizeof argument->id);
    if (!*known)
        *known = (void *)tv_not_negative(
            tv_variable(tracer->encoding->logic, TV_ROLE_BOUND, (TvRange){-1, 0}, "marker"));
    return *known;
}

/* The formulas one pass on from `pass`, where they were `before`. */
static TvTerms advance(const Summary *summary, TvTerms before, TvTerm pass) {
    TvSubstitution substitution = tv_substitution(pass->logic);
    tv_bind_all(&substitution, summary->markers, before);
    tv_bind(&substitution, summary->loop->pass, pass);
    return tv_substitute_all(&substitution, summary->next);
}

static TvTerms only(const Summary *summary, size_t position) {
    TvLogic *logic = summary->loop->pass->logic;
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
        TvTerms after = advance(summary, only(summary, source), summary->loop->pass);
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

/* What is in a token and in all its keepers at one pass is in it at every later pass. */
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

/* That pass `earlier` was finished before pass `pass`. For the trip count, this needs no division. */
static TvTerm is_before(const TvLoop *loop, TvTerm earlier, TvTerm pass) {
    if (pass == loop->trips)
        return tv_less(tv_replace(loop->counter, loop->pass, earlier), loop->upper);
    return tv_less(earlier, pass);
}

/* That the token took it in during pass `from`, given the formulas at the start of that pass, and kept it. */
static TvTerm gained(const Summary *summary, TvTerms *formulas, size_t position, TvTerm from, TvTerm pass) {
    *formulas = advance(summary, *formulas, from);
    TvTerm kept = stays(summary, *formulas, position);
    return tv_and(is_before(summary->loop, from, pass), kept);
}

/* By what was there at the start, or came in during the first pass, the sought pass, or the one after that.
 */
static TvTerm lasting(Tracer *tracer, const Summary *summary, size_t position, TvTerm pass) {
    const TvLoop *loop = summary->loop;
    TvTerms formulas = summary->initial;
    TvTerm found = stays(summary, formulas, position);
    bool is_inside = tv_is_within(tracer->sought, loop->op);
    if (!tv_is_true(found) && (!is_inside || tv_enclosing_loop(loop->op)))
        found = tv_or(found, gained(summary, &formulas, position, tv_constant(tracer->encoding, 0), pass));
    if (!is_inside)
        return found;
    formulas = only(summary, summary->count);
    TvTerm own = gained(summary, &formulas, position, sought_pass(loop->pass), pass);
    if (tv_is_false(own))
        own = gained(summary, &formulas, position, tv_plus(sought_pass(loop->pass), 1), pass);
    return tv_or(found, own);
}

/* A carried token at the start of a pass. One that does not keep itself is traced back a pass or two. */
static TvTerm carried_history(Tracer *tracer, const Summary *summary, size_t position, TvTerm pass,
                              int depth) {
    TvTerm found = lasting(tracer, summary, position, pass);
    if (summary->keeper[position] == position)
        return found;
    TvTerm previous = tv_plus(pass, -1);
    TvTerms before = only(summary, summary->count);
    for (size_t i = 0; i < summary->count && depth > 0; i++)
        if (tv_mentions(summary->next.items[position], summary->markers.items[i]))
            before.items[i] = carried_history(tracer, summary, i, previous, depth - 1);
    TvTerm is_later = is_before(summary->loop, tv_constant(tracer->encoding, 0), pass);
    return tv_or(found, tv_either(is_later, advance(summary, before, previous).items[position],
                                  summary->initial.items[position]));
}

/* Replaces the loop's markers, and takes the formula at a pass. */
static TvTerm close_loop(Tracer *tracer, const TvOp *op, TvTerm formula, TvTerm pass) {
    TvSubstitution substitution = tv_substitution(formula->logic);
    for (size_t i = 0; i < tv_carried_count(op); i++) {
        const TvValue *argument = tv_carried_argument(op, i);
        if (argument->type->kind == TV_TYPE_TOKEN && tv_mentions(formula, marker_of(tracer, argument)))
            tv_bind(&substitution, marker_of(tracer, argument),
                    carried_history(tracer, summary_of(tracer, op), i, pass, 1));
    }
    tv_bind(&substitution, tv_loop(tracer->encoding, op)->pass, pass);
    return tv_substitute(&substitution, formula);
}

static TvTerm loop_result(Tracer *tracer, const TvValue *result) {
    const TvLoop *loop = tv_loop(tracer->encoding, result->op);
    if (loop->counter)
        return carried_history(tracer, summary_of(tracer, loop->op), result->position, loop->trips, 1);
    TvTerm broken = tv_handed_on(tracer->encoding, loop->breaks, result->position, history, tracer);
    return broken ? close_loop(tracer, loop->op, broken, loop->last_pass)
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
    TvTerms passes = op == tracer->sought ? tv_passes_around(tracer->encoding, op) : (TvTerms){0};
    TV_EACH (pass, passes)
        found = tv_and(found, tv_equal(*pass, sought_pass(*pass)));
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

TvTerm tv_token_precedes(TvEncoding *encoding, const TvOp *earlier, TvTerms passes, const TvOp *later,
                         TvTerms later_instance) {
    if (!later->roles.token || (earlier->index >= later->index && !tv_enclosing_loop(later)))
        return encoding->logic->falsehood;
    TvOpState *state = tv_op_state(encoding, earlier);
    if (!state->history)
        state->history = tv_duplicate(encoding->arena, &(TvMap){.arena = encoding->arena}, 1, sizeof(TvMap));
    Tracer tracer = {encoding, earlier, state->history};
    TvTerm found = history(&tracer, later->roles.token);
    for (const TvOp *loop = tv_enclosing_loop(later); loop; loop = tv_enclosing_loop(loop))
        found = close_loop(&tracer, loop, found, tv_loop(encoding, loop)->pass);
    if (tv_is_false(found) || (!found->roles && !passes.count))
        return found;

    TvSubstitution substitution = tv_substitution(encoding->logic);
    tv_bind_all(&substitution, tv_instance_of(encoding, later), later_instance);
    TvTerms variables = tv_passes_around(encoding, earlier);
    TvTerm in_range = encoding->logic->truth;
    for (size_t i = 0; i < variables.count; i++) {
        tv_bind(&substitution, sought_pass(variables.items[i]), passes.items[i]);
        in_range = tv_and(in_range, tv_in_range(passes.items[i], variables.items[i]->range));
    }
    return tv_and(in_range, tv_substitute(&substitution, tv_resolve(encoding, found)));
}
