#include "encoder/search/hints.h"

#include "encoder/search/annotations.h"
#include "encoder/search/budgets.h"
#include "encoder/search/combination.h"
#include "encoder/search/coordinates.h"
#include "encoder/search/ending.h"
#include "encoder/search/family.h"
#include "encoder/search/invariant.h"
#include "encoder/search/protocol.h"
#include "encoder/search/quotient.h"
#include "encoder/search/refute.h"
#include "encoder/search/rows.h"
#include "encoder/search/state.h"
#include "encoder/search/sums.h"
#include "encoder/search/synchronise.h"
#include "encoder/semantics/encoding.h"

static TvTerms answer_of(TvLogic *logic, TvTerms terms) {
    TvTerms copy = {0};
    tv_terms_append(logic->arena, &copy, terms);
    return copy;
}

static TvTerms yes_if(TvLogic *logic, bool holds) {
    return holds ? answer_of(logic, TV_TERMS(logic->truth)) : (TvTerms){0};
}

static bool proves_with_quotients(TvFacts *facts, TvTerm formula, uint64_t shares) {
    const uint64_t aside = tv_smt_set_aside(facts->logic->smt, shares);
    tv_bound_quotients(facts, formula);
    const bool is_proved = tv_can_prove(facts, formula);
    tv_smt_give_back(facts->logic->smt, aside);
    return is_proved;
}

static const TvOrigin *allocation_touched_by(TvEncoding *encoding, const TvOp *op) {
    TvTerm address =
        tv_footprint(encoding, op, tv_any_lane(encoding, op->roles.target->type)).element.address;
    TvTerm origin = tv_origin_of(tv_reduce(tv_resolve(encoding, address), 64));
    return origin && tv_allocation_of(origin)->is_parameter && !tv_allocation_of(origin)->is_item
               ? tv_allocation_of(origin)
               : NULL;
}

static bool may_meet_a_write(TvEncoding *encoding, const TvOp *access) {
    const TvOrigin *own = allocation_touched_by(encoding, access);
    TV_EACH (op, encoding->problem->entry->ops) {
        if (!tv_op_is_access(*op) || tv_op_effect((*op)->code) == TV_EFFECT_READ)
            continue;
        const TvOrigin *written = allocation_touched_by(encoding, *op);
        if (!own || !written || own == written ||
            tv_aliasing(encoding->problem, own->param, written->param) != TV_ALIAS_NEVER)
            return true;
    }
    return false;
}

/* Where only races are asked about, a stray read of what nothing writes is not worth the solver's time. */
static bool proves_regular(TvFacts *facts, TvTerm formula, const TvOp *access) {
    const bool matters = !tv_search_state(facts->logic)->is_of_races_only ||
                         may_meet_a_write(facts->context->encoding, access);
    TvTerm image = NULL;
    const TvTerms pairs = tv_find_rewrites(facts, formula, matters, &image);
    if (!tv_is_true(image) && !(matters && proves_with_quotients(facts, image, TV_HINT_SHARES)))
        return false;
    tv_note_preimage(facts->context, formula, pairs);
    return true;
}

/* Puts m * (x / m) for each x that m divides, which shows the same of its products. */
static bool proves_by_multiples(TvFacts *facts, TvTerm formula) {
    TvTerms pairs = {0};
    TV_EACH (fact, facts->list) {
        TvTerm r = fact->formula->kind == TV_TERM_ZERO ? fact->formula->arguments[0] : NULL;
        if (!r || r->kind != TV_TERM_MODULO || !tv_is_variable(r->arguments[0]) ||
            !tv_is_number(r->arguments[1]) || !tv_mentions(formula, r->arguments[0]))
            continue;
        TvTerm x = r->arguments[0], m = r->arguments[1], q = tv_divide(x, m),
               one = tv_number(facts->logic, 1);
        tv_derive(facts->context, TV_BY_REMAINDER, TV_TERMS(x, m, q, r));
        tv_derive(facts->context, TV_BY_EQUATIONS,
                  TV_TERMS(tv_subtract(tv_subtract(x, tv_multiply(m, q)), r), one, r, one));
        tv_terms_append(facts->logic->arena, &pairs, TV_TERMS(x, tv_multiply(m, q)));
    }
    TvRewriting rewriting = tv_rewriting(facts->logic, pairs);
    if (!tv_is_true(tv_rewrite(&rewriting, formula)))
        return tv_can_prove(facts, formula);
    tv_note_preimage(facts->context, formula, pairs);
    return true;
}

