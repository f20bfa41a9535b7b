/* Litmus programs: two or three blocks, each a few scalar accesses to cells that start at zero. */
#ifndef TV_TESTS_LITMUS_PROGRAM_H
#define TV_TESTS_LITMUS_PROGRAM_H

#include "model/ir.h"

enum { TV_CELLS = 3, TV_MAX_BLOCKS = 3, TV_MAX_PER_BLOCK = 6, TV_MAX_INSTRUCTIONS = 12 };

typedef enum { TV_LOAD, TV_STORE, TV_ADD, TV_EXCHANGE, TV_CAS, TV_ACTION_COUNT } TvAction;

/* A guarded instruction runs only if an earlier read of its block ran and found, or did not find, a value. */
typedef enum { TV_ALWAYS, TV_IF_EQUAL, TV_IF_DIFFERENT, TV_TEST_COUNT } TvTest;

/* Instructions name each other by their position in the block. */
typedef struct {
    TvAction action;
    int cell, operand;
    int expected; /* by a compare-and-swap, or by a spin */
    bool spins;   /* a load or compare-and-swap that repeats until it finds `expected` */
    TvOrdering ordering;
    TvScope scope;
    unsigned tokens; /* a bit for each earlier instruction that it waits for */
    TvTest test;
    int tested, against;
    bool is_masked; /* the guard is a mask, not a branch */
} TvInstruction;

typedef struct {
    TvInstruction code[TV_MAX_PER_BLOCK];
    int length;
} TvLitmusBlock;

typedef struct {
    TvLitmusBlock blocks[TV_MAX_BLOCKS];
    int count;
} TvLitmus;

static inline bool tv_action_reads(TvAction action) {
    return action != TV_STORE;
}

/* The instructions in the history of this one's input token, as bits. */
unsigned tv_token_history(const TvLitmusBlock *block, int position);

/* generate.c */

/* The race-free protocols that most programs are mutations of; false past the last. */
bool tv_litmus_shape(size_t number, TvLitmus *program);
TvLitmus tv_generate_litmus(uint64_t seed);

/* Every program that differs in one weaker ordering, one narrower scope or one token less. */
typedef TV_LIST(TvLitmus) TvLitmusList;
TvLitmusList tv_litmus_weakenings(TvArena *arena, const TvLitmus *program);

/* enumerate.c */

/* Whether some execution that model/tileir.cat allows has a data race. */
bool tv_some_execution_races(const TvLitmus *program);

/* kernel.c and herd.c */

const char *tv_litmus_kernel(TvArena *arena, const TvLitmus *program);
const char *tv_litmus_contract(TvArena *arena, const TvLitmus *program);
const char *tv_litmus_for_herd(TvArena *arena, const TvLitmus *program, const char *name);

#endif
