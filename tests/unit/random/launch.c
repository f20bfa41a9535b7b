#include "tests/unit/random/launch.h"

enum { MOST_BLOCKS = 6 };

static int64_t scalar_within(TvDice *dice, TvBounds bounds) {
    int64_t value = tv_one_in(dice, 6) ? tv_edge_value(dice, 32) : tv_between(dice, -2, 12);
    if (bounds.high - bounds.low < 16)
        return tv_between(dice, bounds.low, bounds.high);
    return value < bounds.low ? bounds.low : value > bounds.high ? bounds.high : value;
}

static TvArgument matrix(TvDice *dice) {
    TvArgument argument = {.given = true, .rank = 2};
    int inner = !tv_one_in(dice, 4);
    for (int axis = 0; axis < 2; axis++) {
        argument.shape[axis] = tv_between(dice, 1, 9);
        argument.stride[axis] = tv_roll(dice, 6);
    }
    if (tv_one_in(dice, 5))
        return argument;
    argument.stride[inner] = TV_PICK(dice, int, 1, 1, 1, 2);
    argument.stride[!inner] = argument.stride[inner] * argument.shape[inner] + tv_one_in(dice, 3);
    return argument;
}

/* Rising by steps from `least` to `most`, or all over the place; perhaps shuffled or with a repeat. */
static TvArgument indices(TvDice *dice) {
    TvArgument argument = {.given = true, .rank = 1, .shape = {TV_PICK(dice, int, 2, 4, 7, 8, 32)}};
    argument.stride[0] = TV_PICK(dice, int, 1, 1, 2);
    int least = tv_roll(dice, 2), most = least + tv_roll(dice, 3), manner = tv_roll(dice, 6);
    int64_t value = TV_PICK(dice, int, 0, 0, 0, -1, 1, 2);
    for (int64_t i = 0; i < argument.shape[0]; i++, value += tv_between(dice, least, most))
        TV_PUSH(dice->arena, argument.values,
                (TvNumber){manner == 0                         ? tv_between(dice, -1, 7)
                           : manner == 1 && tv_one_in(dice, 3) ? tv_edge_value(dice, 32)
                                                               : value});
    TvNumber *values = argument.values.items;
    for (size_t i = 1; i < argument.values.count && manner == 2; i++) {
        int other = tv_roll(dice, i + 1);
        TvNumber moved = values[i];
        values[i] = values[other];
        values[other] = moved;
    }
    if (values && manner == 3)
        values[0] = values[1];
    return argument;
}

static void alias(TvDice *dice, TvArgument *arguments) {
    if (tv_one_in(dice, 3)) {
        arguments[TV_RANDOM_P].is_alias = true;
        arguments[TV_RANDOM_P].same_as.param = TV_RANDOM_X;
        return;
    }
    if (tv_one_in(dice, 3))
        arguments[TV_RANDOM_B].offset = tv_roll(dice, 5);
    else
        arguments[TV_RANDOM_B] = arguments[TV_RANDOM_A];
    arguments[TV_RANDOM_B].is_alias = true;
    arguments[TV_RANDOM_B].same_as.param = TV_RANDOM_A;
}

/* Blocks a power of two apart are those that wrap-around brings together. */
static void choose_blocks(TvDice *dice, TvBounds bounds, TvSample *sample) {
    sample->launch.grid[0] =
        tv_between(dice, bounds.low, bounds.high < MOST_BLOCKS ? bounds.high : MOST_BLOCKS);
    sample->launch.grid[1] = 1 + (bounds.high > MOST_BLOCKS && tv_one_in(dice, 4));
    if (bounds.high <= MOST_BLOCKS || !tv_one_in(dice, 3))
        return;
    sample->launch.grid[0] = bounds.high;
    TV_PUSH(dice->arena, sample->blocks, (TvBlock){{0}});
    for (int exponent = tv_roll(dice, 6); exponent < 24; exponent += 1 + tv_roll(dice, 6))
        TV_PUSH(dice->arena, sample->blocks, (TvBlock){{INT64_C(1) << exponent}});
    TV_PUSH(dice->arena, sample->blocks, (TvBlock){{bounds.high - 1}});
}

TvSample tv_random_launch(TvDice *dice, const TvRandomKernel *kernel, bool strays) {
    TvArgument *arguments = TV_NEW_ARRAY(dice->arena, TvArgument, TV_RANDOM_PARAMS);
    TvSample sample = {.launch = {{1, 1, 1}, .arguments = arguments}};
    TvBounds any = {INT32_MIN, INT32_MAX};
    choose_blocks(dice, strays && tv_one_in(dice, 3) ? (TvBounds){1, MOST_BLOCKS} : kernel->blocks, &sample);
    arguments[TV_RANDOM_A] = matrix(dice);
    arguments[TV_RANDOM_B] = tv_one_in(dice, 3) ? arguments[TV_RANDOM_A] : matrix(dice);
    arguments[TV_RANDOM_X] = indices(dice);
    arguments[TV_RANDOM_P] = (TvArgument){.given = true, .rank = 1, .shape = {4096}, .stride = {1}};
    arguments[TV_RANDOM_N].scalar.integer =
        scalar_within(dice, strays && tv_one_in(dice, 2) ? any : kernel->n);
    arguments[TV_RANDOM_M].scalar.integer =
        scalar_within(dice, strays && tv_one_in(dice, 2) ? any : kernel->m);
    arguments[TV_RANDOM_T].scalar.integer = kernel->margin.high;
    arguments[TV_RANDOM_N].given = arguments[TV_RANDOM_M].given = arguments[TV_RANDOM_T].given = true;
    if (kernel->may_alias && tv_one_in(dice, 2))
        alias(dice, arguments);
    return sample;
}
