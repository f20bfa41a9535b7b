#include "tests/unit/random/kernel.h"

#include <string.h>

#include "base/error.h"
#include "model/launch.h"
#include "tests/unit/random/access.h"
#include "tests/unit/random/expression.h"
#include "tests/unit/random/families.h"
#include "tests/unit/random/vector.h"

static const TvBounds ANY_SCALAR = {INT32_MIN, INT32_MAX};

typedef struct {
    TvKernelDraft draft;
    TvRandomKernel kernel;
    TvText contract;
} Author;

typedef TvOperand (*Statement)(TvKernelDraft *draft, TvOperand token);

static TvOperand new_token(TvKernelDraft *draft) {
    return tv_emit(draft, TV_TOKEN, "make_token : token");
}

static TvOperandType random_tile(TvKernelDraft *draft, int bits) {
    return tv_random_form(draft, bits, TV_PICK(draft->dice, int, 1, 1, 2, 4, 8, 16));
}

static void maybe_return(TvKernelDraft *draft) {
    if (tv_one_in(draft->dice, 8))
        tv_return_if(draft, tv_random_truth(draft, TV_INDEX, 1));
}

/* Puts the statement in up to `depth` branches and loops, which pass its token on and may carry a number. */
static TvOperand nested(TvKernelDraft *draft, Statement statement, TvOperand token, int depth) {
    maybe_return(draft);
    int kind = depth ? tv_roll(draft->dice, 4) : 0;
    if (kind < 2)
        return statement(draft, token);
    if (kind == 2) {
        TvOpenRegion frame = tv_open_if(draft, tv_random_truth(draft, TV_INDEX, 1), tv_just(token));
        tv_open_else(draft, &frame, tv_just(nested(draft, statement, token, depth - 1)));
        return tv_close_if(draft, &frame, tv_just(token)).items[0];
    }
    TvOpenRegion frame =
        tv_open_random_loop(draft, (TvOperands){{token, tv_random_integer(draft, TV_INDEX, 0)}, 2});
    TvOperands next = frame.carried;
    const char *operation = TV_PICK_WORD(draft->dice, "addi", "addi", "subi", "xori", "muli");
    next.items[1] = tv_binary(draft, operation, next.items[1], tv_random_integer(draft, TV_INDEX, 1));
    if (tv_one_in(draft->dice, 4))
        tv_leave_pass_if(draft, &frame, tv_random_truth(draft, TV_INDEX, 0), next);
    next.items[0] = nested(draft, statement, next.items[0], depth - 1);
    return tv_close_loop(draft, &frame, next).items[0];
}

static TvOperand at_instance(TvKernelDraft *draft, TvOperand mask, TvOperand coordinate, int count) {
    if (!tv_one_in(draft->dice, 2))
        return mask;
    TvOperand chosen = tv_splat(draft, coordinate.form, tv_roll(draft->dice, (size_t)count));
    return tv_binary(draft, "andi", mask, tv_compare(draft, "equal", "signed", coordinate, chosen));
}

/* Races exactly where some value reaches the margin, so the prover must bound that value exactly. */
static TvOperand probe(TvKernelDraft *draft, TvOperand token) {
    TvOperandType form = random_tile(draft, 32);
    int bits = TV_PICK(draft->dice, int, 32, 32, 8, 64);
    TvOperand value = tv_fit(
        draft, tv_random_integer(draft, tv_with_bits(form, bits), (int)tv_between(draft->dice, 1, 4)), form);
    if (tv_one_in(draft->dice, 2))
        value = tv_with_number(draft, "xori", value, -1);
    TvOperand mask = tv_compare(draft, "greater_than_or_equal", "signed", value, TV_MARGIN);
    mask = at_instance(draft, mask, TV_BLOCK, 3);
    mask = at_instance(draft, mask, tv_lane_numbers(draft, form), tv_lanes(form));
    TvOperand pointers = tv_point_at(draft, "%p", tv_splat(draft, form, 0), 32);
    tv_access_pointers(draft, TV_WEAK_STORE(NULL), pointers, mask);
    return tv_access_pointers(draft, TV_WEAK_STORE(token.name), pointers, mask);
}

