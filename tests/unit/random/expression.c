#include "tests/unit/random/expression.h"

#include <string.h>

enum { MAX_LANES = 64 };

static int random_width(TvKernelDraft *draft) {
    return TV_PICK(draft->dice, int, 32, 32, 8, 8, 8, 16, 64, 1);
}

static int64_t random_number(TvKernelDraft *draft, int bits) {
    switch (tv_roll(draft->dice, 6)) {
    case 4: return tv_between(draft->dice, -9, 40);
    case 5: return tv_edge_value(draft->dice, bits);
    default: return tv_between(draft->dice, 1, 8);
    }
}

/* The later a value came into scope, the likelier it is. */
static TvOperand variable(TvKernelDraft *draft, TvOperandType form) {
    for (size_t i = draft->scope.count; i-- > 0;) {
        TvOperand value = draft->scope.items[i];
        bool fits = value.form.bits && (tv_lanes(value.form) == 1 || tv_lanes(value.form) == tv_lanes(form));
        if (fits && !tv_one_in(draft->dice, 2))
            return tv_fit(draft, value, form);
    }
    return tv_fit(draft, tv_named(TV_PICK_WORD(draft->dice, "%n", "%n", "%m", "%blocks", "%y")), form);
}

static TvOperand table(TvKernelDraft *draft, TvOperandType form) {
    int numbers[MAX_LANES], step = tv_roll(draft->dice, 4);
    for (int lane = 0; lane < tv_lanes(form); lane++)
        numbers[lane] =
            step && !tv_one_in(draft->dice, 16) ? lane * step % 128 : tv_roll(draft->dice, 12) - 3;
    TvOperandType line = {TV_PICK(draft->dice, int, 32, 8), 1, {tv_lanes(form)}};
    return tv_fit(draft,
                  tv_emit(draft, line, "constant <i%d: [%s]> : %s", line.bits,
                          tv_join_numbers(draft, numbers, tv_lanes(form), ", "), tv_form_text(draft, line)),
                  form);
}

static TvOperand leaf(TvKernelDraft *draft, TvOperandType form) {
    int kind = tv_roll(draft->dice, 8);
    if (kind == 7)
        return tv_splat(draft, form, random_number(draft, form.bits));
    if (kind < 3 || tv_lanes(form) == 1)
        return variable(draft, form);
    return kind == 6 ? table(draft, form) : tv_lane_numbers(draft, form);
}

static TvOperand second_operand(TvKernelDraft *draft, TvOperandType form, int depth) {
    return tv_one_in(draft->dice, 2) ? tv_random_integer(draft, form, depth - 1)
                                     : tv_splat(draft, form, random_number(draft, form.bits));
}

static TvOperand arithmetic(TvKernelDraft *draft, TvOperandType form, int depth) {
    const char *operation = TV_PICK_WORD(
        draft->dice, "addi", "addi", "addi", "addi", "subi", "subi", "muli", "muli", "muli", "mulhii",
        "divi signed", "divi unsigned", "divi signed rounding<negative_inf>",
        "divi signed rounding<positive_inf>", "divi unsigned rounding<positive_inf>", "remi signed",
        "remi signed", "remi unsigned", "mini signed", "mini unsigned", "maxi signed", "maxi unsigned",
        "shli", "shri signed", "shri unsigned", "andi", "ori", "xori", "addi overflow<no_signed_wrap>",
        "subi overflow<no_unsigned_wrap>", "muli overflow<no_wrap>", "shli overflow<no_signed_wrap>");
    TvOperand a = tv_random_integer(draft, form, depth), b = second_operand(draft, form, depth);
    return tv_one_in(draft->dice, 5) ? tv_binary(draft, operation, b, a) : tv_binary(draft, operation, a, b);
}

static TvOperand unary(TvKernelDraft *draft, TvOperandType form, int depth) {
    const char *operation =
        TV_PICK_WORD(draft->dice, "negi", "absi", "negi", "absi", "assume bounded<0, 20>,",
                     "assume bounded<?, 3>,", "assume div_by<2>,");
    TvOperand a = tv_random_integer(draft, form, depth);
    if (form.bits > 1 && strchr(operation, '<'))
        tv_mark_feature(draft, TV_WITH_ASSUME);
    return tv_emit(draft, form, "%s %s : %s", form.bits == 1 ? "negi" : operation, a.name,
                   tv_form_text(draft, form));
}

