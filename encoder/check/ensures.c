/* docs/postconditions.md, "Why a proof holds". */
#include "encoder/check/ensures.h"

#include "encoder/check/resolve.h"
#include "encoder/semantics/goal.h"

enum { MAX_INDUCTIONS = 3 }; /* inside each other */

/* As for the synchronisation rules, an answer may not mention a side that is yet to be used. */
static TvTerms ask_in(TvRuleScope scope, TvHintKind kind, TvTerms key, const void *subject) {
    key = tv_joined(key, TV_TERMS(tv_constant(scope.encoding, scope.sides)));
    const TvTerms answer = tv_ask(scope.encoding, (TvRequest){scope.encoding->launch, kind, key, subject});
    TV_EACH (term, answer)
        if (tv_is_formula(*term) || (*term)->last_side > scope.sides)
            return (TvTerms){0};
    return answer;
}

static TvTerms ask(const TvFinalElement *ending, TvHintKind kind) {
    TvTerm last =
        tv_constant(ending->scope.encoding, ending->last ? (TvInt)ending->last->access->number : -1);
    return ask_in(ending->scope, kind, TV_TERMS(ending->case_holds, ending->final, last), ending);
}

static bool is_refuted(TvEncoding *encoding, TvTerm formula, TvHintKind kind) {
    TvQuestion question = {0};
    tv_add_conjuncts(&question.formulas, formula);
    return tv_is_false(formula) || tv_finds_refutation(encoding, question, kind);
}

static bool cannot_be(const TvFinalElement *ending, TvTerm fault) {
    return is_refuted(ending->scope.encoding, tv_and(ending->case_holds, fault), TV_HINT_REFUTATION);
}

static bool is_update(const TvInstance *write) {
    return tv_op_effect(write->access->op->code) == TV_EFFECT_UPDATE;
}

static bool has_return(const TvFunction *entry, const TvOp *loop) {
    for (size_t i = loop->index + 1; i < entry->ops.count && tv_is_within(entry->ops.items[i], loop); i++)
        if (entry->ops.items[i]->code == TV_OP_RETURN)
            return true;
    return false;
}

/* The launch has ended, so the instance's block got past each loop that it reached and cannot return from. */
static TvTerm loops_end(TvEncoding *encoding, const TvInstance *instance) {
    const TvOp *own = instance->access->op;
    TvTerm all = encoding->logic->truth;
    TV_EACH (op, encoding->problem->entry->ops)
        if (tv_is_loop(*op) && (*op)->index < own->index && !tv_is_in_reduction(*op) &&
            (!tv_enclosing_loop(*op) || tv_is_within(own, tv_enclosing_loop(*op))) &&
            !has_return(encoding->problem->entry, *op))
            all = tv_and(all, tv_implies(tv_reached(encoding, *op), tv_goes_past(encoding, *op)));
    return tv_at(instance, tv_resolve(encoding, all));
}

static TvTerms variables_of(TvEncoding *encoding, const TvAccess *access) {
    return tv_joined(tv_instance_of(encoding, access->op), access->lane);
}

/* An instance at any values of variables_of. */
typedef struct {
    TvInstance instance;
    TvTerm known;  /* holds whatever the values are */
    TvTerm writes; /* holds only if it exists, and writes exactly the element */
} Witness;

static Witness witness_at(const TvFinalElement *ending, TvAccess *access, TvTerms values) {
    TvEncoding *encoding = ending->scope.encoding;
    const TvTerms variables = variables_of(encoding, access);
    TV_REQUIRE(values.items && values.count == variables.count);
    const TvInstance at =
        tv_instance_at(encoding, access, values, tv_after(values, variables.count - access->lane.count));
    TvTerm exists = tv_boolean(encoding->logic, !access->is_stray);
    for (size_t i = 0; i < variables.count; i++)
        exists = tv_and(exists, tv_in_range(values.items[i], variables.items[i]->range));
    TvTerm runs = tv_resolve(encoding, tv_reached(encoding, access->op));
    runs = tv_and(exists, tv_at(&at, tv_and(runs, tv_is_unmasked(encoding, access))));
    return (Witness){at,
                     tv_and(tv_implies(exists, loops_end(encoding, &at)), tv_implies(runs, tv_may_run(&at))),
                     tv_and(runs, tv_same_location(&ending->element, &at))};
}