static TvOperand maybe_mask(TvKernelDraft *draft, TvOperandType form) {
    return tv_one_in(draft->dice, 3) ? tv_random_truth(draft, form, 1) : TV_NO_MASK;
}

/* Each block has a stretch as long as the margin, and stores at random offsets from its start. */
static TvOperand stretch(TvKernelDraft *draft, TvOperand token) {
    TvOperandType form = random_tile(draft, 32);
    TvOperand offsets = tv_random_integer(draft, form, (int)tv_between(draft->dice, 2, 3));
    offsets = tv_binary(draft, "addi", offsets, tv_binary(draft, "muli", TV_BLOCK, TV_MARGIN));
    TvOperand pointers = tv_point_at(draft, "%p", offsets, TV_PICK(draft->dice, int, 32, 32, 32, 8, 64));
    return tv_access_pointers(draft, TV_BLOCK_STORE(token.name), pointers, maybe_mask(draft, offsets.form));
}

/* A number for each block, pass and lane, which repeats if a radix is too small. */
static TvOperand position(TvKernelDraft *draft, TvOperandType form) {
    TvOperand row = tv_one_in(draft->dice, 4) ? tv_scrambled(draft, TV_BLOCK) : TV_BLOCK;
    TvOperand radix = tv_one_in(draft->dice, 3) ? TV_MARGIN : tv_splat(draft, TV_INDEX, tv_lanes(form));
    row = tv_binary(draft, "muli", row, radix);
    return tv_binary(draft, "addi", tv_lane_numbers(draft, form), row);
}

static TvOperand scatter(TvKernelDraft *draft, TvOperand token) {
    TvOperand offsets = position(draft, random_tile(draft, 32));
    for (int count = tv_roll(draft->dice, 3); count >= 0; count--)
        offsets = tv_scrambled(draft, offsets);
    TvOperand pointers = tv_point_at(draft, "%p", offsets, 32);
    return tv_access_pointers(draft, TV_WEAK_STORE(token.name), pointers, maybe_mask(draft, offsets.form));
}

/* Through `x`: as a permutation, or as the ends of ranges. It may be written too. */
static TvOperand indirect(TvKernelDraft *draft, TvOperand token) {
    if (tv_one_in(draft->dice, 6)) {
        TvOperand at =
            tv_binary(draft, "muli", tv_binary(draft, "addi", TV_BLOCK, TV_MARGIN), tv_named("%xs"));
        tv_access_pointers(draft, TV_WEAK_STORE(NULL), tv_point_at(draft, "%x", at, 32), TV_NO_MASK);
    }
    TvOperandType form = random_tile(draft, 32);
    bool is_range = tv_one_in(draft->dice, 2);
    TvOperand offsets = tv_load_indices(draft, is_range ? TV_BLOCK : position(draft, form)),
              mask = TV_NO_MASK;
    if (is_range) {
        TvOperand end = tv_load_indices(draft, tv_with_number(draft, "addi", TV_BLOCK, 1));
        end = tv_one_in(draft->dice, 2)
                  ? tv_binary(draft, "subi", tv_with_number(draft, "addi", end, 2), TV_MARGIN)
                  : end;
        offsets = tv_binary(draft, "addi", tv_lane_numbers(draft, form), offsets);
        mask = tv_compare(draft, "less_than", "signed", offsets, end);
    } else if (!tv_one_in(draft->dice, 5)) {
        mask = tv_compare(draft, "greater_than_or_equal", "signed", offsets,
                          tv_splat(draft, form, tv_roll(draft->dice, 2)));
    }
    offsets = tv_one_in(draft->dice, 3) ? tv_scrambled(draft, offsets) : offsets;
    return tv_access_pointers(draft, TV_WEAK_STORE(token.name), tv_point_at(draft, "%p", offsets, 32), mask);
}

