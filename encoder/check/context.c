#include "encoder/check/context.h"

#include "encoder/check/smt.h"

#include "base/error.h"

TvTerms tv_ask(TvEncoding *encoding, TvRequest request) {
    uintptr_t *key = TV_NEW_ARRAY(encoding->arena, uintptr_t, request.key.count + 2);
    key[0] = (uintptr_t)request.context;
    key[1] = request.kind;
    for (size_t i = 0; i < request.key.count; i++)
        key[2 + i] = request.key.items[i]->id;
    void **answer = tv_map_place(&encoding->answers, key, (request.key.count + 2) * sizeof *key);
    if (!*answer) {
        TvTerms *copy = TV_NEW(encoding->arena, TvTerms);
        tv_terms_append(encoding->arena, copy, encoding->options.hinter(&request));
        copy->capacity = 0;
        TV_EACH (term, *copy)
            TV_REQUIRE((*term)->logic == encoding->logic);
        *answer = *answer ? *answer : copy;
    }
    return *(TvTerms *)*answer;
}

static TvTerms ask_about(TvContext *context, TvHintKind kind, TvTerm term) {
    return tv_ask(context->encoding, (TvRequest){context, kind, TV_TERMS(term), NULL});
}

static void learn(TvContext *context, TvTerm formula) {
    context->is_impossible |= tv_is_false(formula);
    tv_insert(&context->known, formula);
    for (size_t i = 0; formula->kind == TV_TERM_AND && i < formula->count; i++)
        tv_insert(&context->known, formula->arguments[i]);
}

TvContext *tv_new_context(TvEncoding *encoding, TvContext *parent, TvTerm assumption) {
    TV_REQUIRE(tv_is_formula(assumption));
    const TvMap empty = {.arena = encoding->arena};
    TvContext *context = TV_NEW(encoding->arena, TvContext);
    *context = (TvContext){encoding, parent, assumption, false, empty, empty, empty, NULL};
    learn(context, assumption);
    return context;
}

TvContext *tv_assuming(TvContext *parent, TvTerm formula) {
    if (!tv_is_true(formula) && !tv_lookup(&parent->children, formula))
        tv_store(&parent->children, formula, tv_new_context(parent->encoding, parent, formula));
    return tv_is_true(formula) ? parent : (TvContext *)tv_lookup(&parent->children, formula);
}

static bool all_hold(TvContext *context, TvTerms formulas) {
    TV_EACH (formula, formulas)
        if (!tv_holds(context, *formula))
            return false;
    return true;
}

/* A step's premises are proved before its conclusion is known, so no proof can run in a circle. */
static void take_step(TvContext *context, TvTerms step) {
    TvLogic *logic = context->encoding->logic;
    const TvSequent inference = tv_infer(step);
    const TvInt rule = inference.conclusion ? step.items[0]->constant : 0;
    bool is_valid = inference.conclusion && all_hold(context, inference.premises);
    if (is_valid && rule == TV_BY_CONTRADICTION)
        is_valid = tv_holds(tv_assuming(context, tv_not(inference.conclusion)), logic->falsehood);
    if (is_valid && (rule == TV_BY_SOLVER || rule == TV_BY_BITS))
        is_valid = tv_is_unsatisfiable(
            tv_and(tv_all(logic, inference.premises), tv_not(inference.conclusion)), rule == TV_BY_BITS);
    if (is_valid)
        learn(context, inference.conclusion);
    context->encoding->rejected_steps += !is_valid;
}

static bool is_known(const TvContext *context, TvTerm formula) {
    while (context && !context->is_impossible && !tv_lookup(&context->known, formula))
        context = context->parent;
    return context != NULL;
}

