/* The elementwise operations on integers and pointers, and what a dump promises of their results: `assume`
 * operations and no-wrap flags. Such an annotation holds only where its operation runs. */
#ifndef TV_ENCODER_SEMANTICS_INTEGER_H
#define TV_ENCODER_SEMANTICS_INTEGER_H

#include "encoder/semantics/footprint.h"

TvTerm tv_elementwise(TvEncoding *encoding, const TvOp *op, TvTerms lane); /* NULL where not modelled */

bool tv_is_annotated(const TvOp *op);
TvTerm tv_predicate_holds(const TvOp *assume, TvTerm value); /* true for a predicate that relates lanes */
TvTerm tv_annotation_at(TvEncoding *encoding, const TvOp *op, TvTerms lane); /* or something weaker */

/* All that the operation promises, at an arbitrary lane. NULL where that cannot be put. */
TvTerm tv_whole_annotation(TvEncoding *encoding, const TvOp *op);

#endif