static TvOperand tiles(TvKernelDraft *draft, TvOperand token) {
    TvOperand index[2] = {TV_BLOCK, tv_named("%y")};
    if (tv_one_in(draft->dice, 3)) {
        TvOperand divisor = tv_one_in(draft->dice, 2) ? tv_named("%n") : tv_splat(draft, TV_INDEX, 2);
        index[0] = tv_binary(draft, "divi signed", TV_BLOCK, divisor);
        index[1] = tv_binary(draft, "remi signed", TV_BLOCK, divisor);
    }
    for (int count = tv_roll(draft->dice, 3); count >= 0; count--) {
        TvOperand moved[2] = {index[0], index[1]};
        int axis = tv_roll(draft->dice, 2);
        if (tv_one_in(draft->dice, 3))
            moved[axis] = tv_binary(draft, "addi", moved[axis], TV_MARGIN);
        else if (tv_one_in(draft->dice, 6))
            moved[axis] = tv_random_integer(draft, TV_INDEX, 1);
        TvManner manner = count ? tv_random_manner(draft, token.name) : TV_WEAK_STORE(token.name);
        token = tv_access_matrix(draft, manner, TV_PICK_WORD(draft->dice, "a", "a", "a", "b", "p"), moved);
    }
    return token;
}

/* Usually the latest, so that few links of the chain are missing. */
static TvOperand some_token(TvKernelDraft *draft, TvOperand latest) {
    for (size_t i = tv_one_in(draft->dice, 7) ? draft->scope.count : 0; i-- > 0;) {
        TvOperand older = draft->scope.items[i];
        if (!older.form.bits && tv_one_in(draft->dice, 2))
            return tv_one_in(draft->dice, 3)
                       ? tv_emit(draft, TV_TOKEN, "join_tokens %s, %s : token", older.name, latest.name)
                       : older;
    }
    return latest;
}

static TvOperand chain(TvKernelDraft *draft, TvOperand token, int depth);

static TvOperand chain_condition(TvKernelDraft *draft) {
    return tv_one_in(draft->dice, 2) ? tv_compare(draft, "greater_than_or_equal", "signed",
                                                  tv_random_integer(draft, TV_INDEX, 0), TV_MARGIN)
                                     : tv_random_truth(draft, TV_INDEX, 0);
}

static TvOperands two_tokens(TvKernelDraft *draft, TvOperand latest, TvOperand other) {
    latest = some_token(draft, latest);
    return tv_one_in(draft->dice, 8) ? (TvOperands){{other, latest}, 2}
                                     : (TvOperands){{latest, tv_one_in(draft->dice, 2) ? latest : other}, 2};
}

static TvOperand chain_loop(TvKernelDraft *draft, TvOperand token, int depth) {
    TvOpenRegion frame = tv_open_random_loop(draft, two_tokens(draft, token, token));
    token = chain(draft, frame.carried.items[tv_one_in(draft->dice, 6)], depth);
    if (tv_one_in(draft->dice, 3)) {
        TvOperand condition = chain_condition(draft);
        tv_leave_pass_if(draft, &frame, condition, two_tokens(draft, token, frame.carried.items[0]));
        token = chain(draft, token, 0);
    }
    return tv_close_loop(draft, &frame, two_tokens(draft, token, frame.carried.items[0])).items[0];
}

static TvOperand chain_link(TvKernelDraft *draft, TvOperand token, int depth) {
    int kind = depth ? tv_roll(draft->dice, 4) : 0;
    if (kind == 3)
        return chain_loop(draft, token, depth - 1);
    if (kind == 2) {
        TvOpenRegion frame = tv_open_if(draft, chain_condition(draft), tv_just(token));
        tv_open_else(draft, &frame, tv_just(some_token(draft, chain(draft, token, depth - 1))));
        return tv_close_if(
                   draft, &frame,
                   tv_just(some_token(draft, tv_one_in(draft->dice, 2) ? chain(draft, token, 0) : token)))
            .items[0];
    }
    TvOperand offset = tv_with_number(draft, "muli", TV_BLOCK, 4);
    if (tv_one_in(draft->dice, 3)) {
        TvOperand slot = tv_random_integer(draft, TV_INDEX, 0);
        offset = tv_binary(draft, "addi", offset,
                           tv_with_number(draft, "andi", slot, TV_PICK(draft->dice, int, 1, 3)));
    }
    TvManner manner = tv_random_manner(draft, some_token(draft, token).name);
    return tv_access_pointers(draft, manner, tv_point_at(draft, "%p", offset, 32), TV_NO_MASK);
}

