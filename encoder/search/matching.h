/* Chooses instances of axioms. The solver never sees a quantifier. */
#ifndef TV_ENCODER_SEARCH_MATCHING_H
#define TV_ENCODER_SEARCH_MATCHING_H

#include "encoder/semantics/term.h"

/* Appends the instances that these applications suggest, up to a limit. */
void tv_suggest_instances(const TvAxiom *axiom, TvTerms applications, TvTerms *instances);

#endif
