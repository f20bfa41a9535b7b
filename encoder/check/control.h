/* What holds whenever an operation runs. */
#ifndef TV_ENCODER_CHECK_CONTROL_H
#define TV_ENCODER_CHECK_CONTROL_H

#include "encoder/semantics/encoding.h"

TvContext *tv_context_at(TvEncoding *encoding, const TvOp *op);
TvContext *tv_plain_context(TvEncoding *encoding, const TvOp *op);
bool tv_has_annotations(TvEncoding *encoding);
TvContext *tv_after_annotation(TvEncoding *encoding, TvContext *context, const TvOp *op, TvTerms lane);
TvContext *tv_after_lane_annotations(TvEncoding *encoding, TvContext *context, const TvOp *access,
                                     TvTerms lane);

#endif