/* Accesses of a block to a few elements of its own, which only tokens keep apart. */
static TvOperand chain(TvKernelDraft *draft, TvOperand token, int depth) {
    for (int count = tv_roll(draft->dice, 2); count >= 0; count--) {
        TV_PUSH(draft->arena, draft->scope, token);
        token = chain_link(draft, token, depth);
    }
    return token;
}

static TvOperand tokens(TvKernelDraft *draft, TvOperand token) {
    return chain(draft, chain(draft, token, 2), 1);
}

static TvBounds bound_scalar(Author *author, const char *name) {
    TvDice *dice = author->draft.dice;
    if (tv_one_in(dice, 5))
        return ANY_SCALAR;
    int64_t low = tv_one_in(dice, 6) ? tv_edge_value(dice, 32) : TV_PICK(dice, int, 1, 2, 3, 0, 5, 10, -3);
    int64_t high = low + TV_PICK(dice, int64_t, 0, 0, 1, 2, 3, 6, INT32_MAX);
    high = high > INT32_MAX ? INT32_MAX : high;
    tv_demand_clause(&author->draft,
                     tv_format(dice->arena, "%lld <= %s <= %lld", (long long)low, name, (long long)high));
    return (TvBounds){low, high};
}

static TvBounds bound_grid(Author *author) {
    TvDice *dice = author->draft.dice;
    int most = (int)tv_between(dice, 2, 6), kind = tv_roll(dice, 8);
    if (kind == 7)
        return (TvBounds){1, TV_MAX_GRID_SIZE};
    const char *size = kind < 3   ? tv_format(dice->arena, "%d", most)
                       : kind < 6 ? "any"
                                  : TV_PICK_WORD(dice, "'cdiv(a.shape[0], 2)'", "'min(max(n, 1), 5)'");
    author->kernel.has_second_axis = tv_one_in(dice, 16);
    tv_appendf(&author->contract, "grid: [%s%s]\n", size, author->kernel.has_second_axis ? ", 2" : "");
    if (kind >= 3)
        tv_demand_clause(&author->draft, tv_format(dice->arena, "grid[0] <= %d", most));
    return (TvBounds){kind < 3 ? most : 1, most};
}

static void describe_indices(Author *author) {
    TvDice *dice = author->draft.dice;
    const char *fact = TV_PICK_WORD(
        dice, "distinct(x)", "distinct(x)", "ascending(x)", "ascending(x)", "zeroed(x)",
        "all(x[i] < x[i + 1] for i in range(x.shape[0] - 1))", "all(x[i] == i for i in range(1, x.shape[0]))",
        "all(x[i] != x[j] for i in range(x.shape[0]) for j in range(i) if x[i] >= 1)",
        "all(x[i] <= x[i + 1] for i in range(0, x.shape[0] - 1, 2))", "x[-1] < 20 or not ascending(x)",
        "max(x[i] for i in range(x.shape[0])) < 20", "sum(x[i] for i in range(x.shape[0])) <= 200");
    tv_demand_clause(&author->draft, fact);
    if (tv_roll(dice, 3))
        tv_demand_clause(&author->draft, TV_PICK_WORD(dice, "all(0 <= x[i] < 200 for i in range(x.shape[0]))",
                                                      "all(-1 <= x[i] <= 7 for i in range(x.shape[0]))"));
    if (tv_roll(dice, 3))
        tv_demand_clause(&author->draft, TV_PICK_WORD(dice, "x.shape[0] > grid[0]", "x.shape[0] == 32"));
}

