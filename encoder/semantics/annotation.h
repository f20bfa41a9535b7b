/* What a dump promises about values that it computes: `assume` operations and no-wrap flags. An annotation
 * holds only where its operation runs. One that a proof takes on trust is listed with its line. */
#ifndef TV_ENCODER_SEMANTICS_ANNOTATION_H
#define TV_ENCODER_SEMANTICS_ANNOTATION_H

#include "encoder/semantics/encoding.h"

bool tv_is_annotated(const TvOp *op);

/* What an `assume` says of one element; truth for a predicate that relates lanes. */
TvTerm tv_predicate_holds(const TvOp *assume, TvTerm bits);

/* All that the operation promises, at an arbitrary lane; not resolved. NULL where that cannot be put. */
TvTerm tv_whole_annotation(TvEncoding *encoding, const TvOp *op);
const char *tv_annotation_text(const TvEncoding *encoding, const TvOp *op);

/* What the operation says of one lane. */
TvTerm tv_annotation_at(TvEncoding *encoding, const TvOp *op, TvTerms lane);

#endif
