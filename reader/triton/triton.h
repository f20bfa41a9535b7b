/* Triton's IR (TTIR) to ours. docs/triton.md has the rules. */
#ifndef TV_READER_TRITON_TRITON_H
#define TV_READER_TRITON_TRITON_H

#include "model/problem.h"
#include "reader/builder.h"

bool tv_is_ttir(const char *text);

/* The entries have the weakest ordering of any compiler. */
void tv_read_ttir(TvBuilder *builder, const char *text);

/* A copy of a Triton entry, with the tokens and lane orders that this compiler gives it. */
const TvFunction *tv_order_triton(TvArena *arena, const TvFunction *entry, TvCompiler compiler);

#endif