static void write_contract(Author *author) {
    TvDice *dice = author->draft.dice;
    TvRandomKernel *kernel = &author->kernel;
    tv_appendf(
        &author->contract,
        "params: [a: array(2), b: array(2), x: array(1), p: pointer, n: scalar, m: scalar, t: scalar,\n"
        "  f: pointer, q: pointer%s]\n",
        tv_has_feature(kernel->features, TV_WITH_LIST) ? ", l: list(1)" : "");
    if (tv_has_feature(kernel->features, TV_WITH_GROUPED_ORDER)) {
        tv_append(&author->contract, "grid: [n * m]\n");
        kernel->blocks = kernel->n = kernel->m = (TvBounds){1, 9};
    } else {
        kernel->blocks = bound_grid(author);
        kernel->n = bound_scalar(author, "n");
        kernel->m = bound_scalar(author, "m");
    }
    if (author->draft.reads_indices)
        describe_indices(author);
    if (tv_one_in(dice, 4))
        tv_demand_clause(&author->draft, TV_PICK_WORD(dice, "contiguous(a)", "a.stride[1] == 1",
                                                      "a.shape[0] <= 4", "n <= m or m % 2 == 0",
                                                      "a.shape[1] == b.shape[1]", "a.shape[1] % 2 == 0"));
    const char *aliasing = author->draft.aliasing;
    if (!aliasing && tv_one_in(dice, 3))
        aliasing = TV_PICK_WORD(dice, "in_place: [[a, b]]", "in_place: [[a, b]]", "may_alias: [[a, b]]",
                                "may_alias: [[x, p]]", "may_alias: [[f, p]]", "self_overlap: [a, p]");
    kernel->may_alias = aliasing != NULL;
    if (aliasing)
        tv_appendf(&author->contract, "%s\n", aliasing);
    kernel->contract = tv_text_string(&author->contract);
    kernel->requires = author->draft.requires;
}

/* A family's share is how often it is drawn. A protocol has no use for the margin. */
static const struct {
    const char *name;
    Statement statement;
    int share, nesting;
    TvBounds margin;
    TvAim aim;
} FAMILIES[] = {
    {"probe", probe, 3, 2, {INT32_MIN, INT32_MAX}, TV_AIMS_AT_ADDRESSES},
    {"stretch", stretch, 1, 2, {0, 100}, TV_AIMS_AT_ADDRESSES},
    {"scatter", scatter, 1, 1, {0, 100}, TV_AIMS_AT_ADDRESSES},
    {"indirect", indirect, 1, 1, {0, 100}, TV_AIMS_AT_ADDRESSES},
    {"tiles", tiles, 2, 1, {0, 100}, TV_AIMS_AT_ADDRESSES},
    {"tokens", tokens, 1, 0, {0, 100}, TV_AIMS_AT_ADDRESSES},
    {"locks", tv_family_locks, 2, 0, {0, 0}, TV_AIMS_AT_SCHEDULES},
    {"flags", tv_family_flags, 1, 0, {0, 0}, TV_AIMS_AT_SCHEDULES},
    {"counters", tv_family_counters, 1, 0, {0, 0}, TV_AIMS_AT_SCHEDULES},
    {"tickets", tv_family_tickets, 2, 0, {0, 0}, TV_AIMS_AT_SCHEDULES},
    {"views", tv_family_views, 3, 0, {0, 16}, TV_AIMS_AT_ADDRESSES},
    {"slices", tv_family_slices, 2, 0, {0, 3}, TV_AIMS_AT_ADDRESSES},
    {"holders", tv_family_holders, 2, 1, {0, 40}, TV_AIMS_AT_ADDRESSES},
    {"edges", tv_family_edges, 2, 1, {0, 3}, TV_AIMS_AT_BOUNDS},
    {"traps", tv_family_traps, 2, 2, {INT32_MIN, INT32_MAX}, TV_AIMS_AT_BOUNDS},
    {"promises", tv_family_promises, 1, 0, {0, 3}, TV_AIMS_AT_BOUNDS},
    {"grouped", tv_family_grouped, 1, 0, {0, 0}, TV_AIMS_AT_BOUNDS},
};

