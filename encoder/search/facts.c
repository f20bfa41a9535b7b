#include "encoder/search/facts.h"

static void forget(TvFacts *facts) {
    facts->rows = facts->not_obvious = facts->simplified[0] = facts->simplified[1] =
        (TvMap){.arena = facts->logic->arena};
}

TvFacts *tv_facts_child(const TvFacts *parent, TvContext *context) {
    TvFacts *facts = TV_NEW(context->encoding->arena, TvFacts);
    *facts = (TvFacts){context->encoding->logic, context, parent,
                       .is_impossible = parent && parent->is_impossible};
    facts->known = facts->unproved = facts->equals = (TvMap){.arena = facts->logic->arena};
    forget(facts);
    if (parent)
        facts->list = parent->list;
    facts->list.capacity = 0; /* so that the first push copies */
    return facts;
}

void tv_add_fact(TvFacts *facts, TvTerm formula, TvFactKind kind) {
    if (formula->kind == TV_TERM_AND) {
        TV_EACH (part, tv_arguments(formula))
            tv_add_fact(facts, *part, kind);
        return;
    }
    TV_EACH (fact, facts->list)
        if (fact->formula == formula)
            return;
    if (tv_is_false(formula) || tv_is_known(facts, tv_not(formula))) {
        tv_note_clash(facts->context, formula);
        facts->is_impossible = true;
    }
    tv_insert(&facts->known, formula);
    TV_PUSH(facts->logic->arena, facts->list, (TvFact){formula, kind});
    forget(facts);
}

bool tv_is_known(const TvFacts *facts, TvTerm formula) {
    for (; facts; facts = facts->parent)
        if (tv_lookup(&facts->known, formula))
            return true;
    return tv_is_true(formula);
}

TvTerms tv_facts_of_kind(const TvFacts *facts, TvFactKind kind) {
    TvTerms formulas = {0};
    TV_EACH (fact, facts->list)
        if (fact->kind == kind)
            TV_PUSH(facts->logic->arena, formulas, fact->formula);
    return formulas;
}

TvTerms tv_facts_about(const TvFacts *facts, TvTerms formulas) {
    TvTerms about = {0}, symbols = tv_symbols_in(tv_all(facts->logic, formulas), ~0U);
    tv_terms_append(facts->logic->arena, &about, formulas);
    TV_EACH (fact, facts->list) {
        TvTerms own = tv_symbols_in(fact->formula, ~0U);
        bool is_about = fact->kind != TV_FACT_DERIVED;
        TV_EACH (symbol, own)
            is_about = is_about && tv_terms_contain(symbols, *symbol);
        if (is_about)
            tv_add_conjuncts(&about, fact->formula);
    }
    return about;
}
