#include "tests/unit/random/launch.h"

#include "model/argument.h"
#include "tests/unit/random/vector.h"

enum { MOST_BLOCKS = 6, FLAGS = 16, ROW = 8 };

static int64_t scalar_within(TvDice *dice, TvBounds bounds) {
    int64_t value = tv_one_in(dice, 6) ? tv_edge_value(dice, 32) : tv_between(dice, -2, 12);
    if (bounds.high - bounds.low < 16)
        return tv_between(dice, bounds.low, bounds.high);
    return value < bounds.low ? bounds.low : value > bounds.high ? bounds.high : value;
}

static TvArgument matrix(TvDice *dice, const TvParam *param) {
    TvArgument argument = {.given = true, .rank = 2};
    int inner = !tv_one_in(dice, 4);
    for (int axis = 0; axis < 2; axis++) {
        argument.shape[axis] =
            param->shape[axis].is_fixed ? param->shape[axis].value : tv_between(dice, 1, 9);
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

static TvArgument vector(int64_t size, int64_t stride) {
    return (TvArgument){.given = true, .rank = 1, .shape = {size}, .stride = {stride}};
}

/* Zeros, or what an earlier launch may have left. */
static TvArgument flags(TvDice *dice) {
    TvArgument argument = vector(FLAGS, 1);
    bool is_dirty = tv_one_in(dice, 2);
    for (int i = 0; i < FLAGS; i++)
        TV_PUSH(dice->arena, argument.values, (TvNumber){is_dirty ? tv_between(dice, -1, 2) : 0});
    return argument;
}

static void place_at(TvArgument *argument, TvPlace place, int64_t offset) {
    argument->is_alias = true;
    argument->same_as = place;
    argument->offset = offset;
}

/* A list or a table. Its arrays are apart, or end to end in one buffer, or one lies in or after another. */
static TvArgument holder(TvDice *dice, size_t param, const TvArgument *arguments) {
    bool is_table = param == TV_RANDOM_Q;
    int count = is_table || !tv_one_in(dice, 4) ? MOST_BLOCKS : 2, layout = tv_roll(dice, 4);
    TvArgument argument = is_table ? vector(count, 1) : (TvArgument){.given = true};
    int64_t end = 0;
    for (int i = 0; i < count; i++) {
        TvArgument item = vector(is_table ? TV_FIXED_VECTOR_SIZE : tv_between(dice, 1, 9), 1);
        item.stride[0] += !is_table && tv_one_in(dice, 4);
        if (i && layout == 1)
            place_at(&item, (TvPlace){param, true, 0}, end);
        else if (i && layout == 2 && tv_one_in(dice, 2))
            place_at(&item, (TvPlace){param, true, 0}, tv_roll(dice, 3));
        else if (i == 1 && layout == 3 && tv_one_in(dice, 2))
            place_at(&item, (TvPlace){.param = TV_RANDOM_X},
                     tv_one_in(dice, 2) ? 0 : tv_element_span(&arguments[TV_RANDOM_X]));
        end += tv_element_span(&item);
        TV_PUSH(dice->arena, argument.items, item);
    }
    return argument;
}

/* Columns side by side, columns in turn, or rows below each other. Returns the offset of `second`. */
static int64_t cut_from_one_buffer(TvDice *dice, TvArgument *first, TvArgument *second) {
    int kind = tv_roll(dice, 4);
    if (first->shape[1] < ROW && tv_roll(dice, 3))
        second->shape[1] = ROW - first->shape[1];
    int64_t pitch = (int64_t)tv_max(first->shape[1] + second->shape[1], ROW) * (kind == 2 ? 2 : 1);
    first->stride[0] = second->stride[0] = pitch;
    first->stride[1] = second->stride[1] = kind == 2 ? 2 : 1;
    return kind == 2 ? 1 : kind == 3 ? first->shape[0] * pitch : first->shape[1];
}

static void alias(TvDice *dice, TvArgument *arguments) {
    TvArgument *a = &arguments[TV_RANDOM_A], *b = &arguments[TV_RANDOM_B];
    int64_t offset = 0;
    switch (tv_roll(dice, 8)) {
    case 0: place_at(&arguments[TV_RANDOM_P], (TvPlace){.param = TV_RANDOM_X}, 0); return;
    case 1: place_at(&arguments[TV_RANDOM_P], (TvPlace){.param = TV_RANDOM_F}, 0); return;
    case 2: offset = tv_roll(dice, 5); break;
    case 3:
    case 4: *b = *a; break;
    case 5: offset = -cut_from_one_buffer(dice, b, a); break;
    default: offset = cut_from_one_buffer(dice, a, b); break;
    }
    place_at(b, (TvPlace){.param = TV_RANDOM_A}, offset);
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

static void fit_grid_to_matrix(TvSample *sample) {
    TvArgument *arguments = sample->launch.arguments;
    const int64_t *shape = arguments[TV_RANDOM_A].shape;
    arguments[TV_RANDOM_N].scalar.integer = shape[0];
    arguments[TV_RANDOM_M].scalar.integer = shape[1];
    *sample = (TvSample){.launch = {{shape[0] * shape[1], 1, 1}, .arguments = arguments}};
}

TvSample tv_random_launch(TvDice *dice, const TvRandomKernel *kernel, const TvProblem *problem, bool strays) {
    TvArgument *arguments = TV_NEW_ARRAY(dice->arena, TvArgument, TV_RANDOM_PARAMS);
    TvSample sample = {.launch = {{1, 1, 1}, .arguments = arguments}};
    TvBounds any = {INT32_MIN, INT32_MAX};
    choose_blocks(dice, strays && tv_one_in(dice, 3) ? (TvBounds){1, MOST_BLOCKS} : kernel->blocks, &sample);
    arguments[TV_RANDOM_A] = matrix(dice, &problem->params.items[TV_RANDOM_A]);
    arguments[TV_RANDOM_B] =
        tv_one_in(dice, 3) ? arguments[TV_RANDOM_A] : matrix(dice, &problem->params.items[TV_RANDOM_B]);
    arguments[TV_RANDOM_X] = indices(dice);
    arguments[TV_RANDOM_P] = vector(4096, 1);
    arguments[TV_RANDOM_F] = flags(dice);
    arguments[TV_RANDOM_N].scalar.integer =
        scalar_within(dice, strays && tv_one_in(dice, 2) ? any : kernel->n);
    arguments[TV_RANDOM_M].scalar.integer =
        scalar_within(dice, strays && tv_one_in(dice, 2) ? any : kernel->m);
    arguments[TV_RANDOM_T].scalar.integer = kernel->margin.high;
    arguments[TV_RANDOM_N].given = arguments[TV_RANDOM_M].given = arguments[TV_RANDOM_T].given = true;
    sample.launch.grid[1] = kernel->has_second_axis ? 2 : sample.launch.grid[1];
    int64_t n = arguments[TV_RANDOM_N].scalar.integer;
    if (tv_has_feature(kernel->features, TV_WITH_SIZED_POINTER))
        arguments[TV_RANDOM_P] = vector((int64_t)tv_max(n, 1), 1);
    if (tv_has_feature(kernel->features, TV_WITH_GROUPED_ORDER))
        fit_grid_to_matrix(&sample);
    if (tv_has_feature(kernel->features, TV_WITH_LIST))
        arguments[TV_RANDOM_L] = holder(dice, TV_RANDOM_L, arguments);
    if (tv_has_feature(kernel->features, TV_WITH_TABLE))
        arguments[TV_RANDOM_Q] = holder(dice, TV_RANDOM_Q, arguments);
    if (kernel->may_alias && !tv_one_in(dice, 4))
        alias(dice, arguments);
    return sample;
}