/* A loaded value has only the contract to bound it, which takes the solver. */
static TvTerms guess_bound(TvFacts *facts, TvTerm term) {
    TvLogic *logic = facts->logic;
    if (!(term->roles & ~(unsigned)TV_ROLE_LAUNCH))
        return answer_of(logic, TV_TERMS(term));
    const TvInt high = tv_min(tv_range_in(facts, term).high, tv_power_of_two(64));
    for (int bits = 0; (term->roles & TV_ROLE_CONTENTS) && tv_power_of_two(bits) < high;
         bits += TV_HINT_BITS_PER_BOUND)
        if (tv_can_prove(facts, tv_at_most(term, tv_number(logic, tv_power_of_two(bits)))))
            return answer_of(logic, TV_TERMS(tv_number(logic, tv_power_of_two(bits))));
    return high < tv_power_of_two(64) ? answer_of(logic, TV_TERMS(tv_number(logic, high))) : (TvTerms){0};
}

/* Each bound by itself, so that one that cannot be proved again does not cost the other. */
static TvTerms guess_range(TvFacts *facts, TvTerm variable) {
    TvRange range = tv_range_in(facts, variable);
    if (!tv_is_obvious(facts, tv_in_range(variable, (TvRange){range.low, TV_INFINITY})))
        range.low = variable->range.low;
    if (!tv_is_obvious(facts, tv_in_range(variable, (TvRange){-TV_INFINITY, range.high})))
        range.high = variable->range.high;
    if (!tv_is_finite(range.low) || !tv_is_finite(range.high) || tv_range_within(variable->range, range))
        return (TvTerms){0};
    return answer_of(facts->logic,
                     TV_TERMS(tv_number(facts->logic, range.low), tv_number(facts->logic, range.high)));
}

TvTerms tv_find_hint(const TvRequest *request) {
    TvContext *context = request->context;
    TvEncoding *encoding = context->encoding;
    TvLogic *logic = encoding->logic;
    TvTerm term = request->key.count ? request->key.items[0] : logic->truth, image = NULL;
    switch (request->kind) {
    case TV_HINT_STEP: return tv_step_for(context, term);
    case TV_HINT_REWRITES:
    case TV_HINT_QUICK_REWRITES:
        return tv_find_rewrites(tv_facts_of(context), term, request->kind == TV_HINT_REWRITES, &image);
    case TV_HINT_FACTS: return tv_facts_of_kind(tv_facts_of(context), TV_FACT_GIVEN);
    case TV_HINT_CONSEQUENCES: return tv_facts_of_kind(tv_facts_of(context), TV_FACT_DERIVED);
    case TV_HINT_BOUND: return guess_bound(tv_facts_of(context), term);
    case TV_HINT_ENTAILMENT: return yes_if(logic, tv_can_prove(tv_facts_of(context), term));
    case TV_HINT_REGULAR_INDEX:
        return yes_if(logic, proves_regular(tv_facts_of(context), term, request->subject));
    case TV_HINT_INSIDE: return yes_if(logic, proves_with_quotients(tv_facts_of(context), term, 1));
    case TV_HINT_MULTIPLE: return yes_if(logic, proves_by_multiples(tv_facts_of(context), term));
    case TV_HINT_REFUTATION:
    case TV_HINT_BRIEF_REFUTATION: {
        const TvEffort effort = request->kind == TV_HINT_REFUTATION ? TV_EFFORT_FULL : TV_EFFORT_BRIEF;
        return yes_if(logic, tv_refute_in(context, *(const TvQuestion *)request->subject, effort) ==
                                 TV_UNSATISFIABLE);
    }
    case TV_HINT_RANGE: return guess_range(tv_facts_of(context), term);
    case TV_HINT_INVARIANT: return tv_guess_invariants(context, request->subject);
    case TV_HINT_ANNOTATIONS: return tv_guess_annotations(encoding, request->subject);
    case TV_HINT_COORDINATES: return tv_find_coordinates(request->subject);
    case TV_HINT_FAMILY: return tv_guess_family(encoding, request->subject);
    case TV_HINT_RULES: return tv_accepted_guesses(encoding, request);
    case TV_HINT_NESTED_RULES: return tv_guess_nested_rules(request);
    case TV_HINT_READS:
    case TV_HINT_UPDATES: return tv_guess_observations(request);
    case TV_HINT_TAKER: return tv_guess_taker(request);
    case TV_HINT_TICKET: return tv_guess_ticket(encoding, request);
    case TV_HINT_LATER_WRITES: return tv_guess_later_writes(request->subject);
    case TV_HINT_VALUES: return tv_guess_values(request->subject);
    case TV_HINT_ARRIVALS: return tv_guess_arrivals(request->subject);
    case TV_HINT_LEMMAS: return tv_guess_lemmas(request->subject);
    case TV_HINT_KIND_COUNT: break;
    }
    return (TvTerms){0};
}