/* Holds only if a read of the element that finds this value leads back to the last change. */
static TvTerm shows_last(TvFinalElement *ending, TvTerm value) {
    TvEncoding *encoding = ending->scope.encoding;
    TvTerm has_other_source = tv_equal(value, ending->initial);
    TV_EACH (access, ending->writes) {
        const TvInstance write = tv_any_instance(&ending->scope, *access);
        TvTerm may =
            tv_implies(tv_same_location(&ending->element, &write), tv_may_produce(encoding, &write, value));
        may = tv_and(may, tv_not(tv_same_instance(&write, ending->last)));
        has_other_source =
            tv_or(has_other_source, tv_and(may, tv_may_touch(encoding, &write, &ending->element)));
    }
    return tv_not(has_other_source);
}

/* Given that it writes the element, holds only if it does so after the last change. */
static TvTerm comes_later(TvFinalElement *ending, const TvInstance *write) {
    TvEncoding *encoding = ending->scope.encoding;
    if (!ending->last)
        return encoding->logic->truth;
    TvTerm later = tv_precedes(encoding, ending->last, write);
    const TvObservations reads = tv_observe(&ending->scope, TV_HINT_READS, write, NULL);
    TV_EACH (read, reads) {
        TvTerm is_here = tv_same_location(&ending->element, &read->instance);
        if (!tv_is_false(is_here) && !tv_is_true(later))
            later = tv_or(later, tv_shows(read, tv_and(is_here, shows_last(ending, read->value))));
    }
    return is_update(write) ? tv_or(later, shows_last(ending, tv_value_found(encoding, write))) : later;
}

/* "Later writes": only updates come after the last change, and they find and leave the final value. */
static TvTerm later_writes(TvFinalElement *ending) {
    TvEncoding *encoding = ending->scope.encoding;
    TvTerm all = encoding->logic->truth;
    for (TvTerms answer = ask(ending, TV_HINT_LATER_WRITES); answer.count && ending->writes.count;) {
        TvAccess *access = ending->writes.items[tv_next_index(encoding, &answer, ending->writes.count)];
        TvTerms values = {0};
        for (size_t count = variables_of(encoding, access).count; count > 0; count--)
            tv_push(&values, tv_next_term(encoding, &answer));
        const Witness write = witness_at(ending, access, values);
        TvTerm left = tv_value_left(encoding, &write.instance);
        if (!left || tv_is_false(write.writes))
            continue;
        TvTerm keeps = encoding->logic->falsehood;
        if (is_update(&write.instance))
            keeps = tv_and(tv_equal(left, ending->final),
                           tv_equal(tv_value_found(encoding, &write.instance), ending->final));
        TvTerm applies = tv_and(write.writes, comes_later(ending, &write.instance));
        all = tv_and(all, tv_and(write.known, tv_implies(applies, keeps)));
    }
    return all;
}

static TvTerm is_member(TvTerm set, TvTerm value) {
    return tv_apply_hint(tv_positive(set), TV_TERMS(value));
}

/* "Values": the element never holds one outside the guessed set, so the last change found one of them. */
static TvTerm possible_values(TvFinalElement *ending) {
    TvEncoding *encoding = ending->scope.encoding;
    const TvTerms answer = ask(ending, TV_HINT_VALUES);
    TvTerm set = answer.count ? answer.items[0] : NULL;
    if (!set || !cannot_be(ending, tv_not(is_member(set, ending->initial))))
        return encoding->logic->truth;
    TV_EACH (access, ending->writes) {
        const TvInstance write = tv_any_instance(&ending->scope, *access);
        TvTerm left = tv_value_left(encoding, &write),
               keeps = left ? is_member(set, left) : encoding->logic->falsehood;
        if (left && is_update(&write))
            keeps = tv_implies(is_member(set, tv_value_found(encoding, &write)), keeps);
        keeps = tv_and(keeps, tv_same_location(&ending->element, &write));
        if (!cannot_be(ending, tv_and(tv_may_touch(encoding, &write, &ending->element), tv_not(keeps))))
            return encoding->logic->truth;
    }
    return is_member(set, tv_value_found(encoding, ending->last));
}

/* The arrivals are the instances of one add in which each variable is start + stride * k, for k below count.
 */
typedef struct {
    TvFinalElement *ending;
    TvAccess *add;
    TvTerm step, total;
    TvTerms start, stride, count;
} Arrivals;