const char *tv_family_name(size_t family) {
    return family < TV_COUNT_OF(FAMILIES) ? FAMILIES[family].name : NULL;
}

/* A name overrules the dice, but they are rolled all the same, so that a seed gives one kernel either way. */
static size_t choose_family(TvDice *dice, const char *name) {
    size_t shares = 0, chosen = 0;
    for (size_t i = 0; i < TV_COUNT_OF(FAMILIES); i++)
        shares += (size_t)FAMILIES[i].share;
    for (int roll = tv_roll(dice, shares); roll >= FAMILIES[chosen].share; chosen++)
        roll -= FAMILIES[chosen].share;
    for (size_t i = 0; name && i < TV_COUNT_OF(FAMILIES); i++)
        if (!strcmp(FAMILIES[i].name, name))
            return i;
    TV_REQUIRE(!name);
    return chosen;
}

static const char *whole_dump(const TvKernelDraft *draft) {
    const char *entry = tv_format(
        draft->arena,
        "entry @random(%%a: tile<ptr<i32>>, %%a0: tile<i32>, %%a1: tile<i32>, %%as0: tile<i32>, %%as1: "
        "tile<i32>,\n"
        "%%b: tile<ptr<i32>>, %%b0: tile<i32>, %%b1: tile<i32>, %%bs0: tile<i32>, %%bs1: tile<i32>,\n"
        "%%x: tile<ptr<i32>>, %%x0: tile<i32>, %%xs: tile<i32>,\n"
        "%%p: tile<ptr<i32>>, %%n: tile<i32>, %%m: tile<i32>, %%t: tile<i32>,\n"
        "%%f: tile<ptr<i32>>, %%q: tile<ptr<i64>>%s) {\n"
        "%%id, %%y, %%z = get_tile_block_id : tile<i32>\n"
        "%%blocks, %%ys, %%zs = get_num_tile_blocks : tile<i32>\n"
        "%sreturn\n}\n",
        tv_has_feature(draft->features, TV_WITH_LIST) ? ", %l: tile<ptr<i64>>, %l0: tile<i32>" : "",
        tv_text_string(&draft->text));
    return tv_has_feature(draft->features, TV_WITH_GLOBAL)
               ? tv_format(draft->arena,
                           "cuda_tile.module @random {\nglobal @g <i32: 0> : tile<%dxi32>\n%s}\n",
                           TV_FIXED_VECTOR_SIZE, entry)
               : entry;
}

TvRandomKernel tv_random_kernel(TvDice *dice, const char *family) {
    Author author = {.draft = {dice->arena, dice, .text = {.arena = dice->arena}},
                     .contract = {.arena = dice->arena}};
    TvKernelDraft *draft = &author.draft;
    size_t chosen = choose_family(dice, family);
    TV_PUSH(draft->arena, draft->scope, TV_BLOCK);
    nested(draft, FAMILIES[chosen].statement, new_token(draft), FAMILIES[chosen].nesting);
    author.kernel =
        (TvRandomKernel){FAMILIES[chosen].name, whole_dump(draft), .margin = FAMILIES[chosen].margin,
                         .aim = FAMILIES[chosen].aim, .features = draft->features};
    write_contract(&author);
    return author.kernel;
}

const char *tv_random_contract(TvArena *arena, const TvRandomKernel *kernel, TvClauses requires) {
    TvText text = {.arena = arena};
    tv_appendf(&text, "%s%s", kernel->contract, requires.count ? "requires:\n" : "");
    TV_EACH (clause, requires)
        tv_appendf(&text, "  - %s\n", *clause);
    return tv_text_string(&text);
}
