#include "encoder/search/protocol.h"

#include "encoder/glossary.h"

TvTerms tv_guesses_as_hint(TvEncoding *encoding, TvRuleGuesses guesses) {
    TvTerms hint = {0};
    TvTerm zero = tv_constant(encoding, 0);
    TV_EACH (guess, guesses)
        tv_terms_append(
            encoding->arena, &hint,
            TV_TERMS(tv_constant(encoding, guess->kind), tv_constant(encoding, guess->is_reversed),
                     tv_constant(encoding, guess->nesting), tv_constant(encoding, guess->first),
                     tv_constant(encoding, guess->second), guess->set ? tv_indicator(guess->set) : zero,
                     guess->value ? guess->value : zero, guess->total ? guess->total : zero,
                     guess->numbering ? guess->numbering : zero));
    return hint;
}

static TvTerms one_number(TvEncoding *encoding, TvInt number) {
    TvTerms hint = {0};
    TV_PUSH(encoding->arena, hint, tv_constant(encoding, number));
    return hint;
}

static bool can_take(const TvAccess *access, const TvAccess *release) {
    return tv_acquires(access) && tv_writes(access) && access->origin->symbol == release->origin->symbol;
}

/* The nearest access before a release that can take the same lock in the same iterations, or NULL. */
static TvAccess *find_taker(const TvRuleScope *scope, TvAccess *access) {
    if (!tv_releases(access) || tv_type_lanes(access->op->roles.target->type) != 1)
        return NULL;
    TvAccess *taker = NULL;
    TvInstance release = tv_first_instance(scope->encoding, access), beside;
    const TvObservations reads = tv_observe(scope, TV_HINT_READS, &release, NULL);
    TV_EACH (read, reads)
        if (can_take(read->instance.access, access) && read->instance.access->op->index < access->op->index &&
            tv_instance_beside(scope->encoding, access, &read->instance, &beside) &&
            tv_is_true(tv_same_instance(&beside, &release)) &&
            !tv_is_false(tv_same_location(&read->instance, &release)))
            taker = read->instance.access;
    return taker;
}

TvTerms tv_guess_taker(const TvRequest *request) {
    const TvTopic *topic = request->subject;
    const TvAccess *taker = find_taker(&topic->scope, topic->a->access);
    return taker ? one_number(topic->scope.encoding, taker->op->index) : (TvTerms){0};
}

static TvTerm operand_if_number(TvEncoding *encoding, TvAccess *access) {
    const TvInstance instance = tv_first_instance(encoding, access);
    TvTerm operand = tv_operand_value(encoding, &instance);
    return tv_is_number(operand) ? operand : NULL;
}

/* What a release stores or swaps in, or else zero. */
static TvTerm guess_free_value(TvEncoding *encoding, TvAccess *release) {
    const bool leaves_operand = tv_op_effect(release->op->code) == TV_EFFECT_WRITE ||
                                release->op->code == TV_OP_ATOMIC_CAS_TKO ||
                                release->op->attributes.mode == TV_RMW_XCHG;
    TvTerm operand = leaves_operand ? operand_if_number(encoding, release) : NULL;
    return operand ? operand : tv_constant(encoding, 0);
}

static void add_locks(TvTopic topic, const TvAccess *release, TvTerm free_value, TvTerm values,
                      TvRuleGuesses *guesses) {
    const TvObservations takes = tv_observe(&topic.scope, TV_HINT_READS, topic.a, NULL);
    for (size_t i = 0; i < takes.count; i++) {
        bool is_new = can_take(takes.items[i].instance.access, release);
        TV_EACH (guess, *guesses)
            is_new = is_new && !(guess->first == i && guess->value == free_value && guess->set == values);
        if (is_new)
            TV_PUSH(topic.scope.encoding->arena, *guesses,
                    (TvRuleGuess){TV_RULE_LOCK, .first = i, .set = values, .value = free_value});
    }
}

/* A wait that ends on "not taken" has found the free value only if there is no third. */
TvRuleGuesses tv_guess_locks(TvTopic topic) {
    TvEncoding *encoding = topic.scope.encoding;
    TvRuleGuesses guesses = {0};
    TV_EACH (release, encoding->accesses) {
        TvAccess *taker = find_taker(&topic.scope, *release);
        if (!taker)
            continue;
        TvTerm free_value = guess_free_value(encoding, *release), taken = operand_if_number(encoding, taker);
        TvTerm value = tv_hint_parameter(encoding->logic, 0);
        add_locks(topic, *release, free_value, encoding->logic->truth, &guesses);
        if (taken)
            add_locks(topic, *release, free_value, tv_or(tv_equal(value, free_value), tv_equal(value, taken)),
                      &guesses);
    }
    return guesses;
}

/* How a flag or value of the set stands to the release's own. */
typedef enum { AT_MOST = -1, EQUAL, AT_LEAST, ANY } Order;

static TvTerm is_ordered_as(Order order, TvTerm value, TvTerm reference) {
    TvTerm gap = tv_subtract(value, reference);
    return order == ANY     ? gap->logic->truth
           : order == EQUAL ? tv_is_zero(gap)
                            : tv_not_negative(tv_times(gap, order));
}

