#include "tests/unit/random/dice.h"

/* SplitMix64. */
static uint64_t next_bits(TvDice *dice) {
    uint64_t bits = dice->state += UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return bits ^ bits >> 31;
}

int tv_roll(TvDice *dice, size_t count) {
    if (dice->is_replay)
        return dice->played < dice->choices.count ? (int)(dice->choices.items[dice->played++] % count) : 0;
    uint32_t choice = (uint32_t)(next_bits(dice) % count);
    TV_PUSH(dice->arena, dice->choices, choice);
    return (int)choice;
}

int64_t tv_edge_value(TvDice *dice, int bits) {
    int exponent = tv_one_in(dice, 2) ? tv_roll(dice, (size_t)bits) : bits - 1;
    uint64_t value = (UINT64_C(1) << exponent) + (uint64_t)tv_between(dice, -2, 1);
    value = tv_one_in(dice, 3) ? -value : value;
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}