static TvOperand conversion(TvKernelDraft *draft, TvOperandType form, int depth) {
    int lanes = tv_one_in(draft->dice, 4) ? 1 : tv_lanes(form);
    TvOperandType source = tv_random_form(draft, random_width(draft), lanes);
    return tv_fit(draft, tv_random_integer(draft, source, depth), form);
}

TvOperand tv_random_truth(TvKernelDraft *draft, TvOperandType form, int depth) {
    if (tv_one_in(draft->dice, 8))
        return tv_random_integer(draft, tv_with_bits(form, 1), depth);
    const char *relation = TV_PICK_WORD(draft->dice, "less_than", "less_than_or_equal", "greater_than",
                                        "greater_than_or_equal", "equal", "not_equal");
    const char *sign = TV_PICK_WORD(draft->dice, "signed", "unsigned");
    TvOperand a =
        tv_random_integer(draft, tv_with_bits(form, TV_PICK(draft->dice, int, 32, 32, 32, 8)), depth);
    return tv_compare(draft, relation, sign, a, second_operand(draft, a.form, depth));
}

static TvOperand selection(TvKernelDraft *draft, TvOperandType form, int depth) {
    TvOperand condition = tv_random_truth(draft, form, depth - 1),
              then = tv_random_integer(draft, form, depth);
    return tv_select(draft, condition, then, second_operand(draft, form, depth));
}

static TvOperand branch(TvKernelDraft *draft, TvOperandType form, int depth) {
    TvOpenRegion frame =
        tv_open_if(draft, tv_random_truth(draft, TV_INDEX, depth - 1), (TvOperands){{{NULL, form}}, 1});
    tv_open_else(draft, &frame, (TvOperands){{tv_random_integer(draft, form, depth)}, 1});
    return tv_close_if(draft, &frame, (TvOperands){{second_operand(draft, form, depth)}, 1}).items[0];
}

static TvOperand loop_bound(TvKernelDraft *draft) {
    switch (tv_roll(draft->dice, 4)) {
    case 0: return tv_splat(draft, TV_INDEX, TV_PICK(draft->dice, int, 2, 3, 1, 0, 5, 8, 9, 12));
    case 1: return tv_named("%n");
    case 2: return variable(draft, TV_INDEX);
    default: return tv_with_number(draft, "andi", tv_random_integer(draft, TV_INDEX, 1), 15);
    }
}

TvOpenRegion tv_open_degenerate_loop(TvKernelDraft *draft, TvOperands initial) {
    int kind = tv_roll(draft->dice, 8);
    tv_mark_feature(draft, kind < 4 ? TV_WITH_SINGLE_LOOP : TV_WITH_SHORT_LOOP);
    if (kind < 4) {
        TvOpenRegion frame = tv_open_bare_loop(draft, initial, "break");
        if (kind == 3) {
            TvOperand never =
                tv_compare(draft, "less_than", "signed", TV_BLOCK, tv_splat(draft, TV_INDEX, 0));
            tv_leave_if(draft, never, "continue", frame.carried);
        }
        return frame;
    }
    TvOperand lower = tv_splat(draft, TV_INDEX, TV_PICK(draft->dice, int, 0, 0, 3));
    TvOperand trips = kind == 7 ? tv_with_number(draft, "andi", variable(draft, TV_INDEX), 1)
                                : tv_splat(draft, TV_INDEX, TV_PICK(draft->dice, int, 1, 1, 1, 0, -1));
    TvOperand step = tv_splat(draft, TV_INDEX, TV_PICK(draft->dice, int, 1, 1, 2));
    return tv_open_loop(draft, lower, tv_binary(draft, "addi", lower, trips), step, initial);
}

