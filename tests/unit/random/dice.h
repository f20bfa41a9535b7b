/* Seeded choices that can be played again. A choice of 0 is the plainest, so a case shrinks as they do. */
#ifndef TV_TESTS_RANDOM_DICE_H
#define TV_TESTS_RANDOM_DICE_H

#include "base/arena.h"

typedef TV_LIST(uint32_t) TvChoices;

typedef struct {
    TvArena *arena;
    uint64_t state;
    TvChoices choices;
    size_t played;
    bool is_replay; /* of `choices`, and then of zeros */
} TvDice;

static inline TvDice tv_dice(TvArena *arena, uint64_t seed) {
    return (TvDice){.arena = arena, .state = seed};
}

/* From 0 to count - 1. */
int tv_roll(TvDice *dice, size_t count);

static inline int64_t tv_between(TvDice *dice, int64_t low, int64_t high) {
    return low + tv_roll(dice, (size_t)(high - low + 1));
}

static inline bool tv_one_in(TvDice *dice, int odds) {
    return tv_roll(dice, (size_t)odds) == odds - 1;
}

/* A signed value of that width, at or beside a power of two or its negative. */
int64_t tv_edge_value(TvDice *dice, int bits);

#define TV_PICK(dice, Type, ...) ((Type[]){__VA_ARGS__})[tv_roll(dice, TV_COUNT_OF(((Type[]){__VA_ARGS__})))]
#define TV_PICK_WORD(dice, ...) TV_PICK(dice, const char *, __VA_ARGS__)

#endif
