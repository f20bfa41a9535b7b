/* The launch as symbols and facts: the parameters, the grid, the defaults and the contract. */
#ifndef TV_ENCODER_SEMANTICS_PARAMETERS_H
#define TV_ENCODER_SEMANTICS_PARAMETERS_H

#include "encoder/semantics/encoding.h"

void tv_declare_parameters(TvEncoding *encoding);
void tv_substitute_in_array(TvSubstitution *substitution, TvArray *array);

/* What the entry receives in a slot; NULL for a float. */
TvTerm tv_slot_term(const TvEncoding *encoding, size_t slot);

TvArray tv_array_in_list(const TvParameter *list, TvTerm index);

/* A new unknown address. */
TvSymbol *tv_new_origin(TvEncoding *encoding, TvOrigin allocation, const char *key);

/* `len` of a list or a pointer, or with `entry` of that entry of a table. Only while the launch is being
 * encoded. */
TvTerm tv_length_of(TvEncoding *encoding, size_t position, TvTerm entry);

/* How many elements the allocation holds, where that is known without an array; else NULL. */
TvTerm tv_elements_at(const TvEncoding *encoding, TvTerm origin);

#endif