TvOpenRegion tv_open_random_loop(TvKernelDraft *draft, TvOperands initial) {
    if (tv_one_in(draft->dice, 6))
        return tv_open_degenerate_loop(draft, initial);
    TvOperand lower = tv_one_in(draft->dice, 4)
                          ? variable(draft, TV_INDEX)
                          : tv_splat(draft, TV_INDEX, TV_PICK(draft->dice, int, 0, 0, 1, -2));
    TvOperand upper = loop_bound(draft);
    TvOperand step = tv_one_in(draft->dice, 8)
                         ? tv_named("%blocks")
                         : tv_splat(draft, TV_INDEX, TV_PICK(draft->dice, int, 1, 1, 2, 3));
    return tv_open_loop(draft, lower, upper, step, initial);
}

static TvOperands next_values(TvKernelDraft *draft, TvOperands carried, int depth) {
    TvOperands next = carried;
    for (size_t i = 0; i < carried.count; i++) {
        TvOperand now = carried.items[tv_one_in(draft->dice, 6) ? carried.count - 1 - i : i];
        const char *operation =
            TV_PICK_WORD(draft->dice, "addi", "addi", "addi", "subi", "xori", "muli", "maxi signed", NULL);
        next.items[i] = operation ? tv_binary(draft, operation, now, second_operand(draft, now.form, depth))
                                  : tv_random_integer(draft, now.form, depth);
    }
    return next;
}

static TvOperand iteration(TvKernelDraft *draft, TvOperandType form, int depth) {
    if (draft->loop_depth >= 2)
        return leaf(draft, form);
    TvOperands initial = {.count = 1 + (size_t)tv_one_in(draft->dice, 3)};
    for (size_t i = 0; i < initial.count; i++)
        initial.items[i] = second_operand(draft, form, depth);
    TvOpenRegion frame = tv_open_random_loop(draft, initial);
    if (tv_one_in(draft->dice, 4)) {
        TvOperand condition = tv_random_truth(draft, TV_INDEX, 0);
        tv_leave_pass_if(draft, &frame, condition, next_values(draft, frame.carried, 0));
    }
    return tv_close_loop(draft, &frame, next_values(draft, frame.carried, depth)).items[0];
}

static TvOperandType resized(TvOperandType form, int axis, int size) {
    form.shape[axis] = size;
    return form;
}

/* Of a sub-tile that is half the whole on one axis. */
static const char *half_index(TvKernelDraft *draft, int rank, int axis) {
    TvText text = {.arena = draft->arena};
    for (int i = 0; i < rank; i++) {
        TvOperand index = i == axis ? tv_with_number(draft, "andi", leaf(draft, TV_INDEX), 1)
                                    : tv_splat(draft, TV_INDEX, 0);
        tv_appendf(&text, "%s%s", i ? ", " : "", index.name);
    }
    return tv_text_string(&text);
}

static TvOperand permutation(TvKernelDraft *draft, TvOperandType form, int shift, int depth) {
    int order[TV_DRAFT_RANK];
    TvOperandType source = form;
    for (int axis = 0; axis < form.rank; axis++) {
        order[axis] = (axis + shift) % form.rank;
        source.shape[order[axis]] = form.shape[axis];
    }
    TvOperand a = tv_random_integer(draft, source, depth);
    return tv_emit(draft, form, "permute %s [%s] : %s -> %s", a.name,
                   tv_join_numbers(draft, order, form.rank, ", "), tv_form_text(draft, source),
                   tv_form_text(draft, form));
}

static TvOperand joined_halves(TvKernelDraft *draft, TvOperandType form, int axis, int depth) {
    TvOperand a = tv_random_integer(draft, resized(form, axis, form.shape[axis] / 2), depth);
    const char *half = tv_form_text(draft, a.form), *whole = tv_form_text(draft, form);
    bool inserts = tv_one_in(draft->dice, 2);
    TvOperand b = tv_random_integer(draft, inserts ? form : a.form, depth - 1);
    if (!inserts)
        return tv_emit(draft, form, "cat %s, %s dim = %d : %s, %s -> %s", a.name, b.name, axis, half, half,
                       whole);
    const char *index = half_index(draft, form.rank, axis);
    return tv_emit(draft, form, "insert %s, %s[%s] : %s, %s", a.name, b.name, index, half, whole);
}

