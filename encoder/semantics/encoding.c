#include "encoder/semantics/encoding.h"

#include <string.h>

#include "encoder/semantics/parameters.h"
#include "model/usage.h"

const char *tv_op_text(const TvEncoding *encoding, const TvOp *op) {
    TvSite site = tv_site(encoding->problem, op);
    return tv_format(encoding->arena, "%s at %s", site.name, tv_site_text(encoding->arena, &site));
}

TvPremise *tv_premise(TvEncoding *encoding, TvSource source, const char *text) {
    TV_EACH (left_out, encoding->options.left_out)
        if (!strcmp(*left_out, text))
            return NULL;
    TV_EACH (known, encoding->premises)
        if (!strcmp((*known)->assumption.text, text))
            return *known;
    TvPremise *premise = TV_NEW(encoding->arena, TvPremise);
    premise->assumption = (TvAssumption){.text = text, .source = source};
    TV_PUSH(encoding->arena, encoding->premises, premise);
    return premise;
}

void tv_assume(TvEncoding *encoding, TvPremise *premise, TvTerm fact) {
    if (!premise || tv_is_true(fact))
        return;
    TV_PUSH(encoding->arena, premise->facts, fact);
    tv_add_conjuncts(&encoding->launch_facts, fact);
}

void tv_assume_for_all(TvEncoding *encoding, TvPremise *premise, TvTerms variables, TvTerm fact) {
    if (!premise || tv_is_true(fact))
        return;
    TV_PUSH(encoding->arena, premise->facts, fact);
    tv_add_axiom(variables, (TvTerms){0}, fact);
}

static bool touches(const bool *is_linked, TvTerm term) {
    TvTerms symbols = tv_symbols_in(term, ~(unsigned)TV_ROLE_BOUND);
    TV_EACH (symbol, symbols)
        if (is_linked[(*symbol)->symbol->id])
            return true;
    return false;
}

static void link(bool *is_linked, TvTerm term) {
    TvTerms symbols = tv_symbols_in(term, ~(unsigned)TV_ROLE_BOUND);
    TV_EACH (found, symbols) {
        const TvSymbol *symbol = (*found)->symbol;
        bool is_new = !is_linked[symbol->id];
        is_linked[symbol->id] = true;
        if (is_new && symbol->defined_by)
            link(is_linked, symbol->defined_by);
    }
}

/* A fact that fixes a variable leaves no trace in later terms, so it is taken to be used. */
static bool fixes_a_variable(TvTerm fact) {
    TvTerms variables = tv_variables_in(fact, TV_ROLE_LAUNCH);
    TV_EACH (variable, variables)
        if ((*variable)->symbol->defined_by && !(*variable)->symbol->defined_by->roles)
            return true;
    return false;
}

void tv_use_premises_about(TvEncoding *encoding, TvTerms terms) {
    bool *is_linked = TV_NEW_ARRAY(encoding->arena, bool, encoding->logic->symbol_count + 1);
    TvMap followed = {.arena = encoding->arena};
    TV_EACH (term, terms)
        link(is_linked, *term);
    for (size_t count = SIZE_MAX; count != followed.count;) {
        count = followed.count;
        TV_EACH (premise, encoding->premises)
            TV_EACH (fact, (*premise)->facts) {
                bool is_followed = tv_lookup(&followed, *fact) != NULL;
                if (!is_followed && touches(is_linked, *fact)) {
                    is_followed = tv_insert(&followed, *fact);
                    link(is_linked, *fact);
                }
                (*premise)->is_used |= is_followed || fixes_a_variable(*fact);
            }
    }
}

void tv_remark(TvEncoding *encoding, const char *text) {
    TV_EACH (known, encoding->remarks)
        if (!strcmp(*known, text))
            return;
    TV_PUSH(encoding->arena, encoding->remarks, text);
}
