/* Walking and substituting. */
#ifndef TV_ENCODER_SEMANTICS_REWRITE_H
#define TV_ENCODER_SEMANTICS_REWRITE_H

#include "encoder/semantics/atom.h"

/* The same operation on each argument's image. */
typedef TvTerm (*TvRewriter)(void *state, TvTerm term);
TvTerm tv_map_arguments(TvTerm term, TvRewriter rewrite, void *state);

/* Replaces atoms or formulas, all at once. A variable's image must lie in the variable's range wherever the
 * result is relied on, since terms were simplified by that range. Bind everything before the first use. */
typedef struct {
    TvMap images;
    unsigned roles; /* of what is replaced */
} TvSubstitution;

static inline TvSubstitution tv_substitution(TvLogic *logic) {
    return (TvSubstitution){.images = {.arena = logic->arena}};
}

/* Binding a number, which is what a variable with one value is, does nothing. */
void tv_bind(TvSubstitution *substitution, TvTerm from, TvTerm to);
void tv_bind_all(TvSubstitution *substitution, TvTerms from, TvTerms to);
TvTerm tv_substitute(TvSubstitution *substitution, TvTerm term);
TvTerm tv_substituter(void *state, TvTerm term); /* the same, as a TvRewriter */
TvTerms tv_substitute_all(TvSubstitution *substitution, TvTerms terms);
TvTerm tv_replace(TvTerm term, TvTerm from, TvTerm to);

TvTerms tv_subterms(TvTerm term); /* those that have a symbol, each once and after its arguments */
TvTerms tv_symbols_in(TvTerm term, unsigned roles); /* variables and applications with one of the roles */
TvTerms tv_variables_in(TvTerm term, unsigned roles);
bool tv_mentions(TvTerm term, TvTerm part);

void tv_add_axiom(TvTerms variables, TvTerms triggers, TvTerm body);
TvTerm tv_instantiate(const TvAxiom *axiom, TvTerms values);

#endif