static TvOperand movement(TvKernelDraft *draft, TvOperandType form, int depth) {
    if (!form.rank)
        return arithmetic(draft, form, depth);
    int axis = tv_roll(draft->dice, (size_t)form.rank), kind = tv_roll(draft->dice, 4);
    if (kind == 1 && form.rank > 1)
        return permutation(draft, form, axis, depth);
    if (kind == 2 && form.shape[axis] > 1)
        return joined_halves(draft, form, axis, depth);
    if (kind == 0 || tv_lanes(form) == MAX_LANES)
        return tv_convert(draft, "broadcast", tv_random_integer(draft, resized(form, axis, 1), depth), form);
    TvOperand whole = tv_random_integer(draft, resized(form, axis, 2 * form.shape[axis]), depth);
    const char *index = half_index(draft, form.rank, axis);
    return tv_emit(draft, form, "extract %s[%s] : %s -> %s", whole.name, index,
                   tv_form_text(draft, whole.form), tv_form_text(draft, form));
}

static TvOperand fold(TvKernelDraft *draft, const char *mnemonic, TvOperand source, int axis,
                      TvOperandType form) {
    int64_t least = form.bits == 1 ? 1 : -(INT64_C(1) << (form.bits - 2)) * 2, ones = form.bits == 1 ? 1 : -1;
    const struct {
        const char *operation;
        int64_t identity;
    } combiners[] = {{"addi", 0},
                     {"addi", 0},
                     {"maxi signed", least},
                     {"mini signed", least ^ ones},
                     {"maxi unsigned", 0},
                     {"mini unsigned", ones},
                     {"maxi signed", 0},
                     {"ori", 0},
                     {"andi", ones}};
    int chosen = tv_roll(draft->dice, TV_COUNT_OF(combiners));
    const char *direction =
        *mnemonic == 's' ? TV_PICK_WORD(draft->dice, " reverse=false", " reverse=true") : "";
    TvOperandType single = {.bits = form.bits};
    TvOperand a = tv_fresh(draft, single), b = tv_fresh(draft, single);
    const char *element = tv_form_text(draft, single);
    TvOperand result = tv_emit(
        draft, form, "%s %s dim=%d%s identities=[%lld : i%d] : %s -> %s (%s: %s, %s: %s) {", mnemonic,
        source.name, axis, direction, (long long)combiners[chosen].identity, form.bits,
        tv_form_text(draft, source.form), tv_form_text(draft, form), a.name, element, b.name, element);
    const char *combined = tv_binary(draft, combiners[chosen].operation, a, b).name;
    tv_appendf(&draft->text, "yield %s : %s\n}\n", combined, element);
    return result;
}

static TvOperand reduction(TvKernelDraft *draft, TvOperandType form, int depth) {
    if (form.rank == TV_DRAFT_RANK || tv_lanes(form) > 4) {
        int axis = tv_roll(draft->dice, (size_t)form.rank);
        return fold(draft, "scan", tv_random_integer(draft, form, depth), axis, form);
    }
    int axis = tv_roll(draft->dice, (size_t)form.rank + 1);
    TvOperandType source = form;
    for (int i = source.rank++; i > axis; i--)
        source.shape[i] = source.shape[i - 1];
    source.shape[axis] = TV_PICK(draft->dice, int, 2, 4, 16);
    return fold(draft, "reduce", tv_random_integer(draft, source, depth), axis, form);
}

TvOperand tv_load_indices(TvKernelDraft *draft, TvOperand positions) {
    TvOperandType form = tv_with_bits(positions.form, 32);
    const char *tile = tv_form_text(draft, form), *operands = "", *types = "";
    draft->reads_indices = true;
    positions = tv_fit(draft, positions, form);
    if (!tv_one_in(draft->dice, 3)) {
        TvOperand mask = tv_compare(draft, "less_than", "unsigned", positions, tv_named("%x0"));
        TvOperand padding = tv_splat(draft, form, TV_PICK(draft->dice, int, -1, 0));
        operands = tv_format(draft->arena, ", %s, %s", mask.name, padding.name);
        types = tv_format(draft->arena, ", %s, %s", tv_form_text(draft, mask.form), tile);
    }
    TvOperand pointers = tv_point_at(draft, "%x", tv_binary(draft, "muli", positions, tv_named("%xs")), 32);
    TvOperand loaded = tv_lead_result(draft, form);
    TV_PUSH(draft->arena, draft->scope,
            tv_emit(draft, TV_TOKEN, "load_ptr_tko weak %s%s : %s%s -> %s, token", pointers.name, operands,
                    tv_pointers_text(draft, form), types, tile));
    return loaded;
}

