/* What `infer` and `capture` have in common. */
#ifndef TV_CLI_INFERENCE_H
#define TV_CLI_INFERENCE_H

#include "encoder/infer/infer.h"
#include "reader/draft.h"

TvInferOptions tv_infer_options(bool is_traced);

bool tv_gate_passes(TvArena *arena, const TvProblem *problem, const TvInferOptions *options);

bool tv_set_observed(TvDraft *draft, TvAmendments parts);

const char *tv_why_not_proved(const TvInference *inference);

#endif