static TvTerm is_arrival(const Arrivals *tally, const TvInstance *add) {
    const TvTerms values = tv_joined(add->place, add->lane);
    TvTerm all = tally->step->logic->truth;
    TV_REQUIRE(tally->start.items && tally->stride.items && tally->count.items);
    for (size_t i = 0; i < values.count; i++) {
        TvTerm distance = tv_subtract(values.items[i], tally->start.items[i]),
               stride = tally->stride.items[i];
        all = tv_and(all, tv_is_zero(tv_modulo(distance, stride)));
        all = tv_and(all, tv_below(tv_divide(distance, stride), tally->count.items[i]));
    }
    return all;
}

/* That the update found what so many arrivals leave. */
static TvTerm finds(const Arrivals *tally, const TvInstance *update, TvTerm arrivals) {
    TvTerm sum = tv_add(tally->ending->initial, tv_multiply(arrivals, tally->step));
    return tv_equal(tv_value_found(tally->ending->scope.encoding, update),
                    tv_wrap(sum, tally->add->footprint.element.bits));
}

/* Condition 1. */
static TvTerm misses_an_arrival(const Arrivals *tally) {
    TvEncoding *encoding = tally->ending->scope.encoding;
    const int side = ++tally->ending->scope.sides;
    TvTerm is_meant = encoding->logic->truth;
    TvTerms values = {0};
    for (size_t i = 0; i < tally->count.count; i++) {
        const char *key = tv_format(encoding->arena, "k@tally%zu", i);
        TvTerm k = tv_is_value(tally->count.items[i], 1)
                       ? tv_constant(encoding, 0)
                       : tv_copy_on_side(tv_variable(encoding->logic, TV_ROLE_LANE, TV_NATURALS, key), side);
        is_meant = tv_and(is_meant, tv_less(k, tally->count.items[i]));
        tv_push(&values, tv_add(tally->start.items[i], tv_multiply(tally->stride.items[i], k)));
    }
    const Witness add = witness_at(tally->ending, tally->add, values);
    TvTerm arrives = tv_and(add.writes, tv_equal(tv_operand_value(encoding, &add.instance), tally->step));
    return tv_and(tv_and(is_meant, add.known), tv_not(arrives));
}

/* Condition 2, of one write of the newest side. */
static TvTerm is_accounted_for(const Arrivals *tally, const TvInstance *write) {
    TvEncoding *encoding = tally->ending->scope.encoding;
    TvInstance own;
    if (write->access == tally->add)
        return is_arrival(tally, write);
    if (!tv_instance_beside(encoding, tally->add, write, &own))
        return encoding->logic->falsehood;
    TvTerm before = tv_variable(encoding->logic, TV_ROLE_LANE, TV_NATURALS, "before@tally");
    before = tv_copy_on_side(before, tally->ending->scope.sides);
    TvTerm is_early = tv_and(tv_less(tv_plus(before, 1), tally->total), finds(tally, &own, before));
    return tv_and(tv_and(tv_precedes(encoding, &own, write), is_arrival(tally, &own)), tv_not(is_early));
}

/* "Tally": the arrivals come first, so the last of them finds all the others, and the next write finds all.
 */
static TvTerm tally_of(TvFinalElement *ending) {
    TvEncoding *encoding = ending->scope.encoding;
    TvTerms answer = ask(ending, TV_HINT_ARRIVALS);
    TvTerm nothing = encoding->logic->truth, is_sane = nothing, is_first = nothing;
    Arrivals tally = {ending, ending->writes.items[tv_next_index(encoding, &answer, ending->writes.count)],
                      .total = tv_constant(encoding, 1)};
    tally.step = tv_next_term(encoding, &answer);
    if (!tv_is_atomic_add(tally.add) || !tv_is_number(tally.step) || !tally.step->constant)
        return nothing;
    for (size_t i = 0; i < variables_of(encoding, tally.add).count; i++) {
        tv_push(&tally.start, tv_next_term(encoding, &answer));
        tv_push(&tally.stride, tv_next_term(encoding, &answer));
        tv_push(&tally.count, tv_next_term(encoding, &answer));
        is_sane =
            tv_and(is_sane, tv_and(tv_positive(tally.stride.items[i]), tv_positive(tally.count.items[i])));
        tally.total = tv_multiply(tally.total, tally.count.items[i]);
    }
    if (!cannot_be(ending, tv_not(is_sane)) || !cannot_be(ending, misses_an_arrival(&tally)))
        return nothing;
    TV_EACH (access, ending->writes) {
        const TvInstance write = tv_any_instance(&ending->scope, *access);
        TvTerm touches = tv_may_touch(encoding, &write, &ending->element);
        if (!cannot_be(ending, tv_and(touches, tv_not(is_accounted_for(&tally, &write)))))
            return nothing;
        TvInstance own, last_own;
        if (*access != tally.add && tv_instance_beside(encoding, tally.add, &write, &own) &&
            tv_instance_beside(encoding, tally.add, ending->last, &last_own))
            is_first = tv_and(is_first, tv_implies(tv_and(touches, tv_same_instance(&own, &last_own)),
                                                   tv_same_instance(&write, ending->last)));
    }
    return ending->last->access == tally.add ? finds(&tally, ending->last, tv_plus(tally.total, -1))
                                             : tv_implies(is_first, finds(&tally, ending->last, tally.total));
}

