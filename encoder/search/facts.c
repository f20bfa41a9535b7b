#include "encoder/search/facts.h"

static void forget(TvContext *context) {
    context->rows = context->not_obvious = context->simplified[0] = context->simplified[1] =
        (TvMap){.arena = context->logic->arena};
}

TvContext *tv_context_new(TvLogic *logic) {
    TvContext *context = TV_NEW(logic->arena, TvContext);
    context->logic = logic;
    context->known = context->children = context->unproved = (TvMap){.arena = logic->arena};
    forget(context);
    return context;
}

TvContext *tv_context_child(const TvContext *parent) {
    TvContext *context = tv_context_new(parent->logic);
    context->parent = parent;
    context->is_impossible = parent->is_impossible;
    context->facts = parent->facts;
    context->facts.capacity = 0; /* so that the first push copies */
    return context;
}

void tv_add_fact(TvContext *context, TvTerm formula, TvFactKind kind) {
    if (formula->kind == TV_TERM_AND) {
        TV_EACH (part, tv_arguments(formula))
            tv_add_fact(context, *part, kind);
        return;
    }
    TV_EACH (fact, context->facts)
        if (fact->formula == formula)
            return;
    if (tv_is_false(formula) || tv_is_known(context, tv_not(formula)))
        context->is_impossible = true;
    tv_insert(&context->known, formula);
    TV_PUSH(context->logic->arena, context->facts, (TvFact){formula, kind});
    forget(context);
}

bool tv_is_known(const TvContext *context, TvTerm formula) {
    for (; context; context = context->parent)
        if (tv_lookup(&context->known, formula))
            return true;
    return tv_is_true(formula);
}

TvTerms tv_facts_of_kind(const TvContext *context, TvFactKind kind) {
    TvTerms formulas = {0};
    TV_EACH (fact, context->facts)
        if (fact->kind == kind)
            TV_PUSH(context->logic->arena, formulas, fact->formula);
    return formulas;
}

TvTerms tv_facts_about(const TvContext *context, TvTerms formulas) {
    TvTerms about = {0}, symbols = tv_symbols_in(tv_all(context->logic, formulas), ~0U);
    tv_terms_append(context->logic->arena, &about, formulas);
    TV_EACH (fact, context->facts) {
        TvTerms own = tv_symbols_in(fact->formula, ~0U);
        bool is_about = fact->kind != TV_FACT_DERIVED;
        TV_EACH (symbol, own)
            is_about = is_about && tv_terms_contain(symbols, *symbol);
        if (is_about)
            tv_add_conjuncts(&about, fact->formula);
    }
    return about;
}
