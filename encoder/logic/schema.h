/* Facts that hold for all values of some variables. The solver sees only instances, never a quantifier. */
#ifndef TV_ENCODER_LOGIC_SCHEMA_H
#define TV_ENCODER_LOGIC_SCHEMA_H

#include "encoder/logic/rewrite.h"

struct TvSchema {
    TvTerms variables;
    TvTerms triggers; /* applications whose arguments suggest values for the variables */
    TvTerm body;
};

/* The body holds for all values of the variables in their ranges. Without triggers, every application in
 * the body serves as one. */
void tv_add_schema(TvTerms variables, TvTerms triggers, TvTerm body);

const TvSchema *tv_substitute_in_schema(TvSubstitution *substitution, const TvSchema *schema);

/* Appends the instances that these applications suggest, up to a limit. */
void tv_suggest_instances(const TvSchema *schema, TvTerms applications, TvTerms *instances);

#endif