bool tv_holds(TvContext *context, TvTerm formula) {
    TV_REQUIRE(tv_is_formula(formula));
    if ((formula->kind == TV_TERM_NOT_NEGATIVE && formula->arguments[0]->range.low >= 0) ||
        is_known(context, formula))
        return true;
    if (formula->kind == TV_TERM_AND)
        return all_hold(context, tv_arguments(formula));
    for (TvContext *owner = context; owner; owner = owner->parent) {
        TvTerms step =
            context->encoding->options.hinter(&(TvRequest){owner, TV_HINT_STEP, TV_TERMS(formula), NULL});
        if (step.count && tv_insert(&owner->tried, formula))
            take_step(owner, step);
        if (step.count && is_known(context, formula))
            return true;
    }
    return !tv_is_false(formula) && tv_holds(context, formula->logic->falsehood);
}

bool tv_proves(TvContext *context, TvHintKind kind, TvTerm formula, const void *subject) {
    const TvRequest request = {context, kind, TV_TERMS(formula), subject};
    return tv_is_true(formula) || (tv_ask(context->encoding, request).count && tv_holds(context, formula));
}

/* A replacement brings in no variable and no application, which whoever uses the term could capture. */
static TvTerm rewritten(TvContext *context, TvHintKind kind, TvTerm term) {
    TvTerms pairs = term->roles ? ask_about(context, kind, term) : (TvTerms){0};
    for (size_t i = 1; i < pairs.count; i += 2) {
        const TvTerms symbols = tv_symbols_in(pairs.items[i], ~0U);
        TV_EACH (symbol, symbols)
            if (!tv_mentions(pairs.items[i - 1], *symbol))
                return term;
    }
    TvRewriting rewriting = tv_rewriting(term->logic, pairs);
    return pairs.count && all_hold(context, tv_equalities(term->logic, pairs)) ? tv_rewrite(&rewriting, term)
                                                                               : term;
}

TvTerm tv_simplify(TvContext *context, TvTerm term) {
    return rewritten(context, TV_HINT_REWRITES, term);
}

TvTerm tv_simplify_quickly(TvContext *context, TvTerm term) {
    return rewritten(context, TV_HINT_QUICK_REWRITES, term);
}

TvTerms tv_facts_in(TvContext *context, TvHintKind kind, TvTerm occasion) {
    TvTerms facts = ask_about(context, kind, occasion ? occasion : context->assumption);
    return tv_has_sorts(facts, "", "f") && all_hold(context, facts) ? facts : (TvTerms){0};
}

TvRange tv_proved_range(TvContext *context, TvTerm term) {
    const TvTerms bounds = ask_about(context, TV_HINT_RANGE, term);
    const TvRange range = tv_has_sorts(bounds, "nn", NULL)
                              ? (TvRange){bounds.items[0]->constant, bounds.items[1]->constant}
                              : term->range;
    return tv_range_within(range, term->range) && tv_holds(context, tv_in_range(term, range)) ? range
                                                                                              : term->range;
}

TvTerm tv_upper_bound(TvContext *context, TvTerm term) {
    TvTerms bound = ask_about(context, TV_HINT_BOUND, term);
    const bool is_uniform =
        tv_has_sorts(bound, "i", NULL) && !(bound.items[0]->roles & ~(unsigned)TV_ROLE_LAUNCH);
    return is_uniform && tv_entails(context, tv_at_most(term, bound.items[0])) ? bound.items[0] : NULL;
}

TvContext *tv_context_of_question(TvEncoding *encoding, TvQuestion question, TvTerm formula) {
    TvTerm all =
        tv_and(tv_all(encoding->logic, question.formulas), tv_all(encoding->logic, question.consequences));
    return tv_assuming(encoding->launch, tv_and(all, formula));
}

bool tv_has_refutation(TvEncoding *encoding, TvQuestion question, TvTerm formula) {
    return tv_holds(tv_context_of_question(encoding, question, formula), encoding->logic->falsehood);
}

bool tv_finds_refutation(TvEncoding *encoding, TvQuestion question, TvHintKind kind) {
    TvContext *context = tv_context_of_question(encoding, question, encoding->logic->truth);
    return tv_proves(context, kind, encoding->logic->falsehood, &question);
}