static TvOperand loaded(TvKernelDraft *draft, TvOperandType form, int depth) {
    TvOperand positions = tv_random_integer(draft, tv_with_bits(form, 32), depth - 1);
    return tv_fit(draft, tv_load_indices(draft, positions), form);
}

typedef TvOperand (*Maker)(TvKernelDraft *draft, TvOperandType form, int depth);

TvOperand tv_random_integer(TvKernelDraft *draft, TvOperandType form, int depth) {
    if (depth <= 0 || !tv_roll(draft->dice, 8))
        return leaf(draft, form);
    Maker make = TV_PICK(draft->dice, Maker, arithmetic, arithmetic, arithmetic, arithmetic, arithmetic,
                         arithmetic, arithmetic, arithmetic, unary, conversion, conversion, selection, branch,
                         iteration, iteration, movement, movement, movement, reduction, loaded);
    TvOperand value = make(draft, form, depth - 1);
    if (tv_one_in(draft->dice, 4))
        TV_PUSH(draft->arena, draft->scope, value);
    return value;
}

TvOperand tv_excess(TvKernelDraft *draft) {
    TvOperand excess = tv_binary(draft, "subi", tv_splat(draft, TV_INDEX, 2), TV_MARGIN);
    return tv_with_number(draft, "maxi signed", excess, 0);
}

/* quotient * radix + remainder, or the two the other way round. The margin is often the radix. */
static TvOperand recombined(TvKernelDraft *draft, TvOperand value) {
    TvOperand divisor = tv_one_in(draft->dice, 2)
                            ? tv_named("%n")
                            : tv_splat(draft, value.form, tv_between(draft->dice, 2, 8));
    const char *sign = TV_PICK_WORD(draft->dice, "signed", "unsigned");
    TvOperand digits[2];
    digits[0] = tv_binary(draft, tv_format(draft->arena, "divi %s", sign), value, divisor);
    digits[1] = tv_binary(draft, tv_format(draft->arena, "remi %s", sign), value, divisor);
    int high = tv_one_in(draft->dice, 3);
    TvOperand radix =
        tv_one_in(draft->dice, 3) ? divisor : tv_named(TV_PICK_WORD(draft->dice, "%t", "%t", "%t", "%m"));
    return tv_binary(draft, "addi", tv_binary(draft, "muli", digits[high], radix), digits[!high]);
}

TvOperand tv_scrambled(TvKernelDraft *draft, TvOperand value) {
    TvOperandType form = value.form;
    switch (tv_roll(draft->dice, 8)) {
    case 0: return value;
    case 1: return tv_binary(draft, TV_PICK_WORD(draft->dice, "addi", "subi", "xori"), value, tv_named("%n"));
    case 2: {
        const char *operation = TV_PICK_WORD(draft->dice, "muli", "xori", "shli", "addi");
        return tv_with_number(draft, operation, value, random_number(draft, form.bits));
    }
    case 3:
        return tv_fit(draft,
                      tv_scrambled(draft, tv_fit(draft, value,
                                                 tv_with_bits(form, TV_PICK(draft->dice, int, 8, 64, 16)))),
                      form);
    case 4:
        return tv_binary(draft, TV_PICK_WORD(draft->dice, "remi signed", "mini signed", "remi unsigned"),
                         value, tv_named("%t"));
    case 5:
        return tv_binary(draft, "xori", value,
                         tv_with_number(draft, "shri unsigned", value, tv_between(draft->dice, 1, 3)));
    default: return recombined(draft, value);
    }
}
