/* Random integers, made by every operation that the prover models. */
#ifndef TV_TESTS_RANDOM_EXPRESSION_H
#define TV_TESTS_RANDOM_EXPRESSION_H

#include "tests/unit/random/draft.h"

TvOperand tv_random_integer(TvKernelDraft *draft, TvOperandType form, int depth);
TvOperand tv_random_truth(TvKernelDraft *draft, TvOperandType form, int depth);

/* A function of the value that is one-to-one, or nearly. */
TvOperand tv_scrambled(TvKernelDraft *draft, TvOperand value);

/* Elements of the array `x`. */
TvOperand tv_load_indices(TvKernelDraft *draft, TvOperand positions);

/* 2, 1 or 0, as the margin is 0, 1 or more. */
TvOperand tv_excess(TvKernelDraft *draft);

/* One that never continues, or has at most one iteration. */
TvOpenRegion tv_open_degenerate_loop(TvKernelDraft *draft, TvOperands initial);

/* One with few passes in a small launch. It carries one or two values. */
TvOpenRegion tv_open_random_loop(TvKernelDraft *draft, TvOperands initial);

#endif
