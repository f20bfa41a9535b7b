/* The part of token order that needs no formula: operations of which every earlier execution is waited for.
 * One analysis serves all pairs, where token.c follows the tokens anew for each. */
#ifndef TV_ENCODER_CHECK_CHAIN_H
#define TV_ENCODER_CHECK_CHAIN_H

#include "model/ir.h"

typedef struct TvChains TvChains;

const TvChains *tv_find_chains(TvArena *arena, const TvFunction *function);

/* Only if, of any two executions of these accesses in one block, the later waits for the earlier. */
bool tv_are_chained(const TvChains *chains, const TvOp *a, const TvOp *b);

#endif