/* The values of the flag that have a bit of the update's operand. */
static TvTerm with_bits_of(TvEncoding *encoding, const TvInstance *update, TvTerm flag) {
    TvTerm common = tv_bit_and(tv_hint_parameter(encoding->logic, 0), tv_operand_value(encoding, update),
                               update->access->footprint.element.bits);
    return tv_and(tv_equal(tv_hint_parameter(encoding->logic, 1), flag), tv_not(tv_is_zero(common)));
}

/* The sets start from a release that publishes `a`. One that resets its flag starts none. */
TvRuleGuesses tv_guess_inductions(TvTopic topic) {
    static const struct {
        Order flag, value;
    } orders[] = {{EQUAL, AT_LEAST}, {AT_LEAST, AT_LEAST}, {AT_MOST, AT_LEAST},
                  {EQUAL, AT_MOST},  {AT_LEAST, ANY},      {AT_MOST, ANY}};
    TvEncoding *encoding = topic.scope.encoding;
    TvRuleGuesses guesses = {0};
    TV_EACH (access, encoding->accesses) {
        TvInstance release;
        if (!tv_releases(*access) || (*access)->origin->count ||
            !tv_instance_beside(encoding, *access, topic.a, &release) ||
            tv_is_false(tv_publishes(encoding, &release, topic.a)))
            continue;
        TvTerm threshold = tv_value_left(encoding, &release), flag = tv_at(&release, (*access)->offset);
        const bool sets_bits =
            tv_is_atomic_update(*access, TV_RMW_OR) && !tv_is_number(tv_operand_value(encoding, &release));
        if (sets_bits)
            TV_PUSH(encoding->arena, guesses,
                    (TvRuleGuess){TV_RULE_FLAG_INDUCTION, .first = (*access)->number,
                                  .set = with_bits_of(encoding, &release, flag)});
        for (size_t i = 0; threshold && !sets_bits && i < TV_COUNT_OF(orders); i++) {
            TvTerm set = is_ordered_as(orders[i].flag, tv_hint_parameter(encoding->logic, 1), flag);
            set =
                tv_and(set, is_ordered_as(orders[i].value, tv_hint_parameter(encoding->logic, 0), threshold));
            if (orders[i].value != ANY)
                set = tv_and(set, tv_not(tv_equal(threshold, tv_initial_value_at(encoding, &release))));
            TV_PUSH(encoding->arena, guesses,
                    (TvRuleGuess){TV_RULE_FLAG_INDUCTION, .first = (*access)->number, .set = set});
        }
    }
    return guesses;
}

TvRuleGuesses tv_guess_claims(TvTopic topic) {
    const TvObservations updates = tv_observe(&topic.scope, TV_HINT_UPDATES, topic.a, NULL);
    TvRuleGuesses guesses = {0};
    for (size_t i = 0; i < updates.count; i++)
        if (!tv_is_atomic_add(updates.items[i].instance.access))
            TV_PUSH(topic.scope.encoding->arena, guesses, (TvRuleGuess){TV_RULE_CLAIM, .first = i});
    return guesses;
}

/* A release that cannot run together with the earlier access need not follow it. */
static TvRuleGuesses guess_exclusions(TvTopic topic) {
    TvRuleGuesses guesses = tv_guess_claims(topic);
    const TvRuleGuesses turns = tv_guess_turns(topic);
    TV_EACH (turn, turns)
        TV_PUSH(topic.scope.encoding->arena, guesses, *turn);
    return guesses;
}

TvTerms tv_guess_nested_rules(const TvRequest *request) {
    const TvTopic *topic = request->subject;
    TvRuleGuess flag = {.kind = TV_RULE_FLAG};
    TvRuleGuesses guesses = {&flag, 1, 0};
    switch ((TvNesting)request->key.items[0]->constant) {
    case TV_NEST_INNER_TURN: guesses = tv_guess_inner_turns(*topic); break;
    case TV_NEST_EXCLUSION: guesses = guess_exclusions(*topic); break;
    case TV_NEST_COUNT: guesses = tv_guess_counts(*topic); break;
    case TV_NEST_TWO_FLAGS: flag.nesting = TV_NEST_FLAG; break;
    default: break;
    }
    return tv_guesses_as_hint(topic->scope.encoding, guesses);
}

static bool is_used(const TvEncoding *encoding, const TvValue *value) {
    const TvOps ops = encoding->problem->entry->ops;
    for (size_t i = value->op->index + 1; i < ops.count; i++)
        TV_EACH (operand, ops.items[i]->operands)
            if (*operand == value)
                return true;
    return false;
}

TvTerms tv_guess_ticket(TvEncoding *encoding, const TvRequest *request) {
    TvAccess *add = encoding->accesses.items[(size_t)request->key.items[0]->constant];
    const bool takes_lock = add->op->code == TV_OP_ATOMIC_CAS_TKO && operand_if_number(encoding, add);
    if (takes_lock || !is_used(encoding, tv_result(add->op, 0)) || !tv_ticket_total(encoding, add))
        return (TvTerms){0};
    tv_remark(encoding, tv_format(encoding->arena,
                                  "Atomic updates only ever move the location of the %s one way, so the "
                                  "ranges that it returns are disjoint.",
                                  tv_op_text(encoding, add->op)));
    return one_number(encoding, 1);
}