/* The element that an application of tv_final_contents names, where tv_names_element holds. */
static TvFinalElement ending_of(TvRuleScope scope, size_t param, TvTerm final) {
    TvEncoding *encoding = scope.encoding;
    const TvParameter *own = &encoding->parameters[param];
    const TvParam *declared = &encoding->problem->params.items[param];
    const TvArray *array = declared->kind == TV_PARAM_POINTER ? NULL : own->arrays.items;
    const TvTerms at = tv_arguments(final);
    const int bits = tv_scalar_storage_bits(declared->scalar);
    TvTerm offset = array ? tv_constant(encoding, 0) : at.items[0];
    for (size_t axis = 0; array && axis < at.count; axis++)
        offset = tv_add(offset, tv_multiply(at.items[axis], array->stride.items[axis]));
    TvAccess *access = TV_NEW(encoding->arena, TvAccess);
    *access = (TvAccess){.footprint.element.bits = bits,
                         .origin = own->value,
                         .context = encoding->launch,
                         .base = own->value,
                         .offset = tv_times(offset, bits),
                         .array = array,
                         .coordinates = at,
                         .is_inside = tv_boolean(encoding->logic, array)};
    access->stays_inside = !array && own->elements && !declared->is_strided
                               ? tv_names_element(encoding, param, at, false)
                               : access->is_inside;
    TvSubstitution *unchanged = TV_NEW(encoding->arena, TvSubstitution);
    *unchanged = tv_substitution(encoding->logic);
    const int width = tv_scalar_bits(declared->scalar);
    return (TvFinalElement){scope, .element = {access, encoding->block, .renaming = unchanged},
                            .initial = tv_wrap(tv_application(encoding->logic, own->contents, at), width),
                            .final = tv_wrap(final, width), .writes = tv_writes_near(encoding, access)};
}

/* What is known if this access, or none, makes the last change. Nothing is of one that is not modelled. */
static TvTerm last_change(TvFinalElement *ending, TvTerm given, TvAccess *access) {
    TvEncoding *encoding = ending->scope.encoding;
    if (!access) {
        ending->case_holds = tv_and(given, tv_equal(ending->final, ending->initial));
        return tv_and(tv_equal(ending->final, ending->initial), later_writes(ending));
    }
    const TvInstance write = tv_any_instance(&ending->scope, access);
    ending->last = tv_duplicate(encoding->arena, &write, 1, sizeof write);
    TvTerm touches = tv_may_touch(encoding, &write, &ending->element), left = tv_value_left(encoding, &write);
    TvTerm is_here = tv_same_location(&ending->element, &write);
    if (!left || tv_is_false(is_here) ||
        !cannot_be(&(TvFinalElement){ending->scope, .case_holds = given}, tv_and(touches, tv_not(is_here))))
        return touches;
    TvTerm known = tv_and(tv_and(touches, is_here), tv_equal(left, ending->final));
    known = tv_and(known, tv_iterations_go_on(encoding, &write, NULL));
    if (is_update(&write))
        known = tv_and(known, tv_not(tv_equal(tv_value_found(encoding, &write), ending->final)));
    ending->case_holds = tv_and(given, known);
    if (is_refuted(encoding, ending->case_holds, TV_HINT_BRIEF_REFUTATION))
        return encoding->logic->falsehood;
    if (is_update(&write)) {
        known = tv_and(known, possible_values(ending));
        known = tv_and(known, tally_of(ending));
    }
    return tv_and(known, later_writes(ending));
}

