/* The parameters as symbols, laid out in slots as model/problem.h says, and the geometry of arrays. */
#ifndef TV_ENCODER_SEMANTICS_PARAMETERS_H
#define TV_ENCODER_SEMANTICS_PARAMETERS_H

#include "encoder/semantics/encoding.h"

void tv_declare_parameters(TvEncoding *encoding);
TvTerm tv_slot_term(const TvEncoding *encoding, size_t slot); /* NULL for a float */
void tv_substitute_in_array(TvSubstitution *substitution, TvArray *array);
TvArray tv_array_in_list(const TvParameter *list, TvTerm index);

/* `len` of a list or a pointer, or with `entry` of that entry of a table. Only while the launch is encoded.
 */
TvTerm tv_length_of(TvEncoding *encoding, size_t position, TvTerm entry);

/* How many elements the allocation holds, where that is known without an array; else NULL. */
TvTerm tv_elements_at(const TvEncoding *encoding, TvTerm origin);

TvTerm tv_has_elements(const TvArray *array, TvLogic *logic);
TvTerm tv_is_inside(const TvArray *array, TvTerms coordinates, TvLogic *logic);
TvTerm tv_span(const TvArray *array, TvLogic *logic); /* first to last element, if there are any */

/* The product of the sizes from this axis on; NULL where that is too large a term. */
TvTerm tv_size_from(const TvArray *array, size_t axis, TvLogic *logic);

/* Row-major with no gaps, on each axis for which tv_size_from gives the stride. Unless `strictly`, a stride
 * that reaches no element may be anything. */
TvTerm tv_is_row_major(const TvArray *array, bool strictly, TvLogic *logic);

#endif
