/* What a block has read before it goes on: docs/synchronisation.md, "What all rules share". */
#include "encoder/check/rules.h"

#include "base/error.h"
#include "encoder/check/resolve.h"

TvTerms tv_ask_about(TvTopic topic, TvHintKind kind, TvTerms prefix) {
    TvEncoding *encoding = topic.scope.encoding;
    TvTerms key = {prefix.items, prefix.count, 0};
    const TvInstance *const instances[] = {topic.a, topic.b, NULL};
    for (size_t i = 0; instances[i]; i++) {
        TV_PUSH(encoding->arena, key, tv_constant(encoding, instances[i]->access->number));
        tv_terms_append(encoding->arena, &key, instances[i]->place);
        tv_terms_append(encoding->arena, &key, instances[i]->lane);
    }
    const TvTerms answer = tv_ask(encoding, (TvRequest){encoding->launch, kind, key, &topic});
    TV_EACH (term, answer)
        if (tv_is_formula(*term) || (*term)->last_side > topic.scope.sides)
            return (TvTerms){0};
    return answer;
}

TvTerm tv_next_term(TvEncoding *encoding, TvTerms *answer) {
    if (!answer->count)
        return tv_constant(encoding, 0);
    TV_REQUIRE(answer->items);
    answer->count--;
    return *answer->items++;
}

size_t tv_next_index(TvEncoding *encoding, TvTerms *answer, size_t count) {
    TvTerm term = tv_next_term(encoding, answer);
    return tv_is_number(term) && 0 <= term->constant && term->constant < count ? (size_t)term->constant : 0;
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

/* Appends the answer's value for each variable. The result is that they are in range. */
static TvTerm take_values(TvEncoding *encoding, TvTerms *answer, TvTerms variables, TvTerms *values) {
    TvTerm in_range = encoding->logic->truth;
    TV_EACH (variable, variables) {
        TvTerm value = tv_next_term(encoding, answer);
        in_range = tv_and(in_range, tv_in_range(value, (*variable)->range));
        TV_PUSH(encoding->arena, *values, value);
    }
    return in_range;
}

TvObservations tv_observe(const TvRuleScope *scope, TvHintKind kind, const TvInstance *a,
                          const TvInstance *b) {
    TvEncoding *encoding = scope->encoding;
    TvObservations found = {0};
    for (TvTerms answer = tv_ask_about((TvTopic){*scope, a, b}, kind, (TvTerms){0}); answer.count;) {
        TvAccess *access =
            encoding->accesses.items[tv_next_index(encoding, &answer, encoding->accesses.count)];
        if (!tv_is_integer_atomic(access) || !tv_returns_value(access))
            break;
        TvTerms place = tv_block_of(a), lane = {0};
        TvTerm exists = take_values(encoding, &answer, access->iterations, &place);
        exists = tv_and(exists, take_values(encoding, &answer, access->lane, &lane));
        const TvInstance read = tv_instance_at(encoding, access, place, lane);
        TvTerm runs =
            kind == TV_HINT_READS ? tv_lane_precedes(encoding, &read, a) : tv_does_run(encoding, &read);
        TvTerm value = tv_value_found(encoding, &read), sequel = tv_iterations_go_on(encoding, &read, a);
        TV_PUSH(encoding->arena, found, (TvObservation){read, tv_and(exists, runs), value, sequel});
    }
    return found;
}