static TvTerm lemma_at(TvTerm lemma, TvTerm position) {
    return tv_not_negative(tv_apply_hint(lemma, TV_TERMS(position)));
}

/* "Lemmas": each is proved by induction, from less than is given, since other sums would only be in the way.
 */
static bool is_refuted_with_lemmas(TvInduction goal) {
    TvEncoding *encoding = goal.scope.encoding;
    TvTerm known = goal.given, plain = encoding->logic->truth, zero = tv_constant(encoding, 0);
    TvTerms facts = {0}, answer = {0};
    tv_add_conjuncts(&facts, goal.given);
    TV_EACH (fact, facts)
        plain = (*fact)->roles & TV_ROLE_AUXILIARY ? plain : tv_and(plain, *fact);
    if (goal.depth < MAX_INDUCTIONS && !tv_is_false(goal.given))
        answer = ask_in(goal.scope, TV_HINT_LEMMAS, TV_TERMS(goal.given), &goal);
    while (answer.count) {
        TvTerm lemma = tv_next_term(encoding, &answer), count = tv_next_term(encoding, &answer);
        TvTerm k = tv_variable(encoding->logic, TV_ROLE_LANE, TV_NATURALS, "k@lemma");
        k = tv_copy_on_side(k, goal.scope.sides + 1);
        TvTerm step = tv_and(tv_and(plain, tv_less(k, count)), lemma_at(lemma, k));
        step = tv_and(step, tv_not(lemma_at(lemma, tv_plus(k, 1))));
        if (is_refuted(encoding, tv_and(plain, tv_not(lemma_at(lemma, zero))), TV_HINT_REFUTATION) &&
            is_refuted_with_lemmas(
                (TvInduction){{encoding, goal.scope.sides + 1}, step, lemma, k, goal.depth + 1}))
            known = tv_and(known, tv_implies(tv_not_negative(count), lemma_at(lemma, count)));
    }
    return is_refuted(encoding, known, TV_HINT_REFUTATION);
}

static bool find_param(TvEncoding *encoding, TvTerm application, size_t *param) {
    for (*param = 0; *param < encoding->problem->params.count; ++*param)
        if (tv_final_contents(encoding, *param) == application->symbol)
            return true;
    return false;
}

/* Goes through the cases of each element in turn. */
static bool is_impossible(TvRuleScope scope, TvTerm given, TvTerms elements, TvPostcondition *result) {
    TvEncoding *encoding = scope.encoding;
    size_t param = 0;
    if (!elements.count || tv_is_false(given)) {
        result->doubt = given;
        return is_refuted_with_lemmas((TvInduction){scope, .given = given});
    }
    if (!find_param(encoding, elements.items[0], &param))
        return is_impossible(scope, given, tv_after(elements, 1), result);
    const TvFinalElement element = ending_of(scope, param, elements.items[0]);
    TvTerm exists = tv_names_element(encoding, param, tv_arguments(elements.items[0]), true);
    if (is_refuted(encoding, tv_and(given, tv_not(exists)), TV_HINT_BRIEF_REFUTATION)) {
        given = tv_and(given, exists);
        exists = encoding->logic->truth;
    }
    TV_EACH (write, element.writes)
        TV_PUSH(encoding->arena, result->writes, *write);
    for (size_t i = 0; i <= element.writes.count; i++) {
        TvFinalElement ending = element;
        TvTerm known = last_change(&ending, tv_and(given, exists), i ? element.writes.items[i - 1] : NULL);
        if (!is_impossible(ending.scope, tv_and(given, (i ? tv_and : tv_implies)(exists, known)),
                           tv_after(elements, 1), result))
            return false;
    }
    return true;
}

TvPostcondition tv_check_ensures(TvEncoding *encoding, size_t clause) {
    TvPostcondition result = {.holds = true};
    const TvTerms breaches = tv_breaches_of(encoding, clause);
    TV_EACH (breach, breaches) {
        const TvTerms elements =
            tv_in_stable_order(encoding->arena, tv_symbols_in(*breach, TV_ROLE_AUXILIARY));
        result.holds = result.holds && is_impossible((TvRuleScope){encoding, 0}, *breach, elements, &result);
    }
    return result;
}
