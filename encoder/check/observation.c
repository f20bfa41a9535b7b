/* docs/synchronisation.md, "What all rules share". */
#include "encoder/check/observation.h"

#include "encoder/check/resolve.h"
#include "encoder/search/simplify.h"
#include "encoder/semantics/loop.h"
#include "encoder/semantics/path.h"

TvInstance tv_any_instance(TvRuleScope *scope, TvAccess *access) {
    return tv_instance_on_side(scope->encoding, access, ++scope->sides, (TvTerms){0}, 0);
}

static void add_to_key(TvEncoding *encoding, TvTerms *key, const TvInstance *instance) {
    TV_PUSH(encoding->arena, *key, tv_constant(encoding, instance->access->number));
    tv_terms_append(encoding->arena, key, instance->place);
    tv_terms_append(encoding->arena, key, instance->lane);
}

TvTerms tv_ask_about(TvTopic topic, TvHintKind kind, TvTerms prefix) {
    TvEncoding *encoding = topic.scope.encoding;
    const int sides = topic.scope.sides;
    TvTerms key = {prefix.items, prefix.count, 0};
    add_to_key(encoding, &key, topic.a);
    if (topic.b)
        add_to_key(encoding, &key, topic.b);
    const TvTerms answer = tv_ask(encoding, (TvRequest){encoding->launch, kind, key, &topic});
    TV_EACH (term, answer)
        if ((*term)->last_side > sides)
            return (TvTerms){0};
    return answer;
}

size_t tv_index_in(TvTerm hint, size_t count) {
    const bool is_index = tv_is_number(hint) && 0 <= hint->constant && hint->constant < (TvInt)count;
    return is_index ? (size_t)hint->constant : count;
}

TvTerm tv_iterations_go_on(TvEncoding *encoding, const TvInstance *instance, const TvInstance *later) {
    TvTerm all = encoding->logic->truth;
    size_t at = instance->place.count;
    for (const TvOp *op = tv_enclosing_loop(instance->access->op); op; op = tv_enclosing_loop(op)) {
        const TvLoop *loop = tv_loop(encoding, op);
        TvTerm iteration = instance->place.items[--at];
        TvTerm is_followed = tv_at(instance, tv_less(loop->iteration, loop->last_iteration));
        if ((loop->counter && !loop->may_stop_early) || tv_is_false(is_followed) ||
            (later && tv_is_within(later->access->op, op) && later->place.items[at] == iteration))
            continue;
        TvTerm continues = tv_resolve(encoding, tv_iteration_continues(encoding, loop));
        continues = tv_at(instance, tv_simplify(instance->access->context, continues));
        all = tv_and(all, tv_implies(is_followed, continues));
    }
    return all;
}

/* Moves one term for each variable from the hints to `values`. They name an instance only where `exists`. */
static bool take(TvTerms *hints, TvTerms variables, TvTerms *values, TvTerm *exists) {
    TV_EACH (variable, variables) {
        if (!hints->count || tv_is_formula(hints->items[0]))
            return false;
        TvTerm value = tv_is_number(*variable) ? *variable : hints->items[0];
        *hints = (TvTerms){hints->items + 1, hints->count - 1, 0};
        *exists = tv_and(*exists, tv_in_range(value, (*variable)->range));
        TV_PUSH(value->logic->arena, *values, value);
    }
    return true;
}

static TvObservations observe(TvTopic topic, TvHintKind kind) {
    TvEncoding *encoding = topic.scope.encoding;
    const TvInstance *later = topic.a;
    TvObservations found = {0};
    for (TvTerms hints = tv_ask_about(topic, kind, (TvTerms){0}); hints.count;) {
        const size_t number = tv_index_in(hints.items[0], encoding->accesses.count);
        TvAccess *access = number < encoding->accesses.count ? encoding->accesses.items[number] : NULL;
        TvTerms place = tv_block_of(later), lane = {0};
        TvTerm exists = encoding->logic->truth;
        hints = (TvTerms){hints.items + 1, hints.count - 1, 0};
        if (!access || !tv_is_integer_atomic(access) || !tv_returns_value(access) ||
            (kind == TV_HINT_UPDATES && !tv_writes(access)) ||
            !take(&hints, access->iterations, &place, &exists) || !take(&hints, access->lane, &lane, &exists))
            break;
        const TvInstance read = tv_instance_at(encoding, access, place, lane);
        TvTerm runs =
            kind == TV_HINT_READS ? tv_lane_precedes(encoding, &read, later) : tv_does_run(encoding, &read);
        TV_PUSH(encoding->arena, found,
                (TvObservation){read, tv_and(exists, runs), tv_value_found(encoding, &read),
                                tv_iterations_go_on(encoding, &read, later)});
    }
    return found;
}

TvObservations tv_reads_before(const TvRuleScope *scope, const TvInstance *later, const TvInstance *other) {
    return observe((TvTopic){*scope, later, other}, TV_HINT_READS);
}

TvObservations tv_updates_beside(const TvRuleScope *scope, const TvInstance *instance) {
    return observe((TvTopic){*scope, instance, NULL}, TV_HINT_UPDATES);
}

TvTerm tv_are_rivals(const TvObservation *a, const TvObservation *b) {
    TvTerm rivals = tv_and(tv_and(a->happened, b->happened), tv_equal(a->value, b->value));
    rivals = tv_and(rivals, tv_same_location(&a->instance, &b->instance));
    return tv_and(rivals, tv_not(tv_same_instance(&a->instance, &b->instance)));
}

TvTerm tv_shows(const TvObservation *read, TvTerm formula) {
    return tv_is_false(formula) ? formula : tv_and(read->happened, tv_implies(read->sequel, formula));
}
